"""The log-odds of two classes as a linear or quadratic function of x. The boundary is where it is 0.

The shape of that boundary is worked out in gdalib.conic. `conic_kind`, `conic_points` and `thresholds` can be
imported from either module.
"""

from typing import Any

import numpy as np

from gdalib.arrays import Matrix, Vector
from gdalib.conic import conic_kind as conic_kind
from gdalib.conic import conic_points as conic_points
from gdalib.conic import thresholds as thresholds


def sigmoid_weights(phi: float, mu_0: Vector, mu_1: Vector, Sigma: Matrix) -> tuple[Vector, float]:
    """Return theta and theta_0 with P(y=1 | x) = sigmoid(theta @ x + theta_0)."""
    theta = np.linalg.solve(Sigma, mu_1 - mu_0)
    theta_0 = np.log(phi / (1 - phi)) - theta @ (mu_0 + mu_1) / 2
    return theta, theta_0


def quadratic_weights(
    phi: float, mu_0: Vector, mu_1: Vector, Sigma_0: Matrix, Sigma_1: Matrix
) -> tuple[Matrix, Vector, float]:
    """Return A, b and c with log-odds = x @ A @ x + b @ x + c."""
    A = (np.linalg.inv(Sigma_0) - np.linalg.inv(Sigma_1)) / 2  # here the inverses are the answer
    w_0, w_1 = np.linalg.solve(Sigma_0, mu_0), np.linalg.solve(Sigma_1, mu_1)
    log_det_0, log_det_1 = np.linalg.slogdet(Sigma_0)[1], np.linalg.slogdet(Sigma_1)[1]
    c = np.log(phi / (1 - phi)) + (w_0 @ mu_0 - w_1 @ mu_1 + log_det_0 - log_det_1) / 2
    return A, w_1 - w_0, c


def bernoulli_weights(phi: float, p_0: Vector, p_1: Vector) -> tuple[Vector, float]:
    """Return theta and theta_0 for Bernoulli Naive Bayes, where x holds 0s and 1s."""
    absent = np.log1p(-p_1) - np.log1p(-p_0)  # the evidence of each feature that is missing
    theta = np.log(p_1 / p_0) - absent
    theta_0 = np.log(phi / (1 - phi)) + absent.sum()
    return theta, theta_0


def multinomial_weights(phi: float, p_0: Vector, p_1: Vector) -> tuple[Vector, float]:
    """Return theta and theta_0 for multinomial Naive Bayes, where x holds counts."""
    return np.log(p_1 / p_0), np.log(phi / (1 - phi))


def poisson_weights(phi: float, rate_0: Vector, rate_1: Vector) -> tuple[Vector, float]:
    """Return theta and theta_0 for classes whose features are independent Poisson counts."""
    return np.log(rate_1 / rate_0), np.log(phi / (1 - phi)) - np.sum(rate_1 - rate_0)


def sigmoid_parameters(model: Any) -> tuple[Vector, float]:
    """Return theta and theta_0 with P(y=1 | x) = sigmoid(X @ theta + theta_0), for a linear two-class model."""
    name = type(model).__name__
    if name == "LogisticModel":
        return model.theta, model.theta_0
    if name == "LDAModel":
        return sigmoid_weights(model.phi[1], *model.mu, model.Sigma)
    return (bernoulli_weights if name == "BernoulliNBModel" else multinomial_weights)(model.phi[1], *model.p)


def quadratic_form(model: Any) -> tuple[Matrix, Vector, float]:
    """Return A, b and c with log-odds = x @ A @ x + b @ x + c, for a two-class model."""
    if hasattr(model, "mu"):
        return quadratic_weights(model.phi[1], *model.mu, *model.covariances)
    theta, theta_0 = sigmoid_parameters(model)
    return np.zeros((len(theta), len(theta))), theta, theta_0
