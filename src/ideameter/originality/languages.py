"""Which languages answers are written in, whether or not a file says so."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

#: The log odds at which a text is clearly not in any of the given languages.
_CLEAR = 8
#: A language counts as learned where this share of the texts is clearly in it.
_LEARNED_SHARE = 0.02
_SAMPLE = 2000


def code(language: str) -> str:
    """Without a region, as in de-AT."""
    return language.lower().replace("_", "-").partition("-")[0]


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
        for own in rest:
            best = max(own.values())
            votes.update({name: max(0, _CLEAR + value - best) for name, value in own.items()})
        language = votes.most_common(1)[0][0]
        left = [own for own in rest if _is_foreign(own, [*found, language])]
        if found and len(rest) - len(left) < _fewest(len(sample)):
            break
        found.append(language)
        rest = left
    return found


def is_foreign(text: str, languages: Collection[str]) -> bool:
    """True where the text is clearly in none of these languages."""
    return _is_foreign(_likelihoods(text), languages)


def _fewest(texts: int) -> float:
    return max(5, _LEARNED_SHARE * texts)


def _is_foreign(likelihoods: dict[str, float], languages: Collection[str]) -> bool:
    known = [likelihoods[name] for name in languages if name in likelihoods]
    return bool(known) and max(likelihoods.values()) - max(known) > _CLEAR


def _likelihoods(text: str) -> dict[str, float]:
    return dict(_identifier().rank(f" {text} "))


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)
