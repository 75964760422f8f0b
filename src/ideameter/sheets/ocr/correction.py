"""From the recogniser's letter probabilities to text.

The correction only chooses among readings that the ink itself supports. There is no list of expected answers,
so a rare word that was written clearly stays as it is.
"""

import math
import re
from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ideameter.sheets.ocr.ctc import Frames, likely_texts, text_bits
from ideameter.sheets.ocr.lexicon import HAN, LATIN_WORD, german_bits, is_word, spelling_bits, starts_english

#: The weight of a word's spelling against the ink, in the languages that have statistics.
_SPELLING_WEIGHTS = {"de": 0.6, "en": 1.0, "zh": 0.8, "": 0.8}
#: The most that a reading may be less likely than the best, by the ink alone, in bits.
_FURTHEST_BITS = 16.0
#: The same for acronyms and Chinese, where spelling says less.
_CLOSE_BITS = 4.0
#: An item's words may overrule the best reading with one that is at most so many bits behind it, by the ink
#: alone and with spelling. Further off, they began to overrule rare words.
_RIVAL_INK_BITS, _RIVAL_BITS = 4.0, 4.0
#: A line is at most so many times clearer than its reading's letters are likely. Else a scribble is a word.
_BEYOND_INK = 3.0
#: The share of its confidence that a reading loses where all the probability goes to others.
_DISSENT = 0.25
#: The readings that are kept of a line, and that each look at it puts forward.
_READINGS, _CANDIDATES = 6, 12
#: The share of a space's probability that goes to a mere gap within a word.
_GAP = 0.1
_STRAY_CAPITAL = re.compile(r"[a-zäöü]{2}[A-Z]")
_ACRONYM = re.compile(r"[A-Z]{2,4}\W?")

#: Handwritten umlaut dots are often a stroke, and the recogniser knows ß least of all letters.
_GERMAN = str.maketrans("āãōõőūũűβẞ", "ääöööüüüßß")
#: The share of a letter's probability that goes to a German one that it may stand for.
_MISTAKEN = {
    **{
        letter: {"ß": share}
        for letter, share in zip("Bbpfls", (0.5, 0.1, 0.1, 0.02, 0.01, 0.01), strict=True)
    },
    **{letter: {umlaut: 0.07} for letter, umlaut in zip("aouAOU", "äöüäöü", strict=True)},
}


class Transcription(NamedTuple):
    """Holds one way to read some writing."""

    text: str
    #: How much less likely it is than the best reading.
    bits: float


class LineReading(NamedTuple):
    """Holds the readings of a line, the best first, and what speaks for the best."""

    readings: list[Transcription]
    #: The mean probability of the letters in the clearest look.
    clarity: float
    #: The best reading's share of the probability of all.
    share: float

    @property
    def confidence(self) -> float:
        """Return how clearly the line reads as any writing."""
        return self.clarity * (1 - _DISSENT * (1 - self.share))

    @property
    def certainty(self) -> float:
        """Return the probability that the best reading has at most one letter in seven wrong."""
        # A logistic regression, fitted on the development writers and fonts. benchmarks/handwriting.py checks it.
        return 1 / (1 + math.exp(3.97 + 1.13 * math.log(max(1.01 - self.clarity, 0.01)) - 4.27 * self.share))


class Character(NamedTuple):
    """Holds one character as the recogniser read it, with the frame at which it stands."""

    text: str
    probability: float
    frame: int


def likeliest(frames: Frames) -> list[Character]:
    """Return the plain reading, as PaddleOCR gives it."""
    best = [Character(*max(frame.items(), key=lambda pair: pair[1]), i) for i, frame in enumerate(frames)]
    return [max(run, key=lambda c: c.probability) for text, run in groupby(best, lambda c: c.text) if text]


def confidence(frames: Frames) -> float:
    """Return the mean probability of the plain reading's letters."""
    letters = [c.probability for c in likeliest(frames) if c.text != " "]
    return sum(letters) / len(letters) if letters else 0


def corrected(frames: Frames, language: str, most: int = _READINGS) -> list[Transcription]:
    """Return readings by ink and spelling together, the best first.

    Languages that have no statistics stay as read.
    """
    characters = likeliest(frames)
    if language not in _SPELLING_WEIGHTS:
        return [Transcription(" ".join("".join(c.text for c in characters).split()), 0)]
    cuts = [-1, *(c.frame for c in characters if c.text == " "), len(frames)]
    words: list[list[Transcription]] = []
    for start, end in pairwise(cuts):
        word = _word(frames[start + 1 : end], language)
        if words and (whole := _mended(words[-1][0].text, word[0].text, language)):
            words[-1] = [Transcription(whole, 0)]
        else:
            words.append(word)
    return in_a_row(words, most)


def combined(looks: list[Frames], language: str) -> LineReading:
    """Read a line that was seen in one or more ways. Each look puts readings forward, and all judge them."""
    found: dict[str, str] = {}
    for frames in looks:
        readings = [reading.text for reading in corrected(frames, language, _CANDIDATES)]
        for text in readings + (_closed_up(readings[0]) if language == "de" else []):
            found.setdefault(text.lower(), text)
    texts = list(found)
    ink = np.array([text_bits(_choices(frames, language), texts) for frames in looks])
    costs = ink.mean(axis=0) + [sum(_spelling(word, language) for word in text.split()) for text in texts]
    costs -= costs.min()
    ranked = np.argsort(costs, kind="stable")[:_READINGS]
    per_letter = 2 ** -(ink[:, ranked[0]].min() / max(len(texts[ranked[0]]), 1))
    return LineReading(
        [Transcription(found[texts[place]], float(costs[place])) for place in ranked],
        min(max(map(confidence, looks)), _BEYOND_INK * float(per_letter)),
        float(1 / np.exp2(-costs).sum()),
    )


def close_texts(readings: list[Transcription], language: str) -> list[str]:
    """Return the best reading, and those that are nearly as good. A word's frequency alone makes none so."""
    spelt = [sum(_spelling(word, language) for word in reading.text.lower().split()) for reading in readings]
    return [
        text
        for (text, bits), spelling in zip(readings, spelt, strict=True)
        if bits <= _RIVAL_BITS and bits - (spelling - spelt[0]) <= _RIVAL_INK_BITS
    ]


def in_a_row(parts: list[list[Transcription]], most: int = _READINGS) -> list[Transcription]:
    """Return the best readings of a text, from those of its parts."""
    readings = [Transcription("", 0)]
    for part in parts:
        longer = (Transcription(_glued(a.text, b.text), a.bits + b.bits) for a in readings for b in part)
        readings = sorted(longer, key=lambda reading: reading.bits)[:most]
    return readings


def _glued(before: str, after: str) -> str:
    return before + after if HAN.match(before[-1:]) and HAN.match(after) else f"{before} {after}".strip()


def _spelling(word: str, language: str) -> float:
    return _SPELLING_WEIGHTS[language] * spelling_bits(word, language) if language in _SPELLING_WEIGHTS else 0


def _closed_up(text: str) -> list[str]:
    """The text without each of its spaces in turn. The recogniser takes ß for the B of a new word."""
    return [
        text[: gap.start()] + gap[1].replace("B", "ß").lower() + text[gap.end() :]
        for gap in re.finditer(r"(?<=[^\W\d]) ([^\W\d])", text)
    ]


def _mended(before: str, after: str, language: str) -> str | None:
    """The one word that a wide gap has parted."""
    if before[-2:-1].isalpha() and before.endswith("-") and after[:1].isupper():
        return before + after
    if language in ("de", "") and after in ("Be", "Ben") and before[-1:] in tuple("aeiouäöü"):
        return f"{before}ß{after[1:]}" if language or not is_word(before, "en") else None
    whole = before + after.lower()
    parted = whole.isalpha() and not (is_word(before, language) and is_word(after, language))
    return whole if parted and is_word(whole, language) else None


def _word(frames: Frames, language: str) -> list[Transcription]:
    characters = likeliest(frames)
    read = "".join(c.text for c in characters).strip()
    letters = sum(map(str.isalpha, read))
    if letters == 0 or len(read) == 1:
        return [Transcription(read, 0)]
    choices = _choices(frames, language, space="")
    found = [] if language == "de" and not HAN.search(read) else likely_texts(choices)
    if language in ("en", ""):
        found += likely_texts(choices, _as_english)
    if language in ("de", ""):
        found += likely_texts(choices, _as_german)
    found = list(dict.fromkeys([*found, read.lower()]))
    texts = dict(zip(found, text_bits(choices, found).tolist(), strict=True))
    unlistable = _ACRONYM.fullmatch(read) or HAN.search(read)
    most = min(texts.values()) + (_CLOSE_BITS if unlistable else _FURTHEST_BITS)
    costs = {
        text: bits + _spelling(text, language) for text, bits in texts.items() if text and bits <= most
    } or {read.lower(): 0}
    ranked = sorted(costs, key=costs.__getitem__)[:_CANDIDATES]
    return [Transcription(_cased(text, read), costs[text] - costs[ranked[0]]) for text in ranked]


def _cased(word: str, read: str) -> str:
    if sum(map(str.isupper, read)) > max(2 * sum(map(str.islower, read)), 1):
        return read if read.lower() == word and "-" in read else word.replace("ß", "ẞ").upper()
    if word == read.lower() and not _STRAY_CAPITAL.search(read):
        return read
    capitals = [part[:1].isupper() for part in re.findall(r"[^\W\d_]+", read)]
    return LATIN_WORD.sub(lambda part: part[0].title() if capitals and capitals.pop(0) else part[0], word)


def _choices(frames: Frames, language: str, space: str = " ") -> Frames:
    """The frames in lower case, with the German letters that the recogniser tends to miss."""
    table = _GERMAN if language in ("", "de") else {}
    choices = []
    # Among capitals, a B is a B.
    mistaken = _MISTAKEN | {"B": {}} if "".join(c.text for c in likeliest(frames)).isupper() else _MISTAKEN
    for frame in frames:
        folded: dict[str, float] = defaultdict(float)
        for character, probability in frame.items():
            letter = character.translate(table).lower()[:1]
            folded[space if letter == " " else letter] += probability
            if letter == " " and space:
                folded[""] += probability * _GAP
            for meant, share in mistaken.get(character, {}).items() if table else ():
                folded[meant] += probability * share
        choices.append(folded)
    return choices


def _as_english(before: str, letter: str) -> float:
    return 0 if starts_english(before + letter) else math.inf


def _as_german(before: str, letter: str) -> float:
    return _SPELLING_WEIGHTS["de"] * german_bits(before, letter)
