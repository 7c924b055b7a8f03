"""The pictures in a KMZ: a map's rasters on a grid of latitude and longitude, and their legends."""

import io
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageColor, ImageDraw

from ..report import charts
from ..report.classes import Classes, add_legend
from ..report.errors import BadInput
from ..report.plan import map_extent
from ..report.projection import Projection, wrapped
from ..report.result import Array, Result

TILE_PIXELS = 2048  # a side; Google Earth shrinks a picture that is larger than its GPU's textures
SHARP_PIXELS = 1200  # it also blurs between pixels, so a smaller map's are split, into at most 8 by 8


class Tile(NamedTuple):
    box_deg: dict[str, float]  # KML's LatLonBox
    pixels: Array  # for each of its own, from the north-west: the map's, counted along the rows, or -1


def tiles(result: Result, projection: Projection) -> Iterator[Tile]:
    """The map's grid is turned and bent against the meridians, so its corners alone would not place it."""
    rows, columns = result.shape("map/sinr_db")
    west, east, south, north = map_extent(result)
    latitudes, longitudes = projection.degrees(
        np.linspace(west, east, 65), np.linspace(south, north, 65)[:, None]
    )
    if np.ptp(longitudes) > 180:
        raise BadInput(f"{result.path} is too near a pole for a KMZ. Write a .tif.")
    split = int(np.clip(SHARP_PIXELS // max(rows, columns), 1, 8))
    parallels = np.linspace(latitudes.max(), latitudes.min(), split * rows + 1)
    meridians = np.linspace(longitudes.min(), longitudes.max(), split * columns + 1)
    for top, left in product(range(0, split * rows, TILE_PIXELS), range(0, split * columns, TILE_PIXELS)):
        down, across = parallels[top : top + TILE_PIXELS + 1], meridians[left : left + TILE_PIXELS + 1]
        x, y = projection.metres((down[1:] + down[:-1])[:, None] / 2, (across[1:] + across[:-1]) / 2)
        column, row = (
            np.floor((x - west) / (east - west) * columns),
            np.floor((y - south) / (north - south) * rows),
        )
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        start = wrapped(across[0])  # KML lets the east edge run past 180°
        box = {"north": down[0], "south": down[-1], "east": start + across[-1] - across[0], "west": start}
        yield Tile(box, np.where(inside, row * columns + column, -1).astype(np.int32))


def tile_picture(tile: Tile, indices: Array, colours: Sequence[str]) -> bytes:
    """`indices` has one of the colours for each pixel of the map. Outside the map it is clear."""
    picture = Image.fromarray(
        np.where(tile.pixels < 0, len(colours), indices.ravel()[tile.pixels]).astype(np.uint8)
    )
    picture.putpalette([part for colour in (*colours, "white") for part in ImageColor.getrgb(colour)])
    picture.info["transparency"] = len(colours)
    return _png(picture.convert("RGBA"))


def dot_picture() -> bytes:
    """White, for a style to tint."""
    picture = Image.new("RGBA", (64, 64))
    ImageDraw.Draw(picture).ellipse((2, 2, 61, 61), "white", "black", 5)
    return _png(picture)


@charts.styled()
def legend_picture(classes: Classes, shares_percent: Array, of: str) -> bytes:
    figure, buffer = Figure(), io.BytesIO()
    add_legend(figure, classes, shares_percent, of, loc="center")
    figure.savefig(
        buffer, format="png", dpi=110, bbox_inches="tight", pad_inches=0.03, metadata={"Software": None}
    )
    return buffer.getvalue()


def _png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "png")
    return buffer.getvalue()
