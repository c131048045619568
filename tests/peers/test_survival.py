"""Survival against scikit-survival, run live, and R's survival and glmnet, as survival.R recorded them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sksurv import metrics
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

HERE = Path(__file__).resolve().parent
R = json.loads((HERE / "survival.json").read_text())
EXAMPLE = pd.read_csv(HERE.parents[1] / "examples" / "simulated_survival.csv", index_col="id")
# As survival.R has it.
COHORT = EXAMPLE.assign(
    years=np.ceil(2 * EXAMPLE.years) / 2, fold=np.arange(240) % 4 + 1, w=np.tile([1, 2.5, 0.5, 4, 1], 48)
)
TRAINING, HELD_OUT = COHORT[COHORT.fold != 1], COHORT[COHORT.fold == 1]
GENES = list(COHORT.filter(like="gene"))
FEW = ["age", "gene01", "gene02", "gene03"]


def outcome(rows):
    return Surv.from_arrays(rows.died == 1, rows.years)


def listed(pipeline, name):
    return pipeline.parameters_.query("parameter == @name").value.to_numpy()


def first_fold(table):
    return table[table.fold == 1]


@pytest.mark.parametrize("case", ["efron", "breslow", "weighted"])
def test_an_unpenalised_model_and_its_scores_are_those_of_coxph(case):
    expected, ties = R[case], "breslow" if case == "breslow" else "efron"
    weights = [rows.w if case == "weighted" else None for rows in (COHORT, TRAINING, HELD_OUT)]
    options = {"steps": "zscore", "model": f"cox(penalty=0, ties={ties})", "horizon": [5, 2.25]}
    run = foldwise.cv(COHORT[FEW], outcome(COHORT), folds=COHORT.fold, weights=weights[0], **options)
    for column in ("risk", "survival_5", "survival_2.25"):
        assert_allclose(first_fold(run.predictions)[column], expected[column], atol=1e-8)
    for name in ("c_index", "observed_expected"):
        assert_allclose(first_fold(run.scores)[name], expected[name], atol=1e-8)

    pipeline = foldwise.Pipeline(**options).fit(TRAINING[FEW], outcome(TRAINING), weights=weights[1])
    equation = pipeline.original_units().set_index("parameter").value
    assert_allclose(equation["coefficient"], expected["coefficients"], atol=1e-8)
    assert_allclose(equation["hazard_ratio"], np.exp(expected["coefficients"]), atol=1e-8)
    risks = HELD_OUT[FEW].to_numpy() @ equation["coefficient"].to_numpy() - equation["center"]
    assert_allclose(equation["baseline_survival:5"] ** np.exp(risks), expected["survival_5"], atol=1e-8)

    report = pipeline.validate(HELD_OUT[FEW], outcome(HELD_OUT), weights=weights[2])
    slope, ratio = report.scores["calibration_slope"], report.scores["observed_expected"]
    assert_allclose(report.scores["uno_c"]["mean"], expected["uno_c"], atol=1e-8)
    assert_allclose([slope["mean"], slope["low"], slope["high"]], expected["calibration_slope"], atol=1e-7)
    error = np.log(ratio["high"] / ratio["mean"]) / norm.ppf(0.975)
    assert_allclose(error, expected["observed_relative_error"], atol=1e-8)
    if case != "weighted":
        assert_allclose(report.risk_groups["log_rank"], expected["log_rank"], atol=1e-8)


@pytest.mark.parametrize(
    ("case", "model"),
    [
        ("lasso_efron", "lasso(penalty=0.02)"),
        ("lasso_breslow", "lasso(penalty=0.02, ties=breslow)"),
        ("lasso_weighted", "lasso(penalty=0.02, ties=breslow)"),
        ("elasticnet", "elasticnet(penalty=0.02)"),
        # glmnet rescales its penalty factors to sum to the number of columns.
        ("lasso_free", "lasso(penalty=0.8/38, free=[gene39, gene40])"),
    ],
)
def test_the_lasso_is_glmnets(case, model):
    weights = TRAINING.w if case == "lasso_weighted" else None
    pipeline = foldwise.Pipeline("none", model).fit(TRAINING[GENES], outcome(TRAINING), weights=weights)
    assert_allclose(listed(pipeline, "coefficient"), R[case], atol=1e-6)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_tuning_goes_by_cv_glmnets_deviance(ties):
    model = f"lasso(penalty=0.2|0.1|0.05|0.02, ties={ties})"
    run = foldwise.cv(
        COHORT[GENES], outcome(COHORT), steps="none", model=model, folds=COHORT.fold, inner_folds="outer"
    )
    assert run.summary["tuning"]["metric"] == "deviance"
    assert_allclose(first_fold(run.candidates).score, R[f"deviance_{ties}"], atol=1e-6)


def test_select_ranks_by_the_score_test_of_the_rows_that_have_a_value():
    def scores(features, rows):
        return listed(foldwise.Pipeline("select(k=3)", "none").fit(features, outcome(rows)), "score")

    assert_allclose(scores(TRAINING[GENES], TRAINING), R["score_tests"], atol=1e-8)
    assert_allclose(scores(COHORT[GENES].where(COHORT.fold != 1), COHORT), R["score_tests"], atol=1e-8)


def test_the_baseline_is_the_kaplan_meier_curve():
    pipeline = foldwise.Pipeline("none", "baseline").fit(TRAINING[FEW], outcome(TRAINING))
    assert_allclose(pipeline.predict_survival(HELD_OUT[FEW], [5, 2.25]), [R["kaplan_meier"]] * 60, atol=1e-10)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("rows", [30, 240])
@pytest.mark.parametrize("free", [0, 2])
def test_ridge_is_scikit_survivals_on_wide_and_tall_tables(ties, rows, free):
    X, y = COHORT[GENES][:rows] - 8, outcome(COHORT[:rows])
    alphas = rows * 0.3 * (np.arange(40) >= free)
    peer = CoxPHSurvivalAnalysis(alpha=alphas, ties=ties, tol=1e-14).fit(X, y)
    model = f"ridge(penalty=0.3, ties={ties}{', free=[gene01, gene02]' if free else ''})"
    pipeline = foldwise.Pipeline("none", model).fit(X, y)
    assert_allclose(listed(pipeline, "coefficient"), peer.coef_, atol=1e-6)
    assert_allclose(pipeline.predict(X), peer.predict(X) - peer.predict(X).mean(), atol=1e-6)
    # scikit-survival's baseline hazard is always Breslow's.
    if ties == "breslow":
        times = [y["time"].min(), 4.25]
        curves = [curve(times) for curve in peer.predict_survival_function(X)]
        assert_allclose(pipeline.predict_survival(X, times), curves, atol=1e-6)


def test_scores_at_a_horizon_are_scikit_survivals_with_each_folds_own_censoring():
    # Events stay tied with each other, and none ties with a censoring or a step of the integral.
    cohort = COHORT.assign(years=COHORT.years + 0.013 + 0.1 * (1 - COHORT.died))
    options = {"steps": "zscore", "model": "cox(penalty=0.05)", "horizon": 5}
    run = foldwise.cv(cohort[FEW], outcome(cohort), folds=cohort.fold, **options)
    for fold, ours in run.scores.set_index("fold").iterrows():
        training, held_out = cohort[cohort.fold != fold], cohort[cohort.fold == fold]
        pipeline = foldwise.Pipeline(**options).fit(training[FEW], outcome(training))
        # The peer refuses held-out times past the training rows', which no score at the horizon needs.
        both = outcome(training), outcome(held_out.assign(years=held_out.years.clip(upper=9)))
        risks, times = pipeline.predict(held_out[FEW]), np.linspace(0, 5, 51)[1:]
        seen = times[times >= held_out.years.min()]
        brier = metrics.brier_score(*both, pipeline.predict_survival(held_out[FEW], seen), seen)[1]
        # Before the first held-out time, every row is at risk and none has been censored.
        early = (1 - pipeline.predict_survival(held_out[FEW], times[: -len(seen)])) ** 2
        theirs = {
            "c_index": metrics.concordance_index_censored(held_out.died == 1, held_out.years, risks)[0],
            "uno_c": metrics.concordance_index_ipcw(*both, risks, tau=5)[0],
            "auc": metrics.cumulative_dynamic_auc(*both, risks, 5)[1],
            "brier": brier[-1],
            "integrated_brier": np.trapezoid([0, *early.mean(axis=0), *brier], [0, *times]) / 5,
        }
        assert_allclose(ours[list(theirs)], list(theirs.values()), atol=1e-9)


def test_the_forest_predicts_as_well_as_scikit_survivals():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 6))
    death = random.exponential(size=1500) / np.exp(X[:, 0] * (X[:, 1] > 0) + np.abs(X[:, 2]) - 1)
    last_seen = random.uniform(0, 4, 1500)
    y = Surv.from_arrays(death < last_seen, np.minimum(death, last_seen))
    ours = foldwise.Pipeline("none", "forest(trees=100)", horizon=1).fit(X[:500], y[:500])
    peer = RandomSurvivalForest(100, random_state=0).fit(X[:500], y[:500])
    assert ours.score(X[500:], y[500:]) > peer.score(X[500:], y[500:]) - 0.01 > 0.62
    truth = np.exp(-np.exp(X[500:, 0] * (X[500:, 1] > 0) + np.abs(X[500:, 2]) - 1))
    theirs = np.array([curve(1) for curve in peer.predict_survival_function(X[500:])])
    assert np.abs(ours.predict_survival(X[500:])[:, 0] - truth).mean() < 1.1 * np.abs(theirs - truth).mean()


def test_the_published_rotterdam_model_and_its_validation(public):
    rotterdam, gbsg = (pd.read_csv(public(f"rotterdam_gbsg/{name}.csv")) for name in ("rotterdam", "gbsg"))
    pipeline = foldwise.Pipeline("none", "cox(penalty=0)", horizon=4.99).fit(
        rotterdam, "years", event="event"
    )
    coefficients = [0.3418423, 0.5735549, 0.3039651, -0.8111669, 0.3617101]
    assert_allclose(listed(pipeline, "coefficient"), coefficients, atol=1e-7)
    assert_allclose(pipeline.predict_survival(gbsg)[:3, 0], [0.6876825, 0.2667276, 0.3995700], atol=1e-7)
    scores = {name: score["mean"] for name, score in pipeline.validate(gbsg, "years").scores.items()}
    assert_allclose([scores["c_index"], scores["uno_c"]], [0.6524008, 0.6353713], atol=1e-7)
    assert_allclose(scores["calibration_slope"], 1.056204, atol=1e-6)
    assert (round(scores["auc"], 2), round(scores["brier"], 2)) == (0.68, 0.22)
