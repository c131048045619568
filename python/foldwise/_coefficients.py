"""A fitted model's coefficients and importances, in the shapes that scikit-learn has for them."""

from typing import Any

import numpy as np

from foldwise import _native
from foldwise._columns import Array
from foldwise._results import parameter_table


def model_values(fitted: _native.Model, parameter: str, order: Array | None) -> Any:
    """The model's `coefficient`, `intercept` or `importance`, or None. `order` sorts the engine's classes."""
    table = parameter_table(fitted.parameters(), {})
    table = table[table.step == fitted.spec()[1].partition("(")[0]]
    if not table.parameter.str.partition(":").get(0, table.parameter).eq(parameter).any():
        return None

    def values(name: str) -> Any:
        own = table[table.parameter == name]
        if parameter == "intercept":
            return own.value.sum()
        return own.set_index("column").value.reindex(fitted.outputs(), fill_value=0.0).to_numpy()

    classes = fitted.classes()
    if classes is None or order is None or parameter == "importance":
        return values(parameter)
    names, positive, _ = classes
    if positive is None:
        return np.array([values(f"{parameter}:{names[at]}") for at in order])
    # Those of two classes are the positive one's here, and the later one's in scikit-learn.
    return np.array([values(parameter)]) * (1 if order[1] == positive else -1)
