"""Every score, and the interval, recomputed from predictions.csv."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import datasets, metrics

# test_decisions.py checks these.
OF_RISKS = {"net_benefit", "calibration_slope", "calibration_intercept", "observed_expected"}
OPTIONS = ("--model", "knn(k=7)", "--repeats", 2, "--folds", 4)


def against_the_rest(truth, called, probability):
    return {
        "auc": metrics.roc_auc_score(truth, probability),
        "average_precision": metrics.average_precision_score(truth, probability),
        "f1": metrics.f1_score(truth, called),
        "mcc": metrics.matthews_corrcoef(truth, called),
        "sensitivity": metrics.recall_score(truth, called),
        "specificity": metrics.recall_score(~truth, ~called),
        "precision": metrics.precision_score(truth, called),
        "npv": metrics.precision_score(~truth, ~called),
        "brier": metrics.brier_score_loss(truth, probability),
    }


def class_scores(rows, positives):
    each = [
        against_the_rest(rows.truth == name, rows.prediction == name, rows[f"p_{name}"]) for name in positives
    ]
    chance_of_truth = np.array([row[f"p_{row.truth}"] for _, row in rows.iterrows()])
    return {name: np.mean([scores[name] for scores in each]) for name in each[0]} | {
        "accuracy": metrics.accuracy_score(rows.truth, rows.prediction),
        "balanced_accuracy": metrics.balanced_accuracy_score(rows.truth, rows.prediction),
        "log_loss": -np.log(chance_of_truth.clip(1e-15, 1 - 1e-15)).mean(),
    }


def number_scores(rows):
    return {
        "rmse": metrics.root_mean_squared_error(rows.truth, rows.prediction),
        "mae": metrics.mean_absolute_error(rows.truth, rows.prediction),
        "r2": metrics.r2_score(rows.truth, rows.prediction),
        "spearman": stats.spearmanr(rows.truth, rows.prediction).statistic,
    }


def assert_scores(run, score):
    predictions = run.table("predictions.csv")
    for key, by in [("mean", ["repeat", "fold"]), ("pooled", "repeat")]:
        parts = [score(rows) for _, rows in predictions.groupby(by)]
        expected = {name: np.mean([part[name] for part in parts]) for name in parts[0]}
        ours = {name: values[key] for name, values in run.summary["scores"].items() if name not in OF_RISKS}
        assert ours == pytest.approx(expected, rel=1e-10)


def corrected_t(run, score):
    scores = [score(rows) for _, rows in run.table("predictions.csv").groupby(["repeat", "fold"])]
    return stats.t.interval(0.95, 3, np.mean(scores), np.sqrt(np.var(scores, ddof=1) * (1 / 8 + 1 / 3)))


def weak(load):
    """Two features only, so that no score is perfect."""
    features, target = load(return_X_y=True, as_frame=True)
    return features.iloc[:, 1:3], target.map("c{}".format)


@pytest.mark.parametrize("positive", ["c0", "c1"])
def test_two_classes(cv, positive):
    run = cv(*weak(datasets.load_breast_cancer), *OPTIONS, "--positive", positive)
    assert_scores(run, lambda rows: class_scores(rows, [positive]))


def test_many_classes_are_macro_averaged(cv):
    assert_scores(
        cv(*weak(datasets.load_wine), *OPTIONS), lambda rows: class_scores(rows, ["c0", "c1", "c2"])
    )


def test_numbers_with_their_interval_and_baseline(cv):
    data = datasets.load_diabetes(return_X_y=True, as_frame=True)
    run = cv(*data, *OPTIONS)
    assert_scores(run, number_scores)
    rmse = run.summary["scores"]["rmse"]
    assert (rmse["low"], rmse["high"]) == pytest.approx(
        corrected_t(run, lambda rows: number_scores(rows)["rmse"])
    )
    assert (
        rmse["baseline"] == cv(*data, "--model", "baseline", *OPTIONS[2:]).summary["scores"]["rmse"]["mean"]
    )


def test_the_auc_interval_spans_the_corrected_t_and_newcombes(cv):
    run = cv(*weak(datasets.load_breast_cancer), *OPTIONS)
    auc, (m, n) = run.summary["scores"]["auc"], (212, 357)

    def excess(a):
        variance = a * (1 - a) * (1 + ((m + n) / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (m * n)
        return abs(a - auc["mean"]) - stats.norm.ppf(0.975) * np.sqrt(variance)

    low, high = corrected_t(run, lambda rows: metrics.roc_auc_score(rows.truth, rows.p_c1))
    assert auc["low"] == pytest.approx(min(low, optimize.brentq(excess, 0, auc["mean"])))
    assert auc["high"] == pytest.approx(max(high, optimize.brentq(excess, auc["mean"], 1)))


def test_leave_one_out_has_a_bootstrap_interval(cv):
    run = cv(*datasets.load_diabetes(return_X_y=True, as_frame=True), "--model", "linear", "--folds", "loo")
    rows, mae = run.table("predictions.csv"), run.summary["scores"]["mae"]
    errors = (rows.truth - rows.prediction).abs().to_numpy()
    theirs = stats.bootstrap([errors], np.mean, method="percentile", rng=0).confidence_interval
    assert (mae["low"], mae["high"]) == pytest.approx(theirs, rel=0.01)
