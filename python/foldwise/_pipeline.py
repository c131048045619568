"""Steps and a model, as a scikit-learn estimator."""

from __future__ import annotations

import copy
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from foldwise import _native
from foldwise._abilities import abilities, has_probabilities, implied_task
from foldwise._audits import Report
from foldwise._coefficients import model_values
from foldwise._columns import Array, Coded, Floats, code, label_type, typed
from foldwise._errors import FoldwiseError, Warner, warn
from foldwise._given import OwnTable, lending
from foldwise._options import study_options, unexpected
from foldwise._results import parameter_table
from foldwise._roles import Roles
from foldwise._scorers import own_name
from foldwise._study import Study
from foldwise._tables import Table, take

_Method = TypeVar("_Method")


def _only_if(check: Callable[[Pipeline], bool]) -> Callable[[_Method], _Method]:
    """scikit-learn tells what an estimator can do by the methods that it has."""
    return cast(Callable[[_Method], _Method], available_if(check))


class Pipeline(TransformerMixin, BaseEstimator):  # type: ignore[misc]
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
        self.block_columns = block_columns
        self.checks = checks
        self.threads = threads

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

    def adapt(self, reference: Any) -> Pipeline:
        """A copy that has learned each new batch among the `reference` rows, which need no labels.

        The reference rows of a batch should have the training rows' mix of outcomes.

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

    def original_units(self) -> pd.DataFrame:
        """A linear model's equation, with its scalers and any sigmoid calibration folded in.

        It has the columns of `parameters_`, and lists the `intercept`, each `coefficient`, and for two
        classes each `odds_ratio`, of the positive class. A Cox model has a `center`, each `hazard_ratio`, and
        its `baseline_survival` at each horizon.

        >>> dose = pd.DataFrame({"dose": [1.0, 2.0, 4.0]})
        >>> Pipeline("zscore", "linear").fit(dose, [5.0, 7.0, 11.0]).original_units().value.round(9).tolist()
        [3.0, 2.0]
        """
        check_is_fitted(self)
        return parameter_table(self._fitted.original_units(), {})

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
        roles.assign(options)
        frame = table.frame(fields | roles.fields)
        with self._lending(table):
            return Report(fitted.validate(frame, study_options(options), self.threads or 0))

    def _lending(self, table: Table) -> AbstractContextManager[None]:
        return lending(None if self.na else OwnTable(table))

    def _at(self, horizon: Any) -> _native.Model:
        """The fitted model, at other horizons if any are given."""
        check_is_fitted(self)
        if horizon is None:
            return self._fitted
        return self._fitted.with_horizons(np.ravel(horizon).astype(float).tolist())

    def _new(self, X: Any, names: list[str]) -> tuple[Table, _native.Frame]:
        table, fields = self._take(X, names)
        return table, table.frame(fields)

    def _take(self, X: Any, names: list[str]) -> tuple[Table, dict[str, Coded]]:
        """Columns are matched by name, or if either side has no names, by position."""
        if self._fitted.ignores_polars_zones() and hasattr(X, "get_columns"):
            X = type(X)([_without_zone(column) for column in X.get_columns()])
        try:
            table = take(X, self._fitted.settings()[1] if names == self._fitted.inputs() else None)
        except (FoldwiseError, TypeError):
            # A column that cannot be read is no fault if it is not needed.
            if not isinstance(X, pd.DataFrame) or not (is_needed := X.columns.astype(str).isin(names)).any():
                raise
            table = take(X.loc[:, is_needed])
        if table.names is None or not (hasattr(self, "feature_names_in_") or set(names) & set(table.names)):
            if (width := table.cells.shape[1]) != len(names):
                raise FoldwiseError(
                    f"X has {width} features, but Pipeline is expecting {len(names)} features as input",
                    "give them all, or name the columns",
                )
            table.names = names
        levels = table.index_levels(names.__contains__)
        if table.sheet is not None:
            wanted = set(names).difference(table.names)
            levels |= {str(name): column for name, column in table.sheet.items() if str(name) in wanted}
        return table, {name: code(column, name) for name, column in levels.items()}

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

    def _task(self) -> str | None:
        if hasattr(self, "model_"):
            return _task_of(self._fitted)
        if self.horizon is not None:
            return "survival"
        return self.task or implied_task(self.model) or ("regression" if self.target_steps else None)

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


def _task_of(fitted: _native.Model) -> str | None:
    if fitted.spec()[1] == "none":
        return None
    if fitted.horizons() is not None:
        return "survival"
    return "regression" if fitted.classes() is None else "classification"


def _without_zone(column: Any) -> Any:
    is_zoned = getattr(column.dtype, "time_zone", None) is not None
    return column.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if is_zoned else column


def load(path: str | PathLike[str]) -> Pipeline:
    """Opens a model that `Pipeline.save` or `foldwise fit` wrote. It runs no code from the file."""
    return from_model(_native.Model.load(path))


def from_model(fitted: _native.Model, labels: Array | None = None, has_names: bool | None = None) -> Pipeline:
    """The pipeline of a fitted model. Unless they are given, its labels and names follow from the model."""
    steps, model, target_steps = fitted.spec()
    seed, _, threshold, na = fitted.settings()
    classes = fitted.classes()
    pipeline = Pipeline(
        steps, model, target_steps=target_steps, task=_task_of(fitted), seed=seed, na=na or None
    )
    pipeline.horizon = fitted.horizons() or None
    pipeline.notes_ = []
    pipeline.calibrate, rule = fitted.decision()
    if classes is not None:
        names, positive, kind = classes
        labels = typed(names, kind) if labels is None else labels
        if positive is not None:
            pipeline.positive = labels.tolist()[positive]
            pipeline.threshold = rule or (None if threshold == 0.5 else threshold)
    if has_names is None:
        has_names = any(name != f"x{at}" for at, name in enumerate(fitted.inputs(), 1))
    pipeline._adopt(fitted, labels, has_names)
    return pipeline
