"""The reference figures that no paper prints, worked out on simulated tables with NumPy and scikit-learn.

They are for hastie.py and moscovich_rosset.py to agree with, so foldwise fits and scores nothing here.
"""

import numpy as np
from simulation import arguments, repeat, show
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier


def hastie(random: np.random.Generator) -> dict[str, float]:
    X, y = random.normal(size=(50, 5000)), np.arange(50) % 2
    selected = SelectKBest(k=100).fit_transform(X, y)
    accuracies = cross_val_score(KNeighborsClassifier(1), selected, y, cv=StratifiedKFold(5))
    return {"selected first, by F": 100 * (1 - accuracies.mean())}


def moscovich_rosset(random: np.random.Generator) -> dict[str, float]:
    scales, noise_variance = np.repeat([5.0, 1.0], [5, 95]), 220
    X, beta = random.standard_t(4, size=(40, 100)) * scales, random.normal(size=100)
    y = X @ beta + random.normal(scale=noise_variance**0.5, size=40)

    kept = np.argsort(X.var(axis=0))[-10:]
    estimate = np.zeros(100)
    estimate[kept] = np.linalg.lstsq(X[:20, kept], y[:20], rcond=None)[0]
    return {
        "selected first, held-out rows": np.mean((X[20:] @ estimate - y[20:]) ** 2),
        # The columns are independent, with mean 0 and variance 2 × scale².
        "selected first, new rows": noise_variance + 2 * np.sum((scales * (estimate - beta)) ** 2),
    }


STUDIES = {
    "hastie": (hastie, "Error in %"),
    "moscovich_rosset": (moscovich_rosset, "Mean squared error"),
}

if __name__ == "__main__":
    parser = arguments(__doc__, simulations=200)
    parser.add_argument("--study", choices=STUDIES, required=True)
    given = parser.parse_args()
    simulate, unit = STUDIES[given.study]
    show(repeat(simulate, given.simulations, given.seed), unit)
