"""Runs the command and R. scripts/test builds the binary and the R package first."""

import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "foldwise"
R_LIBRARY = BINARY.parents[1] / "r" / "foldwise.Rcheck"


def foldwise(*arguments):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rscript(code, folder):
    if not (R_LIBRARY / "foldwise").exists():
        pytest.skip("the R package is not installed")
    environment = {**os.environ, "R_LIBS": str(R_LIBRARY), "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        ["Rscript", "-"], input=code, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass
class Run:
    folder: Path
    summary: dict

    def table(self, name):
        return pd.read_csv(self.folder / name)

    def parameters(self):
        return pd.read_csv(io.StringIO(foldwise("params", self.folder)), float_precision="round_trip")


@pytest.fixture
def cv(tmp_path):
    """Cross-validates a DataFrame against a Series. Ids are row positions."""

    def run(features, target, *options):
        table, folder = tmp_path / "table.csv", tmp_path / "run"
        features.assign(target=target).to_csv(table, index_label="id")
        printed = foldwise("cv", table, "--target", "target", "--out", folder, "--force", "--json", *options)
        return Run(folder, json.loads(printed))

    return run


@pytest.fixture
def public():
    """The path of a public data file. They are not part of the project, so the test skips without it."""

    def path(name):
        file = Path(os.environ.get("FOLDWISE_DATA", ROOT.parent / "shared" / "data")) / name
        if not file.exists():
            pytest.skip(f"there is no public data at {file}")
        return file

    return path


@dataclass
class Fitted:
    path: Path

    @property
    def parameters(self):
        return pd.read_csv(io.StringIO(foldwise("params", self.path)), float_precision="round_trip")

    def values(self, name):
        return self.parameters[lambda table: table.parameter == name].value.to_numpy()

    def transform(self, table, *options):
        table.to_csv(self.path.with_name("new.csv"), index_label="id")
        printed = foldwise("transform", self.path, self.path.with_name("new.csv"), *options)
        return pd.read_csv(io.StringIO(printed), index_col="id", float_precision="round_trip")


@pytest.fixture
def fit(tmp_path):
    """Fits steps alone on a DataFrame."""

    def run(features, steps, target=None):
        table, path = tmp_path / "training.csv", tmp_path / "steps.json"
        (features if target is None else features.assign(target=target)).to_csv(table, index_label="id")
        roles = [] if target is None else ["--target", "target"]
        foldwise("fit", table, "--steps", steps, "--model", "none", "--out", path, "--force", *roles)
        return Fitted(path)

    return run
