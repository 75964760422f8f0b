"""The ideas that one codebook is made from."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ideameter.core.settings.scoring import Scoring
from ideameter.core.students import person_key, student_key
from ideameter.core.vectors import Vectors, vectors_of, with_vectors
from ideameter.lexicon.lexicon import Lexicon
from ideameter.scoring.catalogue import CodebookKey
from ideameter.scoring.codebook.clustering import Labels, Tree
from ideameter.scoring.codebook.codebook import EXAMPLES, READ, Codebook, measure_of
from ideameter.scoring.codebook.similarity import OWN_STYLE, IdeaSpace, Matrix, cut_for
from ideameter.scoring.ideas.preparation import most_common


class IdeaSample:
    """Ok ideas as they were read, in an order that does not depend on their rows."""

    def __init__(
        self, ideas: pa.Table, lexicon: Lexicon | None, settings: Scoring, linked: bool = False
    ) -> None:
        self.lexicon = lexicon
        rows = ideas.drop_columns("vector").to_pylist()
        order = sorted(range(len(rows)), key=lambda i: (rows[i]["normalised"], student_key(rows[i])))
        mentions: dict[str, list[int]] = {}
        for index in order:
            mentions.setdefault(rows[index]["normalised"], []).append(index)
        examples = [
            {name: rows[same[0]][name] for name in ("normalised", *READ.names)}
            | {"text": most_common([rows[index]["text"] for index in same]), "mentions": len(same)}
            for same in mentions.values()
        ]
        #: A row a distinct text, not yet labelled.
        self.examples = with_vectors(
            pa.Table.from_pylist(examples, EXAMPLES),
            vectors_of(ideas)[[rows[0] for rows in mentions.values()]],
        )
        self.mentions: Labels = self.examples["mentions"].to_numpy()
        #: For each idea, its example's row and its student's number.
        self.example_of: Labels = np.repeat(np.arange(len(examples)), self.mentions)
        people = [person_key(row, linked) for row in rows]
        numbers = {key: number for number, key in enumerate(sorted(set(people)))}
        self.student_of: Labels = np.array([numbers[people[index]] for index in order])
        #: The similarity at which its ideas share a concept.
        self.cut = settings.concept_similarity or cut_for(rows)

    def codebook(self, key: CodebookKey, prompt: Vectors) -> Codebook:
        """Return a codebook of the examples, with no concepts as yet."""
        return Codebook(key, self.examples, prompt, self.cut, 0, self.lexicon)

    @cached_property
    def similarity(self) -> Matrix:
        """Return the similarity of each example to each other one."""
        texts, vectors = self.examples["gist"].to_pylist(), vectors_of(self.examples)
        space = IdeaSpace(texts, vectors, measure_of(self.lexicon))
        points = space.place(texts, vectors)
        return space.similarity(points, points)

    def tree(self, chosen: NDArray[np.bool_] | slice = slice(None)) -> Tree:
        """Return the tree of clusters. It has a leaf for each chosen idea, so frequent texts weigh more."""
        examples, students = self.example_of[chosen], self.student_of[chosen]
        similarity = self.similarity[examples][:, examples]
        similarity[students[:, None] == students] -= OWN_STYLE
        return Tree(similarity)
