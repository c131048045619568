"""Each value's place among the training quantiles."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri
from sklearn.utils import check_random_state, resample

from foldwise import _native
from foldwise._columns import Floats
from foldwise._errors import FoldwiseError
from foldwise.preprocessing._base import (
    Transformer,
    by_rows,
    fit_steps,
    frame,
    is_count,
    require,
    require_one_of,
    strips,
)
from foldwise.preprocessing._moments import check_weights

# A normal output ends at this share from each end, which is ±5.2.
_TAIL = 1e-7 - np.spacing(1.0)


class QuantileTransformer(Transformer):
    """Replaces each value by its rank among the training values, from 0 to 1 or as a normal score.

    >>> QuantileTransformer(n_quantiles=3).fit([[1.0], [2.0], [100.0]]).transform([[1.5], [51.0]]).ravel()
    array([0.25, 0.75])
    """

    def __init__(
        self,
        *,
        n_quantiles: int = 1000,
        output_distribution: str = "uniform",
        ignore_implicit_zeros: bool = False,
        subsample: int | None = 10_000,
        random_state: Any = None,
        copy: bool = True,
    ) -> None:
        self.n_quantiles = n_quantiles
        self.output_distribution = output_distribution
        self.ignore_implicit_zeros = ignore_implicit_zeros
        self.subsample = subsample
        self.random_state = random_state
        self.copy = copy

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> QuantileTransformer:
        """Learns `quantiles_`, at the shares `references_`.

        A row of weight 2 counts as two rows. Weights are first scaled up, if need be, so that the least
        positive one is 1. Weighted rows are never subsampled.
        """
        X = self._check_signs(self._to_fit(X))
        counts = _row_counts(check_weights(sample_weight, X.shape[0]))
        rows = X.shape[0] if counts is None else int(counts.sum())
        skips_zeros = self.ignore_implicit_zeros and sparse.issparse(X)
        if self.ignore_implicit_zeros and not skips_zeros:
            warnings.warn("'ignore_implicit_zeros' has no effect on a dense matrix", stacklevel=2)
        if self.n_quantiles > rows:
            warnings.warn(
                f"n_quantiles ({self.n_quantiles}) is greater than the {rows} samples, so it is cut",
                stacklevel=2,
            )
        self.n_quantiles_ = min(self.n_quantiles, rows)
        self.references_ = np.linspace(0, 1, self.n_quantiles_)
        random = check_random_state(self.random_state)
        if self.subsample is not None and rows > self.subsample and counts is None:
            X = resample(X, replace=False, n_samples=self.subsample, random_state=random)
        pieces = strips(X)
        if skips_zeros:
            stored = type(X)((np.ones_like(X.data), X.indices, X.indptr), shape=X.shape)
            pieces = (
                np.where(marks, cells, np.nan) for cells, marks in zip(pieces, strips(stored), strict=True)
            )
        quantiles = np.vstack([_quantiles(cells, counts, self.n_quantiles_) for cells in pieces]).T
        self.quantiles_ = np.nan_to_num(quantiles) if skips_zeros else quantiles
        # The step's knots are its sorted training values, so fitted on the quantiles it has just those.
        knots = max(self.n_quantiles_, 2)
        self._fitted = fit_steps(self.quantiles_, f"quantile(knots={knots}, constant=zero)")
        return self

    def transform(self, X: Any) -> Any:
        """Each value's place. One at or beyond an end of the training range goes to that end."""
        X = self._check_signs(self._to_transform(X))
        return self._result(X, by_rows(X, self._places))

    def inverse_transform(self, X: Any) -> Any:
        """The training quantile at each place."""
        X = self._to_invert(X)
        return self._result(X, by_rows(X, self._values))

    def _places(self, cells: Floats) -> Floats:
        shares = self._fitted.transform(frame(cells), 0)[0][0]
        shares[cells >= self.quantiles_[-1]] = 1
        shares[cells <= self.quantiles_[0]] = 0
        shares[:, np.isnan(self.quantiles_[0])] = np.nan
        return shares if self.output_distribution == "uniform" else ndtri(np.clip(shares, _TAIL, 1 - _TAIL))

    def _values(self, cells: Floats) -> Floats:
        shares = cells if self.output_distribution == "uniform" else ndtr(cells)
        if self.output_distribution == "normal":
            shares = np.where(np.minimum(shares, 1 - shares) < 1e-7, shares.round(), shares)
        values = self._fitted.inverse(frame(np.clip(shares, 0, 1)), 0)[0]
        return np.clip(values, self.quantiles_[0], self.quantiles_[-1], out=values)

    def _check_signs(self, X: Any) -> Any:
        if sparse.issparse(X) and not self.ignore_implicit_zeros and (X.data < 0).any():
            raise FoldwiseError(
                "QuantileTransformer only accepts non-negative sparse matrices", "make X dense"
            )
        return X

    def _check_arguments(self) -> None:
        require(is_count(self.n_quantiles, 1), "n_quantiles", self.n_quantiles, "a whole number, 1 or more")
        require_one_of("output_distribution", self.output_distribution, "uniform", "normal")
        is_enough = self.subsample is None or is_count(self.subsample, self.n_quantiles)
        require(is_enough, "subsample", self.subsample, "None, or a whole number no less than n_quantiles")

    def _takes_sparse(self) -> bool:
        return True


def _row_counts(weights: Floats | None) -> Floats | None:
    return None if weights is None else weights / min(weights[weights > 0].min(), 1.0)


def _quantiles(cells: Floats, counts: Floats | None, number: int) -> Floats:
    """A row for each column, with this `number` of evenly spaced quantiles."""
    whole = max(number - 1, 1)
    if counts is None:
        return _native.quantiles(cells, list(range(number)), whole)

    def of_column(values: Floats) -> Floats:
        order = np.argsort(values)
        order = order[(counts[order] > 0) & ~np.isnan(values[order])]
        if not len(order):
            return np.full(number, np.nan)
        # Each value holds the ranks that its copies would, and ranks between two values are interpolated.
        ends = np.cumsum(counts[order])
        ranks = np.column_stack([ends - counts[order], ends - 1]).ravel()
        wanted = np.arange(number) * (ends[-1] - 1) / whole
        return np.asarray(np.interp(wanted, ranks, values[order].repeat(2)))

    return np.array([of_column(values) for values in cells.T])
