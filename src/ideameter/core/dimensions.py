"""A dimension is something that raters judge in an idea: originality, and perhaps usefulness or plausibility."""

import re
import unicodedata
from collections.abc import Sequence

from ideameter.core.errors import InputError

ORIGINALITY = "originality"

#: Short enough that `rated_NAME_mean` with a wave's name still names an SPSS variable.
_NAME = re.compile(r"[^\W\d_][^\W_]*(_[^\W_]+)*")
_LONGEST = 30
#: Endings of the columns that a dimension has, such as `rated_z`, `rated_NAME_low` and `NAME_se`.
_ENDINGS = ("z", "low", "high", "mean", "top2", "percentile", "note", "source", "se", "n_ratings")
#: The other columns of a rater's sheet and of a fit's scores, beside which a dimension has its own.
_TAKEN = re.compile(
    r"(student|idea)_id|idea_code|school|wave|item|prompt|response|text|form|language|grade|gender|modality"
    r"|score|rating|rater|dimension|source_row|split|category|file"
)


def dimension_name(text: str) -> str:
    """Return a dimension's name as columns spell it: `Scientific value` is `scientific_value`.

    Raises InputError for a name that no column can have, or that another column has.
    """
    name = re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", text).strip().lower())
    if not _NAME.fullmatch(name) or len(name) > _LONGEST:
        raise InputError(
            f"{text[:60]!r} cannot name a dimension, since it becomes part of column names. Use up to "
            f"{_LONGEST} letters, digits and underscores, with a letter first, as in usefulness."
        )
    if _TAKEN.fullmatch(name) or f"_{name}".endswith(tuple(f"_{ending}" for ending in _ENDINGS)):
        raise InputError(
            f"{text!r} cannot name a dimension, since its columns would clash with others. Choose a name such as "
            f"usefulness, which does not end in {', '.join(_ENDINGS)} and is no column of the input."
        )
    return name


def dimension_names(given: str | Sequence[str]) -> list[str]:
    """Return each dimension once, from names that may be joined by commas."""
    texts = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(dimension_name(name) for text in texts for name in text.split(",")))
