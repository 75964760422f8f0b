"""Ray workers that are forks of one process, which has done their slow imports.

Each of the suite's many workers would otherwise spend from two to ten seconds on the same imports. Ray runs this
file in place of its `setup_worker.py`, and it asks that process for a fork. tests/test_installed.py, and the head
and the last node in tests/cluster, start their workers as users do.
"""

import json
import os
import socket
import sys
from contextlib import contextmanager

_SOCKET, _MODULES = "IDEAMETER_TEST_FORKS", "IDEAMETER_TEST_IMPORTS"
#: No module of these two lists may start a thread, or read a variable that differs between workers, on import.
FOR_SCORING = (
    "ray.data",
    "scipy.stats",
    "sklearn.cluster",
    "ideameter.encoders.int8.cpu",
    "ideameter.pipeline.runner",
    "ideameter.ray_backend.executor",
)
_FOR_TRAINING = (
    "ray.train.torch",
    "ray.tune",
    "torch._dynamo",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.bert.modeling_bert",
    "ideameter.models.originality.assembly",
)
_STREAMS = [0, 1, 2]
#: Ray sets this for each task, which is too late for libraries that are loaded.
_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


@contextmanager
def forked_workers(session, modules=(*FOR_SCORING, *_FOR_TRAINING)):
    """Enter a Ray `session`. A node that starts in it, or in the block, forks its workers."""
    import subprocess
    from unittest.mock import patch

    from ray._private import ray_constants

    from ideameter.core.environment import environment
    from ideameter.jobs.scratch import scratch_folder

    with (
        scratch_folder(longest=80) as folder,
        socket.create_server(str(folder / "forks"), family=socket.AF_UNIX) as requests,
        environment({_SOCKET: str(folder / "forks")}),
        patch.object(ray_constants, "SETUP_WORKER_FILENAME", __file__),
        session,
        # Only now does the environment hold the settings that Ray reads when it is imported.
        subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=requests,
            env=os.environ | _ONE_THREAD | {_MODULES: " ".join(modules)},
        ) as parent,
    ):
        try:
            yield
        finally:
            parent.kill()


def _ask_for_a_fork():
    """Hand over this process's arguments, environment and streams, and live as long as the fork does."""
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(os.environ[_SOCKET])
        socket.send_fds(line, [b"."], _STREAMS)
        line.sendall(json.dumps([sys.argv[1:], dict(os.environ)]).encode() + b"\n")
        line.recv(1)


def _serve_forks():
    """Fork for each request on the socket that is standard input, until the tests' process has gone."""
    import gc
    import importlib
    import select
    import signal

    gc.disable()
    before = dict(os.environ)
    for module in os.environ[_MODULES].split():
        importlib.import_module(module)
    # Such as the one that turns ONNX Runtime's telemetry off.
    set_by_imports = dict(os.environ.items() - before.items())
    # numba does this before it runs its first function.
    from numba.core.registry import cpu_target

    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000)  # As in conftest.py.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests, tests = socket.socket(fileno=os.dup(0)), os.getppid()
    while os.getppid() == tests:
        if select.select([requests], [], [], 1)[0]:
            with requests.accept()[0] as line:
                if not os.fork():
                    # Ray ends a worker together with its process group.
                    os.setsid()
                    requests.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    _be_a_worker(line, set_by_imports)
                    return


def _be_a_worker(line, set_by_imports):
    """Do what Ray's `setup_worker.py` does, but in this process."""
    import argparse
    import runpy
    import tempfile

    import numpy as np
    from ray._private.runtime_env.context import RuntimeEnvContext

    for stream, given in zip(_STREAMS, socket.recv_fds(line, 1, len(_STREAMS))[1], strict=True):
        os.dup2(given, stream)
    arguments, environment = json.loads(line.makefile().readline())
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--language")
    parser.add_argument("--serialized-runtime-env-context", dest="context", default="{}")
    setup, sys.argv = parser.parse_known_args(arguments)
    os.environ.clear()
    os.environ.update(set_by_imports | environment | RuntimeEnvContext.deserialize(setup.context).env_vars)
    tempfile.tempdir = None
    # Forks would draw the same numbers, and so hide a missing seed.
    np.random.seed()
    if torch := sys.modules.get("torch"):
        torch.seed()
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _ask_for_a_fork() if sys.argv[1:] else _serve_forks()
