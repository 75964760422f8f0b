"""Telling drawings from writing and from stray marks, by their shape alone."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from ideameter.sheets.boxes import Box
from ideameter.sheets.ideas.loose_ink import Patch, line_ends, merged
from ideameter.sheets.layout.geometry import grown
from ideameter.sheets.ocr.lexicon import HAN
from ideameter.sheets.ocr.lines import TextLine

#: In millimetres: the height of usual and of large writing.
_USUAL_WRITING, _LARGE_WRITING = 9, 12
#: A line through writing crosses this many strokes, and upright strokes are this common beside level ones.
_CROSSINGS, _UPRIGHT = 6, 0.6
#: In millimetres: a mark up to this size is a part of a drawing that lies this near.
_FRAGMENT, _FRAGMENT_REACH = 12, 9
#: A drawing reads as at most this many letters.
_FEW_LETTERS = 3


def is_drawn_word(
    line: TextLine, rows: Sequence[TextLine], drawn: Sequence[Box], language: str, per_mm: float
) -> bool:
    """Tell whether a short reading is a drawing or a part of one, as a face reads as 心 and a clock as ①."""
    letters, box = [letter for letter in line.text if letter.isalpha()], line.strip.box
    if len(letters) > _FEW_LETTERS:
        return False
    if line.is_numbering:
        return max(box.width / len(line.text), box.height) > _LARGE_WRITING * per_mm
    if HAN.search(line.text):
        if line.is_surely_words or language in ("de", "en"):
            return not line.is_surely_words
    elif box.width > _LARGE_WRITING * per_mm and not _is_upright(Patch(line.strip.points)):
        return True
    others = [row.strip.upright.height for row in rows if row is not line and row.is_surely_words]
    is_tall = line.strip.upright.height > max(_LARGE_WRITING * per_mm, 1.8 * median(others or [0]))
    if line.is_surely_words:
        return is_tall and bool(others)
    return is_tall or any(drawing.shared_area(box) > 0.7 * box.area for drawing in drawn)


def is_writing(
    patch: Patch, line: TextLine | None, detected: Sequence[TextLine], rows: Sequence[TextLine], per_mm: float
) -> bool:
    """Tell whether ink that was not read is writing. `detected` are the detector's lines within it.

    A key or a torch is as flat as a word, but has few upright strokes.
    """
    usual = median(row.strip.upright.height for row in rows) if rows else _USUAL_WRITING * per_mm
    letters = sum(map(str.isalpha, line.text)) if line else 0
    shape = patch.box.width / patch.box.height
    is_low = patch.box.height < 1.3 * usual
    if shape > 1.5 and is_low and detected and letters >= _FEW_LETTERS:
        # A short or blurred word has few strokes to cross.
        return _is_upright(patch)
    if shape > 4.5 or (shape > 1.5 and (letters > _FEW_LETTERS or is_low)):
        return _has_letter_strokes(patch)
    # Lines that stand close together are one patch, which is as square as a drawing.
    strips = [Patch(own.strip.points) for own in detected if own.strip.box.width > 2.5 * own.strip.box.height]
    written = sum(len(strip.points) for strip in strips if _has_letter_strokes(strip))
    return len(strips) > 1 and written > 0.7 * len(patch.points)


def gather_drawings(patches: Sequence[Patch], per_mm: float) -> tuple[list[Box], list[Box]]:
    """Return the drawings, each with the small marks and bare lines beside it, and then the lines left over."""
    drawings: list[Patch] = []
    strays = []
    is_line = {patch: line_ends(patch, per_mm) is not None for patch in patches}
    for patch in sorted(patches, key=lambda patch: (is_line[patch], -patch.size)):
        gap, nearest = min(
            ((patch.box.distance(d.box), n) for n, d in enumerate(drawings)), default=(np.inf, 0)
        )
        if (is_line[patch] or patch.size < _FRAGMENT * per_mm) and gap < _FRAGMENT_REACH * per_mm:
            drawings[nearest] = merged([drawings[nearest], patch])
        elif is_line[patch] and _is_straight(patch):
            strays.append(patch.box)
        else:
            drawings.append(patch)
    return [drawing.box for drawing in drawings], strays


def completes(patch: Patch, figure: Box | None) -> bool:
    """Tell whether ink is near enough to an open figure to belong to the picture that is made of it."""
    return figure is not None and grown(figure, max(figure.width, figure.height) / 2).distance(patch.box) == 0


def _has_letter_strokes(patch: Patch) -> bool:
    return bool(np.percentile(_crossings(patch, 1), 85) >= _CROSSINGS) and _is_upright(patch)


def _is_upright(patch: Patch) -> bool:
    return bool(_crossings(patch, 1).sum() > _UPRIGHT * _crossings(patch, 0).sum())


def _crossings(patch: Patch, axis: int) -> NDArray[np.intp]:
    """How many strokes each column (axis 0) or row (axis 1) of pixels meets."""
    return np.asarray((np.diff(patch.mask.astype(np.int8), axis=axis, prepend=0) > 0).sum(axis))


def _is_straight(patch: Patch) -> bool:
    """An arrow bends a little, while an arc or a zigzag may be a rainbow or a flash."""
    narrow, wide = np.linalg.eigvalsh(np.cov(patch.points.T))
    return bool(narrow < 0.04 * wide)
