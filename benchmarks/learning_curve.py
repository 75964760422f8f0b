"""How many rated ideas `quick` needs: r on the SCTT test set, with ideas picked or drawn at random.

    IDEAMETER_DATA=... python benchmarks/learning_curve.py

The published training split is the pool. Sizes count training ideas over all 15 items, each with its
published score; `train` sets further ideas aside for validation and test. The picking is that of
`ratings pick`: it sees no scores, and on this pool it does not depend on the seed.
"""

import numpy as np
from quick_head import predict, sctt

from ideameter.originality.metrics import pearson_r
from ideameter.ratings.picking import pick

SIZES = (150, 300, 600, 1200, 2400, 4800)
SEEDS = 5


def main():
    train, test, names = sctt()
    pool = len(train.scores)

    def r_from(rows):
        return pearson_r(predict(train, np.sort(rows), test.ideas), test.scores)

    vectors = train.ideas.views[0].astype(np.float32)
    picked = pick(vectors, train.ideas.items.tolist(), train.ideas.texts, max(SIZES))
    shuffles = [np.random.default_rng(seed).permutation(pool) for seed in range(SEEDS)]
    print(f"| Rated ideas | An item | Picked | Random: mean of {SEEDS} (range) | Gain |\n|{'---|' * 5}")
    for size in SIZES:
        chosen, random = r_from(picked[:size]), np.array([r_from(order[:size]) for order in shuffles])
        print(
            f"| {size:,} | {size // len(names)} | {chosen:.3f} | {random.mean():.3f} ({random.min():.3f} to "
            f"{random.max():.3f}) | {chosen - random.mean():+.3f} |",
            flush=True,
        )
    everything = r_from(np.arange(pool))
    print(f"| {pool:,} (all) | {pool // len(names)} | {everything:.3f} | {everything:.3f} | |")


if __name__ == "__main__":
    main()
