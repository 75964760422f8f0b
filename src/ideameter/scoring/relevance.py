"""How well an idea fits its item. The least fitting are flagged for review, and count all the same."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ideameter.records.text import UNSPACED
from ideameter.records.vectors import Vectors
from ideameter.scoring.codebook import Codebook
from ideameter.scoring.formulae import Histogram, quantile
from ideameter.scoring.similarity import Matrix

OFF_TOPIC = "far from the other answers to this item: perhaps off-topic, perhaps very original"

#: For the columns of `evidence`. They are rounded from a logistic regression (benchmarks/off_topic.py).
WEIGHTS = (1.0, 0.24, 0.23, -0.37)
_NEIGHBOURS = 3
_FULL_LENGTH = 40
_CHUNK = 2000
_UNSPACED = re.compile(f"[{UNSPACED}]")


def topic(codebook: Codebook) -> Vectors:
    """The direction of an item's answers."""
    mean = codebook.vectors.mean(0)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


def relevance(
    texts: Sequence[str], vectors: Vectors, codebook: Codebook, other_topics: Sequence[Vectors]
) -> list[float]:
    """Higher is more on-topic. Rounded, so that a cohort's histogram stays small."""
    return [
        round(value, 3) for value in (evidence(texts, vectors, codebook, other_topics) @ WEIGHTS).tolist()
    ]


def evidence(
    texts: Sequence[str], vectors: Vectors, codebook: Codebook, other_topics: Sequence[Vectors]
) -> Matrix:
    """Columns: similarity to the nearest answers and to the prompt, length, similarity to another item."""
    nearest = [
        _nearest_answers(texts[start : start + _CHUNK], vectors[start : start + _CHUNK], codebook)
        for start in range(0, len(texts), _CHUNK)
    ]
    # A Chinese character holds about as much as three letters.
    lengths = [len(text) + 2 * len(_UNSPACED.findall(text)) for text in texts]
    return np.column_stack(
        [
            np.concatenate(nearest),
            vectors @ codebook.prompt_vector,
            np.log1p(np.minimum(lengths, _FULL_LENGTH)),
            (vectors @ np.stack(other_topics).T).max(1) if other_topics else np.zeros(len(texts)),
        ]
    )


def _nearest_answers(texts: Sequence[str], vectors: Vectors, codebook: Codebook) -> Vectors:
    similarity = vectors @ codebook.vectors.T
    for row, text in enumerate(texts):
        # An idea is no evidence for itself, unless people wrote it into the codebook.
        if text in codebook.given:
            similarity[row, codebook.given[text]] = 0
    return np.asarray(np.sort(similarity, 1)[:, -_NEIGHBOURS:].mean(1), np.float32)


def cutoffs(histograms: Mapping[str, Histogram], share: float) -> dict[str, float]:
    """For each item, the relevance under which ideas are flagged: `share` of them over all items.

    All cutoffs lie equally far below their item's median, so an item with more stray answers gets more flags.
    """
    medians = {item: quantile(histogram, 0.5) for item, histogram in histograms.items()}
    pooled: Counter[float] = Counter()
    for item, histogram in histograms.items():
        pooled.update({round(value - medians[item], 3): count for value, count in histogram.items()})
    return {item: round(median + quantile(pooled, share), 3) for item, median in medians.items()}
