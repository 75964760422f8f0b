"""Middleware for Serve's proxy, which buffers bodies without limit and refuses in plain text."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ideameter.service import limits
from ideameter.web.guard import BodyLimit
from ideameter.web.problems import BusyError, problem_of

#: For the Serve controller, whose proxies inherit it.
ENVIRONMENT = {
    "RAY_SERVE_HTTP_PROXY_CALLBACK_IMPORT_PATH": f"{__name__}.middleware",
    # HAProxy would listen on every interface.
    "RAY_SERVE_ENABLE_HA_PROXY": "0",
}
#: For all open requests together. Each counts as its body and a little more.
_MOST_BYTES, _REQUEST_BYTES = 2**28, 2**18


def middleware() -> list[Middleware]:
    return [Middleware(BodyLimit, limits.body_bytes), Middleware(_Busy)]


@dataclass
class _Busy:
    """A full queue, a lost replica and an application that is still starting all become one JSON 503."""

    app: ASGIApp
    held: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith("/-/"):
            return await self.app(scope, receive, send)
        passed = False

        async def unless_refused(message: Message) -> None:
            nonlocal passed
            if message["type"] == "http.response.start":
                kind = dict(message["headers"]).get(b"content-type", b"")
                passed = message["status"] < 400 or not kind.startswith(b"text/plain")
            if passed:
                await send(message)

        limit, headers = limits.body_bytes(scope["path"]), Headers(scope=scope)
        stated = limit if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        size = _REQUEST_BYTES + min(stated, limit)
        self.held += size
        try:
            if self.held <= _MOST_BYTES:
                await self.app(scope, receive, unless_refused)
        finally:
            self.held -= size
        return None if passed else await problem_of(BusyError())(scope, receive, send)
