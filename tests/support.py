"""Helpers that several test folders share."""

import os
from pathlib import Path

import jupytext
import pytest

ROOT = Path(__file__).parent.parent
LESSON_TEXTS = sorted((ROOT / "notebooks" / "text").glob("[0-9][0-9]_*.md"))


def missing(reason):
    """Skip for want of something outside the repository. CI provides everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def cells(path):
    return jupytext.read(path).cells


def tags(cell):
    return cell.metadata.get("tags", [])


def prose(number):
    """Return the Markdown of a lesson, such as "04", with its white space folded."""
    (path,) = [path for path in LESSON_TEXTS if path.name.startswith(number)]
    return " ".join(" ".join(c.source for c in cells(path) if c.cell_type == "markdown").split())


def assert_says(number, *phrases):
    """Assert that a lesson's prose holds each of these phrases."""
    text = prose(number)
    assert [phrase for phrase in phrases if phrase not in text] == []
