"""Times one workload in one peer: `peers.py WORKLOAD FOLDER PEER`.

It reads and writes as benchmarks/runner does, and prints the same two numbers.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn import set_config
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Array = NDArray[np.float64]


def numpy_moments(training: Array) -> Array:
    mean = training.mean(axis=0)
    training -= mean
    return np.stack([mean, np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))], axis=1)


def sklearn_moments(training: Array) -> Array:
    scaler = StandardScaler(copy=False).fit(training)
    return np.stack([scaler.mean_, scaler.scale_], axis=1)


def zscore(moments: Callable[[Array], Array], x: Array, _: Array, fold: Array) -> Array:
    with ThreadPoolExecutor(2) as pool:
        return np.stack(list(pool.map(lambda held_out: moments(x[fold != held_out]), np.unique(fold))))


def logistic(jobs: int, x: Array, y: Array, fold: Array) -> Array:
    # The default tolerance, which is much looser than foldwise's.
    pipeline = make_pipeline(StandardScaler(copy=False), LogisticRegression(C=1))
    return np.asarray(
        cross_val_predict(pipeline, x, y, cv=PredefinedSplit(fold), method="predict_proba", n_jobs=jobs)[:, 1]
    )


def knn(jobs: int, x: Array, y: Array, _: Array) -> Array:
    pipeline = make_pipeline(StandardScaler(copy=False), KNeighborsClassifier(5, algorithm="brute"))
    return np.asarray(
        cross_val_predict(pipeline, x, y, cv=LeaveOneOut(), method="predict_proba", n_jobs=jobs)[:, 1]
    )


PEERS: dict[str, dict[str, Callable[[Array, Array, Array], Array]]] = {
    "zscore": {"NumPy": partial(zscore, numpy_moments), "scikit-learn": partial(zscore, sklearn_moments)},
    "logistic": {"scikit-learn": partial(logistic, 1), "scikit-learn, 2 jobs": partial(logistic, 2)},
    "knn": {"scikit-learn": partial(knn, 1), "scikit-learn, 2 jobs": partial(knn, 2)},
}


def peak_bytes() -> float:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * float(line.split()[1]) for line in lines if line.startswith("VmHWM:")), float("nan"))


def main(workload: str, folder: Path, peer: str) -> None:
    set_config(assume_finite=True)
    x, y, fold = (np.fromfile(folder / name, "<f8") for name in ("x", "y", "fold"))
    work = partial(PEERS[workload][peer], x.reshape(len(y), -1), y, fold)
    work()
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start, peak_bytes())
    result.astype("<f8").tofile(folder / "result")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
