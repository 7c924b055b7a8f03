"""The sectors, aggressors, victim receivers and a run's UEs, as point layers of a GeoPackage."""

import math
from collections.abc import Callable

import numpy as np

from ..report.errors import BadInput
from . import gdal
from .contents import Columns, Request, neighbour_layers, sector_columns, ue_columns

MAX_UES = 5_000_000
ROWS_AT_ONCE = 10_000
PLAIN_METRES = 'LOCAL_CS["Undefined Cartesian SRS",UNIT["metre",1]]'  # GeoPackage's own srs_id -1
WKB_POINT, WKB_NONE = 1, 100
OFT_REAL, OFT_STRING, OFT_INTEGER64, OFST_FLOAT32 = 2, 4, 12, 3


def encode(request: Request) -> bytes:
    result = request.result
    layers = {"sectors": sector_columns(request)} | neighbour_layers(result)
    if not (result.is_map or result.is_snapshots):
        if (ues := math.prod(result.shape("ue/x_m"))) > MAX_UES:
            raise BadInput(f"{result.path} has {ues:,} UEs in all drops, and a GeoPackage takes {MAX_UES:,}")
        layers["ues"] = ue_columns(result, MAX_UES)
    if request.inputs:
        paths, texts = np.array(list(request.inputs.items()), object).T
        layers["inputs"] = {"path": paths, "text": texts}
    in_degrees = "latitude_deg" in layers["sectors"]
    axes = ("longitude_deg", "latitude_deg") if in_degrees else ("x_m", "y_m")

    def fill(dataset: int) -> None:
        with gdal.spatial_reference("EPSG:4326" if in_degrees else PLAIN_METRES) as reference:
            for name, columns in layers.items():
                place = [list(columns).index(axis) for axis in axes if axis in columns]
                kind = (reference, WKB_POINT) if place else (None, WKB_NONE)
                gdal.check(
                    layer := gdal.library().GDALDatasetCreateLayer(dataset, name.encode(), *kind, None)
                )
                _add_fields(layer, columns)
                _add_rows(layer, columns, place)

    return gdal.create("GPKG", ".gpkg", fill, (0, 0, 0, 0))


def _add_fields(layer: int, columns: Columns) -> None:
    calls = gdal.library()
    for name, values in columns.items():
        kind = {"O": OFT_STRING, "f": OFT_REAL}.get(values.dtype.kind, OFT_INTEGER64)
        field = calls.OGR_Fld_Create(name.encode(), kind)
        if values.dtype == np.float32:
            calls.OGR_Fld_SetSubType(field, OFST_FLOAT32)
        status = calls.OGR_L_CreateField(layer, field, False)
        calls.OGR_Fld_Destroy(field)
        gdal.check(status == 0)


def _add_rows(layer: int, columns: Columns, place: list[int]) -> None:
    """`place` has the indices of a point's x and y, if there is one. SQLite stores NaN as NULL."""
    calls = gdal.library()
    by_kind: dict[str, Callable[..., object]] = {
        "O": lambda feature, index, text: calls.OGR_F_SetFieldString(
            feature, index, text.encode(errors="replace")
        ),
        "f": calls.OGR_F_SetFieldDouble,
    }
    setters = [by_kind.get(values.dtype.kind, calls.OGR_F_SetFieldInteger64) for values in columns.values()]
    definition = calls.OGR_L_GetLayerDefn(layer)
    gdal.check(calls.OGR_L_StartTransaction(layer) == 0)
    for first in range(0, len(next(iter(columns.values()))), ROWS_AT_ONCE):
        for row in zip(
            *(each[first : first + ROWS_AT_ONCE].tolist() for each in columns.values()), strict=True
        ):
            feature = calls.OGR_F_Create(definition)
            for index, value in enumerate(row):
                setters[index](feature, index, value)
            if place:
                point = calls.OGR_G_CreateGeometry(WKB_POINT)
                calls.OGR_G_SetPoint_2D(point, 0, row[place[0]], row[place[1]])
                calls.OGR_F_SetGeometryDirectly(feature, point)
            status = calls.OGR_L_CreateFeature(layer, feature)
            calls.OGR_F_Destroy(feature)
            gdal.check(status == 0)
    gdal.check(calls.OGR_L_CommitTransaction(layer) == 0)
