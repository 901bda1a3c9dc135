"""The explorer of lesson 08 that shows a spam filter's reasons, word by word."""

from __future__ import annotations

import math
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import regex
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

import gdalib
from gdalib import live, plots, text
from gdalib.explorers.parts import FILTERS
from gdalib.live.controls import Control

if TYPE_CHECKING:
    from gdalib._fitting.evidence import Evidence, WordEvidence
    from gdalib.datasets import Messages
    from gdalib.spam import SpamFilter

ROWS = 13  # the prior, the words, the absent words and the total
LONGEST = 18  # characters of a word, pair or label that fit beside the bars
EXAMPLES = {
    "Spam": "WIN a £500 prize! Call now to claim",
    "Ham": "I'll be home later, do we need milk?",
    "Innocent": "Are you free? Call me",
    "Padded": "Claim your prize sorry I'll go home when he did",
    "Repeated": "free free free free free free",
    "Unknown words": "Fr3e pr1ze cl4im",
    "Ruled line": "Sorry, I'll be home later " + "/ " * 30,
}


def course_filter(messages: Messages | None) -> SpamFilter:
    """Return the default filter, fitted to one copy of each of these messages, or of the course's."""
    messages = (messages or gdalib.datasets.sms_messages()).distinct()
    return gdalib.fit_spam_filter(messages.texts, messages.labels)


def _short(name: object, most: int = LONGEST) -> str:
    line = " ".join(str(name).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def _as_typed(word: str) -> str:
    """Take the spaces out of a pair or run of characters from a script that has none."""
    closed = "".join(word.split())
    return closed if regex.fullmatch(f"(?:{text.UNSPACED})+", closed) else word


def _signed(value: float, decimals: int) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def _name(word: WordEvidence) -> str:
    """Name a row. A pair stands in square brackets, so that it reads as one feature."""
    tokens, times = str(word.word).split(), f" ×{word.occurrences}" * (word.occurrences > 1)
    if len(tokens) < 2:
        return _short(word.word, LONGEST - len(times)) + times
    room = LONGEST - len(times) - 2
    first = _short(tokens[0], max(room // 2, room - 1 - len(tokens[1])))  # leave room for the second word
    return f"[{_short(_as_typed(' '.join([first, *tokens[1:]])), room)}]{times}"


def _steps(evidence: Evidence, bernoulli: bool) -> list[tuple[str, float | None]]:
    """Name each term of the log-odds: the words in order, and then the pairs. One outside V has None.

    If there are too many words, the weakest share one row.
    """
    words, room = evidence.words, ROWS - 2 - bernoulli
    strongest = np.argsort([-abs(word.contribution) for word in words], kind="stable")
    shown, rest = np.split(strongest, [room if len(words) <= room else room - 1])
    steps: list[tuple[str, float | None]] = [("(prior)", evidence.prior)]
    steps += [(_name(words[i]), words[i].contribution if words[i].known else None) for i in sorted(shown)]
    if len(rest):
        steps.append((f"({len(rest):,} others)", sum(words[i].contribution for i in rest)))
    return steps + [("(absent words)", evidence.absent)] * bernoulli


class _Waterfall:
    """Bars that each start where the last one ended, and a bar for their total.

    The axes run from -1 to 1 at all times, and only three labels give the scale, since new ticks are slow.
    """

    def __init__(self, ax: Axes) -> None:
        ax.set(xlim=(-1.04, 1.04), ylim=(ROWS - 0.4, -0.6), yticks=[])
        ax.set_xticks(np.linspace(-1, 1, 5), [""] * 5)
        ax.spines["left"].set_visible(False)
        ax.axvline(0, color="black", lw=1)
        ax.barh(range(0, ROWS, 2), 3.65, 1, left=-2.07, color="#f2f2f2", clip_on=False, zorder=0)
        self.bars = PolyCollection([], lw=0, gid="bars")
        ax.add_collection(self.bars, autolim=False)
        (self.links,) = ax.plot([], [], color=plots.GREY, lw=0.8)

        def label(x: float, y: float, ha: str, gid: str, **style: Any) -> Any:
            return ax.text(x, y, "", ha=ha, va="center", size=11, parse_math=False, gid=gid, **style)

        weights = ["normal"] * (ROWS - 1) + ["bold"]
        self.names = [label(-1.08, row, "right", "name", weight=w) for row, w in enumerate(weights)]
        self.numbers = [label(1.54, row, "right", "number", weight=w) for row, w in enumerate(weights)]
        self.ticks = [label(x, ROWS + 0.25, "center", "tick") for x in (-1, 0, 1)]
        self.sides = [label(-0.06, -1.2, "right", "side"), label(0.06, -1.2, "left", "side")]
        ax.text(0, ROWS + 1.2, "log-odds, added up from the top", ha="center", va="center", size=11)

    def set(self, steps: list[tuple[str, float | None]], sides: list[tuple[str, str]]) -> None:
        """Draw these steps. `sides` holds the name and colour of the class on the left, then on the right."""
        ends = np.cumsum([value or 0.0 for _, value in steps])
        reach = 10 * 2 ** math.ceil(math.log2(max(abs(ends).max() / 10, 1)))
        start, stop = np.r_[0, ends[:-1], 0] / reach, np.r_[ends, ends[-1]] / reach
        rows = np.r_[: len(steps), ROWS - 1]
        corners = [[start, rows - 0.36], [stop, rows - 0.36], [stop, rows + 0.36], [start, rows + 0.36]]
        self.bars.set_verts(np.transpose(corners, (2, 0, 1)))  # type: ignore[arg-type]
        self.bars.set_facecolor([sides[rightwards][1] for rightwards in (stop > start).tolist()])
        breaks = np.full(len(steps), np.nan)
        self.links.set_data(
            np.c_[stop[:-1], stop[:-1], breaks].ravel(), np.c_[rows[:-1], rows[1:], breaks].ravel()
        )

        lines = [(name, "not in V" if x is None else _signed(x, int(abs(x) < 1000))) for name, x in steps]
        lines += [("", "")] * (ROWS - 1 - len(steps)) + [("total", _signed(ends[-1], int(reach < 1000)))]
        for name, number, line in zip(self.names, self.numbers, lines, strict=True):
            name.set_text(line[0])
            number.set_text(line[1])
        for tick, value in zip(self.ticks, [f"−{reach:,}", "0", f"+{reach:,}"], strict=True):
            tick.set_text(value)
        for side, arrow, (name, colour) in zip(self.sides, ["← {}", "{} →"], sides, strict=True):
            if side.get_text() != arrow.format(name) or side.get_color() != colour:
                side.set(text=arrow.format(name), color=colour)


def _examples_from(spam_filter: SpamFilter) -> dict[str, str]:
    """Make messages out of a filter's own most telling words."""
    best = list(spam_filter.telling_words(10).items())[::-1][:4]
    telling = [(label, [_as_typed(str(word)) for word in words]) for label, words in best]
    readable = [sorted(words, key=lambda word: not word.isalpha())[:3] for _, words in telling[:2]]
    examples = {"Mixed": " ".join(word for words in readable for word in words)}
    return examples | {f"Words of {_short(label, 40)}": " ".join(words[:5]) for label, words in telling}


def _settings(spam_filter: SpamFilter, phi: float, has_pairs: bool) -> dict[str, Control]:
    """Return controls whose steps pass through the filter's own settings, so that they start as it does."""
    alpha = spam_filter.alpha or 1.0
    below, above = (max(math.floor(100 * room - 0.5), 0) / 100 for room in (phi, 1 - phi))
    models = {name: model for name, model in FILTERS.items() if has_pairs or model != "default"}
    return {
        "event_model": live.choice("filter", models, spam_filter.event_model or "default"),
        "alpha": live.slider(
            "smoothing α", spam_filter.alpha or 0.001, alpha / 1000, alpha * 100, 0.05, log=True
        ),
        "phi": live.slider("prior φ", phi, phi - below, phi + above, 0.01),
    }


def word_evidence(
    source: SpamFilter | Messages | None = None, *, event_model: str | None = "multinomial"
) -> live.Explorer:
    """Type a message, and see each word's evidence add up to the log-odds.

    Give any fitted filter, or the course's messages, which are the default. For messages, `event_model` says
    which filter to start with: None is the default filter. With more than two classes, the two most probable
    are compared. The prior slider is that of the last class, and the others share the rest in proportion.
    """
    if isinstance(source, gdalib.SpamFilter):
        fitted, first, examples = source, source, _examples_from(source)
    elif source is None or isinstance(source, gdalib.datasets.Messages):
        fitted, examples = course_filter(source), EXAMPLES
        first = fitted.refit(event_model=event_model)
    else:
        raise ValueError(f"word_evidence needs what fit_spam_filter returns, not a {type(source).__name__}.")
    classes = fitted.classes.tolist()
    priors = np.clip(fitted.model.phi, 1e-9, 1 - 1e-9)  # a prior of 0 would need a bar of infinite length
    shares = priors[:-1] / priors[:-1].sum()
    fig, ax = plots.subplots()
    fig.set_layout_engine("none")
    ax.set_position((0.29, 0.13, 0.56, 0.79))
    waterfall = _Waterfall(ax)

    @cache
    def base(event_model: str) -> SpamFilter:
        return fitted if event_model == "default" else fitted.refit(event_model=event_model)

    @lru_cache(maxsize=2)
    def refit(event_model: str, alpha: float, phi: float) -> SpamFilter:
        return base(event_model).refit(alpha=alpha, priors=[*shares * (1 - phi), phi])

    def update(v: live.Values) -> live.Readout:
        current = refit(v.event_model, v.alpha, v.phi)
        evidence = current.evidence(v.message)
        pair = [classes.index(label) for label in (evidence.against, evidence.label)]
        waterfall.set(
            _steps(evidence, v.event_model == "bernoulli"),
            [(_short(classes[k]), plots.color(k)) for k in pair],
        )
        if len(classes) == 2:
            probability = gdalib.logistic.sigmoid(evidence.log_odds)
        else:
            probability = current.predict_proba(v.message)[0, pair[1]]
        winner = evidence.label if evidence.log_odds > 0 else evidence.against
        shown = (
            "over 0.999"
            if probability > 0.999
            else "under 0.001"
            if probability < 0.001
            else f"{probability:.3f}"
        )
        return {
            "verdict": _short(winner, 40) if abs(evidence.log_odds) > 1e-9 else "a tie",
            f"P({_short(evidence.label, 40)} | message)": shown,
            f"prior of {_short(classes[-1], 40)}": f"{v.phi:.3g}",
        }

    return live.Explorer(
        fig,
        update,
        controls={
            "message": live.text_box("message", next(iter(examples.values()))),
            **_settings(first, float(priors[-1]), has_pairs=fitted.event_model is None),
        },
        presets={label: {"message": message} for label, message in examples.items()},
        description="A bar for the prior and for each word or pair in a message. Each starts where the last "
        "one ended. Bars to the right favour one class and bars to the left the other. The last bar is "
        "their total, the log-odds.",
    )


LESSON = 8
EXPLORERS = [word_evidence]
