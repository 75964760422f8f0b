"""Finding filler in an answer, so that the answer is scored without it.

Longer and stranger answers are rated higher, so filler fools a model that knows only real answers. A small
tagger learns from padded copies of the training answers which words were added.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier

from ideameter.originality.encoding import LayerEncoder, Tokens
from ideameter.originality.fillers import FILLERS, NONSENSE, draw
from ideameter.originality.kernel import Array
from ideameter.originality.wording import condense, pieces, words
from ideameter.records.text import UNSPACED

#: The tagger learns from this many padded answers and as many real ones.
_EXAMPLES = 1200
#: The log odds that it takes to call a stretch of words filler.
_STRETCH = 6.0
#: Log odds added to every word. The boldest that touches at most this share of real answers is used.
_BIASES, _TOUCHED_SHARE = (2.5, 2, 1.5, 1, 0, -1, -2, -4, -8), 0.03
#: Taken off the bias for an unfamiliar item or language, all of whose words look out of place.
_CAUTION = 4
_GAP_IN_CHINESE = re.compile(rf"(?:(?<=[{UNSPACED}])|(?<=[{UNSPACED}],)) (?=[{UNSPACED}])")


def taught_rows(count: int) -> Array:
    """A mask of the training answers that the tagger may learn from. The others set its bias."""
    return np.random.default_rng(0).permutation(count) < min(2 * _EXAMPLES, 0.75 * count)


@dataclass(frozen=True)
class Guard:
    """A network with one hidden layer, from a token's states to its log odds of being filler."""

    hidden_slopes: Array
    hidden_intercepts: Array
    slopes: Array
    intercept: Array
    bias: Array

    @classmethod
    def fit(cls, encoder: LayerEncoder, texts: Sequence[str], languages: Sequence[str]) -> Self:
        random = np.random.default_rng(0)
        order = np.resize(random.permutation(len(texts)), 2 * _EXAMPLES)
        examples = [[(texts[row], False)] for row in order[:_EXAMPLES]]
        examples += _padded([texts[row] for row in order[_EXAMPLES:]], languages, random)
        joints = random.choice([" ", " ", ", ", ". "], len(examples))
        composed = [
            _joined([text for text, _ in parts], joint) for parts, joint in zip(examples, joints, strict=True)
        ]
        _, tokens = encoder.read(composed, lambda states: states)
        labels = [
            np.array([added for text, added in parts for _ in words(text)] or [False])[
                _word_numbers(whole, own)
            ]
            for parts, whole, own in zip(examples, composed, tokens, strict=True)
        ]
        states = np.vstack([own.values for own in tokens])
        mean, spread = states.mean(0), states.std(0) + 1e-6
        states -= mean
        states /= spread
        tagger = MLPClassifier((64,), batch_size=256, alpha=0.01, random_state=0)
        for _ in range(3):
            tagger.partial_fit(states, np.concatenate(labels), classes=[False, True])
        hidden = tagger.coefs_[0] / spread[:, None]
        return cls(
            hidden,
            tagger.intercepts_[0] - mean @ hidden,
            tagger.coefs_[1],
            tagger.intercepts_[1],
            np.array(0.0),
        )

    def odds(self, states: torch.Tensor) -> torch.Tensor:
        hidden = torch.relu(
            states @ states.new_tensor(self.hidden_slopes) + states.new_tensor(self.hidden_intercepts)
        )
        return hidden @ states.new_tensor(self.slopes) + states.new_tensor(self.intercept)

    def calibrated(self, texts: Sequence[str], tokens: Sequence[Tokens]) -> Self:
        """With its bias set on real answers that it did not learn from."""
        odds = [_word_odds(text, own) for text, own in zip(texts, tokens, strict=True)]
        spared = (
            bias
            for bias in _BIASES
            if np.mean([not all(_kept(own + bias)) for own in odds]) <= _TOUCHED_SHARE
        )
        return replace(self, bias=np.array(float(next(spared, _BIASES[-1]))))

    def without_filler(self, text: str, tokens: Tokens, *, unfamiliar: bool) -> str:
        kept = _kept(_word_odds(text, tokens) + self.bias - _CAUTION * unfamiliar)
        return text if all(kept) else condense("".join(compress(pieces(text), kept)))

    def arrays(self) -> dict[str, Array]:
        return {name: np.array(value, order="C") for name, value in asdict(self).items()}


def _padded(
    texts: list[str], languages: Sequence[str], random: np.random.Generator
) -> list[list[tuple[str, bool]]]:
    """Each text among one to three fillers, or beside stray words. A part is paired with whether it was added."""
    vocabulary = np.array(sorted({word for text in texts for word in words(text)}) or ["x"])
    own = [FILLERS[language] for language in languages if language in FILLERS] or list(FILLERS.values())
    pools = [*own * (15 // len(own)), *FILLERS.values(), NONSENSE]
    examples = []
    for text in texts:
        if random.random() < 0.12:
            added = [_joined(list(random.choice(vocabulary, random.integers(3, 8))), " ")]
        else:
            pool = pools[random.integers(len(pools))]
            added = [condense(draw(pool, random)) for _ in range(random.integers(1, 4))]
        parts = [(filler, True) for filler in added]
        parts.insert(random.choice([0, 0, len(parts), random.integers(len(parts))]), (text, False))
        examples.append(parts)
    return examples


def _joined(texts: list[str], joint: str) -> str:
    return _GAP_IN_CHINESE.sub("", joint.join(texts))


def _word_numbers(text: str, tokens: Tokens) -> Array:
    starts = np.cumsum([len(piece) for piece in pieces(text)])[:-1]
    return np.searchsorted(starts, tokens.ends - 1, side="right")


def _word_odds(text: str, tokens: Tokens) -> Array:
    """The mean over each word's tokens. A token that spans several Chinese characters speaks for them all."""
    numbers, count = _word_numbers(text, tokens), len(pieces(text))
    sizes = np.bincount(numbers, minlength=count)
    spoken = np.flatnonzero(sizes)
    if not len(spoken):
        return np.full(count, -np.inf)
    means = np.bincount(numbers, tokens.values[:, 0], count)[spoken] / sizes[spoken]
    return np.asarray(means[np.searchsorted(spoken, np.arange(count)).clip(max=len(spoken) - 1)])


def _kept(odds: Array) -> list[bool]:
    """Which words are no filler. Some always are: where all look like filler, the least like it stay."""
    kept = [True] * len(odds)
    while odds.max() > 0 and not any(kept := _likeliest_path(odds.tolist())):
        odds, kept = odds - 1, [True] * len(odds)
    return kept


def _likeliest_path(odds: list[float]) -> list[bool]:
    """Viterbi's algorithm for two states. `leads` are how far filler is ahead of content at each word."""
    leads, lead = [], -_STRETCH
    for own in odds:
        lead = own + min(max(lead, -_STRETCH), 0)
        leads.append(lead)
    kept = [lead <= 0]
    for lead in reversed(leads[:-1]):
        kept.append(lead <= (0 if kept[-1] else -_STRETCH))
    return kept[::-1]
