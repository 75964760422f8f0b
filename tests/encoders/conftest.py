import pytest

from ideameter import Study
from ideameter.encoders import hub
from ideameter.encoders.text import TextEncoder


@pytest.fixture(scope="session")
def plain_encoder():
    """The default encoder in int8, with no adapter."""
    return TextEncoder(hub.for_new_norms(Study().encoder))
