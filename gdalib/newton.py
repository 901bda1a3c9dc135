"""Run Newton's method for logistic regression: scale the data, keep each step safe, and know when to stop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gdalib import awkward, logistic, softmax
from gdalib.arrays import Codes, Lower, Matrix, Vector, blocks, cholesky, solve_positive, squared_lengths
from gdalib.bayes import posterior
from gdalib.checks import Training, listing

MAX_STEPS = 200
FALLBACK_L2 = 1.0  # on standardised weights, when no maximum exists
Map = Callable[[Matrix], Matrix]


@dataclass(frozen=True)
class Objective:
    """The log-likelihood less a ridge on each column. theta has a row for each class but the first."""

    X: Matrix
    y: Codes
    K: int
    ridge: Vector
    gram: Matrix  # X.T @ X

    @cached_property
    def coupling(self) -> Matrix:
        """Past two classes, the penalty measures weights from their mean, so that no class is special."""
        return np.eye(self.K - 1) - (self.K > 2) / self.K

    @cached_property
    def parts(self) -> list[tuple[Matrix, Codes]]:
        return [(self.X[rows], self.y[rows]) for rows in blocks(len(self.y), max(len(self.gram), self.K))]

    def formula(self, name: str, theta: Matrix, *data: Any) -> Any:
        """Use the sigmoid's formula for two classes, and softmax's for more."""
        return (
            getattr(logistic, name)(theta[0], *data) if self.K == 2 else getattr(softmax, name)(theta, *data)
        )

    def pull(self, theta: Matrix) -> Matrix:
        """Return the gradient of the penalty."""
        return self.coupling @ theta * self.ridge

    def value(self, theta: Matrix) -> float:
        fit = sum(self.formula("log_likelihood", theta, *part) for part in self.parts)
        return fit - np.vdot(theta, self.pull(theta)) / 2

    def slope(self, theta: Matrix) -> Matrix:
        return sum(self.formula("gradient", theta, *part) for part in self.parts) - self.pull(theta)

    def exact_step(self, theta: Matrix) -> Matrix:
        runs = blocks(len(self.y), theta.size, 512)
        curvature: Any = sum(self.formula("hessian", theta, self.X[rows]) for rows in runs)
        if self.ridge.any():
            curvature = curvature - np.kron(self.coupling, np.diag(self.ridge))
        return logistic.newton_step(self.slope(theta).ravel(), curvature).reshape(theta.shape)

    def rough_step(self, theta: Matrix) -> Matrix:
        """Return Newton's step to two digits, multiplying by the Hessian without ever building it."""
        parts = [(X, posterior(softmax.scores(theta, X))) for X, _ in self.parts]
        return conjugate_gradients(
            lambda v: self.pull(v) - sum(softmax.hessian_times(v, X, p) for X, p in parts),
            self.guess(np.sum([np.diag(p.sum(axis=0)) - p.T @ p for _, p in parts], axis=0) / len(self.y)),
            self.slope(theta),
        )

    def guess(self, classes: Matrix) -> Map:
        """Return a cheap stand-in for solving with the Hessian: the classes' part times the columns' part."""
        inverse = np.linalg.inv(classes[1:, 1:] + 1e-9 * self.coupling)
        columns = self.root
        if self.ridge.any():
            ridge = self.ridge * (inverse @ self.coupling).diagonal().mean()
            columns = cholesky(self.gram + np.diag(1e-12 * self.gram.diagonal() + ridge))
        return lambda slope: inverse @ solve_positive(columns, slope.T).T

    @cached_property
    def root(self) -> Lower:
        return cholesky(self.gram + np.diag(1e-12 * self.gram.diagonal()))

    def change(self, theta: Matrix, step: Matrix) -> float:
        """Return the most that a step moves any score, in units of 5 plus that score's size."""
        return np.max([(abs(step @ X.T) / (5 + abs(theta @ X.T))).max() for X, _ in self.parts])

    def could_hide_separation(self, theta: Matrix) -> bool:
        """Say whether some probability is so small that an approximate step would not feel its pull."""
        spreads = (np.ptp(softmax.scores(theta, X), axis=1).max() for X, _ in self.parts)
        return not self.ridge.any() and any(spread > 12 for spread in spreads)

    def separates(self, theta: Matrix) -> bool:
        """Say whether these weights put no row on the wrong side, so that scaling them up always gains."""
        for X, y in self.parts:
            scores = softmax.scores(theta, X)
            wrong = scores.max(axis=1) - scores[np.arange(len(y)), y]
            if not (wrong < 1e-9 * np.linalg.norm(theta) * np.sqrt(squared_lengths(X.T))).all():
                return False
        return True


def conjugate_gradients(times: Map, guess: Map, b: Matrix) -> Matrix:
    """Solve times(x) = b to about two digits, given a rough inverse."""
    x, residual, direction = np.zeros_like(b), b, guess(b)
    size = first = np.vdot(b, direction)
    for _ in range(4 * b.size):
        if not size > 1e-4 * first or not (bend := np.vdot(direction, moved := times(direction))) > 0:
            break
        x, residual = x + size / bend * direction, residual - size / bend * moved
        better, last = guess(residual), size
        size = np.vdot(residual, better)
        direction = better + size / last * direction
    return x


def quasi_newton(objective: Objective, theta: Matrix) -> tuple[Matrix, int] | None:
    """Climb by BFGS, which learns the curvature from the gradients. Give up unless it closes in quickly."""
    guess = objective.guess(np.eye(objective.K) / objective.K - 1 / objective.K**2)
    slope, scale = objective.slope(theta), 1.0
    history: list[tuple[Matrix, Matrix]] = []  # each step, and the fall in the gradient along it
    first = np.vdot(slope, guess(slope))
    for steps in range(1, MAX_STEPS):
        rest, weights = slope, []
        for moved, fall in reversed(history):
            weights.append(np.vdot(moved, rest) / np.vdot(moved, fall))
            rest = rest - weights[-1] * fall
        step = scale * guess(rest)
        for moved, fall in history:
            step += (weights.pop() - np.vdot(fall, step) / np.vdot(moved, fall)) * moved
        theta = theta + step
        if np.vdot(step @ objective.gram, step) < 1e-12:  # no score moved by more than 1e-6
            return theta, steps
        fall = slope - (slope := objective.slope(theta))
        if not (np.vdot(step, fall) > 0 and np.vdot(slope, guess(slope)) < first * 0.5**steps):
            break
        history.append((step, fall))
        scale = np.vdot(step, fall) / np.vdot(fall, guess(fall))
    return None


def climb(objective: Objective) -> tuple[Matrix, int, bool]:
    """Return theta, the number of steps, and whether theta is the maximum."""
    theta: Matrix = np.zeros((objective.K - 1, len(objective.gram)))
    m = len(objective.y)
    costly, taken = m * theta.size**2 > 2e7, 0
    if (costly or m > 20_000) and (found := quasi_newton(objective, theta)):
        theta, taken = found
        if not objective.could_hide_separation(theta):
            return theta, taken, True
    rough = costly and theta.size > 64
    value, before = None, np.inf
    for steps in range(taken + 1, taken + MAX_STEPS):
        try:
            step = objective.rough_step(theta) if rough else objective.exact_step(theta)
        except np.linalg.LinAlgError:
            break
        change = objective.change(theta, step)
        if change < 1e-7 or before <= change < 1e-5:  # converged, or down to the rounding
            if not (rough and theta.size <= 1000 and objective.could_hide_separation(theta)):
                return theta + step, steps, True
            rough = False
        unbounded = not objective.ridge.any() and change > 1e-3 and steps > 3
        if not np.isfinite(change) or (
            unbounded and (objective.separates(theta) or objective.separates(step))
        ):
            break
        share, before = 1 / max(change, 1), change  # no score may leap to where the curvature has vanished
        if change > 0.02:  # halve a long step until it climbs
            old = objective.value(theta) if value is None else value
            while (value := objective.value(theta + share * step)) < old - 1e-12 * abs(old) and share > 1e-9:
                share /= 2
        else:
            value = None
        theta = theta + share * step
    return theta, steps, False


def design(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """Return (X - origin) / scale after a column of ones. Medians stop an outlier from crushing the rest."""
    some = np.sort(X[:: len(X) // 30 | 1].astype(float), axis=0)
    origin = some[len(some) // 2]
    scale = np.sort(abs(some - origin), axis=0)[len(some) * 3 // 4]
    if len(flat := np.flatnonzero(scale == 0)):
        scale[flat] = np.maximum(X.max(axis=0) - origin, origin - X.min(axis=0))[flat]
        scale[scale == 0] = 1
    Z = np.empty((len(X), X.shape[1] + 1), order="F" if X.shape[1] < 32 else "C")
    shift, divisor = np.append(0, origin), np.append(1, scale)
    for rows in blocks(*X.shape):
        block = Z[rows]
        block[:, 0], block[:, 1:] = 1, X[rows]
        block -= shift
        block /= divisor
    return Z, origin, scale


def maximise(data: Training, l2: float) -> tuple[Matrix, Vector, Vector, int, list[str]]:
    """Return the weights, the scores at an origin, that origin, the number of steps, and any notes."""
    (m, d), K = data.X.shape, len(data.classes)
    with np.errstate(all="ignore"):
        Z, origin, scale = design(data.X)
        gram = Z.T @ Z
        covariance = gram[1:, 1:] / m - np.outer(gram[0, 1:], gram[0, 1:]) / m**2
        variances, size, ignored = covariance.diagonal(), origin / scale, np.arange(0)
        awkward.refuse_variances(data, ~np.isfinite(variances))
        if l2:
            ignored = np.flatnonzero(variances == 0)
        elif awkward.is_singular(covariance, awkward.noise(variances, size, data.X.dtype)):
            ignored = awkward.redundant(data.X, covariance, size)
        notes = [] if l2 else awkward.note_ignored(data, ignored)
        used = np.delete(np.arange(d + 1), ignored + 1)
        if len(ignored):
            Z, gram = Z[:, used], gram[np.ix_(used, used)]
        ridge = np.append(0, np.minimum(l2 / scale / scale, 1e300))[used]
        theta, steps, found = climb(Objective(Z, data.y, K, ridge, gram))
        if not found:
            who = listing("", "classes", data.classes) if K == 2 else "some classes"
            outcome = "l2 is too small to stop it" if l2 else "no maximum exists"
            notes.append(
                f"A flat boundary separates {who}, wholly or in part, so the likelihood keeps rising as "
                f"theta grows, and {outcome}. The fit used a ridge of {FALLBACK_L2:g} on the standardised "
                f"weights. Set {'a larger l2' if l2 else 'l2 > 0'} to choose the penalty yourself."
            )
            ridge = np.maximum(ridge, FALLBACK_L2 * np.append(0, variances)[used])
            theta, steps, _ = climb(Objective(Z, data.y, K, ridge, gram))
    weights = np.zeros((K, d + 1))
    weights[1:, used] = theta
    weights = weights[1:] if K == 2 else weights - weights.mean(axis=0)
    return weights[:, 1:] / scale, weights[:, 0], origin, steps, notes
