"""What scanners and phones do to a page. Everything is drawn from the generator that is passed in."""

from typing import NamedTuple

import cv2
import numpy as np

_STEP = 16


class Capture(NamedTuple):
    image: np.ndarray
    #: For each pixel of the image, the x and y of the page that it shows.
    origin: np.ndarray


def scanned(page, rng):
    return scan(page, rng).image


def photographed(page, rng):
    return photograph(page, rng).image


def distorted(page, rng):
    return (scanned if rng.random() < 0.5 else photographed)(page, rng)


def scan(page, rng):
    """150 to 200 dpi, up to 3° of skew, a print shrunk by up to 6%, and one in ten in black and white."""
    height, width = page.shape
    zoom = rng.uniform(1754, 2339) / max(page.shape)
    size = round(width * zoom), round(height * zoom)
    to_image = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.uniform(-3, 3), zoom * rng.uniform(0.94, 1)
    )
    to_image[:, 2] += (zoom - 1) * np.array([width, height]) / 2 + rng.uniform(-0.008, 0.008, 2) * size
    origin = _origin(np.vstack([to_image, [0, 0, 1]]), size, rng, bend=0.0005 * height)
    image = cv2.remap(page, origin, None, cv2.INTER_LINEAR, borderValue=255).astype(np.float32)
    black, white = rng.uniform(0, 50), rng.uniform(225, 262)
    image = _sensor(black + image * ((white - black) / 255), rng, blur=(0.4, 0.9), noise=(1, 4))
    if rng.random() < 0.1:
        return _turned(np.where(image < 0.8 * white, 0, 255).astype(np.uint8), origin, rng)
    return _turned(_jpeg(image, rng), origin, rng)


def photograph(page, rng):
    """A curled page on a grained desk, in perspective, turned by up to 10°, in uneven light with a shadow."""
    height, width = page.shape
    long_side = int(rng.uniform(1600, 2340))
    size = (long_side * 3 // 4, long_side) if height > width else (long_side, long_side * 3 // 4)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    angle = np.radians(rng.uniform(-10, 10))
    seen = (corners - corners.mean(0)) @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    seen += rng.uniform(-0.06, 0.06, (4, 2)) * min(page.shape)
    seen = seen * rng.uniform(0.82, 0.98) * (np.divide(size, 2) / np.abs(seen).max(0)).min() + np.divide(
        size, 2
    )
    to_image = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
    origin = _origin(to_image, size, rng, bend=rng.uniform(0, 0.004) * max(page.shape))
    image = rng.uniform(50, 190) + 8 * _clouds((200, 12), size, rng)
    paper = 25 + page.astype(np.float32) * (rng.uniform(170, 220) / 255)
    cv2.remap(paper, origin, None, cv2.INTER_LINEAR, image, cv2.BORDER_TRANSPARENT)
    image = _sensor(image * _light(size, rng), rng, blur=(0.5, 1.2), noise=(2, 5))
    return _turned(_jpeg(image, rng), origin, rng)


def _origin(to_image, size, rng, bend):
    xs, ys = ((np.arange(n := side // _STEP) + 0.5) * side / n - 0.5 for side in size)
    origin = cv2.perspectiveTransform(np.dstack(np.meshgrid(xs, ys)), np.linalg.inv(to_image))
    for axis in (0, 1):
        wave = rng.uniform(-1, 1, 2) * 2 * np.pi / max(size)
        origin[..., axis] += bend * np.sin(wave[0] * xs + wave[1] * ys[:, None] + rng.uniform(0, 2 * np.pi))
    return cv2.resize(origin.astype(np.float32), size)


def _clouds(shape, size, rng):
    return cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)


def _light(size, rng):
    small = size[0] // 4, size[1] // 4
    shadow = np.zeros(small[::-1], np.float32)
    if rng.random() < 0.7:
        # A hand or the phone, reaching in from an edge.
        centre = rng.permutation([rng.random(), rng.integers(2)]) * small
        axes = rng.uniform(0.3, 1.1, 2) * max(small)
        cv2.ellipse(shadow, (tuple(centre), tuple(axes), rng.uniform(0, 180)), rng.uniform(0.2, 0.55), -1)
        shadow = cv2.GaussianBlur(shadow, (0, 0), rng.uniform(1.5, 10))
    return cv2.resize((1 - shadow) * (0.92 + 0.06 * _clouds((3, 3), small, rng)), size)


def _sensor(image, rng, blur, noise):
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(*blur))
    grain = np.tile(rng.standard_normal((512, 512), np.float32), (5, 5))[: len(image), : image.shape[1]]
    return (image + rng.uniform(*noise) * grain).clip(0, 255).astype(np.uint8)


def _jpeg(image, rng):
    _, content = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 93))])
    return cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)


def _turned(image, origin, rng):
    turns = rng.integers(4)
    return Capture(np.ascontiguousarray(np.rot90(image, turns)), np.rot90(origin, turns))
