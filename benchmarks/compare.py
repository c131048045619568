"""Times foldwise and its peers in turn, and prints the main table in docs/reference/performance.md.

Arguments, if any, choose the workloads whose titles contain them.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import ours
import peers
from tables import FOLDS, PUBLIC, Array, Data, table

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "release"
RSCRIPT = HERE.parent / ".venv" / "r" / "bin" / "Rscript"
ROBPY = HERE.parent / ".venv" / "robpy" / "bin" / "python"
ROUNDS = 3
# A peer that takes this many seconds is timed in the first round alone.
LONG = 10


@dataclass
class Workload:
    title: str
    name: str
    shape: str
    tolerance: float
    # The share of the work that the peers are timed on.
    share: float = 1

    def __str__(self) -> str:
        return f"{self.title}, {self.shape}"


def each_folds(step: str, shape: str, tolerance: float = 1e-9) -> Workload:
    share = peers.POWER_SHARES[shape] if step == "yeojohnson" else 1
    return Workload(f"Every fold's `{step}` parameters", step, shape, tolerance, share)


def tables_after(step: str, shape: str, tolerance: float = 1e-9, name: str = "") -> Workload:
    return Workload(f"Every fold's tables after `{step}`", name or step, shape, tolerance)


NESTED = "Nested 5 × 5: `zscore`, `select` at 3 sizes, `logistic` at 4 penalties"
LASSO = "Logistic `lasso`, 100 penalties tuned by 10 folds and refitted"
PERMUTED = f"{ours.PERMUTATIONS:,} permutations of the nested search"

WORKLOADS = [
    each_folds("zscore", "wide"),
    each_folds("zscore", "tall"),
    each_folds("robust", "wide"),
    each_folds("robust", "tall"),
    each_folds("yeojohnson", "wide", 1e-5),
    each_folds("yeojohnson", "tall", 1e-5),
    # scikit-learn stops early by default. The tests compare to 1e-6, with its tolerance tightened.
    Workload("`zscore` and `logistic(penalty=1/180)`", "logistic", "wide", 0.1),
    Workload("`zscore` and `knn(k=5)`, leave-one-out", "knn", "wide", 1e-12),
    Workload("`zscore` and `ridge(penalty=0.01)`, numeric target", "ridge", "tall", 1e-8),
    Workload(NESTED, "nested", "wide", 1e-3),
    # glmnet stops early too.
    Workload(LASSO, "lasso", "wide Gaussian", 0.01),
    Workload(LASSO.replace("Logistic", "Cox"), "cox lasso", "200 × 20,000, survival", 0.02),
    # The peer is timed on one of the five folds, and it is the C-index that must agree.
    Workload("Survival `forest`, 5 folds", "survival forest", "10,000 × 50, survival", 0.01, 1 / 5),
    Workload("Every fold's tables after `combat`, 4 batches", "combat", "wide Gaussian", 1e-3),
    Workload("`zscore`, `pls(k=5)` and `logistic`, 5 folds", "pls", "wide Gaussian", 0.005),
    tables_after("impute(strategy=knn)", "CSF proteomics", name="knn impute"),
    tables_after("targetencode", "100,000 × 10, text"),
    tables_after("ordinal", "100,000 × 10, text"),
    tables_after("dates", "100,000 × 10, dates"),
    # The two draw different rows.
    tables_after("smote", "10,000 × 50, a rare class", 0.02),
    tables_after("undersample", "10,000 × 50, a rare class", 0.02),
    tables_after("spline", "medium Gaussian"),
    # glmnet does not order the features that enter between two of its penalties, so the last may differ.
    tables_after("select(k=20, by=lasso)", "wide Gaussian", 0.05, "select by lasso"),
    *(
        Workload(f"Every fold's `{step}(robust=true)` parameters", f"robust {step}", "200 × 50", 1e-3)
        for step in ("boxcox", "yeojohnson")
    ),
    Workload("Reading the CSV", "read", "wide", 0),
    Workload("Reading the CSV", "read", "tall", 0),
    # The peer's penalty is exact only where an inner fold trains on four fifths of the rows.
    Workload(PERMUTED, "permutations", "Golub", 1e-3, peers.PERMUTATIONS / (ours.PERMUTATIONS + 1)),
    # Inner folds are drawn apart and the peers stop early, so it is the AUC or the R² that must agree.
    Workload("Defaults", "defaults", "200 × 20,000, two classes", 0.02),
    Workload("Defaults", "defaults", "100,000 × 50, two classes", 0.005),
    Workload("Defaults", "defaults", "2,000 × 2,000, two classes", 0.005),
    Workload("Defaults", "defaults", "PBMC, 700 × 765, ten classes", 0.005),
    Workload("Defaults", "defaults", "salaries, about 1,200 levels", 0.005),
    Workload("Tuned `lasso`", "tall lasso", "100,000 × 50, numbers", 0.001),
    Workload("`boost`", "tall boost", "100,000 × 50, two classes", 0.005),
    # These draw their own random numbers, so it is their AUC that must agree.
    *(
        Workload(f"`{name}`, 5 folds", name, "medium Gaussian", 0.005)
        for name in ("svm", "mlp", "forest", "boost", "pca", "kmeans")
    ),
]

# The workloads whose peers run in R, and the cores that each of those is given.
GLMNET = {"cv.glmnet": "1", "cv.glmnet, 2 jobs": "2"}
IN_R = {"lasso": GLMNET, "cox lasso": GLMNET, "survival forest": {"ranger, 2 jobs": "2"}}
IN_R |= {
    "combat": {"sva, 2 jobs": "2"},
    "spline": {"Hmisc, 2 jobs": "2"},
    "select by lasso": {"glmnet, 2 jobs": "2"},
}
# The peers that run in the system's R: Debian's name for each package, and R's.
DEBIAN = {"combat": ("r-bioc-sva", "sva"), "spline": ("r-cran-hmisc", "Hmisc")}

Command = list[str | Path]


@dataclass
class Timing:
    seconds: float
    peak: float
    result: Array


def measure(command: Command, data: Data) -> Timing:
    # Overriding OpenBLAS's choice of kernel would slow the peers.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, peak = map(float, printed.split())
    return Timing(seconds, peak, data.load("result"))


def own_command(name: str, data: Data) -> Command:
    if name == "read":
        return [RELEASE / "read", data.csv(), data.folder / "result"]
    return [sys.executable, HERE / "measure.py", name, data.folder, "foldwise"]


def rscript(name: str) -> Path:
    return Path("/usr/bin/Rscript") if name in DEBIAN else RSCRIPT


def peer_commands(name: str, data: Data) -> dict[str, Command]:
    if name.startswith("robust "):
        return {"robpy, 2 jobs": [ROBPY, HERE / "robust_powers.py", name.split()[1], data.folder]}
    if name in IN_R:
        return {
            peer: [rscript(name), HERE / "peers.R", name, data.folder, cores]
            for peer, cores in IN_R[name].items()
        }
    return {
        peer: [sys.executable, HERE / "measure.py", name, data.folder, peer] for peer in peers.PEERS[name]
    }


def check(workload: Workload, own: Array, theirs: Array) -> None:
    if workload.name == "yeojohnson":
        own = own.reshape(FOLDS, -1)[:, : len(theirs) // FOLDS].ravel()
    np.testing.assert_allclose(own, theirs, workload.tolerance, workload.tolerance)


def compare(workload: Workload, data: Data) -> list[str]:
    """The first round finds the fastest peer, and the others time that one alone."""
    commands, rounds = peer_commands(workload.name, data), []
    timings: dict[str, Timing] = {}
    for _ in range(ROUNDS):
        own = measure(own_command(workload.name, data), data)
        if not timings or min(timing.seconds for timing in timings.values()) < LONG:
            timings = {peer: measure(command, data) for peer, command in commands.items()}
        for timing in timings.values():
            check(workload, own.result, timing.result)
        peer, fastest = min(timings.items(), key=lambda item: item[1].seconds)
        commands = {peer: commands[peer]}
        rounds.append([own.seconds, fastest.seconds / workload.share, own.peak / 1e6, fastest.peak / 1e6])
    own_time, peer_time, own_peak, peer_peak = np.median(rounds, axis=0)
    ratio = median(theirs / own for own, theirs, *_ in rounds)
    return [
        f"{own_time:.3f} s",
        f"{peer}: {peer_time:,.3f} s",
        f"{ratio:,.1f}×",
        f"{own_peak:.0f} / {peer_peak:.0f}",
    ]


def obstacle(workload: Workload) -> str | None:
    if workload.name in DEBIAN:
        package, folder = DEBIAN[workload.name]
        return None if Path("/usr/lib/R/site-library", folder).exists() else f"it needs Debian's {package}"
    if workload.name in IN_R and not rscript(workload.name).exists():
        return "installing R needs micromamba"
    is_absent = workload.shape in PUBLIC and not PUBLIC[workload.shape].exists()
    return "it is not in FOLDWISE_DATA" if is_absent else None


def main(wanted: list[str]) -> None:
    print("| Workload | foldwise | Fastest peer | Ratio | Peak MB, ours / peer's |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in (each for each in WORKLOADS if all(word in str(each) for word in wanted)):
            if reason := obstacle(workload):
                cells = ["", f"Skipped: {reason}", "", ""]
            else:
                cells = compare(workload, table(Path(scratch), workload.shape))
            print("|", " | ".join([str(workload), *cells]), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
