"""A table or a model means the same in Python as to the command."""

import io
import json
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import foldwise
from conftest import foldwise as command
from foldwise import FoldwiseError, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(40), "a": random.normal(size=40), "smoker": random.random(40) < 0.5})
    table["flag"] = table.a + table.smoker > 0.5
    table.to_csv("t.csv", index=False)
    return table


def predicted(*arguments):
    return pd.read_csv(io.StringIO(command("predict", *arguments)))


def test_booleans_pass_between_the_faces(table):
    command("fit", "t.csv", "--target", "flag", "--out", "command.json")
    Pipeline(positive=True).fit(table, "flag").save("python.json")
    expected = predicted("command.json", "t.csv").p_True
    for name in ("command.json", "python.json"):
        assert_allclose(foldwise.load(name).predict_proba(table)[:, 1], expected)
        assert_allclose(predicted(name, "t.csv", "--target", "flag").iloc[:, -1], expected)
        assert foldwise.load(name).predict(table).tolist() == (expected > 0.5).tolist()


def test_words_for_booleans_are_numbers_unless_categorical_and_either_run_verifies(table):
    words = table.assign(smoker=table.smoker.astype(str))
    for options, column in [({}, "smoker"), ({"categorical": "smoker"}, "smoker=True")]:
        run = foldwise.cv(words, "flag", repeats=1, **options)
        assert column in set(run.parameters.column)
        run.save("run", force=True)
        command("verify", "run")


def test_a_label_stored_as_text_is_found_by_its_number(table):
    run = foldwise.cv(table[["a"]], np.where(table.flag, "1.0", "2.0"), positive=1, repeats=1)
    assert run.summary["positive"] == "1.0"


def test_a_loaded_pipeline_has_the_labels_and_settings_that_it_was_saved_with(table):
    labels = np.where(table.flag, "01", "1")
    fitted = Pipeline("zscore", "ridge", positive="01", threshold=0.3, seed=4, na=["-9"]).fit(
        table[["a"]], labels
    )
    fitted.save("m.json")
    loaded = foldwise.load("m.json")
    assert loaded.predict(table.assign(unread=[1, "a"] * 20)).tolist() == fitted.predict(table).tolist()
    assert loaded.get_params() == fitted.get_params() | {"task": "classification"}


def test_a_model_reads_the_layer_that_it_was_fitted_on(table):
    counts = table[["a"]].to_numpy()
    cells = anndata.AnnData(counts + 5, obs=table[["flag"]], layers={"counts": counts})
    cells.write_h5ad("t.h5ad")
    command("fit", "t.h5ad", "--layer", "counts", "--target", "flag", "--out", "m.json")
    assert_allclose(
        foldwise.load("m.json").predict_proba(cells)[:, 1], predicted("m.json", "t.h5ad").iloc[:, -1]
    )
    del cells.layers["counts"]
    with pytest.raises(FoldwiseError, match="has no counts"):
        foldwise.load("m.json").predict(cells)


def test_the_id_column_stays_one_after_rows_are_filtered(table):
    run = foldwise.cv(table[table.a > -1], "flag", repeats=1)
    assert run.summary["features"] == 2
    assert set(run.predictions.id) == set(table.id[table.a > -1])


def test_long_whole_numbers_are_not_rounded_into_one_group(table):
    groups = 2**60 + table.id // 2
    for X, given in [(table, groups), (table.assign(subject=groups), "subject")]:
        assert foldwise.cv(X, "flag", groups=given, repeats=1).summary["design"]["groups"] == 20
    assert Pipeline().fit_transform(table[["a"]].assign(nanoseconds=groups * 3 + 1000 * table.id)).shape == (
        40,
        2,
    )


def test_inspect_gives_the_keys_that_the_command_prints(table):
    printed = command("inspect", "t.csv", "--target", "flag", "--json")
    assert foldwise.inspect("t.csv", "flag") == json.loads(re.sub(r"--(\w+)", r"\1=", printed))


def test_a_run_of_a_file_can_be_saved_from_another_directory(table, monkeypatch, tmp_path):
    run = foldwise.cv("t.csv", "flag", repeats=1)
    monkeypatch.chdir(tmp_path.parent)
    run.save(tmp_path / "run")
    command("verify", tmp_path / "run")


def test_a_doubtful_guess_is_logged_and_a_plain_one_is_not(table, caplog):
    foldwise.cv(table, "flag", repeats=1)
    assert not caplog.text
    foldwise.cv(table.assign(dose=["<0.01", *map(str, range(39))]), "flag", repeats=1)
    assert "read `dose` as text" in caplog.text


def test_a_probe_is_true_only_if_it_passed(table):
    assert foldwise.probe(lambda rows: rows.a * 2, table)
    assert not foldwise.probe(lambda rows: rows.a - rows.a.mean(), table)


def test_a_probe_takes_the_largest_numbers():
    assert foldwise.probe(lambda rows: rows.x1, np.arange(1.0, 21)[:, None] * 1e306)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda table: foldwise.cv(table, "flag", features=[]), "features is empty"),
        (lambda table: foldwise.cv(table, "flag", model=["knn", 3]), "is not a model"),
        (lambda table: Pipeline().fit(table, "flag").predict("t.csv"), "foldwise.read"),
    ],
)
def test_a_slip_is_named(table, call, problem):
    with pytest.raises(FoldwiseError, match=problem):
        call(table)
