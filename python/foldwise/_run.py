"""A cross-validation's results, and opening, comparing and verifying runs."""

from __future__ import annotations

import json
import pickle
import tempfile
from contextlib import suppress
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise import _native
from foldwise._audits import Report
from foldwise._errors import FoldwiseError, warn
from foldwise._options import possible_names, thread_count
from foldwise._pipeline import Pipeline, from_model
from foldwise._progress import progress_bar
from foldwise._results import framed
from foldwise._scorers import own_name
from foldwise._sources import InEngine, InFolder, Unsaved, optional_table


class Run:
    """A cross-validation. It prints as the command's screen, and shows as its report in Jupyter.

    It pickles, together with a copy of a table that was given in memory. Only what `save` writes is
    promised to open in later versions.
    """

    def __init__(self, source: InEngine | InFolder, notes: list[str]) -> None:
        self._source: InEngine | InFolder | Unsaved = source
        #: The scores and warnings, as in `summary.json`.
        self.summary: dict[str, Any] = json.loads(source.native.summary())
        #: Each guess that was made about the table. A saved run does not record them.
        self.notes: list[str] = notes

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """`repeat, fold, id, truth, prediction`, and then each class's probability or the decision value.

        For survival it is `repeat, fold, id, time, event, risk`, and then `survival_T` for each horizon.
        """
        return self._source.predictions(self.summary)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """`repeat, fold, step, column, parameter, value`: everything that each fold learned."""
        return self._source.parameters()

    @cached_property
    def scores(self) -> pd.DataFrame:
        """`repeat, fold`, and then each score on that fold's held-out rows."""
        return self._source.scores(self.summary)

    @cached_property
    def candidates(self) -> pd.DataFrame | None:
        """`repeat, fold, steps, target_steps, model, place, score, se, chosen`, if anything was tuned."""
        return optional_table(self._source, "candidates.csv")

    @cached_property
    def importance(self) -> pd.DataFrame | None:
        """`feature, mean, low, high`: the loss in the main score when each is shuffled, if asked for."""
        return optional_table(self._source, "importance.csv")

    @cached_property
    def estimators(self) -> list[Any]:
        """Each fold's fitted scikit-learn model, in the order of `scores`, or None where ours won."""
        if pickled := vars(self).get("_estimators"):
            return list(pickle.loads(pickled))
        fits = self._source.native.estimators() if isinstance(self._source, InEngine) else []
        if not any(fits):
            raise FoldwiseError(
                "this run holds no fitted estimator",
                "give `cv` one as its model, with no client=; for foldwise's own models, see `parameters`",
            )
        return [fit and fit.estimator for fit in fits]

    @cached_property
    def _screen(self) -> str:
        return self._source.screen().rstrip()

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes the run folder, with a copy of the table, so that `verify` can check it."""
        self._source.save(path, force)

    def fit(
        self,
        *,
        data: str | PathLike[str] | None = None,
        samples: str | PathLike[str] | None = None,
        progress: bool | None = None,
    ) -> Pipeline:
        """Fits the final model: the run's pipeline on all rows, tuned as it was in each fold.

        For a run that was loaded or unpickled, `data` and `samples` say where its files have moved.

        >>> from foldwise import cv
        >>> run = cv([[1], [2], [3], [7], [8], [9]], list("aaabbb"), model="knn(k=1)", folds=3)
        >>> run.fit().predict([[8.5]]).tolist()
        ['b']
        """
        with progress_bar(progress) as report:
            final = self._source.fit(data, samples, report)
        model, found, notes = final.parts
        pipeline = from_model(model, final.classes, final.has_names)
        pipeline.set_params(**_parameters(json.loads(final.study.config()), model.inputs()) | final.given)
        pipeline.notes_ = [text for text, _ in notes]
        warn(found)
        return pipeline

    def __getstate__(self) -> dict[str, Any]:
        # These keep the user's own types of id and label, and are wanted far more often than the files.
        shown: dict[str, Any] = {
            "predictions": self.predictions,
            "scores": self.scores,
            "_screen": self._screen,
        }
        if self.summary.get("importance"):
            shown["importance"] = self.importance
        # An estimator that holds a lambda, say, must not keep the results from being pickled.
        with suppress(FoldwiseError, pickle.PicklingError, AttributeError, TypeError):
            shown["_estimators"] = vars(self).get("_estimators") or pickle.dumps(self.estimators)
        return {
            name: value for name, value in vars(self).items() if name not in ("parameters", "estimators")
        } | shown

    def __repr__(self) -> str:
        return self._screen

    def _repr_html_(self) -> str | None:
        page = self._source.page()
        return page and framed(page)


def _parameters(config: dict[str, Any], inputs: list[str]) -> dict[str, Any]:
    """A pipeline's parameters for a study. With them a clone makes its own choices, not those of this fit."""
    roles = [config[role] for role in ("target", "event", "id", "group", "fold-column")]
    features = {name.lower() for name in inputs}
    options = {key.replace("-", "_"): value for key, value in config.items()} | {
        "steps": config["steps"] or _native.DEFAULT_STEPS,
        "model": config["model"] or _native.DEFAULT_MODEL,
        "categorical": [name for name in config["categorical"] if name not in roles],
        "ordered": [text for text in config["ordered"] if possible_names(text) & features],
        "checks": not config["no-checks"],
        # The model knows this in the type of the user's labels.
        "positive": None,
    }
    return {name: options[name] for name in Pipeline().get_params() if options.get(name) not in (None, [])}


def load_run(path: str | PathLike[str]) -> Run:
    """Opens a folder that `Run.save` or `foldwise cv --out` wrote. It runs no code from the folder."""
    # The working directory may have changed by the time that its larger files are read.
    return Run(InFolder(Path(path).absolute()), [])


def compare(
    reference: Run | str | PathLike[str], *others: Run | str | PathLike[str], metric: str | None = None
) -> Report:
    """Says whether each of the `others` really beats the `reference`, on the same rows and folds.

    Each is a run or the path of a saved one. `metric` is the reference's main score by default. The report's
    `save` writes it as a page.

    >>> from foldwise import cv
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> report = compare(cv(X, y, model="baseline", repeats=1), cv(X, y, model="knn", repeats=1))
    >>> report.comparisons[0]["verdict"]
    'better'
    """
    runs = [_named(run, number) for number, run in enumerate((reference, *others), 1)]
    return Report(_native.compare(runs, metric and (own_name(metric) or metric)))


def _named(run: Run | str | PathLike[str], number: int) -> tuple[str, _native.Run | _native.SavedRun]:
    if not isinstance(run, Run):
        return fspath(run), _native.SavedRun(run)
    path = run._source.path if isinstance(run._source, InFolder) else None
    return f"run {number}" if path is None else path.name, run._source.native


def verify(
    run: Run | str | PathLike[str],
    *,
    data: str | PathLike[str] | None = None,
    samples: str | PathLike[str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Report:
    """Works a run out again from its input, and tests the guarantee on it. The report is true if it passed.

    `run` is a run or the path of a saved one. `data` and `samples` say where its files have moved.
    """
    if isinstance(run, Run) and isinstance(run._source, InEngine):
        with tempfile.TemporaryDirectory(prefix="foldwise-") as folder:
            run.save(folder)
            return verify(folder, data=data, samples=samples, threads=threads, progress=progress)
    saved = run._source.native if isinstance(run, Run) else _native.SavedRun(run)
    assert isinstance(saved, _native.SavedRun)
    with progress_bar(progress) as report:
        return Report(saved.verify(saved.study(data, samples, thread_count(threads)), report))
