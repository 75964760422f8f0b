"""Rounds of learning. Each trains a model on the ratings so far, and measures it on the held-out ideas.

A round is a folder in the run with `train.csv`, `test.csv`, `round.json` and, once its job is done, `model/`.
"""

import math
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ideameter.app.commands import path_argument
from ideameter.app.rating.pool import Pool
from ideameter.app.rating.tables import Scores, write_ideas
from ideameter.core.dimensions import ORIGINALITY
from ideameter.core.errors import InputError
from ideameter.core.rated_columns import rated_columns
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.core.text import digest
from ideameter.metrics.agreement import pearson_interval, pearson_r
from ideameter.models.originality.card import OriginalityCard
from ideameter.models.pictures.card import PictureCard
from ideameter.review.rating_log import LEARNING, ROUND_MODEL, ROUND_TABLE, Entry

#: What a model rates.
Medium = Literal["texts", "drawings"]

#: The first round needs so many ideas with a score. `train` and an interval of r need nearly as many.
FEWEST_TRAINING, FEWEST_HELD_OUT = 40, 8
#: About what twice as many ratings add to Fisher's z of r on the SCTT's validation split, from 300 to 1,200.
_GAIN_OF_DOUBLING = 0.05
_RECORD = "round.json"


class Agreement(BaseModel):
    """Holds Pearson's r of some predictions with the held-out scores, and its 95% interval."""

    r: float | None
    interval: tuple[float, float] | None


class Round(BaseModel):
    """Describes one round."""

    dimension: str
    medium: Medium
    #: The number of the log's last entry when it began, and a hash of the ratings that it takes in.
    number: int
    ratings_id: str
    ratings: int
    training: int
    held_out: int
    #: The agreement of the ratings that the run has now, and where those come from.
    present: Agreement | None
    present_source: str | None
    #: The IRT model and the reliability of its scores. One rater alone has neither.
    irt: str | None
    reliability: float | None
    waiting: list[str]
    #: None until the model is trained.
    agreement: Agreement | None = None

    @property
    def place(self) -> str:
        """Return the round's folder, from the run's."""
        return f"{LEARNING}/{self.dimension}-{self.medium}-{self.number:06}-{self.ratings_id[:6]}"

    def outlook(self) -> Agreement | None:
        """Estimate the agreement and its interval with twice as many ratings."""
        if not self.agreement or self.agreement.r is None or not 0 < self.agreement.r < 1:
            return None
        z, margin = math.atanh(self.agreement.r) + _GAIN_OF_DOUBLING, 1.96 / math.sqrt(2 * self.held_out - 3)
        return Agreement(r=math.tanh(z), interval=(math.tanh(z - margin), math.tanh(z + margin)))

    def command(self, run: str) -> list[str]:
        """Return the words of the command that trains the model, for the run at this path."""
        run = path_argument(run)
        folder = f"{run}/{self.place}"
        words = ["train", f"{folder}/{ROUND_TABLE}", "--test", f"{folder}/test.csv"]
        words += ["-o", f"{folder}/{ROUND_MODEL}"]
        if self.medium == "texts":
            words += ["--preset", "quick", "--unrated", run]
        if self.dimension != ORIGINALITY:
            words += ["--dimension", self.dimension]
        return [*words, "--study", f"{folder}/study.yaml"]


def medium_of(entry: Entry) -> Medium:
    """Return whether a rating is of a text or of a drawing."""
    return "drawings" if entry.idea.drawing else "texts"


def is_enough(scores: Scores) -> bool:
    """Tell whether a model can be trained on these scores, and measured."""
    varies = len({row["score"] for row in scores.training}) > 1
    return varies and len(scores.training) >= FEWEST_TRAINING and len(scores.held_out) >= FEWEST_HELD_OUT


def id_of(entries: Sequence[Entry]) -> str:
    """Return a hash of these ratings."""
    return digest([(entry.idea.code, entry.rater, entry.rating) for entry in entries])


def write_round(pool: Pool, entries: Sequence[Entry], scores: Scores, number: int) -> Round:
    """Write the tables of a new round for ratings of one dimension and medium, and return it."""
    dimension = entries[0].dimension
    present, source = _present(pool, dimension, scores.held_out)
    new = Round(
        dimension=dimension,
        medium=medium_of(entries[0]),
        number=number,
        ratings_id=id_of(entries),
        ratings=len(entries),
        training=len(scores.training),
        held_out=len(scores.held_out),
        present=present,
        present_source=source,
        irt=scores.model and scores.model.kind,
        reliability=scores.model and scores.model.reliability,
        waiting=scores.waiting,
    )
    folder = pool.run.folder / new.place
    write_ideas(folder / ROUND_TABLE, scores.training, pool)
    write_ideas(folder / "test.csv", scores.held_out, pool)
    # JSON is YAML too.
    (folder / "study.yaml").write_json({"data_note": pool.run.manifest.settings.data_note})
    _save(Path(folder.path), new)
    return new


def read_rounds(run: StoragePath, dimension: str, medium: Medium) -> list[Round]:
    """Return the rounds, the oldest first. Of those before the newest model, only the figures are kept."""
    rounds = []
    for record in sorted(Path(run.path, LEARNING).glob(f"{dimension}-{medium}-*/{_RECORD}")):
        with suppress(OSError, ValueError):
            found = Round.model_validate_json(record.read_bytes())
            if record.resolve() == Path(run.path, found.place, _RECORD):
                rounds.append(found if found.agreement else _with_agreement(record.parent, found))
    rounds.sort(key=lambda found: found.number)
    newest = max((place for place, found in enumerate(rounds) if found.agreement), default=0)
    for old in rounds[:newest]:
        for path in Path(run.path, old.place).iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name != _RECORD:
                path.unlink()
    return rounds


def _with_agreement(folder: Path, begun: Round) -> Round:
    """Return the round with its model's figures, if that is trained by now."""
    try:
        card = (OriginalityCard if begun.medium == "texts" else PictureCard).load(
            StoragePath.of(folder / ROUND_MODEL)
        )
    except InputError:
        return begun
    figures = card.figures["test"]
    agreement = Agreement(r=figures.pearson_r, interval=figures.pearson_interval)
    finished = begun.model_copy(update={"agreement": agreement, "held_out": figures.n})
    _save(folder, finished)
    return finished


def _save(folder: Path, found: Round) -> None:
    draft = folder / f"{_RECORD}.new"
    draft.write_text(found.model_dump_json(indent=1), encoding="utf-8")
    draft.replace(folder / _RECORD)


def _present(pool: Pool, dimension: str, held_out: Sequence[Row]) -> tuple[Agreement | None, str | None]:
    """Measure the run's own predictions, unless people's ratings of these ideas may have had a part in them."""
    columns = rated_columns(dimension)
    pairs = [(pool.rows.get(row["idea"].code, {}), row["score"]) for row in held_out]
    pairs = [
        (idea, score)
        for idea, score in pairs
        if idea.get(columns.rating) is not None
        and idea.get(columns.source) != "human"
        and not idea.get(columns.trained_on)
    ]
    if len(pairs) < FEWEST_HELD_OUT:
        return None, None
    machine, human = [idea[columns.rating] for idea, _ in pairs], [score for _, score in pairs]
    agreement = Agreement(r=pearson_r(machine, human), interval=pearson_interval(machine, human))
    return agreement, pairs[0][0].get(columns.source)
