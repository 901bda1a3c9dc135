"""The plotted data, against scipy and closed forms."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import chi2, multivariate_normal

from gdalib import LDAModel, QDAModel, datasets, fit_gaussian_nb, fit_lda, fit_logistic, fit_qda, plots

MU, SIGMA = np.array([1.0, -2]), np.array([[5.0, 2], [2, 2]])
MODEL = QDAModel(0.3, [[0, 0], MU], [np.eye(2), SIGMA])


def posterior(X):
    joint = 0.7 * multivariate_normal([0, 0]).pdf(X), 0.3 * multivariate_normal(MU, SIGMA).pdf(X)
    return joint[1] / sum(joint)


def finite(line):
    points = line.get_xydata()
    return points[np.isfinite(points).all(axis=1)]


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_ellipses_hold_the_mass_on_their_labels(ax):
    ellipses = plots.Ellipses(ax, MU, SIGMA, masses=(0.393, 0.95))
    offsets = finite(ellipses.line) - MU
    masses = chi2(2).cdf(np.sum(offsets @ np.linalg.inv(SIGMA) * offsets, axis=1))
    np.testing.assert_allclose(masses, np.repeat([0.393, 0.95], 100))
    assert [label.get_text() for label in ellipses.labels] == ["39.3%", "95%"]
    assert ax.get_xlim()[1] > MU[0] + 2.44 * np.sqrt(5)


def test_density_contours_and_surface(ax):
    contours = plots.density_contours(ax, MU, SIGMA, levels=[0.01, 0.04])
    for level, (segment, *_) in zip(contours.levels, contours.allsegs, strict=True):
        np.testing.assert_allclose(multivariate_normal(MU, SIGMA).pdf(segment), level, rtol=0.01)
    space = Figure().add_subplot(projection="3d")
    plots.density_surface(space, MU, SIGMA)
    assert space.zz_dataLim.x1 == pytest.approx(1 / (2 * np.pi * np.sqrt(6)))


def test_posterior_pixels_are_the_posterior_at_their_centres(ax):
    ax.set(xlim=(-2, 2), ylim=(-1, 3))
    image = plots.Posterior(ax, MODEL, resolution=4).image
    centres = np.dstack(np.meshgrid([-1.5, -0.5, 0.5, 1.5], [-0.5, 0.5, 1.5, 2.5]))
    np.testing.assert_allclose(image.get_array(), posterior(centres))
    assert image.origin == "lower" and tuple(image.get_extent()) == (-2, 2, -1, 3)


def test_the_boundary_is_where_the_posterior_is_one_half_even_on_empty_axes(ax):
    points = finite(plots.Boundary(ax, MODEL).line)
    assert len(points) > 20 and ax.get_xlim()[1] > 7
    np.testing.assert_allclose(posterior(points), 0.5, atol=1e-6)


@pytest.mark.parametrize("fit", [fit_lda, fit_qda, fit_gaussian_nb, fit_logistic])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), ((1e6, 1e-3), 0), (1, (1.7e9, 0))])
def test_the_boundary_does_not_care_about_units(ax, fit, scale, offset):
    X, y = MODEL.sample(200, 0)
    X = X * scale + offset
    plots.Scatter(ax, X, y)
    limits, model = ax.axis(), fit(X, y)
    points = finite(plots.Boundary(ax, model).line)
    assert len(points) >= 2 and ax.axis() == limits
    np.testing.assert_allclose(model.predict_proba(points), 0.5, atol=1e-4)


def test_a_class_out_of_view_gets_no_band_between_the_others(ax):
    model = LDAModel([1 / 3] * 3, [[-1, 0], [0, 50], [1, 0]], np.eye(2))
    ax.set(xlim=(-3, 3), ylim=(-3, 3))
    patches = plots.Regions(ax, model).patches
    assert [patch.get_visible() for patch in patches.values()] == [True, False, True]
    np.testing.assert_allclose(patches[0].get_path().get_extents().extents, [-3, -3, 0, 3], atol=1e-9)
    np.testing.assert_allclose(finite(plots.Boundary(ax, model).line)[:, 0], 0, atol=1e-9)


def test_regions_agree_with_predictions_on_a_data_frame(ax):
    penguins = datasets.penguins()
    X = penguins.X.iloc[:, :2]
    model = fit_qda(X, penguins.y)
    scatter = plots.Scatter(ax, X, penguins.y)
    patches = plots.Regions(ax, model).patches
    assert [len(line.get_xdata()) for line in scatter.lines] == [151, 68, 123]
    for point, label in zip(X.to_numpy()[::5], model.predict(X)[::5], strict=True):
        inside = [
            sum(type(p.get_path())(ring).contains_point(point) for ring in p.get_path().to_polygons()) % 2
            for p in patches.values()
        ]
        assert inside == list(model.classes == label)


def test_labels_stay_text(ax):
    plots.Scatter(ax, [[0, 0], [1, 1]], ["$\\oops{$", "_hidden"])
    assert len(ax.legend().get_texts()) == 2
    ax.figure.draw_without_rendering()


def test_the_wrong_kind_of_model_or_axes_is_named(ax):
    with pytest.raises(ValueError, match="two features, but this one has 3"):
        plots.Boundary(ax, LDAModel(0.5, np.eye(3)[:2], np.eye(3)))
    with pytest.raises(ValueError, match="Use Regions"):
        plots.Posterior(ax, LDAModel([1 / 3] * 3, np.eye(3)[:, :2], np.eye(2)))
    with pytest.raises(ValueError, match="3-D axes"):
        plots.density_surface(ax, MU, SIGMA)
