"""Saves a model for every step and model, and a run folder: `make_formats.py FOLDWISE FOLDER`.

Each format has a folder under tests/formats. Files that are there already are kept as they are,
since they stand for what users have saved. The table is simulated.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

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


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
