"""The parts of a scikit-learn estimator, fresh copies of it, and the keywords of its `fit`."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from foldwise._columns import Floats
from foldwise._errors import FoldwiseError
from foldwise._rows import Structure


def parts(value: Any) -> Iterator[Any]:
    """An estimator and every setting within it, at any depth. That includes the values in a search's grid."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for each in value:
            yield from parts(each)
    elif not isinstance(value, type):
        yield value
        for setting in own_settings(value).values():
            yield from parts(setting)


def own_settings(part: Any) -> dict[str, Any]:
    return part.get_params(deep=False) if hasattr(part, "get_params") else {}


def seeded_clone(estimator: Any, seed: int) -> Any:
    """A clone that has learned nothing, and whose random numbers owe nothing to another fold's fit."""
    fresh = clone(estimator)
    for part in parts(fresh):
        if hasattr(part, "__sklearn_clone__") and clone(part) is part:
            raise FoldwiseError(
                f"a {type(part).__name__} keeps its fit, which may have seen the held-out rows",
                "give the estimator unfrozen, so that each fold fits it afresh",
            )
    for part in parts(fresh):
        _seed(part, seed % 2**32)
    return fresh


def _seed(part: Any, seed: int) -> None:
    if hasattr(part, "get_n_splits") and getattr(part, "random_state", 0) is None:
        # A splitter has no settings, but `clone` has copied it.
        part.random_state = seed if getattr(part, "shuffle", True) else None
    settings = own_settings(part)
    unseeded = (name for name in settings if name.endswith("random_state") and settings[name] is None)
    # Values for pairs of classes would be taken for those of classes. The shape changes no prediction.
    paired = (name for name in settings if name.endswith("decision_function_shape"))
    if changes := dict.fromkeys(unseeded, seed) | dict.fromkeys(paired, "ovr"):
        part.set_params(**changes)


def takes_sparse(estimator: Any) -> bool:
    try:
        return bool(get_tags(estimator).input_tags.sparse)
    except AttributeError:
        return False


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "return_train_score")


def final_model(estimator: Any) -> Any:
    """What predicts at the end of any pipelines and searches."""
    if isinstance(estimator, Pipeline):
        return final_model(estimator[-1])
    return final_model(estimator.estimator) if is_search(estimator) else estimator


def fit_keywords(estimator: Any, weights: Floats | None, structure: Structure) -> dict[str, Any]:
    """The keywords of `fit` that take weights, groups and times to the final model. Steps ignore them."""
    model = final_model(estimator)
    library = getattr(model.fit, "__module__", "").partition(".")[0]
    keywords: dict[str, Any]
    if library == "foldwise":
        keywords = {"weights": weights, "groups": structure.groups, "time": structure.times}
    else:
        groups = structure.groups if has_fit_parameter(model, "groups") else None
        keywords = {"sample_weight": weights, "groups": groups}
    if get_config()["enable_metadata_routing"]:
        # Only a model that is called directly needs no request for its keywords.
        keywords = keywords if model is estimator and library == "foldwise" else {"sample_weight": weights}
        return {name: value for name, value in keywords.items() if value is not None}
    if weights is not None and library != "foldwise" and not _takes_weights(model, library):
        raise FoldwiseError(
            f"a {type(model).__name__} cannot use row weights",
            "leave out weights=, or give an estimator whose fit takes sample_weight",
        )
    return {_path(estimator) + name: value for name, value in keywords.items() if value is not None}


def _takes_weights(model: Any, library: str) -> bool:
    """scikit-learn's wrappers pass any keyword on, or raise. Other code might take one and ignore it."""
    kinds = [each.kind for each in inspect.signature(model.fit).parameters.values()]
    passes_on = library == "sklearn" and inspect.Parameter.VAR_KEYWORD in kinds
    return passes_on or bool(has_fit_parameter(model, "sample_weight"))


def _path(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__{_path(estimator[-1])}"
    return _path(estimator.estimator) if is_search(estimator) else ""
