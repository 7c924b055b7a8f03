"""Finds libsectorsim and the command, and declares what Python needs of sectorsim.h."""

import ctypes
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import InputError, SimulationError

LIBRARY_NAME = "libsectorsim.so.0"
BAD_INPUT = 2
MAX_RANK = 8


class Dataset(ctypes.Structure):
    """sectorsim_dataset."""

    _fields_ = (
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_size_t * MAX_RANK),
        ("count", ctypes.c_size_t),
        ("value_bytes", ctypes.c_size_t),
    )

    @property
    def dtype(self) -> str:
        """As NumPy spells it."""
        by_type = ("float32", "float64", "int32", "int64", "uint8", f"S{self.value_bytes}", "complex64")
        return by_type[int(self.type)]


@functools.cache
def locations() -> tuple[Path, Path]:
    """The library, and the command that was built with it."""
    chosen = os.environ.get("SECTORSIM_LIBRARY")
    package = Path(__file__).resolve().parent
    in_wheel, in_checkout, in_prefix = package, package / "../../build", package / "../../../../lib"
    folders = (in_wheel, in_checkout, in_prefix)
    for path in [Path(chosen)] if chosen else [folder / LIBRARY_NAME for folder in folders]:
        if path.is_file():
            library = path.resolve()
            commands = library.parent / "../bin" if library.parent.name == "lib" else library.parent
            return library, commands / "sectorsim"
    raise ImportError(
        f"SECTORSIM_LIBRARY is {chosen}, which is not a file"
        if chosen
        else f"cannot find {LIBRARY_NAME}. Run make, or set SECTORSIM_LIBRARY to its path."
    )


@functools.cache
def load() -> ctypes.CDLL:
    """Its symbols stay local, so that its HDF5 does not replace that of h5py or netCDF4."""
    path = locations()[0]
    # As cli/process.c does. OpenMP reads the variable as it loads, and child processes need not inherit it.
    shortens_spinning = not os.environ.keys() & {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"}
    if shortens_spinning:
        os.putenv("GOMP_SPINCOUNT", "1000")
    try:
        return ctypes.CDLL(str(path), mode=ctypes.RTLD_LOCAL)
    except OSError as error:
        raise ImportError(f"cannot load {path}: {error}") from None
    finally:
        if shortens_spinning:
            os.unsetenv("GOMP_SPINCOUNT")


@functools.cache
def function(name: str, restype: Any, *argtypes: Any) -> Callable[..., Any]:
    """A function of sectorsim.h by its full name. It releases the GIL while it runs."""
    return ctypes.CFUNCTYPE(restype, *argtypes)((name, load()))


def encode(text: str | os.PathLike[str]) -> bytes:
    """For a `const char *`, which would end at a zero byte."""
    if "\0" in os.fspath(text):
        raise InputError(f"{os.fspath(text)[:100]!r} holds a zero byte")
    return os.fspath(text).encode(errors="surrogateescape")


def raise_for(status: int, message: bytes) -> None:
    if status:
        raise (InputError if status == BAD_INPUT else SimulationError)(message.decode(errors="replace"))
