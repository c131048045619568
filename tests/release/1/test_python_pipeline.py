"""`Pipeline` and `load`, as a program written against the first release uses them."""

import json
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from release_1_desk import simulated
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError

import foldwise
from foldwise import FoldwiseError, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

TABLE = simulated()
X, Y = TABLE[["a", "b", "c"]], TABLE.two
DOSE = pd.DataFrame({"dose": [3.0, 5.0, 7.0]})
DEFAULTS = {
    "steps": "impute, onehot, zscore",
    "model": None,
    "target_steps": None,
    "task": None,
    "positive": None,
    "threshold": None,
    "metric": None,
    "tune_metric": None,
    "inner_folds": 5,
    "gap": None,
    "seed": 0,
    "na": None,
    "categorical": None,
    "checks": True,
    "threads": None,
}


def test_the_parameters_keep_their_names_order_and_defaults():
    assert DEFAULTS.items() <= Pipeline().get_params().items()
    given = {name: object() for name in DEFAULTS}
    for pipeline in (Pipeline(**given), Pipeline().set_params(**given)):
        assert all(getattr(pipeline, name) is value for name, value in given.items())
    copy = clone(Pipeline("log", "knn", seed=3))
    assert (copy.steps, copy.model, copy.seed) == ("log", "knn", 3)
    assert is_classifier(Pipeline(task="classification"))
    assert is_regressor(Pipeline(model="linear"))


# A parameter, forms of it that give one fit, the other parameters, and the target.
@pytest.mark.parametrize(
    ("name", "forms", "rest", "target"),
    [
        ("steps", ["onehot, zscore", ["onehot", "zscore"]], {}, "two"),
        ("steps", ["impute, onehot, zscore", None], {}, "two"),
        ("steps", ["none", []], {}, "two"),
        ("model", ["ridge", None], {}, "two"),
        ("target_steps", ["log, zscore", ("log", "zscore")], {}, "number"),
        ("task", ["regression"], {}, "bit"),
        ("positive", [0, "0", 0.0, np.int64(0)], {}, "bit"),
        ("threshold", [0.3, "0.3", np.float32(0.3)], {}, "two"),
        ("metric", ["mcc", "MCC"], {"model": "svm"}, "two"),
        ("tune_metric", ["brier", "Brier"], {}, "two"),
        ("inner_folds", [3, "3", np.int64(3)], {}, "two"),
        ("inner_folds", [5, None], {}, "two"),
        ("gap", [1, "1", np.int64(1)], {}, "number"),
        ("seed", [7, "7", np.uint8(7)], {}, "two"),
        ("seed", [0, None], {}, "two"),
        ("na", [["-999"], "-999", -999, [-999], np.array([-999])], {}, "two"),
        ("categorical", [["code"], "code", ("code",), pd.Index(["code"])], {}, "two"),
        ("checks", [False, 0, None], {}, "two"),
        ("threads", [2, np.int64(2), None], {}, "two"),
    ],
)
def test_each_form_of_a_parameter_gives_one_model(tmp_path, name, forms, rest, target):
    table, saved = TABLE[["a", "marked", "code"]], []
    for form in forms:
        fitted = Pipeline(**rest, **{name: form}).fit(
            table, TABLE[target], time=TABLE.visit if name == "gap" else None
        )
        assert fitted.predict(table).shape == (30,)
        fitted.save(tmp_path / "model.json", force=True)
        saved.append(json.loads((tmp_path / "model.json").read_text()))
    assert all(each == saved[0] for each in saved)


def test_steps_alone_are_a_transformer():
    pipeline = Pipeline("zscore")
    with pytest.raises(NotFittedError):
        pipeline.transform(DOSE)
    assert pipeline.fit(X=DOSE) is pipeline
    # The mean is 5, and the standard deviation 2.
    pd.testing.assert_frame_equal(pipeline.transform(X=DOSE), (DOSE - 5) / 2)
    pd.testing.assert_frame_equal(pipeline.inverse_transform(X=(DOSE - 5) / 2), DOSE)
    assert (pipeline.steps_, pipeline.model_, pipeline.n_features_in_) == ("zscore", "none", 1)
    assert pipeline.feature_names_in_.tolist() == pipeline.get_feature_names_out().tolist() == ["dose"]
    assert isinstance(pipeline.notes_, list)
    learned = pipeline.parameters_[["step", "column", "parameter", "value"]].to_numpy().tolist()
    assert ["zscore", "dose", "mean", 5.0] in learned

    unnamed = Pipeline("zscore", "none")
    assert unnamed.fit_transform(DOSE.to_numpy(), [0, 1, 1]).tolist() == [[-1], [0], [1]]
    assert unnamed.get_feature_names_out().tolist() == ["x1"]
    assert unnamed.get_feature_names_out(input_features=["dose"]).tolist() == ["dose"]
    assert isinstance(unnamed.set_output(transform="pandas").transform(DOSE.to_numpy()), pd.DataFrame)


def test_a_line_is_predicted_and_scored():
    pipeline = Pipeline("zscore", "linear").fit(DOSE, [7.0, 11.0, 15.0])
    assert pipeline.predict(X=[[10.0]]) == pytest.approx([21])
    assert pipeline.score(X=DOSE, y=[7, 11, 15]) == pytest.approx(1)
    assert pipeline.score(DOSE, [7, 11, 0], [1, 1, 0]) == pytest.approx(1)


def test_classes_come_back_as_they_were_given():
    pipeline = Pipeline("zscore|robust", "knn(k=1)").fit(X=X, y=TABLE.bit, groups=TABLE.subject, time=None)
    assert pipeline.steps_ in ("zscore", "robust")
    assert pipeline.classes_.tolist() == [0, 1]
    assert pipeline.predict(X).tolist() == pipeline.predict_proba(X=X)[:, 1].tolist() == TABLE.bit.tolist()
    assert pipeline.score(X, 1 - TABLE.bit, sample_weight=np.ones(30)) == 0
    assert pickle.loads(pickle.dumps(pipeline)).predict(X).tolist() == TABLE.bit.tolist()

    svm = Pipeline(model="svm").fit(X, Y)
    assert ((svm.decision_function(X=X) > 0) == (svm.predict(X) == "yes")).all()
    assert Pipeline(model="svm").fit(X, TABLE.three).decision_function(X).shape == (30, 3)
    with pytest.raises(FoldwiseError):
        svm.predict(X[["a"]])


def test_fit_takes_a_file_and_the_names_of_columns(tmp_path):
    TABLE[["a", "number", "subject", "visit"]].to_csv(tmp_path / "table.csv")
    assert Pipeline().fit(tmp_path / "table.csv", "number", groups="subject").n_features_in_ == 2
    assert Pipeline(threads="1").fit(str(tmp_path / "table.csv"), "number", time="visit").n_features_in_ == 2


def test_fit_and_score_can_be_routed_their_arguments():
    from sklearn import config_context

    with config_context(enable_metadata_routing=True):
        routed = Pipeline().set_fit_request(groups=True, time=True).set_score_request(sample_weight=True)
        assert routed.get_metadata_routing().consumes("fit", ["groups", "time"]) == {"groups", "time"}


def test_a_model_is_saved_and_loaded(tmp_path):
    pipeline = Pipeline("zscore", "logistic", positive=0, threshold=0.3, seed=4, na=["x"]).fit(X, TABLE.bit)
    pipeline.save(tmp_path / "model.json")
    with pytest.raises(FoldwiseError):
        pipeline.save(tmp_path / "model.json")
    pipeline.save(path=str(tmp_path / "model.json"), force=True)
    assert json.loads((tmp_path / "model.json").read_text())["provenance"]["source"]["label_type"] == "int"
    for loaded in (foldwise.load(tmp_path / "model.json"), foldwise.load(path=str(tmp_path / "model.json"))):
        assert isinstance(loaded, Pipeline)
        assert (loaded.task, loaded.positive, loaded.threshold) == ("classification", 0, 0.3)
        assert (loaded.seed, loaded.na, loaded.notes_) == (4, ["x"], [])
        assert loaded.predict(X).tolist() == pipeline.predict(X).tolist()
    with pytest.raises(FoldwiseError):
        foldwise.load(tmp_path / "absent.json")


def test_a_model_is_exported(tmp_path):
    import onnxruntime

    pipeline = Pipeline("zscore", "linear").fit(DOSE, [7.0, 11.0, 15.0])
    pipeline.to_onnx(tmp_path / "model.onnx")
    pipeline.to_onnx(path=str(tmp_path / "model.onnx"), force=True)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    assert session.run(["prediction"], {"features": np.array([[10.0]])})[0].item() == pytest.approx(21)

    assert pipeline.to_sql() == pipeline.to_sql("duckdb", "data", schema=None, keep=())
    assert pipeline.to_sql("postgres") == pipeline.to_sql("PostgreSQL")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE trial AS SELECT 'p' AS id, 10 AS dose")
        for keep in ("id", ["id"]):
            found = database.execute(
                pipeline.to_sql(dialect="sqlite", table="trial", schema="main", keep=keep)
            )
            assert [column[0] for column in found.description] == ["id", "prediction"]
            assert found.fetchall() == [("p", pytest.approx(21))]
