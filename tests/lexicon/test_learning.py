import json
import pickle

from ideameter.lexicon.lexicon import Lexicon


def learned(responses, stated=None):
    rows = [(text, student) for student, response in enumerate(responses) for text in response]
    return Lexicon.learn([text for text, _ in rows], [student for _, student in rows], "bicycle", stated)


def test_only_what_three_students_wrote_is_kept():
    lexicon = learned(
        [["a bell", "a bell a bell"], ["a bell", "ask tom"], ["a bell", *["ask tom"] * 3]], "en-GB"
    )
    assert lexicon == Lexicon("bicycle", "en", 8, {"a": 4, "bell": 4}, {"a bell": 4})


def test_han_is_kept_as_characters_and_their_pairs():
    lexicon = learned([["车灯,锁"]] * 3, "zh")
    assert (set(lexicon.words), lexicon.pairs) == ({"车", "灯", "锁", "车灯"}, {})


def test_students_of_another_language_teach_nothing_whatever_is_stated():
    responses = [["a basket for the shopping"]] * 12 + [["ein dach damit man nicht nass wird"]] * 5
    for stated in (None, "en", "de"):
        lexicon = learned(responses, stated)
        assert (lexicon.language, lexicon.ideas) == ("en", 12)
        assert "dach" not in lexicon.words


def test_without_texts_the_prompt_may_show_the_language():
    assert Lexicon.learn([], [], "wie würdest du ein fahrrad schöner machen", None).language == "de"
    assert Lexicon.learn([], [], "brick", None) == Lexicon("brick", None, 0, {}, {})


def test_within_drops_what_no_text_holds(lexicons):
    kept = lexicons["en"].within(["a basket", "roof"])
    assert (set(kept.words), set(kept.pairs)) == ({"a", "basket", "roof"}, {"a basket"})
    assert set(lexicons["zh"].within(["车灯"]).words) == {"车", "灯", "车灯"}


def test_a_lexicon_survives_json_and_pickling(lexicons):
    for lexicon in lexicons.values():
        assert Lexicon.from_json(json.loads(json.dumps(lexicon.to_json()))) == lexicon
        assert pickle.loads(pickle.dumps(lexicon)) == lexicon


def test_a_few_repeated_words_do_not_mislead_about_the_language():
    assert Lexicon.learn(["the sun shines"] * 60, range(60), "room", None).language == "en"
