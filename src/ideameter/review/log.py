"""`RUN/review/decisions.jsonl`: a line a decision, only ever appended.

Nothing can make people's decisions again, so each line also goes to a copy, which mends a log that is lost or cut.
"""

import logging
import os
from pathlib import Path

from ideameter.core.errors import InputError
from ideameter.core.manifest import ReviewRecord
from ideameter.core.storage import StoragePath
from ideameter.review.decisions import Decision, standing
from ideameter.review.json_lines import as_line, as_log, parse_log

REVIEW = "review"
LOG, COPY = f"{REVIEW}/decisions.jsonl", f"{REVIEW}/decisions.copy.jsonl"
_logger = logging.getLogger(__name__)


def read_log(run: StoragePath) -> list[Decision]:
    """Return a run's decisions. A last line that a crash cut short was never confirmed, and is passed over."""
    return parse_log(_whole_lines(run), Decision, run / LOG, "the log is damaged. Restore it from a copy.")


def applied_decisions(run: StoragePath, record: ReviewRecord) -> list[Decision]:
    """Return the decisions that the run's scores take in. Raises `InputError` where the log has lost some."""
    applied = [decision for decision in read_log(run) if decision.number <= record.applied]
    # Forgetting a student takes lines out of the log.
    lacks_lines = not record.forgotten and len(applied) < record.applied
    if lacks_lines or len(standing(applied)) != record.decisions:
        raise InputError(
            f"{run / LOG}: the log is missing or cut short, and lacks decisions that the scores take in. Restore "
            "it from a copy. Until then the scores can be read and reported, but not changed."
        )
    return applied


def needs_mending(run: StoragePath) -> bool:
    """Tell whether the log or its copy lacks a line that the other has."""
    content = _whole_lines(run)
    return not all(_content(run / name).startswith(content) for name in (LOG, COPY))


def mend(run: StoragePath) -> None:
    """Complete the log from its copy, or the copy from the log."""
    content = _whole_lines(run)
    for name in (LOG, COPY):
        if not _content(run / name).startswith(content):
            (run / name).write_bytes(content)
            if name == LOG:
                _logger.warning("%s was missing or cut short, and is restored from its copy.", run / LOG)


def append(run: StoragePath, *decisions: Decision) -> None:
    """Add decisions to the log and its copy. They are stored for good when this returns."""
    content = (_whole_lines(run) or as_log([])) + b"".join(map(as_line, decisions))
    if run.is_local:
        _append_on_disk(run, content)
        return
    # An object store cannot append, so both are rewritten. The fuller goes last, so that one is always whole.
    for file in sorted((run / LOG, run / COPY), key=lambda file: file.size() if file.exists() else 0):
        file.write_bytes(content)


def _append_on_disk(run: StoragePath, content: bytes) -> None:
    """Add what each file lacks of `content`, and wait for the disk, which `pyarrow.fs` cannot do."""
    try:
        Path(run.path, REVIEW).mkdir(exist_ok=True)
        # Both are opened first, so that a decision that is refused stands in neither.
        with Path(run.path, LOG).open("a+b") as log, Path(run.path, COPY).open("a+b") as copy:
            for file in (log, copy):
                file.seek(0)
                kept = _without_last_part(file.read())
                end = file.truncate(len(kept) if content.startswith(kept) else 0)
                file.write(content[end:])
                file.flush()
                os.fsync(file.fileno())
    except PermissionError as error:
        raise InputError(
            f"{error.filename}: cannot write this decision. If the file is open in another program, close it and "
            "decide again. No earlier decision is lost."
        ) from error


def _whole_lines(run: StoragePath) -> bytes:
    """Return the log's lines, or the copy's where the log is only the start of those."""
    log, copy = _content(run / LOG), _content(run / COPY)
    return _without_last_part(copy if copy.startswith(log) else log)


def _without_last_part(content: bytes) -> bytes:
    return content[: content.rfind(b"\n") + 1]


def _content(file: StoragePath) -> bytes:
    return file.read_bytes() if file.exists() else b""
