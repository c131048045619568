"""Ways in which another library's estimator could carry held-out rows into a fold."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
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
