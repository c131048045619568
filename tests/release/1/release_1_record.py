"""Wrote flags.csv, headers.csv and keys/ from the first release: `release_1_record.py FOLDWISE`.

A later version must not write them again, since they stand for what programs rely on.
"""

import csv
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from release_1_desk import HERE, lay_out, run
from release_1_outputs import Outputs

# Help leaves these out. Each is a short name, a long name and a value.
IN_STUDIES = [("", "estimator", "TEXT"), ("", "weights", "COL")]
HIDDEN = {"compare": [("q", "quiet", "")]} | dict.fromkeys(("cv", "fit", "prepare", "leaks"), IN_STUDIES)


def flags(binary: Path, command: str) -> Iterator[list[object]]:
    text = run(binary, HERE, [*command.split(), "--help"]).partition("Usage:")[2]
    shown = re.findall(r"^(?:  -(\w), | {6})--([\w-]+)( <)?", text, re.MULTILINE)
    for short, long, value in shown + HIDDEN.get(command, []):
        # The parser refuses a repeat before it looks at the value, or for missing arguments.
        twice = [f"--{long}", "1"] * 2 if value else [f"--{long}"] * 2
        done = subprocess.run([binary, *command.split(), *twice], capture_output=True, text=True)
        repeats = bool(value) and not re.search("multiple times|invalid value", done.stderr)
        yield [command, long, short, int(bool(value)), int(repeats), int((short, long, value) not in shown)]


def write(name: str, rows: list[list[object]]) -> None:
    with (HERE / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main(binary: Path) -> None:
    listed = run(binary, HERE, ["--help"]).partition("Commands:")[2].partition("Options:")[0]
    commands = ["", *re.findall(r"^  (?!help)(\w+)", listed, re.MULTILINE)]
    found = [flag for command in commands for flag in flags(binary, command)]
    write("flags.csv", [["command", "long", "short", "takes_value", "repeats", "hidden"], *found])

    with tempfile.TemporaryDirectory() as desk:
        outputs = Outputs(binary, lay_out(Path(desk)))
    headers: list[list[object]] = [[name, " ".join(columns)] for name, columns in outputs.headers.items()]
    write("headers.csv", [["output", "columns"], *headers])
    (HERE / "keys").mkdir(exist_ok=True)
    for kind, pairs in outputs.keys.items():
        (HERE / "keys" / f"{kind}.txt").write_text("".join(f"{at} {type}\n" for at, type in sorted(pairs)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
