"""The look that every lesson shares: class k has the same colour and shape everywhere."""

from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# From Okabe and Ito's colour-blind-safe palette, then three more for data with many classes.
COLORS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*", "<", ">")
GREY = "#666666"

STYLE: dict[Any, Any] = {
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "font.family": "DejaVu Sans",
    "font.size": 12,
    "axes.titlesize": 13,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    "legend.fontsize": 11,
    "legend.framealpha": 0.9,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 2,
}


def color(k: int) -> str:
    """Return the colour of class k."""
    return COLORS[k % len(COLORS)]


def marker(k: int) -> str:
    """Return the marker of class k."""
    return MARKERS[k % len(MARKERS)]


def plain(text: object) -> str:
    """Return a label that matplotlib shows as typed, even with dollars in it or an underscore first."""
    label = str(text).replace("$", r"\$")
    return "\u200b" + label if label.startswith("_") else label


def subplots(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure and its axes in the course's style. The default sizes fit a small screen."""
    with matplotlib.rc_context(STYLE):
        fig = Figure(figsize=size or ((6.0, 4.4) if columns == 1 else (9.0, 3.6)), layout="constrained")
        axes = fig.subplots(rows, columns, **options)
    for ax in fig.axes:  # or the number of ticks would follow whatever style is in force at each redraw
        ax.tick_params(labelsize=STYLE["xtick.labelsize"])
    return fig, axes


def plane(ax: Axes, width: float = 6.0, height: float = 4.5) -> Axes:
    """Fix the axes on the plane out to these distances from the origin, with true angles."""
    ax.set(xlim=(-width, width), ylim=(-height, height), xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    return ax
