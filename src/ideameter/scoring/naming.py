"""Readable names for learned concepts and categories."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ideameter.records.text import UNSPACED

#: The category of ideas that are near no other.
OTHER = "other"

_LONGEST_NAME, _LONGEST_CATEGORY = 80, 50
_WORD = re.compile(r"\w{3,}")
_KEYWORDS = 3
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Function words of English and German say nothing about a category, however typical of it they are.
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """the and for are was were has have had not but with that this these those they them their there then
        than you your what which who why how when where does did can could would should will may might from
        into out its his her our any some more because about being been also one other another use used using
        make see like get put
        der die das den dem des ein eine einen einem einer und oder ist sind war wird werden hat haben nicht
        mit für von aus auf als bei zum zur man sie ich wir wie was wer warum weil dass mehr gibt dort kann
        können sich auch noch vielleicht""",
    )
)


def concept_name(texts: Sequence[str], typicality: Sequence[float]) -> str:
    """The member that is most like the others, with a mild preference for short ones."""
    best = max(zip(texts, typicality, strict=True), key=lambda pair: pair[1] - 0.1 * math.log(len(pair[0])))
    return shortened(best[0])


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_NAME else f"{line[: _LONGEST_NAME - 1].rstrip()}…"


def category_names(categories: Sequence[Sequence[str]], concepts: Sequence[Sequence[str]]) -> list[str]:
    """Names from each category's normalised texts and its concepts' names, largest first.

    Short answers name a category best themselves; long ones give the words that set it apart from the rest.
    """
    counts = [Counter(word for text in texts for word in set(_WORD.findall(text))) for texts in categories]
    overall = Counter(word for count in counts for word in count.elements())
    names = []
    for count, own in zip(counts, concepts, strict=True):
        largest = " / ".join(own[:2])
        needs_keywords = len(largest) > _LONGEST_CATEGORY and not _UNSPACED.search(largest)
        names.append((needs_keywords and ", ".join(_keywords(count, overall))) or shortened(largest))
    return names


def _keywords(inside: Counter[str], overall: Counter[str]) -> list[str]:
    chosen: list[str] = []
    # Frequent inside the category, and seldom elsewhere.
    for word in sorted(inside, key=lambda word: (-(inside[word] ** 2) / overall[word], word)):
        same_stem = any(word.startswith(other[:4]) or other.startswith(word[:4]) for other in chosen)
        if word not in _FUNCTION_WORDS and not same_stem:
            chosen.append(word)
        if len(chosen) == _KEYWORDS:
            break
    return chosen


def made_unique(names: Sequence[str]) -> list[str]:
    """Numbers repeated names, since an edited codebook tells concepts apart by name alone."""
    taken: set[str] = set()
    unique = []
    for name in names:
        candidate, number = name, 1
        while folded(candidate) in taken:
            number += 1
            candidate = f"{name} ({number})"
        taken.add(folded(candidate))
        unique.append(candidate)
    return unique


def folded(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(name.split()).casefold()
