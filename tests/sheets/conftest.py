import pytest


@pytest.fixture(scope="session")
def ocr_models():
    """The real OCR models' folder, which IDEAMETER_OCR_MODELS names from then on."""
    from benchmarks.ocr_models import in_use

    with in_use() as folder:
        yield folder
