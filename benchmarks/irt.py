"""The rating models against mirt, on a simulated study of the published size, and on real ratings."""

import csv
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import data_folder
from ideameter import InputError, fit_ratings
from ideameter.ratings.design import planned_missing
from ideameter.ratings.irt import model as irt
from ideameter.ratings.irt.likelihood import NODES, Patterns
from ideameter.ratings.reading.files import read_rated
from ideameter.ratings.scale import RatingScale

# By default mirt stops short of this item's GPCM maximum. From mirt 1.46.1 with TOL = 1e-7:
CONVERGED_FUTURE = [2.2373, 4.6606, 6.8416, 4.9814]


def log_likelihood(model, ratings):
    usable, cell = model.cells(ratings)
    log_probabilities = model.log_probabilities(NODES)
    patterns = Patterns(usable.idea, cell, usable.n_ideas, len(log_probabilities))
    return patterns.expected_counts(log_probabilities)[0]


def against_mirt(data):
    ratings = read_rated([data / "irt/science.csv"]).ratings
    references = json.loads((data / "irt/science_reference.json").read_text())
    print("Against mirt (targets: log-likelihood within .05, parameters within .02)")
    for name in ("grm", "grm_equal_slopes", "gpcm"):
        reference = references[name]
        model = irt.fit(ratings, name.partition("_")[0], equal_slopes=name.endswith("slopes"))
        gaps = {r: np.abs(np.array([p.a1, *p.d]) - reference[r]).max() for r, p in model.parameters.items()}
        theirs = {
            rater: own.model_copy(update={"a1": reference[rater][0], "d": reference[rater][1:]})
            for rater, own in model.parameters.items()
        }
        at_theirs = log_likelihood(model.model_copy(update={"parameters": theirs}), ratings)
        print(
            f"  {name}: log-likelihood {model.log_likelihood:.4f}; mirt {reference['logLik']}, "
            f"and {at_theirs:.4f} at its parameters\n    largest parameter gaps: "
            + ", ".join(f"{rater} {gap:.3f}" for rater, gap in gaps.items())
        )
    future = model.parameters["Future"]
    gap = np.abs(np.array([future.a1, *future.d]) - CONVERGED_FUTURE).max()
    print(f"    Future against mirt run to convergence: {gap:.4f}")


def simulated(scratch, ideas=18_000, raters=40):
    random = np.random.default_rng(0)
    truth, names = random.normal(size=ideas), [f"rater{number + 1}" for number in range(raters)]
    panel = planned_missing.Panel.draw(raters, RatingScale(1, 5), 0.5, seed=0)
    ratings = panel.rate(planned_missing.assign(ideas, names, 3.5, random), truth, random)
    start = time.perf_counter()
    score, se = irt.fit_best(ratings).score(ratings)
    fitting = time.perf_counter() - start

    cells = np.full((ideas, raters), "", object)
    cells[ratings.idea, ratings.rater] = ratings.value.astype(int)
    with (scratch / "simulated.csv").open("w", newline="") as file:
        csv.writer(file).writerows([names, *cells])
    start = time.perf_counter()
    fit_ratings(scratch / "simulated.csv", scratch / "simulated")
    print(
        f"Simulated: {ideas:,} ideas, {raters} raters, {len(ratings.value):,} ratings (target: under 10 s)\n"
        f"  both models and scores {fitting:.1f} s; from file to report {time.perf_counter() - start:.1f} s\n"
        f"  r with the truth: IRT {np.corrcoef(score, truth)[0, 1]:.3f}, "
        f"raw mean {np.corrcoef(ratings.means(), truth)[0, 1]:.3f}; "
        f"90% intervals cover {np.mean(np.abs(score - truth) < 1.645 * se):.1%}"
    )


def real(data, scratch):
    print("Real ratings")
    for file in sorted((data / "rated").glob("*.csv")):
        try:
            fit = fit_ratings(file, scratch / file.stem)
        except InputError as error:
            print(f"  {error}")
            continue
        counts = "{n_ideas:,} ideas, {n_raters} raters, {n_off_scale} cells off the scale".format(
            **fit.summary()
        )
        converged = all(model.converged for model in fit.models.values())
        print(f"  {file.stem}: {counts}; {fit.model.kind}, converged: {converged}\n    {fit.verdict}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        against_mirt(data_folder())
        simulated(Path(folder))
        real(data_folder(), Path(folder))
