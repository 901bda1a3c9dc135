"""Run Newton's method for logistic regression: scale the data, keep each step safe, and know when to stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gdalib import awkward, logistic, softmax
from gdalib.arrays import Codes, Lower, Matrix, Vector, blocks, cholesky, solve_positive, squared_lengths
from gdalib.bayes import posterior
from gdalib.checks import Training, listing

MAX_STEPS = 200
FALLBACK_L2 = 1.0  # on standardised weights, when no maximum exists


@dataclass(frozen=True)
class Objective:
    """The log-likelihood less a ridge on each column. theta has a row for each class but the first."""

    X: Matrix
    y: Codes
    K: int
    ridge: Vector

    @cached_property
    def coupling(self) -> Matrix:
        """Past two classes, the penalty measures weights from their mean, so that no class is special."""
        return np.eye(self.K - 1) - (self.K > 2) / self.K

    @cached_property
    def gram(self) -> Matrix:
        return self.X.T @ self.X

    @cached_property
    def root(self) -> Lower:
        return cholesky(self.gram + np.diag(1e-12 * self.gram.diagonal()))

    @cached_property
    def blocks(self) -> list[tuple[Matrix, Codes]]:
        return [
            (self.X[rows], self.y[rows]) for rows in blocks(len(self.y), max(self.X.shape[1], self.K), 512)
        ]

    def total(self, formula: str, theta: Matrix, *by_row: Any) -> Any:
        """Add up a formula over blocks of rows: the sigmoid's for two classes, and softmax's for more."""
        module, weights = (logistic, theta[0]) if self.K == 2 else (softmax, theta)
        width = theta.size if formula == "hessian" else max(theta.shape)
        parts = ([array[rows] for array in by_row] for rows in blocks(len(self.y), width, 512))
        return sum(getattr(module, formula)(weights, *part) for part in parts)

    def pull(self, theta: Matrix) -> Matrix:
        """Return the gradient of the penalty."""
        return self.coupling @ theta * self.ridge

    def value(self, theta: Matrix) -> float:
        return self.total("log_likelihood", theta, self.X, self.y) - np.vdot(theta, self.pull(theta)) / 2

    def step(self, theta: Matrix) -> Matrix:
        """Return Newton's step. A Hessian that would be slow to build is only multiplied by."""
        slope = self.total("gradient", theta, self.X, self.y) - self.pull(theta)
        if theta.size > 64 and len(self.X) * theta.size**2 > 2e7:
            return self.rough_step(theta, slope)
        curvature = self.total("hessian", theta, self.X)
        if self.ridge.any():
            curvature = curvature - np.kron(self.coupling, np.diag(self.ridge))
        return logistic.newton_step(slope.ravel(), curvature).reshape(theta.shape)

    def rough_step(self, theta: Matrix, slope: Matrix) -> Matrix:
        parts = [(X, posterior(softmax.scores(theta, X))) for X, _ in self.blocks]
        # Guess that the Hessian is the classes' part, averaged over the rows, times the columns' part.
        classes = sum(np.diag(p.sum(axis=0)) - p.T @ p for _, p in parts)[1:, 1:]  # type: ignore[index]
        classes = np.linalg.inv(classes / len(self.X) + 1e-9 * self.coupling)
        ridge = self.ridge * np.mean((classes @ self.coupling).diagonal())
        columns = (
            cholesky(self.gram + np.diag(1e-12 * self.gram.diagonal() + ridge)) if ridge.any() else self.root
        )
        return conjugate_gradients(
            lambda v: self.pull(v) - sum(softmax.hessian_times(v, X, p) for X, p in parts),
            lambda residual: classes @ solve_positive(columns, residual.T).T,
            slope,
        )

    def change(self, theta: Matrix, step: Matrix) -> float:
        """Return the most that a step moves any score, in units of 5 plus that score's size."""
        return np.max([(abs(step @ X.T) / (5 + abs(theta @ X.T))).max() for X, _ in self.blocks])

    def separates(self, theta: Matrix) -> bool:
        """Say whether these weights put no row on the wrong side, so that scaling them up always gains."""
        for X, y in self.blocks:
            scores = softmax.scores(theta, X)
            wrong = scores.max(axis=1) - scores[np.arange(len(y)), y]
            if not (wrong < 1e-9 * np.linalg.norm(theta) * np.sqrt(squared_lengths(X.T))).all():
                return False
        return True


def conjugate_gradients(
    times: Callable[[Matrix], Matrix], guess: Callable[[Matrix], Matrix], b: Matrix
) -> Matrix:
    """Solve times(x) = b to about two digits, given a rough inverse. Newton's next step mends the rest."""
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


def climb(objective: Objective) -> tuple[Matrix, int, bool]:
    """Return theta, the number of steps, and whether theta is the maximum."""
    X, y, K = objective.X, objective.y, objective.K
    theta = np.zeros((K - 1, X.shape[1]))
    if len(X) > max(10_000, 200 * theta.size):  # a fit to some of the rows is a cheap place to start
        start, _, found = climb(
            replace(objective, X=X[::11].copy(order="K"), y=y[::11], ridge=objective.ridge / 11)
        )
        if found and objective.value(start) > -len(X) * np.log(K):
            theta = start
    value, before = None, np.inf
    for steps in range(1, MAX_STEPS + 1):
        try:
            step = objective.step(theta)
        except np.linalg.LinAlgError:
            break
        change = objective.change(theta, step)
        if change < 1e-7 or before <= change < 1e-5:  # converged, or down to the rounding
            return theta + step, steps, True
        unbounded = not objective.ridge.any() and change > 1e-3
        if not np.isfinite(change) or (
            unbounded and steps > 3 and any(map(objective.separates, (theta, step)))
        ):
            break
        share, before = min(1, 1 / change), change  # no score may leap to where the curvature has vanished
        if change > 0.02:
            old = objective.value(theta) if value is None else value
            while (value := objective.value(theta + share * step)) < old - 1e-12 * abs(old) and share > 1e-9:
                share /= 2
        else:
            value = None
        theta = theta + share * step
    return theta, steps, False


def design(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """Return (X - origin) / scale after a column of ones. Medians stop an outlier from crushing the rest."""
    some = np.sort(X[:: max(len(X) // 30, 1) | 1].astype(float), axis=0)
    origin = some[len(some) // 2]
    scale = np.sort(abs(some - origin), axis=0)[len(some) * 3 // 4]
    if len(flat := np.flatnonzero(scale == 0)):
        scale[flat] = np.maximum(X.max(axis=0)[flat] - origin[flat], origin[flat] - X.min(axis=0)[flat])
        scale[scale == 0] = 1
    Z = np.empty((len(X), X.shape[1] + 1), order="F" if X.shape[1] < 32 else "C")
    Z[:, 0] = 1
    for rows in blocks(*X.shape):
        Z[rows, 1:] = X[rows]
        Z[rows, 1:] -= origin
        Z[rows, 1:] /= scale
    return Z, origin, scale


def maximise(data: Training, l2: float) -> tuple[Matrix, Vector, Vector, int, list[str]]:
    """Return the weights, the scores at an origin, that origin, the number of steps, and any notes."""
    (m, d), K = data.X.shape, len(data.classes)
    with np.errstate(all="ignore"):
        Z, origin, scale = design(data.X)
        objective = Objective(Z, data.y, K, np.append(0, np.minimum(l2 / scale / scale, 1e300)))
        mean = objective.gram[0, 1:] / m
        covariance = objective.gram[1:, 1:] / m - np.outer(mean, mean)
        variances, size, ignored = covariance.diagonal(), origin / scale, np.arange(0)
        if l2:
            ignored = np.flatnonzero(variances == 0)
        elif awkward.is_singular(covariance, awkward.noise(variances, size, data.X.dtype)):
            ignored = awkward.redundant(data.X, covariance, size)
        notes = [] if l2 else awkward.note_ignored(data, ignored)
        used = np.delete(np.arange(d + 1), ignored + 1)
        if len(ignored):
            objective = Objective(Z := Z[:, used], data.y, K, objective.ridge[used])
        theta, steps, found = climb(objective)
        if not found:
            who = listing("", "classes", data.classes) if K == 2 else "some classes"
            notes.append(
                f"A flat boundary separates {who}, wholly or in part, so the likelihood keeps rising as theta "
                f"grows, and {'l2 is too small to stop it' if l2 else 'no maximum exists'}. The fit used a ridge "
                f"of {FALLBACK_L2:g} on the standardised weights. Set {'a larger ' * bool(l2)}l2 to choose your own."
            )
            ridge = FALLBACK_L2 * np.append(0, variances)[used]
            theta, steps, _ = climb(replace(objective, ridge=np.maximum(ridge, objective.ridge)))
    weights = np.zeros((K, d + 1))
    weights[1:, used] = theta
    weights = weights[1:] if K == 2 else weights - weights.mean(axis=0)
    return weights[:, 1:] / scale, weights[:, 0], origin, steps, notes
