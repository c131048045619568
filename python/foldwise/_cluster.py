"""Folds, repeats and permutations spread over a Dask cluster. Dask does all scheduling and retrying."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from foldwise import _native
from foldwise._given import OwnTable, lending
from foldwise._progress import progress_bar
from foldwise._tables import to_frame

T = TypeVar("T")

# Each thread gets several tasks, so that a slow or lost worker holds up little.
_TASKS_A_THREAD = 4
# A task cannot be stopped once it has begun, so none gets more folds or permutations than this.
_MOST_IN_TASK = 10


@dataclass
class Recipe:
    """All that it takes to set up a study again in another process."""

    options: dict[str, list[str]]
    frame: tuple[Any, ...] | None
    splits: Any = None
    threads: int = 0
    outside: object = None
    own_table: OwnTable | None = None

    def study(self, *streaming: Any) -> _native.Study:
        frame = None if self.frame is None else to_frame(self.frame)
        splits = self.splits and [
            tuple(np.require(rows, requirements="A") for rows in split) for split in self.splits
        ]
        return _native.Study(self.options, frame, splits, self.threads, *streaming)


def _same(value: T) -> T:
    return value


def sent(client: Any, value: object) -> Any:
    """A future of `value`. Unlike scattered data it outlives any worker, since the scheduler keeps a copy."""
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
        return client.submit(_same, value, pure=False)


def _share(recipe: Recipe, digest: str, number: int, shares: int) -> bytes:
    with lending(recipe.own_table):
        return recipe.study().share(recipe.outside, digest, number, shares)


def spread(client: Any, study: _native.Study, recipe: Recipe, progress: bool | None) -> _native.Run:
    """What `study.cv` gives, to the bit."""
    pieces, digest = study.outline(recipe.outside)
    threads = max(1, sum(client.nthreads().values()))
    shares = min(pieces, max(_TASKS_A_THREAD * threads, -(-pieces // _MOST_IN_TASK)))
    shared = sent(client, recipe)
    futures = [client.submit(_share, shared, digest, number, shares, pure=False) for number in range(shares)]
    try:
        results = []
        with progress_bar(progress, "tasks") as report:
            for future in futures:
                results.append(client.gather(future))
                if report is not None:
                    report(len(results), shares)
        return study.gather(recipe.outside, results)
    finally:
        client.cancel([shared, *futures])
