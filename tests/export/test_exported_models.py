"""Each exported model, with its calibration, threshold and target steps, against `predict`."""

from functools import cache

import pandas as pd
import pytest
from pipelines import HOSTILE, check, fitted, simulated

from conftest import ROOT
from foldwise import FoldwiseError, Pipeline

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


CANCER = ROOT / "examples" / "breast_cancer.csv"


@cache
def cancer():
    table = pd.read_csv(CANCER, index_col="id").rename(columns={"mean texture": HOSTILE})
    return table.drop(columns="diagnosis"), table.diagnosis


@pytest.mark.parametrize(
    ("steps", "model"),
    [
        ("impute, onehot, zscore", "ridge"),
        ("yeojohnson|robust, select(k=5|10)", "lasso(penalty=0.01|0.1)"),
        ("log1p, zscore, pca(k=5)", "boost(rounds=20)"),
        ("yeojohnson", "forest(trees=40)"),
        ("minmax", "mlp(hidden=[8, 4], epochs=30)"),
    ],
)
def test_breast_cancer(everywhere, steps, model):
    features, diagnosis = cancer()
    check(everywhere, Pipeline(steps, model).fit(features[:450], diagnosis[:450]), features)


@pytest.mark.parametrize(
    ("steps", "model", "target_steps"),
    [
        ("impute, onehot, zscore", "ridge(penalty=0.1)", "log"),
        ("impute(indicator=true), yeojohnson, onehot, select(k=40), zscore, pca(k=8)", "linear", None),
        ("yeojohnson, onehot", "boost(rounds=100)", "boxcox"),
        ("onehot", "forest(trees=3)", None),
    ],
)
def test_ames(everywhere, public, steps, model, target_steps):
    table = pd.read_csv(public("ames/AmesHousing.tsv"), sep="\t").rename(columns={"Lot Area": HOSTILE})
    features = table.drop(columns=["Order", "PID", "SalePrice"])
    pipeline = Pipeline(steps, model, target_steps=target_steps, categorical=["MS SubClass"])
    check(everywhere, pipeline.fit(features[::2], table.SalePrice[::2]), features[::5])


@pytest.mark.parametrize(
    ("model", "target"),
    [
        ("linear", "signed"),
        ("elasticnet(penalty=0.05)", "three"),
        ("lasso(penalty=100)", "two"),
        ("baseline", "three"),
        ("centroid", "two"),
        ("centroid(shrink=1)", "three"),
        ("svm(c=1)", "two"),
        ("svm(c=1)", "three"),
        ("svm(c=1)", "signed"),
        ("mlp(hidden=[1], epochs=20)", "signed"),
        ("mlp(hidden=[5], epochs=20)", "three"),
    ],
)
def test_models(everywhere, model, target):
    check(everywhere, fitted("impute, zscore", model, target), simulated()[0])


@pytest.mark.parametrize(
    ("model", "target", "calibrate", "threshold"),
    [
        ("ridge", "two", None, "youden"),
        ("ridge", "two", "sigmoid", "sensitivity=0.9"),
        ("ridge", "two", "isotonic", "f1"),
        ("ridge", "three", "sigmoid", None),
        ("tree", "two", "sigmoid", "cost=5:1"),
        ("forest(trees=5)", "three", "sigmoid", None),
        ("svm(c=1)", "two", None, "specificity=0.9"),
        ("svm(c=1)", "two", "isotonic", None),
        ("centroid", "three", "sigmoid", None),
    ],
)
def test_a_learned_calibration_and_threshold(everywhere, model, target, calibrate, threshold):
    pipeline = fitted("impute, zscore", model, target, calibrate=calibrate, threshold=threshold)
    check(everywhere, pipeline, simulated()[0])


@pytest.mark.parametrize("positive", ["it's", "no\\"])
def test_a_threshold_and_its_ties(everywhere, positive):
    pipeline = fitted("none", "forest(trees=4)", positive=positive, threshold=0.25)
    assert 0.25 in pipeline.predict_proba(simulated()[0])
    check(everywhere, pipeline, simulated()[0])


@pytest.mark.parametrize(
    ("steps", "target"),
    [
        ("log10(offset=1), zscore", "positive"),
        ("log1p, minmax", "positive"),
        ("sqrt", "positive"),
        ("boxcox", "positive"),
        ("boxcox(lambda=-1)", "positive"),
        ("asinh, robust", "signed"),
        ("yeojohnson", "signed"),
        ("yeojohnson(lambda=3.5), zscore", "signed"),
        ("log, quantile", "positive"),
    ],
)
def test_target_steps_are_undone_even_where_there_is_no_inverse(everywhere, steps, target):
    check(everywhere, fitted("impute", "linear", target, target_steps=steps), simulated()[0])


@pytest.mark.parametrize("model", ["cox", "lasso(penalty=0.05, ties=breslow)"])
def test_cox_models_give_a_risk_and_survival_at_each_horizon(everywhere, model):
    # The last horizon comes before the first event, and the last rows would overflow a plain exponential.
    pipeline = fitted("impute, zscore", model, "survival", horizon=[1, 0.25, 0.001])
    features = simulated()[0].copy()
    features.loc[[258, 259], "change"] = [1e5, -1e5]
    check(everywhere, pipeline, features)


def test_a_survival_forest_is_refused_by_name():
    with pytest.raises(FoldwiseError, match=r"`forest\(trees=2\)` cannot be exported"):
        fitted("none", "forest(trees=2)", "survival").to_sql()
