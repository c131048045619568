"""Prints what checks and decisions cost, how time and memory grow, and how fast `predict` starts."""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from compare import RELEASE, ROUNDS, measure, own_command
from tables import Data, table

# A quick pipeline, beside which the checks cost most.
STUDY = ["--target", "y", "--steps", "zscore", "--model", "logistic(penalty=0.01)"]
GROWTH = {
    ("wide", "ten times as wide"): ["zscore", "robust", "yeojohnson", "logistic", "knn", "nested"],
    ("a tenth as tall", "tall"): ["zscore", "robust", "yeojohnson", "ridge"],
    ("10,000 × 50, survival", "100,000 × 50, survival"): ["cox", "tuned cox", "survival forest"],
}


def seconds(*arguments: str | Path, times: int = ROUNDS) -> float:
    """Of the whole process."""

    def once() -> float:
        start = time.perf_counter()
        subprocess.run([RELEASE / "foldwise", *arguments], check=True, capture_output=True)
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def checks(data: Data) -> str:
    line: list[str | Path] = ["cv", data.csv(with_target=True), *STUDY, "--folds", "10", "--repeats", "1"]
    saving: list[str | Path] = ["--out", data.folder / "run", "--force"]
    options: list[list[str | Path]] = [["--no-checks"], [], ["--no-checks", *saving], saving]
    return " | ".join(f"{seconds(*line, *each):.2f} s" for each in options)


def decisions(data: Data) -> str:
    line: list[str | Path] = ["cv", data.csv(with_target=True), "--target", "y", "--repeats", "1"]
    learned = [[], ["--threshold", "youden"], ["--calibrate", "sigmoid"], ["--calibrate", "isotonic"]]
    return " | ".join(f"{seconds(*line, *each, times=5):.2f} s" for each in learned)


def growth(name: str, small: Data, large: Data) -> str:
    rounds = [[measure(own_command(name, data), data) for data in (small, large)] for _ in range(ROUNDS)]
    time_ratio = median(after.seconds / before.seconds for before, after in rounds)
    return f"{time_ratio:.1f}× | {median(after.peak / before.peak for before, after in rounds):.1f}×"


def start_up(data: Data) -> str:
    whole, model, row = data.csv(with_target=True), data.folder / "model.json", data.folder / "row.csv"
    seconds("fit", whole, *STUDY, "--force", "--out", model, times=1)
    with whole.open() as lines:
        row.write_text(next(lines) + next(lines))
    return f"{1000 * seconds('predict', model, row, times=21):.0f} ms"


def main(scratch: Path) -> None:
    shapes = ["wide", "a tenth as tall", "tall"]
    print(
        "| Table | `--no-checks` | Checks | `--no-checks --out` | Checks and `--out` | `predict`, one row |"
    )
    print("|---" * 6 + "|")
    for shape in shapes:
        data = table(scratch, shape)
        print(f"| {shape} | {checks(data)} | {start_up(data)} |", flush=True)
    print("\n| Table | Defaults | `youden` | `sigmoid` | `isotonic` |\n" + "|---" * 5 + "|")
    for shape in shapes[:2]:
        print(f"| {shape} | {decisions(table(scratch, shape))} |", flush=True)
    print("\n| Workload | From | To | Time | Peak memory |\n" + "|---" * 5 + "|")
    for (small, large), names in GROWTH.items():
        for name in names:
            ratios = growth(name, table(scratch, small), table(scratch, large))
            print(f"| {name} | {small} | {large} | {ratios} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
