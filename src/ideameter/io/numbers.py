"""This module reads numbers as people type them, and tells them from words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from statistics import fmean

from ideameter.io.missing import is_missing

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
#: A decimal number, a date or a time.
MEASURED = re.compile(r"-?\d+[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b.*|\d\d?:\d\d.*")
_WORD = re.compile(r"[^\W\d_]{2}|[\u4e00-\u9fff]")


def parse_number(cell: str) -> float | None:
    """Return a finite number, or None for a missing one. Anything else raises ValueError.

    A comma is a decimal comma: ratings and scores are too small for thousands separators.
    """
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
    if is_missing(text) or text == "none":
        return None
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{cell!r} is not a number")
    return float(text.replace(",", "."))


@lru_cache(4096)
def number_or_none(cell: str) -> float | None:
    """Return a cell's number, or None for any other content."""
    try:
        return parse_number(cell)
    except ValueError:
        return None


def is_wordy(cells: Iterable[str]) -> bool:
    """Tell whether most cells hold words, and not numbers or dates."""
    return fmean([bool(_WORD.search(cell)) and not MEASURED.fullmatch(cell) for cell in cells] or [0]) > 0.5
