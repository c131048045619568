"""Exported trees: their cuts, their gaps and their shapes."""

import numpy as np
import onnx
import pandas as pd
import pytest
from pipelines import check, fitted, simulated
from runtimes import run_onnx
from sklearn.datasets import load_iris

from foldwise import Pipeline

pytest_plugins = ["runtime_fixtures"]
pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")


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


def test_trees_on_components_of_balanced_levels_keep_their_cuts(everywhere):
    table = pd.DataFrame({"site": np.resize(list("abcde"), 260), "arm": np.repeat(list("wxyz"), 65)})
    check(everywhere, fitted("onehot, pca(k=3)", "boost(rounds=5)", "signed", table), table)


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
