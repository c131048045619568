"""What `cv` and `prepare` return."""

from __future__ import annotations

import html
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, overload

import numpy as np
import pandas as pd

from foldwise import _native
from foldwise._columns import Array, typed
from foldwise._errors import FoldwiseError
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


def _places(folds: list[tuple[int, str, Any]]) -> dict[str, Array]:
    return {"repeat": np.array([fold[0] for fold in folds]), "fold": typed([fold[1] for fold in folds])}


class Run:
    """A cross-validation. It prints as the command's screen, and shows as its report in Jupyter."""

    def __init__(self, native: _native.Run, study: Study) -> None:
        self._native, self._study, self._checksum = native, study, self._sample_checksum(study)
        #: The scores and warnings, as in `summary.json`.
        self.summary: dict[str, Any] = json.loads(native.summary())
        #: Each guess that was made about the table.
        self.notes: list[str] = study.notes

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """`repeat, fold, id, truth, prediction`, and then each class's probability or the decision value."""
        study, folds, (values, are_probabilities) = (
            self._study,
            self._native.folds(),
            self._native.predictions(),
        )
        assert study.outcome is not None
        (outcomes, names), rows = study.outcome, np.concatenate([fold[2] for fold in folds])
        table = {name: each.repeat([len(fold[2]) for fold in folds]) for name, each in _places(folds).items()}
        table |= {"id": study.ids[study.rows][rows], "truth": study.labels(outcomes[study.rows][rows])}
        table["prediction"] = study.labels(values[:, 0 if names is None else -1])
        if names is not None and len(names) == 2 and not are_probabilities:
            table["decision"] = values[:, names.index(self.summary["positive"])]
        elif names is not None:
            table |= {
                f"{'p' if are_probabilities else 'decision'}_{name}": values[:, at]
                for at, name in enumerate(names)
            }
        return pd.DataFrame(table)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """`repeat, fold, step, column, parameter, value`: everything that each fold learned."""
        return parameter_table(self._native.parameters(), _places(self._native.folds()))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`repeat, fold`, and then each score on that fold's held-out rows."""
        scores = dict(zip(self.summary["scores"], self._native.scores().T, strict=True))
        return pd.DataFrame(_places(self._native.folds()) | scores)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes the run folder, with a copy of the table, so that `foldwise verify` can check it."""
        if self._sample_checksum(self._study) != self._checksum:
            raise FoldwiseError(
                "X has been changed since the run", "run it again, and save it before changing X"
            )
        self._native.save(path, force)

    @staticmethod
    def _sample_checksum(study: Study) -> int:
        """The run reads the user's array in place. A few rows show whether that has been rescaled since."""
        cells = np.empty((1, 0)) if study.table is None else study.table.cells
        return zlib.crc32(cells[:: max(len(cells) // 16, 1)].tobytes())

    def __repr__(self) -> str:
        return self._native.screen().rstrip()

    def _repr_html_(self) -> str:
        return framed(self._native.page())


@dataclass(frozen=True)
class Fold:
    """One fold's tables, after its own steps. It unpacks as `training, held_out`."""

    repeat: int
    fold: Any
    training: Any
    held_out: Any
    #: Positions in the table that was given.
    training_rows: Array
    held_out_rows: Array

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
    def parameters(self) -> pd.DataFrame:
        """`repeat, fold, step, column, parameter, value`: everything that each fold learned."""
        return parameter_table(self._native.parameters(), _places(self._folds))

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
        (repeat, name, held_out), (training, *tables) = self._folds[position], self._native.tables(position)
        rows = [np.asarray(side, dtype=np.intp) for side in (training, held_out)]
        rows = rows if isinstance(study.rows, slice) else [study.rows[side] for side in rows]
        first, second = (study.like(table, side) for table, side in zip(tables, rows, strict=True))
        return Fold(repeat, typed([name]).tolist()[0], first, second, *rows)

    def __iter__(self) -> Iterator[Fold]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} prepared folds>"
