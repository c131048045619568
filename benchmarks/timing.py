"""Times some work in this process, for `compare.py` to read."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from tables import Data

# A run of under SLOW seconds is only a warm-up, after which it is repeated for PATIENCE seconds.
SLOW, PATIENCE = 4.0, 0.5


def memory(name: str) -> float:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * float(line.split()[1]) for line in lines if line.startswith(name)), float("nan"))


def report(work: Callable[[Data], Any], folder: Path) -> None:
    """Prints the seconds and the peak memory in bytes, and leaves the result in the table's folder."""
    warnings.simplefilter("ignore")
    interpreter, data = memory("VmRSS:"), Data(folder)
    times: list[float] = []
    while not times or (times[0] < SLOW and sum(times[1:]) < PATIENCE):
        result, start = None, time.perf_counter()
        result = work(data)
        times.append(time.perf_counter() - start)
    print(median(times[1:] or times), memory("VmHWM:") - interpreter)
    data.save("result", result() if callable(result) else result)
