"""Spelling correction by a noisy channel, against an item's words first and the general dictionary second."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import log10
from typing import TYPE_CHECKING

from ideameter.lexicon.dictionary import Dictionary, dictionary_of
from ideameter.lexicon.frequency import WORD, is_unspaced, words, zipf_frequency
from ideameter.lexicon.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ideameter.lexicon.lexicon import Lexicon

#: From this Zipf frequency a word is real, and only its context can change it. Rarer ones may be popular errors.
_REAL = 3.3
#: From this frequency not even its context can.
_FREQUENT = 4.5
#: Below this frequency a listed word is as likely an error as a word.
_RARE = 2.0
#: The highest cost of a word that sounds the same, and of one likely slip.
_SAME_SOUND = 2.3
_ONE_SLIP = 3.3
#: By this many powers of ten a dictionary word has to be likelier than the next.
_CLEAR = 0.7
_LONGEST_WORD = 30
_CACHED_WORDS = 50_000


@dataclass(frozen=True, slots=True)
class _Reading:
    """A word that the writer may have meant."""

    word: str
    #: log10 of the probability that it was meant and came out as written, whatever its context.
    score: float
    #: How much support it needs from a pair of the item before it is considered.
    needs: float = 0.0


class Speller:
    """Corrects the misspellings and misreadings in the answers to one item."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._dictionary = dictionary_of(lexicon.language)
        # The prompt's words are likely in an answer even where no cohort has shown it.
        self._counts = dict.fromkeys(words(lexicon.prompt), 3) | lexicon.words
        self._total = sum(self._counts.values()) + 300
        self._vocabulary = Vocabulary(sorted(self._counts), lexicon.language)
        self._cache: dict[str, tuple[_Reading, ...]] = {}

    def __reduce__(self) -> tuple[type[Speller], tuple[Lexicon]]:
        # A dictionary's hashes hold in one process only.
        return Speller, (self._lexicon,)

    def corrected(self, normalised: str) -> str:
        """Return the text with each misspelt word replaced, and all else as it was."""
        written = words(normalised)
        readings = [self._cache.get(word) or self._remember(word) for word in written]
        if all(len(options) == 1 for options in readings):
            return normalised
        meant = iter(self._likeliest(readings))
        return WORD.sub(lambda _: next(meant), normalised)

    def _likeliest(self, readings: list[tuple[_Reading, ...]]) -> list[str]:
        """Choose one reading of each word by the Viterbi algorithm."""
        # A path ends in its score, its last word, the support that this word still needs, and its words as a chain.
        paths: list[tuple[float, str, float, tuple]] = [(0.0, "", 0.0, ())]
        for options in readings:
            extended = []
            for reading in options:
                best: dict[float, tuple[float, tuple]] = {}
                for score, last, needs, chain in paths:
                    support = self._support(last, reading.word)
                    if support < needs:
                        continue
                    owed = 0.0 if support >= reading.needs else reading.needs
                    total = score + reading.score + support
                    if owed not in best or total > best[owed][0]:
                        best[owed] = total, chain
                for owed, (score, chain) in best.items():
                    extended.append((score, reading.word, owed, (reading.word, chain)))
            paths = extended
        chain = max((path for path in paths if not path[2]), key=lambda path: path[0])[3]
        meant = []
        while chain:
            word, chain = chain
            meant.append(word)
        return meant[::-1]

    def _support(self, first: str, second: str) -> float:
        """Return log10 of how much likelier the two words are side by side than by chance, if they are a pair."""
        count = self._lexicon.pairs.get(f"{first} {second}")
        if not count:
            return 0.0
        chance = self._counts.get(first, count) * self._counts.get(second, count) / self._total
        return log10(1 + count / chance)

    def _remember(self, written: str) -> tuple[_Reading, ...]:
        if len(self._cache) >= _CACHED_WORDS:
            self._cache.clear()
        readings = self._cache[written] = self._readings(written)
        return readings

    def _readings(self, written: str) -> tuple[_Reading, ...]:
        """Return the word as written, then whatever else it may stand for."""
        zipf = self._zipf(written)
        count = self._counts.get(written, 0)
        if zipf >= _FREQUENT or (count and zipf >= _REAL) or not _is_correctable(written):
            return (_Reading(written, 0.0),)
        if not zipf and self._is_compound(written):
            zipf = _RARE
        # A dictionary that stops at the common words, or none, cannot tell a rare word from a non-word.
        unsure = not zipf and (self._dictionary is None or self._dictionary.floor > _RARE)
        kept = max(_invented(written), self._prior(written, zipf) if zipf or count else -99)
        if unsure:
            kept = max(kept, -6.5)
        alone, in_pair = _limits(written, _RARE if unsure else zipf, count)
        size = len(written)
        near = self._vocabulary.neighbours(written, 1 + (size > 4) + (size > 8), 1 + (size > 4))
        found = []
        for word, cost in sorted(near.items()):
            if cost > in_pair or self._counts[word] < 2 * count or self._is_worse(word, written, zipf):
                continue
            needs = 0.0 if cost <= alone else 0.3 if cost <= _SAME_SOUND or zipf < _RARE else 1.0
            found.append(_Reading(word, self._prior(word, self._zipf(word)) - cost, needs))
        if zipf < _REAL and not count and not unsure:
            found.extend(self._from_dictionary(written, alone, kept + (1.0 if zipf else 0.0)))
        return _Reading(written, kept), *found

    def _from_dictionary(self, written: str, limit: float, to_beat: float) -> list[_Reading]:
        """Return the one clear neighbour of a word in the general dictionary, if it has one."""
        if self._dictionary is None or len(written) < 3:
            return []
        folded = self._dictionary.folded(written)
        near = _common_words(self._dictionary).neighbours(folded, 1 + (len(folded) > 7), int(len(folded) > 5))
        ranked = sorted(
            ((self._dictionary.listed(word) - 9 - cost, cost, word) for word, cost in near.items()),
            reverse=True,
        )
        if not ranked:
            return []
        score, cost, word = ranked[0]
        if cost > limit or score <= to_beat or (len(ranked) > 1 and score - ranked[1][0] < _CLEAR):
            return []
        return [_Reading(_unfolded(word, written), score)]

    def _is_worse(self, word: str, written: str, zipf: float) -> bool:
        """Return whether a listed word would give way to a rarer one, which may be the cohort's error."""
        return (
            zipf < _REAL
            and self._zipf(word) < zipf
            and bool(self._dictionary and self._dictionary.zipf(written))
        )

    def _is_compound(self, written: str) -> bool:
        """Return whether the word is two real ones joined, as German and its neighbours allow without end."""
        return any(
            self._zipf(written[:cut]) >= _REAL and self._zipf(written[cut:]) >= _REAL
            for cut in range(4, len(written) - 3)
        )

    def _prior(self, word: str, zipf: float) -> float:
        return log10(self._counts.get(word, 0) / self._total + 10 ** (zipf - 9))

    def _zipf(self, word: str) -> float:
        return zipf_frequency(word, self._dictionary) if self._dictionary else 0.0


def _is_correctable(written: str) -> bool:
    # A digit among letters may be a misread letter; at the end, as in "co2", it is meant.
    digits = sum(map(str.isdigit, written))
    if digits and (digits > 1 or len(written) < 4 or written[-1].isdigit()):
        return False
    return 1 < len(written) <= _LONGEST_WORD and not is_unspaced(written)


def _limits(written: str, zipf: float, count: int) -> tuple[float, float]:
    """Return the highest cost at which a word may be changed on its own, and with a pair's support."""
    if zipf >= _REAL:
        return 0.0, _ONE_SLIP
    if count:
        return _SAME_SOUND, _SAME_SOUND
    if zipf >= _RARE:
        return _SAME_SOUND, _ONE_SLIP
    limit = min(1.2 + 0.6 * len(written), 7.0)
    if zipf:
        limit = min(limit, 3.7)
    return limit, limit + 1.0


def _invented(written: str) -> float:
    """Return log10 of the probability that a word outside the dictionary was meant as it stands."""
    return -5.5 - 0.5 * min(len(written), 9)


def _unfolded(word: str, written: str) -> str:
    # The dictionary lists neither ß nor the Greek final sigma.
    if "ß" in written and word.count("ss") == 1:
        return word.replace("ss", "ß")
    return f"{word[:-1]}ς" if word.endswith("σ") else word


@cache
def _common_words(dictionary: Dictionary) -> Vocabulary:
    return Vocabulary(dictionary.common_words(), dictionary.name)
