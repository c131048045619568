"""scikit-learn's scorers, their names and plain functions, as the engine's scores."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise._given import Truth, labels
from foldwise._options import texts

# scikit-learn's names for the engine's own scores, which have better intervals and can be verified.
_OWN = {
    name: name for name in ("accuracy", "average_precision", "balanced_accuracy", "f1", "precision", "r2")
} | {
    "matthews_corrcoef": "mcc",
    "neg_brier_score": "brier",
    "neg_log_loss": "log_loss",
    "neg_mean_absolute_error": "mae",
    "neg_root_mean_squared_error": "rmse",
    "recall": "sensitivity",
    "roc_auc": "auc",
    "roc_auc_ovr": "auc",
}
# A function whose second argument has one of these names wants more than each row's class.
_CONTINUOUS = ("y_score", "y_proba", "y_prob", "pred_decision")


def own_name(metric: Any) -> str | None:
    """The engine's name for a score, or None if it is a custom one."""
    if callable(metric):
        return None
    names = texts(metric)
    if len(names) != 1:
        raise FoldwiseError(
            f"{metric!r} is not a score", "give one name, a scorer, or a function of y_true and y_pred"
        )
    return _OWN.get(names[0], None if names[0] in get_scorer_names() else names[0])


class _Predictions(BaseEstimator):  # type: ignore[misc]
    """Answers a scorer with predictions that have been made already."""

    def __init__(self, values: Floats) -> None:
        self.values = values

    def predict(self, X: None) -> Array:
        return self.values


class _ClassPredictions(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The same for classes. `values` has a column for each."""

    def __init__(self, values: Floats, classes: Array, decided: Array, are_probabilities: bool) -> None:
        order = np.argsort(classes)
        self.values, self.classes_, self.decided = values[:, order], classes[order], classes[decided]
        self.are_probabilities = are_probabilities

    def predict(self, X: None) -> Array:
        return self.decided

    @available_if(lambda self: self.are_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: None) -> Floats:
        return self.values

    def decision_function(self, X: None) -> Floats:
        return self.values[:, 1] if len(self.classes_) == 2 else self.values


@dataclass
class CustomScore:
    """A score for which higher is better. A loss has its sign changed, as in scikit-learn."""

    metric: Any
    classes: Array | None
    is_survival: bool

    @cached_property
    def name(self) -> str:
        if not callable(self.metric):
            return texts(self.metric)[0]
        return ("neg_" if self._sign < 0 else "") + getattr(self.metric, "__name__", repr(self.metric))

    def __call__(self, truth: Truth, values: Floats, decided: Array, are_probabilities: bool) -> float:
        return self._sign * self._value(truth, values, decided, are_probabilities)

    @cached_property
    def _function(self) -> Any:
        return self.metric if callable(self.metric) else get_scorer(self.name)

    @cached_property
    def _arguments(self) -> list[str]:
        """The names of those that it must be given."""
        parameters = inspect.signature(self._function).parameters.values()
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        return [each.name for at, each in enumerate(positional) if at < 2 or each.default is each.empty]

    @cached_property
    def _sign(self) -> float:
        """Whether a function rewards good predictions, judged on made-up rows."""
        if len(self._arguments) > 2:
            return 1.0
        if self.classes is None:
            outcomes = np.arange(1.0, 21.0)
            truth: Truth = (outcomes, np.ones(20, bool) if self.is_survival else None, None)
            guesses = (outcomes[::-1], outcomes) if self.is_survival else (outcomes, outcomes[::-1])
            good, bad = (self._value(truth, guess, np.empty(0), False) for guess in guesses)
        else:
            count = len(self.classes)
            right = np.arange(10 * count) % count
            truth = (right.astype(float), None, None)
            good, bad = (
                self._value(truth, (0.9 * np.eye(count)[guess] + 0.1 / count).ravel(), guess, True)
                for guess in (right, (right + 1) % count)
            )
        if not (good > bad or good < bad):
            raise FoldwiseError(
                f"{self.metric!r} scores right and wrong predictions alike",
                "wrap it in make_scorer, with greater_is_better",
            )
        return 1.0 if good > bad else -1.0

    def _value(self, truth: Truth, values: Floats, decided: Array, are_probabilities: bool) -> float:
        y, keywords = labels(truth, self.classes), {} if truth[2] is None else {"sample_weight": truth[2]}
        model: Any = (
            _Predictions(values)
            if self.classes is None
            else _ClassPredictions(values.reshape(len(y), -1), self.classes, decided, are_probabilities)
        )
        if len(self._arguments) > 2:
            return float(self._function(model, None, y, **keywords))
        is_continuous = (
            self.classes is not None and self._arguments[-1:] and self._arguments[-1] in _CONTINUOUS
        )
        predicted = model.decision_function(None) if is_continuous else model.predict(None)
        return float(self._function(y, predicted, **keywords))
