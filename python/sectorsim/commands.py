"""The commands run, map, sweep and check as functions, and `open` for their outputs."""

import contextlib
import csv
import ctypes
import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, cast

import pandas as pd
import xarray as xr

from .errors import InputError
from .library import encode, function
from .results import ask_result, copy_tree, free_result, open_tree, result_text
from .screening import is_hdf5, screen
from .settings import flatten, spell
from .simulator import Config, FilePath, Options, Settings, Simulator

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Check(TypedDict):
    """As `sectorsim check --json`."""

    sectors: int
    ues: int
    resource_blocks: int
    drops: int
    slots: int
    samples: int
    backend: str
    working_bytes: int
    summary_bytes: int
    output_bytes: int
    config: str


@contextlib.contextmanager
def result_of(simulator: Simulator, name: str, *arguments: Any) -> Iterator[ctypes.c_void_p]:
    """`arguments` are ctypes values, between the simulator and the result."""
    result = ctypes.c_void_p()
    types: list[Any] = [type(argument) for argument in arguments]
    making = function(name, ctypes.c_int, ctypes.c_void_p, *types, ctypes.c_void_p)
    try:
        simulator.call(making, *arguments, ctypes.byref(result))
        yield result
    finally:
        free_result(result)


def destination(simulator: Simulator, output: FilePath | None, **options: float | None) -> ctypes.c_char_p:
    for name, value in options.items():
        if output is None and value is not None and value is not False:
            raise InputError(f"{name}= has no effect without output=")
        simulator.set_option(name, value)
    return ctypes.c_char_p(None if output is None else encode(output))


def screen_resumed(paths: Iterable[FilePath], force: bool) -> None:
    """The library opens these to see whether they are finished. With `force` it would replace a bad one."""
    for path in filter(is_hdf5, paths):
        try:
            screen(path)
        except InputError as error:
            raise InputError(f"{error}. Delete it{', or leave out resume=' * force}.") from None


def tree_of(simulator: Simulator, name: str, output: FilePath | None, **options: float | None) -> xr.DataTree:
    with result_of(simulator, name, destination(simulator, output, **options)) as result:
        if output is None:
            return copy_tree(result)
    return open_tree(output)


def run(
    config: Config = None,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    force: bool = False,
    resume: bool = False,
    checkpoint_seconds: float | None = None,
    **options: "Unpack[Options]",
) -> xr.DataTree:
    """Simulates, and returns the output's groups. Only with `output` is a file written.

    `config` is a config file, an earlier output or a dict of settings. `settings` are as --set takes them:
    {"drops": 10, "sector.power_dbm": 43}. `sectors=` and `ues=` take a list as a DataFrame, and `backend=`,
    `threads=`, `device=` and `memory_limit=` are the command's options.
    """
    with Simulator(config, settings, **options) as simulator:
        if output is not None and resume:
            screen_resumed([output], force)
        return tree_of(
            simulator,
            "sectorsim_run",
            output,
            force=force,
            resume=resume,
            checkpoint_seconds=checkpoint_seconds,
        )


def map(
    config: Config = None,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    force: bool = False,
    **options: "Unpack[Options]",
) -> xr.DataTree:
    """Makes coverage rasters, in the group "map". The arguments are those of `run`."""
    with Simulator(config, settings, **options) as simulator:
        return tree_of(simulator, "sectorsim_map", output, force=force)


def varied_values(vary: Mapping[str, Any]) -> dict[str, list[Any]]:
    varied = {}
    for key, values in flatten(vary):
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise InputError(f"vary: {key} is {values!r:.100}, but must be a list of values.")
        varied[key] = list(values)
    return varied


def summary_table(text: str, varied: dict[str, list[Any]]) -> pd.DataFrame:
    """With the caller's own values in place of their spelling. read_csv of pandas 2 would lose bits."""
    header, *rows = csv.reader(io.StringIO(text))
    cells = [
        [
            row[0],
            *values,
            int(row[len(values) + 1]),
            *(float(cell or "nan") for cell in row[len(values) + 2 :]),
        ]
        for row, values in zip(rows, itertools.product(*varied.values()), strict=True)
    ]
    return pd.DataFrame(cells, columns=header)


def crossing_records(text: str, varied: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """The rows of until.csv, with the caller's own values of the other keys."""
    *others, _ = varied
    return [
        {
            name: cell if name in ("key", "metric", "remark") else float(cell or "nan")
            for name, cell in row.items()
            if name not in others
        }
        | dict(zip(others, values, strict=True))
        for row, values in zip(
            csv.DictReader(io.StringIO(text)),
            itertools.product(*(varied[key] for key in others)),
            strict=True,
        )
    ]


def sweep(
    config: Config = None,
    settings: Settings = None,
    *,
    vary: Mapping[str, Any],
    until: str | None = None,
    output: FilePath | None = None,
    force: bool = False,
    resume: bool = False,
    checkpoint_seconds: float | None = None,
    **options: "Unpack[Options]",
) -> pd.DataFrame:
    """Runs every combination of `vary`, such as {"sector.power_dbm": [40, 43]}, and returns summary.csv.

    `output` is a folder, in which finished combinations are skipped. The other arguments are those of `run`.
    With `until`, such as "mean_throughput_loss_percent=5", it also finds the value of the last key that just
    meets it. The table's `attrs["until"]` then has a dict for each row of until.csv.
    """
    if not isinstance(until, str | None):
        raise InputError(f'until is {until!r:.100}, but must be a text such as "inr_db_mean=-6".')
    varied = varied_values(vary)
    texts = [encode(f"{key}={','.join(spell(key, item) for item in items)}") for key, items in varied.items()]
    with Simulator(config, settings, **options) as simulator:
        folder = destination(
            simulator, output, force=force, resume=resume, checkpoint_seconds=checkpoint_seconds
        )
        if output is not None and os.path.isdir(output) and (resume or not force):
            screen_resumed(Path(output).glob("*=*.h5"), force)
        variations = (ctypes.c_char_p * len(texts))(*texts)
        criterion = ctypes.c_char_p(None if until is None else encode(until))
        with result_of(
            simulator, "sectorsim_sweep_until", variations, ctypes.c_size_t(len(texts)), criterion, folder
        ) as result:
            table = summary_table(result_text(result, "sectorsim_table"), varied)
            if until is not None:
                table.attrs["until"] = crossing_records(result_text(result, "sectorsim_until"), varied)
    return table


def check(config: Config = None, settings: Settings = None, **options: "Unpack[Options]") -> Check:
    """Validates a config without running it, and returns it resolved, with the job's size and memory."""
    found: dict[str, int | str] = {}
    size = ctypes.c_double()
    with (
        Simulator(config, settings, **options) as simulator,
        result_of(simulator, "sectorsim_check") as result,
    ):
        for name, kind in Check.__annotations__.items():
            if kind is str:
                found[name] = result_text(result, f"sectorsim_{name}")
            else:
                ask_result(result, "sectorsim_size", encode(name), ctypes.byref(size))
                found[name] = int(size.value)
    return cast(Check, found)


def open(path: FilePath) -> xr.DataTree:
    """The output of an earlier run or map, as `run` or `map` returns it."""
    screen(path)
    return open_tree(path)
