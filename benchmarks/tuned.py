"""The peers of foldwise's defaults: linear models whose penalty five inner folds choose.

Each scales once in each outer fold and keeps its default tolerance, as a user would run it.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LassoCV, LogisticRegressionCV, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from tables import Array, Data


def penalties(data: Data) -> Array:
    """foldwise's path, in which each scaled column and each level adds 1 to the summed variance."""
    width = data.x.shape[1]
    if isinstance(data.x, pd.DataFrame):
        width += (data.x.select_dtypes(exclude="number").nunique() - 1).sum()
    return np.asarray(10 * width / 10 ** (np.arange(17) / 2))


def encoded(data: Data, model: Any) -> Any:
    """Text becomes sparse indicators. They are scaled too, or the penalty would mean something else."""
    if not isinstance(data.x, pd.DataFrame):
        return make_pipeline(StandardScaler(), model)
    indicators = make_pipeline(OneHotEncoder(handle_unknown="ignore"), StandardScaler(with_mean=False))
    text = (indicators, make_column_selector(dtype_exclude="number"))
    return make_pipeline(make_column_transformer(text, remainder=StandardScaler()), model)


def ridge(data: Data, rows: float, jobs: int = 1) -> Any:
    """For so many training `rows`, of which each inner fold trains on four fifths."""
    alphas = 0.8 * rows * penalties(data)
    if data.has_classes:
        return encoded(data, LogisticRegressionCV(Cs=1 / alphas, scoring="neg_log_loss", n_jobs=jobs))
    search = GridSearchCV(Ridge(), {"alpha": alphas}, scoring="neg_root_mean_squared_error", n_jobs=jobs)
    return encoded(data, search)


def lasso(data: Data) -> Any:
    return encoded(data, LassoCV(eps=1e-4))
