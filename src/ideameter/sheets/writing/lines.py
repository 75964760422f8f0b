"""Lines of writing, and whether what the recogniser made of them is words at all."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ideameter.sheets.marks import Gray
from ideameter.sheets.writing.correction import HAN, Reading, confidence, corrected, likeliest
from ideameter.sheets.writing.ocr import Ocr
from ideameter.sheets.writing.strips import Strip, cut_out

#: Below this, a reading is a guess. Short ones need more, since wheels, stars and boxes read as letters.
_LEGIBLE, _SURE = 0.6, 0.9
_MARGIN = 0.15
_SHAPES = frozenset("oOcCxXvVlIiuUnmwWMsSzZDAQ〇口回田日目曰一二三丨人入八十丁工王中品米大个山川凸凹囗")
_NUMBERING = re.compile(r"\(?\d{1,2}[.)、:]|[①-⑳]")
_LINES_TO_TURN_BY = 4


@dataclass(frozen=True, eq=False)
class Line:
    strip: Strip
    readings: list[Reading]
    confidence: float

    @property
    def text(self) -> str:
        return self.readings[0].text

    @property
    def is_words(self) -> bool:
        return self.confidence >= (_LEGIBLE if self._letters >= 4 else _SURE) and self._letters >= 2

    @property
    def is_surely_words(self) -> bool:
        return self.confidence >= _SURE and self._letters >= 3

    @property
    def is_legible(self) -> bool:
        """Good enough as a part of a line: a number, a sign or a short word."""
        return self.confidence >= _LEGIBLE

    @property
    def is_numbering(self) -> bool:
        return self.is_legible and bool(_NUMBERING.fullmatch(self.text))

    @property
    def _letters(self) -> int:
        """A Chinese character counts as two, and a text of bare shapes as none."""
        letters = [letter for letter in self.text if letter.isalpha()]
        if _SHAPES.issuperset(letters) and len(set(map(str.lower, letters))) < 3:
            return 0
        return len(letters) + len(HAN.findall(self.text))


def find_strips(ocr: Ocr, ink: Gray) -> list[Strip]:
    return cut_out(ink, ocr.detect(ink))


def read_line(ocr: Ocr, strip: Strip, language: str) -> Line:
    """A tall strip may run up or down the page."""
    views = [strip, strip.turned(1), strip.turned(-1)] if _is_tall(strip) else [strip]
    readings = {view: ocr.recognise(view.image(_MARGIN)) for view in views}
    best = max(views, key=lambda view: sum(c.probability**4 for c in likeliest(readings[view])))
    return Line(best, corrected(readings[best], language), confidence(readings[best]))


def quarter_turns(ocr: Ocr, strips: list[Strip]) -> int:
    """How often to turn a page to the left, so that its longest lines can be read."""
    votes = Counter({0: 1.0})
    longest = sorted(strips, key=lambda strip: -max(strip.upright.width, strip.upright.height))
    for strip in longest[: 2 * _LINES_TO_TURN_BY : 2] if len(strips) > 8 else longest[:_LINES_TO_TURN_BY]:
        for turns in (1, 3) if strip.upright.height > strip.upright.width else (0, 2):
            letters = likeliest(ocr.recognise(strip.turned(turns).image(_MARGIN)))
            votes[turns] += sum(
                c.probability**4 for c in letters if c.text.isalpha() and c.text not in _SHAPES
            )
    return int(np.argmax([votes[turns] for turns in range(4)]))


def _is_tall(strip: Strip) -> bool:
    return strip.upright.height > 1.5 * strip.upright.width
