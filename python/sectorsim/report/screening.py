"""Checks on a file that has our attributes, but may be damaged or rewritten by another program."""

import os
import signal
from contextlib import suppress
from fnmatch import fnmatchcase
from math import prod
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

from .errors import BadInput, Failure

# As in src/store/compare.c and screening.c.
MAX_COMPRESSION = 4096
OPENING_S, OPENING_BYTES_PER_S, MAX_OPENING_S = 0.5, 20e6, 60.0

SETTINGS = ("x_m", "y_m", "height_m", "azimuth_deg", "*_tilt_deg", "power_dbm", "site", "name")
# The axes of the datasets that a report reads. The first pattern that fits counts.
AXES = {
    **{f"sector/{name}": ("sector",) for name in SETTINGS},
    "sector/interference_db": ("sector", "sector"),
    "sector/*": ("drop", "sector"),
    "ue/*": ("drop", "ue"),
    "map/x": ("x",),
    "map/y": ("y",),
    "map/*": ("y", "x"),
    "summary/percentile": ("percentile",),
    "summary/*_percentiles*": ("percentile",),
    "summary/worst_*": ("pair",),
    "summary/sinr_histogram": ("sinr",),
    "summary/mcs_histogram": ("mcs",),
    "summary/*": (),
}
SECTOR_NUMBERS = ("map/best_server", "summary/worst_victim", "summary/worst_interferer")
BOUNDED = ("sector/interference_db", "sector/?_m", "sector/azimuth_deg", "ue/?_m", "map/?")
FARTHEST = 1e9
LARGEST = float(np.finfo(np.float32).max)


def try_library(path: Path) -> None:
    """HDF5 keeps texts without a checksum, and damage there can crash or hang it. So a child goes first."""
    seconds = min(OPENING_S + path.stat().st_size / OPENING_BYTES_PER_S, MAX_OPENING_S)
    try:
        child = os.fork()
    except OSError as error:
        raise Failure(f"cannot start a process to read {path}: {error.strerror}") from error
    if child == 0:
        try:
            os.close(2)  # the C library has last words of its own
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            _read_texts(path, seconds)
        finally:
            os._exit(0)  # an exception will be raised again by the reading proper
    cause = -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if cause in (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU):
        raise Failure(f"the reading of {path} was ended early: {signal.strsignal(cause)}")
    if cause:
        raise BadInput(f"{path} is damaged: the HDF5 library fails on it")


def _read_texts(path: Path, seconds: float) -> None:
    def read(_: str, node: Any) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        for name in ("format_version", "sectorsim_version", "config", "units", "long_name", "crs_wkt"):
            with suppress(Exception):
                node.attrs.get(name)

    signal.setitimer(signal.ITIMER_PROF, seconds)
    with h5py.File(path, "r") as file:
        read("/", file)
        if "sectorsim_version" in file.attrs:
            file.visititems(read)


def link_fault(file: Any) -> str:
    """A link to another file could lead anywhere, even to a pipe that never answers."""
    links: list[tuple[bytes, int]] = []
    file.id.links.visit(lambda name, link: links.append((name, link.type)), info=True)
    for name, kind in links:
        if kind not in (h5py.h5l.TYPE_HARD, h5py.h5l.TYPE_SOFT):
            return f"/{name.decode(errors='replace')} is a link to another file"
    return ""


def form_fault(name: str, dataset: Any, lengths: dict[str, int]) -> str:
    """`lengths` remembers each axis as it was first seen."""
    if not isinstance(dataset, h5py.Dataset):
        return "is not a dataset"
    axes = next(axes for pattern, axes in AXES.items() if fnmatchcase(name, pattern))
    shape = dataset.shape
    if shape is None or len(shape) != len(axes) or 0 in shape:
        return f"has the shape {shape}, but its axes must be ({', '.join(axes)})"
    if dataset.dtype.kind not in (
        "SO" if name == "sector/name" else "iu" if name in SECTOR_NUMBERS else "iuf"
    ):
        return f"has the wrong type, {dataset.dtype}"
    ratio = MAX_COMPRESSION if dataset.id.get_create_plist().get_nfilters() else 1
    room = ratio * min(dataset.id.get_storage_size(), dataset.file.id.get_filesize())
    if dataset.is_virtual or dataset.external or prod(shape) * dataset.dtype.itemsize > room:
        return "has a shape, but the file does not hold its values"
    for axis, length in zip(axes, shape, strict=True):
        if lengths.setdefault(axis, length) != length:
            return f"has {length} along its axis {axis}, where {lengths[axis]} are expected"
    return ""


def are_possible(name: str, values: NDArray[Any], sectors: int) -> bool:
    """Values have no checksum either. This finds only those that would break a figure."""
    if name in SECTOR_NUMBERS:
        return bool(values.min() >= 0 and values.max() < sectors)
    if name == "summary/percentile":
        return np.array_equal(values, np.arange(1, 100))
    if name in ("map/x", "map/y") and not (np.diff(values) > 0).all():
        return False
    if any(fnmatchcase(name, pattern) for pattern in BOUNDED):
        return bool((np.abs(values) <= FARTHEST).all())
    return values.dtype != np.float64 or not (np.isfinite(values) & (np.abs(values) > LARGEST)).any()
