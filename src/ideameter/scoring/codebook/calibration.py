"""Making new ideas land in common concepts as often as the ideas that the concepts were learned from.

A tree absorbs loose ideas into large concepts, while a new idea is usually nearer to some small one. Left at
that, next year's students would seem half a standard deviation more original than this year's.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ideameter.core.settings.rules import EXACT_CUT
from ideameter.core.settings.scoring import Scoring
from ideameter.scoring.codebook.codebook import attraction
from ideameter.scoring.codebook.sample import IdeaSample
from ideameter.scoring.formulae import NOVEL_RARITY, rarity

_FOLDS = 5
_BONUSES = np.arange(0, 0.0801, 0.0025)
# For samples that cannot tell, and to break ties.
_USUAL_BONUS = 0.04
_FEWEST_STUDENTS = 25


def size_bonus(sample: IdeaSample, settings: Scoring) -> float:
    """Return the bonus for large groups at which held-out ideas are, on average, as rare as the others."""
    if sample.cut == EXACT_CUT or sample.student_of.max(initial=0) + 1 < _FEWEST_STUDENTS:
        return _USUAL_BONUS
    gaps = sum(_rarity_gaps(sample, sample.student_of % _FOLDS == fold, settings) for fold in range(_FOLDS))
    best = np.argmin(np.abs(gaps) / _FOLDS + 0.1 * np.abs(_BONUSES - _USUAL_BONUS))
    return round(float(_BONUSES[best]), 4)


def _rarity_gaps(sample: IdeaSample, held_out: NDArray[np.bool_], settings: Scoring) -> NDArray[np.float64]:
    """For each bonus: the mean rarity of the held-out ideas, less that of the ideas that made the concepts."""
    known, students = sample.example_of[~held_out], sample.student_of[~held_out]
    concepts = sample.tree(~held_out).cut_at(sample.cut)
    givers = np.bincount(np.unique([concepts, students], axis=1)[0])
    of = len(set(students))
    points = np.array(
        [rarity(count, of, settings.rare_below, settings.uncommon_below) for count in givers.tolist()]
    )
    listed = np.full(len(sample.examples), -1)
    listed[known] = concepts

    new = sample.example_of[held_out]
    averaging = sparse.csr_array(
        (1 / np.bincount(concepts)[concepts], (concepts, known)), (len(points), len(listed))
    )
    similarity = (averaging @ sample.similarity[:, new]).T
    sizes = np.bincount(listed[listed >= 0])
    means = []
    for bonus in _BONUSES:
        pull = attraction(similarity, sizes, bonus)
        nearest = np.where(pull.max(1) >= sample.cut, points[pull.argmax(1)], NOVEL_RARITY)
        means.append(np.where(listed[new] >= 0, points[listed[new]], nearest).mean())
    return np.array(means) - float(points[concepts].mean())
