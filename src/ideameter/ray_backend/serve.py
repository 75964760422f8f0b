"""Starting Ray Serve, and placing the service's replicas on it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ideameter.core.errors import InputError, RunError
from ideameter.service.settings import Settings

APPLICATION = "ideameter"
_MOST_REPLICAS = 4


def deploy(settings: Settings, replicas: int | None) -> None:
    """Start or replace the service's replicas, by default as many as fit, and return once they are warm."""
    from ray import serve

    from ideameter.ray_backend.gpus import workers_per_gpu
    from ideameter.ray_backend.runtime import cluster_resources
    from ideameter.service.deployments import application

    resources, size = cluster_resources(), settings.replica_bytes()
    # Old and new replicas overlap during a change, so each reserves only part of a core or GPU.
    places = resources.gpus * workers_per_gpu(2 * size) or resources.cpus
    fitting = min(places, resources.cpus, resources.memory // (2 * size), _MOST_REPLICAS)
    replicas = replicas or max(1, fitting)
    shares = {
        "num_cpus": round(min(resources.cpus / (4 * replicas), 0.25), 3),
        "num_gpus": round(min(resources.gpus / (2 * replicas + 1), 0.25), 3),
    }
    scorer = {"num_replicas": replicas, "ray_actor_options": shares}
    reader = {"ray_actor_options": {"num_cpus": 0.1}}
    deployments = application(settings, scorer, reader)
    with _named_faults():
        serve.run(deployments, name=APPLICATION, route_prefix="/")


@contextmanager
def proxy(host: str, port: int) -> Iterator[None]:
    """Run Ray Serve for the block, with its HTTP proxy at this address."""
    from ray import serve

    from ideameter.service.front import ENVIRONMENT

    logging.getLogger("ray.serve").setLevel(logging.ERROR)
    # Serve would keep that instance's address, which may be open to all, and stopping would end its applications.
    if serve.status().proxies:
        raise InputError(
            "Ray Serve already runs on this cluster. Add ideameter with `serve deploy`, or stop it."
        )
    try:
        with _named_faults():
            serve.start(
                http_options={"host": host, "port": port, "keep_alive_timeout_s": 90},
                logging_config={"log_level": "WARNING", "enable_access_log": False},
                controller_options={"runtime_env": {"env_vars": ENVIRONMENT}},
            )
        yield
    finally:
        # Also after a failed start, which leaves Serve's controller running.
        serve.shutdown()


@contextmanager
def _named_faults() -> Iterator[None]:
    """Turn the ways in which Serve fails to start into one message each."""
    from ray.exceptions import RayActorError

    try:
        yield
    except (RayActorError, TimeoutError) as error:
        raise RunError(
            "Ray Serve did not start: the machine is too busy or short of memory, or the port is taken. "
            "Close other programs, or choose another --port."
        ) from error
    except RuntimeError as error:
        # Serve's message ends with the replica's traceback, whose last line is the cause.
        cause = str(error).strip().rpartition("\n")[2].rstrip(".")
        raise RunError(f"The service's models did not load ({cause}).") from error
