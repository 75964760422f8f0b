"""The one way to claim, lock, resume and commit an output folder, on a disk or in an object store.

    with JobFolder.open(output, job_id, KIND) as job:
        if job.finished:
            return job.finished
        stats = job.map("count", parts, count, executor)  # Each part writes into job.path or job.work.
        job.commit(card)

While a job is unfinished, its folder holds `UNFINISHED.json` and the work folder `unfinished/`. The card is
written last, so a folder with a whole card is finished. Nothing is ever renamed.

The mark comes before that work folder and goes after it, so an `unfinished/` without a mark is the user's own.
In a finished or shared folder, where the user may have made one, the work folder is `unfinished.ideameter/`.
"""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Generic, TypeVar

from ideameter.core.errors import InputError
from ideameter.core.integrity import path_within
from ideameter.core.manifest import UNFINISHED
from ideameter.core.storage import PathLike, StoragePath
from ideameter.core.versioned_json import VersionedJson
from ideameter.jobs.executor import Executor, Job
from ideameter.jobs.lock import LOCK, Lock, locked
from ideameter.jobs.markers import CheckedStep, Markers, read_marker
from ideameter.jobs.progress import progress
from ideameter.jobs.stats import StageStats
from ideameter.jobs.step import Sink, Source, Step

WORK, _RESERVED_WORK = "unfinished", "unfinished.ideameter"
#: What systems and programs leave in any folder, as a pattern of a path that starts with a slash.
LITTER = re.compile(
    r"/__MACOSX/|/(\.DS_Store|\.localized|Icon\r|\._[^/]*|Thumbs\.db|desktop\.ini|~\$[^/]*|\.~lock\.[^/]*#"
    r"|_SUCCESS|_metadata|_common_metadata|\.[^/]*\.crc)$",
    re.IGNORECASE,
)
_REMEDY = "Give -o a new or empty folder."
#: It tells the marks of releases up to 0.3 from a user's file of the same name.
_OLD_MARK_ENDING = b" is unfinished. Repeat the command to continue.\n"

Card = TypeVar("Card", bound=VersionedJson)
#: Runs the given parts anywhere and in any order, marks each, and yields what each counted.
Execute = Callable[[Markers, list[int]], Iterable[StageStats]]


@dataclass(frozen=True)
class FolderKind(Generic[Card]):
    """What one command writes into its folder."""

    #: The command, such as "score". Commands that may continue one another's work share it.
    command: str
    #: None where the job's files are compared with a draft instead, as by `outputs.drafting_folder`.
    card: type[Card] | None
    #: How messages call another job's output, after "a" or "an unfinished": "model from other data".
    other: str
    #: The files and folders that the job writes, but for its card. Starting again deletes only these.
    outputs: tuple[str, ...]
    #: The card's field that holds the job's id.
    id_field: str = "job_id"
    #: Whether the folder may hold other files too, as long as they have none of the job's names.
    shares_folder: bool = False
    #: Whether an unfinished job with another id is deleted. Otherwise its folder is refused.
    replaces_unfinished: bool = False
    #: The card of another job's folder within this one. Once finished, that is neither foreign nor deleted.
    inner_card: str | None = None
    #: A pattern of the path by which releases up to 0.3 marked this folder as unfinished.
    old_marker: str | None = None
    #: The work folders of those releases.
    old_work: tuple[str, ...] = ()


class JobFolder(Generic[Card]):
    """The output folder of one job. Use `open` or `reopen`."""

    #: When the job first began, as an ISO time. Only an unfinished job has it.
    created: str
    #: The command's claim. A folder that `open` found finished has none until `hold`.
    lock: Lock

    def __init__(self, path: StoragePath, job_id: str, kind: FolderKind[Card], exits: ExitStack) -> None:
        self.path, self.job_id, self.kind = path, job_id, kind
        #: For whatever is needed only until the job is finished.
        self.work = path / (_RESERVED_WORK if kind.shares_folder else WORK)
        #: The card, once this very job is finished here.
        self.finished: Card | None = None
        self._exits = exits
        self._work_id = job_id

    @classmethod
    @contextmanager
    def open(
        cls, path: PathLike, job_id: str, kind: FolderKind[Card], *, work_id: str | None = None
    ) -> Iterator["JobFolder[Card]"]:
        """Give the folder, either finished, or locked and ready for the job to begin or continue.

        `job_id` is a hash of whatever decides the result. A finished folder is not locked, and may be read-only.
        Jobs with the same `work_id`, such as one search with different budgets, continue one another's work.
        A job that fails before it has written anything leaves nothing behind.
        Raises `InputError` where the folder holds something else, or another command is writing it.
        """
        with ExitStack() as exits:
            job = cls(StoragePath.of(path), job_id, kind, exits)
            job._work_id = work_id or job_id
            job._inspect()
            if not job.finished or job._has_leftovers():
                job.hold()
                if not job.finished:
                    job._begin()
                    exits.callback(job._withdraw_if_empty)
            yield job
            if job.finished and job._has_leftovers():
                job.tidy()

    @classmethod
    @contextmanager
    def reopen(cls, path: PathLike, kind: FolderKind[Card]) -> Iterator["JobFolder[Card]"]:
        """Give a finished folder of any job, locked, in order to change it. `tidy` removes the work folder."""
        folder = StoragePath.of(path)
        with ExitStack() as exits:
            assert kind.card
            job = cls(folder, getattr(kind.card.load(folder), kind.id_field), kind, exits)
            job.hold()
            yield job

    @classmethod
    def require_usable(cls, path: StoragePath, kind: FolderKind[Card]) -> None:
        """Refuse a folder with foreign files, before the slow work of finding a job's id."""
        if not (kind.card and path.is_folder() and read_marker(path / kind.card.file_name)):
            cls(path, "", kind, ExitStack())._inspect()

    def hold(self) -> None:
        """Lock the folder until the block ends, and look again, since another command may just have left it."""
        if not hasattr(self, "lock"):
            self.lock = self._exits.enter_context(locked(self.path))
            self._inspect()

    def restart(self) -> None:
        """Make a finished job in a shared folder unfinished, so that it can write its results again."""
        # In any other folder, the mark would claim an `unfinished/` that the user has made since.
        assert self.kind.shares_folder
        assert self.kind.card
        self.hold()
        self._mark_unfinished()
        self.finished = None
        (self.path / self.kind.card.file_name).delete()

    def for_change(self, change_id: str, work: StoragePath) -> "JobFolder[Card]":
        """Return this locked folder with a work folder and markers for one change of its finished results."""
        change = copy.copy(self)
        change.job_id, change._work_id, change.work = change_id, change_id, work
        return change

    def markers(self, stage: str) -> Markers:
        """Return a stage's markers, which say which of its parts are finished."""
        return Markers(self.lock, self.work / "markers" / stage, self._work_id)

    def map(self, stage: str, parts: int, job: Job, executor: Executor) -> StageStats:
        """Run a job for each unfinished part of a stage, and return what all its parts counted."""
        return self.run(
            stage, parts, lambda markers, waiting: executor.map(partial(markers.run, job), waiting)
        )

    def stream(
        self, stage: str, shards: Sequence[Source], step: Step, sink: Sink, executor: Executor
    ) -> StageStats:
        """Stream a stage's unfinished shards through a step into a sink, and return what all its shards counted."""

        def execute(markers: Markers, waiting: list[int]) -> Iterator[StageStats]:
            sources = {shard: shards[shard] for shard in waiting}
            return executor.stream(sources, CheckedStep(step, markers), partial(markers.run, sink))

        return self.run(stage, len(shards), execute)

    def run(self, stage: str, parts: int, execute: Execute) -> StageStats:
        """Have those of a stage's parts run that are not finished, and return what all its parts counted."""
        markers = self.markers(stage)
        finished = markers.finished()
        total = StageStats.total(finished.values())
        if waiting := [part for part in range(parts) if part not in finished]:
            for stats in progress(execute(markers, waiting), stage, total=parts, done=len(finished)):
                self.lock.require_held()
                total += stats
        return total

    def commit(self, card: Card) -> None:
        """Finish the job by writing its card. Raises `RunError` where another command has taken the folder."""
        self.lock.require_held()
        card.save(self.path)
        self.finished = card
        self.tidy()

    def tidy(self) -> None:
        """Remove the work folders, and then the mark of an unfinished job."""
        self.hold()
        self.lock.require_held()
        for place in (*self._work_folders(), self.path / UNFINISHED):
            place.delete()

    def abandon(self) -> None:
        """Remove what an unfinished job wrote, so that corrected input can use the folder."""
        self.lock.require_held()
        for output in self._outputs():
            output.delete()
        self.tidy()

    def _inspect(self) -> None:
        """Set `finished`, or refuse a folder that this job may not write."""
        path, kind = self.path, self.kind
        if path.exists() and not path.is_folder():
            raise InputError(f"{path}: this is a file, and the results need a folder. {_REMEDY}")
        marker = self._marker()
        card = read_marker(path / kind.card.file_name) if kind.card else {}
        if kind.card and kind.id_field in card:
            if card[kind.id_field] != self.job_id:
                raise InputError(f"{path}: it holds a {kind.other}. {_REMEDY}")
            self.finished, self.work = kind.card.load(path), path / _RESERVED_WORK
        elif marker:
            if (
                marker[kind.id_field] != self._work_id
                and "command" in marker
                and not kind.replaces_unfinished
            ):
                raise InputError(f"{path}: it holds an unfinished {kind.other}. {_REMEDY}")
        elif not self._has_old_marker() and (foreign := self._foreign_files()):
            if kind.card and not card and kind.card.file_name in foreign:
                # This raises the error that calls the card damaged.
                kind.card.load(path)
            raise InputError(f"{path}: it holds other files already, such as {foreign[0]}. {_REMEDY}")

    def _marker(self) -> dict[str, str]:
        """Return this command's mark of an unfinished job, if it is there. Older marks name no command."""
        marker = read_marker(self.path / UNFINISHED)
        is_ours = marker.get("command", self.kind.command) == self.kind.command
        return marker if is_ours and self.kind.id_field in marker else {}

    def _has_old_marker(self) -> bool:
        pattern = self.kind.old_marker
        return pattern is not None and any(
            re.fullmatch(pattern, name) and (self.path / name).read_bytes().endswith(_OLD_MARK_ENDING)
            for name in file_names(self.path)
        )

    def _inner_folder(self) -> str | None:
        card = self.kind.inner_card
        return card.partition("/")[0] if card and (self.path / card).exists() else None

    def _outputs(self) -> list[StoragePath]:
        """Return those of the job's files and folders that exist, less a finished inner job."""
        names = [self.kind.card.file_name, *self.kind.outputs] if self.kind.card else self.kind.outputs
        inner = self._inner_folder()
        return [self.path / name for name in names if name != inner and (self.path / name).exists()]

    def _foreign_files(self) -> list[str]:
        if self.kind.shares_folder:
            found = [output.name for output in self._outputs()]
        else:
            inner = self._inner_folder()
            found = [
                name for name in file_names(self.path) if name.partition("/")[0] not in (inner, UNFINISHED)
            ]
        # A mark that a kill cut short stands for no work.
        return [UNFINISHED, *found] if read_marker(self.path / UNFINISHED) else found

    def _work_folders(self) -> list[StoragePath]:
        """Return this command's work folder, and those that an interrupted command may have left."""
        marked = [WORK] if self._marker() and not self.kind.shares_folder else []
        return [self.path / name for name in dict.fromkeys([self.work.name, *marked, *self.kind.old_work])]

    def _has_leftovers(self) -> bool:
        return bool(self._marker()) or any(place.exists() for place in self._work_folders())

    def _begin(self) -> None:
        marker = self._marker()
        if "command" in marker and marker[self.kind.id_field] == self._work_id:
            self.created = marker["created"]
            return
        if marker:
            self.abandon()
        elif self._has_old_marker():
            # That mark lies in the work folder, so a kill could leave the rest of that folder without one.
            (self.path / UNFINISHED).write_json({self.kind.id_field: ""})
            self.abandon()
        self._mark_unfinished()

    def _mark_unfinished(self) -> None:
        self.created = datetime.now(UTC).isoformat(timespec="seconds")
        marker = {
            "command": self.kind.command,
            self.kind.id_field: self._work_id,
            "created": self.created,
            "note": "The work in this folder is not finished. Repeat its command to continue it.",
        }
        (self.path / UNFINISHED).write_json(marker)

    def _withdraw_if_empty(self) -> None:
        # A store that is out of reach must not hide the error that ended the job.
        with suppress(OSError):
            if not (self.finished or self._outputs() or self.work.files()) and self.lock.is_held():
                self.tidy()


def file_names(folder: StoragePath) -> list[str]:
    """Return the paths of a folder's files from that folder, without claims and the litter of systems."""
    names = (path_within(folder, file.path) for file in folder.files() if file.parent.name != LOCK)
    return [name for name in names if not LITTER.search(f"/{name}")]
