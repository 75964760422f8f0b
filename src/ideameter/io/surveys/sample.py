"""This module samples a file's rows, to judge columns whose names say nothing."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from ideameter.io.grid import Grid
from ideameter.io.missing import is_missing
from ideameter.io.numbers import MEASURED, is_wordy
from ideameter.io.surveys.filters import Filter, reason_to_drop
from ideameter.io.surveys.headers import describes_background, names_student
from ideameter.io.surveys.personal_columns import asks_personal, looks_personal

#: A sample holds no more, however wide its rows are.
MOST_CELLS = 200_000
_HEAD_ROWS, _MOST_SCANNED = 2000, 50_000


@dataclass(frozen=True)
class RowSample:
    """Holds some of a file's rows, by which its columns are judged."""

    grid: Grid
    rows: list[list[str]]
    _columns: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def head(cls, grid: Grid, filters: Sequence[Filter]) -> "RowSample":
        """Take the first rows that the filters keep."""
        kept = (
            cells for _, cells in islice(grid.rows(), _MOST_SCANNED) if not reason_to_drop(filters, cells)
        )
        return cls(grid, list(islice(kept, min(_HEAD_ROWS, MOST_CELLS // len(grid.header)))))

    def values(self, column: int) -> list[str]:
        """Return a column's cell in each row, with "" for a missing one."""
        if column not in self._columns:
            cells = (row[column] for row in self.rows)
            self._columns[column] = ["" if is_missing(cell) else cell.strip() for cell in cells]
        return self._columns[column]

    def filled(self, column: int) -> list[str]:
        """Return a column's cells that are not missing."""
        return [value for value in self.values(column) if value]

    def keys(self, columns: Iterable[int | None]) -> list[tuple[str, ...]]:
        """Return each row's values in those of the columns that exist."""
        values = [self.values(column) for column in columns if column is not None]
        return list(zip(*values, strict=True)) if values else [()] * len(self.rows)

    def students(self, roles: dict[str, int]) -> list[tuple[str, ...]]:
        """Return each row's school, wave and id."""
        return self.keys(map(roles.get, ("school", "wave", "student_id")))

    def holds_names(self, column: int) -> bool:
        """Tell whether a column seems to hold people's names or addresses."""
        name = self.grid.header[column]
        is_named = asks_personal(name) and re.search("name|mail|姓名|名字", name, re.IGNORECASE)
        return bool(is_named) or looks_personal(self.filled(column))

    def varies_freely(self, column: int, roles: dict[str, int]) -> bool:
        """Tell whether a column changes from row to row and from student to student, as answers do."""
        cells, rows_each = self.filled(column), len(self.rows) / len(set(self.students(roles)))
        return len(set(cells)) > 2 * rows_each and sum(1 for _ in groupby(cells)) > 0.8 * len(cells)

    def guess_answers(self, columns: Sequence[int]) -> int | None:
        """Return the column with the most varied text."""
        sizes = {
            column: sum(map(len, set(cells))) * (1 + any(" " in cell for cell in cells))
            for column in columns
            if is_wordy(cells := self.filled(column))
            and not (asks_personal(self.grid.header[column]) or looks_personal(cells))
        }
        return max(sizes, key=sizes.__getitem__, default=None)

    def guess_item(
        self, columns: Sequence[int], students: Sequence[Hashable], *, one_each: bool = False
    ) -> int | None:
        """Return a column of few values that head blocks of rows. With `one_each`, a student may have only one."""
        found, people = {}, len(set(students))
        for column in columns:
            values, name = self.values(column), self.grid.header[column]
            distinct, pairs = set(values) - {""}, list(zip(students, values, strict=True))
            if not 2 <= len(distinct) <= max(2, len(values) / 2) or describes_background(name):
                continue
            blocks, is_named = len(set(pairs)), is_wordy(distinct) and not self.holds_names(column)
            is_shared = people == 1 or (blocks > people and blocks >= 1.5 * len(distinct))
            is_allotted = one_each and is_named and 2 * len(distinct) <= people and not asks_personal(name)
            # A number that moves on with every row counts a student's ideas.
            is_counter = not is_named and len(values) < 1.5 * blocks
            # Only rows that were shuffled or sorted by something else stand in no blocks.
            is_ordered = in_blocks(pairs) or (one_each and is_named)
            if (is_shared or is_allotted) and is_ordered and not is_counter:
                found[column] = is_shared, in_blocks(pairs), is_named, -len(distinct)
        return max(found, key=found.__getitem__, default=None)

    def guess_grouping(self, columns: Sequence[int], items: Sequence[Hashable]) -> int | None:
        """Return a column that groups the rows as an id of students would."""
        found = {}
        for column in columns:
            values, name = self.values(column), self.grid.header[column]
            distinct, pairs = set(values), list(zip(items, values, strict=True))
            if len(self.filled(column)) < 0.9 * len(values) or not 2 <= len(distinct) <= len(values) / 1.5:
                continue
            if len(set(pairs)) == len(set(items)) or any(map(MEASURED.fullmatch, distinct)):
                continue
            is_named = names_student(name)
            is_grouped = len(distinct) > 2 and (
                in_blocks(values) or (in_blocks(pairs) and len(set(pairs)) <= len(pairs) / 1.5)
            )
            # Where students answer at the same time, their rows are mixed. Small numbers are counts or ratings.
            is_mixed = len(distinct) >= max(5, math.sqrt(len(values)) / 2) and all(
                " " not in value and (len(value) > 2 or not value.isdigit()) for value in distinct
            )
            if is_named or ((is_grouped or is_mixed) and not describes_background(name)):
                found[column] = is_named, not asks_personal(name), is_grouped, len(distinct)
        return max(found, key=found.__getitem__, default=None)


def in_blocks(values: Sequence[Hashable]) -> bool:
    """Tell whether equal values nearly always stand together."""
    return sum(1 for _ in groupby(values)) <= 1.2 * len(set(values))


def mostly_repeat(values: Sequence[Hashable]) -> bool:
    """Tell whether these are the students of a file with several rows for each."""
    return len(set(values)) < 0.75 * len(values)
