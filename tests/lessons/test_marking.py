"""What a check says to answers that no lesson foresaw."""

import numpy as np
import pytest

from gdalib import exercises
from gdalib.exercises import Formula, Number

MEAN = Formula(lambda X: X.mean(axis=0), [(np.eye(2),), (np.arange(6.0).reshape(2, 3),)], {})


def spoils_its_input(X):
    X /= len(X)
    return X.sum(axis=0)


def divides_by_zero(X):
    return 1 // 0


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (lambda X: ..., "untried", "not attempted yet"),
        (lambda X: None, "wrong", "`return`"),
        (lambda X: list(X.mean(axis=0)), "right", "all 2 inputs"),
        (spoils_its_input, "right", "Right"),
        (lambda X: X.mean(), "wrong", "expected shape (2,), but got a single value"),
        (lambda X: X.max(axis=0) / 2, "wrong", "expected = [1.5, 2.5, 3.5]"),
        (lambda X: X[0] * np.nan, "wrong", "differs"),
        (lambda X: "mean", "wrong", "without quotes"),
        (lambda X: [[1], [1, 2]], "wrong", "differ in size"),
        (divides_by_zero, "wrong", "in the line: return 1 // 0"),
        (lambda: 0, "wrong", "TypeError"),
        (0.5, "wrong", "the function itself"),
    ],
)
def test_formula(answer, status, words):
    verdict = MEAN.mark(answer)
    assert verdict.status == status and words in verdict.message


@pytest.mark.parametrize(
    ("solution", "answer", "status"),
    [
        (1 / 3, 0.333, "right"),
        (1 / 3, 0.3, "wrong"),
        (1 / 3, np.nan, "wrong"),
        (1 / 3, [1 / 3, 1 / 3], "wrong"),
        ("ellipse", " Ellipse ", "right"),
        ((1, 2), (1, ...), "untried"),
        ((1, 2), np.array([1, 2]), "right"),
        ((1, 2), 1, "wrong"),
    ],
)
def test_number(solution, answer, status):
    assert Number(solution, {}).mark(answer).status == status


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match="no exercise 'nonesuch'"):
        exercises.check("nonesuch", 1)
