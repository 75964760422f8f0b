"""Which script a word is written in, and which languages share it."""

import unicodedata
from functools import lru_cache

#: The languages with a word list, by script. The most widely written come first, and win a tie.
LANGUAGES = {
    "LATIN": "en es fr de pt it nl pl tr id vi ro sv cs hu da nb fi sh sk sl ca lt lv is ms fil".split(),  # noqa: SIM905
    "CYRILLIC": ["ru", "uk", "bg", "mk", "sh"],
    "ARABIC": ["ar", "fa", "ur"],
    "CJK": ["zh", "ja"],
    "KANA": ["ja"],
    "HANGUL": ["ko"],
    "HEBREW": ["he"],
    "GREEK": ["el"],
    "DEVANAGARI": ["hi"],
    "BENGALI": ["bn"],
    "TAMIL": ["ta"],
}


def script_of(word: str) -> str | None:
    """Return the script of the word's first letter, as Unicode names it, or None where it has no letter."""
    return next((_script(letter) for letter in word if letter.isalpha()), None)


@lru_cache(maxsize=10_000)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "CJK").partition(" ")[0]
    return "KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else name
