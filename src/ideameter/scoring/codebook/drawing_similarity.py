"""How alike drawings are, and which named concept a drawing shows.

The weights were fitted to Quick, Draw! sketches with model-written captions, in cohorts of 9 to 66.
Stored codebooks are applied through these measures, so a change here needs a new format version.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ideameter.core.drawings import ConceptSource, unpacked
from ideameter.core.vectors import Vectors
from ideameter.encoders.text import unit_length
from ideameter.scoring.codebook.clustering import Labels, Tree

#: What the image model reads for a concept's name.
PROMPT = "a drawing of {}"
#: What a concept's log odds gain for each unit of similarity to its captioned drawings, and from which one on.
_CAPTIONED_WEIGHT, _PLAIN_SIMILARITY = 16.8, 0.085
#: The same for the cosine with its name.
_NAME_WEIGHT, _PLAIN_FIT = 66.0, 0.102
#: What they lose for each log by which the most drawn concept has more captioned drawings.
_SELDOM_WEIGHT = 0.6
#: Some names fit all of an item's drawings. This share of that is taken off, and half as much at so many drawings.
_USUAL_FIT_SHARE, _HALF_AT = 0.6, 20
#: The log odds that a drawing shows none of the concepts: with one concept, and for each log of their number.
_NONE_ODDS, _NONE_SLOPE = 3.5, -0.6
#: At these chances a drawing takes a concept, and resembles it.
_SURE, _NEAR = 3 / 4, 1 / 5
#: The mean similarity at which drawings look alike, and form a group.
_ALIKE = 0.2
#: The mean is shrunk as if by this many empty drawings, since two that are centred on their own would be opposites.
_PRIOR_DRAWINGS = 0.5


class Guess(NamedTuple):
    """The named concept that a drawing most likely shows, and whether its captioned drawings look like it."""

    label: str
    chance: float
    source: ConceptSource

    @property
    def is_sure(self) -> bool:
        """Tell whether the drawing takes the concept."""
        return self.chance >= _SURE

    @property
    def is_near(self) -> bool:
        """Tell whether the drawing resembles the concept, and so cannot count as rarer."""
        return self.chance >= _NEAR


class DrawingSpace:
    """Compares drawings after taking off an item's mean, since all line drawings resemble each other."""

    def __init__(self, vectors: Vectors) -> None:
        self.size = len(vectors)
        self.mean: Vectors = vectors.sum(0) / (len(vectors) + _PRIOR_DRAWINGS)

    def place(self, vectors: Sequence[bytes]) -> Vectors:
        """Return points of unit length for packed vectors. Their products are the drawings' similarities."""
        return (
            unit_length(unpacked(vectors) - self.mean)
            if vectors
            else np.zeros((0, len(self.mean)), np.float32)
        )

    def means(self, labelled: Sequence[tuple[str, bytes]], labels: list[str], prior: float = 0) -> Vectors:
        """Return the mean point of each label's drawings, shrunk as if by `prior` empty ones."""
        numbers = {label: number for number, label in enumerate(labels)}
        owners = np.array([numbers[label] for label, _ in labelled], np.intp)
        sums = np.zeros((len(labels), len(self.mean)), np.float32)
        np.add.at(sums, owners, self.place([vector for _, vector in labelled]))
        return np.asarray(sums / (np.bincount(owners, minlength=len(labels)) + prior)[:, None], np.float32)

    def plain_fit(self, names: Vectors) -> Vectors:
        """Return the cosine that each name has with a drawing of something else."""
        usual_fit = names @ self.mean * (1 + _PRIOR_DRAWINGS / self.size) - _PLAIN_FIT
        share = _USUAL_FIT_SHARE * self.size / (self.size + _HALF_AT)
        return np.asarray(_PLAIN_FIT + share * usual_fit, np.float32)

    def grouped(self, vectors: Sequence[bytes]) -> Labels:
        """Return the number of each drawing's group by look."""
        points = self.place(vectors)
        return Tree((points @ points.T).astype(np.float64)).cut_at(_ALIKE)


class Groups:
    """Finds the group by look that a further drawing joins. `members` are pairs of a group and a packed vector."""

    def __init__(self, space: DrawingSpace, members: Sequence[tuple[str, bytes]]) -> None:
        self._space, self._ids = space, sorted({group for group, _ in members})
        self._means = space.means(members, self._ids)

    def nearest(self, vector: bytes) -> str | None:
        """Return the group whose members the drawing is most like, if it is enough like them."""
        similarity = self._means @ self._space.place([vector])[0]
        return self._ids[similarity.argmax()] if similarity.max(initial=0) >= _ALIKE else None


class Namer:
    """Chooses among named concepts, given pairs of a concept's id and the packed vector of a drawing or a name."""

    def __init__(
        self, space: DrawingSpace, captioned: Sequence[tuple[str, bytes]], names: Sequence[tuple[str, bytes]]
    ) -> None:
        self._space, self._labels = space, sorted({label for label, _ in (*captioned, *names)})
        self._captioned = space.means(captioned, self._labels, prior=1)
        self._names, known = np.zeros_like(self._captioned), dict(names)
        has_name = np.array([label in known for label in self._labels], bool)
        if known:
            self._names[has_name] = unpacked(known[label] for label in sorted(known))
        # Where a concept has no drawing or no name, that gives no evidence either way.
        self._plain_fit = space.plain_fit(self._names) * has_name
        self._plain_similarity = _PLAIN_SIMILARITY * self._captioned.any(axis=1)
        counts = Counter(label for label, _ in captioned)
        sizes = np.log1p([counts[label] for label in self._labels])
        self._prior = _SELDOM_WEIGHT * (sizes - sizes.max(initial=0))

    def guess(self, vector: bytes) -> Guess | None:
        """Return the likeliest concept, or None where there are none."""
        if not self._labels:
            return None
        similarity = self._captioned @ self._space.place([vector])[0]
        by_drawings = _CAPTIONED_WEIGHT * (similarity - self._plain_similarity)
        by_name = _NAME_WEIGHT * (self._names @ unpacked([vector])[0] - self._plain_fit)
        none = _NONE_ODDS + _NONE_SLOPE * np.log(len(self._labels))
        chances = softmax([*(self._prior + by_drawings + by_name), none])[:-1]
        best = chances.argmax()
        source = ConceptSource.CAPTIONED_DRAWINGS if similarity[best] >= _ALIKE else ConceptSource.IMAGE_MODEL
        return Guess(self._labels[best], float(chances[best]), source)
