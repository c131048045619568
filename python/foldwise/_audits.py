"""Looking at a table, measuring shortcuts, and probing a function for leaks."""

from __future__ import annotations

import json
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from foldwise import _native
from foldwise._abilities import implied_task
from foldwise._cloning import seeded_clone, takes_sparse
from foldwise._columns import Array, as_series, code, decode
from foldwise._errors import FoldwiseError, Warner, warn
from foldwise._estimator import fitting
from foldwise._given import Form
from foldwise._inner_splits import structured_clone
from foldwise._options import Options, check_names
from foldwise._progress import progress_bar
from foldwise._results import framed
from foldwise._rows import Rows, Structure, Truth
from foldwise._study import Study
from foldwise._tables import to_pandas
from foldwise._trials import TrialTables

if TYPE_CHECKING:
    from typing_extensions import Unpack


# What an estimator is probed by, the most sensitive first.
_OUTPUTS = ("predict_proba", "decision_function", "predict", "transform")
# What the engine calls for each trial of a probe, with the rows' ids and whether each is held out.
_Trial = Callable[[Rows, Truth | None, Structure, list[str], Array], Any]


class Report(dict[str, Any]):
    """The command's JSON, with its keys as attributes too. It shows as the screen or the page."""

    def __init__(self, report: _native._Report) -> None:
        super().__init__(json.loads(report[0]))
        _, self._screen, self._page = report

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(name)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes the page."""
        if self._page is None:
            raise FoldwiseError("this report has no page", "write the report with json.dump")
        _native.save_page(self._page, path, force)

    def __bool__(self) -> bool:
        """False for a probe or a verification that failed, so that it can be asserted."""
        return bool(self.get("passed", True))

    def __repr__(self) -> str:
        return self._screen.rstrip()

    def _repr_html_(self) -> str | None:
        return self._page and framed(self._page)


def inspect(
    X: Any, y: Any = None, *, model: str = "ridge", groups: Any = None, **options: Unpack[Options]
) -> Report:
    """Each feature's shape, what each transform would do to it, and the `steps` to use before `model`.

    >>> report = inspect([[1], [2], [4], [8], [16], [32], [64], [128]])
    >>> round(report.columns[0]["skewness"], 2), report.steps
    (1.45, 'log, zscore')
    """
    check_names(options)
    study = Study(X, y, groups=groups, **options)
    report = Report(study.native.inspect(model))
    warn(report["warnings"], study.strict)
    return report


def leaks(
    X: Any,
    y: Any = None,
    *,
    steps: Any = None,
    model: Any = None,
    groups: Any = None,
    folds: Any = None,
    **options: Unpack[Options],
) -> Report:
    """What each common shortcut would have reported. The arguments are those of `cv`.

    A scikit-learn pipeline gets a `cohort:` shortcut for each of its steps. `unseen` names the models that it
    could not see inside.

    >>> noise = np.random.default_rng(0).normal(size=(40, 2000))
    >>> report = leaks(noise, [0, 1] * 20, steps="select(k=20)", model="knn")
    >>> report.honest < 0.7, report.shortcuts[0]["name"], report.shortcuts[0]["score"] > 0.95
    (True, 'cohort:select', True)
    """
    check_names(options)
    study = Study(X, y, steps=steps, model=model, groups=groups, folds=folds, **options)
    warner = Warner(study.strict)
    with study.working(), progress_bar(study.progress) as on_progress:
        report = Report(study.native.leaks(study.outside, on_progress, warner))
    study.log_notes()
    warner(report["warnings"])
    return report


def probe(
    function: Callable[[pd.DataFrame], Any] | BaseEstimator,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    folds: Any = None,
    **options: Unpack[Options],
) -> Report:
    """Tests a function or an estimator for leaks, by changing the held-out rows and seeing what moves.

    It is given a DataFrame with `id`, `split` (`train` or `test`), the target if there is one, and the
    features. It returns features or predictions for every row, or for the held-out rows: a DataFrame with
    `id` or with the index that it was given, or an array in the order of the rows. An estimator is fitted on
    the training rows of `X` as `cv` would fit it, and then predicts or transforms each side.

    >>> def centre(table):
    ...     return table["x1"] - table["x1"].mean()
    >>> [finding["code"] for finding in probe(centre, np.arange(20.0)[:, None]).findings]
    ['held-out-features', 'held-out-batch']
    """
    check_names(options)
    is_estimator = hasattr(function, "fit") and not isinstance(function, type)
    if is_estimator and y is not None and not options.get("task") and options.get("event") is None:
        options["task"] = "classification" if implied_task(function) == "classification" else None
    study = Study(X, y, groups=groups, folds=folds, **options)
    warn(study.native.warnings(), study.strict)
    if is_estimator:
        trial = _estimator_trial(seeded_clone(function, options.get("seed") or 0), study)
        return Report(study.native.probe(trial, type(function).__name__))
    name = getattr(function, "__name__", repr(function))
    return Report(study.native.probe(_function_trial(function, study), name))


def _estimator_trial(estimator: Any, study: Study) -> _Trial:
    reading = study.native.table()
    every_row = Rows(reading, np.arange(len(reading[0])))
    lent = study.lendable()
    own = None if lent is None else lent.take(every_row, takes_sparse(estimator))
    tables = None if own is None else TrialTables(own, reading)

    def features(form: Form, rows: Rows) -> Any:
        return form.typed(rows.written, None if tables is None else tables.of(rows))

    def trial(rows: Rows, truth: Truth | None, structure: Structure, ids: list[str], held_out: Array) -> Any:
        sides = [np.flatnonzero(~held_out), np.flatnonzero(held_out)]
        X = features(study.form, rows.take(sides[0]))
        form = study.form.with_levels_of(X)
        structure = structure.take(sides[0]).grouped_if(study.has_groups)
        truth = None if truth is None else truth.take(sides[0])
        if truth is not None and hasattr(estimator, "predict"):
            (fitted,) = fitting(estimator, X, truth, study.classes, structure)()
        else:
            fitted = structured_clone(estimator, structure)
            fitted.fit(X, None if truth is None else truth.labels(study.classes))
        method = next(getattr(fitted, name) for name in _OUTPUTS if hasattr(fitted, name))
        outputs = [_as_frame(method(features(form, rows.take(side)))).set_axis(side) for side in sides]
        return _answer(pd.concat(outputs).sort_index(), np.array(ids), held_out)

    return trial


def _function_trial(function: Callable[[pd.DataFrame], Any], study: Study) -> _Trial:
    def trial(rows: Rows, truth: Truth | None, structure: Structure, ids: list[str], held_out: Array) -> Any:
        roles: dict[str, Any] = {"id": ids, "split": np.where(held_out, "test", "train")}
        if truth is not None and truth.events is not None:
            time, event = study.native.target_names()
            roles |= {time: truth.outcomes, event: truth.events.astype(float)}
        elif truth is not None:
            roles[study.target] = truth.labels(study.classes)
        features = to_pandas(rows.written, None)
        if clash := roles.keys() & set(features.columns):
            raise FoldwiseError(
                f"the column `{clash.pop()}` has the name of one that probe adds", "rename it"
            )
        table = pd.concat([pd.DataFrame(roles), features], axis=1)
        return _answer(function(table), np.array(ids), held_out)

    return trial


def _as_frame(output: Any) -> pd.DataFrame:
    return pd.DataFrame(output.toarray() if sparse.issparse(output) else output)


def _answer(output: Any, ids: Any, held_out: Any) -> tuple[list[str], list[tuple[str, Any]]]:
    """Each line's id, and each other column as numbers or text."""
    has_index = isinstance(output, pd.DataFrame | pd.Series)
    table = _as_frame(output)
    if "id" in table:
        ids = table.pop("id")
    elif table.index.name == "id":
        ids = table.index
    elif (
        has_index
        and not table.index.equals(pd.RangeIndex(len(table)))
        and table.index.isin(range(len(ids))).all()
    ):
        ids = ids[table.index]
    elif len(table) == held_out.sum():
        ids = ids[held_out]
    elif len(table) != len(ids):
        problem = f"the function's output has {len(table)} rows and no ids"
        raise FoldwiseError(problem, f"return all {len(ids)} rows or the {held_out.sum()} held-out rows")
    coded = [(str(name), code(as_series(column), str(name))) for name, column in table.items()]
    columns = [
        (name, cells if levels is None else decode(cells, levels).astype(str).tolist())
        for name, (cells, levels) in coded
    ]
    return [str(each) for each in ids], columns
