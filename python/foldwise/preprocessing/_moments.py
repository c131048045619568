"""Each column's count, extent, mean and spread, from one batch of rows or several."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from foldwise import _native
from foldwise._columns import Floats
from foldwise._errors import FoldwiseError
from foldwise.preprocessing._base import strips


class Moments(NamedTuple):
    """The spread is a standard deviation, since a variance overflows or vanishes long before that does."""

    rows: Floats
    min: Floats
    max: Floats
    mean: Floats
    sd: Floats

    @staticmethod
    def of(X: Any, weights: Floats | None = None) -> Moments:
        parts = [
            _native.moments(cells) if weights is None else _weighted(cells, weights) for cells in strips(X)
        ]
        return Moments(*np.hstack(parts))

    def merged(self, other: Moments | None) -> Moments:
        """By the pairwise update of Chan, Golub and LeVeque."""
        if other is None:
            return self
        rows = self.rows + other.rows
        ours, theirs = (
            np.divide(side.rows, rows, out=np.full_like(rows, np.nan), where=rows > 0)
            for side in (self, other)
        )
        (our_mean, our_sd), (their_mean, their_sd) = (
            np.nan_to_num([side.mean, side.sd]) for side in (self, other)
        )
        half_gap = their_mean / 2 - our_mean / 2
        within = np.hypot(our_sd * np.sqrt(ours), their_sd * np.sqrt(theirs))
        sd = np.hypot(within, half_gap * (2 * np.sqrt(ours * theirs)))
        mean = our_mean + half_gap * theirs + half_gap * theirs
        return Moments(rows, np.fmin(self.min, other.min), np.fmax(self.max, other.max), mean, sd)

    def is_constant(self) -> Any:
        """Whether the values span at most 4 units in the last place, whatever their size."""
        return self.max / 2 - self.min / 2 <= 2 * np.spacing(np.minimum(abs(self.min), abs(self.max)))


def _weighted(cells: Floats, weights: Floats) -> Floats:
    cells, weights = cells[weights != 0], weights[weights != 0]
    _, low, high, _, _ = _native.moments(cells)
    rows = weights @ ~np.isnan(cells)
    # Measured from the minimum in a power of two near the extent, nothing overflows or cancels.
    unit = np.ldexp(1.0, np.frexp(np.nan_to_num(np.fmax(abs(low), abs(high))))[1] - 1)
    heights = cells / unit - low / unit
    with np.errstate(invalid="ignore"):
        lift = weights @ np.nan_to_num(heights) / rows
        spread = np.sqrt(weights @ np.nan_to_num(heights - lift) ** 2 / rows)
    return np.array([rows, low, high, (low / unit + lift) * unit, spread * unit])


def check_weights(given: Any, rows: int) -> Floats | None:
    if given is None:
        return None
    weights = np.asarray(given, dtype=np.float64)
    if weights.shape not in ((), (rows,)):
        raise FoldwiseError(
            f"sample_weight has the shape {weights.shape}", f"give one weight for each of {rows} rows"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise FoldwiseError(
            "sample_weight is negative, missing or all zero", "give at least one non-zero weight"
        )
    return np.broadcast_to(weights, rows)
