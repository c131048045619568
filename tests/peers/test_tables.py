"""The steps for everyday tables against their peers, and the warnings about tables that have leaked."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

HMISC = json.loads(Path(__file__).with_name("spline.json").read_text())
HMISC_TIED = json.loads(Path(__file__).with_name("spline_tied.json").read_text())


def levels(rows=300, count=40, seed=0):
    random = np.random.default_rng(seed)
    code = random.zipf(1.3, rows) % count
    number = random.normal(size=count)[code] + random.normal(size=rows)
    table = pd.DataFrame({"code": [f"c{each}" for each in code], "other": random.choice(list("abc"), rows)})
    return table, {
        "number": number,
        "two": number > 0,
        "three": np.array(list("lmh"))[np.digitize(number, [-1, 1])],
    }


@pytest.mark.parametrize("smooth", ["auto", 0, 7.5])
@pytest.mark.parametrize("target", ["number", "two", "three"])
def test_target_encoding_equals_scikit_learn(target, smooth):
    """With five groups, the folds of the cross-fitting are those groups."""
    table, targets = levels()
    y, groups, held_out = targets[target], np.arange(300) % 5, np.arange(300) >= 250
    groups[held_out] = 5
    (fold,) = foldwise.prepare(
        table, y, steps=f"targetencode(smooth={smooth})", groups=groups, holdout=held_out
    )

    def peer(training, rows):
        return TargetEncoder(smooth=smooth).fit(table[training], y[training]).transform(table[rows])

    assert_allclose(fold.held_out, peer(~held_out, held_out), atol=1e-12)
    for group in range(5):
        own = groups == group
        expected = peer(~held_out & ~own, own)
        # With groups, a level that the others lack gets the mean of all rows, unlike in scikit-learn.
        is_seen = table.code[own].isin(table.code[~held_out & ~own])
        overall = TargetEncoder().fit(table[~held_out], y[~held_out]).target_mean_
        expected[~is_seen, : np.size(overall)] = overall
        assert_allclose(fold.training[own[:250]], expected, atol=1e-12)
    pipeline = foldwise.Pipeline(f"targetencode(smooth={smooth})", "none")
    assert_allclose(
        pipeline.fit_transform(table[:250], y[:250], groups=groups[:250]), fold.training, atol=1e-12
    )


def test_in_time_a_training_row_is_encoded_from_earlier_rows_alone():
    table, targets = levels()

    def encoded(y):
        return (
            foldwise.Pipeline("targetencode", "none").fit_transform(table, y, time=np.arange(300)).to_numpy()
        )

    # Swapping late outcomes leaves the overall mean, which the earliest rows get.
    y, swapped = targets["number"], np.r_[targets["number"][:200], targets["number"][:199:-1]]
    assert_allclose(encoded(y)[:250], encoded(swapped)[:250], rtol=1e-12)
    assert not np.allclose(encoded(y)[250:], encoded(swapped)[250:])


@pytest.mark.parametrize("grouped", [False, True])
def test_encoding_a_thousand_levels_against_coin_flips_scores_as_chance(grouped):
    random = np.random.default_rng(1)
    subject = np.arange(4000) // (4 if grouped else 1)
    table = pd.DataFrame({"code": random.integers(1000, size=4000)[subject].astype(str)})
    flips, groups = random.random(4000)[subject] < 0.5, subject if grouped else None
    report = foldwise.leaks(
        table, flips, steps="targetencode", model="logistic(penalty=0.001)", groups=groups
    )
    assert abs(report.honest - 0.5) < 0.04
    assert report.shortcuts[0]["name"] == "cohort:targetencode"
    assert report.shortcuts[0]["score"] > 0.75


@pytest.mark.parametrize("most", [2, 7, 100])
def test_the_rarest_levels_merge_as_in_scikit_learn(most):
    table = levels()[0]
    peer = OneHotEncoder(max_categories=most, sparse_output=False).fit(table)
    ours = foldwise.Pipeline(f"onehot(max_levels={most})").fit_transform(table)
    assert_allclose(ours, peer.transform(table))
    assert ("code=other" in ours) == (most < 100)


def test_ordinal_equals_scikit_learn_and_follows_an_ordered_category(tmp_path):
    table, targets = levels()
    assert_allclose(foldwise.Pipeline("ordinal").fit_transform(table), OrdinalEncoder().fit_transform(table))
    graded = (
        table[["other"]]
        .replace("a", "a, or so")
        .astype(pd.CategoricalDtype(["c", "x", "a, or so", "b"], True))
    )
    assert_allclose(foldwise.Pipeline("ordinal").fit_transform(graded).other, graded.other.cat.codes)
    foldwise.cv(graded, targets["number"], steps="ordinal", repeats=1).save(tmp_path / "run")
    assert foldwise.verify(tmp_path / "run")


@pytest.mark.parametrize("case", HMISC)
def test_splines_equal_hmisc(case):
    rows, knots = map(int, case.split())
    pipeline = foldwise.Pipeline(f"spline(knots={knots})").fit(
        np.exp(np.sin(np.arange(1, rows + 1)))[:, None]
    )
    new = np.array([[-5], [0.5], [1], [1.7], [2.6], [40]])
    assert_allclose(pipeline.transform(new), np.hstack([new, HMISC[case]]), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("case", HMISC_TIED)
def test_knots_among_tied_values_equal_hmisc(case):
    column = np.repeat(HMISC_TIED[case]["values"], HMISC_TIED[case]["counts"])[:, None]
    for count, expected in HMISC_TIED[case]["knots"].items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            learned = foldwise.Pipeline(f"spline(knots={count})").fit(column).parameters_
        assert_allclose(learned.value.to_numpy(float), expected, rtol=1e-12, err_msg=count)
        assert any("no-spline" in str(each.message) for each in caught) == (not expected)


def test_a_spline_takes_its_knots_or_their_number():
    with pytest.raises(foldwise.FoldwiseError, match="give one of them"):
        foldwise.Pipeline("spline(knots=7, at=[1, 2, 3])").fit(np.arange(20.0)[:, None])


def test_dates_equal_pandas():
    times = pd.Series(pd.to_datetime(np.random.default_rng(0).integers(-4e9, 8e9, 2000), unit="s"))
    times[:3] = pd.to_datetime(["2000-02-29", "1900-03-01", "2100-12-31"])
    parts = ["year", "month", "day", "weekday", "hour"]
    expected = [getattr(times.dt, part) for part in parts] + [(times - pd.Timestamp(0)).dt.days]
    pipeline = foldwise.Pipeline(f"dates(parts=[{', '.join(parts)}, days])")
    ours = pipeline.fit_transform(pd.DataFrame({"x": 1.0, "t": times})).drop(columns="x")
    assert (ours.to_numpy() == np.column_stack(expected)).all()


def test_smote_draws_as_imbalanced_learn_does():
    random = np.random.default_rng(0)
    X, y = random.lognormal(size=(3001, 3)), np.arange(3001) % 100 == 0
    (fold,) = foldwise.prepare(X, y, steps="smote", holdout=np.arange(3001) == 3000)
    ours, (theirs, labels) = (
        fold.training[y[fold.training_rows]],
        SMOTE(random_state=0).fit_resample(X[:-1], y[:-1]),
    )
    assert len(ours) == labels.sum() == 2970
    assert min(stats.ks_2samp(ours, theirs[labels]).pvalue) > 0.01


def codes(X, y):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        foldwise.Pipeline("none", "baseline").fit(X, y)
    return {each.message.code for each in caught if isinstance(each.message, foldwise.FoldwiseWarning)}


def clean_table(seed):
    """Correlated, skewed and rounded columns, counts, and a fine code that truly drives the target."""
    random = np.random.default_rng(seed)
    rows, width = random.choice([200, 1000, 4000]), random.choice([3, 6, 20])
    X = random.normal(size=(rows, width)) + random.normal(size=(rows, 1)) * random.choice([0, 1, 5])
    X = np.where(random.random(width) < 0.5, np.exp(X / 2), X).round(random.choice([1, 2, 8]))
    code = random.integers(random.choice([20, 100, 500]), size=rows)
    signal = random.choice([0, 1, 10]) * (code / code.max() - 0.5) + random.normal(size=rows)
    y = signal if seed % 3 == 0 else signal > np.quantile(signal, random.choice([0.5, 0.9]))
    return np.column_stack([X, code, random.poisson(30, rows)]), y


def test_clean_tables_are_seldom_taken_for_leaked_ones():
    assert (
        sum(bool(codes(*clean_table(seed)) & {"already-encoded", "already-resampled"}) for seed in range(200))
        < 4
    )


@pytest.mark.parametrize("sampler", [SMOTE(), SMOTE(sampling_strategy=0.3), ADASYN()])
@pytest.mark.parametrize("digits", [3, 15])
def test_a_resampled_table_is_recognised(sampler, digits):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1000, 8)) * np.logspace(0, 2, 8), random.random(1000) < 0.1
    X, y = sampler.set_params(random_state=0).fit_resample(X, y)
    assert "already-resampled" in codes(X.round(digits), y)


@pytest.mark.parametrize("smooth", ["auto", 0, 20])
@pytest.mark.parametrize("kind", ["number", "two"])
def test_an_encoded_table_is_recognised(kind, smooth):
    random = np.random.default_rng(0)
    code, y = random.integers(300, size=(5000, 1)), random.normal(size=5000)
    y = y > 0.5 if kind == "two" else y
    encoded = TargetEncoder(smooth=smooth).fit(code, y).transform(code)
    assert "already-encoded" in codes(np.exp(3 * encoded).round(6), y)


def test_public_tables_that_have_leaked_are_recognised(public):
    loans = pd.read_csv(public("lending_club/lending_club.csv.gz"), index_col="rownames")
    assert "already-resampled" in codes(
        *SMOTE(random_state=0).fit_resample(loans.select_dtypes("number"), loans.Class)
    )
    staff = pd.read_csv(public("salaries/salaries.csv.gz"))
    text, salary = staff[["division"]], staff.current_annual_salary
    assert "already-encoded" in codes(
        TargetEncoder(target_type="continuous").fit(text, salary).transform(text), salary
    )


@pytest.mark.parametrize(
    ("file", "roles", "least"),
    [
        ("salaries/salaries.csv.gz", {"target": "current_annual_salary"}, 0.89),
        ("bike/bike.csv.gz", {"target": "cnt", "time": "date", "drop": "casual,registered,instant"}, 0.75),
    ],
)
def test_the_advice_of_inspect_serves_boost(public, file, roles, least):
    steps = foldwise.inspect(public(file), model="boost", **roles).steps
    assert (
        foldwise.cv(public(file), steps=steps, model="boost", **roles).summary["scores"]["r2"]["mean"]
        >= least
    )
