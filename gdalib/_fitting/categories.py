"""What Naive Bayes needs beside its formulas: tables that may be sparse, and values of any type."""

import numpy as np
import scipy

from gdalib._fitting.arrays import Codes, Data, Labels, Matrix
from gdalib._fitting.checks import Names, Naming, categories, encode, name_columns, refuse


def presence(X: Data) -> Data:
    """Return 1 where X is above 0, and 0 elsewhere. A sparse X stays sparse."""
    return (X.copy() > 0) if scipy.sparse.issparse(X) else (np.asarray(X) > 0).astype(float)


def times(X: Data, theta: Matrix) -> Matrix:
    """Return X @ theta.T, stored by columns, which makes sums over the classes quick."""
    return np.asfortranarray((theta @ X.T).T)


def places(column: Labels, values: Labels, j: int, names: Names) -> Codes:
    """Return the place of each entry of column j among its fitted values, or -1 for an unseen one."""
    (distinct, codes), place = encode(column), {value: v for v, value in enumerate(values.tolist())}
    for code, value in enumerate(asked := distinct.tolist()):
        if value not in place and all(isinstance(value, str) != isinstance(known, str) for known in place):
            remedy = f"Give it the type of the fitted values, such as {next(iter(place))!r}."
            refuse(f"{value!r:.40}, of an unseen type,", (np.argmax(codes == code), j), names, remedy)
    return np.array([place.get(value, -1) for value in asked], dtype=np.intp).take(codes)


def data_frame(X: Data, names: Names = None) -> Data:
    """Return X as a DataFrame, in which each column has its own type."""
    import pandas as pd

    if not isinstance(X, pd.DataFrame):
        X = categories(X, names)
        X = pd.DataFrame(X, columns=names if names and len(names) == X.shape[1] else None)
    return X.infer_objects()


def note_unique(values: list[Labels], m: int, labels: Naming) -> list[str]:
    """Name the columns whose values hardly ever repeat, so that counting them says nothing."""
    useless = [j for j, v in enumerate(values) if len(v) == m > 5 or len(v) > max(20, m / 2)]
    return _note(useless, labels, "Most values in {} occur only once, so counting them says little.")


def note_measurements(X: Data, counts: Matrix, labels: Naming) -> list[str]:
    """Name the columns that are always present, and look like measurements and not like counts."""
    always, useless = np.flatnonzero(counts.sum(axis=0) == X.shape[0]), []
    for j in always:
        values = np.unique(scipy.sparse.coo_array(X[:, [j]]).data)
        if len(values) > 10 or (len(values) > 1 and (len(always) == X.shape[1] or (values % 1).any())):
            useless.append(j)
    return _note(useless, labels, "Every value in {} is above 0, and Bernoulli Naive Bayes reads only that.")


def _note(columns: Data, labels: Naming, problem: str) -> list[str]:
    advice = " For measurements, use fit_gaussian_nb or fit_mixed_nb."
    return [problem.format(name_columns(columns, labels["columns"])) + advice] if columns else []
