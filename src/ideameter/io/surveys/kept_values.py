"""This module judges whether a column such as `class` or `condition` holds what its name promises.

Values that prove nothing are kept from a column with a usual name, and are answers in a question. So
`are_names_or_answers` and `are_surely_groups` each ask for proof, and neither is the other's opposite.
"""

import re
from collections.abc import Sequence

from ideameter.io.numbers import is_wordy
from ideameter.io.surveys.kept_names import usual_name
from ideameter.io.surveys.personal_columns import is_address, is_full_name

_DATE = re.compile(r"\b\d\d?[-/.]\d\d?[-/.]\d{2,4}\b|\b\d{4}[-/.年]\d\d?[-/.月]\d")
_PHONE = re.compile(r"\+\d[\d ()/-]{7,}|0\d{2,4}[ /-][\d -]{6,}|1[3-9]\d{9}")
#: A year of birth, or a date as a spreadsheet's number.
_NO_AGE = re.compile(r"(?<![\d.,])\d{4}")
_SENTENCE = re.compile(r"(\S+\s+){3}\S|[一-鿿]{8}")
_TEACHER = re.compile(r"(mr|mrs|ms|miss|dr|herr|frau)\.? \w.*|\w{1,3}老[师師]", re.IGNORECASE)
_FEWEST_TO_JUDGE = 6
_DESIGN_WORD = re.compile(
    r"control|treat|experiment|intervention|placebo|wait|group|class|condition|kontroll|gruppe|klasse|[组組班]",
    re.IGNORECASE,
)


def is_private(name: str, value: str) -> bool:
    """Tell whether a value under a usual name is a date, an address or a telephone number."""
    is_date = _DATE.search(value) or (usual_name(name) == "age" and _NO_AGE.search(value))
    return bool(is_date or _PHONE.fullmatch(value) or is_address(value))


def are_names_or_answers(values: Sequence[str]) -> bool:
    """Tell whether values, one for each person, are people's names or own words, and not those of groups."""
    others = {value for value in values if not _DESIGN_WORD.search(value)}
    if any(map(_TEACHER.fullmatch, values)) or 2 * sum(map(is_full_name, others)) > len(values):
        return True
    words = {value for value in others if not re.search(r"\d", value)}
    # A sentence that only its writer gave is an answer, even with a number or the word "class" in it.
    words |= set(filter(_SENTENCE.search, values))
    return len(values) >= _FEWEST_TO_JUDGE and len(words) > 0.75 * len(values) and is_wordy(words)


def are_surely_groups(heading: str, cells: Sequence[str]) -> bool:
    """Tell whether a column such as `condition_1` holds the names of groups, and so is no item."""
    are_few = len(set(cells)) <= min(7, len(cells) / 2)
    return bool(usual_name(heading)) and (are_few or all(map(_DESIGN_WORD.search, cells)))
