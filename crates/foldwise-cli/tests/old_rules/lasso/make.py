"""Made the runs in this folder, with the command of the first release (commit 412cf43).

    python make.py PATH/TO/foldwise

The tables hold random whole numbers. They are so small that a lasso has several optima, or an intercept of 0.
"""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
FEW = "--folds 2 --repeats 1 --inner-folds 3 --no-checks"
RUNS = {
    "inner-optima": "--model lasso --steps zscore --folds 5 --repeats 2",
    "other-choice": f"--task regression --model lasso(penalty=0.02|0.1) --steps none --permutations 2 {FEW}",
    "outer-optima": f"--task regression --model lasso(path=8) --steps zscore|minmax {FEW}",
    "zero-intercept": f"--task classification --model lasso(path=8,balance=true) --steps zscore {FEW}",
}


def write_genotypes(path: Path) -> None:
    random = np.random.default_rng(3)
    X = random.integers(3, size=(10, 500))
    y = random.normal(size=10).round(3)
    header = ",".join(["y", *(f"g{column}" for column in range(500))])
    np.savetxt(path, np.c_[y, X], delimiter=",", fmt="%g", header=header, comments="")


def main(binary: Path) -> None:
    write_genotypes(HERE / "inner-optima.csv")
    for name, options in RUNS.items():
        for line in [f"cv {name}.csv --target y {options} --out {name}", f"verify {name}"]:
            subprocess.run([binary, *shlex.split(line)], cwd=HERE, check=True)
        study = HERE / name / "study.toml"
        study.write_text(study.read_text().replace(str(HERE), ".."))
        for unchecked in ["report.html", "shift.parquet"]:
            (HERE / name / unchecked).unlink(missing_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
