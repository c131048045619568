"""Fresh copies of a scikit-learn estimator, and the ways by which groups and weights get into them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from foldwise._columns import Array, Floats
from foldwise._errors import FoldwiseError
from foldwise._splits import takes_groups


def blank(estimator: Any, seed: int) -> Any:
    """A clone that has learned nothing, and whose random numbers owe nothing to another fold's fit."""
    fresh = clone(estimator)
    settings = fresh.get_params()
    for part in (fresh, *settings.values()):
        if hasattr(part, "__sklearn_clone__") and not isinstance(part, type) and clone(part) is part:
            raise FoldwiseError(
                f"a {type(part).__name__} keeps its fit, which may have seen the held-out rows",
                "give the estimator unfrozen, so that each fold fits it afresh",
            )
    unseeded = (name for name in settings if name.endswith("random_state") and settings[name] is None)
    # Values for pairs of classes would be taken for those of classes. The shape changes no prediction.
    paired = (name for name in settings if name.endswith("decision_function_shape"))
    return fresh.set_params(**dict.fromkeys(unseeded, seed % 2**32), **dict.fromkeys(paired, "ovr"))


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "return_train_score")


def final_model(estimator: Any) -> Any:
    """What predicts at the end of any pipelines and searches."""
    if isinstance(estimator, Pipeline):
        return final_model(estimator[-1])
    return final_model(estimator.estimator) if is_search(estimator) else estimator


@dataclass
class GroupedSplitter:
    """A splitter that has been given its groups, which scikit-learn would not pass down to it."""

    splitter: Any
    groups: Array

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        if (rows := X.shape[0] if hasattr(X, "shape") else len(X)) != len(self.groups):
            raise FoldwiseError(
                f"{self.splitter!r} is to split {rows:,} rows, but {len(self.groups):,} have groups",
                "put the search around any sampler, and not inside another search",
            )
        return self.splitter.split(X, y, self.groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(self.splitter.get_n_splits(X, y, self.groups))


def _splitters(estimator: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each `cv` setting at any depth: its name, its value, and the estimator that has it."""
    settings = estimator.get_params()
    for name, value in settings.items():
        owner, _, setting = name.rpartition("__")
        if setting == "cv":
            yield name, value, settings.get(owner, estimator)


def ungrouped(estimator: Any) -> list[str]:
    """The parts that divide their rows at random."""
    return [
        type(owner).__name__
        for _, cv, owner in _splitters(estimator)
        if isinstance(cv, int | None) or (hasattr(cv, "get_n_splits") and not takes_groups(cv))
    ]


def grouped(estimator: Any, groups: Array | None) -> Any:
    """A clone whose splitters go by the groups of the rows that it is about to be fitted on."""
    fresh = clone(estimator)
    for name, cv, _ in list(_splitters(fresh)):
        if groups is not None and hasattr(cv, "get_n_splits") and takes_groups(cv):
            fresh.set_params(**{name: GroupedSplitter(cv, groups)})
    return fresh


def fit_keywords(estimator: Any, weights: Floats | None, groups: Array | None) -> dict[str, Any]:
    """The arguments of `fit` that take the weights and groups to the final model. Steps ignore them."""
    if get_config()["enable_metadata_routing"]:
        return {} if weights is None else {"sample_weight": weights}
    prefix, model = _path(estimator), final_model(estimator)
    keywords: dict[str, Any] = {}
    if groups is not None and has_fit_parameter(model, "groups"):
        keywords[f"{prefix}groups"] = groups
    if weights is not None:
        if not has_fit_parameter(model, "sample_weight"):
            raise FoldwiseError(
                f"a {type(model).__name__} cannot use row weights",
                "leave out weights=, or give an estimator whose fit takes sample_weight",
            )
        keywords[f"{prefix}sample_weight"] = weights
    return keywords


def _path(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__{_path(estimator[-1])}"
    return _path(estimator.estimator) if is_search(estimator) else ""
