"""A simulated table, with a number and a class to predict."""

import numpy as np
import pandas as pd
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RANDOM.integers(20, 80, 120),
        "dose": RANDOM.normal(size=120).astype(np.float32),
        "site": pd.Categorical(RANDOM.choice(["north", "south", "NA"], 120)),
        "plan": RANDOM.choice(["a", "b", "c"], 120),
    }
)
NUMBERS = X[["age", "dose"]].astype(float)
AMOUNT = (X.dose + (X.site == "north") + RANDOM.normal(size=120)).to_numpy(float)
STATUS = np.where(AMOUNT > 0.8, "sick", "well")
FOLDS = np.arange(120) % 4
SPLITS = selection.PredefinedSplit(FOLDS)
GROUPS = np.arange(120) // 4


def encoder():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )


def in_order(run):
    return run.predictions.sort_values("id")


def searching(cv, model=None):
    return selection.GridSearchCV(
        Ridge() if model is None else model, {"fit_intercept": [True, False]}, cv=cv
    )


class Codes(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return X.iloc[:, 0].cat.codes.to_numpy(float)
