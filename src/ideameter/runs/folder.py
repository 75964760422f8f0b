"""Whose a run folder is, and which of its jobs are finished."""

from ideameter.records.errors import InputError
from ideameter.records.manifest import UNFINISHED, Manifest
from ideameter.records.storage import Location
from ideameter.runs.run import PAGE_FAULTS, Run
from ideameter.scoring.norming import Tally, tally_from_json
from ideameter.tables.files import READING_CARD

#: What the run read from its scans, and the pictures of pages that were read elsewhere.
SHEETS, IMAGES = "sheets", "images"
_STAGES = "stages"
#: The one stage that outlives the run, so that nothing later has to encode again.
_KEPT_STAGE = "encode"


def part_name(shard: int) -> str:
    return f"part-{shard:05d}.parquet"


class RunFolder:
    def __init__(self, folder: Location, run_id: str) -> None:
        self.folder = folder
        self.run_id = run_id

    def stage(self, name: str) -> Location:
        return self.folder / _STAGES / name

    def finished_run(self) -> Run | None:
        """This very run, if it is finished here. A folder that holds anything else is refused."""
        remedy = "Choose another folder after -o, or delete this one."
        if self.folder.exists() and not self.folder.is_folder():
            raise InputError(f"{self.folder}: this is a file, and a run needs a folder. Choose another name.")
        if (self.folder / UNFINISHED).exists():
            if self._read(self.folder / UNFINISHED) is not None:
                return None
            raise InputError(
                f"{self.folder}: it holds an unfinished run of other input or settings. {remedy}"
            )
        if (self.folder / Manifest.file_name).exists():
            run = Run.open(self.folder)
            if run.manifest.run_id == self.run_id:
                return run
            raise InputError(f"{self.folder}: it holds a run of other input or settings. {remedy}")
        # Reading is slow, so it outlasts a fault in the other input. The reader knows whether it is its own.
        has_read = (self.folder / SHEETS / READING_CARD).exists()
        if any(
            file.name != ".DS_Store" and not (has_read and file.path.startswith(f"{self.folder / SHEETS}/"))
            for file in self.folder.files()
        ):
            raise InputError(f"{self.folder}: it holds other files. Choose a new or empty folder after -o.")
        return None

    def begin(self) -> None:
        note = "This run is not finished. Repeat its command to continue it."
        (self.folder / UNFINISHED).write_json({"run_id": self.run_id, "note": note})

    def finish(self, manifest: Manifest) -> None:
        manifest.save(self.folder)
        (self.folder / UNFINISHED).delete()
        for name in {
            file.path.removeprefix(self.stage("").path).split("/")[0] for file in self.stage("").files()
        }:
            if name != _KEPT_STAGE:
                self.stage(name).delete()

    def abandon(self) -> None:
        """Remove a run that failed while reading, so that the corrected input can use the folder."""
        for name in (_STAGES, IMAGES, PAGE_FAULTS, UNFINISHED):
            (self.folder / name).delete()
        if not (self.folder / SHEETS / READING_CARD).exists():
            (self.folder / SHEETS).delete()

    def result(self, stage: str, job: int) -> Tally | None:
        """What a finished job counted, or None if it has yet to run."""
        marker = self._read(self._marker(stage, job))
        return None if marker is None else tally_from_json(marker["tally"])

    def mark(self, stage: str, job: int, tally: Tally) -> None:
        self._marker(stage, job).write_json(
            {"run_id": self.run_id, "tally": list(tally.items())}, indent=None
        )

    def _marker(self, stage: str, job: int) -> Location:
        return self.stage("markers") / f"{stage}-{job:05d}.json"

    def _read(self, file: Location) -> dict | None:
        """The content of a marker of this run; None where it is absent, half written or another run's."""
        try:
            content = file.read_json()
        except (FileNotFoundError, ValueError):
            return None
        return content if content.get("run_id") == self.run_id else None
