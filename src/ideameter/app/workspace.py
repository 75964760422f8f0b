"""The app's folder, which holds its work as ordinary files that the command line takes."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from fastapi import HTTPException

from ideameter.app.open_run import OpenRun, Updating
from ideameter.core.errors import FieldError
from ideameter.core.manifest import Manifest, ModelRecord
from ideameter.core.storage import StoragePath

Shared = TypeVar("Shared")

#: The app's own records, such as those of its jobs. It marks a folder in which the app has stored something.
STATE = ".ideameter"
#: A search looks this many folders deep, and at no more folders than this.
_DEPTH, _MOST_FOLDERS = 4, 5000
#: So many runs stay in memory.
_OPEN_RUNS = 3


class Workspace:
    """Gives the files and runs that the pages may reach, by their names within the folder, such as `runs/5b`.

    New work goes into `inputs/`, `studies/`, `runs/`, `ratings/`, `models/` and the like. No folder is made before
    something is stored in it. Under `ideameter review`, `only_run` is the one run, wherever it lies, and `root`
    is a private temporary folder, so nothing that must last may go there.
    """

    def __init__(
        self,
        root: Path,
        reviewer: str,
        *,
        updating: Updating | None = None,
        only_run: StoragePath | None = None,
    ) -> None:
        self.root, self.reviewer = root.resolve(), reviewer
        self._updating = updating or Updating()
        self.only_run = (
            OpenRun(only_run.name, only_run, reviewer, self._updating, stays=True) if only_run else None
        )
        #: Whatever is entered here ends when the app stops.
        self.exits = ExitStack()
        self._runs: dict[str, OpenRun] = {}
        self._shared: dict[Callable[..., Any], Any] = {}
        self._mutex = threading.RLock()

    def path(self, name: str) -> Path:
        """Return the place that a name from a request stands for, and refuse one that leads out of the folder."""
        try:
            if not PureWindowsPath(name).anchor and (path := (self.root / name).resolve()).is_relative_to(
                self.root
            ):
                path.exists()  # This fails for a name that is too long.
                return path
        except (OSError, RuntimeError, ValueError):
            raise FieldError(f"{name!r} cannot be the name of a file. Choose another.", "name") from None
        raise HTTPException(403, f"{name} lies outside the app's folder. Copy it into {self.root}.")

    def existing(self, name: str) -> Path:
        """Return a file or folder that is there. No link within such a folder leads outside either."""
        path = self.path(name)
        if path == self.root or not path.exists():
            raise HTTPException(404, f"The app's folder has no {name}. It may have been moved or deleted.")
        places = [path]
        for place in places:
            for folder, folders, files in os.walk(place):
                links = filter(Path.is_symlink, (Path(folder, own) for own in (*folders, *files)))
                places += {self.path(self.name(link)) for link in links}.difference(places)
        return path

    def name(self, path: Path) -> str:
        """Return the name of a place in the folder, which is also what a command takes when it runs there."""
        return path.relative_to(self.root).as_posix()

    def unused(self, name: str) -> Path:
        """Return the place of that name or, where it is taken, of `name-2`, `name-3` and so on."""
        first = path = self.path(name)
        number = 1
        while path.exists() or path.is_symlink():
            number += 1
            path = first.with_stem(f"{first.stem}-{number}")
        return path

    def folders_with(self, file_name: str) -> Iterator[Path]:
        """Yield the folders that hold such a file, as runs hold `run.json`, without links and hidden ones."""
        waiting = [(self.root, 0)]
        for place, (folder, depth) in enumerate(waiting):
            if place >= _MOST_FOLDERS:
                return
            try:
                with os.scandir(folder) as listing:
                    entries = [
                        own for own in listing if not own.is_symlink() and not own.name.startswith(".")
                    ]
            except OSError:
                continue
            names = {own.name for own in entries}
            if depth and file_name in names:
                yield folder
            elif depth < _DEPTH and Manifest.file_name not in names:
                waiting += [(Path(own.path), depth + 1) for own in entries if own.is_dir()]

    def namesakes(self, records: Iterable[ModelRecord]) -> list[Path]:
        """Return the folder's models that are named like these. Only a hash tells whether one is the same."""
        from ideameter.training.card import TrainedCard

        names = {record.name for record in records}
        folders = self.folders_with(TrainedCard.file_name) if names else ()
        return [folder for folder in folders if folder.name in names]

    def run(self, name: str = "") -> OpenRun:
        """Return a finished run, which all pages and tabs share."""
        if self.only_run:
            if name not in ("", self.only_run.name):
                raise HTTPException(
                    404, f"Only {self.only_run.name} is open. `ideameter app` opens other runs."
                )
            return self.only_run
        path = self.path(name)
        if path == self.root or not (path / Manifest.file_name).is_file():
            raise HTTPException(404, f"The app's folder has no finished run named {name!r}.")
        with self._mutex:
            name = self.name(path)
            opened = self._runs.pop(name, None) or OpenRun(
                name, StoragePath.of(self.existing(name)), self.reviewer, self._updating
            )
            self._runs[name] = opened
            for earlier in list(self._runs.values())[:-_OPEN_RUNS]:
                earlier.unload()
        return opened

    def shared(self, make: Callable[["Workspace"], Shared]) -> Shared:
        """Return the app's one `make(workspace)`, such as its runner of jobs."""
        with self._mutex:
            if make not in self._shared:
                self._shared[make] = make(self)
            made: Shared = self._shared[make]
        return made

    def close(self) -> None:
        """End what the areas started, and give up the runs' locks."""
        with ExitStack() as exits:
            for opened in filter(None, (self.only_run, *self._runs.values())):
                exits.callback(opened.release)
            self.exits.close()
