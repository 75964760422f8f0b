"""A run's outputs for people."""

from ideameter.report.pages import render
from ideameter.runs.run import Run


def publish(run: Run) -> None:
    """Write the report into the run's folder."""
    (run.folder / "report.html").write_bytes(render("run.html", manifest=run.manifest).encode())
