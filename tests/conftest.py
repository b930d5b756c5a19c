import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout. CI may not go without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "oracles").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the reference data in ../shared is not part of the repository")
    return folder
