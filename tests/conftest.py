import logging
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# Tests size Ray's pools by cores, and compare scores exactly with those of one CPU process.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

# Each xdist worker has a core to itself.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Ray would put its workers behind the other tests.
    os.environ.setdefault("RAY_worker_niceness", "0")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the files that need Ray, so that it starts once. Other files stay whole too."""
    with_ray = {item.path for item in items if "cluster" in item.fixturenames}
    for item in items:
        # xdist begins with the groups of most tests, and would leave the slow installed commands to the end.
        group = "test_splitting" if item.path.stem == "test_installed" else item.path.stem
        item.add_marker(pytest.mark.xdist_group("ray" if item.path in with_ray else group))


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
    from ideameter.engine.runtime import ray_session

    with ray_session("local"):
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


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(autouse=True)
def _logging_as_before():
    """`cli.main` attaches a handler to the stderr of the test that calls it."""
    log = logging.getLogger("ideameter")
    handlers, level, propagate = log.handlers[:], log.level, log.propagate
    yield
    log.handlers, log.propagate = handlers, propagate
    log.setLevel(level)
