"""What a folder of read sheets holds. Each page is stored as it is done, so nothing is read twice."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath
from ideameter.core.text import digest
from ideameter.io.files import PAGE_IMAGES, PAGE_LIST, READ_IDEAS, held_of, ink_of
from ideameter.jobs.folder import WORK, FolderKind
from ideameter.jobs.stats import StageStats
from ideameter.sheets.batch.card import ReadingCard
from ideameter.sheets.layout.codes import SheetId
from ideameter.sheets.reader import PageReading

READING = FolderKind(
    command="sheets read",
    card=ReadingCard,
    id_field="reading_id",
    other="reading of other scans or settings",
    outputs=(READ_IDEAS, PAGE_LIST, PAGE_IMAGES),
    old_marker=r"\.unfinished/\w+/README\.txt",
    old_work=(".unfinished",),
)


class ScanPage(NamedTuple):
    """One page of a scanned file."""

    source: str
    file: StoragePath
    #: From 1. A file that cannot be opened stands as its page 1.
    number: int

    @property
    def key(self) -> str:
        """Return a name for the page that hides its file's, which may hold a student's name."""
        return digest(self.source, self.number)[:20]

    @property
    def image(self) -> str:
        """Return the path of the page's picture in the folder."""
        return f"{PAGE_IMAGES}/{self.key}.jpg"

    def image_in(self, folder: StoragePath) -> str | None:
        """Return the path of the picture that a folder has of the page. A failed page has only a held one."""
        return next((name for name in (self.image, held_of(self.image)) if (folder / name).exists()), None)

    def as_batch(self) -> pa.Table:
        """Return the page as a batch of its own, so that an interruption costs no more than this page."""
        row = {"source": self.source, "number": self.number, "key": self.key, "image": self.image}
        return pa.Table.from_pylist([row])


@dataclass(frozen=True)
class PageStore:
    """Keeps each page's pictures in the output folder, and what was read from it in the work folder."""

    folder: StoragePath

    def save(self, shard: int, pages: pa.Table, stats: StageStats) -> StageStats:
        """Store a batch that `ReadStep` has read."""
        for page in pages.to_pylist():
            if page["picture"]:
                (self.folder / page["image"]).write_bytes(page["picture"])
            if page["ink"]:
                (self.folder / ink_of(page["image"])).write_bytes(page["ink"])
            if page["held"]:
                (self.folder / held_of(page["image"])).write_bytes(page["held"])
            (self.folder / WORK / f"{page['key']}.json").write_bytes(page["reading"].encode())
        return stats

    def load(self, page: ScanPage) -> PageReading:
        """Return what was read from a page, without its pictures."""
        content = (self.folder / WORK / f"{page.key}.json").read_json()
        return PageReading(**content | {"sheet": content["sheet"] and SheetId(*content["sheet"])})


def require_lists(folder: StoragePath) -> None:
    """Refuse a finished reading that has lost a list. People correct these, so only their loss can be told."""
    for file in (folder / READ_IDEAS, folder / PAGE_LIST):
        if not file.exists() or not file.size():
            raise InputError(
                f"{file}: this file is missing or empty. Restore it from a copy, or read the scans into a new "
                "folder."
            )
