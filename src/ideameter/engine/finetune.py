"""Fine-tuning on Ray Train."""

import logging
import math
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path
from typing import Any

import ray
import ray.train
import ray.train.torch
import torch
from tqdm.contrib.logging import logging_redirect_tqdm

from ideameter.engine.runtime import cluster_resources, ray_session
from ideameter.originality.card import Epoch
from ideameter.originality.examples import Examples
from ideameter.originality.finetuning import BEST_WEIGHTS, DivergedError, Finetuner
from ideameter.originality.fitting import Finetuned
from ideameter.originality.recipe import Finetuning
from ideameter.records.errors import InputError
from ideameter.records.progress import progress
from ideameter.records.storage import Location

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 2
_EPOCH_LINE = "Epoch %(epoch)d: MSE %(training_mse).3f in training, %(validation_mse).3f on validation"
#: A lost worker or node is replaced this many times, and goes on from the last epoch.
_MOST_FAILURES = 2


class _Trainer(ray.train.torch.TorchTrainer):
    def _register_sigint_handler(self, controller: Any) -> None:
        """Ray's handler would end the caller's process without a word, and outlive the training."""


def finetune(
    settings: Finetuning, examples: Examples, work: Location, workers: int | None, address: str | None
) -> Finetuned:
    """The best epoch's weights. Ray Train resumes from the last checkpoint that it finds in `work`."""
    with ray_session(address):
        scaling = _scaling(workers)
        log.info("Fine-tuning %s, workers: %d", settings.encoder.model, scaling.num_workers)
        trainer = _Trainer(
            _work,
            train_loop_config={
                "settings": settings,
                "examples": ray.put(examples),
                "progress": work / "progress.json",
                "threads": math.ceil(scaling.resources_per_worker["CPU"]),
            },
            scaling_config=scaling,
            run_config=ray.train.RunConfig(
                name="finetuning",
                storage_path=work.path,
                storage_filesystem=work.filesystem,
                checkpoint_config=ray.train.CheckpointConfig(num_to_keep=1),
                failure_config=ray.train.FailureConfig(max_failures=_MOST_FAILURES),
            ),
        )
        steps = math.ceil(len(examples.train) / settings.batch_size) * settings.epochs
        with _showing(work / "progress.json", steps):
            result = trainer.fit()
    if result.checkpoint is None:
        raise InputError(
            f"Fine-tuning diverged in its first epoch at the learning rate {settings.learning_rate:g}. "
            "Lower it, or let `ideameter tune` find one."
        )
    weights = Location(result.checkpoint.filesystem, result.checkpoint.path) / BEST_WEIGHTS
    if not result.metrics["finished"]:
        log.warning(
            "Fine-tuning diverged after epoch %d. The best epoch until then is kept.", result.metrics["epoch"]
        )
    return Finetuned(weights.read_bytes(), [Epoch(**epoch) for epoch in result.metrics["history"]])


def largest_node_cpus() -> float:
    return float(max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]))


def _scaling(workers: int | None) -> ray.train.ScalingConfig:
    found = cluster_resources()
    if workers is not None and (workers < 1 or workers > (found.gpus or 2 * found.cpus)):
        room = f"{found.gpus} GPUs" if found.gpus else f"{found.cpus} CPUs"
        raise InputError(f"{workers} workers do not fit on {room}. Give --workers from 1 to that number.")
    workers = workers or found.gpus or 1
    if found.gpus:
        return ray.train.ScalingConfig(
            num_workers=workers, use_gpu=True, resources_per_worker={"CPU": 1, "GPU": 1}
        )
    nodes = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
    # The most cores each with which all workers find a node.
    shares = [*range(int(largest_node_cpus()), 0, -1), 0.5]
    cpus = next(share for share in shares if sum(own // share for own in nodes) >= workers)
    return ray.train.ScalingConfig(num_workers=workers, resources_per_worker={"CPU": cpus})


def _work(config: dict[str, Any]) -> None:
    """What each worker runs."""
    torch.set_num_threads(config["threads"])
    is_first = ray.train.get_context().get_world_rank() == 0
    tuner = Finetuner(
        config["settings"],
        ray.get(config["examples"]),
        ray.train.torch.get_device(),
        lambda network: ray.train.torch.prepare_model(network, move_to_device=False),
    )
    if checkpoint := ray.train.get_checkpoint():
        with checkpoint.as_directory() as folder:
            tuner.restore(Path(folder))
    told = -math.inf

    def tell(steps: int, *, now: bool = False) -> None:
        nonlocal told
        if is_first and (now or time.monotonic() - told > _PROGRESS_SECONDS):
            told = time.monotonic()
            config["progress"].write_json(
                {"steps": steps, "history": [e.model_dump() for e in tuner.history]}
            )

    # All workers share one gradient, so they diverge together; the best epoch until then stands.
    with suppress(DivergedError):
        for epoch in tuner.epochs(tell):
            with tempfile.TemporaryDirectory() as folder:
                if is_first:
                    tuner.save(Path(folder))
                ray.train.report(
                    {
                        **epoch.model_dump(),
                        "finished": tuner.finished(),
                        "history": [done.model_dump() for done in tuner.history],
                    },
                    checkpoint=ray.train.Checkpoint.from_directory(folder) if is_first else None,
                )
            tell(epoch.epoch * tuner.steps_per_epoch, now=True)


@contextmanager
def _showing(file: Location, steps: int) -> Iterator[None]:
    """Show what the first worker writes to `file`, since its own output does not reach the user."""
    stop = threading.Event()

    def steps_done() -> Iterator[None]:
        done, shown, stopping = 0, 0, False
        while not stopping:
            stopping = stop.wait(_PROGRESS_SECONDS)
            # The file may be absent or half written.
            with suppress(OSError, ValueError):
                told = file.read_json()
                yield from repeat(None, told["steps"] - done)
                for epoch in told["history"][shown:]:
                    log.info(_EPOCH_LINE, epoch)
                done, shown = max(done, told["steps"]), len(told["history"])

    follower = threading.Thread(
        target=deque, args=(progress(steps_done(), "steps", total=steps), 0), daemon=True
    )
    with logging_redirect_tqdm([logging.getLogger("ideameter")]):
        follower.start()
        try:
            yield
        finally:
            stop.set()
            follower.join()
