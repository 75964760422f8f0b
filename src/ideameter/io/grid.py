"""This module opens any supported file as a header and rows of text cells."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ideameter.core.errors import InputError
from ideameter.core.settings.reading import Reading
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.io.cells import MAX_CELL, MAX_COLUMNS, Record, Table, column_letters, listed, shown
from ideameter.io.folders import data_files
from ideameter.io.formats.parquet import open_parquet
from ideameter.io.formats.registry import FORMATS, PARQUET, has_suffix, open_file
from ideameter.io.surveys.exports import IMPORT_ID, QUALTRICS, Export, find_export, name_key
from ideameter.io.surveys.headers import HEAD_ROWS, Names

_INVISIBLE = re.compile("[\x00\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grid:
    """A grid is a table whose header has been found."""

    location: StoragePath
    #: The file's name in messages and outputs.
    source: str
    table: Table
    header: list[str]
    #: Each column's question text, or "".
    labels: list[str]
    #: The rows that make up the header. There are none where the format keeps names apart.
    header_rows: list[Record] = field(default_factory=list)
    export: Export | None = None
    #: The names of a workbook's other sheets that are not empty.
    other_sheets: list[str] = field(default_factory=list)
    #: The filled cells beside the table, such as F3. An empty column parts them from it.
    side_cells: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """Say which cells are left out, without quoting them."""
        if not self.side_cells:
            return []
        sheet = f", sheet {shown(self.table.sheet)}" if self.table.sheet and self.other_sheets else ""
        return [
            f"{self.source}{sheet}: the notes beside the table are left out ({listed(self.side_cells)}). "
            "If they are answers, give their columns names."
        ]

    def rows(
        self, skipped: Counter[str] | None = None, records: Iterator[Record] | None = None
    ) -> Iterator[Record]:
        """Yield the number and cells of each row, or of each of `records`.

        Empty rows and repeats of the header are counted in `skipped`.
        """
        skipped = Counter() if skipped is None else skipped
        width, names = len(self.header), set(self.header)
        repeats = [_tidied(cells) for _, cells in self.header_rows]
        openings = {name.casefold() for cells in repeats for name in cells[:1]} | {
            n.casefold() for n in names
        }
        start = previous = self.header_rows[-1][0] if self.header_rows else 0
        for number, cells in records or self.table.records():
            joined = "".join(cells[:width] if self.side_cells else cells)
            if number <= start or not joined.strip():
                continue
            if number > previous + 1:
                skipped["empty row"] += number - previous - 1
            previous = number
            if (
                repeats
                and cells[0].strip().casefold() in openings
                and self._is_repeat(number, cells, repeats)
            ):
                skipped["repeat of the header"] += 1
                continue
            if len(joined) > MAX_CELL or (len(cells) > width and not self.side_cells and any(cells[width:])):
                self._require_fit(number, cells[:width] if self.side_cells else cells)
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]

    def cell_name(self, row: int, column: int) -> str:
        """Return a cell's address, such as `C7`."""
        return f"{column_letters(column)}{row}"

    def _is_repeat(self, number: int, cells: list[str], repeats: list[list[str]]) -> bool:
        keys = [name_key(cell) for cell in _tidied(cells)]
        if any(keys == [name_key(name) for name in header] for header in repeats):
            return True
        if len(keys) > 1 and set(keys) == set(map(name_key, self.header)):
            raise InputError(
                f"{self.source}, row {number}: a second table starts here, with columns in another order. "
                "Put the columns in one order, or save each table as a file."
            )
        return False

    def _require_fit(self, number: int, cells: list[str]) -> None:
        for column, cell in enumerate(cells):
            if len(cell) > MAX_CELL:
                raise InputError(
                    f"{self.source}, row {number}: cell {self.cell_name(number, column)} passes the limit of "
                    f"{MAX_CELL:,} characters. Divide it, or leave the column out of a copy."
                )
            if column >= len(self.header) and cell.strip():
                raise InputError(
                    f"{self.source}, row {number}: cell {self.cell_name(number, column)} lies beyond the "
                    f"header's last column, {shown(self.header[-1])}. {self.table.overflow_remedy}"
                )


def open_grid(
    location: StoragePath,
    study: Study,
    source: str | None = None,
    sheet: str | None = None,
    *,
    quiet: bool = False,
) -> Grid:
    """Open a file, or a folder of Parquet files. The columns that the study names help to find the header.

    Of a workbook it opens `sheet`, else the sheet that the study names, else the one that holds answers.
    The grid's notes are logged, unless the caller reports them itself and so asks for `quiet`.
    """
    source, names = source or location.name, Names(study)
    reading = study.reading if sheet is None else study.reading.model_copy(update={"sheet": sheet})
    table, others = _choose(source, _open(location, reading, names), reading, names)
    grid = _grid(location, source, table, others, names)
    for note in () if quiet else grid.notes:
        _log.warning("%s", note)
    return grid


def open_grids(location: StoragePath, study: Study, source: str | None = None) -> list[Grid]:
    """Open each visible sheet of a workbook that is not empty. `grid.table.sheet` is its name.

    Any other file gives one grid, and so does a workbook whose sheet the study names.
    """
    source, names = source or location.name, Names(study)
    tables = _open(location, study.reading, names)
    if study.reading.sheet is not None or len(tables) == 1 or not any(map(_head, tables)):
        tables = [_choose(source, tables, study.reading, names)[0]]
    else:
        tables = list(filter(_head, tables))
    sheets = [table.sheet for table in tables if table.sheet]
    return [_grid(location, source, t, [name for name in sheets if name != t.sheet], names) for t in tables]


def _grid(location: StoragePath, source: str, table: Table, others: list[str], names: Names) -> Grid:
    head = [] if table.header is not None else _head(table)
    if not table.header and not head:
        raise InputError(
            f"{source}: the file is empty. Export it again, and check that it holds the answers."
        )
    if max(len(cells) for _, cells in head or [(0, table.header or [])]) > MAX_COLUMNS:
        raise InputError(
            f"{source}: the table passes the limit of {MAX_COLUMNS:,} columns. Delete unneeded ones."
        )
    header_rows, export = _header_rows(head, names) if head else ([], find_export(table.header or []))
    header = _tidied(header_rows[0][1]) if header_rows else [tidy(name) for name in table.header or []]
    has_labels = len(header_rows) > 1 and not _is_import_ids(header_rows[1][1])
    labels = (_tidied(header_rows[1][1] if has_labels else table.labels or []) + [""] * len(header))[
        : len(header)
    ]
    if export is QUALTRICS and header[0] == "V1":
        # The legacy format numbers its own columns, and names them in the second row.
        header = [
            label if re.fullmatch(r"V(\d|10)", name) else name
            for name, label in zip(header, labels, strict=True)
        ]
    side_cells = _side_cells(table, header, header_rows[0]) if header_rows else []
    return Grid(location, source, table, header, labels, header_rows, export, others, side_cells)


def _side_cells(table: Table, header: list[str], header_row: Record) -> list[str]:
    """Return the filled cells beyond the header, if a column that is empty throughout parts them from the table.

    A spreadsheet saves all rows at one length, so a longer header row shows that there may be some. An answer
    that ran over its separator leaves the header as it is.
    """
    (start, names), width = header_row, len(header)
    # The notes may have a title in the header's row.
    gap = width - 2 if width > 2 and not header[-2] else width
    if len(names) <= max(width, gap + 1):
        return []
    found = []
    for number, cells in table.records():
        if number > start and any(cells[gap:]):
            if cells[gap].strip():
                return []
            found += [f"{column_letters(i)}{number}" for i in range(width, len(cells)) if cells[i].strip()]
    return found


def _open(location: StoragePath, reading: Reading, names: Names) -> list[Table]:
    if not location.is_folder():
        return open_file(location, reading, names)
    parts = [file for file in data_files(location) if has_suffix(file, PARQUET.suffixes)]
    if not parts:
        raise InputError(f"{location}: this folder holds no Parquet files. Give a file: {FORMATS}.")
    return [open_parquet(location, parts)]


def _choose(source: str, tables: list[Table], reading: Reading, names: Names) -> tuple[Table, list[str]]:
    """Return the one table with the answers, and the names of other sheets that are not empty."""
    if len(tables) == 1 and (tables[0].sheet is None or reading.sheet is None):
        return tables[0], []
    if reading.sheet is not None:
        for table in tables:
            if str(table.sheet).strip().casefold() == reading.sheet.strip().casefold():
                return table, []
        raise InputError(
            f"{source}: there is no sheet {reading.sheet}, which the study names (reading.sheet). "
            f"Use one of: {listed([str(table.sheet) for table in tables])}."
        )
    filled = [(table, head) for table in tables if (head := _head(table))]
    if not filled:
        raise InputError(
            f"{source}: the workbook is empty. Export it again, and check that it holds the answers."
        )
    likely = [table for table, head in filled if any(names.holds_answers(cells) for _, cells in head)]
    likely = likely or [table for table, _ in filled]
    if len(likely) > 1:
        raise InputError(
            f"{source}: several sheets could hold the answers ({listed([str(t.sheet) for t in likely])}). "
            "Name one in the study file (reading.sheet), or save each as a file and give them all."
        )
    return likely[0], [str(table.sheet) for table, _ in filled if table is not likely[0]]


def _head(table: Table) -> list[Record]:
    return list(islice((record for record in table.records() if _tidied(record[1])), HEAD_ROWS))


def _header_rows(head: list[Record], names: Names) -> tuple[list[Record], Export | None]:
    """Return the header, below any title, and the rows in which a survey tool describes its columns."""
    rows = [cells for _, cells in head]
    for index, cells in enumerate(rows):
        below = rows[index + 1 : index + 3]
        if cells[0] == "V1" and below and find_export(below[0]) is QUALTRICS:
            return head[index : index + 2 + _is_import_ids(below[-1])], QUALTRICS
        export = find_export(cells)
        if not export and not names.is_header(cells):
            continue
        if (
            not export
            and below
            and names.is_header(below[0])
            and "" in cells
            and names.count(below[0]) >= names.count(cells)
        ):
            continue  # Group names, such as "Student" and "Answers", above the columns' own.
        if described := [offset for offset, row in enumerate(below) if _is_import_ids(row)]:
            return head[index : index + 2 + described[0]], QUALTRICS
        if (
            not export
            and below
            and ("responseid",) * 2 in zip(map(name_key, cells), map(name_key, below[0]), strict=False)
        ):
            return head[index : index + 2], QUALTRICS
        return head[
            index : index + 1 + bool(export and below and _describes(export, cells, below[0]))
        ], export
    if described := [index for index, cells in enumerate(rows) if _is_import_ids(cells)]:
        return head[max(described[0] - 2, 0) : described[0] + 1], QUALTRICS
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    return [next(record for record, n in zip(head, filled, strict=True) if 2 * n > max(filled))], None


def _describes(export: Export, header: list[str], cells: list[str]) -> bool:
    """Tell whether a row describes the columns. In a row of data, the tool's ids and dates hold digits."""
    tool_cells = [cell for name, cell in zip(header, cells, strict=False) if export.owns(name_key(name))]
    return (
        export.label_row
        and all(tool_cells)
        and not any(cell.startswith("R_") or re.search(r"\d", cell) for cell in tool_cells)
    )


def _is_import_ids(cells: list[str]) -> bool:
    return any(map(IMPORT_ID.match, cells[:3]))


def tidy(text: str) -> str:
    """Return text without invisible characters, with single spaces, and with accents in one form."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _tidied(cells: list[str]) -> list[str]:
    """Return tidy names, without empty ones at the end."""
    names = [tidy(cell) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names
