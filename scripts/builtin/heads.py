"""Fits what the built-in model makes of an idea's features: its rating, and its chance of being junk."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from ideameter.encoders.text import unit_length
from ideameter.records.vectors import vectors_of
from ideameter.scoring.features import FEATURES, Features
from ideameter.scoring.rating import junk_inputs, rating_inputs

FOLDS, HEAD_PENALTY, RATING_PENALTY, JUNK_PENALTY, JUNK_UNITS = 5, 10.0, 300.0, 0.3, 24
#: The cohorts that each item is seen in, by their numbers of answers. A rating is fitted on the larger ones.
POOL_COHORTS, HUMAN_COHORTS, FEWEST_RATED = (0, 6, 30, 1000), (0, 6, 75, 300, 1000), 30
#: What a model-labelled answer counts for, beside one that people rated.
POOL_WEIGHT = 0.7
#: With another encoder, only z-scores of these features mean the same.
SIMILARITIES = [name for name in FEATURES if "crowding" in name or "near" in name]


def fit_heads(items, *, default_encoder):
    """The parts `features`, `rating` and `junk` of a weights file."""
    folds = np.arange(len(items)) % FOLDS
    heads = [np.zeros(0, np.float32)] * (FOLDS + 1)
    if default_encoder:
        # An item's features come from a head that never saw it. The last head sees all.
        heads = [
            _head([item for item, its in zip(items, folds, strict=True) if its != n])
            for n in range(FOLDS + 1)
        ]
    usual = _usual(items, heads[-1], default_encoder)
    rated, judged = [], []
    for item, fold in zip(items, folds, strict=True):
        for size in POOL_COHORTS if item.item.is_model_written else HUMAN_COHORTS:
            features = Features(item.codebook(size), usual | {"head": heads[fold]})
            real, junk = (_measured(features, part, default_encoder) for part in (item.answers, item.junk))
            if size >= FEWEST_RATED:
                rated.append((item, rating_inputs(features, real)))
            judged += [(junk_inputs(features, real), 0), (junk_inputs(features, junk), 1)]
    return {
        "features": usual | {"head": heads[-1]},
        "rating": _rating(rated),
        "junk": _junk(judged, default_encoder),
    }


def _measured(features, ideas, default_encoder):
    rows = ideas.drop_columns("vector").to_pylist()
    return features.measure(
        rows if default_encoder else [row | {"noise": None} for row in rows], vectors_of(ideas)
    )


def _weights(item):
    return np.full(len(item.answers), POOL_WEIGHT if item.item.is_model_written else 1.0)


def _head(items):
    """A ridge regression of ratings on both views, each centred on its item."""
    views = [
        np.hstack([unit_length(view) for view in np.hsplit(vectors_of(item.answers), 2)]) for item in items
    ]
    inputs = np.vstack([view - view.mean(0) for view in views])
    scores, weights = (
        np.concatenate(parts) for parts in ([item.scores for item in items], list(map(_weights, items)))
    )
    return Ridge(HEAD_PENALTY, fit_intercept=False).fit(inputs, scores, weights).coef_.astype(np.float32)


def _usual(items, head, default_encoder):
    """Each feature's mean over items, and its mean SD within them."""
    plain = {"head": head, "mean": np.zeros(len(FEATURES)), "sd": np.ones(len(FEATURES))}
    measured = [
        _measured(Features(item.codebook(100), plain), item.answers[:100], default_encoder) for item in items
    ]
    sd = np.mean([values.std(0) for values in measured], 0)
    return {"mean": np.mean([values.mean(0) for values in measured], 0), "sd": np.where(sd > 0, sd, 1)}


def _rating(rated):
    """The slopes, and the 90% interval of people's ratings round predictions for items that were left out."""

    def slopes(chosen):
        inputs = np.vstack([found for _, found in chosen])
        scores = np.concatenate([item.scores for item, _ in chosen])
        weights = np.concatenate([_weights(item) for item, _ in chosen])
        return Ridge(RATING_PENALTY, fit_intercept=False).fit(inputs, scores, weights).coef_

    errors = []
    for name in sorted({item.item.name for item, _ in rated if not item.item.is_model_written}):
        others = slopes([pair for pair in rated if pair[0].item.name != name])
        errors += [item.scores - found @ others for item, found in rated if item.item.name == name]
    return {"slopes": slopes(rated), "interval": np.quantile(np.concatenate(errors), [0.05, 0.95])}


def _junk(judged, default_encoder):
    """A network with one hidden layer, with the standardising of its inputs folded in."""
    inputs = np.vstack([found for found, _ in judged])
    labels = np.concatenate([np.full(len(found), label) for found, label in judged])
    mean, scale = inputs.mean(0), 1 / np.maximum(inputs.std(0), 1e-6)
    scale[inputs.std(0) == 0] = 0
    if not default_encoder:
        scale[[FEATURES.index(name) for name in SIMILARITIES]] = 0
        scale[len(FEATURES) + FEATURES.index("noise")] = 0
    network = MLPClassifier(
        (JUNK_UNITS,), alpha=JUNK_PENALTY, batch_size=512, learning_rate_init=3e-3, tol=1e-3, random_state=0
    ).fit((inputs - mean) * scale, labels)
    hidden = network.coefs_[0] * scale[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "slopes": network.coefs_[1][:, 0],
        "bias": network.intercepts_[1],
    }
