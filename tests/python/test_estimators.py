"""Ways in which another library's estimator could carry held-out rows into a fold."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore")
X, Y = np.random.default_rng(0).normal(size=(30, 8)), np.arange(30) % 2


@pytest.mark.parametrize("wrap", [lambda frozen: frozen, make_pipeline])
def test_an_estimator_that_keeps_its_fit_is_refused(wrap):
    with pytest.raises(foldwise.FoldwiseError, match="keeps its fit"):
        foldwise.cv(X, Y, model=wrap(FrozenEstimator(SVC().fit(X, Y))))


def test_an_unseeded_estimator_follows_the_seed_of_the_run():
    def chances(**settings):
        model = make_pipeline(RandomForestClassifier(5, **settings))
        return foldwise.cv(X, Y, model=model, repeats=1, seed=7).predictions.p_1.tolist()

    assert chances() == chances(random_state=7) != chances(random_state=8)


def test_the_value_of_a_class_that_training_lacks_depends_on_no_other_row():
    y, held_out = np.array(["a", "b"] * 14 + ["c", "a"]), np.arange(30) >= 26
    moved = X.copy()
    moved[-1] *= -1_000
    runs = [foldwise.cv(table, y, model=SVC(kernel="linear"), holdout=held_out) for table in (X, moved)]
    assert runs[0].predictions[:-1].equals(runs[1].predictions[:-1])
    assert "c" not in runs[0].predictions.prediction.tolist()


def test_values_for_pairs_of_classes_are_not_taken_for_those_of_classes():
    wine, kinds = load_wine(return_X_y=True)
    runs = [
        foldwise.cv(wine, kinds, model=SVC(decision_function_shape=shape), repeats=1)
        for shape in ("ovo", "ovr")
    ]
    assert runs[0].predictions.equals(runs[1].predictions)


@pytest.mark.parametrize(("inner", "threshold"), [(LogisticRegression(), 0.8), (SVC(), 0.3)])
def test_an_estimator_with_a_threshold_of_its_own_decides_the_classes(inner, threshold):
    model, held_out = make_pipeline(FixedThresholdClassifier(inner, threshold=threshold)), np.arange(30) >= 16
    run = foldwise.cv(X, Y, steps="none", model=model, holdout=held_out)
    expected = clone(model).fit(X[:16], Y[:16]).predict(X[16:]).tolist()
    assert (
        run.predictions.prediction.tolist()
        == expected
        != clone(inner).fit(X[:16], Y[:16]).predict(X[16:]).tolist()
    )
    bare = foldwise.cv(X, Y, steps="none", model=inner, holdout=held_out)
    assert run.summary["scores"]["auc"]["mean"] == bare.summary["scores"]["auc"]["mean"]


@pytest.mark.filterwarnings("ignore")
def test_the_values_in_a_grid_are_checked_and_seeded_too():
    features, labels = load_wine(return_X_y=True)
    frozen = FrozenEstimator(SVC().fit(features, labels))
    with pytest.raises(foldwise.FoldwiseError, match="keeps its fit"):
        foldwise.cv(features, labels, model=GridSearchCV(make_pipeline(SVC()), [{"svc": [frozen]}]))

    search = GridSearchCV(
        make_pipeline(SVC()), {"svc": [RandomForestClassifier(2)]}, cv=KFold(2, shuffle=True)
    )
    fitted = foldwise.Pipeline("none", search, seed=7).fit(features, labels).estimator_
    assert fitted.cv.random_state == fitted.best_estimator_[-1].random_state == 7
    assert search.cv.random_state is search.param_grid["svc"][0].random_state is None
