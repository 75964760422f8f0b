"""The form of a run's logs: a line with the format's version, and then a line of JSON for each entry."""

import json
from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel

from ideameter.core.errors import InputError
from ideameter.core.storage import StoragePath

_VERSION = 1

Entry = TypeVar("Entry", bound=BaseModel)


def parse_log(content: bytes, entry_type: type[Entry], file: StoragePath, if_damaged: str) -> list[Entry]:
    """Return the entries in a log's whole lines. `if_damaged` is the message for a line that is none."""
    entries = []
    for number, line in enumerate(content.split(b"\n")[:-1], 1):
        try:
            if number > 1:
                entries.append(entry_type.model_validate_json(line))
            elif json.loads(line)["format_version"] > _VERSION:
                raise InputError(f"{file}: a newer ideameter wrote this. Upgrade ideameter to open it.")
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{file}, line {number}: {if_damaged}") from None
    return entries


def as_log(entries: Iterable[BaseModel]) -> bytes:
    """Return the content of a log that holds these entries."""
    return json.dumps({"format_version": _VERSION}).encode() + b"\n" + b"".join(map(as_line, entries))


def as_line(entry: BaseModel) -> bytes:
    """Return one entry's line."""
    return entry.model_dump_json(exclude_none=True).encode() + b"\n"
