"""What users stored with format version 1 opens whole, and scores as it did.

Never write these files again: a release that cannot read them needs a migration.
"""

from pathlib import Path

import pytest

from benchmarks.local import output, read_csv
from ideameter import Run, export_codebook

FOLDER = Path(__file__).parent / "format_1"


def test_a_run_opens(tmp_path):
    run = Run.open(FOLDER / "run")
    assert len(run.table("ideas")) == run.manifest.counts.ideas
    assert len(run.table("student_scores")) == run.manifest.counts.students == 30
    export_codebook(run.folder, tmp_path / "codebook.xlsx")


def test_norms_give_later_answers_the_scores_that_they_gave(score_here):
    expected = read_csv(FOLDER / "later.csv")
    run = score_here(expected[["student_id", "item", "response"]], norms=FOLDER / "run/norms")
    ideas = output(run, "ideas").sort_values("source_row")
    assert ideas.concept_id.tolist() == expected.concept_id.tolist()
    totals = output(run, "student_scores").set_index("student_id").total[expected.student_id]
    assert totals.tolist() == pytest.approx(expected.total.astype(float).tolist())
