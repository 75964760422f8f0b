"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterator
from typing import Any

from ideameter.records.errors import InputError
from ideameter.records.storage import Location
from ideameter.tables.cells import MAX_COLUMNS, Record, Table, cell_text, shown
from ideameter.tables.text_files import read_lines


def open_json_lines(file: Location, encoding: str) -> Table:
    # Writers leave out empty values, so any line may bring a new key.
    keys: dict[str, Any] = {}
    for _, values in _objects(file, encoding):
        keys |= values
        if len(keys) > MAX_COLUMNS:
            break
    header = list(keys)

    def records() -> Iterator[Record]:
        for number, values in _objects(file, encoding):
            yield number, [cell_text(values.get(key)) for key in header]

    return Table(f"JSON Lines in {encoding}", records, header)


def _objects(file: Location, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_doubles, parse_int=str, strict=False)
    for number, line in enumerate(read_lines(file, encoding), 1):
        if line.isspace() or not line:
            continue
        try:
            values = decoder.decode(line)
            if not isinstance(values, dict):
                raise ValueError("it is not an object")
            if "\\ud" in line.lower():
                json.dumps(values, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"{file}, line {number}: a text holds half a character, as when an emoji is cut. Delete it."
            ) from error
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{file}, line {number}: not valid JSON Lines ({getattr(error, 'msg', error)}). "
                'Put one whole object on each line, such as {"id": "1", "item": "a", "response": "b"}.'
            ) from error
        yield number, values


def _without_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if values.setdefault(key, value) != value:
            raise ValueError(f"the key {shown(key)} stands twice")
    return values
