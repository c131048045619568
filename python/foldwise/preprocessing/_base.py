"""What the transformers share: checking input as scikit-learn does, and handing it to the engine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise import _native
from foldwise._columns import Floats
from foldwise._errors import FoldwiseError
from foldwise._tables import doubles

FLOATS = (np.float64, np.float32, np.float16)
# Sparse input is made dense in pieces of about this many cells.
_PIECE = 1 << 22


class Transformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Arithmetic is in doubles, and the output has the input's precision."""

    copy: bool
    _allows_nan = True

    def _takes_sparse(self) -> bool:
        return False

    def _check_arguments(self) -> None:
        """Raises for an argument that is out of its range."""

    def _checking(self, X: Any) -> dict[str, Any]:
        if sparse.issparse(X) and hasattr(self, "_centring") and not self._takes_sparse():
            raise FoldwiseError("Cannot center sparse matrices", f"give {self._centring}=False")
        finite = "allow-nan" if self._allows_nan else True
        return {
            "accept_sparse": self._takes_sparse() and ("csr", "csc"),
            "dtype": FLOATS,
            "ensure_all_finite": finite,
        }

    def _to_fit(self, X: Any, reset: bool = True) -> Any:
        self._check_arguments()
        for name, value in self.get_params().items():
            is_flag = name.startswith("with_") or name in (
                "copy",
                "clip",
                "unit_variance",
                "standardize",
                "ignore_implicit_zeros",
            )
            require(not is_flag or isinstance(value, bool | np.bool_), name, value, "True or False")
        return validate_data(self, X, reset=reset, **self._checking(X))

    def _to_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **self._checking(X))

    def _to_invert(self, X: Any) -> Any:
        check_is_fitted(self)
        X = check_array(X, **self._checking(X))
        if X.shape[1] != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input."
            raise FoldwiseError(f"X has {X.shape[1]} features, but {expected}")
        return X

    def _result(self, X: Any, values: Floats, copy: bool | None = None) -> Any:
        """`values` in place of X's cells, or if it is sparse, of those that it stores."""
        cells = X.data if sparse.issparse(X) else X
        if not (self.copy if copy is None else copy) and cells.flags.writeable:
            cells[...] = values
            return X
        values = values.astype(X.dtype, copy=False)
        return (
            type(X)((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)
            if sparse.issparse(X)
            else values
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.input_tags.sparse = self._allows_nan, self._takes_sparse()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def require(holds: bool, name: str, value: object, wanted: str) -> None:
    if not holds:
        raise FoldwiseError(f"The {name!r} parameter cannot be {value!r}", f"give {wanted}")


def require_one_of(name: str, value: object, *options: str) -> None:
    require(
        isinstance(value, str) and value in options, name, value, f"one of {', '.join(map(repr, options))}"
    )


def is_count(value: object, least: int) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and int(value) >= least


def strips(X: Any) -> Iterator[Floats]:
    """All the columns, or if X is sparse, a few at a time."""
    if not sparse.issparse(X):
        yield doubles(X)
        return
    X, step = X.tocsc(), max(_PIECE // X.shape[0], 1)
    yield from (doubles(X[:, start : start + step]) for start in range(0, X.shape[1], step))


def coordinates(X: Any) -> tuple[Any, Any]:
    """The row and the column of each cell that a CSR or CSC matrix stores."""
    major = np.repeat(np.arange(len(X.indptr) - 1), np.diff(X.indptr))
    return (major, X.indices) if X.format == "csr" else (X.indices, major)


def by_rows(X: Any, function: Callable[[Floats], Floats]) -> Floats:
    """What `function` makes of X's cells, or if it is sparse, of those that it stores."""
    if not sparse.issparse(X):
        return function(doubles(X))
    (rows, columns), by_row, step = coordinates(X), X.tocsr(), max(_PIECE // X.shape[1], 1)
    order, values = np.argsort(rows, kind="stable"), np.empty(len(rows))
    for start in range(0, X.shape[0], step):
        cells = order[by_row.indptr[start] : by_row.indptr[min(start + step, X.shape[0])]]
        values[cells] = function(doubles(by_row[start : start + step]))[rows[cells] - start, columns[cells]]
    return values


def frame(cells: Floats, names: list[str] | None = None) -> _native.Frame:
    return _native.Frame(doubles(cells), names, {}, None, [])


def fit_steps(cells: Floats, steps: str, names: list[str] | None = None) -> _native.Model:
    return _native.Study({"steps": [steps], "no_checks": ["true"]}, frame(cells, names)).fit()[0]
