"""This module judges a rating file's columns by their cells, where their names say nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from ideameter.core.errors import InputError
from ideameter.core.study import Study
from ideameter.io.cells import listed
from ideameter.io.grid import Grid
from ideameter.io.missing import is_missing
from ideameter.io.numbers import number_or_none
from ideameter.io.surveys.personal_columns import asks_personal, looks_personal
from ideameter.ratings.reading.derived_columns import is_coarse
from ideameter.ratings.reading.rater_names import is_no_rater, is_remark
from ideameter.ratings.sparse import Floats

_SAMPLED_CELLS = 1_000_000
#: Sliders end here, so a column that is mostly higher holds ids, times or counts.
_HIGHEST_RATING = 100
_FEWEST_TEXTS, _FEWEST_COUNTED = 5, 12
_MOST_QUALITIES = 8
_ANSWER = re.compile("respons|answer|idea|antwort|idee|text|use[s_]|use$|回答|答案|作答|想法", re.IGNORECASE)
_CODE = re.compile(r"[^\s\u3400-\u9fff]*\d\S*|[\d\W]+([ap]m)?", re.IGNORECASE)


class ColumnContents:
    """This holds the first rows of a file, which are read only where the names leave a question open."""

    def __init__(self, grid: Grid, study: Study) -> None:
        self._grid, self._missing = grid, set(study.reading.missing)

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [cells for _, cells in islice(self._grid.rows(), _SAMPLED_CELLS // len(self._grid.header))]

    def filled(self, column: int) -> list[str]:
        """Return a column's cells that are neither empty nor marked as missing."""
        cells = (row[column].strip() for row in self._rows)
        return [cell for cell in cells if cell and cell not in self._missing and not is_missing(cell)]

    def numbers(self, column: int) -> Floats | None:
        """Return a column's numbers, or None where it is mostly text."""
        values = np.array([number_or_none(cell) for cell in self.filled(column)], float)
        return None if 2 * np.isnan(values).sum() > len(values) else values[np.isfinite(values)]

    def could_be_ratings(self, columns: Sequence[int]) -> list[int]:
        """Return the columns that hold neither text, nor ids or times, nor numbers of another scale."""
        found = {column: self.numbers(column) for column in columns}
        small = {
            column: values
            for column, values in found.items()
            if values is not None and len(values) and not _is_count(values)
        }
        if not small:
            return []
        coarse = [values for values in small.values() if is_coarse(values)] or small.values()
        ends = np.array([np.quantile(values, [0.05, 0.95], method="nearest") for values in coarse])
        low, high = np.quantile(ends, 0.5, axis=0, method="lower")
        reach = max(high - low, 4) / 2

        def fits(values: Floats) -> bool:
            # A rater's code for "not rated" is one far value, and an id has many.
            far = (values < low - reach) | (values > high + reach)
            return bool(far.mean() < 0.1 or (len(np.unique(values[far])) <= 3 and far.mean() < 0.9))

        return [column for column, values in small.items() if fits(values)]

    def answers(self, columns: Sequence[int], idea_id: int | None) -> int | None:
        """Return the one of these columns that holds the rated texts, if any does."""
        header = self._grid.header
        variety = {
            column: self._variety(column, idea_id) for column in columns if not is_remark(header[column])
        }
        varied = [
            column for column, count in variety.items() if count >= max(_FEWEST_TEXTS, len(self._rows) / 50)
        ]
        found = [column for column in varied if _ANSWER.search(header[column])] or [
            column
            for column in varied
            if not (asks_personal(header[column]) or looks_personal(self.filled(column)))
            and not is_no_rater(header[column] or "text")
        ]
        found = [column for column in found if 2 * variety[column] >= max(map(variety.__getitem__, found))]
        if len(found) > 1:
            raise InputError(
                f"{self._grid.source}: the columns {listed([header[column] for column in found])} could each "
                "hold the rated answers. Name the right one response, or set columns.response in the study."
            )
        return found[0] if found else None

    def values_within(self, column: int, identity: Sequence[int]) -> list[str]:
        """Return a column's few values, if most ideas stand in a row for each of several. Otherwise return none."""
        values = set(self.filled(column))
        if not 2 <= len(values) <= _MOST_QUALITIES:
            return []
        seen = defaultdict(set)
        for row in self._rows:
            seen[tuple(row[index] for index in identity)].add(row[column].strip())
        return sorted(values) if 2 * sum(len(found) > 1 for found in seen.values()) > len(seen) else []

    def all_values(self, column: int) -> list[str]:
        """Return the different values of a whole column, since a file may be sorted by it."""
        return sorted({cells[column].strip() for _, cells in self._grid.rows()} - {""})

    def _variety(self, column: int, idea_id: int | None) -> int:
        """Count a column's different texts. Codes, dates and what raters wrote about an idea are none."""
        cells = self.filled(column)
        texts = [cell for cell in cells if len(cell) > 100 or not _CODE.fullmatch(cell)]
        if 2 * len(texts) <= len(self._rows):
            return 0
        if idea_id is not None:
            pairs = {(row[idea_id], row[column].strip()) for row in self._rows}
            if len(pairs) > 1.1 * len({row[idea_id] for row in self._rows}):
                return 0
        return len(set(texts))


def _is_count(values: Floats) -> bool:
    """Return whether numbers are too large for ratings, or number the rows."""
    numbers_rows = len(values) >= _FEWEST_COUNTED and (np.diff(np.sort(values)) == 1).all()
    return bool(np.median(np.abs(values)) > _HIGHEST_RATING or numbers_rows)
