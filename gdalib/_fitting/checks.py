"""The one validation step. Every X, y, option and parameter that a model is given passes through here."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NoReturn

import numpy as np
import scipy

from gdalib._fitting.arrays import Codes, Data, Labels, Matrix, Vector

Names = tuple[Any, ...] | None
Naming = dict[str, Any]  # the `classes` and `columns` of the training data


class FitWarning(UserWarning):
    """The exact answer does not exist for these data, or is of no use. The message says what was done."""


def warn(notes: Sequence[str]) -> tuple[str, ...]:
    """Give all the notes as one warning, from the caller's own line, and return them."""
    if notes:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(("gdalib.", "numpy.")):
            frame, level = frame.f_back, level + 1
        warnings.warn(" ".join(notes), FitWarning, stacklevel=level)
    return tuple(notes)


def listing(one: str, many: str, items: Iterable[Any]) -> str:
    """Name a few things in a message: "column 2", or "columns 'a', 'b' and 7 more"."""
    things = list(items)
    words = [repr(item.item() if isinstance(item, np.generic) else item) for item in things[:6]]
    words += [f"{len(things) - 6:,} more"] * (len(things) > 6)
    return f"{one} {words[0]}" if len(words) == 1 else f"{many} {', '.join(words[:-1])} and {words[-1]}"


def name_columns(indices: Iterable[Any], names: Names) -> str:
    return listing("column", "columns", (j if names is None else names[j] for j in indices))


def refuse(what: str, at: Data, names: Names, remedy: str = "Drop that row or fill it in.") -> NoReturn:
    raise ValueError(f"X has {what} at row {at[0]}, {name_columns([at[1]], names)}. {remedy}")


def is_missing(value: Any) -> bool:
    try:
        return value is None or value is np.ma.masked or bool(value != value) or value in (np.inf, -np.inf)
    except TypeError:  # pandas' NA has no truth value
        return True


def first_missing(values: Labels) -> Any:
    """Return the index of the first missing or infinite entry, or None."""
    if values.dtype.kind in "fcmM" and not np.isfinite(values).all():
        return np.argwhere(~np.isfinite(values))[0]
    try:
        distinct = set(values.flat) if values.dtype == object else ()
    except TypeError as error:
        raise TypeError(f"Each argument must be a string, a number or a similar value: {error}") from None
    return np.argwhere(np.vectorize(is_missing)(values))[0] if any(map(is_missing, distinct)) else None


def table(X: Data, dtype: type | None = None, sparse_ok: bool = False) -> Data:
    """Return X as a sparse matrix or an array, with NaN for a masked entry. `dtype` is for lists."""
    if hasattr(X, "columns") and hasattr(X, "iloc"):
        kinds = set(X.dtypes)
        if dtype is None and all(kind.kind in "biuf" and not hasattr(kind, "fill_value") for kind in kinds):
            return X.to_numpy(float, na_value=np.nan)
        if sparse_ok and {getattr(kind, "fill_value", None) for kind in kinds} == {0}:
            return X.sparse.to_coo()
        X = X if len(kinds) == 1 and isinstance(kinds.pop(), np.dtype) else X.astype(object)
    elif isinstance(X, list | tuple):
        if len({len(row) for row in X if hasattr(row, "__len__") and not isinstance(row, str)}) > 1:
            raise ValueError("The rows of X differ in length. Give every row one value for each feature.")
        X = np.ma.array(X) if np.ma.MaskedArray in set(map(type, X)) else np.array(X, dtype=dtype)
    if not scipy.sparse.issparse(X):
        X = np.asarray(X.astype(object).filled(np.nan) if np.ma.is_masked(X) else X)
    elif not sparse_ok:
        raise ValueError("X is sparse. Pass X.toarray(), or use multinomial or Bernoulli Naive Bayes.")
    if X.ndim != 2:
        raise ValueError(
            f"X must be a table with one row per example, but its shape is {X.shape}. "
            "Use X.reshape(-1, 1) for one feature, or [x] for one example."
        )
    return X


def numbers(X: Data, names: Names = None, missing_ok: bool = False) -> Matrix:
    """Return X as a dense table of finite float64 numbers."""
    X = table(X)
    try:
        X = X.astype(float, copy=False, casting="unsafe" if X.dtype.kind in "OUST" else "same_kind")
    except (TypeError, ValueError, OverflowError):  # go through the entries, to name the first bad one
        given, X = X, np.empty(X.shape)
        for at, value in np.ndenumerate(given):
            try:
                X[at] = np.nan if is_missing(value) else float(value if given.dtype == "O" else str(value))
            except (TypeError, ValueError, OverflowError):
                remedy = "Turn that column into numbers or drop it. For categories, use fit_mixed_nb."
                refuse(f"{str(value)[:40]!r}, which is not a real number,", at, names, remedy)
    # A finite sum of squares is the quickest proof that every entry is finite.
    if not np.isfinite(np.vdot(X.ravel("K"), X.ravel("K"))):
        for at in np.argwhere(np.isinf(X) if missing_ok else ~np.isfinite(X))[:1]:
            refuse("an infinite value" if np.isinf(X[*at]) else "a missing (NaN) or masked value", at, names)
    return X


def counts(X: Data, names: Names = None) -> Data:
    """Return X as a table of finite float64 numbers, none negative. It may be sparse."""
    X = table(X, sparse_ok=True)
    if isinstance(X, np.ndarray):
        values = X = numbers(X, names)
    else:
        X = scipy.sparse.csr_array(X)
        values = X.data = X.data.astype(float, copy=False, casting="same_kind")
    if not (values.min(initial=0) >= 0 and (values is X or values.max(initial=0) < np.inf)):
        entries = scipy.sparse.coo_array(X)
        i = np.argmin((entries.data >= 0) & (entries.data < np.inf))
        what = "a negative count" if entries.data[i] < 0 else "a missing (NaN) or infinite value"
        remedy = "Negative values in data cannot be counts: for measurements, use fit_gaussian_nb."
        refuse(what, (entries.row[i], entries.col[i]), names, remedy if "negative" in what else "Fill it in.")
    return X


def categories(X: Data, names: Names = None) -> Labels:
    """Return X as a table of values of any type, with none missing."""
    X = table(X, object)
    if (at := first_missing(X)) is not None:
        refuse("a missing (NaN), masked or infinite value", at, names)
    return X


def column_names(X: Data) -> Names:
    names = tuple(X.columns) if hasattr(X, "columns") else None
    if names and len(set(names)) < len(names):
        repeated = [name for name, times in Counter(names).items() if times > 1]
        raise ValueError(f"X has more than one {listing('column', 'of columns', repeated)}. Rename them.")
    return names


def in_fitted_order(X: Data, names: Names) -> Data:
    """Pick a DataFrame's columns by the names that the model was fitted on. Likewise for a list of Series."""
    if isinstance(X, list | tuple) and X and all(hasattr(row, "to_frame") for row in X):
        X = sys.modules["pandas"].DataFrame(X)
    if (given := column_names(X)) is None or names in (None, given):
        return X
    if absent := sorted(set(names) - set(given), key=str):
        raise ValueError(f"X lacks {listing('column', 'columns', absent)}, which the model was fitted on.")
    return X[list(names)]


def query(model: Any, X: Data, **options: bool) -> Data:
    """Check rows to predict for, and return them with their columns in the model's order."""
    names = model.columns
    X = model._read(X if names is None else in_fitted_order(X, names), names, **options)
    if X.shape[1] != model.n_features:
        raise ValueError(f"X has {X.shape[1]} columns, but the model has {model.n_features} features.")
    return X


def label_array(labels: Data) -> Labels:
    """Make an array that keeps each label as it is, even a tuple or a mixture of types."""
    if hasattr(labels, "__array__") or isinstance(labels, str) or not isinstance(labels, Iterable):
        return np.asarray(labels.astype(object).filled(np.nan) if np.ma.is_masked(labels) else labels)
    labels = list(labels)
    kind, *others = set(map(type, labels)) or {object}
    if not others and (kind in (bool, int, float, list) or issubclass(kind, np.number | np.bool_)):
        typed = np.array(labels, dtype=object if kind is list else None)
        if kind is not int or typed.dtype.kind != "f":  # numpy turns huge whole numbers into floats
            return typed
    if not others and issubclass(kind, str) and max(map(len, labels)) <= 100:  # numpy pads to the longest
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))


def encode(values: Labels) -> tuple[Labels, Codes]:
    """Return the distinct values in order, and the place of each value among them."""
    if values.dtype.kind in "biu" and len(values) and values.min() >= 0 and values.max() < 2**16:
        seen = np.bincount(codes := values.astype(np.intp, copy=False)) > 0  # quicker than sorting
        return np.flatnonzero(seen).astype(values.dtype), codes if seen.all() else (seen.cumsum() - 1)[codes]
    if values.dtype != object:
        distinct = np.unique(values)
        return distinct, distinct.searchsorted(values)
    try:
        ordered = sorted(set(values))
    except TypeError:
        ordered = sorted(set(values), key=lambda value: (type(value).__name__, str(value)))
    place = {value: code for code, value in enumerate(ordered)}
    return np.fromiter(ordered, object), np.fromiter(map(place.__getitem__, values), np.intp, len(values))


def aligned(X: Data, y: Data) -> Data:
    """Return y, unless X and y both come from pandas and name their rows differently."""
    if hasattr(X, "iloc") and hasattr(y, "iloc") and len(X) == len(y) and not X.index.equals(y.index):
        raise ValueError(
            "X and y have different indexes, so their rows may not match. Pass y.loc[X.index] to match them "
            "by index, or y.to_numpy() to match them by position."
        )
    return y


def labels(y: Data, m: int, name: str = "y") -> Labels:
    """Return y as one label for each of m rows, with none missing."""
    y = label_array(y)
    if y.shape not in ((m,), (m, 1)):
        raise ValueError(f"{name} must hold one label for each of the {m} rows of X, not shape {y.shape}.")
    if (i := first_missing(y)) is not None:
        raise ValueError(f"{name} has a missing (NaN), masked or infinite label at row {i[0]}. Drop the row.")
    return y.ravel()


def training_data(
    X: Data, y: Data, read: Callable[..., Data] = numbers, shared: int = 0, per_class: int = 0
) -> tuple[Data, Codes, Naming]:
    """Return X, y as 0..K-1, and their names. The fit needs `shared` + K `per_class` matrices of d x d."""
    y, columns = aligned(X, y), column_names(X)
    X = read(X, columns)
    if 0 in X.shape:
        raise ValueError(f"X is empty: its shape is {X.shape}. Give at least two rows and one column.")
    classes, y = encode(labels(y, X.shape[0]))
    (m, d), K = X.shape, len(classes)
    if K < 2:
        raise ValueError(f"y has only one class,{listing('', '', classes)}. A classifier needs at least two.")
    if max(20, m / 2) < K and classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(f"y looks like measurements, not classes: it has {K:,} values. Group them.")
    if (gigabytes := 8e-9 * (4 * (m + d) * K + (shared + per_class * K) * d * d)) > 8:
        raise ValueError(
            f"With {m:,} rows, {d:,} columns and {K:,} classes, this fit needs about {gigabytes:,.0f} GB, "
            "and the limit is 8. Use fewer, or for many columns, use Naive Bayes."
        )
    return X, y, {"classes": classes, "columns": columns}


def given_priors(priors: Data, labels: Naming) -> Vector:
    """Return the user's priors in the order of the classes. A dict or a Series is read by its labels."""
    classes = labels["classes"].tolist()
    if isinstance(priors, Mapping) or hasattr(priors, "to_frame"):
        given = dict(priors.items())
        if set(classes) <= set(given) and not any(given[label] for label in set(given) - set(classes)):
            priors = [given[label] for label in classes]
        elif isinstance(priors, Mapping) or not hasattr(priors.index, "step"):  # a RangeIndex names nothing
            raise ValueError(f"priors has the labels {list(given)}, but the classes are {classes}.")
    return array("priors (one per class, in sorted order)", priors, len(classes), sums_to_1=True)


def option(name: str, value: Any, most: float = np.inf) -> float:
    """Check a finite number from 0 to `most`."""
    if not (isinstance(value, Real) and 0 <= float(value) <= most and value < np.inf):
        allowed = "a finite number, 0 or more" if most == np.inf else f"a number from 0 to {most}"
        raise ValueError(f"{name} must be {allowed}, but it is {value!r}.")
    return float(value)


def array(name: str, value: Any, *shape: int | None, sums_to_1: bool = False) -> Matrix:
    """Return a read-only copy of a finite array. None in the shape stands for any length."""
    try:
        copy = np.asarray(value).astype(float, casting="unsafe" if np.isrealobj(value) else "safe")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of real numbers, but it is {value!r:.80}.") from None
    if copy.ndim != len(shape) or any(n not in (None, k) for n, k in zip(shape, copy.shape, strict=True)):
        raise ValueError(f"{name} must have shape {str(shape).replace('None', 'any')}, not {copy.shape}.")
    if not np.isfinite(copy).all() or np.ma.is_masked(value):
        raise ValueError(f"{name} has a NaN, infinite or masked entry. Give finite numbers.")
    if sums_to_1 and (copy.min(initial=0) < 0 or abs(copy.sum(axis=-1) - 1).max() > 1e-6):
        raise ValueError(f"{name} must hold probabilities that sum to 1, not {copy}.")
    copy.flags.writeable = False
    return copy
