"""What `forget` does to the pages of a run: their lists, read ideas and pictures."""

from collections import Counter
from collections.abc import Collection

import pyarrow as pa

from ideameter.core import schemas
from ideameter.core.integrity import Part, shard_files
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row, StudentKey
from ideameter.core.study import Study
from ideameter.io.csv_writer import write_csv
from ideameter.io.files import PAGE_LIST, READ_IDEAS
from ideameter.io.grid import open_grid
from ideameter.io.surveys.columns import clean_label
from ideameter.jobs.folder import file_names
from ideameter.pipeline.folder import SHEETS
from ideameter.pipeline.run import PAGE_FAULTS, Run
from ideameter.sheets.batch.card import ReadingCard
from ideameter.sheets.batch.notes import fault_notes


class PageRedaction:
    """Writes the lists without the student into `draft`, and names the pictures to delete."""

    def __init__(
        self, run: Run, keys: Collection[StudentKey], draft: StoragePath, images: set[str | None]
    ) -> None:
        self._run, self._keys, self._draft = run, keys, draft
        self.pictures = {image for image in images if image}
        #: The names of scans that hold the student's pages, and of those that hold anybody else's.
        self.own_sources: set[str] = set()
        self.other_sources: set[str] = set()
        #: The run's pages without the student's, by status.
        self.pages = Counter(run.manifest.counts.pages)
        #: Of the rewritten files that are among the run's inputs.
        self.hashes: dict[str, str] = {}
        #: The pages that went to no student. Any of them may be this one's.
        self.unknown_pages = 0
        faults = Counter(dict.fromkeys(schemas.PAGE_FAULTS, 0))
        for file in shard_files(run.folder / PAGE_FAULTS):
            kept = [row for row in file.read_table().to_pylist() if not self._is_theirs(row)]
            (draft / PAGE_FAULTS / file.name).write_table(pa.Table.from_pylist(kept, schemas.FAULTY_PAGES))
            faults.update(row["status"] for row in kept)
            self.unknown_pages += sum(not row["student_id"] for row in kept)
        if file_names(run.folder / SHEETS) and run.manifest.scans:
            # The lists say which pictures are the student's.
            run.require(Part.READING)
        if (run.folder / SHEETS / ReadingCard.file_name).exists():
            self._rewrite_reading()
        self.pages = +Counter({**self.pages, **faults})

    def _rewrite_reading(self) -> None:
        (ideas, _), (pages, other_pages) = self._rewrite(READ_IDEAS), self._rewrite(PAGE_LIST)
        self.hashes[f"{SHEETS}/{READ_IDEAS}"] = (self._draft / SHEETS / READ_IDEAS).sha256()
        statuses = Counter(page["status"] for page in pages)
        self.pages -= statuses
        self.pictures |= {f"{SHEETS}/{row['image']}" for row in (*ideas, *pages) if row.get("image")}
        card = ReadingCard.load(self._run.folder / SHEETS)
        counts = {
            "pages": dict(Counter(card.pages) - statuses),
            "ideas": dict(Counter(card.ideas) - Counter(idea["status"] for idea in ideas)),
            "flagged": card.flagged
            - sum(idea["status"] == "ok" and bool(idea["review_reason"]) for idea in ideas),
        }
        # Advice that was stored without its sources may name the student, so it goes too.
        advice = [note for note in card.typed_advice if self.own_sources.isdisjoint(note.sources)]
        notes = {
            "notes": fault_notes(other_pages),
            "advice": [note.text for note in advice],
            "typed_advice": advice,
        }
        card.model_copy(update=counts | notes).save(self._draft / SHEETS)

    def _rewrite(self, name: str) -> tuple[list[Row], list[Row]]:
        """Return the student's rows and the others. Theirs are left empty, as ideas are traced by row number."""
        grid = open_grid(self._run.folder / SHEETS / name, Study())
        rows: list[Row] = []
        theirs: list[Row] = []
        for number, cells in grid.rows():
            row = dict(zip(grid.header, cells, strict=True))
            rows += [{}] * (number - 2 - len(rows))
            (theirs if self._is_theirs(row) else rows).append(row)
        write_csv(
            self._draft / SHEETS / name,
            pa.Table.from_pylist(rows, pa.schema((column, pa.string()) for column in grid.header)),
        )
        return theirs, rows

    def _is_theirs(self, row: Row) -> bool:
        defaults = self._run.manifest.settings.defaults
        key = tuple(
            clean_label(role, row.get(role) or getattr(defaults, role, None) or "")
            for role in schemas.STUDENT_KEY
        )
        if row.get("source"):
            (self.own_sources if key in self._keys else self.other_sources).add(row["source"])
        return key in self._keys
