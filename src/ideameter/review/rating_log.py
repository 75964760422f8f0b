"""`RUN/review/ratings.jsonl`: a line for each rating that was given on the app's page, only ever appended."""

import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import BaseModel

from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath

RATINGS_LOG = "review/ratings.jsonl"
#: The tables and models that are made from the log. They hold students' words, and can be made again.
LEARNING = "review/learning"
#: In the folder of each round of learning: the table that its model is trained on, and that model.
ROUND_TABLE, ROUND_MODEL = "train.csv", "model"
_VERSION = 1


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
    file, entries = run / RATINGS_LOG, []
    for number, line in enumerate(file.read_bytes().split(b"\n")[:-1] if file.exists() else [], 1):
        try:
            if number > 1:
                entries.append(Entry.model_validate_json(line))
            elif json.loads(line)["format_version"] > _VERSION:
                raise InputError(f"{file}: a newer ideameter wrote this. Upgrade ideameter to open it.")
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{file}, line {number}: the ratings are damaged. Restore them from a copy, or delete that line."
            ) from None
    return entries


def append_entry(run: StoragePath, entry: Entry) -> None:
    """Add an entry to the log of a run on a disk. It is stored for good when this returns."""
    path = Path(run.path, RATINGS_LOG)
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            whole = file.truncate(file.read().rfind(b"\n") + 1)
            file.write(_line(entry) if whole else as_ratings_log([entry]))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"{path}: cannot store this rating ({error.strerror}). Make room on the disk, or close any program "
            "that has the file open, and rate again. No earlier rating is lost."
        ) from error


def as_ratings_log(entries: Iterable[Entry]) -> bytes:
    """Return the content of a log that holds these entries."""
    return json.dumps({"format_version": _VERSION}).encode() + b"\n" + b"".join(map(_line, entries))


def standing_entries(entries: Collection[Entry]) -> list[Entry]:
    """Return the ratings and skips that were not taken back."""
    taken = {entry.takes_back for entry in entries}
    return [entry for entry in entries if entry.takes_back is None and entry.number not in taken]


def _line(entry: Entry) -> bytes:
    return entry.model_dump_json(exclude_none=True).encode() + b"\n"
