"""Fluency, flexibility and originality scores for scientific-creativity tests."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that `--help` and `check` load neither Ray nor torch.
_PUBLIC = {
    "InputError": "ideameter.records.errors",
    "Run": "ideameter.runs.run",
    "RunError": "ideameter.records.errors",
    "Study": "ideameter.records.study",
    "apply_predictor": "ideameter.engine.predict",
    "apply_review": "ideameter.review.commands",
    "augment_sheets": "ideameter.engine.augment",
    "check": "ideameter.scoring.check",
    "demo": "ideameter.engine.demo",
    "evaluate": "ideameter.engine.evaluate",
    "export_codebook": "ideameter.engine.codebook",
    "export_review": "ideameter.review.commands",
    "fit_predictor": "ideameter.engine.predict",
    "fit_ratings": "ideameter.engine.ratings",
    "forget": "ideameter.review.forgetting",
    "pick_ratings": "ideameter.engine.ratings",
    "plan_ratings": "ideameter.engine.ratings",
    "print_sheets": "ideameter.sheets.printing",
    "read_sheets": "ideameter.engine.sheets",
    "review_run": "ideameter.review.commands",
    "reviewing": "ideameter.review.commands",
    "school_reports": "ideameter.report.schools",
    "score": "ideameter.engine.score",
    "serve": "ideameter.engine.serve",
    "serving": "ideameter.engine.serve",
    "train": "ideameter.engine.train",
    "train_sheets": "ideameter.engine.train_sheets",
    "tune": "ideameter.engine.tune",
}
__all__ = sorted(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'ideameter' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
