"""Chooses the format by the output's ending, and writes the file."""

import importlib
import json
import re
from contextlib import ExitStack
from pathlib import Path

from ..report.destination import Destination
from ..report.errors import BadInput
from ..report.result import FileResult, Result
from .contents import Request

# Each module has `encode`. Only the one that is needed is imported, with its libraries.
FORMATS = {
    ".tif": "geotiff",
    ".tiff": "geotiff",
    ".kmz": "kmz",
    ".gpkg": "geopackage",
    ".csv": "sector_table",
}
STORED_RASTER = "sectorsim raster:"  # starts a resampled grid, which only sectorsim can read
STALE_SIDECARS = (".aux.xml", ".ovr")  # GDAL would show the replaced raster's statistics and overviews


def main(output: str, force: str, printing: str, raster: str, with_inputs: str, operand: str) -> None:
    """The arguments come from cli/export.c. An option that was not given is empty."""
    with ExitStack() as stack:
        result = FileResult(Path(operand), operand, stack)
        write_export(result, output, raster, bool(with_inputs), bool(force))
        georeferenced = "sector/latitude_deg" in result
    if printing == "json":
        print(json.dumps({"output": output, "georeferenced": georeferenced}))
    elif printing == "text":
        print(
            f"Wrote {output}"
            + ("" if georeferenced else ", in the network's metres, without a coordinate system")
        )


def write_export(result: Result, output: str, raster: str, with_inputs: bool, force: bool) -> None:
    destination = Destination(output, "")
    if not (name := FORMATS.get(destination.page.suffix.lower())):
        raise BadInput(f"{output} must end in .tif, .kmz, .gpkg or .csv, which picks the format")
    if raster and not (result.is_map and name in ("geotiff", "kmz")):
        raise BadInput("--raster is for a map that is written as .tif or .kmz")
    stored = result.inputs()
    sources = [*stored, *re.findall(r'"(/[^"]*)"', result.config)]
    destination.check([result.path, *map(Path, sources)], replace=force)
    if name == "geopackage" and Path(f"{output}-wal").exists():
        raise BadInput(f"{output} is open in another program, as {output}-wal shows. Close it there first.")
    texts = {path: text for path, text in stored.items() if text and not text.startswith(STORED_RASTER)}
    inputs = {"config": result.config, **texts} if with_inputs else {}
    request = Request(result, destination.page.stem, raster, inputs)
    replaces = destination.page.exists()
    destination.write(importlib.import_module(f".{name}", __package__).encode(request), {})
    if replaces and name == "geotiff":
        for ending in STALE_SIDECARS:
            Path(output + ending).unlink(missing_ok=True)
