"""scikit-learn's own checks on every class, and their use inside its tools."""

import pickle

import numpy as np
import pytest
from sklearn import pipeline as sk_pipeline
from sklearn import preprocessing as sk
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.utils import estimator_checks

import foldwise
from foldwise import Pipeline, preprocessing

pytestmark = pytest.mark.filterwarnings("ignore")

TRANSFORMERS = [getattr(preprocessing, name)() for name in preprocessing.__all__]
TRANSFORMERS += [
    preprocessing.StandardScaler(with_mean=False),
    preprocessing.RobustScaler(with_centering=False),
]
PIPELINES = [
    Pipeline(),
    Pipeline("yeojohnson", "none"),
    Pipeline(task="classification"),
    Pipeline(model="svm", task="classification"),
    Pipeline(task="regression"),
]


@pytest.mark.parametrize("estimator", TRANSFORMERS + PIPELINES, ids=repr)
def test_scikit_learns_checks_pass(estimator):
    results = estimator_checks.check_estimator(estimator, on_fail=None)
    assert {
        each["check_name"]: repr(each["exception"]) for each in results if each["status"] == "failed"
    } == {}
    assert sum(each["status"] == "passed" for each in results) > 30


@pytest.mark.parametrize("estimator", [*TRANSFORMERS, Pipeline("zscore", "none")], ids=repr)
def test_names_and_set_output_follow_scikit_learn(estimator):
    name = type(estimator).__name__
    if name == "KBinsDiscretizer":
        estimator = preprocessing.KBinsDiscretizer(encode="onehot-dense")
    estimator_checks.check_transformer_get_feature_names_out(name, estimator)
    estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
    estimator_checks.check_set_output_transform_pandas(name, estimator)
    estimator_checks.check_set_output_transform_polars(name, estimator)


def test_a_search_on_two_processes_scores_as_with_scikit_learns_classes():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)

    def search(module):
        columns = [
            ("power", module.PowerTransformer(), X.columns[:4]),
            ("bins", module.KBinsDiscretizer(), [4, 5]),
        ]
        steps = [
            ColumnTransformer(columns, remainder=module.StandardScaler()),
            LogisticRegression(tol=1e-9, max_iter=1000),
        ]
        grid = {"columntransformer__remainder": [module.RobustScaler(), module.MinMaxScaler()]}
        return GridSearchCV(
            sk_pipeline.make_pipeline(*steps), grid, scoring="neg_log_loss", cv=3, n_jobs=2
        ).fit(X, y)

    assert search(preprocessing).cv_results_["mean_test_score"] == pytest.approx(
        search(sk).cv_results_["mean_test_score"], rel=1e-4
    )


def test_a_pipeline_is_searched_nested_and_pickled():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    grid = {"steps": ["none", "zscore"], "model": ["knn", "svm"]}
    search = GridSearchCV(Pipeline(task="classification"), grid, scoring="roc_auc", cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_["steps"] == "zscore"
    assert search.best_score_ > 0.98

    inner = ColumnTransformer([("ours", Pipeline("log1p, zscore, select(k=3)", "none"), X.columns[:10])])
    nested = sk_pipeline.make_pipeline(inner, Pipeline("none", "logistic")).fit(X, y)
    assert len(inner.get_feature_names_out()) == 3
    saved = pickle.dumps(nested)
    assert b'"format":2' in saved
    assert np.array_equal(pickle.loads(saved).predict_proba(X), nested.predict_proba(X))


def test_the_error_and_the_warning_survive_a_trip_between_processes():
    error, warning = foldwise.FoldwiseError("wrong", "mend it"), foldwise.FoldwiseWarning("code", "text")
    assert [str(pickle.loads(pickle.dumps(each))) for each in (error, warning)] == [
        "wrong; mend it",
        "code: text",
    ]


def test_a_pickle_of_the_first_release_gets_the_newer_parameters():
    fitted = Pipeline("zscore", "linear").fit([[1.0], [2.0], [4.0]], [5.0, 7.0, 11.0])
    for name in ("calibrate", "horizon", "tune_rule", "ordered", "date_order", "block_columns"):
        delattr(fitted, name)
    pickled = pickle.dumps(fitted)
    assert b"foldwise._pipeline" in pickled
    assert pickle.loads(pickled).get_params() == Pipeline("zscore", "linear").get_params()
    assert pickle.loads(pickled).predict([[3.0]]) == pytest.approx([9.0])
