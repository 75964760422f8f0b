"""Giving each idea its concept, its category and the built-in model's verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pyarrow as pa

from ideameter.core.drawings import ConceptSource, is_bare
from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import Row, StudentKey, student_key
from ideameter.core.text import digest
from ideameter.core.vectors import Vectors, vectors_of
from ideameter.scoring.builtin.model import BuiltIn
from ideameter.scoring.builtin.rating import BuiltInRaters
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.codebook.categories import apply_categories
from ideameter.scoring.codebook.codebook import Codebook, merge_own
from ideameter.scoring.codebook.drawings import UNLIKE_ANY, UNNAMED
from ideameter.scoring.codebook.naming import OTHER, shortened
from ideameter.scoring.codebook.similarity import BY_GIST, BY_TEXT, IdeaSpace, cut_for
from ideameter.scoring.provisional import hold_back, hold_back_further

#: What assignment adds to encoded ideas, besides filling their columns.
ASSIGNED = pa.schema([("junk", pa.float64()), ("held_for", pa.string())])
#: The `review_reason` of an idea whose match with a checklist is doubtful.
RESEMBLES = "earns a checklist's points, though it only resembles the concept's examples"
#: The `rated_note` of a bare drawing that no model rated.
NO_WORDS = "a drawing without words has no rating, unless a model of pictures is given"


class Assigner:
    """Applies codebooks to encoded ideas. A student's result depends on that student's ideas alone."""

    def __init__(
        self, codebooks: Mapping[CodebookKey, Codebook], settings: Scoring, builtin: BuiltIn | None
    ) -> None:
        self.catalogue = Catalogue(codebooks, settings)
        self._codebooks = codebooks
        self._settings = settings
        self._measure = BY_GIST if builtin else BY_TEXT
        self._raters = BuiltInRaters(builtin)

    def assign(self, ideas: pa.Table) -> list[Row]:
        """Return whole students' encoded ideas with their concepts, their ratings and `ASSIGNED`."""
        rows = self.match(ideas)
        self.settle(rows, vectors_of(ideas))
        return rows

    def match(self, ideas: pa.Table) -> list[Row]:
        """Do the first half of `assign`, which looks at each idea alone."""
        rows: list[Row] = ideas.drop_columns("vector").to_pylist()
        for members, vectors, codebook in self._by_item(rows, vectors_of(ideas)):
            if (worded := _worded(members, vectors))[0]:
                self._raters.rate(*worded, codebook)
            if codebook:
                for row, match in zip(members, codebook.assign(members, vectors), strict=True):
                    row |= {"category": match.category, "novel": match.concept is None}
                    row |= {"doubtful_match": match.is_doubtful, "concept_source": match.source}
                    if match.concept:
                        row |= {"concept_id": match.concept.id, "concept": match.concept.name}
        return rows

    def settle(self, rows: list[Row], vectors: Vectors) -> None:
        """Do the second half of `assign`, which looks at a student's ideas together."""
        for members, their_vectors, codebook in self._by_item(rows, vectors):
            for row in members:
                row["concept_source"] = _source(row)
                if is_bare(row):
                    _settle_drawing(row)
            worded, their_vectors = _worded(members, their_vectors)
            self._merge_novel(worded, their_vectors, codebook)
            hold_back(worded, codebook.lexicon if codebook else None, self._settings)
        if self._settings.hold_back:
            hold_back_further([row for row in rows if not is_bare(row)])
        apply_categories(rows)
        for row in rows:
            if row.pop("doubtful_match", False) and not row.get("review"):
                row["review_reason"] = row["review_reason"] or RESEMBLES

    def _by_item(
        self, rows: list[Row], vectors: Vectors
    ) -> Iterator[tuple[list[Row], Vectors, Codebook | None]]:
        groups: dict[tuple[CodebookKey | None, str], list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row["status"] == "ok":
                groups[self.catalogue.find(row), row["item"]].append(index)
        for (key, _), indices in groups.items():
            indices.sort(key=lambda index: rows[index]["normalised"])
            yield [rows[index] for index in indices], vectors[indices], self._codebooks[key] if key else None

    def _merge_novel(self, rows: list[Row], vectors: Vectors, codebook: Codebook | None) -> None:
        responses: dict[tuple[StudentKey, str], list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            if row["concept_id"] is None:
                responses[student_key(row), row["item"]].append(index)
        for response, indices in responses.items():
            novel = [rows[index] for index in indices]
            firsts = self._alike(novel, vectors[indices], codebook)
            for row, first in zip(novel, firsts, strict=True):
                row |= {
                    "novel": True,
                    "concept_id": f"novel-{digest(response, novel[first]['normalised'])[:16]}",
                    "concept": shortened(novel[first]["text"]),
                    "category": novel[first]["category"],
                }

    def _alike(self, ideas: list[Row], vectors: Vectors, codebook: Codebook | None) -> list[int]:
        gists = [idea["gist"] for idea in ideas]
        if len(gists) == 1:
            return [0]
        if codebook:
            return merge_own(gists, vectors, codebook.threshold, codebook.space)
        threshold = self._settings.with_thresholds_of(ideas[0]["item"]).concept_similarity or cut_for(ideas)
        return merge_own(gists, vectors, threshold, IdeaSpace(gists, vectors, self._measure))


def _worded(rows: list[Row], vectors: Vectors) -> tuple[list[Row], Vectors]:
    """Return the ideas that have a text, and their vectors."""
    places = [place for place, row in enumerate(rows) if not is_bare(row)]
    return [rows[place] for place in places], vectors[places]


def _source(idea: Row) -> ConceptSource:
    review = idea.get("review") or ""
    if "moved" in review or ("corrected" in review and idea["modality"] == "drawn"):
        return ConceptSource.REVIEW
    if idea.get("concept_source"):
        return ConceptSource(idea["concept_source"])
    if idea["modality"] == "drawn":
        return ConceptSource.LABEL if idea["text"] else ConceptSource.NONE
    return ConceptSource.CAPTION if idea.get("drawing_box") else ConceptSource.WORDS


def _settle_drawing(idea: Row) -> None:
    """Make a bare drawing that matched nothing a concept of its own. It is novel only if it was compared."""
    if idea["rated_originality"] is None:
        idea["rated_note"] = idea["rated_note"] or NO_WORDS
    if idea["concept_id"] is not None:
        return
    if idea["concept_source"] == ConceptSource.NONE:
        idea |= {"concept_id": f"drawing-{idea['idea_id'][:16]}", "concept": UNNAMED}
        idea |= {"novel": None, "category": None}
    else:
        idea |= {"concept_id": f"novel-{idea['idea_id'][:16]}", "concept": UNLIKE_ANY}
        idea |= {"novel": True, "category": idea["category"] or OTHER}


def without_held(ideas: pa.Table, codebook: Codebook, settings: Scoring, builtin: BuiltIn | None) -> pa.Table:
    """Return an item's sampled ideas less the responses that would be held back, unless that is all of them."""
    if not (rows := ideas.drop_columns("vector").to_pylist()):
        return ideas
    BuiltInRaters(builtin).rate(rows, vectors_of(ideas), codebook)
    hold_back(rows, codebook.lexicon, settings)
    trusted = [not row["held_for"] for row in rows]
    return ideas.filter(pa.array(trusted)) if any(trusted) else ideas
