"""Which codebook a row belongs to."""

from collections.abc import Iterable

from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row
from ideameter.core.text import normalise

#: An item and a language, which is "" where none is stated or all are pooled.
CodebookKey = tuple[str, str]


def own_key(row: Row, settings: Scoring) -> CodebookKey:
    """Return the codebook that a row's item and language call for."""
    return row["item"], "" if settings.pool_languages else row["language"] or ""


def stated_or_only(stated: str, known: Iterable[str]) -> str | None:
    """Return the stated language or form if the norms have it or, where none is stated, their only one."""
    options = list(known)
    if stated in options:
        return stated
    return options[0] if not stated and len(options) == 1 else None


class Catalogue:
    """Finds the codebook for a row among those that exist."""

    def __init__(self, keys: Iterable[CodebookKey], settings: Scoring) -> None:
        self._settings = settings
        self._languages: dict[str, list[str]] = {}
        for item, language in sorted(keys):
            self._languages.setdefault(item, []).append(language)
        self._spellings = {normalise(item): item for item in self._languages}
        self._found: dict[CodebookKey, CodebookKey] = {}

    def find(self, row: Row) -> CodebookKey | None:
        """Return the codebook for a row's item and language, or None where there is none."""
        item, stated = asked = own_key(row, self._settings)
        if asked in self._found:
            return self._found[asked]
        language = stated_or_only(stated, self.languages(item))
        if language is None:
            return None
        key = self._spelt(item), language
        # Only the codebooks' own spellings are kept, so that a service's requests cannot fill the memory.
        if item == key[0]:
            self._found[asked] = key
        return key

    def languages(self, item: str) -> list[str]:
        """Return the languages in which an item has a codebook."""
        return self._languages.get(self._spelt(item), [])

    def _spelt(self, item: str) -> str:
        """Next year's file may have `Brick?` for `brick`."""
        return item if item in self._languages else self._spellings.get(normalise(item), item)
