"""The two files that `foldwise probe --target COL --run 'python SCRIPT {in} {out}'` exchanges."""

import sys

import pandas as pd
from numpy.typing import ArrayLike


def read() -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The numeric features, the target, and whether each row is a training row."""
    table = pd.read_csv(sys.argv[1], index_col="id")
    return table.iloc[:, 2:].select_dtypes("number"), table.iloc[:, 1], table["split"] == "train"


def write(values: ArrayLike, ids: pd.Index) -> None:
    pd.DataFrame(values, index=ids).add_prefix("x").to_csv(sys.argv[2], index_label="id")
