"""The only place that starts or joins Ray.

A plain `ray.init()` listens on the LAN and asks cloud metadata addresses who hosts it. The Ray started here
stays on loopback, contacts nobody, and leaves no files behind.
"""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.state import state
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from ideameter.encoders.hardware import torch_is_built_for_gpus
from ideameter.records.errors import InputError, RunError

log = logging.getLogger(__name__)

# Stages pass file names, not data, so the object store needs far less than Ray's 30% of memory.
_OBJECT_STORE_BYTES = 512 * 2**20
# Ray's socket paths add about 70 characters to this folder's, and Unix allows 103.
_LONGEST_TEMP_ROOT = 15

# Ray's core prints an alarming, harmless "error" for each actor pool. Real faults arrive as exceptions.
_LOG_LEVEL = "RAY_BACKEND_LOG_LEVEL"

_PRIVATE_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": None,
    _LOG_LEVEL: "fatal",
    # Workers started ahead of time would have the private home, so no task could use them.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}


@dataclass(frozen=True)
class Resources:
    cpus: int
    gpus: int
    #: Bytes.
    memory: int


def cluster_resources(*, fully_grown: bool = False) -> Resources:
    """What the cluster has now, or may have once its autoscaler has added every node that it may.

    Pools are sized from this, so that they never starve each other.
    """
    workers = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    found = {name: sum(own.get(name, 0) for own in workers) for name in ("CPU", "GPU", "memory")}
    if fully_grown:
        most = state.get_max_resources_from_cluster_config() or {}
        # Ray knows the memory of nodes only once they run.
        growth = max(1, most.get("CPU", 0) / max(found["CPU"], 1))
        found = {name: max(growth * amount, most.get(name, 0)) for name, amount in found.items()}
    return Resources(
        cpus=max(1, int(found.get("CPU", 0))),
        gpus=int(found.get("GPU", 0)),
        memory=int(found.get("memory", 0)),
    )


@contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Use the Ray that is already connected, or join `address`, or start a private one for the block."""
    if ray.is_initialized():
        yield
        return
    address = address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        # Under `uv run`, Ray would upload the working folder, students' files included.
        stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        if address and address != "local":
            _join(address, stack)
        else:
            _start(stack)
        yield


def _join(address: str, stack: ExitStack) -> None:
    stack.enter_context(_environment({_LOG_LEVEL: os.environ.get(_LOG_LEVEL, "fatal")}))
    stack.callback(ray.shutdown)
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, ray.exceptions.AuthenticationError) as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address} ({error}). Check --address, RAY_ADDRESS and the "
            "cluster's token, or give no address to run on this machine."
        ) from error
    # A head that runs no tasks may be ready before its workers, whose kind decides how pools are made.
    if not ray.cluster_resources().get("CPU"):
        log.info("Waiting for the cluster's first worker")
        ray.get(ray.remote(num_cpus=1)(lambda: None).remote())


def _start(stack: ExitStack) -> None:
    root = "/tmp" if os.name == "posix" and len(tempfile.gettempdir()) > _LONGEST_TEMP_ROOT else None
    private = Path(
        stack.enter_context(tempfile.TemporaryDirectory("", "im-", root, ignore_cleanup_errors=True))
    )
    # Ray skips its metadata requests only where its home holds a cluster file.
    (private / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    (private / "token").write_text(secrets.token_hex(32))

    stack.callback(AuthenticationTokenLoader.instance().reset_cache)
    stack.enter_context(_environment({**_PRIVATE_SETTINGS, "RAY_AUTH_TOKEN_PATH": str(private / "token")}))
    AuthenticationTokenLoader.instance().reset_cache()
    # Ray reads this switch when it is imported, which the caller may already have done.
    stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
    stack.callback(ray.shutdown, wait_for_processes=True)

    homes = ("HOME", "USERPROFILE") if os.name == "nt" else ("HOME",)
    # Workers need the real home, for the model cache and storage credentials.
    real_home = dict.fromkeys(homes, str(Path.home()))
    private_home = {**dict.fromkeys(homes, str(private)), "PYTHONUSERBASE": site.getuserbase()}
    with _environment(private_home), _named_timeout():
        ray.init(
            address="local",
            num_cpus=_pinned_cpus(),
            # Ray counts GPUs without asking torch.
            num_gpus=None if torch_is_built_for_gpus() else 0,
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"env_vars": real_home},
            _temp_dir=str(private),
        )


@contextmanager
def _named_timeout() -> Iterator[None]:
    """Ray waits a fixed 30 seconds for its node, and then raises a bare `Exception`."""
    try:
        yield
    except Exception as error:
        if "timed out during startup" not in str(error):
            raise
        raise RunError("Ray did not start in time, since the machine is too busy.") from error


def _pinned_cpus() -> int | None:
    """The cores that `taskset` or a batch scheduler allows. Ray itself only sees container limits."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return allowed if allowed != os.cpu_count() else None


@contextmanager
def _environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in changes}
    apply(changes)
    try:
        yield
    finally:
        apply(before)
