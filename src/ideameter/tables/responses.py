"""Input files as streams of responses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.storage import Location, Place
from ideameter.records.study import Study
from ideameter.tables.columns import find_columns
from ideameter.tables.grid import read_grid


@dataclass
class Tally:
    rows: int = 0
    rows_used: int = 0
    rows_left_out: Counter[str] = field(default_factory=Counter)
    responses: int = 0


@dataclass(frozen=True)
class ResponseFile:
    source: str
    location: Location
    study: Study

    def batches(self, tally: Tally | None = None) -> Iterator[pa.RecordBatch]:
        tally = tally or Tally()
        grid = read_grid(self.location)
        roles = find_columns(grid, self.study.columns)
        rows = [
            {role: cells[index] for role, index in roles.items()}
            | {"source": self.source, "source_row": number}
            for number, cells in grid.rows()
        ]
        tally.rows = tally.rows_used = tally.responses = len(rows)
        yield pa.RecordBatch.from_pylist(rows, schemas.RESPONSES)


def open_inputs(places: Sequence[Place], study: Study) -> list[ResponseFile]:
    return [ResponseFile(location.name, location, study) for location in map(Location.of, places)]
