"""The one validation step. Everything that a user gives to a model passes through here."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse

from gdalib.arrays import Codes, Data, Formula, Labels, Matrix, Vector, cholesky

Names = tuple[Any, ...] | None


class FitWarning(UserWarning):
    """The exact answer does not exist for these data, so a stated fallback was used."""


def warn(notes: Sequence[str]) -> tuple[str, ...]:
    """Give all the notes as one warning, from the caller's own line, and return them."""
    if notes:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("gdalib."):
            frame, level = frame.f_back, level + 1
        warnings.warn(" ".join(notes), FitWarning, stacklevel=level)
    return tuple(notes)


def listing(one: str, many: str, items: Iterable[Any]) -> str:
    """Name a few things in a message: "column 2", or "columns 'a', 'b' and 7 more"."""
    things = list(items)
    words = [repr(item.item() if isinstance(item, np.generic) else item) for item in things[:6]]
    if len(things) > 6:
        words.append(f"{len(things) - 6:,} more")
    return f"{one} {words[0]}" if len(words) == 1 else f"{many} {', '.join(words[:-1])} and {words[-1]}"


def name_columns(indices: Iterable[int], names: Names) -> str:
    return listing("column", "columns", (j if names is None else names[j] for j in indices))


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value
        return True


# Tables


def column_names(X: Data) -> Names:
    return tuple(X.columns) if hasattr(X, "columns") else None


def in_fitted_order(X: Data, names: Names) -> Data:
    """Pick a DataFrame's columns by the names that the model was fitted on."""
    given = column_names(X)
    if names is None or given is None or given == names:
        return X
    if absent := [name for name in names if name not in set(given)]:
        raise ValueError(f"X lacks {listing('column', 'columns', absent)}, which the model was fitted on.")
    return X[list(names)]


def table(X: Data, names: Names, dtype: type | None = None) -> Data:
    """Return X as an array or a sparse matrix with rows, columns and no masked entry."""
    if not sparse.issparse(X):
        mask = np.ma.getmask(X) if isinstance(X, np.ma.MaskedArray) else np.False_
        try:
            X = np.asarray(X, dtype=dtype)
        except ValueError as error:
            raise ValueError("The rows of X differ in length. Give every row one value a feature.") from error
        if X.ndim == 2 and mask.any():
            raise bad_entry("a masked entry", *np.argwhere(mask)[0], names)
    if X.ndim != 2:
        raise ValueError(
            f"X must be a table with one row an example, but its shape is {X.shape}. "
            "Use X.reshape(-1, 1) for one feature, or [x] for one example."
        )
    return X


def bad_entry(
    what: str, i: int, j: int, names: Names, remedy: str = "Drop that row or fill it in."
) -> Exception:
    return ValueError(f"X has {what} at row {i}, {name_columns([j], names)}. {remedy}")


def as_floats(X: Labels, names: Names) -> Matrix:
    """Convert a table of objects or text, naming the first entry that is no number."""
    if X.dtype.kind in "OUSTf":
        try:
            return X.astype(float)
        except (TypeError, ValueError, OverflowError):
            pass
    for (i, j), value in np.ndenumerate(X):
        if is_missing(value):
            raise bad_entry("a missing value (NaN)", i, j, names)
        try:
            float(value if X.dtype.kind in "OUST" else "")
        except (TypeError, ValueError, OverflowError):
            remedy = "Turn that column into real numbers or drop it. For categories, use fit_categorical_nb."
            raise bad_entry(
                f"{str(value)[:40]!r}, which is not a real number,", i, j, names, remedy
            ) from None
    return np.empty(X.shape)


def locate(X: Data, test: Callable[[Any], Any]) -> tuple[int, int]:
    """Find the first entry that passes the test."""
    if not sparse.issparse(X):
        return tuple(np.argwhere(test(X))[0])
    entries = X.tocoo()
    first = test(entries.data).argmax()
    return entries.row[first], entries.col[first]


def numbers(X: Data, names: Names = None, counts: bool = False) -> Data:
    """Return X as a table of finite numbers. Counts may be sparse and may not be negative."""
    X = table(X, names)
    if sparse.issparse(X):
        if not counts:
            raise ValueError(
                "X is sparse, and this model needs a dense table. For counts of words use fit_multinomial_nb "
                "or fit_bernoulli_nb (Naive Bayes). If X is small, pass X.toarray()."
            )
        if X.dtype.kind == "c":
            raise ValueError("X holds complex numbers. Give real counts.")
        X = X if X.format in ("csr", "csc") else X.tocsr()
    elif X.dtype.kind not in "biuf" or X.dtype.itemsize > 8:
        X = as_floats(X, names)
    values = X.data if sparse.issparse(X) else X
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        i, j = locate(X, lambda v: ~np.isfinite(v))
        raise bad_entry("a missing value (NaN)" if np.isnan(X[i, j]) else "an infinite value", i, j, names)
    if counts and values.min(initial=0) < 0:
        remedy = "Counts cannot be negative. For measurements, use fit_gaussian_nb."
        raise bad_entry("a negative count", *locate(X, lambda v: v < 0), names, remedy)
    return X


def counts(X: Data, names: Names = None) -> Data:
    return numbers(X, names, counts=True)


def categories(X: Data, names: Names = None) -> Labels:
    """Return X as a table of values of any type, with none missing."""
    if sparse.issparse(X):
        raise ValueError("X is sparse, and categories need a dense table. For counts use fit_multinomial_nb.")
    X = table(X, names, None if isinstance(X, np.ndarray) else object)
    for j, column in enumerate(X.T):
        if (i := first_gap(column)) is not None:
            raise bad_entry("a missing (NaN) or infinite value", i, j, names)
    return X


# Labels


def first_gap(values: Labels) -> int | None:
    """Find the first missing or infinite value."""
    if values.dtype.kind in "fcmM":
        gaps = ~np.isfinite(values)
        return int(gaps.argmax()) if gaps.any() else None
    if values.dtype.kind == "O":
        gap_values = {id(v) for v in set(values) if is_missing(v) or v in (np.inf, -np.inf)}
        return next(i for i, v in enumerate(values) if id(v) in gap_values) if gap_values else None
    return None


def label_array(labels: Data) -> Labels:
    """Make an array that keeps each label as it is, even a tuple or a mixture of types."""
    if hasattr(labels, "__array__") or isinstance(labels, str) or not isinstance(labels, Iterable):
        return np.asarray(labels)
    labels = list(labels)
    types = set(map(type, labels))
    if (
        len(types) == 1
        and issubclass(*types, (int, float, str, np.generic))
        and not hasattr(labels[0], "name")
    ):
        return np.array(labels)
    return np.array(labels, dtype=object) if types == {list} else np.fromiter(labels, object, len(labels))


def encode(values: Labels) -> tuple[Labels, Codes]:
    """Return the distinct values in order, and the place of each value among them."""
    if values.dtype.kind in "biu" and values.min() >= 0 and values.max() < 2**16:
        codes = values.astype(np.intp, copy=False)
        seen = np.bincount(codes) > 0
        return np.flatnonzero(seen).astype(values.dtype), codes if seen.all() else (seen.cumsum() - 1)[codes]
    if values.dtype.kind != "O":
        distinct = np.unique(values)
        return distinct, np.searchsorted(distinct, values)
    try:
        ordered = sorted(set(values))
    except TypeError:
        ordered = sorted(set(values), key=lambda value: (type(value).__name__, str(value)))
    place = {value: code for code, value in enumerate(ordered)}
    return np.fromiter(ordered, object), np.fromiter(map(place.__getitem__, values), np.intp, len(values))


def labels(y: Data, m: int) -> Labels:
    """Return y as one label for each of m rows, with none missing."""
    array = label_array(y)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.shape != (m,):
        raise ValueError(
            f"y must hold one label for each of the {m} rows of X, but its shape is {array.shape}."
        )
    gap = int(y.mask.argmax()) if isinstance(y, np.ma.MaskedArray) and y.mask.any() else first_gap(array)
    if gap is not None:
        raise ValueError(
            f"y has a missing (NaN), masked or infinite label at row {gap}. Drop or label that row."
        )
    return array


class Training(NamedTuple):
    """Checked training data, with y as codes 0..K-1 into `classes`."""

    X: Data
    y: Codes
    classes: Labels
    columns: Names


def training(X: Data, y: Data, read: Callable[[Data, Names], Data] = numbers) -> Training:
    names = column_names(X)
    if names is not None and len(set(names)) < len(names):
        repeated = {name for name in names if names.count(name) > 1}
        raise ValueError(f"X has more than one {listing('column', 'of columns', repeated)}. Rename them.")
    X = read(X, names)
    if 0 in X.shape:
        raise ValueError(f"X is empty: its shape is {X.shape}. Give at least two rows and one column.")
    classes, codes = encode(labels(y, X.shape[0]))
    if len(classes) < 2:
        only = listing("", "", classes)
        raise ValueError(f"y has only one class,{only}. A classifier needs rows from at least two.")
    return Training(X, codes, classes, names)


# Options and parameters


def option(name: str, value: Any, most: float = np.inf) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= most and value < np.inf):
        allowed = "a finite number, 0 or more" if most == np.inf else f"a number from 0 to {most}"
        raise ValueError(f"{name} must be {allowed}, but it is {value!r}.")
    return float(value)


def parameter(name: str, value: Any, *shape: int | None) -> Matrix:
    """Return a read-only copy of a finite array. None in the shape stands for any length."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of numbers, but it is {value!r:.80}.") from None
    if array.ndim != len(shape) or any(
        n not in (None, size) for n, size in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"{name} must have shape {wanted}, but its shape is {array.shape}.")
    if not np.isfinite(array).all() or np.ma.is_masked(value):
        raise ValueError(f"{name} has a NaN, infinite or masked entry. Give finite numbers.")
    array.flags.writeable = False
    return array


def distribution(name: str, value: Any, *shape: int | None) -> Matrix:
    """Check probabilities that sum to 1 along the last axis."""
    p = parameter(name, value, *shape)
    if p.min(initial=0) < 0 or abs(p.sum(axis=-1) - 1).max() > 1e-6:
        raise ValueError(f"{name} must hold probabilities, none negative, that sum to 1, but it is {p}.")
    return p


def covariance(name: str, value: Any, d: int | None, used: Any = slice(None)) -> Matrix:
    """Check that a matrix is symmetric, and positive definite on the columns in use."""
    Sigma = parameter(name, value, d, d)
    if Sigma.shape != Sigma.T.shape:
        raise ValueError(f"{name} must be square, but its shape is {Sigma.shape}.")
    if not (Sigma == Sigma.T).all():
        sd = np.sqrt(abs(Sigma.diagonal()))
        if (uneven := abs(Sigma - Sigma.T) > 1e-6 * np.outer(sd, sd)).any():
            i, j = np.argwhere(uneven)[0]
            raise ValueError(f"{name} must be symmetric, but entries [{i}, {j}] and [{j}, {i}] differ.")
    try:
        cholesky(Sigma[used][:, used])
    except np.linalg.LinAlgError:
        raise ValueError(
            f"{name} must be positive definite: every direction needs a variance above 0. "
            "Make the diagonal positive and keep each correlation between -1 and 1."
        ) from None
    return Sigma


def gaussian(mu: Data, Sigma: Data) -> tuple[Vector, Matrix]:
    """Check a mean and a covariance. In one dimension, plain numbers will do."""
    mu = parameter("mu", np.atleast_1d(mu), None)
    return mu, covariance("Sigma", [[Sigma]] if np.isscalar(Sigma) else Sigma, len(mu))


def checked(formula: Formula) -> Formula:
    """Check the arguments of formula(X, mu, Sigma). X may be one point, or points along its last axis."""

    @wraps(formula)
    def check_first(X: Data, mu: Data, Sigma: Data) -> Any:
        mu, Sigma = gaussian(mu, Sigma)
        X = np.asanyarray(X)
        if len(mu) == 1 and X.ndim <= 1:
            X = X[..., None]
        if X.shape[-1:] != mu.shape:
            raise ValueError(f"X must have {len(mu)} columns, like mu, but its shape is {X.shape}.")
        return formula(numbers(X.reshape(-1, len(mu))), mu, Sigma).reshape(X.shape[:-1])[()]

    return cast(Formula, check_first)


def room_for(X: Data, matrices: int, side: int) -> None:
    """Refuse a fit whose square matrices, with their working copies, would not fit in memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 16e9
    if (needed := 8 * side**2 * (3 * matrices + 3)) > memory:
        raise ValueError(
            f"With {X.shape[1]:,} columns this fit needs about {needed / 1e9:,.0f} GB of memory for its "
            f"{side:,} x {side:,} matrices. Use fewer columns, or Naive Bayes (fit_multinomial_nb for counts, "
            "fit_gaussian_nb for measurements), which needs no such matrix."
        )


def ellipse(Sigma: Data) -> tuple[float, float, float]:
    """Return the entries a, b and c of the covariance [[a, b], [b, c]], which may be singular."""
    (a, b), (b_below, c) = parameter("Sigma", Sigma, 2, 2).tolist()
    if min(a, c) < 0 or b * b > a * c * (1 + 1e-9) or (b - b_below) ** 2 > 1e-12 * a * c:
        raise ValueError(
            f"Sigma must be symmetric and positive definite, but it is {[[a, b], [b_below, c]]}."
        )
    return a, b, c
