"""Weights, calibration, thresholds and the printed equation, beside scikit-learn and published figures."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.special import expit, logit
from sklearn import linear_model, metrics
from sklearn.isotonic import IsotonicRegression

import foldwise
from conftest import foldwise as command
from foldwise import Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


def simulated(rows, columns):
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, columns))
    signal = x[:, 0] - x[:, 1] + random.normal(size=rows)
    return x, signal, random.lognormal(size=rows)


@pytest.mark.parametrize("shape", [(150, 6), (40, 90)])
def test_weighted_linear_models(shape):
    x, signal, weights = simulated(*shape)
    total, exact = weights.sum(), {"tol": 1e-12, "max_iter": 100_000}
    for model, peer in [
        ("ridge(penalty=0.05)", linear_model.Ridge(alpha=total * 0.05)),
        ("lasso(penalty=0.05)", linear_model.Lasso(alpha=0.05, **exact)),
    ]:
        ours = Pipeline("none", model).fit(x, signal, weights=weights)
        np.testing.assert_allclose(ours.predict(x), peer.fit(x, signal, weights).predict(x), atol=1e-6)
    for model, cuts, settings in [
        ("logistic(penalty=0.05)", [0], {"solver": "newton-cg"}),
        ("logistic(penalty=0.05)", [-1, 1], {"solver": "newton-cg"}),
        ("lasso(penalty=0.05)", [0], {"solver": "saga", "l1_ratio": 1}),
    ]:
        y = np.digitize(signal, cuts)
        ours = Pipeline("none", model, task="classification").fit(x, y, weights=weights)
        peer = linear_model.LogisticRegression(C=1 / (total * 0.05), **settings, **exact).fit(x, y, weights)
        np.testing.assert_allclose(ours.predict_proba(x), peer.predict_proba(x), atol=1e-6)


@pytest.mark.parametrize("model", ["linear", "baseline", "tree(depth=3, min_leaf=1)"])
@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_whole_weight_counts_a_row_that_many_times(model, is_numeric):
    x, signal, _ = simulated(90, 3)
    y, counts = signal if is_numeric else signal > 0, np.resize([1, 3, 2], 90)
    model = model if is_numeric else model.replace("linear", "logistic(penalty=0)")
    weighted = Pipeline("none", model).fit(x, y, weights=counts)
    repeated = Pipeline("none", model).fit(x.repeat(counts, axis=0), y.repeat(counts))
    method = "predict" if is_numeric else "predict_proba"
    np.testing.assert_allclose(getattr(weighted, method)(x), getattr(repeated, method)(x), atol=1e-8)


def test_weighted_scores():
    x, signal, w = simulated(300, 2)
    y, p = signal > 0.5, expit(0.7 * x[:, 0])
    called, free = p > 0.4, linear_model.LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-12)
    expected = {
        name: score(y, given, sample_weight=w)
        for name, score, given in [
            ("auc", metrics.roc_auc_score, p),
            ("average_precision", metrics.average_precision_score, p),
            ("log_loss", metrics.log_loss, p),
            ("brier", metrics.brier_score_loss, p),
            ("accuracy", metrics.accuracy_score, called),
            ("balanced_accuracy", metrics.balanced_accuracy_score, called),
            ("f1", metrics.f1_score, called),
            ("mcc", metrics.matthews_corrcoef, called),
            ("sensitivity", metrics.recall_score, called),
            ("precision", metrics.precision_score, called),
        ]
    } | {
        "specificity": metrics.recall_score(~y, ~called, sample_weight=w),
        "npv": metrics.precision_score(~y, ~called, sample_weight=w),
        "net_benefit": np.average(called * np.where(y, 1, -0.4 / 0.6), weights=w),
        "observed_expected": w @ y / (w @ p),
        "calibration_slope": free.fit(logit(p)[:, None], y, w).coef_.item(),
        "calibration_intercept": optimize.brentq(lambda a: w @ (y - expit(a + logit(p))), -9, 9, xtol=1e-13),
    }
    scores = foldwise.score(y, p, weights=w, threshold=0.4).scores
    assert {name: score["pooled"] for name, score in scores.items()} == pytest.approx(expected, abs=1e-9)

    scores = foldwise.score(signal, x[:, 0], weights=w).scores
    peers = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    for name, peer in peers.items():
        assert scores[name]["pooled"] == pytest.approx(peer(signal, x[:, 0], sample_weight=w), abs=1e-9)


def test_uneven_weights_widen_the_intervals():
    x, signal, w = simulated(300, 2)
    even, uneven = (foldwise.score(signal > 0, expit(x[:, 0]), weights=own).scores for own in (None, w))
    for name in ["auc", "sensitivity", "calibration_slope"]:
        assert uneven[name]["high"] - uneven[name]["low"] > 1.2 * (even[name]["high"] - even[name]["low"])


def test_the_last_stage_is_fitted_on_the_inner_folds_predictions(cv):
    x, signal, _ = simulated(200, 4)
    y, model = signal > 0.7, "logistic(penalty=0.3)"
    options = ["--steps", "none", "--model", model, "--repeats", 1, "--calibrate", "isotonic"]
    run = cv(pd.DataFrame(x).add_prefix("x"), pd.Series(y.astype(int)), *options)

    def predicted(training, rows):
        peer = linear_model.LogisticRegression(C=1 / (0.3 * len(training)), solver="newton-cg", tol=1e-12)
        return peer.fit(x[training], y[training]).predict_proba(x[rows])[:, 1]

    inner = run.table("inner-folds.csv").query("fold == 1")
    raw = pd.concat(
        pd.Series(predicted(inner.id[inner.inner != number], own.id), own.id)
        for number, own in inner.groupby("inner")
    )
    held_out = run.table("predictions.csv").query("fold == 1")
    peer = IsotonicRegression(out_of_bounds="clip").fit(raw, y[raw.index])
    np.testing.assert_allclose(held_out.p_1, peer.predict(predicted(inner.id, held_out.id)), atol=1e-7)


def test_youden_finds_nothing_in_noise():
    def balanced_accuracy(seed):
        x = np.random.default_rng(seed).normal(size=(60, 10))
        options = {"model": "ridge(penalty=1)", "threshold": "youden", "repeats": 1, "checks": False}
        run = foldwise.cv(x, np.arange(60) % 3 == 0, seed=seed, threads=1, **options)
        return run.summary["scores"]["balanced_accuracy"]["mean"]

    assert np.mean([balanced_accuracy(seed) for seed in range(200)]) == pytest.approx(0.5, abs=0.015)


def test_lending_club_gets_the_sensitivity_and_the_base_rate(public):
    study = {"positive": "bad", "drop": ["rownames"], "checks": False}
    path = public("lending_club/lending_club.csv.gz")
    run = foldwise.cv(path, "Class", model="ridge(penalty=0.1)", threshold="sensitivity=0.8", **study)
    assert run.summary["scores"]["sensitivity"]["mean"] == pytest.approx(0.8, abs=0.05)
    run = foldwise.cv(path, "Class", model="ridge(penalty=0.1, balance=true)", calibrate="sigmoid", **study)
    assert run.predictions.p_bad.mean() == pytest.approx((run.predictions.truth == "bad").mean(), abs=0.01)


def test_the_published_scores_of_the_ovarian_risks(public):
    """Van Calster and others, *Performance evaluation of predictive AI in medical practice*."""
    options = ["--target", "Outcome1", "--prediction", "pmalwo", "--threshold", 0.1, "--json"]
    scores = json.loads(command("score", public("ovarian_risks/data_case_study.txt"), *options))["scores"]
    published = {
        "auc": 0.911385,
        "brier": 0.132565,
        "observed_expected": 1.228075,
        "calibration_intercept": 0.809578,
        "net_benefit": 0.442704,
    }
    assert {name: round(scores[name]["pooled"], 6) for name in published} == published
    # The slope is published to five digits.
    assert round(scores["calibration_slope"]["pooled"], 5) == 0.93382


@pytest.mark.parametrize("calibrate", [None, "sigmoid"])
def test_the_equation_applied_by_hand_gives_the_predictions(calibrate):
    x, signal, _ = simulated(120, 3)
    table = pd.DataFrame({"age": 50 + 9 * x[:, 0], "crp": np.exp(x[:, 1]), "bmi": 1e3 + x[:, 2]})
    table = table.assign(site=np.resize(["a", "b", "c"], 120), age=table.age.mask(table.index % 9 == 0))
    steps = "log(on=crp), robust, impute, onehot(drop=first), zscore"
    pipeline = Pipeline(steps, "ridge", calibrate=calibrate).fit(table, signal > 0)
    printed = pipeline.original_units()
    value = printed.set_index(["parameter", printed.column.fillna("")]).value
    terms = {
        "age": table.age.fillna(value["fill", "age"]),
        "log(crp)": np.log(table.crp),
        "bmi": table.bmi,
        "site=b": table.site == "b",
        "site=c": table.site == "c",
    }
    assert set(value["coefficient"].index) == set(terms)
    by_hand = value["intercept"].item() + sum(value["coefficient", name] * own for name, own in terms.items())
    np.testing.assert_allclose(expit(by_hand), pipeline.predict_proba(table)[:, 1], atol=1e-9)
    np.testing.assert_allclose(value["odds_ratio"], np.exp(value["coefficient"]))


def test_the_stability_index_is_nogueiras():
    x, signal, _ = simulated(60, 30)
    run = foldwise.cv(x, signal > 0, steps="select(k=4)", model="ridge(penalty=1)", repeats=2, permutations=3)
    stability = run.summary["stability"]
    shares = np.array([feature["folds"] for feature in stability["features"]]) / 10
    variance = 10 / 9 * (shares * (1 - shares)).sum() / 30
    assert stability["index"] == pytest.approx(1 - variance / (4 / 30 * (1 - 4 / 30)))
    assert 0 < stability["permuted_index"] < 1
