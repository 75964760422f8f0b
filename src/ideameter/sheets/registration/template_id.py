"""Which of a study's own sheets or figures a page without a code shows, if any."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ideameter.core.settings.items import Item
from ideameter.core.settings.sheets import BICYCLE
from ideameter.sheets.boxes import Box, Gray
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.layout.geometry import (
    LONG_SIDE,
    Matrix,
    at_most,
    bounds,
    corners,
    frame_of,
    mapped,
    resized,
)
from ideameter.sheets.layout.template import Pictures, Template
from ideameter.sheets.registration.feature_match import Keypoints, features_of, matches, refined
from ideameter.sheets.registration.outline_match import Outline
from ideameter.sheets.registration.overlay import Overlay, overlaid

#: A template of this shape is a whole sheet, unless it covers less than this share of the page.
_PAPER_SHAPES, _LEAST_COVER = (1.25, 1.7), 0.3
_FIGURE_SIDE, _RIM = 700, 20
#: A sheet with more corners than this is found by them or not at all.
_BARE = 600
#: A template with this share of the best one's matching corners is laid over the page too; the second applies
#: once a template fits.
_RIVAL, _CLOSE_RIVAL = 0.4, 0.85
#: A share of missing print that noise explains.
_NOTHING = 0.01
#: A page with this many corners of a template is that sheet, even where the rest does not fit.
_UNMISTAKABLE = 80
#: Of figures that are drawn over, one wins if little of its lines is broken, and more of every rival's.
_MOST_BROKEN, _FEWER_GAPS = 0.05, 0.015


class Recognition(NamedTuple):
    """Says which of the study's sheets or figures a page shows, and where."""

    #: None where several items share the picture, or all that shows of it.
    item: str | None
    number: int
    language: str
    #: From the raw page to the overlay.
    matrix: Matrix
    overlay: Overlay
    #: Whether the page was moved to the template. A figure is moved to the page, which it tells nothing about.
    is_aligned: bool


class _Blank:
    def __init__(self, sheet: SheetId, item: Item, picture: Gray) -> None:
        self.sheets = [sheet]
        shape = max(picture.shape) / min(picture.shape)
        self.is_sheet = bool(item.template) and _PAPER_SHAPES[0] < shape < _PAPER_SHAPES[1]
        sized = (
            resized(picture, LONG_SIDE / max(picture.shape))
            if self.is_sheet
            else at_most(picture, _FIGURE_SIDE)
        )
        if self.is_sheet:
            # A scanned blank has edges that no other copy shares.
            sized = np.pad(sized[_RIM:-_RIM, _RIM:-_RIM], _RIM, mode="maximum")
        self.template = Template.of_own(sized, item)
        self.features: Keypoints = features_of(self.template.blank)

    @cached_property
    def outline(self) -> Outline:
        return Outline(~self.template.blank)

    def recognised(self, matrix: Matrix, overlay: Overlay, is_aligned: bool) -> Recognition:
        items, languages = ({getattr(sheet, key) for sheet in self.sheets} for key in ("item", "language"))
        item, language = (
            items.pop() if len(items) == 1 else None,
            languages.pop() if len(languages) == 1 else "",
        )
        return Recognition(item, self.sheets[0].page, language, matrix, overlay, is_aligned)

    def under(self, gray: Gray, framing: Matrix, matrix: Matrix) -> Recognition:
        """`matrix` maps the page to this blank."""
        blank, place = self.template.blank, np.asarray(np.linalg.inv(matrix), float)
        outline = mapped(corners(frame_of(blank)), place).astype(np.float32)
        if not self.is_sheet or cv2.contourArea(outline) < _LEAST_COVER * gray.size:
            return self.on_page(gray, framing, place)
        matrix = refined(matrix, gray, blank)
        aligned = cv2.warpPerspective(gray, matrix, blank.shape[::-1], borderValue=(255,))
        return self.recognised(matrix @ framing, overlaid(self.template, aligned), is_aligned=True)

    def on_page(self, gray: Gray, framing: Matrix, place: Matrix, *, is_close: bool = False) -> Recognition:
        blank = self.template.blank
        moved = cv2.warpPerspective(blank, place, gray.shape[::-1], borderValue=(255,))
        left, top, width, height = cv2.boundingRect(cv2.compare(moved, 200, cv2.CMP_LT))
        private = tuple(bounds(mapped(corners(box), place)) for box in self.template.private)
        template = Template(moved, frame_of(gray), Box(left, top, left + width, top + height), (), private)
        return self.recognised(framing, overlaid(template, gray, is_close=is_close), is_aligned=False)


class Recogniser:
    """Recognises a study's own sheets and figures in pages without a code."""

    def __init__(self, pictures: Pictures) -> None:
        blanks: dict[bytes, _Blank] = {}
        for name, item in pictures.items.items():
            for sheet in (
                pictures.variants(name) if item.template or item.figure not in (None, BICYCLE) else ()
            ):
                if (picture := pictures.picture(sheet)) is not None:
                    if (key := picture.tobytes()) in blanks:
                        blanks[key].sheets.append(sheet)
                    else:
                        blanks[key] = _Blank(sheet, item, picture)
        self._blanks = list(blanks.values())

    def recognise(self, gray: Gray, framing: Matrix) -> Recognition | None:
        """Return what a page shows, if it is known.

        `gray` is the flattened page, to which `framing` maps the raw one.
        """
        return (self._by_corners(gray, framing) or self._by_outline(gray, framing)) if self._blanks else None

    def _by_corners(self, gray: Gray, framing: Matrix) -> Recognition | None:
        seen = features_of(gray)
        found = [(maps, b) for b in self._blanks if (maps := matches(seen, b.features, b.template.blank))]
        if not found:
            return None
        found.sort(key=lambda pair: -pair[0][0].agreeing)
        most = found[0][0][0].agreeing
        tried: list[Recognition] = []
        for maps, blank in found:
            is_settled = any(recognition.overlay.missing < _NOTHING for recognition in tried)
            if maps[0].agreeing >= most * (_CLOSE_RIVAL if is_settled else _RIVAL):
                for match in maps:
                    tried.append(blank.under(gray, framing, match.matrix))
                    if tried[-1].overlay.missing < 3 * _NOTHING:
                        break
        # Sheets with one letterhead differ in little, and one may hold all of another's print.
        least = min(recognition.overlay.missing for recognition in tried)
        closest = [
            recognition for recognition in tried if recognition.overlay.missing <= least + _NOTHING / 2
        ]
        best = max(closest, key=lambda recognition: recognition.overlay.printed.mean())
        return best if best.overlay.is_whole or (best.is_aligned and most >= _UNMISTAKABLE) else None

    def _by_outline(self, gray: Gray, framing: Matrix) -> Recognition | None:
        bare = [b for b in self._blanks if not b.is_sheet or len(b.features.points) < _BARE]
        finds = [(find, blank) for blank in bare if (find := blank.outline.find(~gray))]
        if not finds:
            return None
        find, blank = max(finds, key=lambda pair: pair[0].score)
        is_decided = find.is_clear or len(finds) == 1
        if not is_decided:
            closer = [(blank.outline.least_broken(~gray, find), blank) for find, blank in finds]
            (find, blank), (rival, _), *_ = sorted(closer, key=lambda pair: pair[0].broken)
            is_decided = find.broken <= min(_MOST_BROKEN, rival.broken - _FEWER_GAPS)
        recognition = blank.on_page(gray, framing, find.matrix, is_close=True)
        return recognition if is_decided else recognition._replace(item=None)
