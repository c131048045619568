"""Tables of any library on their way to the engine, and the engine's on their way back in the same kind."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from io import IOBase
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from foldwise import _native
from foldwise._columns import Array, Coded, Floats, as_series, code, decode
from foldwise._errors import FoldwiseError


@dataclass
class Table:
    """A user's table. Its `cells` are the user's own array where possible, and are never written to."""

    given: Any
    kind: str
    cells: Floats
    names: list[str] | None = None
    levels: dict[int, list[str]] = field(default_factory=dict)
    ids: pd.Index | None = None
    sheet: pd.DataFrame | None = None
    #: A pandas index, which an Arrow table may carry too. Its first level is the engine's id.
    index: pd.Index | None = None
    #: The option `block_columns`, if it was given as several tables.
    blocks: list[str] = field(default_factory=list)

    def snapshot(self) -> Table:
        """The table as it is now, whatever its owner does with it later. Its `cells` are not copied."""
        if self.kind == "polars":
            return replace(self, given=self.given.clone())
        is_copied = self.kind in ("pandas", "sparse") or isinstance(self.given, np.ndarray)
        return replace(self, given=self.given.copy()) if is_copied and self.given is not self.cells else self

    def index_levels(self, is_wanted: Callable[[str], bool]) -> dict[str, pd.Series]:
        """Those levels of the index that are wanted by name, unless a column has that name."""
        if self.index is None:
            return {}
        return {
            str(name): pd.Series(self.index.get_level_values(at))
            for at, name in enumerate(self.index.names)
            if name is not None and is_wanted(str(name)) and str(name) not in (self.names or ())
        }

    def orders(self) -> dict[str, list[str]]:
        """The levels of each of pandas's ordered categories, and of each of polars's enums."""
        if self.kind not in ("pandas", "polars"):
            return {}
        return {
            name: [str(level) for level in dtype.categories]
            for name, dtype in zip(self.names or (), self.given.dtypes, strict=True)
            if getattr(dtype, "ordered", type(dtype).__name__ == "Enum")
        }

    def parts(self, fields: dict[str, Coded], with_ids: bool = True) -> tuple[Any, ...]:
        """The arguments of its frame, which unlike the frame can be pickled."""
        first_level = self.ids if self.index is None else self.index.get_level_values(0)
        ids = first_level.astype(str).tolist() if with_ids and first_level is not None else None
        return self.cells, self.names, self.levels, ids, [(name, *each) for name, each in fields.items()]

    def frame(self, fields: dict[str, Coded], with_ids: bool = True) -> _native.Frame:
        return to_frame(self.parts(fields, with_ids))

    def like(self, written: _native._Written, rows: Any = slice(None)) -> Any:
        """The engine's output for these of its rows, as the kind of table that was given."""
        cells, names, levels = written
        ids = None if self.ids is None else self.ids[rows]
        if self.kind == "pandas":
            return self._as_given(to_pandas(written, ids))
        if self.kind in ("polars", "pyarrow"):
            columns = {
                name: decode(cells[:, at], levels[at]).tolist() if at in levels else cells[:, at]
                for at, name in enumerate(names)
            }
            return (
                type(self.given)(columns, nan_to_null=True)
                if self.kind == "polars"
                else _to_arrow(columns, self.given)
            )
        if self.kind == "anndata":
            known = self.given.var[~self.given.var_names.duplicated()]
            return type(self.given)(cells, obs=self.given.obs.iloc[rows].copy(), var=known.reindex(names))
        if self.kind == "sparse":
            return type(self.given)(cells)
        return to_pandas(written, None).to_numpy() if levels else cells

    def _as_given(self, table: pd.DataFrame) -> pd.DataFrame:
        """Columns that passed through get back their labels, and their categories."""
        labels = {str(label).strip(): label for label in self.given.columns}
        table.columns = pd.Index([labels.get(name, name) for name in table.columns])
        for label in table.columns[table.dtypes == np.dtype(object)].intersection(self.given.columns):
            if isinstance(dtype := self.given.dtypes.get(label), pd.CategoricalDtype):
                levels = {str(level).strip(): level for level in dtype.categories}
                levels |= {_native.level_name(text): level for text, level in levels.items()}
                table[label] = table[label].map(levels).astype(dtype)
        return table


def to_frame(parts: tuple[Any, ...]) -> _native.Frame:
    """An array that has crossed a network may be out of alignment, and is then copied."""
    cells, names, levels, ids, fields = parts
    aligned = [(name, doubles(values), known) for name, values, known in fields]
    return _native.Frame(doubles(cells), names, levels, ids, aligned)


def to_pandas(written: _native._Written, ids: pd.Index | None) -> pd.DataFrame:
    cells, names, levels = written
    table = pd.DataFrame(cells, index=ids, columns=names, copy=False)
    for at, known in levels.items():
        table.isetitem(at, pd.Series(decode(cells[:, at], known), index=table.index, dtype=object))
    return table


def _to_arrow(columns: dict[str, Any], given: Any) -> Any:
    import pyarrow

    return type(given).from_pydict(
        {name: pyarrow.array(cells, from_pandas=True) for name, cells in columns.items()}
    )


def take(given: Any, layer: str | None = None) -> Table:
    """Any table that foldwise accepts. A library is recognised by name, so that none need be installed."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(given).__mro__}
    if isinstance(given, pd.DataFrame):
        return _from_pandas(given)
    if isinstance(given, dict) and not sparse.issparse(given):
        are_blocks = bool(given) and all(isinstance(each, pd.DataFrame) for each in given.values())
        is_record = bool(given) and all(pd.api.types.is_scalar(each) for each in given.values())
        return (
            _from_blocks(given) if are_blocks else _from_pandas(pd.DataFrame([given] if is_record else given))
        )
    if isinstance(given, list) and given and all(isinstance(each, Mapping) for each in given):
        return _from_pandas(pd.DataFrame(given))
    if isinstance(given, str | PathLike | IOBase) or type(given).__name__ == "LazyFrame":
        raise FoldwiseError(
            f"a {type(given).__name__} is not a table in memory",
            "give what `foldwise.read(path)` returns, or a lazy table's .collect()",
        )
    if hasattr(given, "__dask_graph__"):
        raise FoldwiseError(
            "only `cv` and `Pipeline.fit` take a Dask table", "give its .compute(), or use its map_partitions"
        )
    if "anndata" in libraries:
        return _from_anndata(given, layer or "X")
    if "polars" in libraries and hasattr(given, "get_columns"):
        return _from_columns(given, "polars", given.columns, given.get_columns())
    if "pyarrow" in libraries and hasattr(given, "column_names"):
        return _from_arrow(given)
    if sparse.issparse(given):
        return Table(given, "sparse", _numbers(given))
    array = (
        given
        if isinstance(given, np.ndarray)
        else np.asarray(given, dtype=object if isinstance(given, list) else None)
    )
    if array.ndim == 2 and array.size and array.dtype.kind in "OUS":
        table = _from_columns(given, "numpy", [f"x{at + 1}" for at in range(array.shape[1])], list(array.T))
        return Table(given, "numpy", table.cells, levels=table.levels)
    return Table(given, "numpy", _numbers(array))


def doubles(array: Any) -> Floats:
    """An array of doubles in C order is passed as it is. Any other is copied once."""
    dense: Array = array.toarray(order="C") if sparse.issparse(array) else np.asarray(array)
    return np.require(dense, np.float64, ["C", "A"])


def _numbers(array: Any) -> Floats:
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    try:
        array = check_array(
            array, accept_sparse=["csr", "csc", "coo"], dtype=np.float64, order="C", ensure_all_finite=False
        )
    except ValueError as error:
        raise FoldwiseError(str(error)) from None
    return doubles(array)


def _from_anndata(given: Any, layer: str) -> Table:
    """`layer` is as for `--layer`."""
    holder = given.raw if layer == "raw" else given
    cells = getattr(holder, "X", None) if layer in ("X", "raw") else given.layers.get(layer)
    if cells is None:
        raise FoldwiseError(f"the AnnData has no {layer}", f"put the values that the model needs in {layer}")
    names = [str(name) for name in holder.var_names]
    return Table(given, "anndata", _numbers(cells[:]), names, ids=given.obs_names, sheet=given.obs)


def _from_pandas(given: pd.DataFrame) -> Table:
    names = [str(name) for name in given.columns]
    ids = given.index.to_flat_index()
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(given.dtypes)):
        return Table(given, "pandas", _numbers(given.to_numpy()), names, ids=ids, index=given.index)
    table = _from_columns(given, "pandas", names, [column for _, column in given.items()])
    table.ids, table.index = ids, given.index
    return table


def _from_blocks(given: dict[str, pd.DataFrame]) -> Table:
    """The rows are the first table's. `data` is the main table, and `sheet` acts as a sample sheet."""
    index = next(iter(given.values())).index
    aligned = {}
    for name, block in given.items():
        if not block.index.equals(index):
            if not block.index.is_unique or len(lacking := index.difference(block.index)):
                problem = f"lacks the row {lacking[0]}" if block.index.is_unique else "repeats an id"
                raise FoldwiseError(
                    f"the block `{name}` {problem}", "give each block one row for every sample"
                )
            block = block.reindex(index)
        aligned[name] = block if name in ("data", "sheet") else block.add_prefix(f"{name}:")
    sheet = aligned.pop("sheet", None)
    table = _from_pandas(pd.concat(aligned.values(), axis=1) if aligned else pd.DataFrame(index=index))
    table.sheet, table.blocks = sheet, [f"{name}={name}:*" for name in aligned if name != "data"]
    return table


def _from_arrow(given: Any) -> Table:
    """A table that was made from a DataFrame holds its index as columns, or describes it if it is a range."""
    described = (given.schema.pandas_metadata or {}).get("index_columns", [])
    levels = [level for level in described if level in given.column_names]
    columns = [
        (name, cells)
        for name, cells in zip(given.column_names, given.columns, strict=True)
        if name not in levels
    ]
    table = _from_columns(given, "pyarrow", [name for name, _ in columns], [cells for _, cells in columns])
    if levels:
        table.index = pd.MultiIndex.from_arrays(
            [as_series(given.column(name)) for name in levels], names=levels
        )
    elif described and isinstance(span := described[0], dict) and span["name"] is not None:
        index = pd.RangeIndex(span["start"], span["stop"], span["step"], name=span["name"])
        table.index = index if len(index) == given.num_rows else None
    if table.index is not None:
        ids = table.index.to_flat_index() if table.index.nlevels > 1 else table.index.get_level_values(0)
        table.ids = ids.rename(None) if ids.name == "__index_level_0__" else ids
    return table


def _from_columns(given: Any, kind: str, names: list[str], columns: list[Any]) -> Table:
    coded = [code(as_series(column), name) for name, column in zip(names, columns, strict=True)]
    cells = _numbers(np.array([column.cells for column in coded]).T)
    levels = {at: column.levels for at, column in enumerate(coded) if column.levels is not None}
    return Table(given, kind, cells, list(names), levels)
