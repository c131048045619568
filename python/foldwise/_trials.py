"""The tables of a probe's trials, in the types of the caller's own table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise import _native
from foldwise._columns import Array, Floats, decode
from foldwise._rows import Rows


@dataclass
class TrialTables:
    """`own` is the caller's table, with the rows and columns of the engine's `reading` of it."""

    own: Any
    reading: _native._Written

    def of(self, rows: Rows) -> Any:
        """These rows of it, with the changes that the probe has made to their cells."""
        own = self.own
        cells, names, _ = rows.written
        if sparse.issparse(own):
            return type(own)(_cast(cells, own.dtype))
        if isinstance(own, np.ndarray):
            if own.dtype.kind in "biuf":
                return _cast(cells, own.dtype)
            return TrialTables(pd.DataFrame(own, dtype=object), self.reading).of(rows).to_numpy()
        if isinstance(own, pd.DataFrame):
            columns = {at: self._of_pandas(own.iloc[:, at], rows, at) for at in range(len(names))}
            return pd.DataFrame(columns).set_axis(own.columns, axis=1).set_axis(own.index[rows.origins])
        return type(own)([self._of_polars(column, rows, at) for at, column in enumerate(own.get_columns())])

    def _changes(self, rows: Rows, at: int) -> tuple[Array, Array, Array]:
        """A row of the table with each row's value. Then the rows whose values are new, and those values."""
        before = pd.Series(_values(self.reading, at))
        after = _values(rows.written, at)
        origins = rows.origins.astype(np.intp)
        distinct = before.drop_duplicates()
        found = pd.Index(distinct).get_indexer(after)
        is_changed = (before.to_numpy()[origins] != after) & pd.notna(after)
        new = np.flatnonzero(is_changed & (found < 0))
        return np.where(is_changed & (found >= 0), distinct.index[found], origins), new, after[new]

    def _of_pandas(self, column: pd.Series, rows: Rows, at: int) -> pd.Series:
        """A new value that its type cannot hold, such as text among dates, leaves the cell as it was."""
        cells, _, levels = rows.written
        dtype = column.dtype
        is_text = at in levels
        if not is_text and isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return pd.Series(_cast(cells[:, at], dtype))
        donors, new, values = self._changes(rows, at)
        column = column.iloc[donors].reset_index(drop=True)
        if not len(new):
            return column
        if not is_text and dtype.kind in "biuf":
            column.iloc[new] = _cast(values, np.dtype(getattr(dtype, "numpy_dtype", np.float64)))
        elif isinstance(dtype, pd.CategoricalDtype):
            if is_text and pd.api.types.is_string_dtype(dtype.categories):
                column = column.cat.add_categories(pd.Index(values).difference(dtype.categories))
                column.iloc[new] = values
        elif pd.api.types.is_string_dtype(column.dropna()):
            column.iloc[new] = values.astype(str)
        elif not is_text and dtype == np.dtype(object):
            column.iloc[new] = values
        return column

    def _of_polars(self, column: Any, rows: Rows, at: int) -> Any:
        import polars

        donors, new, values = self._changes(rows, at)
        column = column.gather(donors)
        dtype = column.dtype
        if not len(new):
            return column
        if dtype in (polars.String, polars.Categorical):
            return column.cast(polars.String).scatter(new, values.astype(str).tolist()).cast(dtype)
        if at not in rows.written[2] and (dtype.is_integer() or dtype.is_float() or dtype == polars.Boolean):
            return column.scatter(new, _cast(values, column.drop_nulls().to_numpy().dtype))
        return column


def _values(written: _native._Written, at: int) -> Array:
    cells, _, levels = written
    return decode(cells[:, at], levels[at]) if at in levels else cells[:, at]


def _cast(values: Floats, dtype: np.dtype[Any]) -> Array:
    """The nearest values of a NumPy type."""
    if dtype.kind == "b":
        return values > 0.5
    if dtype.kind == "f":
        limit = np.finfo(dtype).max
        return np.asarray(np.clip(values, -limit, limit), dtype=dtype)
    limits = np.iinfo(dtype)
    # The greatest 64-bit integer rounds up as a double, and would then overflow.
    highest = np.floor(np.nextafter(float(limits.max + 1), 0))
    return np.asarray(np.clip(np.rint(values), limits.min, highest), dtype=dtype)
