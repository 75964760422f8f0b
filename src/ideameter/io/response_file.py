"""This module reads one input as a stream of responses, and counts what becomes of its rows."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.study import Study
from ideameter.core.tables import rechunked, table_of
from ideameter.core.text import normalise
from ideameter.io.by_column import ColumnReader, StudentKeys
from ideameter.io.grid import Grid, open_grid
from ideameter.io.surveys.garbled import GarbledAnswers
from ideameter.io.surveys.layout import TableLayout
from ideameter.io.surveys.plausibility import Doubts
from ideameter.io.surveys.rows import RowReader
from ideameter.io.surveys.study_drafts import InputProblem, problems_of, refusal

BATCH_ROWS = 8192
_MISSING_CODE = re.compile(r"NA|NaN|-\d{1,3}|9{2,3}")
_MANY_CODES, _MANY_CODES_SHARE = 5, 0.05
_MOST_FAULTY_ROWS = 1000


@dataclass
class Tally:
    """This counts what became of the rows below a file's header. It is complete once all batches are read."""

    rows: int = 0
    rows_used: int = 0
    rows_left_out: Counter[str] = field(default_factory=Counter)
    responses: int = 0
    #: The items for which some row comes from a sheet.
    on_paper: set[str] = field(default_factory=set)
    #: How items, schools, waves and forms are spelt, and the first row of each: by role and normalised label.
    spellings: dict[tuple[str, ...], tuple[str, int]] = field(default_factory=dict)
    #: The ids of the file's first students.
    first_ids: set[str] = field(default_factory=set)
    #: What is odd about the rows.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ResponseFile:
    """This describes one input. It holds no data, so it can be sent to a worker."""

    source: str
    location: StoragePath
    study: Study
    layout: TableLayout
    #: The file's format and column names, for people.
    format: str
    header: list[str]
    #: Which sheet of a workbook this is.
    sheet: str | None = None
    #: The row groups of a Parquet input, in pieces that jobs can read side by side.
    pieces: tuple[range, ...] = ()

    def batches(self, tally: Tally | None = None) -> Iterator[pa.RecordBatch]:
        """Yield the responses in batches, and count what becomes of each row."""
        grid = open_grid(self.location, self.study, self.source, self.sheet, quiet=True)
        if grid.table.batches and RowReader(grid, self.layout, self.study).has_simple_rows:
            for table in rechunked(self._by_column(grid, tally or Tally()), BATCH_ROWS):
                yield from table.to_batches()
            return
        responses = self._responses(grid, tally or Tally())
        while batch := list(islice(responses, BATCH_ROWS)):
            yield from table_of(batch, schemas.RESPONSES).to_batches()

    def keeping(self, names: Collection[str]) -> "ResponseFile":
        """Return the file with only these kept columns, so that no other value is stored."""
        kept = {name: columns for name, columns in self.layout.kept.items() if name in names}
        return replace(self, layout=replace(self.layout, kept=kept))

    def read_piece(self, row_groups: range) -> Iterator[pa.Table]:
        """Yield the responses in one of the `pieces`. Only `batches` checks the file as a whole."""
        grid = open_grid(self.location, self.study, self.source, quiet=True)
        reader = RowReader(grid, self.layout, self.study)

        def read_row(number: int, cells: list[str]) -> list[Row]:
            outcome = reader.read(number, cells)
            return [] if isinstance(outcome, str) else outcome

        assert grid.table.batches
        yield from map(ColumnReader(grid, self.layout, reader, read_row).read, grid.table.batches(row_groups))

    def _by_column(self, grid: Grid, tally: Tally) -> Iterator[pa.Table]:
        """Do what `_responses` does, and leave it to that to name and count any faulty rows."""
        reader, doubts = RowReader(grid, self.layout, self.study), Doubts(grid, self.layout, self.study)

        def read_row(number: int, cells: list[str]) -> list[Row]:
            outcome = reader.read(number, cells)
            if isinstance(outcome, str):
                tally.rows_left_out[outcome] += 1
                return []
            doubts.watch(cells, outcome)
            return outcome

        columns, students = ColumnReader(grid, self.layout, reader, read_row), StudentKeys()
        assert grid.table.batches
        try:
            for batch in grid.table.batches(range(len(grid.table.row_groups))):
                for responses in columns.read_for(doubts, batch):
                    students.add(responses)
                    tally.responses += len(responses)
                    tally.rows_used += len(responses["source_row"].unique())
                    yield responses
        except InputError:
            deque(self._responses(grid, Tally()), 0)
            raise
        if students.are_ambiguous():
            deque(self._responses(grid, Tally()), 0)
        if empty := columns.last_filled - tally.rows_used - tally.rows_left_out.total():
            tally.rows_left_out["empty row"] += empty
        if problems := list(doubts.problems()):
            raise refusal(problems, self.study)
        self._complete(tally, reader, doubts, grid.notes + list(doubts.notes()))

    def _responses(self, grid: Grid, tally: Tally) -> Iterator[Row]:
        """Yield responses up to the first faulty row. Later rows are only searched for further problems."""
        reader, doubts = RowReader(grid, self.layout, self.study), Doubts(grid, self.layout, self.study)
        faults: dict[Hashable, list[InputProblem]] = defaultdict(list)
        marked: Counter[str] = Counter()
        first_marked: dict[str, int] = {}
        guessed = grid.table.guessed_encoding
        garbled = GarbledAnswers(self.source, guessed or "")
        try:
            for number, cells in grid.rows(tally.rows_left_out):
                try:
                    outcome = reader.read(number, cells)
                except InputProblem as problem:
                    faults[problem.kind].append(problem.with_traceback(None))
                    if sum(map(len, faults.values())) >= _MOST_FAULTY_ROWS:
                        break
                    continue
                if isinstance(outcome, str):
                    tally.rows_left_out[outcome] += 1
                    continue
                tally.rows_used += 1
                tally.responses += len(outcome)
                doubts.watch(cells, outcome)
                if outcome[0]["status"]:
                    tally.on_paper.add(outcome[0]["item"])
                for response in outcome if self.layout.items else ():
                    if _MISSING_CODE.fullmatch(response["response"]):
                        marked[response["response"]] += 1
                        first_marked.setdefault(response["response"], number)
                for response in outcome if guessed else ():
                    garbled.watch(number, response["response"])
                if not faults:
                    yield from outcome
        except InputError as error:
            if not faults:
                raise
            faults[None] += problems_of(error)
        problems = [_with_count(same) for same in faults.values()]
        problems += [problem for problem in doubts.problems() if problem.kind not in faults]
        problems += self._missing_codes(marked, first_marked, tally) + garbled.problems()
        if problems:
            raise refusal(problems, self.study)
        self._complete(tally, reader, doubts, [*grid.notes, *doubts.notes(), *garbled.notes()])

    def _complete(self, tally: Tally, reader: RowReader, doubts: Doubts, notes: list[str]) -> None:
        tally.rows = tally.rows_used + tally.rows_left_out.total()
        tally.first_ids, tally.notes = doubts.student_ids, notes
        labels = [*self.layout.labels.items(), *(("item", item) for item in self.layout.items)]
        labels += [("wave", wave) for wave in self.layout.waves]
        tally.spellings = reader.ambiguity.spellings | {
            (role, normalise(label)): (label, 1) for role, label in labels
        }

    def _missing_codes(self, marked: Counter[str], rows: dict[str, int], tally: Tally) -> list[InputProblem]:
        """Read as answers, R's NA or a -99 in a wide file would score 0 on items that were never given."""
        if "missing" in self.study.reading.model_fields_set:
            return []
        return [
            InputProblem(
                f"{self.source}, row {rows[code]}: {code} stands in {count:,} answer cells, and may mark "
                f"empty ones. If so, put `reading: {{missing: [{code}]}}` in a study file; if students typed "
                "it, `reading: {missing: []}`.",
                {"reading": {"missing": [code]}},
            )
            for code, count in marked.items()
            if count >= max(_MANY_CODES, _MANY_CODES_SHARE * tally.responses)
        ]


def _with_count(same: list[InputProblem]) -> InputProblem:
    """Return the first of several faults of one kind."""
    first, more = same[0], len(same) - 1
    count = f" At least {more:,} more {'row has' if more == 1 else 'rows have'} this fault." if more else ""
    return InputProblem(f"{first}{count}", first.mend, first.kind)
