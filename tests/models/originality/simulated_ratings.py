"""Simulated ideas, raters and predictions whose true agreement is known."""

import numpy as np
import pyarrow as pa

from ideameter.models.originality.evaluation.evaluation import Evaluation
from ideameter.models.originality.evaluation.scale_linking import Reference, human_scores
from ideameter.ratings.irt.model import fit_best
from ideameter.ratings.reading.files import IDEAS, RatedIdeas
from tests.ratings.simulated import ratings_of

#: The share of the true scores' variance that `signal` explains.
EXPLAINED = 0.8


class Sample:
    """Ideas with a true score, the part of it that a model can know, and three ratings from 1 to 7."""

    def __init__(self, size, seed):
        rng = np.random.default_rng(seed)
        self.signal = rng.normal(0, np.sqrt(EXPLAINED), size)
        self.truth = self.signal + rng.normal(0, np.sqrt(1 - EXPLAINED), size)
        self.matrix = np.clip(np.round(4 + self.truth[:, None] + rng.normal(0, 0.7, (size, 3))), 1, 7)
        self.columns = {
            "student_id": [f"s{number // 4}" for number in range(size)],
            "item": ["brick", "rope"] * (size // 2),
            "text": [f"idea {seed} {number}" for number in range(size)],
            "source": ["ideas.csv"] * size,
            "source_row": range(2, size + 2),
        }

    def rated(self, matrix=None, raters=None, **columns):
        columns = self.columns | columns
        size = len(self.truth)
        ideas = pa.table([pa.array(columns.get(f.name, [None] * size), f.type) for f in IDEAS], schema=IDEAS)
        return RatedIdeas(ideas, None if matrix is None else ratings_of(matrix, raters))


def reference_of(ideas, rater_model=None):
    ideas = ideas.append_column("split", pa.repeat("train", len(ideas)))
    return Reference(ideas, rater_model, ["en"], lambda item, _: item if item in ("brick", "rope") else None)


def trained_on_scores():
    training = Sample(60, seed=0)
    return reference_of(training.rated(score=training.truth).ideas)


def trained_on_ratings():
    """A reference, and the slope of the best prediction on its IRT scale."""
    training = Sample(1000, seed=0)
    ratings = ratings_of(training.matrix)
    model = fit_best(ratings)
    scores = model.score(ratings)[0]
    ideas = training.rated(score=scores).ideas.append_column("mean_rating", pa.array(ratings.means()))
    return reference_of(ideas, model), np.polyfit(training.signal, scores, 1)[0]


def evaluation_of(rated, machine, reference, margin=1.645 * 0.2**0.5):
    predictions = pa.table(
        {
            "rated_originality": machine,
            "rated_low": machine - margin,
            "rated_high": machine + margin,
            "rated_note": pa.nulls(len(machine), pa.string()),
        }
    )
    scores = human_scores(rated.ideas, rated.ratings, reference.rater_model)
    return Evaluation(rated, predictions, scores, reference)
