"""The Python code in a pipeline: where it stands in the grammar, and what the engine is handed for it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from foldwise import _native
from foldwise._cloning import seeded_clone, takes_sparse
from foldwise._columns import Array
from foldwise._errors import FoldwiseError
from foldwise._estimator import Model, Part
from foldwise._given import Form
from foldwise._inner_splits import InnerSplit, inner_splits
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
    inner_splits: list[InnerSplit]


@dataclass
class Target:
    """What Python code needs to know of a study's outcome."""

    #: The user's label for each class.
    classes: Array | None
    #: The position of the positive one of two.
    positive: int | None
    is_survival: bool
    rows: int


@dataclass
class EstimatorSlot:
    """An estimator in a pipeline. A model that is the only one has no name."""

    name: str | None
    estimator: Any
    is_model: bool
    is_first: bool


@dataclass
class ParsedPipeline:
    """Steps, models and scores that may hold Python objects, as options that name them."""

    options: dict[str, str | None] = field(default_factory=dict)
    slots: list[EstimatorSlot] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, steps: Any, model: Any, metric: Any = None, tune_metric: Any = None) -> ParsedPipeline:
        parsed = cls()
        parsed.options["steps"] = None if steps is None else parsed._steps(steps)
        is_first = parsed.options["steps"] is not None and parsed.options["steps"].strip() == "none"
        if isinstance(model, str | None):
            parsed.options["model"] = model
        elif isinstance(model, list | tuple):
            parsed.options["model"] = parsed._alternatives(model, is_model=True, is_first=is_first)
        else:
            parsed.slots.append(EstimatorSlot(None, _checked_model(model), is_model=True, is_first=is_first))
            parsed.options["estimator"] = _description(model)
        for key, given, custom in (
            ("metric", metric, "custom"),
            ("tune_metric", tune_metric, "custom_tuning"),
        ):
            parsed.options[key] = None if given is None else own_name(given) or custom
            if given is not None and own_name(given) is None:
                parsed.scores[key] = given
        return parsed

    def _steps(self, steps: Any) -> str:
        texts: list[str] = []
        for step in steps if isinstance(steps, list | tuple) else [steps]:
            options = step if isinstance(step, list) else [_unnamed(step)]
            text = self._alternatives(options, is_model=False, is_first=not texts)
            texts += [] if text.strip() == "none" else [text]
        return ", ".join(texts) or "none"

    def _alternatives(self, options: Any, is_model: bool, is_first: bool) -> str:
        texts = []
        for option in options:
            if isinstance(option, str):
                if not is_model and len(options) > 1 and _native.step_count(option) > 1:
                    raise FoldwiseError(
                        f"an alternative is one step, but {option!r} is several",
                        "give each step its own list of alternatives, in which 'none' skips it",
                    )
                texts.append(option)
                continue
            name = self._name(_checked_model(option) if is_model else _checked_step(option))
            self.slots.append(EstimatorSlot(name, option, is_model, is_first))
            escaped = name.replace("\\", "\\\\").replace('"', '\\"')
            texts.append(f'{"estimator" if is_model else "transformer"}(name="{escaped}")')
        return "|".join(texts)

    def _name(self, estimator: Any) -> str:
        name = _description(estimator).removesuffix("()")
        name = name if len(name) <= _LONGEST_NAME else type(estimator).__name__
        taken = {slot.name for slot in self.slots}
        return next(
            each for each in (name, *(f"{name}#{at + 2}" for at in range(len(taken)))) if each not in taken
        )

    def outside(self, form: Form, target: Target, has_groups: bool, seed: int, jobs: int) -> Outside:
        workers = Jobs(jobs)

        def part(slot: EstimatorSlot) -> Part:
            own = replace(form, takes_own_table=slot.is_first, takes_sparse=takes_sparse(slot.estimator))
            kind = Model if slot.is_model else Transformer
            fresh = seeded_clone(slot.estimator, seed)
            return kind(fresh, own, target.classes, has_groups, target.is_survival, workers)

        score, tuning_score = (
            CustomScore(self.scores[key], target.classes, target.positive, target.is_survival)
            if key in self.scores
            else None
            for key in ("metric", "tune_metric")
        )
        splits = [
            split
            for slot in self.slots
            for split in inner_splits(slot.estimator, None if slot.is_model else slot.name, target.rows)
        ]
        return Outside([(slot.name, part(slot)) for slot in self.slots], score, tuning_score, splits)


def _unnamed(step: Any) -> Any:
    """The step in a pair of a name and a step, as a scikit-learn pipeline has them."""
    if not (isinstance(step, tuple) and len(step) == 2):
        return step
    if isinstance(step[1], str | None):
        return "none" if step[1] in (None, "passthrough") else step
    return step[1]


def _description(estimator: Any) -> str:
    return " ".join(repr(estimator).split())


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
