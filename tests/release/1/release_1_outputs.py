"""Runs enough commands to meet every key and column of the output, and lists those that it meets."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import tomllib
from release_1_desk import run, words

TWO = "table.csv --target two --features a,b,c --folds 3 --inner-folds 2"
NUMBER = "table.csv --target number --features a,b,c --folds 3 --inner-folds 2"
THREE = "table.csv --target three --features a,b,c --folds 3 --inner-folds 2 --repeats 1"
JOINED = "wide.csv --samples sheet.csv --target two --folds 3 --inner-folds 2 --repeats 1"
MIXED = "table.csv --target two --features a,b,gaps,site,visit --folds 3 --inner-folds 2 --repeats 1"

# Each saves its result under the name on the left.
RUNS = {
    "two": f"{TWO} --repeats 2 --group subject --steps 'zscore|robust, select(k=2)' --permutations 2",
    "knn": f"{TWO} --repeats 2 --group subject --model 'knn(k=3)' --threshold 0.4",
    "svm": f"{TWO} --repeats 1 --model svm",
    "number": f"{NUMBER} --time visit --gap 1 --target-steps log --model 'ridge|linear'",
    "three": THREE,
    "three-svm": f"{THREE} --model svm",
    "joined": JOINED,
    "mixed": MIXED,
    "piped": "- --target two --features a,b,c --splits splits.csv --model 'knn(k=3)'",
    "chunks": f"{NUMBER} --repeats 1 --chunk-rows 8 --model linear",
}
MODELS = {
    "two": f"{MIXED} --steps 'impute, onehot, log1p(on=[a]), zscore|robust'",
    "svm": f"{TWO} --model svm",
    "number": f"{NUMBER} --target-steps 'log, zscore' --steps 'select(k=2), bin(bins=3)'",
    "three": THREE,
    "joined": f"{JOINED} --na none",
    "steps": "table.csv --features a,b,c --steps zscore",
    "book": "book.xlsx --sheet all --target two",
    "odd": "odd.txt --header-row 2 --decimal comma --target année",
    "cells": "cells.h5ad --layer counts --target two",
}


def paths(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """The path and the type of a value, and of everything within it."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
    yield path or ".", names.get(type(value), "null")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from paths(item, f"{path}[]")


class Outputs:
    """`keys` has each kind of JSON's paths and types, and `headers` each table's columns."""

    def __init__(self, binary: Path, desk: Path) -> None:
        self.binary, self.desk = binary, desk
        self.keys: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.headers: dict[str, list[str]] = {}
        self._runs()
        self._models()
        self._audits()

    def _run(self, line: str, status: int = 0) -> str:
        return run(self.binary, self.desk, words(line), status, (self.desk / "table.csv").read_text())

    def _json(self, line: str, status: int = 0) -> None:
        self.keys[line.split()[0]].update(paths(json.loads(self._run(f"{line} --json", status))))

    def _printed(self, line: str) -> None:
        self.headers[line] = self._run(line).splitlines()[0].split(",")

    def _files(self, pattern: str) -> None:
        for file in sorted(self.desk.glob(pattern)):
            name = file.relative_to(self.desk).as_posix()
            if file.suffix == ".json":
                kind = "model" if name.startswith("model") else file.stem
                self.keys[kind].update(paths(json.loads(file.read_text())))
            elif file.suffix == ".toml":
                self.keys["study"].update(paths(tomllib.loads(file.read_text())))
            elif file.suffix in (".csv", ".parquet"):
                self.headers[name] = list((pd.read_csv if file.suffix == ".csv" else pd.read_parquet)(file))
            elif file.is_file():
                self.headers[name] = []

    def _runs(self) -> None:
        for name, options in RUNS.items():
            self._json(f"cv {options} --out run-{name}")
        self._files("run-*/*")
        self._printed("params run-two")
        self._json("compare run-two run-knn")
        self._json(f"prepare {MIXED} --group subject --out prepared")
        self._json(f"prepare {NUMBER} --time visit --gap 1 --out prepared-in-time")
        self._files("prepared/*")
        self._files("prepared/repeat-1/fold-1/*")

    def _models(self) -> None:
        for name, options in MODELS.items():
            self._json(f"fit {options} --out model-{name}.json")
        self._files("model-*.json")
        for name in ("two", "svm", "number", "three"):
            self._printed(f"predict model-{name}.json table.csv")
        for name in ("two", "number", "three"):
            self._json(f"predict model-{name}.json table.csv --target {name} --group subject")
        self._printed("params model-two.json")
        self._printed("transform model-two.json table.csv --shift shift.csv")
        self._printed("transform model-steps.json table.csv --inverse")
        self._files("shift.csv")

    def _audits(self) -> None:
        for table in (
            "table.csv --target two",
            "wide.csv --samples sheet.csv",
            "book.xlsx --sheet all",
            "odd.txt --header-row 2 --decimal comma",
            "cells.h5ad --layer counts",
        ):
            self._json(f"inspect {table}")
        self._json(f"leaks {MIXED} --group subject --steps 'impute, onehot, zscore, select(k=1|2)'")
        self._json(f"leaks {NUMBER} --time visit")
        self._json(f"probe {TWO} --run 'PYTHON honest.py {{in}} {{out}}'")
        self._json(f"probe {TWO} --run 'PYTHON leaky.py {{in}} {{out}}'", status=1)
        self._json("verify run-knn")
        # The run was made with another pipeline than this, so that each fold gives a finding.
        study = self.desk / "run-knn" / "study.toml"
        study.write_text(study.read_text().replace("zscore", "robust"))
        self._json("verify run-knn", status=1)
        self._json("verify run-piped")
