"""r of the kernel regression on SCTT items that were left out of training, beside r with them in.

    IDEAMETER_DATA=... python -m benchmarks.unseen_items

The 15 items are dealt into five folds, and each fold's test ideas are scored by a model of the other twelve.
"""

import numpy as np

from benchmarks.quick_head import predict, sctt
from ideameter.metrics.agreement import pearson_r
from ideameter.models.originality.evaluation.baselines import feature_baselines, tfidf_ridge

FOLDS = 5


def main():
    train, test, names = sctt()
    scores, items = test.scores, test.ideas.items
    found = {"quick, item seen": predict(train, np.arange(len(train.scores)), test.ideas)}
    for fold in range(FOLDS):
        known, new = np.flatnonzero(train.ideas.items % FOLDS != fold), np.flatnonzero(items % FOLDS == fold)
        own = train.scores[known]
        tables = train.table.take(known), test.table.take(new)
        methods = {
            "quick, item unseen": own.mean() + own.std() * predict(train, known, test.ideas.take(new)),
            "TF-IDF, item unseen": tfidf_ridge(*tables),
            "Word count": feature_baselines(*tables)["word_count"],
        }
        for method, predictions in methods.items():
            found.setdefault(method, np.empty(len(scores)))[new] = predictions

    by_item = {
        name: [
            pearson_r(predictions[items == number], scores[items == number]) for predictions in found.values()
        ]
        for number, name in enumerate(names)
    }
    rows = by_item | {
        "Mean within items": np.mean(list(by_item.values()), axis=0),
        "All ideas together": [pearson_r(predictions, scores) for predictions in found.values()],
    }
    print(f"| Item | {' | '.join(found)} |\n|{'---|' * (len(found) + 1)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{r:.3f}' for r in values)} |")


if __name__ == "__main__":
    main()
