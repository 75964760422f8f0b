"""The wheel, outside the checkout, as a user runs it."""

import ipaddress
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.nodes import kill_tree, wait_for
from ideameter import Run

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
        "PYTHONPATH": str(folder / "site")
    }


def watch(process):
    """Every process below this one, and every address that they listen on or talk to, until it ends."""
    children, addresses = set(), set()
    deadline = time.monotonic() + 600
    while process.poll() is None:
        assert time.monotonic() < deadline
        with suppress(psutil.Error):
            children.update(process.children(recursive=True))
            for each in [process, *process.children(recursive=True)]:
                ends = [
                    end for link in each.net_connections("inet") for end in (link.laddr, link.raddr) if end
                ]
                addresses.update(end.ip.removeprefix("::ffff:") for end in ends)
        time.sleep(0.5)
    return children, addresses


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="pinning to a core needs Linux")
def test_the_demo_runs_on_one_core_and_stays_on_loopback(installed, cohort_run, tmp_path):
    process = psutil.Popen(
        [sys.executable, "-m", "ideameter", "demo"],
        cwd=tmp_path,
        env=installed,
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
    )
    children, addresses = watch(process)
    assert process.returncode == 0
    assert addresses
    assert all(ipaddress.ip_address(address).is_loopback for address in addresses)
    _, alive = psutil.wait_procs(children, timeout=20)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []

    # Each language has its own norms, so the English students' totals are those of the English part alone.
    students = Run.open(tmp_path / "demo-run").table("student_scores").to_pandas().query("language == 'en'")
    assert sorted(students.total) == sorted(cohort_run.table("student_scores")["total"].to_pylist())
    assert "Model-written" in (tmp_path / "demo-run/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_process(installed, tmp_path, sent):
    process = psutil.Popen(
        [sys.executable, "-m", "ideameter", "demo"],
        cwd=tmp_path,
        env=installed,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A background job inherits that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: (tmp_path / "demo-run/stages/attempts").exists() or process.poll(), "the encoding")
    children = process.children(recursive=True)
    # After a kill, Ray's two idle agents try for a minute to report it.
    lingering = [own for own in children if sent == signal.SIGKILL and own.name().startswith(_AGENTS)]
    children = [own for own in children if own not in lingering]
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
    process.wait(60)
    _, alive = psutil.wait_procs(children, timeout=60)
    for agent in lingering:
        kill_tree(agent)
    assert len(children) > 2
    assert [child.name() for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    if sent == signal.SIGINT:
        printed = process.stderr.read().decode()
        assert (process.returncode, "Traceback" in printed) == (1, False), printed
        assert "Repeat the command" in printed
        assert not (tmp_path / "demo-run/.lock").exists()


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
