"""How alike two ideas for one item are: mostly by meaning, and partly by wording.

Both parts are cosines taken after subtracting the item's mean, since all answers to a question resemble
each other. Stored codebooks are applied through this measure, so a change here needs a new format version.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ideameter.core.students import Row
from ideameter.core.text import UNSPACED
from ideameter.core.vectors import Vectors

Matrix = NDArray[np.float64]

#: Taken off between one student's ideas: their shared turns of phrase must not make them one concept.
OWN_STYLE = 0.1

_WORD = re.compile(f"([{UNSPACED}]+)|([^\\W{UNSPACED}]+)")
# The mean is shrunk as if by this many empty ideas: two ideas centred on their own mean would be opposites.
_PRIOR_IDEAS = 5
# Only ideas this alike draw each other, so that an unusual one stays where it is.
_NEIGHBOURS, _NEAR = 20, 0.5
# Two mean log lengths of gists, in letters, and the cut at each: by default, and with a language model.
_CUTS, _KEY_IDEA_CUTS = ((2.9, 3.5), (0.42, 0.23)), ((2.9, 3.7), (0.45, 0.30))


class Measure(NamedTuple):
    """The settings of a similarity."""

    #: The share of wording.
    wording: float
    #: How far each of an idea's nearest neighbours draws its meaning, for each unit of cosine above `_NEAR`.
    smoothing: float


#: For gists, and for whole texts, which norms up to format 3 compare.
BY_GIST, BY_TEXT = Measure(0.2, 0.8), Measure(0.5, 0.0)


@dataclass(frozen=True)
class Points:
    """Ideas, or means of ideas, in one `IdeaSpace`.

    A centred n-gram vector is `grams - shift * mean`, kept in parts so that it stays sparse.
    """

    meaning: Matrix  # (points, dimensions)
    grams: sparse.csr_array  # (points, vocabulary)
    shift: Matrix  # (points,)

    @cached_property
    def by_gram(self) -> sparse.csr_array:
        """Return the transposed n-grams, which take longer to make than one idea takes to compare."""
        return self.grams.T.tocsr()

    def means(self, groups: NDArray[np.intp], mentions: Sequence[int]) -> "Points":
        """Return a point for each group, to which similarity is the mean similarity to the group's members."""
        weights = np.asarray(mentions) / np.bincount(groups, mentions)[groups]
        averaging = sparse.csr_array((weights, (groups, np.arange(len(groups)))))
        return Points(averaging @ self.meaning, averaging @ self.grams, averaging @ self.shift)


class IdeaSpace:
    """The item's mean and its n-gram weights, from distinct normalised texts.

    Each text counts once, however often it was given: one dominant answer must not become the mean.
    """

    def __init__(self, texts: Sequence[str], vectors: Vectors, measure: Measure) -> None:
        self._wording, self._smoothing = measure
        frequency = Counter(gram for text in texts for gram in _grams(text))
        self._columns = {gram: column for column, gram in enumerate(sorted(frequency))}
        # The last weight is for n-grams that the reference lacks, which count as seen once.
        seen = np.array([*map(frequency.get, self._columns), 1], np.float64)
        # The root of the usual IDF: at full strength, typos and filler words outweigh the shared word.
        self._weights = np.sqrt(1 + np.log((1 + len(texts)) / (1 + seen)))
        shares = np.full(len(texts), 1 / (len(texts) + _PRIOR_IDEAS))
        self._mean_meaning = shares @ vectors
        self._mean_grams = shares @ self._unit_grams(texts)
        self._neighbours = self._centred(vectors).astype(np.float32) if self._smoothing else None

    def place(self, texts: Sequence[str], vectors: Vectors) -> Points:
        """Return the points of ideas with these texts and vectors."""
        meaning = self._smoothed(self._centred(vectors))
        grams, mean = self._unit_grams(texts), self._mean_grams
        along = grams @ mean
        shift = _share_of(mean, along)
        scale = 1 / np.sqrt(1 - 2 * shift * along + shift**2 * (mean @ mean))
        grams.data *= np.repeat(scale, np.diff(grams.indptr))
        return Points(meaning, grams, scale * shift)

    def similarity(self, first: Points, second: Points) -> Matrix:
        """Return the similarity, from -1 to 1, of each first point to each second one."""
        mean = self._mean_grams
        total: Matrix = (first.grams @ second.by_gram).toarray()
        total -= np.outer(first.grams @ mean - first.shift * (mean @ mean), second.shift)
        total -= np.outer(first.shift, second.grams @ mean)
        total *= self._wording
        total += (1 - self._wording) * (first.meaning @ second.meaning.T)
        return total

    def _centred(self, vectors: Vectors) -> Matrix:
        mean = self._mean_meaning
        return _unit(vectors - np.outer(_share_of(mean, vectors @ mean), mean))

    def _smoothed(self, meaning: Matrix) -> Matrix:
        """Draw each idea towards its neighbours, which evens out how paraphrases differ from one another."""
        if self._neighbours is None:
            return meaning
        cosines = meaning.astype(np.float32) @ self._neighbours.T
        floor = (
            np.partition(cosines, -_NEIGHBOURS, 1)[:, -_NEIGHBOURS, None]
            if cosines.shape[1] > _NEIGHBOURS
            else 0
        )
        weights = np.where(cosines >= floor, np.maximum(cosines - _NEAR, 0), 0)
        return _unit(meaning + self._smoothing * (weights @ self._neighbours))

    def _unit_grams(self, texts: Sequence[str]) -> sparse.csr_array:
        """Unit-length TF-IDF rows. Unknown n-grams count towards the length, but match nothing."""
        unknown = len(self._columns)
        found = [sorted(map(self._columns.get, _grams(text), repeat(unknown))) for text in texts]
        columns = np.fromiter(chain.from_iterable(found), np.intp)
        rows = np.repeat(np.arange(len(texts)), [len(grams) for grams in found])
        values = self._weights[columns]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        known = columns != unknown
        starts = np.searchsorted(rows[known], np.arange(len(texts) + 1))
        return sparse.csr_array((values[known], columns[known], starts), shape=(len(texts), unknown))


def centred(vectors: Vectors) -> Vectors:
    """Return the meanings of distinct texts as their `IdeaSpace` has them before smoothing, at little cost."""
    mean = vectors.sum(0) / (len(vectors) + _PRIOR_IDEAS)
    return np.asarray(_unit(vectors - np.outer(_share_of(mean, vectors @ mean), mean)), np.float32)


def cut_for(ideas: Sequence[Row]) -> float:
    """Return the similarity at which an item's read ideas share a concept. Long paraphrases have less in common."""
    letters = [sum(3 * len(run) + len(word) for run, word in _WORD.findall(idea["gist"])) for idea in ideas]
    lengths, cuts = _KEY_IDEA_CUTS if any(idea["key_idea"] for idea in ideas) else _CUTS
    return round(float(np.interp(np.log1p(letters or [0]).mean(), lengths, cuts)), 3)


def _unit(rows: Matrix | Vectors) -> Matrix:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _share_of(mean: Matrix, products: Matrix) -> Matrix:
    """How much of the mean to take from each idea: no more than it holds, or all odd ideas would be alike."""
    return np.clip(products / max(float(mean @ mean), 1e-12), 0, 1)


def _grams(text: str) -> set[str]:
    return set().union(*(_word_grams(run, word) for run, word in _WORD.findall(text)))


@lru_cache(maxsize=50_000)
def _word_grams(run: str, word: str) -> list[str]:
    # A Chinese character says about as much as a short word.
    return _pieces(run, (1, 2)) if run else _pieces(f" {word} ", (3, 4, 5))


def _pieces(text: str, sizes: tuple[int, ...]) -> list[str]:
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]
