"""Running a stage's jobs on Ray Data."""

import json
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray.data import ActorPoolStrategy, DataContext

from ideameter.engine.runtime import cluster_resources
from ideameter.records.errors import InputError
from ideameter.runs.counting import Step
from ideameter.scoring.norming import Tally, tally_from_json

# Ray Data would otherwise retry for ever a job that crashes its worker.
_RETRIES = 3


def on_ray_data(
    step: Step, jobs: Sequence[int], *, model_bytes: int, use_gpus: bool = True, retries: int = _RETRIES
) -> Iterator[Tally]:
    """Stream job numbers through tasks or, for a step that loads models, through a pool of actors."""
    with quiet_data():
        numbers = ray.data.from_items([{"job": job} for job in jobs], override_num_blocks=len(jobs))
        if model_bytes:
            pool = _pool(len(jobs), model_bytes, use_gpus=use_gpus)
            results = numbers.map(_Actor, fn_constructor_args=[step], max_task_retries=retries, **pool)
        else:
            results = numbers.map(_run, fn_args=[step], num_cpus=1, max_retries=retries)
        problems = []
        for result in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for row in result.to_pylist():
                if row["problem"]:
                    problems.append(row["problem"])
                else:
                    yield tally_from_json(json.loads(row["tally"]))
    # Raised once no job is still writing, and the same one whichever job ended first.
    if problems:
        raise InputError(min(problems))


def _run(row: dict[str, Any], step: Step) -> dict[str, str]:
    """A user's mistake travels as data: raised here, Ray would print it with a traceback."""
    try:
        return {"tally": json.dumps(list(step(int(row["job"])).items())), "problem": ""}
    except InputError as error:
        return {"tally": "", "problem": str(error)}


class _Actor:
    def __init__(self, step: Step) -> None:
        import torch

        # One thread in each of many actors is faster than many threads in one.
        torch.set_num_threads(1)
        self._step = step

    def __call__(self, row: dict[str, Any]) -> dict[str, str]:
        return _run(row, self._step)


def _pool(jobs: int, model_bytes: int, *, use_gpus: bool) -> dict[str, Any]:
    """An actor for each GPU or, without GPUs, for each core that has the memory for a model."""
    resources = cluster_resources()
    gpus = resources.gpus if use_gpus else 0
    size = max(1, min(jobs, gpus or resources.memory // model_bytes, resources.cpus))
    return {
        # Starting from one actor lets a busy shared cluster begin with what is free.
        "compute": ActorPoolStrategy(min_size=1, initial_size=size, max_size=size),
        "num_cpus": 1,
        "num_gpus": 1 if gpus else 0,
    }


@contextmanager
def quiet_data() -> Iterator[None]:
    """The run shows its own progress. The caller's Ray Data settings come back afterwards."""
    context = DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with DataContext.current(context), warnings.catch_warnings():
            # This Ray offers no other way to bound retries.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            yield
    finally:
        logger.setLevel(level)
