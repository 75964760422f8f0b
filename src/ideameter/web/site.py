"""A page's files, and the port that it listens on."""

import socket
from importlib.resources import files

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

from ideameter.records.errors import InputError


def add_page(app: FastAPI, package: str) -> None:
    """Serve a package's `static/index.html` at `/`, with its other files and the shared ones."""
    page = files(package).joinpath("static/index.html").read_text(encoding="utf-8")
    app.mount("/static", StaticFiles(packages=[(package, "static"), ("ideameter.web", "static")]))

    @app.get("/", include_in_schema=False)
    async def index() -> HTMLResponse:
        return HTMLResponse(page)


def listening(host: str, port: int) -> socket.socket:
    """Port 0 takes a free one."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port} ({error}). Choose another --port.") from error
