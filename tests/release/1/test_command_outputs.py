"""Every JSON key, file and column that the first release gave is still given. More may be."""

import csv

import pytest
from release_1_desk import HERE, lay_out
from release_1_outputs import Outputs

from conftest import BINARY

# One worker of pytest runs them all, so that the commands run once.
pytestmark = pytest.mark.xdist_group("release-1-outputs")


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    return Outputs(BINARY, lay_out(tmp_path_factory.mktemp("desk")))


@pytest.mark.parametrize("listed", sorted(HERE.glob("keys/*.txt")), ids=lambda listed: listed.stem)
def test_each_key_keeps_its_type(outputs, listed):
    found = outputs.keys[listed.stem]
    # A null may come to be filled in, so it asks only that the key be there.
    found = found | {(path, "null") for path, _ in found}
    released = {tuple(line.rsplit(" ", 1)) for line in listed.read_text().splitlines()}
    assert sorted(released - found) == []


def test_each_table_keeps_its_columns_in_their_order(outputs):
    for line in csv.DictReader((HERE / "headers.csv").read_text().splitlines()):
        released = line["columns"].split()
        assert [name for name in outputs.headers[line["output"]] if name in released] == released, line
