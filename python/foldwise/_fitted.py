"""The part of `Pipeline` that shows, saves and exports what was learned."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from foldwise import _native
from foldwise._coefficients import model_values
from foldwise._columns import Array
from foldwise._errors import warn
from foldwise._results import parameter_table


class FittedState(BaseEstimator):  # type: ignore[misc]
    """Holds the engine's fitted model."""

    def _adopt(self, fitted: _native.Model, classes: Array | None, has_names: bool) -> None:
        for name in ("classes_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        inputs, self._fitted = fitted.inputs(), fitted
        self.steps_, self.model_, _ = fitted.spec()
        self.n_features_in_ = len(inputs)
        if has_names:
            self.feature_names_in_ = np.array(inputs, dtype=object)
        if classes is not None and fitted.classes() is not None:
            # The engine sorts "9" before "10", and scikit-learn expects NumPy's order.
            self._order = np.argsort(classes)
            self._classes, self.classes_ = classes, classes[self._order]

    @property
    def parameters_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return parameter_table(self._fitted.parameters(), {})

    @property
    def estimator_(self) -> Any:
        check_is_fitted(self)
        if (fit := self._fitted.estimator()) is None:
            raise AttributeError("the model is foldwise's own, so there is no estimator_")
        return fit.estimator

    @property
    def coef_(self) -> Any:
        return self._of_model("coef_", "coefficient")

    @property
    def intercept_(self) -> Any:
        return self._of_model("intercept_", "intercept")

    @property
    def feature_importances_(self) -> Any:
        return self._of_model("feature_importances_", "importance")

    def _of_model(self, attribute: str, parameter: str) -> Any:
        if hasattr(self, "estimator_"):
            return getattr(self.estimator_, attribute)
        order = self._order if hasattr(self, "classes_") else None
        if (values := model_values(self._fitted, parameter, order)) is None:
            raise AttributeError(f"the model {self.model_} has no {attribute}")
        return values

    @property
    def needs_(self) -> list[str]:
        check_is_fitted(self)
        return self._fitted.needs()

    def original_units(self) -> pd.DataFrame:
        """A linear model's equation, with its scalers and any sigmoid calibration folded in.

        It has the columns of `parameters_`, and lists the `intercept`, each `coefficient`, and for two
        classes each `odds_ratio`, of the positive class. A Cox model has a `center`, each `hazard_ratio`, and
        its `baseline_survival` at each horizon.

        >>> from foldwise import Pipeline
        >>> dose = pd.DataFrame({"dose": [1.0, 2.0, 4.0]})
        >>> Pipeline("zscore", "linear").fit(dose, [5.0, 7.0, 11.0]).original_units().value.round(9).tolist()
        [3.0, 2.0]
        """
        check_is_fitted(self)
        return parameter_table(self._fitted.original_units(), {})

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes the JSON file that `load` and the command read."""
        check_is_fitted(self)
        self._fitted.save(path, force)

    def to_onnx(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes an ONNX model of `predict`, or with no model, of `transform`.

        Its input `features` is a matrix of doubles, with the columns in their training order. If a column
        of text affects the result, the columns of text go in a second input, `text`, a matrix of strings.
        """
        check_is_fitted(self)
        self._fitted.to_onnx(path, force)

    def to_sql(
        self,
        dialect: str = "duckdb",
        table: str = "data",
        *,
        schema: str | None = None,
        keep: str | Sequence[str] = (),
    ) -> str:
        """One `SELECT` on `table` that gives the predictions, or with no model, the steps' output.

        `dialect` is `duckdb`, `postgres` or `sqlite`. `keep` names columns to give beside the results.

        Examples
        --------
        >>> import sqlite3
        >>> from foldwise import Pipeline
        >>> dose = pd.DataFrame({"dose": [1.0, 2.5, 3.0, 7.0, 8.5, 9.0]})
        >>> query = Pipeline("log", "tree").fit(dose, ["no"] * 3 + ["yes"] * 3).to_sql("sqlite", "trial")
        >>> database = sqlite3.connect(":memory:")
        >>> database.execute("CREATE TABLE trial AS SELECT 8 AS dose").execute(query).fetchall()
        [('yes', 0.0, 1.0)]
        >>> database.close()
        """
        check_is_fitted(self)
        kept = [keep] if isinstance(keep, str) else list(keep)
        query, found = self._fitted.to_sql(dialect, table, schema, kept)
        warn(found)
        return query
