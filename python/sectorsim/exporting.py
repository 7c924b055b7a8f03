"""The command `export` as a function."""

import os
from contextlib import ExitStack
from pathlib import Path

import xarray as xr

from .errors import InputError, SimulationError
from .exports.command import write_export
from .report.errors import BadInput, Failure
from .report.result import FileResult, Result
from .report.tree_result import TreeResult
from .screening import screen
from .simulator import FilePath


def export(
    result: xr.DataTree | FilePath,
    output: FilePath,
    *,
    raster: str | None = None,
    with_inputs: bool = False,
    force: bool = False,
) -> None:
    """Writes a map or a run, in memory or in a file, as .tif, .kmz, .gpkg or .csv by the ending of `output`.

    `raster` picks one of a map's. Only `with_inputs` does it hold the config, lists and antenna files.
    """
    try:
        with ExitStack() as stack:
            if isinstance(result, str | os.PathLike):
                screen(result)
                found: Result = FileResult(Path(result), os.fspath(result), stack)
            else:
                found = TreeResult(result, "the result")
            write_export(found, os.fspath(output), raster or "", with_inputs, force)
    except BadInput as error:
        raise InputError(str(error)) from None
    except Failure as error:
        raise SimulationError(str(error)) from None
