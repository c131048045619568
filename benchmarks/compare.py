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
from peers import PEERS, Array

HERE = Path(__file__).resolve().parent
RUNNER = HERE.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "foldwise-benchmark"
SHAPES = {"wide": (200, 20_000), "tall": (500_000, 50)}
ROUNDS = 5


@dataclass
class Workload:
    title: str
    name: str
    shape: str
    tolerance: float


WORKLOADS = [
    Workload("Every fold's `zscore` parameters", "zscore", "wide", 1e-9),
    Workload("Every fold's `zscore` parameters", "zscore", "tall", 1e-9),
    # scikit-learn stops early by default. The tests compare to 1e-6, with its tolerance tightened.
    Workload("`zscore` and `logistic(penalty=1/180)`", "logistic", "wide", 0.1),
    Workload("`zscore` and `knn(k=5)`, leave-one-out", "knn", "wide", 1e-12),
]


@dataclass
class Timing:
    seconds: float
    peak: float
    result: Array


def simulate(folder: Path, rows: int, columns: int) -> None:
    """Log-normal columns of varied location and spread; two classes, 20 informative columns, ten folds."""
    random = np.random.default_rng(0)
    y, fold = np.empty(rows), np.empty(rows)
    order = random.permutation(rows)
    y[order], fold[order] = np.arange(rows) % 2, np.arange(rows) // 2 % 10
    z = random.normal(size=(rows, columns))
    z[:, :20] += y[:, None]
    x = np.exp(random.normal(3, 1, columns) + random.uniform(0.2, 1, columns) * z)
    folder.mkdir()
    for name, values in {"x": x, "y": y, "fold": fold}.items():
        values.astype("<f8").tofile(folder / name)


def measure(command: list[str | Path], folder: Path) -> Timing:
    # Overriding OpenBLAS's choice of kernel would slow the peers.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, peak = map(float, printed.split())
    return Timing(seconds, peak, np.fromfile(folder / "result", "<f8"))


def compare(workload: Workload, folder: Path) -> str:
    ours: list[Timing] = []
    theirs: dict[str, list[Timing]] = {peer: [] for peer in PEERS[workload.name]}
    for _ in range(ROUNDS):
        ours.append(measure([RUNNER, workload.name, folder], folder))
        for peer, timings in theirs.items():
            timings.append(measure([sys.executable, HERE / "peers.py", workload.name, folder, peer], folder))
            np.testing.assert_allclose(
                ours[-1].result, timings[-1].result, workload.tolerance, workload.tolerance
            )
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
                    simulate(folder, *SHAPES[workload.shape])
                print(compare(workload, folder), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
