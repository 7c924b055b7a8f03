"""A run or a map as the figures and tables read it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

from . import dataset_checks
from .errors import BadInput

Array = NDArray[Any]
BLOCK_VALUES = 1 << 22
READ_ERRORS = (OSError, KeyError, ValueError, RuntimeError, TypeError, AttributeError, OverflowError)


class Result(ABC):
    """Datasets go by their paths, without the leading slash."""

    path: Path
    label: str
    config: str
    version: str
    is_map: bool
    sector_count: int

    @abstractmethod
    def __contains__(self, name: str) -> bool: ...

    @abstractmethod
    def read(self, name: str, part: Any = ()) -> Array: ...

    @abstractmethod
    def shape(self, name: str) -> tuple[int, ...]: ...

    @abstractmethod
    def members(self, group: str) -> list[str]: ...

    @abstractmethod
    def attribute(self, name: str, attribute: str) -> str: ...

    @abstractmethod
    def inputs(self) -> dict[str, str]:
        """The stored text of each input file, by its path. It is empty where there is none."""

    def rank(self, name: str) -> int:
        return len(self.shape(name))

    def is_scalar(self, name: str) -> bool:
        return not self.rank(name)

    def blocks(self, name: str) -> Iterator[Array]:
        """A dataset with two axes, some rows at a time."""
        rows, columns = self.shape(name)
        step = max(1, BLOCK_VALUES // columns)
        return (self.read(name, np.s_[row : row + step]) for row in range(0, rows, step))

    def texts(self, name: str) -> list[str]:
        return [_text(value) for value in self.read(name)]

    def read_if_there(self, name: str) -> Array | None:
        return self.read(name) if name in self else None

    def unit(self, name: str) -> str:
        unit = self.attribute(name, "units")
        return {"1": "", "percent": "%", "degree": "°"}.get(unit, unit)

    def long_name(self, name: str) -> str:
        return capitalised(self.attribute(name, "long_name"))

    def setting(self, key: str) -> str:
        """The value of a top-level config key."""
        found = re.search(rf"^{key} = (.*?)L?;$", self.config, re.MULTILINE)
        return found[1].strip('"') if found else ""

    @cached_property
    def sector_names(self) -> list[str]:
        if "sector/name" in self:
            return self.texts("sector/name")
        return [str(index) for index in range(self.sector_count)]

    @cached_property
    def receiver_names(self) -> list[str]:
        """One without a name goes by its index."""
        names = (
            self.texts("receiver/name") if "receiver/name" in self else [""] * self.shape("receiver/x_m")[0]
        )
        return [name or str(index) for index, name in enumerate(names)]

    @property
    def is_snapshots(self) -> bool:
        """Such a run keeps nothing of its UEs."""
        return "receiver/inr_db" in self and "ue/x_m" not in self


class FileResult(Result):
    """A file that the command has screened. Read errors become BadInput."""

    def __init__(self, path: Path, label: str, stack: ExitStack) -> None:
        self.path, self.label = path, label
        self._lengths = {"percentile": 99}
        with self._reading():
            self._file = stack.enter_context(h5py.File(path, "r"))
            attributes = self._file.attrs
            if "config" not in attributes:
                raise BadInput(f"{path} is an HDF5 file, but not a finished sectorsim output")
            self.config = _text(attributes["config"])
            self.version = _text(attributes["sectorsim_version"])
        self.is_map = "map" in self
        self.sector_count = self.shape("sector/x_m")[0]

    @contextmanager
    def _reading(self, dataset: str = "") -> Iterator[None]:
        try:
            yield
        except READ_ERRORS as error:
            if isinstance(error, OSError) and error.errno:
                raise BadInput(f"cannot read {self.path}: {os.strerror(error.errno)}") from error
            if dataset:
                raise BadInput(f"{self.path} is damaged: /{dataset} is missing or unreadable") from error
            raise BadInput(f"{self.path} is not an HDF5 file, or is truncated or damaged") from error

    def __contains__(self, name: str) -> bool:
        with self._reading(name):
            return name in self._file

    def _dataset(self, name: str) -> Any:
        dataset = self._file[name]
        if fault := dataset_checks.shape_or_type_error(name, dataset, self._lengths):
            raise BadInput(f"{self.path} is damaged: /{name} {fault}")
        return dataset

    def read(self, name: str, part: Any = ()) -> Array:
        with self._reading(name):
            values = np.asarray(self._dataset(name)[part])
        if not dataset_checks.are_possible(name, values, self.sector_count):
            raise BadInput(f"{self.path} is damaged: /{name} holds impossible values")
        return values

    def shape(self, name: str) -> tuple[int, ...]:
        with self._reading(name):
            return tuple(self._dataset(name).shape)

    def rank(self, name: str) -> int:
        with self._reading(name):
            return len(self._file[name].shape or ())

    def inputs(self) -> dict[str, str]:
        with self._reading("inputs"):
            stored = [item.attrs for item in self._file.get("inputs", {}).values()]
            return {_text(each["path"]): _text(each.get("text", "")) for each in stored}

    def members(self, group: str) -> list[str]:
        if group == "summary" and self.is_snapshots and group not in self:
            return []
        with self._reading(group):
            return [_text(name) for name in self._file[group].keys()]  # noqa: SIM118, raises for a dataset

    def attribute(self, name: str, attribute: str) -> str:
        with self._reading(name):
            return _text(self._file[name].attrs[attribute])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
