"""Generative classifiers, with the derivations as code.

Importing gdalib loads only numpy and scipy. The submodules that need more, such as datasets, estimators,
explorers and plots, load on first use.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from gdalib.boundary import sigmoid_parameters
from gdalib.checks import FitWarning
from gdalib.gda import LDAModel, QDAModel, fit_lda, fit_qda
from gdalib.logistic import LogisticModel, fit_logistic
from gdalib.naive_bayes import (
    BernoulliNBModel,
    CategoricalNBModel,
    GaussianNBModel,
    MultinomialNBModel,
    fit_bernoulli_nb,
    fit_categorical_nb,
    fit_gaussian_nb,
    fit_multinomial_nb,
)

__all__ = [
    "BernoulliNBModel",
    "CategoricalNBModel",
    "FitWarning",
    "GaussianNBModel",
    "LDAModel",
    "LogisticModel",
    "MultinomialNBModel",
    "QDAModel",
    "SpamFilter",
    "fit_bernoulli_nb",
    "fit_categorical_nb",
    "fit_gaussian_nb",
    "fit_lda",
    "fit_logistic",
    "fit_multinomial_nb",
    "fit_qda",
    "fit_spam_filter",
    "sigmoid_parameters",
]

_FROM_SPAM = ("SpamFilter", "fit_spam_filter")


def _submodules() -> set[str]:
    return {module.name for module in iter_modules(__path__) if not module.name.startswith("_")}


def __getattr__(name: str) -> Any:
    if name in _FROM_SPAM:
        return getattr(import_module("gdalib.spam"), name)
    if name in _submodules():
        return import_module(f"gdalib.{name}")
    raise AttributeError(f"module 'gdalib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_submodules(), *_FROM_SPAM})
