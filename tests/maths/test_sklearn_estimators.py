"""The estimators inside scikit-learn, and scikit-learn as a second opinion on tame data."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from maths_cases import blobs, tallies
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import discriminant_analysis, linear_model, naive_bayes
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import gdalib
from gdalib import estimators

EVERY = [getattr(estimators, name) for name in estimators.__all__]


@pytest.mark.filterwarnings("ignore::gdalib.FitWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("Estimator", EVERY)
def test_check_estimator(Estimator):
    results = check_estimator(Estimator(), on_fail=None)
    assert len(results) > 40
    assert [
        (r["check_name"], r["exception"]) for r in results if r["status"] not in ("passed", "skipped")
    ] == []


def test_pipeline_and_grid_search():
    X, y = load_wine(return_X_y=True, as_frame=True)
    scaled = cross_val_score(make_pipeline(StandardScaler(), estimators.LDA()), X, y)
    assert scaled.tolist() == cross_val_score(estimators.LDA(), X, y).tolist() and scaled.mean() > 0.95
    search = GridSearchCV(estimators.QDA(), {"pooling": [0, 1], "shrinkage": [0, 1]}, scoring="neg_log_loss")
    assert (
        len(set(search.fit(X, y).cv_results_["mean_test_score"].round(9))) == 3
    )  # shrinkage=1 hides pooling


@pytest.mark.parametrize("Estimator", EVERY)
def test_estimators_keep_names_and_masks(Estimator):
    X, y = tallies()
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    fitted = Estimator().fit(table, y)
    assert_allclose(fitted.predict_proba(table[["c", "a", "b"]]), fitted.model_.predict_proba(X))
    with pytest.raises(ValueError, match="masked"):
        Estimator().fit(np.ma.masked_equal(X, 2), y)


@pytest.mark.parametrize("Estimator", EVERY)
def test_estimators_keep_labels_as_given(Estimator):
    X, y = tallies(K=2)
    for labels in (pd.Series(y, dtype="boolean"), pd.cut(y, 2), [(1, "a")[k] for k in y]):
        kept = np.asarray(labels, dtype=object)[[y.argmin(), y.argmax()]].tolist()
        assert repr(Estimator().fit(X, labels).classes_.tolist()) == repr(kept)
    with pytest.raises(ValueError, match="label at row 2"):
        Estimator().fit(X, ["a", "b", np.nan] * 30)


@pytest.mark.parametrize("Estimator", [estimators.LDA, estimators.QDA, estimators.LogisticRegression])
def test_estimators_refuse_in_the_words_of_the_fit_functions(Estimator):
    with pytest.raises(ValueError, match="Naive Bayes"):
        Estimator().fit(sparse.eye_array(4, 50_000), [0, 0, 1, 1])
    for column in (["a", "b"], pd.date_range("2020", periods=2)):
        with pytest.raises(ValueError, match="row 0, column 'odd'"):
            Estimator().fit(pd.DataFrame({"x": [1, 2], "odd": column}), [0, 1])


def test_categorical_estimator_reads_mixed_columns():
    table = pd.DataFrame({"colour": ["red", "red", "blue", "blue", "blue"], "size": [1] * 5})
    assert_allclose(estimators.CategoricalNB().fit(table, [0, 0, 0, 1, 1]).predict_proba(table)[-1, 1], 5 / 9)


DIVIDES_BY_M = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


@pytest.mark.parametrize(
    ("m", "d", "K"), [(90, 3, 2), (90, 3, 4), (3000, 70, 3), (40_000, 2, 2), (25_000, 3, 3)]
)
@pytest.mark.parametrize(
    ("fit", "options", "theirs", "make"),
    [
        (
            gdalib.fit_lda,
            {"unbiased": not DIVIDES_BY_M},
            discriminant_analysis.LinearDiscriminantAnalysis(),
            blobs,
        ),
        (
            gdalib.fit_qda,
            {"unbiased": not DIVIDES_BY_M},
            discriminant_analysis.QuadraticDiscriminantAnalysis(tol=0),
            blobs,
        ),
        (gdalib.fit_gaussian_nb, {}, naive_bayes.GaussianNB(var_smoothing=0), blobs),
        (gdalib.fit_bernoulli_nb, {"alpha": 0.5}, naive_bayes.BernoulliNB(alpha=0.5), tallies),
        (gdalib.fit_multinomial_nb, {"alpha": 2}, naive_bayes.MultinomialNB(alpha=2), tallies),
        (
            gdalib.fit_logistic,
            {},
            linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12),
            blobs,
        ),
        (
            gdalib.fit_logistic,
            {"l2": 4},
            linear_model.LogisticRegression(C=0.25, solver="newton-cholesky", tol=1e-12),
            blobs,
        ),
    ],
)
def test_second_opinion(fit, options, theirs, make, m, d, K):
    X, y = make(1, m, d, K)
    model = fit(X, y, **options)
    assert_allclose(model.predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=1e-8)
    assert model.notes == ()


def test_second_opinion_on_categories():
    X, y = tallies(m=30_000)
    X = X.clip(0, 3).astype(int)
    theirs = naive_bayes.CategoricalNB().fit(X, y)
    for form in (X, X.astype(float), X.astype(str), X.astype(object), X.astype(np.uint8)):
        assert_allclose(gdalib.fit_categorical_nb(form, y).log_joint(form), theirs.predict_joint_log_proba(X))
