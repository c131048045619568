"""Nested searches, steps on the target and folds in time, beside scikit-learn on the same folds."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, PowerTransformer, StandardScaler

from conftest import foldwise

CANCER, DIAGNOSIS = (
    part[::3].reset_index(drop=True) for part in datasets.load_breast_cancer(return_X_y=True, as_frame=True)
)
DIABETES, PROGRESSION = datasets.load_diabetes(return_X_y=True, as_frame=True)


class Logistic(LogisticRegression):
    """Its C is the reciprocal of foldwise's penalty, which is on the mean loss."""

    def fit(self, features, target):
        return super().fit(features, target, sample_weight=np.full(len(target), 1 / len(target)))


@pytest.mark.parametrize(
    ("model", "peer", "values", "options", "scoring"),
    [
        (
            "logistic(penalty=1|0.03|0.001)",
            Logistic(solver="newton-cholesky", tol=1e-12),
            {"model__C": [1, 1 / 0.03, 1000]},
            [],
            "neg_log_loss",
        ),
        (
            "knn(k=3|9|25, weights=distance)",
            KNeighborsClassifier(weights="distance"),
            {"model__n_neighbors": [3, 9, 25]},
            [],
            "neg_brier_score",
        ),
        (
            "knn(k=3|9|25, weights=distance)",
            KNeighborsClassifier(weights="distance"),
            {"model__n_neighbors": [3, 9, 25]},
            ["--tune-metric", "average_precision"],
            "average_precision",
        ),
    ],
)
def test_a_nested_search_chooses_as_grid_search_does(cv, model, peer, values, options, scoring):
    steps = "zscore(ddof=0)|minmax, select(k=2|8|20)"
    run = cv(CANCER, DIAGNOSIS, "--steps", steps, "--model", model, "--folds", 3, "--repeats", 1, *options)
    pipeline = Pipeline([("a_scale", None), ("b_select", SelectKBest()), ("model", peer)])
    grid = {"a_scale": [StandardScaler(), MinMaxScaler()], "b_select__k": [2, 8, 20], **values}
    inner = run.table("inner-folds.csv")
    for (number, fold), ours in zip(
        run.table("predictions.csv").groupby("fold"), run.summary["tuning"]["folds"], strict=True
    ):
        training = inner[inner.fold == number].sort_values("id")
        search = GridSearchCV(pipeline, grid, scoring=scoring, cv=PredefinedSplit(training.inner))
        search.fit(CANCER.loc[training.id], DIAGNOSIS[training.id])
        scaler = "minmax" if isinstance(search.best_params_["a_scale"], MinMaxScaler) else "zscore(ddof=0)"
        assert ours["steps"] == f"{scaler}, select(k={search.best_params_['b_select__k']})"
        assert ours["inner_score"] == pytest.approx(abs(search.best_score_), abs=1e-7)
        assert_allclose(fold.p_1, search.predict_proba(CANCER.loc[fold.id])[:, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("steps", "transformer"),
    [("log", FunctionTransformer(np.log, np.exp)), ("boxcox(ddof=0)", PowerTransformer("box-cox"))],
)
def test_predictions_are_mapped_back_from_the_targets_steps(cv, steps, transformer):
    run = cv(
        DIABETES,
        PROGRESSION,
        "--steps",
        "zscore(ddof=0)",
        "--model",
        "ridge(penalty=0.1)",
        "--target-steps",
        steps,
        "--repeats",
        1,
    )
    errors = []
    for _, fold in run.table("predictions.csv").groupby("fold"):
        training = DIABETES.index.difference(fold.id)
        peer = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), Ridge(0.1 * len(training))), transformer=transformer
        )
        theirs = peer.fit(DIABETES.loc[training], PROGRESSION[training]).predict(DIABETES.loc[fold.id])
        assert_allclose(fold.prediction, theirs, rtol=1e-6)
        errors.append(np.sqrt(np.mean((theirs - PROGRESSION[fold.id]) ** 2)))
    assert run.summary["scores"]["rmse"]["mean"] == pytest.approx(np.mean(errors))


@pytest.mark.parametrize("gap", [0, 7])
def test_folds_in_time_are_those_of_time_series_split(cv, gap):
    days = (
        pd.Series(pd.date_range("2020-01-01", periods=len(DIABETES)))
        .sample(frac=1, random_state=0)
        .to_numpy()
    )
    run = cv(
        DIABETES.assign(day=days),
        PROGRESSION,
        "--time",
        "day",
        "--gap",
        gap,
        "--steps",
        "zscore",
        "--folds",
        4,
    )
    order, inner, means = (
        days.argsort(),
        run.table("inner-folds.csv"),
        run.parameters().query("parameter == 'mean'"),
    )
    for (number, fold), (past, span) in zip(
        run.table("folds.csv").groupby("fold"), TimeSeriesSplit(4, gap=gap).split(order), strict=True
    ):
        assert set(fold.id) == set(order[span])
        assert_allclose(means[means.fold == number].value, DIABETES.loc[order[past]].mean(), atol=1e-12)
        theirs = [set(order[span]) for _, span in TimeSeriesSplit(5, gap=gap).split(past)]
        assert [set(rows.id) for _, rows in inner[inner.fold == number].groupby("inner")] == theirs


def test_compare_gives_the_corrected_t_of_the_paired_differences(cv, tmp_path):
    scores = []
    for name, model in {"near": "knn(k=1)", "far": "knn(k=15)"}.items():
        run = cv(CANCER, DIAGNOSIS, "--model", model, "--folds", 4, "--repeats", 3)
        folds = run.table("predictions.csv").groupby(["repeat", "fold"])
        scores.append(np.array([roc_auc_score(fold.truth, fold.p_1) for _, fold in folds]))
        run.folder.rename(tmp_path / name)
    [ours] = json.loads(foldwise("compare", tmp_path / "near", tmp_path / "far", "--json"))["comparisons"]
    differences = scores[1] - scores[0]
    t = stats.t(3, differences.mean(), np.sqrt(differences.var(ddof=1) * (1 / 12 + 1 / 3)))
    assert_allclose(
        [ours[key] for key in ("difference", "low", "high", "p")],
        [t.mean(), *t.interval(0.95), 2 * t.cdf(0)],
        rtol=1e-6,
    )
