"""A cluster of two worker processes on loopback, against a local run."""

import os
import signal
import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

import foldwise

# One worker of pytest runs them all, so that there is one cluster.
pytestmark = [pytest.mark.filterwarnings("ignore::foldwise.FoldwiseWarning"), pytest.mark.xdist_group("dask")]


@pytest.fixture(scope="module")
def client():
    scheduler = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=scheduler
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def simulated(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(rows, 6)), columns=list("abcdef"))
    table["y"] = np.log(table.a) - np.log(table.b) + random.normal(size=rows)
    table["site"] = random.choice(["north", "south", "west"], rows)
    table["subject"] = np.arange(rows) // 3
    table.loc[::7, "c"] = np.nan
    return table


def assert_same_bits(ours, local):
    assert ours.summary == local.summary
    pd.testing.assert_frame_equal(ours.predictions, local.predictions, check_exact=True)
    pd.testing.assert_frame_equal(ours.parameters, local.parameters, check_exact=True)


@pytest.mark.parametrize("model", ["lasso|knn(k=3)", GaussianNB()])
def test_spread_folds_give_the_bits_of_a_local_run(client, model, tmp_path):
    table = simulated(90)
    study = {"steps": "impute, onehot, zscore|robust", "model": model, "groups": "subject"}
    study |= {"X": table.drop(columns="y"), "y": table.y > 0, "folds": 3, "repeats": 2, "permutations": 3}
    ours = foldwise.cv(**study, client=client)
    assert_same_bits(ours, foldwise.cv(**study))
    ours.save(tmp_path / "run")


def test_an_error_on_a_worker_is_the_local_one(client):
    with pytest.raises(foldwise.FoldwiseError, match=r"fold 1: .*column `c`: the value is missing"):
        foldwise.cv(simulated(60), "y", steps="onehot", client=client)


def test_partitions_agree_with_the_whole_table(client):
    table = simulated(900)
    table.loc[3, "y"] = np.nan
    study = {"steps": "impute, onehot, robust, select(k=2|5)", "groups": "subject", "folds": 3, "repeats": 1}
    study |= {"model": "ridge(penalty=0.1)", "inner_folds": 2}
    # More partitions than are merged at once, and one of them empty.
    parts = dd.from_pandas(table, npartitions=10)
    parts = parts[(parts.subject < 30) | (parts.subject >= 60)]
    ours, local = foldwise.cv(parts, "y", **study), foldwise.cv(parts.compute(), "y", **study)
    assert ours.summary["features"] == local.summary["features"] == 7
    pd.testing.assert_frame_equal(ours.predictions, local.predictions, rtol=1e-9, atol=1e-12)
    pd.testing.assert_frame_equal(ours.parameters, local.parameters, rtol=1e-9, atol=1e-12)


def test_an_array_in_blocks_is_fitted_as_the_whole(client):
    table = simulated(600)
    x, y = table[list("abdef")].to_numpy(), np.digitize(table.y, [-1, 1])
    pipeline = foldwise.Pipeline("zscore", "logistic(penalty=0.01)")
    expected = pipeline.fit(x, y).predict_proba(x)
    ours = pipeline.fit(da.from_array(x, chunks=(250, 3)), da.from_array(y, chunks=100)).predict_proba(x)
    np.testing.assert_allclose(ours, expected, 1e-9, 1e-12)


@pytest.mark.parametrize(
    "roles",
    [
        lambda table: {"y": table[["y"]]},
        lambda table: {"y": table.y, "batch": table[["site"]], "drop": "subject"},
        lambda table: {"y": "y", "holdout": table.a > 1},
        lambda table: {"y": "Y", "groups": "subject", "drop": "subject", "categorical": "site,subject"},
    ],
)
@pytest.mark.parametrize("first", ["a", "name", "twice"])
def test_a_column_has_the_role_that_it_would_have_in_memory(client, roles, first):
    table = simulated(2_400)
    if first != "a":
        table.insert(0, first, [f"s{row % (2_400 if first == 'name' else 1_200)}" for row in table.index])
    study = {"steps": "impute, onehot(min_count=9)", "model": "ridge(penalty=1)", "checks": False}
    parts = dd.from_pandas(table, npartitions=2)
    ours, local = foldwise.cv(parts, **roles(parts), **study), foldwise.cv(table, **roles(table), **study)
    assert ours.summary["features"] == local.summary["features"]
    pd.testing.assert_frame_equal(ours.predictions, local.predictions, check_dtype=False, rtol=1e-9)


def test_outcomes_in_another_order_or_under_a_wrong_name_are_refused(client):
    table = simulated(60)
    parts = dd.from_pandas(table.drop(columns="y"), npartitions=2)
    with pytest.raises(foldwise.FoldwiseError, match="index of the target disagrees"):
        foldwise.cv(parts, dd.from_pandas(table.y[::-1], npartitions=2, sort=False))
    with pytest.raises(foldwise.FoldwiseError, match="did you mean `site`"):
        foldwise.cv(parts, "sites")


def test_what_would_gather_a_dask_table_is_refused(client):
    parts = dd.from_pandas(simulated(60), npartitions=2)
    with pytest.raises(foldwise.FoldwiseError, match="`forest` cannot learn from a table in chunks"):
        foldwise.cv(parts, "y", model="forest")
    with pytest.raises(foldwise.FoldwiseError, match="take a Dask table"):
        foldwise.leaks(parts, "y")


def test_a_worker_that_is_killed_midway_changes_no_bit(client, tmp_path):
    marker = tmp_path / "killed"

    class Fatal(GaussianNB):
        """On a worker's fourth fit, it kills that worker, once."""

        def fit(self, X, y):
            if os.getpid() != caller and not marker.exists():
                with (tmp_path / str(os.getpid())).open("a") as fits:
                    if fits.write("x") and fits.tell() == 4:
                        marker.touch()
                        os.kill(os.getpid(), signal.SIGKILL)
                        time.sleep(60)
            return super().fit(X, y)

    caller, table = os.getpid(), simulated(90)
    study = {"X": table[list("abd")], "y": table.y > 0, "model": Fatal(), "repeats": 4, "permutations": 2}
    ours = foldwise.cv(**study, client=client)
    assert marker.exists()
    assert_same_bits(ours, foldwise.cv(**study))


def test_booleans_with_gaps_are_numbers_though_dask_makes_them_text(client):
    table = simulated(60)[["a", "y"]].assign(flag=[True, False, None] * 20)
    runs = [
        foldwise.cv(X, "y", model="ridge(penalty=1)", repeats=1, client=client)
        for X in (table, dd.from_pandas(table, 3))
    ]
    pd.testing.assert_frame_equal(runs[0].parameters, runs[1].parameters, rtol=1e-9, atol=1e-12)


def test_an_array_of_sparse_chunks_is_its_dense_twin(client):
    random = np.random.default_rng(0)
    X, y = random.poisson(0.5, (90, 6)).astype(float), random.normal(size=90)
    dense = da.from_array(X, chunks=(30, 3))
    options = {"steps": "maxabs", "model": "ridge(penalty=1)", "repeats": 1}
    assert_same_bits(
        foldwise.cv(dense.map_blocks(sparse.csr_matrix), y, **options), foldwise.cv(dense, y, **options)
    )


def test_a_named_index_is_the_id_in_one_partition_too(client):
    table = simulated(60)[["a", "b", "y"]].rename_axis("patient")
    table.insert(0, "id", np.arange(60) % 7)
    ours = foldwise.cv(dd.from_pandas(table, npartitions=1), "y", model="linear", repeats=1)
    assert ours.summary["features"] == 3
    assert sorted(ours.predictions.id) == list(range(60))
