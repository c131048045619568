"""A scikit-learn estimator as the engine's model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from foldwise import _native
from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise._tables import to_pandas

# The decision value of a class that training never saw. A constant depends on no other row.
_ABSENT = -1e300


def blank(estimator: Any, seed: int) -> Any:
    """A clone that has learned nothing, and whose random numbers owe nothing to another fold's fit."""
    fresh = clone(estimator)
    settings = fresh.get_params()
    for part in (fresh, *settings.values()):
        if hasattr(part, "__sklearn_clone__") and not isinstance(part, type) and clone(part) is part:
            raise FoldwiseError(
                f"a {type(part).__name__} keeps its fit, which may have seen the held-out rows",
                "give the estimator unfrozen, so that each fold fits it afresh",
            )
    unseeded = (name for name in settings if name.endswith("random_state") and settings[name] is None)
    return fresh.set_params(**dict.fromkeys(unseeded, seed % 2**32))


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
            absent = _ABSENT
        else:
            return np.where(np.asarray(fitted.predict(rows))[:, None] == self.classes, 1.0, -1.0)
        # The estimator has its own order of classes, and knows only those that it was trained on.
        known = list(fitted.classes_)
        padded = np.column_stack([values, np.full(len(values), absent)])
        return padded[:, [known.index(label) if label in known else -1 for label in self.classes]]
