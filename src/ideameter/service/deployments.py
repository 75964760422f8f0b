"""The Serve application: scoring behind the routes, OCR apart from it, and one place for metrics."""

import asyncio
import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from fastapi import FastAPI
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from pydantic import BaseModel, ConfigDict
from ray import serve
from ray.exceptions import RayActorError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from ideameter.core.errors import InputError
from ideameter.core.students import Row
from ideameter.encoders.hardware import use_threads
from ideameter.service.backend import Backend, ScoringJob
from ideameter.service.forms import Upload
from ideameter.service.replica_port import listen_at_node_address
from ideameter.service.routes import make_app
from ideameter.service.settings import Settings, key_hash, make_settings
from ideameter.web.problems import BusyError

_BATCH = 32
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
#: How often a replica reports its requests to the meter, and how many it holds while the meter does not answer.
_REPORT_SECONDS, _MOST_UNREPORTED = 5, 10_000
_COMMON: dict[str, Any] = {
    # New replicas are warm before old ones stop, and old ones finish their requests.
    "max_surge_percent": 100,
    "graceful_shutdown_timeout_s": 120,
    "logging_config": {"enable_access_log": False},
}
_UNAVAILABLE = (RayServeException, RayActorError)

Observation = tuple[str, int, float]


@serve.ingress()
class Scorer:
    """Serves the routes beside the models, which spares each request a hop."""

    def __init__(self, settings: Settings, reader: DeploymentHandle | None, meter: DeploymentHandle) -> None:
        listen_at_node_address()
        use_threads(1)
        self.backend = Backend(settings)
        self._reader, self._meter = reader, meter
        self._has_reader = False
        self._observed = deque[Observation](maxlen=_MOST_UNREPORTED)
        self._reporting: asyncio.Task | None = None
        self._meter_turn = asyncio.Lock()

    def __serve_build_asgi_app__(self) -> FastAPI:
        return make_app(self)

    @serve.batch(max_batch_size=_BATCH, batch_wait_timeout_s=0)
    async def score(self, jobs: list[ScoringJob]) -> list[Row | Exception]:
        """Score a batch, which is whatever arrived while the last one ran."""
        return await asyncio.to_thread(self.backend.score, jobs)

    async def read(self, upload: Upload) -> tuple[list[Row], list[Row]]:
        """Have the reader read an upload, and return its ideas and pages."""
        assert self._reader
        try:
            outcome: tuple[list[Row], list[Row]] | InputError = await self._reader.remote(upload)
        except _UNAVAILABLE:
            raise BusyError from None
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    async def require_reader(self) -> None:
        """Raise unless the reader has answered once.

        After that, a busy reader must not make typed answers unready.
        """
        if self._reader and not self._has_reader:
            try:
                async with asyncio.timeout(5):
                    self._has_reader = await self._reader.is_warm.remote()
            except (TimeoutError, *_UNAVAILABLE):
                raise BusyError from None

    def observe(self, route: str, status: int, seconds: float) -> None:
        """Note a finished request for the metrics."""
        self._observed.append((route, status, seconds))
        if not self._reporting or self._reporting.done():
            self._reporting = asyncio.create_task(self._report())

    async def metrics(self) -> str:
        """Report this replica's requests, and return the Prometheus metrics of all replicas."""
        # A scrape that overtook a report would lack the requests in it.
        async with self._meter_turn:
            observed = list(self._observed)
            self._observed.clear()
            try:
                return str(await self._meter.remote(observed))
            except _UNAVAILABLE:
                raise BusyError from None

    async def _report(self) -> None:
        while self._observed:
            await asyncio.sleep(_REPORT_SECONDS)
            with suppress(BusyError):
                await self.metrics()


class Reader:
    """Reads uploaded scans, apart from the scorer."""

    def __init__(self, settings: Settings) -> None:
        from ideameter.service.uploads import UploadReader

        listen_at_node_address()
        if hasattr(os, "nice"):
            # Where it shares cores with the scorer, typed answers go first.
            os.nice(10)
        use_threads(1)
        self._reader = UploadReader(settings)
        # A client that leaves frees its place while its page is still read, and PDFium takes one caller at a time.
        self._thread = ThreadPoolExecutor(1)

    async def is_warm(self) -> bool:
        """Answer once the models have loaded, which the constructor waits for."""
        return True

    async def __call__(self, upload: Upload) -> tuple[list[Row], list[Row]] | InputError:
        """A user's mistake travels as data: raised here, Ray would log it."""
        try:
            return await asyncio.wrap_future(self._thread.submit(self._reader.read, upload))
        except InputError as error:
            return error


class Meter:
    """Keeps the metrics of all replicas.

    Replicas share one address, so a scrape would otherwise see one of them at random.
    """

    def __init__(self) -> None:
        listen_at_node_address()
        self._registry = CollectorRegistry()
        self._seconds = Histogram(
            "ideameter_request_seconds",
            "Requests that reached a replica, and their time there.",
            ("route", "status"),
            registry=self._registry,
            buckets=_BUCKETS,
        )

    async def __call__(self, observed: list[Observation]) -> str:
        for route, status, seconds in observed:
            self._seconds.labels(route, status).observe(seconds)
        return generate_latest(self._registry).decode()


def application(
    settings: Settings, scorer: dict[str, Any] | None = None, reader: dict[str, Any] | None = None
) -> serve.Application:
    """Return the Serve application. `scorer` and `reader` are further options for the two deployments."""
    scoring = serve.deployment(Scorer, max_ongoing_requests=_BATCH, max_queued_requests=2 * _BATCH, **_COMMON)
    reading = serve.deployment(Reader, max_ongoing_requests=1, max_queued_requests=8, **_COMMON)
    meter = serve.deployment(Meter, ray_actor_options={"num_cpus": 0}, max_queued_requests=100, **_COMMON)
    read = reading.options(**reader or {}).bind(settings) if settings.reads_sheets else None
    return scoring.options(**scorer or {}).bind(settings, read, meter.bind())


class Arguments(BaseModel):
    """Holds the `args` of a Serve config."""

    model_config = ConfigDict(extra="forbid")

    norms: str | None = None
    models: list[str] = []
    study: str | None = None
    sheets: bool | None = None
    quote_rare_answers: bool = False


def build(arguments: Arguments) -> serve.Application:
    """Build the application for `serve deploy`, whose proxy listens on every interface by default."""
    key = key_hash("when it is deployed from a config file")
    return application(
        make_settings(
            arguments.norms,
            arguments.models,
            arguments.study,
            arguments.sheets,
            key,
            arguments.quote_rare_answers,
        )
    )
