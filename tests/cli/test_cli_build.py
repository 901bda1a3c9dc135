"""The build is repeatable, and refuses to store a lesson that went wrong."""

import nbformat
import pytest

from notebooks import build


def built(folder, *sources):
    text = folder / "01_try.md"
    text.write_text('<!-- #region slideshow={"slide_type": "slide"} -->\n# Try\n<!-- #endregion -->\n')
    with text.open("a") as file:
        file.writelines(f"\n```python\n{source}\n```\n" for source in sources)
    build.build(text, folder)
    return text.with_suffix(".ipynb").read_bytes()


def test_two_builds_are_the_same_bytes_with_no_widget_left(tmp_path):
    sources = ["import ipywidgets", "ipywidgets.IntSlider()", "ipywidgets.IntSlider()"]
    first = built(tmp_path, *sources)
    assert built(tmp_path, *sources) == first
    notebook = nbformat.reads(first.decode(), 4)
    assert [cell.metadata.slideshow.slide_type for cell in notebook.cells] == [
        "slide",
        "skip",
        "skip",
        "skip",
    ]
    assert len({cell.id for cell in notebook.cells}) == 4
    assert notebook.cells[-1].outputs[0].data == {"text/plain": "IntSlider(value=0)"}
    assert set(notebook.metadata) == {"kernelspec", "language_info"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('x')", "stderr"),
        ("sms_messages", "SMS"),
    ],
)
def test_a_lesson_that_goes_wrong_is_not_written(source, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "have_sms", lambda: False)
    with pytest.raises(build.BuildError, match=cause):
        built(tmp_path, source)
    assert not (tmp_path / "01_try.ipynb").exists()
