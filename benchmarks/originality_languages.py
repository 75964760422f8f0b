"""German and Chinese from raw ratings, split by student, beside character TF-IDF.

    IDEAMETER_DATA=... python -m benchmarks.originality_languages [PRESET] [--seeds N]

The split holds each text once, so the test ideas are all new to both methods.
"""

import argparse
import json
import tempfile
from pathlib import Path

import pyarrow.compute as pc

import ideameter
from benchmarks.common import data_folder
from ideameter.metrics.agreement import pearson_r
from ideameter.models.originality.evaluation.baselines import tfidf_ridge
from ideameter.models.originality.scorer import RatedScorer
from ideameter.ratings.reading.files import read_rated


def measure(file, preset, seed, folder):
    card = ideameter.train(file, folder / "model", preset=preset, seed=seed)
    test = folder / "model" / "split" / "test.csv"
    ideameter.evaluate(test, folder / "model", folder / "evaluation")
    prmse = json.loads((folder / "evaluation" / "metrics.json").read_text())["prmse"]
    rated = read_rated([test])
    training = RatedScorer.load(folder / "model").training_ideas().filter(pc.field("split") == "train")
    baseline = pearson_r(tfidf_ridge(training, rated.ideas), card.rating_model.score(rated.ratings)[0])
    own = card.figures["test"]
    return (
        f"{own.n} test ideas, r {own.pearson_r:.3f} (TF-IDF {baseline:.3f}), PRMSE {prmse:.3f}, "
        f"coverage {own.coverage:.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("preset", nargs="?", default="standard")
    parser.add_argument("--seeds", type=int, default=1, help="how many splits to try")
    parser.add_argument("--keep", type=Path, help="a folder for the models and their evaluations")
    arguments = parser.parse_args()
    for language in ("de", "zh"):
        for seed in range(arguments.seeds):
            with tempfile.TemporaryDirectory() as scratch:
                folder = (arguments.keep or Path(scratch)) / f"{language}-{arguments.preset}-{seed}"
                found = measure(data_folder() / "rated" / f"{language}.csv", arguments.preset, seed, folder)
            print(f"{language} {arguments.preset}, seed {seed}: {found}", flush=True)


if __name__ == "__main__":
    main()
