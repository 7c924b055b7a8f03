"""Figures in plan view: the sectors, over UEs or a raster."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import charts, graticule, neighbours, sector_names
from .result import Array, Result

MAX_SECTORS_WITH_ARROWS = 200
MAX_PIXELS_A_SIDE = 600
GENTLE_SLOPE = 0.05  # a map with none steeper is shaded more lightly


class Raster(NamedTuple):
    values: Array
    extent: tuple[float, float, float, float]
    step: int  # 1 if it has every pixel

    def note(self) -> str:
        return f" One pixel in {self.step} is drawn each way." if self.step > 1 else ""


def plan_chart() -> tuple[Figure, Axes]:
    figure, axes = charts.chart("East (m)", "North (m)", height=5.0, grid=False)
    axes.set_aspect("equal")
    figure.set_layout_engine("compressed")  # keeps the colour bar to the height of the plan
    axes.locator_params(nbins=6)
    return figure, axes


def colour_bar(figure: Figure, axes: Axes, artist: Any, label: str, **options: Any) -> None:
    figure.colorbar(artist, ax=axes, label=charts.literal(label), **options)


def draw_sectors(axes: Axes, result: Result, named: bool = False) -> None:
    """Also gives the axes the network's degrees. Sectors without names are `named` by their indices."""
    x, y = result.read("sector/x_m"), result.read("sector/y_m")
    azimuth = np.radians(result.read("sector/azimuth_deg"))
    places, directions = np.column_stack([x, y]), np.column_stack([np.sin(azimuth), np.cos(azimuth)])
    few = len(x) <= MAX_SECTORS_WITH_ARROWS
    axes.scatter(x, y, s=16 if few else 2, c="black", edgecolors="white", linewidths=0.6 * few, zorder=4)
    neighbours.draw_neighbours(axes, result)
    chosen = np.arange(0)
    if named or "sector/name" in result:
        chosen = sector_names.candidates(x, y, axes.viewLim)
        names = [result.sector_names[index] for index in chosen]
        sector_names.add_names(axes, names, places[chosen], directions[chosen])
    if (arrows := np.arange(len(x)) if few else chosen).size:
        sizes: dict[str, Any] = {"scale_units": "inches", "scale": 72 / sector_names.ARROW_POINTS}
        sizes |= {
            "units": "inches",
            "width": 0.028,
            "headwidth": 2.8,
            "headlength": 2.4,
            "headaxislength": 2.2,
        }
        axes.quiver(
            *places[arrows].T, *directions[arrows].T, edgecolor="white", linewidth=0.5, zorder=3, **sizes
        )
    graticule.add_degrees(axes, result)


def map_extent(result: Result) -> tuple[float, float, float, float]:
    """The outer edges in metres: west, east, south and north."""
    x, y = result.read("map/x"), result.read("map/y")
    # A single row or column has no spacing, so assume square pixels.
    widths = [float(axis[1] - axis[0]) for axis in (x, y) if len(axis) > 1] or [1.0]
    half_x, half_y = widths[0] / 2, widths[-1] / 2
    return x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y


def read_raster(result: Result, name: str) -> Raster:
    """A large raster is sampled, since sector numbers cannot be averaged."""
    extent = map_extent(result)
    step = -(-max(result.shape(f"map/{name}")) // MAX_PIXELS_A_SIDE)
    return Raster(result.read(f"map/{name}", np.s_[::step, ::step]), extent, step)


def raster_chart(
    result: Result,
    raster: Raster,
    label: str,
    bar: dict[str, Any] | None,
    named: bool = False,
    **colours: Any,
) -> Figure:
    """With no `bar` there is no colour bar, and the label is the title."""
    figure, axes = plan_chart()
    image = axes.imshow(
        raster.values, origin="lower", extent=raster.extent, interpolation="nearest", **colours
    )
    axes.set_autoscale_on(False)
    if "map/ground_m" in result:
        _shade_hills(axes, read_raster(result, "ground_m"))
    draw_sectors(axes, result, named)
    if bar is None:
        axes.set_title(charts.literal(label))
    else:
        colour_bar(figure, axes, image, label, **bar)
    return figure


def _shade_hills(axes: Axes, ground: Raster) -> None:
    """Lit from the north-west. Level ground keeps the legend's colours."""
    rows, columns = ground.values.shape
    if min(rows, columns) < 2:
        return
    west, east, south, north = ground.extent
    northward, eastward = np.gradient(ground.values, (north - south) / rows, (east - west) / columns)
    facing = np.nan_to_num(eastward - northward) / np.sqrt(2)  # the slope, where it faces the light
    light = np.tanh(facing / max(float(np.percentile(np.abs(facing), 95)), GENTLE_SLOPE))
    veil = np.dstack([light > 0] * 3 + [np.where(light > 0, 0.3, -0.45) * light])
    axes.imshow(veil, origin="lower", extent=ground.extent, interpolation="bilinear")


def colour_limits(values: Array) -> dict[str, Any]:
    """The 1st and 99th percentiles, so that a few extremes do not flatten the rest."""
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [1, 99]) if finite.size else (0, 1)
    return {"vmin": low, "vmax": high if high > low else low + 1}
