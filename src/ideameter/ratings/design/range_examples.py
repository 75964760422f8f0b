"""Answers that show raters the range of an item. They are the item's own, and never made up."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.students import Row
from ideameter.core.text import normalise
from ideameter.lexicon.frequency import words
from ideameter.ratings.ideas import idea_code

#: What places an example in the range, from the best evidence to the weakest.
Basis = Literal["people", "model", "frequency"]
_BASES = ("people", "model", "frequency")

#: Where the low, middle and high examples lie among an item's distinct answers. The very ends hold oddities.
_PLACES = (0.04, 0.5, 0.96)
_FEWEST_ANSWERS, _LONGEST = 10, 200
_MOST_CANDIDATES, _SHOWN = 20, 2


class Example(BaseModel, frozen=True):
    """This is an answer that may be shown for one part of an item's range."""

    item: str | None
    language: str | None
    dimension: str
    basis: Basis
    #: 0 is low, 1 the middle and 2 high.
    level: int
    text: str
    code: str


def across_range(ideas: Iterable[Row], dimension: str, basis: Basis) -> list[Example]:
    """Return candidates from ideas with an item, language, text and `value`, the most typical of a level first."""
    items: dict[tuple[str | None, str | None], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for idea in ideas:
        if idea["value"] is not None and 0 < len(idea["text"] or "") <= _LONGEST:
            items[idea["item"], idea["language"]][normalise(idea["text"])].append(idea)
    examples = []
    for texts in items.values():
        ranked = sorted((fmean(copy["value"] for copy in copies), text) for text, copies in texts.items())
        for level, rank in _levels([value for value, _ in ranked]):
            examples.append(_example(texts[ranked[rank][1]][0], dimension, basis, level))
    return examples


def by_frequency(pool: pa.Table) -> list[Example]:
    """Return each item's answers with the most and the least usual words, where nothing rates them.

    Words are counted, and not whole answers, since most answers are given only once, the obvious ones too.
    """
    ideas = pool.select(["item", "language", "text"]).filter(pool["text"].is_valid()).to_pylist()
    words_of = {text: sorted(set(words(normalise(text)))) for text in {idea["text"] for idea in ideas}}
    counts = Counter((idea["item"], word) for idea in ideas for word in words_of[idea["text"]])
    for idea in ideas:
        rarities = [1 / counts[idea["item"], word] for word in words_of[idea["text"]]]
        # The sum would pick the longest answers, and the mean a lone misspelt word.
        idea["value"] = sum(rarities) / math.sqrt(len(rarities)) if rarities else None
    return [example for example in across_range(ideas, ORIGINALITY, "frequency") if example.level != 1]


def best_candidates(examples: Iterable[Example], pool: pa.Table) -> list[Example]:
    """Keep those of the pool's items and languages, on the best basis that each has, and unplanned ones first."""
    languages = defaultdict(set)
    for item, language in zip(pool["item"].to_pylist(), pool["language"].to_pylist(), strict=True):
        languages[item].add(language)
    names = {normalise(item or ""): item for item in languages}
    found = defaultdict(list)
    for example in examples:
        if (name := normalise(example.item or "")) not in names:
            continue
        item = names[name]
        if not example.language or {example.language, None} & languages[item]:
            coded = example.model_copy(update={"item": item, "code": idea_code(item, example.text)})
            found[item, example.dimension].append(coded)
    planned, kept = set(pool["idea_code"].to_pylist()), []
    for candidates in found.values():
        basis = min((example.basis for example in candidates), key=_BASES.index)
        distinct = {example.code: example for example in candidates if example.basis == basis}
        kept += sorted(distinct.values(), key=lambda example: (example.level, example.code in planned))
    return kept


def for_sheet(candidates: Sequence[Example], codes: Collection[str]) -> list[Example]:
    """Choose a few for each item, dimension and level. One of the sheet's own `codes` is a last resort."""
    levels = defaultdict(list)
    for example in candidates:
        levels[example.item, example.dimension, example.level].append(example)
    return [
        example
        for offered in levels.values()
        for example in [example for example in offered if example.code not in codes][:_SHOWN] or offered[:1]
    ]


def _levels(values: list[float]) -> Iterator[tuple[int, int]]:
    """Yield the level and rank of candidates among sorted values. Two levels never have the same value."""
    if len(values) < _FEWEST_ANSWERS:
        return
    count = min(max(len(values) // 8, _SHOWN), _MOST_CANDIDATES)
    low, middle, high = (
        sorted(range(len(values)), key=lambda rank: abs(rank - place * (len(values) - 1)))[:count]
        for place in _PLACES
    )
    low = [rank for rank in low if values[rank] < values[high[0]]]
    if not low:
        return
    high = [rank for rank in high if values[rank] > values[max(low)]]
    middle = [rank for rank in middle if values[max(low)] < values[rank] < values[min(high)]]
    yield from ((level, rank) for level, ranks in enumerate((low, middle, high)) for rank in ranks)


def _example(idea: Row, dimension: str, basis: Basis, level: int) -> Example:
    described = {name: idea[name] for name in ("item", "language", "text")}
    code = idea_code(idea["item"], idea["text"])
    return Example(**described, dimension=dimension, basis=basis, level=level, code=code)
