"""Box-Cox and Yeo-Johnson."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise._columns import Floats
from foldwise._errors import FoldwiseError
from foldwise._tables import doubles
from foldwise.preprocessing._base import Transformer, fit_steps, frame, require_one_of


class PowerTransformer(Transformer):
    """Raises each column to the power that makes it most nearly normal.

    >>> PowerTransformer("box-cox").fit([[1.0], [10.0], [100.0]]).lambdas_.round(6) + 0
    array([0.])
    """

    def __init__(self, method: str = "yeo-johnson", *, standardize: bool = True, copy: bool = True) -> None:
        self.method = method
        self.standardize = standardize
        self.copy = copy

    def fit(self, X: Any, y: Any = None) -> PowerTransformer:
        """Learns `lambdas_`. That of a constant column is 1."""
        X = self._to_fit(X)
        step = f"{self.method.replace('-', '')}(standardize={self.standardize}, ddof=0, constant=unit)"
        self._fitted = fit_steps(self._in_domain(X), step)
        names, lines = self._fitted.parameters()
        position = {name: at for at, name in enumerate(self._fitted.inputs())}

        def learned(parameter: str, otherwise: float) -> Floats:
            values, own = (
                np.full(X.shape[1], otherwise),
                lines[lines[:, 3] == [*names, parameter].index(parameter)],
            )
            values[[position[names[int(column)]] for column in own[:, 2]]] = own[:, 4]
            return values

        self.lambdas_ = learned("lambda", 1.0).astype(X.dtype)
        # The engine centres a constant column, which without standardising gets the power 1 instead.
        uncentred = learned("constant", np.nan) - (self.method == "box-cox")
        self._offsets = 0.0 if self.standardize else np.nan_to_num(uncentred)
        return self

    def transform(self, X: Any) -> Any:
        """Each column at its power."""
        X = self._to_transform(X)
        return self._result(X, self._fitted.transform(frame(self._in_domain(X)), 0)[0][0] + self._offsets)

    def inverse_transform(self, X: Any) -> Any:
        """The values that would give this output. It is an error if none would."""
        X = self._to_invert(X)
        return self._result(X, self._fitted.inverse(frame(doubles(X) - self._offsets), 0)[0])

    def _in_domain(self, X: Any) -> Floats:
        if self.method == "box-cox" and (X <= 0).any():
            row, column = np.argwhere(X <= 0)[0]
            problem = f"Box-Cox needs strictly positive data, but X[{row}, {column}] is {X[row, column]}"
            raise FoldwiseError(problem, "method='yeo-johnson' would take it")
        return doubles(X)

    def _check_arguments(self) -> None:
        require_one_of("method", self.method, "yeo-johnson", "box-cox")
