"""Sketches, words and arrows as patches of ink: float arrays from 0 (paper) to 1, cut to what is drawn."""

import csv
import json
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.common import data_folder

SPLITS = ("train", "validation", "test")
_FINE = 3


def share(things, split):
    """Of every five things, three are for training, one for validation and one for the test."""
    places = {"train": (0, 1, 2), "validation": (3,), "test": (4,)}[split]
    return [thing for number, thing in enumerate(things) if number % 5 in places]


@cache
def sketches():
    """Each class's drawings, as lists of strokes."""
    found = defaultdict(list)
    for line in (data_folder() / "sketches" / "quickdraw.ndjson").read_text().splitlines():
        sketch = json.loads(line)
        found[sketch["word"]].append([np.array(stroke, float).T for stroke in sketch["drawing"]])
    return dict(found)


@cache
def words(language, split):
    """(file, text) of real handwritten words, by the split's own writers."""
    folder = data_folder() / "handwriting" / language
    with (folder / "words.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    writers = share(sorted({row["writer"] for row in rows}), split)
    return [
        (folder / row["file"], row["text"])
        for row in rows
        if row["writer"] in writers and sum(map(str.isalpha, row["text"])) >= 5
    ]


def drawn(strokes, size, width, degrees=0.0):
    """Strokes with a longer side of `size` pixels, and lines `width` wide."""
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    strokes = [stroke @ turn.T for stroke in strokes]
    points = np.concatenate(strokes)
    scale = size / max(np.ptp(points, axis=0).max(), 1)
    canvas = np.zeros((_FINE * round(size + 4 * width),) * 2, np.uint8)
    lines = [(_FINE * ((stroke - points.min(0)) * scale + 2 * width)).astype(np.int32) for stroke in strokes]
    cv2.polylines(canvas, lines, False, 255, round(_FINE * width))
    return _patch(canvas)


def written(text, font_name, size, rng):
    """Text in a font, with each word (or Chinese character) a little off the line. Long text takes two lines."""
    font = _font(font_name, _FINE * size)
    pieces = text.split(" ") if text.isascii() or " " in text or text[0] < "\u2e80" else list(text)
    space = font.getlength(" ") if " " in text else 0
    second_line = (len(pieces) + 1) // 2 if space and len(text) > 16 else None
    canvas = Image.new("L", (round(font.getlength(text) + 2 * font.size), round(4.5 * font.size)))
    x, y = font.size / 2, font.size
    for number, piece in enumerate(pieces):
        if number == second_line:
            x, y = font.size * rng.uniform(0.4, 0.9), y + 1.3 * font.size
        ImageDraw.Draw(canvas).text((x, y + rng.normal(0, font.size / 25)), piece, 255, font)
        x += font.getlength(piece) + space
    return _patch(np.asarray(canvas.rotate(rng.normal(0, 2.5), Image.Resampling.BILINEAR, expand=True)))


def copied(file, height):
    """A real handwritten word, lifted from its paper."""
    gray = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE).astype(np.float32)
    paper, darkest = np.percentile(gray, (70, 1))
    ink = np.clip(((paper - gray) / max(paper - darkest, 1) - 0.2) / 0.7, 0, 1)
    ink = _cut(ink)
    scale = min(height / ink.shape[0], 8 * height / ink.shape[1])
    return _cut(cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def arrow(start, end, rng):
    """The strokes of a slightly bent arrow."""
    start, end = np.array(start, float), np.array(end, float)
    along = end - start
    across = np.array([-along[1], along[0]])
    steps = np.linspace(0, 1, 12)[:, None]
    shaft = start + steps * along + steps * (1 - steps) * across * rng.uniform(-0.4, 0.4)
    barb = rng.uniform(12, 20) / np.linalg.norm(along)
    return [shaft, np.array([end - barb * (along + across / 2), end, end - barb * (along - across / 2)])]


@cache
def can_write(font_name, text):
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(_font_file(font_name)))
    return all(font.get_char_index(ord(letter)) for letter in text)


@cache
def _font(name, size):
    return ImageFont.truetype(_font_file(name), size)


@cache
def _font_file(name):
    for file in Path("/usr/share/fonts").rglob(name):
        return file
    raise SystemExit(f"The font {name} is missing. docs/benchmarks.md names the Debian packages.")


def _patch(canvas):
    small = cv2.resize(canvas, None, fx=1 / _FINE, fy=1 / _FINE, interpolation=cv2.INTER_AREA)
    return _cut(small.astype(np.float32) / 255)


def _cut(ink):
    left, top, width, height = cv2.boundingRect((ink > 0.1).astype(np.uint8))
    return ink[top : top + height, left : left + width]
