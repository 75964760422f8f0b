"""A language model's linear layers in 8 bits, with no sample to calibrate them on.

A few of such a model's inputs are a hundred times the rest, and would leave those no bits. Turning the inputs and
the weights by the same Hadamard matrix keeps their product, and spreads each large input over many (QuaRot:
Ashkboos et al. 2024).
"""

import math

import numpy as np
from numba import njit

from ideameter.encoders.integer.cpu import Product
from ideameter.encoders.integer.weights import Linear
from ideameter.records.vectors import Vectors

#: Each input is spread over this many, where the width allows.
_SPREAD = 64


class RotatedProduct:
    """Multiplies by weights of shape (outputs, inputs). A row's result has the same bits in every batch."""

    def __init__(self, weights: Vectors, bias: Vectors | None = None) -> None:
        self._spread = math.gcd(weights.shape[1], _SPREAD)
        turned = _turned(weights, self._spread)
        # Turning both sides multiplies their product by the spread.
        turned /= self._spread
        bias = np.zeros(len(weights), np.float32) if bias is None else bias
        self._product = Product(Linear.of(turned, bias, None))

    def __call__(self, inputs: Vectors) -> Vectors:
        """Return the outputs for inputs of shape (tokens, inputs)."""
        return self._product(_turned(inputs, self._spread))


@njit(cache=True, nogil=True)
def _turned(rows: Vectors, spread: int) -> Vectors:
    """Return each row's fast Walsh-Hadamard transform over `spread` evenly spaced columns at a time."""
    turned, width = rows.copy(), rows.shape[1]
    for row in turned:
        half = width // 2
        while half * spread >= width:
            for start in range(0, width, 2 * half):
                left, right = row[start : start + half], row[start + half : start + 2 * half]
                for column in range(half):
                    left[column], right[column] = left[column] + right[column], left[column] - right[column]
            half //= 2
    return turned
