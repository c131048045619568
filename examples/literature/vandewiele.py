"""Over-sampling before cross-validation, on simulated noise whose true AUC is 0.5.

Vandewiele and others 2021, Artificial Intelligence in Medicine 111:101987.
"""

from typing import Any

import numpy as np
from simulation import arguments, repeat, shortcut, show

import foldwise

DESIGN: dict[str, Any] = {"model": "forest(trees=100)", "folds": 4, "checks": False}


def simulate(random: np.random.Generator) -> dict[str, float]:
    X, y = random.random((10_000, 5)), np.arange(10_000) % 10 == 0
    report = foldwise.leaks(X, y, steps="smote", **DESIGN)
    return {
        "SMOTE before the split": 100 * shortcut(report, "cohort:smote"),
        "SMOTE in each fold": 100 * report.honest,
        "no SMOTE": 100 * foldwise.cv(X, y, steps="none", **DESIGN).summary["scores"]["auc"]["pooled"],
    }


if __name__ == "__main__":
    given = arguments(__doc__, simulations=10).parse_args()
    show(repeat(simulate, given.simulations, given.seed), "AUC in %")
