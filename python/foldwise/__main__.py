"""The `foldwise` command."""

import signal
import sys

from foldwise import _native


def main() -> None:
    # Python's handler would only note a Ctrl-C, and act on it once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["foldwise", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
