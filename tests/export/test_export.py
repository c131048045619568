"""Exported pipelines, run by onnxruntime and by the databases, against `predict` and `transform`.

PostgreSQL joins in if FOLDWISE_POSTGRES names the folder of its programs. FOLDWISE_DIALECTS names the only
databases to use.
"""

import io
import os
import subprocess
import unicodedata
from functools import cache

import numpy as np
import onnx
import pandas as pd
import pytest
from pipelines import HOSTILE, assert_same, check, expected, fitted, simulated
from runtimes import ROW, Database, Onnx, connect, run_onnx
from sklearn.datasets import load_iris

import foldwise
from conftest import BINARY, ROOT
from conftest import foldwise as command
from foldwise import FoldwiseError, Pipeline

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

CANCER = ROOT / "examples" / "breast_cancer.csv"
DIALECTS = ["duckdb", "sqlite", *(["postgres"] if "FOLDWISE_POSTGRES" in os.environ else [])]
DIALECTS = os.environ.get("FOLDWISE_DIALECTS", " ".join(DIALECTS)).split()


@pytest.fixture(scope="module")
def databases(request):
    def start(dialect):
        context = connect(dialect)
        database = Database(dialect, context.__enter__())
        request.addfinalizer(lambda: context.__exit__(None, None, None))
        return database

    return [start(dialect) for dialect in DIALECTS]


@pytest.fixture
def everywhere(databases, tmp_path):
    return [Onnx(tmp_path), *databases]


@cache
def cancer():
    table = pd.read_csv(CANCER, index_col="id").rename(columns={"mean texture": HOSTILE})
    return table.drop(columns="diagnosis"), table.diagnosis


@pytest.mark.parametrize(
    ("steps", "model"),
    [
        ("impute, onehot, zscore", "ridge"),
        ("yeojohnson|robust, select(k=5|10)", "lasso(penalty=0.01|0.1)"),
        ("log1p, zscore, pca(k=5)", "boost(rounds=20)"),
        ("yeojohnson", "forest(trees=40)"),
        ("minmax", "mlp(hidden=[8, 4], epochs=30)"),
    ],
)
def test_breast_cancer(everywhere, steps, model):
    features, diagnosis = cancer()
    check(everywhere, Pipeline(steps, model).fit(features[:450], diagnosis[:450]), features)


@pytest.mark.parametrize(
    ("model", "target", "calibrate", "threshold"),
    [
        ("ridge", "two", None, "youden"),
        ("ridge", "two", "sigmoid", "sensitivity=0.9"),
        ("ridge", "two", "isotonic", "f1"),
        ("ridge", "three", "sigmoid", None),
        ("tree", "two", "sigmoid", "cost=5:1"),
        ("forest(trees=5)", "three", "sigmoid", None),
        ("svm(c=1)", "two", None, "specificity=0.9"),
        ("svm(c=1)", "two", "isotonic", None),
        ("centroid", "three", "sigmoid", None),
    ],
)
def test_a_learned_calibration_and_threshold(everywhere, model, target, calibrate, threshold):
    pipeline = fitted("impute, zscore", model, target, calibrate=calibrate, threshold=threshold)
    check(everywhere, pipeline, simulated()[0])


@pytest.mark.parametrize(
    ("steps", "model", "target_steps"),
    [
        ("impute, onehot, zscore", "ridge(penalty=0.1)", "log"),
        ("impute(indicator=true), yeojohnson, onehot, select(k=40), zscore, pca(k=8)", "linear", None),
        ("yeojohnson, onehot", "boost(rounds=100)", "boxcox"),
        ("onehot", "forest(trees=3)", None),
    ],
)
def test_ames(everywhere, public, steps, model, target_steps):
    table = pd.read_csv(public("ames/AmesHousing.tsv"), sep="\t").rename(columns={"Lot Area": HOSTILE})
    features = table.drop(columns=["Order", "PID", "SalePrice"])
    pipeline = Pipeline(steps, model, target_steps=target_steps, categorical=["MS SubClass"])
    check(everywhere, pipeline.fit(features[::2], table.SalePrice[::2]), features[::5])


@pytest.mark.parametrize(
    "steps",
    [
        "none",
        "zscore(constant=zero), maxabs",
        "robust(constant=unit), minmax(low=-1, high=3, clip=true)",
        "log(on=dose), log2(offset=1, on=visits), log10(on=year), asinh(cofactor=5, on=[change, debt])",
        "log1p(on=dose), sqrt(on=visits), winsorize(lower=0.1), clip(low=-1, on=change)",
        "boxcox(on=[dose, year]), yeojohnson(on=[visits, change, debt])",
        "boxcox(lambda=0, on=dose), yeojohnson(lambda=2, standardize=false), yeojohnson(lambda=0, on=change)",
        "quantile(knots=50)",
        "yeojohnson, impute, quantile",
        "yeojohnson, bin(bins=7)",
        "bin(bins=3, encode=onehot, strategy=uniform, constant=zero)",
        "impute(indicator=true), dropmissing, topvar(k=4), expressed(min=0.5)",
        "impute, zscore, pca(k=3, whiten=true, on=[dose, visits, change, year])",
        "impute, zscore, kmeans(k=3)",
        "cpm(on=[dose, visits, year]), clr(offset=1, on=[dose, visits, year])",
        "normalize(on=[dose, change]), normalize(norm=l1), normalize(norm=max)",
        "rowzscore(on=[dose, change]), rowzscore(ddof=0)",
        "residualize(by=[year, visits])",
        "pareto, weigh(factor=3, on=[dose]), refgenes(genes=[visits, year])",
        "impute(strategy=halfmin, on=[dose]), impute, zscore, pls(k=2)",
        "yeojohnson(robust=true), boxcox(robust=true, on=[flat])",
        "spline(knots=5), spline(at=[1, 2, 4], on=[visits])",
        "impute, zscore, smote, undersample",
        "zscore(by=year)",
        "robust(by=visits)",
        "impute, combat(by=year, keep=[visits])",
    ],
)
def test_steps(everywhere, steps):
    check(everywhere, fitted(steps), simulated()[0])


@pytest.mark.parametrize("step", ["rowrank", "quantilenorm", "sizefactors"])
def test_steps_that_sort_a_row_are_for_onnx_alone(tmp_path, step):
    random = np.random.default_rng(2)
    counts = pd.DataFrame(random.poisson(np.geomspace(1, 90, 13), (260, 13)).astype(float)).add_prefix("g")
    counts = counts.mask(random.random(counts.shape) < 0.05)
    counts.iloc[-1], counts.iloc[-2, :-1] = np.nan, np.nan
    for steps in (step, f"log1p, {step}"):
        check([Onnx(tmp_path)], fitted(steps, features=counts), counts)
    model = "centroid" if step == "sizefactors" else "forest(trees=5)"
    check([Onnx(tmp_path)], fitted(step, model, features=counts[:200].fillna(1)), counts.fillna(1))
    with pytest.raises(FoldwiseError, match=f"step {step}: it sorts"):
        fitted(step, features=counts).to_sql()


@pytest.mark.parametrize(
    ("model", "target"),
    [
        ("linear", "signed"),
        ("elasticnet(penalty=0.05)", "three"),
        ("lasso(penalty=100)", "two"),
        ("baseline", "three"),
        ("centroid", "two"),
        ("centroid(shrink=1)", "three"),
        ("svm(c=1)", "two"),
        ("svm(c=1)", "three"),
        ("svm(c=1)", "signed"),
        ("mlp(hidden=[1], epochs=20)", "signed"),
        ("mlp(hidden=[5], epochs=20)", "three"),
    ],
)
def test_models(everywhere, model, target):
    check(everywhere, fitted("impute, zscore", model, target), simulated()[0])


@pytest.mark.parametrize(
    ("steps", "model", "target"),
    [
        ("none", "tree", "signed"),
        ("none", "tree(min_leaf=500)", "two"),
        ("yeojohnson", "forest(trees=10)", "three"),
        ("asinh, impute, zscore, clip(high=1)", "forest(trees=10)", "two"),
        ("log(on=year), zscore, quantile", "boost(rounds=10)", "three"),
        ("impute, yeojohnson, pca(k=3)", "forest(trees=10)", "signed"),
        ("rowzscore", "boost(rounds=10)", "two"),
    ],
)
def test_trees_send_training_values_and_gaps_the_same_way(everywhere, steps, model, target):
    check(everywhere, fitted(steps, model, target), simulated()[0])


@pytest.mark.parametrize("step", ["rowzscore", "normalize", "normalize(norm=l1)", "cpm", "kmeans(k=2)"])
def test_steps_across_a_row_keep_every_bit_for_a_tree_to_split_on(everywhere, step):
    # Rows of a few values are often equal but for the rounding of their sums.
    tenths = pd.DataFrame(np.random.default_rng(5).integers(1, 4, (260, 37)) / 10).add_prefix("g")
    pipeline = fitted(step, features=tenths)
    for runtime in everywhere:
        np.testing.assert_array_equal(runtime.run(pipeline, tenths), pipeline.transform(tenths))
    check(everywhere, fitted(step, "tree", "signed", tenths), tenths)


@pytest.mark.parametrize("model", ["tree", "forest(trees=20)", "boost(rounds=20)"])
def test_a_root_whose_children_are_a_leaf_and_a_split(everywhere, tmp_path, model):
    iris = load_iris(as_frame=True)
    species = iris.target_names[iris.target]
    pipeline = Pipeline("none", model).fit(iris.data, species)
    check(everywhere, pipeline, iris.data)
    assert (run_onnx(tmp_path / "model.onnx", iris.data).prediction == species).mean() > 0.95
    assert_roots_have_two_children(tmp_path / "model.onnx")


def test_a_root_may_have_its_leaf_on_either_side(everywhere, tmp_path):
    rows = pd.DataFrame({"x": np.arange(30.0)})
    for outcome in ([100.0] * 10 + [1.0] * 10 + [2.0] * 10, [1.0] * 10 + [2.0] * 10 + [100.0] * 10):
        # The first tree's numbers start from 0 for both kinds, and the others' drift apart.
        for model in ("tree", "boost(rounds=3, min_leaf=1)"):
            check(everywhere, Pipeline("none", model, task="regression").fit(rows, outcome), rows)
            assert_roots_have_two_children(tmp_path / "model.onnx")


def assert_roots_have_two_children(path):
    """onnxruntime 1.21 to 1.23 go by the children's numbers alone."""
    for node in onnx.load(path).graph.node:
        lists = {attribute.name: attribute.ints for attribute in node.attribute}
        for root in lists.get("tree_roots", []):
            assert lists["nodes_truenodeids"][root] != lists["nodes_falsenodeids"][root]


def test_deep_and_bushy_trees_stay_within_the_parsers(everywhere):
    ramp = pd.DataFrame({"x": np.arange(2048)})
    # Each split takes one row off the first, and halves the second.
    for rows, outcome in ((ramp[:300], 3.0 ** (ramp.x[:300] / 2 - 140)), (ramp, ramp.x * 1.0)):
        check(everywhere, Pipeline("none", "tree").fit(rows, outcome), rows)


@pytest.mark.parametrize(
    ("steps", "target"),
    [
        ("log10(offset=1), zscore", "positive"),
        ("log1p, minmax", "positive"),
        ("sqrt", "positive"),
        ("boxcox", "positive"),
        ("boxcox(lambda=-1)", "positive"),
        ("asinh, robust", "signed"),
        ("yeojohnson", "signed"),
        ("yeojohnson(lambda=3.5), zscore", "signed"),
        ("log, quantile", "positive"),
    ],
)
def test_target_steps_are_undone_even_where_there_is_no_inverse(everywhere, steps, target):
    check(everywhere, fitted("impute", "linear", target, target_steps=steps), simulated()[0])


@pytest.mark.parametrize("positive", ["it's", "no\\"])
def test_a_threshold_and_its_ties(everywhere, positive):
    pipeline = fitted("none", "forest(trees=4)", positive=positive, threshold=0.25)
    assert 0.25 in pipeline.predict_proba(simulated()[0])
    check(everywhere, pipeline, simulated()[0])


def test_wild_values_neither_overflow_nor_underflow(everywhere):
    wild = simulated()[0].assign(change=np.geomspace(1e-200, 1e100, 260) * np.resize([1, -1], 260))
    check(everywhere, fitted("impute, zscore", "logistic(penalty=0.01)", "three"), wild)
    check(everywhere, fitted("asinh, yeojohnson"), wild)
    check(everywhere, fitted("impute", "linear", "positive", target_steps="log"), wild)


@pytest.mark.parametrize(
    ("steps", "offset"),
    [
        ("impute, zscore, rowrank", 0),
        ("impute, zscore, quantile", 0),
        ("rowrank", 1.7e15),
        ("quantilenorm", 1.7e15),
    ],
)
def test_values_are_tied_as_they_are_in_the_engine(everywhere, tmp_path, steps, offset):
    # The columns are shuffles of one another, so their z-scores differ only by rounding.
    random, column = np.random.default_rng(0), np.resize([0.1, 0.2, 0.2, 0.3, np.nan], 260)
    values = offset + np.round(column * 10) if offset else column
    table = pd.DataFrame({name: random.permutation(values) for name in "abcdef"})
    runtimes = everywhere if steps.endswith("quantile") else [Onnx(tmp_path)]
    check(runtimes, fitted(steps, features=table), table)


def test_trees_on_components_of_balanced_levels_keep_their_cuts(everywhere):
    table = pd.DataFrame({"site": np.resize(list("abcde"), 260), "arm": np.repeat(list("wxyz"), 65)})
    check(everywhere, fitted("onehot, pca(k=3)", "boost(rounds=5)", "signed", table), table)


def test_a_scale_near_one_keeps_its_digits(everywhere):
    near = pd.DataFrame({"x": np.linspace(-1e3, 1e3, 260)})
    check(everywhere, fitted("asinh(cofactor=1.00000001)", features=near), near)
    check(everywhere, fitted("maxabs", "linear", "signed", near * np.pi), near)


@pytest.mark.parametrize(
    ("steps", "model", "column", "value"),
    [
        ("log(on=dose), impute", "logistic(penalty=1)", "dose", 0),
        ("sqrt(on=dose)", "tree", "dose", -1),
        ("boxcox(on=dose)", "none", "dose", -1),
        ("impute(on=[dose, change, debt])", "logistic(penalty=1)", "visits", np.nan),
        ("impute(on=[dose, change, debt]), pca(k=2)", "tree", "visits", np.nan),
        ("cpm(on=[visits, year])", "none", "visits", -1),
        ("none", "tree", "change", np.inf),
    ],
)
def test_a_row_that_predict_refuses_gets_no_result(everywhere, steps, model, column, value):
    pipeline, rows = fitted(steps, model), simulated()[0][:5].astype(float)
    rows.loc[4, column] = value
    with pytest.raises(FoldwiseError):
        expected(pipeline, rows)
    for runtime in everywhere:
        given = runtime.run(pipeline, rows)
        assert given.iloc[4].isna().all()
        assert_same(given[:4], expected(pipeline, rows[:4]))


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


def test_only_the_features_that_matter_are_read(databases):
    pipeline, features = fitted("impute, zscore, select(k=1)", "logistic(penalty=1)"), simulated()[0]
    for database in databases:
        assert_same(database.run(pipeline, features[["change"]]), expected(pipeline, features))
        # SQLite would read an unknown quoted name as a string.
        with pytest.raises(Exception, match="change"):
            database.run(pipeline, features[["dose"]])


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


@pytest.mark.parametrize("model", ["cox", "lasso(penalty=0.05, ties=breslow)"])
def test_cox_models_give_a_risk_and_survival_at_each_horizon(everywhere, model):
    # The last horizon comes before the first event, and the last rows would overflow a plain exponential.
    pipeline = fitted("impute, zscore", model, "survival", horizon=[1, 0.25, 0.001])
    features = simulated()[0].copy()
    features.loc[[258, 259], "change"] = [1e5, -1e5]
    check(everywhere, pipeline, features)


def test_a_survival_forest_is_refused_by_name():
    with pytest.raises(FoldwiseError, match=r"`forest\(trees=2\)` cannot be exported"):
        fitted("none", "forest(trees=2)", "survival").to_sql()


def with_text():
    """The last rows have levels that training never saw."""
    features, random = simulated()[0], np.random.default_rng(2)
    code = pd.Series(random.integers(np.where(features.index < 200, 30, 40))).map("c{}".format)
    size = pd.Series(random.choice(["S", "M", "L", None], 260))
    return pd.DataFrame({"visits": features.visits, "code": code, "size": size})


@pytest.mark.parametrize(
    ("steps", "model", "target"),
    [
        ("targetencode", "none", "three"),
        ("targetencode", "boost(rounds=10)", "signed"),
        ("ordinal(order=[S, M, L], on=[size]), ordinal", "none", "two"),
        ("ordinal", "tree", "two"),
        ("onehot(max_levels=3, drop=first), zscore", "ridge(penalty=0.1)", "two"),
    ],
)
def test_encodings(everywhere, steps, model, target):
    check(everywhere, fitted(steps, model, target, with_text()), with_text())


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
