"""The routes of the rating page. None reveals a student, a condition, a model's guess or what is held out."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, BackgroundTasks, Depends, HTTPException, Response
from pydantic import BaseModel, StrictInt

from ideameter.app.commands import command_lines, path_argument
from ideameter.app.jobs import describe_job
from ideameter.app.routing import TheRun, TheWorkspace, send_file
from ideameter.app.workspace import Workspace
from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError

if TYPE_CHECKING:
    from ideameter.app.rating.learning import Learning

routes = APIRouter(prefix="/api/rating")

#: The ideas of so many runs stay in memory.
_OPEN_RUNS = 2
_RECENT = 5
_TABLE = "ratings.csv"


class Turn(BaseModel):
    """Says who rates what."""

    rater: str
    dimension: str = ORIGINALITY
    #: Only ideas in this language are offered.
    language: str | None = None


class Rating(Turn):
    """Holds a rating of the idea with this code, or None to skip it."""

    code: str
    rating: StrictInt | None


class TakingBack(Turn):
    """Names the rating that is taken back."""

    number: int


class Training(BaseModel):
    """Names the model to train."""

    dimension: str = ORIGINALITY
    medium: Literal["texts", "drawings"] = "texts"


class _Open:
    def __init__(self, _: Workspace) -> None:
        self.runs: dict[str, Learning] = {}
        self.lock = threading.Lock()


def _learning(workspace: TheWorkspace, opened: TheRun) -> "Learning":
    from ideameter.app.rating.learning import Learning

    if workspace.only_run:
        raise InputError("Rating needs the app's folder, for its models. Open the run with `ideameter app`.")
    run, kept = opened.run, workspace.shared(_Open)
    with kept.lock:
        found = kept.runs.pop(opened.name, None)
        if not found or not found.desk.is_for(run):
            found = Learning(workspace, opened.name, run)
        kept.runs = dict([*kept.runs.items(), (opened.name, found)][-_OPEN_RUNS:])
        return found


def _locked_learning(workspace: TheWorkspace, opened: TheRun) -> "Learning":
    """Take the run's lock first, so that no `forget` rewrites the log meanwhile."""
    try:
        opened.hold()
    except InputError as error:
        raise HTTPException(423, str(error)) from None
    return _learning(workspace, opened)


# Any stands for Learning, which is slow to import.
Reading = Annotated[Any, Depends(_learning)]
Writing = Annotated[Any, Depends(_locked_learning)]


@routes.get("")
def guidance(
    learning: Reading, later: BackgroundTasks, wording: Literal["en", "de", "zh"] = "en"
) -> dict[str, Any]:
    """Return the scale, the dimensions and the instructions, in the words of the rater sheets."""
    from ideameter.app.rating.desk import SCALE
    from ideameter.ratings.design import wording as sheets

    pool, words = learning.desk.pool, sheets.wording(wording)
    stated = pool.run.manifest.settings.dimensions
    later.add_task(learning.desk.prepare, ORIGINALITY, None)
    return {
        "has_ideas": bool(pool.rows),
        "points": list(SCALE.points()),
        "dimensions": [
            {"name": name, **vars(sheets.described(name, stated.get(name), wording))}
            for name in pool.dimensions
        ],
        "languages": sorted({question.language for question in pool.questions if question.language}),
        "raters": sorted({entry.rater for entry in learning.desk.standing()}),
        "rules": {
            "texts": words["rules"][0].format(low=f"{SCALE.low:g}"),
            "drawings": words["picture_rules"][0],
        },
        "examples": {"note": words["range_note"], **words["bases"]["model"]},
        "data_note": pool.run.manifest.settings.data_note,
    }


@routes.post("/next")
def next_idea(learning: Reading, turn: Turn, later: BackgroundTasks) -> dict[str, Any]:
    """Return the idea that a rater is to rate now, with its question and examples, and their last ratings."""
    from ideameter.app.rating.pool import Question

    desk, rater = learning.desk, _rater(learning, turn)
    own = [entry for entry in desk.standing(turn.dimension) if entry.rater == rater]
    shown = None
    if idea := desk.offer(rater, turn.dimension, turn.language):
        question = Question.of(idea)
        examples = desk.pool.questions[question].examples if question in desk.pool.questions else []
        shown = {
            **idea.model_dump(exclude={"drawing"}),
            "drawn": question.drawn,
            "prompt": desk.pool.prompt(question),
            "examples": [
                {"level": example.level, "text": example.text}
                for example in examples
                if example.dimension == turn.dimension and example.code != idea.code
            ],
        }
    later.add_task(desk.prepare, turn.dimension, turn.language)
    return {
        "rater": rater,
        "idea": shown,
        "rated": sum(entry.rating is not None for entry in own),
        "recent": [
            {"number": entry.number, "text": entry.idea.text, "rating": entry.rating}
            for entry in reversed(own[-_RECENT:])
        ],
    }


@routes.get("/picture")
def picture(learning: Reading, code: str) -> Response:
    """Return a drawing, cut from its page so that no name shows."""
    from ideameter.review.pictures import crop_of

    pool = learning.desk.pool
    if not (row := pool.rows.get(code)) or not (content := crop_of(pool.run, row, held=False)):
        raise HTTPException(404, "The run has no picture of this drawing.")
    return Response(content, media_type="image/png")


@routes.post("/ratings")
def rate(learning: Writing, given: Rating, later: BackgroundTasks) -> dict[str, int]:
    """Store a rating for good. Any training that is due begins after the reply."""
    with _refusing_stale():
        entry = learning.desk.rate(_rater(learning, given), given.dimension, given.code, given.rating)
    later.add_task(learning.train_if_due, given.dimension)
    return {"number": entry.number}


@routes.post("/take-back", status_code=204)
def take_back(learning: Writing, given: TakingBack) -> None:
    """Take back one of a rater's ratings. Its idea is their next."""
    with _refusing_stale():
        learning.desk.take_back(_rater(learning, given), given.number)


@routes.get("/learning")
def learned(learning: Reading, dimension: str = ORIGINALITY) -> dict[str, Any]:
    """Return how far the models have come."""
    learning.desk.require_dimension(dimension)
    return {**learning.describe(dimension), "own_norms": learning.desk.pool.run.manifest.norms.fitted_here}


@routes.post("/train")
def train(workspace: TheWorkspace, learning: Writing, wanted: Training) -> dict[str, Any]:
    """Train a model on all ratings so far."""
    learning.desk.require_dimension(wanted.dimension)
    return describe_job(workspace, learning.train(wanted.dimension, wanted.medium))


@routes.post("/score")
def score(workspace: TheWorkspace, opened: TheRun, learning: Reading) -> dict[str, Any]:
    """Score the run's answers again with the newest models, as a new run."""
    from ideameter.app.rating.rescoring import Rescoring

    return describe_job(workspace, Rescoring(workspace, opened.name, opened.run, learning.trained()).start())


@routes.post("/table")
def write_table(workspace: TheWorkspace, opened: TheRun) -> dict[str, Any]:
    """Write all ratings as an ordinary table in the run, and return commands that take it."""
    from ideameter.app.rating.tables import counting, write_ratings
    from ideameter.review.rating_log import LEARNING

    with opened.writing():
        desk = _learning(workspace, opened).desk
        if not (entries := counting(desk.standing(), desk.pool)):
            raise InputError("Nothing is rated yet, so there is no table.")
        write_ratings(opened.folder / LEARNING / _TABLE, entries, desk.pool)
    table = f"{opened.name}/{LEARNING}/{_TABLE}"
    commands = [["train", path_argument(table), "-o", "models/from-ratings", "--preset", "quick"]]
    if len({entry.rater for entry in entries}) > 1:
        commands.insert(0, ["ratings", "fit", path_argument(table), "-o", "ratings/fit"])
    return {"table": table, "lines": command_lines(workspace.root, *commands)}


@routes.get("/table")
def table(opened: TheRun) -> Response:
    """Return the table that was last written."""
    from ideameter.review.rating_log import LEARNING

    return send_file(opened.file(f"{LEARNING}/{_TABLE}"))


def _rater(learning: "Learning", turn: Turn) -> str:
    learning.desk.require_dimension(turn.dimension)
    return learning.desk.rater_named(turn.rater)


@contextmanager
def _refusing_stale() -> Iterator[None]:
    from ideameter.review.checks import ConflictError

    try:
        yield
    except ConflictError as error:
        raise HTTPException(409, str(error)) from None
