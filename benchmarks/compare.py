"""Times foldwise and its peers in turn on simulated tables, and prints the table in docs/performance.md.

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
from peers import PEERS, POWER_COLUMNS, Array, Data

HERE = Path(__file__).resolve().parent
RUNNER = HERE.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "foldwise-benchmark"
RSCRIPT = HERE.parent / ".venv" / "r" / "bin" / "Rscript"
SHAPES = {"wide": (200, 20_000), "wide Gaussian": (200, 20_000), "tall": (500_000, 50)}
FOLDS = 10


@dataclass
class Workload:
    title: str
    name: str
    shape: str
    tolerance: float
    rounds: int = 5
    # The share of the columns that the peers are timed on.
    share: float = 1


WORKLOADS = [
    Workload("Every fold's `zscore` parameters", "zscore", "wide", 1e-9),
    Workload("Every fold's `zscore` parameters", "zscore", "tall", 1e-9),
    Workload("Every fold's `robust` parameters", "robust", "wide", 1e-9),
    Workload("Every fold's `robust` parameters", "robust", "tall", 1e-9),
    Workload(
        "Every fold's `yeojohnson` parameters",
        "yeojohnson",
        "wide",
        1e-5,
        3,
        POWER_COLUMNS / SHAPES["wide"][1],
    ),
    Workload("Every fold's `yeojohnson` parameters", "yeojohnson", "tall", 1e-5, 3),
    # scikit-learn stops early by default. The tests compare to 1e-6, with its tolerance tightened.
    Workload("`zscore` and `logistic(penalty=1/180)`", "logistic", "wide", 0.1),
    Workload("`zscore` and `knn(k=5)`, leave-one-out", "knn", "wide", 1e-12),
    Workload("`zscore` and `ridge(penalty=0.01)`, numeric target", "ridge", "tall", 1e-8),
    Workload(
        "Nested 5 × 5: `zscore`, `select` at 3 sizes, `logistic` at 4 penalties", "nested", "wide", 1e-3, 3
    ),
    # glmnet stops early too.
    Workload(
        "Logistic `lasso`, 100 penalties tuned by 10 folds and refitted", "lasso", "wide Gaussian", 0.01, 3
    ),
    Workload("Reading the CSV", "read", "wide", 0),
    Workload("Reading the CSV", "read", "tall", 0),
]


@dataclass
class Timing:
    seconds: float
    peak: float
    result: Array


def simulate(folder: Path, shape: str) -> None:
    """Log-normal columns of varied location and spread; two classes, 20 informative columns, ten folds."""
    (rows, columns), random = SHAPES[shape], np.random.default_rng(0)
    y, fold = np.empty(rows), np.empty(rows)
    order = random.permutation(rows)
    y[order], fold[order] = np.arange(rows) % 2, np.arange(rows) // 2 % FOLDS
    z = random.normal(size=(rows, columns))
    z[:, :20] += y[:, None]
    x = np.exp(random.normal(3, 1, columns) + random.uniform(0.2, 1, columns) * z)
    if "Gaussian" in shape:
        x = z
    folder.mkdir()
    for name, values in {"x": x, "y": y, "fold": fold}.items():
        values.astype("<f8").tofile(folder / name)


def write_csv(folder: Path) -> None:
    x = Data(folder).x
    header = ",".join(f"x{column}" for column in range(x.shape[1]))
    np.savetxt(folder / "table.csv", x, fmt="%.6g", delimiter=",", header=header, comments="")


def measure(command: list[str | Path], folder: Path) -> Timing:
    # Overriding OpenBLAS's choice of kernel would slow the peers.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, peak = map(float, printed.split())
    return Timing(seconds, peak, np.fromfile(folder / "result", "<f8"))


def peer_commands(name: str, folder: Path) -> dict[str, list[str | Path]]:
    if name == "lasso":
        cores = {"cv.glmnet": "1", "cv.glmnet, 2 jobs": "2"} if RSCRIPT.exists() else {}
        return {peer: [RSCRIPT, HERE / "glmnet.R", folder, count] for peer, count in cores.items()}
    return {peer: [sys.executable, HERE / "peers.py", name, folder, peer] for peer in PEERS[name]}


def compare(workload: Workload, folder: Path) -> str:
    ours: list[Timing] = []
    commands = peer_commands(workload.name, folder)
    if not commands:
        return f"| {workload.title}, {workload.shape} | | Skipped: installing R needs micromamba | | |"
    theirs: dict[str, list[Timing]] = {peer: [] for peer in commands}
    if workload.name == "read":
        write_csv(folder)
    for _ in range(workload.rounds):
        ours.append(measure([RUNNER, workload.name, folder], folder))
        for peer, timings in theirs.items():
            timing = measure(commands[peer], folder)
            result = ours[-1].result
            if workload.share < 1:
                result = result.reshape(FOLDS, -1)[:, : len(timing.result) // FOLDS].ravel()
            np.testing.assert_allclose(result, timing.result, workload.tolerance, workload.tolerance)
            timings.append(Timing(timing.seconds / workload.share, timing.peak, timing.result))
    peer, timings = min(theirs.items(), key=lambda item: median(timing.seconds for timing in item[1]))
    ratio = median(other.seconds / own.seconds for own, other in zip(ours, timings, strict=True))
    own_time, peer_time = (f"{median(timing.seconds for timing in side):.3f} s" for side in (ours, timings))
    peaks = " / ".join(f"{max(timing.peak for timing in side) / 1e6:.0f}" for side in (ours, timings))
    return (
        f"| {workload.title}, {workload.shape} | {own_time} | {peer}: {peer_time} | {ratio:.1f}× | {peaks} |"
    )


def main(wanted: list[str]) -> None:
    print("| Workload | foldwise | Fastest peer | Ratio | Peak MB, ours / peer's |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in WORKLOADS:
            folder = Path(scratch) / workload.shape
            if all(word in f"{workload.title}, {workload.shape}" for word in wanted):
                if not folder.exists():
                    simulate(folder, workload.shape)
                print(compare(workload, folder), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
