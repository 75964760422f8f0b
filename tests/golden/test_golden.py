"""Today's results equal those in `expected/`. All data is model-written or simulated.

The tests share one file, so that one worker loads the encoder and the libraries once.
"""

from pathlib import Path

import pandas as pd
import pytest

import ideameter
from benchmarks.local import output
from benchmarks.predictor_local import fit_without_ray, simulate
from ideameter import example
from ideameter.report.run.publish import publish
from tests.golden.comparison import differences, json_table, read_results
from tests.models.categories.composed import categorised_rows
from tests.models.drawings.test_sheets_train import STUDY, encoder, labels  # noqa: F401
from tests.models.in_process import without_ray
from tests.models.originality.composed import composed_rows, with_ratings, write_rows
from tests.models.originality.conftest import tiny_encoder  # noqa: F401
from tests.predictor.small import SMALL
from tests.review.cohort import SECRET_ID, decide, idea
from tests.review.conftest import copy_of, reviewable, run  # noqa: F401

DETECTOR = Path(__file__).parents[1] / "stored/sheets/drawings/detector.onnx"
#: Runs read with int8 vectors, which are the same on every CPU, and only sum them in float32.
RUN_TOLERANCE = 0.002
#: Training in float32 depends on the CPU's instructions.
TRAINING_TOLERANCE = 0.01
#: These keys of a card hold times, versions or the machine's paths, or hashes of such things.
INCIDENTAL = ("created", "ideas_per_second", "versions", "encoder", "frozen", "job_id", "evaluation_id", "id")
#: These keys hold hashes of files, which the last bit of a float32 changes.
HASHES = ("files", "model_sha256")


def run_tables(run):  # noqa: F811
    """Return a run's scores, norms and report tables, in an order that does not depend on its shards."""
    folder, student = Path(run.folder.path), ["school", "wave", "student_id"]
    ideas = output(run, "ideas").sort_values([*student, "item", "position", "idea_id"])
    return {
        # Whole hashes would double the size of the files.
        "ideas": ideas.assign(idea_id=ideas.idea_id.str[:6]),
        "item_scores": output(run, "item_scores").sort_values([*student, "item"]),
        "student_scores": output(run, "student_scores").sort_values(student),
        "concepts": run.concepts().to_pandas().sort_values(["item", "language", "concept_id"]),
        "norms": json_table(folder / "norms/norms.json", without=HASHES),
        "norms_totals": pd.read_parquet(folder / "norms/totals.parquet"),
    } | {f"report_{file.stem}": read_results(file) for file in folder.glob("tables/*.csv")}


def model_tables(folder):
    """Return every CSV and JSON file that describes a model or an evaluation."""
    files = sorted([*folder.rglob("*.csv"), *folder.glob("card.json"), *folder.glob("metrics.json")])
    tables = {
        "_".join(file.relative_to(folder).with_suffix("").parts): (
            read_results(file) if file.suffix == ".csv" else json_table(file, without=INCIDENTAL + HASHES)
        )
        for file in files
    }
    if "tables_worst_misses" in tables:
        # Two misses that are nearer than `TRAINING_TOLERANCE` change places between CPUs.
        tables["tables_worst_misses"] = tables["tables_worst_misses"].sort_values(["miss", "source_row"])
    return tables


def test_the_demo(score_here, changes):
    folder = Path(example.__file__).parent
    demo = score_here.files([folder / "cohort.csv"], folder / "study.yaml")
    publish(demo)
    found = changes("demo", run_tables(demo), RUN_TOLERANCE)
    assert not found, found


def test_a_review_and_forgetting_a_student(run, changes):  # noqa: F811
    bell, basket, wings = (idea(run, "1", text).concept_id for text in ("a bell", "a basket", "wings"))
    rocket, codebook = idea(run, "2", "rocket engine").concept_id, ("bicycle", "")
    for kind, student, text, fields in [
        ("reject", "2", "a bell", {}),
        ("reject", "6", "rainbow paint", {}),
        ("accept", "4", "asdfghjkl", {}),
        ("accept", SECRET_ID, "quokka spokes", {}),
        ("correct", "7", "a bel", {"text": "a bell"}),
        ("correct", "8", "", {"text": "an umbrella", "drawn": True}),
        ("correct", "10", "", {"text": "a bell\na parachute\nI don't know"}),
        ("move", "6", "a cup holder", {"into": basket}),
        ("move", "3", "a basket", {}),
        ("rate", "6", "heated seat", {"score": 4.5}),
        ("rate", "1", "wings", {"score": 2}),
    ]:
        decide(run, kind, idea_id=idea(run, student, text).idea_id, **fields)
    decide(run, "merge", codebook=codebook, concept_id=rocket, into=wings)
    decide(run, "rename", codebook=codebook, concept_id=bell, text="warning signal")
    decide(run, "undo", undoes=decide(run, "reject", idea_id=idea(run, "5", "a bell").idea_id))
    applied = run_tables(ideameter.apply_review(run.folder))
    ideameter.forget(run.folder, SECRET_ID)
    forgotten = run_tables(ideameter.Run.open(run.folder))
    found = changes("review", applied, RUN_TOLERANCE) + changes("forget", forgotten, RUN_TOLERANCE)
    assert not found, found


@pytest.mark.parametrize("kind", ["originality", "categories"])
def test_a_quick_model_and_its_evaluation(kind, tiny_encoder, changes, tmp_path):  # noqa: F811
    if kind == "originality":
        rows, new_rows = with_ratings(composed_rows(300)), with_ratings(composed_rows(60, seed=9))
    else:
        rows, new_rows = categorised_rows(300, labelled=0.5), categorised_rows(40, seed=9)
    model, evaluation = tmp_path / "model", tmp_path / "evaluation"
    ideameter.train(write_rows(tmp_path / "train.csv", rows), model, preset="quick", encoder=tiny_encoder)
    ideameter.evaluate(write_rows(tmp_path / "new.csv", new_rows), model, evaluation)
    found = changes(f"{kind}/model", model_tables(model), TRAINING_TOLERANCE)
    found += changes(f"{kind}/evaluation", model_tables(evaluation), TRAINING_TOLERANCE)
    assert not found, found


@pytest.fixture
def stored_detector_and_no_ray(monkeypatch):
    """YOLO's training takes a minute and ends differently on each CPU, so the stored detector is its result."""
    monkeypatch.setattr("ideameter.models.drawings.training.train_detector", lambda *_: DETECTOR.read_bytes())
    without_ray(monkeypatch)


@pytest.mark.usefixtures("ocr_models", "stored_detector_and_no_ray")
def test_a_drawing_model(labels, encoder, changes, tmp_path):  # noqa: F811
    ideameter.train_sheets(labels, tmp_path / "model", encoder=encoder, study=STUDY)
    found = changes("drawings", model_tables(tmp_path / "model"), TRAINING_TOLERANCE)
    assert not found, found


def test_a_comparison_of_predictors(changes, tmp_path):
    simulate(160, unlabelled=30)[0].to_csv(tmp_path / "survey.csv", index=False)
    fit_without_ray(tmp_path / "survey.csv", tmp_path / "model", target="group", study={"predict": SMALL})
    found = changes("predictor", model_tables(tmp_path / "model"), TRAINING_TOLERANCE)
    assert not found, found


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ({"score": [1.004, None]}, 0),
        ({"score": [1.02, None]}, 1),
        ({"score": [1.0, 0.0]}, 1),
        ({"student_id": ["7", "008"]}, 1),
        ({"concept": ["bell", "Wings"]}, 1),
        ({"added": [1, 2]}, 1),
    ],
)
def test_the_comparison_forgives_only_rounding(change, count):
    table = pd.DataFrame({"student_id": ["007", "008"], "concept": ["bell", "wings"], "score": [1.0, None]})
    assert len(differences(table.assign(**change), table, 0.01)) == count
