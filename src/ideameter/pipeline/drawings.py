"""Drawings in a run: finding the image model, cutting the drawings from their pages, and encoding them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideameter.core.drawings import BARE, CROP, DRAWING_FEATURES, DRAWING_VECTOR, packed
from ideameter.core.errors import InputError
from ideameter.core.manifest import ImageEncoderSpec
from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import StoragePath
from ideameter.core.vectors import Vectors
from ideameter.encoders import images
from ideameter.jobs.markers import Markers
from ideameter.jobs.stats import StageStats
from ideameter.jobs.step import Needs
from ideameter.pipeline.models import Models
from ideameter.pipeline.plan import RunPlan
from ideameter.pipeline.rated_drawings import require_same_vectors
from ideameter.pipeline.request import Request
from ideameter.scoring.catalogue import own_key
from ideameter.scoring.norms.norms import Norms, NormsCard
from ideameter.sheets.extra import require_extra


@dataclass(frozen=True)
class ImageModel:
    """Holds the model that compares a run's drawings, or else why it cannot be had. A run may need none."""

    spec: ImageEncoderSpec | None = None
    fault: str | None = None

    @classmethod
    def for_request(cls, request: Request) -> "ImageModel":
        """Fetch the model that a run's drawings need."""
        return cls.under(NormsCard.load(request.given_norms) if request.given_norms else None, request.models)

    @staticmethod
    def is_needed(norms: NormsCard | None, models: Models) -> bool:
        """Tell whether drawings get vectors. Under norms without drawings, only a model of pictures needs them."""
        return not norms or bool(norms.image_model or models.pictures)

    @classmethod
    def under(cls, norms: NormsCard | None, models: Models) -> "ImageModel":
        """Fetch the model of given norms, or else the default one, where one is needed."""
        if not cls.is_needed(norms, models):
            return cls()
        spec = norms.image_model if norms else None
        try:
            require_extra()
            spec = images.image_encoder(spec or images.image_spec()).spec
        except InputError as error:
            return cls(fault=str(error))
        require_same_vectors(models, spec)
        return cls(spec)


def find_image_model(plan: RunPlan, markers: Markers) -> ImageModel:
    """Look for the model once in a run, so that an interrupted one goes on as it began."""
    if not (stats := markers.finished().get(0)):
        found, stats = ImageModel.for_request(plan), StageStats()
        stats.notes["spec"].update([found.spec.model_dump_json()] if found.spec else [])
        stats.notes["fault"].update([found.fault] if found.fault else [])
        markers.mark(0, stats)
    spec, fault = (next(iter(stats.notes[name]), None) for name in ("spec", "fault"))
    return ImageModel(ImageEncoderSpec.model_validate_json(spec) if spec else None, fault)


def read_with_crops(file: StoragePath, run: StoragePath) -> pa.Table:
    """Read a shard of prepared ideas, with the crop of each drawing that counts and whose page the run holds."""
    from ideameter.sheets.drawings.stored import page_picture

    return with_crops(file.read_table(), "image", partial(page_picture, run))


def with_crops(ideas: pa.Table, page_column: str, picture: Callable[[Any], bytes]) -> pa.Table:
    """Give each ok idea that has a drawing its `CROP`. `picture` returns the page that an idea's column names."""
    from ideameter.sheets.drawings.stored import cut_drawings, to_png

    pages: dict[Any, dict[int, str]] = defaultdict(dict)
    for place, idea in enumerate(ideas.select(["status", "drawing_box", page_column]).to_pylist()):
        if idea["status"] == "ok" and idea["drawing_box"] and idea[page_column]:
            pages[idea[page_column]][place] = idea["drawing_box"]
    crops: list[bytes | None] = [None] * len(ideas)
    for page, boxes in pages.items():
        for place, crop in zip(boxes, cut_drawings(picture(page), list(boxes.values())), strict=True):
            crops[place] = None if crop is None else to_png(crop)
    return _with(ideas, CROP, crops)


def with_drawing_vectors(ideas: pa.Table, spec: ImageEncoderSpec | None, for_rating: bool) -> pa.Table:
    """Return prepared ideas with a vector for each crop and, `for_rating`, with its features."""
    crops = ideas[CROP.name]
    if not spec or crops.null_count == len(crops):
        return ideas
    from ideameter.sheets.drawings.stored import from_png

    def column(encode: Callable[[Iterable[images.Gray]], Vectors]) -> list[bytes | None]:
        vectors = iter(encode(from_png(crop.as_py()) for crop in crops.drop_null()))
        return [packed(next(vectors)) if has_crop else None for has_crop in crops.is_valid().to_pylist()]

    encoder = images.image_encoder(spec)
    ideas = _with(ideas, DRAWING_VECTOR, column(encoder.pictures))
    return _with(ideas, DRAWING_FEATURES, column(encoder.features)) if for_rating else ideas


def without_crops(ideas: pa.Table) -> pa.Table:
    """Return the ideas without their pictures, which no later stage may hold."""
    return _with(ideas, CROP, [None] * len(ideas))


def _with(ideas: pa.Table, column: pa.Field, values: Sequence[bytes | None]) -> pa.Table:
    return ideas.set_column(ideas.column_names.index(column.name), column, pa.array(values, column.type))


def count_drawings(encoded: pa.Table, settings: Scoring) -> StageStats:
    """Count a shard's drawings that have a vector, by codebook, and the bare ones that have none."""
    stats, has_vector = StageStats(), pc.field(DRAWING_VECTOR.name).is_valid()
    drawn = encoded.filter(has_vector).select(["item", "language"]).to_pylist()
    stats.histograms["encoded_drawings"].update(own_key(row, settings) for row in drawn)
    stats.counts["unseen_drawings"] = len(encoded.filter(BARE & (pc.field("status") == "ok") & ~has_vector))
    return stats


@dataclass(frozen=True)
class NamesStep:
    """The step that gives a codebook's `NAMES` the vectors with which drawings are compared."""

    spec: ImageEncoderSpec

    @property
    def needs(self) -> Needs:
        """Return the memory for the image model, which runs on a GPU where there is one."""
        return Needs(2 * images.MEMORY, can_use_gpu=True)

    def __call__(self, batch: pa.Table) -> tuple[pa.Table, StageStats]:
        """Return the names with a column `vector`."""
        vectors = images.image_encoder(self.spec).texts(batch["prompt"].to_pylist())
        return batch.append_column("vector", pa.array(map(packed, vectors), pa.binary())), StageStats()


def drawing_notes(plan: RunPlan, norms: Norms, stats: StageStats, model: ImageModel) -> Iterator[str]:
    """Yield the one note that says why drawings could not be compared, if any could not."""
    unseen = stats.counts["unseen_drawings"]
    effect = f"{unseen:,} drawings without words count for fluency alone"
    if model.fault:
        if not unseen:
            lasting = "these norms cannot name a later sheet's drawings"
            effect = "no drawing was compared" if plan.given_norms else lasting
        yield (
            f"The image model is missing, so {effect}. {model.fault} Once it is there, the same command completes "
            "this run, and keeps reviewers' decisions, unless a student has been forgotten in it."
        )
    elif unseen and plan.given_norms and not norms.card.image_model:
        yield (
            f"The norms hold no drawings to compare with, so {effect}. Use norms from a cohort that drew, and that "
            "was scored with the image model."
        )
    elif unseen:
        yield (
            f"The pictures of their pages are missing, so {effect}. Keep ideas.csv in the folder that "
            "`ideameter sheets read` wrote, beside pages/ and sheets.json."
        )
