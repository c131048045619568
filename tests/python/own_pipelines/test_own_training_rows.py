"""The rows, groups and weights that an estimator from another library is given."""

import warnings

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from numpy.testing import assert_allclose
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, VotingRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise
from foldwise import FoldwiseError, Pipeline
from simulated import AMOUNT, GROUPS, NUMBERS, STATUS, Codes, searching

pytestmark = pytest.mark.filterwarnings("ignore")


SEEN = []


class SpyingStep(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        SEEN.append((set(X.row), set(y), None))
        self.rows_ = set(X.row)
        return self

    def transform(self, X):
        return X


class SpyingModel(RegressorMixin, BaseEstimator):
    def __init__(self, number=0):
        self.number = number

    def fit(self, X, y, sample_weight=None):
        SEEN.append((set(X.row), set(y), sample_weight / (X.row.to_numpy() + 1)))
        self.rows_ = set(X.row)
        return self

    def predict(self, X):
        assert self.rows_.isdisjoint(X.row)
        return np.zeros(len(X))


def test_spies_see_no_held_out_row_label_or_weight():
    SEEN.clear()
    rows = np.arange(60.0)
    models = [SpyingModel(1), SpyingModel(2)]
    held_out = rows >= 40
    foldwise.cv(
        pd.DataFrame({"row": rows}),
        rows,
        steps=[SpyingStep()],
        model=models,
        weights=rows + 1,
        holdout=held_out,
    )
    assert len(SEEN) == 5 * 3 + 2
    for features, labels, weights in SEEN:
        assert features == labels <= set(range(40))
        assert len(features) in (32, 40)
        # The weights average 1 over these rows alone.
        assert weights is None or np.allclose(weights, 1 / (np.mean(list(features)) + 1))


def test_groups_and_weights_reach_a_search():
    search = selection.GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=selection.GroupKFold(3))
    weights, held_out = np.tile([0.5, 1.5], 60), GROUPS >= 24
    run = foldwise.cv(
        NUMBERS, AMOUNT, steps="none", model=search, groups=GROUPS, weights=weights, holdout=held_out
    )
    expected = clone(search).fit(NUMBERS[:96], AMOUNT[:96], groups=GROUPS[:96], sample_weight=weights[:96])
    assert_allclose(run.estimators[0].cv_results_["mean_test_score"], expected.cv_results_["mean_test_score"])
    assert "ungrouped-search" not in [warning["code"] for warning in run.summary["warnings"]]


def test_a_search_that_divides_groups_is_warned_of():
    search = make_pipeline(StandardScaler(), selection.GridSearchCV(Ridge(), {"alpha": [1, 100]}))
    with pytest.warns(foldwise.FoldwiseWarning, match="ungrouped-search.*GridSearchCV"):
        foldwise.cv(NUMBERS, AMOUNT, model=search, groups=GROUPS, repeats=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "ungrouped-search")
        foldwise.cv(NUMBERS, AMOUNT, model=search, repeats=1)


def inner_warning(**options):
    warned = foldwise.cv(NUMBERS, options.pop("y", AMOUNT), folds=2, repeats=1, **options).summary["warnings"]
    return next((each["message"] for each in warned if each["code"] == "ungrouped-search"), "")


def test_a_search_in_time_gets_its_rows_in_order():
    times = np.random.default_rng(2).permutation(120)
    model = searching(selection.TimeSeriesSplit(3))
    fitted = Pipeline("none", model).fit(NUMBERS, AMOUNT, time=times).estimator_
    expected = clone(model).fit(NUMBERS.iloc[times.argsort()], AMOUNT[times.argsort()])
    assert_allclose(fitted.cv_results_["mean_test_score"], expected.cv_results_["mean_test_score"])

    groups = times // 4
    splitter = Pipeline("none", model).fit(NUMBERS, AMOUNT, time=times // 7, groups=groups).estimator_.cv
    for training, held_out in splitter.split(NUMBERS):
        assert max(times[training] // 7) < min(times[held_out] // 7)
        assert set(groups[training]).isdisjoint(groups[held_out])


def test_own_splits_that_ignore_time_or_stop_early_are_warned_of():
    times = np.arange(120)[::-1]
    assert "`GridSearchCV` ignore time" in inner_warning(model=searching(3), time=times)
    assert not inner_warning(model=searching(selection.TimeSeriesSplit(2)), time=times)
    for model in (
        HistGradientBoostingRegressor(early_stopping=True, max_iter=2),
        GradientBoostingRegressor(n_iter_no_change=1, n_estimators=2),
    ):
        assert "Early stopping" in inner_warning(model=model, groups=GROUPS)
        assert "regard for time" in inner_warning(model=model, time=times)
        assert not inner_warning(model=model)
    assert not inner_warning(model=HistGradientBoostingRegressor(max_iter=2), groups=GROUPS)


def test_a_search_after_oversampling_is_warned_of():
    model = searching(2, LogisticRegression())
    assert "oversampled" in inner_warning(y=STATUS, steps="smote", model=model)
    assert "oversampled" in inner_warning(y=STATUS, model=make_sampling_pipeline(SMOTE(), model))
    assert not inner_warning(y=STATUS, steps="undersample", model=model)
    assert not inner_warning(y=STATUS, steps=[RFECV(LogisticRegression(), cv=2), "smote"])
    around = selection.GridSearchCV(make_sampling_pipeline(SMOTE(), LogisticRegression()), {}, cv=2)
    assert not inner_warning(y=STATUS, model=around)


@pytest.mark.parametrize(
    "model",
    [VotingRegressor([("a", Ridge(0))]), TransformedTargetRegressor(Ridge(0)), Pipeline("none", "linear")],
)
def test_weights_pass_through_a_wrapper(model):
    weights = np.arange(120) % 7 + 1
    fitted = Pipeline("none", model).fit(NUMBERS, AMOUNT, weights=weights)
    assert_allclose(fitted.predict(NUMBERS), Ridge(0).fit(NUMBERS, AMOUNT, weights).predict(NUMBERS))


def test_weights_are_not_given_to_a_model_that_may_ignore_them():
    class Careless(Codes):
        def fit(self, X, y, **ignored):
            return self

    with pytest.raises(FoldwiseError, match="cannot use row weights"):
        Pipeline("none", Careless()).fit(NUMBERS, AMOUNT, weights=np.arange(120) + 1)
