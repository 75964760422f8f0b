"""Giving each idea its concept and category."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import pyarrow as pa

from ideameter.records.students import Row, StudentKey, student_key
from ideameter.records.study import Scoring
from ideameter.records.text import digest
from ideameter.records.vectors import Vectors, vectors_of
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.categories import apply_categories
from ideameter.scoring.codebook import Codebook, merge_own
from ideameter.scoring.naming import shortened
from ideameter.scoring.relevance import relevance, topic


class Assigner:
    """Applies codebooks to encoded ideas. A student's result depends on that student's ideas alone."""

    def __init__(self, codebooks: Mapping[CodebookKey, Codebook], settings: Scoring) -> None:
        self.catalogue = Catalogue(codebooks, settings)
        self._codebooks = codebooks
        self._settings = settings

    def assign(self, ideas: pa.Table) -> list[Row]:
        """Rows with their concept columns and `relevance`, from whole students' ideas and their vectors."""
        rows = self.match(ideas)
        self.settle(rows, vectors_of(ideas))
        return rows

    def match(self, ideas: pa.Table) -> list[Row]:
        """The first half of `assign`, which looks at each idea alone."""
        rows = [row | {"relevance": None} for row in ideas.drop_columns("vector").to_pylist()]
        for members, vectors, codebook in self._by_codebook(rows, vectors_of(ideas)):
            if codebook:
                self._match(members, vectors, codebook)
        return rows

    def settle(self, rows: list[Row], vectors: Vectors) -> None:
        """The second half, which looks at a student's ideas together."""
        for group in self._by_codebook(rows, vectors):
            self._merge_novel(*group)
        apply_categories(rows)

    def _by_codebook(
        self, rows: list[Row], vectors: Vectors
    ) -> Iterator[tuple[list[Row], Vectors, Codebook | None]]:
        groups: dict[CodebookKey | None, list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row["status"] == "ok":
                groups[self.catalogue.find(row)].append(index)
        for key, indices in groups.items():
            indices.sort(key=lambda index: rows[index]["normalised"])
            yield [rows[index] for index in indices], vectors[indices], self._codebooks[key] if key else None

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
