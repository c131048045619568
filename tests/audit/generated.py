"""Simulated studies that are rich in ties, for `verify` to pass untouched.

    python tests/audit/generated.py target/release/foldwise 2000

Each seed draws a table, a pipeline and a design. The command prints any study that fails.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

COLUMNS = {
    "genotype": lambda random, lean: sum(random.random() < 0.3 + 0.2 * lean for _ in range(2)),
    "binary": lambda random, lean: int(random.random() < 0.4 + 0.2 * lean),
    "rare": lambda random, lean: int(random.random() < 0.1),
    "likert": lambda random, lean: random.randint(1, 4) + lean,
    "tenths": lambda random, lean: round(random.randint(1, 6) / 10 + 0.1 * lean, 1),
    "count": lambda random, lean: int(random.expovariate(0.3 / (1 + lean))),
    "normal": lambda random, lean: round(random.gauss(10 + lean, 1), 4),
    "level": lambda random, lean: random.choice("abc"[lean:]) + "x",
}
SCALERS = ["zscore", "zscore", "minmax", "robust", "maxabs", "winsorize, zscore", "zscore|robust"]
STREAMING = ["select(k=1|3)", "select(k=2)", "topvar(k=2|4)"]
OTHER_STEPS = [
    *STREAMING,
    "select(k=1|3, by=rank)",
    "pca(k=2)",
    "pca(k=1|3), zscore",
    "pca(k=0.8, whiten=true)",
    "kmeans(k=2|3)",
    "kmeans(k=4), zscore",
    "bin(bins=3)",
    "bin(bins=2|4, strategy=uniform)",
    "bin(bins=3, strategy=kmeans, encode=onehot)",
    "quantile",
    "yeojohnson",
    "normalize",
    "rowzscore",
    "rowrank",
]
LINEAR = ["ridge", "ridge", "ridge(penalty=0.1|1)"]
MODELS = [
    *LINEAR,
    "lasso(path=8)",
    "elasticnet(penalty=0.02|0.2)",
    "knn(k=1|3|5)",
    "knn(k=2|4, weights=distance)",
    "knn(k=3|5, distance=manhattan|cosine)",
    "svm",
    "svm(kernel=rbf, c=1|10)",
    "tree(depth=1|3)",
    "forest(trees=5, min_leaf=1|3)",
    "boost(rounds=2|5, min_leaf=2)",
    "mlp(hidden=4, epochs=5)",
]
OF_CLASSES = ["centroid", "centroid(shrink=0|0.5|2)", "ridge(balance=true)"]
DESIGNS = [
    [],
    ["--folds", "3"],
    ["--folds", "2", "--permutations", "2"],
    ["--folds", "3", "--group", "subject"],
    ["--fold-column", "site"],
    ["--fold-column", "site", "--inner-folds", "outer"],
    ["--holdout", "site=s0"],
    ["--folds", "2", "--time", "day"],
]
TUNE_METRICS = {
    True: [None, None, "auc", "balanced_accuracy", "accuracy", "f1", "mcc", "precision", "average_precision"],
    False: [None, None, "mae", "r2", "spearman"],
}


@dataclass
class Study:
    seed: int
    table: str
    options: list[str]
    chunk_rows: int | None


def draw_table(random, classes):
    """Returns the CSV, and its features' names."""
    palette = random.sample(sorted(COLUMNS), random.choice([1, 1, 2, 4]))
    kinds = [random.choice(palette) for _ in range(random.choice([2, 3, 5, 8, 40]))]
    names = [f"x{number}" for number in range(len(kinds))]
    gaps, signal = random.choice([0, 0, 0.05]), random.choice([0, 0.5, 1])
    lines = [",".join(["id", "y", "subject", "site", "day", *names])]
    for row in range(random.choice([20, 24, 30, 36, 48, 60])):
        outcome = row % classes if classes else random.randint(0, 5)
        lean = int(random.random() < signal and outcome % 2 == 1)
        cells = ["" if random.random() < gaps else COLUMNS[kind](random, lean) for kind in kinds]
        roles = [
            f"r{row}",
            f"c{outcome}" if classes else outcome,
            f"p{row // 2}",
            f"s{row // 3 % 4}",
            row // 2,
        ]
        lines.append(",".join(map(str, roles + cells)))
    return "\n".join(lines) + "\n", names


def draw(seed):
    random = Random(seed)
    classes, in_chunks = random.choice([0, 2, 2, 3]), random.random() < 0.25
    table, names = draw_table(random, classes)
    later = STREAMING if in_chunks else OTHER_STEPS
    steps = ["impute", "onehot"]
    if not in_chunks and len(names) > 2 and random.random() < 0.05:
        steps.insert(1, "residualize(by=x0)")
    steps += random.sample(SCALERS, random.choice([0, 1, 1, 1])) + random.sample(
        later, random.choice([0, 1, 1, 2])
    )
    models = LINEAR if in_chunks else MODELS + (OF_CLASSES if classes else ["linear"])
    options = ["--target", "y", "--id", "id", "--features", "x*", "--repeats", "1", "--seed", str(seed)]
    options += ["--task", "classification" if classes else "regression", *random.choice(DESIGNS)]
    options += ["--steps", ", ".join(steps), "--model", random.choice(models)]
    if metric := random.choice(TUNE_METRICS[classes > 0]):
        options += ["--tune-metric", metric]
    return Study(seed, table, options, random.choice([7, 16]) if in_chunks else None)


def choices(summary):
    folds = (json.loads(summary).get("tuning") or {}).get("folds", [])
    return [(fold["steps"], fold["model"], fold.get("place")) for fold in folds]


def trouble(binary, study):
    """What is wrong, which is nothing for a study that verifies. `None` if `cv` refuses it, as some are."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            command = [binary, *arguments, "--threads", "1"]
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

        Path(folder, "table.csv").write_text(study.table)
        cv = ["cv", "table.csv", *study.options, "--json"]
        made = run(
            *cv, "--out", "run", *(["--chunk-rows", str(study.chunk_rows)] if study.chunk_rows else [])
        )
        if made.returncode != 0:
            return None if made.returncode == 2 and "defect" not in made.stderr else made.stderr
        if study.chunk_rows and choices(run(*cv).stdout) != choices(made.stdout):
            return "chunks and memory choose differently"
        verified = run("verify", "run")
        return "" if verified.returncode == 0 else verified.stdout + verified.stderr


def first_accepted(binary, number):
    """The study of this number that `cv` accepts, and what is wrong with it."""
    for attempt in count():
        study = draw(number + 1_000_000 * attempt)
        if (problem := trouble(binary, study)) is not None:
            return study, problem


def main(binary, total, first=0):
    numbers = range(int(first), int(first) + int(total))
    failures = 0
    with ThreadPoolExecutor(2) as pool:
        for study, problem in pool.map(
            lambda number: first_accepted(Path(binary).resolve(), number), numbers
        ):
            if problem:
                failures += 1
                print(
                    f"seed {study.seed}, chunks of {study.chunk_rows}: {study.options[10:]}\n{problem}",
                    flush=True,
                )
    print(f"{len(numbers) - failures} of {len(numbers)} verified")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
