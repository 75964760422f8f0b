"""From a scan or photo to whose page it is, and what the child added."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from ideameter.core.settings.items import Item
from ideameter.core.settings.sheets import BICYCLE
from ideameter.core.study import Study
from ideameter.io.cells import shown
from ideameter.sheets.boxes import Box, Gray
from ideameter.sheets.layout import codes
from ideameter.sheets.layout.codes import Code, SheetId, SheetLayout
from ideameter.sheets.layout.geometry import BAND, PER_MM, Matrix, Paper, corners, frame_of, mapped, warped
from ideameter.sheets.layout.page_layout import PageLayout
from ideameter.sheets.layout.template import Pictures, Template
from ideameter.sheets.registration.illumination import flattened
from ideameter.sheets.registration.markers import Placement, codes_on, sight_marks
from ideameter.sheets.registration.overlay import Overlay, added_ink, cut_off, overlaid
from ideameter.sheets.registration.paper_edges import desk, framed, shows_several_sheets
from ideameter.sheets.registration.photo_faults import is_blurred, is_dark, shows_code_blots
from ideameter.sheets.registration.ruling_removal import without_rulings
from ideameter.sheets.registration.template_id import Recogniser

#: OpenCV takes a smaller array for a scalar.
_LEAST_SIDE = 8
_DARKEST_PAPER = 60
_FILLING = 0.6
_AGAIN = "Scan or photograph it again"
_SEVERAL = f"The picture shows more than one sheet. {_AGAIN}, alone."
_UNALIGNED = f"Too few of the sheet's six marks show to align it. {_AGAIN}, whole, flat and not mirrored."
NO_CODE = f"The sheet's code cannot be read. {_AGAIN}, sharp and at 150 dpi or more."
_DARK = "The picture is too dark to be read. Photograph it again, in good light."
_BLURRED = "The picture is blurred or shaken. Photograph it again, in good light and with a steady hand."
_UNCLEAR = "The sheet's marks and code cannot be made out. Photograph it again, sharp and in good light."
_CUT_OFF = f"Part of the sheet lies outside the picture. {_AGAIN}, whole."
_DIFFERS = (
    "Part of the print is hidden, or differs from the study's figure or template. "
    f"Check the study, or {_AGAIN.lower()}, flat and uncovered."
)


@dataclass(frozen=True, eq=False)
class CleanPage:
    """Holds a page after alignment, with the child's ink apart from the print."""

    #: Upright if aligned, in even light, and with the print. Parts that the study ignores are white.
    gray: Gray
    #: What the child added, on pure white.
    ink: Gray
    #: From the pixels of the raw page to those of `gray` and `ink`.
    matrix: Matrix
    #: From the code alone.
    sheet: SheetId | None = None
    #: From the code, or from the template or figure that the page shows.
    item: str | None = None
    number: int = 1
    language: str = ""
    figure: Box | None = None
    #: The header, where a name may stand, and the marks.
    unread: tuple[Box, ...] = ()
    #: The parts that the study ignores.
    private: tuple[Box, ...] = ()
    #: The print that was taken off, where it lay.
    printed: Gray | None = None
    #: A page that is not aligned may lie on its side or upside down.
    aligned: bool = False
    #: Why the page cannot be scored as it is, and the remedy.
    problem: str | None = None


class PageCleaner:
    """Aligns pages and takes their print off. A template or figure that cannot be used raises `InputError`."""

    def __init__(self, study: Study) -> None:
        self._pictures = Pictures(study)
        self._recogniser = Recogniser(self._pictures)
        self._template = lru_cache(maxsize=16)(self._our_template)

    def clean(self, raw: Gray) -> CleanPage:
        """Find which sheet a scan shows, if any, and return what the child added to it."""
        if min(raw.shape) < _LEAST_SIDE:
            raw = np.pad(raw, (0, _LEAST_SIDE), mode="edge")
        page = self._aligned(raw)
        if page.problem != _SEVERAL and (fault := _photo_fault(raw, page)):
            return replace(page, problem=fault)
        return page

    def _aligned(self, raw: Gray) -> CleanPage:
        detection = sight_marks(raw)
        if detection.placement:
            return self._ours(raw, detection.placement)
        paper, matrix = framed(raw)
        gray = flattened(paper)
        found = codes.codes_in(raw)
        if found or detection.marks > 1:
            page = CleanPage(gray, np.full_like(gray, 255), matrix, problem=_UNALIGNED)
            if detection.is_crowded or len(found) > 1:
                return replace(page, problem=_SEVERAL)
            return _named(page, found.pop().sheet) if found else page
        if shows_code_blots(paper):
            return CleanPage(gray, np.full_like(gray, 255), matrix, problem=_UNCLEAR)
        known = self._recogniser.recognise(gray, matrix)
        if known is None:
            gray |= desk(paper)
            ink = added_ink(without_rulings(~gray))
            is_dim = ink.min() == 255 and np.median(paper[::8, ::8]) < _DARKEST_PAPER
            return CleanPage(gray, ink, matrix, problem=_DARK if is_dim else None)
        page = _cleaned(raw, known.matrix, known.overlay, aligned=known.is_aligned)
        return replace(page, item=known.item, number=known.number, language=known.language)

    def _ours(self, raw: Gray, placement: Placement) -> CleanPage:
        paper, matrix = placement
        gray = flattened(warped(raw, matrix, paper.shape))
        found = codes_on(raw, placement)
        if len(found) != 1:
            return replace(self._nameless(raw, gray, placement), problem=_SEVERAL if found else NO_CODE)
        (code,) = found
        if template := self._template(paper, _design_of(code)):
            return _named(_cleaned(raw, matrix, overlaid(template, gray)), code.sheet)
        problem = (
            f"The study has no figure or template for the item {shown(code.sheet.item)}, and this sheet was "
            "printed with one. Give the study that it was printed from."
        )
        return _named(CleanPage(gray, np.full_like(gray, 255), matrix, problem=problem), code.sheet)

    def _nameless(self, raw: Gray, gray: Gray, placement: Placement) -> CleanPage:
        """Without its code, a page's layout is the fullest of the study's that it shows whole."""
        paper, matrix = placement
        templates = filter(None, (self._template(paper, code) for code in self._designs(_header(gray))))
        for template in sorted(dict.fromkeys(templates), key=lambda template: template.blank.mean()):
            page = _cleaned(raw, matrix, overlaid(template, gray))
            if not page.problem:
                return page
        return CleanPage(gray, np.full_like(gray, 255), matrix)

    def _designs(self, header: int) -> Iterator[Code]:
        for name, item in (self._pictures.items or {"": Item(figure=BICYCLE), " ": Item()}).items():
            for sheet in self._pictures.variants(name) if item.template else [SheetId("", "", "", name)]:
                yield _design_of(Code(sheet, SheetLayout(header, codes.picture_kind(item), item.lines)))

    def _our_template(self, paper: Paper, design: Code) -> Template | None:
        is_own = design.layout.picture in (codes.OWN_FIGURE, codes.OWN_SHEET)
        picture = self._pictures.picture(design.sheet) if is_own else None
        if is_own and picture is None:
            return None
        item = self._pictures.items.get(design.sheet.item, Item())
        return Template.of_ours(PageLayout(paper, design.layout, picture), item)


def _photo_fault(raw: Gray, page: CleanPage) -> str | None:
    if is_dark(raw):
        return _DARK
    # A known sheet that fills the picture may have white boxes on a shaded ground.
    seen = mapped(corners(frame_of(page.gray)), np.linalg.inv(page.matrix))
    fills = page.aligned and cv2.contourArea(seen.astype(np.float32)) > _FILLING * raw.size
    if not fills and shows_several_sheets(raw, seen if page.aligned else None):
        return _SEVERAL
    # Where blur has wiped out faint writing, only the print still shows it.
    return _BLURRED if is_blurred(page.ink, page.gray) else None


def _design_of(code: Code) -> Code:
    """Without what leaves the template the same."""
    sheet, layout = code
    if layout.picture not in (codes.OWN_FIGURE, codes.OWN_SHEET):
        return Code(SheetId("", "", "", ""), layout)
    return Code(SheetId("", "", "", sheet.item, sheet.page, language=sheet.language), layout)


def _header(gray: Gray) -> int:
    """Where the rule stands, in millimetres."""
    start = round((BAND - 2) * PER_MM)
    inked = cv2.dilate(cv2.compare(gray[start:], 215, cv2.CMP_LT), np.ones((9, 1), np.uint8))
    ruled = np.flatnonzero(inked[:, 100:-100].mean(axis=1) > 240)
    return round((start + np.median(ruled[ruled < ruled[0] + 15])) / PER_MM) if len(ruled) else BAND


def _cleaned(raw: Gray, matrix: Matrix, overlay: Overlay, aligned: bool = True) -> CleanPage:
    is_cut = aligned and cut_off(raw, matrix, overlay.template.answer)
    return CleanPage(
        overlay.shown(),
        overlay.ink(),
        matrix,
        figure=overlay.template.figure,
        unread=overlay.template.unread,
        private=overlay.template.private,
        printed=~overlay.printed,
        aligned=aligned,
        problem=_CUT_OFF if is_cut else _DIFFERS if aligned and not overlay.is_whole else None,
    )


def _named(page: CleanPage, sheet: SheetId) -> CleanPage:
    return replace(page, sheet=sheet, item=sheet.item, number=sheet.page, language=sheet.language)
