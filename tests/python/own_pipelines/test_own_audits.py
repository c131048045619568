"""`leaks` and `probe`, on estimators from other libraries."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import (
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from xgboost import XGBClassifier

import foldwise
from simulated import AMOUNT, FOLDS, GROUPS, NUMBERS, STATUS, X, encoder, searching

pytestmark = pytest.mark.filterwarnings("ignore")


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
