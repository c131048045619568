"""Every flag of the first release is still accepted, on the command line and as a key of --config."""

import csv
import json
from collections import Counter

import pytest
from release_1_desk import HERE, lay_out, run, words

from conftest import BINARY

FLAGS = list(csv.DictReader((HERE / "flags.csv").read_text().splitlines()))
SWITCHES = {f"--{flag['long']}" for flag in FLAGS if flag["takes_value"] == "0"}
# What a command cannot do without, if a line leaves it out.
NEEDS = {
    "fit": ["--out", "OUT"],
    "prepare": ["--out", "OUT"],
    "probe": words("--run 'PYTHON honest.py {in} {out}'"),
}
ENDINGS = {"fit": ".json", "predict": ".csv", "transform": ".csv", "inspect": ".html", "export": ".onnx"}


def read_lines():
    for number, line in enumerate((HERE / "lines.txt").read_text("utf-8").splitlines(), 1):
        if line and not line.startswith("#"):
            commands, _, rest = line.partition(":")
            given, _, status = rest.partition("=>")
            for command in commands.split():
                needs = NEEDS.get(command, [])
                arguments = words(given) + ([] if needs and needs[0] in given else needs)
                yield pytest.param(command, arguments, int(status or 0), id=f"{command}-line-{number}")


LINES = list(read_lines())
WITH_CONFIG = {flag["command"] for flag in FLAGS if flag["long"] == "config"}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = lay_out(tmp_path_factory.mktemp("desk"))
    (desk / "study.toml").write_text('data = "table.csv"\ntarget = "two"\nfeatures = "a,b"\nrepeats = 1\n')
    (desk / "short.csv").write_text("".join((desk / "sheet.csv").read_text().splitlines(keepends=True)[:-1]))
    (desk / "far.csv").write_text("id,a,b,c\np,1e6,1e6,1e6\nq,2e6,2e6,2e6\n")
    for line in (
        "fit table.csv --target two --features a,b,c --out model.json",
        "fit table.csv --features a,b,c --out steps.json",
        "cv wide.csv --samples sheet.csv --target two --repeats 1 --out run",
    ):
        run(BINARY, desk, words(line))
    return desk


def placed(command, arguments, folder):
    return [str(folder / f"out{ENDINGS.get(command, '')}") if word == "OUT" else word for word in arguments]


def test_the_lines_use_every_flag_in_every_way():
    for flag in FLAGS:
        if flag["long"] not in ("help", "version"):
            used = [Counter(line.values[1]) for line in LINES if line.values[0] == flag["command"]]
            assert max(each[f"--{flag['long']}"] for each in used) > int(flag["repeats"]), flag
            assert not flag["short"] or any(each[f"-{flag['short']}"] for each in used), flag


def test_help_and_the_version_are_printed():
    for flag in FLAGS:
        if flag["long"] in ("help", "version"):
            for name in (f"--{flag['long']}", f"-{flag['short']}"):
                assert run(BINARY, HERE, [*flag["command"].split(), name])


def as_keys(arguments):
    """The text of a --config file, and the flags that are required before it is read."""
    keys, required, rest = {"data": [arguments[0]]}, [], iter(arguments[1:])
    for word in rest:
        if word == "--run":
            required = [word, next(rest)]
        elif word != "-q":
            keys.setdefault(word[2:], []).append(word in SWITCHES or next(rest))
    lines = (f"{key} = {json.dumps(each if len(each) > 1 else each[0])}\n" for key, each in keys.items())
    return "".join(lines), required


@pytest.mark.parametrize(("command", "arguments", "status"), LINES)
def test_a_line_exits_as_it_did_and_its_keys_do_the_same(desk, tmp_path, command, arguments, status):
    given = placed(command, arguments, tmp_path)
    by_flags = run(BINARY, desk, [command, *given], status)
    assert "--json" not in arguments or isinstance(json.loads(by_flags), dict)
    assert "OUT" not in arguments or any(tmp_path.iterdir()) == (status < 2)
    if command in WITH_CONFIG and "--config" not in arguments:
        text, required = as_keys(given)
        (desk / "keys.toml").write_text(text)
        by_keys = run(BINARY, desk, [command, "--config", "keys.toml", "--force", *required], status)
        # A path from the file is joined to the file's folder, which the output may show.
        assert by_keys.replace("./", "") == by_flags.replace("./", "")
