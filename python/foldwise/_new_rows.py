"""The part of `Pipeline` that matches a new table to the columns that it was fitted on."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import pandas as pd

from foldwise import _native
from foldwise._columns import Coded, code
from foldwise._errors import FoldwiseError
from foldwise._fitted import FittedState
from foldwise._given import OwnTable, lending
from foldwise._tables import Table, take


class NewRows(FittedState):
    """Takes new rows to the engine."""

    na: Sequence[str] | None

    def _new(self, X: Any, names: list[str]) -> tuple[Table, _native.Frame]:
        table, fields = self._take(X, names)
        return table, table.frame(fields)

    def _take(self, X: Any, names: list[str]) -> tuple[Table, dict[str, Coded]]:
        """Columns are matched by name, or if either side has no names, by position."""
        if self._fitted.ignores_polars_zones() and hasattr(X, "get_columns"):
            X = type(X)([_without_zone(column) for column in X.get_columns()])
        try:
            table = take(X, self._fitted.layer() if names == self._fitted.inputs() else None)
        except (FoldwiseError, TypeError):
            # A column that cannot be read is no fault if it is not needed.
            if not isinstance(X, pd.DataFrame) or not (is_needed := X.columns.astype(str).isin(names)).any():
                raise
            table = take(X.loc[:, is_needed])
        if table.names is None or not (hasattr(self, "feature_names_in_") or set(names) & set(table.names)):
            if (width := table.cells.shape[1]) != len(names):
                raise FoldwiseError(
                    f"X has {width} features, but Pipeline is expecting {len(names)} features as input",
                    "give them all, or name the columns",
                )
            table.names = names
        levels = table.index_levels(names.__contains__)
        if table.sheet is not None:
            wanted = set(names).difference(table.names)
            levels |= {str(name): column for name, column in table.sheet.items() if str(name) in wanted}
        return table, {name: code(column, name) for name, column in levels.items()}

    def _lending(self, table: Table) -> AbstractContextManager[None]:
        return lending(None if self.na else OwnTable(table))


def _without_zone(column: Any) -> Any:
    is_zoned = getattr(column.dtype, "time_zone", None) is not None
    return column.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if is_zoned else column
