"""Channels of TR 38.901 clause 7.5 as data, without a scheduler or a file."""

import ctypes
import importlib
import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .device_arrays import POINTER, SimulationHandle
from .dlpack import torch_side_stream
from .errors import InputError
from .library import Dataset
from .simulator import Config, Options, Settings, Simulator

if TYPE_CHECKING:
    from typing_extensions import Unpack


def channels(
    config: Config = None,
    settings: Settings = None,
    *,
    batches: int | None = 1,
    first_drop: int = 0,
    arrays: Literal["numpy", "torch"] = "numpy",
    **options: "Unpack[Options]",
) -> Iterator[dict[str, Any]]:
    """Yields `batches` batches, or with None ever more, of the config's `drops` drops and `slots` slots.

    A batch holds "channel" [drop, slot, ue, link, rb, ue_port, sector_port], "link_sector" [drop, ue, link],
    and the drop's datasets, such as "ue/x_m". They are new arrays; PyTorch's are on the simulation's GPU.
    """
    if arrays not in ("numpy", "torch"):
        raise InputError(f'arrays is {arrays!r}, but must be "numpy" or "torch".')
    if batches is not None and operator.index(batches) < 0:
        raise InputError(f"batches is {batches}, but must be 0 or more, or None.")
    with Simulator(config, settings, **options) as simulator:
        handle = SimulationHandle(simulator, "sectorsim_start_channels")
    first_drops = itertools.count(operator.index(first_drop), handle.state().drops)
    return _batches(handle, itertools.islice(first_drops, batches), arrays)


def _empty(shape: tuple[int, ...], dtype: str, gpu: int | None, arrays: str) -> tuple[Any, int]:
    """An array and its address."""
    if arrays == "numpy":
        array = np.empty(shape, dtype)
        return array, array.ctypes.data
    torch = importlib.import_module("torch")
    tensor = torch.empty(shape, dtype=getattr(torch, dtype), device="cpu" if gpu is None else f"cuda:{gpu}")
    return tensor, tensor.data_ptr()


def _batches(handle: SimulationHandle, first_drops: Iterable[int], arrays: str) -> Iterator[dict[str, Any]]:
    fade, dataset = handle.bind("sectorsim_channels", POINTER, POINTER, ctypes.c_size_t), Dataset()
    fade(ctypes.byref(dataset), None, 0)
    sources = handle.arrays()
    for first_drop in first_drops:
        if first_drop != handle.state().first_drop:
            handle.restart(first_drop)
        batch = {}
        stream = torch_side_stream(handle.gpu) if arrays == "torch" and handle.gpu is not None else None
        if stream is not None:
            stream.synchronize()  # its kernels may still use the memory that PyTorch is about to hand out
        batch["channel"], address = _empty(
            tuple(dataset.shape[: dataset.rank]), dataset.dtype, handle.gpu, arrays
        )
        fade(ctypes.byref(dataset), address, dataset.count * dataset.value_bytes)
        for name, source in sources.items():
            batch[name], address = _empty(source.shape, source.dtype.name, handle.gpu, arrays)
            handle.copy(address, source.address, source.nbytes)
        if stream is not None:
            handle.bind("sectorsim_wait")()
        yield batch
