"""`RUN/review/decisions.jsonl`: a line a decision, only ever appended."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from ideameter.records.errors import InputError
from ideameter.records.storage import Location
from ideameter.review.decisions import Decision

REVIEW = "review"
LOG = f"{REVIEW}/decisions.jsonl"
_VERSION = 1


def read_log(run: Location) -> list[Decision]:
    """A last line that a crash cut short was never confirmed to the reviewer, and is passed over."""
    file = run / LOG
    lines = file.read_bytes().split(b"\n")[:-1] if file.exists() else []
    decisions = []
    for number, line in enumerate(lines, 1):
        try:
            if number > 1:
                decisions.append(Decision.model_validate_json(line))
            elif json.loads(line)["format_version"] > _VERSION:
                raise InputError(f"{file}: a newer ideameter wrote this. Upgrade ideameter to open it.")
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{file}, line {number}: the log is damaged. Restore it from a copy.") from None
    return decisions


def append(run: Location, decision: Decision) -> None:
    """It is on the disk when this returns. `pyarrow.fs` cannot promise that, so the run must be local."""
    Path(run.path, REVIEW).mkdir(exist_ok=True)
    with Path(run.path, LOG).open("a+b") as file:
        if end := file.tell():
            file.seek(end - 1)
            if file.read(1) != b"\n":
                file.seek(0)
                end = file.truncate(file.read().rfind(b"\n") + 1)
        file.write(_line(decision) if end else as_log([decision]))
        file.flush()
        os.fsync(file.fileno())


def as_log(decisions: Iterable[Decision]) -> bytes:
    return json.dumps({"format_version": _VERSION}).encode() + b"\n" + b"".join(map(_line, decisions))


def _line(decision: Decision) -> bytes:
    return decision.model_dump_json(exclude_none=True).encode() + b"\n"
