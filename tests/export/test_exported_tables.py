"""The tables that an export is given, and the command that writes one."""

import io
import subprocess

import numpy as np
import onnx
import pandas as pd
import pytest
from pipelines import assert_same, check, expected, fitted, simulated
from runtimes import ROW, Onnx, run_onnx

import foldwise
from conftest import BINARY
from conftest import foldwise as command
from foldwise import FoldwiseError

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


def test_only_the_features_that_matter_are_read(databases):
    pipeline, features = fitted("impute, zscore, select(k=1)", "logistic(penalty=1)"), simulated()[0]
    for database in databases:
        assert_same(database.run(pipeline, features[["change"]]), expected(pipeline, features))
        # SQLite would read an unknown quoted name as a string.
        with pytest.raises(Exception, match="change"):
            database.run(pipeline, features[["dose"]])


def test_wide_tables_and_long_pipelines(everywhere, tmp_path):
    wide = pd.DataFrame(np.random.default_rng(4).normal(size=(200, 2100))).add_prefix("g")
    pipeline = fitted("zscore", "linear", "signed", wide)
    check([Onnx(tmp_path)], pipeline, wide)
    assert len(onnx.load(tmp_path / "model.onnx").graph.node) < 60
    for dialect, most in (("sqlite", "2,000"), ("postgres", "1,664")):
        with pytest.raises(FoldwiseError, match=f"2,100 columns at once.* allows {most}"):
            pipeline.to_sql(dialect)
    # One plain sum of these would be deeper than the 1,000 that SQLite and DuckDB allow.
    narrower = wide.iloc[:20, :1005]
    check(everywhere, fitted("zscore", "linear", "signed", wide[narrower.columns]), narrower)
    check(everywhere, fitted(", ".join(["yeojohnson(on=change)"] * 6)), simulated()[0])


def test_an_empty_batch(everywhere):
    for runtime in everywhere:
        assert runtime.run(fitted("quantile", "boost(rounds=3)"), simulated()[0][:0]).shape == (0, 3)


def test_the_command_exports_what_it_predicts(databases, tmp_path):
    features, targets = simulated()
    features = features.assign(visits=features.visits.mask(features.index % 7 == 0, -999))
    table, model, out = (tmp_path / name for name in ("table.csv", "model.json", "model.onnx"))
    features.assign(y=targets["three"] == "low").to_csv(table, index_label="id")
    command("fit", table, "--target", "y", "--na", "-999", "--out", model)
    printed = command("predict", model, table, "--threshold", 0.2)
    wanted = pd.read_csv(io.StringIO(printed), dtype={"prediction": str}).drop(columns="id")

    command("export", model, "--to", "onnx", "--threshold", 0.2, "--out", out)
    assert_same(run_onnx(out, features), wanted)
    for database in databases:
        database.load(features, "new rows")
        schema = "public" if database.dialect == "postgres" else "main"
        options = ["--dialect", database.dialect, "--schema", schema, "--table", "new rows", "--keep", ROW]
        query = command("export", model, "--to", "sql", "--threshold", 0.2, *options)
        given = database.fetch(f"SELECT * FROM ({query}) AS scored ORDER BY 1")
        assert_same(given.drop(columns=ROW), wanted, database.dialect)
    assert foldwise.load(model).to_sql() == command("export", model, "--to", "sql")

    for options, message in [
        (["--out", out], "already exists"),
        (["--out", model, "--force"], "an input of this command"),
        (["--table", "t"], "--table is for SQL"),
    ]:
        done = subprocess.run(
            [BINARY, "export", model, "--to", "onnx", *options], capture_output=True, text=True
        )
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
