"""Imports the package from memory and runs it. cli/report.c executes this text, and then calls launch.

It must load on a Python too old for the rest, in order to say so.
"""

import importlib
import importlib.abc
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import NoReturn

PACKAGE = "sectorsim_report"
OLDEST_PYTHON = (3, 10)
BAD_INPUT, FAILED, LACKS_SOMETHING = 2, 3, 4
OUT_OF_MEMORY = "cannot make the report: out of host memory"
# How the loader, HDF5, FreeType and the C++ library say so.
MEMORY_WORDS = (
    "failed to map segment",
    "cannot allocate memory",
    "memory allocation failed",
    "out of memory",
    "bad_alloc",
)


class MemoryImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: "dict[bytes, bytes]") -> None:
        self.sources = {f"{PACKAGE}.{name.decode()}": source for name, source in sources.items()}
        self.sources[PACKAGE] = sources[b"__init__"]

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "importlib.machinery.ModuleSpec | None":
        if name not in self.sources:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=name == PACKAGE)

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


def leave_message(message: str) -> None:
    """The program prints the message, which it reads from the file that it passed."""
    os.pwrite(int(sys.argv[2]), message.encode(errors="replace") + b"\0", 0)


def stop(status: int, message: str) -> NoReturn:
    leave_message(message)
    sys.exit(status)


def is_for_memory(error: "BaseException | None") -> bool:
    while error:
        if isinstance(error, MemoryError) or any(words in str(error).lower() for words in MEMORY_WORDS):
            return True
        error = error.__cause__ or error.__context__
    return False


def launch(sources: "dict[bytes, bytes]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        stop(LACKS_SOMETHING, f"is version {sys.version.split()[0]}")
    os.environ["MPLBACKEND"] = "agg"  # a notebook's setting may name a module that this Python lacks
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # OpenBLAS exits the process when it gets no memory. This also claims the message's room on the disk.
    leave_message("cannot make the report: Python stopped early, perhaps for lack of host memory")
    missing = []
    for name in ("numpy", "h5py", "matplotlib"):
        try:
            importlib.import_module(name)
        except Exception as error:  # not only ImportError, if it was built for another NumPy
            if is_for_memory(error):
                stop(FAILED, OUT_OF_MEMORY)
            missing.append(name)
    if missing:
        stop(LACKS_SOMETHING, "cannot import " + ", ".join(missing))
    sys.meta_path.insert(0, MemoryImporter(sources))
    errors = importlib.import_module(PACKAGE + ".errors")
    try:
        importlib.import_module(PACKAGE + ".command").main(*sys.argv[3:])
    except KeyboardInterrupt:
        stop(FAILED, "interrupted")
    except Exception as error:
        if is_for_memory(error):
            stop(FAILED, OUT_OF_MEMORY)
        if isinstance(error, (errors.BadInput, errors.Failure)):
            stop(BAD_INPUT if isinstance(error, errors.BadInput) else FAILED, str(error))
        if os.environ.get("SECTORSIM_TRACEBACK"):
            raise
        stop(FAILED, f"cannot make the report: {type(error).__name__}: {error}")
