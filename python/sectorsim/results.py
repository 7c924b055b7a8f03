"""An output, in memory or on the disk, as an xarray.DataTree."""

import ctypes
import io
import os
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import xarray as xr

from .errors import InputError
from .library import function, raise_for

NETCDF_COPY = "_nc4_non_coord_"  # starts the name of a dataset that only repeats another
# Attributes that HDF5 and netCDF keep for the dimensions.
STRUCTURE = {"CLASS", "NAME", "DIMENSION_LABELS", "DIMENSION_LIST", "REFERENCE_LIST"}
MAPPED_BYTES = 64 << 20  # a file's larger datasets are read as they are used


class FileImage(io.RawIOBase):
    """Lets h5py read the library's memory, of which io.BytesIO would make a copy."""

    def __init__(self, address: int, size: int) -> None:
        self.memory = memoryview((ctypes.c_char * size).from_address(address)).cast("B")
        self.position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, len(self.memory))[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        part = self.memory[self.position : self.position + len(target)]
        target[: len(part)] = part
        self.position += len(part)
        return len(part)


def read_values(dataset: h5py.Dataset, path: str | None) -> Any:
    if h5py.check_string_dtype(dataset.dtype):
        return np.array(dataset.asstr("utf-8", "replace")[()], dtype=str)
    if path and dataset.nbytes > MAPPED_BYTES and (offset := dataset.id.get_offset()):
        return np.asarray(np.memmap(path, dataset.dtype, "c", offset, dataset.shape))
    return dataset[()]


def read_group(group: h5py.Group, path: str | None, groups: dict[str, xr.Dataset]) -> None:
    variables, children = {}, []
    for name, item in group.items():
        if isinstance(item, h5py.Group):
            children.append(item)
        elif not name.startswith(NETCDF_COPY):
            attributes = item.attrs
            dimensions = tuple(attributes["DIMENSION_LABELS"]) if item.ndim else ()
            described = {key: attributes[key] for key in attributes if key not in STRUCTURE}
            variables[name] = xr.Variable(dimensions, read_values(item, path), described)
    groups[group.name] = xr.Dataset(variables, attrs=dict(group.attrs))
    for child in children:
        read_group(child, path, groups)


def read_tree(source: str | FileImage) -> xr.DataTree:
    groups: dict[str, xr.Dataset] = {}
    path = source if isinstance(source, str) else None
    with h5py.File(source, "r") as file:
        read_group(file, path, groups)
    return xr.DataTree.from_dict(groups)


def open_tree(path: str | os.PathLike[str]) -> xr.DataTree:
    """Of a file that has been screened, or has just been written."""
    try:
        return read_tree(os.fspath(path))
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:  # h5py raises all of these
        raise InputError(f"{os.fspath(path)} is damaged: {error}") from error


def free_result(result: ctypes.c_void_p) -> None:
    function("sectorsim_result_free", None, ctypes.c_void_p)(result)


def ask_result(result: ctypes.c_void_p, name: str, *arguments: Any) -> None:
    """Calls a function that takes a result and pointers, and gives a status."""
    status = function(name, ctypes.c_int, *[ctypes.c_void_p] * (1 + len(arguments)))(result, *arguments)
    raise_for(status, function("sectorsim_result_error", ctypes.c_char_p, ctypes.c_void_p)(result))


def result_text(result: ctypes.c_void_p, name: str) -> str:
    return bytes(function(name, ctypes.c_char_p, ctypes.c_void_p)(result)).decode(errors="surrogateescape")


def copy_tree(result: ctypes.c_void_p) -> xr.DataTree:
    """Of a run or map in memory."""
    address, size = ctypes.c_size_t(), ctypes.c_size_t()
    ask_result(result, "sectorsim_file_image", ctypes.byref(address), ctypes.byref(size))
    return read_tree(FileImage(address.value, size.value))


def take_tree(result: ctypes.c_void_p) -> xr.DataTree:
    """The same, and frees the result."""
    try:
        return copy_tree(result)
    finally:
        free_result(result)
