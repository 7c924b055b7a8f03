"""DLPack's capsules, by which arrays pass between frameworks without a copy. The layouts are dlpack.h's."""

import ctypes
import sys
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError

CPU, CUDA, CUDA_HOST = 1, 2, 3
LEGACY_DEFAULT_STREAM = 1
TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


class Tensor(ctypes.Structure):
    """DLTensor, with which a DLManagedTensor starts."""

    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor_in(capsule: Any) -> Tensor:
    return Tensor.from_address(_pointer_of(capsule, b"dltensor"))


class _Memory:
    """Lets NumPy describe memory that it never reads, and keep its owner alive."""

    def __init__(self, address: int, shape: tuple[int, ...], dtype: np.dtype[Any], owner: object) -> None:
        self.__array_interface__ = {
            "data": (address, False),
            "shape": shape,
            "typestr": dtype.str,
            "version": 3,
        }
        self.owner = owner


def export(address: int, shape: tuple[int, ...], dtype: np.dtype[Any], gpu: int | None, owner: object) -> Any:
    """NumPy makes the capsule, since a deleter written in Python could be called after Python has ended."""
    capsule = np.asarray(_Memory(address, shape, dtype, owner)).__dlpack__()
    if gpu is not None:
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_id = CUDA, gpu
    return capsule


class Borrowed(NamedTuple):
    address: int
    owner: object  # the address holds as long as this lives


def torch_side_stream(gpu: int) -> Any:
    """PyTorch's current stream, or None if that is the default one, which the library shares."""
    stream = sys.modules["torch"].cuda.current_stream(gpu)
    return stream if stream.cuda_stream else None


def _is_torchs(array: Any) -> bool:
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def borrow(name: str, array: Any, shape: tuple[int, ...], dtype: str, gpu: int | None) -> Borrowed:
    """A GPU's array as it is, or the host's converted to `dtype` where that loses nothing that matters."""
    if _is_torchs(array):
        # Its __dlpack__ would take half as long as a small slot, to find that there is no stream to wait for.
        fits = array.shape == shape and str(array.dtype) == f"torch.{dtype}" and array.is_contiguous()
        if fits and gpu is not None and array.get_device() == gpu and torch_side_stream(gpu) is None:
            return Borrowed(array.data_ptr(), array)
        array = array.detach()
    device_type, device_id = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (CPU, 0)
    if device_type in (CPU, CUDA_HOST):
        return _borrow_from_host(name, array, shape, dtype)
    if (device_type, device_id) != (CUDA, gpu):
        own = "the CPU" if gpu is None else f"GPU {gpu}"
        raise InputError(f"{name} is on another device, number {device_id}, and the simulation on {own}.")
    return _borrow_from_gpu(name, array.__dlpack__(stream=LEGACY_DEFAULT_STREAM), shape, dtype)


def _borrow_from_gpu(name: str, capsule: Any, shape: tuple[int, ...], dtype: str) -> Borrowed:
    tensor = _tensor_in(capsule)
    _check_shape(name, tuple(tensor.shape[: tensor.ndim]), shape)
    if (found := f"{TYPE_NAMES.get(tensor.code)}{tensor.bits}") != dtype:
        raise InputError(f"{name} is {found}, but on a GPU must be {dtype}.")
    strides, packed = tensor.strides, 1
    for axis in reversed(range(len(shape)) if strides else ()):
        if shape[axis] > 1 and strides[axis] != packed:
            raise InputError(f"{name} has gaps or another order of axes, but on a GPU must be contiguous.")
        packed *= shape[axis]
    return Borrowed(tensor.data + tensor.byte_offset, capsule)


def _check_shape(name: str, found: tuple[int, ...], shape: tuple[int, ...]) -> None:
    if found != shape:
        raise InputError(f"{name} has the shape {found}, but must have {shape}.")


def _borrow_from_host(name: str, array: Any, shape: tuple[int, ...], dtype: str) -> Borrowed:
    given = np.asarray(array)
    _check_shape(name, given.shape, shape)
    if not np.can_cast(given.dtype, dtype, "same_kind"):
        raise InputError(f"{name} is {given.dtype}, but must be {dtype} or of its kind.")
    with np.errstate(over="ignore"):  # the library then names the infinite value
        values = np.ascontiguousarray(given, dtype)
    if values.dtype.kind == "i" and values.dtype != given.dtype and not np.array_equal(values, given):
        raise InputError(f"{name} holds a number that does not fit {dtype}.")
    return Borrowed(values.ctypes.data, values)
