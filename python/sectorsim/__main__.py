"""The `sectorsim` that pip puts on the PATH, and `python -m sectorsim`. It becomes the real command."""

import os
import signal
import sys

from .library import locations


def main() -> None:
    command = str(locations()[1])
    os.environ["SECTORSIM_PYTHON"] = os.environ.get("SECTORSIM_PYTHON") or sys.executable  # for `report`
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the command would inherit
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
