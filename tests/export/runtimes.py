"""Runs an exported pipeline somewhere else. Each runtime gives a DataFrame named as `predict`'s CSV is."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import psycopg

ROW = "row number"


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def run_onnx(path, features):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    about = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    inputs = {}
    if "features" in about:
        inputs["features"] = features[about["features"]].to_numpy(dtype=np.float64)
    if "text" in about:
        inputs["text"] = features[about["text"]].astype("string").fillna("").to_numpy(dtype=object)
    results = session.run(None, inputs)
    columns = {}
    for output, values in zip(session.get_outputs(), results, strict=True):
        if values.ndim == 1:
            columns[output.name] = np.where(values == "", None, values) if values.dtype == object else values
        else:
            prefix = {"probabilities": "p_", "decision": "decision_", "transformed": ""}[output.name]
            names = about.get("classes") or about["transformed"]
            columns |= {prefix + name: column for name, column in zip(names, values.T, strict=True)}
    return pd.DataFrame(columns)


class Onnx:
    def __init__(self, folder):
        self.path = folder / "model.onnx"

    def run(self, pipeline, features):
        pipeline.to_onnx(self.path, force=True)
        return run_onnx(self.path, features)


class Database:
    """Columns get the types that a loader would give them, so whole numbers are integers."""

    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def load(self, features, table="data"):
        features = features.assign(**{ROW: range(len(features))})
        kinds = {"f": "DOUBLE PRECISION", "i": "BIGINT"}
        columns = [f"{quote(name)} {kinds.get(kind.kind, 'TEXT')}" for name, kind in features.dtypes.items()]
        self.connection.execute(f"DROP TABLE IF EXISTS {quote(table)}")
        self.connection.execute(f"CREATE TABLE {quote(table)} ({', '.join(columns)})")
        if self.dialect == "duckdb":
            self.connection.from_df(features).create_view("staged")
            self.connection.execute(f"INSERT INTO {quote(table)} SELECT * FROM staged")
            return
        rows = features.astype(object).where(features.notna(), None).to_numpy().tolist()
        if self.dialect == "sqlite":
            self.connection.executemany(
                f"INSERT INTO {quote(table)} VALUES ({','.join('?' * len(columns))})", rows
            )
            return
        with self.connection.cursor().copy(f"COPY {quote(table)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def fetch(self, query):
        cursor = self.connection.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])

    def run(self, pipeline, features, table="data"):
        self.load(features, table)
        results = self.fetch(pipeline.to_sql(self.dialect, table, keep=ROW))
        return results.sort_values(ROW, ignore_index=True).drop(columns=ROW)


@contextmanager
def postgres(programs):
    """A server of its own, in a temporary folder, that listens only on a socket there."""
    # PostgreSQL will not run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def call(program, *arguments):
            subprocess.run(
                [Path(programs) / program, "-D", "data", *arguments], cwd=folder, user=user, check=True
            )

        if user:
            shutil.chown(folder, user)
        call("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "start", "--log=log", f"--options=-c listen_addresses='' -k {folder} -c fsync=off")
        try:
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as connection:
                yield connection
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


def connect(dialect):
    if dialect == "postgres":
        return postgres(os.environ["FOLDWISE_POSTGRES"])
    return closing(
        sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect(config={"threads": 1})
    )
