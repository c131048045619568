"""A scikit-learn transformer as one of the engine's steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from foldwise import _native
from foldwise._columns import Array, as_series, code
from foldwise._errors import FoldwiseError
from foldwise._estimator import Part
from foldwise._given import Form
from foldwise._inner_splits import structured_clone
from foldwise._rows import Rows, Structure, Truth
from foldwise._tables import Table, take, to_pandas

# A table, and the order of the levels of any column that has one.
_Output: TypeAlias = "tuple[_native._Written, dict[int, list[str]]]"
_Finished: TypeAlias = "tuple[FittedTransformer, _Output] | None"
_SAME_ORDER = "have it return one row for each, in the same order"
# The order of a transformer's output is tested on this many training rows.
_TRIAL_ROWS = 16


class Transformer(Part):
    """Fits a clone for each training set. Those rows get what its `fit_transform` gives."""

    has_probabilities = False
    parts: ClassVar[list[str]] = []
    _keeps_order = False

    def start(self, rows: Rows, truth: Truth | None, structure: Structure) -> Callable[[], _Finished]:
        X, form = self.form.for_training(rows)
        y = None if truth is None else truth.labels(self.classes)
        # The transformer may write to its input.
        trial = None if self._keeps_order else _rows(X, np.arange(min(_TRIAL_ROWS, len(rows.origins))))
        fresh = structured_clone(self.estimator, structure.grouped_if(self.has_groups))
        index = _index(X)
        poll = self.jobs.start(partial(_fit_transform, fresh, X, y))

        def finished() -> _Finished:
            if (done := poll()) is None:
                return None
            estimator, output = done[0], _checked(done[1], index, len(rows.origins))
            names = _names(estimator, output)
            columns = [(name, at in output.levels) for at, name in enumerate(names)]
            if trial is not None:
                _check_order(estimator, trial)
                self._keeps_order = True
            orders = _orders(output, names, form.orders)
            fitted = FittedTransformer(estimator, form, columns, orders)
            return fitted, ((output.cells, names, output.levels), orders)

        return finished


def _fit_transform(estimator: Any, X: Any, y: Array | None) -> tuple[Any, Any]:
    if hasattr(estimator, "fit_transform"):
        return estimator, estimator.fit_transform(X, y)
    estimator.fit(X, y)
    return estimator, estimator.transform(X)


@dataclass
class FittedTransformer:
    estimator: Any
    form: Form
    #: The name of each column that it gives, and whether that holds text.
    columns: list[tuple[str, bool]]
    orders: dict[int, list[str]]
    has_probabilities: ClassVar[bool] = False

    def transform(self, rows: Rows) -> _Output:
        X = self.form.features(rows)
        index = _index(X)
        output = _checked(self.estimator.transform(X), index, len(rows.origins))
        names = [name for name, _ in self.columns]
        if output.cells.shape[1] != len(names) or _distinct(output.names or names) != names:
            raise FoldwiseError(
                f"its {output.cells.shape[1]:,} columns are not the {len(names):,} that it gave in training",
                "have it settle its columns in fit",
            )
        for at, (name, is_text) in enumerate(self.columns):
            if at in output.levels and not is_text:
                raise FoldwiseError(
                    f"its column `{name}` holds text, but held numbers in training", "keep it to one"
                )
            if is_text and at not in output.levels:
                cells, levels = code(as_series(output.cells[:, at]), name, as_text=True)
                output.cells[:, at], output.levels[at] = cells, levels or []
        return (output.cells, names, output.levels), self.orders


def _orders(output: Table, names: list[str], declared: Mapping[str, list[str]]) -> dict[int, list[str]]:
    """Each column's own order, or else the one that was declared for a column that it passes on."""
    own = output.orders()
    orders = {}
    for at, levels in output.levels.items():
        # A `ColumnTransformer` puts the name of its part first.
        earlier = declared.get(names[at]) or declared.get(names[at].partition("__")[2], [])
        if names[at] in own:
            orders[at] = own[names[at]]
        elif not set(earlier).isdisjoint(levels):
            orders[at] = earlier
    return orders


def _index(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame) else None


def _rows(X: Any, positions: Array) -> Any:
    return _safe_indexing(X, positions)


def _checked(output: Any, index: pd.Index | None, rows: int) -> Table:
    """A transformer's output for so many rows, which had this index."""
    shape = output.shape if hasattr(output, "shape") else np.shape(output)
    if len(shape) != 2 or shape[0] != rows or shape[1] == 0:
        raise FoldwiseError(f"it gave the shape {shape} for {rows:,} rows", f"{_SAME_ORDER}, as a table")
    own = _index(output)
    # An index that merely counts the rows says nothing of where they came from.
    is_telling = own is not None and index is not None and not isinstance(own, pd.RangeIndex)
    if is_telling and own is not None and not own.equals(index) and own.isin(index).all():
        raise FoldwiseError("it changed the order of the rows", _SAME_ORDER)
    return take(output)


def _check_order(estimator: Any, X: Any) -> None:
    """Refuses a transformer that gives the same rows for a rotated input, but not rotated with it."""
    positions = np.arange(X.shape[0])

    def hashes(order: Array) -> Array:
        output = _checked(estimator.transform(_rows(X, order)), None, len(order))
        # Rounding may depend on a row's place.
        cells = output.cells.astype(np.float32).astype(np.float64)
        return np.asarray(
            pd.util.hash_pandas_object(to_pandas((cells, _numbered(output), output.levels), None), False)
        )

    straight, rotated = hashes(positions), hashes(np.roll(positions, 1))
    if np.array_equal(np.sort(straight), np.sort(rotated)) and not np.array_equal(
        np.roll(straight, 1), rotated
    ):
        raise FoldwiseError("it changed the order of the rows", _SAME_ORDER)


def _numbered(output: Table) -> list[str]:
    return [f"x{at + 1}" for at in range(output.cells.shape[1])]


def _names(estimator: Any, output: Table) -> list[str]:
    if output.names is not None:
        return _distinct(output.names)
    try:
        names = [str(name) for name in estimator.get_feature_names_out()]
    except (AttributeError, TypeError, ValueError):
        names = []
    return _distinct(names) if len(names) == output.cells.shape[1] else _numbered(output)


def _distinct(names: list[str]) -> list[str]:
    """A name that is taken gets a number, as in the engine."""
    if len(set(names)) == len(names):
        return names
    earlier = pd.Series(names).groupby(names).cumcount()
    return [f"{name}#{count + 1}" if count else name for name, count in zip(names, earlier, strict=True)]
