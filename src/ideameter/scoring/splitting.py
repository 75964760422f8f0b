"""Splitting a response into its ideas."""

import re

_SEPARATOR = re.compile(r"[\r\n；┋]")
_MARKER = re.compile(r"^(?:\(?\d{1,2}[.)]\s|[-*•]\s)")


def split_ideas(response: str) -> list[str]:
    """The ideas in a response, in order and without list markers. A blank response has none."""
    ideas = (_MARKER.sub("", part.strip()).strip() for part in _SEPARATOR.split(response))
    return [idea for idea in ideas if idea]
