"""Moves a template's print onto a page that is aligned but for its curl.

Tiles of the print are matched with the page one by one, and a Gaussian process joins their shifts into a smooth
field. A tile with one straight line knows its shift only across that line, so each counts by its covariance.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ideameter.sheets.geometry import Points, around, bounds, resized, square
from ideameter.sheets.marks import Gray

_MOST_TILES = 70
#: For each pass: the reduction of the images, a tile's side and the reach of its search in reduced pixels, and
#: the standard deviations of the shifts that are expected in successive rounds.
_PASSES = ((4, 24, 8, (5, 2.5, 1.2)), (1, 48, 4, (2.5, 1.5)))
#: Turns a correlation into a log-likelihood.
_SHARPNESS = 30
_LEAST_CORRELATION = 0.3
#: The field's broad and fine parts: their size in pixels, and their range as a share of the print's diagonal.
_WAVES = ((14, 0.35), (2, 0.1))
_GRID = 32


@dataclass(frozen=True)
class Field:
    """How far each point of the template has moved."""

    centres: Points
    weights: Points
    diagonal: float

    def at(self, points: Points) -> Points:
        return _covariance(points, self.centres, self.diagonal) @ self.weights

    def moved(self, dark: Gray) -> Gray:
        """An image of the template's size on which 0 is paper, as it lies on the page."""
        result, window = np.zeros_like(dark), around(dark, 2 * _GRID)
        height, width = result[window].shape
        # A cell more on each side, as resizing does not interpolate in the outermost half cells.
        ys, xs = (
            w.start + (np.arange(-1, n // _GRID + 2) + 0.5) * _GRID - 0.5
            for w, n in zip(window, (height, width), strict=True)
        )
        points = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)
        origins = (points - self.at(points - self.at(points))).reshape(len(ys), len(xs), 2).astype(np.float32)
        origins = cv2.resize(origins, None, fx=_GRID, fy=_GRID)[_GRID : _GRID + height, _GRID : _GRID + width]
        result[window] = cv2.remap(dark, origins, None, cv2.INTER_LINEAR)
        return result


def strokes_of(dark: Gray) -> Gray:
    """The print's thin parts: lines and letters without solid areas, which flattening may alter."""
    return np.asarray(cv2.morphologyEx(dark, cv2.MORPH_TOPHAT, square(15)))


def fit_field(printed: Gray, page: Gray, *, is_close: bool) -> Field:
    """Both images give darkness. They agree to within 5 mm or, if they are close, to within a few pixels."""
    field = Field(np.zeros((0, 2)), np.zeros((0, 2)), 1)
    for reduction, side, reach, spreads in _PASSES[is_close:]:
        wanted, seen = (
            cv2.GaussianBlur(resized(image, 1 / reduction), (3, 3), 0.8) for image in (printed, page)
        )
        origins = _tiles(wanted, side)
        if not len(origins):
            continue
        centres = (origins + side / 2) * reduction
        starts = np.rint(field.at(centres) / reduction).astype(int)
        scores = np.array(
            [_scores(wanted, seen, *pair, side, reach) for pair in zip(origins, starts, strict=True)]
        )
        matched = scores.max(axis=1) > _LEAST_CORRELATION
        if not matched.any():
            continue
        steps = np.dstack(np.meshgrid(*[np.arange(-reach, reach + 1)] * 2)).reshape(-1, 2)
        shifts = (starts[matched, None] + steps) * float(reduction)
        for spread in spreads:
            field = _refitted(field, centres[matched], shifts, scores[matched], spread * reduction, reduction)
    return field


def _tiles(printed: Gray, side: int) -> NDArray[np.int_]:
    """The top left corners of tiles with print, spread evenly over it."""
    rows, columns = (length // side for length in printed.shape)
    if not rows or not columns:
        return np.zeros((0, 2), int)
    marked = cv2.compare(printed[: rows * side, : columns * side], 12, cv2.CMP_GT)
    shares = cv2.resize(marked, (columns, rows), interpolation=cv2.INTER_AREA) / 255
    origins = np.argwhere((shares > 1.2 / side) & (shares < 0.95))[:, ::-1] * side
    return origins[np.random.default_rng(0).permutation(len(origins))[:_MOST_TILES]]


def _scores(wanted: Gray, seen: Gray, origin: Points, start: Points, side: int, reach: int) -> Points:
    x, y = origin
    centre = origin + start + (side - 1) / 2
    window = cv2.getRectSubPix(seen, (side + 2 * reach,) * 2, tuple(centre))
    return np.ravel(cv2.matchTemplate(window, wanted[y : y + side, x : x + side], cv2.TM_CCOEFF_NORMED))


def _refitted(
    field: Field, centres: Points, shifts: Points, scores: Points, spread: float, step: int
) -> Field:
    """Shapes: centres (tiles, 2), shifts (tiles, tries, 2), scores (tiles, tries)."""
    off = shifts - field.at(centres)[:, None]
    belief = _SHARPNESS * scores - np.einsum("tki,tki->tk", off, off) / (2 * spread**2)
    belief = np.exp(belief - belief.max(axis=1, keepdims=True))
    belief /= belief.sum(axis=1, keepdims=True)
    means = np.einsum("tk,tki->ti", belief, shifts)
    off = shifts - means[:, None]
    # A poor match is perhaps the child's ink, and counts for less.
    doubt = (0.2 * step / scores.max(axis=1) ** 2) ** 2
    noise = 2 * (belief[..., None] * off).transpose(0, 2, 1) @ off + doubt[:, None, None] * np.eye(2)
    box = bounds(centres)
    diagonal = max(float(np.hypot(box.width, box.height)), 300)
    count = len(centres)
    system = np.kron(_covariance(centres, centres, diagonal), np.eye(2))
    system.reshape(count, 2, count, 2)[np.arange(count), :, np.arange(count)] += noise
    return Field(centres, np.linalg.solve(system, means.ravel()).reshape(-1, 2), diagonal)


def _covariance(points: Points, centres: Points, diagonal: float) -> Points:
    squares = cdist(points, centres, "sqeuclidean") / (-2 * diagonal**2)
    (broad, far), (fine, near) = _WAVES
    return np.asarray(broad**2 * np.exp(squares / far**2) + fine**2 * np.exp(squares / near**2))
