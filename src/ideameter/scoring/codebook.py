"""An item's concepts and categories, and the one way that ideas are assigned to them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ideameter.records.storage import Location
from ideameter.records.students import Row
from ideameter.records.text import digest
from ideameter.records.vectors import Vectors, vectors_of, with_vectors
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.clustering import Labels, Tree
from ideameter.scoring.naming import OTHER
from ideameter.scoring.similarity import OWN_STYLE, IdeaSpace, Matrix, Points

#: A row a distinct text, with a `vector` column besides. A row with no concept only describes the item.
EXAMPLES = pa.schema(
    [
        ("normalised", pa.string()),
        ("text", pa.string()),
        ("mentions", pa.int64()),
        # Ideas are compared with each group, so a concept merged from two still attracts what both did.
        ("group", pa.string()),
        ("concept_id", pa.string()),
        ("concept", pa.string()),
        ("category", pa.string()),
    ]
)

_CHUNK = 2000


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    category: str


@dataclass(frozen=True)
class Match:
    """`concept` is None for a novel idea, and `category` is then the nearest one."""

    concept: Concept | None
    category: str


@dataclass(eq=False)
class Codebook:
    key: CodebookKey
    examples: pa.Table
    prompt_vector: Vectors
    #: The `attraction` at which an idea joins a group of examples.
    threshold: float
    size_bonus: float

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        rows = self._labelled.select(["concept_id", "concept", "category"]).to_pydict().values()
        return {fields[0]: Concept(*fields) for fields in zip(*rows, strict=True)}

    @cached_property
    def space(self) -> IdeaSpace:
        return IdeaSpace(self.examples["normalised"].to_pylist(), self.vectors)

    @cached_property
    def vectors(self) -> Vectors:
        return vectors_of(self.examples)

    @cached_property
    def given(self) -> dict[str, int]:
        """The row of each example that a student gave."""
        texts, mentions = self.examples.select(["normalised", "mentions"]).to_pydict().values()
        return {text: row for row, text in enumerate(texts) if mentions[row]}

    def nearest_examples(self, vector: Vectors, concept_id: str | None, count: int) -> list[Row]:
        """The closest in meaning within a concept or, for a novel idea, among all."""
        similarity = self.vectors @ vector
        rows = self._rows_of.get(concept_id, self._rows_of[None])
        return [
            {
                **{name: self.examples[name][row].as_py() for name in ("text", "concept")},
                "similarity": round(float(similarity[row]), 3),
            }
            for row in rows[np.argsort(-similarity[rows], kind="stable")[:count]]
        ]

    @cached_property
    def _rows_of(self) -> dict[str | None, Labels]:
        rows: dict[str | None, list[int]] = defaultdict(list)
        for row, concept_id in enumerate(self.examples["concept_id"].to_pylist()):
            if concept_id:
                rows[concept_id].append(row)
                rows[None].append(row)
        return {concept_id: np.array(own) for concept_id, own in rows.items()}

    def assign(self, texts: Sequence[str], vectors: Vectors) -> list[Match]:
        """Match normalised texts, each on its own: an example keeps its concept, others join the nearest."""
        matches = [self._listed.get(text) for text in texts]
        new = [index for index, match in enumerate(matches) if match is None]
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            nearest = self._nearest([texts[index] for index in chunk], vectors[chunk])
            for index, match in zip(chunk, nearest, strict=True):
                matches[index] = match
        return [match for match in matches if match]

    def _nearest(self, texts: list[str], vectors: Vectors) -> list[Match]:
        concepts, groups, sizes = self._groups
        pull = attraction(
            self.space.similarity(self.space.place(texts, vectors), groups), sizes, self.size_bonus
        )
        return [
            Match(
                concepts[best] if strength >= self.threshold else None,
                concepts[best].category if strength >= self.threshold / 2 else OTHER,
            )
            for best, strength in zip(pull.argmax(1), pull.max(1), strict=True)
        ]

    @cached_property
    def _labelled(self) -> pa.Table:
        return self.examples.filter(self.examples["concept_id"].is_valid())

    @cached_property
    def _listed(self) -> dict[str, Match]:
        matches = {name: Match(concept, concept.category) for name, concept in self.concepts.items()}
        texts, ids = self._labelled.select(["normalised", "concept_id"]).to_pydict().values()
        return {text: matches[name] for text, name in zip(texts, ids, strict=True)}

    @cached_property
    def _groups(self) -> tuple[list[Concept], Points, Labels]:
        rows = self._labelled
        members = list(zip(*rows.select(["concept_id", "group"]).to_pydict().values(), strict=True))
        numbers = {group: number for number, group in enumerate(dict.fromkeys(members))}
        points = self.space.place(rows["normalised"].to_pylist(), vectors_of(rows))
        groups = np.array([numbers[member] for member in members])
        concepts = [self.concepts[concept_id] for concept_id, _ in numbers]
        return concepts, points.means(groups, _weights(rows)), np.bincount(groups)

    def with_rows(self, rows: list[Row], kept: Sequence[int] | slice = slice(None)) -> "Codebook":
        """With other labels for the examples, or for those that are `kept`."""
        return replace(self, examples=with_vectors(pa.Table.from_pylist(rows, EXAMPLES), self.vectors[kept]))

    def save(self, folder: Location) -> None:
        about = {
            "threshold": self.threshold,
            "size_bonus": self.size_bonus,
            "prompt": self.prompt_vector.tolist(),
        }
        table = self.examples.replace_schema_metadata({"ideameter": json.dumps(about)})
        (folder / file_name(self.key)).write_table(table)

    @classmethod
    def load(cls, folder: Location, key: CodebookKey) -> "Codebook":
        examples = (folder / file_name(key)).read_table()
        about = json.loads(examples.schema.metadata[b"ideameter"])
        return cls(
            key, examples, np.array(about["prompt"], np.float32), about["threshold"], about["size_bonus"]
        )


def attraction(similarity: Matrix, sizes: Labels, size_bonus: float) -> Matrix:
    """How strongly groups draw ideas: the mean similarity (ideas, groups), plus a bonus for many wordings."""
    return similarity + size_bonus * np.log(sizes)


def _weights(examples: pa.Table) -> list[int]:
    """An example that people wrote, and no student gave, counts once."""
    return [max(1, mentions) for mentions in examples["mentions"].to_pylist()]


def file_name(key: CodebookKey) -> str:
    """Items are users' text, so they never become a path."""
    return f"{digest(key)}.parquet"


def merge_own(texts: Sequence[str], vectors: Vectors, threshold: float, space: IdeaSpace | None) -> list[int]:
    """For one student's novel ideas, sorted by text: the index of the first idea that says the same.

    With no codebook to give a `space`, the ideas make their own.
    """
    if len(texts) == 1:
        return [0]
    space = space or IdeaSpace(texts, vectors)
    points = space.place(texts, vectors)
    labels = Tree(space.similarity(points, points) - OWN_STYLE).cut_at(threshold).tolist()
    return [labels.index(label) for label in labels]
