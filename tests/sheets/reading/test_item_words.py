"""Doubtful ink is settled by an item's own words, and only among the readings that it allows."""

import json

import pytest

from benchmarks.local import output
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.records import read_given
from ideameter.io.sheet_ideas import close_readings
from ideameter.lexicon.lexicon import Lexicon
from ideameter.pipeline.models import Models
from ideameter.pipeline.online import OnlineScorer
from ideameter.scoring.ideas.preparation import prepare_ideas, with_readings_chosen
from ideameter.sheets.ideas.marks import is_drawn_word
from ideameter.sheets.ocr.correction import close_texts, combined
from tests.pipeline.readings import write_reading, written
from tests.sheets.reading.test_writing import frames, line

LEXICON = Lexicon.learn(3 * ["a basket", "a bell", "a belt"], [*"111222333"], "the bicycle", "en")


def chosen(*seen):
    return LEXICON.likeliest_reading(close_texts(combined([frames(*seen)], "en").readings, "en"))


def test_only_doubtful_ink_gives_way_to_the_items_word():
    assert chosen("b", {"a": 0.7, "e": 0.3}, "ll") == "bell"
    assert chosen("b", {"a": 0.99, "e": 0.01}, "ll") == "ball"
    assert chosen({"c": 0.999, "b": 0.001}, "asket") == "casket"
    # Only its frequency brings basket near.
    assert chosen({"g": 0.99, "b": 0.01}, "asket") == "gasket"


@pytest.mark.parametrize(
    ("readings", "expected"),
    [
        (["A Bicyde", "A Bicycle"], "A Bicycle"),
        (["a belt", "a bell"], "a belt"),
        (["a big bell", "a bell"], "a big bell"),
        (["casket", "gasket"], "casket"),
    ],
)
def test_only_a_word_that_the_item_lacks_is_replaced(readings, expected):
    assert LEXICON.likeliest_reading(readings) == expected


@pytest.mark.parametrize("cell", [None, "[", "7", '["a", 7]', '["b", "a"]', '{"a": 1}'])
def test_damaged_and_outdated_readings_are_none(cell):
    assert close_readings({"text": "a", "close_readings": cell}) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([["a ball", "a bell"], ["a ball"]], [("a bell", "ok"), ("a ball", "ok")]),
        ([["a ball"], ["a ball", "a bell"]], [("a ball", "ok"), ("a bell", "ok")]),
        ([["a bell"], ["a ball", "a bell"]], [("a bell", "ok"), ("a bell", "duplicate")]),
        ([["bicyde", "bicycle"]], [("bicycle", "invalid")]),
    ],
)
def test_a_chosen_text_has_the_status_that_it_would_have_had_if_read_first(lines, expected):
    rows = [
        written("1", "", place / 10, response=readings[0], close_readings=json.dumps(readings))
        for place, readings in enumerate(lines)
    ]
    ideas = prepare_ideas(read_given(rows, Study(), from_paper=True), Study())
    settled = with_readings_chosen(ideas, lambda _: LEXICON).to_pylist()
    assert [(idea["text"], idea["status"]) for idea in settled] == expected
    assert not any(idea["close_readings"] for idea in settled)


def test_a_wide_number_is_no_drawing():
    assert not is_drawn_word(line("(12)", 0, 0, 110), [], [], "en", 6)


@pytest.mark.slow
def test_a_run_and_the_service_choose_alike(score_here, tmp_path):
    doubt = json.dumps(["a ball", "a bell"])
    rows = [written(str(student), "a bell", close_readings=None) for student in range(3)]
    rows += [
        written("doubtful", "a ball", close_readings=doubt),
        written("clear", "a ball", close_readings=None),
    ]
    rows += [written("corrected", "a bull", close_readings=doubt)]
    run = score_here.files([write_reading(tmp_path / "read", rows)])
    texts = output(run, "ideas").set_index("student_id").text
    assert texts[["doubtful", "clear", "corrected"]].tolist() == ["a bell", "a ball", "a bull"]

    scorer = OnlineScorer(Study(), StoragePath.of(run.folder / "norms"), Models())
    scorer.load()
    (reply,) = scorer.score([scorer.prepare([rows[3] | {"response": "a ball"}], from_paper=True)])
    assert reply["ideas"][0]["text"] == "a bell"
