"""Roles such as the target and the groups, given by a column's name or as one value a row."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from foldwise._columns import Coded, as_series, code, would_round
from foldwise._errors import FoldwiseError
from foldwise._tables import Table

_ONE_COLUMN_ROLES = ("target", "event", "group", "fold_column", "time", "id", "weights")
ROLES = (*_ONE_COLUMN_ROLES, "holdout", "batch")


class Roles:
    """What is given as one value a row becomes a column beside the features, and an option naming it."""

    def __init__(self, table: Table | None) -> None:
        """There is no table if it lies in a file."""
        self.table = table
        self.fields: dict[str, Coded] = {}
        self._columns: dict[str, pd.Series] = {}

    def assign(self, options: dict[str, Any], event_name: str = "event") -> None:
        """Leaves each role in `options` as a column's name. Unnamed events are called `event_name`."""
        if self.table is not None and self.table.sheet is not None:
            for name, column in self.table.sheet.items():
                with suppress(FoldwiseError, TypeError):  # It holds neither numbers nor text.
                    self._add_field(str(name), column)
        if self.table is not None:
            for name, column in self.table.index_levels(lambda name: _is_named(name, options)).items():
                self._add_field(name, column)
        _unpack_survival(options)
        for role in _ONE_COLUMN_ROLES:
            label = event_name if role == "event" else role.partition("_")[0]
            options[role] = self._role(options.get(role), label)
        first = (
            self.table.names[0] if self.table and self.table.names and self.has_id_column(options) else None
        )
        for name in (first, options["id"], options["group"], options["fold_column"]):
            self._keep_exact(name)
        # Results take their labels and ids from these later, when the table may have been sorted or edited.
        for name in (first, options["id"], options["target"]):
            if name is not None and (given := self.column(name)) is not None:
                self._columns[name] = given.copy()
        batch = options.get("batch")
        if isinstance(batch, pd.DataFrame | dict):
            options["batch"] = [self._role(batch[name], str(name)) for name in batch]
        elif not (isinstance(batch, list | tuple) and all(self._is_column(name) for name in batch)):
            options["batch"] = self._role(batch, "batch")
        if not isinstance(holdout := options.get("holdout"), str | None):
            if as_series(holdout).dtype.kind != "b":
                raise FoldwiseError(
                    "holdout is not a mask", "give True for each row to hold out, or `column=value`"
                )
            options["holdout"] = f"{self._role(holdout, 'holdout', may_be_feature=False)}=True"
        # Labels from Python are taken as they are, where those in a file may differ in letter case by a slip.
        named = options.get("categorical")
        verbatim = [
            options[role] for role in ("target", "group", "fold_column") if self._is_text(options[role])
        ]
        options["categorical"] = [named] if isinstance(named, str) else list(() if named is None else named)
        options["categorical"] += verbatim

    def _is_column(self, name: object) -> bool:
        return isinstance(name, str) and (
            self.table is None or name in self.fields or name in (self.table.names or ())
        )

    def _is_text(self, name: str | None) -> bool:
        if self.table is None or name is None or name in self.fields:
            return name in self.fields and self.fields[str(name)].levels is not None
        return self._is_column(name) and (self.table.names or []).index(name) in self.table.levels

    def _role(self, values: Any, role: str, may_be_feature: bool = True) -> str | None:
        """The name of the column that has a role, which is added if it is given as values."""
        if values is None or isinstance(values, str):
            return values
        if self.table is None:
            raise FoldwiseError(f"the {role} is given as values, but the table as a file", "name its column")
        column = self._aligned(values, role, self.table)
        name = role if column.name is None or "=" in str(column.name) else str(column.name)
        # A column of the table that is passed again must not stay among the features.
        if (
            may_be_feature
            and name == column.name
            and (own := self.column(name)) is not None
            and _are_equal(own, column)
        ):
            return name
        while self._is_column(name):
            name += "_"
        self._add_field(name, column)
        return name

    def _keep_exact(self, name: str | None) -> None:
        """Makes a column that names rows text, if a double would round its numbers."""
        if self.table is None or (column := self.column(name)) is None or not would_round(column):
            return
        coded = code(column, str(name), as_text=True)
        if name in self.fields:
            self.fields[name] = coded
        else:
            # Whole numbers were copied to make these cells, so they are not the user's own.
            at = (self.table.names or []).index(str(name))
            self.table.cells[:, at], self.table.levels[at] = coded.cells, coded.levels or []

    def _add_field(self, name: str, column: pd.Series) -> None:
        self.fields[name] = code(column, name, as_text=column.dtype.kind == "b")
        self._columns[name] = column

    @staticmethod
    def _aligned(values: Any, role: str, table: Table) -> pd.Series:
        if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
            values = values.iloc[:, 0]
        elif len(shape := getattr(values, "shape", None) or np.asarray(values).shape) != 1:
            if shape[1:] != (1,):
                raise FoldwiseError(f"the {role} has the shape {shape}", "give one value a row")
            values = np.asarray(values)[:, 0]
        column = as_series(values)
        if len(column) != len(table.cells):
            problem = f"there are {len(column):,} values of the {role} for {len(table.cells):,} rows"
            raise FoldwiseError(problem, "give one value a row")
        if (
            isinstance(values, pd.Series)
            and table.ids is not None
            and table.kind != "pyarrow"
            and not values.index.to_flat_index().equals(table.ids)
        ):
            raise FoldwiseError(
                f"the index of the {role} disagrees with that of X",
                "reindex it by X's, or pass its .to_numpy() to match by position",
            )
        return column

    def column(self, name: str | None) -> pd.Series | None:
        """A column as the user gave it."""
        if name in self._columns or self.table is None or not self._is_column(name):
            return self._columns.get(str(name))
        at = (self.table.names or []).index(str(name))
        if self.table.kind == "anndata":
            return pd.Series(self.table.cells[:, at])
        return as_series(
            self.table.given.iloc[:, at] if self.table.kind == "pandas" else self.table.given[name]
        )

    def has_id_column(self, options: dict[str, Any]) -> bool:
        """Whether the ids are a column, as in a file, and the index is only pandas's numbering."""
        table = self.table
        if table is None or table.names is None or table.ids is None:
            return False
        if table.ids.name is not None or table.ids.dtype.kind not in "iu":
            return False
        is_unique_text = (
            len(table.levels.get(0, ())) == len(table.cells) and options["target"] != table.names[0]
        )
        return options["id"] is None and (table.names[0].lower() == "id" or is_unique_text)

    def own_columns(self, options: dict[str, Any]) -> list[str]:
        """The names of the table's own columns that have a role, as opposed to values given beside it."""
        batch, holdout = options["batch"], options.get("holdout")
        names = [options[role] for role in _ONE_COLUMN_ROLES]
        names += [
            *(batch if isinstance(batch, list | tuple) else [batch]),
            holdout and holdout.partition("=")[0],
        ]
        if self.table is not None and self.table.names and self.has_id_column(options):
            names.append(self.table.names[0])
        return [name for name in names if name is not None and name not in self.fields]


def events_to_score(events: Any, trained: str | None) -> Any:
    """A Series that is named like the `trained` events is read by their coding, which may not be meant."""
    name, _, value = (trained or "").partition("=")
    if not value or getattr(events, "name", None) != name:
        return events
    column = as_series(events)
    if value.lower() in ("0", "false") and column.dropna().isin([0, 1]).all():
        raise FoldwiseError(
            f"the events may be the column `{name}`, in which {value} marks an event, or be made from it",
            f"give event={name!r} with that column in X, or if 1 marks an event, pass their .to_numpy()",
        )
    if column.dtype.kind != "b":
        return events
    return events.rename(None) if isinstance(events, pd.Series) else column.to_numpy()


def _unpack_survival(options: dict[str, Any]) -> None:
    """Turns scikit-survival's structured array, if that is the target, into times and events."""
    target = options.get("target")
    if not isinstance(target, np.ndarray) or target.dtype.names is None:
        return
    flags = [name for name in target.dtype.names if target.dtype[name].kind == "b"]
    if len(target.dtype.names) != 2 or len(flags) != 1:
        raise FoldwiseError(
            "a structured y must have a boolean field for the event, and one for the time",
            "build it with sksurv.util.Surv, or give the times as y and the events as event=",
        )
    if options.get("event") is not None:
        raise FoldwiseError("y holds the events already", "leave out event=")
    (time,) = (name for name in target.dtype.names if name not in flags)
    options["target"], options["event"] = target[time], target[flags[0]]


def _is_named(column: str, options: dict[str, Any]) -> bool:
    """Whether an option may name this column. The engine settles whether it does."""
    naming = (*ROLES, "features", "where")
    given = [options.get(option) for option in naming]
    texts = [text for each in given for text in (each if isinstance(each, list | tuple) else [each])]
    return any(isinstance(text, str) and column in re.split(r"\s*[,=<>!]+\s*", text) for text in texts)


def _are_equal(ours: pd.Series, theirs: pd.Series) -> bool:
    return bool(ours.reset_index(drop=True).equals(theirs.reset_index(drop=True)))
