"""Check what is given to `evaluation`, and turn it into plain arrays: labels, scores and probabilities."""

from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse

from gdalib._fitting import checks
from gdalib._fitting.arrays import Codes, Data, Labels, Vector


def labels(values: Data, name: str = "y") -> Labels:
    """Return one column of labels, with none missing."""
    array = checks.label_array(values)
    if array.ndim == 0 or array.size == 0 or array.size != len(array):
        raise ValueError(f"{name} must be a list with one label per example, but its shape is {array.shape}.")
    array = checks.labels(array, len(array), name)
    if array.dtype.kind == "f" and (array % 1).any() and len(np.unique(array)) > 2:
        raise ValueError(
            f"{name} must hold classes, but it holds numbers such as {array[array % 1 > 0][0]:g}."
        )
    return array


def codes(y: Data) -> Codes:
    """Return the labels as 0..K-1, in sorted order, as a model's `classes` has them."""
    return checks.encode(labels(y))[1]


def numbers(values: Data, name: str, low: float = -np.inf, high: float = np.inf) -> Any:
    """Return the values as float64, with each one between the limits."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers, but it is {values!r:.60}.") from None
    outside = array[~((low <= array) & (array <= high))]
    if array.size == 0 or outside.size or np.ma.is_masked(values):
        limits = f" from {low:g} to {high:g}" if low > -np.inf else ""
        found = f"holds {outside[0]:g}" if outside.size else "is empty or masked"
        raise ValueError(f"{name} must hold numbers{limits}, but it {found}.")
    return array


def column(values: Data, name: str, low: float = -np.inf, high: float = np.inf) -> Vector:
    """Return one number for each example."""
    array = np.atleast_1d(numbers(values, name, low, high))
    if array.size != len(array):
        raise ValueError(
            f"{name} must have one number per example, but its shape is {array.shape}. "
            "From predict_proba, take the column of class 1: [:, 1]."
        )
    return array.ravel()


def whole(value: Any, name: str, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but it is {value!r}.")
    return int(value)


def same_length(**arrays: Any) -> None:
    lengths = {name: a.shape[0] if hasattr(a, "shape") else len(a) for name, a in arrays.items()}
    if len(set(lengths.values())) > 1:
        told = " and ".join(f"{name} has {n:,}" for name, n in lengths.items())
        raise ValueError(f"Give one entry per example: {told}.")


def _are_codes(classes: Labels, K: int) -> bool:
    return set(classes.tolist()) <= set(range(K))


def binary(y: Data) -> Codes:
    """Return y as 0s and 1s. Of any other two labels, the later in sorted order is class 1."""
    classes, y = checks.encode(labels(y))
    if _are_codes(classes, 2):
        return classes.astype(int)[y]
    if len(classes) != 2:
        raise ValueError(
            f"y must have two classes, but it has {checks.listing('only', 'the classes', classes)}. "
            "To look for one class, pass y == label."
        )
    return y


def scored(y: Data, scores: Data) -> tuple[Codes, Vector]:
    """Return y as 0s and 1s, with both present, and a score for each example."""
    y, scores = binary(checks.aligned(scores, y)), column(scores, "scores")
    same_length(y=y, scores=scores)
    if y.min() == y.max():
        raise ValueError("y has only one class, and a ROC curve needs examples of both.")
    return y, scores


def forecast(y: Data, p: Data) -> tuple[Codes, Vector]:
    """Return y as 0s and 1s, and P(y=1 | x) for each example."""
    y, p = binary(checks.aligned(p, y)), column(p, "p", 0, 1)
    same_length(y=y, p=p)
    return y, p


def right_answers(right_a: Data, right_b: Data) -> tuple[Labels, Labels]:
    """Return two arrays of True and False."""
    a, b = labels(right_a, "right_a"), labels(checks.aligned(right_a, right_b), "right_b")
    same_length(right_a=a, right_b=b)
    if not (_are_codes(a, 2) and _are_codes(b, 2)):
        raise ValueError("right_a and right_b must hold True or False for each example: pass predicted == y.")
    return a.astype(bool), b.astype(bool)


def predictions(y: Data, predicted: Data, K: int | None) -> tuple[Codes, Codes, int]:
    """Number the true and the predicted labels in one sorted order. Also return the number of classes."""
    y, predicted = labels(checks.aligned(predicted, y)), labels(predicted, "predicted")
    same_length(y=y, predicted=predicted)
    (true, y), (said, predicted) = checks.encode(y), checks.encode(predicted)
    classes, place = checks.encode(np.concatenate([true.astype(object), said.astype(object)]))
    size = 2 if K is None else whole(K, "K", 1)
    if _are_codes(classes, size):  # a class that does not occur still has its row and column
        return true.astype(int)[y], said.astype(int)[predicted], size
    kinds = [{isinstance(label, Number) for label in side.tolist()} for side in (true, said)]
    unrelated = len(classes) == len(true) + len(said) > 2
    if unrelated or kinds[0].isdisjoint(kinds[1]) or bool in (true.dtype, said.dtype):
        raise ValueError(
            f"y and predicted must use the same labels, but y has {checks.listing('only', 'labels', true)}, "
            f"and predicted has {checks.listing('only', 'labels', said)}."
        )
    if K not in (None, len(classes)):
        raise ValueError(f"K is {K}, but the number of different labels is {len(classes)}. Leave K out.")
    if len(classes) > 5000:
        raise ValueError(f"There are {len(classes):,} different labels. Check that they are classes.")
    return place[y], place[len(true) + predicted], len(classes)


def two_by_two(C: Data) -> Any:
    C = numbers(C, "C", 0)
    if C.shape != (2, 2):
        raise ValueError(f"C must be the 2 by 2 confusion matrix of two classes, but its shape is {C.shape}.")
    return C


def folded(X: Data, y: Data, fold: Data) -> tuple[Data, Labels, Codes]:
    """Return X, y and the folds in forms whose rows can be chosen with an array of True and False."""
    y, fold = labels(checks.aligned(X, y)), checks.encode(labels(checks.aligned(X, fold), "fold"))[1]
    if sparse.issparse(X):
        X = X.tocsr()
    elif isinstance(X, list | tuple | range):
        X = np.array(X, dtype=object)  # so that no value changes its type
        X = np.array(X.tolist()) if all(isinstance(value, Number) for value in X.flat) else X
    if not getattr(X, "shape", ()):
        raise ValueError(f"X must be a table or a list of messages, but its type is {type(X).__name__}.")
    same_length(X=X, y=y, fold=fold)
    if not fold.any():
        raise ValueError("fold must name at least two folds. Make it with stratified_folds(y).")
    return X, y, fold
