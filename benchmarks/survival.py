"""Prints how the survival scores behave on simulated cohorts, for docs/reference/simulations.md."""

import warnings
from typing import Any

import numpy as np
from tables import Array

import foldwise

COHORTS = 200
ROWS, GENES = 100, 500
PERMUTATIONS = 39
STUDY: dict[str, Any] = {"steps": "zscore, select(k=5|20)", "model": "ridge", "checks": False}


def simulate(seed: int, rows: int, effect: float) -> tuple[Array, Any]:
    """The first five genes each have this log hazard ratio. About 40% of the times are censored."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, GENES))
    event = random.exponential(size=rows) / np.exp(effect * x[:, :5].sum(axis=1))
    censoring = 1.5 * random.exponential(size=rows)
    return x, np.array([*zip(event < censoring, np.minimum(event, censoring), strict=True)], dtype="?, f8")


def on_noise(seed: int) -> list[float]:
    summary = foldwise.cv(*simulate(seed, ROWS, 0), repeats=1, permutations=PERMUTATIONS, **STUDY).summary
    rejects = [summary[test]["p"] <= 0.05 for test in ("permutation", "risk_groups")]
    return [summary["scores"]["c_index"]["mean"], *rejects]


def with_signal(seed: int, new: tuple[Array, Any]) -> list[float]:
    """The truth is the final model's C-index on many new rows."""
    run = foldwise.cv(*simulate(seed, ROWS, 0.6), **STUDY)
    score, truth = run.summary["scores"]["c_index"], run.fit().score(*new)
    return [score["mean"], truth, score["low"] <= truth <= score["high"]]


def main() -> None:
    warnings.simplefilter("ignore")
    mean, rejected, by_groups = np.mean([on_noise(seed) for seed in range(COHORTS)], axis=0)
    print(
        f"Noise: mean C {mean:.3f}; p <= 0.05 in {rejected:.1%}, and for the risk groups in {by_groups:.1%}"
    )
    new = simulate(COHORTS, 5_000, 0.6)
    mean, truth, covered = np.mean([with_signal(seed, new) for seed in range(COHORTS)], axis=0)
    print(f"Signal: mean C {mean:.3f}, against {truth:.3f} on new rows; the interval covers {covered:.1%}")


if __name__ == "__main__":
    main()
