"""What the simulations share: their arguments, their seeds and their table of means."""

import argparse
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import foldwise

Simulation = Callable[[np.random.Generator], dict[str, float]]


def repeat(simulate: Simulation, simulations: int, seed: int = 0) -> pd.DataFrame:
    """One row a simulation. Each has its own generator, so a short run is the start of a long one."""
    with warnings.catch_warnings():
        # The published designs are small on purpose, and would warn of it every time.
        warnings.simplefilter("ignore", foldwise.FoldwiseWarning)
        return pd.DataFrame([simulate(np.random.default_rng([seed, each])) for each in range(simulations)])


def shortcut(report: foldwise.Report, name: str) -> float:
    """The score that one shortcut of `foldwise.leaks` reported."""
    return float(next(each["score"] for each in report.shortcuts if each["name"] == name))


def arguments(description: str | None, simulations: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("simulations", type=int, nargs="?", default=simulations, help="default %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def show(results: pd.DataFrame, unit: str) -> None:
    print(f"{unit}, over {len(results):,} simulated tables")
    table = pd.DataFrame({"mean": results.mean(), "standard error": results.sem(), "sd": results.std()})
    print(table.to_string(float_format="{:.2f}".format))
