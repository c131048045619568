"""One column gives the same feature, level, id and missing cell by every route into foldwise."""

import io
import subprocess
from decimal import Decimal

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import foldwise
from conftest import BINARY
from conftest import foldwise as command
from foldwise import Pipeline

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = 24
NOON = pd.Timestamp("2020-03-04 12:30:05")

# For each type: three values, their dtype, and the level that each must be.
TYPES = {
    "integers": ([3, 10, -7], "Int64", ["3", "10", "-7"]),
    "whole floats": ([3.0, 10.0, -7.0], "float64", ["3", "10", "-7"]),
    "float32": ([0.1, 2.7, 30.0], "float32", ["0.1", "2.7", "30"]),
    "float categories": ([0.5, 2.0, 30.0], "category", ["0.5", "2", "30"]),
    "integer categories": ([1, 2, 30], "category", ["1", "2", "30"]),
    "decimals": ([Decimal("0.5"), Decimal("2.5"), Decimal("3.5")], "object", ["0.5", "2.5", "3.5"]),
    "text": (["a b", "é", "020"], "object", ["a b", "é", "020"]),
    "dates": (
        [pd.Timestamp(2020, 3, day).date() for day in (4, 5, 6)],
        "object",
        ["2020-03-04", "2020-03-05", "2020-03-06"],
    ),
    "midnights": (
        [pd.Timestamp(2020, 3, day) for day in (4, 5, 6)],
        "datetime64[ns]",
        ["2020-03-04", "2020-03-05", "2020-03-06"],
    ),
    "timestamps": (
        [NOON, NOON + pd.Timedelta("250ms"), NOON.normalize()],
        "datetime64[ns]",
        ["2020-03-04T12:30:05", "2020-03-04T12:30:05.250", "2020-03-04"],
    ),
    "zoned timestamps": (
        [(NOON + pd.Timedelta(hours=hours)).tz_localize("Asia/Tokyo") for hours in (0, 1, 2)],
        "datetime64[ns, Asia/Tokyo]",
        ["2020-03-04T03:30:05Z", "2020-03-04T04:30:05Z", "2020-03-04T05:30:05Z"],
    ),
    "durations": (
        [pd.Timedelta(seconds=seconds) for seconds in (93_600, 1.5, -3_600)],
        "timedelta64[ns]",
        ["93600", "1.5", "-3600"],
    ),
}


def simulated(kind, gaps):
    """A table whose column `x` has this type, and the level in each of its rows."""
    values, dtype, levels = TYPES[kind]
    random = np.random.default_rng(len(kind))
    picks = random.permutation(np.arange(ROWS) % (4 if gaps else 3))
    x = pd.Series([[*values, None][pick] for pick in picks], dtype=dtype)
    table = pd.DataFrame({"noise": random.normal(size=ROWS), "x": x, "y": picks + random.normal(size=ROWS)})
    return table, [[*levels, None][pick] for pick in picks]


def routes(table, folder):
    table.to_csv(folder / "t.csv", index=False)
    table.to_parquet(folder / "t.parquet")
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    # polars has categories of text alone, and reads others as their values.
    in_memory = {"pandas": table, "arrow": arrow, "polars": pl.from_arrow(arrow)}
    return in_memory | {"csv": folder / "t.csv", "parquet": folder / "t.parquet"}


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_a_value_is_one_level_and_one_missing_cell_by_every_route(kind, gaps, tmp_path):
    table, levels = simulated(kind, gaps)
    expected = {level: levels.count(level) for level in levels if level is not None}
    for name, route in routes(table, tmp_path).items():
        report = foldwise.inspect(route, "y", categorical="x")
        column = next(column for column in report.columns if column["name"] == "x")
        assert (dict(column["levels"]), column["missing"]) == (expected, levels.count(None)), name


@pytest.mark.parametrize("kind", TYPES)
def test_a_model_that_is_fitted_by_one_route_predicts_by_every_other(kind, tmp_path):
    table, _ = simulated(kind, gaps=True)
    given = routes(table, tmp_path)
    # A file cannot say that its numbers are categories.
    options = {"categorical": ["x"]} if "categories" in kind else {}
    expected = Pipeline(model="ridge(penalty=0.1)", **options).fit(table, "y").predict(table)
    for fitted_by, training in given.items():
        pipeline = Pipeline(model="ridge(penalty=0.1)", **options).fit(training, "y")
        pipeline.save(tmp_path / "model.json", force=True)
        for name in ("pandas", "arrow", "polars"):
            assert_allclose(
                pipeline.predict(given[name]), expected, atol=1e-6, err_msg=f"{fitted_by}, {name}"
            )
        for name in ("csv", "parquet") if fitted_by == "pandas" else ():
            printed = pd.read_csv(io.StringIO(command("predict", tmp_path / "model.json", given[name])))
            assert_allclose(printed.prediction, expected, atol=1e-6, err_msg=name)


def test_a_marker_finds_its_float32_twin():
    table = pd.DataFrame({"x": np.array([1.5, -999.9, 2.5, -999.9], dtype=np.float32)})
    for route in (table, table.to_numpy(), pl.from_pandas(table), pa.Table.from_pandas(table)):
        column = foldwise.inspect(route, na=-999.9).columns[0]
        assert (column["missing"], column["mean"]) == (2, 2.0)


def test_a_marker_of_one_space_makes_total_charges_numeric(public):
    table = pd.read_csv(public("telco/telco.csv.gz"))
    pipeline = Pipeline("impute, onehot", "none", na=" ").fit(table.drop(columns="customerID"))
    assert "TotalCharges" in pipeline.get_feature_names_out()
    assert len(pipeline.get_feature_names_out()) < 60


INDEXES = {
    "named integers": pd.Index(np.arange(ROWS) * 3 + 100, name="patient"),
    "whole floats": pd.Index(np.arange(ROWS) + 100.0, name="patient"),
    "text": pd.Index([f"s{row}" for row in range(ROWS)]),
    "dates": pd.date_range("2020-03-04", periods=ROWS, name="day"),
    "two levels": pd.MultiIndex.from_product(
        [[f"p{at}" for at in range(8)], [1, 2, 3]], names=["who", "visit"]
    ),
}


@pytest.mark.parametrize("kind", INDEXES)
def test_an_index_gives_the_same_ids_in_memory_and_in_parquet(kind, tmp_path):
    table = simulated("integers", gaps=False)[0].set_axis(INDEXES[kind])
    table.to_parquet(tmp_path / "t.parquet")
    options = {"groups": "who"} if kind == "two levels" else {}
    saved = []
    routes = {"file": tmp_path / "t.parquet", "pandas": table, "arrow": pa.Table.from_pandas(table)}
    for name, route in routes.items():
        foldwise.cv(route, "y", repeats=1, **options).save(tmp_path / name)
        assert foldwise.verify(tmp_path / name), name
        saved.append(pd.read_csv(tmp_path / name / "predictions.csv", dtype={"id": str}))
    for predictions in saved[1:]:
        assert_frame_equal(predictions, saved[0])


def test_where_keeps_the_same_rows_of_a_frame_as_of_its_file(tmp_path):
    table = simulated("integers", gaps=False)[0].set_axis(INDEXES["text"].rename("id"))
    table["y"] = ["QC", "case", "control", "case"] * 6
    table.to_csv(tmp_path / "t.csv")
    options = {"where": ["y!=QC", "x>-7"], "folds": 2, "repeats": 1}
    kept = np.flatnonzero((table.y != "QC") & (table.x > -7))
    ours, theirs = (foldwise.cv(route, "y", **options) for route in (table, tmp_path / "t.csv"))
    assert_frame_equal(ours.predictions, theirs.predictions)
    assert sorted(ours.predictions.id) == sorted(table.index[kept])
    assert ours.summary["left_out"]["filtered"] == ROWS - len(kept)
    assert foldwise.verify(ours)
    fold = foldwise.prepare(table, "y", steps="none", **options)[0]
    assert sorted([*fold.training_rows, *fold.held_out_rows]) == kept.tolist()
    assert fold.held_out.noise.equals(table.noise.iloc[fold.held_out_rows])


def test_an_ordered_category_keeps_its_order_in_every_format(tmp_path):
    levels, codes = ["low", "unused", "mid, or so", "high"], np.resize([3, 0, 2], ROWS)
    table = pd.DataFrame({"size": pd.Categorical.from_codes(codes, levels, ordered=True), "y": codes * 2.0})
    table.to_parquet(tmp_path / "pandas.parquet", row_group_size=5)
    table.to_feather(tmp_path / "pandas.arrow")
    enums = pl.DataFrame({"size": pl.Series(table["size"].tolist(), dtype=pl.Enum(levels)), "y": table.y})
    enums.write_parquet(tmp_path / "polars.parquet")
    enums.write_ipc(tmp_path / "polars.arrow")
    obs = table.set_axis(pd.Index([f"s{row}" for row in range(ROWS)], dtype=object))
    obs["size"] = obs["size"].cat.rename_categories(pd.Index(levels, dtype=object))
    annotated = anndata.AnnData(np.ones((ROWS, 1)), obs, pd.DataFrame(index=pd.Index(["g"], dtype=object)))
    annotated.write_h5ad(tmp_path / "cells.h5ad", convert_strings_to_categoricals=False)

    model, study = tmp_path / "model.json", ["--features", "size", "--steps", "ordinal"]
    routes = [[path] for path in sorted(tmp_path.iterdir())] + [
        [tmp_path / "pandas.parquet", "--chunk-rows", 7]
    ]
    for path, *options in routes:
        command("fit", path, *study, *options, "--out", model, "--force")
        given = pd.read_csv(io.StringIO(command("transform", model, path)))
        assert given["size"].tolist() == codes.tolist(), (path.name, options)

    # A run's copy of a piped table has the order too.
    piped = [BINARY, "cv", "-", *study, "--target", "y", "--model", "linear", "--out", tmp_path / "run"]
    subprocess.run(piped, input=(tmp_path / "pandas.parquet").read_bytes(), check=True, capture_output=True)
    command("verify", tmp_path / "run")


def test_follow_up_that_is_stored_as_a_duration_is_said_to_be_in_seconds(tmp_path):
    days = pd.to_timedelta(np.arange(1, ROWS + 1), unit="D")
    table = pd.DataFrame({"x": np.arange(ROWS) % 5, "time": days, "event": np.arange(ROWS) % 2})
    table.to_parquet(tmp_path / "table.parquet")
    table.to_csv(tmp_path / "table.csv", index=False)
    for name in ("table.parquet", "table.csv"):
        line = [BINARY, "inspect", tmp_path / name, "--target", "time,event"]
        assert "`time` as seconds" in subprocess.run(line, check=True, capture_output=True, text=True).stderr
