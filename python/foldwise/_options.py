"""Keywords, as the flags of the command. Both faces then have one parser and one set of defaults."""

import difflib
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, Literal, TypedDict

from foldwise._errors import FoldwiseError


class Reading(TypedDict, total=False):
    """How a table is read, and which columns are features. Each is the command's option of that name."""

    id: str | None
    drop: str | Sequence[str] | None
    features: str | Sequence[str] | None
    categorical: str | Sequence[str] | None
    na: str | Sequence[str] | None
    samples: str | PathLike[str] | None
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


class Options(Reading, total=False):
    """The rest of a study. An option that names a column also takes one value a row."""

    target: Any
    task: Literal["classification", "regression"] | None
    positive: Any
    repeats: int | None
    seed: int | None
    group: Any
    group_pattern: str | None
    fold_column: Any
    holdout: Any
    splits: str | PathLike[str] | None
    time: Any
    gap: int | None
    batch: Any
    inner_folds: int | None
    target_steps: str | None
    metric: str | None
    tune_metric: str | None
    threshold: float | None
    permutations: int | None
    chunk_rows: int | None
    checks: bool
    strict: bool


def check_names(options: Mapping[str, object], known: type = Options) -> None:
    names = sorted(known.__optional_keys__)  # type: ignore[attr-defined]
    for name in options.keys() - names:
        slip = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, names, 1))
        raise TypeError(f"unexpected keyword argument {name!r}{slip}")


def flags(options: Mapping[str, Any]) -> list[str]:
    """A list gives its flag once for each item, and None gives nothing."""
    arguments = [] if options.get("checks", True) else ["--no-checks"]
    for name, value in options.items():
        if value is None or name in ("checks", "strict"):
            continue
        is_single = isinstance(value, str | PathLike) or not hasattr(value, "__len__")
        if name == "features" and not is_single and len(value) == 0:
            raise FoldwiseError("features is empty", "name some, or leave it out to use them all")
        items = [
            fspath(item) if isinstance(item, PathLike) else str(item)
            for item in ([value] if is_single else value)
        ]
        arguments += [
            f"--{name.replace('_', '-')}={item}"
            for item in ([", ".join(items) or "none"] if name.endswith("steps") else items)
        ]
    return arguments
