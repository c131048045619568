"""Times one workload in one tool: `measure.py WORKLOAD FOLDER TOOL`."""

import sys
from pathlib import Path

from ours import OURS
from peers import PEERS, start_workers
from timing import report

if __name__ == "__main__":
    workload, folder, tool = sys.argv[1:]
    if "2 jobs" in tool:
        start_workers()
    report(OURS[workload] if tool == "foldwise" else PEERS[workload][tool], Path(folder))
