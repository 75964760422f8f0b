"""Changing a finished run, so that a crash leaves either the old one or a change that can be finished."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ideameter.records.errors import InputError
from ideameter.records.manifest import CHANGING, Manifest
from ideameter.records.storage import Location, Place
from ideameter.review.log import REVIEW
from ideameter.runs.run import Run

LOCK = f"{REVIEW}/lock"
_OBSOLETE = "obsolete.json"


@contextmanager
def held(place: Place) -> Iterator[Run]:
    """The run, which no other command changes during the block."""
    folder = Location.of(place)
    if not folder.is_local:
        raise InputError(f"{folder}: only a run on a local disk can be changed. Copy it to one.")
    Manifest.load(folder)
    lock = FileLock((folder / LOCK).path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder}: another `ideameter review` or `forget` has this run open. Use its page, or stop it first."
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}). Work on a copy.") from error
    try:
        finish(folder)
        yield Run.open(folder)
    finally:
        lock.release()


class Draft:
    """New files wait in `files`, under their paths in the run."""

    def __init__(self, run: Run) -> None:
        finish(run.folder)
        self._folder = run.folder
        self.files, self.work = (run.folder / CHANGING / name for name in ("files", "work"))

    def commit(self, manifest: Manifest, obsolete: Sequence[str] = ()) -> Run:
        (self._folder / CHANGING / _OBSOLETE).write_json(list(obsolete))
        manifest.save(self.work)
        _move(self.work / Manifest.file_name, self._folder / CHANGING / Manifest.file_name)
        finish(self._folder)
        return Run.open(self._folder)


def finish(folder: Location) -> None:
    """Complete a committed change, or drop one that was not. Each step may be repeated."""
    draft = folder / CHANGING
    if (draft / Manifest.file_name).exists():
        from ideameter.report.publish import publish

        # A table without rows has no file, so publishing alone would leave its old one.
        tables = [file for file in (folder / "tables").files() if file.name.endswith(".csv")]
        for file in [*(folder / name for name in (draft / _OBSOLETE).read_json()), *tables]:
            if Location.of(file.path).path.startswith(f"{folder}/") and not file.is_folder():
                file.delete()
        for file in (draft / "files").files():
            _move(file, folder / file.path.removeprefix(f"{draft}/files/"))
        publish(Run(folder, Manifest.load(draft)))
        _move(draft / Manifest.file_name, folder / Manifest.file_name)
    draft.delete()


def _move(source: Location, target: Location) -> None:
    Path(target.parent.path).mkdir(parents=True, exist_ok=True)
    Path(source.path).replace(target.path)
