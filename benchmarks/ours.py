"""Each workload in foldwise. A workload returns a function that gives its result, which is not timed."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from tables import Array, Data

import foldwise

Later = Callable[[], Any]

# As the peers scale.
ZSCORE = "zscore(ddof=0)"
NESTED = {"steps": f"{ZSCORE}, select(k=10|50|200)", "model": "logistic(penalty=1|0.1|0.01|0.001)"}
PERMUTATIONS = 1_000


def parameters(steps: str, names: list[str], data: Data) -> Later:
    folds = foldwise.prepare(data.x, steps=steps, folds=data.fold, checks=False)
    return lambda: folds.parameters.value[folds.parameters.parameter.isin(names)]


def cv(data: Data, **options: Any) -> foldwise.Run:
    usual: dict[str, Any] = {"steps": ZSCORE, "folds": data.fold, "task": "classification", "checks": False}
    return foldwise.cv(data.x, data.y, **usual | options)


def held_out(run: foldwise.Run) -> Array:
    """Each row's prediction, or its probability of the positive class."""
    return np.asarray(run.predictions.sort_values("id").iloc[:, -1])


def predictions(data: Data, **options: Any) -> Later:
    return partial(held_out, cv(data, **options))


def nested(data: Data, **options: Any) -> Later:
    run = cv(data, **{**NESTED, "folds": data.fold % 5, **options})

    def result() -> Array:
        """It saves each fold's inner folds, for the peer to use too."""
        with tempfile.TemporaryDirectory() as scratch:
            run.save(Path(scratch) / "run")
            inner = pd.read_csv(Path(scratch) / "run" / "inner-folds.csv")
        data.save("inner", inner.pivot(index="fold", columns="id", values="inner"))
        return held_out(run)

    return result


def lasso(data: Data) -> Later:
    pipeline = foldwise.Pipeline(ZSCORE, "lasso", task="classification", inner_folds=10, checks=False)
    pipeline.fit(data.x, data.y)

    def result() -> Any:
        """It saves the penalty that was chosen, at which the peer's fit is compared."""
        data.save("penalty", pipeline.parameters_.query("parameter == 'penalty'").value)
        return pipeline.predict_proba(data.x)[:, 1]

    return result


def auc(steps: str, model: str, data: Data) -> Later:
    run = cv(data, steps=steps, model=model, folds=data.fold % 5)
    return lambda: [run.summary["scores"]["auc"]["mean"]]


def task(data: Data) -> Literal["classification", "regression"]:
    return "classification" if data.has_classes else "regression"


def main_score(data: Data, **options: Any) -> Later:
    """With every other default, and so with the checks."""
    run = foldwise.cv(data.x, data.y, folds=data.fold % 5, task=task(data), **options)
    return lambda: [run.summary["scores"]["auc" if data.has_classes else "r2"]["mean"]]


def cox_lasso(data: Data) -> Later:
    pipeline = foldwise.Pipeline(ZSCORE, "lasso(ties=breslow)", inner_folds=10, checks=False)
    pipeline.fit(data.x, np.abs(data.y), event=data.y > 0)

    def result() -> Any:
        """As in `lasso`."""
        data.save("penalty", pipeline.parameters_.query("parameter == 'penalty'").value)
        return pipeline.predict(data.x)

    return result


def c_index(steps: str, model: str, data: Data) -> Later:
    options: dict[str, Any] = {"event": data.y > 0, "folds": data.fold % 5, "checks": False}
    run = foldwise.cv(data.x, np.abs(data.y), steps=steps, model=model, **options)
    return lambda: [run.summary["scores"]["c_index"]["mean"]]


def prepared(steps: str, data: Data, **more: Any) -> Later:
    """Every fold's steps and its two tables. The result is the first column of the first training table."""
    table = pd.DataFrame(data.x, copy=False).assign(**more) if more else data.x
    folds = foldwise.prepare(table, data.y, steps=steps, folds=data.fold, checks=False)
    columns = [np.asarray(fold.training)[:, 0].copy() for fold in folds]
    return lambda: columns[0]


def digests(steps: str, data: Data) -> Later:
    """Makes every fold's tables. Its result is each fold's number of training rows and mean held-out cell."""
    folds = foldwise.prepare(data.x, data.y, steps=steps, folds=data.fold, checks=False)
    result = [(len(fold.training), np.asarray(fold.held_out).mean()) for fold in folds]
    return lambda: result


def resampled(steps: str, data: Data) -> Later:
    """Its result is each fold's number of training rows, and the spread of some, which `smote` shrinks."""
    folds = foldwise.prepare(data.x, data.y, steps=steps, folds=data.fold, checks=False)
    result = [(len(fold.training), fold.training[::10].std()) for fold in folds]
    return lambda: result


def combat(data: Data) -> Later:
    return prepared("combat(by=batch)", data, batch=np.arange(len(data.y)) // 50)


OURS: dict[str, Callable[[Data], Later]] = {
    "zscore": partial(parameters, ZSCORE, ["mean", "sd"]),
    "robust": partial(parameters, "robust", ["median", "iqr"]),
    "yeojohnson": partial(parameters, "yeojohnson(ddof=0)", ["lambda"]),
    "logistic": partial(predictions, model="logistic(penalty=1/180)"),
    "knn": partial(predictions, model="knn(k=5)", folds="loo"),
    "ridge": partial(predictions, model="ridge(penalty=0.01)", task="regression"),
    "nested": nested,
    "lasso": lasso,
    "cox lasso": cox_lasso,
    "cox": partial(c_index, ZSCORE, "cox(penalty=0)"),
    "tuned cox": partial(c_index, ZSCORE, "cox"),
    "survival forest": partial(c_index, "none", "forest(trees=100)"),
    "permutations": partial(nested, folds=5, repeats=1, permutations=PERMUTATIONS),
    "defaults": main_score,
    "tall lasso": partial(main_score, model="lasso"),
    "tall boost": partial(main_score, steps="none", model="boost"),
    "combat": combat,
    "pls": partial(auc, f"{ZSCORE}, pls(k=5)", "logistic(penalty=0.01)"),
    "knn impute": partial(prepared, "impute(strategy=knn)"),
    "targetencode": partial(digests, "targetencode"),
    "ordinal": partial(digests, "ordinal"),
    "dates": partial(digests, "dates"),
    "smote": partial(resampled, "smote"),
    "undersample": partial(resampled, "undersample"),
    "spline": partial(digests, "spline"),
    "select by lasso": partial(digests, "select(k=20, by=lasso)"),
    "robust boxcox": partial(parameters, "boxcox(robust=true)", ["lambda"]),
    "robust yeojohnson": partial(parameters, "yeojohnson(robust=true)", ["lambda"]),
    "svm": partial(auc, ZSCORE, "svm(kernel=rbf, c=1)"),
    "mlp": partial(auc, ZSCORE, "mlp"),
    "forest": partial(auc, "none", "forest(trees=100)"),
    "boost": partial(auc, "none", "boost"),
    "pca": partial(auc, f"{ZSCORE}, pca(k=10)", "logistic(penalty=0.01)"),
    "kmeans": partial(auc, f"{ZSCORE}, kmeans(k=20)", "logistic(penalty=0)"),
}
