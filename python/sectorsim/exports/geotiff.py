"""A map's rasters as the named bands of a GeoTIFF, on the map's own pixels."""

import ctypes
import json

import numpy as np

from ..report.errors import BadInput
from . import gdal
from .contents import Request, chosen_rasters, with_two_axes

FIRST_BANDS = ("rsrp_dbm", "sinr_db", "best_server", "servers")
GDT_INT32, GDT_FLOAT32, GF_WRITE = 5, 6, 1
OPTIONS = ("COMPRESS=DEFLATE", "TILED=YES", "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER")


def encode(request: Request) -> bytes:
    result = request.result
    if not result.is_map:
        raise BadInput(
            f"{result.path} is a run, which has no rasters. Export a map, or this as .gpkg, .kmz or .csv."
        )
    names = chosen_rasters(request, list(dict.fromkeys([*FIRST_BANDS, *with_two_axes(result, "map")])))
    x, y = result.read("map/x"), result.read("map/y")
    width, height = (x[-1] - x[0]) / (len(x) - 1), (y[-1] - y[0]) / (len(y) - 1)
    transform = (ctypes.c_double * 6)(x[0] - width / 2, width, 0, y[-1] + height / 2, 0, -height)
    # A file's bands share one type. Float32 holds every sector's index exactly.
    is_whole = all(result.read(f"map/{name}", np.s_[:1, :1]).dtype.kind != "f" for name in names)
    kind, dtype = (GDT_INT32, np.int32) if is_whole else (GDT_FLOAT32, np.float32)
    calls = gdal.library()

    def fill(dataset: int) -> None:
        gdal.check(calls.GDALSetGeoTransform(dataset, transform) == 0)
        if "map/crs" in result:
            gdal.check(calls.GDALSetProjection(dataset, result.attribute("map/crs", "crs_wkt").encode()) == 0)
        if request.inputs:
            gdal.check(
                calls.GDALSetMetadataItem(dataset, b"inputs", json.dumps(request.inputs).encode(), None) == 0
            )
        bands = [calls.GDALGetRasterBand(dataset, number + 1) for number in range(len(names))]
        for name, band in zip(names, bands, strict=True):
            calls.GDALSetDescription(band, name.encode())
            calls.GDALSetRasterUnitType(band, result.unit(f"map/{name}").encode())
        for name, band in zip(names, bands, strict=True):
            values = np.ascontiguousarray(result.read(f"map/{name}")[::-1], dtype)
            size = len(x), len(y)
            gdal.check(
                calls.GDALRasterIO(band, GF_WRITE, 0, 0, *size, values.ctypes.data, *size, kind, 0, 0) == 0
            )

    return gdal.create("GTiff", ".tif", fill, (len(x), len(y), len(names), kind), *OPTIONS)
