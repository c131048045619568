"""Pipelines that users already have, against scikit-learn's own cross-validation."""

import pickle
import signal
import time
import traceback
import warnings

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skrub
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, VotingRegressor
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.impute import SimpleImputer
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
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import LinearSVC
from sksurv.ensemble import GradientBoostingSurvivalAnalysis
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv
from xgboost import XGBClassifier

import foldwise
from conftest import ROOT
from foldwise import FoldwiseError, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RANDOM.integers(20, 80, 120),
        "dose": RANDOM.normal(size=120).astype(np.float32),
        "site": pd.Categorical(RANDOM.choice(["north", "south", "NA"], 120)),
        "plan": RANDOM.choice(["a", "b", "c"], 120),
    }
)
NUMBERS = X[["age", "dose"]].astype(float)
AMOUNT = (X.dose + (X.site == "north") + RANDOM.normal(size=120)).to_numpy(float)
STATUS = np.where(AMOUNT > 0.8, "sick", "well")
FOLDS = np.arange(120) % 4
SPLITS = selection.PredefinedSplit(FOLDS)
GROUPS = np.arange(120) // 4


def encoder():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )


def in_order(run):
    return run.predictions.sort_values("id")


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    ("model", "table"),
    [
        (make_pipeline(encoder(), LogisticRegression()), X),
        (make_sampling_pipeline(encoder(), SMOTE(random_state=0), LogisticRegression()), X),
        (skrub.tabular_pipeline(LogisticRegression()), X),
        (skrub.tabular_pipeline(LogisticRegression()), pl.from_pandas(X)),
        (LGBMClassifier(n_estimators=10, min_child_samples=5, verbose=-1), X.drop(columns="plan")),
    ],
    ids=["columns", "sampler", "skrub", "polars", "lightgbm"],
)
def test_a_pipeline_gives_the_predictions_of_cross_val_predict(model, table, n_jobs):
    run = foldwise.cv(table, STATUS, steps="none", model=model, folds=FOLDS, n_jobs=n_jobs)
    expected = selection.cross_val_predict(model, table, STATUS, cv=SPLITS, method="predict_proba")
    assert_allclose(in_order(run)[["p_sick", "p_well"]], expected, rtol=1e-6)


def test_xgboost_takes_text_labels():
    model = XGBClassifier(n_estimators=5)
    expected = selection.cross_val_predict(
        model, NUMBERS, STATUS == "well", cv=SPLITS, method="predict_proba"
    )
    run = foldwise.cv(NUMBERS, STATUS, steps="none", model=model, folds=FOLDS)
    assert_allclose(in_order(run).p_well, expected[:, 1], rtol=1e-6)


def test_a_survival_estimator_agrees_with_our_cox_and_verifies():
    y = Surv.from_arrays(np.arange(120) % 5 > 0, np.exp(-AMOUNT))
    theirs, ours = (
        foldwise.cv(NUMBERS, y, steps="none", model=model, folds=FOLDS, horizon=1)
        for model in (CoxPHSurvivalAnalysis(), "cox(penalty=0)")
    )
    assert_allclose(theirs.predictions.survival_1, ours.predictions.survival_1, atol=1e-5)
    assert_allclose(theirs.scores[["c_index", "brier"]], ours.scores[["c_index", "brier"]], atol=1e-5)
    assert foldwise.verify(theirs)
    assert foldwise.cv(NUMBERS, y, model=FastSurvivalSVM(), folds=FOLDS).scores.c_index.mean() > 0.6
    with pytest.raises(FoldwiseError, match="no survival at a horizon"):
        foldwise.cv(NUMBERS, y, model=FastSurvivalSVM(), horizon=1)


@pytest.mark.parametrize(
    "model",
    [
        IPCRidge(),
        selection.GridSearchCV(make_pipeline(StandardScaler(), IPCRidge()), {"ipcridge__alpha": [1]}, cv=2),
        FastSurvivalSVM(rank_ratio=0, fit_intercept=True),
        GradientBoostingSurvivalAnalysis(loss="ipcwls", n_estimators=10, random_state=0),
    ],
)
def test_a_survival_estimator_that_predicts_times_has_its_own_concordance(model):
    y = Surv.from_arrays(np.arange(120) % 5 > 0, np.exp(9 - AMOUNT))
    run = foldwise.cv(NUMBERS, y, steps="none", model=model, folds=FOLDS)
    assert_allclose(run.scores.c_index, selection.cross_val_score(model, NUMBERS, y, cv=SPLITS))


def test_later_fits_use_the_table_as_it_was():
    table = NUMBERS.assign(status=STATUS, id=np.arange(120) + 500)
    run = foldwise.cv(table, "status", id="id", steps="none", model=LogisticRegression(), folds=FOLDS)
    ours = foldwise.cv(table, "status", id="id", model="baseline", folds=FOLDS)
    folds = foldwise.prepare(table, "status", id="id", steps=[FunctionTransformer()], folds=FOLDS)
    table.sort_values("status", ascending=STATUS[0] != "sick", inplace=True)
    table["dose"] = 0.0
    assert_allclose(run.fit().coef_, LogisticRegression().fit(NUMBERS, STATUS).coef_)
    assert_allclose(folds[0].held_out.dose, NUMBERS.dose[FOLDS == 0])
    assert in_order(ours).truth.tolist() == STATUS.tolist()


def test_a_model_that_learned_from_a_file_gets_new_rows_in_the_same_form(tmp_path):
    table = pd.DataFrame({"grade": np.arange(120) % 3 + 1, "dose": NUMBERS.dose})
    y = table.grade == 2
    table.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["grade"])), LogisticRegression())
    run = foldwise.cv(tmp_path / "t.csv", "y", steps="none", model=model, categorical="grade", repeats=1)
    assert run.fit().score(table, y) == 1


GRADES = pd.DataFrame(
    {
        "grade": pd.Categorical(["low", "mid", "high"] * 10, ["low", "mid", "high"], ordered=True),
        "size": ["S", "M", "L"] * 10,
    }
)
SIZES = {"size": ["S", "M", "L"]}


@pytest.mark.parametrize(
    "before",
    [
        [],
        [FunctionTransformer()],
        ["impute", FunctionTransformer()],
        [make_column_transformer(("passthrough", ["grade", "size"]))],
    ],
)
def test_every_declared_order_reaches_ordinal(before):
    pipeline = Pipeline([*before, "ordinal"], ordered=SIZES).fit(GRADES)
    assert pipeline.transform(GRADES[:3]).to_numpy().tolist() == [[0, 0], [1, 1], [2, 2]]


def test_a_clone_of_the_final_model_keeps_the_declared_order():
    table = GRADES.assign(unused=GRADES.grade)
    run = foldwise.cv(table, AMOUNT[:30], steps="ordinal", ordered=SIZES, drop="unused", repeats=1)
    assert clone(run.fit()).fit(GRADES, AMOUNT[:30]).transform(GRADES[:3])["size"].tolist() == [0, 1, 2]


class Codes(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return X.iloc[:, 0].cat.codes.to_numpy(float)


@pytest.mark.parametrize("steps", ["none", "impute"])
@pytest.mark.parametrize(("column", "codes"), [("grade", [0, 1, 2]), ("size", [2, 1, 0])])
def test_a_level_has_one_code_whichever_rows_come_with_it(steps, column, codes):
    table = GRADES[[column]]
    pipeline = Pipeline(steps, Codes(), categorical=[column]).fit(table, AMOUNT[:30])
    assert pipeline.predict(table[:3]).tolist() == codes
    assert [pipeline.predict(table[row : row + 1]).item() for row in range(3)] == codes


def test_an_alternative_of_several_steps_is_refused():
    with pytest.raises(FoldwiseError, match="an alternative is one step"):
        foldwise.cv(NUMBERS, AMOUNT, steps=[["sqrt, zscore", PCA(1)]])
    foldwise.cv(NUMBERS, AMOUNT, steps=[["zscore(on=[age, dose])|none", PCA(1)]], folds=FOLDS)


def test_the_steps_of_a_pipeline_may_be_empty():
    steps = [("a", StandardScaler()), ("b", "passthrough"), ("c", None)]
    assert_allclose(Pipeline(steps).fit_transform(NUMBERS), StandardScaler().fit_transform(NUMBERS))


def test_a_run_claims_nothing_about_the_inside_of_a_model():
    run = foldwise.cv(
        NUMBERS, AMOUNT, steps="none", model=make_pipeline(StandardScaler(), Ridge()), folds=FOLDS
    )
    assert "not preprocessed" not in run._repr_html_()
    assert "Verified in part" in repr(foldwise.verify(run))
    assert "not preprocessed" in foldwise.cv(NUMBERS, AMOUNT, steps="none", folds=FOLDS)._repr_html_()


def test_transformers_stand_among_our_steps():
    cross_fitted = make_column_transformer(
        (TargetEncoder(random_state=0), ["plan"]), (StandardScaler(), ["dose"])
    )
    steps = [cross_fitted, "zscore(ddof=0)", PCA(1)]
    run = foldwise.cv(X, AMOUNT, steps=steps, model="linear", folds=FOLDS)
    peer = make_pipeline(cross_fitted, StandardScaler(), PCA(1), Ridge(0))
    assert_allclose(
        in_order(run).prediction, selection.cross_val_predict(peer, X, AMOUNT, cv=SPLITS), rtol=1e-5
    )
    assert run.summary["outside"] == ["ColumnTransformer", "PCA"]
    assert "Unchecked" in repr(run)


def test_the_steps_before_a_transformer_are_verified(tmp_path):
    steps = ["zscore", StandardScaler(), "zscore(by=plan)"]
    foldwise.cv(X.drop(columns="site"), AMOUNT, steps=steps, folds=FOLDS).save(tmp_path / "run")
    report = foldwise.verify(tmp_path / "run")
    assert report
    assert "up to the first transformer" in " ".join(report.notes)
    table = pd.read_parquet(tmp_path / "run" / "parameters.parquet")
    table.loc[0, "value"] *= 1.001
    table.to_parquet(tmp_path / "run" / "parameters.parquet")
    assert not foldwise.verify(tmp_path / "run")


def test_inner_folds_choose_between_models_of_both_kinds():
    run = foldwise.cv(NUMBERS, AMOUNT, model=["baseline", Ridge(1e6), Ridge(1)], folds=FOLDS)
    assert [estimator.alpha for estimator in run.estimators] == [1] * 4
    run = foldwise.cv(NUMBERS, AMOUNT, model=["ridge", KNeighborsRegressor(1)], folds=FOLDS)
    assert [fold["model"] for fold in run.summary["tuning"]["folds"]] == ["ridge"] * 4
    assert foldwise.verify(run)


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


def searching(cv, model=None):
    return selection.GridSearchCV(
        Ridge() if model is None else model, {"fit_intercept": [True, False]}, cv=cv
    )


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


def gaps(report):
    return {shortcut["name"]: shortcut["gap"] for shortcut in report.shortcuts}


def test_leaks_looks_inside_a_pipeline():
    noise, y = np.random.default_rng(1).normal(size=(60, 2000)), np.arange(60) % 2
    model = make_pipeline(StandardScaler(), SelectKBest(k=20), LogisticRegression())
    report = foldwise.leaks(noise, y, steps="none", model=model, folds=FOLDS[:60] // 2)
    selected = model[:2].fit_transform(noise, y)
    splits = selection.PredefinedSplit(FOLDS[:60] // 2)
    leaky = selection.cross_val_predict(LogisticRegression(), selected, y, cv=splits, method="predict_proba")
    assert report.honest + gaps(report)["cohort:selectkbest"] == pytest.approx(roc_auc_score(y, leaky[:, 1]))
    assert abs(gaps(report)["cohort:standardscaler"]) < 0.1
    assert gaps(report)["all"] == gaps(report)["cohort:selectkbest"]
    assert report.unseen == ["LogisticRegression"]

    search = selection.GridSearchCV(
        model, {"selectkbest__k": [10, 20], "logisticregression__C": [1, 9]}, cv=2
    )
    assert gaps(foldwise.leaks(noise, y, model=search, repeats=1))["cohort:selectkbest"] > 0.25
    assert gaps(foldwise.leaks(noise, y, steps=[SelectKBest(k=20)], repeats=1))["cohort:SelectKBest"] > 0.25


def test_leaks_measures_a_sampler_and_gives_no_all_clear():
    noise, y = np.random.default_rng(1).normal(size=(300, 30)), np.arange(300) % 10 == 0
    model = make_sampling_pipeline(SMOTE(), LGBMClassifier(n_estimators=20, verbose=-1))
    assert gaps(foldwise.leaks(noise, y, steps="none", model=model, repeats=1))["cohort:smote"] > 0.3
    screen = " ".join(
        repr(foldwise.leaks(noise, y, steps="none", model=LogisticRegression(), repeats=1)).split()
    )
    assert "cannot see inside LogisticRegression" in screen
    assert "nothing here is learned" not in screen


def test_probe_takes_an_estimator():
    assert foldwise.probe(make_pipeline(encoder(), LogisticRegression()), X, STATUS)
    by_batch = FunctionTransformer(lambda table: table - table.mean())
    report = foldwise.probe(make_pipeline(by_batch, Ridge()), NUMBERS, AMOUNT)
    assert [finding["code"] for finding in report.findings] == ["held-out-batch"]


VARIED = X.assign(
    visit=pd.date_range("2020-01-01", periods=120),
    smoker=AMOUNT > 0,
    count=pd.array([None, *range(119)], dtype="Int32"),
    code=pd.Categorical(np.arange(120) % 3),
)


@pytest.mark.parametrize(
    "table",
    [
        VARIED,
        pl.from_pandas(VARIED.drop(columns="code")),
        X[["age"]].to_numpy(),
        sparse.csr_matrix(X[["age"]]),
    ],
)
def test_probe_gives_an_estimator_the_callers_own_types(table):
    def types(rows):
        return [str(dtype) for dtype in rows.dtypes] if hasattr(rows, "dtypes") else rows.dtype

    def ages(rows):
        assert (type(rows), types(rows)) == (type(table), types(table))
        return (
            rows.toarray()
            if sparse.issparse(rows)
            else np.asarray(rows["age"] if hasattr(rows, "dtypes") else rows).reshape(-1, 1)
        )

    report = foldwise.probe(make_pipeline(FunctionTransformer(ages), Ridge()), table, AMOUNT)
    assert report
    assert not any("failed" in note for note in report.notes)
    centred = FunctionTransformer(lambda rows: ages(rows) - ages(rows).mean())
    assert not foldwise.probe(make_pipeline(centred, Ridge()), table, AMOUNT)


def test_probe_gives_an_estimator_its_groups_and_numbered_classes():
    assert foldwise.probe(searching(selection.GroupKFold(2)), NUMBERS, AMOUNT, groups=GROUPS)
    assert foldwise.probe(XGBClassifier(n_estimators=2), NUMBERS, STATUS)


def test_a_pipeline_with_outside_parts_pickles_and_is_not_saved(tmp_path):
    expected = make_pipeline(encoder(), LogisticRegression()).fit(X, STATUS)
    run = foldwise.cv(X, STATUS, steps=[encoder()], model=LogisticRegression(), repeats=1)
    for fitted in (run.fit(), clone(run.fit()).fit(X, STATUS)):
        fitted = pickle.loads(pickle.dumps(fitted))
        assert_allclose(fitted.predict_proba(X[::-1]), expected.predict_proba(X[::-1]), rtol=1e-6)
        assert_allclose(fitted.coef_, expected[-1].coef_, rtol=1e-5)
        records = X[:3].to_dict("records")
        assert fitted.predict(records).tolist() == expected.predict(X[:3]).tolist()
        assert fitted.predict(records[0]).tolist() == expected.predict(X[:1]).tolist()
        with pytest.raises(FoldwiseError, match="never holds code"):
            fitted.save(tmp_path / "model.json")
    assert_allclose(pickle.loads(pickle.dumps(run)).estimators[2].coef_, run.estimators[2].coef_)


@pytest.mark.parametrize(("y", "positive"), [(STATUS, "sick"), (STATUS, "well"), (X.plan, None)])
def test_our_coefficients_have_the_shapes_of_scikit_learns(y, positive):
    ours = Pipeline("none", "logistic(penalty=0.01)", positive=positive).fit(NUMBERS, y)
    theirs = LogisticRegression(C=1 / 1.2, solver="newton-cg", tol=1e-12).fit(NUMBERS, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert not hasattr(ours, "feature_importances_")


def test_a_forest_has_importances_and_no_coefficients():
    forest = Pipeline("none", "forest(trees=20)").fit(NUMBERS, NUMBERS.dose.to_numpy())
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert forest.feature_importances_.argmax() == 1
    assert not hasattr(forest, "coef_")


def explode(table):
    raise KeyError("boom")


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_an_exception_arrives_with_its_traceback_and_fold(n_jobs):
    model = make_pipeline(FunctionTransformer(explode), Ridge())
    with pytest.raises(KeyError, match="boom") as caught:
        foldwise.cv(NUMBERS, AMOUNT, model=model, folds=FOLDS + 1, n_jobs=n_jobs)
    assert traceback.extract_tb(caught.tb)[-1].name == "explode"
    assert "fold 1: model estimator" in caught.value.__notes__[0]
    assert 'steps="none"' in caught.value.__notes__[1]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda table: table[1:], r"shape \(89, 2\) for 90 rows"),
        (lambda table: table.dose, r"shape \(90,\)"),
        (lambda table: table.sort_values("dose"), "order of the rows"),
        (lambda table: table.sort_values("dose").to_numpy(), "order of the rows"),
        (lambda table: table.to_numpy()[::-1], "order of the rows"),
        (lambda table: pd.get_dummies(table.age), "that it gave in training"),
    ],
)
def test_a_transformer_that_breaks_the_table_is_refused(function, message):
    with pytest.raises(FoldwiseError, match=f"fold 0.*step transformer.*{message}"):
        foldwise.cv(NUMBERS, AMOUNT, steps=[FunctionTransformer(function)], folds=FOLDS, model="linear")


def nap(table):
    time.sleep(1)
    return table


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a Unix timer")
@pytest.mark.parametrize("n_jobs", [None, 2])
def test_ctrl_c_stops_the_fits(n_jobs):
    model = make_pipeline(FunctionTransformer(nap), Ridge())
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 1)
    try:
        with pytest.raises(KeyboardInterrupt):
            foldwise.cv(NUMBERS, AMOUNT, model=model, repeats=200, n_jobs=n_jobs)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert len(foldwise.cv(NUMBERS, AMOUNT, model=Ridge(), repeats=1, n_jobs=n_jobs).estimators) == 5


def test_public_tables_give_the_predictions_of_cross_val_predict(public):
    staff = pd.read_csv(public("salaries/salaries.csv.gz"))[:2000]
    salary = staff.pop("current_annual_salary")
    vectorizer = skrub.TableVectorizer(
        high_cardinality=skrub.StringEncoder(random_state=0), low_cardinality=skrub.ToCategorical()
    )
    model = make_pipeline(vectorizer, HistGradientBoostingRegressor(max_iter=10))
    run = foldwise.cv(staff, salary, steps="none", model=model, folds=selection.KFold(3))
    assert_allclose(in_order(run).prediction, selection.cross_val_predict(model, staff, salary, cv=3))


def test_the_example_notebook_runs_and_shows_its_report():
    notebook = nbformat.read(ROOT / "examples" / "your_pipeline.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output["data"]["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert sum(page.startswith("<iframe") for page in pages) == 2
