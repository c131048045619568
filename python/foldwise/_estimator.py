"""A scikit-learn estimator as the engine's model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from foldwise import _prefit
from foldwise._cloning import final_model, fit_keywords, is_search, parts
from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise._given import Form
from foldwise._inner_splits import structured_clone
from foldwise._jobs import Jobs
from foldwise._rows import Rows, Structure, Truth

# The decision value of a class that training never saw. A constant depends on no other row.
_ABSENT = -1e300


def _has_own_threshold(estimator: Any) -> bool:
    return isinstance(final_model(estimator), FixedThresholdClassifier | TunedThresholdClassifierCV)


def gives_probabilities(estimator: Any) -> bool:
    return hasattr(estimator, "predict_proba") and not _has_own_threshold(estimator)


def _needs_numbered_classes(estimator: Any) -> bool:
    return any(type(part).__module__.startswith("xgboost") for part in parts(estimator))


def _predicts_times(fitted: Any) -> bool:
    """Some of scikit-survival's models do, in place of risks. Not all can say so before they are fitted."""
    if is_search(fitted):
        return _predicts_times(fitted.best_estimator_)
    if isinstance(fitted, Pipeline):
        return _predicts_times(fitted[-1])
    return not getattr(fitted, "_predict_risk_score", True)


def fitting(
    estimator: Any, X: Any, truth: Truth, classes: Array | None, structure: Structure
) -> Callable[[], tuple[Any]]:
    """A function that fits a clone of a model, in any process."""
    y = truth.labels(classes)
    if classes is not None and _needs_numbered_classes(estimator):
        y = np.unique(y, return_inverse=True)[1]
    fresh = structured_clone(estimator, structure)
    return partial(_fit, fresh, X, y, fit_keywords(fresh, truth.weights, structure))


@dataclass
class Part:
    """An estimator that has not been fitted, with what it needs to know of the study."""

    estimator: Any
    form: Form
    classes: Array | None
    has_groups: bool
    is_survival: bool
    jobs: Jobs


class Model(Part):
    """Fits a clone for each training set, on the user's own labels."""

    @property
    def has_probabilities(self) -> bool:
        return self.is_survival or gives_probabilities(self.estimator)

    @property
    def parts(self) -> list[str]:
        return _prefit.part_names(self.estimator)

    def start(
        self, rows: Rows, truth: Truth, structure: Structure
    ) -> Callable[[], tuple[FittedModel, None] | None]:
        X, form = self.form.for_training(rows)
        poll = self.jobs.start(
            fitting(self.estimator, X, truth, self.classes, structure.grouped_if(self.has_groups))
        )
        is_numbered = self.classes is not None and _needs_numbered_classes(self.estimator)
        numbered = np.unique(truth.labels(self.classes)) if is_numbered else None

        def finished() -> tuple[FittedModel, None] | None:
            if (done := poll()) is None:
                return None
            predicts_times = self.is_survival and _predicts_times(done[0])
            return FittedModel(
                done[0], form, self.classes, self.has_probabilities, numbered, predicts_times
            ), None

        return finished

    def prefitted(
        self, step: int, rows: Rows, truth: Truth, structure: Structure
    ) -> tuple[Model, Floats | None]:
        """The rest of its pipeline, after the first steps have seen all rows, and any resampled outcomes."""
        X = self.form.features(rows)
        y = truth.labels(self.classes)
        structure = structure.grouped_if(self.has_groups)

        def best() -> Any:
            (search,) = fitting(self.estimator, X, truth, self.classes, structure)()
            return search.best_params_

        rest, output, new_y = _prefit.split(self.estimator, self.parts[step], X, y, structure, best)
        model = replace(self, estimator=rest, form=replace(self.form, replacement=output))
        if new_y is y:
            return model, None
        outcomes = new_y if self.classes is None else pd.Index(self.classes).get_indexer(new_y)
        return model, np.asarray(outcomes, dtype=np.float64)


def _fit(estimator: Any, X: Any, y: Array, keywords: dict[str, Any]) -> tuple[Any]:
    """The result is in a tuple, since an estimator may have a length, and so be false."""
    estimator.fit(X, y, **keywords)
    return (estimator,)


@dataclass
class FittedModel:
    estimator: Any
    form: Form
    classes: Array | None
    has_probabilities: bool
    #: The label for each number, if it was fitted on classes numbered from 0.
    numbered: Array | None
    predicts_times: bool
    columns: ClassVar[list[tuple[str, bool]]] = []

    def predict(self, rows: Rows) -> Floats:
        return np.asarray(self._values(self.form.features(rows)), dtype=np.float64).ravel()

    def survival(self, rows: Rows, times: Floats) -> Floats:
        if not hasattr(self.estimator, "predict_survival_function"):
            raise no_curves(self.estimator)
        curves = self.estimator.predict_survival_function(self.form.features(rows))
        # Called as a function, a curve would refuse a time after its last.
        at_times = (np.append(1.0, each(each.x))[np.searchsorted(each.x, times, "right")] for each in curves)
        return np.concatenate(list(at_times))

    def _values(self, X: Any) -> Any:
        fitted = self.estimator
        if self.classes is None:
            return -fitted.predict(X) if self.predicts_times else fitted.predict(X)
        if hasattr(fitted, "predict_proba"):
            values = self._by_class(fitted.predict_proba(X), 0.0)
        elif hasattr(fitted, "decision_function"):
            values = np.asarray(fitted.decision_function(X))
            values = self._by_class(
                np.column_stack([-values, values]) if values.ndim == 1 else values, _ABSENT
            )
        else:
            return self._votes(X)
        if _has_own_threshold(fitted):
            # Its own classes decide the sign, and within each the rows keep their order.
            return self._votes(X) + np.arctan(values - values[:, ::-1]) / np.pi
        return values

    def _labels(self, own: Any) -> Array:
        return np.asarray(own) if self.numbered is None else self.numbered[np.asarray(own, dtype=np.intp)]

    def _votes(self, X: Any) -> Any:
        return np.where(self._labels(self.estimator.predict(X))[:, None] == self.classes, 1.0, -1.0)

    def _by_class(self, values: Any, absent: float) -> Any:
        """The estimator has its own order of classes, and knows only those that it was trained on."""
        known = list(self._labels(self.estimator.classes_))
        wanted = () if self.classes is None else self.classes
        padded = np.column_stack([values, np.full(len(values), absent)])
        return padded[:, [known.index(label) if label in known else -1 for label in wanted]]


def no_curves(estimator: Any) -> FoldwiseError:
    return FoldwiseError(
        f"a {type(final_model(estimator)).__name__} gives risks, but no survival at a horizon",
        "leave out horizon=, or give an estimator with predict_survival_function",
    )
