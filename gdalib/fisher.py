"""Fisher's discriminant: the directions along which the class means are far apart for the classes' spread.

The formulas take LDA's parameters: the priors phi, a row of mu for each class, and the shared Sigma.
"""

import numpy as np
import scipy

from gdalib._fitting.arrays import Matrix, Vector


def between_covariance(phi: Vector, mu: Matrix) -> Matrix:
    """Return B, the covariance of the class means, with each class weighted by its prior."""
    deviations = mu - np.dot(phi, mu)
    return (deviations.T * phi) @ deviations


def ratio(a: Vector, B: Matrix, Sigma: Matrix) -> float:
    """Return Fisher's ratio: the between-class variance of a @ x, divided by its within-class variance."""
    a = np.asarray(a, float)
    return float((a @ B @ a) / (a @ Sigma @ a))


def directions(phi: Vector, mu: Matrix, Sigma: Matrix) -> tuple[Vector, Matrix]:
    """Solve B a = lambda Sigma a. Return the ratios lambda, largest first, and the directions as columns.

    There are min(K - 1, d) of them, and each has a within-class variance of 1.
    """
    K = len(phi)
    W = np.linalg.inv(np.linalg.cholesky(Sigma).T)  # W.T @ Sigma @ W is I, so put a = W @ u
    ratios, U = np.linalg.eigh(W.T @ between_covariance(phi, mu) @ W)  # the smallest comes first
    return ratios[::-1][: K - 1], W @ U[:, ::-1][:, : K - 1]


def coordinates(X: Matrix, phi: Vector, mu: Matrix, Sigma: Matrix) -> Matrix:
    """Return Fisher's coordinates of each row of X, best first, measured from the overall mean."""
    _, A = directions(phi, mu, Sigma)
    centre = np.dot(phi, mu)
    return (np.asarray(X) - centre) @ (A * signs((mu - centre) @ A))


def signs(means: Matrix) -> Vector:
    """Choose between a and -a, which are equally good: the first class mean that is not at 0 is negative."""
    first = np.argmax(abs(means) > 1e-4 * abs(means).max(axis=0), axis=0)
    return np.where(means[first].diagonal() > 0, -1.0, 1.0)


def discriminants(Z: Matrix, phi: Vector, means: Matrix) -> Matrix:
    """Return LDA's discriminant functions, a column for each class, where the within-class covariance is I.

    Give only the first q of Fisher's coordinates, in both Z and means, for reduced-rank LDA.
    """
    return np.log(phi) - scipy.spatial.distance.cdist(Z, means, "sqeuclidean") / 2


def principal_directions(X: Matrix) -> Matrix:
    """Return PCA's directions as columns, the one with most variance first. They do not use the labels."""
    deviations = X - np.mean(X, axis=0)
    _, U = np.linalg.eigh(deviations.T @ deviations / len(X))
    return U[:, ::-1]
