"""Imports the package from memory and runs it. src/cli/report.c executes this text, and then calls launch.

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


def stop(status: int, message: str) -> NoReturn:
    """The program prints the message, which it reads from the file that it passed."""
    os.write(int(sys.argv[2]), message.encode(errors="replace"))
    sys.exit(status)


def launch(sources: "dict[bytes, bytes]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        stop(LACKS_SOMETHING, f"is version {sys.version.split()[0]}")
    os.environ["MPLBACKEND"] = "agg"  # a notebook's setting may name a module that this Python lacks
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    missing = []
    for name in ("numpy", "h5py", "matplotlib"):
        try:
            importlib.import_module(name)
        except (ImportError, ValueError):  # the latter if it was built for another NumPy
            missing.append(name)
    if missing:
        stop(LACKS_SOMETHING, "cannot import " + ", ".join(missing))
    sys.meta_path.insert(0, MemoryImporter(sources))
    errors = importlib.import_module(PACKAGE + ".errors")
    try:
        importlib.import_module(PACKAGE + ".command").main(*sys.argv[3:])
    except errors.BadInput as error:
        stop(BAD_INPUT, str(error))
    except KeyboardInterrupt:
        stop(FAILED, "interrupted")
    except Exception as error:
        if os.environ.get("SECTORSIM_TRACEBACK"):
            raise
        stop(FAILED, f"cannot make the report: {type(error).__name__}: {error}")
