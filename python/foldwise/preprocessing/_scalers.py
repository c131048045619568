"""The four scalers. Each moves and stretches a column, and leaves its shape as it is."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from foldwise import _native
from foldwise._columns import Floats
from foldwise.preprocessing._base import Transformer, coordinates, require, strips
from foldwise.preprocessing._moments import Moments, check_weights


class _Scaler(Transformer):
    """(x - center) / scale, and then any map that a subclass adds."""

    _moments: Moments | None

    def _affine(self) -> tuple[Floats | None, Floats | None]:
        """The centres and the scales. Either may be left out."""
        raise NotImplementedError

    def _afterwards(self, values: Floats) -> Floats:
        return values

    def _beforehand(self, values: Floats) -> Floats:
        return values

    def _operands(self, X: Any) -> tuple[Floats, Any, Any, Any]:
        """The cells, centres and scales, and a factor under which no difference between them overflows."""
        centres, scales = self._affine()
        if sparse.issparse(X):
            return X.data, 0.0, 1.0 if scales is None else scales[coordinates(X)[1]], 1.0
        shrink = 0.25 if centres is not None and (abs(centres) > 1e300).any() else 1.0
        return X, 0.0 if centres is None else centres, 1.0 if scales is None else scales, shrink

    def transform(self, X: Any, copy: bool | None = None) -> Any:
        """Scales each column by what was learned."""
        X = self._to_transform(X)
        cells, centres, scales, shrink = self._operands(X)
        values = np.subtract(cells if shrink == 1 else cells * shrink, centres * shrink, dtype=np.float64)
        values /= scales * shrink
        return self._result(X, self._afterwards(values), copy)

    def inverse_transform(self, X: Any, copy: bool | None = None) -> Any:
        """The values that would give this output."""
        X = self._to_invert(X)
        cells, centres, scales, shrink = self._operands(X)
        values = self._beforehand(np.asarray(cells, dtype=np.float64)) * (scales * shrink) + centres * shrink
        return self._result(X, values / shrink, copy)

    def _add_batch(self, X: Any, sample_weight: Any = None) -> tuple[Moments, int]:
        """The moments of every batch so far, and their number of rows."""
        earlier = getattr(self, "_moments", None)
        X = self._to_fit(X, reset=earlier is None)
        self._moments = Moments.of(X, check_weights(sample_weight, X.shape[0])).merged(earlier)
        self._rows: int = X.shape[0] + (0 if earlier is None else self._rows)
        return self._moments, self._rows


def _check_range(name: str, ends: Any, is_sound: Any, wanted: str) -> None:
    is_pair = (
        isinstance(ends, tuple)
        and len(ends) == 2
        and all(isinstance(end, int | float | np.number) for end in ends)
    )
    require(is_pair and is_sound(*ends), name, ends, f"a tuple of two numbers, {wanted}")


class StandardScaler(_Scaler):
    """Centres each column on its mean, and divides it by its population standard deviation.

    >>> StandardScaler().fit([[1e200], [3e200]]).transform([[4e200]]).round(9)
    array([[2.]])
    """

    _centring = "with_mean"

    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> StandardScaler:
        """Learns `mean_`, `var_` and `scale_`."""
        self._moments = None
        return self.partial_fit(X, y, sample_weight)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> StandardScaler:
        """Takes in one more batch of rows."""
        moments, _ = self._add_batch(X, sample_weight)
        seen = (
            moments.rows
            if sample_weight is not None or (moments.rows % 1).any()
            else moments.rows.astype(np.int64)
        )
        self.n_samples_seen_ = seen[0] if (seen == seen[0]).all() else seen
        self.mean_ = moments.mean if self.with_mean or self.with_std else None
        with np.errstate(over="ignore", under="ignore"):
            self.var_ = moments.sd**2 if self.with_std else None
        self.scale_ = np.where(moments.is_constant(), 1.0, moments.sd) if self.with_std else None
        return self

    def _affine(self) -> tuple[Floats | None, Floats | None]:
        return self.mean_ if self.with_mean else None, self.scale_

    def _takes_sparse(self) -> bool:
        return not self.with_mean


class MinMaxScaler(_Scaler):
    """Maps each column's range onto `feature_range`. New values may fall outside it, unless they are clipped.

    >>> MinMaxScaler().fit([[2.0], [8.0]]).transform([[5.0], [14.0]]).ravel()
    array([0.5, 2. ])
    """

    def __init__(
        self, feature_range: tuple[float, float] = (0, 1), *, copy: bool = True, clip: bool = False
    ) -> None:
        self.feature_range = feature_range
        self.copy = copy
        self.clip = clip

    def fit(self, X: Any, y: Any = None) -> MinMaxScaler:
        """Learns `data_min_` and `data_max_`."""
        self._moments = None
        return self.partial_fit(X, y)

    def partial_fit(self, X: Any, y: Any = None) -> MinMaxScaler:
        """Takes in one more batch of rows."""
        moments, self.n_samples_seen_ = self._add_batch(X)
        (low, high), self.data_min_, self.data_max_ = self.feature_range, moments.min, moments.max
        with np.errstate(over="ignore"):
            self.data_range_ = moments.max - moments.min
        # Half of the range is what is divided by, since the whole may overflow.
        self._half_range = np.where(moments.is_constant(), 0.5, moments.max / 2 - moments.min / 2)
        self.scale_ = (high - low) / 2 / self._half_range
        self.min_ = low - moments.min * self.scale_
        return self

    def _check_arguments(self) -> None:
        _check_range("feature_range", self.feature_range, lambda low, high: low < high, "the smaller first")

    def _affine(self) -> tuple[Floats, Floats]:
        return self.data_min_, self._half_range

    def _afterwards(self, values: Floats) -> Floats:
        low, high = self.feature_range
        values *= (high - low) / 2
        values += low
        return np.clip(values, low, high, out=values) if self.clip else values

    def _beforehand(self, values: Floats) -> Floats:
        low, high = self.feature_range
        return (values - low) / ((high - low) / 2)


class MaxAbsScaler(_Scaler):
    """Divides each column by its largest magnitude, so that zeros stay zeros.

    >>> MaxAbsScaler().fit_transform([[-4.0], [1.0]]).ravel()
    array([-1.  ,  0.25])
    """

    def __init__(self, *, copy: bool = True, clip: bool = False) -> None:
        self.copy = copy
        self.clip = clip

    def fit(self, X: Any, y: Any = None) -> MaxAbsScaler:
        """Learns `max_abs_`."""
        self._moments = None
        return self.partial_fit(X, y)

    def partial_fit(self, X: Any, y: Any = None) -> MaxAbsScaler:
        """Takes in one more batch of rows."""
        moments, self.n_samples_seen_ = self._add_batch(X)
        self.max_abs_ = np.maximum(abs(moments.min), abs(moments.max))
        self.scale_ = np.where(self.max_abs_ == 0, 1.0, self.max_abs_)
        return self

    def _affine(self) -> tuple[None, Floats]:
        return None, self.scale_

    def _afterwards(self, values: Floats) -> Floats:
        return np.clip(values, -1, 1, out=values) if self.clip else values

    def _takes_sparse(self) -> bool:
        return True


class RobustScaler(_Scaler):
    """Centres each column on its median, and divides it by the distance between two quantiles.

    >>> RobustScaler().fit([[1.0], [2.0], [3.0], [4.0], [1000.0]]).transform([[5.0]])
    array([[1.]])
    """

    _centring = "with_centering"

    def __init__(
        self,
        *,
        with_centering: bool = True,
        with_scaling: bool = True,
        quantile_range: tuple[float, float] = (25.0, 75.0),
        copy: bool = True,
        unit_variance: bool = False,
    ) -> None:
        self.with_centering = with_centering
        self.with_scaling = with_scaling
        self.quantile_range = quantile_range
        self.copy = copy
        self.unit_variance = unit_variance

    def fit(self, X: Any, y: Any = None) -> RobustScaler:
        """Learns `center_` and `scale_`."""
        X = self._to_fit(X)
        lower, upper = self.quantile_range
        low, median, high = np.vstack(
            [_native.quantiles(cells, [lower, 50, upper], 100) for cells in strips(X)]
        ).T
        scale = np.where(high - low <= 4 * np.spacing(abs(median)), 1.0, high - low)
        self.center_ = median if self.with_centering else None
        normal_range = ndtri(upper / 100) - ndtri(lower / 100) if self.unit_variance else 1.0
        self.scale_ = scale / normal_range if self.with_scaling else None
        return self

    def _check_arguments(self) -> None:
        _check_range(
            "quantile_range",
            self.quantile_range,
            lambda low, high: 0 <= low <= high <= 100,
            "ascending from 0 to 100",
        )

    def _affine(self) -> tuple[Floats | None, Floats | None]:
        return self.center_, self.scale_

    def _takes_sparse(self) -> bool:
        return not self.with_centering
