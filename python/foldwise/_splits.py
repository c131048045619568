"""A scikit-learn splitter's splits, as the engine takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise._errors import FoldwiseError

Positions = NDArray[np.uintp]


def is_splitter(folds: Any) -> bool:
    """A splitter, or as scikit-learn also allows, its pairs of training and held-out rows."""
    if isinstance(folds, list | tuple):
        return bool(folds) and isinstance(folds[0], tuple | list) and np.ndim(folds[0][0]) == 1
    return not isinstance(folds, str) and (
        hasattr(folds, "get_n_splits") or hasattr(folds, "__next__") or _splits(folds)
    )


def _splits(folds: Any) -> bool:
    return hasattr(folds, "split") and not hasattr(folds, "__len__")


def takes_groups(splitter: Any) -> bool:
    """False for those of scikit-learn's splitters that would only warn that they ignore them."""
    return "Group" in type(splitter).__name__ or not type(splitter).__module__.startswith("sklearn")


def draw(splitter: Any, rows: int, *arguments: Any) -> list[tuple[Positions, Positions]]:
    """Each split's held-out rows, and those that it does not use."""
    splits = []
    for number, sides in enumerate(splitter.split(*arguments) if hasattr(splitter, "split") else splitter, 1):
        training, held_out = (_counts(side, rows, number) for side in sides)
        if (both := np.flatnonzero(training * held_out)).size:
            problem = f"split {number}: its training and held-out rows overlap, as at position {both[0]}"
            raise FoldwiseError(problem, "use a splitter that holds out rows which it does not train on")
        if max(training.max(), held_out.max()) > 1:
            raise FoldwiseError(f"split {number}: it has a row twice", "resampling is not supported")
        unused = training + held_out == 0
        splits.append((np.flatnonzero(held_out).astype(np.uintp), np.flatnonzero(unused).astype(np.uintp)))
    return splits


def _counts(side: Any, rows: int, number: int) -> NDArray[np.intp]:
    """How often each row is among some positions, or is marked by a mask."""
    try:
        return np.bincount(np.arange(rows)[np.asarray(side) if len(side) else []], minlength=rows)
    except IndexError as error:
        raise FoldwiseError(f"split {number}: {error}", "give the positions of rows, from 0") from None
