import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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
