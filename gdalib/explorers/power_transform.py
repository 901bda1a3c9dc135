"""An explorer for lesson 06: a Box-Cox transform brings Spambase closer to GDA's assumptions."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from matplotlib.patches import Polygon
from scipy.special import boxcox

from gdalib import datasets, fit_lda, gaussian, live, plots
from gdalib.explorers.data_efficiency import FITS
from gdalib.explorers.parts import fit_height
from gdalib.study import simulation

FOLDS = 5


def spambase_transform() -> live.Explorer:
    """Transform every Spambase feature by one power. See one histogram, and both models' accuracy."""
    mails = datasets.spambase()
    X, y = mails.values, (mails.y == "spam").astype(int)
    values, places = np.unique(X, return_inverse=True)  # few values are distinct, so transform only those
    places, columns = places.reshape(X.shape), mails.columns

    fig, (left, right) = plots.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(-3, 4), ylim=(0, 1.5), xlabel="the transformed feature, standardised", ylabel="density")
    edges, grid = np.linspace(-3, 4, 36), np.linspace(-3, 4, 141)
    bars = [Polygon([(0, 0)], color=plots.color(k), alpha=0.35, lw=0, gid=f"histogram {k}") for k in (0, 1)]
    gaussians = []
    for k, name in enumerate(["ham", "spam"]):
        left.add_artist(bars[k])
        gaussians += left.plot(
            [], [], color=plots.color(k), marker=plots.marker(k), markevery=10, ms=5, label=name
        )
    right.set(xlim=(0.87, 0.96), ylim=(1.6, -0.6), xlabel="cross-validation accuracy")
    right.set_yticks([0, 1], labels=simulation.MODELS)
    right.grid(axis="x", color="#e6e6e6")
    right.set_axisbelow(True)
    (pairs,) = right.plot([], [], "-s", color="#999999", lw=0.8, ms=4, label="one fold")
    (means,) = right.plot([], [], "|", color="black", ms=18, mew=3, label="mean of the folds")
    fig.legend(loc="outside upper center", ncols=4, frameon=False)

    @lru_cache(maxsize=200)
    def accuracies(power: float, fold: int) -> list[float]:
        """Return both models' accuracy on one fold. One fold per frame keeps the slider responsive."""
        Z, test = boxcox(values + 0.1, power)[places], np.arange(len(y)) % FOLDS == fold
        return [np.mean(fit(Z[~test], y[~test]).predict(Z[test]) == y[test]) for fit in FITS]

    def update(v: live.Values) -> Iterator[live.Readout]:
        x = boxcox(X[:, columns.index(v.feature)] + 0.1, v.power)
        x = (x - x.mean()) / x.std()
        model = fit_lda(x[:, None], y)
        for k in (0, 1):
            heights = np.histogram(x[y == k], edges)[0] / (np.sum(y == k) * (edges[1] - edges[0]))
            bars[k].set_xy(np.column_stack([edges.repeat(2), np.pad(heights.repeat(2), 1)]))
            gaussians[k].set_data(grid, np.exp(gaussian.log_density(grid[:, None], model.mu[k], model.Sigma)))
        fit_height(left, max(np.max(np.asarray(bar.get_xy())[:, 1]) for bar in bars), (1.5, 3, 5))
        pairs.set_data([], [])
        means.set_data([], [])
        readout = {"Skewness": f"{round(np.mean(x**3), 1) + 0.0}", "GDA": "…", "Logistic": "…"}
        readout["E-mails outside the plot"] = f"{np.sum((x < edges[0]) | (x > edges[-1]))}"
        yield readout | {"Folds": f"0 of {FOLDS}"}
        by_fold = []
        for fold in range(FOLDS):
            by_fold.append([*accuracies(v.power, fold), np.nan])
            pairs.set_data(np.ravel(by_fold), [0, 1, np.nan] * len(by_fold))
            mean = np.mean(by_fold, axis=0)[:2]
            means.set_data(mean, [0, 1])
            yield readout | {
                "GDA": f"{mean[0]:.3f}",
                "Logistic": f"{mean[1]:.3f}",
                "Folds": f"{fold + 1} of {FOLDS}",
            }

    features = {
        "number of capitals": "capital_total",
        "longest capital run": "capital_run_longest",
        "the character !": "!",
        "the word free": "free",
    }
    return live.Explorer(
        fig,
        update,
        controls={
            "power": live.slider("power", 1, -0.5, 1, 0.05),
            "feature": live.choice("histogram of", features),
        },
        presets={"Raw": {}, "Square root": {"power": 0.5}, "Logarithm": {"power": 0}},
        separate=[["feature"]],
        description="Left: histograms of one Spambase feature in ham and in spam, with the two Gaussians "
        "that GDA fits to them. Right: the cross-validation accuracy of GDA and of logistic regression on "
        "all the features, in each of five folds and on average.",
    )


LESSON = 6
EXPLORERS = [spambase_transform]
