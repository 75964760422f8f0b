"""What `run.json` records."""

from textwrap import shorten
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, Field

from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.display import Overview
from ideameter.core.notes import Note
from ideameter.core.settings.scoring import Precision
from ideameter.core.storage import StoragePath
from ideameter.core.study import Study
from ideameter.core.versioned_json import VersionedJson

#: The file that stands in a run's folder until `run.json` does.
UNFINISHED = "UNFINISHED.json"
#: The folder in which `review` and `forget` prepare a finished run's new files.
CHANGING = ".changing"


class EncoderSpec(BaseModel, frozen=True):
    """Holds everything that decides which vector a text gets."""

    model: str
    #: The hub's commit, or a local folder's hash.
    revision: str
    precision: Precision = "float32"
    pooling: Literal["mean"] = "mean"
    normalisation: Literal["l2"] = "l2"


class ImageEncoderSpec(BaseModel, frozen=True):
    """Holds everything that decides which vector a drawing gets."""

    model: str
    #: The hub's commit, or a local folder's hash.
    revision: str
    precision: Literal["int8"] = "int8"
    #: Pixels on each side of the picture that the model sees.
    size: int


class InputRecord(BaseModel):
    """Describes one input file. `rows` equals `rows_used` plus all of `rows_left_out`."""

    source: str
    sha256: str
    rows: int
    rows_used: int
    #: Numbers of rows, by reason.
    rows_left_out: dict[str, int]
    responses: int


class ScanRecord(BaseModel):
    """Describes one scanned file."""

    source: str
    #: None for a file that does not open.
    sha256: str | None


class Counts(BaseModel):
    """Rows hold responses, and each response holds at least one idea, if only a blank one."""

    rows: int
    rows_used: int
    rows_left_out: dict[str, int]
    responses: int
    #: Blank responses added for items that the study says were given.
    responses_added: int
    ideas: int
    by_status: dict[str, int]
    flagged: int
    #: The flagged ideas that keep a score provisional. The others are worth a look. Runs up to format 3 do not say.
    blocking: int | None = None
    novel: int
    #: People, each once however many waves they sat. Runs up to format 3 count them in each wave.
    students: int
    #: The rows of `student_scores`, one for each student and wave. Runs up to format 3 do not say.
    sittings: int | None = None
    items: int
    #: Item scores that wait for a person.
    provisional: int = 0
    #: Pages of paper sheets, by status.
    pages: dict[str, int] = {}


class NormsRecord(BaseModel):
    """Describes the norms behind the scores. `RUN/norms` holds them in either case."""

    id: str
    #: False where they came from `--norms`.
    fitted_here: bool
    #: True where people wrote or edited a codebook.
    edited_codebook: bool
    students: int
    #: The items whose categories come from the category model.
    classified: list[str] = []
    #: The item and language of each codebook that people wrote or edited. Runs up to format 3 do not say.
    authored: list[tuple[str, str]] = Field([], exclude_if=lambda keys: not keys)


class ModelRecord(BaseModel):
    """Names a model that was applied."""

    name: str
    kind: str
    sha256: str
    #: What a rating model rates, where that is not originality. Otherwise left out, as the id of norms hashes this.
    dimension: str | None = Field(None, exclude_if=lambda dimension: dimension is None)

    @property
    def rates(self) -> str | None:
        """Return the dimension in which the model rates texts, or None for another kind of model."""
        return (self.dimension or ORIGINALITY) if self.kind == "originality" else None

    @property
    def rates_drawings(self) -> str | None:
        """Return the dimension in which the model rates drawings, or None for another kind of model."""
        return (self.dimension or ORIGINALITY) if self.kind == "pictures" else None


class Equating(BaseModel, frozen=True):
    """Holds the line that takes predicted ratings to the scale of people's scores."""

    intercept: float = 0
    slope: float = 1
    #: Half the width of a prediction's 90% interval. None where the model's own intervals hold.
    margin: float | None = None
    #: The correlation of the two, over ideas that the model was not trained on. None where there are too few.
    r: float | None = None


class RatingsRecord(Equating, frozen=True):
    """Describes one dimension of the file given as `--ratings`."""

    source: str
    #: A hash of its ideas and scores.
    scores_id: str = ""
    #: The number of drawings among those.
    drawings: int = 0
    #: The number of the run's ideas that it scores.
    matched: int


class ReviewRecord(BaseModel):
    """Says how much of a review the scores take in."""

    #: The number of the log's last decision that the scores take in.
    applied: int = 0
    #: How many decisions stand behind the scores.
    decisions: int = 0
    #: How many students were removed with `forget`.
    forgotten: int = 0


class Manifest(VersionedJson):
    """Describes a finished run."""

    file_name: ClassVar[str] = "run.json"
    remedy: ClassVar[str] = (
        "Give the folder of a finished run; if this one was interrupted, repeat its `ideameter score` command, and "
        "if it has lost that file, restore it from a copy."
    )

    format_version: int = 4
    #: A hash of the inputs, settings, norms and models.
    run_id: str
    created: str
    versions: dict[str, str]
    #: The study as applied, with the scoring thresholds of the norms.
    settings: Study
    encoder: EncoderSpec
    norms: NormsRecord
    models: list[ModelRecord]
    #: The lowest and highest rating that an idea can have. None in runs up to format 3 that had none.
    rating_scale: tuple[float, float] | None = None
    #: The same for drawings, where a model of pictures or people's scores rate them.
    drawing_scale: tuple[float, float] | None = Field(None, exclude_if=lambda scale: scale is None)
    #: People's scores of originality, and those of each further dimension.
    ratings: RatingsRecord | None = None
    further_ratings: dict[str, RatingsRecord] = {}
    #: The language model of `--thorough`.
    thorough: EncoderSpec | None = None
    #: The model that compared the drawings.
    image_model: ImageEncoderSpec | None = None
    #: Whether the drawings needed that model and it could not be had. Repeating the command then tries again.
    lacks_image_model: bool = False
    #: The hashes of the models that read the sheets, by role.
    read_with: dict[str, list[str]] = {}
    inputs: list[InputRecord]
    #: Images and PDFs. What was read from them is among the `inputs`.
    scans: list[ScanRecord] = []
    #: Whether any idea was read from paper. Runs up to format 3 do not say.
    on_paper: bool | None = None
    #: The input's further columns that `student_scores` has, as text.
    kept: list[str] = []
    #: The rated dimensions other than originality.
    dimensions: list[str] = []
    #: The waves in the order of time, with "" for rows that have none. Runs up to format 3 do not say.
    waves: list[str] = []
    #: Whether the run took a school and id in several waves for one person, who lies in one shard and counts once.
    #: It is the `linked` of `person_key`, and False with one wave and up to format 3.
    linked_waves: bool = False
    counts: Counts
    review: ReviewRecord = ReviewRecord()
    #: Each item's wordings.
    prompts: dict[str, list[str]]
    #: What was left out of the scores, why, and the remedy.
    notes: list[str]
    #: The same notes, each with its stage and sources. Runs up to format 3 lack them.
    typed_notes: list[Note] = []
    #: Seconds, by stage.
    timings: dict[str, float]
    #: The size of each file in bytes, by its path in the run. Runs up to format 3 lack them.
    files: dict[str, int] = {}

    @property
    def ratings_by_dimension(self) -> dict[str, RatingsRecord]:
        """Return the records of people's scores, those of originality included."""
        return ({ORIGINALITY: self.ratings} if self.ratings else {}) | self.further_ratings

    def rating_model(self, dimension: str) -> ModelRecord | None:
        """Return the user's model that rated this dimension, if one did."""
        return next((model for model in self.models if model.rates == dimension), None)

    def picture_model(self, dimension: str) -> ModelRecord | None:
        """Return the user's model that rated drawings in this dimension, if one did."""
        return next((model for model in self.models if model.rates_drawings == dimension), None)

    @property
    def ids_persist(self) -> bool:
        """Tell whether a school and id are one person in every wave, as they are unless the study denies it."""
        return not self.settings.reading.new_ids_each_wave

    def with_report_settings(self, study: Study) -> Self:
        """Return the record with whatever a study sets of `name`, `data_note` and `report`."""
        given = {name: getattr(study, name) for name in study.model_fields_set & {"name", "data_note"}}
        # Key by key, so that a study that sets only the language leaves the run's min_group.
        given["report"] = self.settings.report.model_copy(update=study.report.model_dump(exclude_unset=True))
        return self.model_copy(update={"settings": self.settings.model_copy(update=given)})

    def overview(self) -> Overview:
        """Return the run's size, design and notes."""
        facts = {
            "students": self.counts.students,
            "waves": _named(self.waves) if len(self.waves) > 1 else None,
            "items": self.counts.items,
            "ideas": self.counts.ideas,
            "flagged": self.counts.flagged,
            "kept": _named(self.kept),
            "dimensions": _named(self.dimensions),
        }
        return Overview("Manifest", facts, notes=list(filter(None, (self.settings.data_note, *self.notes))))

    @classmethod
    def load(cls, folder: StoragePath) -> Self:
        """Read a run's record. That of a committed change stands for it, since its own may be half written."""
        return super().load(folder / CHANGING if is_changing(folder) else folder)


def _named(names: list[str]) -> str | None:
    return f"({shorten(', '.join(names), 80)})" if names else None


def is_changing(folder: StoragePath) -> bool:
    """Tell whether a change of the run is committed and not yet complete. A half written record commits none."""
    record = folder / CHANGING / Manifest.file_name
    try:
        return record.exists() and bool(record.read_json())
    except (FileNotFoundError, ValueError):
        return False
