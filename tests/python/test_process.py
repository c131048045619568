"""The engine as a guest in Python's process: the lock, Ctrl-C, fork, and the command that comes with it."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import foldwise

pytestmark = pytest.mark.filterwarnings("ignore")
unix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")


def auc(seed=0):
    X = np.random.default_rng(seed).normal(size=(60, 500))
    return foldwise.cv(X, np.arange(60) % 2, repeats=1).summary["scores"]["auc"]["mean"]


@unix
@pytest.mark.parametrize(
    "endless", [{"permutations": 1_000_000}, {"model": "forest(trees=100000)", "folds": 2}]
)
def test_another_thread_runs_meanwhile_and_its_interrupt_stops_the_work(endless):
    expected, random = auc(), np.random.default_rng(0)
    X, y = random.normal(size=(3_000, 300)), random.normal(size=3_000)
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The work would take hours, so this ends only if the timer's thread gets the lock and the signal is seen.
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        foldwise.cv(X, y, **endless)
    assert auc() == expected


@unix
def test_a_forked_child_has_threads_of_its_own():
    expected = [auc(seed) for seed in range(3)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(auc, range(3)).get(timeout=120) == expected


def test_the_package_installs_the_command_and_starts_it_without_pandas():
    script = Path(sys.executable).with_name("foldwise")
    done = subprocess.run([script, "explain", "zscroe"], capture_output=True, text=True, check=False)
    assert (done.returncode, "did you mean" in done.stderr) == (2, True)
    code = "import sys, foldwise.__main__; sys.exit('pandas' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
