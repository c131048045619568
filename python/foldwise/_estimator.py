"""A scikit-learn estimator as the engine's model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from foldwise import _native
from foldwise._columns import Array, Floats
from foldwise._tables import to_pandas


class Adapter:
    """Fits a clone for each training set, on the steps' output and the user's own labels."""

    def __init__(self, estimator: Any, classes: Array | None, with_names: bool) -> None:
        self.estimator, self.classes, self.with_names = estimator, classes, with_names
        self.has_probabilities = hasattr(estimator, "predict_proba")

    def fit(self, features: _native._Written, outcomes: Floats) -> Callable[[_native._Written], Floats]:
        labels = outcomes if self.classes is None else self.classes[outcomes.astype(np.intp)]
        fitted = clone(self.estimator)
        fitted.fit(self._table(features), labels)
        return lambda rows: np.asarray(self._values(fitted, self._table(rows)), dtype=np.float64).ravel()

    def _table(self, written: _native._Written) -> Any:
        return to_pandas(written, None) if self.with_names else written[0]

    def _values(self, fitted: Any, rows: Any) -> Any:
        if self.classes is None:
            return fitted.predict(rows)
        if self.has_probabilities:
            values, absent = fitted.predict_proba(rows), 0.0
        elif hasattr(fitted, "decision_function"):
            values = np.asarray(fitted.decision_function(rows))
            values = np.column_stack([-values, values]) if values.ndim == 1 else values
            absent = values.min() - 1
        else:
            return np.where(np.asarray(fitted.predict(rows))[:, None] == self.classes, 1.0, -1.0)
        # The estimator has its own order of classes, and knows only those that it was trained on.
        known = list(fitted.classes_)
        padded = np.column_stack([values, np.full(len(values), absent)])
        return padded[:, [known.index(label) if label in known else -1 for label in self.classes]]
