"""Taking back what filler would add to a score.

Longer and stranger answers are rated higher, so filler fools a model that knows only real answers. The guard
learns to tell real answers from padded copies of them, and takes off what such padding gains.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ideameter.originality.fillers import FILLERS, NONSENSE
from ideameter.originality.kernel import Array, Ideas
from ideameter.originality.wording import lengths

#: Filler that the guard has not met is caught less often, so what is caught loses more than it gained.
_MARGIN = 1.5
_REAL_ROWS = 6000


def padded_copies(ideas: pa.Table, count: int, languages: Sequence[str]) -> tuple[Array, pa.Table]:
    """Rows picked at random, and those rows with filler before or after their text, or on both sides."""
    random = np.random.default_rng(0)
    own = [FILLERS[language] for language in languages if language in FILLERS]
    pools = [*own * 8, *FILLERS.values(), NONSENSE]
    rows = np.resize(random.permutation(len(ideas)), count)
    copies = ideas.take(rows)
    texts = []
    for text, prompt in zip(copies["text"].to_pylist(), copies["prompt"].to_pylist(), strict=True):
        pool = pools[random.integers(len(pools))]
        parts = [pool[index] for index in random.integers(len(pool), size=random.integers(1, 4))]
        if prompt and len(prompt) > 20 and random.random() < 0.05:
            parts[0] = prompt
        parts.insert(random.choice([0, 0, len(parts), random.integers(len(parts))]), text)
        texts.append(
            str(random.choice(["", "，", "。"] if pool is FILLERS["zh"] else [" ", ", ", ". "])).join(parts)
        )
    return rows, copies.set_column(copies.schema.get_field_index("text"), "text", pa.array(texts))


@dataclass(frozen=True)
class Guard:
    slopes: Array
    intercept: Array
    #: What an answer loses where it is surely padded, in SD.
    loss: Array

    @classmethod
    def fit(cls, real: Ideas, padded: Ideas, trial: Ideas, gain: float) -> Self:
        """`gain` is what the padded answers of `trial` gained over their originals, on average."""
        sample = np.random.default_rng(0).permutation(len(real.items))[:_REAL_ROWS]
        features = np.vstack([_features(real.take(sample)), _features(padded)])
        mean, spread = features.mean(0), features.std(0) + 1e-6
        is_padded = np.arange(len(features)) >= len(sample)
        model = LogisticRegression(C=10 / features.shape[1], max_iter=300).fit(
            (features - mean) / spread, is_padded
        )
        slopes = model.coef_[0] / spread
        unit = cls(slopes.astype(float), np.array(model.intercept_[0] - slopes @ mean, float), np.array(1.0))
        caught = max(unit.penalty(trial).mean(), 0.5)
        return cls(unit.slopes, unit.intercept, np.array(_MARGIN * max(gain, 0) / caught))

    def penalty(self, ideas: Ideas) -> Array:
        return np.asarray(self.loss * expit(_features(ideas) @ self.slopes + self.intercept))

    def arrays(self) -> dict[str, Array]:
        return asdict(self)


def _features(ideas: Ideas) -> Array:
    return np.hstack([*ideas.views, lengths(ideas.texts)], dtype=np.float32)
