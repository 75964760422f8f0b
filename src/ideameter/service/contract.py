"""Requests and replies. The replies' columns are those of a run's tables."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pyarrow as pa
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, create_model

from ideameter.core import schemas
from ideameter.core.manifest import ModelRecord
from ideameter.core.settings.rules import ScoreName
from ideameter.io.cells import MAX_ANSWER, cell_text
from ideameter.pipeline.online import reply_columns
from ideameter.predictor.model import PREDICTIONS
from ideameter.service import limits

_TYPES = {pa.string(): str, pa.int64(): int, pa.float64(): float, pa.bool_(): bool}
_CHOICES: dict[str, Any] = {"status": Literal[schemas.STATUSES], "modality": Literal[schemas.MODALITIES]}
_UNUSED = "Accepted as in a file. It enters no score and no reply."


def _as_typed(value: Any) -> Any:
    return cell_text(value) if isinstance(value, float) else value


#: Ids and grades often come as numbers, and are read as a file's are: 17.0 is 17.
Label = Annotated[str, StringConstraints(max_length=limits.LABEL_CHARACTERS), BeforeValidator(_as_typed)]


class Strict(BaseModel):
    """Refuses unknown fields. A misspelt `school` must not be passed over, since it tells students apart."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Sitting(Strict):
    """Says where, when and under which conditions a student answered."""

    school: Label | None = None
    wave: Label | None = None
    form: Label | None = None
    language: Label | None = Field(None, description="Needed where the norms have the item in several.")


class Response(Sitting):
    """Holds what one student gave for one item."""

    student_id: Label = Field(min_length=1)
    item: Label | None = Field(None, description="The question's name. Without it, prompt names the item.")
    prompt: Label | None = None
    response: str | None = Field(max_length=MAX_ANSWER, description="One or more ideas, a line each.")
    grade: Label | None = None
    gender: Label | None = None
    condition: Label | None = Field(None, description=_UNUSED)
    group: Label | None = Field(None, description=_UNUSED)
    class_: Label | None = Field(None, alias="class", description=_UNUSED)
    age: Label | None = Field(None, description=_UNUSED)


class ScoreRequest(Strict):
    """Asks for the scores of typed answers."""

    responses: list[Response] = Field(
        min_length=1,
        max_length=limits.RESPONSES,
        examples=[[{"student_id": "17", "item": "bicycle", "language": "en", "response": "a roof\nwings"}]],
    )


def score_request(kept: Sequence[str]) -> type[ScoreRequest]:
    """Return the request whose responses may also have the columns that a study keeps."""
    known = {field.alias or name for name, field in Response.model_fields.items()}
    further: dict[str, Any] = {
        f"kept_{number}": (Any, Field(None, alias=name, description=_UNUSED))
        for number, name in enumerate(kept)
        if name not in known
    }
    response: Any = create_model("Response", __base__=Response, __doc__=Response.__doc__, **further)
    responses: Any = (list[response], ScoreRequest.model_fields["responses"])
    return create_model(
        "ScoreRequest", __base__=ScoreRequest, __doc__=ScoreRequest.__doc__, responses=responses
    )


class SheetOwner(Sitting):
    """Says whose a page without a code is."""

    student_id: Label | None = None
    item: Label | None = Field(None, description="A page whose code names another item is refused.")
    default_item: Label | None = Field(None, description="The item of pages that name none themselves.")


class PredictRequest(Strict):
    """Asks for predictions from questionnaire rows."""

    rows: list[dict[Label, Label | float | bool | None]] = Field(
        min_length=1, max_length=limits.QUESTIONNAIRE_ROWS, description="Each student's answers, by column."
    )


class Example(BaseModel):
    """Shows an answer of the norms that is close to an idea."""

    text: str = Field(description="An answer that at least three of the norms' students gave.")
    concept: str
    similarity: float = Field(description="The cosine between its meaning and the idea's.")


class Versions(BaseModel):
    """Names the software, norms and models behind a reply."""

    ideameter: str
    norms: str | None = Field(description="The norms' id, as in a run's run.json.")
    models: list[ModelRecord]


def _row(title: str, columns: list[pa.Field], **more: Any) -> Any:
    fields: dict[str, Any] = {}
    for column in columns:
        kind = _CHOICES.get(column.name) or _TYPES[column.type]
        about = Field(description=schemas.description(column) if column.metadata else None)
        fields[column.name] = (kind | None if column.nullable else kind, about)
    return create_model(title, **fields, **more)


def _output(title: str, output: str, **more: Any) -> Any:
    """Describe an output's row. Patterns name the columns of further dimensions, which depend on the models."""
    names = reply_columns()[output]
    further: dict[str, Any] = {
        f"^{column.name.replace('NAME', '.+')}$": {"description": schemas.description(column)}
        for column in schemas.dimension_columns(output, "NAME")
    }
    config = ConfigDict(extra="allow", json_schema_extra={"patternProperties": further})
    columns = [column for column in schemas.output_schema(output) if column.name in names]
    return _row(title, columns, __config__=config, **more)


_Idea = _output("Idea", "ideas", nearest_examples=(list[Example], ...))
_ItemScore, _StudentScore = _output("ItemScore", "item_scores"), _output("StudentScore", "student_scores")
_Prediction = _row("Prediction", list(PREDICTIONS))


class Scores(BaseModel):
    """Holds the scores of ideas, items and students."""

    ideas: list[_Idea]  # type: ignore[valid-type]
    item_scores: list[_ItemScore]  # type: ignore[valid-type]
    student_scores: list[_StudentScore]  # type: ignore[valid-type]
    versions: Versions


class Page(BaseModel):
    """Says what became of one page."""

    page: int | None = Field(description="The page of the file, from 1; null for one that is missing.")
    school: str | None
    wave: str | None
    student_id: str | None
    item: str | None
    status: Literal["read", "blank", "missing", "failed", "unknown", "doubled"]
    reason: str | None


class SheetScores(Scores):
    """Holds the scores of a scanned file, and what became of each page."""

    pages: list[Page]


class Predictions(BaseModel):
    """Holds each student's probability of high creativity."""

    predictions: list[_Prediction]  # type: ignore[valid-type]
    model: ModelRecord
    caution: str


class ItemRule(BaseModel):
    """Says how an item is scored."""

    points: list[int] = Field(description="What a rare, an uncommon and a common concept earn.")
    rare_below: float
    uncommon_below: float
    scores: list[ScoreName] = Field(description="The scores that apply.")
    weight: float
    exact: bool = Field(description="Whether only the same words are one concept.")
    unlisted: int | None = Field(description="With a checklist: what an idea earns that is not on it.")


class Item(BaseModel):
    """Describes an item that can be scored."""

    item: str
    language: str | None
    prompt: str | None
    students: int = Field(description="How many of the norms' students gave an idea; 0 without norms for it.")
    forms: list[str]
    rated: bool = Field(description="Whether a model of originality was trained on it.")
    rule: ItemRule


class Offer(BaseModel):
    """Says what this service can score."""

    items: list[Item]
    dimensions: list[str] = Field(description="What is rated: originality, and NAME for each rated_NAME.")
    sheets: bool = Field(description="Whether /v1/sheets reads scans.")
    max_file_bytes: int = Field(description="The largest body that /v1/sheets takes.")
    max_pages: int = Field(description="The most pages that /v1/sheets takes at once.")
    min_students: int = Field(description="How many students an item's norms need for originality points.")
    questionnaire_columns: list[str] | None = Field(description="What /v1/predict needs, if it is served.")
    data_note: str | None
    versions: Versions
