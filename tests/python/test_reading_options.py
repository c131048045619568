"""The options for rows, joins and feature names, as keywords."""

import pandas as pd
import pytest

import foldwise
from conftest import ROOT

FAULTS = ROOT / "crates" / "foldwise-cli" / "tests" / "faults"


def test_where_keeps_the_rows_that_pandas_would():
    path = FAULTS / "genotypes" / "data.csv"
    expected = pd.read_csv(path, index_col="id").query("g1 > 0 and g2 <= 1")
    assert foldwise.read(path, where=["g1>0", "g2<=1"]).index.tolist() == expected.index.tolist()
    with pytest.raises(foldwise.FoldwiseError, match="feature_id= is for a table in a file"):
        foldwise.cv(expected, "g3", feature_id="g1")


def test_a_pattern_joins_and_a_column_names_the_features():
    folder = FAULTS / "sample-names"
    table = foldwise.read(
        folder / "maxquant.tsv", samples=folder / "sheet.csv", id_pattern=r"s\d+$", keep="y"
    )
    assert table.y.tolist() == ["a", "b"] * 6
    genes = foldwise.read(FAULTS / "repeated-symbols" / "train.csv", feature_id="ensembl")
    assert genes.columns.tolist() == ["ENSG01", "ENSG02", "ENSG03", "ENSG04"]


def test_float_categories_are_the_levels_of_whole_numbers_and_pass_through():
    table = pd.DataFrame({"dose": pd.Categorical([1.0, 2.0, 1.0]), "x": [1.0, 2.0, 4.0]})
    assert foldwise.Pipeline("onehot", "none").fit_transform(table).columns.tolist()[:2] == [
        "dose=1",
        "dose=2",
    ]
    passed = foldwise.Pipeline("zscore(on=[x])", "none").fit_transform(table)
    pd.testing.assert_series_equal(passed.dose, table.dose)


def test_no_model_is_fitted_for_an_old_run_that_would_now_be_read_otherwise():
    run = foldwise.load_run(FAULTS.parent / "old_rules" / "na-class")
    with pytest.raises(foldwise.FoldwiseError, match="since been corrected"):
        run.fit(data=FAULTS / "na-class" / "data.csv")


@pytest.mark.parametrize(
    "times", [["1969-12-31 23:59:59", "2020-01-01"], ["2020-01-01", "2020-01-01 00:00:00.5"]]
)
def test_times_give_the_levels_that_their_text_gives(times):
    def levels(column):
        table = pd.DataFrame({"x": [1, 2, 1, 2], "t": column * 2})
        return list(foldwise.Pipeline("onehot", checks=False).fit(table).get_feature_names_out())

    times = list(pd.to_datetime(times, format="ISO8601"))
    assert levels(times) == levels([str(time) for time in times])
    assert len(levels(times)) == 3
