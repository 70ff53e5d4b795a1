import pytest

from pocketleaf.ocr import tesseract


@pytest.fixture(autouse=True, scope="session")
def _tesseract():
    if problem := tesseract.problem("eng+deu"):
        pytest.skip(problem)
