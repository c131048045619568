"""Exports read a cell as `predict` does, however it is spelled or stored."""

import io
import unicodedata

import numpy as np
import onnx
import pandas as pd
import pytest
from pipelines import HOSTILE, assert_same, check, expected, fitted, simulated
from runtimes import Onnx, connect

from conftest import ROOT
from conftest import foldwise as command
from foldwise import Pipeline

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


@pytest.mark.parametrize(
    ("steps", "model"),
    [
        ("impute, onehot(min_count=30), zscore", "logistic(penalty=0.01)"),
        ("onehot", "forest(trees=5)"),
        ("onehot(on=[site, grade])", "none"),
        ("impute, residualize(by=[site, year]), onehot", "none"),
    ],
)
def test_levels_that_are_hostile_padded_missing_or_unseen(databases, tmp_path, steps, model):
    random = np.random.default_rng(3)
    levels = [
        "x'); DROP TABLE t; --",
        "back\\slash",
        "Zürich",
        " padded\t\xa0",
        "NA",
        "50%",
        "(a|.*",
        "",
        None,
    ]
    features = simulated()[0].assign(
        **{name: random.choice(np.array(levels), 260) for name in ("site", HOSTILE)},
        grade=random.choice([1, 2, 30, np.nan], 260),
    )
    features.loc[250:253, "site"] = ["new", "zürich", unicodedata.normalize("NFD", "Zürich"), "padded"]
    pipeline = fitted(steps, model, features=features, categorical=["grade"])
    wanted = expected(pipeline, features)
    if steps != "onehot(on=[site, grade])":
        check([Onnx(tmp_path)], pipeline, features)
    for database in databases:
        for table in ("t", "Layer1", HOSTILE):
            assert_same(database.run(pipeline, features, table), wanted, database.dialect)
        assert len(database.fetch("SELECT * FROM t")) == 260


def test_onnx_takes_text_beside_numbers_or_alone(tmp_path):
    sites = ["north", "south", "-", " ", "2020-03-04", "3", "a\nb"]
    features = simulated()[0].assign(site=np.resize(sites, 260), unused="same")
    features.loc[250:256, "site"] = [
        "North",
        " - ",
        "2020-03-04 00:00:00",
        "3.0",
        "3.00",
        "nort",
        "\u3000south",
    ]

    def inputs(pipeline, rows):
        check([Onnx(tmp_path)], pipeline, rows)
        assert len(Onnx(tmp_path).run(pipeline, rows[:0])) == 0
        graph = onnx.load(tmp_path / "model.onnx").graph
        return {each.name: each.type.tensor_type.shape.dim[1].dim_value for each in graph.input}

    both = fitted("impute, onehot, zscore", "linear", "signed", features, na=["-"])
    assert inputs(both, features) == {"features": 6, "text": 2}
    alone = fitted("onehot", "tree", "three", features[["site"]], na=["-"])
    assert inputs(alone, features[["site"]]) == {"text": 1}

    # Text that affects nothing keeps its place among the numbers, where it may hold anything.
    unread = fitted("impute, onehot, zscore, select(k=1)", "linear", "signed", features)
    given = Onnx(tmp_path).run(unread, features.assign(site=0.0, unused=np.nan))
    assert_same(given, expected(unread, features))


NUMERIC_TYPES = ["DECIMAL(4,2)", "DECIMAL(12,6)", "REAL", "DOUBLE PRECISION"]


def stored_as(database, kind, cells, query):
    """The results of `query` for a column `dose` of this type."""
    database.connection.execute("DROP TABLE IF EXISTS data")
    database.connection.execute(f"CREATE TABLE data (id INTEGER, dose {kind})")
    rows = ", ".join(f"({row}, {cell})" for row, cell in enumerate(cells))
    database.connection.execute(f"INSERT INTO data VALUES {rows}")
    return database.fetch(f"SELECT * FROM ({query}) AS scored ORDER BY id").drop(columns="id")


@pytest.mark.parametrize("kind", NUMERIC_TYPES)
def test_a_dose_that_is_stored_as_a_decimal_has_its_level(databases, tmp_path, kind):
    table, model = ROOT / "crates/foldwise-cli/tests/faults/sql-decimal/train.csv", tmp_path / "model.json"
    command("fit", table, "--target", "y", "--categorical", "dose", "--out", model)
    training = pd.read_csv(table)
    wanted = pd.read_csv(io.StringIO(command("predict", model, table))).drop(columns="id")
    np.testing.assert_allclose(wanted.prediction, training.groupby("dose").y.transform("mean"), atol=0.5)
    for database in databases:
        query = command("export", model, "--to", "sql", "--dialect", database.dialect, "--keep", "id")
        assert_same(stored_as(database, kind, training.dose, query), wanted, database.dialect)


@pytest.mark.parametrize(
    ("kinds", "levels"),
    [
        # Each cell as it is typed in SQL, and its level.
        (NUMERIC_TYPES, {"0.1": "0.1", "-0.0": "0", "10": "10", "20": "020", "2.5": "2.50", "7.25": None}),
        (NUMERIC_TYPES, {"1.1": "1.1", "30": None, "-9": "", "-9.9": "", "NULL": ""}),
        (["SMALLINT", "BIGINT", "DECIMAL(9,0)"], {"10": "10", "20": "020", "1": None, "-9": ""}),
        (["BIGINT"], {"9007199254740993": "9007199254740993", "9007199254740992": None}),
        (["REAL", "DOUBLE PRECISION"], {"1e-7": "1e-7", "1e20": "1e20", "2000000": "2000000"}),
        (["DOUBLE PRECISION"], {"0.10000000149011612": "0.1", "0.30000000000000004": "0.30000000000000004"}),
        # Text is a code, as it is for `predict`.
        (["TEXT"], {"'10.0'": "10", "'020'": "020", "'20'": None, "'0.10'": None, "'1.10'": "1.10"}),
    ],
)
def test_a_number_has_its_level_by_value_and_text_by_spelling(databases, kinds, levels):
    known = ["0.1", "0", "10", "020", "2.50", "1.1", "1.10", "030", "0030", "9007199254740993", "", "other"]
    known += ["1e-7", "1e20", "2000000", "0.30000000000000004"]
    pipeline = Pipeline("onehot", categorical=["dose"], na=["-9", "-9.9"]).fit(pd.DataFrame({"dose": known}))
    wanted = [
        [] if level is None else [f"dose={level}" if level else "dose_missing"] for level in levels.values()
    ]
    for database in databases:
        for kind in kinds:
            given = stored_as(database, kind, levels, pipeline.to_sql(database.dialect, keep="id"))
            assert [list(given.columns[row == 1]) for row in given.to_numpy()] == wanted, (
                database.dialect,
                kind,
            )


def test_a_number_that_stays_text_is_spelled_as_its_level(databases):
    pipeline = Pipeline("none", categorical=["dose"]).fit(pd.DataFrame({"dose": [0.5, 10.0, 100.25]}))
    for database in databases:
        for kind in NUMERIC_TYPES[1:]:
            query = pipeline.to_sql(database.dialect, keep="id")
            assert stored_as(database, kind, [0.5, 10, 100.25], query).dose.tolist() == [
                "0.5",
                "10",
                "100.25",
            ]
        if database.dialect != "sqlite":
            assert stored_as(database, "DOUBLE PRECISION", ["'NaN'"], query).dose.isna().all()


def test_nan_is_missing_and_sqlite_reads_text_as_a_file_is_read(databases):
    pipeline = fitted("impute(strategy=constant, value=-1)", features=simulated()[0][["dose"]])
    for database in databases:
        cells, wanted = ["'NaN'", "'2.5'", "NULL"], [-1, 2.5, -1]
        if database.dialect == "sqlite":
            cells, wanted = [*cells, "''", "'na'", "'2 mg'", "'TRUE'"], [*wanted, -1, -1, np.nan, 1]
        kind = "TEXT" if database.dialect == "sqlite" else "DOUBLE PRECISION"
        database.connection.execute(f"CREATE TABLE odd (dose {kind})")
        database.connection.execute(f"INSERT INTO odd VALUES ({'), ('.join(cells)})")
        np.testing.assert_array_equal(database.fetch(pipeline.to_sql(database.dialect, "odd")).dose, wanted)


def test_in_sqlite_a_marker_of_zero_covers_false():
    pipeline = Pipeline("impute(strategy=constant, value=-1)", na=["0"]).fit(
        pd.DataFrame({"b": [True, False]})
    )
    with connect("sqlite") as database:
        database.executescript("CREATE TABLE data (b TEXT); INSERT INTO data VALUES ('TRUE'), ('false')")
        assert database.execute(pipeline.to_sql("sqlite")).fetchall() == [(1,), (-1,)]
