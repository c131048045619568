"""A run is a value: it pickles, opens from a folder, compares, verifies and fits its final model."""

import io
import json
import logging
import pickle
import re
import sys
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import foldwise
from conftest import ROOT
from conftest import foldwise as command
from foldwise import FoldwiseError, Pipeline, _progress

pytestmark = pytest.mark.filterwarnings("ignore")

PIPELINE = {"steps": "zscore, select(k=2|4)", "model": "ridge"}


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Simulated rows, in which only `a` has to do with the target."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 5)), columns=list("abcde"))
    table.index = pd.Index([f"s{row}" for row in range(60)], name="id")
    table["y"] = table.a + random.normal(size=60) / 2 > 0
    table.to_csv("t.csv")
    return table


def assert_same(ours, theirs):
    assert ours.summary == theirs.summary
    for name in ("predictions", "scores", "parameters"):
        assert_frame_equal(getattr(ours, name), getattr(theirs, name), check_exact=True)


@pytest.mark.parametrize("from_file", [False, True])
def test_a_run_pickles_whole(table, from_file):
    run = foldwise.cv("t.csv" if from_file else table, "y", repeats=2, **PIPELINE)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(run))))
    assert_same(copy, run)
    assert (repr(copy), copy.notes) == (repr(run), run.notes)
    assert "Held-out predictions" in copy._repr_html_()
    assert_array_equal(copy.fit().predict_proba(table), run.fit().predict_proba(table))
    assert copy.fit().predict(table).dtype == bool
    copy.save("run")
    assert json.loads(command("verify", "run", "--json"))["passed"]


def test_runs_return_from_joblib(table):
    X, y = table.drop(columns="y").to_numpy(), table.y.to_numpy()
    jobs = (joblib.delayed(foldwise.cv)(X, y, model=model, repeats=1) for model in ("baseline", "ridge"))
    baseline, ridge = joblib.Parallel(n_jobs=2)(jobs)
    assert_same(ridge, foldwise.cv(X, y, model="ridge", repeats=1))
    assert foldwise.compare(baseline, ridge).comparisons[0]["verdict"] == "better"
    assert not hasattr(ridge.fit(), "feature_names_in_")


def test_a_run_whose_table_has_changed_keeps_its_results_and_refuses_the_rest(table):
    X = table.drop(columns="y").to_numpy().copy(order="C")
    run = foldwise.cv(X, table.y.to_numpy(), repeats=1)
    X[5, 0] = 1e6
    copy = pickle.loads(pickle.dumps(run))
    assert_same(copy, run)
    for refused in (run.fit, copy.fit, lambda: copy.save("run"), lambda: foldwise.verify(copy)):
        with pytest.raises(FoldwiseError, match="X has been changed"):
            refused()


@pytest.mark.parametrize(("target", "model"), [("y", "ridge"), ("y", "svm"), ("e", "lasso")])
def test_a_run_that_the_command_saved_opens_as_the_same_run(table, target, model):
    printed = command("cv", "t.csv", "--target", target, "--model", model, "--out", "run", "--quiet")
    loaded = foldwise.load_run("run")
    assert_same(loaded, foldwise.cv("t.csv", target, model=model))
    assert repr(loaded).startswith(printed.rstrip())


def test_a_run_of_the_first_format_opens():
    folder = ROOT / "tests" / "formats" / "1" / "run"
    run = foldwise.load_run(folder)
    assert run.summary == json.loads((folder / "summary.json").read_text())
    assert_frame_equal(run.predictions, pd.read_csv(folder / "predictions.csv", float_precision="round_trip"))
    assert foldwise.verify(run)


def test_the_final_model_is_that_of_the_command(table):
    run = foldwise.cv(table, "y", groups=np.arange(60) // 2, seed=3, repeats=1, **PIPELINE)
    run.save("run")
    command("fit", "--config", "run/study.toml", "--out", "model.json")
    expected = pd.read_csv(
        io.StringIO(command("predict", "model.json", "t.csv")), float_precision="round_trip"
    )
    for pipeline in (run.fit(), foldwise.load_run("run").fit()):
        assert_array_equal(pipeline.predict_proba(table)[:, 1], expected.iloc[:, -1])


def test_a_clone_of_the_final_model_makes_its_own_choices(table):
    table["e"] = np.arange(60) % 3
    options = {"steps": "onehot, zscore", "model": "knn(k=1|9)", "categorical": ["e"], "inner_folds": 3}
    final = foldwise.cv(table, "y", repeats=1, **options).fit()
    assert options.items() <= final.get_params().items()
    again = clone(final).fit(table.drop(columns="y"), table.y)
    assert_frame_equal(again.parameters_, final.parameters_)


def test_a_saved_run_is_not_fitted_on_a_file_that_has_changed(table):
    table["e"] = np.arange(60) % 3
    table.to_csv("t.csv")
    copy = pickle.loads(pickle.dumps(foldwise.cv("t.csv", "y", holdout="e=1")))
    table.to_csv("original.csv")
    table.assign(y=~table.y).to_csv("t.csv")
    with pytest.raises(FoldwiseError, match="the input has changed since the run"):
        copy.fit()
    assert "fitted on every row, those that holdout= marks too" in copy.fit(data="original.csv").notes_


@pytest.mark.parametrize("labels", [["0", "1"], [0.0, 1.0], [False, True]])
def test_a_loaded_run_has_the_types_of_its_labels(table, labels):
    X, y = table.drop(columns="y"), np.array(labels)[table.y.astype(int)]
    foldwise.cv(X, y, repeats=1).save("run")
    loaded = foldwise.load_run("run")
    for found in (loaded.predictions.truth.tolist(), loaded.fit().predict(X).tolist()):
        assert {(label, type(label)) for label in found} == {(label, type(label)) for label in labels}


def test_a_run_saves_the_splits_that_it_used(table, tmp_path):
    splits = tmp_path / "splits.csv"
    splits.write_text("split,row,side\n" + "".join(f"1,{row},held-out\n" for row in range(1, 21)))
    run = foldwise.cv(table, "y", splits=splits)
    splits.unlink()
    assert foldwise.verify(run)


def test_a_run_of_an_estimator_has_no_final_model_to_save(table, tmp_path):
    run = foldwise.cv(table, "y", model=LogisticRegression(), repeats=1)
    assert_same(pickle.loads(pickle.dumps(run)), run)
    with pytest.raises(FoldwiseError, match="an estimator cannot be saved"):
        run.fit().save(tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()


def test_compare_and_verify_give_what_the_command_prints(table):
    runs = [foldwise.cv(table, "y", model=model) for model in ("ridge", "knn")]
    for run, name in zip(runs, "ab", strict=True):
        run.save(name)
    expected = json.loads(command("compare", "a", "b", "--metric", "brier", "--json"))
    assert foldwise.compare("a", "b", metric="brier") == expected
    in_memory = foldwise.compare(*runs, metric="brier").comparisons[0]
    assert in_memory | {"run": "b"} == expected["comparisons"][0]
    assert foldwise.verify("a") == foldwise.verify(runs[0]) == json.loads(command("verify", "a", "--json"))

    scores = pd.read_csv("a/scores.csv")
    scores.assign(auc=scores.auc / 2).to_csv("a/scores.csv", index=False)
    report = foldwise.verify("a")
    assert not report
    assert report.findings[0]["code"] == "scores-differ"


def test_verify_is_told_where_a_table_has_moved(table, tmp_path):
    foldwise.cv("t.csv", "y", repeats=1).save("run")
    (tmp_path / "t.csv").rename("moved.csv")
    with pytest.raises(FoldwiseError, match="say where it is now with data="):
        foldwise.verify("run")
    assert foldwise.verify("run", data="moved.csv")


def test_a_table_that_fits_until_it_is_encoded_goes_on_in_chunks(tmp_path):
    random = np.random.default_rng(0)
    # These take 1.8 MB as read, and 5 MB as indicators. Columns of more levels would be stored as codes.
    table = pd.DataFrame({f"text{column}": random.choice(list("abc"), 20_000) for column in range(10)})
    table["x"] = random.normal(size=20_000)
    table.assign(y=table.x + random.normal(size=20_000)).to_csv(tmp_path / "t.csv", index=False)
    options = {"model": "ridge(penalty=0.1)", "folds": 2}
    small = foldwise.cv(tmp_path / "t.csv", "y", max_memory="4M", **options)
    small.save(tmp_path / "run")
    assert "chunk-rows" in (tmp_path / "run" / "study.toml").read_text()
    whole = foldwise.cv(tmp_path / "t.csv", "y", **options)
    assert_frame_equal(small.predictions, whole.predictions, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"inner_folds": 1}, "give inner_folds=2 or more"),
        ({"folds": 99}, 'give folds=60 or fewer, or folds="loo"'),
        ({"model": "linear", "task": "classification"}, 'use model="logistic"'),
        ({"steps": "ridge"}, "give it in model="),
        ({"gap": 1}, "name their column with time="),
        ({"inner_folds": "many"}, "invalid value for `inner_folds`"),
    ],
)
def test_errors_name_keywords(table, options, words):
    with pytest.raises(FoldwiseError, match=re.escape(words)):
        foldwise.cv(table, "y", **options)


def test_warnings_notes_and_reports_name_keywords(table, caplog):
    table = table.assign(subject=[f"p{row // 2}" for row in range(60)])
    table.rename_axis("name").to_csv("t.csv")
    with caplog.at_level(logging.INFO, "foldwise"):
        run = foldwise.cv("t.csv", "y", repeats=1)
    messages = {warning["code"]: warning["message"] for warning in run.summary["warnings"]}
    assert 'give groups="subject"' in messages["ungrouped-subjects"]
    assert any(record.levelno == logging.WARNING and "id=" in record.message for record in caplog.records)
    inspected = repr(foldwise.inspect("t.csv", "y"))
    assert 'steps="' in inspected
    assert not re.search(r"(?<![\w-])--[a-z]", repr(run) + inspected + " ".join(run.notes))


def test_an_unfitted_pipeline_has_the_abilities_of_its_model():
    assert not hasattr(Pipeline(model="centroid"), "predict_proba")
    assert hasattr(Pipeline(model="centroid"), "decision_function")
    assert hasattr(Pipeline(model="knn"), "predict_proba")
    assert Pipeline(model="ridge(balance=true)").__sklearn_tags__().estimator_type == "classifier"
    pipelines = [("none", "ridge"), ("impute", "ridge"), ("none", "forest"), ("pca(k=2)", "forest")]
    takes_nan = [Pipeline(*pipeline).__sklearn_tags__().input_tags.allow_nan for pipeline in pipelines]
    assert takes_nan == [False, True, True, False]


class Slow(LogisticRegression):
    """Lasts longer than the interval between two reports of progress."""

    def fit(self, X, y):
        _progress.time.sleep(0.11)
        return super().fit(X, y)


def test_a_bar_is_drawn_and_wiped_only_where_it_is_wanted(table, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    foldwise.cv(table, "y", model=Slow(), folds=3, repeats=1)
    assert "fits" not in capsys.readouterr().err
    foldwise.cv(table, "y", model=Slow(), folds=3, repeats=1, progress=True)
    drawn = capsys.readouterr().err
    assert f"[{'#' * 10:30}] 1/3 fits" in drawn
    assert drawn.split("\r")[-2].strip() == ""


def test_a_notebook_gets_one_output_that_is_updated(table, monkeypatch):
    shown = []
    handle = SimpleNamespace(update=lambda content, raw: shown.append(content["text/html"]))

    def display(content, raw, display_id):
        assert not shown
        handle.update(content, raw)
        return handle

    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1))
    )
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    foldwise.cv(table, "y", model=Slow(), folds=3, repeats=1)
    assert shown[0].startswith('<progress value="1" max="3">')
    assert shown[-1] == ""


def test_compare_takes_scikit_learns_name_for_a_score():
    runs = [foldwise.cv([[1], [2], [3], [7], [8], [9]], list("aaabbb"), model="baseline", folds=3)] * 2
    assert foldwise.compare(*runs, metric="roc_auc").metric == "auc"
