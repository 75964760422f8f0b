"""Gaussian-process regression on the image model's features.

It learns its kernels' weights as the regression on texts does. There, items share only a linear part. Here they
share all, since what makes a drawing original hardly depends on the figure that it completes.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from ideameter.core.vectors import Vectors
from ideameter.encoders.images import DEPTHS
from ideameter.models.originality.gp.blocks import members, sample_rows
from ideameter.models.originality.gp.inputs import Array
from ideameter.models.originality.gp.kernels import LEAST_NOISE, invert, likeliest_weights

_CHUNK_ROWS = 512


class PictureRegression:
    """Predicts standardised scores. Items are numbers, and one that training lacks gets no effect of its own."""

    def fit(self, vectors: Vectors, items: Array, scores: Array, errors: Array) -> Self:
        """Learn from the scores. `errors` are their error variances, up to a common factor."""
        self._mean = vectors.mean(axis=0)
        shown, drawn = _views(vectors.var(axis=0))
        # A few of the patches' dimensions vary far more than the rest, so each is scaled by itself.
        variances = [np.full_like(shown, shown.sum()), drawn * len(drawn)]
        self._spread = np.sqrt(np.concatenate(variances)) + 1e-6
        self._points, self._items = self._scaled(vectors), items
        self._scores, errors = scores.astype(np.float32), (errors / errors.mean()).astype(np.float32)
        samples = []
        for rows in sample_rows(items):
            points = self._points[rows], items[rows]
            noise = [np.eye(len(rows)), np.diag(errors[rows])]
            samples.append((np.array([*_kernels(*points, *points), *noise], np.float32), self._scores[rows]))
        self._weights, (common, own) = np.split(likeliest_weights(samples, None), [-2])
        covariance = np.concatenate([part.astype(np.float32) for part in self._covariances(vectors, items)])
        covariance[np.diag_indices(len(items))] += LEAST_NOISE + common + own * errors
        self._inverse = invert(covariance)
        self._duals = self._inverse @ self._scores
        return self

    def left_out(self, groups: Array) -> Array:
        """Return each training picture's prediction from the pictures of the other groups alone."""
        predictions = self._scores.astype(float)
        for rows in members(groups).values():
            predictions[rows] -= np.linalg.solve(self._inverse[np.ix_(rows, rows)], self._duals[rows])
        return predictions

    def predict(self, vectors: Vectors, items: Array) -> Array:
        """Return the posterior mean of each picture's standardised score."""
        return np.concatenate([part @ self._duals for part in self._covariances(vectors, items)])

    def arrays(self) -> dict[str, Array]:
        """Return all that `restore` needs, beside the training vectors."""
        return {
            "mean": self._mean,
            "spread": self._spread,
            "items": self._items,
            "weights": self._weights,
            "duals": self._duals,
        }

    @classmethod
    def restore(cls, arrays: dict[str, Array], vectors: Vectors) -> Self:
        """Rebuild a fitted regression, for `predict`, from its `arrays` and its training vectors."""
        regression = cls()
        regression._mean, regression._spread = arrays["mean"], arrays["spread"]
        regression._items, regression._weights = arrays["items"], arrays["weights"]
        regression._duals, regression._points = arrays["duals"], regression._scaled(vectors)
        if len(vectors) != len(regression._duals):
            raise ValueError("these are the vectors of another model")
        return regression

    def _scaled(self, vectors: Vectors) -> Array:
        return np.asarray((vectors.astype(float) - self._mean) / self._spread)

    def _covariances(self, vectors: Vectors, items: Array) -> Iterator[Array]:
        """Yield the covariance with the training pictures, for a few rows at a time."""
        for start in range(0, len(items), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            kernels = _kernels(self._scaled(vectors[rows]), items[rows], self._points, self._items)
            yield np.asarray(
                sum(weight * kernel for weight, kernel in zip(self._weights, kernels, strict=True))
            )


def _views(features: Array) -> list[Array]:
    """Split features into the picture's vector and the means of its patches."""
    return np.split(features, [features.shape[-1] // (1 + len(DEPTHS))], axis=-1)


def _kernels(points: Array, items: Array, others: Array, their_items: Array) -> Iterator[Array]:
    same_item = items[:, None] == their_items
    (shown, alike), (_, drawn_alike) = map(_linear_and_gaussian, _views(points), _views(others))
    # The patches get no linear kernel, which would carry a drawing in an unknown style off the scale.
    yield from (np.ones_like(shown), same_item, shown, alike, same_item * alike, drawn_alike)


def _linear_and_gaussian(points: Array, others: Array) -> tuple[Array, Array]:
    products = points @ others.T
    return products, np.exp(products - np.square(points).sum(1)[:, None] / 2 - np.square(others).sum(1) / 2)
