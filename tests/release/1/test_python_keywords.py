"""Every keyword of the first release, in every form of value that it accepted.

That release took any value whose `str` the command would take, so the forms are looser than its annotations.
"""

from decimal import Decimal
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import pytest
import tomllib
from release_1_desk import lay_out, simulated

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

TABLE = simulated()
BASE = {"target": "two", "features": "a,b,c", "model": "knn(k=3)", "repeats": 1}
LINEAR = {"target": "number", "model": "linear"}
READING = (
    "id drop features categorical na samples samples_in sheet layer delimiter decimal encoding header_row "
    "samples_sheet samples_delimiter samples_header_row date_order threads max_memory"
)
STUDY = (
    "target task positive repeats seed group group_pattern fold_column holdout splits time gap batch "
    "inner_folds target_steps metric tune_metric threshold permutations chunk_rows checks strict"
)


class Place:
    """A path that is not pathlib's, and whose `str` is no path."""

    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return self.path


def whole(number):
    return [number, str(number), np.int64(number), np.uint8(number), [number]]


def several(*items):
    return [list(items), items, set(items), np.array(items), pd.Index(items), pd.Series(items)]


def by_row(name):
    return [name, TABLE[name], TABLE[name].to_numpy(), TABLE[name].tolist(), TABLE[[name]]]


# A keyword, its forms, what else the run is given, and what study.toml or else the summary then says.
IN_MEMORY = [
    ("steps", ["log, zscore", ["log", "zscore"], ("log", "zscore")], {}, {"steps": "log, zscore"}),
    ("steps", ["none", []], {}, {"steps": "none"}),
    ("target_steps", ["log, zscore", ["log", "zscore"]], LINEAR, {"target-steps": "log, zscore"}),
    ("target_steps", [None, "none", []], LINEAR, {"summary.target_steps": None}),
    ("model", ["tree", np.str_("tree")], {}, {"model": "tree"}),
    ("folds", [3, "3", np.int64(3)], {}, {"folds": 3}),
    ("folds", ["loo", "LOO"], {}, {"folds": "loo"}),
    ("folds", by_row("site")[1:], {}, {"design.kind": "fold-column", "design.folds": 3}),
    ("fold_column", by_row("site"), {}, {"design.kind": "fold-column", "design.folds": 3}),
    ("repeats", whole(2), {}, {"repeats": 2}),
    ("seed", [*whole(7), "+7", "007"], {}, {"seed": 7}),
    ("seed", [None, []], {}, {"seed": 0}),
    ("inner_folds", whole(3), {}, {"inner-folds": 3}),
    ("permutations", whole(2), {}, {"permutations": 2}),
    ("gap", whole(1), LINEAR | {"time": "visit"}, {"gap": 1}),
    ("threads", whole(2), {}, {}),
    ("max_memory", [4_000_000_000, 4e9, np.int64(4e9), "4G", "4 gb", "2GiB", "4000000000"], {}, {}),
    ("threshold", [0.3, "0.3", np.float64(0.3), np.float32(0.3), Decimal("0.3")], {}, {"threshold": 0.3}),
    ("metric", ["f1", "F1", ["f1"]], {}, {"metric": "f1"}),
    ("tune_metric", ["mcc", "MCC"], {"model": "knn(k=1|3)"}, {"tuning.metric": "mcc"}),
    ("task", ["classification"], {"target": "code"}, {"task": "classification"}),
    ("task", ["regression"], {"target": "bit"}, {"task": "regression"}),
    ("target", by_row("three"), {}, {"task": "classification", "positive": None}),
    ("positive", ["no", np.str_("no")], {}, {"positive": "no"}),
    ("positive", [0, "0", 0.0, np.int64(0)], {"target": "bit"}, {"positive": "0"}),
    ("positive", [1, "1", 1.0], {"target": "bit"}, {"positive": "1"}),
    ("positive", [True, np.True_, "True"], {"target": TABLE.bit > 0}, {"positive": "True"}),
    ("positive", [False, np.False_, "false"], {"target": TABLE.bit > 0}, {"positive": "False"}),
    ("group", by_row("subject"), {}, {"design.groups": 15}),
    ("groups", by_row("subject"), {}, {"design.groups": 15}),
    ("group_pattern", [r"(S\d+)_"], {}, {"design.groups": 15}),
    ("holdout", ["site=west", TABLE.site == "west", [False, False, True] * 10], {}, {"design.held_out": 10}),
    ("splits", ["splits.csv", Path("splits.csv"), Place("splits.csv")], {}, {"design.kind": "given"}),
    ("time", [*by_row("visit"), pd.date_range("2020", periods=30)], LINEAR, {"design.kind": "time"}),
    ("date_order", ["dmy", "mdy"], LINEAR | {"time": "day"}, {"design.kind": "time"}),
    ("batch", ["site", ["site"], ("site",), TABLE.site, TABLE[["site"]]], {}, {"batch": ["site"]}),
    ("batch", [TABLE.site.to_numpy(), TABLE.site.tolist()], {}, {"batch": ["batch"]}),
    ("batch", [{"plate": [*TABLE.site], "lot": [*TABLE.code]}], {}, {"batch": ["plate", "lot"]}),
    ("batch", ["site,code", ["site", "code"], []], {}, {}),
    ("id", ["visit", TABLE.visit], {}, {"id": "visit"}),
    ("features", ["a,b", "a, B", *several("a", "b"), {"a": 0, "b": 0}.keys()], {}, {"summary.features": 2}),
    ("features", ["?", ["a,b", "c,d,e"]], {}, {"summary.features": 5}),
    ("drop", ["a,b", *several("a", "b")], {}, {"summary.features": 1}),
    ("drop", [[], ()], {}, {"summary.features": 3}),
    ("categorical", ["code", *several("code")], {"features": "a,code"}, {"learned": "level:2"}),
    ("na", [-999, "-999", np.int64(-999), *several(-999)], {"features": "a,marked"}, {"na": ["-999"]}),
    ("na", [["none", -9.5], ("none", "-9.5")], {}, {"na": ["none", "-9.5"]}),
    ("checks", [False, 0, None, np.False_], {}, {"no-checks": True}),
    ("checks", [True, 1], {}, {"no-checks": False}),
    ("strict", [False, 0, None], {}, {}),
]
ODD, WIDE = {"X": "odd.txt", "target": "année", "header_row": 2}, {"X": "wide.csv", "samples": "sheet.csv"}
TEXT_SHEET = WIDE | {"samples": "sheet.txt", "samples_delimiter": ":", "samples_header_row": 2}
IN_FILES = [
    ("X", ["table.csv", PurePath("table.csv"), Place("table.csv")], {}, {}),
    ("samples", ["sheet.csv", Path("sheet.csv"), Place("sheet.csv")], WIDE, {}),
    ("samples_in", ["columns", "Cols", "column"], WIDE, {"samples-in": "columns"}),
    ("samples_in", ["rows", "row"], {}, {"samples-in": "rows"}),
    ("sheet", ["all", *whole(2)], {"X": "book.xlsx"}, {"summary.features": 3}),
    ("layer", ["counts"], {"X": "cells.h5ad"}, {"layer": "counts"}),
    ("delimiter", ["semicolon", ";", "Semicolons"], ODD, {"delimiter": "semicolon"}),
    ("delimiter", ["tab", "\t", r"\t"], {"X": "tab.txt"}, {"delimiter": "tab"}),
    ("decimal", ["comma", ","], ODD, {"decimal": "comma"}),
    ("decimal", ["point", ".", "dot"], {}, {"decimal": "point"}),
    ("encoding", ["windows-1252", "latin1", "CP1252"], ODD, {}),
    ("header_row", whole(2), ODD, {"header-row": 2}),
    ("samples_sheet", ["labels", *whole(2)], WIDE | {"samples": "sheets.xlsx"}, {}),
    ("samples_delimiter", [":"], TEXT_SHEET, {"samples-delimiter": ":"}),
    ("samples_header_row", whole(2), TEXT_SHEET, {"samples-header-row": 2}),
    ("date_order", ["dmy", "DMY", "day-first"], LINEAR | {"time": "day"}, {"date-order": "dmy"}),
    ("chunk_rows", whole(8), LINEAR, {"chunk-rows": 8}),
]
CASES = [(name, forms, {"X": TABLE} | rest, says) for name, forms, rest, says in IN_MEMORY]
CASES += [(name, forms, {"X": "table.csv"} | rest, says) for name, forms, rest, says in IN_FILES]
each_keyword = pytest.mark.parametrize(
    ("name", "forms", "rest", "says"), CASES, ids=[case[0] for case in CASES]
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("desk"))


@pytest.fixture(autouse=True)
def _at_the_desk(desk, monkeypatch):
    monkeypatch.chdir(desk)


def test_the_cases_have_every_keyword():
    assert {case[0] for case in CASES} >= {*READING.split(), *STUDY.split()}


@each_keyword
def test_cv_takes_each_form(tmp_path, name, forms, rest, says):
    for form in forms:
        run = foldwise.cv(**BASE | rest | {name: form})
        run.save(tmp_path / "run", force=True)
        found = tomllib.loads((tmp_path / "run" / "study.toml").read_text("utf-8"))
        for part, keys in ({"summary": run.summary} | run.summary).items():
            found |= {f"{part}.{key}": keys[key] for key in keys} if isinstance(keys, dict) else {}
        if says.get("learned") in run.parameters.parameter.tolist():
            found["learned"] = says["learned"]
        assert {key: found.get(key) for key in says} == says, form


@each_keyword
def test_the_other_functions_take_each_keyword(name, forms, rest, says):
    options = BASE | rest | {name: forms[-1]}
    assert len(foldwise.prepare(**options)) > 0
    assert isinstance(foldwise.leaks(**options).honest, float)
    common = {key: value for key, value in options.items() if key not in ("steps", "model")}
    assert foldwise.probe(lambda table: table[["id"]].assign(x=1.0), **common)
    assert foldwise.inspect(**{key: common[key] for key in common.keys() - {"folds"}}).rows == 30
    if name in READING.split():
        reading = {key: common[key] for key in common.keys() & READING.split()}
        path = options["X"] if isinstance(options["X"], str) else "table.csv"
        assert len(foldwise.read(path, **reading | ({"id": "visit"} if name == "id" else {}))) == 30


def test_none_leaves_any_keyword_out():
    unset = dict.fromkeys(f"{READING} {STUDY} steps model groups folds client".split()) | {"checks": True}
    assert foldwise.cv("tab.txt", "two", **unset).summary == foldwise.cv("tab.txt", "two").summary


def test_columns_that_are_labelled_by_numbers_are_named_by_numbers():
    numbered = TABLE[["a", "b", "c", "code"]].set_axis(range(4), axis=1)
    for options in ({"drop": 0}, {"drop": [0], "categorical": [3]}, {"features": range(1, 4)}):
        assert foldwise.cv(numbered, TABLE.two, repeats=1, **options).summary["features"] == 3


def test_a_marker_that_is_a_number_makes_gaps():
    assert foldwise.read("table.csv", na=-999).marked.isna().sum() == 3
