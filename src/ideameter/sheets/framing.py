"""Finds the paper in a photo that has no marks to go by."""

import cv2
import numpy as np

from ideameter.sheets.geometry import LONG_SIDE, Matrix, Points, at_most, corners, scaling, square, warped
from ideameter.sheets.marks import Box, Gray

_SMALL_SIDE = 240
#: The least of a photo that the paper takes, and the most that the desk's brightness is of the paper's.
_LEAST_PAPER, _DESK = 0.3, 0.9


def framed(image: Gray) -> tuple[Gray, Matrix]:
    """The paper seen from straight above, and the map to it. Without a clear outline, all is kept."""
    outline = _outline(image)
    if outline is None:
        return at_most(image, LONG_SIDE), scaling(min(LONG_SIDE / max(image.shape), 1))
    sides = np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1)
    size = (sides[:2] + sides[2:]) / 2
    width, height = np.rint(size * min(LONG_SIDE / size.max(), 1)).astype(int).tolist()
    target = corners(Box(0, 0, width, height))
    matrix = np.asarray(
        cv2.getPerspectiveTransform(outline.astype(np.float32), target.astype(np.float32)), float
    )
    return warped(image, matrix, (height, width)), matrix


def _outline(image: Gray) -> Points | None:
    """The paper's corners, clockwise from the top left. The lowest threshold wins, to keep parts in shadow."""
    small = at_most(image[::2, ::2], _SMALL_SIDE)
    small = cv2.morphologyEx(cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(3)), cv2.MORPH_OPEN, square(3))
    low, high = np.percentile(small, (2, 90))
    for level in np.linspace(low, high, 14)[1:-1]:
        bright = cv2.morphologyEx(cv2.compare(small, float(level), cv2.CMP_GT), cv2.MORPH_OPEN, square(7))
        shapes, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if (
            not shapes
            or cv2.contourArea(shape := max(shapes, key=cv2.contourArea)) < _LEAST_PAPER * small.size
        ):
            break
        hull = cv2.convexHull(shape)
        quad = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)
        if len(quad) == 4 and abs(cv2.contourArea(shape) / cv2.contourArea(quad) - 1) < 0.04:
            points = quad[:, 0].astype(float)
            points = points[np.argsort(np.arctan2(*(points - points.mean(axis=0)).T[::-1]))]
            if _stands_out(small, points):
                return (points + 0.5) * max(image.shape) / max(small.shape)
    return None


def _stands_out(small: Gray, points: Points) -> bool:
    """Each side is a step down to the desk along all its length, which a shadow or a drawn frame is not."""
    along = np.linspace(0.1, 0.9, 20)[:, None, None]
    edge = points + along * (np.roll(points, -1, axis=0) - points)
    outward = edge - points.mean(axis=0)
    outward *= 5 / np.linalg.norm(outward, axis=2, keepdims=True)
    inside, outside = (
        cv2.remap(small, at.astype(np.float32), None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        for at in (edge - outward, edge + outward)
    )
    return bool(((outside < _DESK * inside).mean(axis=0) > 0.7).all())
