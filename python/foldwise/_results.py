"""Prepared folds, and the tables and pages that every kind of result shares."""

from __future__ import annotations

import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
import pandas as pd

from foldwise import _native
from foldwise._columns import Array, typed
from foldwise._study import Study


def framed(page: str) -> str:
    """A page inside a notebook, where its styles touch nothing else."""
    style = "width:100%;height:40rem;border:0;resize:vertical"
    return f'<iframe sandbox="allow-downloads" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def parameter_table(listed: _native._Listed, places: dict[str, Array]) -> pd.DataFrame:
    """The table that `foldwise params` prints. `places` has a repeat and a name for each fit."""
    names, (fits, *texts, values) = np.array([*listed[0], None], dtype=object), listed[1].T
    table = {name: each[fits.astype(np.intp)] for name, each in places.items()}
    table |= {
        name: names[at.astype(np.intp)]
        for name, at in zip(("step", "column", "parameter"), texts, strict=True)
    }
    return pd.DataFrame(table | {"value": values})


def survival_column(horizon: float) -> str:
    return f"survival_{_native.level_name(repr(float(horizon)))}"


def fold_columns(folds: list[tuple[int, str, Any]]) -> dict[str, Array]:
    return {"repeat": np.array([fold[0] for fold in folds]), "fold": typed([fold[1] for fold in folds])}


@dataclass(frozen=True)
class Fold:
    """One fold's tables, after its own steps. It unpacks as `training, held_out`."""

    repeat: int
    fold: Any
    training: Any
    held_out: Any
    #: Positions in the table that was given. After `smote`, a new row has that of its source.
    training_rows: Array
    held_out_rows: Array
    #: For each training row, its group, if there are any.
    groups: Array | None = None
    #: For each training row, the inner fold that holds it out, from 0, or else -1. `PredefinedSplit`
    #: takes these, unless the folds are in time.
    inner_folds: Array | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.training, self.held_out))


class Prepared:
    """Every fold's fitted steps. It is a sequence of `Fold`s, whose tables are made as they are asked for."""

    def __init__(self, native: _native.Prepared, study: Study) -> None:
        self._native, self._study = native, study
        #: Each guess that was made about the table.
        self.notes: list[str] = study.notes

    @cached_property
    def _folds(self) -> list[tuple[int, str, Any]]:
        return self._native.folds()

    @cached_property
    def _groups(self) -> Array | None:
        groups = self._native.groups()
        return None if groups is None else typed(groups)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """`repeat, fold, step, column, parameter, value`: everything that each fold learned."""
        return parameter_table(self._native.parameters(), fold_columns(self._folds))

    def __len__(self) -> int:
        return self._native.count()

    @overload
    def __getitem__(self, position: int) -> Fold: ...
    @overload
    def __getitem__(self, position: slice) -> list[Fold]: ...
    def __getitem__(self, position: int | slice) -> Fold | list[Fold]:
        if isinstance(position, slice):
            return [self[at] for at in range(len(self))[position]]
        position, study = range(len(self))[position], self._study
        repeat, name, held_out = self._folds[position]
        with study.working():
            training, *tables = self._native.tables(position)
        rows = [np.asarray(side, dtype=np.intp) for side in (training, held_out)]
        rows = rows if isinstance(study.rows, slice) else [study.rows[side] for side in rows]
        first, second = (study.like(table, side) for table, side in zip(tables, rows, strict=True))
        inner = np.full(len(training), -1)
        for number, inner_rows in enumerate(self._native.inner_folds(position)):
            inner[np.isin(training, inner_rows)] = number
        groups = None if self._groups is None else self._groups[training]
        training_rows, held_out_rows = map(study.given_rows, rows)
        label = typed([name]).tolist()[0]
        return Fold(repeat, label, first, second, training_rows, held_out_rows, groups, inner)

    def __iter__(self) -> Iterator[Fold]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} prepared folds>"
