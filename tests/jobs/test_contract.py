"""What holds for every command that writes a folder. Each runs on a tiny input, in this process."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from ideameter import InputError, RunError
from ideameter.core.storage import StoragePath
from ideameter.jobs.lock import LOCK, locked
from tests.golden.comparison import json_table
from tests.jobs.folder_commands import COMMANDS, WITHOUT_A_FOLDER
from tests.models.drawings.test_sheets_train import encoder, labels  # noqa: F401
from tests.models.originality.conftest import tiny_encoder  # noqa: F401
from tests.watched import WATCHED

#: These keys of a card hold times, or the sizes of files that show times.
TIMES = ("created", "timings", "ideas_per_second", "files")
#: These files show when they were made.
DATED = (".html", ".xlsx")
#: The header of an SPSS file holds its date and time up to this byte.
SAV_DATED = 109


def results(folder):
    """Return the content of each file, less the times in it."""

    def content(file):
        if file.suffix == ".json":
            return json_table(file, without=TIMES).to_dict("records")
        if file.suffix == ".sav":
            return file.read_bytes()[SAV_DATED:]
        return "dated" if file.suffix in DATED else file.read_bytes()

    return {file.relative_to(folder): content(file) for file in folder.rglob("*") if file.is_file()}


@contextmanager
def on_writing(folder, is_wanted, action):
    """Call `action` once, with the stream, when the first wanted file is created in the folder."""
    create, waiting = StoragePath.create, [action]

    def watched(file):
        stream = create(file)
        path = Path(file.path)
        if waiting and path.is_relative_to(folder) and is_wanted(path.relative_to(folder).as_posix()):
            waiting.pop()(stream)
        return stream

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(StoragePath, "create", watched)
        yield


def is_result(name):
    return not name.startswith((LOCK, "UNFINISHED.json", "unfinished"))


def interrupt(stream):
    with stream:
        stream.write(b'{"cut')
    raise KeyboardInterrupt


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.slow) for name in COMMANDS])
def command(request, tmp_path_factory):
    """A function that runs the command into a folder, and the name of the file that it writes last."""
    prepare, card = COMMANDS[request.param]
    with pytest.MonkeyPatch.context() as patch:
        yield prepare(tmp_path_factory.mktemp("input"), patch, request.getfixturevalue), card


def test_every_command_is_here():
    assert COMMANDS.keys() | WITHOUT_A_FOLDER == WATCHED.keys(), "Add the command to folder_commands.py."


def test_a_command_that_is_stopped_and_repeated_gives_the_same_result(command, tmp_path):
    """It is interrupted in its first result, then loses its lock, and then is interrupted in its card."""
    (run, card), whole, output = command, tmp_path / "whole/out", tmp_path / "stopped/out"
    run(whole)
    with on_writing(output, is_result, interrupt), pytest.raises(KeyboardInterrupt):
        run(output)
    assert not (output / card).exists()

    with (
        on_writing(output, is_result, lambda _: take_over(output)),
        pytest.raises(RunError, match="took the folder over"),
    ):
        run(output)
    assert not (output / card).exists()
    shutil.rmtree(output / LOCK)

    with on_writing(output, card.__eq__, interrupt), pytest.raises(KeyboardInterrupt):
        run(output)
    run(output)
    assert results(output) == results(whole)
    assert all(is_result(file.name) for file in output.iterdir())


def take_over(folder):
    """Do what a command on another machine does that has given this one up for dead."""
    (claim,) = (folder / LOCK).iterdir()
    claim.rename(claim.with_name("elsewhere-1-1-0"))


def test_a_foreign_folder_is_refused_and_untouched(command, tmp_path):
    run, _ = command
    foreign = dict.fromkeys(["notes.txt", "report.html", "ratings.csv"], "mine")
    for name, text in foreign.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"holds other files|already exists with other content"):
        run(tmp_path)
    with pytest.raises(InputError, match="this is a file"):
        run(tmp_path / "notes.txt")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == foreign


def test_a_second_writer_is_refused(command, tmp_path):
    run, _ = command
    with locked(StoragePath.of(tmp_path)), pytest.raises(InputError, match="another command is writing"):
        run(tmp_path)
    assert list(tmp_path.iterdir()) == []
