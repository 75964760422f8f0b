"""When a model is trained, and what the page shows of its learning."""

import threading
from collections import Counter
from typing import Any

from ideameter.app.job_runner import Job
from ideameter.app.jobs import describe_job, jobs_of
from ideameter.app.rating import rounds
from ideameter.app.rating.desk import Desk
from ideameter.app.rating.pool import HELD_OUT_EVERY, Pool
from ideameter.app.rating.rounds import Medium, Round
from ideameter.app.rating.tables import counting, scores_of
from ideameter.app.workspace import Workspace
from ideameter.core.errors import InputError
from ideameter.metrics.agreement import human_agreement
from ideameter.pipeline.run import Run
from ideameter.review.rating_log import Entry

#: So many rated ideas hold enough for training, and enough held-out ones.
_FIRST_ROUND = rounds.FEWEST_TRAINING * HELD_OUT_EVERY // (HELD_OUT_EVERY - 1)
#: A further round begins by itself once the ratings have grown by this factor, and by this number.
_GROWTH, _LEAST_GROWTH = 1.2, 25
#: Raters' agreement with each other is shown from so many shared ideas on.
_FEWEST_COMPARED = 10


class Learning:
    """Holds a run's desk, and trains models on its ratings, one at a time."""

    def __init__(self, workspace: Workspace, name: str, run: Run) -> None:
        self._workspace, self._name, self._folder = workspace, name, run.folder
        self.desk = Desk(Pool(run))
        self._lock = threading.RLock()

    @property
    def media(self) -> list[Medium]:
        """Return what the run has to rate."""
        drawn = {question.drawn for question in self.desk.pool.questions}
        return ["drawings" if is_drawn else "texts" for is_drawn in sorted(drawn)]

    def train_if_due(self, dimension: str) -> None:
        """Begin a round if the ratings have grown enough since the last, and no other is under way."""
        with self._lock:
            for medium in self.media:
                entries = self._ratings(dimension, medium)
                if not self._is_busy() and not _wanted(entries, self._rounds(dimension, medium)):
                    self._begin(entries)

    def train(self, dimension: str, medium: Medium) -> Job:
        """Begin a round with all ratings so far."""
        with self._lock:
            if self._is_busy():
                raise InputError("A model is being trained on this run's ratings. Wait until it is done.")
            if job := self._begin(self._ratings(dimension, medium)):
                return job
        raise InputError(
            f"A model needs about {_FIRST_ROUND} rated ideas whose ratings differ, by one rater or by raters who "
            "share some ideas. Rate more."
        )

    def trained(self) -> list[Round]:
        """Return the newest round with a model, for each dimension and medium that has one."""
        every = (self._rounds(name, medium) for name in self.desk.pool.dimensions for medium in self.media)
        return [newest for found in every if (newest := _newest(found))]

    def describe(self, dimension: str) -> dict[str, Any]:
        """Return the raters' counts and the models' figures. Nothing in it tells which idea is held out."""
        entries = counting(self.desk.standing(dimension), self.desk.pool)
        raters = Counter(entry.rater for entry in entries)
        codes = {code: number for number, code in enumerate(dict.fromkeys(e.idea.code for e in entries))}
        between = None
        if len(entries) - len(codes) >= _FEWEST_COMPARED:
            names = list(raters)
            columns = zip(
                *((codes[e.idea.code], names.index(e.rater), e.rating) for e in entries), strict=True
            )
            between = human_agreement(*columns)
        return {
            "raters": [{"name": name, "ratings": count} for name, count in raters.most_common()],
            "between_raters": between and {"r": between.r, "ideas": between.ideas},
            "models": [self._model(dimension, medium) for medium in self.media],
            "trained": [{"dimension": own.dimension, "medium": own.medium} for own in self.trained()],
        }

    def _model(self, dimension: str, medium: Medium) -> dict[str, Any]:
        entries = self._ratings(dimension, medium)
        # The jobs are looked at first, so that a job that has ended always comes with its figures.
        jobs = jobs_of(self._workspace).all("train", self._name)
        found = self._rounds(dimension, medium)
        newest, job = _newest(found), None
        if found and found[-1] is not newest:
            job = next((job for job in jobs if job.commands == [found[-1].command(self._name)]), None)
        return {
            "medium": medium,
            "ratings": len(entries),
            "wanted": _wanted(entries, found),
            "can_train": newest.ratings_id != rounds.id_of(entries) if newest else not _wanted(entries, []),
            "newest": newest and newest.model_dump(exclude={"ratings_id"}) | {"outlook": newest.outlook()},
            "curve": [
                {"ratings": own.ratings, **own.agreement.model_dump()} for own in found if own.agreement
            ],
            "job": job and describe_job(self._workspace, job),
        }

    def _ratings(self, dimension: str, medium: Medium) -> list[Entry]:
        entries = counting(self.desk.standing(dimension), self.desk.pool)
        return [entry for entry in entries if rounds.medium_of(entry) == medium]

    def _rounds(self, dimension: str, medium: Medium) -> list[Round]:
        with self._lock:
            return rounds.read_rounds(self._folder, dimension, medium)

    def _is_busy(self) -> bool:
        return any(job.is_active for job in jobs_of(self._workspace).all("train", self._name))

    def _begin(self, entries: list[Entry]) -> Job | None:
        if not entries or not rounds.is_enough(scores := scores_of(entries)):
            return None
        # With the lock held throughout, a `forget` comes either before the check or after all files are written.
        with self._workspace.run(self._name).writing() as run:
            if run.manifest.review.forgotten != self.desk.pool.run.manifest.review.forgotten:
                raise InputError("A student has just been forgotten in this run. Try again.")
            begun = rounds.write_round(self.desk.pool, entries, scores, self.desk.last_number)
        return jobs_of(self._workspace).start("train", [begun.command(self._name)], subject=self._name)


def _newest(found: list[Round]) -> Round | None:
    return next((own for own in reversed(found) if own.agreement), None)


def _wanted(entries: list[Entry], found: list[Round]) -> int:
    """Return how many more ratings the next round waits for."""
    if not found:
        return max(_FIRST_ROUND - len({entry.idea.code for entry in entries}), 0)
    last = found[-1].ratings
    return max(max(round(last * _GROWTH), last + _LEAST_GROWTH) - len(entries), 0)
