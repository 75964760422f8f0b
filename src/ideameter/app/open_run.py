"""A run as all pages and tabs share it: its review session, and its lock."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from fastapi import HTTPException

from ideameter.core.errors import InputError
from ideameter.core.manifest import Manifest, is_changing
from ideameter.core.storage import PathLike, StoragePath
from ideameter.jobs.executor import Engine
from ideameter.jobs.folder import JobFolder
from ideameter.pipeline.run import Run

if TYPE_CHECKING:
    from ideameter.review.session import ReviewSession

Derived = TypeVar("Derived")

#: So long after the last decision, the command line may have the run again.
_IDLE_SECONDS = 10.0
_WATCHED = (Manifest.file_name, "review/decisions.jsonl")


@dataclass(frozen=True)
class Updating:
    """Holds the options with which decisions are applied."""

    models: Sequence[PathLike] = ()
    engine: Engine = "auto"
    address: str | None = None


class OpenRun:
    """Lets one request at a time read a run's session or decide in it. Use it in plain `def` routes.

        opened.run                          the run as it now stands, without loading its ideas
        with opened.reading() as session    the `ReviewSession`
        with opened.deciding() as session   the same, with the run's lock; a stale decision becomes status 409
        with opened.writing() as run        the run, with its lock for however long the block takes
        opened.derived(DrawingGroups)       the one `DrawingGroups(session)`, made anew with each new session
        opened.update()                     applies the decisions
        opened.release()                    gives up the lock, before a job that writes into the run

    Reading takes no lock on the folder, and notices what other commands have changed. Deciding takes it for a
    while, or for good where the run `stays`, as under `ideameter review`.
    """

    def __init__(
        self, name: str, folder: StoragePath, reviewer: str, updating: Updating, *, stays: bool = False
    ) -> None:
        self.name, self.folder, self.reviewer = name, folder, reviewer
        self._updating, self._stays = updating, stays
        self._mutex = threading.RLock()
        #: An update, `writing` and a release wait for each other here.
        self._applying = threading.Lock()
        self.is_updating = False
        self._run: Run | None = None
        self._session: ReviewSession | None = None
        self._derived: dict[Callable[..., Any], Any] = {}
        self._stamp: object = None
        self._locked: JobFolder[Manifest] | None = None
        self._unlock = ExitStack()
        self._idle: threading.Timer | None = None

    @property
    def run(self) -> Run:
        """Return the run as it now stands."""
        with self._mutex:
            if not self._locked:
                self._notice_changes()
                if not self._run and is_changing(self.folder):
                    self.hold()
            self._run = self._run or Run.open(self.folder)
            return self._run

    def file(self, name: str) -> StoragePath:
        """Return a file of the run, and refuse a name or a link that leads out of it."""
        file = self.folder / name
        is_inside = not {"", ".", ".."} & set(name.replace("\\", "/").split("/")) and "\0" not in name
        if is_inside and file.is_local:
            is_inside = Path(file.path).resolve().is_relative_to(self.folder.path)
        if not is_inside or not file.exists() or file.is_folder():
            raise HTTPException(404, f"The run has no file {name}.")
        return file

    @contextmanager
    def reading(self) -> Iterator["ReviewSession"]:
        """Give the session, in which nobody decides during the block."""
        from ideameter.review.session import ReviewSession

        with self._mutex:
            run = self.run
            self._session = self._session or ReviewSession(run, self.reviewer)
            yield self._session

    @contextmanager
    def deciding(self) -> Iterator["ReviewSession"]:
        """Give the session for a decision, and refuse one that cannot be stored now or that is stale."""
        from ideameter.review.checks import ConflictError

        with self._mutex:
            if self.is_updating:
                raise HTTPException(423, "The scores are being updated. Try again in a moment.")
            self._hold_for_request()
            try:
                with self.reading() as session:
                    yield session
            except ConflictError as error:
                raise HTTPException(409, str(error)) from None

    @contextmanager
    def writing(self) -> Iterator[Run]:
        """Give the run, and keep other commands out of it until the block ends."""
        with self._applying:
            self._hold_for_request()
            yield self.run

    def derived(self, make: Callable[["ReviewSession"], Derived]) -> Derived:
        """Return `make(session)`, which is kept for as long as the session is."""
        with self.reading() as session:
            if make not in self._derived:
                self._derived[make] = make(session)
            made: Derived = self._derived[make]
        return made

    def update(self, models: Sequence[PathLike] = ()) -> Run:
        """Bring the scores up to date with the decisions. Meanwhile, pages read the session as it was.

        `models` are further places where the run's models, which rate corrected ideas, may lie.
        """
        from ideameter.api.review import update_locked

        with self._applying:
            with self._mutex:
                folder = self._hold_for_request()
                self.is_updating = True
            options = self._updating
            try:
                return update_locked(folder, [*options.models, *models], options.engine, options.address)
            finally:
                with self._mutex:
                    self.is_updating = False
                    self._forget()
                    self._release_later()

    def hold(self) -> JobFolder[Manifest]:
        """Take the run's lock, unless this holds it. Raises `InputError` where another command does."""
        from ideameter.review.transaction import current_run, lock_run

        with self._mutex:
            if self._locked and not self._locked.lock.is_held():
                if self._stays:
                    raise InputError(
                        "Another command has taken this run over. Start `ideameter review` again."
                    )
                self._release()
                self._forget()
            if not self._locked:
                with ExitStack() as exits:
                    folder = exits.enter_context(lock_run(self.folder))
                    run = current_run(folder)
                    self._notice_changes()
                    self._run = self._run or run
                    self._locked, self._unlock = folder, exits.pop_all()
            self._release_later()
            return self._locked

    def release(self) -> None:
        """Give up the run's lock, once any update is done. The next decision takes it again."""
        with self._applying, self._mutex:
            self._release()

    def unload(self) -> None:
        """Free the session's memory, unless it is in use."""
        if not self.is_updating and self._mutex.acquire(blocking=False):
            self._forget()
            self._mutex.release()

    def _hold_for_request(self) -> JobFolder[Manifest]:
        try:
            return self.hold()
        except InputError as error:
            raise HTTPException(423, str(error)) from None

    def _release(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._locked:
            self._locked = None
            with self._unlock:
                self._stamp = self._stamp_now()

    def _release_later(self) -> None:
        if self._idle:
            self._idle.cancel()
        if not self._stays:
            self._idle = threading.Timer(_IDLE_SECONDS, self.release)
            self._idle.daemon = True
            self._idle.start()

    def _notice_changes(self) -> None:
        if (stamp := self._stamp_now()) != self._stamp:
            self._forget()
            self._stamp = stamp

    def _stamp_now(self) -> object:
        files = self.folder.filesystem.get_file_info([(self.folder / name).path for name in _WATCHED])
        return [(file.size, file.mtime_ns) for file in files]

    def _forget(self) -> None:
        self._run, self._session, self._derived = None, None, {}
