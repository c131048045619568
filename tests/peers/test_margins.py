"""svm and centroid, which give decision values, against scikit-learn on the same folds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR
from test_models import CLASSES, NUMBERS

ONCE = ("--repeats", 1, "--folds", 3)
# libsvm keeps its kernel in single precision.
TOLERANCE = 1e-4


def each_fold(run, features, target, peer):
    for number, fold in run.table("predictions.csv").groupby("fold"):
        peer.fit(features.drop(fold.id), target.drop(fold.id))
        yield number, fold, features.loc[fold.id]


@pytest.mark.parametrize("data", CLASSES)
@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("svm(c=0.1)", {"kernel": "linear", "C": 0.1}),
        ("svm(c=20, balance=true)", {"kernel": "linear", "C": 20, "class_weight": "balanced"}),
        ("svm(kernel=rbf, c=3)", {"C": 3}),
        ("svm(kernel=rbf, c=1, gamma=0.2, balance=true)", {"gamma": 0.2, "class_weight": "balanced"}),
    ],
)
def test_svm_classes(cv, data, model, settings):
    run = cv(*CLASSES[data], "--steps", "minmax", "--model", model, *ONCE)
    peer = make_pipeline(MinMaxScaler(), SVC(tol=1e-9, break_ties=True, **settings))
    for _, fold, held_out in each_fold(run, *CLASSES[data], peer):
        assert list(fold.prediction) == list(peer.predict(held_out))
        ours, theirs = fold.filter(regex="^decision").to_numpy(), peer.decision_function(held_out)
        assert_allclose(ours.squeeze(), theirs, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("data", NUMBERS)
@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("svm(c=1)", {"kernel": "linear"}),
        ("svm(c=0.01, epsilon=0)", {"kernel": "linear", "C": 0.01, "epsilon": 0}),
        ("svm(kernel=rbf, c=50, epsilon=2)", {"C": 50, "epsilon": 2}),
    ],
)
def test_svm_numbers(cv, data, model, settings):
    features, target = NUMBERS[data]
    run = cv(features, target, "--steps", "zscore(ddof=0)", "--model", model, *ONCE)
    peer = make_pipeline(StandardScaler(), SVR(tol=1e-9, **settings))
    for _, fold, held_out in each_fold(run, features, target, peer):
        assert_allclose(fold.prediction, peer.predict(held_out), rtol=0, atol=TOLERANCE * target.std())


def test_a_tuned_c_lies_on_the_path_of_its_own_training_rows(cv):
    features, target = NUMBERS["tall"]
    run = cv(features, target, "--steps", "minmax", "--model", "svm", *ONCE)
    learned = run.parameters().set_index(["parameter", "fold"]).value
    for number, fold in run.table("predictions.csv").groupby("fold"):
        variance = MinMaxScaler().fit_transform(features.drop(fold.id)).var(axis=0).sum()
        path = np.logspace(-0.5, 2.5, 7) * target.drop(fold.id).std(ddof=0) / variance
        assert learned["c"][number] == pytest.approx(path[int(learned["place"][number]) - 1])


@pytest.mark.parametrize("data", CLASSES)
@pytest.mark.parametrize("shrink", [0, 0.4])
def test_centroid(cv, data, shrink):
    run = cv(*CLASSES[data], "--steps", "minmax", "--model", f"centroid(shrink={shrink})", *ONCE)
    peer = make_pipeline(MinMaxScaler(), NearestCentroid(shrink_threshold=shrink or None))
    parameters = run.parameters().query("step == 'centroid'").dropna(subset="column")
    for number, fold, held_out in each_fold(run, *CLASSES[data], peer):
        assert list(fold.prediction) == list(peer.predict(held_out))
        learned = parameters[parameters.fold == number].pivot(
            index="parameter", columns="column", values="value"
        )
        learned = learned[held_out.columns]
        assert_allclose(learned.drop("mean") + learned.loc["mean"], peer[-1].centroids_, rtol=0, atol=1e-12)
