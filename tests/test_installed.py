"""The wheel, outside the checkout, as a user runs it."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from benchmarks import stopping
from benchmarks.exposure import alive
from benchmarks.nodes import kill_tree
from ideameter import Run

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parent.parent
_AGENTS = ("ray::RuntimeEnv", "ray::Dashboard")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which the unpacked wheel comes before the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, CHECKOUT], check=True
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
        "PYTHONPATH": str(folder / "site"),
        # Ray would put its workers behind the other tests.
        "RAY_worker_niceness": "0",
    }


@pytest.fixture(scope="module")
def demo(installed, cohort_run, tmp_path_factory):
    """One demo on one core: killed, repeated and interrupted, and repeated to its end. No stage runs twice."""
    if not psutil.LINUX:
        pytest.skip("pinning to a core and watching sockets need Linux")
    folder = tmp_path_factory.mktemp("demo")
    # Scoring `cohort_run` has compiled the same source, and numba checks its hash.
    for compiled in (CHECKOUT / "src").rglob("*.nb[ci]"):
        copy = Path(installed["PYTHONPATH"], compiled.relative_to(CHECKOUT / "src"))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(compiled, copy)
    with tempfile.TemporaryDirectory() as temporary:

        def attempt(way, when=None):
            outcome = stopping.run(
                ["demo", "--engine", "ray"],
                folder,
                Path(temporary),
                way,
                when,
                environment=installed,
                one_core=True,
            )
            outcome.running = alive(outcome.watch.processes)
            return outcome

        killed = attempt("kill", lambda _: any((folder / "demo-run/unfinished").glob("*")))
        # After a kill, Ray's two idle agents try for a minute to report it.
        agents = [
            process for process in killed.watch.processes if "".join(alive([process])).startswith(_AGENTS)
        ]
        psutil.wait_procs(killed.watch.processes.difference(agents), timeout=60)
        killed.running = alive(killed.watch.processes.difference(agents))
        for agent in agents:
            kill_tree(agent)
        interrupted = attempt("ctrl-c-held", lambda _: (folder / "demo-run/unfinished/attempts").exists())
        return SimpleNamespace(
            killed=killed, interrupted=interrupted, finished=attempt("none"), run=folder / "demo-run"
        )


def test_the_demo_gives_the_scores_of_one_process(demo, cohort_run):
    assert demo.finished.status == 0, demo.finished.printed
    # Each language has its own norms, so the English students' totals are those of the English part alone.
    students = Run.open(demo.run).table("student_scores").to_pandas().query("language == 'en'")
    assert sorted(students.total) == sorted(cohort_run.table("student_scores")["total"].to_pylist())
    assert "Model-written" in (demo.run / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("ending", ["killed", "interrupted", "finished"])
def test_a_command_stays_on_loopback_and_private_and_leaves_no_process(demo, ending):
    outcome = getattr(demo, ending)
    assert len(outcome.watch.listeners) > 2
    assert len(outcome.watch.processes) > 2
    assert (outcome.watch.faults, outcome.running) == (set(), [])


def test_ctrl_c_held_down_while_encoding_says_how_to_go_on(demo):
    printed = demo.interrupted.printed
    assert (demo.interrupted.status, "Traceback" in printed) == (1, False), printed
    assert printed.endswith("ideameter: interrupted. Repeat the command to continue.\n")


def test_only_a_killed_command_leaves_files_and_the_next_removes_them(demo):
    assert {path.name[:3] for path in demo.killed.left} == {"im-", ".lo"}
    assert demo.interrupted.left == demo.finished.left == []


def test_the_wheel_holds_every_file_of_the_pages(installed):
    def pages(root):
        return {file.relative_to(root) for file in root.glob("ideameter/*/static/**/*.*")}

    assert pages(Path(installed["PYTHONPATH"])) == pages(CHECKOUT / "src") != set()


def test_help_loads_nothing_heavy(installed):
    code = (
        "import sys; from ideameter.cli import main; main.build_parser().format_help();"
        "print(main.__file__, *{'ray', 'torch', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code], env=installed, capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == [f"{installed['PYTHONPATH']}/ideameter/cli/main.py"]


def test_faulty_input_gets_one_message_and_status_2(installed, tmp_path):
    (tmp_path / "a.csv").write_text("id,item\n1,lake\n")
    command = [sys.executable, "-m", "ideameter", "score", "a.csv", "-o", "run"]
    result = subprocess.run(command, cwd=tmp_path, env=installed, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert result.stderr.startswith("ideameter: a.csv")
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "run").exists()
