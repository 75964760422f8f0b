"""What an area's routes are built from.

An area is a module or package that `server.AREAS` names. It has `routes = APIRouter(prefix="/api/...")`, and may
have `start(workspace)`, which is called as the app starts. Its routes are plain `def`, so that none keeps another
waiting, and import whatever is slow to load only when called. An `InputError` reaches the page as its message.

    @routes.get("/workbook")
    def workbook(opened: TheRun) -> Response:  # the query's `run` names it
        return send_file(opened.file("scores.xlsx"))

A body holds at most 8 MiB, but that of a PUT has no limit and is read from `request.stream()`.
"""

import mimetypes
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from ideameter.app.open_run import OpenRun
from ideameter.app.workspace import Workspace
from ideameter.core.storage import StoragePath

#: A report has its styles and pictures inline, runs no script, and may be framed by the app alone.
_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; sandbox allow-same-origin allow-modals"
)
_CHUNK_BYTES = 2**20


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


TheWorkspace = Annotated[Workspace, Depends(_workspace)]


def _run(workspace: TheWorkspace, run: str = "") -> OpenRun:
    return workspace.run(run)


TheRun = Annotated[OpenRun, Depends(_run)]


def send_file(file: StoragePath | Path) -> Response:
    """Return a file as a download."""
    media_type = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    return _streamed(file, media_type, attachment(file.name))


def send_report(file: StoragePath | Path) -> Response:
    """Return a report, to be shown in a frame or a tab whose address comes from the kit's `ticket`."""
    return _streamed(file, "text/html", {"Content-Security-Policy": _REPORT_POLICY})


def attachment(name: str) -> dict[str, str]:
    """Return the header that makes a response a download of this name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}


def _streamed(place: StoragePath | Path, media_type: str, headers: dict[str, str]) -> Response:
    file = StoragePath.of(place)
    if not file.exists() or file.is_folder():
        raise HTTPException(404, f"There is no file {file.name}. It may have been moved or deleted.")

    def chunks() -> Iterator[bytes]:
        with file.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk

    return StreamingResponse(chunks(), 200, headers | {"Content-Length": str(file.size())}, media_type)
