"""What this process may compute on. Asking loads no torch, unless there may be a GPU."""

import ctypes
import logging
import os
import runpy
import sys
import warnings
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

log = logging.getLogger(__name__)

#: A warning that takes the machine and the problem.
UNUSABLE_GPU = (
    "Note: torch cannot use a GPU of %s (%s), so the CPU does the work. Update the driver, install a torch that "
    "is built for this GPU, or leave the GPU out of CUDA_VISIBLE_DEVICES."
)
#: What NVIDIA's driver, AMD's, and Windows' Linux subsystem provide.
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def usable_cores() -> int:
    """Return how many cores this process may use.

    Ray tells its workers their share through this variable, as batch schedulers do.
    """
    from joblib import cpu_count

    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else int(cpu_count())


def use_threads(count: int) -> None:
    """Use so many threads for the rest of this process, or one for each core where that is fewer."""
    from joblib import cpu_count
    from threadpoolctl import threadpool_limits

    count = min(count, cpu_count())
    os.environ.update(OMP_NUM_THREADS=str(count), MKL_NUM_THREADS=str(count), TOKENIZERS_PARALLELISM="false")
    threadpool_limits(count)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)


def release_memory() -> None:
    """Give freed memory back to the system. After large batches, glibc would keep hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def torch_is_built_for_gpus() -> bool:
    """Tell from torch's version file whether it supports GPUs, without the seconds of importing it."""
    build = runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))
    return bool(build["cuda"] or build["hip"])


@cache
def has_gpu() -> bool:
    """Return whether this process can compute on a GPU, and warn once of a GPU that it cannot use."""
    has_driver = os.name != "posix" or any(Path(device).exists() for device in _GPU_DEVICES)
    if not has_driver or os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not torch_is_built_for_gpus():
        return False
    import torch

    if not torch.cuda.device_count():
        return False
    if problem := gpu_problem():
        log.warning(UNUSABLE_GPU, "this machine", problem)
    return not problem


def gpu_problem(*, every_gpu: bool = False) -> str | None:
    """Return why torch fails on the current GPU, or on one of all that are visible. None means that it works.

    Only computing tells: torch calls a GPU available for which it has no kernels.
    """
    import torch

    others = range(1, torch.cuda.device_count()) if every_gpu else ()
    try:
        with warnings.catch_warnings(action="ignore"):
            for device in ("cuda", *(f"cuda:{index}" for index in others)):
                ones = torch.ones(8, 8, device=device)
                (ones @ ones).sum().item()
    except Exception as error:  # Old drivers, missing kernels and builds for the CPU raise unrelated errors.
        return str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
    return None
