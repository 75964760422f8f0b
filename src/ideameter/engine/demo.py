"""The main job on the packaged example."""

from pathlib import Path

from ideameter import example
from ideameter.engine.score import score
from ideameter.records.storage import Place
from ideameter.records.study import StudySource
from ideameter.runs.run import Run


def demo(output: Place = "demo-run", *, study: StudySource = None, address: str | None = None) -> Run:
    """Score the model-written example cohort."""
    folder = Path(example.__file__).parent
    return score(folder / "cohort.csv", output, study=study or folder / "study.yaml", address=address)
