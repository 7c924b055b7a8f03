"""The library's simulation handle, and the arrays that it holds on the host or a GPU."""

import ctypes
import itertools
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import dlpack
from .library import Dataset, function, raise_for
from .simulator import Simulator

POINTER = ctypes.c_void_p


class State(ctypes.Structure):
    """sectorsim_state."""

    _fields_ = (
        ("backend", ctypes.c_char_p),
        ("gpu", ctypes.c_int),
        *((name, ctypes.c_longlong) for name in ("sectors", "first_drop", "drops", "slot", "slots")),
        ("slot_s", ctypes.c_double),
        ("rb_hz", ctypes.c_double),
    )


class SimulationHandle:
    """It is freed with the last array that views it, in whatever framework."""

    def __init__(self, simulator: Simulator, start: str) -> None:
        self._pointer = POINTER()
        self._lock = threading.Lock()  # calls release the GIL
        weakref.finalize(
            self, function("sectorsim_simulation_free", None, POINTER), self._pointer
        ).atexit = False
        simulator.call(function(start, ctypes.c_int, POINTER, POINTER), ctypes.byref(self._pointer))
        gpu = self.state().gpu
        self.gpu: int | None = gpu if gpu >= 0 else None

    def state(self) -> Any:
        return function("sectorsim_simulation_state", State, POINTER)(self._pointer)

    def bind(self, name: str, *argtypes: Any) -> Callable[..., None]:
        """A function that takes the handle and gives a status, as one that raises."""
        bound = function(name, ctypes.c_int, POINTER, *argtypes)

        def call(*arguments: Any) -> None:
            with self._lock:
                if status := bound(self._pointer, *arguments):
                    raise_for(
                        status,
                        function("sectorsim_simulation_error", ctypes.c_char_p, POINTER)(self._pointer),
                    )

        return call

    def restart(self, first_drop: int) -> None:
        # ctypes would wrap a larger number round.
        self.bind("sectorsim_restart", ctypes.c_longlong)(max(min(first_drop, 2**63 - 1), -(2**63)))

    def copy(self, target: int, source: int, size: int) -> None:
        self.bind("sectorsim_copy", POINTER, POINTER, ctypes.c_size_t)(target, source, size)

    def arrays(self) -> "dict[str, DeviceArray]":
        describe = function("sectorsim_array", ctypes.c_char_p, POINTER, ctypes.c_size_t, POINTER, POINTER)
        arrays = {}
        for index in itertools.count():
            dataset, address = Dataset(), ctypes.c_size_t()
            if not (name := describe(self._pointer, index, ctypes.byref(dataset), ctypes.byref(address))):
                break
            arrays[name.decode().removeprefix("/")] = DeviceArray(self, address.value, dataset)
        return arrays


class DeviceArray:
    """An array of a simulation, which each step overwrites.

    `torch.from_dlpack(array)` and its like give a view that follows it. `numpy.asarray(array)` gives a copy.
    """

    def __init__(self, handle: SimulationHandle, address: int, dataset: Dataset) -> None:
        self._handle, self.address = handle, address
        self.shape: tuple[int, ...] = tuple(dataset.shape[: dataset.rank])
        self.dtype = np.dtype(bool if dataset.dtype == "uint8" else dataset.dtype)
        self.nbytes: int = dataset.count * dataset.value_bytes

    def __repr__(self) -> str:
        where = "the host" if self._handle.gpu is None else f"GPU {self._handle.gpu}"
        return f"<DeviceArray {self.shape} {self.dtype} on {where}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("use numpy.from_dlpack for a view")
        values = np.empty(self.shape, self.dtype)
        self._handle.copy(values.ctypes.data, self.address, self.nbytes)
        return np.asarray(values, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (dlpack.CPU, 0) if self._handle.gpu is None else (dlpack.CUDA, self._handle.gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("only a view on the same device can be given; numpy.asarray makes a copy")
        if stream not in (None, dlpack.LEGACY_DEFAULT_STREAM):
            self._handle.bind("sectorsim_wait")()
        return dlpack.export(self.address, self.shape, self.dtype, self._handle.gpu, self._handle)
