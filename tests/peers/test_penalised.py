"""lasso, elasticnet, `free=` and `balance=`, against scikit-learn and the conditions for an optimum."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge, lasso_path
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight
from test_models import CLASSES, NUMBERS, assert_agrees

SCALED = ("--steps", "zscore(ddof=0)", "--repeats", 1, "--folds", 3)


def very_wide(classes):
    """Enough correlated columns that most are screened out, and that screening has to think again."""
    random = np.random.default_rng(2)
    features = pd.DataFrame(random.normal(size=(90, 4000)) + random.normal(size=(90, 1))).add_prefix("g")
    signal = features.iloc[:, :6].sum(axis=1) - features.iloc[:, 6:12].sum(axis=1) + random.normal(size=90)
    return features, pd.qcut(signal, classes, labels=False).map("c{}".format) if classes else signal


def unbalanced(data):
    features, target = data
    kept = (target != "c0") | (np.arange(len(target)) % 2 == 0)
    return features[kept].reset_index(drop=True), target[kept].reset_index(drop=True)


def each_fold(run, features, target):
    """Each fold's scaled training rows, their outcomes, and the model's parameters."""
    parameters = run.parameters().query("step != 'zscore'")
    for number, fold in run.table("predictions.csv").groupby("fold"):
        rows = features.drop(fold.id)
        yield (
            (rows - rows.mean()) / rows.std(ddof=0),
            target.drop(fold.id),
            parameters[parameters.fold == number],
        )


@pytest.mark.parametrize("data", NUMBERS.values(), ids=NUMBERS)
@pytest.mark.parametrize(
    ("model", "penalty", "l1"),
    [
        ("lasso(penalty=0.3)", 0.3, 1),
        ("lasso(penalty=0.03)", 0.03, 1),
        ("elasticnet(penalty=0.5, l1=0.2)", 0.5, 0.2),
    ],
)
def test_numbers(cv, data, model, penalty, l1):
    peer = ElasticNet(alpha=penalty, l1_ratio=l1, tol=1e-13, max_iter=1_000_000)
    assert_agrees(
        cv(*data, *SCALED, "--model", model), *data, lambda _: make_pipeline(StandardScaler(), peer)
    )


@pytest.mark.parametrize("data", ["two", "three"])
@pytest.mark.parametrize(
    ("model", "l1", "weights"),
    [
        ("lasso(penalty=0.05)", 1, None),
        ("lasso(penalty=0.05, balance=true)", 1, "balanced"),
        ("elasticnet(penalty=0.05, balance=true)", 0.5, "balanced"),
        ("ridge(penalty=0.05, balance=true)", 0, "balanced"),
    ],
)
def test_classes(cv, data, model, l1, weights):
    def peer(rows):
        settings = {
            "solver": "saga" if l1 else "newton-cg",
            "tol": 1e-10,
            "max_iter": 100_000,
            "random_state": 0,
        }
        fit = LogisticRegression(C=1 / (rows * 0.05), l1_ratio=l1, class_weight=weights, **settings)
        return make_pipeline(StandardScaler(), fit)

    data = unbalanced(CLASSES[data])
    assert_agrees(cv(*data, *SCALED, "--model", model), *data, peer)


@pytest.mark.parametrize("data", [*NUMBERS.values(), CLASSES["two"], CLASSES["wide four"]])
def test_a_free_column_is_one_so_large_that_ridge_hardly_penalises_it(cv, data):
    features, target = data
    stretch = np.where(np.arange(features.shape[1]) == 7, 1e5, 1)

    def peer(rows):
        fit = (
            Ridge(alpha=0.5 * rows, solver="svd")
            if pd.api.types.is_numeric_dtype(target)
            else LogisticRegression(C=2 / rows, solver="newton-cg", tol=1e-9, max_iter=10_000)
        )
        return make_pipeline(StandardScaler(), FunctionTransformer(lambda x: x * stretch), fit)

    run = cv(*data, *SCALED, "--model", f'ridge(penalty=0.5, free=["{features.columns[7]}"])')
    assert_agrees(run, *data, peer)


@pytest.mark.parametrize(
    "data",
    [NUMBERS["tall"], CLASSES["two"], CLASSES["three"], very_wide(0), very_wide(2), very_wide(4)],
    ids=["tall", "two", "three", "wide", "wide two", "wide four"],
)
@pytest.mark.parametrize(("model", "l1"), [("lasso(", 1), ("elasticnet(l1=0.3, ", 0.3)])
def test_the_fit_is_the_optimum(cv, data, model, l1):
    """scikit-learn has no free columns, so the Karush-Kuhn-Tucker conditions are checked directly."""
    (features, target), penalty = data, 0.004
    is_free = features.columns.isin(features.columns[[1, 8]])
    is_numeric = pd.api.types.is_numeric_dtype(target)
    free = ", ".join(f'"{name}"' for name in features.columns[is_free])
    run = cv(*data, *SCALED, "--model", f"{model}penalty={penalty}, free=[{free}], balance={not is_numeric})")
    assert "not-converged" not in [warning["code"] for warning in run.summary["warnings"]]
    for x, y, learned in each_fold(run, features, target):
        slopes = learned[learned.parameter.str.startswith("coefficient")]
        slopes = slopes.pivot(index="column", columns="parameter", values="value").loc[x.columns].to_numpy()
        scores = (
            x.to_numpy() @ slopes + learned[learned.parameter.str.startswith("intercept")].value.to_numpy()
        )
        if is_numeric:
            errors = y.to_numpy()[:, None] - scores
        else:
            chances = expit(scores) if y.nunique() == 2 else softmax(scores, axis=1)
            errors = pd.get_dummies(y).to_numpy(float)[:, -scores.shape[1] :] - chances
            errors *= compute_sample_weight("balanced", y)[:, None]
        penalties = np.where(is_free, 0, penalty)[:, None]
        pulls = x.to_numpy().T @ errors / len(y) - penalties * (1 - l1) * slopes
        assert_allclose(errors.mean(axis=0), 0, atol=1e-11)
        assert_allclose((pulls - penalties * l1 * np.sign(slopes))[slopes != 0], 0, atol=1e-11)
        assert (np.abs(pulls) <= penalties * l1 + 1e-11).all()


def test_a_text_column_is_freed_with_all_its_levels(cv):
    features, target = NUMBERS["tall"]
    features = features.assign(site=np.random.default_rng(0).choice(list("abc"), len(target)))
    run = cv(features, target, "--model", "lasso(penalty=1e6, free=[site])", "--repeats", 1)
    for _, fold in run.table("predictions.csv").groupby("fold"):
        means = target.drop(fold.id).groupby(features.site).mean()
        assert_allclose(fold.prediction, means[features.site[fold.id]])


@pytest.mark.parametrize(("data", "ratio"), [(NUMBERS["tall"], 1e-4), (NUMBERS["wide"], 1e-2)])
def test_the_path_starts_where_the_first_coefficient_enters(cv, data, ratio):
    for x, y, learned in each_fold(cv(*data, *SCALED, "--model", "lasso"), *data):
        values = learned.set_index("parameter").value
        penalties, slopes, _ = lasso_path(
            x, y - y.mean(), eps=ratio, alphas=100, tol=1e-10, max_iter=1_000_000
        )
        place = int(values["place"]) - 1
        assert values["penalty"] == pytest.approx(penalties[place])
        assert_allclose(values["coefficient"], slopes[:, place], atol=1e-5)


def test_balanced_neighbours_vote_with_their_class_weights(cv):
    features, target = unbalanced(CLASSES["three"])
    run = cv(features, target, "--steps", "none", "--model", "knn(k=9, balance=true)", "--repeats", 1)
    for _, fold in run.table("predictions.csv").groupby("fold"):
        y, search = target.drop(fold.id), NearestNeighbors(n_neighbors=9).fit(features.drop(fold.id))
        ballots = pd.get_dummies(y).to_numpy() * compute_sample_weight("balanced", y)[:, None]
        votes = ballots[search.kneighbors(features.loc[fold.id], return_distance=False)].sum(axis=1)
        assert_allclose(fold.filter(regex="^p_"), votes / votes.sum(axis=1, keepdims=True))
