"""Runs the command beside scikit-learn. scripts/test builds the binary first."""

import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "foldwise"


def foldwise(*arguments):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass
class Run:
    folder: Path
    summary: dict

    def table(self, name):
        return pd.read_csv(self.folder / name)

    def parameters(self):
        return pd.read_csv(io.StringIO(foldwise("params", self.folder)))


@pytest.fixture
def cv(tmp_path):
    """Cross-validates a DataFrame against a Series. Ids are row positions."""

    def run(features, target, *options):
        table, folder = tmp_path / "table.csv", tmp_path / "run"
        features.assign(target=target).to_csv(table, index_label="id")
        printed = foldwise("cv", table, "--target", "target", "--out", folder, "--force", "--json", *options)
        return Run(folder, json.loads(printed))

    return run
