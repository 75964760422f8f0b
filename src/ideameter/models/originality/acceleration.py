"""Trying each speed-up on the validation ideas, and keeping the fastest that holds the accuracy."""

import logging
import time
from typing import NamedTuple

import pyarrow as pa
import safetensors.numpy

from ideameter.core.storage import StoragePath
from ideameter.metrics import agreement as metrics
from ideameter.metrics.agreement import Floats
from ideameter.models.originality.card import OriginalityCard, Speedup, SpeedupName
from ideameter.models.originality.distil.distillation import distil
from ideameter.models.originality.job import OriginalityJob
from ideameter.models.originality.presets import OriginalityRecipe
from ideameter.models.originality.scorer import BALANCES_FILE, RatedScorer
from ideameter.training.kind import Workers

log = logging.getLogger(__name__)


class Bar(NamedTuple):
    """Says how well a speed-up must keep the model's accuracy on the validation ideas."""

    #: The most validation r that may be lost.
    loss: float
    #: The least r with the unaccelerated model. On few ideas, a poor copy may pass the other bar by chance.
    agreement: float


BARS = {"int8": Bar(0.005, 0.99), "student": Bar(0.01, 0.93)}


def accelerate(
    job: OriginalityJob, card: OriginalityCard, folder: StoragePath, workers: Workers
) -> tuple[OriginalityCard, StoragePath]:
    """Try the job's speed-ups on the model in `folder`. Return the card and the folder of the form that is kept."""
    rounded = card.recipe.in_int8() if job.acceleration.int8 else card.recipe
    if rounded == card.recipe and not job.acceleration.distilled:
        return card, folder
    log.info("Trying speed-ups on the validation ideas")
    card, trial = workers.call(_try_int8, card, rounded, folder, job.examples.validation)
    if job.acceleration.distilled:
        place = folder / "distilled"
        distilled = distil(job, card, folder, place, workers)
        holds, trial = workers.call(_try_distilled, trial, distilled, place)
        if holds:
            card, folder = distilled, place
    return card.model_copy(update={"speedups": trial.results}), folder


def _try_int8(
    card: OriginalityCard, rounded: OriginalityRecipe, folder: StoragePath, validation: pa.Table
) -> tuple[OriginalityCard, "_Trial"]:
    """Measure the model as it is and with the recipe `rounded`, and return the card of the better."""
    trial = _Trial(validation, RatedScorer(folder, card))
    if rounded != card.recipe:
        quick = RatedScorer(folder, card.model_copy(update={"recipe": rounded}), smoothing_scales={})
        smoothing_scales = quick.calibrate()
        if trial.holds("int8", quick):
            (folder / BALANCES_FILE).write_bytes(safetensors.numpy.save(smoothing_scales))
            card = quick.card
    return card, trial


def _try_distilled(trial: "_Trial", card: OriginalityCard, folder: StoragePath) -> tuple[bool, "_Trial"]:
    """Return the trial too, since a cluster's worker changes only a copy of it."""
    return trial.holds("student", RatedScorer(folder, card)), trial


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
        predictions = scorer.predict(self._validation)[scorer.columns.rating].to_numpy()
        rate = len(predictions) / (time.perf_counter() - start)
        if self._reference is None:
            self._reference = predictions
        found = Speedup(
            name=name,
            validation_r=metrics.pearson_r(predictions, self._validation["score"].to_numpy()),
            agreement=metrics.pearson_r(predictions, self._reference),
            ideas_per_second=round(rate, 1),
        )
        log.info("%s: r = %.3f, %.0f ideas a second", found.label, found.validation_r or 0, rate)
        self.results.append(found)
        return found
