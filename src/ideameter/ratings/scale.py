"""The rating scale: as stated, or inferred so that a typo does not become one of its points."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ideameter.ratings.sparse import Floats
from ideameter.records.errors import InputError

_RANGE = re.compile(r"\s*(-?\d{1,3})\s*(?:-|–|to|\.\.|:|,)\s*\+?(-?\d{1,3})\s*")
_USUAL = {(1, 5), (1, 7), (1, 10), (0, 10)}


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    #: Any value between the ends is a rating, as on a slider. Otherwise only whole and half points are.
    fine: bool = False

    @classmethod
    def parse(cls, text: str) -> "Scale":
        match = _RANGE.fullmatch(text)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(
                f"{text!r} is not a scale. Give its lowest and highest rating, as in --scale 1-5."
            )
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def points(self) -> range:
        return range(int(self.low), int(self.high) + 1)

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        return (self.low <= values) & (values <= self.high) & (self.fine | (values * 2 % 1 == 0))


def settle_scale(values: Floats, stated: Scale | None) -> Scale:
    """The scale of these ratings. Without a stated one, doubtful values at either end are left outside."""
    fractions = values * 2 % 1 != 0
    fine = bool(fractions.sum() > max(0.05 * len(values), 2))
    if stated:
        return Scale(stated.low, stated.high, fine)
    points, counts = np.unique(values if fine or fractions.all() else values[~fractions], return_counts=True)
    if fine or np.sort(counts)[-15:].sum() < 0.9 * counts.sum():
        low, high = np.quantile(values, [0.05, 0.95], method="nearest")
        near = points[(points >= low - (high - low) / 2) & (points <= high + (high - low) / 2)]
        return Scale(near[0], near[-1], fine)
    return _coarse_scale(points, counts)


def _coarse_scale(points: Floats, counts: NDArray[np.int64]) -> Scale:
    # Negative numbers are codes for missing, unless the scale is centred on 0.
    if points[0] < 0 and points[-1] >= 0 and not _is_centred(points[counts >= 0.01 * counts.sum()]):
        points, counts = points[points >= 0], counts[points >= 0]
    rare = counts <= max(0.02 * counts.sum(), 1)
    step = max(np.diff(points[~rare]).min(), 1) if (~rare).sum() > 1 else 1
    gaps = np.diff(points) / step
    # Far-off values are codes such as 9 or 99 however common; rare ones must adjoin the others.
    runs = np.split(np.arange(len(points)), np.flatnonzero(gaps > 3) + 1)
    run = max(runs, key=lambda run: (min((~rare[run]).sum(), 2), counts[run].sum()))
    pieces = np.split(run, np.flatnonzero(gaps[run[:-1]] > 1) + 1)
    solid = [piece for piece in pieces if not rare[piece].all()] or pieces
    first, last = solid[0][0], solid[-1][-1]

    def is_stray(end: int, neighbour: int, rest: tuple[float, float]) -> bool:
        lone = counts[end] <= 2 and rest in _USUAL
        return bool(lone or (counts[end] * 25 < counts[neighbour] and counts[end] < 0.005 * counts.sum()))

    if last - first > 1 and is_stray(first, first + 1, (points[first + 1], points[last])):
        first += 1
    # The top of a scale is used seldom but honestly, so a steep fall alone is no evidence there.
    if (points[first], points[last]) not in _USUAL and last - first > 1:
        rest = (points[first], points[last - 1])
        if rest in _USUAL and is_stray(last, last - 1, rest):
            last -= 1
    return Scale(points[first], points[last])


def _is_centred(common: Floats) -> bool:
    return bool(len(common) and common[0] < 0 and common[-1] <= -2 * common[0])
