"""The shape that every lesson has."""

import re
import statistics

import nbformat
import pytest
from support import LESSON_TEXTS, ROOT, cells, tags

from gdalib import explorers


@pytest.fixture(params=LESSON_TEXTS, ids=lambda path: path.stem)
def path(request):
    return request.param


def test_rhythm(path):
    lengths = [len(c.source.splitlines()) for c in cells(path) if c.cell_type == "code"]
    words = sum(len(re.findall(r"[A-Za-z]{2,}", c.source)) for c in cells(path) if c.cell_type == "markdown")
    assert statistics.median(lengths) <= 4
    assert words >= 10 * sum(lengths)


def test_exercises(path):
    if path.name[:2] != "00":
        count = {tag: sum(tag in tags(c) for c in cells(path)) for tag in ("exercise", "solution")}
        assert count["exercise"] >= 3
        assert count["solution"] > count["exercise"], "there is no pencil-and-paper problem"
    for cell in cells(path):
        if {"hint", "solution"} & set(tags(cell)):
            assert cell.source.startswith("<details>") and cell.source.endswith("</details>")


def test_links(path):
    targets = set(re.findall(r"\]\(([^)#:]+)\)", path.read_text(encoding="utf-8")))
    notebooks = {f"{text.stem}.ipynb": int(text.name[:2]) for text in LESSON_TEXTS}
    assert targets <= notebooks.keys(), "a link would break in a student's copy"
    assert {name for name, number in notebooks.items() if abs(number - int(path.name[:2])) == 1} <= targets


def test_every_picture_is_committed_with_a_description(path):
    for cell in nbformat.read(ROOT / "notebooks" / f"{path.stem}.ipynb", 4).cells:
        pictures = [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]
        assert all(len(output.metadata["image/png"]["alt"].split()) >= 10 for output in pictures)
        if cell.cell_type == "code" and any(
            f"explorers.{name}(" in cell.source for name in explorers.names()
        ):
            assert pictures
