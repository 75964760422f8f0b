"""Originality and utility, each learned from its own column and both scored in one run, beside character TF-IDF.

    IDEAMETER_DATA=... python -m benchmarks.dimensions [--preset PRESET] [--folds N]

The students are dealt into four folds, and each of the first N is the test part once. No training text is a test
text. TF-IDF learns from the same ideas as the model. Intervals come from resampling the test students.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import ideameter
from benchmarks.common import data_folder
from ideameter.metrics.agreement import pearson_r
from ideameter.models.originality.card import IDEAS_FILE
from ideameter.models.originality.evaluation.baselines import tfidf_ridge

DIMENSIONS = ("originality", "utility")
FOLDS, RESAMPLES = 4, 2000


def held_out(ideas, is_test, preset, folder):
    """Return the test ideas that the run counts, with its predictions and those of TF-IDF."""
    folder.mkdir(parents=True, exist_ok=True)
    train, test, answers = (folder / f"{name}.csv" for name in ("train", "test", "answers"))
    ideas[~is_test].to_csv(train, index=False)
    ideas[is_test].to_csv(test, index=False)
    for name in DIMENSIONS:
        ideameter.train(train, folder / name, test=test, dimension=name, preset=preset)
    tested = ideas[is_test].reset_index(drop=True).rename(columns={"response": "text"})
    tested.drop(columns=list(DIMENSIONS)).assign(modality="typed").to_csv(answers, index=False)
    models = [folder / name for name in DIMENSIONS]
    scored = ideameter.score(answers, folder / "run", models=models, engine="local").frame("ideas")
    scored = scored[scored.status == "ok"]
    # The header is row 1.
    tested = tested.iloc[scored.source_row - 2].reset_index(drop=True)
    for name in DIMENSIONS:
        training = pa.Table.from_pandas(pd.read_parquet(folder / name / IDEAS_FILE))
        tested[f"model {name}"] = scored[f"rated_{name}"].to_numpy()
        tested[f"tfidf {name}"] = tfidf_ridge(training, pa.Table.from_pandas(tested[["item", "text"]]))
    return tested


def report(tested, name):
    tested = tested.dropna(subset=name)
    human, model, tfidf = (
        tested[column].to_numpy(float) for column in (name, f"model {name}", f"tfidf {name}")
    )

    def figures(rows):
        own, plain = (pearson_r(predicted[rows], human[rows]) for predicted in (model, tfidf))
        return own, plain, own - plain

    students, random = list(tested.groupby("student_id").indices.values()), np.random.default_rng(0)
    draws = random.integers(len(students), size=(RESAMPLES, len(students)))
    resampled = [figures(np.concatenate([students[number] for number in draw])) for draw in draws]
    ends = np.percentile(resampled, [2.5, 97.5], axis=0).T
    parts = [
        f"{label} {value:.3f} ({low:.3f} to {high:.3f})"
        for label, value, (low, high) in zip(("r", "TF-IDF", "lead"), figures(slice(None)), ends, strict=True)
    ]
    print(f"{name}, {len(tested)} test ideas of {len(students)} students: {', '.join(parts)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--preset", help="in place of the default one")
    parser.add_argument(
        "--folds", type=int, default=1, choices=range(1, FOLDS + 1), help="how many to test on"
    )
    parser.add_argument("--keep", type=Path, help="a folder for the models and the runs")
    arguments = parser.parse_args()
    file = data_folder() / "rated" / "two-dimensions.csv"
    ideas = pd.read_csv(
        file, dtype={"response": str}, keep_default_na=False, na_values=dict.fromkeys(DIMENSIONS, "")
    )
    students = np.random.default_rng(0).permutation(sorted(set(ideas.student_id)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        tested = pd.concat(
            held_out(
                ideas, ideas.student_id.isin(students[fold::FOLDS]), arguments.preset, folder / str(fold)
            )
            for fold in range(arguments.folds)
        )
    for name in DIMENSIONS:
        report(tested, name)


if __name__ == "__main__":
    main()
