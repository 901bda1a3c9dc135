"""Mark an answer: not attempted, right, a mistake that has a name, or wrong in a way that we can show."""

import copy
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Function = Callable[..., Any]


@dataclass(frozen=True)
class Verdict:
    """What a check concluded, and what it tells the student."""

    status: Literal["untried", "right", "mistake", "wrong"]
    message: str

    def __str__(self) -> str:
        return {"untried": "○ ", "right": "✓ "}.get(self.status, "✗ ") + self.message


UNTRIED = Verdict("untried", "This exercise is not attempted yet.")


@dataclass(frozen=True)
class Number:
    """An answer to work out or predict: a number, a list of numbers, or a word.

    `mistakes` maps what to tell the student to the wrong answer that prompts it. `why` follows a right one.
    """

    solution: Any
    mistakes: Mapping[str, Any]
    tolerance: float = 1e-3
    why: str = ""

    def mark(self, answer: Any) -> Verdict:
        """Compare an answer with the solution, and then with each known mistake."""
        if _blank(answer):
            return UNTRIED
        if _same(answer, self.solution, 0, self.tolerance):
            return Verdict("right", f"Right. {self.why}".strip())
        for message, mistake in self.mistakes.items():
            if _same(answer, mistake, 0, self.tolerance):
                return Verdict("mistake", f"Not yet. {message}")
        advice = _wrong_form(answer, self.solution) or f"{_brief(answer)} is not the answer. Try the hint."
        return Verdict("wrong", f"Not yet. {advice}")


@dataclass(frozen=True)
class Formula:
    """A function to write or mend, tried on several `cases`, each a tuple of arguments.

    `mistakes` maps what to tell the student to a function that makes that mistake. For "find the bug",
    `planted` is the function as the lesson gives it, which counts as not attempted.
    """

    solution: Function
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Function]
    planted: Function | None = field(default=None, kw_only=True)
    why: str = field(default="", kw_only=True)

    def mark(self, answer: Any) -> Verdict:
        """Run an answer on every case, and compare it with the solution and then with each known mistake."""
        if not callable(answer):
            return Verdict("wrong", "Not yet. Give the check the function itself, with no brackets after it.")
        try:
            results = self._run(answer)
        except NotImplementedError:
            return UNTRIED
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[1:]
            where = next((f.line for f in line if f.name == getattr(answer, "__name__", "") and f.line), "")
            said = f"{type(error).__name__}: {error}" + f"\n  in the line: {where}" * bool(where)
            return Verdict("wrong", f"Not yet. Your function raised {said}")
        if all(result is None for result in results):
            return Verdict("wrong", "Not yet. Your function returns None. Is its `return` missing?")
        if all(_blank(result) for result in results):
            return UNTRIED
        expected = self._run(self.solution)
        if _all_same(results, expected):
            return Verdict("right", f"Right, on all {len(self.cases)} inputs. {self.why}".strip())
        if self.planted and _all_same(results, self._run(self.planted)):
            return Verdict("untried", "This exercise is not attempted yet: the bug is still there.")
        for message, mistake in self.mistakes.items():
            if _all_same(results, self._run(mistake)):
                return Verdict("mistake", f"Not yet. {message}")
        return self._counterexample(answer, results, expected)

    def _run(self, function: Function) -> list[Any]:
        with np.errstate(all="ignore"):
            return [function(*copy.deepcopy(case)) for case in self.cases]

    def _counterexample(self, answer: Function, results: list[Any], expected: list[Any]) -> Verdict:
        case, got, right = next(
            trial for trial in zip(self.cases, results, expected, strict=True) if not _same(*trial[1:])
        )
        names = inspect.signature(answer).parameters
        rows = [*zip(names, case, strict=False), ("your result", got), ("expected", right)]
        shown = "\n".join(f"{name} = {_brief(value, len(name) + 3)}" for name, value in rows)
        advice = _wrong_form(got, right) or "Here is an input where your result differs."
        return Verdict("wrong", f"Not yet. {advice}\n{textwrap.indent(shown, '  ')}")


def _blank(answer: Any) -> bool:
    return (
        answer is ...
        or answer is None
        or (isinstance(answer, tuple | list) and any(a is ... for a in answer))
    )


def _all_same(results: list[Any], expected: list[Any]) -> bool:
    return all(map(_same, results, expected))


def _same(got: Any, right: Any, rtol: float = 1e-6, atol: float = 1e-9) -> bool:
    if isinstance(right, str):
        return isinstance(got, str) and got.strip().casefold() == right.casefold()
    if isinstance(right, tuple):
        parts = isinstance(got, tuple | list) or np.ndim(got) > 0
        return (
            parts
            and len(got) == len(right)
            and all(_same(*p, rtol, atol) for p in zip(got, right, strict=True))
        )
    if isinstance(right, Mapping | set):
        return got == right
    try:
        got, right = np.asarray(got), np.asarray(right)
        if right.dtype.kind in "USO":
            return got.tolist() == right.tolist()
        return got.shape == right.shape and np.allclose(got, right, rtol, atol, equal_nan=True)
    except (TypeError, ValueError):
        return False


def _wrong_form(got: Any, right: Any) -> str:
    """Say how a result has the wrong shape or type, if it has."""
    if isinstance(right, tuple):
        if not isinstance(got, tuple | list) or len(got) != len(right):
            return f"Wrong shape: the answer has {len(right)} parts, with commas between them."
        return next(filter(None, map(_wrong_form, got, right)), "")
    if isinstance(got, str) != isinstance(right, str):
        return f"Give the answer {'as text, in' if isinstance(right, str) else 'without'} quotes."
    try:
        shapes = np.shape(got), np.shape(right)
    except ValueError:
        return "Wrong shape: the parts of your result differ in size."
    yours, wanted = (f"shape {shape}" if shape else "a single value" for shape in shapes)
    return f"Wrong shape: expected {wanted}, but got {yours}." if yours != wanted else ""


def _brief(value: Any, indent: int = 0) -> str:
    if isinstance(value, tuple):
        return ", ".join(_brief(part, indent) for part in value)
    if isinstance(value, np.ndarray | np.generic):
        return np.array2string(
            np.asarray(value), precision=4, threshold=40, separator=", ", prefix=" " * indent
        )
    return f"{value:.6g}" if isinstance(value, float) else textwrap.shorten(repr(value), 200)
