"""`cv` and its kin: their inputs, scikit-learn's estimators and splitters, and agreement with the command."""

import io
import json
import subprocess
import warnings

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise
from conftest import BINARY, ROOT
from conftest import foldwise as command
from foldwise import FoldwiseError, FoldwiseWarning, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

COHORT = ROOT / "examples" / "simulated_cohort.csv"
STEPS = "cpm, log2(offset=1), zscore, select(k=5|20)"


@pytest.fixture
def cohort():
    return pd.read_csv(COHORT, index_col="id")


def printed(*arguments):
    return pd.read_csv(io.StringIO(command(*arguments)), float_precision="round_trip")


def test_a_run_is_the_commands_to_the_bit(cohort, tmp_path):
    options = ["--target", "status", "--group", "subject", "--batch", "batch", "--steps", STEPS, "--seed", 3]
    summary = json.loads(command("cv", COHORT, *options, "--out", tmp_path / "run", "--json"))
    genes, study = cohort.filter(like="gene"), {"steps": STEPS, "seed": 3}
    runs = [
        foldwise.cv(genes, cohort.status, groups=cohort.subject.to_numpy(), batch=cohort.batch, **study),
        foldwise.cv(cohort, cohort.status, groups="subject", batch=["batch"], **study),
        foldwise.cv(cohort.reset_index(), target="status", group="subject", batch="batch", **study),
        foldwise.cv(COHORT, "status", groups="subject", batch="batch", **study),
    ]
    for run in runs:
        assert run.summary == summary
        for ours, file in [(run.predictions, "predictions.csv"), (run.scores, "scores.csv")]:
            theirs = pd.read_csv(tmp_path / "run" / file, float_precision="round_trip")
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True, check_dtype=False)
    pd.testing.assert_frame_equal(
        runs[0].parameters.fillna(""), printed("params", tmp_path / "run").fillna(""), check_exact=True
    )
    assert "95% interval" in repr(runs[0])
    assert "Scores by fold" in runs[0]._repr_html_()


KINDS = {
    "fortran": np.asfortranarray,
    "integers": lambda X: X.to_numpy(np.int16),
    "strided": lambda X: np.repeat(X.to_numpy(float), 2, axis=1)[:, ::2],
    "big-endian": lambda X: X.to_numpy().astype(">f4"),
    "csr": sparse.csr_matrix,
    "csc array": sparse.csc_array,
    "nullable": lambda X: X.convert_dtypes(),
    "polars": lambda X: pl.DataFrame(X.to_dict("list")),
    "arrow": lambda X: pa.table(X.to_dict("list")),
    "anndata": lambda X: anndata.AnnData(sparse.csr_matrix(X), obs=X[[]], var=X.T[[]]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table_comes_back_as_it_went_in(cohort, kind):
    X = cohort.filter(like="gene00")
    given = KINDS[kind](X)
    output = Pipeline("zscore", "none").fit_transform(given)
    assert type(output) is type(given)
    cells = output.X if kind == "anndata" else output.toarray() if sparse.issparse(output) else output
    assert_allclose(
        pd.DataFrame(cells.to_pydict()) if kind == "arrow" else np.asarray(cells),
        (X - X.mean()) / X.std(),
        atol=1e-12,
    )
    assert (
        foldwise.cv(given, cohort.status.tolist()).summary["scores"]
        == foldwise.cv(X, cohort.status).summary["scores"]
    )


def test_names_ids_and_categories_are_kept(cohort):
    X = cohort[["gene001"]].assign(grade=pd.Categorical(np.resize([3, 1, None], 96), [3, 2, 1], ordered=True))
    output = Pipeline("zscore", "none").fit_transform(X)
    pd.testing.assert_series_equal(output.grade, X.grade)
    assert list(Pipeline().fit(X).get_feature_names_out())[:3] == ["gene001", "grade=1", "grade=3"]
    for table in (
        pl.DataFrame({"a": [1.0, None, 3.0], "b": ["x", None, "x"]}),
        pa.table({"a": [1.0, None, 3.0], "b": ["x", None, "x"]}),
    ):
        assert Pipeline("none", "none").fit_transform(table).equals(table)

    cells = anndata.AnnData(cohort.filter(like="gene").astype(float), obs=cohort[["status", "subject"]])
    run = foldwise.cv(cells, "status", groups="subject", repeats=1)
    assert run.summary["design"]["groups"] == 48
    assert (
        run.predictions.set_index("id").truth.sort_index().equals(cohort.status.sort_index().rename("truth"))
    )


@pytest.mark.parametrize("labels", [[True, False], [10, 9], ["10", "9"], [0.5, -1.5], ["Yes", "yes"]])
def test_classes_keep_their_type_through_a_saved_model(cohort, labels, tmp_path):
    X, y = cohort.filter(like="gene00"), np.resize(labels, 96)
    Pipeline(model="knn(k=1)").fit(X, y).save(tmp_path / "model.json")
    loaded = foldwise.load(tmp_path / "model.json")
    assert loaded.predict(X).tolist() == y.tolist()
    assert loaded.classes_.tolist() == sorted(labels)
    assert_array_equal(loaded.classes_[loaded.predict_proba(X).argmax(axis=1)], y)


def test_an_array_of_doubles_is_neither_copied_nor_changed(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(60, 8)), np.arange(60) % 2
    before = X.copy()
    X.flags.writeable = False
    run, model = foldwise.cv(X, y), Pipeline("none", "knn").fit(X, y)
    folds, predicted = foldwise.prepare(X, steps="none"), model.predict_proba(before)
    assert_array_equal(X, before)
    # A change made now shows in what is read lazily, which proves that no copy was made.
    X.flags.writeable = True
    X *= 2
    assert_array_equal(folds[0].held_out, X[folds[0].held_out_rows])
    assert_array_equal(model.predict_proba(before), predicted)
    with pytest.raises(FoldwiseError, match="changed since"):
        run.save(tmp_path / "run")


def test_bad_input_is_a_value_error_that_says_what_is_wrong(cohort):
    X, y = cohort.filter(like="gene00"), cohort.status
    for arguments, keywords, words in [
        ((X, y.sort_values()), {}, "index of the target disagrees"),
        ((X, y[:5].to_numpy()), {}, "5 values of the target for 96 rows"),
        ((X, y), {"steps": "zscroe"}, r"did you mean `zscore`\?\nzscroe\n\^{6}"),
        ((X, y), {"folds": 1}, "1 fold cannot be cross-validated"),
        ((X, y), {"seed": -1}, "invalid value for `seed`"),
        ((X, "statis"), {}, "no column `statis`"),
        ((X.assign(gene001=np.inf), y), {}, "gene001.*infinite"),
        ((X.assign(gene001=[1, "<0.1"] * 48), y), {}, "mixes numbers with text, such as `<0.1`"),
        ((X.assign(twin=y == "control"), y), {"strict": True}, "target-twin"),
        ((X, y), {"model": LogisticRegression}, "an instance"),
    ]:
        with pytest.raises(FoldwiseError, match=words):
            foldwise.cv(*arguments, **keywords)
    with pytest.raises(TypeError, match="did you mean 'repeats'"):
        foldwise.cv(X, y, repeat=2)
    assert issubclass(FoldwiseError, ValueError)


def test_a_warning_has_its_code_and_points_at_the_caller(cohort):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        foldwise.cv(cohort.filter(like="gene"), cohort.status, repeats=1)
    assert [(each.category, each.message.code, each.filename) for each in caught] == [
        (FoldwiseWarning, "ungrouped-subjects", __file__)
    ]


def test_the_table_is_warned_of_before_any_fit(cohort):
    class Unreached(LogisticRegression):
        def fit(self, X, y):
            raise AssertionError("a model was fitted")

    with pytest.raises(foldwise.FoldwiseError, match="ungrouped-subjects"):
        foldwise.cv(cohort.filter(like="gene"), cohort.status, model=Unreached(), strict=True)


def test_the_outer_folds_can_tune_and_sites_get_a_note(cohort):
    X, sites = cohort.filter(like="gene00"), np.repeat(["Oslo", "Lund", "Graz"], 32)
    assert 'inner_folds="outer"' in foldwise.cv(X, cohort.status, folds=sites, checks=False).notes[-1]
    run = foldwise.cv(X, cohort.status, folds=sites, inner_folds="outer", checks=False)
    assert run.summary["design"]["inner_folds_are_outer"]
    assert len(run.fit().predict(X)) == 96


SPLITTERS = [
    selection.KFold(4, shuffle=True, random_state=0),
    selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
    selection.ShuffleSplit(6, test_size=0.2, train_size=0.5, random_state=0),
    selection.TimeSeriesSplit(4, gap=10),
    selection.GroupKFold(3),
]


@pytest.mark.parametrize("splitter", SPLITTERS, ids=lambda splitter: type(splitter).__name__)
def test_an_estimator_and_a_splitter_score_as_in_scikit_learn_and_verify(splitter, tmp_path):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    groups = np.arange(len(y)) // 4 if isinstance(splitter, selection.GroupKFold) else None
    expected = selection.cross_val_score(
        make_pipeline(StandardScaler(), Ridge(30)), X, y, groups=groups, cv=splitter
    )
    run = foldwise.cv(X, y, steps="zscore(ddof=0)", model=Ridge(30), folds=splitter, groups=groups)
    assert_allclose(run.scores.r2, expected)
    score = run.summary["scores"]["r2"]
    assert score["low"] < score["mean"] == pytest.approx(expected.mean())
    run.save(tmp_path / "foreign")
    foldwise.cv(X, y, folds=splitter, groups=groups).save(tmp_path / "own")
    for folder in ("foreign", "own"):
        assert json.loads(command("verify", tmp_path / folder, "--json"))["passed"]


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier(), KNeighborsClassifier()], ids=repr)
def test_a_classifier_is_cloned_and_its_classes_are_matched(model):
    X, y = load_wine(return_X_y=True)
    y, folds = np.array(["9", "10", "8"])[y], np.arange(len(y)) % 4
    run = foldwise.cv(X, y, steps="zscore(ddof=0)", model=model, folds=folds)
    expected = selection.cross_val_predict(
        make_pipeline(StandardScaler(), model), X, y, cv=selection.PredefinedSplit(folds)
    )
    assert (run.predictions.sort_values("id").prediction == expected).mean() > 0.99
    assert not hasattr(model, "classes_")


def test_the_steps_chosen_for_an_estimator_are_verified(cohort, tmp_path):
    study = {
        "steps": STEPS,
        "model": LogisticRegression(),
        "groups": "subject",
        "drop": "batch",
        "repeats": 1,
    }
    foldwise.cv(cohort, "status", permutations=2, **study).save(tmp_path / "run")
    assert "only the steps and the scores" in command("verify", tmp_path / "run")
    table = pd.read_parquet(tmp_path / "run" / "parameters.parquet")
    table.loc[0, "value"] *= 1.001
    table.to_parquet(tmp_path / "run" / "parameters.parquet")
    done = subprocess.run([BINARY, "verify", tmp_path / "run"], capture_output=True, text=True, check=False)
    assert (done.returncode, "parameters-differ" in done.stdout) == (1, True)


def test_a_splitter_that_leaks_is_refused(cohort):
    X, y, rows = cohort.filter(like="gene00"), cohort.status, np.arange(96)
    with pytest.raises(FoldwiseError, match=r"split 2.*overlap"):
        foldwise.cv(X, y, folds=[(rows[:50], rows[50:]), (rows[40:], rows[:41])])
    with pytest.raises(FoldwiseError, match="both sides"):
        foldwise.cv(X, y, groups=cohort.subject, folds=selection.KFold(shuffle=True, random_state=0))


def test_an_estimators_own_exception_comes_through(cohort):
    with pytest.raises(ValueError, match="'C' parameter of LogisticRegression"):
        foldwise.cv(cohort.filter(like="gene00"), cohort.status, model=LogisticRegression(C=-1))


@pytest.mark.parametrize("model", ["ridge", "svm", "boost"])
def test_a_model_gives_the_same_bits_from_either_face(cohort, model, tmp_path):
    steps, ours, theirs = "yeojohnson, onehot, select(k=20)", tmp_path / "ours.json", tmp_path / "theirs.json"
    Pipeline(steps, model).fit(cohort.drop(columns=["status", "subject"]), cohort.status).save(ours)
    command(
        "fit",
        COHORT,
        "--target",
        "status",
        "--drop",
        "subject",
        "--steps",
        steps,
        "--model",
        model,
        "--out",
        theirs,
    )
    for path, other in [(ours, theirs), (theirs, ours)]:
        loaded, table = foldwise.load(path), printed("predict", other, COHORT)
        values = loaded.decision_function(cohort) if model == "svm" else loaded.predict_proba(cohort)[:, 1]
        assert_array_equal(values, table.iloc[:, -1])
        assert_array_equal(loaded.predict(cohort), table.prediction)


def test_a_saved_run_verifies_and_repeats(cohort, tmp_path):
    table = cohort.assign(
        day=pd.date_range("2024-01-01", periods=96), y=cohort.gene001.mask(cohort.gene002 % 7 == 0)
    )
    run = foldwise.cv(table, "y", time="day", drop=["subject", "gene001"], categorical="gene003")
    run.save(tmp_path / "run")
    assert json.loads(command("verify", tmp_path / "run", "--json"))["passed"]
    assert (
        json.loads(command("cv", "--config", tmp_path / "run" / "study.toml", "--json"))["scores"]
        == run.summary["scores"]
    )
    assert_array_equal(run.predictions.truth, table.y[run.predictions.id])


def test_prepared_folds_are_scaled_by_their_training_rows(cohort):
    X = cohort.filter(like="gene00")
    folds = foldwise.prepare(X, steps="robust", folds=cohort.batch)
    assert [fold.fold for fold in folds] == ["B1", "B2", "B3", "B4"]
    training, (_, held_out) = X[cohort.batch != "B2"], folds[1]
    expected = (X[cohort.batch == "B2"] - training.median()) / (
        training.quantile(0.75) - training.quantile(0.25)
    )
    pd.testing.assert_frame_equal(held_out, expected)
    assert_array_equal(
        folds.parameters.query("fold == 'B2' and parameter == 'median'").value, training.median()
    )


def test_a_sheets_columns_are_read_only_when_they_are_named(tmp_path):
    (tmp_path / "counts.csv").write_text(",a,b\ng1,1,2\ng2,3,4\n")
    (tmp_path / "sheet.csv").write_text("sample,status,age\nb,ill,60\na,well,50\n")
    table = foldwise.read(tmp_path / "counts.csv", samples=tmp_path / "sheet.csv", keep="status")
    assert table.to_dict("index") == {
        "a": {"g1": 1, "g2": 3, "status": "well"},
        "b": {"g1": 2, "g2": 4, "status": "ill"},
    }


def test_the_audits_are_the_commands(cohort):
    roles = ["--target", "status", "--group", "subject", "--drop", "batch"]
    study = {"target": "status", "group": "subject", "drop": "batch"}
    assert (
        foldwise.inspect(cohort, **study).columns
        == json.loads(command("inspect", COHORT, *roles, "--json"))["columns"]
    )
    assert foldwise.leaks(cohort, model="knn", **study) == json.loads(
        command("leaks", COHORT, *roles, "--model", "knn", "--json")
    )


def test_probe_tells_an_honest_function_from_a_leaky_one(cohort):
    def predict(table, fitted_on):
        genes, test = table.filter(like="gene"), table.split == "test"
        rows = table.split.isin(fitted_on)
        return (
            make_pipeline(StandardScaler(), LogisticRegression())
            .fit(genes[rows], table.status[rows])
            .predict_proba(genes[test])
        )

    X = cohort.filter(like="gene00")
    assert foldwise.probe(lambda table: predict(table, ["train"]), X, cohort.status).passed
    findings = foldwise.probe(lambda table: predict(table, ["train", "test"]), X, cohort.status).findings
    assert [finding["code"] for finding in findings] == ["held-out-labels", "held-out-batch"]


@pytest.mark.parametrize("labels", [["a", "b"], [0, 1]])
def test_a_splitter_takes_a_missing_target(labels):
    X, y = np.random.default_rng(0).normal(size=(31, 2)), [None, *labels * 15]
    with pytest.warns(FoldwiseWarning, match="missing-target"):
        run = foldwise.cv(X, y, folds=selection.StratifiedKFold(3))
    assert sorted(run.predictions.id) == list(range(2, 32))


def test_an_ordered_category_gives_the_reference_level():
    stage = pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True)
    output = foldwise.Pipeline("onehot(drop=first)").fit_transform(pd.DataFrame({"n": 1, "stage": stage}))
    assert set(output.columns) == {"n", "stage=high", "stage=mid"}
