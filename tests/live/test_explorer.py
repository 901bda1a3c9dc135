"""gdalib.live, without a browser."""

import base64
import gc
import io
import re
import tracemalloc

import ipywidgets
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image
from scipy.stats import norm
from support import ROOT

from gdalib import explorers, live, plots


def listen(explorer):
    frames = []
    explorer.canvas.send = lambda frame, buffers: frames.append(frame)
    return frames


def report(explorer, *events, whole=False):
    explorer.canvas._handle_custom_msg({"id": [0, 1], "events": events, "whole": whole}, [])


def make(update=None, **options):
    fig, ax = plots.subplots()
    plots.plane(ax)
    (dot,) = ax.plot([], [], "o")
    controls = {
        "a": live.slider("a", 1, -2, 2, 0.01),
        "n": live.slider("n", 0, -3, 3, 1),
        "rows": live.Value(np.array([[0.0, 0, 7]])),
    }
    handles = [
        live.Handle(ax, "dot", x="a", y="n"),
        live.Points(ax, "point", "rows", rest=lambda v: [9], limit=3),
    ]

    def move(v):
        dot.set_data([v.a], [v.n])
        return {"sum": v.a + v.n}

    return live.Explorer(
        fig, update or move, controls=controls, handles=handles, description="A dot.", **options
    )


def test_the_example_in_the_docs():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/explorers.md").read_text("utf-8"), re.DOTALL)[1]
    assert len([line for line in code.splitlines() if line]) <= 20
    namespace = {}
    exec(code.replace("live.Explorer(", "explorer = live.Explorer("), namespace)
    explorer, x = namespace["explorer"], namespace["x"]
    explorer.press("Wide").drag("mean", 1.5, 0)
    np.testing.assert_allclose(namespace["curve"].get_ydata(), norm.pdf(x, 1.5, 3))
    assert explorer.readout == {"P(x > 0)": "0.691"}
    assert not namespace["plt"].get_fignums(), "pyplot would show the figure a second time"


def test_setting_a_value_sends_one_frame_with_only_what_moved():
    explorer = make()
    frames = listen(explorer)
    explorer.controls["a"].value = 0.5
    explorer.set(a=-1, n=2)
    assert [frame["readout"] for frame in frames] == [[("sum", "0.5")], [("sum", "1")]]
    assert [len(frame["layers"]) for frame in frames] == [2, 2]  # the dot and its handle
    report(explorer, whole=True)
    assert len(frames[-1]["layers"]) == len(frames[-1]["order"]) > 2
    assert frames[-1]["values"] == {"a": -1, "n": 2}


def test_values_stay_on_their_sliders():
    explorer = make().drag("dot", 1.23456, 99)
    assert (explorer.values.a, explorer.values.n) == (1.23, 3)
    assert explorer.set(a=np.nan).values.a == 1.23


def test_a_log_slider_steps_in_the_exponent():
    controls = {"a": live.slider("a", 1, 0.01, 100, 0.5, log=True)}
    explorer = live.Explorer(plots.subplots()[0], lambda v: None, controls=controls, description="")
    assert [explorer.set(a=a).values.a for a in (9, 0, 1e9)] == pytest.approx([10, 0.01, 100])


def test_an_arrow_key_moves_even_a_coarse_slider():
    explorer = make()
    report(explorer, ["nudge", 0, 0, [0, 5]])
    assert (explorer.values.a, explorer.values.n) == (1, 1)


def test_points_are_added_moved_and_removed():
    explorer = make()
    pixel = explorer.handles[1].ax.transData.transform((2, 3)).tolist()
    report(explorer, *[["add", 1, 0, pixel]] * 5)
    np.testing.assert_allclose(explorer.values.rows, [[0, 0, 7], [2, 3, 9], [2, 3, 9]])
    report(explorer, ["drag", 1, 0, [-1e4, 1e4]], ["remove", 1, 1, [0, 0]])
    np.testing.assert_allclose(explorer.values.rows, [[-6, 4.5, 7], [2, 3, 9]])
    report(explorer, *[["remove", 1, 0, [0, 0]]] * 3, ["drag", 1, 0, pixel], ["nudge", 1, 0, [5, 0]])
    assert explorer.error is None and len(explorer.values.rows) == 0
    assert explorer.press("Reset").values.rows.tolist() == [[0, 0, 7]]


def test_presets_reset_the_rest_and_actions_do_not():
    explorer = make(presets={"Up": {"n": 3}}, actions={"Flip": lambda v: {"a": -v.a}})
    assert explorer.set(a=2, n=1).press("Flip").readout == {"sum": "-1"}
    explorer.buttons["Up"].click()
    assert explorer.readout == {"sum": "4"}


def test_an_error_is_shown_and_the_next_input_recovers():
    explorer = make(lambda v: {"1/n": 1 / (v.n - 1)})
    frames = listen(explorer)
    report(explorer, ["set", "n", 1])
    assert "ZeroDivisionError" in frames[-1]["error"] and frames[-1]["reply"] == [0, 1]
    report(explorer, ["set", "n", 3])
    assert frames[-1]["error"] is None and explorer.readout == {"1/n": "0.5"}
    with pytest.raises(ZeroDivisionError):
        explorer.set(n=1)


def test_slow_work_comes_in_pieces_and_new_input_interrupts_it():
    explorer = make(lambda v: (f"{v.n}: {i}" for i in range(3)))
    frames = listen(explorer)
    for events in ([["set", "n", 1]], [], [["set", "n", 2]], [], [], []):
        report(explorer, *events)
    assert [frame["readout"][0][1] for frame in frames] == ["1: 0", "1: 1", "2: 0", "2: 1", "2: 2", "2: 2"]
    assert [frame["more"] for frame in frames] == [True] * 5 + [False]
    assert explorer.set(n=3).readout == {"": "3: 2"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: make().set(b=1), "no control 'b'. It has: a, n, rows"),
        (lambda: make().press("Go"), "no button 'Go'"),
        (lambda: make(presets={"Up": {"m": 1}}), "no control 'm'"),
        (lambda: live.slider("a", 5, 0, 1), "Slider 'a'"),
        (lambda: live.Handle(plots.subplots()[1], "h", x=1), "Handle 'h'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_the_output_is_a_widget_a_still_and_a_description():
    explorer = make()
    data, metadata = explorer._repr_mimebundle_()
    assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.model_id
    assert data["text/plain"] == metadata["image/png"]["alt"] == "A dot."
    assert Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).width == 960
    assert explorer.set(a=0)._repr_mimebundle_()[0]["image/png"] != data["image/png"]
    assert not explorer.figure.texts


def test_updates_do_not_accumulate_memory():
    explorer, sizes = explorers.lda_vs_qda(), []
    tracemalloc.start()
    for _ in range(2):
        for x in np.linspace(-3, 3, 100):
            explorer.set(x0=x)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000  # one frame kept from each update would be 4 MB


def test_closing_frees_every_widget():
    before = len(ipywidgets.widgets.widget._instances)
    make(presets={"Up": {"n": 3}}).close()
    assert len(ipywidgets.widgets.widget._instances) <= before


def test_a_rerun_closes_old_explorers_but_not_a_control_that_is_still_in_use():
    start = "import gc, ipywidgets\nfrom gdalib import live, plots\ns = live.slider('a', 0, 0, 1)"
    again = "live.Explorer(plots.subplots()[0], lambda v: str(v.a), controls={'a': s}, description='')"
    figures = "sum(type(o).__name__ == 'Figure' for o in gc.get_objects())"
    count = f"gc.collect()\nprint(len(ipywidgets.widgets.widget._instances), {figures})"
    sources = [start, *[again] * 5, count, *[again] * 3, count, "s.value = 1\nprint(_.readout, bool(s.comm))"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook).execute()
    first, second, last = (o.text for cell in notebook.cells for o in cell.outputs if "text" in o)
    assert first == second
    assert last == "{'': '1.0'} True\n"
