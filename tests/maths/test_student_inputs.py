"""What students really pass: it gives the right answer, or is refused by name."""

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from maths_cases import ALL, B_X, B_Y, L_X, L_Y, blobs, noted, tallies
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import discriminant_analysis, linear_model

import gdalib
from gdalib import bayes, boundary, datasets, estimators, gaussian, gda, naive_bayes, plots
from gdalib.study.dummies import with_dummies

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("wild", [1e5, 999_999_999, 1e10])
def test_one_wild_penguin_leaves_logistic_regression_alone(wild):
    birds = datasets.penguins(["bill_length_mm", "body_mass_g"])
    X, y = birds.X.to_numpy(), np.asarray(birds.y)
    model = gdalib.fit_logistic(np.r_[X, [[wild, 4000]]], [*y, "Chinstrap"])
    own = model.predict_log_proba(X)[y[:, None] == model.classes]
    assert (round(own.sum(), 2), round(model.score(X, y), 3)) == (-38.78, 0.953)


def test_a_value_too_wild_for_float64_is_refused():
    with pytest.raises(ValueError, match="Row 8 .* wild"):
        gdalib.fit_logistic(np.r_[L_X, [[9.97e36]]], [*L_Y, 1])


@pytest.mark.parametrize("K", [2, 3, 4])
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("columns", [[0], [0, 2]])
def test_a_wild_row_of_any_class_is_no_separation(K, seed, columns):
    X, y = blobs(seed, m=200, K=K)
    X[0, columns] = 999_999_999 * (-1) ** seed
    model = gdalib.fit_logistic(X, y)
    errors = np.eye(K)[y] - model.predict_proba(X)
    assert_allclose(errors.T @ np.c_[np.ones(200), X[:, 1]], 0, atol=1e-4)


@pytest.mark.parametrize("fit", [*ALL, gdalib.fit_mixed_nb, lambda X, y: estimators.LDA().fit(X, y)])
def test_pandas_rows_that_disagree_are_refused(fit):
    X, y = tallies()
    X, y = pd.DataFrame(X), pd.Series(y)
    with pytest.raises(ValueError, match="different indexes"):
        fit(X.sort_values(0), y)
    with pytest.raises(ValueError, match="different indexes"):
        fit(X, y).score(X.sort_values(0), y)


@pytest.mark.parametrize(("values", "query"), [([1, 2], "1"), (["1", "2"], 1), ([0.5, 2], "x")])
@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_a_category_of_another_type_is_refused(values, query, form):
    model = gdalib.fit_categorical_nb(form([[v] for v in np.repeat(values, 3).tolist()]), list("pppqqq"))
    assert model.predict_proba(form([values[:1]]))[0, 0] == pytest.approx(0.8)
    with pytest.raises(ValueError, match="type.* row 0, column 0"):
        model.predict(form([[query]]))


@pytest.mark.parametrize("fit", [gdalib.fit_categorical_nb, gdalib.fit_bernoulli_nb])
def test_measurements_in_a_counting_model_get_a_warning(fit):
    X, y = tallies()
    table = pd.DataFrame({"count": X[:, 0], "height": np.linspace(150, 190, len(y))})
    (note,) = noted(fit, table, y).notes
    assert "column 'height'" in note and "fit_gaussian_nb" in note


def test_a_fit_with_too_many_classes_to_hold_is_refused():
    with pytest.raises(ValueError, match="100,000 classes"):
        gdalib.fit_logistic(np.arange(200_000.0)[:, None], np.arange(200_000) // 2)


@pytest.mark.parametrize("l2", [0, 1])
def test_more_weights_than_newton_takes(l2):
    X, y = blobs(m=6000, d=26, K=40)
    model = gdalib.fit_logistic(X, y, l2=l2)
    assert_allclose((np.eye(40)[y] - model.predict_proba(X)).T @ X, l2 * model.theta, atol=1e-4)
    assert "separates" in noted(gdalib.fit_logistic, X[:80], y[:80]).notes[0]


def test_score_is_the_accuracy():
    model = gdalib.fit_logistic(L_X, np.array(["no", "yes"])[L_Y])
    assert model.score(L_X, ["no"] * 4 + ["yes"] * 3 + ["no"]) == 7 / 8
    with pytest.raises(ValueError, match="No label in y"):
        model.score(L_X, L_Y)


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (estimators.LDA(), discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr")),
        (estimators.LogisticRegression(l2=1), linear_model.LogisticRegression(tol=1e-10)),
    ],
)
def test_linear_estimators_have_weights(ours, theirs, K):
    X, y = blobs(K=K)
    ours, theirs = ours.fit(X, y), theirs.fit(X, y)
    assert_allclose(ours.decision_function(X), (X @ ours.coef_.T + ours.intercept_).squeeze(), atol=1e-12)
    for name in ("coef_", "intercept_"):  # with more than two classes, only differences are defined
        mine, other = (getattr(each, name) for each in (ours, theirs))
        assert_allclose(mine - mine[0] * (K > 2), other - other[0] * (K > 2), atol=1e-5)


@pytest.mark.parametrize("n", [0, 3, 1.5])
def test_n_components_has_a_range(n):
    with pytest.raises(ValueError, match="n_components"):
        estimators.LDA(n_components=n).fit(*blobs())


def test_lda_is_a_transformer():
    X, y = blobs()
    table = estimators.LDA(n_components=1).set_output(transform="pandas").fit_transform(X, y)
    assert list(table) == ["lda0"]
    assert_allclose(table, gdalib.fit_lda(X, y).transform(X)[:, :1])


@pytest.mark.parametrize("estimator", [estimators.QDA(), discriminant_analysis.LinearDiscriminantAnalysis()])
@pytest.mark.parametrize("K", [2, 3])
def test_plots_accept_an_estimator(estimator, K):
    X, y = blobs(d=2, K=K)
    ax, table = matplotlib.figure.Figure().subplots(), pd.DataFrame(X, columns=["a", "b"])
    plots.Scatter(ax, table, y)
    points = plots.Boundary(ax, estimator.fit(table, y)).line.get_xydata()
    p = np.sort(estimator.predict_proba(pd.DataFrame(points, columns=["a", "b"]).dropna()))
    assert len(p) > 20 and np.median(p[:, -1] - p[:, -2]) < 1e-3
    assert len(plots.Regions(ax, estimator).patches) == K
    if K == 2:
        assert np.ptp(plots.Posterior(ax, estimator).image.get_array()) > 0.3


@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, lambda X: X.astype(np.uint8)])
@pytest.mark.parametrize("y", [B_Y.tolist(), pd.Series(B_Y.astype(np.uint8)), np.array(["a", "b"])[B_Y]])
def test_the_formulas_take_lists_and_labels(form, y):
    model, X = gdalib.fit_qda(B_X, B_Y), form(B_X)
    mu, Sigma = model.mu.tolist(), model.Sigma.tolist()
    assert_allclose(bayes.class_priors(y), model.phi)
    assert_allclose(gda.class_means(X, y), mu)
    assert_allclose(gda.class_covariances(X, y, mu), Sigma)
    assert_allclose(naive_bayes.count_presences(X, y), [[5, 5], [4, 4]])
    assert_allclose(
        gaussian.log_density(X, mu[0], Sigma[0]), stats.multivariate_normal(mu[0], Sigma[0]).logpdf(B_X)
    )
    assert_allclose(boundary.sigmoid_weights(0.5, *mu, np.eye(2).tolist())[0], model.mu[1] - model.mu[0])


def test_a_density_refuses_shapes_that_would_broadcast():
    assert_allclose(gaussian.log_density([0, 1, 2], 1, 4), stats.norm.logpdf([0, 1, 2], 1, 2))
    with pytest.raises(ValueError, match="2 entries"):
        gaussian.log_density([[1], [2]], [0, 0], np.eye(2))


def mixed_table():
    X, y = tallies()
    colour = np.array(["red", "green", "blue"])[X[:, 1].astype(int) % 3]
    return pd.DataFrame({"colour": colour, "size": X[:, 0], "round": X[:, 2] > 1}), y


def test_mixed_naive_bayes_adds_the_log_probabilities_of_its_columns():
    table, y = mixed_table()
    expected = np.empty((len(y), 3))
    for k in range(3):
        own = table[y == k]
        expected[:, k] = np.log(1 / 3) + stats.norm.logpdf(
            table["size"], own["size"].mean(), own["size"].std(ddof=0)
        )
        for name, V in ("colour", 3), ("round", 2):
            expected[:, k] += np.log([((own[name] == v).sum() + 2) / (len(own) + 2 * V) for v in table[name]])
    rows = table.astype(object).to_numpy().tolist()
    assert_allclose(gdalib.fit_mixed_nb(rows, y, alpha=2).log_joint(rows), expected)
    model = gdalib.fit_mixed_nb(table, y, alpha=2)
    assert_allclose(model.log_joint(table[["round", "size", "colour"]]), expected)
    assert_allclose(model.log_joint(rows), expected)
    assert "GaussianNBModel" in repr(model)


def test_mixed_naive_bayes_with_one_kind_of_column_and_samples():
    table, y = mixed_table()
    for columns, fit in (["size"], gdalib.fit_gaussian_nb), (["colour"], gdalib.fit_categorical_nb):
        assert_allclose(*(f(table[columns], y).predict_proba(table) for f in (gdalib.fit_mixed_nb, fit)))
    model = gdalib.fit_mixed_nb(table, y)
    again = gdalib.fit_mixed_nb(*model.sample(30_000, 0))
    assert again.columns == model.columns
    assert_allclose(again.predict_proba(table), model.predict_proba(table), atol=0.06)


def test_mixed_naive_bayes_names_its_columns():
    table, y = mixed_table()
    assert len(noted(gdalib.fit_mixed_nb, table.assign(one=1, id=table.index.astype(str)), y).notes) == 2
    with pytest.raises(ValueError, match="row 0, column 'size'"):
        gdalib.fit_mixed_nb(table, y).predict(table.assign(size="big"))
    with pytest.raises(ValueError, match="row 5, column 'colour'"):
        gdalib.fit_mixed_nb(table.assign(colour=table.colour.mask(table.index == 5)), y)


def test_numbers_held_as_objects_are_numbers_to_every_model():
    table = pd.DataFrame({"x": [1.5, 2, 3.5, 4, 6, 7.5], "kind": list("aababb")})
    objects, y = table.astype(object), [0, 0, 0, 1, 1, 1]
    assert_allclose(*(gdalib.fit_mixed_nb(t, y).predict_proba(t) for t in (objects, table)))
    assert list(with_dummies(objects)) == list(with_dummies(table))
