"""The one exception, and the one warning."""

import json
import sys
import warnings
from pathlib import Path
from types import FrameType


class FoldwiseError(ValueError):
    """A problem with the input or the request.

    Its `message` names the place and the problem, and its `help` says what to do.
    """

    def __init__(self, message: str, help: str | None = None, mistake: str | None = None) -> None:
        super().__init__(message, help, mistake)
        self.message, self.help, self._mistake = message, help, mistake

    def __str__(self) -> str:
        text = f"{self.message}; {self.help}" if self.help else self.message
        return f"{text}\n{self._mistake}" if self._mistake else text


class FoldwiseWarning(UserWarning):
    """Something to know before trusting a result. Its text starts with its `code`, so one kind can be hidden:

    >>> import warnings
    >>> warnings.filterwarnings("ignore", "outlier-crush", FoldwiseWarning)
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def add_note(exception: BaseException, note: str) -> None:
    """Adds a line under an exception's message. Python 3.10 keeps it in `__notes__` without showing it."""
    vars(exception).setdefault("__notes__", []).append(note)


def warn(found: str | list[dict[str, str]], strict: bool = False) -> None:
    """Issues the engine's warnings at the user's own line. With `strict`, the first is an error."""
    for each in json.loads(found) if isinstance(found, str) else found:
        warning = FoldwiseWarning(each["code"], each["message"])
        if strict:
            raise FoldwiseError(str(warning))
        warnings.warn(warning, stacklevel=_depth())


class Warner:
    """Issues one call's warnings as they become known: some before any fit, and the rest with the result."""

    def __init__(self, strict: bool = False) -> None:
        self._strict = strict
        self._codes: set[str] = set()

    def __call__(self, found: str | list[dict[str, str]]) -> None:
        listed = json.loads(found) if isinstance(found, str) else found
        new = [each for each in listed if each["code"] not in self._codes]
        self._codes.update(each["code"] for each in new)
        warn(new, self._strict)


def _depth() -> int:
    frame: FrameType | None = sys._getframe(1)
    depth, home = 1, str(Path(__file__).parent)
    while frame is not None and frame.f_code.co_filename.startswith(home):
        frame, depth = frame.f_back, depth + 1
    return depth
