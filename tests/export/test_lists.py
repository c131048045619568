"""Wide tables in DuckDB, whose queries loop over lists of features."""

import subprocess
import sys
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pipelines import HOSTILE, assert_same, check, expected, fitted
from runtimes import Database, connect

import foldwise
from conftest import BINARY
from foldwise import Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


@cache
def counts():
    """Enough features for DuckDB to take them as lists. Some are named as the query's own variables are."""
    random = np.random.default_rng(6)
    table = pd.DataFrame(random.poisson(random.uniform(2, 40, 560), (260, 560))).add_prefix("g")
    table = pd.concat([table.iloc[:, :400], table.iloc[:, 400:] / 10], axis=1)
    table = table.rename(columns={"g0": "x", "g1": "i", "g2": "list1", "g3": HOSTILE})
    return table.mask((random.random(table.shape) < 0.02) & (np.arange(560) % 3 == 0))


@pytest.mark.parametrize(
    ("steps", "model", "target"),
    [
        ("impute(indicator=true), zscore", "ridge(penalty=1)", "three"),
        ("cpm, log2(offset=1), impute, zscore, select(k=300)", "lasso(penalty=0.02)", "signed"),
        ("impute, yeojohnson(on=['g1*', 'g2*']), winsorize, pca(k=3)", "mlp(hidden=[20], epochs=3)", "two"),
        ("impute, residualize(by=[x, i]), robust", "centroid", "three"),
        ("impute, bin(on=['g1?']), clr(offset=1)", "svm(c=1)", "two"),
        ("impute, normalize(norm=max), kmeans(k=2)", "none", "two"),
        ("rowzscore", "boost(rounds=5)", "signed"),
        ("impute", "forest(trees=60)", "two"),
        ("sqrt", "none", "two"),
    ],
)
def test_duckdb_takes_many_features_as_lists(steps, model, target):
    pipeline, rows = fitted(steps, model, target, counts(), na=["7"]), counts()[190:].astype(float)
    assert " FOR x IN " in pipeline.to_sql()
    wanted = expected(pipeline, rows)
    with connect("duckdb") as connection:
        database = Database("duckdb", connection)
        assert_same(database.run(pipeline, counts()[190:]), wanted)
        rows.iloc[-1] = np.inf
        given = database.run(pipeline, rows[-3:])
        assert given.iloc[-1].isna().all()
        assert_same(given[:-1], wanted[-3:-1])


def test_lists_keep_every_bit_and_take_text():
    # Each of the engine's 16 running sums then has enough terms for a list.
    tenths = pd.DataFrame(np.random.default_rng(5).integers(1, 4, (200, 520)) / 10).add_prefix("g")
    genotypes = tenths.replace({0.1: "AA", 0.2: " AB", 0.3: None}).assign(dose=tenths.g0)
    with connect("duckdb") as connection:
        database, pipeline = Database("duckdb", connection), fitted("rowzscore", features=tenths)
        assert "list_reduce" in pipeline.to_sql()
        np.testing.assert_array_equal(database.run(pipeline, tenths), pipeline.transform(tenths))
        pipeline = fitted("onehot, zscore", "ridge(penalty=1)", "signed", genotypes, categorical=["dose"])
        check([database], pipeline, genotypes)


def test_the_query_for_20_000_features_is_a_few_loops_and_says_what_it_needs(tmp_path):
    wide = pd.DataFrame(np.random.default_rng(7).normal(size=(12, 20_000))).add_prefix("g")
    outcome = (wide.g0 + wide.g1).to_numpy()
    pipeline = Pipeline("impute, zscore", "ridge(penalty=1)", checks=False).fit(wide, outcome)
    with pytest.warns(foldwise.FoldwiseWarning, match=r"heavy-query: .* 20,000 features.* GB .*to_onnx\(\)"):
        query = pipeline.to_sql()
    assert query.count("COALESCE") < 5
    pipeline.save(tmp_path / "model.json")
    done = subprocess.run(
        [BINARY, "export", tmp_path / "model.json", "--to", "sql"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, query)
    assert "warning[heavy-query]" in done.stderr
    with warnings.catch_warnings(action="error"):
        Pipeline("impute, zscore, select(k=2000)", "ridge(penalty=1)", checks=False).fit(
            wide, outcome
        ).to_sql()

    # A process of its own, so that the peak is the query's.
    wide.to_pickle(tmp_path / "wide.pickle")
    script = """if True:
        import sys, duckdb, pandas
        database = duckdb.connect(config={"threads": 1})
        database.execute("SET enable_progress_bar = false")
        database.register("data", pandas.read_pickle("wide.pickle"))
        print(*(row[0] for row in database.execute(sys.stdin.read()).fetchall()))
        status = open("/proc/self/status").read() if sys.platform == "linux" else "VmHWM: 0"
        print(status.split("VmHWM:")[1].split()[0])
    """
    done = subprocess.run(
        [sys.executable, "-c", script], input=query, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *given, kilobytes = map(float, done.stdout.split())
    np.testing.assert_allclose(given, pipeline.predict(wide), 1e-11, 1e-9)
    assert kilobytes < 1_200_000
