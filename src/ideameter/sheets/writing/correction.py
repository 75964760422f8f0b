"""From the recogniser's letter probabilities to text.

The correction only chooses among readings that the ink itself supports. There is no list of expected answers,
so a rare word that was written clearly stays as it is.
"""

import math
import re
from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from ideameter.records.text import UNSPACED
from ideameter.scoring.spelling import han_bits, latin_bits

#: For each slice of a line, from left to right, the probability of each likely character. "" is none.
Frames = list[dict[str, float]]

HAN = re.compile(f"[{UNSPACED}]")

#: The weight of a word's spelling against the ink, and what a letter costs in an ordinary word, in bits.
_SPELLING_WEIGHT, _LETTER_BITS, _HAN_BITS = 0.6, 1.5, 9.0
#: The most that a reading may be less likely than the best, by the ink alone, in bits.
_FURTHEST_BITS = 8.0
_STRAY_BITS = 12.0
_BEAM, _READINGS = 32, 6
_LONGEST_ACRONYM = 4

_LATIN_WORD = re.compile(r"[a-zäöüß]+")
_HAN_WORD = re.compile(f"[{UNSPACED}]+")
_PLAIN = re.compile(r"[(\"']?(?:\d+[.)-]?|-)?[a-zäöüß]+(?:[-/'][a-zäöüß]+)*[)\"']?[-.,:;!?]?|[\d.,:()°%]+")
#: Handwritten umlaut dots are often a stroke, and the recogniser knows ß least of all letters.
_GERMAN = str.maketrans("āãōõőūũűβẞ", "ääöööüüüßß")
_SHARP_S = {"B": 0.9, "b": 0.03, "p": 0.03}


class Reading(NamedTuple):
    text: str
    #: How much less likely it is than the best reading.
    bits: float


class Character(NamedTuple):
    text: str
    probability: float
    frame: int


def likeliest(frames: Frames) -> list[Character]:
    """The plain reading, as PaddleOCR gives it."""
    best = [Character(*max(frame.items(), key=lambda pair: pair[1]), i) for i, frame in enumerate(frames)]
    return [max(run, key=lambda c: c.probability) for text, run in groupby(best, lambda c: c.text) if text]


def confidence(frames: Frames) -> float:
    letters = [c.probability for c in likeliest(frames) if c.text != " "]
    return sum(letters) / len(letters) if letters else 0


def corrected(frames: Frames, language: str) -> list[Reading]:
    """Readings by ink and spelling together, the best first. Languages that have no statistics stay as read."""
    characters = likeliest(frames)
    if language not in ("", "de", "en", "zh"):
        return [Reading(" ".join("".join(c.text for c in characters).split()), 0)]
    cuts = [-1, *(c.frame for c in characters if c.text == " "), len(frames)]
    return in_a_row([_word(frames[start + 1 : end], language) for start, end in pairwise(cuts)])


def in_a_row(parts: list[list[Reading]]) -> list[Reading]:
    """The best readings of a text, from those of its parts."""
    readings = [Reading("", 0)]
    for part in parts:
        longer = (Reading(_glued(a.text, b.text), a.bits + b.bits) for a in readings for b in part)
        readings = sorted(longer, key=lambda reading: reading.bits)[:_READINGS]
    return readings


def _glued(before: str, after: str) -> str:
    return before + after if HAN.match(before[-1:]) and HAN.match(after) else f"{before} {after}".strip()


def _word(frames: Frames, language: str) -> list[Reading]:
    characters = likeliest(frames)
    read = "".join(c.text for c in characters).strip()
    letters = sum(map(str.isalpha, read))
    if not HAN.search(read) and (letters < 2 or (read.isupper() and letters <= _LONGEST_ACRONYM)):
        return [Reading(read, 0)]
    table = _GERMAN if language in ("", "de") else {}
    choices = [_folded(frame, table) for frame in frames]
    if table:
        _allow_sharp_s(choices, characters)
    texts = _texts(choices)
    least = max(texts.values()) * 2**-_FURTHEST_BITS
    costs = {
        text: _SPELLING_WEIGHT * _spelling_bits(text) - math.log2(probability)
        for text, probability in texts.items()
        if text and probability >= least
    } or {read.lower(): 0}
    ranked = sorted(costs, key=costs.__getitem__)[:_READINGS]
    return [Reading(_cased(text, read), costs[text] - costs[ranked[0]]) for text in ranked]


def _cased(word: str, read: str) -> str:
    if word == read.lower():
        return read
    if read.isupper():
        return word.upper()
    capitals = [part[:1].isupper() for part in re.findall(r"[^\W\d_]+", read)]
    return _LATIN_WORD.sub(lambda part: part[0].title() if capitals and capitals.pop(0) else part[0], word)


def _folded(frame: dict[str, float], table: dict[int, int]) -> dict[str, float]:
    folded: dict[str, float] = defaultdict(float)
    for character, probability in frame.items():
        folded[character.translate(table).lower().strip()[:1]] += probability
    return folded


def _allow_sharp_s(choices: Frames, characters: list[Character]) -> None:
    for before, character in pairwise(characters[1:]):
        if before.text in "aeiouäöü" and character.text in _SHARP_S:
            letter = character.text.lower()
            for frame in choices[before.frame + 1 : character.frame + 2]:
                moved = frame[letter] * _SHARP_S[character.text]
                frame[letter] -= moved
                frame["ß"] += moved


def _texts(frames: Frames) -> dict[str, float]:
    """The likeliest texts and their relative probabilities (CTC prefix beam search)."""
    beam: dict[tuple[str, bool], float] = {("", False): 1.0}
    for frame in frames:
        likely = sorted(frame.items(), key=lambda pair: -pair[1])[:_READINGS]
        longer: dict[tuple[str, bool], float] = defaultdict(float)
        for (text, within_letter), mass in beam.items():
            for letter, probability in likely:
                held = within_letter and letter == text[-1]
                longer[text if held else text + letter, bool(letter)] += mass * probability
        kept = sorted(longer.items(), key=lambda pair: -pair[1])[:_BEAM]
        beam = {state: mass / kept[0][1] for state, mass in kept}
    texts: dict[str, float] = defaultdict(float)
    for (text, _), mass in beam.items():
        texts[text] += mass
    return texts


def _spelling_bits(text: str) -> float:
    words, runs = _LATIN_WORD.findall(text), _HAN_WORD.findall(text)
    bits = sum(latin_bits(word) - _LETTER_BITS * len(word) for word in words)
    if runs:
        return bits + sum(han_bits(run) - _HAN_BITS * len(run) for run in runs) + _STRAY_BITS * len(words)
    others = len(text) - sum(map(len, words))
    return bits + (0 if _PLAIN.fullmatch(text) else _STRAY_BITS * max(others, 1))
