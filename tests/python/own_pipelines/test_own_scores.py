"""Scores from functions and scorers, and the importance of an estimator's features."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import (
    average_precision_score,
    f1_score,
    fbeta_score,
    hinge_loss,
    make_scorer,
    mean_squared_error,
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

import foldwise
from foldwise import FoldwiseError, Pipeline
from simulated import AMOUNT, FOLDS, NUMBERS, SPLITS, STATUS, X, encoder

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("positive", ["sick", "well"])
@pytest.mark.parametrize(
    ("function", "own"),
    [(average_precision_score, "average_precision"), (f1_score, "f1"), (roc_auc_score, "auc")],
)
def test_a_function_scores_the_positive_class(function, own, positive):
    run = foldwise.cv(
        NUMBERS, STATUS, model=LogisticRegression(), folds=FOLDS, metric=function, positive=positive
    )
    assert_allclose(run.scores.custom, run.scores[own])


def test_a_function_that_cannot_be_told_the_positive_class_is_refused():
    def precision(y_true, y_score):
        return average_precision_score(y_true == "sick", y_score)

    with pytest.raises(FoldwiseError, match="pos_label"):
        foldwise.cv(NUMBERS, STATUS, metric=precision, positive="sick")


@pytest.mark.parametrize(
    "metric",
    [hinge_loss, make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False)],
)
def test_a_score_of_decision_values_never_gets_probabilities(metric):
    scorer = make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False)
    run = foldwise.cv(NUMBERS, STATUS, steps="none", model=LinearSVC(), folds=FOLDS, metric=metric)
    expected = selection.cross_val_score(LinearSVC(), NUMBERS, STATUS, cv=SPLITS, scoring=scorer)
    assert_allclose(run.scores.custom, expected)
    with pytest.raises(FoldwiseError, match="needs decision_function"):
        foldwise.cv(NUMBERS, STATUS, model=LogisticRegression(), folds=FOLDS, metric=metric)


@pytest.mark.parametrize(
    ("metric", "scoring", "model", "y"),
    [
        ("neg_median_absolute_error", "neg_median_absolute_error", Ridge(), AMOUNT),
        (mean_squared_error, "neg_mean_squared_error", Ridge(), AMOUNT),
        (roc_auc_score, "roc_auc", LogisticRegression(), STATUS),
        ("f1_macro", "f1_macro", LogisticRegression(), STATUS),
        (*[make_scorer(fbeta_score, beta=2, pos_label="sick")] * 2, LogisticRegression(), STATUS),
    ],
)
def test_a_custom_score_is_scikit_learns(metric, scoring, model, y):
    run = foldwise.cv(NUMBERS, y, steps="none", model=model, folds=FOLDS, metric=metric, permutations=2)
    assert_allclose(
        run.scores.custom, selection.cross_val_score(model, NUMBERS, y, cv=SPLITS, scoring=scoring)
    )
    assert run.summary["metric"] == "custom"
    assert "<iframe" in run._repr_html_()
    assert foldwise.verify(run)


def test_a_function_tunes_as_the_score_that_it_equals():
    def error(y_true, y_pred):
        return np.abs(y_true - y_pred).mean()

    runs = [foldwise.cv(NUMBERS, AMOUNT, folds=FOLDS, tune_metric=metric) for metric in (error, "mae")]
    assert runs[0].predictions.equals(runs[1].predictions)
    assert foldwise.cv(NUMBERS, STATUS, folds=FOLDS, metric="roc_auc").summary["metric"] == "auc"


def test_sample_weight_points_to_weights():
    for call in (foldwise.cv, Pipeline().fit):
        with pytest.raises(TypeError, match="give it as weights="):
            call(NUMBERS, AMOUNT, sample_weight=np.ones(120))


def test_importance_shuffles_the_callers_own_columns():
    model = make_pipeline(encoder(), Ridge(1e-9))
    theirs = foldwise.cv(X, AMOUNT, steps="none", model=model, folds=FOLDS, importance=3)
    ours = foldwise.cv(
        X.assign(site=X.site.cat.codes.astype(str) + "s"), AMOUNT, model="linear", folds=FOLDS, importance=3
    )
    assert theirs.importance.feature[0] == "dose"
    assert_allclose(theirs.importance["mean"][0], ours.importance["mean"][0], rtol=1e-4)


def test_importance_keeps_a_matrix_sparse():
    cells = np.random.default_rng(3).uniform(1, 2, (120, 3)) * (
        np.random.default_rng(4).random((120, 3)) < 0.5
    )
    model = XGBClassifier(n_estimators=3)
    run = foldwise.cv(
        sparse.csr_matrix(cells), cells[:, 0] > 0, steps="none", model=model, folds=FOLDS, importance=2
    )
    importance = run.importance.set_index("feature")["mean"]
    assert importance.x1 > 0.3
    assert importance.x2 == importance.x3 == 0
