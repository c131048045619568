"""Short seeded runs of examples/literature, against the figures in docs/reference/literature.md."""

import importlib
from functools import partial

import pytest

from conftest import ROOT


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "literature")
    return importlib.import_module


def assert_near(results, expected, simulations=float("inf")):
    """Within three standard errors, counting those of the `simulations` behind the expected figure."""
    error = results.std() * (1 / len(results) + 1 / simulations) ** 0.5
    assert results.mean() == pytest.approx(expected, abs=3 * error)


def test_selecting_first_turns_noise_into_three_percent_error(example):
    errors = example("simulation").repeat(example("hastie").simulate, 25)
    assert_near(errors["fold-wise"], 50)
    assert_near(errors["selected first, by signed correlation"], 3, simulations=50)
    assert_near(errors["selected first, by F"], 1.5, simulations=200)


def test_the_best_tuning_score_flatters_and_nested_folds_do_not(example):
    errors = example("simulation").repeat(partial(example("varma_simon").simulate, wide=True, loo=False), 8)
    assert_near(errors["best tuning score"], 37.8)
    assert_near(errors["nested, 10 folds"], 50)
    assert_near(errors["nested, 10 folds"] - errors["best tuning score"], 50 - 37.8)


def test_oversampling_first_finds_signal_in_noise(example):
    (aucs,) = example("simulation").repeat(example("vandewiele").simulate, 1).to_numpy()
    # Each published figure is from one simulation, and an AUC near 50% has a standard error of about 1.
    assert aucs == pytest.approx([95.5, 48.5, 49.2], abs=4)


def test_selecting_by_variance_first_makes_the_error_look_worse(example):
    errors = example("simulation").repeat(example("moscovich_rosset").simulate, 300)
    assert_near(errors["selected first, held-out rows"], 1168, simulations=20_000)
    assert_near(errors["selected first, new rows"], 799, simulations=20_000)
    gaps = errors["held-out less new"]
    assert gaps.mean() > 3 * gaps.sem()


@pytest.mark.parametrize(
    "name",
    ["Lew.dat", "Lottery.dat", "Mavro.dat", "Michelso.dat", "PiDigits.txt"]
    + [f"NumAcc{number}.dat" for number in range(1, 5)],
)
def test_zscore_keeps_every_certified_digit_that_parsing_leaves(example, public, name):
    digits = example("nist").univariate(public(f"nist_strd/{name}"))
    assert digits["mean"] > 14.5
    assert digits["sd"] > max(digits["exact sd"] - 0.5, 8)


def test_least_squares_gives_longleys_certified_coefficients(example, public):
    digits = example("nist").longley(public("nist_strd/Longley.dat"))
    assert len(digits) == 7
    assert min(digits.values()) > 11
