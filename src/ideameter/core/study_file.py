"""This module parses a study file's YAML, and words its faults."""

import difflib
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from ideameter.core.errors import InputError
from ideameter.core.settings.section import Section


def parse_study(text: bytes, name: str) -> Any:
    """Return what a study file says, unchecked and with every value as text."""
    try:
        return yaml.load(text, _TextLoader) or {}
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"{name}: not valid YAML ({cause}). Correct it and save it as UTF-8.") from error


def study_error(error: ValidationError, study_type: type[Section], name: str) -> InputError:
    """Return the first fault of a study as one message, with the likeliest key where one is unknown."""
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"])) or "the top level"
    if problem["type"] != "extra_forbidden":
        return InputError(f"{name}, key {key}: {problem['msg']}. Correct its value.")
    known = _keys_beside(problem["loc"], study_type)
    close = difflib.get_close_matches(str(problem["loc"][-1]), known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."
    return InputError(f"{name}: unknown key {key}. {remedy}")


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as text for the model to convert, so `007` and the language `no` survive."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"the key {key.value} stands twice, at line {key.start_mark.line + 1}")
            seen.add(str(key.value))
        mapping = super().construct_mapping(node, deep)
        return mapping | {key.value: None for key, value in node.value if _is_unset(value)}


def _is_unset(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in ("", "null", "~")


def _keys_beside(path: tuple[int | str, ...], section: Any) -> list[str]:
    """Return the keys that may stand where the path ends."""
    for step in path[:-1]:
        fields = getattr(section, "model_fields", None)
        members = [member for member in get_args(section) if member is not ...]
        section = fields[step].annotation if fields else members[-1]
    return list(section.model_fields)
