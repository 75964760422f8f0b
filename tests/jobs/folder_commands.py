"""A tiny job for each command that writes a folder. Stand-ins replace Ray, and slow work that writes no file.

Each function takes a folder for its input, a monkeypatch, and a function that returns a fixture by its name.
It returns the command as a function of the output folder.
"""

from functools import partial
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import torch

import ideameter
from benchmarks.predictor_local import compare_here, simulate
from ideameter.models.originality.finetune.loop import Finetuner
from ideameter.ratings.design import planned_missing
from ideameter.report.predictor import figures
from ideameter.sheets.drawings.card import LabelAgreement
from ideameter.sheets.reader import PageReading
from ideameter.training.context import DistributedContext
from tests.comparison import studies
from tests.models.drawings.test_sheets_train import STUDY as BICYCLE
from tests.models.in_process import with_a_brief_tagger, without_ray
from tests.models.originality.composed import composed_rows, with_ratings, write_rows
from tests.pipeline.answers import answers
from tests.predictor.small import SMALL
from tests.report import sample_runs
from tests.review.cohort import decide, idea

STORED = Path(__file__).parents[1] / "stored"
TEXTS = ["a bell\nwings", "a bell\na basket", "wings", "a basket", "a bell", "a horn"]


def computed_once(function):
    """Return the function with its first result kept, for a slow computation that writes no file."""
    results = []

    def remembering(*arguments):
        if not results:
            results.append(function(*arguments))
        return results[0]

    return remembering


def score(folder, patch, fixture):
    rows = [(str(student), "bicycle", text) for student, text in enumerate(TEXTS)]
    answers(*rows, school="North").to_csv(folder / "cohort.csv", index=False)
    study = {"encoder": {"model": fixture("tiny_encoder")}, "scoring": {"min_students": 5}}
    return partial(ideameter.score, folder / "cohort.csv", study=study, engine="local")


def demo(folder, patch, fixture):
    patch.setattr("ideameter.example.__file__", str(folder / "__init__.py"))
    return partial(ideameter.demo, **score(folder, patch, fixture).keywords)


def export_review(folder, patch, fixture):
    run = score(folder, patch, fixture)(folder / "run")
    decide(run, "rate", idea_id=idea(run, "0", "wings").idea_id, score=4)
    return partial(ideameter.export_review, run.folder)


def school_reports(folder, patch, fixture):
    run = sample_runs.make_run(folder, sample_runs.answers("North", 2) + sample_runs.answers("South", 2))
    return partial(ideameter.school_reports, run)


def compare(folder, patch, fixture):
    patch.setattr("ideameter.api.compare.comparison_page", lambda *_: "")
    return partial(ideameter.compare, studies.make_run(folder, studies.course(4), normed=False))


def read_sheets(folder, patch, fixture):
    for role in ("det", "rec"):
        (model := folder / "ocr" / role).mkdir(parents=True)
        (model / "inference.yml").write_text(f"model_name: unused_{role}")
        (model / "inference.onnx").touch()
    scans = [folder / "1.png", folder / "2.png"]
    for shade, scan in enumerate(scans):
        cv2.imwrite(str(scan), np.full((20, 20), shade, np.uint8))
    reader = SimpleNamespace(read=lambda raw, _: PageReading(picture=raw.tobytes()))
    patch.setattr("ideameter.sheets.batch.work.PageReader", lambda *_: reader)
    study = {"sheets": {"ocr_models": str(folder / "ocr")}}
    return partial(ideameter.read_sheets, scans, study=study, engine="local")


def augment_sheets(folder, patch, fixture):
    answers(("1", "bicycle", "a big bright lamp"), language="en").to_csv(folder / "texts.csv", index=False)
    return partial(ideameter.augment_sheets, folder / "texts.csv", copies=2, engine="local")


def train(folder, patch, fixture):
    with_a_brief_tagger(patch)
    file = write_rows(folder / "scored.csv", composed_rows(100))
    return partial(ideameter.train, file, preset="quick", encoder=fixture("tiny_encoder"))


def tune(folder, patch, fixture):
    def one_trial(base, examples, space, log, address):
        if not log.best():
            settings = {"learning_rate": 1e-3, "batch_size": 32, "epochs": 1}
            tuner = Finetuner(
                base.model_copy(update=settings), examples, DistributedContext(torch.device("cpu"))
            )
            epoch = next(tuner.epochs())
            (log.weights / "best.safetensors").write_bytes(tuner.best_weights())
            log.add_epoch(log.begin(settings), epoch, "best.safetensors")

    patch.setattr("ideameter.ray_backend.tune._search", one_trial)
    file = write_rows(folder / "scored.csv", composed_rows(100))
    return partial(ideameter.tune, file, preset="paper", encoder=fixture("tiny_encoder"), accelerate="none")


def train_sheets(folder, patch, fixture):
    detector, unmeasured = (
        STORED / "sheets/drawings/detector.onnx",
        LabelAgreement(problem="There is no OCR."),
    )
    patch.setattr("ideameter.models.drawings.training.train_detector", lambda *_: detector.read_bytes())
    patch.setattr("ideameter.models.drawings.model_files.measure_agreement", lambda *_: unmeasured)
    without_ray(patch)
    return partial(ideameter.train_sheets, fixture("labels"), encoder=fixture("encoder"), study=BICYCLE)


def evaluate(folder, patch, fixture):
    train(folder, patch, fixture)(folder / "model")
    file = write_rows(folder / "new.csv", composed_rows(20, seed=9))
    return partial(ideameter.evaluate, file, folder / "model")


def fit_predictor(folder, patch, fixture):
    simulate(100)[0].to_csv(folder / "survey.csv", index=False)
    patch.setattr("ideameter.api.predict._compare_on_ray", computed_once(compare_here))
    for name in ("pca_figure", "importance_figure", "groups_figure", "quality_figure"):
        patch.setattr(figures, name, lambda *_: "")
    return partial(ideameter.fit_predictor, folder / "survey.csv", target="group", study={"predict": SMALL})


def plan_ratings(folder, patch, fixture):
    patch.setattr(planned_missing, "compare", computed_once(planned_missing.compare))
    return partial(ideameter.plan_ratings, 30, raters=2, ratings_per_idea=2)


def fit_ratings(folder, patch, fixture):
    file = write_rows(folder / "rated.csv", with_ratings(composed_rows(60)))
    return partial(ideameter.fit_ratings, file, irt="grm")


#: For each command, its function above and the file that it writes last.
COMMANDS = {
    "compare": (compare, "comparison.json"),
    "demo": (demo, "run.json"),
    "evaluate": (evaluate, "metrics.json"),
    "predict fit": (fit_predictor, "card.json"),
    "ratings fit": (fit_ratings, "fit.json"),
    "ratings plan": (plan_ratings, "plan.json"),
    "report": (school_reports, "schools.json"),
    "review": (export_review, "ratings.csv"),
    "score": (score, "run.json"),
    "sheets augment": (augment_sheets, "augmented.json"),
    "sheets read": (read_sheets, "sheets.json"),
    "sheets train": (train_sheets, "card.json"),
    "train": (train, "card.json"),
    "tune": (tune, "card.json"),
}
#: These write nothing, or single files. `forget` changes a run in place, which tests/review covers.
WITHOUT_A_FOLDER = {
    "app",
    "check",
    "codebook export",
    "forget",
    "predict apply",
    "ratings pick",
    "serve",
    "sheets print",
}
