"""Bayes' rule, applied once for every model. A model only has to supply log p(x, y)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gdalib import checks, summary
from gdalib.arrays import Codes, Data, Labels, Matrix, Seed, Vector, blocks


def log_posterior(log_joint: Matrix) -> Matrix:
    """Return log p(y | x) = log p(x, y) - log p(x), given log p(x, y) with one column a class."""
    # Measure from the best class, so that exp can neither overflow nor round every class to 0.
    gap = log_joint - np.max(log_joint, axis=-1, keepdims=True)
    # The best class adds exactly 1 to the evidence. Keeping it apart lets log1p see a tiny remainder.
    best = gap == 0
    others = (np.exp(gap) - best).sum(axis=-1, keepdims=True)
    ties = best.sum(axis=-1, keepdims=True) - 1
    return gap - np.log1p(others + ties)


def class_priors(y: Codes) -> Vector:
    """Return phi: the share of the rows that each class has. y holds the classes as 0..K-1."""
    return np.bincount(y) / len(y)


def priors_for(y: Codes, priors: Data) -> Vector:
    """Return the priors that the user gave, or else those of the data."""
    return class_priors(y) if priors is None else checks.distribution("priors", priors, int(y.max()) + 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classifier:
    """A frozen model that predicts.

    `classes` gives the order of the columns of probabilities, and is 0..K-1 unless given. `columns` holds the
    names of a DataFrame's columns. `notes` says which fallbacks the fit needed, if any.
    """

    classes: Labels = None  # type: ignore[assignment]
    columns: checks.Names = None
    notes: tuple[str, ...] = ()

    _read = staticmethod(checks.numbers)
    __repr__ = summary.as_text
    _repr_html_ = summary.as_html

    @property
    def n_features(self) -> int:
        """d, the number of columns that X must have."""
        raise NotImplementedError

    def predict(self, X: Data) -> Labels:
        """Return the most probable class for each row of X."""
        return self.classes[self._by_blocks(X, self._finite_scores, lambda scores: scores.argmax(axis=1))]

    def predict_log_proba(self, X: Data) -> Matrix:
        """Return log p(y | x), with one row an example and one column a class."""
        return self._by_blocks(X, self._finite_scores, log_posterior)

    def predict_proba(self, X: Data) -> Matrix:
        """Return p(y | x), with one row an example and one column a class."""
        return self._by_blocks(X, self._finite_scores, lambda scores: np.exp(log_posterior(scores)))

    def _scores(self, X: Data) -> Matrix:
        """Return log p(y | x), give or take a constant in each row."""
        raise NotImplementedError

    def _finite_scores(self, X: Data) -> Matrix:
        return self._scores(X)

    def _by_blocks(self, X: Data, score: Callable[[Data], Matrix], finish: Callable[[Matrix], Any]) -> Any:
        X = self._read(checks.in_fitted_order(X, self.columns), self.columns)
        if X.shape[1] != self.n_features:
            raise ValueError(f"X has {X.shape[1]} columns, but the model has {self.n_features} features.")
        with np.errstate(all="ignore"):
            if sparse.issparse(X):
                return finish(score(X))
            return np.concatenate([finish(score(X[rows])) for rows in blocks(*X.shape)])

    def _set(self, **values: Any) -> None:
        """Store checked values while the frozen model is being built."""
        self.__dict__.update(values)

    def _set_classes(self, K: int) -> None:
        classes = np.arange(K) if self.classes is None else np.array(checks.label_array(self.classes))
        if K < 2 or classes.shape != (K,) or len(set(classes.tolist())) < K:
            raise ValueError(
                f"classes must hold one distinct label a class, two or more, but it is {classes}."
            )
        classes.flags.writeable = False
        self._set(classes=classes)


@dataclass(frozen=True, eq=False, repr=False)
class GenerativeModel(Classifier):
    """A classifier that describes each class: p(x, y) = p(x | y) p(y).

    `phi` holds the prior of each class. For two classes it may be given as the one number P(y=1).
    """

    phi: Vector

    def __post_init__(self) -> None:
        phi: Any = self.phi
        phi = checks.distribution(
            "phi", [1 - phi, phi] if isinstance(phi, int | float | np.number) else phi, None
        )
        self._set(phi=phi)
        self._set_classes(len(phi))

    def log_joint(self, X: Data) -> Matrix:
        """Return log p(x, y), with one row an example and one column a class."""
        return self._by_blocks(X, self._log_joint, np.asarray)

    def sample(self, n: int, rng: Seed = None) -> tuple[Any, Labels]:
        """Draw n examples, first y and then x given y, and return (X, y). rng is a Generator or a seed."""
        rng = np.random.default_rng(rng)
        y = rng.choice(len(self.phi), size=n, p=self.phi / self.phi.sum())
        return self._sample_given(y, rng), self.classes[y]

    def _log_class_conditional(self, X: Data) -> Matrix:
        """Return log p(x | y), with one column a class."""
        raise NotImplementedError

    def _sample_given(self, y: Codes, rng: np.random.Generator) -> Any:
        raise NotImplementedError

    def _log_joint(self, X: Data) -> Matrix:
        return self._log_class_conditional(X) + np.log(self.phi)

    def _scores(self, X: Data) -> Matrix:
        return self._log_joint(X)
