"""What becomes of every page: read, blank, doubled, unknown, failed or missing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from ideameter.core.settings.sheets import MAX_SHEET_PAGES
from ideameter.core.study import Study
from ideameter.io.surveys.columns import clean_label
from ideameter.sheets.batch.file_names import FileNames, NoOwnerError, without_serial
from ideameter.sheets.batch.folder import ScanPage
from ideameter.sheets.duplicates import same_page
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.ocr.names import shared_letters
from ideameter.sheets.reader import PageReading

Load = Callable[[ScanPage], PageReading]

#: More plain pages for one item than this, or than the study says, may be a class's.
_USUAL_PAGES = 4
#: Two names that share less of their letters than the first are two students', and below the second may be.
_OTHER_NAME, _SAME_NAME = 0.35, 0.6
_OF_MANY_PAGES = (".pdf", ".tif", ".tiff")
_WHOLE_CLASS = (
    "It has no code, and its file seems to hold several students' pages. Save a file for each student."
)
_AMONG_CODED = (
    "It has no code, unlike other pages of its file. If it is an answer, save it as STUDENT_ITEM.png."
)
_LOST_CODE = "The sheet's code cannot be read. Scan it again, or save it as STUDENT_ITEM.png."


@dataclass(slots=True)
class PageEntry:
    """A page entry is a row of pages.csv. Ideas stay in storage, so it takes a few hundred bytes."""

    scan: ScanPage | None
    sheet: SheetId | None
    status: str
    reason: str | None = None
    #: Set where the student's score must wait for a person. It names no file.
    lost: str | None = None
    #: The same, for a page whose ideas stand meanwhile.
    doubt: str | None = None
    #: It shows neither our marks nor a school's whole sheet.
    is_plain: bool = False
    #: The fingerprints of the students' names on it.
    names: Sequence[int] = ()


def account(
    scans: Sequence[ScanPage], load: Load, expected: Sequence[SheetId], study: Study
) -> list[PageEntry]:
    """Return an entry for each scanned page in turn, then one for each that is missing."""
    entries = [_entry(scan, load(scan)) for scan in scans]
    coded = [entry.sheet for entry in entries if entry.sheet]
    scanned = list(zip(scans, entries, strict=True))
    names = FileNames(study, expected, [(scan.file.path, entry.sheet) for scan, entry in scanned])
    files, claims, originals = defaultdict(list), defaultdict(list), _originals(scans, load)
    for scan, entry in scanned:
        files[scan.source].append((scan, entry))
    for pages in files.values():
        _name_pages(pages, load, names, originals, stray=bool(coded))
    for scan, entry in scanned:
        if entry.sheet:
            claims[_place(entry.sheet)].append((scan, entry))
    for rivals in claims.values():
        if len(rivals) > 1:
            _settle(rivals, load)
    _doubt_piles(entries, study)
    return [*entries, *_missing([*expected, *coded], set(claims))]


def _place(sheet: SheetId) -> tuple[str | int, ...]:
    return sheet.school, sheet.wave, sheet.student_id, sheet.item, sheet.page


def _entry(scan: ScanPage, reading: PageReading) -> PageEntry:
    if reading.problem:
        return PageEntry(scan, reading.sheet, "failed", reading.problem, "the page could not be read")
    status = "read" if reading.ideas else "blank"
    return PageEntry(scan, reading.sheet, status, is_plain=not reading.is_sheet, names=reading.names)


def _originals(scans: Sequence[ScanPage], load: Load) -> dict[str, str]:
    """By a page's key, the path of `17.jpg` for `17 (1).jpg`, if the two show the same."""
    by_path, found = {(scan.file.path, scan.number): scan for scan in scans}, {}
    for scan in scans:
        first = by_path.get((without_serial(scan.file.path), scan.number), scan)
        if first is not scan:
            a, b = load(first), load(scan)
            if not (a.problem or b.problem) and _same(a, b):
                found[scan.key] = first.file.path
    return found


def _name_pages(
    pages: list[tuple[ScanPage, PageEntry]],
    load: Load,
    names: FileNames,
    originals: dict[str, str],
    *,
    stray: bool,
) -> None:
    """Give the pages of one file that have no code to the student whom it names, where that is safe."""
    nameless = [(scan, entry, load(scan)) for scan, entry in pages if not entry.sheet]
    sheets = Counter((found.item, found.number) for _, _, found in nameless if found.is_sheet and found.item)
    is_class = len(nameless) > MAX_SHEET_PAGES or max(sheets.values(), default=0) > 1
    is_class = is_class or _agreement([entry for _, entry, _ in nameless]) < _OTHER_NAME
    refusal = _AMONG_CODED if len(nameless) < len(pages) else _WHOLE_CLASS if is_class else None
    for scan, entry, reading in nameless:
        # A sheet's empty back must not stand in for its missing second page.
        if sheets and entry.status == "blank" and entry.is_plain:
            continue
        # A damaged file's name may be a whole class's, so it must name a student plainly too.
        unsure = (
            stray
            or reading.lost_code
            or (entry.status == "failed" and scan.file.name.lower().endswith(_OF_MANY_PAGES))
        )
        try:
            if refusal:
                raise NoOwnerError(refusal)
            path = originals.get(scan.key, scan.file.path)
            sheet = names.owner(path, reading.item, stray=unsure and not reading.item)
        except NoOwnerError as error:
            # The empty back of a sheet is nobody's loss.
            if entry.status == "read" or (entry.status == "blank" and reading.is_sheet):
                entry.status, entry.reason = "unknown", _LOST_CODE if reading.lost_code else str(error)
        else:
            page = (
                reading.number if reading.is_sheet and reading.item else max(sheet.page, 1) + scan.number - 1
            )
            entry.sheet = sheet._replace(page=page, language=reading.language or sheet.language)


def _settle(rivals: list[tuple[ScanPage, PageEntry]], load: Load) -> None:
    """Of several scans of one page, the clearest counts."""
    readings = {scan.key: load(scan) for scan, _ in rivals}
    (first, _), *others = sorted(rivals, key=lambda rival: _unclearness(readings[rival[0].key]))
    kept = [first]
    for scan, entry in others:
        reading = readings[scan.key]
        twin = next((k for k in kept if not reading.ideas or _same(readings[k.key], reading)), None)
        by_name_alone = not reading.is_sheet and scan.file.parent == first.file.parent
        if twin:
            entry.status, entry.reason, entry.lost = "doubled", f"{_named(twin)} counts in its place.", None
        elif by_name_alone:
            kept.append(scan)
        else:
            entry.status, entry.lost = (
                "doubled",
                "a second page with this id shows other answers, and is not counted",
            )
            entry.reason = (
                f"{_named(first)} has the same id and other answers, and counts. Two students may have shared an "
                "id, or one took a second sheet."
            )


def _doubt_piles(entries: Sequence[PageEntry], study: Study) -> None:
    """A class in one file, or split into `7b_page1.png` and so on, looks like one diligent student."""
    stated = {clean_label("item", name): item.pages or 0 for name, item in study.items.items()}
    piles = defaultdict(list)
    for entry in entries:
        if entry.sheet and entry.is_plain and entry.status == "read":
            piles[entry.sheet[:4]].append(entry)
    for (*_, item), pile in piles.items():
        if len(pile) > max(stated.get(str(item), 0), _USUAL_PAGES):
            pile[0].doubt = pile[0].reason = f"{len(pile)} pages have this id, and may be several students'"
        elif _agreement(pile) < _SAME_NAME:
            pile[0].doubt = pile[0].reason = (
                "pages with this id bear other names, and may be several students'"
            )


def _agreement(pages: Sequence[PageEntry]) -> float:
    """How alike the names are on the two pages that differ most."""
    pairs = combinations([page.names for page in pages if page.names], 2)
    return min((max(shared_letters(*names) for names in product(*pair)) for pair in pairs), default=1)


def _unclearness(reading: PageReading) -> tuple[bool, bool, int, float]:
    ideas = reading.ideas
    unread = sum(idea["status"] == "unreadable" for idea in ideas)
    confidences = [idea["confidence"] for idea in ideas if idea["confidence"] is not None]
    return bool(reading.problem), not ideas, unread, -sum(confidences) / max(len(confidences), 1)


def _same(first: PageReading, second: PageReading) -> bool:
    a, b = (" ".join(idea["text"] for idea in reading.ideas) for reading in (first, second))
    return same_page((first.ink_print, second.ink_print), (a, b))


def _named(scan: ScanPage) -> str:
    return f"{scan.source}, page {scan.number},"


def _missing(sheets: Sequence[SheetId], seen: set[tuple[str | int, ...]]) -> Iterator[PageEntry]:
    """A code tells how many pages its sheet has, so some are missed even without a roster."""
    for sheet in sheets:
        for page in (sheet._replace(page=number) for number in range(1, sheet.pages + 1)):
            if _place(page) not in seen:
                seen.add(_place(page))
                reason = f"Page {page.page} of {page.pages} is not among the scans."
                yield PageEntry(None, page, "missing", reason, "the page is missing")
