"""From the ink that a child added to a page to its ideas."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ideameter.core.settings.sheets import Sheets
from ideameter.scoring.ideas.splitting import split_ideas
from ideameter.sheets.boxes import Box, Drawing, Gray
from ideameter.sheets.ideas.caption_labels import CaptionLabeller, CaptionScores, spoken
from ideameter.sheets.ideas.pairing import pair, reconcile
from ideameter.sheets.ideas.segmentation import PageSegments, segment_page
from ideameter.sheets.ideas.set_aside import WHITENED, SetAside
from ideameter.sheets.ideas.whole_drawing import whole_drawing
from ideameter.sheets.ideas.worksheet import PRINT
from ideameter.sheets.ocr.joining import WrittenNote
from ideameter.sheets.ocr.lines import find_strips
from ideameter.sheets.ocr.names import Names
from ideameter.sheets.ocr.paddle import Ocr
from ideameter.sheets.ocr.strips import Strip
from ideameter.sheets.ocr.wording import is_heading

if TYPE_CHECKING:
    from ideameter.sheets.drawings.model import DrawingFinder

_TEXT_CONFIDENCE = 0.75
_LOOSE = "its lines may be separate ideas"
_SMALL = "it is very small, and may be a stray mark"
#: In millimetres.
_SMALL_DRAWING = 9


@dataclass(frozen=True)
class PageIdea:
    """Holds one idea of a page: a piece of writing, a drawing, or a drawing with its caption."""

    text: str
    confidence: float
    #: At least one of the two is there.
    caption: WrittenNote | None = None
    drawing: Drawing | None = None
    #: From the drawing and its caption together.
    label: str | None = None
    status: str = "ok"
    reason: str | None = None
    review_reason: str | None = None
    #: Where it is the student's name: its fingerprint.
    name: int = 0

    @property
    def box(self) -> Box:
        """Return the box round the caption and the drawing."""
        boxes = [part.box for part in (self.caption, self.drawing) if part]
        return boxes[0].union(boxes[-1])

    @property
    def modality(self) -> str:
        """Return where its text comes from."""
        return "written" if self.caption and (self.caption.legible or not self.drawing) else "drawn"


@dataclass(frozen=True)
class IdeaFinder:
    """Finds the written and drawn ideas in a page's ink."""

    ocr: Ocr
    #: Both or neither.
    finder: "DrawingFinder | None" = None
    labeller: CaptionLabeller | None = None
    settings: Sheets = Sheets()  # noqa: RUF009
    names: Names = Names()  # noqa: RUF009
    #: Given where the ink may hold a worksheet's print.
    prompts: list[str] | None = None

    def find(
        self,
        ink: Gray,
        item: str,
        language: str,
        strips: list[Strip] | None = None,
        figure: Box | None = None,
    ) -> list[PageIdea]:
        """Return the ideas from the top of the page down.

        `strips` spares the detector where it has seen this ink before. `figure` is an open figure on the page.
        """
        if ink.min() == 255:
            return []
        strips = find_strips(self.ocr, ink) if strips is None else strips
        drawings = [self._trusted(drawing) for drawing in self.finder.find(ink)] if self.finder else []
        segments = segment_page(self.ocr, ink, strips, drawings, language, self.names, figure, self.prompts)
        return sorted(self._ideas(segments, item), key=lambda idea: (idea.box.top, idea.box.left))

    def find_whole(
        self, ink: Gray, language: str, figure: Box | None, printed: Gray | None
    ) -> list[PageIdea]:
        """Return all of a page's ink as one drawing. Writing is read only to keep names out of it."""
        if ink.min() == 255:
            return []
        segments = segment_page(
            self.ocr, ink, find_strips(self.ocr, ink), [], language, self.names, figure, self.prompts
        )
        names, rest = [part for part in segments.aside if part.reason in (*WHITENED, PRINT)], ink.copy()
        for part in names:
            part.box.crop(rest, 4)[:] = 255
        box = whole_drawing(rest, figure, printed, segments.per_mm)
        drawn = [PageIdea("", 0, drawing=Drawing(box, 0, {}, None))] if box else []
        return [*map(_set_aside, names), *drawn]

    def _trusted(self, drawing: Drawing) -> Drawing:
        doubtful = max(drawing.probabilities.values()) < (self.settings.drawing_confidence or 0)
        return replace(drawing, label=None) if doubtful else drawing

    def _ideas(self, segments: PageSegments, item: str) -> Iterator[PageIdea]:
        notes = [note for note in segments.notes if not is_heading(note.text)]
        caption_scores = self._caption_scores(notes, item)
        captions = pair(notes, segments.drawings, segments.arrows, caption_scores, segments.per_mm)
        for number, drawing in enumerate(segments.drawings):
            note = notes[captions[number]] if number in captions else None
            yield (
                self._captioned(note, drawing, caption_scores)
                if note and note.legible
                else self._drawn(drawing, note, segments.per_mm)
            )
        for note in segments.notes:
            if note not in notes or notes.index(note) not in captions.values():
                yield from self._written(note, caption_scores)
        yield from map(_set_aside, segments.aside)

    def _caption_scores(self, notes: list[WrittenNote], item: str) -> dict[str, CaptionScores]:
        if not self.labeller:
            return {}
        texts = sorted({reading.text for note in notes if note.legible for reading in note.readings})
        return dict(zip(texts, self.labeller.score(texts, item), strict=True))

    def _captioned(
        self, note: WrittenNote, drawing: Drawing, caption_scores: Mapping[str, CaptionScores]
    ) -> PageIdea:
        text, label, agreed = reconcile(note, drawing, caption_scores)
        doubt = None if agreed else self._doubt(note)
        return PageIdea(text, note.confidence, note, drawing, label, review_reason=doubt)

    def _drawn(self, drawing: Drawing, unread: WrittenNote | None, per_mm: float) -> PageIdea:
        review = "the writing beside it cannot be read" if unread else None
        if drawing.label is None:
            is_small = max(drawing.box.width, drawing.box.height) < _SMALL_DRAWING * per_mm
            return PageIdea("", 0, unread, drawing, review_reason=review or (_SMALL if is_small else None))
        confidence = drawing.probabilities[drawing.label]
        return PageIdea(
            spoken(drawing.label), confidence, unread, drawing, drawing.label, review_reason=review
        )

    def _written(self, note: WrittenNote, caption_scores: Mapping[str, CaptionScores]) -> Iterator[PageIdea]:
        found = PageIdea("", note.confidence, note)
        if is_heading(note.text):
            yield replace(found, status="invalid", reason="a heading")
        elif not note.legible:
            reason = "handwriting that cannot be read"
            yield replace(found, status="unreadable", reason=reason, review_reason=_ask("what it says", note))
        else:
            joined = _LOOSE if note.loosely_joined else None
            for text in split_ideas(note.text, "lines") or [note.text]:
                label = caption_scores[text].label if text in caption_scores else None
                yield replace(found, text=text, label=label, review_reason=self._doubt(note) or joined)

    def _doubt(self, note: WrittenNote) -> str | None:
        least = _TEXT_CONFIDENCE if self.settings.text_confidence is None else self.settings.text_confidence
        return "the handwriting may be misread" if note.confidence < least else None


def _set_aside(part: SetAside) -> PageIdea:
    outcome = part.status, part.reason, part.review_reason
    return PageIdea(part.text, 0, part.note, None, None, *outcome, name=part.name)


def _ask(what: str, unread: WrittenNote | None) -> str:
    return f"type in {what}" + (f" (perhaps: {unread.text})" if unread and unread.text else "")
