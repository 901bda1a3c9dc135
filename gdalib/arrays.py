"""Names for array shapes, and the few array operations whose plain form is slow or wastes memory."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.intp]  # class labels as 0..K-1
Labels: TypeAlias = NDArray[Any]  # class labels as the user gave them
Data: TypeAlias = Any  # an array, a list, a DataFrame or a scipy sparse matrix
Seed: TypeAlias = np.random.Generator | int | None
Formula = TypeVar("Formula", bound=Callable[..., Any])

BLOCK_CELLS = 2**16  # half a megabyte, which stays in the processor's cache


def blocks(m: int, width: int) -> Iterator[slice]:
    """Split m rows into runs that are small enough to work on in the cache."""
    rows = max(BLOCK_CELLS // max(width, 1), min(2 * width, 512))
    return (slice(start, start + rows) for start in range(0, max(m, 1), rows))


def in_blocks(mean: Formula) -> Formula:
    """Work out a mean over rows a block at a time. Every argument but the last has one entry a row."""

    @wraps(mean)
    def blockwise(*arguments: Any) -> Any:
        *by_row, last = arguments
        m, d = by_row[0].shape
        if m * d <= BLOCK_CELLS:
            return mean(*arguments)
        parts = ([array[rows] for array in by_row] for rows in blocks(m, d))
        return sum(mean(*part, last) * (len(part[0]) / m) for part in parts)

    return cast(Formula, blockwise)


def class_sums(X: Data, y: Codes) -> Matrix:
    """Add up the rows of each class. X may be sparse."""
    classes = np.arange(y.max() + 1)[:, None]
    if sparse.issparse(X):
        return (X.T @ (y == classes).T.astype(float)).T
    return sum(((y[rows] == classes).astype(float) @ X[rows] for rows in blocks(*X.shape)), np.zeros(1))


def cholesky(Sigma: Matrix) -> Matrix:
    """Return the lower-triangular L with L @ L.T = Sigma."""
    L, failed = lapack.dpotrf(Sigma, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return L


def solve_lower(L: Matrix, B: Matrix) -> Matrix:
    """Solve L @ Z = B for Z, where L is lower triangular."""
    return lapack.dtrtri(L, lower=True)[0] @ B


def squared_lengths(Z: Matrix) -> Vector:
    """Return the squared length of each column."""
    return np.einsum("i...,i...->...", Z, Z)
