"""Saves a model for every step and model, and each kind of run: `make_formats.py FOLDWISE FOLDER`.

Each format has a folder under tests/formats. Files that are there already are kept as they are,
since they stand for what users have saved. The table is simulated.
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from foldwise import cv

# Every step that `foldwise explain` lists is saved, with its defaults unless it is here.
STEPS = {
    "clip": "clip(low=10, high=90)",
    "impute": "impute(indicator=true)",
    "dropmissing": "dropmissing(max=0)",
    "residualize": "residualize(by=site)",
    **{name: f"{name}(k=2)" for name in ("topvar", "select", "pca", "pls", "kmeans")},
    "weigh": "weigh(factor=3, on=[a])",
    "refgenes": "refgenes(genes=[a, b])",
    "combat": "combat(by=site, keep=[subject])",
    # Settings that change what is saved, or how it is read.
    "zscore-by": "zscore(by=site)",
    "robust-by": "robust(by=site, unseen=error)",
    "impute-knn": "impute(strategy=knn, k=2)",
    "yeojohnson-robust": "yeojohnson(robust=true)",
    "select-lasso": "select(k=2, by=lasso)",
    "onehot-merged": "onehot(max_levels=2)",
    "ordinal-given": "ordinal(order=[west, north, south])",
    "bin-onehot": "bin(encode=onehot)",
    "quantile-normal": "quantile(output=normal, knots=9)",
    "pca-whiten": "pca(k=2, whiten=true)",
    "yeojohnson-raw": "yeojohnson(standardize=false)",
    "robust-unit": "clip(low=0, high=1, on=[a]), robust(constant=unit)",
    "minmax-zero": "clip(low=0, high=1, on=[a]), minmax(constant=zero)",
}
FOR_CLASSES = ["logistic", "centroid", "svm", "boost(rounds=3, min_leaf=3)", "mlp(hidden=[3])", "knn(k=3)"]
FOR_NUMBERS = ["linear", "lasso", "svm(kernel=rbf)", "tree"]
FOR_THREE = ["ridge", "elasticnet", "forest(trees=3)", "baseline", "svm", "boost(rounds=2, min_leaf=3)"]
FOR_SURVIVAL = ["cox(ties=breslow)", "lasso(penalty=0.05)", "forest(trees=3)", "baseline"]
DECISIONS = {
    "sigmoid-youden": ["--target", "two", "--calibrate", "sigmoid", "--threshold", "youden"],
    "isotonic": ["--target", "two", "--calibrate", "isotonic", "--weights", "c"],
    "temperature": ["--target", "three", "--calibrate", "sigmoid"],
    "svm-cost": ["--target", "two", "--model", "svm", "--threshold", "cost=5:1"],
    "blocks": [
        "--target",
        "two",
        "--block-columns",
        "pair=a,b",
        "--steps",
        "impute, onehot, pca(k=1, on=[@pair])",
    ],
    "reference-level": ["--target", "two", "--steps", "impute, onehot(drop=first)"],
}
# The runs beside the first, which has classes, groups, weights, tuning, permutations and a learned threshold.
RUNS = {
    "numbers-in-time": "--target number --features a,b --time subject --gap 1 --folds 2 --target-steps log "
    "--model 'ridge|knn(k=3)' --tune-rule one-se",
    "three-classes": "--target three --features a,b --folds loo --model 'forest(trees=3)' --steps none",
    "survival": "--target number --event two --horizon 60 --features a,b,site --weights c --folds 2 "
    "--repeats 1 --model 'lasso|forest(trees=3)' --permutations 2 --importance 1",
    "batches": "--target two --features a,b,c --fold-column site --inner-folds outer --reference-rows 4 "
    "--steps 'combat(by=site), zscore'",
    "blocks": "--target two --features a,b,c,d --block-columns pair=a,b --holdout site=west --where e>20 "
    "--steps 'zscore, pls(k=1, on=[!@pair]), weigh(factor=1|3, on=[@pair])'",
    "resampled": "--target three --features a,b,site --where three!=low --folds 2 --repeats 1 "
    "--steps 'targetencode(folds=2), zscore, smote(k=2)' --calibrate isotonic",
}
WITH_GAPS: tuple[str, ...] = ("impute", "onehot", "dropmissing", "zscore", "impute-knn")
WITH_GAPS += ("onehot-merged", "ordinal", "ordinal-given", "targetencode")


def simulate() -> pd.DataFrame:
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.lognormal(4, 0.6, (30, 5)).round(), columns=list("abcde"))
    signal = np.log(table.a) + 0.3 * random.normal(size=30)
    return table.assign(
        gaps=table.e.where(table.index % 4 > 0) / 7,
        site=["north", "south", "west"] * 10,
        subject=table.index // 2,
        number=np.exp(signal).round(2),
        two=np.where(signal > signal.median(), "yes", "no"),
        three=pd.qcut(signal, 3, labels=["low", "middle", "high"]),
    )


def main(binary: Path, folder: Path) -> None:
    def foldwise(*arguments: str, given: str = "") -> str:
        line = [str(binary.resolve()), *arguments, *["--quiet"] * (arguments != ("explain",))]
        return subprocess.run(
            line, input=given, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def save(name: str, command: str, *options: str) -> None:
        if not (folder / "models" / f"{name}.json").exists():
            foldwise("fit", "table.csv", *options, "--out", f"models/{name}.json")
        if not (folder / "models" / f"{name}.csv").exists():
            first_rows = "".join(text.splitlines(keepends=True)[:5])
            foldwise(command, f"models/{name}.json", "-", "--out", f"models/{name}.csv", given=first_rows)

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "table.csv").exists():
        simulate().to_csv(folder / "table.csv", index_label="id")
    text = (folder / "table.csv").read_text()
    listed = re.findall(r"^  (\w+)  ", foldwise("explain").partition("Models")[0], re.MULTILINE)
    for name, step in ({name: name for name in listed} | STEPS).items():
        features = "a,b,c,d,e" + ",gaps,site" * (name in WITH_GAPS)
        save(name, "transform", "--target", "two", "--features", features, "--steps", step, "--model", "none")
    for target, models in {"two": FOR_CLASSES, "number": FOR_NUMBERS, "three": FOR_THREE}.items():
        for model in models:
            options = ["--target", target, "--features", "a,b,gaps,site", "--model", model]
            on_target = ["--target-steps", "boxcox" if model == "lasso" else "log, zscore"] * (
                target == "number"
            )
            save(f"{model.partition('(')[0]}-{target}", "predict", *options, *on_target)
    survival = ["--target", "number", "--event", "two", "--horizon", "60", "--horizon", "42.5"]
    for model in FOR_SURVIVAL:
        options = [*survival, "--features", "a,b,gaps,site", "--model", model]
        save(f"{model.partition('(')[0]}-survival", "predict", *options)
    for name, options in DECISIONS.items():
        save(name, "predict", "--features", "a,b,gaps,site", *options)
    if not (folder / "dates.json").exists():
        days = "id,day,x\na,31/12/2020,1\nb,01/02/2021 13:30,2\nc,29/02/2024,3\nd,,4\n"
        (folder / "days.csv").write_text(days)
        foldwise("fit", "days.csv", "--steps", "dates", "--out", "dates.json")
        foldwise("transform", "dates.json", "days.csv", "--out", "dates.csv")
    if not (folder / "run").exists():
        study = ["--target", "two", "--group", "subject", "--features", "a,b,gaps,site", "--folds", "3"]
        search = ["--steps", "impute, onehot, zscore|robust", "--repeats", "2", "--permutations", "3"]
        decision = ["--weights", "c", "--calibrate", "sigmoid", "--threshold", "youden", "--importance", "2"]
        foldwise("cv", "-", *study, *search, *decision, "--out", "run", given=text)
    if not (folder / "models" / "combat-adapted.json").exists():
        study = ["--where", "site!=north", "--features", "a,b,c", "--steps", "combat(by=site)"]
        foldwise("fit", "table.csv", *study, "--out", "unadapted.json")
        foldwise("adapt", "unadapted.json", "table.csv", "--out", "models/combat-adapted.json")
        (folder / "unadapted.json").unlink()
        save("combat-adapted", "transform")
    save_runs(foldwise, folder, text)


def save_runs(foldwise: Callable[..., str], folder: Path, text: str) -> None:
    runs = folder / "runs"
    runs.mkdir(exist_ok=True)
    for name, options in RUNS.items():
        if not (runs / name).exists():
            foldwise("cv", "-", *shlex.split(options), "--out", f"runs/{name}", given=text)
    if not (runs / "chunks").exists():
        study = [
            "--target",
            "two",
            "--features",
            "a,b",
            "--chunk-rows",
            "8",
            "--folds",
            "2",
            "--repeats",
            "1",
        ]
        foldwise("cv", "table.csv", *study, "--out", "runs/chunks")
        # Chunks need a file, whose path must hold in any checkout.
        recorded = runs / "chunks" / "study.toml"
        recorded.write_text(recorded.read_text().replace(str(folder.resolve()), "../.."))
    if not (folder / "prepared").exists():
        study = ["--target", "two", "--features", "a,b,gaps,site", "--folds", "2", "--repeats", "1"]
        foldwise("prepare", "-", *study, "--out", "prepared", given=text)
    if not (runs / "scikit-learn").exists():
        table = pd.read_csv(folder / "table.csv", index_col="id")
        splits = [(np.arange(15, 30), np.arange(15)), (np.arange(12), np.arange(15, 30))]
        steps = ["impute", StandardScaler()]
        run = cv(table[["a", "gaps"]], table.two, steps=steps, model=LogisticRegression(), folds=splits)
        run.save(runs / "scikit-learn")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
