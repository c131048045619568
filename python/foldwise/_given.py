"""What an estimator is given for the engine's rows: the caller's own table where that can be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from foldwise import _native
from foldwise._columns import Array, Floats, level_text
from foldwise._rows import Rows
from foldwise._tables import Table, to_pandas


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
        positions = [self._positions[name] for name in names]
        own = given.tocsr() if kind == "sparse" else given
        own = _safe_indexing(own, (origins if self.kept is None else self.kept[origins]).astype(np.intp))
        if positions != list(range(own.shape[1])):
            own = _safe_indexing(own, positions, axis=1)
        for at, donors in self._donors(cells, names, origins).items():
            if kind == "pandas":
                own.isetitem(at, own.iloc[donors, at].array)
            elif kind == "polars":
                own.replace_column(at, own[donors, at])
            elif kind == "sparse":
                # It must stay sparse, since XGBoost takes an absent cell as missing, and not as 0.
                own = sparse.hstack([own[:, :at], own[:, [at]][donors], own[:, at + 1 :]], format="csr")
            else:
                own[:, at] = own[donors, at]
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


@dataclass(frozen=True)
class Form:
    """The form in which one estimator is given its features."""

    has_names: bool
    #: The columns of text that it gets as pandas categories, with their levels if those are known.
    categories: Mapping[str, pd.CategoricalDtype] = field(default_factory=dict)
    #: The levels of each column that has a declared order, from the lowest.
    orders: Mapping[str, list[str]] = field(default_factory=dict)
    #: Whether it gets rows of the caller's table, rather than the engine's reading of them.
    takes_own_table: bool = False
    takes_sparse: bool = False
    #: Features that stand in for the engine's, which `leaks` has made from all rows.
    replacement: Any = None

    def features(self, rows: Rows) -> Any:
        if self.replacement is not None:
            return _safe_indexing(self.replacement, rows.origins.astype(np.intp))
        return self.typed(rows.written, self._own(rows))

    def for_training(self, rows: Rows) -> tuple[Any, Form]:
        """Training rows' features, and the form that gives any later rows the same types and levels."""
        if self.replacement is not None:
            return self.features(rows), self
        own = self._own(rows)
        table = self.typed(rows.written, own)
        return table, replace(self.with_levels_of(table), takes_own_table=own is not None)

    def with_levels_of(self, table: Any) -> Form:
        """The form whose categories have the levels that they have in this table."""
        if not self.categories or not isinstance(table, pd.DataFrame):
            return self
        dtypes = {name: dtype for name, dtype in category_types(table).items() if name in self.categories}
        return replace(self, categories={**self.categories, **dtypes})

    def _own(self, rows: Rows) -> Any:
        lent = _LENT.get() if self.takes_own_table else None
        return None if lent is None else lent.take(rows, self.takes_sparse)

    def typed(self, written: _native._Written, own: Any = None) -> Any:
        """The engine's table, or the caller's `own` in its place, with its categories."""
        cells, names, levels = written
        if own is None and not self.has_names:
            return to_pandas(written, None).to_numpy() if levels else cells
        table = to_pandas(written, None) if own is None else own
        if isinstance(table, pd.DataFrame):
            for at in levels:
                dtype = self.categories.get(names[at])
                if dtype is not None and not isinstance(table.dtypes.iloc[at], pd.CategoricalDtype):
                    table.isetitem(at, _as_category(table.iloc[:, at], dtype))
        return table


def category_types(table: pd.DataFrame) -> dict[str, pd.CategoricalDtype]:
    """The type of each column of categories, by the engine's name for it."""
    dtypes = table.dtypes.items()
    return {str(label).strip(): dtype for label, dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)}


def _as_category(column: pd.Series, dtype: pd.CategoricalDtype) -> pd.Categorical:
    """Each known level keeps its code, whichever rows come with it. Any other level comes after those."""
    present = pd.Categorical(column)
    if dtype.categories is None:
        return present
    levels = list(dtype.categories)
    # The engine gives a level as text, which the caller's table may have held as a number.
    known = {level_text(level): at for at, level in enumerate(levels)}
    known |= {level: at for at, level in enumerate(levels)}
    codes = []
    for level in present.categories:
        code = known.get(level, known.get(level_text(level), len(levels)))
        if code == len(levels):
            levels.append(level)
        codes.append(code)
    return pd.Categorical.from_codes(np.array([*codes, -1])[present.codes], levels, dtype.ordered)
