"""Macro F1 of the category model with a tenth of the labels: original, augmented and pseudo-labelled.

    python -m benchmarks.categories [--preset standard] [--seeds 5] [--share 0.1]

A fixed fifth of the students is the test. Each seed keeps the category of another tenth of the other ideas, and
the product splits those into training and validation. The fits run in this process, as one Train worker runs them.
"""

import argparse
import logging
import random
import time

import numpy as np
from scipy import stats

from benchmarks.common import data_folder
from ideameter import Study
from ideameter.core.text import digest
from ideameter.encoders.devices import best_device
from ideameter.models.categories.examples import make_examples
from ideameter.models.categories.fitting import Fitter, Readings
from ideameter.models.categories.method_comparison import fit_categories
from ideameter.models.categories.presets import recipe_for
from ideameter.models.categories.reading import read_ideas
from ideameter.training.context import DistributedContext


def split():
    rows = read_ideas([data_folder() / "grouping" / "categories.csv"], Study())
    students = sorted({row["student_id"] for row in rows}, key=digest)
    tested = set(students[: len(students) // 5])
    return [r for r in rows if r["student_id"] not in tested], [r for r in rows if r["student_id"] in tested]


def examples_for(rows, test, share, study):
    kept = set(random.Random(study.training.seed).sample(range(len(rows)), round(share * len(rows))))
    hidden = [row if number in kept else row | {"category": None} for number, row in enumerate(rows)]
    return make_examples({"train": hidden, "test": test}, study, {})


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--preset", default="standard")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--share", type=float, default=0.1)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    rows, test = split()
    truth = {(row["item"], row["text"].lower()): row["category"] for row in rows}
    results, readings = [], Readings()
    for seed in range(arguments.seeds):
        started = time.process_time()
        study = Study.load({"training": {"preset": arguments.preset, "seed": seed}})
        examples, recipe = examples_for(rows, test, arguments.share, study), recipe_for(study.training)
        fitter = Fitter(recipe, examples, DistributedContext(best_device()), readings=readings)
        outcome, _ = fit_categories(fitter, examples, recipe.thresholds)
        scores = {name: own.figures["test"].macro_f1 for name, own in outcome.methods.items()}
        results.append(scores | {"kept": scores[outcome.kept]})
        labels = [(truth.get((row["item"], row["text"])), row["category"]) for row in outcome.pseudo_labels]
        right = [true == given for true, given in labels if true]
        print(
            f"seed {seed}: {examples.data.sizes}, kept {outcome.kept}, {time.process_time() - started:.0f} CPU-s"
        )
        print("  " + ", ".join(f"{name} {score:.3f}" for name, score in scores.items()))
        if right:
            print(
                f"  {len(labels)} pseudo-labels in {len(outcome.rounds)} rounds, {np.mean(right):.1%} right"
            )
    for name in results[0]:
        scores, first = np.array([(own[name], own["original"]) for own in results if name in own]).T
        line = f"{name}: {scores.mean():.3f}"
        if len(scores) > 1:
            gains = scores - first
            half = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
            line += f" (SD {scores.std(ddof=1):.3f}), gain {gains.mean():+.3f} ± {half:.3f}"
        print(line)


if __name__ == "__main__":
    main()
