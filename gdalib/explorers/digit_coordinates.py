"""Figures for lesson 11: the handwritten digits in PCA's coordinates and in Fisher's."""

import warnings
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gdalib import FitWarning, datasets, fisher, fit_lda, gaussian, live, plots
from gdalib._fitting.arrays import Codes, Matrix, Vector
from gdalib.live import show

RANKS = np.arange(1, 10)
TRAINING, VALIDATION = 900, 450
STYLES = {"PCA": {"color": plots.GREY, "ls": ":", "marker": "s"}, "Fisher": {"color": "black", "marker": "o"}}


class View(NamedTuple):
    """One method's first nine coordinates, and what LDA makes of the first q of them."""

    Z: Matrix
    means: Matrix
    wrong: Matrix  # True where the digit of that row is misclassified at the rank of that column


@cache
def shuffled_digits() -> tuple[Matrix, Codes]:
    """Return the training digits followed by the validation digits. The test set is left out."""
    digits = datasets.digits()
    rows = np.random.default_rng(0).permutation(len(digits.y))[: TRAINING + VALIDATION]
    return digits.values[rows], digits.y[rows]


def _mistakes(white: Matrix, y: Codes, phi: Vector, means: Matrix) -> Matrix:
    return np.array(
        [fisher.discriminants(white[:, :q], phi, means[:, :q]).argmax(axis=1) != y for q in RANKS]
    ).T


@cache
def views(m: int) -> dict[str, View]:
    """Learn both kinds of coordinates from the first m digits, and apply them to all the digits."""
    X, y = shuffled_digits()
    with warnings.catch_warnings(action="ignore", category=FitWarning):  # blank pixels, and few rows
        model = fit_lda(X[:m], y[:m])
    Z, means = model.transform(X), model.transform(model.mu)
    U, centre = fisher.principal_directions(X[:m])[:, : len(RANKS)], X[:m].mean(axis=0)
    P = (X - centre) @ U
    P *= fisher.signs((model.mu - centre) @ U)
    pca = fit_lda(P[:m], y[:m])
    # The Cholesky factor is triangular, so the first q whitened coordinates use only the first q of PCA's.
    L = np.linalg.cholesky(pca.Sigma)
    white, white_means = (gaussian.whiten(A, np.zeros(len(L)), L).T for A in (P, pca.mu))
    return {
        "PCA": View(P, pca.mu, _mistakes(white, y, pca.phi, white_means)),
        "Fisher": View(Z, means, _mistakes(Z, y, model.phi, means)),
    }


class _Map:
    """Digits in two coordinates, with each class's numeral at its training mean."""

    def __init__(self, ax: Axes, method: str) -> None:
        ax.set(title=method, xlim=(-0.58, 0.58), ylim=(-0.58, 0.58), xticks=[], yticks=[], aspect="equal")
        ax.set(xlabel="coordinate 1", ylabel="coordinate 2")
        ax.spines[["top", "right"]].set_visible(True)
        names = [f"{method} {k}" for k in range(10)]
        self.ax, self.dots = ax, plots.Scatter(ax, classes=range(10), names=names, ms=4, alpha=0.7, mew=0)
        (self.rings,) = ax.plot([], [], "o", ms=7, mfc="none", mec="black", mew=0.7, gid=f"{method} mistakes")
        self.discs, self.numerals = [], []
        for k in range(10):
            self.discs += ax.plot([], [], "o", ms=12, mfc="white", mec=plots.color(k), mew=1.4, zorder=4 + k)
            self.numerals.append(ax.text(0, 0, str(k), size=10, weight="bold", zorder=4.5 + k))
            self.numerals[k].set(ha="center", va="center_baseline")

    def set(self, view: View, m: int, rows: slice, pair: list[int]) -> None:
        # Scale the m training digits to the frame, which is quicker than moving the axes' limits.
        low, high = np.percentile(view.Z[:m, pair], [0.3, 99.7], axis=0)
        Z, means = ((A[:, pair] - (low + high) / 2) / max(high - low) for A in (view.Z, view.means))
        self.shown = Z[rows]
        self.dots.set(self.shown, shuffled_digits()[1][rows])
        for disc, numeral, mean in zip(self.discs, self.numerals, means, strict=True):
            disc.set_data(mean[:, None])
            numeral.set_position(mean)
        for label, j in zip((self.ax.xaxis.label, self.ax.yaxis.label), pair, strict=True):
            label.set_text(f"coordinate {j + 1}")


def digits_by_rank() -> live.Explorer:
    """The digits in two of PCA's coordinates and two of Fisher's, with LDA's error at each rank."""
    fig, (*axes, ax) = plots.subplots(1, 3, size=(9.4, 3.5), width_ratios=[1, 1, 0.95])
    maps = {method: _Map(panel, method) for method, panel in zip(STYLES, axes, strict=True)}
    ax.set(title="Error (%)", xlabel="rank q", xlim=(0.6, 9.4), ylim=(-2, 85), xticks=RANKS)
    curves = {method: ax.plot([], [], label=method, ms=5, **style)[0] for method, style in STYLES.items()}  # type: ignore[arg-type]
    (cursor,) = ax.plot([], [], color=plots.COLORS[4], lw=9, alpha=0.35, zorder=1, gid="rank")
    ax.legend(loc="upper center", frameon=False)
    drawn = None

    def update(v: live.Values) -> live.Readout:
        nonlocal drawn
        rows = {"validation set": slice(TRAINING, None), "training set": slice(v.m)}
        pair, readout = [v.first - 1, v.first], {}
        for method, view in views(v.m).items():
            wrong = view.wrong[rows[v.rows]]
            if drawn != (v.m, v.rows, v.first):
                maps[method].set(view, v.m, rows[v.rows], pair)
                curves[method].set_data(RANKS, 100 * wrong.mean(axis=0))
            maps[method].rings.set_data(maps[method].shown[wrong[:, v.q - 1] & v.ringed].T)
            validation, training = (view.wrong[part, v.q - 1].mean() for part in rows.values())
            readout[f"{method}, rank {v.q}"] = f"validation error {validation:.1%}, training {training:.1%}"
        cursor.set_data([v.q, v.q], ax.get_ylim())
        drawn = v.m, v.rows, v.first
        return readout

    return live.Explorer(
        fig,
        update,
        controls={
            "q": live.slider("rank q", 2, 1, 9, 1),
            "first": live.slider("across: coordinate", 1, 1, 8, 1),
            "m": live.slider("training digits m", TRAINING, 80, TRAINING, 20),
            "rows": live.choice("show the", ["validation set", "training set"]),
            "ringed": live.checkbox("mark the mistakes at rank q"),
        },
        presets={
            "Coordinates 3 and 4": {"first": 3, "q": 4},
            "All nine": {"q": 9, "ringed": True},
            "80 digits: training": {"m": 80, "q": 9, "rows": "training set"},
            "80 digits: validation": {"m": 80, "q": 9},
        },
        description="Handwritten digits in the first two coordinates of PCA and of Fisher's discriminant. "
        "Each plot separates some of the ten classes, while others overlap. A third panel shows that the "
        "validation error falls as more coordinates are kept, and is lower for Fisher's at every rank.",
    )


def sample_digits() -> None:
    """Three handwritten examples of each digit."""
    X, y = shuffled_digits()
    images = [[np.pad(X[y == k][row].reshape(8, 8), 1) for k in range(10)] for row in range(3)]
    fig, ax = plots.subplots(size=(8, 2.5))
    ax.imshow(np.block(images), cmap="Greys", interpolation="nearest")
    ax.set_axis_off()
    show.figure(fig, "Three handwritten examples of each digit from 0 to 9, as grey images of 8 by 8 pixels.")


LESSON = 11
EXPLORERS = [digits_by_rank]
FIGURES = [sample_digits]
