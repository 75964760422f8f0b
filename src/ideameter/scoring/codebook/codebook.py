"""An item's concepts and categories, and the one way that ideas are assigned to them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ideameter.core.drawings import ConceptSource, is_bare
from ideameter.core.settings.rules import EXACT_CUT
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.text import digest
from ideameter.core.vectors import Vectors, vectors_of, with_vectors
from ideameter.lexicon.frequency import words
from ideameter.lexicon.lexicon import Lexicon
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.clustering import Labels, Tree
from ideameter.scoring.codebook.drawings import Drawings, resembled
from ideameter.scoring.codebook.naming import OTHER
from ideameter.scoring.codebook.similarity import (
    BY_GIST,
    BY_TEXT,
    OWN_STYLE,
    IdeaSpace,
    Matrix,
    Measure,
    Points,
)

#: What reading adds to an ok idea, with a `vector` column besides.
READ = pa.schema(
    [
        # The text with its spelling mended and without filler, and the gist of that.
        ("content", pa.string()),
        ("gist", pa.string()),
        # The mean log odds that the gist's words are filler, and whether any filler was taken out.
        ("noise", pa.float64()),
        ("filler", pa.bool_()),
        # With --thorough: a language model's phrase for the idea, and its rating.
        ("key_idea", pa.string()),
        ("judged", pa.float64()),
    ]
)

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
        *READ,
    ]
)

#: The ids of concepts that a review added start with this.
ADDED_IN_REVIEW = "review-"

_CHUNK = 2000
#: Below this attraction, an idea that holds none of a checklist's examples often has another meaning.
_SURE = 0.5


@dataclass(frozen=True)
class Concept:
    """A concept stands for the ideas that say the same thing."""

    id: str
    name: str
    category: str
    #: Set where a checklist gives the concept its own points.
    points: int | None = None
    #: For a group of drawings: the id of a concept that they resemble. The group counts as no rarer than that.
    resembles: str | None = None


@dataclass(frozen=True)
class ConceptMatch:
    """`concept` is None for a novel idea, and `category` is then the nearest one."""

    concept: Concept | None
    category: str
    #: The idea earns a checklist's points by a weak similarity alone.
    is_doubtful: bool = False
    #: Set where the idea's drawing decided, and not its words.
    source: ConceptSource | None = None


class Quotable(NamedTuple):
    """The texts of a codebook that may be shown outside its cohort."""

    #: Names of concepts and categories that people wrote.
    written: list[str]
    #: Normalised answers that enough students gave.
    answers: list[str]
    #: Normalised pieces of the categories' names that enough students used.
    phrases: list[str]


@dataclass(eq=False)
class Codebook:
    """A codebook holds an item's labelled examples in one language, and assigns new ideas to their concepts."""

    key: CodebookKey
    examples: pa.Table
    prompt_vector: Vectors
    #: The `attraction` at which an idea joins a group of examples.
    threshold: float
    size_bonus: float
    #: None in norms up to format 3, whose examples are their own content and gist.
    lexicon: Lexicon | None
    #: None in norms up to format 3.
    quotable: Quotable | None = None
    #: A checklist's points, by concept id. Other codebooks have none.
    points: dict[str, int] = field(default_factory=dict)
    #: None where the cohort drew nothing, or the image model was missing.
    drawings: Drawings | None = None

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        """Return the concepts by their ids, with the groups of drawings."""
        rows = self._labelled.select(["concept_id", "concept", "category"]).to_pydict().values()
        groups = self.drawings.concepts if self.drawings else []
        merged = self.drawings.merged if self.drawings else {}
        like = {group: merged.get(own, own) for group, name, _ in groups if (own := resembled(group, name))}
        return {
            concept_id: Concept(concept_id, name, category, self.points.get(concept_id), like.get(concept_id))
            for concept_id, name, category in (*zip(*rows, strict=True), *groups)
        }

    @cached_property
    def space(self) -> IdeaSpace:
        """Return the space in which ideas are compared with the examples."""
        return IdeaSpace(self.examples["gist"].to_pylist(), self.vectors, measure_of(self.lexicon))

    @cached_property
    def vectors(self) -> Vectors:
        """Return the examples' vectors."""
        return vectors_of(self.examples)

    @cached_property
    def given(self) -> dict[str, int]:
        """Return the row of each example that a student gave."""
        texts, mentions = self.examples.select(["normalised", "mentions"]).to_pydict().values()
        return {text: row for row, text in enumerate(texts) if mentions[row]}

    def assign(self, ideas: Sequence[Row], vectors: Vectors) -> list[ConceptMatch]:
        """Match read ideas, each on its own: an example keeps its concept, and others join the nearest."""
        is_drawn = np.array(list(map(self._goes_by_drawing, ideas)), bool)
        by_drawing = map(self._by_drawing, compress(ideas, is_drawn))
        by_words = iter(self._by_words(list(compress(ideas, ~is_drawn)), vectors[~is_drawn]))
        return [next(by_drawing if drawn else by_words) for drawn in is_drawn]

    def _goes_by_drawing(self, idea: Row) -> bool:
        """Where the cohort only drew, any caption would be novel, however common the thing that it names."""
        if is_bare(idea):
            return True
        has_only_drawings = self.drawings and not len(self._labelled)
        return bool(has_only_drawings and idea.get("drawing_vector") and not idea.get("review"))

    def _by_drawing(self, idea: Row) -> ConceptMatch:
        if not (self.drawings and idea.get("drawing_vector")):
            return ConceptMatch(None, OTHER, source=ConceptSource.NONE)
        concept_id, source = self.drawings.match(idea["drawing_vector"])
        concept = self.concepts[concept_id] if concept_id else None
        category = concept.category if concept else OTHER
        return ConceptMatch(concept, category, is_doubtful=bool(concept and concept.points), source=source)

    def _by_words(self, ideas: Sequence[Row], vectors: Vectors) -> list[ConceptMatch]:
        if not len(self._labelled):
            return [ConceptMatch(None, OTHER)] * len(ideas)
        mended = {} if self.threshold == EXACT_CUT else self._listed["content"]
        matches = [
            self._listed["normalised"].get(idea["normalised"]) or mended.get(idea["content"])
            for idea in ideas
        ]
        if self.points:
            matches = [match or self._by_phrase(idea) for match, idea in zip(matches, ideas, strict=True)]
        new = [index for index, match in enumerate(matches) if match is None]
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            nearest = self._nearest([ideas[index]["gist"] for index in chunk], vectors[chunk])
            for index, match in zip(chunk, nearest, strict=True):
                matches[index] = match
        return [match for match in matches if match]

    def _by_phrase(self, idea: Row) -> ConceptMatch | None:
        """Match the longest example that an idea holds word for word, since a checklist asks what was named."""
        texts = f"{_spaced(idea['normalised'])}\n{_spaced(idea['content'])}"
        return next((match for phrase, match in self._phrases if phrase in texts), None)

    @cached_property
    def _phrases(self) -> list[tuple[str, ConceptMatch]]:
        phrases = [
            (_spaced(text), match) for text, match in self._listed["normalised"].items() if words(text)
        ]
        return sorted(phrases, key=lambda pair: (-len(pair[0]), pair[0]))

    def _nearest(self, texts: list[str], vectors: Vectors) -> list[ConceptMatch]:
        concepts, groups, sizes = self._groups
        pull = attraction(
            self.space.similarity(self.space.place(texts, vectors), groups), sizes, self.size_bonus
        )
        return [
            ConceptMatch(
                concepts[best] if strength >= self.threshold else None,
                concepts[best].category if strength >= self.threshold / 2 else OTHER,
                is_doubtful=bool(concepts[best].points and self.threshold <= strength < _SURE),
            )
            for best, strength in zip(pull.argmax(1), pull.max(1), strict=True)
        ]

    @cached_property
    def _labelled(self) -> pa.Table:
        return self.examples.filter(self.examples["concept_id"].is_valid())

    @cached_property
    def _listed(self) -> dict[str, dict[str, ConceptMatch]]:
        """The examples' matches, by their `normalised` text and by their `content`."""
        matches = {name: ConceptMatch(concept, concept.category) for name, concept in self.concepts.items()}
        rows = self._labelled.select(["normalised", "content", "concept_id"]).to_pylist()
        return {by: {row[by]: matches[row["concept_id"]] for row in rows} for by in ("normalised", "content")}

    @cached_property
    def _groups(self) -> tuple[list[Concept], Points, Labels]:
        rows = self._labelled
        members = list(zip(*rows.select(["concept_id", "group"]).to_pydict().values(), strict=True))
        numbers = {group: number for number, group in enumerate(dict.fromkeys(members))}
        points = self.space.place(rows["gist"].to_pylist(), vectors_of(rows))
        groups = np.array([numbers[member] for member in members])
        concepts = [self.concepts[concept_id] for concept_id, _ in numbers]
        return concepts, points.means(groups, _weights(rows)), np.bincount(groups)

    def with_rows(self, rows: list[Row], kept: Sequence[int] | slice = slice(None)) -> "Codebook":
        """Return a codebook with other labels for the examples, or for those that are `kept`."""
        return replace(self, examples=with_vectors(pa.Table.from_pylist(rows, EXAMPLES), self.vectors[kept]))

    def save(self, folder: StoragePath) -> None:
        """Write the codebook to its file in the folder."""
        about = {
            "threshold": self.threshold,
            "size_bonus": self.size_bonus,
            "prompt": self.prompt_vector.tolist(),
            "lexicon": self.lexicon and self.lexicon.to_json(),
            "quotable": self.quotable and self.quotable._asdict(),
            **({"points": self.points} if self.points else {}),
            **({"has_drawings": True} if self.drawings else {}),
        }
        if self.drawings:
            self.drawings.save(folder / drawings_file_name(self.key))
        table = self.examples.replace_schema_metadata({"ideameter": json.dumps(about)})
        (folder / file_name(self.key)).write_table(table)

    @classmethod
    def load(cls, folder: StoragePath, key: CodebookKey) -> "Codebook":
        """Read the codebook for an item and a language from the folder."""
        examples = (folder / file_name(key)).read_table()
        about = json.loads(examples.schema.metadata[b"ideameter"])
        lexicon = Lexicon.from_json(about["lexicon"]) if about.get("lexicon") else None
        prompt = np.array(about["prompt"], np.float32)
        quotable = Quotable(**about["quotable"]) if about.get("quotable") else None
        threshold, bonus, points = about["threshold"], about["size_bonus"], about.get("points", {})
        drawings = Drawings.load(folder / drawings_file_name(key)) if about.get("has_drawings") else None
        return cls(key, as_read(examples), prompt, threshold, bonus, lexicon, quotable, points, drawings)


def as_read(stored: pa.Table) -> pa.Table:
    """Give ideas or examples that were stored up to format 3 the columns of `READ`, as they were written."""
    if "gist" in stored.column_names:
        return stored
    for column in READ:
        values = (
            stored["normalised"] if column.name in ("content", "gist") else pa.nulls(len(stored), column.type)
        )
        stored = stored.add_column(stored.column_names.index("vector"), column, values)
    return stored


def stored_lexicons(codebooks: Iterable[Codebook]) -> dict[CodebookKey, Lexicon]:
    """Return the lexicons of those codebooks that have one."""
    return {codebook.key: codebook.lexicon for codebook in codebooks if codebook.lexicon}


def measure_of(lexicon: Lexicon | None) -> Measure:
    """Return the similarity of a codebook with this lexicon."""
    return BY_GIST if lexicon else BY_TEXT


def attraction(similarity: Matrix, sizes: Labels, size_bonus: float) -> Matrix:
    """Return how strongly groups draw ideas: their mean similarity, plus a bonus for many wordings."""
    return similarity + size_bonus * np.log(sizes)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _weights(examples: pa.Table) -> list[int]:
    """An example that people wrote, and no student gave, counts once."""
    return [max(1, mentions) for mentions in examples["mentions"].to_pylist()]


def file_name(key: CodebookKey) -> str:
    """Return the name of a codebook's file. It is a hash, since items are users' text."""
    return f"{digest(key)}.parquet"


def drawings_file_name(key: CodebookKey) -> str:
    """Return the name of the file with a codebook's drawings, if it has any."""
    return f"{digest(key)}_drawings.parquet"


def merge_own(gists: Sequence[str], vectors: Vectors, threshold: float, space: IdeaSpace) -> list[int]:
    """Return, for each of a student's novel ideas in sorted order, the index of the first that says the same."""
    points = space.place(gists, vectors)
    labels = Tree(space.similarity(points, points) - OWN_STYLE).cut_at(threshold).tolist()
    return [labels.index(label) for label in labels]
