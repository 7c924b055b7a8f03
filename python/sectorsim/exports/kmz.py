"""A KMZ for Google Earth: the sectors and their wedges, over a map's classes or a run's UEs."""

import html
import io
import re
import zipfile
from pathlib import PurePath
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ..report.classes import CELL_COLOURS, CLASSES, cell_colours
from ..report.errors import BadInput
from ..report.projection import Projection, projection_of, wrapped
from ..report.result import Array, Result
from . import overlays
from .contents import (
    Columns,
    Request,
    cell_text,
    chosen_rasters,
    neighbour_layers,
    sector_columns,
    ue_columns,
)

Files = dict[str, bytes]
RASTERS = ("rsrp_dbm", "sinr_db", "best_server", "servers")
MAX_UES = 5000
NEIGHBOUR_COLOURS = {"aggressors": "#4B0082", "receivers": "#C2007A"}
UE_BALLOON = ("drop", "ue", "serving_name", "serving_sector", "geometry_db", "throughput_mbps")
WEDGE_DEG = 50
NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def encode(request: Request) -> bytes:
    result = request.result
    if not (projection := projection_of(result)):
        raise BadInput(
            f"{result.path} is in plain metres, and a KMZ needs a place on the earth. Give the sectors "
            "latitudes and longitudes, or set layout.origin_deg, and run it again."
        )
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document, files = _add(root, "Document", name=request.title, open=1), {"dot.png": overlays.dot_picture()}
    _add_style(document, "sector", "#FFFFFF", label_scale=0.8)
    for title, colour in NEIGHBOUR_COLOURS.items():
        if f"{title[:-1]}/x_m" in result:
            _add_style(document, title, colour, label_scale=0.8)
    if not result.is_map:
        for index, colour in enumerate(CLASSES["sinr_db"].colours):
            _add_style(document, f"class{index}", colour, label_scale=0)
    _add_sectors(document, result, sector_columns(request))
    for title, columns in neighbour_layers(result).items():
        _add_points(_add(document, "Folder", name=title.capitalize()), title, columns)
    if result.is_map:
        _add_rasters(document, files, result, projection, chosen_rasters(request, RASTERS))
    elif not result.is_snapshots:
        _add_ues(document, files, result)
    for number, (path, text) in enumerate(request.inputs.items()):
        files[f"inputs/{number}-{PurePath(path).name}"] = text.encode(errors="replace")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as kmz:  # Google Earth opens the first KML in it
        for name, data in ({"doc.kml": tostring(root, "utf-8", xml_declaration=True)} | files).items():
            entry = zipfile.ZipInfo(name)  # undated, so that the file is reproducible
            entry.external_attr = 0o644 << 16
            kmz.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _add(parent: Element, tag: str, **children: Any) -> Element:
    """A child's value is its text, or a dict of its own children. KML's schema fixes their order."""
    element = SubElement(parent, tag)
    for name, value in children.items():
        if isinstance(value, dict):
            _add(element, name, **value)
        else:
            SubElement(element, name).text = NOT_IN_XML.sub("\ufffd", str(value))
    return element


def _add_style(document: Element, name: str, colour: str, label_scale: float) -> None:
    blue_green_red = colour[5:7] + colour[3:5] + colour[1:3]
    _add(
        document,
        "Style",
        IconStyle={"color": "ff" + blue_green_red, "scale": 0.4, "Icon": {"href": "dot.png"}},
        LabelStyle={"scale": label_scale},
        LineStyle={"color": "ff000000", "width": 1.5},
        PolyStyle={"color": "c0" + blue_green_red},
        BalloonStyle={"text": "$[description]"},  # the default one would read the name as HTML
    ).set("id", name)


def _balloon(columns: Columns, row: int) -> str:
    """Google Earth would also expand a $[...] in it."""
    cells = ((html.escape(name), html.escape(cell_text(values[row]))) for name, values in columns.items())
    rows = "".join(f"<tr><td>{name}</td><td>{text}</td></tr>" for name, text in cells)
    return f"<table>{rows}</table>".replace("$", "&#36;")


def _coordinates(latitudes: Any, longitudes: Any) -> dict[str, str]:
    points = zip(np.atleast_1d(wrapped(longitudes)), np.atleast_1d(latitudes), strict=True)
    return {"coordinates": " ".join(f"{east:.7f},{north:.7f}" for east, north in points)}


def _add_sectors(document: Element, result: Result, columns: Columns) -> None:
    latitude, longitude = columns["latitude_deg"], columns["longitude_deg"]
    spacing_m = max(np.ptp(columns["x_m"]), np.ptp(columns["y_m"])) / np.sqrt(len(set(columns["site"])))
    radius_m = np.clip(0.15 * spacing_m, 20, 1000) if spacing_m else 100
    # Anticlockwise, as KML asks. Around each mast's own origin, north is true north.
    bearings = np.radians(columns["azimuth_deg"][:, None] + WEDGE_DEG * np.linspace(0.5, -0.5, 7))
    offsets = (np.pad(radius_m * part(bearings), ((0, 0), (1, 1))) for part in (np.sin, np.cos))
    rings = Projection(latitude[:, None], longitude[:, None]).degrees(*offsets)
    points, wedges = _add(document, "Folder", name="Sectors"), _add(document, "Folder", name="Wedges")
    for s, name in enumerate(result.sector_names):
        shared = {"name": name, "Snippet": "", "description": _balloon(columns, s), "styleUrl": "#sector"}
        _add(points, "Placemark", **shared, Point=_coordinates(latitude[s], longitude[s]))
        ring = {"LinearRing": _coordinates(rings[0][s], rings[1][s])}
        _add(wedges, "Placemark", **shared, Polygon={"tessellate": 1, "outerBoundaryIs": ring})


def _add_points(folder: Element, style: str, columns: Columns) -> None:
    for row, place in enumerate(zip(columns["latitude_deg"], columns["longitude_deg"], strict=True)):
        name = columns["name"][row] if "name" in columns else ""
        looks = {"Snippet": "", "description": _balloon(columns, row), "styleUrl": f"#{style}"}
        _add(folder, "Placemark", name=name, **looks, Point=_coordinates(*place))


def _add_legend(folder: Element, files: Files, name: str, picture: bytes, shown: int) -> None:
    files[f"{name}-legend.png"] = picture
    overlay = _add(
        folder, "ScreenOverlay", name="Legend", visibility=shown, Icon={"href": f"{name}-legend.png"}
    )
    for tag, x, y in (("overlayXY", "0", "1"), ("screenXY", "0.01", "0.98")):
        SubElement(overlay, tag, x=x, y=y, xunits="fraction", yunits="fraction")


def _add_rasters(
    document: Element, files: Files, result: Result, projection: Projection, names: list[str]
) -> None:
    """One shows at a time, with its legend."""
    choice = _add(
        document, "Folder", name="Maps", open=1, Style={"ListStyle": {"listItemType": "radioFolder"}}
    )
    tiles = list(overlays.tiles(result, projection))
    for name in names:
        values, classes, shown = result.read(f"map/{name}"), CLASSES.get(name), int(name == names[0])
        folder = _add(choice, "Folder", name=classes.title() if classes else "Best server", visibility=shown)
        indices: Array = classes.of(values) if classes else cell_colours(values)
        for number, tile in enumerate(tiles):
            path = f"{name}-{number}.png"
            files[path] = overlays.tile_picture(tile, indices, classes.colours if classes else CELL_COLOURS)
            looks = {"visibility": shown, "color": "b3ffffff", "Icon": {"href": path}}
            _add(folder, "GroundOverlay", name=name, **looks, LatLonBox=tile.box_deg)
        if classes:
            shares = classes.shares_percent(result.blocks(f"map/{name}"))
            _add_legend(folder, files, name, overlays.legend_picture(classes, shares, "area"), shown)


def _add_ues(document: Element, files: Files, result: Result) -> None:
    columns, classes = ue_columns(result, MAX_UES), CLASSES["sinr_db"]._replace(quantity="Geometry")
    count, total = len(columns["ue"]), np.prod(result.shape("ue/x_m"))
    folder = _add(document, "Folder", name="UEs", description=f"The first {count:,} of {total:,}")
    shares = classes.shares_percent(result.blocks("ue/geometry_db"))
    _add_legend(folder, files, "geometry_db", overlays.legend_picture(classes, shares, "UEs"), 1)
    shown = {name: columns[name] for name in UE_BALLOON if name in columns}
    for row, index in enumerate(classes.of(columns["geometry_db"])):
        point = _coordinates(columns["latitude_deg"][row], columns["longitude_deg"][row])
        _add(
            folder,
            "Placemark",
            Snippet="",
            description=_balloon(shown, row),
            styleUrl=f"#class{index}",
            Point=point,
        )
