"""One page in, its ideas out. The batch job and the service both read pages with this."""

import json
from copy import copy
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ideameter.core.storage import PathLike
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.io.sheet_ideas import HELD
from ideameter.io.surveys.columns import clean_label
from ideameter.sheets.boxes import Box, Gray
from ideameter.sheets.duplicates import page_fingerprint
from ideameter.sheets.ideas.caption_labels import CaptionLabeller
from ideameter.sheets.ideas.extraction import IdeaFinder, PageIdea
from ideameter.sheets.ideas.set_aside import WHITENED, held_picture
from ideameter.sheets.ideas.typed import lift_typing
from ideameter.sheets.ideas.whole_drawing import open_figure, with_print
from ideameter.sheets.ideas.worksheet import IN_TYPE, PRINT, prompts_of, regularity_within
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.layout.geometry import at_most
from ideameter.sheets.ocr.correction import close_texts
from ideameter.sheets.ocr.lines import find_strips, quarter_turns
from ideameter.sheets.ocr.names import Names
from ideameter.sheets.ocr.paddle import Ocr
from ideameter.sheets.ocr.strips import Strip
from ideameter.sheets.ocr.typeset import TYPE
from ideameter.sheets.pdf_typing import Typing
from ideameter.sheets.printing.roster import roster_names
from ideameter.sheets.registration.cleaning import NO_CODE, PageCleaner

_PICTURE_SIDE, _PICTURE_QUALITY = 1000, 60
#: Drawings are cut from the picture of the ink, which is mostly white and so costs little.
_INK_SIDE = 1754
_NO_TEMPLATE = "the template is not found on this page, so this may be its print"


@dataclass(frozen=True)
class PageReading:
    """Holds what was read on one page, or why nothing was."""

    #: From the page's code.
    sheet: SheetId | None = None
    #: From the code or the template.
    item: str | None = None
    number: int = 1
    language: str = ""
    #: It shows a whole sheet, ours or the school's own, and is no plain page.
    is_sheet: bool = False
    #: Why the page could not be read, and the remedy.
    problem: str | None = None
    #: It was read, but its code could not be.
    lost_code: bool = False
    #: Each has the columns of ideas.csv that are not about its page. A box is its left, top, right and bottom as
    #: shares of the picture, with spaces between.
    ideas: list[Row] = field(default_factory=list)
    #: Where the ink lies, to know the page if it comes again.
    ink_print: str = ""
    #: The upright page as JPEG, with its names whitened. A page with a problem has none.
    picture: bytes = b""
    #: The same without its print, where it has drawings. They are cut from this.
    ink: bytes = b""
    #: What may be names, alone on a white page. Of a page with a problem, that is all of it.
    held: bytes = b""
    #: The fingerprints of the students' names on the page.
    names: list[int] = field(default_factory=list)
    #: On a plain page, by an idea's box: how much its writing is like type.
    regularity: dict[str, float] = field(default_factory=dict)


class PageReader:
    """Reads pages. A page's ideas depend on that page alone."""

    def __init__(
        self, study: Study, drawing_model: PathLike | None = None, category_model: PathLike | None = None
    ) -> None:
        self._cleaner = PageCleaner(study)
        self._language = clean_label("language", study.defaults.language or "")
        self._only_item = clean_label("item", next(iter(study.items))) if len(study.items) == 1 else ""
        self._whole = {clean_label("item", name) for name, item in study.items.items() if item.drawing}
        if study.items and len(self._whole) == len(study.items):
            # A page whose item is not known yet is a whole drawing too.
            self._whole.add("")
        self._on_templates = bool(study.items) and all(item.template for item in study.items.values())
        self._prompts = prompts_of(study)
        self.ideas = IdeaFinder(Ocr(study), settings=study.sheets, names=Names(roster_names(study)))
        if drawing_model:
            from ideameter.sheets.drawings.model import DrawingFinder

            finder = DrawingFinder.load(drawing_model)
            labeller = CaptionLabeller(list(finder.card.labels), study, category_model)
            self.ideas = replace(self.ideas, finder=finder, labeller=labeller)

    def assuming(self, item: str | None, language: str | None) -> "PageReader":
        """Return the same reader, for pages whose item or language is known without a code."""
        reader = copy(self)
        reader._only_item, reader._language = item or self._only_item, language or self._language
        return reader

    def read(self, raw: Gray, typing: Typing | None = None) -> PageReading:
        """Align a scan, take its print off, and find its ideas."""
        page = self._cleaner.clean(raw)
        lost_code = page.problem == NO_CODE and page.printed is not None
        reading = PageReading(page.sheet, page.item, page.number, page.language, page.aligned)
        if page.problem and not lost_code:
            return replace(reading, problem=page.problem, held=_picture(page.gray))
        gray, ink, ocr = page.gray, page.ink, self.ideas.ocr
        ink, typed = lift_typing(page, typing, self.ideas.names) if typing else (ink, [])
        item, language = page.item or self._only_item, page.language or self._language
        figure = page.figure if item in self._whole else open_figure(page.printed, page.figure)
        finder = self.ideas if page.aligned else replace(self.ideas, prompts=self._prompts)
        if item in self._whole:
            ideas = finder.find_whole(ink, language, figure, page.printed)
        else:
            strips = find_strips(ocr, ink)
            # Children turn an open figure as they like, so its page stays as it was scanned.
            if not (page.aligned or figure or typing) and (turns := quarter_turns(ocr, strips)):
                gray, ink = (np.ascontiguousarray(np.rot90(image, turns)) for image in (gray, ink))
                strips = find_strips(ocr, ink)
            ideas = finder.find(ink, item, language, strips, figure)
            if not page.aligned:
                ideas, regularity = _with_type_flagged(ideas, strips, ink)
                reading = replace(reading, regularity=regularity)
        if self._on_templates and page.printed is None:
            ideas = [
                replace(idea, review_reason=_NO_TEMPLATE) if idea.status == "ok" else idea for idea in ideas
            ]
        ideas = sorted([*ideas, *typed], key=lambda idea: (idea.box.top, idea.box.left))
        reading = replace(reading, names=[idea.name for idea in ideas if idea.name])
        # Without its code, the header is all that tells a person whose page it is.
        header = () if page.sheet else page.unread
        if held := [*header, *(idea.box for idea in ideas if idea.reason in HELD)]:
            reading = replace(reading, held=_picture(held_picture(gray, held)))
        for box in (*page.unread, *(idea.box for idea in ideas if idea.reason in WHITENED)):
            box.crop(gray, 4)[:] = 255
        rows = [_row(idea, ink) | {"close_readings": _close_readings(idea, language)} for idea in ideas]
        if any(idea.drawing or idea.status == "unreadable" for idea in ideas):
            is_completed = figure or item in self._whole
            drawn = [idea.drawing.box for idea in ideas if idea.drawing and is_completed]
            shown = with_print(ink, page.printed, drawn)
            reading = replace(reading, ink=_picture(shown | cv2.compare(gray, 255, cv2.CMP_EQ), _INK_SIDE))
        return replace(
            reading, lost_code=lost_code, ideas=rows, ink_print=page_fingerprint(ink), picture=_picture(gray)
        )


def _with_type_flagged(
    ideas: list[PageIdea], strips: list[Strip], ink: Gray
) -> tuple[list[PageIdea], dict[str, float]]:
    """Flag the type that is left on a page with print. Also return each piece of writing's regularity."""
    shares = [regularity_within(idea.caption.box, strips) if idea.caption else 0 for idea in ideas]
    if any(idea.reason == PRINT for idea in ideas):
        ideas = [
            replace(idea, review_reason=IN_TYPE) if idea.status == "ok" and share >= TYPE else idea
            for idea, share in zip(ideas, shares, strict=True)
        ]
    return ideas, {_row(idea, ink)["box"]: share for idea, share in zip(ideas, shares, strict=True)}


def _row(idea: PageIdea, page: Gray) -> Row:
    def edges(box: Box) -> str:
        return " ".join(f"{share:.4f}" for share in np.clip(np.divide(box, 2 * page.shape[::-1]), 0, 1))

    return {
        **{
            name: getattr(idea, name)
            for name in ("text", "modality", "status", "reason", "review_reason", "label")
        },
        "confidence": round(idea.confidence, 2) if idea.text or idea.modality == "written" else None,
        "box": edges(idea.box),
        "drawing_box": edges(idea.drawing.box) if idea.drawing else None,
    }


def _close_readings(idea: PageIdea, language: str) -> str | None:
    """An idea's text and those that its ink allows nearly as well, as JSON. None where there are no others."""
    texts = close_texts(idea.caption.readings, language) if idea.caption and idea.status == "ok" else []
    return json.dumps(texts, ensure_ascii=False) if texts[1:] and texts[0] == idea.text else None


def _picture(gray: Gray, side: int = _PICTURE_SIDE) -> bytes:
    quality = [cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY]
    return cv2.imencode(".jpg", at_most(gray, side), quality)[1].tobytes()
