"""Logistic regression: model p(y | x) directly, and climb its likelihood by Newton's method.

In the formulas, y is 0 or 1, and X has a first column of ones, so that theta[0] is the intercept.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdalib import checks
from gdalib.arrays import Codes, Data, Matrix, Vector
from gdalib.bayes import Classifier


def sigmoid(z: Any) -> Any:
    """Return 1 / (1 + exp(-z)), in a form that cannot overflow."""
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


def log_likelihood(theta: Vector, X: Matrix, y: Codes) -> float:
    """Return the sum of log p(y | x) over the examples."""
    margin = (2 * y - 1) * (X @ theta)  # p(y | x) = sigmoid(margin), whichever y is
    return float(np.sum(np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin)))))


def gradient(theta: Vector, X: Matrix, y: Codes) -> Vector:
    """Return the slope of the log-likelihood: each example, weighted by its error."""
    return X.T @ (y - sigmoid(X @ theta))


def hessian(theta: Vector, X: Matrix) -> Matrix:
    """Return the curvature of the log-likelihood: each x x^T, weighted by -p(1 - p)."""
    p = sigmoid(X @ theta)
    weighted = X * np.sqrt(p * (1 - p))[:, None]
    return -(weighted.T @ weighted)


def newton_step(slope: Vector, curvature: Matrix) -> Vector:
    """Return the move to the top of the parabola with this gradient and Hessian. Add it to theta."""
    return np.linalg.solve(-curvature, slope)


@dataclass(frozen=True, eq=False, repr=False)
class LogisticModel(Classifier):
    """P(y=1 | x) = sigmoid(theta @ x + theta_0), where theta has shape (d,) and theta_0 is a number.

    Past two classes, theta has shape (K, d), theta_0 has shape (K,), and softmax replaces the sigmoid.
    `steps` is the number of Newton steps that the fit took.
    """

    theta: Vector
    theta_0: Any
    steps: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        self._set(theta=np.array(self.theta, float))
        self._set_classes(2)

    @property
    def n_features(self) -> int:
        return self.theta.shape[-1]

    def _scores(self, X):
        z = X @ self.theta + self.theta_0
        return np.array([0 * z, z]).T


def fit_logistic(X: Data, y: Data, *, l2: float = 0.0) -> LogisticModel:
    """Maximise the sum of log p(y | x), less l2 / 2 times the squared length of theta."""
    X, y, classes, columns = checks.training(X, y)
    X = np.c_[np.ones(len(X)), X]
    theta, ridge = np.zeros(X.shape[1]), np.r_[0, np.full(X.shape[1] - 1, l2 + 1e-9)]
    for steps in range(1, 50):
        step = newton_step(gradient(theta, X, y) - ridge * theta, hessian(theta, X) - np.diag(ridge))
        theta += step
        if abs(step).max() < 1e-8:
            break
    return LogisticModel(theta[1:], float(theta[0]), steps=steps, classes=classes, columns=columns)
