"""The shortcuts of `leaks` against the same mistakes in scikit-learn, and `probe` on the example scripts."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from conftest import BINARY, ROOT, foldwise


def audit(*arguments):
    done = subprocess.run(
        [BINARY, *map(str, arguments), "--json"], capture_output=True, text=True, check=False
    )
    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == bool(findings), done.stderr
    return findings


@pytest.fixture
def cohort():
    features, target = make_classification(80, 40, n_informative=3, n_redundant=0, random_state=0)
    return pd.DataFrame(np.exp(features / 2)).add_prefix("x"), target


def test_each_shortcut_scores_as_the_same_mistake_in_scikit_learn(cv, cohort):
    features, y = cohort
    x = features.to_numpy()

    def pooled(run, k, scale="training", select="training"):
        scores = []
        for _, repeat in run.table("folds.csv").groupby("repeat"):
            predicted = np.empty(len(y))
            for _, fold in repeat.groupby("fold"):
                test = np.isin(np.arange(len(y)), fold.id)
                rows = {"training": ~test, "all": slice(None), "own": ~test}
                scaled = StandardScaler().fit(x[rows[scale]]).transform(x)
                if scale == "own":
                    scaled[test] = StandardScaler().fit_transform(x[test])
                kept = SelectKBest(k=5).fit(scaled[rows[select]], y[rows[select]]).transform(scaled)
                model = KNeighborsClassifier(k).fit(kept[~test], y[~test])
                predicted[test] = model.predict_proba(kept[test])[:, 1]
            scores.append(roc_auc_score(y, predicted))
        return np.mean(scores)

    def leaks(model):
        run = cv(features, y, "--steps", "zscore(ddof=0), select(k=5)", "--model", model, "--repeats", 2)
        found = json.loads(foldwise("leaks", "--config", run.folder / "study.toml", "--json"))
        return run, {"honest": found["honest"]} | {each["name"]: each["score"] for each in found["shortcuts"]}

    run, ours = leaks("knn(k=5)")
    assert ours == pytest.approx(
        {
            "honest": pooled(run, 5),
            "cohort:zscore": pooled(run, 5, scale="all"),
            "cohort:select": pooled(run, 5, scale="all", select="all"),
            "held-out-refit": pooled(run, 5, scale="own"),
            "all": pooled(run, 5, scale="all", select="all"),
        }
    )
    run, ours = leaks("knn(k=1|5|15)")
    assert ours["tuned-on-held-out"] == pytest.approx(max(pooled(run, k) for k in (1, 5, 15)))
    assert ours["all"] == pytest.approx(max(pooled(run, k, "all", "all") for k in (1, 5, 15)))


@pytest.mark.parametrize("parameter", ["sd", "coefficient", "intercept"])
def test_verify_names_an_altered_parameter(cv, cohort, parameter):
    features, y = cohort
    folder = cv(features * 1e-12, y, "--repeats", 2, "--model", "ridge(penalty=0.1)").folder
    table = pd.read_parquet(folder / "parameters.parquet").sample(frac=1, random_state=0)
    table.to_parquet(folder / "parameters.parquet")
    assert audit("verify", folder) == []

    line = table.query("repeat == 2 and fold == '3' and parameter == @parameter").value.abs().idxmax()
    table.loc[line, "value"] *= 1.0001
    table.to_parquet(folder / "parameters.parquet")
    findings = audit("verify", folder)
    assert [each["code"] for each in findings[:2]] == ["parameters-differ", "predictions-differ"]
    assert findings[0]["message"].startswith("repeat 2, fold 3")
    assert f"`{parameter}`" in findings[0]["message"]


@pytest.mark.parametrize(
    ("run", "fold", "parameter", "factor", "shift"),
    [
        # The inner scores of this fold are undetermined.
        ("inner-optima", "repeat == 2 and fold == '5'", "place", 1, 1),
        ("inner-optima", "repeat == 2 and fold == '5'", "penalty", 1.001, 0),
        ("inner-optima", "repeat == 2 and fold == '5'", "coefficient", 1.001, 0),
        ("inner-optima", "repeat == 2 and fold == '5'", "inner_rmse", 0.1, 0),
        ("inner-optima", "repeat == 2 and fold == '5'", "inner_rmse", 2, 0),
        ("outer-optima", "fold == '1'", "coefficient", 1.001, 0),
        ("outer-optima", "fold == '1'", "selected", 1, 1),
    ],
)
def test_an_old_lasso_with_several_optima_cannot_be_altered(tmp_path, run, fold, parameter, factor, shift):
    saved = ROOT / "crates/foldwise-cli/tests/old_rules/lasso"
    folder = shutil.copytree(saved / run, tmp_path / "run")
    table = pd.read_parquet(folder / "parameters.parquet")
    line = table.query(f"{fold} and parameter == @parameter").value.abs().idxmax()
    table.loc[line, "value"] = table.loc[line, "value"] * factor + shift
    table.to_parquet(folder / "parameters.parquet")
    assert audit("verify", folder, "--data", saved / f"{run}.csv")[0]["code"] == "parameters-differ"


def probe(tmp_path, cohort, interpreter, script):
    features, y = cohort
    gaps = np.random.default_rng(0).random(features.shape) < 0.03
    features.mask(gaps).assign(y=y).to_csv(tmp_path / "table.csv", index_label="id")
    command = shlex.join([interpreter, str(ROOT / "examples" / "probe" / script), "{in}", "{out}"])
    return [
        each["code"] for each in audit("probe", tmp_path / "table.csv", "--target", "y", "--run", command)
    ]


@pytest.mark.parametrize(
    ("script", "codes"),
    [
        ("honest.py", []),
        ("scale_all_rows.py", ["held-out-features", "held-out-batch"]),
        ("impute_all_rows.py", ["held-out-features", "held-out-batch"]),
        ("pca_all_rows.py", ["held-out-features", "held-out-batch"]),
        ("select_all_rows.py", ["held-out-features", "held-out-labels", "held-out-batch"]),
        ("scale_held_out.py", ["held-out-batch"]),
    ],
)
def test_probe_finds_each_leak_in_python(tmp_path, cohort, script, codes):
    assert probe(tmp_path, cohort, sys.executable, script) == codes


def test_probe_passes_the_honest_script_in_r(tmp_path, cohort):
    rscript = shutil.which("Rscript") or shutil.which("Rscript", path=ROOT / ".venv" / "r" / "bin")
    if rscript is None:
        pytest.skip("R is not installed")
    assert probe(tmp_path, cohort, rscript, "honest.R") == []
