"""Figures for lesson 09, trusting a classifier."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

import gdalib
from gdalib import live, plots
from gdalib._fitting.arrays import Codes, Vector
from gdalib.explorers import parts
from gdalib.live import show
from gdalib.logistic import sigmoid
from gdalib.study import evaluation, outcomes

if TYPE_CHECKING:
    from gdalib.datasets import Messages

REACH = 30  # of the threshold, in log-odds. The axis is linear up to here, and logarithmic beyond
COST_TOPS = (1.15, 3, 10, 30, 100, 300, 1000, 10_000)  # the steps in which the cost axis grows
DOUBTS = (0.1, 0.01, 0.001)  # the edges of the bands of confidence, as probabilities of being wrong


def _event_model(name: str) -> str | None:
    return None if name == "default" else name


class Halves(NamedTuple):
    """Distinct messages, split as the lesson splits them. Class 1 is spam."""

    texts: np.ndarray
    y: Codes
    train: np.ndarray

    @classmethod
    def of(cls, messages: "Messages | None") -> "Halves":
        distinct = (messages or gdalib.datasets.sms_messages()).distinct()
        y = (distinct.labels == "spam").astype(int)
        return cls(distinct.texts, y, evaluation.stratified_folds(y, 2) == 0)

    def test_scores(self) -> dict[str, Vector]:
        """Return each filter's log-odds for the test half."""
        fitted = gdalib.fit_spam_filter(self.texts[self.train], self.y[self.train])
        return {
            name: evaluation.log_odds(fitted.refit(event_model=_event_model(name)), self.texts[~self.train])
            for name in parts.FILTERS.values()
        }

    def platt_scaling(self, name: str) -> dict[str, float]:
        """Return the slope and shift that logistic regression finds, from the training half alone."""
        texts, y = self.texts[self.train], self.y[self.train]
        fit = partial(gdalib.fit_spam_filter, event_model=_event_model(name))
        z = evaluation.cross_predict(fit, texts, y, evaluation.stratified_folds(y), evaluation.log_odds)
        model = gdalib.fit_logistic(z[:, None], y)
        return {"slope": float(model.theta[0]), "shift": float(model.theta_0)}


def _segments(x: Any, low: Any, high: Any) -> tuple[Vector, Vector]:
    """Return upright segments as one broken line."""
    x, low, high, breaks = np.broadcast_arrays(x, low, high, np.nan)
    return np.column_stack([x, x, breaks]).ravel(), np.column_stack([low, high, breaks]).ravel()


def _roc_axes(ax: Axes) -> None:
    rate = np.append(0, np.geomspace(1e-4, 1, 60))
    ax.plot(rate, rate, ls=":", lw=1.5, color=plots.GREY, label="guessing")
    ax.set(xlabel="false positive rate", ylabel="recall", ylim=(-0.03, 1.04))


def roc_staircase(y: Codes, p: Vector) -> None:
    """The ROC curve of a few examples, each step labelled with the probability that causes it."""
    y, p = outcomes.scored(y, p)
    fig, ax = plots.subplots(size=(5.6, 4.0))
    fpr, tpr = evaluation.roc_curve(y, p)
    ax.fill_between(fpr, tpr, color="0.92")
    pairs: dict[str, Any] = {"color": "0.75", "lw": 0.7, "zorder": 1}  # a cell for each (spam, ham) pair
    ax.vlines(np.linspace(0, 1, np.sum(y == 0) + 1), 0, 1, **pairs)
    ax.hlines(np.linspace(0, 1, np.sum(y == 1) + 1), 0, 1, **pairs)
    ax.plot(fpr, tpr, "o-", color="black", ms=5, label="ROC curve")
    _roc_axes(ax)
    for i, score in enumerate(np.unique(p)[::-1]):
        up = tpr[i + 1] > tpr[i]
        ax.annotate(
            f"{score:.2f}",
            (fpr[i : i + 2].mean(), tpr[i : i + 2].mean()),
            xytext=(18, 0) if up else (0, 9),
            textcoords="offset points",
            ha="center",
            va="center",
            size=11,
            color=plots.color(int(up)),
        )
    ax.set(ylim=(-0.03, 1.1))
    ax.legend(loc="lower right")
    show.figure(
        fig,
        f"The ROC curve of {len(y)} messages is a staircase from (0, 0) to (1, 1), a step up for each spam "
        f"and a step right for each ham. The shaded area under it is {evaluation.auc(y, p):.3f}.",
    )


def threshold_desk(messages: "Messages | None" = None) -> live.Explorer:
    """Test messages by their log-odds, with a threshold to drag and a cost for each kind of error."""
    halves = Halves.of(messages)
    y, scores = halves.y[~halves.train], halves.test_scores()
    sizes = np.bincount(y)
    grid = np.linspace(-REACH, REACH, 301)
    above = {name: [evaluation.share_above(z[y == k], grid) for k in (0, 1)] for name, z in scores.items()}
    areas = {name: evaluation.auc(y, z) for name, z in scores.items()}
    heights = y + np.random.default_rng(9).uniform(-0.2, 0.2, len(y))

    fig, spare = plots.subplots(size=(9.0, 3.9))
    spare.remove()
    axes = fig.subplot_mosaic("sr;cr", width_ratios=(2, 1), height_ratios=(3, 2))  # type: ignore[call-overload]
    strip, cost_ax, roc = axes["s"], axes["c"], axes["r"]
    edge = 1.3 * max(100, *(np.abs(z).max() for z in scores.values()))
    ticks = [-100, -REACH, -15, 0, 15, REACH, 100]
    for ax in (strip, cost_ax):
        ax.set_xscale("symlog", linthresh=REACH, linscale=1.5)
        ax.set_xticks(ticks, [str(tick).replace("-", "−") * (ax is cost_ax) for tick in ticks])
        ax.set_xlim(-edge, edge)
    strip.set(ylim=(-0.65, 1.65))
    strip.set_yticks([0, 1], ["ham", "spam"])
    cost_ax.set(ylim=(0, COST_TOPS[0]), ylabel="relative cost")
    cost_ax.yaxis.set_major_formatter("{x:\u2007>4g}")  # padded, so that the label never moves
    cost_ax.set_xlabel(f"log-odds of spam (log scale beyond ±{REACH})")
    cost_ax.axhline(1, lw=1, color="0.75")
    _roc_axes(roc)
    roc.set_xscale("symlog", linthresh=0.001, linscale=0.6)
    roc.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
    roc.set(xlim=(-0.0002, 1.1), ylabel="recall (ROC curve)")

    dots = plots.Scatter(strip, ms=3.5, mew=0, alpha=0.5)
    (cut,) = strip.plot([], [], color="black", gid="threshold")
    corners = [
        [
            strip.text(x, height, "", ha=side, va="center", size=11, color=plots.color(k))
            for k, height in enumerate((-0.45, 1.45))
        ]
        for x, side in ((-edge / 1.1, "left"), (edge / 1.1, "right"))
    ]
    (costs,) = cost_ax.plot([], [], color="black", lw=1.6, gid="costs")
    (formula,) = cost_ax.plot([], [], ls="--", lw=1.6, color=plots.COLORS[2], label="the formula's threshold")
    (paid,) = cost_ax.plot([], [], "o", color="black", ms=8, gid="paid")
    (curve,) = roc.plot([], [], color="black", lw=1.6, gid="roc")
    (here,) = roc.plot([], [], "o", color="black", ms=8, gid="here", label="your threshold")
    fig.legend(handles=[here, formula, roc.lines[0]], loc="outside upper center", ncols=3, frameon=False)
    drawn: dict[str, object] = {}

    def changed(part: str, *inputs: object) -> bool:
        before, drawn[part] = drawn.get(part), inputs
        return before != inputs

    def update(v: live.Values) -> live.Readout:
        z = scores[v.event_model]
        no_filter = min(v.cost_fp * sizes[0], v.cost_fn * sizes[1])
        if changed("scores", v.event_model):
            dots.set(np.column_stack([z, heights]), y)
            curve.set_data(*evaluation.roc_curve(y, z))
        if changed("costs", v.event_model, v.cost_fp, v.cost_fn):
            fpr, tpr = above[v.event_model]
            total = v.cost_fp * sizes[0] * fpr + v.cost_fn * sizes[1] * (1 - tpr)
            costs.set_data(grid, total / no_filter)
        C = evaluation.confusion_matrix(y, z > v.threshold)
        for i, verb in enumerate(("passed", "blocked")):
            for k, noun in enumerate(("ham", "spam")):
                corners[i][k].set_text(f"{C[i, k]:,} {noun} {verb}")
        cost = v.cost_fp * C[1, 0] + v.cost_fn * C[0, 1]
        cut.set_data([v.threshold] * 2, [-0.3, 1.3])
        paid.set_data([v.threshold], [cost / no_filter])
        parts.fit_height(cost_ax, 1.1 * cost / no_filter, COST_TOPS)
        formula.set_data(*_segments(by_formula(v)["threshold"], 0, cost_ax.get_ylim()[1]))
        here.set_data(C[1, :, None] / sizes[:, None])
        precision, recall = evaluation.precision_recall(C)
        return {
            "accuracy": f"{np.trace(C) / len(y):.1%}",
            "precision": f"{precision:.1%}" if C[1].any() else "undefined",
            "recall": f"{recall:.1%}",
            "cost": f"{cost:,} (no filter: {no_filter:,})",
            "AUC": f"{areas[v.event_model]:.3f}",
        }

    def by_formula(v: live.Values) -> dict[str, float]:
        t = evaluation.cost_threshold(v.cost_fp, v.cost_fn)
        return {"threshold": float(np.log(t / (1 - t)))}

    return live.Explorer(
        fig,
        update,
        controls={
            "threshold": live.slider("threshold", 0, -REACH, REACH, 0.1),
            "event_model": live.choice("filter", parts.FILTERS),
            "cost_fp": live.slider("cost of FP", 1, 1, 100, 1),
            "cost_fn": live.slider("cost of FN", 1, 1, 100, 1),
        },
        handles=[live.Handle(strip, "threshold", x="threshold", y=0.5)],
        presets={
            "Ham is precious": {"cost_fp": 9, "threshold": 2.2},
            "Spam is dangerous": {"cost_fn": 20, "threshold": -3.0},
            "Bernoulli": {"event_model": "bernoulli"},
            "Bernoulli, moved": {"event_model": "bernoulli", "threshold": -15.0},
        },
        actions={"Use the formula": by_formula},
        description="Ham and spam from the test set lie in two rows along the log-odds, cut by a threshold. "
        "Below is the cost of every threshold. Beside them is the ROC curve.",
    )


def reliability_diagram(messages: "Messages | None" = None) -> live.Explorer:
    """The filter's probabilities against what happened, with its log-odds to rescale and shift."""
    halves = Halves.of(messages)
    y, scores = halves.y[~halves.train], halves.test_scores()
    base_rate = halves.y[halves.train].mean()

    fig, (ax, tally) = plots.subplots(1, 2, width_ratios=(1, 1.25))
    ax.plot([0, 1], [0, 1], ls=":", lw=1.5, color=plots.GREY)
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel="predicted P(spam)", ylabel="share that is spam")
    (bars,) = ax.plot([], [], color="0.65", lw=2, gid="intervals")
    (points,) = ax.plot([], [], "o-", color="black", lw=1.2, ms=7, gid="reliability")

    bands = np.arange(len(DOUBTS) + 1)
    tally.set_yscale("symlog", linthresh=1, linscale=0.5)
    tally.set_yticks([0, 1, 10, 100, 1000], ["0", "1", "10", "100", "1,000"])
    tally.set_xticks(bands, ["50–90%", "90–99%", "99–99.9%", "over 99.9%"], size=10.5)
    tally.set(xlim=(-0.5, 3.5), ylim=(0, len(y)), xlabel="confidence in the prediction", ylabel="errors")
    thick: dict[str, Any] = {"lw": 20, "solid_capstyle": "butt"}
    (expected,) = tally.plot([], [], color="0.72", label="expected", **thick)
    (made,) = tally.plot([], [], color="black", label="made", **thick)
    legend = tally.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, frameon=False)
    for line in legend.get_lines():
        line.set_linewidth(9)

    def update(v: live.Values) -> live.Readout:
        z = v.slope * scores[v.event_model] + v.shift
        p, doubt, wrong = sigmoid(z), sigmoid(-np.abs(z)), (z > 0) != y
        stated, happened, sizes = evaluation.reliability(y, p, v.bins)
        points.set_data(stated, happened)
        bars.set_data(*_segments(stated, *evaluation.interval(happened * sizes, sizes)))
        band = np.digitize(doubt, DOUBTS)
        expected.set_data(*_segments(bands - 0.16, 0, np.bincount(band, doubt, len(bands))))
        made.set_data(*_segments(bands + 0.16, 0, np.bincount(band, wrong, len(bands))))
        return {
            "errors expected": f"{doubt.sum():.1f}",
            "made": f"{wrong.sum():,}",
            "over 99.9% sure": f"{np.mean(band == bands[-1]):.0%} of messages",
            "Brier score": f"{evaluation.brier_score(y, p):.4f}",
        }

    return live.Explorer(
        fig,
        update,
        controls={
            "slope": live.slider("slope a", 1, 0, 2, 0.01),
            "shift": live.slider("shift b", 0, -10, 10, 0.01),
            "event_model": live.choice("filter", parts.FILTERS),
            "bins": live.slider("bins", 5, 2, 15, 1),
        },
        presets={
            "Timid": {"slope": 0.05},
            "Base rate": {"slope": 0, "shift": round(float(np.log(base_rate / (1 - base_rate))), 2)},
            "Bernoulli": {"event_model": "bernoulli"},
        },
        separate=[["bins"]],
        actions={"Recalibrate": lambda v: halves.platt_scaling(v.event_model)},
        description="On the left, the share of spam in each bin of predicted probability, with its interval, "
        "against the diagonal. On the right, errors expected and errors made in four bands of "
        "confidence: the most confident band has far more errors than expected.",
    )


LESSON = 9
EXPLORERS = [threshold_desk, reliability_diagram]
FIGURES = [roc_staircase]
