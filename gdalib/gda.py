"""Gaussian discriminant analysis: each class is a Gaussian. LDA shares one covariance, and QDA does not.

In the formulas, X is an array with m rows and d columns, and y holds the classes as 0..K-1.
"""

from dataclasses import dataclass

import numpy as np

from gdalib import checks, gaussian
from gdalib.arrays import Codes, Data, Matrix, Vector, class_sums, in_blocks
from gdalib.bayes import GenerativeModel, priors_for
from gdalib.bayes import class_priors as class_priors
from gdalib.gaussian import log_density


def class_means(X: Matrix, y: Codes) -> Matrix:
    """Return mu: row k is the mean of the examples in class k."""
    return class_sums(X, y) / np.bincount(y)[:, None]


def pooled_covariance(X: Matrix, y: Codes, mu: Matrix) -> Matrix:
    """Return the shared Sigma: the mean of (x - mu_y)(x - mu_y)^T, each x measured from its own class."""
    residuals = X - mu[y]
    return residuals.T @ residuals / len(X)


def class_covariances(X: Matrix, y: Codes, mu: Matrix) -> Matrix:
    """Return one Sigma a class: the mean of (x - mu_k)(x - mu_k)^T over the examples in class k."""
    residuals = (X[y == k] - mu[k] for k in range(len(mu)))
    return np.array([R.T @ R / len(R) for R in residuals])


def pool(Sigma: Matrix, pooled: Matrix, pooling: float) -> Matrix:
    """Move each class's covariance towards the pooled one: 0 is QDA and 1 is LDA."""
    return (1 - pooling) * Sigma + pooling * pooled


def shrink(Sigma: Matrix, variances: Vector, shrinkage: float) -> Matrix:
    """Move a covariance towards D, the diagonal matrix of pooled variances: 1 leaves no correlation."""
    return (1 - shrinkage) * Sigma + shrinkage * np.diag(variances)


def log_likelihood(X: Matrix, y: Codes, phi: Vector, mu: Matrix, Sigma: Matrix) -> float:
    """Return the sum of log p(x, y) over the examples. Sigma is shared, or there is one a class."""
    total = 0.0
    for k in np.unique(y):
        Sigma_k = Sigma if np.ndim(Sigma) == 2 else Sigma[k]
        total += np.sum(log_density(X[y == k], mu[k], Sigma_k) + np.log(phi[k]))
    return float(total)


@dataclass(frozen=True, eq=False, repr=False)
class QDAModel(GenerativeModel):
    """x | y=k is N(mu[k], Sigma[k]). phi has shape (K,), mu (K, d) and Sigma (K, d, d)."""

    mu: Matrix
    Sigma: Matrix

    def __post_init__(self) -> None:
        super().__post_init__()
        mu = checks.parameter("mu", self.mu, len(self.phi), None)
        d = mu.shape[1]
        Sigma = (
            checks.covariance("Sigma", self.Sigma, d)
            if isinstance(self, LDAModel)
            else np.array([checks.covariance("Sigma", S, d) for S in self.Sigma])
        )
        self._set(mu=mu, Sigma=Sigma)

    @property
    def n_features(self) -> int:
        return self.mu.shape[1]

    @property
    def covariances(self) -> Matrix:
        """The covariance of each class, with shape (K, d, d), whether it is shared or not."""
        return np.broadcast_to(self.Sigma, (*self.mu.shape, self.n_features))

    def _log_class_conditional(self, X):
        return np.array([log_density(X, mu, S) for mu, S in zip(self.mu, self.covariances)]).T

    def _sample_given(self, y, rng):
        X = np.empty((len(y), self.n_features))
        for k, S in enumerate(self.covariances):
            X[y == k] = gaussian.sample(self.mu[k], S, (y == k).sum(), rng)
        return X


@dataclass(frozen=True, eq=False, repr=False)
class LDAModel(GenerativeModel):
    """x | y=k is N(mu[k], Sigma). phi has shape (K,), mu (K, d) and Sigma (d, d)."""

    mu: Matrix
    Sigma: Matrix
    n_features, covariances = QDAModel.n_features, QDAModel.covariances
    _log_class_conditional, _sample_given = QDAModel._log_class_conditional, QDAModel._sample_given

    def __post_init__(self) -> None:
        super().__post_init__()
        mu = checks.parameter("mu", self.mu, len(self.phi), None)
        self._set(mu=mu, Sigma=checks.covariance("Sigma", self.Sigma, mu.shape[1]))


def fit_lda(
    X: Data, y: Data, *, priors: Data = None, shrinkage: float = 0.0, unbiased: bool = False
) -> LDAModel:
    """Fit one Gaussian a class, with a shared covariance, by maximum likelihood."""
    X, y, classes, columns = checks.training(X, y)
    mu = class_means(X, y)
    S = pooled_covariance(X, y, mu) * len(X) / (len(X) - unbiased * len(mu))
    return LDAModel(
        priors_for(y, priors), mu, shrink(S, S.diagonal(), shrinkage), classes=classes, columns=columns
    )


def fit_qda(
    X: Data,
    y: Data,
    *,
    priors: Data = None,
    shrinkage: float = 0.0,
    pooling: float = 0.0,
    unbiased: bool = False,
) -> QDAModel:
    """Fit one Gaussian a class, each with its own covariance, by maximum likelihood."""
    X, y, classes, columns = checks.training(X, y)
    mu, n = class_means(X, y), np.bincount(y)[:, None, None]
    S = pooled_covariance(X, y, mu) * len(X) / (len(X) - unbiased * len(mu))
    Sigma = shrink(
        pool(class_covariances(X, y, mu) * n / (n - unbiased), S, pooling), S.diagonal(), shrinkage
    )
    return QDAModel(priors_for(y, priors), mu, Sigma, classes=classes, columns=columns)
