"""Fitting the first steps of a scikit-learn pipeline on all rows: the shortcut that `leaks` measures."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from foldwise._cloning import is_search
from foldwise._columns import Array
from foldwise._inner_splits import structured_clone
from foldwise._rows import Structure

_GRIDS = ("param_grid", "param_distributions")


def _pipeline_of(estimator: Any) -> Any:
    """The estimator if it is a pipeline, or the pipeline that it searches over."""
    is_known_search = is_search(estimator) and any(hasattr(estimator, name) for name in _GRIDS)
    inner = estimator.estimator if is_known_search else estimator
    return inner if isinstance(inner, Pipeline) else None


def _is_empty(step: Any) -> bool:
    return step is None or isinstance(step, str)


def part_names(estimator: Any) -> list[str]:
    """The names of a pipeline's steps, and last, that of the class that predicts."""
    if (pipeline := _pipeline_of(estimator)) is None:
        return [type(estimator).__name__]
    return [name for name, step in pipeline.steps[:-1] if not _is_empty(step)] + [type(pipeline[-1]).__name__]


def split(
    estimator: Any, last: str, X: Any, y: Array, structure: Structure, best: Callable[[], dict[str, Any]]
) -> tuple[Any, Any, Any]:
    """The estimator without its steps up to the `last`, and the X and y that those make of all rows.

    If it is a search that tunes those steps, they take the settings that are `best` on all rows.
    """
    pipeline = clone(_pipeline_of(estimator))
    names = [name for name, _ in pipeline.steps]
    count = names.index(last) + 1
    rest = pipeline[count:]

    def is_early(setting: str) -> bool:
        return setting.partition("__")[0] in names[:count]

    if not isinstance(estimator, Pipeline):
        key = next(name for name in _GRIDS if hasattr(estimator, name))
        grids = [grid] if isinstance(grid := getattr(estimator, key), Mapping) else grid
        if any(is_early(setting) for grid in grids for setting in grid):
            pipeline.set_params(**{name: value for name, value in best().items() if is_early(name)})
        later = [{name: values for name, values in grid.items() if not is_early(name)} for grid in grids]
        rest = clone(estimator).set_params(estimator=rest, **{key: later})

    for _, step in pipeline.steps[:count]:
        if hasattr(step, "fit_resample"):
            X, y = clone(step).fit_resample(X, y)
            structure = Structure()
        elif not _is_empty(step):
            X = Pipeline([("step", structured_clone(step, structure))]).fit_transform(X, y)
    return rest, X.tocsr() if sparse.issparse(X) else X, y
