"""The tables that workloads run on, each as a folder of raw little-endian floats."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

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
    "200 × 50": (200, 50),
}
# Rows, columns and classes. With no classes, the target is numeric.
GAUSSIAN = {
    "200 × 20,000, two classes": (200, 20_000, 2),
    "100,000 × 50, two classes": (100_000, 50, 2),
    "2,000 × 2,000, two classes": (2_000, 2_000, 2),
    "100,000 × 50, numbers": (100_000, 50, 0),
}
# Rows and columns. A censored time is stored as its negative.
SURVIVAL = {
    "200 × 20,000, survival": (200, 20_000),
    "10,000 × 50, survival": (10_000, 50),
    "100,000 × 50, survival": (100_000, 50),
}
FOLDS = 10
SHARED = Path(os.environ.get("FOLDWISE_DATA", ""))
PUBLIC = {
    "Golub": SHARED / "golub" / "golub.csv.gz",
    "PBMC, 700 × 765, ten classes": SHARED / "h5ad_pbmc" / "10x_pbmc68k_reduced.h5ad",
    "CSF proteomics": SHARED / "csf_proteomics" / "Alzheimer.xlsx",
    "salaries, about 1,200 levels": SHARED / "salaries" / "salaries.csv.gz",
}


class Data:
    """A table, each part of which is loaded when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, name: str) -> Array:
        return np.fromfile(self.folder / name, "<f8")

    def save(self, name: str, values: object) -> None:
        np.asarray(values, "<f8").tofile(self.folder / name)

    @cached_property
    def x(self) -> Any:
        """An array, or a DataFrame if the table has text."""
        frame = self.folder / "frame.pickle"
        return pd.read_pickle(frame) if frame.exists() else self.load("x").reshape(len(self.y), -1)

    @cached_property
    def y(self) -> Array:
        return self.load("y")

    @cached_property
    def fold(self) -> Array:
        return self.load("fold")

    @cached_property
    def has_classes(self) -> bool:
        return bool(np.array_equal(np.unique(self.y), np.arange(self.y.max() + 1)))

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


def gaussian(rows: int, columns: int, classes: int, levels: int = 0) -> tuple[Any, Array]:
    """Normal columns, and a text column if there are `levels`. It and the first 20 are informative."""
    random = np.random.default_rng(0)
    x, informative = random.normal(size=(rows, columns)), min(columns, 20)
    if classes:
        y = (random.permutation(rows) % classes).astype(np.float64)
        # The signal grows with the columns that hide it, so that no score is near chance or near perfect.
        shift = 0.2 * max(1, columns / rows) ** 0.3
        x[:, :informative] += shift * random.normal(size=(classes, informative))[y.astype(int)]
    else:
        y = x[:, :informative].sum(axis=1) + 3 * random.normal(size=rows)
    if not levels:
        return x, y
    by_outcome = np.argsort(np.argsort(y, stable=True)) * levels // rows
    codes = np.where(random.random(rows) < 0.2, by_outcome, random.integers(levels, size=rows))
    return pd.DataFrame(x).add_prefix("x").assign(text=pd.Categorical([f"L{code}" for code in codes])), y


def survival(rows: int, columns: int) -> tuple[Array, Array]:
    """Normal columns, of which 20 raise the hazard. About a third of the times are censored."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    event = random.exponential(size=rows) / np.exp(x[:, :20] @ np.geomspace(1, 0.1, 20))
    censoring = 3 * random.exponential(size=rows)
    return x, np.where(event < censoring, event, -censoring)


def categories() -> tuple[Any, Array]:
    random = np.random.default_rng(0)
    levels = [f"L{code:02}" for code in range(100)]
    codes = random.integers(len(levels), size=(10, 100_000))
    columns = {f"x{at}": pd.Categorical.from_codes(each, pd.Index(levels)) for at, each in enumerate(codes)}
    return pd.DataFrame(columns), (codes[0] > random.integers(len(levels), size=100_000)).astype(np.float64)


def dates() -> tuple[Any, Array]:
    random = np.random.default_rng(0)
    hours = random.integers(500_000, size=(100_000, 10)).astype("datetime64[h]").astype("datetime64[s]")
    return pd.DataFrame(hours).add_prefix("x"), random.integers(2, size=len(hours)).astype(np.float64)


def rare_class() -> tuple[Array, Array]:
    x, y = gaussian(10_000, 50, 10)
    return x, (y == 0).astype(np.float64)


SPECIAL = {
    "100,000 × 10, text": categories,
    "100,000 × 10, dates": dates,
    "10,000 × 50, a rare class": rare_class,
}


def public(shape: str) -> tuple[Any, Array]:
    if shape.startswith("PBMC"):
        import anndata

        cells = anndata.read_h5ad(PUBLIC[shape])
        return np.asarray(cells.X, float), cells.obs.bulk_labels.cat.codes.to_numpy(float)
    if shape == "CSF proteomics":
        import foldwise

        table, target = foldwise.read(PUBLIC[shape]), "_primary biochemical AD classification"
        table = table.dropna(subset=target)
        proteins = table.filter(regex="^[^_]").dropna(axis=1, thresh=20)
        return np.log2(proteins.to_numpy(float)), table[target].str.endswith("AD").to_numpy(float)
    if shape == "Golub":
        genes = pd.read_csv(PUBLIC[shape], index_col=0)
        y = genes.pop("class") == "AML"
        return genes.to_numpy(float), y.to_numpy(float)
    staff = pd.read_csv(PUBLIC[shape]).drop(columns="date_first_hired")
    salary = staff.pop("current_annual_salary")
    return staff, salary.to_numpy(float)


def store(folder: Path, x: Any, y: Array) -> Data:
    """Saves a table, with ten stratified folds."""
    data = Data(folder)
    folder.mkdir()
    fold = np.empty(len(y))
    fold[np.lexsort([np.random.default_rng(1).random(len(y)), y])] = np.arange(len(y)) % FOLDS
    data.save("y", y)
    data.save("fold", fold)
    if isinstance(x, pd.DataFrame):
        x.to_pickle(folder / "frame.pickle")
    else:
        data.save("x", x)
    return data


def table(scratch: Path, shape: str) -> Data:
    """The table of this shape. It is made when it is first asked for."""
    if (scratch / shape).exists():
        return Data(scratch / shape)
    if shape in PUBLIC:
        return store(scratch / shape, *public(shape))
    if shape in SPECIAL:
        return store(scratch / shape, *SPECIAL[shape]())
    if shape in SURVIVAL:
        return store(scratch / shape, *survival(*SURVIVAL[shape]))
    return store(scratch / shape, *(gaussian(*GAUSSIAN[shape]) if shape in GAUSSIAN else simulate(shape)))
