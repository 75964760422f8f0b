"""This module says how each format is known, and how it is opened or else what to do with it."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from ideameter.core.errors import InputError, raise_if_outage
from ideameter.core.settings.reading import Reading
from ideameter.core.storage import StoragePath
from ideameter.io.cells import Table
from ideameter.io.formats.csv import open_delimited
from ideameter.io.formats.excel import open_sheets
from ideameter.io.formats.excel_preparation import OLD_EXCEL
from ideameter.io.formats.jsonl import open_json
from ideameter.io.formats.parquet import open_parquet
from ideameter.io.surveys.headers import Names

FORMATS = "CSV, TSV, Excel, OpenDocument (.ods), SPSS (.sav), JSON or Parquet"
_AS_CSV = "Save it as CSV"
_AS_TABLE = f"Give the answers as {FORMATS}"


@dataclass(frozen=True)
class Format:
    """Describes a file format: how it is known, and how it is opened."""

    name: str
    suffixes: tuple[str, ...]
    #: How its files begin.
    signatures: tuple[bytes, ...] = ()
    #: Returns the file's tables. A format that is not read has a remedy instead.
    open: Callable[[StoragePath, Reading, Names], list[Table]] | None = None
    remedy: str = ""


def _text(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    return [open_delimited(file, reading.encoding)]


def _workbook(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    return open_sheets(file, hidden=reading.sheet is not None)


def _spss(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    # pyreadstat is slow to import, and `check` should answer at once.
    from ideameter.io.formats.spss import open_spss

    return [open_spss(file, reading.encoding, names)]


def _json(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    return [open_json(file, reading.encoding)]


def _parquet(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    return [open_parquet(file, [file])]


# Some survey tools give text the suffix .xls, so that Excel opens it. A real one has its signature.
TEXT = Format("a text file", (".csv", ".tsv", ".tab", ".txt", ".xls"), open=_text)
PARQUET = Format("a Parquet file", (".parquet", ".pq"), (b"PAR1",), _parquet)
KNOWN_FORMATS = (
    TEXT,
    Format("a workbook", (".xlsx", ".xlsm", ".ods"), (b"PK\x03\x04", OLD_EXCEL), _workbook),
    Format("an SPSS file", (".sav", ".zsav"), (b"$FL2", b"$FL3"), _spss),
    Format("a JSON file", (".json", ".jsonl", ".ndjson"), (b'{"', b"[{"), _json),
    PARQUET,
    Format(
        "an R file",
        (".rds", ".rda", ".rdata"),
        (b"RDX2\n", b"RDX3\n", b"X\n\0\0\0"),
        remedy=f'{_AS_CSV}: write.csv(answers, "answers.csv", row.names = FALSE, na = "")',
    ),
    Format("a Stata file", (".dta",), (b"<stata_dta>",), remedy=f"{_AS_CSV}, with `export delimited`"),
    Format("a SAS file", (".sas7bdat", ".xpt"), remedy=f"{_AS_CSV}, with PROC EXPORT"),
    Format("a portable SPSS file", (".por",), remedy="Save it as .sav"),
    Format("SPSS output or syntax", (".spv", ".sps"), remedy="Give the data, as .sav"),
    Format("a jamovi or JASP file", (".omv", ".jasp"), remedy="Export its data as CSV"),
    Format("a MATLAB file", (".mat",), (b"MATLAB ",), remedy=f"{_AS_CSV}, with writetable"),
    Format("a Python pickle", (".pkl", ".pickle", ".psydat"), remedy=_AS_CSV),
    Format("an Arrow or HDF5 file", (".feather", ".arrow", ".h5"), (b"ARROW1", b"\x89HDF"), remedy=_AS_CSV),
    Format("an E-Prime file", (".edat", ".edat2", ".edat3"), remedy="Export it as tab-separated text"),
    Format(
        "a database",
        (".sqlite", ".sqlite3", ".mdb", ".accdb", ".dbf"),
        (b"SQLite format 3",),
        remedy="Export the table of answers as CSV",
    ),
    Format("an Apple Numbers file", (".numbers",), remedy="Export it to Excel"),
    Format("a workbook of another kind", (".xlsb", ".fods", ".et"), remedy="Save it as .xlsx"),
    Format("a link to a Google sheet", (".gsheet",), remedy="Download the sheet as .xlsx"),
    Format("a survey's definition", (".qsf", ".lss"), remedy="Export its responses as CSV"),
    Format(
        "a web page or XML file",
        (".html", ".htm", ".xml"),
        (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML", b"<table", b"<meta"),
        remedy="Open it in a spreadsheet, and save it as .xlsx",
    ),
    Format(
        "a text document",
        (".docx", ".doc", ".odt", ".rtf", ".pages"),
        (b"{\\rtf",),
        remedy="Copy its table into a spreadsheet, or save a student's pages as PDF",
    ),
    Format(
        "a compressed file",
        (".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".tar", ".lsa"),
        (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a"),
        remedy="Unpack it first",
    ),
    Format("a PDF, not a table", (), (b"%PDF",), remedy=_AS_TABLE),
    Format("a picture, not a table", (), (b"\x89PNG", b"\xff\xd8\xff"), remedy=_AS_TABLE),
    Format("a picture of another kind", (".gif", ".avif", ".svg"), remedy="Save it as PNG, JPEG or PDF"),
)
#: The files that are tables in any folder. A `.json` file is as often a program's settings or labels.
SUFFIXES = tuple(
    suffix for known in KNOWN_FORMATS if known.open for suffix in known.suffixes if suffix != ".json"
)


def has_suffix(file: StoragePath, suffixes: tuple[str, ...]) -> bool:
    """Tell whether a file's name ends in one of these suffixes, in any letter case."""
    return file.name.lower().endswith(suffixes)


def format_by_name(file: StoragePath) -> Format | None:
    """Return the format that the file's suffix stands for."""
    return next((known for known in KNOWN_FORMATS if has_suffix(file, known.suffixes)), None)


def open_file(file: StoragePath, reading: Reading, names: Names) -> list[Table]:
    """Return a file's tables: one, or one for each sheet of a workbook."""
    start, found = _first_bytes(file), format_by_name(file) or TEXT
    # Formats that are not read share their signatures: an R file is gzip, and a Word file is ZIP.
    if found.open:
        found = next((known for known in KNOWN_FORMATS if start.startswith(known.signatures)), found)
    if not found.open:
        raise InputError(f"{file}: this is {found.name}. {found.remedy}.")
    return found.open(file, reading, names)


def _first_bytes(file: StoragePath) -> bytes:
    if not file.exists():
        raise InputError(f"{file}: there is no such file. Check the path.")
    try:
        with file.open() as stream:
            start = bytes(stream.read(32))
    except OSError as error:
        raise_if_outage(error)
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(
            f"{file}: cannot read this ({cause}). Give a saved file that you may read."
        ) from error
    if not start:
        raise InputError(f"{file}: the file is empty. Export it again, and check that it holds the answers.")
    return start.removeprefix(b"\xef\xbb\xbf").lstrip()
