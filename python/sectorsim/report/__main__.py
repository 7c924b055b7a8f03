"""The entry point that cli/python.c runs. It must load on a Python too old for the rest, to say so."""

import importlib
import os
import re
import sys

from .errors import BadInput, Failure

OLDEST_PYTHON = (3, 10)
COMMANDS = {"report": "sectorsim.report.command", "export": "sectorsim.exports.command"}
OK, BAD_INPUT, FAILED, UNSUITABLE_PYTHON = 0, 2, 3, 4
# The messages of the dynamic loader, HDF5, FreeType and the C++ library.
NO_MEMORY = "failed to map segment|cannot allocate memory|memory allocation failed|out of memory|bad_alloc"


def is_out_of_memory(error: BaseException) -> bool:
    cause = error.__cause__ or error.__context__
    found = isinstance(error, MemoryError) or re.search(NO_MEMORY, str(error).lower()) is not None
    return found or (cause is not None and is_out_of_memory(cause))


def can_import(name: str) -> bool:
    try:
        return bool(importlib.import_module(name))
    except Exception as error:  # not only ImportError, if it was built for another NumPy
        if is_out_of_memory(error):
            raise
        return False


def run(command: str, arguments: "list[str]") -> "tuple[int, str]":
    """Returns the exit status and the error message."""
    if sys.version_info < OLDEST_PYTHON:
        return UNSUITABLE_PYTHON, "is version " + sys.version.split()[0]
    os.environ["MPLBACKEND"] = "agg"  # a notebook's setting may name a module that this Python lacks
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        missing = [name for name in ("numpy", "h5py", "matplotlib") if not can_import(name)]
        if missing:
            return UNSUITABLE_PYTHON, "cannot import " + ", ".join(missing)
        importlib.import_module(COMMANDS[command]).main(*arguments)
        return OK, ""
    except KeyboardInterrupt:
        return FAILED, "interrupted"
    except Exception as error:
        if is_out_of_memory(error):
            return FAILED, f"cannot make the {command}: out of host memory"
        if isinstance(error, (BadInput, Failure)):
            return BAD_INPUT if isinstance(error, BadInput) else FAILED, str(error)
        if os.environ.get("SECTORSIM_TRACEBACK"):
            raise
        return FAILED, f"cannot make the {command}: {type(error).__name__}: {error}"


if __name__ == "__main__":
    message_fd, command = int(sys.argv[1]), sys.argv[2]
    # Written first because OpenBLAS exits the process when it gets no memory, and the disk may fill up.
    stopped = f"cannot make the {command}: Python stopped early, perhaps for lack of host memory"
    os.write(message_fd, stopped.encode())
    status, message = run(command, sys.argv[3:])
    os.pwrite(message_fd, message.encode(errors="replace") + b"\0", 0)
    sys.exit(status)
