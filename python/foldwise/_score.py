"""Scoring predictions that were made elsewhere."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foldwise import _native
from foldwise._audits import Report
from foldwise._columns import as_series
from foldwise._errors import FoldwiseError, warn
from foldwise._options import Scoring, check_names
from foldwise._study import Study

if TYPE_CHECKING:
    from typing_extensions import Unpack


def score(
    y: Any, predictions: Any, *, data: Any = None, groups: Any = None, **options: Unpack[Scoring]
) -> Report:
    """Scores predictions against the true outcomes, with intervals. The report's `save` writes its page.

    Parameters
    ----------
    y : one value a row, or the name of a column of `data`
    predictions : one value a row, one column a class, or the names of columns of `data`
        Predicted numbers, the probability of the positive one of two classes, or each class's probability.
        An array has the classes in sorted order, as `predict_proba` gives them. Columns are named `p_CLASS`.
        For survival times they are risks, of which a higher one means an earlier event.
    data : table or path, optional
    groups : one value a row, or the name of a column
        Rows with one value count as one subject in the intervals.
    **options
        The command's, such as `positive`, `threshold`, `event`, `horizon`, `weights`, `metric` and `seed`.

    Examples
    --------
    >>> report = score([0, 0, 1, 0, 1, 1] * 5, [0.1, 0.2, 0.3, 0.4, 0.8, 0.9] * 5)
    >>> round(report.scores["auc"]["mean"], 3)
    0.889
    """
    check_names(options, Scoring)
    given: dict[str, Any] = dict(options)
    if data is None:
        data = _as_table(y, predictions, is_survival=given.get("event") is not None or _is_structured(y))
        # Predictions that have no index are matched by position.
        if (
            isinstance(y, pd.Series)
            and len(y) == len(data)
            and not isinstance(predictions, pd.Series | pd.DataFrame)
        ):
            data.index = y.index
        predictions = list(data.columns)
        if data.shape[1] > 1:
            given["task"] = given.get("task") or "classification"
    study = Study(data, y, groups=groups, **given | {"prediction": predictions, "features": predictions})
    report = Report(study.native.score())
    warn(report["warnings"], study.strict)
    return report


def _is_structured(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def _as_table(y: Any, predictions: Any, is_survival: bool) -> pd.DataFrame:
    if isinstance(y, str) or isinstance(predictions, str):
        raise FoldwiseError("a column is named, but there is no table", "give it as data=")
    if is_survival and (shape := np.shape(predictions))[1:] not in ((), (1,)):
        raise FoldwiseError(
            f"there are {shape[1]} columns of predictions for survival", "give one risk a row"
        )
    if isinstance(predictions, pd.DataFrame):
        return predictions.rename(columns=str)
    if isinstance(predictions, pd.Series):
        return predictions.to_frame("prediction" if predictions.name is None else str(predictions.name))
    values = np.asarray(predictions)
    if values.ndim != 2 or values.shape[1] == 1:
        return pd.DataFrame({"prediction": values.ravel()})
    classes = np.unique(as_series(y).dropna())
    if len(classes) != values.shape[1]:
        problem = f"there are {values.shape[1]} columns of predictions for {len(classes)} classes"
        raise FoldwiseError(problem, "give a column for each class of y")
    return pd.DataFrame(values, columns=[f"p_{_native.level_name(str(label))}" for label in classes])
