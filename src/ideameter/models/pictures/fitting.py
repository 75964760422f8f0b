"""Fitting a model of pictures: the regression, its intervals and the card."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import safetensors.numpy

from ideameter.core.drawings import DRAWING_FEATURES, unpacked
from ideameter.core.storage import StoragePath
from ideameter.models.originality.card import IDEAS_FILE, OriginalityMetrics
from ideameter.models.originality.intervals import Intervals
from ideameter.models.originality.limits import RATERS_LIMIT, agreement_limits
from ideameter.models.pictures.card import CROSS_VALIDATION, KERNEL_FILE, PictureCard
from ideameter.models.pictures.files import encoded
from ideameter.models.pictures.job import PictureJob
from ideameter.models.pictures.regression import PictureRegression
from ideameter.models.pictures.scorer import PictureScorer, on_the_scale
from ideameter.training.card import stamp

#: With one item there is no other to measure on, so a new item's errors are taken to be this much larger.
_NEW_ITEM_ERRORS = 1.3


def encode(job: PictureJob) -> dict[str, dict[str, object]]:
    """Return the features and the ink of each scored picture, by its hash."""
    splits = job.examples.train, job.examples.validation, job.examples.test
    hashes = sorted({text for ideas in splits for text in ideas["text"].to_pylist()})
    rows = encoded([job.files[text] for text in hashes], job.image_encoder).to_pylist()
    return dict(zip(hashes, rows, strict=True))


def write_model(
    job: PictureJob, pictures: Mapping[str, Mapping[str, object]], folder: StoragePath
) -> PictureCard:
    """Fit to the training and validation pictures, write the model's files, and return its card.

    The kernels' weights and the intervals need no held-out pictures. The test pictures serve their figures alone.
    """
    examples = job.examples
    ideas = _with_pictures(pa.concat_tables([examples.train, examples.validation]), pictures)
    counts = Counter(sorted(ideas["item"].to_pylist()))
    data, scores = examples.data.model_copy(update={"items": dict(counts)}), examples.standardised(ideas)
    items = np.unique(ideas["item"].to_pylist(), return_inverse=True)[1]
    students = [student or str(row) for row, student in enumerate(ideas["student"].to_pylist())]
    regression = PictureRegression().fit(
        unpacked(ideas[DRAWING_FEATURES.name].to_pylist()), items, scores, ideas["error"].to_numpy()
    )
    left_out = on_the_scale(regression.left_out(np.unique(students, return_inverse=True)[1]), data)
    errors = scores - left_out
    new_item_errors = _NEW_ITEM_ERRORS * errors
    if len(set(items)) > 1:
        new_item_errors = scores - on_the_scale(regression.left_out(items), data)
    card = PictureCard(
        job_id=job.id,
        **stamp("onnxruntime"),
        dimension=job.dimension,
        image_encoder=job.image_encoder,
        data=data,
        rating_model=examples.rating_model,
        intervals=Intervals.fit(left_out, errors, new_item_errors),
    )
    scorer = PictureScorer(card, ideas, regression)
    card.figures[CROSS_VALIDATION] = OriginalityMetrics.of(
        ideas, *scorer.with_intervals(left_out, np.zeros(len(ideas), bool))
    )
    if len(examples.test):
        predicted = scorer.predict(_with_pictures(examples.test, pictures))
        card.figures["test"] = OriginalityMetrics.of(
            examples.test, *(column.to_numpy() for column in predicted.columns[:3])
        )
    card.limits = _limits(card)
    (folder / KERNEL_FILE).write_bytes(safetensors.numpy.save(regression.arrays()))
    stored = ideas.drop_columns("student").append_column("split", pa.repeat("train", len(ideas)))
    (folder / IDEAS_FILE).write_table(stored)
    return card


def _with_pictures(ideas: pa.Table, pictures: Mapping[str, Mapping[str, object]]) -> pa.Table:
    found = pa.Table.from_pylist([pictures[text] for text in ideas["text"].to_pylist()])
    return pa.table([*ideas.columns, *found.columns], [*ideas.column_names, *found.column_names])


def _limits(card: PictureCard) -> list[str]:
    split = "test" if "test" in card.figures else CROSS_VALIDATION
    return [
        *agreement_limits(card.figures[split], split),
        "Other items get a note and a wider interval, which may still cover under 90%.",
        "The model sees a drawing's lines, and not its colours, its size on the page or its title. It may "
        "reward detail and skill along with the idea.",
        RATERS_LIMIT,
        "The folder holds a vector of each training picture, and split/ names the students.",
    ]
