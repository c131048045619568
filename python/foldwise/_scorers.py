"""scikit-learn's scorers, their names and plain functions, as the engine's scores."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise._options import texts
from foldwise._rows import Truth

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
# A function whose second argument has one of these names wants what one of these methods gives.
_CONTINUOUS = {
    "y_score": ("decision_function", "predict_proba"),
    "y_proba": ("predict_proba",),
    "y_prob": ("predict_proba",),
    "pred_decision": ("decision_function",),
}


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

    @available_if(lambda self: not self.are_probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, X: None) -> Floats:
        return self.values[:, 1] if len(self.classes_) == 2 else self.values


@dataclass
class CustomScore:
    """A score for which higher is better. A loss has its sign changed, as in scikit-learn."""

    metric: Any
    classes: Array | None
    #: The position of the positive one of two classes.
    positive: int | None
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
    def _methods(self) -> tuple[str, ...]:
        """Those of a classifier whose output it can take."""
        if len(self._arguments) > 2:
            wanted = getattr(self._function, "_response_method", "predict")
            return (wanted,) if isinstance(wanted, str) else tuple(wanted)
        return _CONTINUOUS.get(self._arguments[-1] if self._arguments else "", ("predict",))

    @cached_property
    def _pos_label(self) -> Any:
        """What a function of two classes is to be given as its `pos_label`, if it has a use for one."""
        parameters = inspect.signature(self._function).parameters
        if self.classes is None or self.positive is None or "pos_label" not in parameters:
            return None
        if (
            self._methods == ("predict",)
            and "average" in parameters
            and parameters["average"].default != "binary"
        ):
            return None
        bound = self._function.keywords if isinstance(self._function, partial) else {}
        return bound.get("pos_label", self.classes.tolist()[self.positive])

    def _column(self, classes: Array) -> int:
        """Which of two sorted classes a function is given the values of."""
        if self._pos_label is not None:
            return int(classes[1] == self._pos_label)
        function = self._function.func if isinstance(self._function, partial) else self._function
        # scikit-learn's own take those of the later class. Any other may mean the positive one.
        is_standard = getattr(function, "__module__", "").startswith("sklearn.")
        if not is_standard and self.classes is not None and self.classes[self.positive] != classes[1]:
            raise FoldwiseError(
                f"{self.metric!r} cannot be told that the positive class is {classes.tolist()[0]!r}",
                "give it a parameter pos_label, or wrap it in make_scorer with pos_label",
            )
        return 1

    @cached_property
    def _sign(self) -> float:
        """Whether a function rewards good predictions, judged on made-up rows."""
        if len(self._arguments) > 2:
            return 1.0
        if self.classes is None:
            outcomes = np.arange(1.0, 21.0)
            truth = Truth(outcomes, np.ones(20, bool) if self.is_survival else None)
            guesses = (outcomes[::-1], outcomes) if self.is_survival else (outcomes, outcomes[::-1])
            good, bad = (self._value(truth, guess, np.empty(0), False) for guess in guesses)
        else:
            count = len(self.classes)
            right = np.arange(10 * count) % count
            truth = Truth(right.astype(float))
            are_probabilities = self._methods != ("decision_function",)
            good, bad = (
                self._value(
                    truth, (0.9 * np.eye(count)[guess] + 0.1 / count).ravel(), guess, are_probabilities
                )
                for guess in (right, (right + 1) % count)
            )
        if not (good > bad or good < bad):
            raise FoldwiseError(
                f"{self.metric!r} scores right and wrong predictions alike",
                "wrap it in make_scorer, with greater_is_better",
            )
        return 1.0 if good > bad else -1.0

    def _value(self, truth: Truth, values: Floats, decided: Array, are_probabilities: bool) -> float:
        y = truth.labels(self.classes)
        keywords: dict[str, Any] = {} if truth.weights is None else {"sample_weight": truth.weights}
        model: Any = _Predictions(values)
        if self.classes is not None:
            model = _ClassPredictions(values.reshape(len(y), -1), self.classes, decided, are_probabilities)
            self._check_served(model)
        if len(self._arguments) > 2:
            return float(self._function(model, None, y, **keywords))
        if self._pos_label is not None:
            keywords["pos_label"] = self._pos_label
        if self.classes is None or self._methods == ("predict",):
            predicted = model.predict(None)
        elif len(self.classes) == 2:
            predicted = model.values[:, self._column(model.classes_)]
        else:
            predicted = model.values
        return float(self._function(y, predicted, **keywords))

    def _check_served(self, model: _ClassPredictions) -> None:
        if any(hasattr(model, method) for method in self._methods):
            return
        given = "probabilities" if model.are_probabilities else "decision values"
        raise FoldwiseError(
            f"{self.metric!r} needs {' or '.join(self._methods)}, but the model gives {given}",
            f"give a score of {given}, or another model",
        )
