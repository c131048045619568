"""The memory limit holds for the whole process. All the tables are simulated."""

import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from conftest import BINARY, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits and the figures are Linux's")

FAULTS = ROOT / "crates/foldwise-cli/tests/faults/many-levels"


def run(*arguments, address_space=resource.RLIM_INFINITY):
    """The exit status, standard output, standard error, and the peak memory in MB."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

    # A child's own figure would start from the size of this process, so a shell watches it instead.
    script = '"$@" & child=$!; peak=0; while kill -0 $child 2>/dev/null; do '
    script += (
        'peak=$(sed -n "s/^VmHWM://p" /proc/$child/status 2>/dev/null | tr -dc 0-9 | grep . || echo $peak); '
    )
    script += "sleep 0.02; done; wait $child; status=$?; echo $peak >&2; exit $status"
    command = ["bash", "-c", script, "bash", BINARY, "cv", *map(str, arguments), "--target", "y"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, check=False)
    *lines, peak = done.stderr.splitlines()
    return done.returncode, done.stdout, "\n".join(lines), int(peak) * 1024 / 1e6


def simulate(path, rows, columns, classes=2):
    cells = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    labels = [f"c{row % classes}" for row in range(rows)]
    cells[:, 0] += np.arange(rows) % classes
    pd.DataFrame(cells).add_prefix("x").assign(y=labels).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("shape", "model"),
    [((3_500, 10), "svm(kernel=rbf, c=0.01)"), ((100, 20_000), "ridge"), ((100, 20_000), "forest(trees=3)")],
)
def test_eight_threads_keep_near_the_limit_and_give_the_same_result(tmp_path, shape, model):
    study = [
        simulate(tmp_path / "table.csv", *shape),
        "--model",
        model,
        "--repeats",
        1,
        "--json",
        "--threads",
        8,
    ]
    status, limited, errors, peak = run(*study, "--max-memory", "100M")
    assert status == 0, errors
    assert peak < 160
    assert limited == run(*study)[1]


def refusal(*arguments):
    status, _, errors, _ = run(*arguments, address_space=1 << 30)
    assert status == 2, errors
    assert "past the memory limit of 536.9 MB" in errors
    return errors


def test_a_network_past_the_address_space_is_refused():
    assert "the network" in refusal(FAULTS / "small.csv", "--model", "mlp(hidden=[4000,4000])")


def test_many_levels_fit_the_address_space():
    study = [FAULTS / "levels.csv", "--repeats", 1, "--threads", 8]
    status, _, errors, _ = run(*study, address_space=1 << 30)
    assert status == 0, errors


def test_too_many_repeats_are_refused(tmp_path):
    assert "10,000 repeats of 20,000 rows" in refusal(
        simulate(tmp_path / "t.csv", 20_000, 2), "--repeats", 10_000
    )


def test_too_many_classes_for_so_many_features_are_refused(tmp_path):
    rows = (f"level{row % 2_999},c{row % 2_000}\n" for row in range(10_000))
    (tmp_path / "t.csv").write_text("site,y\n" + "".join(rows))
    assert "fewer classes" in refusal(tmp_path / "t.csv")


def test_too_many_columns_are_refused(tmp_path):
    width = 4_000_000
    lines = ["y," + ",".join(f"g{column}" for column in range(width)), "a" + ",1" * width, "b" + ",2" * width]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert "4,000,001 columns" in refusal(tmp_path / "t.csv")
