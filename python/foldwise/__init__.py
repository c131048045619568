"""Preprocessing and cross-validation that cannot leak.

Whatever a pipeline learns is learned again from each fold's training rows alone.

>>> import foldwise
>>> from sklearn.datasets import load_breast_cancer
>>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
>>> run = foldwise.cv(X, y, steps="zscore, select(k=10)", model="ridge", repeats=1)
>>> round(run.summary["scores"]["auc"]["mean"], 2)
0.99
"""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise._errors import FoldwiseError, FoldwiseWarning
from foldwise._native import VERSION as __version__

if TYPE_CHECKING:
    from foldwise import preprocessing
    from foldwise._audits import Report, inspect, leaks, probe
    from foldwise._pipeline import Pipeline, load
    from foldwise._results import Fold, Prepared
    from foldwise._run import Run, compare, load_run, verify
    from foldwise._score import score
    from foldwise._validation import cv, prepare, read

__all__ = [
    "Fold",
    "FoldwiseError",
    "FoldwiseWarning",
    "Pipeline",
    "Prepared",
    "Report",
    "Run",
    "__version__",
    "compare",
    "cv",
    "inspect",
    "leaks",
    "load",
    "load_run",
    "prepare",
    "preprocessing",
    "probe",
    "read",
    "score",
    "verify",
]

# The command starts from this package too, and must not wait for pandas and scikit-learn to load.
_HOMES = {
    "_audits": ["Report", "inspect", "leaks", "probe"],
    "_pipeline": ["Pipeline", "load"],
    "_results": ["Fold", "Prepared"],
    "_run": ["Run", "compare", "load_run", "verify"],
    "_score": ["score"],
    "_validation": ["cv", "prepare", "read"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "preprocessing":
            return import_module("foldwise.preprocessing")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"foldwise.{home}"), name)
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
