"""Fits what the built-in model makes of an idea's features: its rating, and its chance of being junk."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from ideameter.core.vectors import vectors_of
from ideameter.encoders.text import unit_length
from ideameter.scoring.builtin.features import FEATURES, IdeaFeatures
from ideameter.scoring.builtin.rating import junk_inputs

FEATURE_PENALTY, HEAD_PENALTY, JUNK_PENALTY, JUNK_UNITS = 0.1, 15.0, 0.3, 24
#: What one network makes of an unusual answer depends much on its seed, so several are averaged.
JUNK_NETWORKS = 5
#: What an answer counts for, by the source of its rating: in the features' regression, and in each head.
SOURCE_WEIGHTS = {
    "features": {"human uses": 1, "human other": 2, "pool terse": 0.5, "pool wordy": 0.5},
    "terse": {"human uses": 1, "human other": 1, "pool terse": 0.3, "pool wordy": 0},
    "wordy": {"human uses": 0.2, "human other": 1, "pool terse": 1, "pool wordy": 1},
}
#: Added to the regression's slopes, in SDs of its prediction, for terse and for wordy items. No fit on these sets
#: can find them: the adapters have seen their ratings, which flatters the heads; their repeats were taken out,
#: which hides rarity; and the pool holds long dull answers on purpose. They were chosen on development data.
ADDED_SLOPES = (
    {"head": 0.45, "neighbours' head": 0.35, "mean word rarity": 1.25, "text near mean": -0.2, "words": -0.1},
    {"head": 0.22, "neighbours' head": 0.18, "mean word rarity": 0.1, "words": 0.65}
    | {"gist crowding 0.08": 0.2, "gist near mean": -0.1, "near prompt": -0.05},
)
#: The cohorts that each item's junk is seen in: their distinct answers, and how often those are repeated.
POOL_COHORTS = ((0, 0), (6, 0), (30, 0), (30, 1), (1000, 0), (1000, 2))
HUMAN_COHORTS = ((0, 0), (6, 0), (75, 0), (75, 2), (300, 1), (1000, 0), (1000, 1))
#: Junk of more than these words that reads like an answer, as one to another item does, counts for more.
FLUENT_WORDS, MISPLACED_WEIGHT = 3, 4
#: With another encoder, only z-scores of these features mean the same.
SIMILARITIES = [name for name in FEATURES if "crowding" in name or "near" in name]


def fit_heads(items, *, default_encoder):
    """The parts `features`, `rating` and `junk` of a weights file."""
    weights = _usual(items, np.zeros((2, 0), np.float32), default_encoder)
    z = [_standardised(IdeaFeatures(item.codebook(1000), weights), item, default_encoder) for item in items]
    slopes = _ridge(items, z, [item.scores for item in items], "features", FEATURE_PENALTY * sum(map(len, z)))
    predicted = [values @ slopes for values in z]
    if default_encoder:
        # The heads learn what the features leave unexplained.
        left = [item.scores - values for item, values in zip(items, predicted, strict=True)]
        heads = [
            _ridge(items, list(map(_views, items)), left, kind, HEAD_PENALTY) for kind in ("terse", "wordy")
        ]
        weights = _usual(items, np.array(heads, np.float32), default_encoder)
    spread = np.mean([values.std() for values in predicted])
    both = np.array(
        [slopes + spread * np.array([added.get(name, 0) for name in FEATURES]) for added in ADDED_SLOPES]
    )

    judged = []
    for item in items:
        for size, repeats in POOL_COHORTS if item.item.is_model_written else HUMAN_COHORTS:
            features = IdeaFeatures(item.codebook(size, repeats), weights)
            for label, ideas in enumerate((item.answers, item.junk)):
                judged.append((junk_inputs(features, _measured(features, ideas, default_encoder)), label))
    rating = _rating(
        [item for item in items if not item.item.is_model_written], both, weights, default_encoder
    )
    return {"features": weights, "rating": rating, "junk": _junk(judged, default_encoder)}


def _measured(features, ideas, default_encoder):
    rows = ideas.drop_columns("vector").to_pylist()
    return features.measure(
        rows if default_encoder else [row | {"noise": None} for row in rows], vectors_of(ideas)
    )


def _standardised(features, item, default_encoder):
    return features.standardised(_measured(features, item.answers, default_encoder))


def _views(item):
    views = np.hstack([unit_length(view) for view in np.hsplit(vectors_of(item.answers), 2)])
    return views - views.mean(0)


def _source(item):
    if item.is_model_written:
        return "pool terse" if item.task in ("uses", "improvement") else "pool wordy"
    return "human uses" if item.task == "uses" else "human other"


def _ridge(items, inputs, targets, kind, penalty):
    weights = np.concatenate(
        [np.full(len(item.answers), SOURCE_WEIGHTS[kind][_source(item.item)]) for item in items]
    )
    return Ridge(penalty, fit_intercept=False).fit(np.vstack(inputs), np.concatenate(targets), weights).coef_


def _usual(items, heads, default_encoder):
    """The heads, each feature's mean over items, and its mean SD within them."""
    plain = {"heads": heads, "mean": np.zeros(len(FEATURES)), "sd": np.ones(len(FEATURES))}
    measured = [
        _measured(IdeaFeatures(item.codebook(100), plain), item.answers[:100], default_encoder)
        for item in items
    ]
    sd = np.mean([values.std(0) for values in measured], 0)
    return plain | {
        "mean": np.mean([values.mean(0) for values in measured], 0),
        "sd": np.where(sd > 0, sd, 1),
    }


def _rating(items, slopes, weights, default_encoder):
    """The slopes scaled to people's ratings, and the 90% interval of those round the predictions."""
    z = np.vstack(
        [_standardised(IdeaFeatures(item.codebook(1000), weights), item, default_encoder) for item in items]
    )
    scores = np.concatenate([item.scores for item in items])
    predicted = z @ slopes.T
    scaled = slopes * (scores @ predicted / (predicted**2).sum(0))[:, None]
    # The heads have seen these ratings, so the errors are taken without them.
    unseen = np.array(["head" not in name for name in FEATURES])
    return {"slopes": scaled, "interval": np.quantile(scores - z @ (scaled.mean(0) * unseen), [0.05, 0.95])}


def _junk(judged, default_encoder):
    """Networks with one hidden layer, side by side as one, with the standardising of their inputs folded in."""
    inputs = np.vstack([found for found, _ in judged])
    labels = np.concatenate([np.full(len(found), label) for found, label in judged])
    has_cohort = inputs[:, -2] > 0
    is_fluent = has_cohort & (inputs[:, FEATURES.index("words")] > np.log1p(FLUENT_WORDS + 0.5))
    is_misplaced = (labels == 1) & is_fluent & (inputs[:, FEATURES.index("noise")] < 0)
    mean, scale = inputs.mean(0), 1 / np.maximum(inputs.std(0), 1e-6)
    scale[inputs.std(0) == 0] = 0
    # The heads have seen the real answers, and not the junk.
    heads = np.flatnonzero(["head" in name for name in FEATURES])
    scale[[*heads, *(heads + len(FEATURES))]] = 0
    if not default_encoder:
        scale[[FEATURES.index(name) for name in SIMILARITIES]] = 0
        scale[len(FEATURES) + FEATURES.index("noise")] = 0
    networks = [
        MLPClassifier(
            (JUNK_UNITS,),
            alpha=JUNK_PENALTY,
            batch_size=512,
            learning_rate_init=3e-3,
            tol=1e-3,
            random_state=seed,
        ).fit((inputs - mean) * scale, labels, np.where(is_misplaced, MISPLACED_WEIGHT, 1))
        for seed in range(JUNK_NETWORKS)
    ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) * scale[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden,
        "slopes": np.hstack([network.coefs_[1][:, 0] for network in networks]) / JUNK_NETWORKS,
        "bias": np.mean([network.intercepts_[1] for network in networks], 0),
    }
