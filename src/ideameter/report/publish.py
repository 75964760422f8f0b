"""A run's outputs for people."""

from ideameter.report.run_report import write_report
from ideameter.report.workbook import write_scores
from ideameter.runs.run import Run


def publish(run: Run) -> None:
    """Write `scores.xlsx`, `report.html` and `tables/` into the run's folder."""
    write_scores(run)
    write_report(run)
