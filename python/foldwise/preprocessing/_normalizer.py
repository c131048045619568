"""Rows of length one."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise.preprocessing._base import Transformer, by_rows, fit_steps, frame, require_one_of


class Normalizer(Transformer):
    """Divides each row by its length. It learns nothing, so it need not be fitted.

    >>> Normalizer().transform([[3.0, 4.0]])
    array([[0.6, 0.8]])
    """

    _allows_nan = False

    def __init__(self, norm: str = "l2", *, copy: bool = True) -> None:
        self.norm = norm
        self.copy = copy

    def fit(self, X: Any, y: Any = None) -> Normalizer:
        """Only checks X, and notes its columns."""
        self._to_fit(X)
        return self

    def transform(self, X: Any, copy: bool | None = None) -> Any:
        """Each row over its length. A row of zeros stays as it is."""
        self._check_arguments()
        X = self._to_transform(X)
        step = fit_steps(np.zeros((1, X.shape[1])), f"normalize(norm={self.norm})")
        return self._result(X, by_rows(X, lambda rows: step.transform(frame(rows), 0)[0][0]), copy)

    def _check_arguments(self) -> None:
        require_one_of("norm", self.norm, "l1", "l2", "max")

    def _takes_sparse(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
