"""Figures for lesson 04, LDA against QDA."""

import numpy as np

from gdalib import LDAModel, QDAModel, boundary, gaussian, gda, live, plots
from gdalib.explorers import parts


def _worlds(*settings: float) -> dict[str, float]:
    """Name the settings: mean, standard deviations and correlation of class 0, then of class 1."""
    names = [name + key for key in "01" for name in ("x", "y", "sx", "sy", "rho")]
    return dict(zip(names, settings, strict=True))


def lda_vs_qda() -> live.Explorer:
    """Two Gaussian classes to reshape, with the exact QDA boundary and the line that LDA would learn."""
    fig, ax = plots.subplots()
    plots.plane(ax)
    shade = plots.Posterior(ax)
    dots = plots.Scatter(ax, names=["class 0", "class 1"], ms=4, alpha=0.6, mew=0)
    rings = [plots.Ellipses(ax, color=plots.color(k)) for k in (0, 1)]
    curve = plots.Boundary(ax, label="QDA")
    line = plots.Boundary(ax, label="LDA", ls="--", color=plots.GREY)
    fig.legend(loc="outside upper center", ncols=4, frameon=False)
    noise = np.random.default_rng(4).standard_normal((400, 2))

    def update(v: live.Values) -> live.Readout:
        mu = np.array([parts.mean(v, key) for key in "01"])
        Sigma = np.array([parts.covariance(v, key) for key in "01"])
        qda = QDAModel(v.phi, mu, Sigma)
        lda = LDAModel(v.phi, mu, gda.pool(Sigma[0], Sigma[1], v.phi))
        y = (np.arange(len(noise)) < v.phi * len(noise)).astype(int)
        X = mu[y] + np.einsum("mij,mj->mi", np.linalg.cholesky(Sigma)[y], noise)
        for k in (0, 1):
            rings[k].set(mu[k], Sigma[k])
        dots.set(X, y)
        shade.set(qda)
        curve.set(qda)
        line.set(lda)
        return {
            "QDA boundary": boundary.conic_kind(*boundary.quadratic_form(qda)),
            "QDA errors": f"{np.mean(qda.predict(X) != y):.1%}",
            "LDA errors": f"{np.mean(lda.predict(X) != y):.1%}",
        }

    radius = gaussian.radius_for_mass(0.95)
    return live.Explorer(
        fig,
        update,
        controls={
            **parts.gaussian_controls("0", "● 0:", (-1.5, -0.5), (1.4, 0.7), 0.3),
            **parts.gaussian_controls("1", "▲ 1:", (1.5, 0.5), (0.7, 1.3), -0.3),
            "phi": live.slider("prior φ", 0.5, 0.02, 0.98, 0.01),
        },
        handles=[
            handle
            for k in (0, 1)
            for handle in [
                parts.mean_handle(ax, str(k), f"class {k}", k),
                *parts.covariance_handles(ax, str(k), f"class {k}", k, radius),
            ]
        ],
        presets={
            "Line": _worlds(-1.5, -0.5, 1.1, 1, 0.4, 1.5, 0.5, 1.1, 1, 0.4),
            "Parabola": _worlds(-1.5, 0, 1, 1.5, 0, 1.5, 0, 1, 0.5, 0),
            "Ellipse": _worlds(0, 0, 2, 1.6, 0, 1, 0.5, 0.7, 0.5, 0),
            "Hyperbola": _worlds(-1, 0, 0.6, 1.5, 0, 1, 0, 1.6, 0.6, 0),
            "Two lines": _worlds(0, 0, 1.6, 0.6, 0, 0, 0, 0.6, 1.6, 0),
            "None": _worlds(0, 0, 1.6, 1.4, 0, 0, 0, 1, 0.9, 0) | {"phi": 0.15},
        },
        description="Two Gaussian classes in the plane, each with its 50% and 95% ellipses and a sample of "
        "points. The posterior is shaded. QDA's boundary is a solid curve, and LDA's a dashed straight line.",
    )


EXPLORERS = [lda_vs_qda]
