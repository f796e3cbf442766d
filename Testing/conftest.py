import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real scans and vessel trees that docs/validation.md describes."""
    folder = os.environ.get("UIADETECT_DATA")
    if not folder:
        pytest.skip("UIADETECT_DATA does not name a folder of real scans")
    return Path(folder)
