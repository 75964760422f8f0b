"""The routes. A replica supplies the work behind them."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, cast

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Security
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ideameter.core.students import Row
from ideameter.core.version import __version__
from ideameter.service import contract, limits
from ideameter.service.backend import Backend, ScoringJob
from ideameter.service.forms import UPLOAD_BODY, Upload, upload_of
from ideameter.web.guard import POLICY, AccessGuard, BodyLimit
from ideameter.web.problems import BusyError, Problem, answer_errors
from ideameter.web.site import add_page


class Replica(Protocol):
    """Says what the routes need of the replica that serves them."""

    backend: Backend

    async def score(self, job: ScoringJob) -> Row | Exception:
        """Return a job's reply, or its fault."""

    async def read(self, upload: Upload) -> tuple[list[Row], list[Row]]:
        """Return an upload's ideas and pages."""

    async def require_reader(self) -> None:
        """Raise unless the reader of scans is warm."""

    def observe(self, route: str, status: int, seconds: float) -> None:
        """Note a finished request for the metrics."""

    async def metrics(self) -> str:
        """Return the Prometheus metrics of all replicas."""


@dataclass
class Queue:
    """Refuses work at once where too much is waiting. An idle replica takes any request."""

    limit: int
    waiting: int = 0

    @contextmanager
    def place(self, weight: int = 1) -> Iterator[None]:
        """Hold a place in the queue, or raise `BusyError` where it is full."""
        if self.waiting and self.waiting + weight > self.limit:
            raise BusyError
        self.waiting += weight
        try:
            yield
        finally:
            self.waiting -= weight


_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body cannot be parsed.",
        401: "The API key is missing or wrong.",
        403: "The request came from another web page.",
        404: "The service was started without what this route needs.",
        408: "The body came too slowly.",
        413: "The body is too large.",
        422: "The request is at fault.",
        503: "Busy. Retry-After says when to try again.",
    }.items()
}
_KEY = HTTPBearer(auto_error=False, description="Needed where the service was started with an API key.")
_ROUTES = ("/v1/score", "/v1/sheets", "/v1/predict", "/v1/items")

routes, v1 = APIRouter(), APIRouter()


def _typed_answers(kept: Sequence[str]) -> APIRouter:
    """Return the route for typed answers, whose body depends on the columns that the study keeps."""
    router, body_type = APIRouter(), contract.score_request(kept)

    @router.post("/score", response_model=contract.Scores)
    async def score(body: body_type, request: Request) -> JSONResponse:  # type: ignore[valid-type]
        """Score typed answers. For a student's total, send all of that student's answers together."""
        rows = list(map(vars, cast(contract.ScoreRequest, body).responses))
        return JSONResponse(await _scored(request, ScoringJob(rows)))

    return router


@v1.post("/sheets", response_model=contract.SheetScores, openapi_extra={"requestBody": UPLOAD_BODY})
async def sheets(owner: Annotated[contract.SheetOwner, Query()], request: Request) -> JSONResponse:
    """Read and score an image or PDF. A page's code names its student and item; otherwise the parameters do."""
    replica: Replica = request.app.state.replica
    if not replica.backend.settings.reads_sheets:
        raise HTTPException(404, "This service reads no sheets. Start it with --sheets.")
    given = vars(owner)
    if not owner.item and len(items := {offered.item for offered in replica.backend.offer.items}) == 1:
        given = given | {"only_item": items.pop()}
    with request.app.state.files.place():
        ideas, pages = await replica.read(await upload_of(request, given))
    return JSONResponse(await _scored(request, ScoringJob(ideas, from_paper=True)) | {"pages": pages})


@v1.post("/predict", response_model=contract.Predictions)
async def predict(body: contract.PredictRequest, request: Request) -> JSONResponse:
    """Predict the probability of high creativity from questionnaire rows, for research and never for selection."""
    backend = request.app.state.replica.backend
    if not backend.predictor:
        raise HTTPException(
            404, "This service has no predictor. Give one from `ideameter predict fit` as --model."
        )
    with request.app.state.text.place(limits.IDEA_OVERHEAD * len(body.rows)):
        return JSONResponse(await asyncio.to_thread(backend.predict, body.rows))


@v1.get("/items")
async def items(request: Request) -> contract.Offer:
    """List what can be scored."""
    offer: contract.Offer = request.app.state.replica.backend.offer
    return offer


@routes.get("/healthz")
async def health() -> dict[str, str]:
    """A scoring replica answers only once its models are warm."""
    return {"status": "ok"}


@routes.get("/readyz", responses=_ERRORS)
async def readiness(request: Request) -> dict[str, str]:
    """The reader of scans is warm too."""
    await request.app.state.replica.require_reader()
    return {"status": "ok"}


@routes.get("/metrics", response_class=PlainTextResponse, responses=_ERRORS, dependencies=[Depends(_KEY)])
async def metrics(request: Request) -> str:
    """Return the Prometheus metrics of all replicas."""
    replica: Replica = request.app.state.replica
    return await replica.metrics()


async def _scored(request: Request, job: ScoringJob) -> Row:
    with request.app.state.text.place(job.weight):
        outcome: Row | Exception = await request.app.state.replica.score(job)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@dataclass(frozen=True)
class _Observed:
    app: ASGIApp
    replica: Replica

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, path = time.perf_counter(), scope.get("path", "")

        async def observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                if path in _ROUTES:
                    self.replica.observe(path, message["status"], time.perf_counter() - began)
                elif path == "/docs":
                    # Swagger UI starts from an inline script, and shows nobody's text.
                    policy = POLICY.replace("-src 'self'", "-src 'self' 'unsafe-inline'", 2)
                    name = b"content-security-policy"
                    others = [header for header in message["headers"] if header[0] != name]
                    message["headers"] = [*others, (name, policy.encode())]
            await send(message)

        await self.app(scope, receive, observed)


def make_api(kept: Sequence[str] = ()) -> FastAPI:
    """Return the routes alone, which are enough for the contract. `kept` names further columns of a response."""
    app = FastAPIOffline(title="ideameter", version=__version__, redoc_url=None, redirect_slashes=False)
    for router in (_typed_answers(kept), v1):
        app.include_router(router, prefix="/v1", responses=_ERRORS, dependencies=[Security(_KEY)])
    app.include_router(routes)
    add_page(app, "ideameter.service")
    answer_errors(app)
    return app


def make_app(replica: Replica) -> FastAPI:
    """Return the routes with their guards, queues and metrics."""
    app = make_api(replica.backend.settings.kept)
    app.state.replica = replica
    app.state.text, app.state.files = Queue(limits.WAITING_CHARACTERS), Queue(limits.WAITING_FILES)
    app.add_middleware(BodyLimit, limits.body_bytes)
    remedy = "Send it as `Authorization: Bearer KEY`."
    app.add_middleware(AccessGuard, replica.backend.settings.key_hash, ("/v1/", "/metrics"), remedy)
    app.add_middleware(_Observed, replica)
    return app
