"""The docs' examples run, their links lead somewhere, and the functions that they name exist."""

import re
from operator import attrgetter

import pytest
from support import ROOT

import gdalib

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"""(?:\]\(|src=")([^)#":]+)[)#"]""", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["README.md", "docs/api.md"])
def test_examples(name):
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(encoding="utf-8"), re.DOTALL):
        exec(code, namespace)
    assert namespace["model"].predict([[38, 19], [51, 18]]).tolist() == ["Adelie", "Chinstrap"]


def test_the_formula_sheet_names_real_functions():
    names = re.findall(r"`(\w+\.\w+)`", (ROOT / "docs/formulas.md").read_text(encoding="utf-8"))
    assert names and all(callable(attrgetter(name)(gdalib)) for name in names)
