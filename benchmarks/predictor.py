"""The questionnaire predictor on shuffled targets, a planted signal, real people and a million rows.

    python -m benchmarks.predictor shuffled [--default-grids]
    python -m benchmarks.predictor planted
    python -m benchmarks.predictor real FOLDER
    python -m benchmarks.predictor workers

Only the last starts Ray. The others run the search's trials one after another, which gives the same figures.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.common import data_folder
from benchmarks.predictor_local import PLANTED, cohort_of, compare_here, design_of, fit_without_ray, simulate
from ideameter.core.booster_imports import BOOSTERS
from ideameter.core.storage import StoragePath
from ideameter.metrics.classification import auc
from ideameter.predictor.classifiers import MODELS
from ideameter.predictor.learners import LearnerSpec, fit_here
from ideameter.predictor.search import METHODS
from ideameter.predictor.verdict import result_name, verdict

_BOOSTER = {"n_estimators": [15, 30, 60], "learning_rate": [0.1], "subsample": [0.7]}
#: 19 settings in place of the default 61, with smaller ensembles.
LIGHT_GRIDS = {
    "random_forest": {"n_estimators": [10, 20]},
    "mlp": {"hidden_units": [16], "learning_rate": [0.01]},
    "xgboost": _BOOSTER,
    "lightgbm": _BOOSTER,
}


def shuffled(*options):
    """260 students with a target, and 60 without for pseudo-labelling."""
    cohort, rows = cohort_of(simulate(320, unlabelled=60)[0]), []
    for seed in range(20):
        groups = np.concatenate(
            [np.random.default_rng(seed).permutation(cohort.groups[:260]), cohort.groups[260:]]
        )
        grids = {} if "--default-grids" in options else LIGHT_GRIDS
        comparison = compare_here(design_of(replace(cohort, groups=groups), grids=grids))
        for method in METHODS:
            results = {model: comparison.results[model, method] for model in MODELS}
            for name, result in (results | {"best in CV": comparison.best(methods=[method])}).items():
                rows.append((method, name, result.figures["auc"].value, result.trial.auc))
        print(f"Shuffle {seed + 1}:", *(line.split(".")[0] + "." for line in verdict(comparison)), flush=True)
    table = pd.DataFrame(rows, columns=["method", "model", "test AUC", "CV AUC"])
    print(table.groupby(["method", "model"], sort=False).mean().round(3))
    print(table[table.model.isin(MODELS)].groupby("method", sort=False).mean(numeric_only=True).round(3))


def planted():
    frame, chance = simulate(5000)
    comparison = compare_here(design_of(cohort_of(frame)))
    print(f"The true model: AUC {auc(comparison.truth, chance[comparison.design.test]):.3f}")
    for result in comparison.results.values():
        chosen = " (chosen)" if result is comparison.chosen else ""
        print(f"{result_name(result)}: AUC {result.figures['auc'].value:.3f}{chosen}")
    names = np.array([variable.name for variable in comparison.design.cohort.variables])
    for found in comparison.importances:
        for kind, values in (("gain", found.gain), ("permutation", found.permutation)):
            if values is not None:
                first = names[np.argsort(-values)[: len(PLANTED)]]
                print(f"{found.model}, {kind}: {', '.join(first)}; all planted: {set(first) == set(PLANTED)}")


def real(folder):
    """Score each language's answers, and predict the totals. The runs and reports stay in `folder`."""
    from benchmarks.local import LocalScorer, read_csv

    score = None
    for language in ("pl", "de"):
        run, output = Path(folder, f"{language}-run"), Path(folder, language)
        if not run.exists():
            score = score or LocalScorer()
            answers = read_csv(data_folder() / f"rated/{language}.csv")[["ID", "prompt", "response"]]
            shutil.copytree(score(answers, {"defaults": {"language": language}}).folder.path, run)
        card = fit_without_ray(data_folder() / f"questionnaires/{language}.csv", output, scores=run)
        print(f"{output}/report.html: {card.students}", *card.verdict, sep="\n", flush=True)


def workers():
    from ideameter.ray_backend.predict_boosters import fit_on_train
    from ideameter.ray_backend.runtime import ray_session
    from ideameter.ray_backend.train import scaling

    frame = simulate(1_000_000)[0].drop(columns="student_id")
    groups = (frame.pop("group") == "high").to_numpy(int)
    rows, features, known, truth = train_test_split(
        pd.get_dummies(frame).to_numpy(np.float32), groups, test_size=0.2, stratify=groups, random_state=42
    )
    settings = {"n_estimators": 100, "learning_rate": 0.1, "max_depth": 5, "subsample": 0.7}
    with ray_session("local"), tempfile.TemporaryDirectory() as work:
        for model in BOOSTERS:
            recipe = LearnerSpec(model, settings, 42)
            plain = fit_here(recipe, rows, known)
            spread = fit_on_train(recipe, rows, known, scaling(2), StoragePath.of(work))
            one, two = (auc(truth, fitted.probabilities(features)) for fitted in (plain, spread))
            print(
                f"{model}: AUC {one:.5f} in one process, {two:.5f} on two workers ({two - one:+.5f})",
                flush=True,
            )


if __name__ == "__main__":
    {part.__name__: part for part in (shuffled, planted, real, workers)}[sys.argv[1]](*sys.argv[2:])
