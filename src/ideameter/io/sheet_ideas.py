"""This module reads the further columns of ideas from paper, as `sheets read` or a person saved them."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from ideameter.core import schemas
from ideameter.core.students import Row
from ideameter.io.cells import DateCell, shown
from ideameter.io.csv_writer import unguarded
from ideameter.io.grid import Grid, tidy
from ideameter.io.numbers import number_or_none

#: The reasons of rows that have no label to show that they are names. Only the review shows their ink.
HELD = LIKELY_NAME, POSSIBLE_NAME = "a name, by its words and its place", "it may be a name"
#: The status of a row or page whose student was absent. The item is then missing, and does not score 0.
NOT_GIVEN = "not given"
_NOT_GIVEN = re.compile(r"not[ _-]?given|absent|abwesend|缺考|缺席", re.IGNORECASE)
_KEPT_AS_READ = ("school", "wave", "student_id", "item", "form")
_TEXTS = ("source", "reason", "review_reason", "label", "image", "close_readings")
_COLUMNS = (*_TEXTS, "status", "page", "box", "drawing_box", "confidence", "as_read")
_BOX = re.compile(r"(-?\d+(\.\d+)?( |$)){4}")
_MONTH = "(jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sept?|oct|okt|nov|dec|dez)"
_LIKE_A_DATE = re.compile(rf"\d+([-/.:]\d+){{1,2}}|{_MONTH}[-/ ]?\d+|\d+[-/ ]?{_MONTH}", re.IGNORECASE)
_SHOWN_AS_DATE = re.compile(r"\d+([-/.:]\d+){1,2}( .*)?|\d+[-. ]+\w{3,4}|\w{3,4}[-. ]+\d+|(\d+[年月日]){2,3}")


def as_read(row: Row) -> str:
    """Say whose idea it is, in a form that a spreadsheet leaves alone. From it, `7` becomes `007` again."""
    return json.dumps([row[role] or "" for role in _KEPT_AS_READ], ensure_ascii=False)


def close_readings(row: Row) -> list[str]:
    """Return the texts that an idea's ink allows, the best first. There are none once its text was changed."""
    with suppress(ValueError, TypeError, RecursionError):
        texts = json.loads(row["close_readings"])
        if isinstance(texts, list) and texts[:1] == [row["text"]] and all(isinstance(t, str) for t in texts):
            return texts
    return []


def says_not_given(cell: str) -> bool:
    """Tell whether a cell marks a student as absent."""
    return bool(_NOT_GIVEN.fullmatch(tidy(cell)))


def sheet_columns(header: list[str]) -> dict[str, int]:
    """Find the sheets' columns in a table of ready ideas. One that is not from sheets has only `status`."""
    names = [name.lower() for name in header]
    from_sheets = "box" in names or {"source", "confidence"} <= set(names)
    return {name: names.index(name) for name in (_COLUMNS if from_sheets else ["status"]) if name in names}


class SheetCells:
    """Reads the cells that only ideas from paper have."""

    def __init__(
        self,
        grid: Grid,
        columns: dict[str, int],
        roles: dict[str, int],
        refuse: Callable[[int, int, str], NoReturn],
    ) -> None:
        self._columns, self._refuse = columns, refuse
        self._from_sheets = bool(columns.keys() - {"status"})
        # The reader of CSV files takes the guards off itself.
        self._in_workbook = grid.table.sheet is not None
        self._roles = {role: roles[role] for role in _KEPT_AS_READ if role in roles}
        #: The labels of the whole file, by role and then by the number that a spreadsheet makes of them.
        self._labels: dict[str, dict[float | None, set[str]]] = {
            role: defaultdict(set) for role in self._roles
        }
        for _, cells in grid.rows() if "as_read" in columns else ():
            for role, label in self._as_read(cells).items():
                self._labels[role][number_or_none(label)].add(label)

    def restored(self, cells: list[str]) -> list[str]:
        """Return the cells without their guards against a spreadsheet, and without what it did to their labels."""
        if not self._from_sheets:
            return cells
        cells, first_read = (
            [unguarded(cell) if self._in_workbook else cell for cell in cells],
            self._as_read(cells),
        )
        for role, column in self._roles.items():
            label = tidy(cells[column])
            alike = self._labels[role].get(number_or_none(label), set())
            if role in first_read and _is_altered(first_read[role], cells[column], known=label in alike):
                cells[column] = first_read[role]
            elif len(alike) == 1 and number_or_none(label) is not None:
                # A row that a person added, or gave to another student.
                (cells[column],) = alike
        return cells

    def is_not_given(self, cells: list[str]) -> bool:
        """Tell whether a row's status says that its student was not given the item."""
        return "status" in self._columns and says_not_given(cells[self._columns["status"]])

    def read(self, number: int, cells: list[str], row: Row) -> Row:
        """Return the row's values for `schemas.FROM_SHEETS`."""
        given = {name: tidy(cells[column]) for name, column in self._columns.items()}
        status = given.get("status", "").lower()
        if not status and given.get("box") and not row["response"]:
            status = "unreadable"
        if self._from_sheets and status not in ("", *schemas.STATUSES):
            problem = f"holds '{shown(status)}'. Use ok, or invalid for an idea that should not count."
            problem += f" For an absent student, use {NOT_GIVEN}."
            self._refuse(number, self._columns["status"], problem)
        if status != "unreadable" and (row["modality"] == "typed" or not self._from_sheets):
            return {}
        found: Row = {name: given.get(name) or None for name in _TEXTS}
        if status == "unreadable" and row["response"] and found["reason"]:
            # Ink that the reader gave up on has no text, so a person has typed it in.
            status, found["review_reason"] = "ok", None
        return {
            "scan": found.pop("source"),
            **found,
            "status": status if status in ("unreadable", "invalid") else "ok",
            "page": self._page(number, given.get("page", "")),
            "box": self._box(number, given, "box"),
            "drawing_box": self._box(number, given, "drawing_box"),
            "confidence": _share(given.get("confidence", "")),
        }

    def _page(self, number: int, cell: str) -> int | None:
        page = number_or_none(cell)
        if cell and not (page is not None and page.is_integer() and 0 < page < 2**31):
            self._refuse(
                number, self._columns["page"], "holds no page number. Restore it, or clear the cell."
            )
        return int(page) if page else None

    def _box(self, number: int, given: Row, column: str) -> str | None:
        if (cell := given.get(column)) and not _BOX.fullmatch(cell):
            problem = "holds no box, which is four numbers with spaces. Restore it, or clear the cell."
            self._refuse(number, self._columns[column], problem)
        return cell or None

    def _as_read(self, cells: list[str]) -> dict[str, str]:
        with suppress(KeyError, ValueError, TypeError):
            labels = zip(_KEPT_AS_READ, json.loads(cells[self._columns["as_read"]]), strict=True)
            return {role: str(label) for role, label in labels if role in self._roles}
        return {}


def _is_altered(label: str, cell: str, *, known: bool) -> bool:
    """Tell whether a spreadsheet made the cell of the label. A `known` cell holds another row's label."""
    before, after = number_or_none(label), number_or_none(cell)
    if before is not None and after is not None:
        return before == after or (not known and math.isclose(before, after, rel_tol=_rounding(label, cell)))
    as_date = isinstance(cell, DateCell) or _SHOWN_AS_DATE.fullmatch(cell)
    # An id such as 3-14 that a person changed to 3-15 keeps its form, and a date does not.
    same_form = re.sub(r"\d+", "0", label) == re.sub(r"\d+", "0", cell) and len(cell) <= len(label) + 1
    return bool(as_date and _LIKE_A_DATE.fullmatch(label) and not known and not same_form)


def _rounding(label: str, cell: str) -> float:
    """A spreadsheet keeps 15 digits, and writes as few as three of them before an exponent."""
    return 5e-3 if "E+" in cell.upper() else 1e-14 if len(label) > 15 else 0


def _share(cell: str) -> float | None:
    """A German Excel reads 0.934 as 934. No score depends on it, so it is dropped and the row kept."""
    share = number_or_none(cell)
    return share if share is not None and 0 <= share <= 1 else None
