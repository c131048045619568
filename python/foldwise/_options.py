"""Keywords, as the options of a study. Their defaults and their checks are the engine's."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any, Literal, TypedDict

from foldwise import _native
from foldwise._errors import FoldwiseError

# These say how a call runs, and are no part of its study.
_OF_THE_CALL = ("checks", "n_jobs", "progress", "strict", "threads")
# scikit-learn's keywords, and ours for the same.
_OURS = {"sample_weight": "weights", "scoring": "metric", "cv": "folds", "random_state": "seed"}


class Parsing(TypedDict, total=False):
    """How a table is read. Each is the key of that name in `study.toml`."""

    id: str | None
    block: str | Sequence[str] | Mapping[str, str | PathLike[str]] | None
    categorical: str | Sequence[str] | None
    na: str | Sequence[str] | None
    samples: str | PathLike[str] | None
    where: str | Sequence[str] | None
    id_pattern: str | None
    feature_id: str | None
    samples_in: Literal["rows", "columns"] | None
    sheet: str | None
    layer: str | None
    delimiter: str | None
    decimal: Literal["point", "comma"] | None
    encoding: str | None
    header_row: int | None
    samples_sheet: str | None
    samples_delimiter: str | None
    samples_header_row: int | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    threads: int | None
    max_memory: int | str | None


class Reading(Parsing, total=False):
    """The same, and which columns are features."""

    drop: str | Sequence[str] | None
    features: str | Sequence[str] | None
    features_in: str | PathLike[str] | None
    block_columns: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None
    ordered: str | Sequence[str] | Mapping[str, Sequence[str]] | None


class Scoring(Parsing, total=False):
    """The options of `score`. One that names a column also takes one value a row."""

    target: Any
    event: Any
    horizon: float | Sequence[float] | None
    task: Literal["classification", "regression", "survival"] | None
    positive: Any
    threshold: float | str | None
    metric: str | Callable[..., float] | None
    weights: Any
    group: Any
    group_pattern: str | None
    seed: int | None
    strict: bool


class Options(Reading, Scoring, total=False):
    """The rest of a study."""

    repeats: int | None
    fold_column: Any
    holdout: Any
    splits: str | PathLike[str] | None
    time: Any
    gap: int | None
    batch: Any
    reference_rows: int | None
    inner_folds: int | str | None
    target_steps: str | None
    tune_metric: str | Callable[..., float] | None
    tune_rule: Literal["best", "one-se"] | None
    calibrate: Literal["sigmoid", "isotonic"] | None
    importance: int | None
    permutations: int | None
    chunk_rows: int | None
    n_jobs: int | None
    checks: bool
    progress: bool | None


def check_names(options: Mapping[str, object], known: type = Options) -> None:
    names = sorted(known.__optional_keys__)  # type: ignore[attr-defined]
    for name in options.keys() - names:
        raise unexpected(name, names)


def unexpected(name: str, known: list[str]) -> TypeError:
    slip = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
    cure = f"; give it as {_OURS[name]}=" if name in _OURS else slip
    return TypeError(f"unexpected keyword argument {name!r}{cure}")


def texts(value: Any) -> list[str]:
    """The text of a value, or of each item of a collection. That of a mapping's items is `name=value`."""
    if isinstance(value, Mapping):
        return [f"{name}={text}" for name, each in value.items() for text in texts(each)]
    is_single = isinstance(value, str | PathLike) or not hasattr(value, "__len__")
    items = [value] if is_single else value
    return [fspath(item) if isinstance(item, PathLike) else str(item) for item in items]


def possible_names(text: str) -> set[str]:
    """The columns that `COLUMN=VALUE` may mean, in lower case. A name may hold the sign itself."""
    return {text[:at].strip().lower() for at, character in enumerate(text) if character == "="}


def study_options(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """The keywords that describe a study, as the engine takes them. One that is None is left out."""
    given = {
        name: texts(value)
        for name, value in options.items()
        if value is not None and name not in _OF_THE_CALL
    }
    if given.get("features") == []:
        raise FoldwiseError("features is empty", "name some, or leave it out to use them all")
    return given if options.get("checks", True) else given | {"no_checks": ["true"]}


def thread_count(threads: Any) -> int:
    """The number of threads, or 0 for one a core."""
    given = [] if threads is None else texts(threads)
    return _native.thread_count(",".join(given)) if given else 0
