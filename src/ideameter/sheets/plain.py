"""Pages without a template: the paper without the desk, and exercise-book rulings."""

import cv2
import numpy as np

from ideameter.sheets.geometry import LONG_SIDE, Matrix, Points, at_most, corners, resized, scaling, square
from ideameter.sheets.marks import Box, Gray

_SMALL_SIDE = 240
#: The least of a photo that the paper takes, and the most that the desk's brightness is of the paper's.
_LEAST_PAPER, _DESK = 0.3, 0.9
#: Rulings are at least this many lines, each across this share of the page.
_FEWEST_RULINGS, _RULING_SPAN = 8, 0.4


def framing(image: Gray) -> tuple[Matrix, tuple[int, int]]:
    """The map from an image to its page, and the page's shape. Without a clear outline, all is kept."""
    outline = _outline(image)
    if outline is None:
        zoom = min(LONG_SIDE / max(image.shape), 1)
        return scaling(zoom), (max(round(zoom * image.shape[0]), 1), max(round(zoom * image.shape[1]), 1))
    sides = np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1)
    size = (sides[:2] + sides[2:]) / 2
    width, height = np.rint(size * min(LONG_SIDE / size.max(), 1)).astype(int).tolist()
    target = corners(Box(0, 0, width, height))
    matrix = cv2.getPerspectiveTransform(outline.astype(np.float32), target.astype(np.float32))
    return np.asarray(matrix, float), (height, width)


def rulings(dark: Gray) -> Gray:
    """The darkest that each pixel can be from printed lines or squares; 0 everywhere on unruled paper."""
    small = resized(cv2.dilate(dark, square(2)), 0.5)
    across, down = _lines(small), _lines(np.ascontiguousarray(small.T)).T
    return np.asarray(cv2.resize(np.maximum(across, down), dark.shape[::-1], interpolation=cv2.INTER_NEAREST))


def _lines(dark: Gray) -> Gray:
    height, width = dark.shape
    runs = cv2.morphologyEx(
        cv2.dilate(dark, np.ones((2, 3), np.uint8)), cv2.MORPH_OPEN, np.ones((1, 17), np.uint8)
    )
    joined = cv2.morphologyEx(runs, cv2.MORPH_CLOSE, np.ones((1, 21), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    is_long = stats[:, cv2.CC_STAT_WIDTH] > _RULING_SPAN * width
    is_long[0] = False
    if is_long.sum() < _FEWEST_RULINGS:
        return np.zeros((height, width), np.uint8)
    level = np.percentile(runs[is_long[labels]], 75)
    return np.asarray((cv2.dilate(runs, square(3)) > 0) * np.uint8(min(1.3 * level + 15, 255)))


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
