"""Running a stage's jobs on Ray Data."""

import json
import logging
import os
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray.data import ActorPoolStrategy, DataContext
from ray.exceptions import RayError, RayTaskError

from ideameter.encoders.hardware import use_threads
from ideameter.engine.runtime import cluster_resources
from ideameter.records.errors import InputError, RunError, storage_failure
from ideameter.runs.counting import Step
from ideameter.scoring.norming import Tally, tally_from_json

# Ray Data would otherwise retry for ever a job that crashes its worker.
_RETRIES = 8
#: Seconds before each new try of a job whose storage failed.
_PAUSES = (1, 4)
#: Most of an actor's time goes to its core, so several share a GPU, as far as a small GPU holds their models.
_MOST_ON_GPU, _GPU_BYTES = 4, 14 * 2**30


def on_ray_data(
    step: Step, jobs: Sequence[int], *, model_bytes: int, use_gpus: bool = True, retries: int = _RETRIES
) -> Iterator[Tally]:
    """Stream job numbers through tasks or, for a step that loads models, through a pool of actors."""
    with quiet_data():
        numbers = ray.data.from_items([{"job": job} for job in jobs], override_num_blocks=len(jobs))
        if model_bytes:
            pool = _pool(len(jobs), model_bytes, use_gpus=use_gpus)
            results = numbers.map(
                _Actor,
                fn_constructor_args=[step, use_gpus, _threads(model_bytes)],
                max_task_retries=retries,
                **pool,
            )
        else:
            results = numbers.map(_run, fn_args=[step], num_cpus=1, max_retries=retries)
        problems = []
        for row in _rows(results):
            if row["failure"]:
                raise RunError(row["failure"])
            if row["problem"]:
                problems.append(row["problem"])
            else:
                yield tally_from_json(json.loads(row["tally"]))
    # Raised once no job is still writing, and the same one whichever job ended first.
    if problems:
        raise InputError(min(problems))


def _rows(results: ray.data.Dataset) -> Iterator[dict[str, str]]:
    try:
        for result in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            yield from result.to_pylist()
    except RayTaskError:
        raise
    except RayError as error:
        raise RunError(
            f"Ray lost a job's worker too often ({type(error).__name__}). Check its memory."
        ) from error


def _run(row: dict[str, Any], step: Step) -> dict[str, str]:
    """A user's mistake and a machine's failure travel as data: raised here, Ray would print a traceback."""
    outcome, pauses = dict.fromkeys(("tally", "problem", "failure"), ""), list(_PAUSES)
    while True:
        try:
            return outcome | {"tally": json.dumps(list(step(int(row["job"])).items()))}
        except InputError as error:
            return outcome | {"problem": str(error)}
        except RunError as error:
            return outcome | {"failure": str(error)}
        except OSError as error:
            if not pauses:
                return outcome | {"failure": storage_failure(error)}
            time.sleep(pauses.pop(0))


class _Actor:
    def __init__(self, step: Step, use_gpus: bool, threads: int) -> None:
        if not use_gpus:
            # Ray leaves them in sight of an actor that reserves none.
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        use_threads(threads)
        self._step = step

    def __call__(self, row: dict[str, Any]) -> dict[str, str]:
        return _run(row, self._step)


def _threads(model_bytes: int) -> int:
    """One thread in each of many actors is the fastest, unless the memory holds too few to fill the cores."""
    resources = cluster_resources()
    return max(1, resources.cpus // max(1, resources.memory // model_bytes))


def _pool(jobs: int, model_bytes: int, *, use_gpus: bool) -> dict[str, Any]:
    """A few actors for each GPU or, without GPUs, one for each core that has the memory for the models."""
    now, most = cluster_resources(), cluster_resources(fully_grown=True)
    on_gpu = max(1, min(_MOST_ON_GPU, _GPU_BYTES // model_bytes)) if use_gpus and now.gpus else 0
    first, last = (
        max(1, min(jobs, own.cpus, own.memory // model_bytes, on_gpu * own.gpus or jobs))
        for own in (now, most)
    )
    return {
        # Starting from one actor lets a busy shared cluster begin with what is free. With one job each, none
        # loses a try when another crashes; but Ray grows a pool only where jobs wait in its actors.
        "compute": ActorPoolStrategy(
            min_size=1, initial_size=first, max_size=last, max_tasks_in_flight_per_actor=1 + (last > first)
        ),
        "num_cpus": 1,
        "num_gpus": on_gpu and 100 // on_gpu / 100,
    }


@contextmanager
def quiet_data() -> Iterator[None]:
    """The run shows its own progress. The caller's Ray Data settings come back afterwards."""
    context = DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with DataContext.current(context), warnings.catch_warnings():
            # This Ray offers no other way to bound retries.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            yield
    finally:
        logger.setLevel(level)
