"""Ray nodes and an S3 server on one Linux machine, in a network of their own that has no way out.

It needs root, util-linux and iproute2, and for S3 SeaweedFS's `weed` on the path or in IDEAMETER_WEED.
Models must already be in the Hugging Face cache.
"""

import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from huggingface_hub import constants

ADDRESS, DASHBOARD = "127.0.0.1:6379", "http://127.0.0.1:8265"
S3_PORT, FLAKY_PORT = 8333, 8334
PROJECT = Path(__file__).parents[1]
RAY = str(Path(sys.executable).with_name("ray"))
_TOOLS = (sys.executable, PROJECT / "benchmarks/node_tools.py")
_WAIT_SECONDS = 240


def weed():
    return os.environ.get("IDEAMETER_WEED") or shutil.which("weed")


def can_isolate():
    return bool(shutil.which("unshare") and shutil.which("ip")) and not subprocess.call(
        ["unshare", "--net", "--mount", "true"], stderr=subprocess.DEVNULL
    )


def wait_for(condition, what):
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.05)
    return found


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


class Nodes:
    """Commands run in `desk`, a folder that worker nodes find empty. All see `shared`."""

    def __init__(self, folder):
        self.folder, self.workers, self._processes = Path(folder), [], []
        self.desk, self.shared, home = (self.folder / name for name in ("desk", "shared", "home"))
        for own in (self.desk, self.shared, home):
            own.mkdir(exist_ok=True)
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        (home / "token").write_text(secrets.token_hex(32))
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RAY_", "AWS_", "CUDA_"))
        }
        self.environment = inherited | {
            "HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HF_HOME": constants.HF_HOME,
            "HF_HUB_OFFLINE": "1",
            "PYTHONUNBUFFERED": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN_PATH": str(home / "token"),
            "RAY_enable_worker_prestart": "0",
            "RAY_worker_niceness": "0",
            # The nodes share a few cores, and are slower to answer than machines would be.
            "RAY_agent_register_timeout_ms": "120000",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{FLAKY_PORT}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(8),
        }

    def __enter__(self):
        hold = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
        self._network = psutil.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._network.stdout.readline() == b"up\n"
        return self

    def __exit__(self, *_):
        network = Path(f"/proc/{self._network.pid}/ns/net").readlink()
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if Path(f"/proc/{process.pid}/ns/net").readlink() == network:
                    process.kill()
        for process in (self._network, *self._processes):
            process.wait()
        shutil.rmtree(self._temporary, ignore_errors=True)

    def start(self, *command, cwd=None):
        """Its output goes to the file `log` of what is returned."""
        log = self.folder / f"process-{len(self._processes)}.log"
        with log.open("w") as output:
            process = psutil.Popen(
                ["nsenter", f"--net=/proc/{self._network.pid}/ns/net", *map(str, command)],
                cwd=cwd or self.desk,
                env=self.environment,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._processes.append(process)
        return process

    def run(self, *command):
        process = self.start(*command)
        if process.wait(3 * _WAIT_SECONDS):
            raise RuntimeError(process.log.read_text()[-4000:])
        return process.log.read_text()

    def ideameter(self, *arguments):
        return self.start(sys.executable, "-m", "ideameter", *arguments, "--address", ADDRESS)

    def submit(self, job, *arguments):
        """One of the entry points in jobs/, through `ray job submit`."""
        submit = [RAY, "job", "submit", "--address", DASHBOARD, "--working-dir", PROJECT / "jobs", "--"]
        return self.start(*submit, "python", job, *arguments)

    def start_head(self, *, jobs=False):
        """It runs no tasks, as in cluster.yaml."""
        options = ["--num-cpus=0", f"--include-dashboard={jobs}", f"--object-store-memory={100 * 2**20}"]
        places = [
            "--node-ip-address=127.0.0.1",
            "--dashboard-host=127.0.0.1",
            f"--temp-dir={self._temporary}",
        ]
        self.head = self._node(RAY, "start", "--head", "--block", *options, *places)

    def add_worker(self, *, gpus=0, cpus=1, program=(*_TOOLS, "worker")):
        hiding = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', self.desk]
        self.workers.append(self._node(*hiding, *program, ADDRESS, cpus, gpus))

    def start_s3(self, bucket):
        """It takes its keys from the environment. A proxy before it fails the share that `fail_s3` sets."""
        store = self.folder / "s3"
        store.mkdir()
        self.fail_s3(0)
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=100", "-volume.max=40"]
        self.start(weed(), "server", "-s3", f"-s3.port={S3_PORT}", f"-dir={store}", *options, cwd=store)
        self.run(*_TOOLS, "make", S3_PORT, bucket)
        self.start(*_TOOLS, "proxy", FLAKY_PORT, S3_PORT, self._share)

    def fail_s3(self, share):
        self._share.write_text(str(share))

    def copy(self, source, target):
        self.run(*_TOOLS, "copy", source, target)

    @property
    def _share(self):
        return self.folder / "failing-share"

    @property
    def _temporary(self):
        """Short, since Ray's sockets lie below it."""
        return Path(f"/tmp/im-{self._network.pid}")

    def _node(self, *command):
        node = self.start(*command, cwd=self.shared)
        wait_for(lambda: "Ray runtime started" in node.log.read_text() or node.poll() is not None, "a node")
        if node.poll() is not None:
            raise RuntimeError(node.log.read_text())
        return node
