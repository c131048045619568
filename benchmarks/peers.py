"""Each workload in its peers. One may return a function that gives its result, which is not timed."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars
import tuned
from cvmatrix.cvmatrix import CVMatrix
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from sklearn import set_config
from sklearn.cluster import KMeans
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OrdinalEncoder, PowerTransformer, StandardScaler, TargetEncoder
from sklearn.svm import SVC
from tables import Array, Data

set_config(assume_finite=True)

# scikit-learn takes minutes over all the powers and permutations, so it is timed on a share of them.
POWER_SHARES = {"wide": 1 / 200, "tall": 1 / 10}
PERMUTATIONS = 10


def start_workers() -> None:
    """Has both workers import this module, so that no timing includes that."""
    Parallel(2)(delayed(rest)() for _ in range(4))


def rest() -> None:
    time.sleep(0.2)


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


def powers(data: Data) -> Array:
    """The powers of the first columns. SciPy's search holds the interpreter, so it gets two processes."""
    x = data.x[:, : round(data.x.shape[1] * POWER_SHARES[data.folder.name])]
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


def searched(x: Array, y: Array, training: Any, inner: Any) -> Array:
    """One outer fold's probabilities, with 0 in its training rows."""
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
    pipeline = Pipeline([("scale", StandardScaler()), ("select", SelectKBest()), ("model", model)])
    grid = {"select__k": [10, 50, 200], "model__C": [1, 10, 100, 1000]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=inner, refit=False)
    # Weights that sum to 1 in each fit make C the reciprocal of foldwise's penalty.
    rows = training.sum()
    search.fit(x[training], y[training], model__sample_weight=np.full(rows, 1.25 / rows))
    pipeline.set_params(**search.best_params_)
    pipeline.fit(x[training], y[training], model__sample_weight=np.full(rows, 1 / rows))
    return np.asarray(np.where(training, 0, pipeline.predict_proba(x)[:, 1]))


def nested(jobs: int, data: Data) -> Array:
    folds = [(~np.isnan(inner), inner) for inner in data.load("inner").reshape(-1, len(data.y))]
    fits = (delayed(searched)(data.x, data.y, rows, PredefinedSplit(inner[rows])) for rows, inner in folds)
    return np.asarray(np.sum(Parallel(jobs)(fits), axis=0))


def permutations(data: Data) -> Callable[[], Array]:
    """Its shuffles are not foldwise's, so the two are compared on the real outcomes."""
    random, rows = np.random.default_rng(0), np.arange(len(data.y))
    Parallel(2)(
        delayed(searched)(data.x, y, np.isin(rows, training), 5)
        for y in (random.permutation(data.y) for _ in range(PERMUTATIONS))
        for training, _ in StratifiedKFold(5, shuffle=True, random_state=0).split(rows, y)
    )
    return partial(nested, 2, data)


def auc(estimators: list[Any], jobs: int, data: Data) -> Array:
    pipeline, folds = make_pipeline(*estimators), PredefinedSplit(data.fold % 5)
    return np.array(
        [cross_val_score(pipeline, data.x, data.y, cv=folds, scoring="roc_auc", n_jobs=jobs).mean()]
    )


def main_score(pipeline: Callable[[Data], Any], jobs: int, data: Data) -> Array:
    scoring = "roc_auc_ovr" if data.has_classes else "r2"
    folds = PredefinedSplit(data.fold % 5)
    return np.array(
        [cross_val_score(pipeline(data), data.x, data.y, cv=folds, scoring=scoring, n_jobs=jobs).mean()]
    )


def default_model(data: Data) -> Any:
    return tuned.ridge(data, 0.8 * len(data.y))


def lightgbm(threads: int, _: Data) -> Any:
    return LGBMClassifier(n_jobs=threads, verbose=-1)


class Components(PLSRegression):  # type: ignore[misc]
    """In a pipeline, PLS must give the features' scores alone."""

    def fit_transform(self, x: Array, y: Array) -> Any:
        return self.fit(x, y).transform(x)


def filled(x: Array, training: Any) -> Any:
    return KNNImputer().fit(x[training]).transform(x)[training, 0]


def knn_impute(jobs: int, data: Data) -> Any:
    return Parallel(jobs)(delayed(filled)(data.x, data.fold != fold) for fold in np.unique(data.fold))[0]


def digests(digest: Callable[[Any, Array, Any], tuple[float, float]], jobs: int, data: Data) -> Array:
    """As in `ours.py`. `digest` takes a fold's training rows, their target and its held-out rows."""

    def of_fold(training: Any) -> tuple[float, float]:
        return digest(data.x[training], data.y[training], data.x[~training])

    return np.array(Parallel(jobs)(delayed(of_fold)(data.fold != fold) for fold in np.unique(data.fold)))


def transformed(transformer: Any, x: Any, y: Array, held_out: Any) -> tuple[float, float]:
    return len(transformer.fit_transform(x, y)), transformer.transform(held_out).mean()


def resampled(sampler: Any, x: Any, y: Array, _: Any) -> tuple[float, float]:
    training = sampler.fit_resample(x, y)[0]
    return len(training), training[::10].std()


def date_parts(data: Data) -> Array:
    """Nothing is learned, so the parts are worked out once, and then copied for each fold."""
    parts = []
    for _, column in data.x.items():
        days = (column - pd.Timestamp(0)).dt.days
        parts += [column.dt.year, column.dt.month, column.dt.weekday, column.dt.hour, days]
    table = np.column_stack(parts)
    return np.array(
        [(len(table[data.fold != f]), table[data.fold == f].mean()) for f in np.unique(data.fold)]
    )


def read(data: Data) -> Any:
    return polars.read_csv(data.csv())


def on_one_job_or_two(
    work: Callable[[int, Data], Array], tool: str = "scikit-learn"
) -> dict[str, Callable[[Data], Any]]:
    return {tool: partial(work, 1), f"{tool}, 2 jobs": partial(work, 2)}


def scored(*estimators: Any) -> dict[str, Callable[[Data], Any]]:
    return on_one_job_or_two(partial(auc, list(estimators)))


SCALER = StandardScaler(copy=False)

PEERS: dict[str, dict[str, Callable[[Data], Any]]] = {
    "zscore": {
        "NumPy": partial(each_fold, numpy_moments),
        "scikit-learn": partial(each_fold, sklearn_moments),
    },
    "robust": {"NumPy sort": numpy_quartiles},
    "yeojohnson": {"scikit-learn, 2 jobs": powers},
    "logistic": on_one_job_or_two(logistic),
    "knn": on_one_job_or_two(knn),
    "ridge": {"cvmatrix": ridge},
    "nested": on_one_job_or_two(nested),
    "read": {"polars": read},
    "permutations": {"scikit-learn, 2 jobs": permutations},
    "defaults": on_one_job_or_two(partial(main_score, default_model)),
    "tall lasso": on_one_job_or_two(partial(main_score, tuned.lasso)),
    "tall boost": {
        "LightGBM": partial(main_score, partial(lightgbm, 2), 1),
        "LightGBM, 2 jobs": partial(main_score, partial(lightgbm, 1), 2),
    },
    "pls": scored(SCALER, Components(5, scale=False), LogisticRegression(C=100 / 160)),
    "knn impute": on_one_job_or_two(knn_impute),
    "targetencode": on_one_job_or_two(partial(digests, partial(transformed, TargetEncoder()))),
    "ordinal": on_one_job_or_two(partial(digests, partial(transformed, OrdinalEncoder()))),
    "dates": {"pandas": date_parts},
    "smote": on_one_job_or_two(partial(digests, partial(resampled, SMOTE())), "imbalanced-learn"),
    "undersample": on_one_job_or_two(
        partial(digests, partial(resampled, RandomUnderSampler())), "imbalanced-learn"
    ),
    "svm": scored(SCALER, SVC(cache_size=1000)),
    "mlp": scored(
        SCALER, MLPClassifier((64,), learning_rate_init=0.003, early_stopping=True, random_state=0)
    ),
    "forest": scored(RandomForestClassifier(100, random_state=0)),
    "boost": scored(HistGradientBoostingClassifier(early_stopping=False)),
    "pca": scored(SCALER, PCA(10, random_state=0), LogisticRegression()),
    "kmeans": scored(
        SCALER, KMeans(20, random_state=0), LogisticRegression(C=np.inf, solver="newton-cholesky")
    ),
}
