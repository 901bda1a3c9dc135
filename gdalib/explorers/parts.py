"""Controls, handles and styles that several lessons' explorers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdalib import live, plots
from gdalib._fitting.arrays import Matrix, Vector
from gdalib.live.controls import Control

SD_RANGE = (0.3, 3.0)
MOST_RHO = 0.95
GDA_LINE: dict[str, Any] = {"color": "black", "ls": "--", "lw": 2.2}
LOGISTIC_LINE: dict[str, Any] = {"color": plots.COLORS[2], "ls": "-.", "lw": 2.6}
TRUTH = "#b0b0b0"
FILTERS = {"default": "default", "multinomial": "multinomial", "Bernoulli": "bernoulli"}


def gaussian_controls(
    key: str, label: str, mu: tuple[float, float], sd: tuple[float, float] = (1, 1), rho: float = 0
) -> dict[str, Control]:
    """Return five sliders for a Gaussian on `plots.plane`. Every setting gives a valid covariance."""
    return mean_controls(key, label, mu) | covariance_controls(key, label, sd, rho)


def mean_controls(key: str, label: str, mu: tuple[float, float]) -> dict[str, Control]:
    """Return sliders named x<key> and y<key>."""
    return {
        f"x{key}": live.slider(f"{label} mean x₁".strip(), mu[0], -4, 4, 0.02),
        f"y{key}": live.slider(f"{label} mean x₂".strip(), mu[1], -3, 3, 0.02),
    }


def covariance_controls(key: str, label: str, sd: tuple[float, float], rho: float) -> dict[str, Control]:
    """Return sliders named sx<key>, sy<key> and rho<key>."""
    return {
        f"sx{key}": live.slider(f"{label} sd x₁".strip(), sd[0], *SD_RANGE, 0.01),
        f"sy{key}": live.slider(f"{label} sd x₂".strip(), sd[1], *SD_RANGE, 0.01),
        f"rho{key}": live.slider(f"{label} corr. ρ".strip(), rho, -MOST_RHO, MOST_RHO, 0.01),
    }


def mean(v: live.Values, key: str) -> Vector:
    """Return the mean that the sliders of `mean_controls` give."""
    return np.array([getattr(v, f"x{key}"), getattr(v, f"y{key}")], float)


def means(v: live.Values) -> Matrix:
    """Return the means that the controls x0, y0, x1 and y1 give, one row per class."""
    return np.array([mean(v, key) for key in "01"])


def covariance(v: live.Values, key: str) -> Matrix:
    """Return the covariance matrix that the sliders of `covariance_controls` give."""
    return plots.covariance_2d(*(getattr(v, name + key) for name in ("sx", "sy", "rho")))


def mean_handle(ax: Axes, key: str, label: str, k: int) -> live.Handle:
    """Return a handle on a mean, in the colour and shape of class k."""
    return live.Handle(
        ax, f"{label} mean".strip(), x=f"x{key}", y=f"y{key}", color=plots.color(k), marker=plots.marker(k)
    )


def covariance_handles(
    ax: Axes, key: str, label: str, k: int, radius: float, centre: str | None = None
) -> list[live.Handle]:
    """Return handles on the rightmost and the lowest point of the ellipse at this Mahalanobis distance.

    Those points are radius * (sd_1, rho sd_2) and -radius * (rho sd_1, sd_2) from the mean, so pulling one
    outwards sets a standard deviation, and sliding it along the edge sets the correlation. Unlike the ends
    of the axes, they are defined for a circle too, and never change places. `centre` is the mean's key.
    """
    centre = key if centre is None else centre

    def handle(name: str, axis: int, signed_radius: float) -> live.Handle:
        own, other = ("sx", "sy") if axis == 0 else ("sy", "sx")

        def at(v: live.Values) -> Vector:
            return mean(v, centre) + signed_radius * covariance(v, key)[axis] / getattr(v, own + key)

        def move(v: live.Values, x: float, y: float) -> dict[str, float]:
            offset = ((x, y) - mean(v, centre)) / signed_radius
            return {own + key: offset[axis], f"rho{key}": offset[1 - axis] / getattr(v, other + key)}

        diamond = live.Handle(
            ax, f"{label} {name}".strip(), at=at, move=move, color=plots.color(k), marker="D"
        )
        diamond.ring.set(markersize=7.5, markeredgewidth=2)
        return diamond

    return [handle("width", 0, radius), handle("height", 1, -radius)]


def fit_height(ax: Axes, peak: float, tops: Sequence[float]) -> None:
    """Set the top of the y axis to the lowest of `tops` that shows the peak, or else to the highest.

    New limits redraw the ticks, which is slow and hides how curves change. So they change in a few steps.
    """
    top = next((top for top in tops if top >= peak), tops[-1])
    if top != ax.get_ylim()[1]:
        ax.set_ylim(top=top)


def polynomial(*coefficients: float, digits: int = 2) -> str:
    """Format a linear or quadratic function of x, from its coefficients, highest power first."""
    powers = ["x²", "x", ""][-len(coefficients) :]
    terms = (f"{c:z.{digits}f}{power}" for c, power in zip(coefficients, powers, strict=True))
    return " + ".join(terms).replace("+ -", "− ").replace("-", "−")
