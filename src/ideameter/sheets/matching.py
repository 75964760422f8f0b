"""Finds a school's own sheet in a page without marks, by the corners of its print."""

from typing import NamedTuple

import cv2
import numpy as np

from ideameter.sheets.geometry import Matrix, Points, corners, frame_of, mapped, resized
from ideameter.sheets.marks import Gray

_SIDE, _FEATURES = 1100, 2000
_FEWEST_MATCHES = 15
#: In pixels of the template.
_SLACK = 8


class Features(NamedTuple):
    points: Points
    descriptors: Gray


class Match(NamedTuple):
    agreeing: int
    #: From the page to the template.
    matrix: Matrix


def features_of(page: Gray) -> Features:
    zoom = _SIDE / max(page.shape)
    finder = cv2.ORB.create(_FEATURES, nlevels=5, edgeThreshold=16)
    small = resized(page, zoom)
    keys, descriptors = finder.detectAndCompute(small, None) if min(small.shape) > 32 else ((), None)
    if not keys:
        return Features(np.zeros((0, 2)), np.zeros((0, 32), np.uint8))
    return Features(np.array([key.pt for key in keys]) / zoom, np.asarray(descriptors))


def matches(page: Features, template: Features, blank: Gray) -> list[Match]:
    """The likeliest map first.

    Print in one corner fits many perspectives, of which most are wrong at the far corner. So a perspective comes
    first only where it explains clearly more than an affine map does.
    """
    if min(len(page.points), len(template.points)) < _FEWEST_MATCHES:
        return []
    nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(template.descriptors, page.descriptors, k=2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.85 * b.distance])
    if len(pairs) < _FEWEST_MATCHES:
        return []
    wanted, seen = template.points[pairs[:, 0]], page.points[pairs[:, 1]]
    affine, _ = cv2.estimateAffine2D(seen, wanted, ransacReprojThreshold=_SLACK)
    perspective, _ = cv2.findHomography(seen, wanted, cv2.USAC_MAGSAC, _SLACK)
    found = []
    for matrix, weight in ((affine, 1.1), (perspective, 1)):
        if matrix is not None:
            whole = np.vstack([matrix, [0, 0, 1]])[:3]
            agree = np.linalg.norm(mapped(seen, whole) - wanted, axis=1) < _SLACK
            # Many corners of the template may all have chosen the same few on the page.
            if (count := len(np.unique(pairs[agree, 1]))) >= _FEWEST_MATCHES and _is_a_view(whole, blank):
                found.append(Match(round(weight * count), whole))
    return sorted(found, key=lambda match: -match.agreeing)


def _is_a_view(matrix: Matrix, blank: Gray) -> bool:
    """Not mirrored, folded or squeezed to a sliver."""
    frame = corners(frame_of(blank))
    outline = mapped(frame, np.linalg.pinv(matrix))
    sides = np.roll(outline, -1, axis=0) - outline
    following = np.roll(sides, -1, axis=0)
    turns = sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]
    zooms = np.linalg.norm(sides, axis=1) / np.tile(blank.shape[::-1], 2)
    return bool((turns > 0).all() and zooms.max() < 2 * zooms.min())
