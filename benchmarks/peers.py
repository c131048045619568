"""Times one workload in one peer: `peers.py WORKLOAD FOLDER PEER`.

It reads and writes as benchmarks/runner does, and prints the same two numbers.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars
from cvmatrix.cvmatrix import CVMatrix
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import set_config
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler

Array = NDArray[np.float64]


class Data:
    """A simulated table, each part of which is loaded when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def x(self) -> Array:
        return np.fromfile(self.folder / "x", "<f8").reshape(len(self.y), -1)

    @cached_property
    def y(self) -> Array:
        return np.fromfile(self.folder / "y", "<f8")

    @cached_property
    def fold(self) -> Array:
        return np.fromfile(self.folder / "fold", "<f8")


def each_fold(learn: Callable[[Array], Array], data: Data) -> Array:
    """What `learn` gives for a copy of each fold's training rows, on two threads."""
    with ThreadPoolExecutor(2) as pool:
        return np.stack(list(pool.map(lambda fold: learn(data.x[data.fold != fold]), np.unique(data.fold))))


def numpy_moments(training: Array) -> Array:
    mean = training.mean(axis=0)
    training -= mean
    return np.stack([mean, np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))], axis=1)


def sklearn_moments(training: Array) -> Array:
    scaler = StandardScaler(copy=False).fit(training)
    return np.stack([scaler.mean_, scaler.scale_], axis=1)


def numpy_quartiles(data: Data) -> Array:
    """NumPy's vectorised sort is fastest along rows, so the table is turned once."""
    columns = np.ascontiguousarray(data.x.T)

    def learn(fold: float) -> Array:
        training = columns.compress(data.fold != fold, axis=1)
        training.sort(axis=1)
        ranks, fractions = np.divmod(np.array([0.25, 0.5, 0.75]) * (training.shape[1] - 1), 1)
        below, above = (training[:, ranks.astype(int) + step] for step in (0, 1))
        lower, median, upper = (below + (above - below) * fractions).T
        return np.stack([median, upper - lower], axis=1)

    with ThreadPoolExecutor(2) as pool:
        return np.stack(list(pool.map(learn, np.unique(data.fold))))


def powers(columns: int, data: Data) -> Array:
    """The powers of the first columns. SciPy's search holds the interpreter, so it gets two processes."""
    x = data.x[:, :columns]
    fits = (delayed(PowerTransformer().fit)(x[data.fold != fold]) for fold in np.unique(data.fold))
    return np.stack([fit.lambdas_ for fit in Parallel(2)(fits)])


def positive_chances(model: Any, splitter: Any, jobs: int, data: Data) -> Array:
    pipeline = make_pipeline(StandardScaler(copy=False), model)
    chances = cross_val_predict(pipeline, data.x, data.y, cv=splitter, method="predict_proba", n_jobs=jobs)
    return np.asarray(chances[:, 1])


def logistic(jobs: int, data: Data) -> Array:
    # The default tolerance, which is much looser than foldwise's.
    return positive_chances(LogisticRegression(C=1), PredefinedSplit(data.fold), jobs, data)


def knn(jobs: int, data: Data) -> Array:
    return positive_chances(KNeighborsClassifier(5, algorithm="brute"), LeaveOneOut(), jobs, data)


def ridge(data: Data) -> Array:
    """cvmatrix subtracts each held-out block from the total, which foldwise rules out."""
    matrices, predictions = CVMatrix(scale_Y=False, ddof=0, copy=False), np.empty(len(data.y))
    matrices.fit(data.x, data.y)
    for fold in np.unique(data.fold):
        rows = np.flatnonzero(data.fold == fold)
        (products, sums), (mean, sd, level, _) = matrices.training_XTX_XTY(rows)
        slopes = (
            np.linalg.solve(products + 0.01 * (len(data.y) - len(rows)) * np.eye(len(products)), sums) / sd.T
        )
        predictions[rows] = (data.x[rows] @ slopes + level - mean @ slopes).ravel()
    return predictions


def nested(jobs: int, data: Data) -> Array:
    x, y = data.x, data.y
    inner_folds = np.fromfile(data.folder / "inner", "<f8").reshape(-1, len(y))

    def predict(inner: Array) -> Array:
        training = ~np.isnan(inner)
        model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
        pipeline = Pipeline([("scale", StandardScaler()), ("select", SelectKBest()), ("model", model)])
        grid = {"select__k": [10, 50, 200], "model__C": [1, 10, 100, 1000]}
        search = GridSearchCV(
            pipeline, grid, scoring="neg_log_loss", cv=PredefinedSplit(inner[training]), refit=False
        )
        # Weights that sum to 1 in each fit make C the reciprocal of foldwise's penalty.
        rows = training.sum()
        search.fit(x[training], y[training], model__sample_weight=np.full(rows, 1.25 / rows))
        pipeline.set_params(**search.best_params_)
        pipeline.fit(x[training], y[training], model__sample_weight=np.full(rows, 1 / rows))
        return np.asarray(np.where(training, 0, pipeline.predict_proba(x)[:, 1]))

    return np.asarray(np.sum(Parallel(jobs)(map(delayed(predict), inner_folds)), axis=0))


def read(data: Data) -> Any:
    return polars.read_csv(data.folder / "table.csv")


def on_one_job_or_two(work: Callable[[int, Data], Array]) -> dict[str, Callable[[Data], Any]]:
    return {"scikit-learn": partial(work, 1), "scikit-learn, 2 jobs": partial(work, 2)}


# scikit-learn takes minutes to find every power of the wide table, so it is timed on this many columns.
POWER_COLUMNS = 200

PEERS: dict[str, dict[str, Callable[[Data], Any]]] = {
    "zscore": {
        "NumPy": partial(each_fold, numpy_moments),
        "scikit-learn": partial(each_fold, sklearn_moments),
    },
    "robust": {"NumPy sort": numpy_quartiles},
    "yeojohnson": {"scikit-learn, 2 jobs": partial(powers, POWER_COLUMNS)},
    "logistic": on_one_job_or_two(logistic),
    "knn": on_one_job_or_two(knn),
    "ridge": {"cvmatrix": ridge},
    "nested": on_one_job_or_two(nested),
    "read": {"polars": read},
}


def peak_bytes() -> float:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * float(line.split()[1]) for line in lines if line.startswith("VmHWM:")), float("nan"))


def main(workload: str, folder: Path, peer: str) -> None:
    set_config(assume_finite=True)
    work = partial(PEERS[workload][peer], Data(folder))
    work()
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start, peak_bytes())
    np.asarray(result, "<f8").tofile(folder / "result")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
