"""Times the R package beside the Python package and beside cv.glmnet, on the wide Gaussian table.

With the arguments `WORKLOAD FOLDER`, it times that workload in Python, and prints the seconds, the peak
memory beyond the table in bytes, and the AUC.
"""

import subprocess
import sys
import tempfile
import timeit
import warnings
from pathlib import Path
from statistics import median

import numpy as np
from tables import Data, table
from timing import memory

# The package imports its parts when they are first used, and that must not count as memory for the work.
from foldwise import cv

HERE = Path(__file__).resolve().parent
ROUNDS = 3
TITLES = {
    "defaults": "The defaults, in 5 folds × 5 repeats",
    "search": "`zscore`, `select` at 3 sizes and a tuned `ridge`, in 5 folds",
    "lasso": "`zscore`, `select(k=1000)` and a tuned `lasso`, in 5 folds",
}


def in_python(workload: str, data: Data) -> None:
    warnings.simplefilter("ignore")
    x, y, folds = data.x, data.y, data.fold % 5
    runs = {
        "defaults": lambda: cv(x, y),
        "search": lambda: cv(x, y, steps="zscore, select(k=10|100|1000)", folds=folds),
        "lasso": lambda: cv(x, y, steps="zscore, select(k=1000)", model="lasso", folds=folds),
    }
    before = memory("VmRSS:")
    score = runs[workload]().summary["scores"]["auc"]["mean"]
    peak = memory("VmHWM:") - before
    print(median(timeit.repeat(runs[workload], number=1, repeat=7)), peak, score)


def measure(program: list[str | Path], workload: str, data: Data) -> list[float]:
    printed = subprocess.run([*program, workload, data.folder], check=True, stdout=subprocess.PIPE, text=True)
    return [float(word) for word in printed.stdout.split()]


def main() -> None:
    python: list[str | Path] = [sys.executable, Path(__file__)]
    r: list[str | Path] = ["Rscript", HERE / "from_r.R"]
    with tempfile.TemporaryDirectory() as scratch:
        data = table(Path(scratch), "wide Gaussian")
        data.save("columns", data.x.T)
        print("| Workload | Python | R | R over Python | Peak MB beyond the table, Python / R |")
        print("|---" * 5 + "|")
        for workload, title in TITLES.items():
            rounds = [[measure(face, workload, data) for face in (python, r)] for _ in range(ROUNDS)]
            (seconds, peak, score), (r_seconds, r_peak, r_score) = np.median(rounds, axis=0)
            np.testing.assert_allclose(r_score, score, 1e-6)
            cells = f"{seconds:.3f} s | {r_seconds:.3f} s | {r_seconds / seconds:.2f}"
            print(f"| {title} | {cells} | {peak / 1e6:.0f} / {r_peak / 1e6:.0f} |", flush=True)
        peer_seconds, _, peer_score = measure(r, "glmnet", data)
        print(f"\nA loop over cv.glmnet takes {peer_seconds:.2f} s, or {peer_seconds / r_seconds:.1f}×.")
        print(f"Its AUC is {peer_score:.3f}, and foldwise's is {r_score:.3f}.")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        in_python(sys.argv[1], Data(Path(sys.argv[2])))
    else:
        main()
