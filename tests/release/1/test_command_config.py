"""A --config file that the first release accepted still means what it meant."""

import json

import pytest
import tomllib
from release_1_desk import HERE, lay_out, run, simulated, words

from conftest import BINARY

FORMS = tomllib.loads((HERE / "config.toml").read_text("utf-8"))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk, table = lay_out(tmp_path_factory.mktemp("desk")), simulated()
    table.assign(two=table.two.map({"yes": "true", "no": "false"})).to_csv(desk / "truths.csv")
    numbered = table[["a", "code", "c", "two", "subject", "site"]].set_axis(range(1, 7), axis=1)
    numbered.to_csv(desk / "numbered.csv", index_label="0")
    return desk


def as_toml(value):
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value) if isinstance(value, str | bool) else str(value)


def write(path, keys):
    path.write_text("".join(f"{key} = {as_toml(value)}\n" for key, value in keys.items()))
    return str(path)


@pytest.mark.parametrize("case", FORMS["cases"])
def test_a_form_is_read_as_it_was(desk, tmp_path, case):
    keys = FORMS["base"] | case.get("file", {}) | {"out": str(tmp_path / "run")}
    kept = {key: value for key, value in keys.items() if key not in case.get("without", [])}
    arguments = ["cv", "--config", write(desk / f"{tmp_path.name}.toml", kept), *words(case.get("flags", ""))]
    run(BINARY, desk, arguments, case.get("status", 0))
    if "status" not in case:
        study = tomllib.loads((tmp_path / "run" / "study.toml").read_text("utf-8"))
        assert {key: study.get(key) for key in case.get("gives", {})} == case.get("gives", {})
        assert not study.keys() & case.get("lacks", [])
        summary = json.loads((tmp_path / "run" / "summary.json").read_text("utf-8"))
        assert summary["features"] == case.get("features", summary["features"])


def test_paths_are_relative_to_the_file(desk, tmp_path):
    keys = {
        "data": "wide.csv",
        "samples": "sheet.csv",
        "splits": "splits.csv",
        "target": "two",
        "out": "beside",
    }
    run(BINARY, tmp_path, ["cv", "--config", write(desk / "relative.toml", keys)])
    assert (desk / "beside" / "summary.json").exists()


def test_data_may_be_standard_input(desk, tmp_path):
    config = write(tmp_path / "study.toml", FORMS["base"] | {"data": "-", "json": True})
    printed = run(BINARY, desk, ["cv", "--config", config], given=(desk / "table.csv").read_text())
    assert json.loads(printed)["rows"] == 30


def test_force_replaces_a_result(desk, tmp_path):
    keys = FORMS["base"] | {"out": str(tmp_path / "model.json")}
    for force, status in ((False, 0), (False, 2), (True, 0)):
        run(BINARY, desk, ["fit", "--config", write(desk / "force.toml", keys | {"force": force})], status)


def test_a_file_may_start_with_a_byte_order_mark(desk):
    (desk / "marked.toml").write_text('data = "tab.txt"\r\ntarget = "two" # A comment.\r\n', "utf-8-sig")
    run(BINARY, desk, ["cv", "--config", "marked.toml", "--repeats", "1"])


@pytest.mark.parametrize("line", ["inspect", "probe --run 'PYTHON honest.py {in} {out}'"])
def test_inspect_and_probe_pass_over_the_keys_of_other_commands(desk, line):
    others = {"steps": ["log"], "permutations": 9, "no_checks": True, "dialect": "sqlite", "timeout": 60}
    config = write(desk / f"{line.split()[0]}.toml", FORMS["base"] | others)
    run(BINARY, desk, [*words(line), "--config", config])
