"""ideas.csv and pages.csv, written a few rows at a time, and what they come to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import pyarrow as pa

from ideameter.core.notes import Note
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row, StudentKey, student_key
from ideameter.io.cells import listed
from ideameter.io.csv_writer import write_csv
from ideameter.io.files import PAGE_LIST, READ_IDEAS
from ideameter.io.sheet_ideas import as_read
from ideameter.jobs.folder import JobFolder
from ideameter.sheets.batch.absences import ANSWERED
from ideameter.sheets.batch.accounting import Load, PageEntry
from ideameter.sheets.batch.card import ReadingCard
from ideameter.sheets.batch.folder import ScanPage
from ideameter.sheets.batch.notes import fault_notes
from ideameter.sheets.batch.repeated_print import MAY_BE_PRINT, RepeatedPrint
from ideameter.sheets.drawings.stored import page_picture
from ideameter.sheets.ideas.worksheet import PRINT

_STUDENT = ("student_id", "item", "school", "wave", "form", "language")
_IDEA_COLUMNS = (
    "source student_id item text modality confidence page box school wave form language status reason "
    "review_reason label drawing_box image as_read close_readings"
)
_PAGE_COLUMNS = "source page student_id school wave item sheet_page status reason ideas image"
_NUMBERS = {"confidence": pa.float64(), "page": pa.int64(), "sheet_page": pa.int64(), "ideas": pa.int64()}
_BATCH_ROWS = 1000
_QUOTED_TEXTS = 100
_PILE = "give each page's rows their student_id if so, and delete this row"


def write_results(
    job: JobFolder[ReadingCard],
    entries: Sequence[PageEntry],
    load: Load,
    models: dict[str, str],
    kept: Mapping[StudentKey, Mapping[str, str]],
) -> ReadingCard:
    """Write ideas.csv, with the roster's `kept` values, and pages.csv. Return the card that sums them up."""
    statuses, flagged = Counter[str](), Counter[bool]()
    piles = RepeatedPrint(entries, load, lambda scan: page_picture(job.path, scan.image))
    ideas = Counter[ScanPage | None]()
    printed: dict[str, dict[str, PageEntry]] = {PRINT: {}, MAY_BE_PRINT: {}}

    def counted() -> Iterator[Row]:
        for entry in entries:
            for row in (piles.judged(entry, own) for own in idea_rows(entry, load)):
                for why in printed.keys() & {row["reason"], row["review_reason"]}:
                    if len(printed[why]) < _QUOTED_TEXTS:
                        printed[why].setdefault(row["text"] or "(a picture)", entry)
                ideas[entry.scan] += row["status"] == "ok"
                statuses[row["status"]] += 1
                flagged[row["status"] == "ok" and bool(row["review_reason"])] += 1
                yield {**row, **_picture(entry, job.path), **kept.get(student_key(row), {})}

    kept_names = dict.fromkeys(name for values in kept.values() for name in values)
    _write(job.path / READ_IDEAS, [*_IDEA_COLUMNS.split(), *kept_names], counted())
    pages = (_page_row(entry, ideas[entry.scan], job.path) for entry in entries)
    _write(job.path / PAGE_LIST, _PAGE_COLUMNS.split(), pages)
    advice = list(_advice(entries, printed))
    return ReadingCard(
        reading_id=job.job_id,
        pages=dict(Counter(entry.status for entry in entries).most_common()),
        ideas=dict(statuses.most_common()),
        flagged=flagged[True],
        models=models,
        notes=fault_notes(_about(entry) | {"status": entry.status} for entry in entries),
        advice=[note.text for note in advice],
        typed_advice=advice,
    )


def _write(file: StoragePath, columns: list[str], rows: Iterable[Row]) -> None:
    schema, waiting = (
        pa.schema((name, _NUMBERS.get(name, pa.string())) for name in columns),
        iter(rows),
    )
    lists = iter(lambda: list(islice(waiting, _BATCH_ROWS)), [])
    write_csv(
        file,
        pa.RecordBatchReader.from_batches(
            schema, (pa.RecordBatch.from_pylist(batch, schema) for batch in lists)
        ),
    )


def _about(entry: PageEntry) -> Row:
    row: Row = {name: getattr(entry.sheet, name) for name in _STUDENT} if entry.sheet else {}
    if scan := entry.scan:
        row |= {"source": scan.source, "page": scan.number}
    return row


def _picture(entry: PageEntry, folder: StoragePath) -> Row:
    return {"image": entry.scan.image_in(folder) if entry.scan else None}


def idea_rows(entry: PageEntry, load: Load) -> Iterator[Row]:
    """Yield a page's rows of ideas.csv. A blank or unreadable page gets a row that says so."""
    if not entry.sheet:
        return
    row = _about(entry) | {"text": "", "modality": "written", "review_reason": None}
    row["as_read"] = as_read(row)
    if entry.lost:
        yield row | {
            "status": "unreadable",
            "reason": entry.lost,
            "review_reason": "type in the page's ideas",
        }
    elif entry.status == "blank":
        yield row | {"status": "blank", "reason": "nothing is written or drawn"}
    elif entry.status == "read" and entry.scan:
        yield from (row | idea for idea in load(entry.scan).ideas)
    if entry.doubt:
        yield row | {"status": "unreadable", "reason": entry.doubt, "review_reason": _PILE}


def _page_row(entry: PageEntry, ideas: int, folder: StoragePath) -> Row:
    return (
        _about(entry)
        | _picture(entry, folder)
        | {
            "sheet_page": entry.sheet and entry.sheet.page,
            "status": entry.status,
            "reason": entry.reason,
            "ideas": ideas,
        }
    )


def _advice(entries: Sequence[PageEntry], printed: Mapping[str, Mapping[str, PageEntry]]) -> Iterator[Note]:
    if plain := [entry for entry in entries if entry.sheet and entry.is_plain]:
        students, items = (
            list(dict.fromkeys(getattr(e.sheet, role) for e in plain)) for role in _STUDENT[:2]
        )
        yield _note(
            f"Plain pages go by their file names. Students ({len(students):,}): {listed(students, 4)}. "
            f"Items: {listed(items, 4)}.",
            plain,
        )
    if piles := [(entry.sheet.student_id, entry) for entry in entries if entry.sheet and entry.doubt]:
        yield _note(
            "By their many pages or their names, these may be several students, and their scores wait: "
            f"{listed([student for student, _ in piles], 8)}. Save a file for each student, or set the item's "
            "pages in the study.",
            [entry for _, entry in piles],
        )
    if answered := [(e.sheet.student_id, e) for e in entries if e.sheet and e.reason == ANSWERED]:
        yield _note(
            "The roster marks these as absent, but their pages have answers, which count: "
            f"{listed(list(dict(answered)), 8)}.",
            [entry for _, entry in answered],
        )
    if texts := printed[PRINT]:
        yield _note(
            f"Some text is taken for a worksheet's print, and does not count ({listed(list(texts), 4)}). It "
            "is safer to give the blank sheet as the item's template in the study.",
            list(texts.values()),
        )
    if texts := printed[MAY_BE_PRINT]:
        yield _note(
            f"This stands on most pages, and counts as an idea: {listed(list(texts), 3)}. If it is printed, "
            "give the blank sheet as the item's template in the study.",
            list(texts.values()),
        )


def _note(text: str, entries: Sequence[PageEntry]) -> Note:
    sources = dict.fromkeys(entry.scan.source for entry in entries if entry.scan)
    return Note(stage="pages", text=text, sources=tuple(sources))
