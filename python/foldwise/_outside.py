"""The Python code in a pipeline: where it stands in the grammar, and what the engine is handed for it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.utils import get_tags

from foldwise._cloning import blank, ungrouped
from foldwise._columns import Array
from foldwise._errors import FoldwiseError
from foldwise._estimator import Model, Part
from foldwise._given import Form
from foldwise._jobs import Jobs
from foldwise._scorers import CustomScore, own_name
from foldwise._transformer import Transformer

# A longer description of an estimator gives way to the name of its class.
_LONGEST_NAME = 60


@dataclass
class Outside:
    """What the engine is handed."""

    parts: list[tuple[str | None, Part]]
    score: CustomScore | None
    tuning_score: CustomScore | None
    #: The classes of the parts whose own folds ignore groups.
    ungrouped: list[str]


@dataclass
class Place:
    """An estimator in a pipeline. A model that is the only one has no name."""

    name: str | None
    estimator: Any
    is_model: bool
    is_first: bool


@dataclass
class Layout:
    """Steps, models and scores that may hold Python objects, as options that name them."""

    options: dict[str, str | None] = field(default_factory=dict)
    places: list[Place] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, steps: Any, model: Any, metric: Any = None, tune_metric: Any = None) -> Layout:
        layout = cls()
        layout.options["steps"] = None if steps is None else layout._steps(steps)
        is_first = layout.options["steps"] is not None and layout.options["steps"].strip() == "none"
        if isinstance(model, str | None):
            layout.options["model"] = model
        elif isinstance(model, list | tuple):
            layout.options["model"] = layout._alternatives(model, is_model=True, is_first=is_first)
        else:
            layout.places.append(Place(None, _checked_model(model), is_model=True, is_first=is_first))
            layout.options["estimator"] = _description(model)
        for key, given, custom in (
            ("metric", metric, "custom"),
            ("tune_metric", tune_metric, "custom_tuning"),
        ):
            layout.options[key] = None if given is None else own_name(given) or custom
            if given is not None and own_name(given) is None:
                layout.scores[key] = given
        return layout

    def _steps(self, steps: Any) -> str:
        slots: list[str] = []
        for slot in steps if isinstance(steps, list | tuple) else [steps]:
            # A pair is a named step of a scikit-learn pipeline.
            is_pair = isinstance(slot, tuple) and len(slot) == 2 and not isinstance(slot[1], str)
            options = slot if isinstance(slot, list) else [slot[1] if is_pair else slot]
            text = self._alternatives(options, is_model=False, is_first=not slots)
            slots += [] if text.strip() == "none" else [text]
        return ", ".join(slots) or "none"

    def _alternatives(self, options: Any, is_model: bool, is_first: bool) -> str:
        texts = []
        for option in options:
            if isinstance(option, str):
                texts.append(option)
                continue
            name = self._name(_checked_model(option) if is_model else _checked_step(option))
            self.places.append(Place(name, option, is_model, is_first))
            escaped = name.replace("\\", "\\\\").replace('"', '\\"')
            texts.append(f'{"estimator" if is_model else "transformer"}(name="{escaped}")')
        return "|".join(texts)

    def _name(self, estimator: Any) -> str:
        name = _description(estimator).removesuffix("()")
        name = name if len(name) <= _LONGEST_NAME else type(estimator).__name__
        taken = {place.name for place in self.places}
        return next(
            each for each in (name, *(f"{name}#{at + 2}" for at in range(len(taken)))) if each not in taken
        )

    def outside(
        self, form: Form, target: tuple[Array | None, bool], has_groups: bool, seed: int, jobs: int
    ) -> Outside:
        """`target` is the user's label for each class, and whether the outcome is survival."""
        (classes, is_survival), workers = target, Jobs(jobs)

        def part(place: Place) -> Part:
            own = replace(form, is_first=place.is_first, takes_sparse=_takes_sparse(place.estimator))
            kind = Model if place.is_model else Transformer
            return kind(blank(place.estimator, seed), own, classes, has_groups, is_survival, workers)

        score, tuning_score = (
            CustomScore(self.scores[key], classes, is_survival) if key in self.scores else None
            for key in ("metric", "tune_metric")
        )
        plain = dict.fromkeys(name for place in self.places for name in ungrouped(place.estimator))
        return Outside([(place.name, part(place)) for place in self.places], score, tuning_score, list(plain))


def _description(estimator: Any) -> str:
    return " ".join(repr(estimator).split())


def _takes_sparse(estimator: Any) -> bool:
    try:
        return bool(get_tags(estimator).input_tags.sparse)
    except AttributeError:
        return False


def _has(estimator: Any, *methods: str) -> bool:
    return not isinstance(estimator, type) and all(hasattr(estimator, name) for name in methods)


def _checked_model(model: Any) -> Any:
    if not _has(model, "fit", "predict", "__sklearn_tags__"):
        raise FoldwiseError(
            f"{model!r} is not a model",
            "give text such as 'knn|ridge', or an instance of a scikit-learn estimator",
        )
    return model


def _checked_step(step: Any) -> Any:
    if _has(step, "fit_resample"):
        raise FoldwiseError(
            f"a {type(step).__name__} changes the rows, which a transformer in steps= may not",
            "use the step `smote` or `undersample`, or put it in an imbalanced-learn pipeline as the model",
        )
    if not _has(step, "fit", "transform", "get_params"):
        raise FoldwiseError(
            f"{step!r} is not a step",
            "give text such as 'zscore', or an instance of a scikit-learn transformer",
        )
    return step
