import gc
import logging
import os
import signal
import tempfile
from collections import Counter
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

from benchmarks.browser import chromium, chromium_path, noting_faults, serious_findings
from tests.watched import WATCHED

# Tests size Ray's pools by cores, and compare scores exactly with those of one CPU process.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
# A stray call of Ray outside a session fails, and starts no plain one.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

# Each xdist worker has a core to itself.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Ray's workers take a thread for each core, and these would spin while they wait for the busy one.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Ray would put its workers behind the other tests.
    os.environ.setdefault("RAY_worker_niceness", "0")

# A shell makes its background jobs ignore Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# At its default of 700, the collector walks the libraries' objects again and again.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

#: These groups begin, so that neither worker is left alone with one at the end.
_LONGEST = ("ray", "test_installed", "test_nodes", "test_contract", "test_acceleration", "test_golden")
_shared_ray = ExitStack()
_shared_browser = ExitStack()
_APP_TESTS = Path(__file__).parent / "app"


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "as_on_a_cluster: the workers listen on every interface, as they may there"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Group the tests by file, the longest groups first. All that need Ray are one group, as are the app's."""
    with_ray = {item.path for item in items if "cluster" in item.fixturenames}
    for item in items:
        if {"cluster", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        own = "app" if item.path.is_relative_to(_APP_TESTS) else item.path.stem
        item.add_marker(pytest.mark.xdist_group("ray" if item.path in with_ray else own))
    sizes = Counter(map(_group, items))
    slow = {_group(item) for item in items if item.get_closest_marker("slow")}
    others = sorted(sizes.keys() - _LONGEST, key=lambda group: (group not in slow, -sizes[group], group))
    order = [*_LONGEST, *others]
    items.sort(key=lambda item: order.index(_group(item)))


def pytest_collection_finish():
    """What the tests imported stays, so no collection of garbage need look at it."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """Stop the shared Ray after its group. It is never quite idle, and `engine="auto"` would use it."""
    try:
        return (yield)
    finally:
        if not nextitem or _group(nextitem) != "ray":
            _shared_ray.close()
        # Playwright keeps an event loop running in this thread, beside which no other can start.
        if not nextitem or _group(nextitem) != _group(item):
            _shared_browser.close()


def _group(item):
    return item.get_closest_marker("xdist_group").args[0]


@pytest.fixture(scope="session", autouse=True)
def temporary_folder(tmp_path_factory):
    """A temporary folder for this process and its children alone, so that what appears in it is theirs."""
    # Importing torch makes an empty folder that all may list. Commands move it, but their functions cannot.
    compiled = tmp_path_factory.mktemp("torch")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCHINDUCTOR_CACHE_DIR", str(compiled))
        patch.setenv("TMPDIR", folder)
        patch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


@pytest.fixture(scope="module", autouse=True)
def watch(request, temporary_folder):
    """Follows the tests in `WATCHED`, with their fixtures and the shared Ray."""
    if not psutil.LINUX or request.path.relative_to(Path(__file__).parent).as_posix() not in WATCHED.values():
        yield None
        return
    from benchmarks.exposure import Watch

    with Watch(psutil.Process(), [temporary_folder], connections=False, seconds=0.5) as running:
        yield running
    assert not running.faults


@pytest.fixture(autouse=True)
def _loopback_only_and_private(request, watch):
    yield
    if watch:
        faults, watch.faults = watch.faults, set()
        if request.node.get_closest_marker("as_on_a_cluster"):
            faults = {fault for fault in faults if "listens on" not in fault}
        assert not faults


@pytest.fixture(scope="session")
def data():
    """The folder of published data sets, which are not part of the project."""
    folder = os.environ.get("IDEAMETER_DATA")
    if not folder:
        pytest.skip("IDEAMETER_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def cluster():
    """One Ray for all tests, since starting it takes seconds."""
    from ideameter.ray_backend.runtime import ray_session
    from tests.forked_workers import forked_workers

    with _shared_ray:
        session = ray_session("local")
        _shared_ray.enter_context(forked_workers(session) if psutil.LINUX else session)
        yield


@pytest.fixture(scope="session")
def score_here():
    """Scores a data frame through the whole pipeline and the real encoder, in this process."""
    from benchmarks.local import LocalScorer

    return LocalScorer()


@pytest.fixture(scope="session")
def cohort():
    """The example cohort's English part, with its prompts."""
    from benchmarks.local import read_csv
    from ideameter import Study, example

    folder = Path(example.__file__).parent
    answers = read_csv(folder / "cohort.csv").query("language == 'en'").reset_index(drop=True)
    items = Study.load(folder / "study.yaml").items
    return answers.assign(prompt=[items[name].prompt["en"] for name in answers["item"]])


@pytest.fixture(scope="session")
def cohort_run(score_here, cohort):
    return score_here(cohort)


@pytest.fixture(scope="session")
def ocr_models():
    """The real OCR models' folder, which IDEAMETER_OCR_MODELS names from then on."""
    from benchmarks.ocr_models import in_use

    with in_use() as folder:
        yield folder


@cache
def _launched():
    _shared_browser.callback(_launched.cache_clear)
    return _shared_browser.enter_context(chromium())


@pytest.fixture(scope="module")
def browser():
    """One Chromium for a group of tests."""
    if not chromium_path() and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    return _launched()


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. A script error or a request to another machine fails the test."""
    opened = []

    def make(**options):
        context = browser.new_context(**{"locale": "en-GB", **options})
        opened.append((context, noting_faults(context)))
        return context.new_page()

    yield make
    for context, _ in opened:
        context.close()
    assert [fault for _, faults in opened for fault in faults] == []


@pytest.fixture(scope="session")
def axe():
    """Fails where axe-core has a serious finding in a page as it now stands."""

    def check(page):
        assert serious_findings(page) == []

    return check


@pytest.fixture(autouse=True)
def _logging_as_before():
    """`cli.main` attaches a handler to the stderr of the test that calls it."""
    log = logging.getLogger("ideameter")
    handlers, level, propagate = log.handlers[:], log.level, log.propagate
    yield
    log.handlers, log.propagate = handlers, propagate
    log.setLevel(level)
