"""Readable names for learned concepts and categories."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ideameter.records.text import UNSPACED
from ideameter.scoring.similarity import words

#: The category of ideas that are near no other.
OTHER = "other"

_LONGEST_NAME = 80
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


def category_names(categories: Sequence[Sequence[str]]) -> list[str]:
    """For each category's normalised texts, the few words that best set it apart from the rest."""
    counts = [Counter(word for text in texts for word in set(words(text))) for texts in categories]
    overall: Counter[str] = Counter()
    for count in counts:
        overall.update(count)
    return [
        ", ".join(_keywords(count, overall)) or shortened(texts[0])
        for count, texts in zip(counts, categories, strict=True)
    ]


def _keywords(inside: Counter[str], overall: Counter[str]) -> list[str]:
    chosen: list[str] = []
    # Frequent inside the category, and seldom elsewhere.
    for word in sorted(inside, key=lambda word: (-(inside[word] ** 2) / overall[word], word)):
        says_something = _UNSPACED.match(word) or (len(word) > 2 and word not in _FUNCTION_WORDS)
        if says_something and not any(_overlap(word, other) for other in chosen):
            chosen.append(word)
        if len(chosen) == _KEYWORDS:
            break
    return chosen


def _overlap(word: str, other: str) -> bool:
    if _UNSPACED.match(word):
        return not set(word).isdisjoint(other)
    return word.startswith(other[:4]) or other.startswith(word[:4])


def made_unique(names: Sequence[str]) -> list[str]:
    """Numbers repeated names, since an edited codebook tells concepts apart by name alone."""
    taken: set[str] = set()
    unique = []
    for name in names:
        candidate, number = name, 1
        while name_key(candidate) in taken:
            number += 1
            candidate = f"{name} ({number})"
        taken.add(name_key(candidate))
        unique.append(candidate)
    return unique


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(name.split()).casefold()
