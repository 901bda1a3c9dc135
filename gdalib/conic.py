"""Where a quadratic log-odds is 0: thresholds in one dimension, and a conic section in two."""

import math
from collections.abc import Sequence

import numpy as np

from gdalib.arrays import Matrix, Vector

TOLERANCE = 1e-10


def difference(*terms: float) -> float:
    """Add terms, and return exactly 0 where they cancel to within rounding. The test has no units."""
    total = math.fsum(terms)
    return total if abs(total) > TOLERANCE * sum(map(abs, terms)) else 0.0


def thresholds(a: float, b: float, c: float) -> Vector:
    """Return the points, in order, at which a x^2 + b x + c changes sign. There are 0, 1 or 2."""
    a, b, c = (np.asarray(value, dtype=float).item() for value in (a, b, c))
    if a == 0:
        return np.array([-c / b] if b else [])
    discriminant = b * b - 4 * a * c
    if discriminant <= 0:
        return np.array([])
    q = -(b + math.copysign(math.sqrt(discriminant), b)) / 2  # the school formula cancels when a is small
    return np.array(sorted([q / a, c / q]))


def conic_kind(A: Matrix, b: Vector, c: float) -> str:
    """Name the boundary x @ A @ x + b @ x + c = 0 in the plane.

    The answer is "line", "parabola", "ellipse", "hyperbola", "two lines" or "none". It is "none" when one
    class wins everywhere, even if the other ties with it at a point or along a line.
    """
    (p, q), (q_below, r) = np.asarray(A, dtype=float).tolist()
    q, (u, v) = (q + q_below) / 2, np.asarray(b, dtype=float).tolist()
    if p == q == r == 0:
        return "line" if u or v else "none"
    if det := difference(p * r, -q * q):
        at_centre = difference(c, -r * u * u / (4 * det), q * u * v / (2 * det), -p * v * v / (4 * det))
        if det < 0:
            return "hyperbola" if at_centre else "two lines"
        return "ellipse" if at_centre * p < 0 else "none"
    if difference(p * v, -q * u) or difference(r * u, -q * v):
        return "parabola"
    return "two lines" if difference(u * u, v * v, -4 * (p + r) * c) > 0 else "none"


def conic_points(A: Matrix, b: Vector, c: float, xlim: Sequence[float], ylim: Sequence[float]) -> Matrix:
    """Return points on x @ A @ x + b @ x + c = 0 that trace it within a window, with shape (n, 2).

    A row of NaN separates the branches, so `ax.plot(*points.T)` draws the curve. n is 0 if none is in view.
    """
    import contourpy

    x, y = np.meshgrid(np.linspace(*xlim, 100), np.linspace(*ylim, 100))
    z = A[0][0] * x * x + 2 * A[0][1] * x * y + A[1][1] * y * y + b[0] * x + b[1] * y + c
    found = contourpy.contour_generator(x, y, z, line_type="ChunkCombinedNan").lines(0)[0][0]
    return np.empty((0, 2)) if found is None else found
