"""One command at a time in a folder, on a disk or in an object store.

Neither file locks nor conditional writes reach every store, so a command leaves a claim and then looks for others.
Of two that start together, at least one sees the other. A claim is rewritten while its command lives.
"""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ideameter.core.errors import InputError, RunError
from ideameter.core.storage import StoragePath
from ideameter.core.text import digest
from ideameter.jobs.interrupts import uninterrupted

log = logging.getLogger(__name__)

LOCK = ".lock"
_BEAT_SECONDS, _DEAD_SECONDS = 2.0, 30.0
_TRIES = 4


@dataclass(frozen=True)
class Lock:
    """One command's claim on a folder. It can be sent to a worker."""

    claim: StoragePath

    @property
    def folder(self) -> StoragePath:
        """Return the folder that is claimed."""
        return self.claim.parent.parent

    def is_held(self) -> bool:
        """Tell whether the claim still stands. A command that takes the folder over deletes it."""
        return self.claim.exists()

    def require_held(self) -> None:
        """Raise `RunError` if another command has taken the folder over."""
        if not self.is_held():
            raise RunError(f"{self.folder}: this command stalled, and another took the folder over.")


@contextmanager
def locked(folder: StoragePath) -> Iterator[Lock]:
    """Hold the folder for the block. Raises `InputError` where a living command holds it."""
    name = f"{process_name(psutil.Process())}-{secrets.token_hex(4)}"
    claim, is_new = folder / LOCK / name, not folder.exists()
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(_BEAT_SECONDS):
            # A full disk or a failed request must not end the beat.
            with suppress(OSError, InputError):
                if not claim.exists():
                    return
                claim.write_bytes(secrets.token_hex(4).encode())

    heart = threading.Thread(target=beat, daemon=True)
    try:
        _acquire(claim)
        heart.start()
        yield Lock(claim)
    finally:
        with uninterrupted(), suppress(OSError):
            ended.set()
            if heart.is_alive():
                heart.join()
            claim.delete()
            claim.parent.delete_if_empty()
            if is_new:
                folder.delete_if_empty()


def process_name(process: psutil.Process) -> str:
    """Return a name that no other process has, on any machine and after any restart."""
    return f"{_machine()}-{process.pid}-{_started(process)}"


def _acquire(claim: StoragePath) -> None:
    for _ in range(_TRIES):
        for other in _claims(claim.parent):
            if _is_alive(other):
                raise _taken(claim)
            other.delete()
        # A command that leaves may remove the claims' folder under this one.
        with suppress(FileNotFoundError):
            claim.write_bytes(b"new")
        if [file.name for file in _claims(claim.parent)] == [claim.name]:
            return
        claim.delete()
        time.sleep(secrets.randbelow(1000) / 1000)
    raise _taken(claim)


def _claims(folder: StoragePath) -> list[StoragePath]:
    """Return the claims in their folder, which the last command to leave may remove during the listing."""
    try:
        return folder.files()
    except FileNotFoundError:
        return []


def _taken(claim: StoragePath) -> InputError:
    return InputError(
        f"{claim.parent.parent}: another command is writing here. Wait for it, stop it, or choose another folder."
    )


def _is_alive(claim: StoragePath) -> bool:
    machine, *process = claim.name.split("-")
    if machine == _machine():
        try:
            owner = psutil.Process(int(process[0]))
            return _started(owner) == process[1] and owner.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return True
    log.info("A command on another machine has claimed this folder. Checking that it still runs.")
    try:
        before, deadline = claim.read_bytes(), time.monotonic() + _DEAD_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_BEAT_SECONDS / 2)
            if claim.read_bytes() != before:
                return True
    except FileNotFoundError:
        pass
    return False


def _started(process: psutil.Process) -> str:
    """Return when a process started, counted from the boot, so that setting the clock changes nothing."""
    return str(round(100 * (process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))))


def _machine() -> str:
    """Return a name that is equal where process ids mean the same. Containers may share a host name."""
    boot, processes = Path("/proc/sys/kernel/random/boot_id"), Path("/proc/self/ns/pid")
    marks = boot.exists() and boot.read_text(), processes.exists() and processes.stat().st_ino
    return digest(socket.gethostname(), marks)[:16]
