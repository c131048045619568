"""Steps and a model, as a scikit-learn estimator."""

from __future__ import annotations

import copy
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.validation import check_is_fitted

from foldwise import _native
from foldwise._abilities import abilities, implied_task
from foldwise._columns import Array, label_type, typed
from foldwise._errors import FoldwiseError, Warner, warn
from foldwise._options import unexpected
from foldwise._predictor import Predictor, task_of
from foldwise._study import Study
from foldwise._tables import Table


class Pipeline(TransformerMixin, Predictor):  # type: ignore[misc]
    """Steps and a model, which are tuned and fitted as `foldwise fit` does.

    Every parameter is the command's option of that name. The model is `ridge` if `fit` is given a target
    and otherwise none; `model="none"` makes a transformer that may still use the target. It pickles,
    but only what `save` writes is promised to open in later versions. As in `cv`, the steps and the model
    may be scikit-learn's. It can then be pickled, and not saved.

    Attributes
    ----------
    classes_ : array
        The classes in sorted order, if the target has classes.
    coef_, intercept_ : array
        A linear model's, for the columns of `get_feature_names_out`, in the shapes of scikit-learn.
    estimator_ : estimator
        The fitted model, if it is scikit-learn's.
    feature_importances_ : array
        A tree model's, for the same columns.
    needs_ : list of str
        The input columns that can affect the result. New rows need no others.
    notes_ : list of str
        Each guess that was made about the table.
    parameters_ : DataFrame
        `step, column, parameter, value`: everything that was learned.
    steps_, model_ : str
        The pipeline with every choice made.

    Examples
    --------
    >>> import pandas as pd
    >>> dose = pd.DataFrame({"dose": [1.0, 2.5, 3.0, 7.0, 8.5, 9.0]})
    >>> pipeline = Pipeline("zscore", "knn(k=1)").fit(dose, ["no"] * 3 + ["yes"] * 3)
    >>> pipeline.predict(pd.DataFrame({"dose": [2.0, 8.0]})).tolist()
    ['no', 'yes']
    """

    def __init__(
        self,
        steps: Any = _native.DEFAULT_STEPS,
        model: Any = None,
        *,
        target_steps: str | None = None,
        task: str | None = None,
        positive: Any = None,
        threshold: float | str | None = None,
        calibrate: str | None = None,
        horizon: float | Sequence[float] | None = None,
        metric: str | Callable[..., float] | None = None,
        tune_metric: str | Callable[..., float] | None = None,
        tune_rule: str | None = None,
        inner_folds: int | str = 5,
        gap: int | None = None,
        seed: int = 0,
        na: Sequence[str] | None = None,
        categorical: Sequence[str] | None = None,
        ordered: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
        date_order: str | None = None,
        block_columns: Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
        checks: bool = True,
        threads: int | None = None,
    ) -> None:
        self.steps = steps
        self.model = model
        self.target_steps = target_steps
        self.task = task
        self.positive = positive
        self.threshold = threshold
        self.calibrate = calibrate
        self.horizon = horizon
        self.metric = metric
        self.tune_metric = tune_metric
        self.tune_rule = tune_rule
        self.inner_folds = inner_folds
        self.gap = gap
        self.seed = seed
        self.na = na
        self.categorical = categorical
        self.ordered = ordered
        self.date_order = date_order
        self.block_columns = block_columns
        self.checks = checks
        self.threads = threads

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from an earlier release lacks the parameters that have been added since."""
        super().__setstate__(vars(Pipeline()) | state)

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        event: Any = None,
        groups: Any = None,
        time: Any = None,
        weights: Any = None,
        **unknown: Any,
    ) -> Pipeline:
        """Tunes and fits on all rows. Inner folds keep each of `groups` whole, and follow `time`.

        The rows' `weights` enter the model's loss and the tuning. Steps ignore them. For survival, `y`
        is scikit-survival's structured array, or else the follow-up times, with their `event` flags.
        """
        for name in unknown:
            raise unexpected(name, ["event", "groups", "time", "weights"])
        self._fit(X, y, event=event, groups=groups, time=time, weights=weights)
        return self

    def fit_transform(self, X: Any, y: Any = None, **roles: Any) -> Any:
        """Fits, and gives the steps' output for the training rows. The keywords are those of `fit`.

        Unlike `transform`, it gives what `targetencode` has cross-fitted, so no row sees its own outcome.
        """
        study = self._fit(X, y, **roles)
        table, written = self._transform(X)
        with study.working():
            cross_fitted = study.native.cross_fitted(study.outside, self._fitted)
        if cross_fitted is not None:
            numbers = [at for at in range(len(written[1])) if at not in written[2]]
            rows = np.arange(len(written[0]))[study.rows]
            written[0][np.ix_(rows, numbers)] = cross_fitted[0][:, numbers]
        return table.like(written)

    def _fit(self, X: Any, y: Any, **roles: Any) -> Study:
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise FoldwiseError("the model requires y to be passed, but the target y is None")
        if y is not None and not isinstance(y, str):
            y = self._checked(y)

        study = Study(X, y, streams=True, **roles, **self.get_params(deep=False))
        warner = Warner()
        with study.working():
            fitted, found, _ = study.native.fit(study.outside, label_type(study.classes), None, warner)
        study.log_notes()
        self._adopt(fitted, study.classes, has_names=study.has_names)
        self.notes_ = study.notes
        warner(found)
        return study

    def _checked(self, y: Any) -> Any:
        """Refuses what scikit-learn's estimators do, in the words that its tools expect."""
        values = np.asarray(y)
        if values.shape[1:] == (1,):
            warnings.warn(
                "A column-vector y was passed when a 1d array was expected", DataConversionWarning, 3
            )
        if self.model != "none" and len(values) == 1:
            raise FoldwiseError("a model cannot be fitted on 1 sample", "give more rows")
        wants_classes = (self.task or implied_task(self.model)) == "classification"
        if (
            wants_classes
            and values.dtype.kind == "f"
            and not np.array_equal(values, np.rint(values), equal_nan=True)
        ):
            raise FoldwiseError("Unknown label type: the target is continuous", "give whole numbers or text")
        return None if self.model == "none" and len(values) == 1 else y

    def adapt(self, reference: Any) -> Pipeline:
        """A copy that has learned each new batch among the `reference` rows, which need no labels.

        The reference rows of a batch should have the training rows' mix of outcomes.

        >>> import pandas as pd
        >>> scaler = Pipeline("zscore(by=lab)").fit(pd.DataFrame({"x": [1.0, 2.0, 3.0], "lab": "a"}))
        >>> new = pd.DataFrame({"x": [10.0, 20.0, 30.0], "lab": "b"})
        >>> scaler.adapt(new).transform(new).x.tolist()
        [-1.0, 0.0, 1.0]
        """
        check_is_fitted(self)
        adapted = copy.copy(self)
        table, frame = self._new(reference, self._fitted.inputs())
        with self._lending(table):
            adapted._fitted, found = self._fitted.adapt(frame, self.threads or 0)
        warn(found)
        return adapted

    def transform(self, X: Any) -> Any:
        """The steps' output, as the kind of table that `X` is."""
        check_is_fitted(self)
        table, written = self._transform(X)
        return table.like(written)

    def _transform(self, X: Any) -> tuple[Table, _native._Written]:
        table, frame = self._new(X, self._fitted.inputs())
        with self._lending(table):
            written, found = self._fitted.transform(frame, self.threads or 0)
        warn(found)
        return table, written

    def inverse_transform(self, X: Any) -> Any:
        """The features that would give this output of `transform`."""
        check_is_fitted(self)
        table, frame = self._new(X, self._fitted.outputs())
        return table.like(self._fitted.inverse(frame, self.threads or 0))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` gives. Unnamed features are `x1`, `x2` and so on."""
        check_is_fitted(self)
        names = self._fitted.outputs()
        if input_features is not None:
            if not np.array_equal(getattr(self, "feature_names_in_", input_features), input_features):
                raise FoldwiseError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise FoldwiseError(f"input_features should have length equal to {self.n_features_in_}")
            given = dict(zip(self._fitted.inputs(), map(str, input_features), strict=True))
            names = [
                given.get(name) or re.sub(r"^x\d+", lambda stem: given.get(stem[0], stem[0]), name)
                for name in names
            ]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # Once it is fitted, the choices have been made, and a pipeline that was given no target has no model.
        steps, model = getattr(self, "steps_", self.steps), getattr(self, "model_", self.model)
        tags.input_tags.allow_nan = abilities(steps, model).takes_missing
        tags.target_tags.required = self.model not in (None, "none")
        if self._has_model() and self._task() == "classification":
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif self._has_model() and self._task() == "regression":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def load(path: str | PathLike[str]) -> Pipeline:
    """Opens a model that `Pipeline.save` or `foldwise fit` wrote. It runs no code from the file."""
    return from_model(_native.Model.load(path))


def from_model(fitted: _native.Model, labels: Array | None = None, has_names: bool | None = None) -> Pipeline:
    """The pipeline of a fitted model. Unless they are given, its labels and names follow from the model."""
    steps, model, target_steps = fitted.spec()
    classes = fitted.classes()
    pipeline = Pipeline(
        steps,
        model,
        target_steps=target_steps,
        task=task_of(fitted),
        seed=fitted.seed(),
        na=fitted.na() or None,
    )
    pipeline.horizon = fitted.horizons() or None
    pipeline.notes_ = []
    pipeline.calibrate, rule = fitted.decision()
    if classes is not None:
        names, positive, kind = classes
        labels = typed(names, kind) if labels is None else labels
        if positive is not None:
            pipeline.positive = labels.tolist()[positive]
            pipeline.threshold = rule or (None if fitted.threshold() == 0.5 else fitted.threshold())
    if has_names is None:
        has_names = any(name != f"x{at}" for at, name in enumerate(fitted.inputs(), 1))
    pipeline._adopt(fitted, labels, has_names)
    return pipeline
