"""`RUN/review/ratings.jsonl`: a line for each rating that was given on the app's page, only ever appended."""

import os
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel

from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath
from ideameter.review.json_lines import as_line, as_log, parse_log

RATINGS_LOG = "review/ratings.jsonl"
#: The tables and models that are made from the log. They hold students' words, and can be made again.
LEARNING = "review/learning"
#: In the folder of each round of learning: the table that its model is trained on, and that model.
ROUND_TABLE, ROUND_MODEL = "train.csv", "model"


class RatedIdea(BaseModel, frozen=True):
    """Holds what a rater was shown. It names no student."""

    #: The `idea_code`, which equal texts of an item share.
    code: str
    item: str
    language: str | None = None
    text: str | None = None
    #: The `idea_id` of a drawing, which is shown in place of a text.
    drawing: str | None = None


class Entry(BaseModel, frozen=True):
    """This is one rater's rating of an idea, a skip, or the taking back of either."""

    number: int
    when: str
    rater: str
    dimension: str
    idea: RatedIdea
    #: None where the rater skipped the idea.
    rating: int | None = None
    takes_back: int | None = None


def read_entries(run: StoragePath) -> list[Entry]:
    """Return a run's entries. A last line that a crash cut short was never confirmed, and is passed over."""
    file = run / RATINGS_LOG
    if_damaged = "the ratings are damaged. Restore them from a copy, or delete that line."
    return parse_log(file.read_bytes(), Entry, file, if_damaged) if file.exists() else []


def append_entry(run: StoragePath, entry: Entry) -> None:
    """Add an entry to the log of a run on a disk. It is stored for good when this returns."""
    path = Path(run.path, RATINGS_LOG)
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            whole = file.truncate(file.read().rfind(b"\n") + 1)
            file.write(as_line(entry) if whole else as_log([entry]))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"{path}: cannot store this rating ({error.strerror}). Make room on the disk, or close any program "
            "that has the file open, and rate again. No earlier rating is lost."
        ) from error


def standing_entries(entries: Collection[Entry]) -> list[Entry]:
    """Return the ratings and skips that were not taken back."""
    taken = {entry.takes_back for entry in entries}
    return [entry for entry in entries if entry.takes_back is None and entry.number not in taken]
