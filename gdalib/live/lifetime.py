"""Close the explorers that a cell made when it runs again. ipywidgets would keep them for ever."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import ipywidgets
from IPython import get_ipython

SPARE_RUNS = 3  # with no cell ids, a rerun looks like another cell with the same code, so spare the last few

_made: defaultdict[str, list[tuple[str, ipywidgets.Widget]]] = defaultdict(list)


def close_on_rerun(widget: ipywidgets.Widget) -> None:
    """Note that the running cell made this widget, and close what its earlier runs made."""
    shell: Any = get_ipython()
    request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
    if "code" not in request.get("content", {}):
        return
    cell_id = request.get("metadata", {}).get("cellId")
    made = _made[cell_id or request["content"]["code"]]
    made.append((request["header"]["msg_id"], widget))
    runs = list(dict.fromkeys(run for run, _ in made))[-1 if cell_id else -1 - SPARE_RUNS :]
    while made[0][0] not in runs:
        made.pop(0)[1].close()
        gc.collect()  # a figure is megabytes held in cycles, which Python is slow to notice


def close_tree(root: ipywidgets.Widget) -> None:
    """Close a widget and its parts, but for controls that another explorer or a variable still holds."""
    others = [w for made in _made.values() for _, w in made if root not in _tree(w)]
    variables = list(getattr(get_ipython(), "user_ns", {}).values())
    named = [v for v in variables if issubclass(type(v), ipywidgets.ValueWidget)]
    spared = {part for widget in others + named for part in _tree(widget)}
    for part in set(_tree(root)) - spared:
        part.unobserve_all()
        ipywidgets.Widget.close(part)


def _tree(widget: ipywidgets.Widget) -> Iterator[ipywidgets.Widget]:
    """Yield a widget, its children, and the layout and style widgets that each of them owns."""
    yield widget
    for part in (*getattr(widget, "children", ()), getattr(widget, "layout", 0), getattr(widget, "style", 0)):
        if isinstance(part, ipywidgets.Widget):
            yield from _tree(part)
