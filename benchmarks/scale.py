"""Prints the tables in docs/reference/scale.md: a 4 GB file under a 500 MB cap, and Dask's costs."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import dask.array as da
import numpy as np
import polars as pl
from compare import RELEASE
from distributed import Client, LocalCluster

import foldwise

ROWS, COLUMNS, PIECE = 1_100_000, 200, 50_000
CAP = ["--max-memory", "500M"]
STUDIES = {
    "`zscore`, `ridge(penalty=0.01)`": ["y", "--steps", "zscore", "--model", "ridge(penalty=0.01)"],
    "`zscore`, `logistic(penalty=0.01)`": ["class", "--steps", "zscore", "--model", "logistic(penalty=0.01)"],
    "`impute, onehot, zscore`, tuned `ridge`": ["y"],
}
# Runs a command, and prints its peak memory in bytes. A small parent keeps its own pages out of that.
WATCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def simulate(path: Path) -> None:
    """Log-normal columns with every digit written, and a number and a class that follow five of them."""
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, ROWS, PIECE):
            x = random.lognormal(size=(PIECE, COLUMNS))
            y = x[:, :5].sum(axis=1) + 4 * random.normal(size=PIECE)
            table = pl.DataFrame(x, [f"x{column}" for column in range(COLUMNS)])
            table.with_columns(y=y, **{"class": y > 8}).write_csv(file, include_header=start == 0)


def watched(title: str, *arguments: str | Path) -> None:
    start = time.perf_counter()
    line: list[str | Path] = [sys.executable, "-c", WATCH, RELEASE / "foldwise", *arguments, *CAP, "--quiet"]
    peak = int(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)
    print(f"| {title} | {time.perf_counter() - start:.0f} s | {peak / 1e6:.0f} MB |", flush=True)


def large_file(path: Path) -> None:
    simulate(path)
    print(f"| {path.stat().st_size / 1e9:.1f} GB | Time | Peak memory |\n|---|---|---|")
    features, model = ["--features", "x*", "--target"], path.with_name("model.json")
    for title, study in STUDIES.items():
        watched(f"`cv`: {title}", "cv", path, *features, *study)
    title, study = next(iter(STUDIES.items()))
    watched(f"`cv --out`: {title}", "cv", path, *features, *study, "--out", path.with_name("run"))
    watched(f"`fit`: {title}", "fit", path, *features, *study, "--out", model)
    watched("`predict`", "predict", model, path)


def seconds(work: Callable[[], Any]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(3))


def cluster(client: Client) -> None:
    """Each cost is the difference between two runs, on one worker with one thread."""
    random = np.random.default_rng(0)

    def cv(rows: int, columns: int, partitions: int, steps: str) -> float:
        x = (
            da.random.default_rng(0)
            .normal(size=(rows, columns), chunks=(rows // partitions, columns))
            .persist()
        )
        study: dict[str, Any] = {
            "steps": steps,
            "model": "ridge(penalty=0.01)",
            "repeats": 1,
            "checks": False,
        }
        return seconds(partial(foldwise.cv, x, random.normal(size=rows), **study))

    # `zscore` and `ridge` make four passes.
    task = (cv(2_000, 2, 200, "zscore") - cv(2_000, 2, 100, "zscore")) / (4 * 100)
    steps = "zscore, select(k=100)"
    few, more, divided = cv(500, 20_000, 1, steps), cv(2_500, 20_000, 1, steps), cv(500, 20_000, 25, steps)
    print("\n| Cost | Seconds |\n|---|---|")
    print(f"| A task, with next to nothing to do | {task:.4f} |")
    print(f"| All passes over 1,000 rows by 20,000 columns | {(more - few) / 2:.2f} |")
    each = (divided - few) / 24
    print(f"| One more partition: its tasks, and sending and merging its summaries | {each:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        large_file(Path(folder) / "large.csv")
    scheduler = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=scheduler
        ) as local,
        Client(local) as connected,
    ):
        cluster(connected)
