"""What an estimator is given for the engine's rows: the caller's own table and labels where that can be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from foldwise import _native
from foldwise._columns import Array, Floats
from foldwise._tables import Table, to_pandas

#: Some rows' features, and their positions in the table that the engine read.
Rows: TypeAlias = "tuple[_native._Written, Array]"
#: Their outcomes, and any events and weights.
Truth: TypeAlias = "tuple[Floats, Array | None, Floats | None]"


@dataclass
class OwnTable:
    """The caller's table, from which the first transformer or model takes its rows."""

    table: Table
    #: The positions of the engine's rows in it, unless they are all.
    kept: Array | None = None
    #: The engine's features, if it is going to shuffle them to measure their importance.
    unshuffled: _native._Written | None = None

    @cached_property
    def _positions(self) -> dict[str, int]:
        names = self.table.names or [f"x{at + 1}" for at in range(self.table.cells.shape[1])]
        return {name.strip(): at for at, name in enumerate(names)}

    def take(self, rows: Rows, takes_sparse: bool) -> Any:
        """These rows and columns of it, or None if it does not hold them as they are."""
        (cells, names, _), origins = rows
        given, kind = self.table.given, self.table.kind
        is_frame = kind in ("pandas", "polars")
        is_array = type(given) is np.ndarray or (kind == "sparse" and takes_sparse)
        if not (is_frame or is_array) or any(name not in self._positions for name in names):
            return None
        shuffled = self._donors(cells, names, origins)
        if shuffled and not is_frame:
            return None
        positions = [self._positions[name] for name in names]
        own = given.tocsr() if kind == "sparse" else given
        own = _safe_indexing(own, (origins if self.kept is None else self.kept[origins]).astype(np.intp))
        if positions != list(range(own.shape[1])):
            own = _safe_indexing(own, positions, axis=1)
        for at, donors in shuffled.items():
            if kind == "pandas":
                own.isetitem(at, own.iloc[donors, at].array)
            else:
                own.replace_column(at, own[donors, at])
        return own

    def _donors(self, cells: Floats, names: list[str], origins: Array) -> dict[int, Array]:
        """For each column that the engine has shuffled, a row that had each row's new value."""
        if self.unshuffled is None:
            return {}
        before = self.unshuffled[0][np.ix_(origins, pd.Index(self.unshuffled[1]).get_indexer(names))]
        is_same = (before == cells) | (np.isnan(before) & np.isnan(cells))
        orders = {int(at): np.argsort(before[:, at]) for at in np.flatnonzero(~is_same.all(axis=0))}
        return {at: order[np.searchsorted(before[order, at], cells[:, at])] for at, order in orders.items()}


# A fitted estimator outlives the table that it was fitted on, so each call to the engine names its own.
_LENT: ContextVar[OwnTable | None] = ContextVar("lent", default=None)


@contextmanager
def lending(own: OwnTable | None) -> Iterator[None]:
    """Says which table the engine's rows come from meanwhile."""
    token = _LENT.set(own)
    try:
        yield
    finally:
        _LENT.reset(token)


def labels(truth: Truth, classes: Array | None) -> Array:
    """Outcomes as the caller had them, or for survival, as scikit-survival's structured array."""
    outcomes, events, _ = truth
    if events is not None:
        return np.array([*zip(events, outcomes, strict=True)], dtype=[("event", "?"), ("time", "f8")])
    return outcomes if classes is None else classes[outcomes.astype(np.intp)]


@dataclass(frozen=True)
class Form:
    """The form in which one estimator is given its features."""

    has_names: bool
    #: The columns of text that it gets as pandas categories.
    categories: frozenset[str] = frozenset()
    #: Whether no step comes before it.
    is_first: bool = False
    takes_sparse: bool = False
    #: Features that stand in for the engine's, which `leaks` has made from all rows.
    replacement: Any = None

    def features(self, rows: Rows) -> Any:
        written, origins = rows
        if self.replacement is not None:
            return _safe_indexing(self.replacement, origins.astype(np.intp))
        lent = _LENT.get() if self.is_first else None
        own = None if lent is None else lent.take(rows, self.takes_sparse)
        return self.typed(written, own)

    def typed(self, written: _native._Written, own: Any = None) -> Any:
        """The engine's table, or the caller's `own` in its place, with its categories."""
        cells, names, levels = written
        if own is None and not self.has_names:
            return to_pandas(written, None).to_numpy() if levels else cells
        table = to_pandas(written, None) if own is None else own
        if isinstance(table, pd.DataFrame):
            for at in levels:
                if names[at] in self.categories and not isinstance(
                    table.dtypes.iloc[at], pd.CategoricalDtype
                ):
                    table.isetitem(at, table.iloc[:, at].astype("category").array)
        return table
