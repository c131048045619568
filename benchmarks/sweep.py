"""Times the defaults beside scikit-learn over many shapes of table, and draws docs/images/sweep.svg.

Each tool tunes and fits once on the whole table, which is the work of one outer fold. Arguments, if any,
choose the cells whose titles contain them, and then nothing is drawn.
"""

import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from math import log10
from pathlib import Path
from statistics import median
from typing import Any

import tuned
from ours import task
from peers import start_workers
from tables import gaussian, store

import foldwise

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "sweep.svg"
# scikit-learn is stopped once it has taken this many seconds, and this many times as long as foldwise.
PATIENCE, CLEAR_LEAD = 8, 2
MOST_CELLS = 20_000_000
ROWS = [100, 1_000, 10_000, 100_000]
# With 1,000 rows, an inner fold takes the Gram form between 700 and 900 columns.
COLUMNS = [10, 200, 700, 900, 2_000, 20_000]
# Beside ten numbers. Indicators stay codes from 33 levels on.
LEVELS = [10, 30, 40, 300, 3_000]
CLASSES = [0, 2, 10, 30]


@dataclass(frozen=True)
class Cell:
    rows: int
    columns: int
    classes: int
    levels: int = 0

    def __str__(self) -> str:
        return f"{self.rows:,} rows, {self.columns:,} columns, {self.levels:,} levels, {target(self.classes)}"


def target(classes: int) -> str:
    return f"{classes} classes" if classes else "numbers"


def cells() -> Iterator[Cell]:
    for classes in CLASSES:
        # Five inner folds need five rows of each class.
        for rows in (rows for rows in ROWS if rows >= 5 * classes):
            widths = [width for width in COLUMNS if rows == 1_000 or width not in (700, 900)]
            yield from (Cell(rows, width, classes) for width in widths if rows * width <= MOST_CELLS)
            counts = [count for count in LEVELS if rows == 10_000 or count not in (30, 40)]
            yield from (Cell(rows, 10, classes, count) for count in counts if count < rows)


@dataclass
class Result:
    ours: float
    theirs: float
    # Whether scikit-learn was stopped, so that its time is only a lower bound.
    is_bound: bool

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        return ">" * self.is_bound + (f"{ratio:.1f}×" if ratio < 10 else f"{ratio:.0f}×")


class Stopped(BaseException):
    """It is no `Exception`, which a search would take for a failed fit."""


def stop(*_: object) -> None:
    raise Stopped


def seconds(work: Callable[[], Any], limit: float = 0) -> float:
    """The median of the runs that fit in a second, or the `limit` if a run passes it."""
    times: list[float] = []
    try:
        while sum(times) < 1 and len(times) < 5:
            start = time.perf_counter()
            signal.setitimer(signal.ITIMER_REAL, limit)
            work()
            signal.setitimer(signal.ITIMER_REAL, 0)
            times.append(time.perf_counter() - start)
    except Stopped:
        times.append(limit)
    return median(times)


def compare(cell: Cell) -> Result:
    """scikit-learn is given both cores in two ways, and the faster counts."""
    with tempfile.TemporaryDirectory() as scratch:
        data = store(Path(scratch) / "table", *gaussian(cell.rows, cell.columns, cell.classes, cell.levels))
        x, y = data.x, data.y
    ours = seconds(lambda: foldwise.Pipeline(model="ridge", task=task(data)).fit(x, y))
    limit = max(PATIENCE, CLEAR_LEAD * ours)
    one_job = seconds(lambda: tuned.ridge(data, cell.rows).fit(x, y), limit)
    start_workers()
    two_jobs = seconds(lambda: tuned.ridge(data, cell.rows, jobs=2).fit(x, y), min(limit, one_job + 1))
    return Result(ours, min(one_job, two_jobs), min(one_job, two_jobs) >= limit)


def text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def panel(results: dict[Cell, Result], classes: int, top: int) -> Iterator[str]:
    """A row for each number of rows, and a column for each number of columns or of levels."""
    shapes = [(width, 0) for width in COLUMNS] + [(10, count) for count in LEVELS]
    yield text(10, top, target(classes).capitalize(), "start", ' font-weight="bold"')
    for line, rows in enumerate(ROWS):
        y = top + 8 + 24 * line
        yield text(100, y + 16, f"{rows:,} rows", "end")
        for place, (width, levels) in enumerate(shapes):
            x = left(place)
            if result := results.get(Cell(rows, width, classes, levels)):
                ratio = result.theirs / result.ours
                hue, lightness = 205 if ratio >= 1 else 20, 93 - 18 * min(abs(log10(ratio)), 2)
                yield f'<rect x="{x}" y="{y}" width="54" height="22" fill="hsl({hue} 70% {lightness:.0f}%)"/>'
                yield text(x + 27, y + 16, str(result))


def left(place: int) -> int:
    return 110 + 56 * place + 14 * (place >= len(COLUMNS))


def figure(results: dict[Cell, Result]) -> str:
    width, height = left(len(COLUMNS) + len(LEVELS)) + 10, 60 + 122 * len(CLASSES)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="13">',
        "<title>scikit-learn's time over foldwise's, with the defaults, on simulated tables</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(left(0) + 28 * len(COLUMNS), 20, "Numeric columns"),
        text(left(len(COLUMNS)) + 28 * len(LEVELS), 20, "Levels of a text column, beside ten numbers"),
        *(text(left(place) + 27, 42, f"{count:,}") for place, count in enumerate(COLUMNS + LEVELS)),
        *(part for at, classes in enumerate(CLASSES) for part in panel(results, classes, 62 + 122 * at)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main(wanted: list[str]) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, stop)
    print("| Table | foldwise | scikit-learn | Ratio |\n" + "|---" * 4 + "|")
    results = {}
    for cell in (cell for cell in cells() if all(word in str(cell) for word in wanted)):
        result = results[cell] = compare(cell)
        print(f"| {cell} | {result.ours:.3f} s | {result.theirs:.3f} s | {result} |", flush=True)
    if not wanted:
        FIGURE.write_text(figure(results), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
