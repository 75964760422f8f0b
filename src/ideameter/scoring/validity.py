"""The validity gate: which texts are noise and not ideas.

Noise is rare, so it would earn top originality. But a strange idea is the very thing being measured: a text
is set aside only if all of it is noise, and in doubt it counts.
"""

import difflib
import re
from dataclasses import dataclass
from functools import lru_cache

from ideameter.records.text import UNSPACED, normalise
from ideameter.scoring.mashing import Mashing, is_mashed, mashing
from ideameter.scoring.non_answers import FILLER, NO_ANSWER, PADDED_FILLER, non_answer
from ideameter.scoring.splitting import HEADING

_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_APOSTROPHE = re.compile(r"(?<=\w) ?['´\u0301]+(?=\w)")
_FACE = re.compile(r"(?<!\w)(?:[:;=][-']?[dpos]+|[otxu][_.]+[otxu]|\^[ov]\^)(?!\w)|\(ツ\)")
_QUANTITY = re.compile(r"\d ?°[cf]|\b[a-z]\d\b|\b\d[a-z]\b")
#: Words that a copy of the prompt may gain without saying anything.
_ARTICLES = frozenset(["a", "an", "the", "der", "die", "das", "ein", "eine", "的", "了", "吗", "呢"])
#: A prompt with fewer words names a thing, and a text one letter away names another.
_SENTENCE_WORDS = 5
_COPIED_SHARE = 0.7
#: In UTF-8, so about six English words or ten Chinese characters.
_COPIED_BYTES = 30


@dataclass(frozen=True)
class Verdict:
    """Why a text is set aside, or why it counts but deserves a look. Both are None for a plain idea."""

    invalid: str | None = None
    doubt: str | None = None


_NON_ANSWER_VERDICTS: dict[str | None, Verdict] = {
    NO_ANSWER: Verdict(invalid="says that there is no answer"),
    FILLER: Verdict(invalid="filler"),
    PADDED_FILLER: Verdict(doubt="may be filler"),
}
_MASHING_VERDICTS = {
    Mashing.ALL: Verdict(invalid="keyboard mashing"),
    Mashing.PERHAPS: Verdict(doubt="may be keyboard mashing"),
}


def judge(text: str, prompt: str | None) -> Verdict:
    """Whether a text is an idea, from the text and its prompt alone."""
    plain = normalise(text)
    words = _words(plain) if not _FACE.fullmatch(text.strip().lower()) else []
    if not words:
        return Verdict(invalid="no words")
    if HEADING.fullmatch(text.strip()):
        return Verdict(invalid="only a heading")
    mashed = mashing(text)
    unmashed = [word for word in words if not is_mashed(word)] if mashed is Mashing.PERHAPS else words
    verdicts = [
        _single_letter(plain, words),
        _NON_ANSWER_VERDICTS.get(non_answer(words)),
        _NON_ANSWER_VERDICTS.get(non_answer(unmashed)) if unmashed != words else None,
        _repetition(words),
        _copy(words, _prompt_words(prompt or "")),
        _MASHING_VERDICTS.get(mashed),
    ]
    return min(filter(None, verdicts), key=lambda verdict: verdict.invalid is None, default=Verdict())


def _words(plain: str) -> list[str]:
    """Runs of letters, with each Han character as a word."""
    return _WORD.findall(_FACE.sub(" ", _APOSTROPHE.sub("", plain)))


@lru_cache(maxsize=1024)
def _prompt_words(prompt: str) -> list[str]:
    return _words(normalise(prompt))


def _single_letter(plain: str, words: list[str]) -> Verdict | None:
    """Only letters that have a case: a Han character or a Korean syllable is a word."""
    if len(words) > 1 or len(words[0]) > 1 or words[0] == words[0].upper():
        return None
    if _QUANTITY.search(plain):
        return Verdict(doubt="only a number and a letter")
    return Verdict(invalid="a single letter")


def _repetition(words: list[str]) -> Verdict | None:
    letters = "".join(words)
    unit = (letters * 2).find(letters, 1)
    times = len(letters) // unit
    whole_words = len(words) % times == 0 and words[: len(words) // times] * times == words
    # "Sun sun sun" may be emphasis, and "cha cha cha" is a dance.
    if times >= 3 and unit > 2 and whole_words and (times == 3 or len(words) > times):
        return Verdict(doubt="the same words again and again")
    if times >= 3 or (len(letters) >= 7 and len(set(letters)) <= 2):
        return Verdict(invalid="repeated characters")
    if times == 2 and unit == 1 and letters.isascii():
        return Verdict(invalid="repeated characters")
    return None


def _copy(words: list[str], prompt: list[str]) -> Verdict | None:
    """A copy has most of the prompt, or a long stretch of it, in order and with nothing new."""
    if "".join(words) == "".join(prompt):
        return Verdict(invalid="copy of the prompt")
    known = set(prompt)
    new = set(words) - known - _ARTICLES
    if not prompt or len(new) > 2:
        return None
    said, asked = ([word for word in each if word not in _ARTICLES] for each in (words, prompt))
    if len(asked) < _SENTENCE_WORDS:
        same = said and "".join(said) in ("".join(asked), "".join(asked) + "s")
        return Verdict(invalid="copy of the prompt") if same else None
    for word in new:
        # Only a word that the text lacks can have been mistyped or cut off.
        lacking = sorted(known.difference(words))
        meant = difflib.get_close_matches(word, lacking, n=1, cutoff=0.8)
        if not meant:
            return None
        said = [meant[0] if each == word else each for each in said]
    remaining = iter(asked * 2)
    in_order = all(word in remaining for word in said)
    stretch = "".join(said)
    long_stretch = len(stretch.encode()) >= _COPIED_BYTES and stretch in "".join(asked)
    if long_stretch or (in_order and len(said) >= _COPIED_SHARE * len(asked)):
        return Verdict(invalid="copy of the prompt")
    return Verdict(doubt="only words of the prompt") if len(said) >= _SENTENCE_WORDS else None
