"""One column of any library, as the engine holds it: numbers, or positions among some levels."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise import _native
from foldwise._errors import FoldwiseError

Floats: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}


class Coded(NamedTuple):
    """A missing cell is NaN."""

    cells: Floats
    levels: list[str] | None


def as_series(values: Any) -> pd.Series:
    """A list, an array, or a column of pandas, polars or Arrow."""
    if isinstance(values, pd.Series):
        return values
    library = type(values).__module__.partition(".")[0]
    if library == "pyarrow":
        return values.to_pandas()
    if library == "polars":
        column = pd.Series(values.to_numpy(), name=values.name or None)
        # NumPy has no zones, so polars gives the time in UTC and drops the zone.
        return column.dt.tz_localize("UTC") if getattr(values.dtype, "time_zone", None) else column
    if isinstance(values, list | tuple | pd.Categorical | pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    array = np.asarray(values)
    return pd.Series(array.astype(str) if array.dtype.kind == "S" else array)


def code(column: pd.Series, name: str, as_text: bool = False) -> Coded:
    """Categories, text and dates are text. Anything else must be real numbers."""
    if column.dtype.kind == "c":
        raise FoldwiseError(f"column `{name}`: Complex data not supported", "give its real part")
    if not as_text and not isinstance(column.dtype, pd.CategoricalDtype):
        kind = "floating" if column.dtype.kind in "biuf" else pd.api.types.infer_dtype(column, skipna=True)
        if kind in _NUMBERS:
            return Coded(column.to_numpy(dtype=np.float64, na_value=np.nan), None)
        if kind.startswith("mixed"):
            _refuse_mixed(column, name)
    positions, levels = pd.factorize(column)
    return Coded(np.where(positions < 0, np.nan, positions), _texts(levels))


def _texts(levels: Any) -> list[str]:
    """What `str` gives for each. Making a million Timestamps for that would take seconds."""
    if isinstance(levels, pd.DatetimeIndex) and levels.tz is None:
        seconds = levels.to_numpy().astype("datetime64[s]")
        if np.array_equal(seconds, levels):
            return [text.replace("T", " ") for text in np.datetime_as_string(seconds).tolist()]
    return [str(level) for level in levels]


def level_text(level: Any) -> str:
    """The engine's name for a level."""
    return _native.level_name(str(level).strip())


def would_round(column: pd.Series) -> bool:
    """An integer that a float would round is an id, and rounding could merge two of them."""
    large = column[(column.abs() > 2**53).fillna(False)] if column.dtype.kind in "iu" else ()
    return any(int(float(value)) != int(value) for value in large)


def _refuse_mixed(column: pd.Series, name: str) -> None:
    odd = next((cell for cell in column.dropna() if not isinstance(cell, int | float | np.number)), None)
    cure = "make it all numbers or all text"
    if isinstance(odd, str):
        raise FoldwiseError(f"column `{name}` mixes numbers with text, such as `{odd}`", cure)
    raise TypeError(f"column `{name}`: each argument must be a string or a number, not {type(odd).__name__}")


def decode(cells: Floats, levels: list[str]) -> Array:
    """The text that each cell stands for, or None."""
    return np.array([*levels, None], dtype=object)[np.nan_to_num(cells, nan=-1).astype(np.intp)]


def typed(names: list[str], kind: str | None = None) -> Array:
    """Labels that the engine holds as text, as the type that they had, or else as pandas would read them."""
    if kind == "bool" or (kind is None and {name.lower() for name in names} == {"false", "true"}):
        return np.array([name.lower() in ("true", "1") for name in names])
    if kind in ("int", "float") or (kind is None and all(_is_whole(name) for name in names)):
        return np.array([float(name) if kind == "float" else int(name) for name in names])
    return np.array(names, dtype=object)


def label_type(classes: Array | None) -> str | None:
    """The `kind` from which `typed` gives these labels back."""
    kinds = {"b": "bool", "i": "int", "u": "int", "f": "float"}
    return None if classes is None else kinds.get(classes.dtype.kind, "str")


def _is_whole(name: str) -> bool:
    return name.isascii() and name.removeprefix("-").isdigit() and len(name) < 18 and str(int(name)) == name
