"""Times scikit-learn pipelines on public tables, under foldwise and under `cross_val_predict`."""

import os
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import skrub
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import foldwise

DATA = Path(os.environ.get("FOLDWISE_DATA", "data"))
FOLDS = KFold(5, shuffle=True, random_state=0)
ROUNDS = 3


def table(folder: str, target: str, drop: tuple[str, ...] = ()) -> tuple[pd.DataFrame, pd.Series]:
    frame = pd.read_csv(next((DATA / folder).glob("*.csv*")), na_values=" ").drop(columns=list(drop))
    return frame.drop(columns=target), frame[target]


def encoder() -> Any:
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_exclude="number"),
        ),
    )


def seeded_skrub() -> Any:
    pipeline = skrub.tabular_pipeline("regressor")
    return pipeline.set_params(**{name: 0 for name in pipeline.get_params() if name.endswith("random_state")})


def race(*calls: Callable[[], Any]) -> tuple[list[Any], list[float]]:
    """Each call's result from a warm-up, and its median time."""
    results = [call() for call in calls]

    def seconds(call: Callable[[], Any]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return results, [
        median(times) for times in zip(*([*map(seconds, calls)] for _ in range(ROUNDS)), strict=True)
    ]


def as_it_is(title: str, model: Any, X: pd.DataFrame, y: pd.Series) -> None:
    method = "predict_proba" if is_classifier(model) else "predict"
    (run, expected), (ours, theirs) = race(
        partial(foldwise.cv, X, y, steps="none", model=model, folds=FOLDS, n_jobs=2),
        partial(cross_val_predict, model, X, y, cv=FOLDS, n_jobs=2, method=method),
    )
    predicted = run.predictions.sort_values("id").iloc[:, -1]
    np.testing.assert_allclose(predicted, expected.reshape(len(y), -1)[:, -1], rtol=1e-6)
    print(f"| {title} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


def with_our_steps(title: str, X: pd.DataFrame, y: pd.Series, **design: Any) -> None:
    steps = foldwise.inspect(X, y, model="boost", **design).steps
    folds = [
        (fold.training_rows, fold.held_out_rows) for fold in foldwise.prepare(X, y, steps="none", **design)
    ]
    (run, scores), (ours, theirs) = race(
        partial(foldwise.cv, X, y, steps=steps, model="boost", **design),
        partial(cross_val_score, seeded_skrub(), X, y, cv=folds, n_jobs=2),
    )
    print(f"| {title} | {run.scores.r2.mean():.3f} in {ours:.2f} s | {scores.mean():.3f} in {theirs:.2f} s |")


def main() -> None:
    warnings.simplefilter("ignore")
    salaries = table("salaries", "current_annual_salary")
    print("| Pipeline | foldwise | `cross_val_predict` | Ratio |\n|---|---|---|---|")
    logistic = make_pipeline(encoder(), LogisticRegression(max_iter=1000))
    as_it_is("Telco: `ColumnTransformer`, logistic", logistic, *table("telco", "Churn", ("customerID",)))
    as_it_is("Salaries: skrub's `tabular_pipeline`", seeded_skrub(), *salaries)
    forest = make_pipeline(encoder(), SMOTE(random_state=0), RandomForestClassifier(random_state=0))
    as_it_is("Lending Club: SMOTE, random forest", forest, *table("lending_club", "Class", ("rownames",)))
    print("\n| Table | R² of foldwise | R² of skrub |\n|---|---|---|")
    with_our_steps("Salaries", *salaries, repeats=1)
    with_our_steps("Bike", *table("bike", "cnt", ("casual", "registered", "instant")), time="date")


if __name__ == "__main__":
    main()
