"""The splits that an estimator makes of its own training rows, and how they learn of groups and time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import Pipeline

from foldwise._cloning import own_settings, parts
from foldwise._columns import Array
from foldwise._errors import FoldwiseError
from foldwise._rows import Structure
from foldwise._splits import takes_groups

# With `early_stopping="auto"`, scikit-learn's boosting stops early on more rows than this.
_AUTO_STOPPING_ROWS = 10_000


@dataclass
class InnerSplit:
    """The engine's struct of this name, from which it raises `ungrouped-search`."""

    owner: str
    transformer: str | None
    is_early_stopping: bool
    keeps_groups: bool
    keeps_time: bool
    follows_oversampling: bool


def inner_splits(estimator: Any, transformer: str | None, rows: int) -> Iterator[InnerSplit]:
    """Each part's way of dividing up to so many rows. `transformer` is the estimator's name, if it is one."""
    oversampled = {id(part) for part in _after(estimator, _oversamples)}
    # A sampler's output no longer has the rows' times, or their order.
    resampled = {id(part) for part in _after(estimator, lambda step: hasattr(step, "fit_resample"))}
    for part in parts(estimator):
        settings = own_settings(part)
        owner = type(part).__name__
        is_oversampled = id(part) in oversampled
        cv = settings.get("cv", "none")
        if isinstance(cv, int | np.integer | None) or hasattr(cv, "get_n_splits"):
            keeps_time = isinstance(cv, TimeSeriesSplit) and id(part) not in resampled
            yield InnerSplit(owner, transformer, False, _is_for_groups(cv), keeps_time, is_oversampled)
        if _stops_early(settings, rows):
            yield InnerSplit(owner, transformer, True, False, False, is_oversampled)


def _is_for_groups(cv: Any) -> bool:
    return hasattr(cv, "get_n_splits") and takes_groups(cv) and not isinstance(cv, TimeSeriesSplit)


def _stops_early(settings: dict[str, Any], rows: int) -> bool:
    """Whether it sets rows aside to decide when to stop."""
    if settings.get("validation_fraction") is None:
        return False
    stops = settings.get("early_stopping", settings.get("n_iter_no_change") is not None)
    return rows > _AUTO_STOPPING_ROWS if stops == "auto" else bool(stops)


def _oversamples(step: Any) -> bool:
    return getattr(step, "_sampling_type", None) == "over-sampling"


def _after(estimator: Any, is_wanted: Callable[[Any], bool]) -> Iterator[Any]:
    """The parts that come after such a step in a pipeline."""
    for part in parts(estimator):
        if isinstance(part, Pipeline):
            steps = (step for _, step in part.steps)
            later = dropwhile(lambda step: not is_wanted(step), steps)
            yield from parts(list(later)[1:])


def structured_clone(estimator: Any, structure: Structure) -> Any:
    """A clone whose splitters go by the groups and times of the rows that it is about to be fitted on."""
    fresh = clone(estimator)
    for part in list(parts(fresh)):
        cv = own_settings(part).get("cv")
        if structure.times is not None and isinstance(cv, TimeSeriesSplit):
            part.set_params(cv=TimedSplitter(cv, structure.times, structure.groups))
        elif structure.groups is not None and _is_for_groups(cv):
            part.set_params(cv=GroupedSplitter(cv, structure.groups))
    return fresh


def _row_count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


@dataclass
class GroupedSplitter:
    """A splitter that has been given its groups, which scikit-learn would not pass down to it."""

    splitter: Any
    groups: Array

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        if (rows := _row_count(X)) != len(self.groups):
            raise FoldwiseError(
                f"{self.splitter!r} is to split {rows:,} rows, but {len(self.groups):,} have groups",
                "put the search around any sampler, and not inside another search",
            )
        return self.splitter.split(X, y, self.groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(self.splitter.get_n_splits(X, y, self.groups))


@dataclass
class TimedSplitter:
    """A `TimeSeriesSplit` of the rows in order of time. It divides no time, and no group."""

    splitter: Any
    times: Array
    groups: Array | None

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        if _row_count(X) != len(self.times):
            # These are an enclosing split's training rows, which are in order if that one is in time.
            yield from self.splitter.split(X)
            return
        order = np.argsort(self.times, kind="stable")
        for earlier, later in self.splitter.split(order):
            training, held_out = order[earlier], order[later]
            training = training[self.times[training] < self.times[held_out].min()]
            if self.groups is not None:
                training = training[~np.isin(self.groups[training], self.groups[held_out])]
            if not len(training):
                raise FoldwiseError(
                    f"{self.splitter!r} leaves no row to train on from an earlier time and another group",
                    "give it fewer splits, or a smaller test_size",
                )
            yield training, held_out

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(self.splitter.get_n_splits())
