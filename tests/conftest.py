"""Fixtures that the whole suite shares."""

import os
from pathlib import Path

import pytest
from support import missing

os.environ["GDALIB_OFFLINE"] = "1"


@pytest.fixture(scope="session")
def shared_file():
    """Find a public data file in the folder that GDALIB_DATA names."""

    def find(name):
        path = Path(os.environ.get("GDALIB_DATA", "")) / name
        if not path.is_file():
            missing(f"{name} is not in the folder that GDALIB_DATA names")
        return path

    return find
