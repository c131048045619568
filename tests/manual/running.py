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

from conftest import rscript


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


def run_r(blocks):
    """What each block prints. They share one session."""
    separator = "<end of block>"
    code = "".join(f'{block.code}\ncat("{separator}")\n' for block in blocks)
    return rscript(code, ".").split(separator) if blocks else []


def run_in(folder, blocks):
    """Runs the blocks in order, and describes each output that the page shows and they did not print."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    names, faults = {}, []
    with contextlib.chdir(folder):
        of_r = iter(run_r([block for block in blocks if block.language == "r"]))
        runners = {
            "sh": run_shell,
            "python": lambda block: run_python(block, names),
            "r": lambda _: next(of_r),
        }
        for block in blocks:
            printed = runners[block.language](block)
            faults += [
                f"{block.where} shows:\n{shown}\nbut it printed:\n{printed}"
                for shown in block.shown
                if not is_shown_in(shown, printed)
            ]
    return faults
