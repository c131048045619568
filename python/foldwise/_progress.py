"""A progress bar, for a terminal or a notebook."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Work that ends sooner than this many seconds shows no bar.
_PATIENCE = 0.7
_WIDTH = 30


class _TerminalBar:
    def __init__(self) -> None:
        self._length = 0

    def draw(self, done: int, total: int, label: str) -> None:
        filled = _WIDTH * done // total
        self._write(f"[{'#' * filled:{_WIDTH}}] {label}")

    def wipe(self) -> None:
        if self._length:
            self._write("")

    def _write(self, line: str) -> None:
        sys.stderr.write(f"\r{line:{self._length}}\r")
        sys.stderr.flush()
        self._length = len(line)


class _NotebookBar:
    def __init__(self) -> None:
        self._output: Any = None

    def draw(self, done: int, total: int, label: str) -> None:
        from IPython.display import display

        html = f'<progress value="{done}" max="{total}"></progress> {label}'
        content = {"text/html": html, "text/plain": label}
        if self._output is None:
            self._output = display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)

    def wipe(self) -> None:
        if self._output is not None:
            self._output.update({"text/html": "", "text/plain": ""}, raw=True)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _in_terminal() -> bool:
    return bool(getattr(sys.stderr, "isatty", bool)())


@contextmanager
def progress_bar(wanted: bool | None, unit: str = "fits") -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function of the number done and the number in all, or None if no bar is to be shown.

    Unless it is `wanted` or not, a bar shows where someone is watching. It is wiped at the end.
    """
    if not (_in_notebook() or _in_terminal() if wanted is None else wanted):
        yield None
        return
    bar = _NotebookBar() if _in_notebook() else _TerminalBar()
    start = time.monotonic()

    def report(done: int, total: int) -> None:
        elapsed = time.monotonic() - start
        if elapsed > _PATIENCE and 0 < done <= total:
            left = elapsed * (total - done) / done
            bar.draw(done, total, f"{done:,}/{total:,} {unit}, about {left:,.0f} s left")

    try:
        yield report
    finally:
        bar.wipe()
