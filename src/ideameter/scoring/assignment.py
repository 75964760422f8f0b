"""Giving each idea its concept and category."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

import pyarrow as pa

from ideameter.records.students import Row, StudentKey, student_key
from ideameter.records.study import Scoring
from ideameter.records.text import digest, normalise
from ideameter.records.vectors import Vectors, vectors_of
from ideameter.scoring.categories import apply_categories
from ideameter.scoring.codebook import Codebook, CodebookKey, merge_own
from ideameter.scoring.naming import shortened
from ideameter.scoring.relevance import relevance, topic


def own_key(row: Row, settings: Scoring) -> CodebookKey:
    """The codebook that a row's item and language call for."""
    return row["item"], "" if settings.pool_languages else row["language"] or ""


def stated_or_only(stated: str, known: Iterable[str]) -> str | None:
    """A language or form in the norms: the one stated or, where none is, the only one that there is."""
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

    def find(self, row: Row) -> CodebookKey | None:
        item, stated = own_key(row, self._settings)
        language = stated_or_only(stated, self.languages(item))
        return None if language is None else (self._spelt(item), language)

    def languages(self, item: str) -> list[str]:
        return self._languages.get(self._spelt(item), [])

    def _spelt(self, item: str) -> str:
        """Next year's file may have `Brick?` for `brick`."""
        return item if item in self._languages else self._spellings.get(normalise(item), item)


class Assigner:
    """Applies codebooks to encoded ideas. A student's result depends on that student's ideas alone."""

    def __init__(self, codebooks: Mapping[CodebookKey, Codebook], settings: Scoring) -> None:
        self.catalogue = Catalogue(codebooks, settings)
        self._codebooks = codebooks
        self._settings = settings

    def assign(self, ideas: pa.Table) -> list[Row]:
        """Rows with their concept columns and `relevance`, from whole students' ideas and their vectors."""
        rows, vectors = ideas.drop_columns("vector").to_pylist(), vectors_of(ideas)
        by_codebook: dict[CodebookKey | None, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            row["relevance"] = None
            if row["status"] == "ok":
                by_codebook[self.catalogue.find(row)].append(index)
        for key, indices in by_codebook.items():
            indices.sort(key=lambda index: rows[index]["normalised"])
            members, own_vectors = [rows[index] for index in indices], vectors[indices]
            codebook = self._codebooks[key] if key else None
            if codebook:
                self._match(members, own_vectors, codebook)
            self._merge_novel(members, own_vectors, codebook)
        apply_categories(rows)
        return rows

    def _match(self, rows: list[Row], vectors: Vectors, codebook: Codebook) -> None:
        texts = [row["normalised"] for row in rows]
        item, language = codebook.key
        others = [vector for key, vector in self._topics.items() if key[0] != item and key[1] == language]
        fits = relevance(texts, vectors, codebook, others)
        for row, match, fit in zip(rows, codebook.assign(texts, vectors), fits, strict=True):
            row |= {"category": match.category, "novel": match.concept is None, "relevance": fit}
            if match.concept:
                row |= {"concept_id": match.concept.id, "concept": match.concept.name}

    def _merge_novel(self, rows: list[Row], vectors: Vectors, codebook: Codebook | None) -> None:
        responses: dict[tuple[StudentKey, str], list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row["concept_id"] is None:
                responses[student_key(row), row["item"]].append(index)
        for response, indices in responses.items():
            own = [rows[index] for index in indices]
            firsts = merge_own(
                [row["normalised"] for row in own],
                vectors[indices],
                self._settings.concept_similarity,
                codebook.space if codebook else None,
            )
            for row, first in zip(own, firsts, strict=True):
                row |= {
                    "novel": True,
                    "concept_id": f"novel-{digest(response, own[first]['normalised'])[:16]}",
                    "concept": shortened(own[first]["text"]),
                    "category": own[first]["category"],
                }

    @cached_property
    def _topics(self) -> dict[CodebookKey, Vectors]:
        return {key: topic(codebook) for key, codebook in self._codebooks.items()}
