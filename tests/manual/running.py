"""Runs a page's blocks as a reader would, in a folder that holds a copy of examples/."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from markdown_pages import ROOT, is_shown_in


def run_shell(block):
    # The README builds the command and runs the tests. Here it is built, and these are the tests.
    code = block.code.replace("cargo run --release -- ", "foldwise ")
    code = re.sub(r"^scripts/test\b.*", "", code, flags=re.MULTILINE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", code],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    expected = int(block.marks.get("exit status", 0))
    assert done.returncode == expected, f"{block.where} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def run_python(block, names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(block.code, block.where, "exec"), names)
    return printed.getvalue()


def run_in(folder, blocks):
    """Runs the blocks in order, and describes each output that the page shows and they did not print."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    names, faults = {}, []
    with contextlib.chdir(folder):
        for block in blocks:
            printed = run_shell(block) if block.language == "sh" else run_python(block, names)
            faults += [
                f"{block.where} shows:\n{shown}\nbut it printed:\n{printed}"
                for shown in block.shown
                if not is_shown_in(shown, printed)
            ]
    return faults
