"""A program written against the first release's functions and results. It must pass unchanged."""

import dataclasses
import json
import logging
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from release_1_desk import simulated
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB

import foldwise
from foldwise import Fold, FoldwiseError, FoldwiseWarning, Prepared, Report, Run

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

TABLE = simulated()
X, Y = TABLE[["a", "b", "c"]], TABLE.two
QUICK = {"model": "knn(k=3)", "folds": 3, "repeats": 1}
LEARNED = ["repeat", "fold", "step", "column", "parameter", "value"]


def has_columns(table, names):
    return [name for name in table.columns if name in names] == names


def test_the_package_has_its_names():
    names = "Fold FoldwiseError FoldwiseWarning Pipeline Prepared Report Run __version__ cv inspect leaks"
    for name in [*names.split(), "load", "prepare", "preprocessing", "probe", "read"]:
        assert name in foldwise.__all__
        assert name in dir(foldwise)
        assert getattr(foldwise, name)
    assert isinstance(foldwise.__version__, str)


def test_the_package_runs_as_the_command():
    done = subprocess.run([sys.executable, "-m", "foldwise", "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["foldwise", foldwise.__version__])


def test_a_run_has_its_tables_and_saves_them(tmp_path):
    run = foldwise.cv(X=X, y=Y, steps="zscore", model="ridge", groups=TABLE.subject, folds=3, client=None)
    assert isinstance(run, Run)
    assert isinstance(run.notes, list)
    assert has_columns(run.predictions, ["repeat", "fold", "id", "truth", "prediction", "p_no", "p_yes"])
    assert (len(run.predictions), len(run.scores)) == (5 * 30, 5 * 3)
    assert run.predictions.truth.tolist() == Y[run.predictions.id].tolist()
    assert has_columns(run.scores, ["repeat", "fold", "auc", "balanced_accuracy", "accuracy", "log_loss"])
    assert run.scores.fold[:3].tolist() == [1, 2, 3]
    assert run.summary["scores"]["auc"]["mean"] == pytest.approx(run.scores.auc.mean())

    assert has_columns(run.parameters, LEARNED)
    held_out = run.predictions.query("repeat == 1 and fold == 1").id
    mean = run.parameters.query("repeat == 1 and fold == 1 and column == 'a' and parameter == 'mean'")
    assert mean.value.item() == pytest.approx(X.a.drop(held_out).mean())
    assert "auc" in repr(run)
    assert isinstance(run._repr_html_(), str)

    assert run.save(tmp_path / "run") is None
    with pytest.raises(FoldwiseError):
        run.save(str(tmp_path / "run"))
    run.save(path=str(tmp_path / "run"), force=True)
    assert json.loads((tmp_path / "run" / "summary.json").read_text()) == run.summary


def test_the_defaults_are_those_of_the_command():
    summary = foldwise.cv(X, Y).summary
    assert (summary["steps"], summary["model"], summary["metric"]) == (
        "impute, onehot, zscore",
        "ridge",
        "auc",
    )
    assert [summary["design"][key] for key in ("folds", "repeats", "inner_folds", "seed")] == [5, 5, 5, 0]


@pytest.mark.parametrize(
    ("target", "model", "columns"),
    [
        ("number", "linear", []),
        ("two", "svm", ["decision"]),
        ("three", "svm", ["decision_high", "decision_low", "decision_middle"]),
        ("bit", GaussianNB(), ["p_0", "p_1"]),
    ],
)
def test_predictions_have_the_columns_of_their_model(target, model, columns):
    predictions = foldwise.cv(X, TABLE[target], model=model, repeats=1).predictions
    assert has_columns(predictions, ["repeat", "fold", "id", "truth", "prediction", *columns])
    assert predictions.prediction.dtype == TABLE[target].dtype


def test_every_kind_of_table_gives_one_result(tmp_path):
    import anndata
    import polars
    import pyarrow

    def auc(table, target):
        return foldwise.cv(table, target, model="logistic(penalty=0.1)", repeats=1).summary["scores"]["auc"]

    cells, columns, labels, expected = X.to_numpy(), X.to_dict("list"), Y.to_numpy(), auc(X, Y)["mean"]
    X.join(Y).to_csv(tmp_path / "table.csv")
    for table, target in [
        (cells, labels),
        (cells.tolist(), labels.tolist()),
        (cells.astype(np.int32), labels[:, None]),
        (sparse.csr_matrix(cells), pd.Categorical(labels)),
        (columns, tuple(labels)),
        (X, Y.to_frame()),
        (X.join(Y), "two"),
        (polars.DataFrame(columns), polars.Series(labels.tolist())),
        (pyarrow.table(columns), pyarrow.array(labels)),
        (anndata.AnnData(cells, obs=Y.to_frame()), "two"),
        (tmp_path / "table.csv", "two"),
        (str(tmp_path / "table.csv"), "two"),
    ]:
        assert auc(table, target)["mean"] == pytest.approx(expected), type(table)


def test_a_cluster_takes_folds_and_dask_tables():
    import dask.array
    import dask.dataframe
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(processes=False, n_workers=1, **loopback) as cluster, Client(cluster) as client:
        spread = foldwise.cv(X, Y, client=client, permutations=2, **QUICK)
        frame = dask.dataframe.from_pandas(X.join(Y), npartitions=2)
        array = dask.array.from_array(X.to_numpy(), chunks=(15, 3))
        fixed = {"steps": "zscore", "model": "ridge(penalty=1)"}
        assert foldwise.cv(frame, "two", client=client, repeats=1, **fixed).summary["rows"] == 30
        assert foldwise.Pipeline(**fixed).fit(array, TABLE.number.to_numpy()).n_features_in_ == 3
    assert spread.summary == foldwise.cv(X, Y, permutations=2, **QUICK).summary


def test_folds_may_be_a_splitter_or_its_pairs():
    for folds in (KFold(3), list(KFold(3).split(X)), KFold(3).split(X)):
        assert foldwise.prepare(X, folds=folds)[1].held_out_rows.tolist() == list(range(10, 20))
    assert len(foldwise.cv(X, Y, groups=TABLE.subject, folds=GroupKFold(3)).scores) == 3


def test_prepared_folds_are_a_sequence():
    prepared = foldwise.prepare(
        X=X, y=Y, steps="zscore", model=None, groups=TABLE.subject, folds=3, repeats=2
    )
    assert isinstance(prepared, Prepared)
    assert (len(prepared), len(list(prepared)), len(prepared[1:3])) == (6, 6, 2)
    assert has_columns(prepared.parameters, LEARNED)
    assert isinstance(prepared.notes, list)
    with pytest.raises(IndexError):
        prepared[6]

    fold = prepared[-1]
    assert isinstance(fold, Fold)
    assert (fold.repeat, fold.fold) == (2, 3)
    training, held_out = fold
    assert training is fold.training
    assert held_out is fold.held_out
    own = X.iloc[fold.training_rows]
    pd.testing.assert_frame_equal(held_out, (X.iloc[fold.held_out_rows] - own.mean()) / own.std())


def test_a_fold_is_a_dataclass():
    parts = {"repeat": 1, "fold": "a", "training": 2, "held_out": 3, "training_rows": 4, "held_out_rows": 5}
    assert Fold(*parts.values()) == Fold(**parts)
    assert parts.items() <= dataclasses.asdict(Fold(**parts)).items()


def test_inspect_gives_a_report(tmp_path):
    report = foldwise.inspect(X=X, y=Y, model="knn", groups=TABLE.subject)
    assert isinstance(report, Report)
    assert isinstance(report, dict)
    assert (report.rows, report["features"], bool(report)) == (30, 3, True)
    assert report.columns[0]["name"] == "a"
    assert isinstance(report.steps, str)
    assert not hasattr(report, "no_such_key")
    assert json.loads(json.dumps(report)) == report
    assert isinstance(report._repr_html_(), str)
    report.save(tmp_path / "page.html")
    with pytest.raises(FoldwiseError):
        report.save(tmp_path / "page.html")
    report.save(path=str(tmp_path / "page.html"), force=True)
    assert foldwise.inspect(X).rows == foldwise.inspect(X, Y).rows


def test_leaks_gives_a_report(tmp_path):
    study = {"steps": "zscore, select(k=1)", "groups": TABLE.subject, **QUICK}
    report = foldwise.leaks(X=X, y=Y, **study)
    assert report.honest == pytest.approx(foldwise.cv(X, Y, **study).summary["scores"]["auc"]["pooled"])
    assert {"cohort:select", "ungrouped"} <= {shortcut["name"] for shortcut in report.shortcuts}
    report.save(tmp_path / "leaks.html")
    assert isinstance(foldwise.leaks(X, Y, model=GaussianNB(), repeats=1), Report)


def test_probe_is_true_only_of_an_honest_function():
    def honest(table):
        assert list(table) == ["id", "split", "two", "a", "b", "c"]
        return table.a - table.a[table.split == "train"].mean()

    report = foldwise.probe(function=honest, X=X, y=Y, groups=TABLE.subject, folds=3)
    assert (bool(report), report.passed, report.findings) == (True, True, [])
    for shaped in (
        lambda table: table[["id", "a"]],
        lambda table: table.set_index("id").a,
        lambda table: table[["a"]].to_numpy(),
        lambda table: table.a[table.split == "test"].to_numpy(),
    ):
        assert foldwise.probe(shaped, X, Y)
    leaky = foldwise.probe(lambda table: table.a - table.a.mean(), X)
    assert not leaky
    assert "held-out-features" in [finding["code"] for finding in leaky.findings]


def test_read_gives_a_data_frame(tmp_path):
    X.T.to_csv(tmp_path / "wide.csv")
    TABLE[["two", "site"]].to_csv(tmp_path / "sheet.csv")
    joined = {"path": tmp_path / "wide.csv", "samples": tmp_path / "sheet.csv"}
    pd.testing.assert_frame_equal(foldwise.read(**joined), X, check_names=False)
    assert list(foldwise.read(**joined, keep="two")) == ["a", "b", "c", "two"]
    assert list(foldwise.read(**joined, keep=("two", "site"), features=["a"])) == ["a", "two", "site"]
    assert foldwise.read(str(tmp_path / "sheet.csv")).shape == (30, 2)


def test_bad_input_is_a_foldwise_error_and_a_bad_call_a_type_error():
    for options in ({"steps": "zscroe"}, {"folds": "many"}, {"seed": -1}, {"metric": "x"}, {"threshold": 2}):
        with pytest.raises(FoldwiseError) as raised:
            foldwise.cv(X, Y, **options)
        assert isinstance(raised.value, ValueError)
        assert raised.value.message in str(raised.value)
        assert isinstance(raised.value.help, str | None)
    for function in (foldwise.cv, foldwise.prepare, foldwise.leaks, foldwise.inspect):
        with pytest.raises(TypeError):
            function(X, Y, no_such_keyword=1)
    with pytest.raises(TypeError):
        foldwise.cv(X, Y, target=Y)
    with pytest.raises(FoldwiseError):
        foldwise.read("no such file.csv")


def test_errors_and_warnings_are_made_and_pickled():
    for error in (
        FoldwiseError("what", "how", "where"),
        FoldwiseError(message="what", help="how", mistake=""),
    ):
        copy = pickle.loads(pickle.dumps(error))
        assert (copy.message, copy.help) == ("what", "how")
    assert FoldwiseError("what").help is None
    for warning in (FoldwiseWarning("code", "what"), FoldwiseWarning(code="code", message="what")):
        copy = pickle.loads(pickle.dumps(warning))
        assert isinstance(copy, UserWarning)
        assert (copy.code, copy.message) == ("code", "what")


@pytest.mark.parametrize("function", [foldwise.cv, foldwise.prepare, foldwise.leaks])
def test_a_warning_starts_with_its_code_and_strict_makes_it_an_error(function):
    gappy = Y.where(Y.index != Y.index[0])
    with pytest.warns(FoldwiseWarning, match="^missing-target"):
        function(X, gappy, strict=False, **QUICK)
    for strict in (True, 1):
        with pytest.raises(FoldwiseError):
            function(X, gappy, strict=strict, **QUICK)


def test_notes_go_to_the_logger(tmp_path, caplog):
    X.join(Y).to_csv(tmp_path / "table.csv", index_label="sample")
    with caplog.at_level(logging.INFO, "foldwise"):
        notes = foldwise.cv(tmp_path / "table.csv", "two", **QUICK).notes
    assert notes
    assert set(notes) <= set(caplog.messages)
