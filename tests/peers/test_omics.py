"""The steps of omics studies, against live peers, hand calculations, omics.R and omics_peers.py."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.impute import KNNImputer

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning")

HERE = Path(__file__).resolve().parent
R = json.loads((HERE / "omics.json").read_text())
RECORDED = json.loads((HERE / "omics_peers.json").read_text())
TABLE = pd.read_csv(HERE / "omics.csv")
TRAINING, NEW = TABLE[TABLE.set == "training"], TABLE[TABLE.set == "new"]
GENES = list(TABLE.filter(regex="^g"))


def fitted(steps, columns, target=None, rows=TRAINING):
    return foldwise.Pipeline(steps, "none").fit(rows[columns], target)


@pytest.mark.parametrize(
    ("name", "settings", "kept"),
    [("plain", "", []), ("kept", ", keep=[age, sex]", ["age", "sex"]), ("reference", ", reference=b", [])],
)
def test_combat_equals_sva_on_the_training_rows(name, settings, kept):
    ours = fitted(f"combat(by=lab{settings})", [*GENES, "lab", *kept]).transform(TRAINING)
    assert list(ours) == GENES + kept
    # sva stops iterating at a relative change of 1e-4.
    assert_allclose(ours[GENES], R[name], atol=2e-4)


def test_combat_equals_neuroharmonize_on_new_rows():
    ours = fitted("combat(by=lab, keep=[age])", [*GENES, "lab", "age"]).transform(NEW)
    assert_allclose(ours[GENES], RECORDED["combat"], atol=2e-4)


def test_combat_adapts_a_copy_of_a_known_batch_as_it_corrected_that_batch():
    pipeline = fitted("combat(by=lab)", [*GENES, "lab"])
    known = TRAINING[TRAINING.lab == "a"]
    adapted = pipeline.adapt(known.assign(lab="d"))
    assert_allclose(adapted.transform(known.assign(lab="d")), pipeline.transform(known), rtol=1e-9)
    pd.testing.assert_frame_equal(adapted.transform(NEW), pipeline.transform(NEW), check_exact=True)


def test_combat_leaves_a_feature_that_is_constant_in_one_batch():
    rows = TRAINING.assign(g0=TRAINING.g0.where(TRAINING.lab != "a", 5.0))
    ours = fitted("combat(by=lab)", [*GENES, "lab"], rows=rows).transform(rows)
    assert ours.g0.equals(rows.g0)
    assert not np.allclose(ours.g1, rows.g1)


@pytest.mark.parametrize("step", ["zscore", "robust"])
def test_each_batch_has_its_own_centre_and_scale(step):
    def by_hand(training, new):
        if step == "zscore":
            return (new - training.mean()) / training.std()
        return (new - training.median()) / (training.quantile(0.75) - training.quantile(0.25))

    pipeline = fitted(f"{step}(by=lab)", [*GENES, "lab"])
    for lab, rows in NEW.groupby("lab"):
        assert_allclose(pipeline.transform(rows), by_hand(TRAINING[TRAINING.lab == lab][GENES], rows[GENES]))
    elsewhere = NEW.assign(lab="d")
    with pytest.warns(foldwise.FoldwiseWarning, match="unseen-batch"):
        assert_allclose(pipeline.transform(elsewhere), by_hand(TRAINING[GENES], NEW[GENES]))
    adapted = pipeline.adapt(elsewhere[:7])
    assert_allclose(adapted.transform(elsewhere), by_hand(NEW[GENES][:7], NEW[GENES]))
    with pytest.raises(foldwise.FoldwiseError, match="no parameters for the batch `d`"):
        fitted(f"{step}(by=lab, unseen=error)", [*GENES, "lab"]).transform(elsewhere)


def test_steps_by_hand():
    training, new = TRAINING[GENES], NEW[GENES]
    expected = {
        "pareto": (new - training.mean()) / np.sqrt(training.std()),
        "weigh(factor=0.3, on=[g1])": new.assign(g1=0.3 * new.g1),
        "refgenes(genes=[g0, g1])": new.sub((new.g0 + new.g1) / 2, axis=0),
    }
    for steps, wanted in expected.items():
        pd.testing.assert_frame_equal(fitted(steps, GENES).transform(new), wanted, rtol=1e-12)
    gaps = pd.DataFrame({"right": [np.nan, 4.0]})
    filled = fitted("impute(strategy=halfmin)", ["right"]).transform(gaps)
    assert filled.right.tolist() == [TRAINING.right.min() / 2, 4]


@pytest.mark.parametrize("name", ["right", "even", "left"])
@pytest.mark.parametrize("method", ["boxcox", "yeojohnson"])
def test_robust_powers_equal_robpy(method, name):
    pipeline = fitted(f"{method}(robust=true, ddof=0)", [name])
    power, *values = RECORDED[f"{method} {name}"]
    # robpy's searches stop at 1e-5.
    assert_allclose(pipeline.parameters_.query("parameter == 'lambda'").value, power, atol=1e-4)
    assert_allclose(pipeline.transform(NEW)[name], values, rtol=1e-3, atol=1e-3)


BELL = stats.norm.ppf((np.arange(200) + 0.5) / 200)


@pytest.mark.parametrize(
    ("method", "values", "power"),
    [
        ("boxcox", np.r_[100 + 10 * BELL, 201:211, 9999], 1),
        ("yeojohnson", np.r_[100 + 10 * BELL, 201:211, 9999], 1),
        ("boxcox", np.exp(np.r_[BELL, np.linspace(5, 15, 22)]), 0),
    ],
)
def test_a_huge_outlier_does_not_let_lesser_ones_bend_a_robust_power(method, values, power):
    pipeline = foldwise.Pipeline(f"{method}(robust=true)", "none").fit(values[:, None])
    assert_allclose(pipeline.parameters_.query("parameter == 'lambda'").value, power, atol=0.05)


@pytest.mark.parametrize("k", [1, 5])
def test_nearest_neighbours_fill_as_scikit_learn_does(k):
    holed = TABLE[GENES].mask(np.random.default_rng(0).random((60, 16)) < 0.25)
    pipeline = fitted(f"impute(strategy=knn, k={k})", GENES, rows=holed[:48])
    assert_allclose(pipeline.transform(holed), KNNImputer(n_neighbors=k).fit(holed[:48]).transform(holed))


@pytest.mark.parametrize("target", ["number", "class", "lab"])
def test_pls_equals_scikit_learn(target):
    y = TRAINING[target]
    peer = PLSRegression(4, scale=False, tol=1e-24, max_iter=10_000)
    peer.fit(TRAINING[GENES], pd.get_dummies(y).astype(float) if target == "lab" else y)
    ours = fitted("pls(k=4)", GENES, y).transform(NEW)
    assert list(ours) == ["pls1", "pls2", "pls3", "pls4"]
    assert_allclose(ours, peer.transform(NEW[GENES]), atol=1e-7)


@pytest.mark.parametrize("target", ["number", "class"])
def test_features_enter_the_lasso_in_the_order_of_glmnet(target):
    for k in range(1, 9):
        kept = fitted(f"select(k={k}, by=lasso)", GENES, TRAINING[target]).get_feature_names_out()
        assert set(kept) == set(R[f"entry_{target}"][:k])


def test_combat_scores_as_chance_on_noise_once_unbalanced_batches_are_held_out():
    """Within a lab the classes are noise, but the labs differ in their share of cases and in their level."""
    aucs = []
    for seed in range(20):
        random, lab = np.random.default_rng(seed), np.arange(160) % 4
        cases = random.random(160) < np.array([0.2, 0.4, 0.6, 0.8])[lab]
        noise = pd.DataFrame(random.normal(size=(160, 100)) + random.normal(size=(4, 100))[lab])
        steps = "combat(by=lab), zscore, select(k=10)"
        for options in ({}, {"reference_rows": 10}):
            table = noise.assign(lab=lab)
            run = foldwise.cv(
                table, cases, steps=steps, model="ridge(penalty=1)", fold_column="lab", **options
            )
            aucs.append(run.scores.auc.mean())
    assert abs(np.mean(aucs) - 0.5) < 0.03


def test_tables_in_a_dict_are_blocks(tmp_path):
    blocks = {
        "data": TRAINING[GENES[:8]],
        "rna": TRAINING[GENES[8:]][::-1],
        "sheet": TRAINING[["lab", "age"]],
    }
    steps = "zscore(by=lab, on=[!@sheet]), pca(k=2, on=[@rna])"
    fold = foldwise.prepare(blocks, TRAINING.number, steps=steps, features="*,age", groups="lab", folds=3)[0]
    assert sorted(fold.training) == ["age", *GENES[:8], "rna:pc1", "rna:pc2"]
    assert fold.groups.tolist() == TRAINING.lab.iloc[fold.training_rows].tolist()
    assert pd.crosstab(fold.groups, fold.inner_folds).gt(0).sum(axis=1).eq(1).all()

    run = foldwise.cv(blocks, TRAINING.number, steps=steps, features="*,age", repeats=1)
    run.save(tmp_path / "run")
    assert foldwise.verify(tmp_path / "run")
    pipeline = run.fit()
    new = {name: NEW[list(block)] for name, block in blocks.items()}
    assert_allclose(foldwise.load_run(tmp_path / "run").fit().predict(new), pipeline.predict(new))
    with pytest.raises(foldwise.FoldwiseError, match="of the block `rna`"):
        pipeline.predict({"data": new["data"], "sheet": new["sheet"]})
    with pytest.raises(foldwise.FoldwiseError, match="the block `rna` lacks the row 47"):
        foldwise.cv(blocks | {"rna": blocks["rna"][1:]}, TRAINING.number)
