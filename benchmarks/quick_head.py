"""The SCTT encoded once, and the kernel regression on the plain encoder, fitted on any part of its training split.

The start from the built-in model, the padding guard and intervals are left out. Nothing is tuned on the test split.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from benchmarks.common import data_folder
from ideameter.core.settings.training import Training
from ideameter.core.study import Study
from ideameter.encoders.text import open_network
from ideameter.models.originality.encoding import LayerEncoder
from ideameter.models.originality.examples import load_examples
from ideameter.models.originality.gp.gaussian_process import KernelRegression
from ideameter.models.originality.gp.inputs import UNSEEN, RegressionInputs
from ideameter.models.originality.presets import recipe_for
from ideameter.models.originality.wording import condense


@dataclass(frozen=True)
class Split:
    table: pa.Table
    ideas: RegressionInputs

    @property
    def scores(self):
        return self.table["score"].to_numpy()


@cache
def sctt():
    """The training and test splits, and the items' names by number."""
    files = (data_folder() / "sctt" / f"{name}.csv" for name in ("train", "validation", "test"))
    examples = load_examples(*files, Study.load({"training": {"keep_overlap": True}}))
    names = list(examples.data.items)
    recipe = recipe_for(Training(preset="quick"), examples.data.languages, len(examples.train))
    encoders = [LayerEncoder(open_network(spec)) for spec in recipe.frozen]

    def encoded(table):
        items = np.array([names.index(item) for item in table["item"].to_pylist()])
        texts = [condense(text) for text in table["text"].to_pylist()]
        views = [view for encoder in encoders for view in encoder.encode(texts)]
        return Split(table, RegressionInputs(items, texts, views))

    return encoded(examples.train), encoded(examples.test), names


def predict(train, rows, ideas):
    """Standardised predictions for `ideas` from these training rows. Items without such rows are unseen."""
    scores, known = train.scores[rows], train.ideas.take(rows)
    number = {item: index for index, item in enumerate(np.unique(known.items))}

    def renumbered(own):
        return RegressionInputs(
            np.array([number.get(item, UNSEEN) for item in own.items]), own.texts, own.views
        )

    errors = train.table["error"].to_numpy()[rows]
    regression = KernelRegression().fit(renumbered(known), (scores - scores.mean()) / scores.std(), errors)
    return regression.predict(renumbered(ideas))
