"""A trained model of pictures, ready to rate drawings from their vectors."""

from typing import Self

import numpy as np
import pyarrow as pa
import safetensors.numpy

from ideameter.core.drawings import DRAWING_FEATURES, unpacked
from ideameter.core.rated_columns import rated_columns
from ideameter.core.schemas import RATED_IDEAS
from ideameter.core.storage import StoragePath
from ideameter.metrics.agreement import Floats
from ideameter.models.originality.card import IDEAS_FILE, OriginalityData
from ideameter.models.originality.domain_check import DomainCheck
from ideameter.models.pictures.card import KERNEL_FILE, PictureCard
from ideameter.models.pictures.regression import PictureRegression
from ideameter.training.card import reading

NOT_SEEN = "no rating, since the drawing's picture or the image model was missing"


def on_the_scale(standardised: Floats, data: OriginalityData) -> Floats:
    """Keep predictions within the training scores. Beyond them, most of an interval would be cut off."""
    low, high = (np.array(data.score_range) - data.score_mean) / data.score_sd
    return np.asarray(np.clip(standardised, low, high))


class PictureScorer:
    """A rating depends on the drawing's features and its item alone."""

    def __init__(self, card: PictureCard, ideas: pa.Table, regression: PictureRegression) -> None:
        self.card, self.ideas, self._regression = card, ideas, regression
        self.columns = rated_columns(card.dimension)
        self.familiarity = DomainCheck(ideas, card.data)
        self._learned = set(ideas[DRAWING_FEATURES.name].to_pylist())

    @classmethod
    def load(cls, folder: StoragePath) -> Self:
        """Open a model's folder."""
        card = PictureCard.load(folder)
        with reading(folder / IDEAS_FILE) as file:
            ideas = file.read_table()
            vectors = unpacked(ideas[DRAWING_FEATURES.name].to_pylist())
        with reading(folder / KERNEL_FILE) as file:
            return cls(
                card, ideas, PictureRegression.restore(safetensors.numpy.load(file.read_bytes()), vectors)
            )

    def predict(self, drawings: pa.Table) -> pa.Table:
        """Return `columns.predicted` for each row's item, prompt and `DRAWING_FEATURES`, which may be null."""
        rows = drawings.select(["item", "prompt", DRAWING_FEATURES.name]).to_pylist()
        rated = [dict.fromkeys(RATED_IDEAS.names) | {"rated_note": NOT_SEEN} for _ in rows]
        if seen := [number for number, row in enumerate(rows) if row[DRAWING_FEATURES.name]]:
            items, notes = zip(
                *(self.familiarity.item(rows[n]["item"], rows[n]["prompt"]) for n in seen), strict=True
            )
            standardised = self._regression.predict(
                unpacked(rows[n][DRAWING_FEATURES.name] for n in seen), np.array(items)
            )
            found = self.with_intervals(standardised, np.array([note is not None for note in notes]))
            for number, *values in zip(seen, *found, notes, strict=True):
                rated[number] = dict(zip(RATED_IDEAS.names, values, strict=True))
        return pa.Table.from_pylist(rated, RATED_IDEAS).rename_columns(self.columns.predicted)

    def with_intervals(self, standardised: Floats, unfamiliar: np.ndarray) -> list[Floats]:
        """Return predictions and the two ends of their intervals, on the scale of the training scores."""
        data, standardised = self.card.data, on_the_scale(standardised, self.card.data)
        bounds = self.card.intervals.around(standardised, unfamiliar)
        return [
            np.clip(data.score_mean + data.score_sd * values, *data.score_range)
            for values in (standardised, *bounds)
        ]

    def trained_on(self, drawings: pa.Table) -> list[bool]:
        """Return whether the model was fitted on each row's very picture."""
        return [vector in self._learned for vector in drawings[DRAWING_FEATURES.name].to_pylist()]
