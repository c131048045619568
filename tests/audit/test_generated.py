"""A quick share of the generated studies. `generated.py` runs any number of them."""

import pytest
from generated import first_accepted

from conftest import BINARY


@pytest.mark.parametrize("first", range(0, 150, 25))
def test_an_untouched_run_verifies(first):
    for number in range(first, first + 25):
        study, problem = first_accepted(BINARY, number)
        assert problem == "", (study.seed, study.options)


def test_predictions_that_cancel_to_nearly_zero_rank_alike_in_chunks_and_in_memory():
    assert first_accepted(BINARY, 3725)[1] == ""
