import subprocess
import sys
import threading
import time

import pytest

from ideameter import InputError, RunError
from ideameter.core.storage import StoragePath
from ideameter.jobs import lock
from ideameter.jobs.lock import LOCK, locked

HOLD = """
import sys
from ideameter.jobs.lock import locked
from ideameter.core.storage import StoragePath
with locked(StoragePath.of(sys.argv[1])):
    print("held", flush=True)
    input()
"""


@pytest.fixture
def folder(tmp_path):
    return StoragePath.of(tmp_path / "run")


@pytest.fixture
def far_apart(monkeypatch):
    """Each claim seems to come from another machine, and time runs faster."""
    names = iter(range(10**6))
    monkeypatch.setattr(lock, "_machine", lambda: f"m{next(names)}")
    monkeypatch.setattr(lock, "_BEAT_SECONDS", 0.05)
    monkeypatch.setattr(lock, "_DEAD_SECONDS", 2)


@pytest.mark.slow
def test_a_living_command_keeps_the_folder_and_a_killed_one_does_not(folder):
    with subprocess.Popen([sys.executable, "-c", HOLD, folder.path], stdin=-1, stdout=-1) as other:
        assert other.stdout.readline() == b"held\n"
        with pytest.raises(InputError, match="another command is writing"), locked(folder):
            pass
        other.kill()
    with locked(folder):
        assert len(folder.files()) == 1
    assert folder.files() == []


def test_a_command_on_another_machine_keeps_the_folder_while_it_beats(folder, far_apart):
    with locked(folder), pytest.raises(InputError, match="another command is writing"), locked(folder):
        pass
    (folder / LOCK / "elsewhere-1-1-0").write_bytes(b"its last beat")
    with locked(folder):
        assert not (folder / LOCK / "elsewhere-1-1-0").exists()


def test_a_command_that_was_given_up_for_dead_stops(folder, far_apart):
    with locked(folder) as held, pytest.raises(RunError, match="took the folder over"):
        for _ in range(200):
            held.require_held()
            for claim in folder.files():
                claim.delete()
            time.sleep(0.05)


def test_of_commands_that_start_together_at_most_one_holds_the_folder(folder):
    for _ in range(5):
        start, inside, crowds = threading.Barrier(4), [], []

        def command(start=start, inside=inside, crowds=crowds):
            start.wait()
            try:
                with locked(folder):
                    inside.append(1)
                    time.sleep(0.02)
                    crowds.append(len(inside))
                    inside.pop()
            except InputError:
                pass

        threads = [threading.Thread(target=command) for _ in range(4)]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
        assert set(crowds) == {1}


def test_a_command_that_leaves_during_the_listing_stops_no_other(folder, monkeypatch):
    files, faults = StoragePath.files, [FileNotFoundError("the claims' folder has just gone")]

    def listing(path):
        if faults:
            raise faults.pop()
        return files(path)

    monkeypatch.setattr(StoragePath, "files", listing)
    with locked(folder) as lock:
        assert lock.is_held()
    assert not faults


def test_it_leaves_nothing_behind(folder):
    with locked(folder):
        pass
    assert not folder.exists()
