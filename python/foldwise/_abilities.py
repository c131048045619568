"""What a pipeline will be able to do, as its steps and models declare it."""

from typing import Any

from sklearn.base import is_classifier, is_regressor

from foldwise import _native
from foldwise._errors import FoldwiseError
from foldwise._estimator import gives_probabilities
from foldwise._options import study_options
from foldwise._outside import ParsedPipeline


def abilities(steps: Any, model: Any) -> _native.Abilities:
    """A pipeline with a mistake in it has those of the default one, since only `fit` may raise."""
    try:
        options = ParsedPipeline.of(steps, _native.DEFAULT_MODEL if model is None else model).options
        return _native.abilities(study_options(options))
    except FoldwiseError:
        return _native.abilities({"model": [_native.DEFAULT_MODEL]})


def _models(model: Any) -> list[Any]:
    return list(model) if isinstance(model, list | tuple) else [model]


def has_probabilities(model: Any) -> bool:
    """Whether every model gives classes probabilities."""
    return all(
        abilities("none", each).gives_probabilities
        if isinstance(each, str | None)
        else gives_probabilities(each)
        for each in _models(model)
    )


def implied_task(model: Any) -> str | None:
    """The task, if the models serve only one."""
    classes = numbers = True
    for each in _models(model):
        if isinstance(each, str | None):
            able = abilities("none", each)
            classes, numbers = classes and able.predicts_classes, numbers and able.predicts_numbers
        elif hasattr(each, "__sklearn_tags__") and not isinstance(each, type):
            classes, numbers = classes and not is_regressor(each), numbers and not is_classifier(each)
    if classes == numbers:
        return None
    return "classification" if classes else "regression"
