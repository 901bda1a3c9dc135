"""Fixtures that the whole suite shares."""

import os
from pathlib import Path

import pytest

os.environ["GDALIB_OFFLINE"] = "1"


def missing(reason):
    """Skip for want of something outside the repository. CI provides everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared_file():
    """Find a public data file in the folder that GDALIB_DATA names."""

    def find(name):
        path = Path(os.environ.get("GDALIB_DATA", "")) / name
        if not path.is_file():
            missing(f"{name} is not in the folder that GDALIB_DATA names")
        return path

    return find
