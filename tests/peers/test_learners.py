"""Trees and networks, whose fits hang on chance or on ties, score as well as scikit-learn's."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, neural_network, tree
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from test_models import CLASSES, NUMBERS

from conftest import ROOT

DATA = Path(os.environ.get("FOLDWISE_DATA", ROOT.parent / "shared" / "data"))
SEEDS = range(3)


def public(file, target, separator, dropped=()):
    if not (DATA / file).exists():
        pytest.skip(f"there is no public data at {DATA / file}")
    table = pd.read_csv(DATA / file, sep=separator).drop(columns=list(dropped))
    return table.drop(columns=target), table[target]


TABLES = {
    "breast_cancer": lambda: CLASSES["two"],
    "ames": lambda: public("ames/AmesHousing.tsv", "SalePrice", "\t", ["Order", "PID"]),
    "wine_quality": lambda: public("wine_quality/winequality-red.csv", "quality", ";"),
}

# For classes and for numbers. The forests are small to keep the test short.
PEERS = {
    "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {}),
    "forest(trees=40)": (
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        {"n_estimators": 40},
    ),
    "boost": (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor, {}),
    "mlp": (neural_network.MLPClassifier, neural_network.MLPRegressor, {"hidden_layer_sizes": [64]}),
}


def peer_score(model, features, target, folds, seed):
    is_numeric = pd.api.types.is_numeric_dtype(target)
    peer = PEERS[model][is_numeric](random_state=seed, **PEERS[model][2])
    encode = make_column_transformer(
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_exclude="number"),
        ),
        remainder=SimpleImputer(strategy="median") if model == "mlp" else "passthrough",
    )
    if model == "mlp":
        if is_numeric:
            peer = TransformedTargetRegressor(
                peer.set_params(early_stopping=True), transformer=StandardScaler()
            )
        peer = make_pipeline(StandardScaler(), peer)
    peer, scores = make_pipeline(encode, peer), []
    for _, rows in folds.groupby("fold").id:
        peer.fit(features.drop(rows), target.drop(rows))
        if is_numeric:
            scores.append(r2_score(target[rows], peer.predict(features.loc[rows])))
        else:
            scores.append(roc_auc_score(target[rows], peer.predict_proba(features.loc[rows])[:, 1]))
    return np.mean(scores)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("model", PEERS)
def test_scores_are_as_good_within_the_spread_between_seeds(cv, table, model):
    """A seed draws the folds, which the two share, and each one's own randomness."""
    features, target = TABLES[table]()
    steps = "impute, onehot, zscore" if model == "mlp" else "onehot"
    metric = "r2" if pd.api.types.is_numeric_dtype(target) else "auc"
    ours, theirs = [], []
    for seed in SEEDS:
        run = cv(
            features, target, "--steps", steps, "--model", model, "--folds", 2, "--repeats", 1, "--seed", seed
        )
        ours.append(run.summary["scores"][metric]["mean"])
        theirs.append(peer_score(model, features, target, run.table("folds.csv"), seed))
    print(model, table, np.round(ours, 4), np.round(theirs, 4))
    assert np.mean(ours) >= np.mean(theirs) - np.ptp(theirs)


def coarse(data):
    """Few values, each so common that no held-out one falls between a threshold and a midpoint, and gaps."""
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.integers(4, size=(3000, 11)).astype(float)).add_prefix("x")
    signal = features.x0 * features.x9 + features.x2 + random.normal(size=3000)
    features = features.mask(random.random(features.shape) < 0.15)
    return features, pd.qcut(signal, [0, *data, 1], labels=False).map("c{}".format) if data else signal


@pytest.mark.parametrize("cuts", [[], [0.3], [0.2, 0.6]], ids=["numbers", "two", "three"])
@pytest.mark.parametrize(
    ("model", "name", "settings"),
    [
        ("tree(depth=3, min_leaf=120", "tree", {"max_depth": 3, "min_samples_leaf": 120}),
        (
            "boost(rounds=5, leaves=6, min_leaf=150, penalty=2",
            "boost",
            {"max_iter": 5, "max_leaf_nodes": 6, "min_samples_leaf": 150, "l2_regularization": 2},
        ),
    ],
)
def test_without_ties_the_trees_are_the_same(cv, cuts, model, name, settings):
    features, target = coarse(cuts)
    run = cv(features, target, "--steps", "none", "--model", f"{model}, balance={bool(cuts)})", "--folds", 2)
    peer = PEERS[name][not cuts](**settings, **({"class_weight": "balanced"} if cuts else {}))
    for _, fold in run.table("predictions.csv").groupby("fold"):
        peer.fit(features.drop(fold.id), target.drop(fold.id))
        theirs = (peer.predict_proba if cuts else peer.predict)(features.loc[fold.id])
        assert_allclose(fold.filter(regex="^p_") if cuts else fold.prediction, theirs, rtol=0, atol=1e-6)


def test_a_deep_tree_parts_its_training_rows_as_scikit_learn_does(cv):
    features, target = NUMBERS["tall"]
    run = cv(
        features, target, "--steps", "none", "--model", "tree(min_leaf=12)", "--folds", 2, "--repeats", 1
    )
    parameters = run.parameters()
    for number, fold in run.table("predictions.csv").groupby("fold"):
        peer = tree.DecisionTreeRegressor(min_samples_leaf=12).fit(
            features.drop(fold.id), target.drop(fold.id)
        )
        learned = parameters[parameters.fold == number].set_index("parameter").value
        assert learned["leaves"] == peer.get_n_leaves()
        assert_allclose(learned["importance"], peer.feature_importances_, rtol=0, atol=1e-9)
