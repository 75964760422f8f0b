"""Recognising "I don't know", its relatives and filler, from the phrases in `non_answers.yaml`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

import yaml

NO_ANSWER, FILLER, _PADDING = "no answer", "filler", "padding"
PADDED_FILLER = "padded filler"
_NEGATION, _KNOWING, _NOT_KNOWING = "negation", "knowing", "not knowing"
_STOCK = {NO_ANSWER, FILLER, _PADDING}
_HELD_KEY = re.compile(r"([a-z])\1{2,}")
_UMLAUTS = str.maketrans({"ä": "a", "ö": "o", "ü": "u", "ß": "ss"})
_MOST_WORDS, _MOST_WORDS_IN_A_PHRASE = 40, 8
_LONGEST_MISSPELT = 26
#: Real answers that happen to read as phrases.
_LOOKALIKES = {"noone", "noman", "kaplan", "真空", "空了", "空的"}
#: First words that make a text a claim or a question about something else: "it can't answer".
_ABOUT_A_THING = {
    "it",
    "its",
    "can",
    "could",
    "would",
    "will",
    "is",
    "are",
    "how",
    "why",
    "es",
    "man",
    "能",
    "会",
    "有",
}
_LOREM = "loremipsumdolorsitametconsectetur"


def non_answer(words: list[str]) -> str | None:
    """The kind of phrases that the words consist of from start to end, if they do."""
    letters = "".join(words)
    if letters.startswith("loremipsum") and _LOREM.startswith(letters[: len(_LOREM)]):
        return FILLER
    if len(words) > _MOST_WORDS or letters in _LOOKALIKES:
        return None
    readings = _readings(list(map(_key, words)))
    if any(NO_ANSWER in kinds and kinds <= _STOCK for kinds in readings) or _is_misspelt(letters):
        return NO_ANSWER
    if words and words[0] not in _ABOUT_A_THING and any(map(_denies_knowing, readings)):
        return NO_ANSWER
    if {FILLER} in readings:
        return FILLER
    return PADDED_FILLER if {FILLER, _PADDING} in readings else None


def _denies_knowing(kinds: frozenset[str]) -> bool:
    return _NOT_KNOWING in kinds or {_NEGATION, _KNOWING} <= kinds


def _readings(words: list[str]) -> set[frozenset[str]]:
    """For each way of reading all the words as phrases, the kinds of phrase in it."""
    phrases = _phrases()
    kinds_before: dict[int, set[frozenset[str]]] = {0: {frozenset()}}
    for start in range(len(words)):
        if start > max(kinds_before):
            break
        if start in kinds_before:
            span = ""
            for end, word in enumerate(words[start : start + _MOST_WORDS_IN_A_PHRASE], start + 1):
                span += word
                for kind in phrases.get(span, ()):
                    kinds_before.setdefault(end, set()).update(
                        kinds | {kind} for kinds in kinds_before[start]
                    )
    return kinds_before.get(len(words), set())


def _is_misspelt(letters: str) -> bool:
    """One added, dropped, changed or swapped letter leaves two texts with a shortening in common."""
    return len(letters) <= _LONGEST_MISSPELT and not _misspellings().isdisjoint(_shortenings(_key(letters)))


def _shortenings(text: str) -> list[str]:
    return [text[:at] + text[at + 1 :] for at in range(len(text) + 1)]


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    return _HELD_KEY.sub(r"\1", word.translate(_UMLAUTS))


@cache
def _phrases() -> dict[str, set[str]]:
    kinds = defaultdict(set)
    for kind in (*_STOCK, _NEGATION, _KNOWING, _NOT_KNOWING, "small words"):
        for phrase in _expand(kind):
            kinds[phrase].add(kind)
    return dict(kinds)


@cache
def _misspellings() -> set[str]:
    return {short for phrase in _expand("often misspelt") for short in _shortenings(phrase)}


def _expand(section: str) -> Iterator[str]:
    for pattern in _patterns()[section]:
        choices = [
            ["".join(map(_key, option.split())) for option in part.split("|")]
            for part in re.split("[()]", pattern)
        ]
        yield from map("".join, product(*choices))


@cache
def _patterns() -> dict[str, list[str]]:
    return yaml.safe_load(files(__package__).joinpath("non_answers.yaml").read_bytes())
