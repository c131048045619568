"""Bins. scikit-learn's edges follow other rules than the `bin` step's, so they are found here."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise.preprocessing._base import FLOATS, Transformer, is_count, require, require_one_of
from foldwise.preprocessing._moments import check_weights

_STEPWISE = ("inverted_cdf", "averaged_inverted_cdf")
_INTERPOLATING = (
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
)


class KBinsDiscretizer(Transformer):
    """Cuts each column into bins, which are closed on the left and open at the two ends.

    >>> KBinsDiscretizer(2, encode="ordinal").fit([[1], [2], [3], [4]]).transform([[0], [2.5]]).ravel()
    array([0., 1.])
    """

    _allows_nan = False

    def __init__(
        self,
        n_bins: Any = 5,
        *,
        encode: str = "onehot",
        strategy: str = "quantile",
        quantile_method: str = "averaged_inverted_cdf",
        dtype: Any = None,
        subsample: int | None = 200_000,
        random_state: Any = None,
    ) -> None:
        self.n_bins = n_bins
        self.encode = encode
        self.strategy = strategy
        self.quantile_method = quantile_method
        self.dtype = dtype
        self.subsample = subsample
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> KBinsDiscretizer:
        """Learns `bin_edges_` and `n_bins_`."""
        X = self._to_fit(X)
        weights = check_weights(sample_weight, len(X))
        if self.subsample is not None and len(X) > self.subsample:
            shares = None if weights is None else weights / weights.sum()
            X = X[check_random_state(self.random_state).choice(len(X), self.subsample, p=shares)]
            weights = None
        if weights is not None:
            X, weights = X[weights > 0], weights[weights > 0]
            if self.strategy == "quantile":
                require_one_of("quantile_method", self.quantile_method, *_STEPWISE)
        require(
            np.shape(self.n_bins) in ((), X.shape[1:]),
            "n_bins",
            self.n_bins,
            "one number, or one for each feature",
        )
        self.bin_edges_ = np.empty(X.shape[1], dtype=object)
        for at, bins in enumerate(np.broadcast_to(self.n_bins, X.shape[1]).astype(int)):
            self.bin_edges_[at] = self._edges(at, X[:, at].astype(np.float64), bins, weights)
        self.n_bins_ = np.array([len(edges) - 1 for edges in self.bin_edges_])
        return self

    def _edges(self, at: int, values: Floats, bins: int, weights: Floats | None) -> Floats:
        low, high = values.min(), values.max()
        if low == high:
            warnings.warn(f"Feature {at} is constant and will be replaced with 0.", stacklevel=3)
            return np.array([-np.inf, np.inf])
        edges = np.linspace(low, high, bins + 1)
        if self.strategy == "uniform":
            return edges
        if self.strategy == "kmeans":
            means = KMeans(bins, init=_middles(edges)[:, None], n_init=1).fit(
                values[:, None], sample_weight=weights
            )
            edges[1:-1] = _middles(np.sort(means.cluster_centers_[:, 0]))
        elif weights is None:
            edges = np.percentile(values, np.linspace(0, 100, bins + 1), method=self.quantile_method)  # type: ignore[call-overload]
        else:
            edges = _weighted_quantiles(values, weights, bins, self.quantile_method != "inverted_cdf")
        # A bin of no width goes. Where the values are tiny, that is judged against their range.
        edges = edges[np.r_[True, np.diff(edges) > 1e-8 * min(high - low, 1.0)]]
        if len(edges) <= bins:
            warnings.warn(f"Bins whose width are too small in feature {at} are removed.", stacklevel=3)
        return edges

    def transform(self, X: Any) -> Any:
        """Each value's bin, as its number from 0 or as a column for each bin."""
        X = self._to_transform(X)
        dtype = self.dtype or (np.float32 if X.dtype == np.float32 else np.float64)
        bins = np.column_stack(
            [np.searchsorted(edges[1:-1], X[:, at], "right") for at, edges in enumerate(self.bin_edges_)]
        )
        if self.encode == "ordinal":
            return bins.astype(dtype)
        columns, starts = (bins + self._starts()[:-1]).ravel(), np.arange(0, bins.size + 1, bins.shape[1])
        marks = sparse.csr_matrix(
            (np.ones(bins.size, dtype), columns, starts), shape=(len(X), self.n_bins_.sum())
        )
        return marks if self.encode == "onehot" else marks.toarray()

    def inverse_transform(self, X: Any) -> Array:
        """The middle of each bin."""
        check_is_fitted(self)
        X, starts = check_array(X, accept_sparse="csc", dtype=FLOATS), self._starts()
        if X.shape[1] != (width := len(self.n_bins_) if self.encode == "ordinal" else starts[-1]):
            raise FoldwiseError(f"Incorrect number of features: X has {X.shape[1]}, and {width} are expected")

        def middles(at: int) -> Floats:
            bins = X[:, at] if self.encode == "ordinal" else X[:, starts[at] : starts[at + 1]].argmax(axis=1)
            with np.errstate(invalid="ignore"):
                return _middles(self.bin_edges_[at])[np.asarray(bins, dtype=np.intp).ravel()]

        return np.column_stack([middles(at) for at in range(len(self.n_bins_))]).astype(X.dtype)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The features' names, or if the bins have columns of their own, names such as `age_0.0`."""
        names: Array = super().get_feature_names_out(input_features)
        if self.encode == "ordinal":
            return names
        pairs = zip(names, self.n_bins_, strict=True)
        return np.array(
            [f"{name}_{float(number)}" for name, bins in pairs for number in range(bins)], dtype=object
        )

    def _starts(self) -> Array:
        return np.concatenate([[0], np.cumsum(self.n_bins_)])

    def _check_arguments(self) -> None:
        counts = (
            [self.n_bins]
            if np.ndim(self.n_bins) == 0
            else [int(bins) if bins % 1 == 0 else 0 for bins in np.ravel(self.n_bins)]
        )
        require(all(is_count(bins, 2) for bins in counts), "n_bins", self.n_bins, "whole numbers, 2 or more")
        require_one_of("encode", self.encode, "onehot", "onehot-dense", "ordinal")
        require_one_of("strategy", self.strategy, "uniform", "quantile", "kmeans")
        require_one_of("quantile_method", self.quantile_method, *_STEPWISE, *_INTERPOLATING)
        require(
            self.dtype in (None, np.float32, np.float64),
            "dtype",
            self.dtype,
            "None, np.float32 or np.float64",
        )
        require(
            self.subsample is None or is_count(self.subsample, 1),
            "subsample",
            self.subsample,
            "None, or 1 or more",
        )


def _middles(edges: Floats) -> Floats:
    return edges[:-1] / 2 + edges[1:] / 2


def _weighted_quantiles(values: Floats, weights: Floats, parts: int, averaged: bool) -> Floats:
    """The first value whose running weight reaches each share; if it just does, averaged with the next."""
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    shares = np.linspace(0, 100, parts + 1) / 100 * running[-1]
    first = np.minimum(np.searchsorted(running, shares), len(values) - 1)
    is_exact = averaged & (running[first] - shares <= np.finfo(float).eps)
    return np.asarray(
        values[order[first]] / 2 + values[order[np.minimum(first + is_exact, len(values) - 1)]] / 2
    )
