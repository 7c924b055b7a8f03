"""GDAL's C library through ctypes, so that its Python binding is not needed."""

import ctypes
import functools
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any

from ..report.errors import BadInput, Failure

SONAMES = range(50, 29, -1)  # as in src/base/gdal.c
CE_FAILURE = 3
# The result's type, then the arguments'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "CPLGetLastErrorMsg": (c_char_p,),
    "GDALGetDriverByName": (c_void_p, c_char_p),
    "GDALCreate": (c_void_p, c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_void_p),
    "GDALClose": (None, c_void_p),
    "VSIGetMemFileBuffer": (c_void_p, c_char_p, c_void_p, c_int),
    "GDALSetProjection": (c_int, c_void_p, c_char_p),
    "GDALSetGeoTransform": (c_int, c_void_p, c_void_p),
    "GDALSetMetadataItem": (c_int, c_void_p, c_char_p, c_char_p, c_char_p),
    "GDALGetRasterBand": (c_void_p, c_void_p, c_int),
    "GDALSetDescription": (None, c_void_p, c_char_p),
    "GDALSetRasterUnitType": (c_int, c_void_p, c_char_p),
    "GDALRasterIO": (c_int, c_void_p, *[c_int] * 5, c_void_p, *[c_int] * 5),
    "OSRNewSpatialReference": (c_void_p, c_char_p),
    "OSRSetFromUserInput": (c_int, c_void_p, c_char_p),
    "OSRRelease": (None, c_void_p),
    "GDALDatasetCreateLayer": (c_void_p, c_void_p, c_char_p, c_void_p, c_int, c_void_p),
    "OGR_Fld_Create": (c_void_p, c_char_p, c_int),
    "OGR_Fld_SetSubType": (None, c_void_p, c_int),
    "OGR_Fld_Destroy": (None, c_void_p),
    "OGR_L_CreateField": (c_int, c_void_p, c_void_p, c_int),
    "OGR_L_GetLayerDefn": (c_void_p, c_void_p),
    "OGR_L_StartTransaction": (c_int, c_void_p),
    "OGR_L_CommitTransaction": (c_int, c_void_p),
    "OGR_L_CreateFeature": (c_int, c_void_p, c_void_p),
    "OGR_F_Create": (c_void_p, c_void_p),
    "OGR_F_Destroy": (None, c_void_p),
    "OGR_F_SetFieldInteger64": (None, c_void_p, c_int, c_int64),
    "OGR_F_SetFieldDouble": (None, c_void_p, c_int, c_double),
    "OGR_F_SetFieldString": (None, c_void_p, c_int, c_char_p),
    "OGR_F_SetGeometryDirectly": (c_int, c_void_p, c_void_p),
    "OGR_G_CreateGeometry": (c_void_p, c_int),
    "OGR_G_SetPoint_2D": (None, c_void_p, c_int, c_double, c_double),
}


@functools.cache
def library() -> ctypes.CDLL:
    for soname in SONAMES:
        with suppress(OSError):
            gdal = ctypes.CDLL(f"libgdal.so.{soname}")
            break
    else:
        raise BadInput(
            "GeoTIFF and GeoPackage need GDAL 3.4 or newer, and no libgdal.so could be loaded. On Debian and "
            "Ubuntu: sudo apt-get install gdal-bin. If it is installed elsewhere, as by conda, add its lib "
            "folder to LD_LIBRARY_PATH. KMZ and CSV work without it."
        )
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(gdal, name)
        function.restype, function.argtypes = result, arguments
    gdal.GDALAllRegister()
    return gdal


def check(succeeded: object = True) -> None:
    """Also raises for the failure of a call that gives no status."""
    if not succeeded or library().CPLGetLastErrorType() >= CE_FAILURE:
        raise Failure("GDAL cannot make the file: " + library().CPLGetLastErrorMsg().decode(errors="replace"))


def create(
    driver: str, ending: str, fill: Callable[[int], None], shape: tuple[int, int, int, int], *options: str
) -> bytes:
    """Makes a file in memory. `shape` is the columns, rows, bands and type; `fill` gets the dataset."""
    gdal, path = library(), f"/vsimem/{uuid.uuid4()}{ending}".encode()
    with ExitStack() as stack:
        gdal.CPLPushErrorHandler(gdal.CPLQuietErrorHandler)
        stack.callback(gdal.CPLPopErrorHandler)
        stack.callback(gdal.VSIUnlink, path)
        gdal.CPLErrorReset()
        words = (c_char_p * (len(options) + 1))(*map(str.encode, options))
        check(dataset := gdal.GDALCreate(gdal.GDALGetDriverByName(driver.encode()), path, *shape, words))
        try:
            fill(dataset)
        finally:
            gdal.GDALClose(dataset)
        size = ctypes.c_uint64()
        check(address := gdal.VSIGetMemFileBuffer(path, ctypes.byref(size), False))
        return bytes((ctypes.c_char * size.value).from_address(address))


@contextmanager
def spatial_reference(definition: str) -> Iterator[int]:
    reference = library().OSRNewSpatialReference(None)
    try:
        check(library().OSRSetFromUserInput(reference, definition.encode()) == 0)
        yield reference
    finally:
        library().OSRRelease(reference)
