"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ideameter.records.errors import InputError
from ideameter.records.storage import Location
from ideameter.tables.cells import MAX_CELL, Record, Table
from ideameter.tables.csv_output import unguarded
from ideameter.tables.names import HEAD_ROWS, Names
from ideameter.tables.text_files import read_lines

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_QUOTE_REMEDY = 'Put the whole cell in quotation marks and double those inside it (""), or save as .xlsx.'


def open_delimited(file: Location, encoding: str, names: Names) -> Table:
    head = [line[:MAX_CELL] for line in islice(read_lines(file, encoding), HEAD_ROWS)]
    declared = _DECLARATION.fullmatch(head[0]) if head else None
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_fit, head, names))
    header = next((line for line in head if names.is_header(_cells(line, separator))), "".join(head[:1]))
    spaced = header.count(separator) == header.count(f"{separator} ") > 0
    return Table(
        f"text in {encoding}, separated by {_SEPARATORS.get(separator, separator)}",
        partial(_records, file, encoding, separator, spaced=spaced, declared=bool(declared)),
        overflow_remedy="An answer may hold the separator: put it in quotation marks, or save as .xlsx.",
    )


def _fit(head: list[str], names: Names, separator: str) -> tuple[bool, int, int]:
    """How well a separator explains the first lines: by a known header, else by rows of one length."""
    rows = [_cells(line, separator) for line in head]
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    length, agreeing = lengths.most_common(1)[0] if lengths else (0, 0)
    return any(map(names.is_header, rows)), agreeing, length


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator), [])


def _records(
    file: Location, encoding: str, separator: str, *, spaced: bool, declared: bool
) -> Iterator[Record]:
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in islice(read_lines(file, encoding), int(declared), None):
            lines.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    number = 0
    while True:
        number += 1
        lines.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"{file}, row {number}: a cell passes the limit of {MAX_CELL:,} characters. "
                    "Shorten it, or close a quotation mark that was left open in this row."
                ) from error
            if separator != "\t" or len(lines) > 1 or "end of data" in str(error):
                raise InputError(
                    f"{file}, row {number}: a cell opens with a quotation mark but does not end with one. "
                    f"{_QUOTE_REMEDY}"
                ) from error
            # Many tools write tabs between cells and quote nothing, so this quotation mark is the student's.
            cells = lines[0].rstrip("\n").split(separator)
        if len(lines) > 1 and _swallows_rows(lines, cells, separator):
            raise InputError(
                f"{file}, row {number}: a quotation mark opens a cell that runs on over other rows. "
                f"{_QUOTE_REMEDY}"
            )
        yield number, [unguarded(cell) for cell in cells] if len(lines) > 1 or "'" in lines[0] else cells


def _swallows_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether two stray quotation marks enclose rows, which is valid CSV, rather than a list of ideas.

    A line counts as a row if it has enough cells and shares one with the record, or starts with a like id.
    """
    id_shape = _DIGITS.sub("0", cells[0])
    opens_as_row = len(lines[0].split(separator)) == len(cells) > 2
    for line in lines[1:]:
        parts = line.rstrip("\n").split(separator)
        if len(parts) < max(len(cells), 2):
            continue
        opening = next(index for index, cell in enumerate(cells) if "\n" in cell)
        if any(cell and cell == part for cell, part in zip(cells[:opening], parts, strict=False)):
            return True
        if opens_as_row and "0" in id_shape and _DIGITS.sub("0", parts[0]) == id_shape:
            return True
    return False
