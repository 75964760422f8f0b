"""What this process may compute on. Asking loads no torch, unless there may be a GPU."""

import os
import runpy
import sys
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

#: What NVIDIA's driver, AMD's, and Windows' Linux subsystem provide.
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def usable_cores() -> int:
    """Ray tells its workers their share through this variable, as batch schedulers do."""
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


def torch_is_built_for_gpus() -> bool:
    """Its version file tells, without the seconds of importing it."""
    build = runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))
    return bool(build["cuda"] or build["hip"])


@cache
def has_gpu() -> bool:
    has_driver = os.name != "posix" or any(Path(device).exists() for device in _GPU_DEVICES)
    if not has_driver or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return False
    import torch

    return torch.cuda.is_available()
