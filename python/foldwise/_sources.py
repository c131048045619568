"""Where a run's results lie: in the engine, in a folder, or after a pickle, in memory."""

from __future__ import annotations

import shutil
import tempfile
import weakref
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from foldwise import _native
from foldwise._columns import Array, label_type, typed
from foldwise._errors import FoldwiseError
from foldwise._results import fold_columns, parameter_table, survival_column
from foldwise._study import Study

_File = str | PathLike[str] | None


@dataclass
class FinalFit:
    """A run's pipeline, fitted on all rows."""

    parts: _native._Fit
    study: _native.Study
    #: The user's own label for each class, if they are known.
    classes: Array | None
    #: Whether the columns had names, if that is known.
    has_names: bool | None
    #: The pipeline and the scores as they were given, if they hold Python code.
    given: dict[str, Any] = field(default_factory=dict)


class InEngine:
    """A run that has just been made."""

    def __init__(self, native: _native.Run, study: Study) -> None:
        self.native = native
        self._study = study
        self._checksum = self._take_checksum()

    def screen(self) -> str:
        return self.native.screen()

    def page(self) -> str | None:
        return self.native.page()

    def predictions(self, summary: dict[str, Any]) -> pd.DataFrame:
        study = self._study
        assert study.outcome is not None
        outcomes, names = study.outcome
        folds = self.native.folds()
        values, are_probabilities = self.native.predictions()
        rows = np.concatenate([held_out for _, _, held_out in folds])
        sizes = [len(held_out) for _, _, held_out in folds]
        table = {name: each.repeat(sizes) for name, each in fold_columns(folds).items()}
        table |= {"id": study.ids[study.rows][rows]}
        if study.events is not None:
            table |= {"time": outcomes[study.rows][rows], "event": study.events[study.rows][rows]}
            names = ["risk", *map(survival_column, summary.get("horizons", []))]
            return pd.DataFrame(table | {name: values[:, at] for at, name in enumerate(names)})
        table["truth"] = study.labels(outcomes[study.rows][rows])
        table["prediction"] = study.labels(values[:, 0 if names is None else -1])
        if names is not None and len(names) == 2 and not are_probabilities:
            table["decision"] = values[:, names.index(summary["positive"])]
        elif names is not None:
            prefix = "p" if are_probabilities else "decision"
            table |= {f"{prefix}_{name}": values[:, at] for at, name in enumerate(names)}
        return pd.DataFrame(table)

    def scores(self, summary: dict[str, Any]) -> pd.DataFrame:
        scores = dict(zip(summary["scores"], self.native.scores().T, strict=True))
        return pd.DataFrame(fold_columns(self.native.folds()) | scores)

    def parameters(self) -> pd.DataFrame:
        return parameter_table(self.native.parameters(), fold_columns(self.native.folds()))

    def save(self, path: str | PathLike[str], force: bool) -> None:
        self._check_unchanged()
        self.native.save(path, force, label_type(self._study.classes))

    def fit(self, data: _File, samples: _File, progress: _native._Progress) -> FinalFit:
        """Its table has been read already, so where its files are now does not matter."""
        self._check_unchanged()
        study = self._study
        with study.working():
            parts = study.native.fit(study.outside, label_type(study.classes), progress)
        given = {name: value for name, value in study.given.items() if study.outside and value is not None}
        return FinalFit(parts, study.native, study.classes, study.has_names, given)

    def _check_unchanged(self) -> None:
        if self._take_checksum() != self._checksum:
            raise FoldwiseError("X has been changed since the run", "run it again, and leave X as it is")

    def _take_checksum(self) -> tuple[int, int]:
        """The run reads the user's array in place. A sum shows an edited cell, and some rows a new order.

        A hash of every cell would take as long as a quick run does.
        """
        cells = np.empty((1, 0)) if self._study.table is None else self._study.table.cells
        return int(cells.view(np.uint64).sum()), zlib.crc32(cells[:: max(len(cells) // 16, 1)].tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        """It pickles as the files of its folder, if it can be saved."""
        try:
            with tempfile.TemporaryDirectory(prefix="foldwise-") as folder:
                self.save(folder, force=False)
                files = _native.SavedRun(folder).files()
        except FoldwiseError as reason:
            return Unsaved, (reason, self.page(), self.parameters())
        return InFolder, (files, self._study.classes, self._study.has_names)


class InFolder:
    """A saved run: its path, or the content of each of its files."""

    def __init__(
        self, folder: Path | dict[str, bytes], classes: Array | None = None, has_names: bool | None = None
    ) -> None:
        self._folder = folder
        self.path = folder if isinstance(folder, Path) else None
        self._classes = classes
        self._has_names = has_names

    @cached_property
    def native(self) -> _native.SavedRun:
        if isinstance(self._folder, Path):
            return _native.SavedRun(self._folder)
        folder = Path(tempfile.mkdtemp(prefix="foldwise-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for name, content in self._folder.items():
            (folder / name).write_bytes(content)
        return _native.SavedRun(folder)

    def screen(self) -> str:
        return self.native.screen()

    def page(self) -> str | None:
        return self.native.page()

    def predictions(self, summary: dict[str, Any]) -> pd.DataFrame:
        names = [each["name"] for each in summary.get("classes", [])]
        labels = pd.Series(typed(names, self.native.label_type()), index=names) if names else None
        return _table(self.native.columns("predictions.csv"), labels)

    def scores(self, summary: dict[str, Any]) -> pd.DataFrame:
        return _table(self.native.columns("scores.csv"), None)

    def parameters(self) -> pd.DataFrame:
        listed, folds = self.native.parameters()
        return parameter_table(listed, fold_columns([(int(repeat), name, None) for repeat, name in folds]))

    def save(self, path: str | PathLike[str], force: bool) -> None:
        self.native.save(path, force)

    def fit(self, data: _File, samples: _File, progress: _native._Progress) -> FinalFit:
        study = self.native.study(data, samples, 0)
        return FinalFit(self.native.fit(study, progress), study, self._classes, self._has_names)

    def __reduce__(self) -> tuple[Any, ...]:
        files = self.native.files() if isinstance(self._folder, Path) else self._folder
        return InFolder, (files, self._classes, self._has_names)


class Unsaved:
    """A run that was pickled, but could not be saved. It keeps its tables, and refuses the rest."""

    def __init__(self, reason: FoldwiseError, page: str | None, parameters: pd.DataFrame) -> None:
        self._reason = reason
        self._page = page
        self._parameters = parameters

    def page(self) -> str | None:
        return self._page

    def parameters(self) -> pd.DataFrame:
        return self._parameters

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise FoldwiseError(
            f"this run was pickled without its files: {self._reason.message}", self._reason.help
        )

    screen = predictions = scores = save = fit = _refuse

    @property
    def native(self) -> NoReturn:
        self._refuse()


def optional_table(source: InEngine | InFolder | Unsaved, file: str) -> pd.DataFrame | None:
    """A CSV file that only some runs have."""
    columns = source.native.columns(file)
    return _table(columns, None) if columns else None


def _table(columns: list[tuple[str, list[str]]], labels: pd.Series | None) -> pd.DataFrame:
    """One of a folder's CSV files. `labels` has the label for the name of each class."""

    def column(name: str, cells: list[str]) -> Array:
        if labels is not None and name in ("truth", "prediction"):
            return np.asarray(labels.loc[cells])
        if name in ("feature", "steps", "target_steps", "model"):
            return np.array(cells, dtype=object)
        if name in ("chosen", "event"):
            return np.array([cell == "1" for cell in cells])
        if name in ("repeat", "fold", "id"):
            return typed(cells)
        return np.array([cell or "nan" for cell in cells], dtype=np.float64)

    return pd.DataFrame({name: column(name, cells) for name, cells in columns})
