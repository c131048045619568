"""Where an estimator's fit runs: on the calling thread, or in one of joblib's workers."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Any, TypeVar

from joblib import Parallel, delayed
from sklearn import config_context, get_config

T = TypeVar("T")


@dataclass
class Jobs:
    count: int = 1
    _has_workers: bool = False

    def start(self, work: Callable[[], T]) -> Callable[[], T | None]:
        """Returns a function that gives the result, or None until there is one."""
        if self.count == 1:
            return work
        if not self._has_workers:
            # Threads that set joblib's workers up at the same moment would race.
            Parallel(self.count)([])
            self._has_workers = True
        # Both settings belong to the calling thread.
        parallel, task = Parallel(self.count), delayed(_attempt)(work, get_config())
        future: Future[T | None] = Future()

        def wait() -> None:
            try:
                future.set_result(parallel([task])[0])
            except BaseException as error:
                future.set_exception(error)

        Thread(target=wait, daemon=True).start()
        # Work that failed there is done again here, so that its exception comes with a live traceback.
        return lambda: (future.result() or work()) if future.done() else None


def _attempt(work: Callable[[], T], config: dict[str, Any]) -> T | None:
    try:
        with config_context(**config):
            return work()
    except Exception:
        return None
