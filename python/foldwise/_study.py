"""From a table, a target and keywords to a study in the engine."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from foldwise import _native, _splits
from foldwise._abilities import abilities, implied_task
from foldwise._cluster import Recipe
from foldwise._columns import Array, Floats, level_text, typed
from foldwise._errors import FoldwiseError, add_note
from foldwise._estimator import no_curves
from foldwise._given import Form, OwnTable, category_types, lending
from foldwise._options import possible_names, study_options, texts, thread_count
from foldwise._outside import Outside, ParsedPipeline, Target
from foldwise._partitions import Partitions, is_dask
from foldwise._roles import Roles
from foldwise._tables import Table, take, to_pandas

# A numeric target with no more whole values than this may have been meant as classes.
_FEW_VALUES = 10
_LOG = logging.getLogger("foldwise")


class Study:
    """The engine's study, and what it takes to give its results back in the user's own types."""

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        model: Any = None,
        folds: Any = None,
        groups: Any = None,
        streams: bool = False,
        client: Any = None,
        **options: Any,
    ) -> None:
        """With `streams`, a file past the memory limit or a Dask table is worked on in chunks."""
        self.strict = bool(options.get("strict"))
        self.progress: bool | None = options.get("progress")
        #: The pipeline and the scores as they were given, which may hold Python objects.
        self.given = {name: options.get(name) for name in ("steps", "metric", "tune_metric")} | {
            "model": model
        }
        self._parsed, self._options = ParsedPipeline.of(**self.given), options
        options |= {
            "target": _either("y", y, options.get("target")),
            "group": _either("groups", groups, options.get("group")),
        }
        is_splitter = _splits.is_splitter(folds)
        if isinstance(folds, str | int | np.integer | None):
            options["folds"] = folds
        elif not is_splitter:
            options["fold_column"] = _either("folds", folds, options.get("fold_column"))
        if options.get("where") is not None and (is_splitter or is_dask(X)):
            raise FoldwiseError("where= cannot be used with a splitter or a Dask table", "filter X itself")
        self.partitions = Partitions(X, options, client) if streams and is_dask(X) else None
        if self.partitions is not None:
            X, options = self.partitions.roles, self.partitions.options
        self.table: Table | None = None if isinstance(X, str | PathLike) else take(X)
        self._add_pipeline(options)
        self.roles = Roles(self.table)
        self.roles.assign(options)
        is_survival = options["event"] is not None and bool(self._parsed.slots)
        is_implied = options["target"] is not None and not is_survival
        options["task"] = options.get("task") or (implied_task(model) if is_implied else None)
        self.target = options["target"]
        splits = self._draw(folds, options) if is_splitter else None
        if self.table is None:
            # The working directory may have changed by the time that the run is saved.
            for name in ("samples", "features_in"):
                options[name] = options.get(name) and _absolute(options[name])
            blocks = (text.partition("=") for text in texts(options.get("block") or []))
            options["block"] = [name + sign + (path and _absolute(path)) for name, sign, path in blocks]
            options["data"] = _absolute(X)
            frame = None
        else:
            options["block_columns"] = [*self.table.blocks, *texts(options.get("block_columns") or [])]
            if (orders := self.table.orders()) and abilities(options["steps"], "none").uses_orders:
                options["ordered"] = _with_orders(options.get("ordered"), orders)
            frame = self.table.parts(self.roles.fields, with_ids=not self.roles.has_id_column(options))
        self.recipe = Recipe(study_options(options), frame, splits, thread_count(options.get("threads")))
        described = self.partitions and self.partitions.described(self.roles.own_columns(options))
        self.native = self.recipe.study(streams and client is None, described)
        self.notes: list[str] = []
        self.log_notes()
        if options["task"] is None:
            self._note_whole_numbers()

    def log_notes(self) -> None:
        """Logs each new guess about the table. Turning to chunks reads it again, and may add some."""
        for text, is_doubtful in self.native.notes():
            if text not in self.notes:
                self.notes.append(text)
                _LOG.log(logging.WARNING if is_doubtful else logging.INFO, text)

    def _add_pipeline(self, options: dict[str, Any]) -> None:
        options |= self._parsed.options
        self._jobs = int(effective_n_jobs(options.get("n_jobs")))
        if self._parsed.slots:
            # One thread fits the clones in a fixed order, which matters if they share NumPy's global seed.
            # With workers, the threads mostly wait, and spare ones keep the next fit ready.
            options["threads"] = options.get("threads") or 2 * self._jobs - 1
        for slot in self._parsed.slots:
            lacks_curves = slot.is_model and not hasattr(slot.estimator, "predict_survival_function")
            if options.get("horizon") is not None and lacks_curves:
                raise no_curves(slot.estimator)

    def _draw(
        self, splitter: Any, options: dict[str, Any]
    ) -> list[tuple[_splits.Positions, _splits.Positions]]:
        clashing = [name for name in ("fold_column", "holdout", "time") if options.get(name) is not None]
        if self.table is None or clashing or options.get("repeats") not in (None, 1):
            raise FoldwiseError(
                "a splitter decides every split, of a table in memory",
                "leave out repeats, fold_column, holdout and time, and `read` a file first",
            )
        y, groups = (self.roles.column(options[role]) for role in ("target", "group"))
        if options["event"] is not None:
            # A stratified splitter then balances the events.
            y = self.roles.column(options["event"].partition("=")[0])
        if not _splits.takes_groups(splitter):
            groups = None  # The engine refuses a divided group.
        X = self.table.cells if self.table.kind == "anndata" else self.table.given
        if y is not None and y.isna().any():
            # A stratified splitter cannot sort a missing label. Those rows are left out once they are split.
            y = y.fillna(y.dropna().mode().iloc[0]).infer_objects() if y.notna().any() else None
        return _splits.draw(splitter, len(self.table.cells), X, y, groups)

    def _note_whole_numbers(self) -> None:
        if self.outcome is None or self.outcome[1] is not None or self.events is not None:
            return
        some = self.outcome[0][:1_000]
        if np.array_equal(some, some.round()) and len(np.unique(some)) <= _FEW_VALUES:
            _LOG.warning("took the target as numbers; if it is classes, give task='classification'")

    @cached_property
    def outcome(self) -> tuple[Floats, list[str] | None] | None:
        return self.native.outcome()

    @cached_property
    def events(self) -> Array | None:
        """For survival, whether each row had the event."""
        return self.native.events()

    @cached_property
    def classes(self) -> Array | None:
        """The user's own label for each of the engine's classes."""
        if self.outcome is None or (names := self.outcome[1]) is None:
            return None
        if (column := self.roles.column(self.target)) is None:
            return typed(names)
        _, first_rows = np.unique(self.outcome[0], return_index=True)
        return np.asarray(pd.Series(list(column.iloc[self.given_rows(first_rows[: len(names)])])))

    @cached_property
    def _kept(self) -> Array | None:
        kept = self.native.kept_rows()
        return None if kept is None else np.array(kept, dtype=np.intp)

    def given_rows(self, rows: Any) -> Any:
        """The positions in the user's table of the engine's rows, which are those that `where` kept."""
        return rows if self._kept is None else self._kept[rows]

    @cached_property
    def rows(self) -> Any:
        """The rows that take part: all but those with no outcome."""
        is_whole = self.outcome is None or not np.isnan(self.outcome[0]).any()
        return slice(None) if is_whole or self.outcome is None else np.flatnonzero(~np.isnan(self.outcome[0]))

    @cached_property
    def ids(self) -> pd.Index:
        """Each row's id as the user gave it, or else its number from 1."""
        name, texts = self.native.ids()
        if (column := self.roles.column(name)) is not None:
            return pd.Index(column)[self.given_rows(slice(None))]
        if self.table is not None and self.table.ids is not None:
            return self.table.ids[self.given_rows(slice(None))]
        return pd.Index(typed(texts), name=name or None)

    def labels(self, outcomes: Floats) -> Array:
        return outcomes if self.classes is None else self.classes[outcomes.astype(np.intp)]

    def like(self, written: _native._Written, rows: Any) -> Any:
        """The engine's output for some of its rows, as the kind of table that was given."""
        if self.table is None:
            return to_pandas(written, self.ids[rows])
        return self.table.like(written, self.given_rows(rows))

    @property
    def has_names(self) -> bool:
        if self.partitions is not None:
            return self.partitions.has_names
        return self.table is None or self.table.names is not None

    @cached_property
    def form(self) -> Form:
        """How the engine's tables are handed to Python code."""
        names = ",".join(texts(self._options["categorical"])).split(",")
        categories = dict.fromkeys(names, pd.CategoricalDtype())
        if self.table is not None and self.table.kind == "pandas":
            for name, dtype in category_types(self.table.given).items():
                levels = dict.fromkeys(map(level_text, dtype.categories))
                categories[name] = pd.CategoricalDtype(list(levels), dtype.ordered)
        orders = self.native.orders()
        for name in categories.keys() & orders.keys():
            categories[name] = pd.CategoricalDtype(orders[name], ordered=True)
        return Form(self.has_names, categories, orders)

    @property
    def has_groups(self) -> bool:
        return self._options["group"] is not None or self._options.get("group_pattern") is not None

    @cached_property
    def outside(self) -> Outside | None:
        """The Python code that the engine is to call, if there is any."""
        if not (self._parsed.slots or self._parsed.scores):
            return None
        rows = 0 if self.outcome is None else len(self.outcome[0])
        target = Target(self.classes, self.native.positive(), self.events is not None, rows)
        seed = int(self._options.get("seed") or 0)
        return self._parsed.outside(self.form, target, self.has_groups, seed, self._jobs)

    def lendable(self) -> OwnTable | None:
        """The caller's table, if an estimator may get it. With `na`, it gets the engine's reading."""
        if self.table is None or self._options.get("na"):
            return None
        unshuffled = self.native.table() if self._options.get("importance") else None
        # The final model and prepared folds are made later, from the outcomes as they are now.
        return OwnTable(self.table.snapshot(), self._kept, unshuffled)

    @cached_property
    def own_table(self) -> OwnTable | None:
        """That table, if an estimator comes first."""
        return self.lendable() if any(slot.is_first for slot in self._parsed.slots) else None

    @contextmanager
    def working(self) -> Iterator[None]:
        """Surrounds any call in which the engine may fit or apply an estimator."""
        try:
            with lending(self.own_table):
                yield
        except Exception as error:
            is_of_estimator = self._parsed.slots and not isinstance(error, FoldwiseError | Warning)
            if is_of_estimator and self.given["steps"] is None:
                steps = f"The estimator came after the default steps, {_native.DEFAULT_STEPS}."
                add_note(error, f'{steps} With steps="none" it gets your own table.')
            raise


def _with_orders(ordered: Any, orders: dict[str, list[str]]) -> list[str]:
    """The option `ordered`, with the table's own order for each column that it does not name."""
    given = texts(ordered or [])
    named = {name for text in given for name in possible_names(text)}
    return given + texts({name: order for name, order in orders.items() if name.strip().lower() not in named})


def _absolute(path: str | PathLike[str]) -> str:
    return "-" if path == "-" else str(Path(path).absolute())


def _either(name: str, value: Any, alias: Any) -> Any:
    if value is not None and alias is not None:
        raise TypeError(f"{name} is given twice, under two names")
    return alias if value is None else value
