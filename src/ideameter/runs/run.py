"""A finished run, as reports and users' programs read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.errors import InputError
from ideameter.records.manifest import CHANGING, Manifest
from ideameter.records.storage import Location, Place

Output = Literal["ideas", "item_scores", "student_scores"]
PAGE_FAULTS = "page_faults"


@dataclass(frozen=True)
class Run:
    folder: Location
    manifest: Manifest

    @classmethod
    def open(cls, place: Place) -> "Run":
        folder = Location.of(place)
        manifest = Manifest.load(folder)
        if (folder / CHANGING / Manifest.file_name).exists():
            raise InputError(
                f"{folder}: this run's files are being replaced. If that was interrupted, finish it with "
                "`ideameter review RUN --apply`."
            )
        return cls(folder, manifest)

    def shards(self, output: Output, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """One table a shard. All of a student's rows are in one shard, the same one for each output."""
        for file in (self.folder / output).files():
            if file.name.startswith("part-"):
                yield file.read_table(columns)

    def table(self, output: Output, columns: list[str] | None = None) -> pa.Table:
        """A whole output in memory; `shards` suits large cohorts."""
        return pa.concat_tables(self.shards(output, columns))

    def page_faults(self) -> pa.Table:
        """The pages of paper sheets that are missing, failed, unknown or doubled."""
        parts = [file.read_table() for file in (self.folder / PAGE_FAULTS).files()]
        return pa.concat_tables([schemas.FAULTY_PAGES.empty_table(), *parts])

    def image(self, path: str) -> Location:
        """The picture of the page that an idea's `image` names."""
        return self.folder / path

    def concepts(self) -> pa.Table:
        """The norms' concepts with their frequencies."""
        return (self.folder / "norms" / "concepts.parquet").read_table()
