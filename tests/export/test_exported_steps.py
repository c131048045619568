"""Each exported step against `transform`."""

import numpy as np
import pandas as pd
import pytest
from pipelines import assert_same, check, expected, fitted, simulated
from runtimes import Onnx

from foldwise import FoldwiseError, Pipeline

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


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


@pytest.mark.parametrize("step", ["rowzscore", "normalize", "normalize(norm=l1)", "cpm", "kmeans(k=2)"])
def test_steps_across_a_row_keep_every_bit_for_a_tree_to_split_on(everywhere, step):
    # Rows of a few values are often equal but for the rounding of their sums.
    tenths = pd.DataFrame(np.random.default_rng(5).integers(1, 4, (260, 37)) / 10).add_prefix("g")
    pipeline = fitted(step, features=tenths)
    for runtime in everywhere:
        np.testing.assert_array_equal(runtime.run(pipeline, tenths), pipeline.transform(tenths))
    check(everywhere, fitted(step, "tree", "signed", tenths), tenths)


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


def test_na_is_missing_in_an_order_that_lacks_it(everywhere):
    sizes = pd.DataFrame({"size": ["L", "NA", "S", "S"]})
    pipeline = Pipeline("ordinal(order=[S, L]), impute(strategy=constant, value=-1)").fit(sizes)
    for runtime in everywhere:
        assert runtime.run(pipeline, sizes)["size"].tolist() == [1, -1, 0, 0]
