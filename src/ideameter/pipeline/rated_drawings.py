"""Applying a model of pictures to a run's drawn ideas, from the features that they have already."""

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.drawings import DRAWING_FEATURES, is_bare
from ideameter.core.errors import InputError
from ideameter.core.manifest import ImageEncoderSpec
from ideameter.models.pictures.card import PictureCard
from ideameter.pipeline.models import Models
from ideameter.pipeline.plan import RunPlan
from ideameter.training.kind import Predict


def with_drawings_rated(ideas: pa.Table, predict: Predict) -> pa.Table:
    """Rate the drawn ideas that count. A caption, or a label with no picture, keeps its text's rating."""
    rows = ideas.select(["status", "modality", "text", DRAWING_FEATURES.name]).to_pylist()
    is_drawn = pa.array(
        [
            row["status"] == "ok"
            and row["modality"] == "drawn"
            and bool(row[DRAWING_FEATURES.name] or is_bare(row))
            for row in rows
        ],
        pa.bool_(),
    )
    rated = predict(ideas.select(["item", "prompt", DRAWING_FEATURES.name]).filter(is_drawn))
    for column, values in zip(rated.schema, rated.columns, strict=True):
        if column.name not in ideas.column_names:
            ideas = ideas.append_column(column, pa.nulls(len(ideas), column.type))
        place = ideas.column_names.index(column.name)
        merged = pc.replace_with_mask(ideas[place].combine_chunks(), is_drawn, values.combine_chunks())
        ideas = ideas.set_column(place, ideas.schema.field(place), merged)
    return ideas


def require_same_vectors(models: Models, spec: ImageEncoderSpec) -> None:
    """Refuse a model of pictures that learned from other vectors than those that the drawings will get."""
    for model in models.pictures.values():
        if (own := PictureCard.load(model.folder).image_encoder) != spec:
            raise InputError(
                f"{model.folder}: this model learned from another image model ({own.model}, {own.revision[:12]}) "
                "than the one that compares these drawings. Train it again, and make any norms again too."
            )


def drawing_scale(plan: RunPlan) -> tuple[float, float] | None:
    """Return the ends of the drawings' ratings of originality, if a model or people rate them."""
    if model := plan.models.pictures.get(ORIGINALITY):
        return PictureCard.load(model.folder).data.score_range
    scores = [
        score for given in plan.ratings if given.dimension == ORIGINALITY for score in given.drawings.values()
    ]
    return (min(scores), max(scores)) if scores else None
