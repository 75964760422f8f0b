"""The whole `predict fit` command on 260 simulated students, beside scikit-learn's GridSearchCV on the same grids.

Run it on an otherwise idle machine. The command's time includes imports, Ray's start, and the report. GridSearchCV
uses all cores; it searches each model alone, behind SMOTENC, and inside SelfTrainingClassifier.
"""

import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import Pipeline
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from xgboost import XGBClassifier

from benchmarks.predictor_local import cohort_of, design_of, simulate
from ideameter.core.booster_imports import BOOSTERS
from ideameter.predictor.classifiers import MODELS
from ideameter.predictor.learners import LearnerSpec, booster_parameters, estimator, grid_of

UNLABELLED = 60


def whole_command(frame):
    with tempfile.TemporaryDirectory() as scratch:
        frame.to_csv(f"{scratch}/q.csv", index=False)
        command = ["predict", "fit", f"{scratch}/q.csv", "--target", "group", "-o", f"{scratch}/out"]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "ideameter", *command], check=True, capture_output=True)
        return time.perf_counter() - start


def model_and_grid(model, settings, rows):
    """The product's own estimator and grid, under scikit-learn's names."""
    grid = grid_of(model, settings.grids)
    recipe = LearnerSpec(model, {name: values[-1] for name, values in grid.items()}, settings.seed)
    if model in BOOSTERS:
        return (XGBClassifier if model == "xgboost" else LGBMClassifier)(
            **booster_parameters(recipe, rows, 1)
        ), grid
    if model == "mlp":
        grid["hidden_layer_sizes"] = [(units,) for units in grid.pop("hidden_units")]
        grid["learning_rate_init"] = grid.pop("learning_rate")
    return estimator(recipe, rows), grid


def searches(design):
    """For each model and method: a GridSearchCV, and its data."""
    cohort, settings, train = design.cohort, design.task.settings, design.train
    categorical = [variable.kind == "category" for variable in cohort.variables]
    encoder = OneHotEncoder(drop="if_binary", sparse_output=False)
    encode = ("encode", make_column_transformer((encoder, categorical), remainder=StandardScaler()))
    smote = SMOTENC(
        categorical, sampling_strategy=dict.fromkeys((0, 1), settings.augment_to // 2), random_state=0
    )
    folds = list(
        StratifiedKFold(settings.folds, shuffle=True, random_state=0).split(train, cohort.groups[train])
    )
    students = np.concatenate([train, design.unlabelled])
    pool = np.arange(len(train), len(students))
    for model in MODELS:
        for method in design.task.methods:
            rows = settings.augment_to if method == "augmented" else len(train)
            classifier, grid = model_and_grid(model, settings, rows)
            grid = {f"model__{name}": values for name, values in grid.items()}
            steps, own, cv = [encode, ("model", classifier)], train, folds
            if method == "augmented":
                steps.insert(0, ("smote", smote))
            if method == "pseudo-labelled":
                # One threshold and two rounds: no more fits than the product's loop makes.
                steps[-1] = ("model", SelfTrainingClassifier(classifier, threshold=0.6, max_iter=2))
                grid = {name.replace("__", "__estimator__"): values for name, values in grid.items()}
                own, cv = students, [(np.concatenate([fitted, pool]), held) for fitted, held in folds]
            search = GridSearchCV(Pipeline(steps), grid, scoring="f1", cv=cv, n_jobs=-1, error_score="raise")
            yield search, cohort.values[own], cohort.groups[own]


def main():
    warnings.simplefilter("ignore")
    for unlabelled in map(int, sys.argv[1:] or [UNLABELLED]):
        frame = simulate(260 + unlabelled, unlabelled=unlabelled)[0]
        ours, design = whole_command(frame), design_of(cohort_of(frame))
        start = time.perf_counter()
        for search, values, groups in searches(design):
            search.fit(values, groups)
        theirs = time.perf_counter() - start
        print(
            f"With {unlabelled} further students without a target: the whole command {ours:.0f} s, "
            f"GridSearchCV {theirs:.0f} s, ratio {ours / theirs:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
