"""Who gave which idea what rating."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Ratings:
    """Holds three arrays with an entry a rating. An idea or a rater may have none."""

    idea: Indices
    #: Indices into `raters`.
    rater: Indices
    value: Floats
    raters: list[str]
    n_ideas: int

    def take(self, idea_indices: ArrayLike) -> "Ratings":
        """Return the ratings of these ideas, which are numbered anew from 0 in the order given."""
        wanted = np.asarray(idea_indices, np.int64)
        entries = self._by_idea(np.arange(len(self.idea)), len(self.idea))[wanted].tocoo()
        idea = entries.row.astype(np.int64)
        return Ratings(idea, self.rater[entries.col], self.value[entries.col], self.raters, len(wanted))

    def where(self, keep: NDArray[np.bool_]) -> "Ratings":
        """Return some of the ratings. Ideas and raters keep their numbers."""
        return replace(self, idea=self.idea[keep], rater=self.rater[keep], value=self.value[keep])

    def per_idea(self) -> Indices:
        """Count each idea's ratings."""
        return np.bincount(self.idea, minlength=self.n_ideas)

    def per_rater(self) -> Indices:
        """Count each rater's ratings."""
        return np.bincount(self.rater, minlength=len(self.raters))

    def means(self) -> Floats:
        """Return each idea's raw mean; NaN where it has no rating."""
        counts = self.per_idea()
        return np.bincount(self.idea, self.value, self.n_ideas) / np.where(counts, counts, np.nan)

    def overlap(self) -> sparse.csr_array:
        """Count the ideas that each two raters share, in the shape (raters, raters), with 0 on the diagonal."""
        rated = self._by_idea(self.rater, len(self.raters))
        shared = (rated.T @ rated - sparse.diags_array(self.per_rater().astype(float))).tocsr()
        shared.eliminate_zeros()
        return shared

    def groups(self) -> list[list[str]]:
        """Return the groups of raters who are linked by shared ideas, directly or through others, largest first."""
        _, labels = connected_components(self.overlap(), directed=False)
        groups: dict[int, list[str]] = {}
        for rater in np.flatnonzero(self.per_rater()):
            groups.setdefault(labels[rater], []).append(self.raters[rater])
        return sorted(groups.values(), key=len, reverse=True)

    def by(self, names: list[str]) -> "Ratings":
        """Return the ratings by these raters, who are numbered anew in the order given."""
        number = {name: index for index, name in enumerate(names)}
        rater = np.array([number.get(name, -1) for name in self.raters], np.int64)[self.rater]
        return replace(self, rater=rater, raters=names).where(rater >= 0)

    def _by_idea(self, columns: Indices, width: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(columns)), (self.idea, columns)), (self.n_ideas, width))
