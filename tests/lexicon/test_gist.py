import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter.lexicon.frequency import words
from ideameter.lexicon.gist import Gists, with_frames
from ideameter.lexicon.lexicon import Lexicon

THINGS = ["lock", "camera", "basket", "fan", "radio", "umbrella", "clock", "mirror"]


def gists_of(texts, prompt="bicycle"):
    students = range(len(texts))
    return Gists(with_frames(Lexicon.learn(texts, students, prompt, "en"), texts, students))


@pytest.mark.parametrize(
    ("prompt", "language", "text", "gist"),
    [
        ("Why is one lake warm?", "en", "the warmer lakes are shallow", "the are shallow"),
        ("Ask about a planet", "en", "do plants grow on the planets", "do plants grow on the"),
        ("Why is one lake warm?", "en", "one lake is warm", "one lake is warm"),
        ("puszka", "pl", "doniczka z puszki", "doniczka z"),
        ("筷子", "zh", "用筷子打架子鼓", "用打架子鼓"),
    ],
)
def test_the_prompts_words_go(prompt, language, text, gist):
    assert Gists(Lexicon.of_prompt(prompt, language)).of(text) == gist


def test_a_frame_goes_but_a_common_idea_stays():
    gists = gists_of([*(f"{thing} at the back" for thing in THINGS), *THINGS, *["is there life"] * 8])
    assert gists.of("horn at the back") == "horn"
    assert gists.of("is there life underground") == "is there life underground"


def test_the_subject_goes_without_a_prompt_but_a_dominant_idea_stays():
    about_lakes = [f"the lake has a {thing}" for thing in THINGS] * 4
    assert "lake" not in gists_of(about_lakes, "item 1").of("the lake is salty")
    assert "sun" in gists_of([*["sun"] * 40, *THINGS], "item 1").of("the sun is brighter")


@given(st.text("ab 太阳'-1", max_size=20), st.text("ab 太阳", max_size=8))
def test_a_gist_adds_no_word_and_is_never_empty(text, prompt):
    gist = Gists(Lexicon.of_prompt(prompt, "en")).of(text)
    assert set(words(gist)) <= set(words(text))
    assert bool(gist) == bool(text)
