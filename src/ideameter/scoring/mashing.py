"""Evidence that letters come from a hand wandering over a keyboard and not from a language.

Evidence is a log-likelihood ratio in bits: positive for mashing, negative for a word.
"""

import json
import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from string import ascii_lowercase

_KEYBOARDS = [("qwertyuiop", "asdfghjkl", "zxcvbnm"), ("qwertzuiopü", "asdfghjklöä", "yxcvbnm")]
_KEYS = ascii_lowercase + "äöü"
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPECIAL_LETTERS = str.maketrans({"ß": "ss", "ł": "l", "ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ı": "i"})
_TYPED = re.compile(f"[{_KEYS}]+")

# GB 2312 lists the common Han characters in pinyin order; these are the first under each initial.
_INITIALS = "abcdefghjklmnopqrstwxyz"
_FIRST_HAN = [han.encode("gb2312") for han in "啊芭擦搭蛾发噶哈击喀垃妈拿哦啪期然撒塌挖昔压匝"]
_LAST_IN_PINYIN_ORDER = b"\xd7\xf9"
#: The everyday characters of the national standards for simplified, traditional and Japanese writing.
_EVERYDAY = {
    "gb2312": (b"\xb0\xa1", b"\xf7\xfe"),
    "big5": (b"\xa4\x40", b"\xc6\x7e"),
    "euc_jp": (b"\xb0\xa1", b"\xcf\xd3"),
}
#: What an initial costs in real Chinese, where about twenty are in use, some far more than others.
_INITIAL_BITS = 3.9
#: What pinyin keyboards offer for mashed keys, and what a wrong encoding leaves.
_HAN_ARTEFACTS = re.compile(
    "阿斯[顿蒂达]|斯蒂芬|撒旦|士大夫|阿萨德|范德萨|阿达|啊打|撒地方|撒打|手动阀|实打实|锟斤拷"
)
#: Characters that such keyboards favour, and that prose seldom needs.
_HAN_SYLLABLES = frozenset("阿啊撒萨弗芬蒂")

_RUN = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")
_HAN = re.compile(r"[\u3400-\u9fff]+")
_DIGITS = re.compile(r"\d+")
_STREWN = re.compile(r"\d+|(?<=[a-z])[A-Z]")
_STRAY_KEY = re.compile(r"(?<=[a-z]);(?=[a-z])|[,.;/]{2,}(?=[a-z])|\.,|,\.|[a-z][A-Z][a-z\d]|\d[a-z][A-Z]")
_CASE_FLIP = re.compile(r"[a-z](?=[A-Z])|[A-Z]{2}(?=[a-z])")
_DIGIT_FLIP = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?\d*){1,8}")
_VOWELS = re.compile("[aeiouyäöü]+")
_HELD_KEY = re.compile(r"(.)\1{2,}")
#: The evidence at which a word is taken for mashing, and at which it is suspect.
_MASHED, _SUSPECT = 10.0, 7.5
#: Evidence that each further word must bring, since short real words and acronyms have a little.
_PER_WORD = 3.0
#: The evidence at which short pieces, joined, are taken for mashing.
_MASHED_TOGETHER = 15.0
#: The cost of starting a new part within a word.
_COMPOUND_BITS = 3.0
#: What an umlaut costs beyond its plain vowel.
_UMLAUT_BITS = 2.0


class Mashing(Enum):
    NONE = auto()
    PERHAPS = auto()
    ALL = auto()


def mashing(text: str) -> Mashing:
    """How much of a text is mashing. One plain word is enough to keep it."""
    runs = _RUN.findall(unicodedata.normalize("NFKC", text))
    evidence = {run: _evidence(run) for run in runs if not run.isdigit()}
    strongest = max(evidence.values(), default=0)
    has_word = any(map(_is_plain_word, runs))
    if _is_jumble(text) and sum(evidence.values()) >= _SUSPECT / 2 and min(evidence.values()) > -_PER_WORD:
        return Mashing.ALL
    if evidence and not has_word:
        total = sum(evidence.values()) - _PER_WORD * (len(evidence) - 1)
        if min(strongest, total) >= _MASHED or _are_mashed_together(runs, text):
            return Mashing.ALL
    suspect = strongest >= (2 * _MASHED if has_word else _SUSPECT)
    return Mashing.PERHAPS if suspect else Mashing.NONE


def is_mashed(word: str) -> bool:
    return _evidence(word) >= _MASHED


def _is_jumble(text: str) -> bool:
    """Capitals and digits strewn through the letters, other than in formulae such as NaHCO3."""
    if not _CASE_FLIP.search(text):
        return False
    runs = [run for run in _RUN.findall(text) if not _FORMULA.fullmatch(run)]
    flips = sum(len(_CASE_FLIP.findall(run)) for run in runs)
    return flips > 0 and flips + sum(len(_DIGIT_FLIP.findall(run)) for run in runs) >= 3 + len(runs) // 3


@lru_cache(maxsize=50_000)
def _is_plain_word(run: str) -> bool:
    """Short pieces of mashing look like words by chance, above all those from one row of keys."""
    if run.isdigit() or len(run.encode()) <= 3:
        return False
    return _evidence(run) < (-2 if _in_one_row(run.lower()) else 0)


def _are_mashed_together(runs: list[str], text: str) -> bool:
    """Mashing hits the space bar and punctuation too, which leaves pieces too short to judge alone."""
    strays = len(_STRAY_KEY.findall(text))
    acronyms = len(runs) <= 3 and (any(map(str.isupper, runs)) or max(map(len, runs)) <= 3)
    joined = "".join(runs)
    signs = strays + _in_one_row(joined.lower())
    if len(runs) < 2 or (acronyms and not signs):
        return False
    return _evidence(joined) + 4 * min(signs, 2) >= _MASHED_TOGETHER


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower())).translate(_SPECIAL_LETTERS)


@lru_cache(maxsize=50_000)
def _evidence(run: str) -> float:
    """For a run of Han characters, or of letters and digits."""
    if _HAN.fullmatch(run):
        return _han_evidence(run)
    word = _HELD_KEY.sub(r"\1", _DIGITS.sub("", run).lower())
    if not _TYPED.fullmatch(word):
        return -_MASHED
    bits = _language_cost(word) - _typing_cost(word)
    # Formulae such as C6H12O6 are in capitals; elsewhere, strewn digits and capitals point to mashing.
    if not run.isupper():
        bits += min(8, 4 * max(0, len(_STREWN.findall(run)) - 1))
    if len(word) > 4 and _is_pronounceable(word):
        bits -= 3
    slides = len(word) > 2 and all(map(_is_next, word, word[1:]))
    if len(word) >= 6 and word == word[: len(word) // 2] * 2:
        return bits + (_MASHED if _in_one_row(word) else 4)
    if slides and len(set(word)) == len(word):
        return bits + 2
    return min(bits, _SUSPECT) if _may_be_acronym(run, word) else bits


def _is_pronounceable(word: str) -> bool:
    clusters = _VOWELS.split(word)
    return max(map(len, clusters)) <= 3 and len(clusters) > 2 and len(set(word)) > 4


def _may_be_acronym(run: str, word: str) -> bool:
    """Such as lkw, fmri, LGBTQ or NaHCO3. Four keys of one row are not taken for one."""
    if len(word) > 3 and _in_one_row(word):
        return False
    if len(run) > 5 and not run.isupper() and not run.islower():
        return False
    return len(word) <= 4 or (len(word) == 5 and not run[1:].islower())


def _in_one_row(word: str) -> bool:
    return any(set(word) <= set(keys) for rows in _KEYBOARDS for keys in rows)


def _han_evidence(characters: str) -> float:
    """A pinyin keyboard turns each mashed key into a character with that initial."""
    rare = sum(not _is_everyday(character) for character in characters)
    by_rarity = 6 * rare - 0.3 * (len(characters) - rare)
    keys = "".join(map(_initial, characters)).replace("?", "")
    by_keys = _INITIAL_BITS * len(keys) - _typing_cost(keys) - 2 * (len(characters) - len(keys))
    pairs = list(pairwise(characters))
    stutters = min(2, len(pairs) - len(set(pairs)))
    by_keys += 6 * len(_HAN_ARTEFACTS.findall(characters)) + 3 * stutters
    by_keys += 2 * (not _HAN_SYLLABLES.isdisjoint(characters))
    return max(by_rarity, by_keys) if rare else by_keys


def _language_cost(word: str) -> float:
    """The bits that a word needs in a language written in Latin letters. It may be a compound."""
    letters = fold(word)
    padded = "  " + letters
    best = [0.0]
    for end in range(1, len(letters) + 1):
        cost = best[-1] + _last_letter_cost(padded[end - 1 : end + 2])
        if end >= 6:
            part = "  " + letters[end - 3 : end]
            fresh_start = (
                _last_letter_cost(part[:3]) + _last_letter_cost(part[1:4]) + _last_letter_cost(part[2:])
            )
            cost = min(cost, best[end - 3] + _COMPOUND_BITS + fresh_start)
        best.append(cost)
    return best[-1] + _UMLAUT_BITS * sum(not letter.isascii() for letter in word)


@cache
def _last_letter_cost(three: str) -> float:
    return _letter_costs()[three[:2]][ord(three[2]) - ord("a")] / 10


def _typing_cost(keys: str) -> float:
    """The bits that the best-fitting way of mashing needs for these keys."""
    steps = list(pairwise(" " + keys))
    return min(sum(map(costs.__getitem__, steps)) for costs in _ways_of_mashing())


@cache
def _letter_costs() -> dict[str, list[int]]:
    """After each two letters, the cost of a to z in tenths of a bit; see scripts/count_letters.py."""
    return json.loads(files(__package__).joinpath("letter_costs.json").read_bytes())


@cache
def _ways_of_mashing() -> list[dict[tuple[str, str], float]]:
    """For each way, the bits that a key costs after another, or after a space."""
    return [
        _step_costs(lambda _, key: 1 if key.isascii() else 0.2),
        _step_costs(lambda _, key: 1 if key in "asdfghjklö" else 0.06),
        _step_costs(lambda _, key: 1 if key in "asdf" else 0.015),
        _step_costs(_nearness),
        _step_costs(lambda last, key: 1 if _is_next(last, key) else 0.01),
    ]


def _step_costs(weight: Callable[[str, str], float]) -> dict[tuple[str, str], float]:
    costs = {}
    for last in " " + _KEYS:
        weights = {key: weight(last, key) for key in _KEYS}
        total = sum(weights.values())
        costs.update({(last, key): math.log2(total / weights[key]) for key in _KEYS})
    return costs


def _nearness(last: str, key: str) -> float:
    """A wandering hand mostly stays within two keys, and in its row."""
    weights = [0.03]
    for rows in _KEYBOARDS:
        places = [(row, keys.index(k)) for k in (last, key) for row, keys in enumerate(rows) if k in keys]
        if len(places) == 2:
            down, across = (abs(a - b) for a, b in zip(*places, strict=True))
            if down <= 1 and across <= 2:
                weights.append((0.3 if down else 1) * (1 if across == 1 else 0.5))
    return max(weights)


@cache
def _is_next(last: str, key: str) -> bool:
    """Whether a finger sliding along a row goes from one key to the other."""
    return any(last + key in keys or key + last in keys for rows in _KEYBOARDS for keys in rows)


@cache
def _is_everyday(han: str) -> bool:
    return any(first <= han.encode(codec, "ignore") <= last for codec, (first, last) in _EVERYDAY.items())


@cache
def _initial(han: str) -> str:
    """The first letter of a common simplified character's pinyin, and "?" for other characters."""
    code = han.encode("gb2312", "ignore")
    in_order = _FIRST_HAN[0] <= code <= _LAST_IN_PINYIN_ORDER
    return _INITIALS[bisect_right(_FIRST_HAN, code) - 1] if in_order else "?"
