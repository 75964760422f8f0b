"""Decisions that go from a run with a codebook file to a new run of the same answers."""

from functools import partial

import pandas as pd
import pytest

import ideameter
from benchmarks.local import output
from ideameter import InputError, Run
from ideameter.core.storage import StoragePath
from ideameter.review.carry_over import carry_over, write_unmerged_codebook
from tests.review.cohort import STUDY, decide, idea, write_input

BOOK = ("bicycle", "")
CONCEPTS = {
    "a bell": "Signal",
    "a basket": "Storage",
    "a cup holder": "Storage",
    "wings": "Flight",
    "rocket engine": "Speed",
}


@pytest.mark.slow
def test_a_move_into_a_concept_that_was_merged_since_carries_over(score_here, copy_of, tmp_path):
    rows = [("bicycle", concept, example) for example, concept in CONCEPTS.items()]
    pd.DataFrame(rows, columns=["item", "concept", "example"]).to_csv(tmp_path / "book.csv", index=False)
    score = partial(score_here.files, write_input(tmp_path), STUDY)
    old = copy_of(score(codebook=tmp_path / "book.csv"))
    flight, speed = (idea(old, *said).concept_id for said in (("1", "wings"), ("2", "rocket engine")))
    # Of two merged concepts, an exported codebook keeps one id only. Each is the target of a move here.
    decide(old, "move", idea_id=idea(old, "6", "heated seat").idea_id, into=flight)
    decide(old, "move", idea_id=idea(old, "6", "rainbow paint").idea_id, into=speed)
    decide(old, "merge", codebook=BOOK, concept_id=speed, into=flight)
    old = ideameter.apply_review(old.folder)

    write_unmerged_codebook(old, StoragePath.of(tmp_path / "unmerged.xlsx"))
    new = ideameter.apply_review(score(codebook=tmp_path / "unmerged.xlsx").folder, continue_from=old.folder)
    assert {idea(new, "6", text).concept for text in ("heated seat", "rainbow paint")} == {"Flight"}
    for table in ("ideas", "student_scores"):
        pd.testing.assert_frame_equal(output(new, table), output(old, table))

    ideameter.export_codebook(old.folder, tmp_path / "merged.xlsx")
    with pytest.raises(InputError, match=r"lacks concepts that the decisions of run are about"):
        carry_over(old, Run.open(score(codebook=tmp_path / "merged.xlsx").folder))
