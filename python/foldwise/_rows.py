"""What the engine tells Python code about some rows. The binding builds these tuples by their names."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from foldwise import _native
from foldwise._columns import Array, Floats


class Rows(NamedTuple):
    """Their features, and their positions in the table that the engine read."""

    written: _native._Written
    origins: Array

    def take(self, rows: Array) -> Rows:
        cells, names, levels = self.written
        return Rows((cells[rows], names, levels), self.origins[rows])


class Truth(NamedTuple):
    """Their outcomes, as numbers or the positions of classes."""

    outcomes: Floats
    events: Array | None = None
    weights: Floats | None = None

    def take(self, rows: Array) -> Truth:
        events, weights = (None if each is None else each[rows] for each in (self.events, self.weights))
        return Truth(self.outcomes[rows], events, weights)

    def labels(self, classes: Array | None) -> Array:
        """The outcomes as the caller had them, or for survival, as scikit-survival's structured array."""
        if self.events is not None:
            pairs = [*zip(self.events, self.outcomes, strict=True)]
            return np.array(pairs, dtype=[("event", "?"), ("time", "f8")])
        return self.outcomes if classes is None else classes[self.outcomes.astype(np.intp)]


class Structure(NamedTuple):
    """What any further split of them must respect: each one's group, and its rank in time."""

    groups: Array | None = None
    times: Array | None = None

    def take(self, rows: Array) -> Structure:
        return Structure(*(None if each is None else each[rows] for each in self))

    def grouped_if(self, has_groups: bool) -> Structure:
        """The engine makes each row a group of its own if the study has none."""
        return self if has_groups else self._replace(groups=None)
