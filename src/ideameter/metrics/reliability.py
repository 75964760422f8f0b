"""Means, intervals and reliability, from sums that add up over shards. docs/outputs.md has the formulae."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import harmonic_mean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtrit

# Sums are kept as whole numbers of this fraction, so they are exact and their order cannot matter.
_UNIT = 10**12
# Scores are counts, ratios of counts and z-scores, so any real variance is far above this.
_NO_VARIANCE = 1e-18


def moment_terms(values: pa.Array | pa.ChunkedArray) -> dict[str, pa.Array]:
    """Return three columns whose sums over any rows are the fields of those rows' `Moments`."""
    whole = pc.round(pc.multiply(values.cast(pa.float64()), float(_UNIT))).fill_null(0.0)
    whole = whole.cast(pa.decimal256(37, 0))
    return {"n": values.is_valid().cast(pa.int64()), "sum": whole, "squares": pc.multiply(whole, whole)}


@dataclass(frozen=True)
class Moments:
    """The number, mean and variance of the values that a variable has."""

    n: int = 0
    sum: int = 0
    squares: int = 0

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.n + other.n, self.sum + other.sum, self.squares + other.squares)

    @property
    def mean(self) -> float | None:
        """The mean exists from one value on."""
        return self.sum / (self.n * _UNIT) if self.n else None

    @property
    def variance(self) -> float:
        """The sample variance is taken as 0 under two values."""
        centred = self.n * self.squares - self.sum**2
        return centred / (self.n * (self.n - 1) * _UNIT**2) if self.n > 1 else 0.0

    @property
    def sd(self) -> float | None:
        """The sample standard deviation exists from two values on."""
        return math.sqrt(self.variance) if self.n > 1 else None

    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """Return the 95% confidence interval for `mean`, from the t distribution."""
        if self.mean is None or self.sd is None:
            return None, None
        margin = float(stdtrit(self.n - 1, 0.975)) * self.sd / math.sqrt(self.n)
        return self.mean - margin, self.mean + margin

    def scale(self) -> tuple[float, float]:
        """Return the mean and SD that give z-scores whose squares average 1, or NaN where nothing varies."""
        if self.mean is None or self.variance < _NO_VARIANCE:
            return math.nan, math.nan
        return self.mean, math.sqrt(self.variance * (self.n - 1) / self.n)


def correlation(first: Moments, second: Moments, of_sum: Moments) -> float | None:
    """Return Pearson's r from two variables and their sum, or None where either does not vary."""
    if min(first.variance, second.variance) < _NO_VARIANCE:
        return None
    covariance = (of_sum.variance - first.variance - second.variance) / 2
    return covariance / math.sqrt(first.variance * second.variance)


def alpha(parts: Sequence[Moments], of_sum: Moments) -> float | None:
    """Return Cronbach's alpha from some variables and their sum, or None where that does not vary."""
    if of_sum.variance <= _NO_VARIANCE:
        return None
    k = len(parts)
    return k / (k - 1) * (1 - math.fsum(part.variance for part in parts) / of_sum.variance)


class ItemConsistency:
    """The reliability of a mean over items, where students may have been given different items.

    With no missing cells and equal weights, it equals standardised Cronbach's alpha.
    """

    def __init__(self) -> None:
        self._lengths: Counter[int] = Counter()
        self._effective_lengths: Counter[float] = Counter()
        self._products = 0
        self._squares = 0

    def add(self, students: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> None:
        """Take all item scores of some students, who are numbered from 0.

        Each score is standardised within its item, or is NaN. Unequal `weights` make a mean as exact as one of
        fewer items, and an item with a weight of 0 is left out.
        """
        weights = np.ones(len(scores)) if weights is None else weights
        given = ~np.isnan(scores) & (weights > 0)
        students, whole = students[given], np.rint(scores[given] * _UNIT).astype(np.int64)
        lengths = np.bincount(students)
        weight, squared = (np.bincount(students, weights[given] ** power)[lengths > 0] for power in (1, 2))
        self._effective_lengths.update((weight**2 / squared).round(6).tolist())
        sums = np.zeros_like(lengths, np.int64)
        np.add.at(sums, students, whole)
        self._products += _sum_of_squares(sums)
        for length in np.unique(lengths[lengths > 0]).tolist():
            squares = _sum_of_squares(whole[lengths[students] == length])
            self._lengths[length] += int(np.sum(lengths == length))
            self._products -= squares
            self._squares += (length - 1) * squares

    @property
    def students(self) -> int:
        """Return how many students have two or more items, and so inform `correlation`."""
        return self._lengths.total() - self._lengths[1]

    @property
    def items(self) -> float:
        """Return the harmonic mean of the students' numbers of items, which gives the mean error variance."""
        lengths, students = zip(*sorted(self._effective_lengths.items()), strict=True)
        return float(harmonic_mean(lengths, students))

    @property
    def correlation(self) -> float | None:
        """Return the correlation between two items of one student, pooled over all such pairs."""
        return self._products / self._squares if self._squares else None

    @property
    def reliability(self) -> float | None:
        """Return `correlation`, stepped up to `items` by the Spearman-Brown formula."""
        if self.correlation is None:
            return None
        of_mean = 1 + (self.items - 1) * self.correlation
        return self.items * self.correlation / of_mean if of_mean > 1e-9 else None


def items_needed(correlation: float, reliability: float) -> int | None:
    """Return the fewest items that reach a reliability by the Spearman-Brown formula, or None where none do."""
    if correlation <= 0:
        return None
    exact = reliability * (1 - correlation) / (correlation * (1 - reliability))
    return max(1, math.ceil(round(exact, 9)))


def _sum_of_squares(whole: np.ndarray) -> int:
    """Return the exact sum. The numbers are split into digits of 16 bits, whose products do not overflow."""
    digits = np.abs(whole).astype("<u8").view("<u2").reshape(-1, 4).astype(np.int64)
    return sum(int(product) << 16 * (i + j) for (i, j), product in np.ndenumerate(digits.T @ digits))
