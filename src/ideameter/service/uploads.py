"""An uploaded scan, read in memory as `sheets read` reads a file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from ideameter.core.errors import FieldError, InputError
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.text import normalise
from ideameter.io.surveys.columns import clean_label
from ideameter.pipeline.online import PICTURE
from ideameter.scoring.ideas.splitting import split_ideas
from ideameter.service import limits
from ideameter.service.forms import CORRECTIONS, Upload
from ideameter.service.settings import Settings
from ideameter.sheets.batch.accounting import PageEntry, account
from ideameter.sheets.batch.folder import ScanPage
from ideameter.sheets.batch.output import idea_rows
from ideameter.sheets.batch.work import read_guarded
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.reader import PageReader, PageReading
from ideameter.sheets.scans import scan_in

_NAME = "upload"
ANONYMOUS = "anonymous"
_REJECTED = "rejected in review"


class UploadReader:
    """Reads uploaded scans. Its models are warm once it is made."""

    def __init__(self, settings: Settings) -> None:
        cv2.setNumThreads(1)
        self._study = settings.study
        self._reader = PageReader(self._study, *settings.scorer().models.for_reading)
        page = np.full((600, 800), 255, np.uint8)
        self._reader.read(cv2.putText(page, "a warm idea", (50, 200), cv2.FONT_HERSHEY_SIMPLEX, 2, 0, 4))

    def read(self, upload: Upload) -> tuple[list[Row], list[Row]]:
        """Return rows for the scorer, and what became of each page."""
        owner = {role: clean_label(role, value) for role, value in upload.owner.items() if value}
        try:
            scans = [scan_in(content, _NAME) for content in upload.files]
            if sum(map(len, scans)) > limits.PAGES:
                raise InputError(f"A file may have {limits.PAGES} pages. Split it, or use `ideameter score`.")
        except InputError as error:
            raise FieldError(str(error), "file") from None
        reader = self._reader.assuming(owner.get("item") or _assumed_item(owner), owner.get("language"))
        readings: list[PageReading] = []
        while scans:
            # A file keeps its decoded picture, so each is let go once it is read.
            scan = scans.pop(0)
            readings += [read_guarded(reader, partial(scan.answered_page, n + 1)) for n in range(len(scan))]
        if all(reading.problem and not reading.sheet for reading in readings):
            raise FieldError(str(readings[0].problem) if readings else "The file has no pages.", "file")
        pages = {
            ScanPage(_NAME, StoragePath.of("/"), number): reading
            for number, reading in enumerate(_owned(readings, owner), 1)
        }
        entries = account(list(pages), pages.__getitem__, [], self._study)
        ideas = [row for entry in entries for row in idea_rows(entry, pages.__getitem__)]
        rows = [
            _stated(owner, row["item"]) | {name: value for name, value in row.items() if value != ""}
            for row in _corrected(ideas, upload.corrections)
        ]
        pictures = {page.number: reading.ink or reading.picture for page, reading in pages.items()}
        for row in rows:
            row |= {
                "response": row.get("text"),
                PICTURE: pictures[row["page"]] if row.get("drawing_box") else None,
            }
        return rows, list(map(_page, entries))


def _assumed_item(owner: Row) -> str | None:
    return owner.get("default_item") or owner.get("only_item")


def _stated(owner: Row, item: str) -> Row:
    """Return the language and form for a page whose code has none. A form belongs to one item."""
    is_other = "default_item" in owner and normalise(owner["default_item"]) != normalise(item)
    roles = ("language",) if is_other else ("form", "language")
    return {role: owner[role] for role in roles if role in owner}


def _corrected(rows: list[Row], corrections: dict[int, str]) -> Iterator[Row]:
    """Put what a person typed in the place of what was read. Each line is an idea, and none rejects the row."""
    if unknown := corrections.keys() - range(1, len(rows) + 1):
        raise FieldError(
            f"No idea has the source_row {min(unknown)}. Take it from the reply without corrections.",
            CORRECTIONS,
        )
    for number, row in enumerate(rows, 1):
        if number not in corrections:
            yield row
            continue
        # Without its box, a text is not judged as a machine's reading.
        settled = row | {"review_reason": None, "confidence": None, "box": None, "close_readings": None}
        texts = split_ideas(corrections[number], "lines")
        for text in texts:
            yield settled | {"text": text, "status": "ok", "reason": None}
            # A drawing belongs to the first line alone.
            settled |= {"drawing_box": None, "label": None}
        if not texts:
            yield settled | {"status": "invalid", "reason": _REJECTED}


def _owned(readings: list[PageReading], owner: Row) -> list[PageReading]:
    """Pages without a code are the named student's, unless they lie among coded ones."""
    coded = [reading.sheet for reading in readings if reading.sheet]
    for role in ("student_id", "school", "wave", "item"):
        if any(role in owner and getattr(sheet, role) not in ("", owner[role]) for sheet in coded):
            raise FieldError(f"A page's code gives another {role}. Check the scan, or leave this out.", role)
    if coded:
        return readings
    owned = []
    for number, reading in enumerate(readings, 1):
        if not (item := owner.get("item") or reading.item or _assumed_item(owner)):
            raise FieldError("The page has no code that can be read. Name its item.", "item")
        key = owner.get("school", ""), owner.get("wave", ""), owner.get("student_id", ANONYMOUS)
        page = reading.number if reading.is_sheet and reading.item else number
        owned.append(replace(reading, sheet=SheetId(*key, item, page, language=reading.language)))
    return owned


def _page(entry: PageEntry) -> Row:
    return {
        "page": entry.scan and entry.scan.number,
        "school": (entry.sheet and entry.sheet.school) or None,
        "wave": (entry.sheet and entry.sheet.wave) or None,
        "student_id": entry.sheet and entry.sheet.student_id,
        "item": entry.sheet and entry.sheet.item,
        "status": entry.status,
        "reason": entry.reason,
    }
