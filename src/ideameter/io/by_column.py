"""This module reads Parquet by column, with the results of reading it row by row.

The rules stay in `RowReader`. It reads each row that is in any way unusual, and the first row with each school,
item and so on. All other rows take their id and answer as they stand, and their labels from those first rows.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ideameter.core import schemas
from ideameter.core.students import Row
from ideameter.core.tables import distinct, table_of
from ideameter.core.text import normalise
from ideameter.io.cells import MAX_ANSWER, MAX_CELL, ColumnBatch
from ideameter.io.grid import Grid
from ideameter.io.missing import MISSING_WORDS
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.plausibility import Doubts
from ideameter.io.surveys.rows import RowReader

Mask = NDArray[np.bool_]

_PLAIN_ID = r"^[A-Za-z0-9]+([ _./-][A-Za-z0-9]+)*$"
#: Space at either end, an Excel error, a nested value, or a character that reading changes.
_UNUSUAL_ANSWER = r'^[\pZ\p{Cc}#{\[]|^c\("|[\pZ\p{Cc}]$|[\x00\r┋]'
_MOST_HELD_TABLES, _SAMPLE_STEP = 32, 512


class ColumnReader:
    """This turns batches of columns into responses. `read_row` gives the responses of one row, by `reader`."""

    def __init__(
        self,
        grid: Grid,
        layout: TableLayout,
        reader: RowReader,
        read_row: Callable[[int, list[str]], list[Row]],
    ) -> None:
        self._grid, self._layout, self._reader, self._read_row = grid, layout, reader, read_row
        #: The number of the last row so far that is not empty.
        self.last_filled = 0

    def read(self, batch: ColumnBatch, whole_students: Collection[str] = ()) -> pa.Table:
        """Return a batch's responses in order. `read_row` sees every row of the students with the given ids."""
        texts = _as_texts(batch) if self._reader.has_simple_rows else None
        plain = np.flatnonzero(self._plain(batch, texts)) if texts else np.zeros(0, np.intp)
        if not texts or not len(plain):
            return self._read_rows(batch)
        ids = texts[self._layout.roles["student_id"]].take(plain)
        models = {
            columns: distinct((texts[column].take(plain) for column in columns), len(plain))
            for columns in set(self._deciding_columns().values())
        }
        is_copied = np.zeros(len(batch), bool)
        is_copied[plain] = ~_among(ids, whole_students)
        for model in models.values():
            is_copied[plain[model.first_rows]] = False
        read = self._read_rows(batch, np.flatnonzero(~is_copied))
        self.last_filled = max(self.last_filled, batch.first_row + int(plain[-1]))

        place_in_read = np.searchsorted(read["source_row"].to_numpy(), batch.first_row + plain)
        copied = {
            name: read[name].take(place_in_read[models[columns].first_rows[models[columns].numbers]])
            for name, columns in self._deciding_columns().items()
        }
        copied["student_id"], copied["source_row"] = ids, pa.array(batch.first_row + plain)
        copied["response"] = texts[self._layout.answers[0]].take(plain)
        responses = pa.concat_tables([read, pa.table(copied, schemas.RESPONSES).filter(is_copied[plain])])
        return responses.take(np.argsort(responses["source_row"].to_numpy(), kind="stable"))

    def read_for(self, doubts: Doubts, batch: ColumnBatch) -> Iterator[pa.Table]:
        """Yield a batch's responses in order, such that `read_row` sees each row that `doubts` would keep."""
        while doubts.takes_more and len(batch):
            yield self._read_rows(batch.sliced(0, _SAMPLE_STEP))
            batch = batch.sliced(_SAMPLE_STEP, len(batch))
        yield self.read(batch, doubts.student_ids if doubts.has_room else ())

    def _read_rows(self, batch: ColumnBatch, rows: NDArray[np.intp] | None = None) -> pa.Table:
        """Return the responses of all rows of a batch, or of some, read one by one."""
        responses = []
        for number, cells in self._grid.rows(records=batch.records(rows)):
            responses += self._read_row(number, cells)
            self.last_filled = number
        return table_of(responses, schemas.RESPONSES)

    def _deciding_columns(self) -> dict[str, tuple[int, ...]]:
        """Return, for each column of a plain row's response, the columns of the file on which it depends."""
        roles = self._layout.roles
        deciding: dict[str, tuple[int, ...]] = defaultdict(tuple)
        deciding.update({role: (column,) for role, column in roles.items()})
        deciding["kept"] = self._reader.kept.columns
        deciding["item"] = deciding["prompt"] = deciding["item"] + deciding["prompt"] + deciding["language"]
        return {
            name: deciding[name]
            for name in schemas.RESPONSES.names
            if name not in ("student_id", "source_row", "response")
        }

    def _plain(self, batch: ColumnBatch, texts: list[pa.Array]) -> Mask:
        """Tell for each row whether reading leaves its id and its answer as they are."""
        id_column, answer_column = self._layout.roles["student_id"], self._layout.answers[0]
        for column in (id_column, answer_column):
            kind = batch.columns[column].type
            if not (pa.types.is_string(kind) or pa.types.is_integer(kind)):
                return np.zeros(len(batch), bool)
        ids, answers = texts[id_column], texts[answer_column]
        plain = _matches(ids, _PLAIN_ID) & ~_matches(answers, _UNUSUAL_ANSWER)
        for cells in (ids, answers):
            plain &= ~_among(cells, self._reader.missing) & ~_among(pc.ascii_lower(cells), MISSING_WORDS)
        for column, cells in enumerate(texts):
            plain &= pc.binary_length(cells).to_numpy() <= (
                MAX_ANSWER if column == answer_column else MAX_CELL
            )
        accented = np.flatnonzero(~pc.string_is_ascii(answers).to_numpy(zero_copy_only=False))
        is_composed = [unicodedata.is_normalized("NFC", text) for text in answers.take(accented).to_pylist()]
        plain[accented] &= np.array(is_composed, bool)
        return plain


class StudentKeys:
    """This gathers a file's students, to find the faults that `AmbiguityCheck` finds by remembering each one."""

    def __init__(self) -> None:
        self._tables = [schemas.RESPONSES.empty_table().select(schemas.STUDENT_KEY)]

    def add(self, responses: pa.Table) -> None:
        """Note the students of these responses."""
        self._tables.append(_each_once(responses.select(schemas.STUDENT_KEY)))
        if len(self._tables) > _MOST_HELD_TABLES:
            self._tables = [_each_once(pa.concat_tables(self._tables))]

    def are_ambiguous(self) -> bool:
        """Tell whether an id is spelt in two ways, or stands both with and without a school or wave."""
        students = _each_once(pa.concat_tables(self._tables))
        ids = students["student_id"].combine_chunks()
        is_unusual = ~_matches(ids, _PLAIN_ID)
        spellings = pa.array(list(map(normalise, ids.filter(is_unusual).to_pylist())), pa.string())
        folded = pc.replace_with_mask(pc.ascii_lower(ids), pa.array(is_unusual), spellings)
        if len(distinct([students["school"], students["wave"], folded], len(ids)).first_rows) < len(ids):
            return True
        stated = [students[role].combine_chunks().is_valid() for role in ("school", "wave")]
        return any(pc.is_in(ids.filter(pc.invert(has)), ids.filter(has)).true_count for has in stated)


def _each_once(table: pa.Table) -> pa.Table:
    return table.take(distinct(table.columns, len(table)).first_rows)


def _as_texts(batch: ColumnBatch) -> list[pa.Array] | None:
    """Return each column as text, or None where one is nested or binary."""
    try:
        return [column.cast(pa.string()).fill_null("") for column in batch.columns]
    except pa.ArrowException:
        return None


def _matches(texts: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def _among(texts: pa.Array, values: Collection[str]) -> Mask:
    return np.asarray(pc.is_in(texts, pa.array(list(values), pa.string())).to_numpy(zero_copy_only=False))
