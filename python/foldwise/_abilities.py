"""What a pipeline will be able to do, as the engine's steps and models declare it."""

from typing import Any

from sklearn.base import is_classifier, is_regressor

from foldwise import _native
from foldwise._errors import FoldwiseError
from foldwise._options import study_options


def abilities(steps: Any, model: Any) -> _native.Abilities:
    """A pipeline with a mistake in it has those of the default one, since only `fit` may raise."""
    model = model if isinstance(model, str) else _native.DEFAULT_MODEL
    try:
        return _native.abilities(study_options({"steps": steps, "model": model}))
    except FoldwiseError:
        return _native.abilities({"model": [_native.DEFAULT_MODEL]})


def implied_task(model: Any) -> str | None:
    """The task, if the model serves only one."""
    if isinstance(model, str | None):
        able = abilities("none", model)
        classes, numbers = able.predicts_classes, able.predicts_numbers
    else:
        classes, numbers = is_classifier(model), is_regressor(model)
    if classes == numbers:
        return None
    return "classification" if classes else "regression"
