"""The tables that workloads run on, each as a folder of raw little-endian floats."""

import os
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

SHAPES = {
    "wide": (200, 20_000),
    "wide Gaussian": (200, 20_000),
    "tall": (500_000, 50),
    "medium Gaussian": (10_000, 50),
    "ten times as wide": (200, 200_000),
    "a tenth as tall": (50_000, 50),
}
FOLDS = 10
GOLUB = Path(os.environ.get("FOLDWISE_DATA", "")) / "golub" / "golub.csv.gz"


class Data:
    """A table, each part of which is loaded when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, name: str) -> Array:
        return np.fromfile(self.folder / name, "<f8")

    def save(self, name: str, values: object) -> None:
        np.asarray(values, "<f8").tofile(self.folder / name)

    @cached_property
    def x(self) -> Array:
        return self.load("x").reshape(len(self.y), -1)

    @cached_property
    def y(self) -> Array:
        return self.load("y")

    @cached_property
    def fold(self) -> Array:
        return self.load("fold")

    def csv(self, with_target: bool = False) -> Path:
        """The table as text, which is written when it is first asked for."""
        path = self.folder / ("study.csv" if with_target else "table.csv")
        if not path.exists():
            names = [f"x{column}" for column in range(self.x.shape[1])] + ["y"] * with_target
            cells = np.column_stack([self.x, self.y]) if with_target else self.x
            np.savetxt(path, cells, fmt="%.6g", delimiter=",", header=",".join(names), comments="")
        return path


def simulate(shape: str) -> tuple[Array, Array]:
    """Log-normal columns of varied location and spread; two equal classes, and 20 informative columns."""
    (rows, columns), random = SHAPES[shape], np.random.default_rng(0)
    y = (random.permutation(rows) % 2).astype(np.float64)
    z = random.normal(size=(rows, columns))
    # With the usual signal every model would score 1 on this many rows, and all would seem to agree.
    z[:, :20] += y[:, None] * (0.3 if shape == "medium Gaussian" else 1)
    if "Gaussian" in shape:
        return z, y
    return np.exp(random.normal(3, 1, columns) + random.uniform(0.2, 1, columns) * z), y


def golub() -> tuple[Array, Array]:
    table = pd.read_csv(GOLUB, index_col=0)
    y = table.pop("class") == "AML"
    return table.to_numpy(float), y.to_numpy(float)


def table(scratch: Path, shape: str) -> Data:
    """The table of this shape, with ten stratified folds. It is made when it is first asked for."""
    data = Data(scratch / shape)
    if not data.folder.exists():
        data.folder.mkdir()
        x, y = golub() if shape == "Golub" else simulate(shape)
        fold = np.empty(len(y))
        fold[np.lexsort([np.random.default_rng(1).random(len(y)), y])] = np.arange(len(y)) % FOLDS
        for name, values in {"x": x, "y": y, "fold": fold}.items():
            data.save(name, values)
    return data
