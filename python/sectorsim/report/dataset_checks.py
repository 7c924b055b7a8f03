"""Checks that a dataset has the axes, type and values that the figures need."""

from fnmatch import fnmatchcase
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

SETTINGS: tuple[str, ...] = (
    "x_m",
    "y_m",
    "height_m",
    "azimuth_deg",
    "*_tilt_deg",
    "power_dbm",
    "site",
    "name",
)
SETTINGS += ("latitude_deg", "longitude_deg", "ground_m", "feeder_loss_db", "reuse_group", "antenna")
# The axes of the datasets that a report reads. The first pattern that fits counts.
AXES = {
    **{f"sector/{name}": ("sector",) for name in SETTINGS},
    "sector/interference_db": ("sector", "sector"),
    "sector/*": ("drop", "sector"),
    "ue/singular_values_db": ("drop", "ue", "index"),
    "ue/*": ("drop", "ue"),
    "aggressor/*": ("aggressor",),
    "receiver/tail_share": ("tail_share",),
    "receiver/tail_*": ("receiver", "tail_share"),
    "receiver/inr_bin_db": ("inr_bin_db",),
    "receiver/inr_histogram": ("receiver", "inr_bin_db"),
    "receiver/*sector_share": ("receiver", "sector"),
    "receiver/*": ("receiver",),
    "map/crs": (),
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
SECTOR_NUMBERS = ("map/best_server", "summary/worst_victim", "summary/worst_interferer", "ue/serving_sector")
BOUNDED: tuple[str, ...] = ("sector/interference_db", "sector/?_m", "sector/*_deg", "ue/?_m", "map/?")
BOUNDED += ("aggressor/?_m", "receiver/?_m", "receiver/inr_bin_db", "receiver/protection_inr_db")
TEXTS = ("sector/name", "sector/antenna", "receiver/name")
MAX_MAGNITUDE = 1e9
FLOAT32_MAX = float(np.finfo(np.float32).max)


def shape_or_type_error(name: str, dataset: Any, lengths: dict[str, int]) -> str:
    """Empty if there is none. `lengths` records each axis's length when it is first seen."""
    if not isinstance(dataset, h5py.Dataset):
        return "is not a dataset"
    name = name.removeprefix("uplink/")
    axes = next(axes for pattern, axes in AXES.items() if fnmatchcase(name, pattern))
    shape = dataset.shape
    if shape is None or len(shape) != len(axes) or 0 in shape:
        return f"has the shape {shape}, but its axes must be ({', '.join(axes)})"
    if dataset.dtype.kind not in ("SO" if name in TEXTS else "iu" if name in SECTOR_NUMBERS else "iuf"):
        return f"has the wrong type, {dataset.dtype}"
    for axis, length in zip(axes, shape, strict=True):
        if lengths.setdefault(axis, length) != length:
            return f"has {length} along its axis {axis}, where {lengths[axis]} are expected"
    return ""


def are_possible(name: str, values: NDArray[Any], sectors: int) -> bool:
    """HDF5 has no checksum for values. This finds only damage that would break a figure."""
    name = name.removeprefix("uplink/")
    if name in SECTOR_NUMBERS:
        return bool(values.min() >= 0 and values.max() < sectors)
    if name == "summary/percentile":
        return np.array_equal(values, np.arange(1, 100))
    if name == "sector/latitude_deg":
        return bool((np.abs(values) <= 90).all())
    if name in ("map/x", "map/y") and not (np.diff(values) > 0).all():
        return False
    if any(fnmatchcase(name, pattern) for pattern in BOUNDED):
        return bool((np.abs(values) <= MAX_MAGNITUDE).all())
    return values.dtype != np.float64 or not (np.isfinite(values) & (np.abs(values) > FLOAT32_MAX)).any()
