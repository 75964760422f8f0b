"""Reading Excel workbooks."""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from ideameter.records.errors import InputError
from ideameter.records.storage import Location
from ideameter.tables.cells import MAX_UNPACKED, BrokenCell, DateCell, Record, Table, cell_text

#: Real workbooks unpack to between 5 and 40 times their size.
MAX_PACKING = 200
_ALWAYS_SMALL = 20_000_000
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_ROW_NUMBER = re.compile(rb' r="[A-Z]*(\d+)"')
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
_PADDED = re.compile(r'((?:"[^"]*"|\\.)*)(0+)(?:;.*)?')


def open_sheets(file: Location, *, hidden: bool) -> list[Table]:
    content = io.BytesIO(file.read_bytes())
    with _guarded(file), warnings.catch_warnings(action="ignore"):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        if unpacked > min(MAX_UNPACKED, max(_ALWAYS_SMALL, MAX_PACKING * file.size())):
            raise InputError(
                f"{file}: the workbook unpacks to {unpacked // 10**6:,} MB, past the limit of "
                f"{MAX_UNPACKED // 10**6:,} MB or {MAX_PACKING} times its size. Save the answers as CSV."
            )
        book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
    return [
        Table(f"Excel, sheet {sheet.title}", partial(_records, file, book, sheet), sheet=sheet.title)
        for sheet in book.worksheets
        if hidden or sheet.sheet_state == "visible"
    ]


class _Parser(WorkSheetParser):
    """openpyxl's public rows are padded to the used range, and show an uncalculated formula as empty."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if cell["value"] is None and element.get("t") != "str" and (formula := element.findtext(FORMULA_TAG)):
            # Scripts store a student's `=1+1` like this.
            cell["value"] = f"={formula}"
        return cell


def _records(file: Location, book: Workbook, sheet: Any) -> Iterator[Record]:
    with _guarded(file):
        with sheet._get_source() as stream:
            xml = stream.read()
        last_row, merged = _last_filled_row(xml), _merged_downwards(xml)
        parser = _Parser(
            io.BytesIO(xml),
            sheet._shared_strings,
            True,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
        )
        carried: dict[int, tuple[int, str]] = {}
        for number, cells in parser.parse():
            if last_row is not None and number > last_row:
                return
            texts = {c["column"]: _text(ReadOnlyCell(sheet, **c)) for c in cells if c["value"] is not None}
            if texts:
                texts = {column: text for column, (end, text) in carried.items() if number <= end} | texts
                carried |= {column: (end, texts.get(column, "")) for column, end in merged.get(number, ())}
                yield number, [texts.get(column, "") for column in range(1, max(texts) + 1)]


def _last_filled_row(xml: bytes) -> int | None:
    """Formatting alone can stretch a sheet to a million rows, which take long to parse."""
    end = xml.rfind(b"sheetData")
    value = max(xml.rfind(closing, 0, end) for closing in (b"v>", b"is>", b"f>"))
    if value < 0:
        return 0
    row = _ROW_NUMBER.match(xml, max(xml.rfind(b' r="', 0, value), 0))
    return int(row[1]) if row else None


def _merged_downwards(xml: bytes) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and last row of merged cells: an id that stands once for several rows."""
    merged = defaultdict(list)
    for reference in _MERGED.findall(xml, xml.rfind(b"sheetData")):
        column, top, _, bottom = range_boundaries(reference.decode())
        merged[top].append((column, bottom))
    return merged


def _text(cell: ReadOnlyCell) -> str:
    value = cell.value
    if cell.data_type == "e":
        return BrokenCell(value)
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if cell.data_type == "d":
        return DateCell(cell_text(value))
    if cell.data_type == "b":
        return cell_text(value)
    text = cell_text(float(value))
    if text.isdigit() and (padded := _PADDED.fullmatch(cell.number_format)):
        return re.sub(r'["\\]', "", padded[1]) + text.zfill(len(padded[2]))
    return text


@contextmanager
def _guarded(file: Location) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
        SyntaxError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{file}: this is not an Excel workbook, or it is damaged. "
            "Unpack it if it is an archive; otherwise save it again as .xlsx or CSV."
        ) from error
