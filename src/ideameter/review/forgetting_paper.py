"""What `forget` does to the pages of a run: their lists, read ideas and pictures."""

from collections import Counter

import pyarrow as pa

from ideameter.records import schemas
from ideameter.records.storage import Location
from ideameter.records.students import Row, StudentKey
from ideameter.records.study import Study
from ideameter.runs.folder import SHEETS
from ideameter.runs.run import PAGE_FAULTS, Run
from ideameter.sheets.batch.card import ReadingCard
from ideameter.tables.columns import clean_label
from ideameter.tables.csv_output import write_csv
from ideameter.tables.files import PAGE_LIST, READ_IDEAS
from ideameter.tables.grid import open_grid


class Paper:
    """Writes the lists without the student into `draft`, and names the pictures to delete."""

    def __init__(self, run: Run, student: StudentKey, draft: Location, images: set[str | None]) -> None:
        self._run, self._student, self._draft = run, student, draft
        self.pictures = {image for image in images if image}
        #: The names of scans that hold the student's pages, and of those that hold anybody else's.
        self.own_sources: set[str] = set()
        self.other_sources: set[str] = set()
        #: Those of the student's pages.
        self.statuses: Counter[str] = Counter()
        #: Of the rewritten files that are among the run's inputs.
        self.hashes: dict[str, str] = {}
        self.unknown_pages = run.manifest.counts.pages.get("unknown", 0)
        for file in (run.folder / PAGE_FAULTS).files():
            kept = [row for row in file.read_table().to_pylist() if not self._is_theirs(row)]
            (draft / PAGE_FAULTS / file.name).write_table(pa.Table.from_pylist(kept, schemas.FAULTY_PAGES))
        if (run.folder / SHEETS / ReadingCard.file_name).exists():
            self._rewrite_reading()

    def _rewrite_reading(self) -> None:
        ideas, pages = self._rewrite(READ_IDEAS), self._rewrite(PAGE_LIST)
        self.hashes[f"{SHEETS}/{READ_IDEAS}"] = (self._draft / SHEETS / READ_IDEAS).sha256()
        self.statuses.update(page["status"] for page in pages)
        self.pictures |= {f"{SHEETS}/{row['image']}" for row in (*ideas, *pages) if row.get("image")}
        card = ReadingCard.load(self._run.folder / SHEETS)
        counts = {
            "pages": dict(Counter(card.pages) - self.statuses),
            "ideas": dict(Counter(card.ideas) - Counter(idea["status"] for idea in ideas)),
            "flagged": card.flagged
            - sum(idea["status"] == "ok" and bool(idea["review_reason"]) for idea in ideas),
        }
        # Both name students and files, and pages.csv says the same.
        card.model_copy(update=counts | {"notes": [], "advice": []}).save(self._draft / SHEETS)

    def _rewrite(self, name: str) -> list[Row]:
        """The student's rows. They are left empty, since ideas are traced to their row by its number."""
        grid = open_grid(self._run.folder / SHEETS / name, Study())
        rows: list[Row] = []
        theirs: list[Row] = []
        for number, cells in grid.rows():
            row = dict(zip(grid.header, cells, strict=True))
            rows += [{}] * (number - 2 - len(rows))
            (theirs if self._is_theirs(row) else rows).append(row)
        write_csv(
            self._draft / SHEETS / name,
            pa.Table.from_pylist(rows, pa.schema((own, pa.string()) for own in grid.header)),
        )
        return theirs

    def _is_theirs(self, row: Row) -> bool:
        defaults = self._run.manifest.settings.defaults
        key = tuple(
            clean_label(role, row.get(role) or getattr(defaults, role, None) or "")
            for role in schemas.STUDENT_KEY
        )
        if row.get("source"):
            (self.own_sources if key == self._student else self.other_sources).add(row["source"])
        return key == self._student
