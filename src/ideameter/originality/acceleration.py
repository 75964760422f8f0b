"""Trying each speed-up on the validation ideas, and keeping the fastest that holds the accuracy."""

import logging
import time
from typing import NamedTuple

import pyarrow as pa
import safetensors.numpy

from ideameter.originality import metrics
from ideameter.originality.card import ModelCard, Speedup, SpeedupName
from ideameter.originality.distilling import Trainer, write_student
from ideameter.originality.fitting import Job
from ideameter.originality.metrics import Floats
from ideameter.originality.scorer import BALANCES_FILE, RatedScorer
from ideameter.records.storage import Location

log = logging.getLogger(__name__)


class Bar(NamedTuple):
    #: The most validation r that may be lost.
    loss: float
    #: The least r with the unaccelerated model. On few ideas, a poor copy may pass the other bar by chance.
    agreement: float


BARS = {"int8": Bar(0.005, 0.99), "student": Bar(0.01, 0.93)}


def accelerate(job: Job, card: ModelCard, folder: Location, train: Trainer) -> tuple[ModelCard, Location]:
    """From the unaccelerated model in `folder` to the one that is kept, and its folder."""
    rounded = card.recipe.in_int8() if job.acceleration.int8 else card.recipe
    if rounded == card.recipe and not job.acceleration.student:
        return card, folder
    log.info("Trying speed-ups on the validation ideas")
    best = RatedScorer(folder, card)
    trial = _Trial(job.examples.validation, best)
    if rounded != card.recipe:
        quick = RatedScorer(folder, card.model_copy(update={"recipe": rounded}), balances={})
        balances = quick.calibrate()
        if trial.holds("int8", quick):
            (folder / BALANCES_FILE).write_bytes(safetensors.numpy.save(balances))
            best = quick
        del quick
    if job.acceleration.student:
        own = folder / "student"
        student = RatedScorer(own, write_student(job, best, train, own, own / "work"))
        if trial.holds("student", student):
            best, folder = student, own
    return best.card.model_copy(update={"speedups": trial.results}), folder


class _Trial:
    def __init__(self, validation: pa.Table, reference: RatedScorer) -> None:
        self._validation, self.results = validation, list[Speedup]()
        self._reference: Floats | None = None
        self._measure("float32", reference).kept = True

    def holds(self, name: SpeedupName, scorer: RatedScorer) -> bool:
        found, bar = self._measure(name, scorer), BARS[name]
        loss = (self.results[0].validation_r or 0) - (found.validation_r or 0)
        if loss > bar.loss or (found.agreement or 0) < bar.agreement:
            return False
        for result in self.results:
            result.kept = result is found
        return True

    def _measure(self, name: SpeedupName, scorer: RatedScorer) -> Speedup:
        start = time.perf_counter()
        predictions = scorer.predict(self._validation)["rated_originality"].to_numpy()
        rate = len(predictions) / (time.perf_counter() - start)
        if self._reference is None:
            self._reference = predictions
        found = Speedup(
            name=name,
            validation_r=metrics.pearson_r(predictions, self._validation["score"].to_numpy()),
            agreement=metrics.pearson_r(predictions, self._reference),
            ideas_per_second=round(rate, 1),
        )
        log.info("%s: r = %.3f, %.0f ideas a second", name, found.validation_r or 0, rate)
        self.results.append(found)
        return found
