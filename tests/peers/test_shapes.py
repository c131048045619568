"""The linear models on the shapes of table that have methods of their own, against plain answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

import foldwise

ROWS = 500


def many_levels(classes):
    """Two nested text columns, whose indicators are stored as codes, and a number."""
    random = np.random.default_rng(0)
    site = random.integers(150, size=ROWS)
    features = pd.DataFrame({"age": random.normal(size=ROWS), "site": site, "region": site // 6})
    signal = features.age + np.sin(site) + random.normal(size=ROWS)
    target = pd.qcut(signal, classes, labels=False).map("c{}".format) if classes else signal
    return features.assign(
        site=features.site.map("s{}".format), region=features.region.map("r{}".format)
    ), target


def scaled(features):
    dense = pd.get_dummies(features).astype(float)
    return (dense - dense.mean()) / dense.std()


def predicted(model, features, classes):
    return model.predict_proba(features) if classes else model.predict(features)


@pytest.mark.parametrize(
    ("classes", "model", "peer"),
    [
        (0, "ridge(penalty=0.001)", Ridge(0.001 * ROWS, solver="svd")),
        (0, "lasso(penalty=0.02)", Lasso(0.02, tol=1e-13, max_iter=1_000_000)),
        (
            2,
            "ridge(penalty=0.001)",
            LogisticRegression(C=1 / (0.001 * ROWS), solver="newton-cholesky", tol=1e-13),
        ),
        (
            4,
            "ridge(penalty=0.01)",
            LogisticRegression(C=1 / (0.01 * ROWS), solver="newton-cholesky", tol=1e-13),
        ),
    ],
)
def test_codes_give_the_fit_of_the_dense_indicators(classes, model, peer):
    features, target = many_levels(classes)
    ours = foldwise.Pipeline("onehot, zscore", model, checks=False).fit(features, target)
    theirs = peer.fit(scaled(features), target)
    assert_allclose(
        predicted(ours, features, classes), predicted(theirs, scaled(features), classes), atol=1e-8
    )


def warned(features, target, model):
    """The warnings of a fit on the rows as they are. A copy of them is held out."""
    twice = pd.concat([features, features], ignore_index=True), np.tile(target, 2)
    folds = np.repeat([1, 2], len(target))
    run = foldwise.cv(*twice, model=model, folds=folds, checks=False)
    return {warning["code"] for warning in run.summary["warnings"]}


def is_separable(x, y):
    """Whether some direction lowers no row's likelihood and raises one's, by a linear program."""
    design, classes = np.c_[np.ones(len(y)), x], np.eye(y.max() + 1)
    gains = np.array(
        [np.kron(classes[own] - other, row) for row, own in zip(design, y, strict=True) for other in classes]
    )
    return -linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1)).fun > 1e-6


@pytest.mark.filterwarnings("ignore")
def test_a_fit_with_no_penalty_warns_just_when_it_has_no_optimum():
    found = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        x = random.normal(size=(random.choice([15, 30, 80]), random.choice([1, 2])))
        y = pd.qcut(
            x.sum(axis=1) + random.choice([0.1, 0.3, 1]) * random.normal(size=len(x)), 2 + seed % 4, False
        )
        warnings = warned(pd.DataFrame(x), [f"c{own}" for own in y], "ridge(penalty=0)")
        found.append(is_separable(x, y))
        assert ("not-converged" in warnings) == found[-1], seed
    assert 10 < sum(found) < 50


@pytest.mark.filterwarnings("ignore")
def test_a_vanishing_penalty_on_codes_is_no_overflow():
    assert "not-converged" in warned(*many_levels(2), "ridge(penalty=1e-18)")


@pytest.mark.filterwarnings("ignore")
def test_a_perfect_numeric_fit_is_no_separation():
    features, _ = many_levels(0)
    assert "not-converged" not in warned(features, features.age, "ridge(penalty=0.1, free=[age])")


@pytest.mark.parametrize("gap", [1, 1e-5])
def test_the_tall_lasso_keeps_its_digits_however_near_two_columns_are(cv, gap):
    random = np.random.default_rng(1)
    x = random.normal(size=(600, 4))
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    y = (x[:, 1] - x[:, 0]) / gap + random.normal(size=600)
    options = ["--steps", "zscore", "--model", "lasso(penalty=0)", "--repeats", 1, "--folds", 3]
    design = np.c_[np.ones(600), x]
    for _, fold in cv(pd.DataFrame(x).add_prefix("x"), y, *options).table("predictions.csv").groupby("fold"):
        rows = np.setdiff1d(np.arange(600), fold.id)
        assert_allclose(
            fold.iloc[:, -1], design[fold.id] @ np.linalg.lstsq(design[rows], y[rows])[0], atol=1e-7
        )
