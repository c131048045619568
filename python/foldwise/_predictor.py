"""The part of `Pipeline` that predicts and scores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from foldwise import _native
from foldwise._abilities import has_probabilities, implied_task
from foldwise._audits import Report
from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError, warn
from foldwise._new_rows import NewRows
from foldwise._options import study_options
from foldwise._roles import Roles, events_to_score
from foldwise._scorers import own_name

_Method = TypeVar("_Method")


def _only_if(check: Callable[[Predictor], bool]) -> Callable[[_Method], _Method]:
    """scikit-learn tells what an estimator can do by the methods that it has."""
    return cast(Callable[[_Method], _Method], available_if(check))


class Predictor(NewRows):
    """Has each way of predicting only if the model, fitted or not, may serve it."""

    model: Any
    target_steps: str | None
    task: str | None
    calibrate: str | None
    horizon: float | Sequence[float] | None
    threads: int | None

    def _task(self) -> str | None:
        if hasattr(self, "model_"):
            return task_of(self._fitted)
        if self.horizon is not None:
            return "survival"
        return self.task or implied_task(self.model) or ("regression" if self.target_steps else None)

    def _at(self, horizon: Any) -> _native.Model:
        """The fitted model, at other horizons if any are given."""
        check_is_fitted(self)
        if horizon is None:
            return self._fitted
        return self._fitted.with_horizons(np.ravel(horizon).astype(float).tolist())

    def _predict(self, X: Any, horizon: Any = None) -> Floats:
        fitted = self._at(horizon)
        table, frame = self._new(X, fitted.inputs())
        with self._lending(table):
            values, found = fitted.predict(frame, self.threads or 0)
        warn(found)
        return values

    def _has_model(self) -> bool:
        return bool(getattr(self, "model_", self.model) != "none")

    def _may_classify(self) -> bool:
        return (
            hasattr(self, "classes_")
            if hasattr(self, "model_")
            else self._has_model() and self._task() in (None, "classification")
        )

    def _may_predict_survival(self) -> bool:
        return self._task() == "survival" or (self._task() is None and self._has_model())

    def _gives_decisions(self) -> bool:
        if hasattr(self, "model_"):
            return self._may_classify() and not self._fitted.has_probabilities()
        is_raw = self._may_classify() and self.calibrate is None
        return is_raw and not has_probabilities(self.model)

    @_only_if(_has_model)
    def predict(self, X: Any) -> Array:
        """Each row's predicted number or class, or its risk, which is higher for an earlier event."""
        values = self._predict(X)
        return (
            self._classes[values[:, -1].astype(np.intp)] if hasattr(self, "classes_") else values[:, 0].copy()
        )

    @_only_if(lambda self: self._may_classify() and not self._gives_decisions())
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        return self._predict(X)[:, self._order]

    @_only_if(_may_predict_survival)
    def predict_survival(self, X: Any, horizon: float | Sequence[float] | None = None) -> Floats:
        """Each row's chance of surviving past each horizon. By default they are those of the pipeline.

        >>> import pandas as pd
        >>> from foldwise import Pipeline
        >>> dose = pd.DataFrame({"dose": [1.0, 2.0, 3.0, 4.0]})
        >>> pipeline = Pipeline("none", "baseline").fit(dose, [2, 3, 5, 8], event=[1, 0, 1, 0])
        >>> pipeline.predict_survival(dose[:1], [2, 6]).tolist()
        [[0.75, 0.375]]
        """
        check_is_fitted(self)
        times = self._fitted.horizons() or [] if horizon is None else np.ravel(horizon).astype(float).tolist()
        if not times:
            raise FoldwiseError("there is no time to predict survival at", "give horizon=")
        distinct = list(dict.fromkeys(times))
        return self._predict(X, horizon)[:, [1 + distinct.index(time) for time in times]]

    @_only_if(_gives_decisions)
    def decision_function(self, X: Any) -> Floats:
        """Each row's decision value for each of `classes_`, or of two, for the second."""
        values = self._predict(X)[:, self._order]
        return values[:, 1] if len(self._order) == 2 else values

    @_only_if(_has_model)
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, R² for numbers, and for a structured `y` of survival times, Harrell's C."""
        check_is_fitted(self)
        if self._task() == "survival":
            # Without horizons, rows whose follow-up ends early can be scored too.
            scores = self._validate(X, {"target": y, "weights": sample_weight}, []).scores
            return float("nan") if scores["c_index"]["mean"] is None else float(scores["c_index"]["mean"])
        predicted = self.predict(X)
        return float(
            (accuracy_score if hasattr(self, "classes_") else r2_score)(
                y, predicted, sample_weight=sample_weight
            )
        )

    def validate(
        self,
        X: Any,
        y: Any,
        *,
        event: Any = None,
        horizon: float | Sequence[float] | None = None,
        groups: Any = None,
        weights: Any = None,
        metric: str | None = None,
        seed: int | None = None,
    ) -> Report:
        """Scores the fitted pipeline on a new cohort, with intervals. The report's `save` writes its page."""
        options = {
            "target": y,
            "event": event,
            "group": groups,
            "weights": weights,
            "metric": metric and (own_name(metric) or "custom"),
            "seed": seed,
        }
        report = self._validate(X, options, horizon)
        warn(report["warnings"])
        return report

    def _validate(self, X: Any, options: dict[str, Any], horizon: Any) -> Report:
        fitted = self._at(horizon)
        table, fields = self._take(X, fitted.inputs())
        roles = Roles(table)
        options["event"] = events_to_score(options.get("event"), fitted.event())
        roles.assign(options, event_name="given event")
        frame = table.frame(fields | roles.fields)
        with self._lending(table):
            return Report(fitted.validate(frame, study_options(options), self.threads or 0))


def task_of(fitted: _native.Model) -> str | None:
    if fitted.spec()[1] == "none":
        return None
    if fitted.horizons() is not None:
        return "survival"
    return "regression" if fitted.classes() is None else "classification"
