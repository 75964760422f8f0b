"""This module settles which kept columns reach the outputs, by watching their values in all inputs."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.errors import InputError
from ideameter.core.kept import unpack_kept
from ideameter.core.notes import Note
from ideameter.core.students import Row, student_key, student_name
from ideameter.core.study import Study
from ideameter.core.tables import distinct
from ideameter.io.cells import listed, shown
from ideameter.io.disk_dict import DiskDict
from ideameter.io.surveys.kept_columns import asked_names
from ideameter.io.surveys.kept_values import are_names_or_answers, is_private

MAX_KEPT_VALUE = 1000
#: A column is judged by the values of so many people. Each single value is looked at all the same.
_JUDGED_PEOPLE, _MOST_REMEMBERED = 2000, 10_000
_PERSONAL = "as it seems to hold personal details ({sign}). If it does not, ask for it with --keep {name}."


class KeptSummary:
    """This watches the kept values of responses.

    A column needs one value for each student and wave, apart from blanks and letter case. One that has more is
    refused if the study asks for it, and otherwise left out. So is one that brings personal details unasked.
    """

    def __init__(self, study: Study) -> None:
        self._asked = asked_names(study)
        self._first = DiskDict()
        self._cells: set[str] = set()
        self._values: dict[str, dict[tuple[str | None, str], str]] = defaultdict(dict)
        self._faults: dict[str, Note] = {}

    def add(self, batch: pa.RecordBatch) -> None:
        """Watch a batch of responses."""
        if batch["kept"].null_count < len(batch):
            rows = batch.select([*schemas.STUDENT_KEY, "kept", "source", "source_row"])
            self.add_rows(rows.take(distinct(rows.columns[:4], len(rows)).first_rows).to_pylist())

    def add_rows(self, rows: Iterable[Row]) -> None:
        """Watch single responses."""
        for row in rows:
            if not (cell := row["kept"]):
                continue
            if cell not in self._cells:
                self._look_at(row)
            for name, value in unpack_kept(cell).items():
                if len(self._values[name]) < _JUDGED_PEOPLE:
                    self._values[name].setdefault((row["school"], row["student_id"]), value)
            first = self._first.setdefault(student_key(row), (cell, row["source"], row["source_row"]))
            if first[0] != cell:
                self._compare(row, *first)
                self._compare(row, cell, row["source"], row["source_row"])

    @property
    def names(self) -> tuple[str, ...]:
        """Return the output names of the columns that are kept."""
        left_out = self.left_out
        return tuple(name for name in dict.fromkeys([*self._values, *self._asked]) if name not in left_out)

    @property
    def left_out(self) -> dict[str, Note]:
        """Return the reason for each column that has a usual name and is not kept."""
        return {
            name: _left_out(name, _PERSONAL.format(sign="names, or students' own words", name=shown(name)))
            for name, values in self._values.items()
            if name not in self._asked and are_names_or_answers(list(values.values()))
        } | self._faults

    def notes(self) -> Iterator[Note]:
        """Say which columns are left out, and which of the others spell one value in several ways."""
        yield from self.left_out.values()
        for name in self.names:
            values = set(self._values.get(name, {}).values())
            if not values:
                yield Note(
                    stage="input", text=f"The column {shown(name)} is empty in every row with answers."
                )
            if len(set(map(_folded, values))) < len(values):
                text = (
                    f"Some values of the column {shown(name)} differ only in letter case or a full stop. "
                    "Spell them alike if they are one group."
                )
                yield Note(stage="input", text=text)

    def _look_at(self, row: Row) -> None:
        if len(self._cells) > _MOST_REMEMBERED:
            self._cells.clear()
        self._cells.add(row["kept"])
        place = f"{row['source']}, row {row['source_row']}"
        for name, value in unpack_kept(row["kept"]).items():
            if len(value) > MAX_KEPT_VALUE:
                cause = f"its value passes the limit of {MAX_KEPT_VALUE:,} characters"
                if name in self._asked:
                    raise InputError(f"{place}: {shown(name)} cannot be kept, as {cause}. Shorten it.")
                self._leave_out(name, f"as {cause} ({place}).", row)
            elif name not in self._asked and is_private(name, value):
                sign = f"a date, an address or a telephone number in {place}"
                self._leave_out(name, _PERSONAL.format(sign=sign, name=shown(name)), row)

    def _compare(self, row: Row, cell: str, source: str, number: int) -> None:
        """Compare one of the cells of a row's student with the first value that they have in each column."""
        for name, value in unpack_kept(cell).items():
            if name in self._faults:
                continue
            before, place = self._first.setdefault(
                (*student_key(row), name), (value, f"{source}, row {number}")
            )
            if _folded(before) == _folded(value):
                continue
            if name in self._asked:
                raise InputError(
                    f"{source}, row {number}: {shown(student_name(row), 120)} has the {shown(name)} "
                    f"'{shown(value)}', but '{shown(before)}' in {place}. A kept column needs one value for each "
                    f"student and wave. {_remedy(name)} Or do not keep the column."
                )
            cause = f"as one student has two values in it ({place}, and {source}, row {number})."
            self._leave_out(name, f"{cause} {_remedy(name)}", row)

    def _leave_out(self, name: str, reason: str, row: Row) -> None:
        self._faults.setdefault(name, _left_out(name, reason, row["source"]))


def _folded(value: str) -> str:
    return value.casefold().rstrip(".。")


def _left_out(name: str, reason: str, *sources: str) -> Note:
    return Note(stage="input", text=f"The column {shown(name)} is not kept, {reason}", sources=sources)


def _remedy(name: str) -> str:
    return (
        "Correct the row if it is a slip. If each student was tested under several values, name the column as "
        f"the wave in a study file (columns.wave), which gives a score for each {shown(name)}."
    )


def missing_column(name: str, headings: Sequence[str]) -> InputError:
    """Return the error for a column that is asked for and that no input has."""
    close = difflib.get_close_matches(name, headings, n=1)
    remedy = f"Did you mean {shown(close[0])}?" if close else f"Use one of: {listed(list(headings), 30)}."
    return InputError(f"There is no column {shown(name)} to keep (--keep, or keep in the study). {remedy}")
