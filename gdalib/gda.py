"""Gaussian discriminant analysis: each class is a Gaussian. LDA shares one covariance, and QDA does not.

In the formulas, X has m rows and d columns. y holds the labels, or is the table w of `memberships`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdalib._fitting import checks, singular
from gdalib._fitting.arrays import Codes, Data, Labels, Matrix, Vector
from gdalib._fitting.model import GaussianModel
from gdalib.bayes import class_priors, memberships


def class_means(X: Matrix, y: Labels) -> Matrix:
    """Return mu: row k is the mean of the examples in class k."""
    w = memberships(y)
    return w.T @ np.asarray(X) / w.sum(axis=0)[:, None]


def scatter(X: Matrix, w: Vector, mu: Vector) -> Matrix:
    """Return the sum of w (x - mu)(x - mu)^T over the examples, where w is 1 for those in one class."""
    rows = np.flatnonzero(w > 0)
    residuals = (np.asarray(X).take(rows, axis=0) - mu).T * np.sqrt(w[rows])
    return residuals @ residuals.T


def pooled_covariance(X: Matrix, y: Labels, mu: Matrix) -> Matrix:
    """Return the shared Sigma: the mean of (x - mu_y)(x - mu_y)^T, with each x's own class mean."""
    total = np.zeros((np.shape(mu)[1],) * 2)
    for k, w in enumerate(memberships(y).T):
        total += scatter(X, w, mu[k])
    return total / len(X)


def class_covariances(X: Matrix, y: Labels, mu: Matrix) -> Matrix:
    """Return one Sigma per class: the mean of (x - mu_k)(x - mu_k)^T over the examples in class k."""
    return np.array([scatter(X, w, mu[k]) / w.sum() for k, w in enumerate(memberships(y).T)])


def pool(Sigma: Matrix, pooled: Matrix, pooling: float) -> Matrix:
    """Move each class's covariance towards the pooled one: 0 is QDA and 1 is LDA."""
    return np.multiply(1 - pooling, Sigma) + np.multiply(pooling, pooled)


def shrink(Sigma: Matrix, variances: Vector, shrinkage: float) -> Matrix:
    """Move a covariance towards D, the diagonal matrix of pooled variances: 1 leaves no correlation."""
    return np.multiply(1 - shrinkage, Sigma) + shrinkage * np.diag(variances)


def discriminant_weights(phi: Vector, mu: Matrix, Sigma: Matrix) -> tuple[Matrix, Vector]:
    """Return LDA's discriminant functions: log p(x, y=k) is theta[k] @ x + theta_0[k] + a shared term."""
    W = np.linalg.inv(np.linalg.cholesky(Sigma).T)  # W @ W.T is the inverse of Sigma, precise in any units
    theta = mu @ W @ W.T
    theta_0 = np.log(phi) - (theta * mu).sum(axis=1) / 2
    return theta, theta_0


@dataclass(frozen=True, eq=False, repr=False)
class LDAModel(GaussianModel):
    """x | y=k is N(mu[k], Sigma). phi has shape (K,), mu (K, d) and Sigma (d, d)."""

    Sigma: Data
    _axes = {"phi": "K", "mu": "Kd", "Sigma": "dd"}

    @cached_property
    @np.errstate(divide="ignore")
    def weights(self) -> tuple[Matrix, Vector]:
        """theta and theta_0, with one row per class. They are found about a middle mean, to keep digits."""
        theta, origin = np.zeros(self.mu.shape), np.sort(self.mu, axis=0)[len(self.mu) // 2]
        mu = (self.mu - origin)[:, self.used]
        theta[:, self.used], theta_0 = discriminant_weights(self.phi, mu, self._Sigma_used)
        return theta, theta_0 - theta @ origin

    def transform(self, X: Data) -> Matrix:
        """Return Fisher's coordinates of each row, best first. Their within-class covariance is I."""
        from gdalib.fisher import coordinates

        X, mu = checks.query(self, X)[:, self.used], self.mu[:, self.used]
        return coordinates(X, self.phi, mu, self._Sigma_used)

    def _discriminants(self, X: Matrix) -> Matrix:
        theta, theta_0 = self.weights
        return (theta @ X.T).T + theta_0  # in this order, the sums over classes run along whole columns


@dataclass(frozen=True, eq=False, repr=False)
class QDAModel(GaussianModel):
    """x | y=k is N(mu[k], Sigma[k]). phi has shape (K,), mu (K, d) and Sigma (K, d, d)."""

    Sigma: Data
    _axes = {"phi": "K", "mu": "Kd", "Sigma": "Kdd"}


def fit_lda(
    X: Data, y: Data, *, priors: Data = None, shrinkage: float = 0.0, unbiased: bool = False
) -> LDAModel:
    """Fit one Gaussian per class, with a shared covariance, by maximum likelihood.

    `priors`, in the order of the sorted classes, replaces phi and changes nothing else. `shrinkage`, from 0
    to 1, reduces the correlations. `unbiased` divides by m - K in place of m.
    """
    X, y, labels = checks.training_data(X, y, shared=8)
    model = estimate_lda(X, y, labels, priors, checks.option("shrinkage", shrinkage, most=1), unbiased)
    if model.notes:
        checks.warn(model.notes)
    return model


@np.errstate(over="ignore", invalid="ignore")
def estimate_lda(
    X: Matrix, y: Codes, labels: Data, priors: Data = None, shrinkage: float = 0, unbiased: bool = False
) -> LDAModel:
    """Make LDA's estimates from checked data. With memberships between 0 and 1, this is EM's M step."""
    m, w = len(X), memberships(y)
    phi = class_priors(w) if priors is None else checks.given_priors(priors, labels)
    mu = class_means(X, w)
    Sigma = pooled_covariance(X, w, mu) * (m / max(m - len(mu) * unbiased, 1))
    if shrinkage or singular.is_singular(Sigma, abs(mu).max(axis=0)):
        (Sigma,), labels = regularise(Sigma[None], Sigma, shrinkage, np.array([m]), X, w, mu, labels)
    return LDAModel(phi, mu, Sigma, **labels)


@np.errstate(over="ignore", invalid="ignore")
def fit_qda(
    X: Data,
    y: Data,
    *,
    priors: Data = None,
    shrinkage: float = 0.0,
    pooling: float = 0.0,
    unbiased: bool = False,
) -> QDAModel:
    """Fit one Gaussian per class, each with its own covariance, by maximum likelihood.

    `pooling`, from 0 to 1, moves each covariance towards the pooled one, so 1 is LDA. `unbiased` divides by
    m_k - 1 in place of m_k. `priors` and `shrinkage` are as for `fit_lda`.
    """
    pooling = checks.option("pooling", pooling, most=1)
    shrinkage = checks.option("shrinkage", shrinkage, most=1)
    X, y, labels = checks.training_data(X, y, shared=5, per_class=3)
    m, w, sizes = len(X), memberships(y), np.bincount(y)
    phi = class_priors(w) if priors is None else checks.given_priors(priors, labels)
    mu = class_means(X, w)
    Sigma = class_covariances(X, w, mu)
    pooled = np.einsum("k,kij->ij", sizes, Sigma) / max(m - len(mu) * unbiased, 1)
    Sigma *= (sizes / np.maximum(sizes - unbiased, 1))[:, None, None]
    Sigma = pool(Sigma, pooled, pooling)
    if shrinkage or any(map(singular.is_singular, Sigma, mu)):
        Sigma, labels = regularise(Sigma, pooled, shrinkage, sizes + pooling * (m - sizes), X, w, mu, labels)
        checks.warn(labels["notes"])
    return QDAModel(phi, mu, Sigma, **labels)


def regularise(
    Sigma: Matrix, pooled: Matrix, shrinkage: float, n: Vector, X: Matrix, w: Matrix, mu: Matrix, labels: Data
) -> tuple[Matrix, Data]:
    """Shrink each covariance as asked. Add d imaginary rows to the n rows of any that is still singular."""
    D = singular.target_variances(pooled.diagonal(), X, w, mu, labels)
    Sigma = shrink(Sigma, D, shrinkage)
    rows, ignored, notes = singular.diagnose(Sigma, X, mu, D, n, labels)
    Sigma = np.array([shrink(S, D, share) for S, share in zip(Sigma, rows / (n + rows), strict=True)])
    return Sigma, labels | {"ignored": ignored, "notes": tuple(notes)}
