"""Any supported file as a header and rows of text cells."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass

from ideameter.records.storage import Location, Place
from ideameter.records.study import Reading


@dataclass(frozen=True)
class Grid:
    location: Location
    source: str
    header: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        records = enumerate(_records(self.location), 1)
        next(records)
        yield from records

    def cell_name(self, row: int, column: int) -> str:
        return f"{chr(65 + column)}{row}"


def read_grid(place: Place, reading: Reading = Reading()) -> Grid:
    location = Location.of(place)
    return Grid(location, location.name, next(_records(location)))


def _records(location: Location) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(location.read_bytes().decode("utf-8-sig"), newline=""))
