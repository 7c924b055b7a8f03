"""The library's simulator handle, loaded with a config, settings and options."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import pandas as pd

from .callbacks import Callbacks
from .errors import InputError, SimulationError
from .library import encode, function, raise_for
from .screening import is_hdf5, screen
from .settings import flatten, list_text, spell

if TYPE_CHECKING:
    from typing_extensions import Unpack

LIST_KEYS = {"sectors": "layout.file", "ues": "ue.file"}
LIST_ENDING = "-dataframe.csv"


@dataclass(frozen=True, eq=False)
class Plan:
    """What `optimise` returns. It serves as a config: that of the network with all the changes."""

    changes: pd.DataFrame
    gains: pd.DataFrame
    config: str = field(repr=False)  # the text of plan.cfg
    lists: Mapping[str, str] = field(repr=False)  # those from DataFrames, as CSV, by the paths that it has


FilePath: TypeAlias = str | os.PathLike[str]
Settings: TypeAlias = Mapping[str, Any] | None
Config: TypeAlias = FilePath | Settings | Plan


class Options(TypedDict, total=False):
    """None is the same as leaving one out. All but the first three are the command's."""

    sectors: pd.DataFrame | None
    ues: pd.DataFrame | None
    progress: bool | None
    backend: str | None
    threads: int | None
    device: int | str | Sequence[int] | None
    memory_limit: int | str | None
    shared_memory: int | str | None


class Simulator:
    """A context manager. `config` is a config file, an earlier output, a plan, or settings of its own.

    A DataFrame is read as if it were a file in `list_folder`, or else in the current one.
    """

    def __init__(
        self,
        config: Config = None,
        settings: Settings = None,
        list_folder: Path | None = None,
        /,
        **options: "Unpack[Options]",
    ) -> None:
        for name in options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"there is no option {name!r}. The options are {', '.join(Options.__annotations__)}; "
                "a config's keys go in the dict of settings."
            )
        self.progress = options.get("progress") in (None, True)
        self.list_folder = list_folder
        self.lists: dict[str, str] = {}  # all that are in memory, by their whole paths
        self.frames: dict[str, str] = {}  # those of them that lie in list_folder
        self.handle = ctypes.c_void_p(function("sectorsim_new", ctypes.c_void_p)())
        if not self.handle:
            raise SimulationError("out of host memory")
        try:
            self._load(config, settings, options)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Simulator":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        function("sectorsim_free", None, ctypes.c_void_p)(self.handle)
        self.handle = ctypes.c_void_p()

    def call(self, function: Callable[..., int], *arguments: Any) -> None:
        """Calls function(handle, *arguments), with its warnings and its failure as Python's."""
        callbacks = Callbacks(self.progress)
        with callbacks.installed(self.handle):
            status = function(self.handle, *arguments)
        if isinstance(callbacks.raised, KeyboardInterrupt) and status:
            raise KeyboardInterrupt(self._error().decode(errors="replace"))  # which says what is saved
        if callbacks.raised is not None:
            raise callbacks.raised
        raise_for(status, self._error())

    def set_option(self, name: str, value: object) -> None:
        if value is not None:
            text = ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
            spelled = text.lower() if text in ("True", "False") else text
            self._give("sectorsim_set_option", name.replace("_", "-"), spelled)

    def _error(self) -> bytes:
        return bytes(function("sectorsim_error", ctypes.c_char_p, ctypes.c_void_p)(self.handle))

    def _give(self, name: str, *texts: FilePath) -> None:
        taking_texts = function(name, ctypes.c_int, ctypes.c_void_p, *[ctypes.c_char_p] * len(texts))
        self.call(taking_texts, *(encode(text) for text in texts))

    def _load(self, config: Config, settings: Settings, options: Options) -> None:
        keys: list[tuple[str, Any]] = []
        planned: dict[str, str] = {}  # a plan's lists, which a new plan's folder needs too
        if isinstance(config, str | os.PathLike):
            if is_hdf5(config):
                screen(config)
            self._give("sectorsim_load_file", config)
        elif isinstance(config, Plan):
            self._give("sectorsim_load_text", config.config)
            for path, text in config.lists.items():
                self._add_file(path, text)
                planned[Path(path).name.removesuffix(LIST_ENDING)] = text
        elif isinstance(config, Mapping):
            keys += flatten(config)
        elif config is not None:
            raise InputError(f"the config must be a file's path or a dict of settings, not {config!r:.100}")
        if settings is not None:
            keys += flatten(settings)
        for name, table in (("sectors", options.get("sectors")), ("ues", options.get("ues"))):
            if table is not None:
                keys += self._add_list(name, list_text(name, table), dict(keys))
            elif name in planned and self.list_folder and LIST_KEYS[name] not in dict(keys):
                keys += self._add_list(name, planned[name], dict(keys))
        for key, value in keys:
            self._give("sectorsim_set", key, spell(key, value))
        for name, value in options.items():
            if name not in ("sectors", "ues", "progress"):
                self.set_option(name, value)

    def _add_list(self, name: str, text: str, given: dict[str, Any]) -> list[tuple[str, str]]:
        """Returns the settings that name it."""
        path = os.path.join(self.list_folder or "", name + LIST_ENDING)
        keys = {**({"layout.type": "file"} if name == "sectors" else {}), LIST_KEYS[name]: path}
        for key, value in keys.items():
            if given.get(key, value) != value:
                raise InputError(f"{name}= takes the place of the setting {key}. Drop one.")
        self.frames[path] = text
        self._add_file(path, text)
        if self.list_folder and name == "sectors" and "layout.antenna_folder" not in given:
            keys["layout.antenna_folder"] = os.getcwd()
        return list(keys.items())

    def _add_file(self, path: str, text: str) -> None:
        self._give("sectorsim_add_file", path, text)
        self.lists[os.path.abspath(path)] = text
