"""On the same folds, predictions agree with scikit-learn's Pipeline to 1e-6."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler


def wide(classes):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.lognormal(size=(45, 300))).add_prefix("g")
    signal = features.iloc[:, :5].sum(axis=1)
    return features, pd.qcut(signal, classes, labels=False).map("c{}".format) if classes else signal


def bundled(load, as_classes):
    features, target = load(return_X_y=True, as_frame=True)
    return features, target.map("c{}".format) if as_classes else target


CLASSES = {
    "two": bundled(datasets.load_breast_cancer, True),
    "three": bundled(datasets.load_wine, True),
    "wide two": wide(2),
    "wide four": wide(4),
}
NUMBERS = {"tall": bundled(datasets.load_diabetes, False), "wide": wide(0)}


def logistic(penalty, rows):
    return LogisticRegression(C=1 / (rows * penalty), solver="newton-cg", tol=1e-11, max_iter=10_000)


def predict(peer, features, target, training, held_out):
    peer.fit(features.loc[training], target.loc[training])
    return getattr(peer, "predict_proba", peer.predict)(features.loc[held_out])


def assert_agrees(run, features, target, peer_for_rows):
    for _, fold in run.table("predictions.csv").groupby(["repeat", "fold"]):
        training = features.index.difference(fold.id)
        peer = peer_for_rows(len(training))
        theirs = predict(peer, features, target, training, fold.id)
        if theirs.ndim == 2:
            assert_allclose(fold.filter(regex="^p_"), theirs, rtol=0, atol=1e-6)
            assert list(fold.prediction) == list(peer.predict(features.loc[fold.id]))
        else:
            assert_allclose(fold.prediction, theirs, rtol=0, atol=1e-6)


@pytest.mark.parametrize("data", CLASSES)
@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("ridge(penalty=0.1)", lambda rows: logistic(0.1, rows)),
        ("logistic(penalty=1/2000)", lambda rows: logistic(1 / 2000, rows)),
        ("knn(k=4)", lambda _: KNeighborsClassifier(4)),
        (
            "knn(weights=distance, distance=manhattan)",
            lambda _: KNeighborsClassifier(weights="distance", p=1),
        ),
        (
            "knn(weights=distance, distance=cosine)",
            lambda _: KNeighborsClassifier(weights="distance", metric="cosine"),
        ),
        ("baseline", lambda _: DummyClassifier()),
    ],
)
def test_classes(cv, data, model, peer):
    run = cv(*CLASSES[data], "--steps", "zscore(ddof=0)", "--model", model, "--repeats", 1)
    assert_agrees(run, *CLASSES[data], lambda rows: make_pipeline(StandardScaler(), peer(rows)))


@pytest.mark.parametrize("data", NUMBERS)
@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("ridge(penalty=0.03)", lambda rows: Ridge(alpha=0.03 * rows)),
        ("linear", lambda _: LinearRegression()),
        ("linear(intercept=false)", lambda _: LinearRegression(fit_intercept=False)),
        ("knn(k=3)", lambda _: KNeighborsRegressor(3)),
        ("knn(weights=distance)", lambda _: KNeighborsRegressor(weights="distance")),
        ("baseline", lambda _: DummyRegressor()),
    ],
)
@pytest.mark.parametrize(
    ("step", "scaler"), [("minmax", MinMaxScaler), ("robust", RobustScaler), ("maxabs", MaxAbsScaler)]
)
def test_numbers(cv, data, model, peer, step, scaler):
    run = cv(*NUMBERS[data], "--steps", step, "--model", model, "--repeats", 1)
    assert_agrees(run, *NUMBERS[data], lambda rows: make_pipeline(scaler(), peer(rows)))


@pytest.mark.parametrize(
    ("model", "peer"), [("ridge(penalty=0.01)", Ridge(alpha=0.01 * 320)), ("linear", LinearRegression())]
)
def test_text_and_missing_values(cv, model, peer):
    random = np.random.default_rng(1)
    features, target = (part.head(400) for part in NUMBERS["tall"])
    features = features.mask(random.random(features.shape) < 0.1)
    features["site"] = ["only here", *random.choice(list("abcd"), 399)]
    numbers, text = make_column_selector(dtype_include="number"), ["site"]
    encode = make_column_transformer(
        (SimpleImputer(strategy="median"), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text),
    )
    run = cv(features, target, "--steps", "impute, onehot, zscore(ddof=0)", "--model", model, "--repeats", 1)
    assert_agrees(run, features, target, lambda _: make_pipeline(encode, StandardScaler(), peer))


@pytest.mark.parametrize("data", [NUMBERS["tall"], NUMBERS["wide"], CLASSES["wide two"]])
def test_tuning_refits_the_scaler_and_the_path_in_each_inner_fold(cv, data):
    features, target = data
    is_numeric = pd.api.types.is_numeric_dtype(target)

    def predict_at(place, training, held_out):
        penalty = (
            10
            * MinMaxScaler().fit_transform(features.loc[training]).var(axis=0, ddof=1).sum()
            / 10 ** (place / 2)
        )
        model = Ridge(alpha=penalty * len(training)) if is_numeric else logistic(penalty, len(training))
        return predict(make_pipeline(MinMaxScaler(), model), features, target, training, held_out)

    def loss(place, training, held_out):
        predicted = predict_at(place, training.difference(held_out), held_out)
        return (root_mean_squared_error if is_numeric else log_loss)(target.loc[held_out], predicted)

    run = cv(features, target, "--steps", "minmax", "--folds", 2, "--inner-folds", 3, "--repeats", 1)
    inner_folds, parameters = (
        run.table("inner-folds.csv"),
        run.parameters().set_index(["parameter", "fold"]).value,
    )
    for number, fold in run.table("predictions.csv").groupby("fold"):
        training, inner = (
            features.index.difference(fold.id),
            inner_folds[inner_folds.fold == number].groupby("inner").id,
        )
        losses = [np.mean([loss(place, training, ids) for _, ids in inner]) for place in range(17)]
        assert parameters["place"][number] == np.argmin(losses) + 1
        assert parameters["inner_rmse" if is_numeric else "inner_log_loss"][number] == pytest.approx(
            min(losses)
        )
        ours = fold.prediction if is_numeric else fold.filter(regex="^p_")
        assert_allclose(ours, predict_at(np.argmin(losses), training, fold.id), rtol=0, atol=1e-6)


def test_other_tools_read_the_parameters(cv):
    run = cv(*CLASSES["three"], "--repeats", 1)
    stored, printed = pd.read_parquet(run.folder / "parameters.parquet"), run.parameters()
    assert list(stored.columns) == list(printed.columns)
    assert list(stored.value) == list(printed.value)
