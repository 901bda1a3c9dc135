"""One small figure for each kind of matplotlib artist. Each function draws it with one thing set by t."""

import numpy as np
from matplotlib import patches, patheffects

from gdalib import live, plots

x = np.linspace(0.05, 0.95, 12)
Z = np.add.outer(x**2, np.sin(5 * x))


def clipped(ax, t):
    (line,) = ax.plot(x, x, lw=60)
    line.set_clip_path(patches.Circle((t, t), 0.2, transform=ax.transData))


def logarithmic(ax, t):
    ax.set(yscale="log", ylim=(0.01, 10 * t))
    ax.plot(x, x, lw=6)


def surface(ax, t):
    ax.inset_axes((0, 0, 1, 1), projection="3d").plot_surface(*np.meshgrid(x, x), np.sin(9 * t * Z))


KINDS = {
    "line": lambda ax, t: ax.plot(x, np.where(abs(x - 0.5) < 0.1, np.nan, 2 * t * x), lw=8, alpha=0.7),
    "dashes": lambda ax, t: ax.plot(x, t * x, "--", x, 1 - t * x, ":", lw=8),
    "markers": lambda ax, t: ax.plot(x, t * x, "o", x, 1 - t * x, "^", ms=18, mec="black"),
    "scatter": lambda ax, t: ax.scatter(x, t * x, s=900 * x, c=x, edgecolors="black"),
    "fill": lambda ax, t: ax.fill_between(x, t * x, x**3, alpha=0.5),
    "ellipse": lambda ax, t: ax.add_patch(patches.Ellipse((t, 0.5), 0.7, 0.3, angle=30, ec="red", lw=4)),
    "arrow": lambda ax, t: ax.annotate("", (t, 0.9), (0.1, 0.1), arrowprops={"width": 12, "headwidth": 30}),
    "quiver": lambda ax, t: ax.quiver(x, t * x, x, -x, width=0.02),
    "bars": lambda ax, t: ax.bar(x, t * x, width=0.06),
    "segments": lambda ax, t: ax.vlines(x, 0, t * x, lw=8, colors=["red", "blue"], ls=["-", "--"]),
    "text": lambda ax, t: ax.text(
        t - 0.5, 0.3, "<b>Two\nlines", size=30, weight="bold", rotation=20, bbox={"fc": "y"}
    ),
    "maths": lambda ax, t: ax.text(t, 0.4, r"$\Sigma^{-1}\mu$", size=50, ha="center"),
    "outlined": lambda ax, t: ax.text(
        t, 0.4, "Ab", size=60, path_effects=[patheffects.withStroke(linewidth=6, foreground="red")]
    ),
    "legend": lambda ax, t: ax.legend(
        ax.plot([], [], "o-", lw=9), ["a line"], loc=(t / 2, t), facecolor="gold"
    ),
    "image": lambda ax, t: ax.imshow(Z, extent=(0, t, 0, 1), aspect="auto", alpha=0.8),
    "smooth": lambda ax, t: ax.imshow(
        Z, extent=(0, t, 0, 1), aspect="auto", origin="lower", interpolation="bilinear"
    ),
    "resampled": lambda ax, t: ax.imshow(Z, extent=(0, t, 0, 1), aspect="auto", interpolation="bicubic"),
    "contours": lambda ax, t: ax.contourf(x, t * x, Z),
    "mesh": lambda ax, t: ax.pcolormesh(x, t * x, Z),
    "gouraud": lambda ax, t: ax.pcolormesh(x, t * x, Z, shading="gouraud"),
    "hatch": lambda ax, t: ax.bar([t], [0.8], width=0.4, hatch="//"),
    "clipped": clipped,
    "logarithmic": logarithmic,
    "surface": surface,
}


def draw(ax, kind, t):
    ax.clear()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    KINDS[kind](ax, t)


def figure(kind, t=0.7):
    fig, ax = plots.subplots(size=(5, 4))
    fig.set_layout_engine("none")
    draw(ax, kind, t)
    return fig, ax


def explorer():
    fig, ax = figure("line")
    controls = {"kind": live.choice("kind", list(KINDS)), "t": live.slider("t", 0.7, 0.3, 0.7, 0.1)}
    return live.Explorer(fig, lambda v: draw(ax, v.kind, v.t), controls=controls, description="Artists.")
