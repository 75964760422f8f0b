"""A report for each school. They lie in the folder that `ideameter report` wrote as a job."""

import io
import zipfile
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from ideameter.app.commands import command_lines
from ideameter.app.jobs import describe_job, jobs_of
from ideameter.app.open_run import OpenRun
from ideameter.app.results.derived import REPORTS, command_on, folder_for, unfinished_job
from ideameter.app.routing import TheRun, TheWorkspace, attachment, send_report
from ideameter.app.workspace import Workspace
from ideameter.core.settings.reports import ReportLanguage
from ideameter.core.storage import StoragePath
from ideameter.core.students import Row
from ideameter.report.schools.card import SchoolReports

routes = APIRouter(prefix="/schools")


@routes.get("")
def list_schools(workspace: TheWorkspace, opened: TheRun, language: ReportLanguage | None = None) -> Row:
    """Return the schools that have a report of the run as it stands, in a language or else in their own."""
    output = _output(opened, language)
    card = _card(workspace, output)
    is_current = card is not None and card.review == opened.run.manifest.review
    return {
        "job": unfinished_job(workspace, opened, "report", output),
        "stale": card is not None and not is_current,
        "schools": [{"name": name, "language": card.languages.get(name)} for name in card.folders]
        if card and is_current
        else [],
        "folder": str(workspace.path(output)),
        "lines": command_lines(workspace.root, _command(workspace, opened, language)),
    }


@routes.post("")
def write_reports(workspace: TheWorkspace, opened: TheRun, language: ReportLanguage | None = None) -> Row:
    """Start `ideameter report`, and return its job."""
    workspace.path(_output(opened, language))
    job = jobs_of(workspace).start("report", [_command(workspace, opened, language)], subject=opened.name)
    return describe_job(workspace, job)


@routes.get("/report")
def report(
    workspace: TheWorkspace, opened: TheRun, school: str, language: ReportLanguage | None = None
) -> Response:
    """Show a school's report."""
    return send_report(_folder(workspace, opened, school, language) / "report.html")


@routes.get("/archive")
def archive(
    workspace: TheWorkspace, opened: TheRun, school: str, language: ReportLanguage | None = None
) -> Response:
    """Send all that a school gets, as one ZIP file."""
    folder, content = _folder(workspace, opened, school, language), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in sorted(folder.rglob("*")):
            packed.write(file, file.relative_to(folder.parent))
    return Response(content.getvalue(), 200, attachment(f"{folder.name}.zip"), "application/zip")


def _output(opened: OpenRun, language: str | None) -> str:
    return folder_for(REPORTS, opened, language or "schools")


def _command(workspace: Workspace, opened: OpenRun, language: str | None) -> list[str]:
    options = {"language": language} if language else {}
    return command_on(workspace, opened, "report", options, _output(opened, language))


def _card(workspace: Workspace, output: str) -> SchoolReports | None:
    file = workspace.path(f"{output}/{SchoolReports.file_name}")
    return SchoolReports.load(StoragePath.of(file.parent)) if file.exists() else None


def _folder(workspace: Workspace, opened: OpenRun, school: str, language: str | None) -> Path:
    output = _output(opened, language)
    card = _card(workspace, output)
    if not card or school not in card.folders or card.review != opened.run.manifest.review:
        raise HTTPException(
            404, "This school has no report of the scores as they stand. Write the reports again."
        )
    return workspace.existing(f"{output}/{card.folders[school]}")
