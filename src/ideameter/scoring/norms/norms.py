"""Norms: codebooks, concept frequencies and scales, frozen from a reference cohort."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import pyarrow as pa
from pydantic import BaseModel, Field

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.manifest import EncoderSpec, ImageEncoderSpec, ModelRecord
from ideameter.core.settings.scoring import Scoring
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.text import digest
from ideameter.core.versioned_json import VersionedJson
from ideameter.scoring.builtin.model import WEIGHTS_FILE
from ideameter.scoring.catalogue import Catalogue, CodebookKey
from ideameter.scoring.codebook.codebook import drawings_file_name, file_name
from ideameter.scoring.formulae import MidRanks, Scale

CODEBOOKS, CONCEPTS, TOTALS = "codebooks", "concepts.parquet", "totals.parquet"
CATEGORY_MODEL = "category_model"

#: How many students have each value of a `score`, which is "total", "rated" or "rated_NAME", for percentiles.
TOTALS_SCHEMA = pa.schema(
    [("score", pa.string()), ("language", pa.string()), ("composite", pa.float64()), ("students", pa.int64())]
)


class FormNorms(BaseModel):
    """One item under one form."""

    students: int
    #: By score. A score with no variance has none, and neither does a form with too few students.
    scales: dict[str, Scale]


class ItemNorms(BaseModel):
    """One item in one language."""

    item: str
    language: str
    prompt: str | None
    #: Those with an ok idea.
    students: int
    #: Stored up to format 3, and part of those norms' ids. It has no effect.
    flag_below: float | None = None
    forms: dict[str, FormNorms] = {}


class TotalNorms(BaseModel):
    """One language's composite: the mean of a student's three averaged z-scores."""

    scale: Scale
    #: The variance of a student's composite from item to item; None where nobody had two items.
    item_variance: float | None


class CategoryNorms(BaseModel):
    """The classifier behind the flexibility scales. The norms hold a copy of it."""

    record: ModelRecord
    #: The items that it serves, and its own name for each.
    items: dict[str, str]


class NormsCard(VersionedJson):
    """Describes a folder of norms: their encoder, settings, items and scales."""

    file_name: ClassVar[str] = "norms.json"
    remedy: ClassVar[str] = "Give the norms folder of a finished run, such as RUN/norms."

    #: Version 2 added the category model, 3 int8, and 4 gists and the scales of rated originality.
    format_version: int = 4
    encoder: EncoderSpec
    category_model: CategoryNorms | None = None
    scoring: Scoring
    edited_codebook: bool
    students: int
    #: Composites are ranked at this precision.
    rank_decimals: int
    items: list[ItemNorms]
    totals: dict[str, TotalNorms] = {}
    #: Whose ratings the rated scales are of: "built-in" or a model's hash. Left out of the id where there are none.
    rater: str | None = Field(None, exclude_if=lambda rater: rater is None)
    #: The same for each further dimension: a model's hash or, without one, the hash of people's scores.
    further_raters: dict[str, str] = Field({}, exclude_if=lambda raters: not raters)
    #: The same for each dimension's drawings, where a model or people's scores rated them.
    drawing_raters: dict[str, str] = Field({}, exclude_if=lambda raters: not raters)
    #: That of `--thorough`, with which all ideas are read under these norms.
    language_model: EncoderSpec | None = Field(None, exclude_if=lambda spec: spec is None)
    #: The model behind the vectors of the codebooks' drawings, if they have any.
    image_model: ImageEncoderSpec | None = Field(None, exclude_if=lambda spec: spec is None)
    #: The SHA-256 of every other file in the folder.
    files: dict[str, str] = {}

    @property
    def classified(self) -> dict[str, str]:
        """Return the items whose categories come from the category model, and its own name for each."""
        return self.category_model.items if self.category_model else {}

    def rater_of(self, dimension: str) -> str | None:
        """Return whose ratings a dimension's scales are of, or None where the norms have no such scales."""
        return self.rater if dimension == ORIGINALITY else self.further_raters.get(dimension)


@dataclass
class Norms:
    """All that scores need besides the codebooks. A run fills it in step by step."""

    card: NormsCard
    concepts: pa.Table
    totals: pa.Table = field(default_factory=TOTALS_SCHEMA.empty_table)

    @cached_property
    def items(self) -> dict[CodebookKey, ItemNorms]:
        """Return the items' entries by item and language."""
        return {(item.item, item.language): item for item in self.card.items}

    @cached_property
    def catalogue(self) -> Catalogue:
        """Return the catalogue that finds a row's codebook in these norms."""
        return Catalogue(self.items, self.card.scoring)

    @cached_property
    def frequencies(self) -> dict[tuple[CodebookKey, str], tuple[float | None, int | None]]:
        """Return each concept's share and rarity."""
        return {
            ((row["item"], row["language"] or ""), row["concept_id"]): (row["share"], row["rarity"])
            for row in self.concepts.to_pylist()
        }

    @cached_property
    def ranks(self) -> dict[tuple[str, str], MidRanks]:
        """Return the percentile ranks by score and language. Up to format 3, only the total has them."""
        histograms: dict[tuple[str, str], dict[float, int]] = {}
        for row in self.totals.to_pylist():
            key = row.get("score", "total"), row["language"]
            histograms.setdefault(key, {})[row["composite"]] = row["students"]
        return {key: MidRanks(histogram) for key, histogram in histograms.items()}

    @property
    def id(self) -> str:
        """Return the hash that identifies these norms."""
        # Norms keep the id that they had before this field existed.
        absent = set() if self.card.category_model else {"category_model"}
        return digest(self.card.model_dump(mode="json", exclude=absent))

    def save(self, folder: StoragePath) -> None:
        """Complete a folder that already holds the codebooks, and any built-in weights and category model."""
        (folder / CONCEPTS).write_table(self.concepts)
        (folder / TOTALS).write_table(self.totals)
        names = [CONCEPTS, TOTALS, *[f"{CODEBOOKS}/{file_name(key)}" for key in self.items]]
        names += [f"{CATEGORY_MODEL}/{file.name}" for file in (folder / CATEGORY_MODEL).files()]
        drawings = [f"{CODEBOOKS}/{drawings_file_name(key)}" for key in self.items if self.card.image_model]
        names += [name for name in (*drawings, WEIGHTS_FILE) if (folder / name).exists()]
        self.card.format_version = NormsCard.model_fields["format_version"].default
        self.card.files = {name: (folder / name).sha256() for name in names}
        self.card.save(folder)

    @classmethod
    def load(cls, folder: StoragePath) -> "Norms":
        """Read norms from a folder. Raises `InputError` where a part is missing or changed."""
        card = NormsCard.load(folder)
        for name, sha256 in card.files.items():
            if ".." in name or not (folder / name).exists() or (folder / name).sha256() != sha256:
                raise InputError(
                    f"{folder / name}: this part of the norms is missing or has changed. Copy the whole norms "
                    "folder again; to change concepts, use `ideameter codebook export`."
                )
        return cls(card, (folder / CONCEPTS).read_table(), (folder / TOTALS).read_table())


def norms_folder(place: PathLike) -> StoragePath:
    """Return the norms at a place, which may also be the run that holds them."""
    folder = StoragePath.of(place)
    return folder / "norms" if folder.is_folder() and (folder / "norms").is_folder() else folder
