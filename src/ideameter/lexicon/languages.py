"""Which languages answers are written in, whether or not a file says so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ideameter.lexicon.correction import Speller
from ideameter.lexicon.dictionary import COMMON, code, dictionary_of, list_name
from ideameter.lexicon.frequency import words, zipf_frequencies
from ideameter.lexicon.scripts import LANGUAGES, script_of

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

    from ideameter.lexicon.lexicon import Lexicon

#: The log odds at which a text is clearly not in any of the given languages.
_CLEAR = 8
#: A language counts as learned where this share of the texts is clearly in it.
_LEARNED_SHARE = 0.02
_SAMPLE = 2000
#: By this many powers of ten a response has to be likelier in another language than in the item's.
_EVIDENCE = 4.0
#: The Zipf frequency granted to a word that a list lacks.
_UNLISTED = 1.5
#: A response is in the item's language where this share of its words is at home there.
_AT_HOME_SHARE = 0.6
_AT_HOME = 4.0


def stated_languages(stated: Sequence[str | None]) -> list[str]:
    """The languages that a column names often enough to be learned."""
    counts = Counter(code(language) for language in stated if language)
    return sorted(name for name, count in counts.items() if count >= _fewest(len(stated)))


def languages_of(texts: Sequence[str]) -> list[str]:
    """The fewest languages that account for the texts, the commonest first."""
    sample = [_likelihoods(text) for text in texts[:: -(-len(texts) // _SAMPLE)]]
    found: list[str] = []
    rest = sample
    while not found or len(rest) >= _fewest(len(sample)):
        # Single words are often taken for another language, so their evidence is pooled.
        votes: Counter[str] = Counter()
        for likelihoods in rest:
            best = max(likelihoods.values())
            votes.update({name: max(0, _CLEAR + value - best) for name, value in likelihoods.items()})
        language = votes.most_common(1)[0][0]
        left = [likelihoods for likelihoods in rest if _is_foreign(likelihoods, [*found, language])]
        if found and len(rest) - len(left) < _fewest(len(sample)):
            break
        found.append(language)
        rest = left
    return found


def is_foreign(text: str, languages: Collection[str]) -> bool:
    """True where the text is clearly in none of these languages."""
    return _is_foreign(_likelihoods(text), languages)


def main_language(responses: Sequence[Sequence[str]], prompt: str, stated: str | None) -> str | None:
    """Return the language of most students' ideas. A stated one holds unless most are clearly not in it."""
    joined = sorted(
        text for response in responses if (text := " ".join(response)) and any(map(str.isalpha, text))
    )
    sample = joined[:: -(-len(joined) // 100)] if joined else []
    if stated and (
        len(sample) < 5 or 2 * sum(is_foreign(text, [code(stated)]) for text in sample) <= len(sample)
    ):
        return code(stated)
    if len(sample) < 5:
        sample = [" ".join([prompt, *sample])]
    if sum(len(words(text)) for text in sample) < 5:
        return None
    return languages_of(sample)[0]


def other_language(texts: Sequence[str], lexicon: Lexicon) -> str | None:
    """Return the language that one student's ideas are clearly written in, where that is not the lexicon's."""
    if lexicon.language is None:
        return None
    text = " ".join(texts).lower()
    found = words(text)
    home = {
        word: _at_home(word, zipf, lexicon)
        for word, zipf in zip(
            found, zipf_frequencies(text, lexicon.language) or [0.0] * len(found), strict=True
        )
        if not word.isdigit()
    }
    script = _main_script(list(home))
    if script is None:
        return None
    name = list_name(lexicon.language)
    rivals = [rival for rival in LANGUAGES.get(script, []) if rival != name]
    if dictionary_of(name) is None or script not in LANGUAGES:
        return _identified(text, home, lexicon.language)
    if name not in LANGUAGES[script] and script != "LATIN":
        written = [word for word in home if script_of(word) == script]
        if len("".join(written)) < (2 if script in ("CJK", "KANA", "HANGUL") else 4):
            return None
        return max(rivals, key=lambda rival: 0 if script == "CJK" else sum(_common(written, rival)))
    if script in ("CJK", "KANA") or sum(zipf >= _AT_HOME for zipf in home.values()) > _AT_HOME_SHARE * len(
        home
    ):
        return None
    rival = _likelier(home, rivals)
    if rival is None:
        return None
    # Misspellings are often words elsewhere, so the test is repeated with them corrected.
    speller = Speller(lexicon)
    for word, meant in zip(found, words(speller.corrected(text)), strict=False):
        if meant != word and word in home:
            home[word] = max(home[word], _at_home(meant, min(zipf_frequencies(meant, name)), lexicon) - 2)
    return _likelier(home, rivals)


def _at_home(word: str, zipf: float, lexicon: Lexicon) -> float:
    return max(zipf, 5.0 if word in lexicon.words else _UNLISTED)


def _main_script(found: list[str]) -> str | None:
    counts = Counter(script_of(word) for word in found)
    counts.pop(None, None)
    if counts["KANA"] > 0.15 * counts["CJK"]:
        counts["KANA"] += counts.pop("CJK", 0)
    return counts.most_common(1)[0][0] if counts else None


def _likelier(home: dict[str, float], rivals: list[str]) -> str | None:
    best, language = _EVIDENCE, None
    for rival in rivals:
        abroad = _common(list(home), rival)
        evidence = sum(max(zipf, _UNLISTED) for zipf in abroad) - sum(home.values())
        if evidence > best and sum(zipf >= COMMON for zipf in abroad) > len(abroad) / 2:
            best, language = evidence, rival
    return language


def _common(found: list[str], language: str) -> list[float]:
    dictionary = dictionary_of(language, common_only=True)
    return [dictionary.zipf(word) if dictionary else 0.0 for word in found]


def _identified(text: str, home: dict[str, float], language: str) -> str | None:
    if 2 * sum(zipf >= _AT_HOME for zipf in home.values()) >= len(home) or not is_foreign(text, [language]):
        return None
    likelihoods = _likelihoods(text)
    return max(likelihoods, key=likelihoods.__getitem__)


def _fewest(texts: int) -> float:
    return max(5, _LEARNED_SHARE * texts)


def _is_foreign(likelihoods: dict[str, float], languages: Collection[str]) -> bool:
    known = [likelihoods[name] for name in languages if name in likelihoods]
    return bool(known) and max(likelihoods.values()) - max(known) > _CLEAR


def _likelihoods(text: str) -> dict[str, float]:
    return dict(_identifier().rank(f" {text} "))


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
