"""Naive Bayes: given the class, the features are independent, so their log-probabilities add.

Every fit counts first and smooths second. In the formulas, y holds the classes as 0..K-1.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdalib import checks
from gdalib.arrays import Codes, Data, Labels, Matrix, Vector, class_sums
from gdalib.bayes import GenerativeModel, priors_for
from gdalib.gda import class_means, QDAModel


def count_presences(X: Data, y: Codes) -> Matrix:
    """Count, for each class and feature, the examples in which the feature is present."""
    return class_sums(X > 0, y)


def count_occurrences(X: Data, y: Codes) -> Matrix:
    """Count, for each class and word, how often the word occurs in all."""
    return class_sums(X, y)


def count_categories(x: Codes, y: Codes) -> Matrix:
    """Count, for each class and each value 0..V-1 of one feature, the examples that have that value."""
    K, V = y.max() + 1, x.max() + 1
    return np.bincount(y * V + x, minlength=K * V).reshape(K, V).astype(float)


def smooth_bernoulli(counts: Matrix, class_sizes: Vector, alpha: float) -> Matrix:
    """Return P(x_j = 1 | y), after alpha imaginary examples with the feature and alpha without."""
    return (counts + alpha) / (class_sizes[:, None] + 2 * alpha)


def smooth_multinomial(counts: Matrix, alpha: float) -> Matrix:
    """Return P(word | y), after alpha imaginary occurrences of each of the V words in each class."""
    V = counts.shape[1]
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + V * alpha)


def class_variances(X: Matrix, y: Codes, mu: Matrix) -> Matrix:
    """Return the variance of each feature in each class."""
    return class_means((X - mu[y]) ** 2, y)


@dataclass(frozen=True, eq=False, repr=False)
class GaussianNBModel(GenerativeModel):
    """x_j | y=k is N(mu[k, j], variances[k, j]). It is QDA with diagonal covariances."""

    mu: Matrix
    variances: Matrix
    n_features, covariances = QDAModel.n_features, QDAModel.covariances
    _log_class_conditional, _sample_given = QDAModel._log_class_conditional, QDAModel._sample_given

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(mu=np.array(self.mu, float), variances=np.array(self.variances, float))

    @property
    def Sigma(self) -> Matrix:
        """The variances as one diagonal matrix a class, with shape (K, d, d)."""
        return self.variances[:, :, None] * np.eye(self.n_features)


@dataclass(frozen=True, eq=False, repr=False)
class BernoulliNBModel(GenerativeModel):
    """p[k, j] is P(x_j = 1 | y=k). Any count above 0 is read as 1."""

    p: Matrix
    _read = staticmethod(checks.counts)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(p=np.array(self.p, float))

    @property
    def n_features(self) -> int:
        return self.p.shape[1]

    def _log_class_conditional(self, X):
        return (X > 0) @ (np.log(self.p) - np.log1p(-self.p)).T + np.log1p(-self.p).sum(axis=1)

    def _sample_given(self, y, rng):
        return (rng.random((len(y), self.n_features)) < self.p[y]).astype(int)


@dataclass(frozen=True, eq=False, repr=False)
class MultinomialNBModel(GenerativeModel):
    """p[k, j] is the chance that a word of class k is word j. Each row of p sums to 1.

    `log_joint` scores the words in one given order. `sample` draws messages of `length` words.
    """

    p: Matrix
    length: int = 20
    _read = staticmethod(checks.counts)
    n_features = BernoulliNBModel.n_features

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(p=np.array(self.p, float))

    def _log_class_conditional(self, X):
        return X @ np.log(self.p).T

    def _sample_given(self, y, rng):
        return rng.multinomial(self.length, self.p[y])


@dataclass(frozen=True, eq=False, repr=False)
class CategoricalNBModel(GenerativeModel):
    """p[j][k, v] is P(x_j = categories[j][v] | y=k). The categories are 0, 1, ... unless given."""

    p: tuple[Matrix, ...]
    categories: tuple[Labels, ...] = ()
    _read = staticmethod(checks.categories)

    @property
    def n_features(self) -> int:
        return len(self.p)

    def _log_class_conditional(self, X):
        return sum((x[:, None] == c) @ np.log(p).T for x, c, p in zip(X.T, self.categories, self.p))


def fit_gaussian_nb(X: Data, y: Data, *, priors: Data = None, unbiased: bool = False) -> GaussianNBModel:
    """Fit one mean and one variance for each feature in each class."""
    X, y, classes, columns = checks.training(X, y)
    mu, n = class_means(X, y), np.bincount(y)[:, None]
    return GaussianNBModel(
        priors_for(y, priors),
        mu,
        class_variances(X, y, mu) * n / (n - unbiased),
        classes=classes,
        columns=columns,
    )


def fit_bernoulli_nb(X: Data, y: Data, *, alpha: float = 1.0, priors: Data = None) -> BernoulliNBModel:
    """Fit the chance that each feature is present (above 0) in each class. X may be sparse."""
    X, y, classes, columns = checks.training(X, y, checks.counts)
    p = smooth_bernoulli(count_presences(X, y), np.bincount(y), alpha)
    return BernoulliNBModel(priors_for(y, priors), p, classes=classes, columns=columns)


def fit_multinomial_nb(X: Data, y: Data, *, alpha: float = 1.0, priors: Data = None) -> MultinomialNBModel:
    """Fit each class's distribution over words, from a table of counts. X may be sparse."""
    X, y, classes, columns = checks.training(X, y, checks.counts)
    p = smooth_multinomial(count_occurrences(X, y), alpha)
    return MultinomialNBModel(priors_for(y, priors), p, classes=classes, columns=columns)


def fit_categorical_nb(X: Data, y: Data, *, alpha: float = 1.0, priors: Data = None) -> CategoricalNBModel:
    """Fit each class's distribution over the values of each feature. The values may be of any type."""
    X, y, classes, columns = checks.training(X, y, checks.categories)
    categories, codes = zip(*map(checks.encode, X.T))
    p = tuple(smooth_multinomial(count_categories(x, y), alpha) for x in codes)
    return CategoricalNBModel(priors_for(y, priors), p, categories, classes=classes, columns=columns)
