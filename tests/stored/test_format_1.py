"""What users stored with format version 1 opens whole, and scores as it did.

Never write these files again: a release that cannot read them needs a migration.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.local import output, read_csv
from ideameter import Run, export_codebook
from ideameter.report.publish import publish
from ideameter.review.desk import Desk
from tests.runs.answers import answers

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


def test_norms_keep_their_id(score_here):
    run = score_here(answers(("1", "bicycle", "a bell")), norms=FOLDER / "run/norms")
    assert run.manifest.norms.id == Run.open(FOLDER / "run").manifest.norms.id


def test_a_run_is_published_again(tmp_path):
    run = Run.open(shutil.copytree(FOLDER / "run", tmp_path / "run"))
    publish(run)
    assert len(pd.read_excel(tmp_path / "run/scores.xlsx", "ideas")) == run.manifest.counts.ideas
    assert "Paper sheets" not in (tmp_path / "run/report.html").read_text()


def test_a_run_opens_for_review():
    desk = Desk(Run.open(FOLDER / "run"), "tester")
    found = desk.find("all")
    assert found["total"] == desk.run.manifest.counts.ideas
    assert desk.detail(found["ideas"][0]["idea_id"])["score"]["fluency"] > 0


def test_a_model_gives_the_predictions_that_it_gave(score_here):
    """It learned simulated scores of the example cohort's answers."""
    expected = pd.read_csv(FOLDER / "rated.csv")
    given = expected[["item", "language", "response"]].assign(student_id="1")
    ideas = output(score_here(given, models=[FOLDER / "model"]), "ideas").sort_values("source_row")
    for name in ("rated_originality", "rated_low", "rated_high"):
        assert ideas[name].tolist() == pytest.approx(expected[name].tolist(), abs=1e-3)
    assert ideas.rated_note.fillna("").tolist() == expected.rated_note.fillna("").tolist()
