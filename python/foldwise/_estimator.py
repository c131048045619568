"""A scikit-learn estimator as the engine's model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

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
    # Values for pairs of classes would be taken for those of classes. The shape changes no prediction.
    paired = (name for name in settings if name.endswith("decision_function_shape"))
    return fresh.set_params(**dict.fromkeys(unseeded, seed % 2**32), **dict.fromkeys(paired, "ovr"))


def _has_own_threshold(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _has_own_threshold(estimator[-1])
    if hasattr(estimator, "refit") and hasattr(estimator, "return_train_score"):  # A search.
        return _has_own_threshold(estimator.estimator)
    return isinstance(estimator, FixedThresholdClassifier | TunedThresholdClassifierCV)


def _weight_keyword(estimator: Any) -> str:
    """The argument of `fit` that takes the weights to the final estimator. Steps before it ignore them."""
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__{_weight_keyword(estimator[-1])}"
    if not has_fit_parameter(estimator, "sample_weight"):
        raise FoldwiseError(
            f"a {type(estimator).__name__} cannot use row weights",
            "leave out weights=, or give an estimator whose fit takes sample_weight",
        )
    return "sample_weight"


class Adapter:
    """Fits a clone for each training set, on the steps' output and the user's own labels."""

    def __init__(self, estimator: Any, classes: Array | None, with_names: bool) -> None:
        self.estimator, self.classes, self.with_names = estimator, classes, with_names
        self.has_threshold = _has_own_threshold(estimator)
        self.has_probabilities = hasattr(estimator, "predict_proba") and not self.has_threshold

    def fit(
        self, features: _native._Written, outcomes: Floats, weights: Floats | None
    ) -> Callable[[_native._Written], Floats]:
        labels = outcomes if self.classes is None else self.classes[outcomes.astype(np.intp)]
        fitted = clone(self.estimator)
        fitted.fit(
            self._table(features), labels, **({} if weights is None else {_weight_keyword(fitted): weights})
        )
        return lambda rows: np.asarray(self._values(fitted, self._table(rows)), dtype=np.float64).ravel()

    def _table(self, written: _native._Written) -> Any:
        return to_pandas(written, None) if self.with_names else written[0]

    def _values(self, fitted: Any, rows: Any) -> Any:
        if self.classes is None:
            return fitted.predict(rows)
        if hasattr(fitted, "predict_proba"):
            values = self._by_class(fitted, fitted.predict_proba(rows), 0.0)
        elif hasattr(fitted, "decision_function"):
            values = np.asarray(fitted.decision_function(rows))
            values = self._by_class(
                fitted, np.column_stack([-values, values]) if values.ndim == 1 else values, _ABSENT
            )
        else:
            return self._votes(fitted, rows)
        if self.has_threshold:
            # Its own classes decide the sign, and within each the rows keep their order.
            return self._votes(fitted, rows) + np.arctan(values - values[:, ::-1]) / np.pi
        return values

    def _votes(self, fitted: Any, rows: Any) -> Any:
        return np.where(np.asarray(fitted.predict(rows))[:, None] == self.classes, 1.0, -1.0)

    def _by_class(self, fitted: Any, values: Any, absent: float) -> Any:
        """The estimator has its own order of classes, and knows only those that it was trained on."""
        known, wanted = list(fitted.classes_), () if self.classes is None else self.classes
        padded = np.column_stack([values, np.full(len(values), absent)])
        return padded[:, [known.index(label) if label in known else -1 for label in wanted]]
