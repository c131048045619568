"""Writes the tables in examples/. Run it with the Python in .venv, which scripts/test makes."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (EXAMPLES / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def breast_cancer() -> None:
    data = load_breast_cancer()
    rows = (
        [f"s{row + 1:03}", data.target_names[label], *(f"{value:g}" for value in values)]
        for row, (label, values) in enumerate(zip(data.target, data.data, strict=True))
    )
    write("breast_cancer.csv", ["id", "diagnosis", *data.feature_names], rows)


def simulated_cohort(subjects: int = 48, visits: int = 2, genes: int = 300, batches: int = 4) -> None:
    """Counts in which a subject's own signature is far stronger than the disease's."""
    random = np.random.default_rng(0)
    level = random.normal(5, 1.2, genes)
    disease = np.where(np.arange(genes) < 20, random.choice([-0.4, 0.4], genes), 0)
    batch_effect = random.normal(0, 0.15, (batches, genes))
    rows = []
    for subject in range(subjects):
        is_case, batch = subject % 2, subject // 2 % batches
        mean = level + is_case * disease + batch_effect[batch] + random.normal(0, 0.5, genes)
        name, status = f"P{subject + 1:02}", "disease" if is_case else "control"
        for visit in range(visits):
            counts = random.poisson(np.exp(mean + random.normal(0, 0.2, genes)))
            rows.append([f"{name}_v{visit + 1}", name, f"B{batch + 1}", status, *counts])
    header = ["id", "subject", "batch", "status", *(f"gene{gene + 1:03}" for gene in range(genes))]
    write("simulated_cohort.csv", header, rows)


def simulated_survival(patients: int = 240, genes: int = 40) -> None:
    """Proportional hazards, in which age, stage and five genes matter. Follow-up is 2 to 10 years."""
    random = np.random.default_rng(0)
    age = random.normal(62, 10, patients).round().astype(int)
    stage = random.choice(3, patients, p=[0.4, 0.4, 0.2])
    expression = random.normal(size=(patients, genes))
    risk = 0.03 * (age - 62) + 0.45 * stage + expression[:, :5] @ [0.5, -0.45, 0.4, 0.35, -0.3]
    death = 11 * (random.exponential(size=patients) / np.exp(risk)) ** (1 / 1.3)
    last_seen = random.uniform(2, 10, patients)
    years = np.ceil(100 * np.minimum(death, last_seen)) / 100
    rows = (
        [f"P{row + 1:03}", years[row], int(death[row] <= last_seen[row]), age[row], "I" * (stage[row] + 1)]
        + [f"{8 + value:.2f}" for value in expression[row]]
        for row in range(patients)
    )
    header = ["id", "years", "died", "age", "stage", *(f"gene{gene + 1:02}" for gene in range(genes))]
    write("simulated_survival.csv", header, rows)


if __name__ == "__main__":
    breast_cancer()
    simulated_cohort()
    simulated_survival()
