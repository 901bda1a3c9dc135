"""Names for array shapes, and the few array operations whose plain form is slow or wastes memory."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

Vector: TypeAlias = NDArray[np.floating[Any]]
Matrix: TypeAlias = NDArray[np.floating[Any]]
Codes: TypeAlias = NDArray[np.intp]  # class labels as 0..K-1
Labels: TypeAlias = NDArray[Any]  # class labels as the user gave them
Data: TypeAlias = Any  # an array, a list, a DataFrame or a scipy sparse matrix
Parameter: TypeAlias = Any  # given as a number, a list or an array, and held as a read-only array
Seed: TypeAlias = np.random.Generator | int | None
Formula = TypeVar("Formula", bound=Callable[..., Any])

BLOCK_CELLS = 2**16  # half a megabyte, which stays in the processor's cache


def blocks(m: int, width: int, at_least: int = 1) -> Iterator[slice]:
    """Split m rows into runs that are small enough to work on in the cache."""
    rows = max(BLOCK_CELLS // max(width, 4), at_least, 1)
    return (slice(start, start + rows) for start in range(0, max(m, 1), rows))


def in_blocks(mean: Formula) -> Formula:
    """Work out a mean over rows a block at a time. Every argument but the last has one entry a row."""

    @wraps(mean)
    def blockwise(*arguments: Any) -> Any:
        *by_row, last = arguments
        m, d = by_row[0].shape
        if m * d <= BLOCK_CELLS:
            return mean(*arguments)
        parts = ([array[rows] for array in by_row] for rows in blocks(m, d, min(4 * d, m // 8)))
        return sum(mean(*part, last) * (len(part[0]) / m) for part in parts)

    return cast(Formula, blockwise)


def class_sums(X: Data, y: Codes) -> Matrix:
    """Add up the rows of each class. X may be sparse."""
    K, (m, d) = y.max() + 1, X.shape
    if not sparse.issparse(X):
        X, classes = np.asarray(X), np.arange(K)[:, None]
        parts = ((y[rows] == classes).astype(float) @ X[rows] for rows in blocks(m, max(K, d), K))
        return sum(parts, np.zeros((K, d)))
    # Move each entry to its class's row. Making the result dense adds up those that land together.
    X = X if X.format in ("csr", "csc") else X.tocsr()
    values = X.data if X.dtype.itemsize == 8 else X.data.astype(float)
    y = y.astype(X.indices.dtype if K * d < 2**31 else np.int64)
    if X.format == "csc":
        return sparse.csc_array((values, y[X.indices], X.indptr), shape=(K, d)).toarray().astype(float)
    cells = np.repeat(y * d, np.diff(X.indptr))
    cells += X.indices
    ends = np.array([0, len(cells)], cells.dtype)
    return sparse.csr_array((values, cells, ends), shape=(1, K * d)).toarray().reshape(K, d).astype(float)


def presence(X: Data) -> Data:
    """Return 1 where X is above 0, and 0 elsewhere. Sparse X stays sparse."""
    if not sparse.issparse(X):
        return np.asarray(X) > 0
    X = X if X.format in ("csr", "csc") else X.tocsr()
    if not X.has_canonical_format:  # a cell may be stored twice; scipy's own X > 0 would rewrite X
        return type(X)(X.shape, dtype=X.dtype) < X
    return type(X)((X.data > 0, X.indices, X.indptr), shape=X.shape)


def times(X: Data, theta: Matrix) -> Matrix:
    """Return X @ theta.T. Dense results keep each column together, which makes sums along a row quick."""
    return X @ theta.T if sparse.issparse(X) else (theta @ X.T).T


def cholesky(Sigma: Matrix) -> Matrix:
    """Return the lower-triangular L with L @ L.T = Sigma."""
    if len(Sigma) > 32:  # numpy and scipy each keep their own threads, and large calls to both collide
        return np.linalg.cholesky(Sigma)
    L, failed = lapack.dpotrf(Sigma, lower=True)
    if failed:
        raise np.linalg.LinAlgError("Matrix is not positive definite")
    return L


def invert_lower(L: Matrix) -> Matrix:
    """Return the inverse of a lower-triangular matrix, by halves."""
    half = len(L) // 2
    if len(L) <= 64:
        return lapack.dtrtri(L, lower=True)[0] if len(L) else L
    W = np.zeros_like(L)
    W[:half, :half], W[half:, half:] = invert_lower(L[:half, :half]), invert_lower(L[half:, half:])
    W[half:, :half] = -W[half:, half:] @ L[half:, :half] @ W[:half, :half]
    return W


def solve_lower(L: Matrix, B: Matrix) -> Matrix:
    """Solve L @ Z = B, where L is lower triangular. For many columns, one product beats substitution."""
    return invert_lower(L) @ B


def solve_positive(Sigma: Matrix, B: Matrix) -> Matrix:
    """Solve Sigma @ Z = B, where Sigma is positive definite. Units make no difference to the rounding."""
    W = invert_lower(cholesky(Sigma))
    return W.T @ (W @ B)


def squared_lengths(Z: Matrix) -> Vector:
    """Return the squared length of each column."""
    return np.einsum("ij,ij->j", Z, Z)


def linear_scores(X: Data, theta: Matrix, theta_0: Vector) -> Matrix:
    """Return one column of scores a class. theta has no row for the first class, whose weights are 0."""
    scores = np.zeros((X.shape[0], len(theta_0)), order="F")
    scores[:, 1:] = times(X, theta)
    scores += theta_0
    return scores
