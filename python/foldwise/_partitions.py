"""A Dask DataFrame or Array, whose partitions are summarised where they lie.

Only the columns that may have roles come to the caller, and a few thousand rows for the checks.
"""

from __future__ import annotations

import difflib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise import _native
from foldwise._cluster import Recipe, sent
from foldwise._errors import FoldwiseError
from foldwise._options import study_options
from foldwise._roles import ROLES
from foldwise._tables import take, to_frame

# The first rows settle which columns are features, and which of those are text.
_FIRST_ROWS = 1_000
# Summaries are merged this many at a time, up a tree that follows from the number of partitions alone.
_FAN_IN = 8
# The one feature of the table of roles.
_STAND_IN = "\N{EM DASH}"


def is_dask(given: object) -> bool:
    return hasattr(given, "__dask_graph__")


@dataclass
class _Features:
    kinds: list[tuple[str, bool]]
    na: list[str]


def _frame(part: Any) -> tuple[Any, ...]:
    return take(part).parts({}, with_ids=False)


def _columns(part: Any, names: list[Any]) -> pd.DataFrame:
    return part[names] if isinstance(part, pd.DataFrame) else pd.DataFrame(index=range(_row_count(part)))


def _first_rows(part: Any) -> Any:
    rows = part.iloc if isinstance(part, pd.DataFrame) else part.tocsr() if sparse.issparse(part) else part
    return rows[:_FIRST_ROWS].copy()


def _row_count(part: Any) -> int:
    """A sparse matrix has no `len`."""
    return int(part.shape[0])


def _summarise(
    questions: bytes, rows: bytes, frame: tuple[Any, ...], features: _Features, number: int
) -> bytes:
    try:
        return _native.summarise(questions, rows, to_frame(frame), features.kinds, features.na)
    except FoldwiseError as error:
        raise FoldwiseError(f"partition {number}: {error.message}", error.help) from None


def _merge(questions: bytes, *parts: bytes) -> bytes:
    return _native.merge(questions, list(parts))


def _listed(names: Any) -> list[Any]:
    return [] if names is None else list(names) if isinstance(names, list | tuple) else [names]


def _matching(text: str, columns: list[Any]) -> list[Any]:
    """Every column that an option's text could mean. The engine settles which it does."""
    patterns = [each.strip().lower() for each in (text, text.partition("=")[0], *text.split(","))]
    names = {column: str(column).strip().lower() for column in columns}
    return [
        column
        for column, name in names.items()
        if any(name == each or fnmatchcase(name, each) for each in patterns)
    ]


def _named_by(role: str, given: Any, columns: list[Any]) -> list[Any]:
    """The columns that a role names, or that have the name of its values and so may be those values."""
    texts = [each for each in _listed(given) if isinstance(each, str)]
    if isinstance(given, str) and not _matching(given, columns):
        near = difflib.get_close_matches(given, list(map(str, columns)), 1)
        cure = f"did you mean `{near[0]}`?" if near else "name a column, or give one value a row"
        raise FoldwiseError(f"{role}: there is no column `{given}`", cure)
    if isinstance(given, pd.Series | pd.DataFrame | dict):
        series = [given] if isinstance(given, pd.Series) else [values for _, values in given.items()]
        return [column for column in columns if column in [getattr(each, "name", None) for each in series]]
    is_names = isinstance(given, str) or (role == "batch" and len(texts) <= len(columns))
    return [column for text in texts for column in _matching(text, columns)] if is_names else []


class Partitions:
    """`roles` is a narrow table with the same rows, and `options` are those that are to be applied to it."""

    def __init__(self, table: Any, options: dict[str, Any], client: Any) -> None:
        self._client = client = client or _usual_client()
        self._given, self.has_names = options, hasattr(table, "columns")
        if not self.has_names and getattr(table, "ndim", 0) != 2:
            raise FoldwiseError("X is not a Dask DataFrame, or an Array of two dimensions")
        every = client.compute(
            table.to_delayed() if self.has_names else [*table.rechunk({1: -1}).to_delayed().ravel()]
        )
        self._sizes = {
            at: size for at, size in enumerate(client.gather(client.map(_row_count, every))) if size
        }
        if not (parts := [every[at] for at in self._sizes]):
            raise FoldwiseError("the table has no rows", "give a table with at least one row of data")
        self._first, self._frames = client.submit(_first_rows, parts[0]).result(), client.map(_frame, parts)

        roles = {role: self._computed(options.get(role)) for role in ROLES}
        columns = list(table.columns) if self.has_names else []
        named = [column for role, given in roles.items() for column in _named_by(role, given, columns)]
        # Whether the first column is the id depends on all of it.
        named += columns[:1] if self._reader([], guesses_id=roles["id"] is None).ids()[0] is not None else []
        names = [column for column in columns if column in named]
        pieces = client.gather(client.map(_columns, parts, names=names))
        self.roles = pd.concat(pieces).assign(**{_STAND_IN: 0.0})
        if all(piece.index.equals(pd.RangeIndex(len(piece))) for piece in pieces):
            # Each partition numbers its own rows, as those of a CSV do.
            index = pd.RangeIndex(len(self.roles), name=self.roles.index.name) + (0 if self.has_names else 1)
            roles = {role: self._reindexed(given, index) for role, given in roles.items()}
            self.roles = self.roles.set_axis(index)
        categorical = [
            column for text in _listed(options.get("categorical")) for column in _matching(text, names)
        ]
        self.options = (
            options | roles | {"features": _STAND_IN, "drop": None, "categorical": [*map(str, categorical)]}
        )

    def _computed(self, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: self._computed(values) for name, values in given.items()}
        return self._client.compute(given).result() if is_dask(given) else given

    def _reindexed(self, given: Any, index: pd.Index) -> Any:
        if isinstance(given, dict):
            return {name: self._reindexed(values, index) for name, values in given.items()}
        if not isinstance(given, pd.Series | pd.DataFrame):
            return given
        is_alike = given.index.equals(self.roles.index) or not self.has_names
        return given.set_axis(index) if is_alike and len(given) == len(index) else given

    def _reader(self, with_roles: list[str], guesses_id: bool = False) -> _native.Study:
        """The engine's reading of the first rows."""
        table = take(self._first)
        options = {name: self._given.get(name) for name in ("features", "categorical", "na")}
        options |= {
            "drop": [*_listed(self._given.get("drop")), *with_roles],
            "steps": "none",
            "checks": False,
        }
        ids = None if guesses_id else np.arange(len(table.cells)).astype(str).tolist()
        return Recipe(study_options(options), (table.cells, table.names, table.levels, ids, [])).study()

    def described(self, with_roles: list[str]) -> _native._Partitions:
        """What the engine needs, once it is known which of the table's own columns have roles."""
        _, names, levels = self._reader(with_roles).table()
        kinds = [(name, at in levels) for at, name in enumerate(names)]
        self._features = _Features(kinds, [str(marker) for marker in _listed(self._given.get("na"))])
        return self._make_pass, kinds, list(self._sizes.values())

    def _make_pass(self, questions: bytes, slices: list[bytes]) -> bytes:
        client = self._client
        shared, features = sent(client, questions), sent(client, self._features)
        same, numbers = [[each] * len(slices) for each in (shared, features)], list(self._sizes)
        answers = client.map(_summarise, same[0], slices, self._frames, same[1], numbers, pure=False)
        while len(answers) > 1:
            groups = [answers[start : start + _FAN_IN] for start in range(0, len(answers), _FAN_IN)]
            answers = [client.submit(_merge, shared, *group, pure=False) for group in groups]
        merged: bytes = answers[0].result()
        return merged


def _usual_client() -> Any:
    import distributed

    try:
        return distributed.default_client()
    except ValueError:
        raise FoldwiseError("a Dask table needs a cluster", "start a distributed.Client first") from None
