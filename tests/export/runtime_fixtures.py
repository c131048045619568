"""The runtimes that every export is tried on.

PostgreSQL joins in if FOLDWISE_POSTGRES names the folder of its programs. FOLDWISE_DIALECTS names the only
databases to use.

This is a plugin, since a second conftest.py would hide the first. PYTEST_DONT_REWRITE.
"""

import os

import pytest
from runtimes import Database, Onnx, connect

DIALECTS = ["duckdb", "sqlite", *(["postgres"] if "FOLDWISE_POSTGRES" in os.environ else [])]
DIALECTS = os.environ.get("FOLDWISE_DIALECTS", " ".join(DIALECTS)).split()


@pytest.fixture(scope="module")
def databases(request):
    def start(dialect):
        context = connect(dialect)
        database = Database(dialect, context.__enter__())
        request.addfinalizer(lambda: context.__exit__(None, None, None))
        return database

    return [start(dialect) for dialect in DIALECTS]


@pytest.fixture
def everywhere(databases, tmp_path):
    return [Onnx(tmp_path), *databases]
