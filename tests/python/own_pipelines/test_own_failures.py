"""Estimators that raise, break the table or are interrupted."""

import signal
import time
import traceback

import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import foldwise
from foldwise import FoldwiseError
from simulated import AMOUNT, FOLDS, NUMBERS

pytestmark = pytest.mark.filterwarnings("ignore")


def explode(table):
    raise KeyError("boom")


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_an_exception_arrives_with_its_traceback_and_fold(n_jobs):
    model = make_pipeline(FunctionTransformer(explode), Ridge())
    with pytest.raises(KeyError, match="boom") as caught:
        foldwise.cv(NUMBERS, AMOUNT, model=model, folds=FOLDS + 1, n_jobs=n_jobs)
    assert traceback.extract_tb(caught.tb)[-1].name == "explode"
    assert "fold 1: model estimator" in caught.value.__notes__[0]
    assert 'steps="none"' in caught.value.__notes__[1]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda table: table[1:], r"shape \(89, 2\) for 90 rows"),
        (lambda table: table.dose, r"shape \(90,\)"),
        (lambda table: table.sort_values("dose"), "order of the rows"),
        (lambda table: table.sort_values("dose").to_numpy(), "order of the rows"),
        (lambda table: table.to_numpy()[::-1], "order of the rows"),
        (lambda table: pd.get_dummies(table.age), "that it gave in training"),
    ],
)
def test_a_transformer_that_breaks_the_table_is_refused(function, message):
    with pytest.raises(FoldwiseError, match=f"fold 0.*step transformer.*{message}"):
        foldwise.cv(NUMBERS, AMOUNT, steps=[FunctionTransformer(function)], folds=FOLDS, model="linear")


def nap(table):
    time.sleep(1)
    return table


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a Unix timer")
@pytest.mark.parametrize("n_jobs", [None, 2])
def test_ctrl_c_stops_the_fits(n_jobs):
    model = make_pipeline(FunctionTransformer(nap), Ridge())
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 1)
    try:
        with pytest.raises(KeyboardInterrupt):
            foldwise.cv(NUMBERS, AMOUNT, model=model, repeats=200, n_jobs=n_jobs)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert len(foldwise.cv(NUMBERS, AMOUNT, model=Ridge(), repeats=1, n_jobs=n_jobs).estimators) == 5
