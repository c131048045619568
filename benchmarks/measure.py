"""Times one workload in one tool: `measure.py WORKLOAD FOLDER TOOL`.

It prints the seconds and the peak memory in bytes, and leaves the result in the folder.
"""

import sys
import time
import warnings
from functools import partial
from pathlib import Path
from statistics import median

from ours import OURS
from peers import PEERS, start_workers
from tables import Data

# A run of under SLOW seconds is only a warm-up, after which it is repeated for PATIENCE seconds.
SLOW, PATIENCE = 4.0, 0.5


def memory(name: str) -> float:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * float(line.split()[1]) for line in lines if line.startswith(name)), float("nan"))


def main(workload: str, folder: Path, tool: str) -> None:
    warnings.simplefilter("ignore")
    interpreter, data = memory("VmRSS:"), Data(folder)
    work = partial(OURS[workload] if tool == "foldwise" else PEERS[workload][tool], data)
    if "2 jobs" in tool:
        start_workers()
    times: list[float] = []
    while not times or (times[0] < SLOW and sum(times[1:]) < PATIENCE):
        result, start = None, time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    print(median(times[1:] or times), memory("VmHWM:") - interpreter)
    data.save("result", result() if callable(result) else result)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
