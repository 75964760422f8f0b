"""How many rated ideas `quick` needs: r on the SCTT test set, with ideas drawn at random or picked.

    IDEAMETER_DATA=... python -m benchmarks.learning_curve [--sizes N ...] [--seeds N] [--validation] [--picked]

The published training split is the pool. Sizes count training ideas over all 15 items, each with its published
score. The model is `quick`'s start and kernel regression, fitted on those alone, and then again with the rest of
the pool as unrated answers. The picking is that of `ratings pick`, which sees no scores.
"""

import argparse

import numpy as np

from benchmarks.common import data_folder
from ideameter.core.settings.training import Training
from ideameter.core.study import Study
from ideameter.encoders.network import NetworkOutput
from ideameter.encoders.text import TextEncoder
from ideameter.metrics.agreement import pearson_r
from ideameter.models.originality.builtin.warm_start import Start
from ideameter.models.originality.domain_check import DomainCheck
from ideameter.models.originality.examples import load_examples
from ideameter.models.originality.gp.gaussian_process import KernelRegression
from ideameter.models.originality.presets import recipe_for
from ideameter.ratings.picking import pick
from ideameter.scoring.builtin.model import BuiltIn

SIZES = (150, 300, 600, 1200, 2400, 4800)


class Curve:
    """Fits on any rows of a training split, and measures r on held-out ideas."""

    def __init__(self, examples, held_out):
        familiarity, languages = DomainCheck(examples.train, examples.data), examples.data.languages
        self.spec = recipe_for(Training(preset="quick"), languages, len(examples.train)).frozen[0]
        self.pool, self.held_out = examples.train.to_pylist(), held_out.to_pylist()
        self.matches, self.held_matches = (
            list(map(familiarity.match, rows)) for rows in (self.pool, self.held_out)
        )
        self.start = Start(BuiltIn.packaged(default_encoder=True), self.spec, familiarity, languages)
        remember_readings(self.start.reader.network)

    def read(self, rows, *, with_unrated):
        """The training ideas and the held-out ones, as a model of these rows reads them."""
        others = np.setdiff1d(np.arange(len(self.pool)), rows) if with_unrated else []
        training = self.start.fit(
            [self.pool[row] for row in rows],
            [self.matches[row] for row in rows],
            [self.pool[row] for row in others],
        )
        return training, self.start.read(self.held_out, self.held_matches).ideas

    def r(self, rows, *, with_unrated=False):
        training, held_out = self.read(rows, with_unrated=with_unrated)
        scores, errors = (np.array([self.pool[row][name] for row in rows]) for name in ("score", "error"))
        regression = KernelRegression().fit(training, (scores - scores.mean()) / scores.std(), errors)
        return pearson_r(regression.predict(held_out), np.array([row["score"] for row in self.held_out]))

    def picked(self, count):
        texts = [match.text for match in self.matches]
        items = [match.item for match in self.matches]
        return pick(TextEncoder(self.spec).encode(texts), items, texts, count)


def remember_readings(network):
    """Most texts come again in every draw, and a reading depends on its text alone."""
    read, known = network.read, {}

    def remembered(texts, middle, probe):
        if not texts:
            return read(texts, middle, probe)
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, zip(*read(new, middle, probe), strict=True), strict=True))
        return NetworkOutput(np.array([known[text][0] for text in texts]), [known[text][1] for text in texts])

    network.read = remembered


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--validation", action="store_true", help="measure on the validation split")
    parser.add_argument("--picked", action="store_true", help="also pick the ideas as `ratings pick` does")
    arguments = parser.parse_args()
    files = (data_folder() / "sctt" / f"{name}.csv" for name in ("train", "validation", "test"))
    examples = load_examples(*files, Study.load({"training": {"keep_overlap": True}}))
    curve = Curve(examples, examples.validation if arguments.validation else examples.test)
    orders = {
        f"Random, {arguments.seeds} seeds": [
            np.random.default_rng(seed).permutation(len(curve.pool)) for seed in range(arguments.seeds)
        ]
    }
    if arguments.picked:
        orders["Picked"] = [curve.picked(max(arguments.sizes))]
    print(f"| Rated ideas | Chosen | r: mean (range) | With unrated answers |\n|{'---|' * 4}")
    for size in arguments.sizes:
        for name, draws in orders.items():
            cells = []
            for with_unrated in (False, True):
                found = [curve.r(np.sort(order[:size]), with_unrated=with_unrated) for order in draws]
                cells.append(f"{np.mean(found):.3f} ({min(found):.3f} to {max(found):.3f})")
            print(f"| {size:,} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
