"""Exports read dates as `predict` does."""

import numpy as np
import pandas as pd
import pytest
from pipelines import assert_same, expected, fitted, simulated
from runtimes import Database, Onnx, connect

from foldwise import Pipeline

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


def test_dates(everywhere):
    seconds = pd.Series(np.random.default_rng(3).integers(-2e9, 4e9, 260) // 1800 * 1800.0).mask(
        lambda s: s.index == 5
    )
    times = pd.to_datetime(seconds, unit="s").dt.strftime("%Y-%m-%d %H:%M:%S")
    features = pd.DataFrame({"visits": simulated()[0].visits, "seen": times})
    pipeline = fitted("dates(parts=[year, month, day, weekday, hour, days])", features=features)
    for runtime in everywhere:
        given = features.assign(seen=seconds) if isinstance(runtime, Onnx) else features
        assert_same(runtime.run(pipeline, given), expected(pipeline, features))


def hours(database, kind, cells, pipeline):
    """The hours since 1970 that the query gives for a column `seen` of this type."""
    database.connection.execute("DROP TABLE IF EXISTS data")
    database.connection.execute(f"CREATE TABLE data (id INTEGER, seen {kind})")
    rows = ", ".join(f"({row}, '{cell}')" for row, cell in enumerate(cells))
    database.connection.execute(f"INSERT INTO data VALUES {rows}")
    given = database.fetch(pipeline.to_sql(database.dialect, keep="id")).sort_values("id").astype(float)
    return 24 * given.seen_days + given.seen_hour


def test_a_date_is_in_utc_whatever_the_sessions_zone(databases):
    steps = "dates(parts=[days, hour]), impute(strategy=constant, value=-1)"
    pipeline = Pipeline(steps, na=["none"]).fit(
        pd.DataFrame({"seen": ["2020-01-01", "2020-01-01", "2021-01-01"]})
    )
    missing, refused = -25, np.nan
    for database in databases:
        cases = {
            "TEXT": {
                "1970-01-02 01:00:00+09:00": 16,
                "1970-01-02T01:00:00Z": 25,
                " 1970-01-02 01:00 ": 25,
                "25/03/20": refused,
                "1234": refused,
                **dict.fromkeys(["", "NA", "NaT", "none"], missing),
            }
        }
        if database.dialect != "sqlite":
            database.connection.execute("SET TimeZone = 'America/New_York'")
            cases["TIMESTAMPTZ"] = {"1970-01-01 19:00:00+00": 19}
            cases["TIMESTAMP"] = {"1970-01-01 19:00:00": 19}
            cases["DATE"] = {"1970-01-03": 48}
        if database.dialect == "postgres":
            database.connection.execute("SET DateStyle = 'SQL, DMY'")
        for kind, wanted in cases.items():
            given = hours(database, kind, wanted, pipeline)
            np.testing.assert_array_equal(given, list(wanted.values()), f"{database.dialect} {kind}")


def test_a_marker_is_missing_only_in_its_own_kind_of_column(everywhere):
    seen = ["2020-03-04", "1900-01-01", "1900-01-01 00:00:00", "1970-01-01"]
    features = pd.DataFrame({"x": [1.0, 0.0, -2208988800.0, 2.0], "seen": seen})
    pipeline = Pipeline("dates(parts=[year])", na=["1900-01-01", "0"]).fit(features)
    wanted = pd.DataFrame({"x": [1, np.nan, -2208988800, 2], "seen_year": [2020, np.nan, np.nan, 1970]})
    assert_same(expected(pipeline, features), wanted)
    for runtime in everywhere:
        seconds = features.assign(seen=[1583280000, -2208988800, -2208988800, 0])
        assert_same(runtime.run(pipeline, seconds if isinstance(runtime, Onnx) else features), wanted)


def test_a_leading_date_leaves_the_numbers_of_a_wide_table_their_markers():
    features = pd.DataFrame(np.random.default_rng(7).normal(size=(6, 510))).add_prefix("g")
    features.iloc[0, 3] = -999
    features.insert(0, "seen", ["2020-03-04", "2021-05-06"] * 3)
    pipeline = Pipeline("dates(parts=[year]), impute", na=["-999"], checks=False).fit(features)
    with connect("duckdb") as connection:
        given = Database("duckdb", connection).run(pipeline, features)
    assert given.g3[0] == pytest.approx(features.g3[1:].median())
    assert_same(given, expected(pipeline, features))
