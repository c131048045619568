"""Reading a table, cross-validating a pipeline, and preparing folds for a model elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from foldwise._cluster import spread
from foldwise._errors import Warner, warn
from foldwise._options import Options, Reading, check_names
from foldwise._progress import progress_bar
from foldwise._results import Prepared
from foldwise._run import Run
from foldwise._sources import InEngine
from foldwise._study import Study
from foldwise._tables import to_pandas

if TYPE_CHECKING:
    from typing_extensions import Unpack


def cv(
    X: Any,
    y: Any = None,
    *,
    steps: Any = None,
    model: Any = None,
    groups: Any = None,
    folds: Any = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Run:
    """Cross-validates a pipeline, learning everything afresh inside each fold.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame, Arrow table, AnnData, path, or Dask DataFrame or Array
        Samples in rows.
    y : one value a row, or the name of a column
        Text, categories or two values mean classes. For numbered classes, give `task="classification"`.
        For survival, give scikit-survival's structured array, or the follow-up times and `event=`.
    steps : str or list, default "impute, onehot, zscore"
        In the grammar of the command. `|` lets inner folds choose. A list may hold scikit-learn transformers
        among such text, and a list inside it holds alternatives.
    model : str, scikit-learn estimator or list of either, default "ridge"
        An estimator is cloned for each fold. With `steps="none"` it gets the rows of `X` as they are. Inner
        folds choose from a list.
    groups : one value a row, or the name of a column
        Rows with one value, such as a subject's, stay on one side of every split.
    folds : int, "loo", one label a row, or a scikit-learn splitter, default 5
    client : distributed.Client, optional
        Spreads folds, repeats and permutations over its cluster, or summarises a Dask table there.
    **options
        The command's, such as `repeats`, `seed`, `metric`, `weights`, `threshold`, `calibrate`, `importance`,
        `horizon`, `permutations` and `checks`. A metric may also be a scorer, its name or a function.
        For survival it is given risks, or for several folds together, ranks among each fold's training risks.
        `n_jobs` fits scikit-learn's estimators in that many worker processes.
        `progress` shows or hides the progress bar, which by default shows in a terminal or a notebook.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.svm import SVC
    >>> X, y = load_wine(return_X_y=True)
    >>> run = cv(X, y, steps="zscore|robust", model=SVC(), repeats=1)
    >>> run.summary["scores"]["accuracy"]["mean"] > 0.95
    True
    """
    check_names(options)
    study = Study(
        X, y, steps=steps, model=model, groups=groups, folds=folds, streams=True, client=client, **options
    )
    warner = Warner(study.strict)
    if client is None or study.partitions is not None:
        with study.working(), progress_bar(study.progress) as report:
            native = study.native.cv(study.outside, report, warner)
    else:
        recipe = replace(study.recipe, outside=study.outside, own_table=study.own_table)
        native = spread(client, study.native, recipe, study.progress)
    study.log_notes()
    run = Run(InEngine(native, study), study.notes)
    warner(run.summary["warnings"])
    return run


def prepare(
    X: Any,
    y: Any = None,
    *,
    steps: Any = None,
    model: Any = None,
    groups: Any = None,
    folds: Any = None,
    **options: Unpack[Options],
) -> Prepared:
    """Fits every fold's steps now, for a model that lives elsewhere. The arguments are those of `cv`.

    The model serves only to choose between steps written with `|`.

    >>> folds = prepare([[3], [5], [7], [9]], steps="zscore", holdout=[False, False, False, True])
    >>> for training, held_out in folds:
    ...     print(training.ravel(), held_out.ravel())
    [-1.  0.  1.] [2.]
    """
    check_names(options)
    study = Study(X, y, steps=steps, model=model, groups=groups, folds=folds, **options)
    warner = Warner(study.strict)
    with study.working(), progress_bar(study.progress) as report:
        prepared = study.native.prepare(study.outside, report, warner)
    study.log_notes()
    warner(prepared.warnings())
    return Prepared(prepared, study)


def read(
    path: str | PathLike[str], *, keep: str | Sequence[str] = (), **options: Unpack[Reading]
) -> pd.DataFrame:
    """Reads any file that the command does, with samples in rows and their ids as the index.

    The columns of a sample sheet, or of a format that has its own, are left out unless `keep` names them.
    Otherwise they would pass for features.

    >>> read("examples/simulated_cohort.csv", features="status,gene00*").shape
    (96, 10)
    """
    check_names(options, Reading)
    named = options.get("features") or "*"
    features = [name for names in (named, keep) for name in ([names] if isinstance(names, str) else names)]
    chosen: dict[str, Any] = {**options, "features": features if keep else options.get("features")}
    study = Study(path, None, checks=False, **chosen)
    warn(study.native.warnings())
    return to_pandas(study.native.table(), study.ids)
