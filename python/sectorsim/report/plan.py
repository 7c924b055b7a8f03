"""Figures in plan view: the sectors, over UEs or a raster."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from . import charts
from .result import Array, Result

MAX_NAMED_SECTORS = 36
MAX_SECTORS_WITH_ARROWS = 400
MAX_PIXELS_A_SIDE = 600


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
    x, y = result.read("sector/x_m"), result.read("sector/y_m")
    azimuth = np.radians(result.read("sector/azimuth_deg"))
    east, north = np.sin(azimuth), np.cos(azimuth)
    few = len(x) <= MAX_SECTORS_WITH_ARROWS
    if few:
        sizes: dict[str, Any] = {"scale_units": "inches", "scale": 5.5, "units": "inches", "width": 0.028}
        sizes |= {"headwidth": 2.8, "headlength": 2.4, "headaxislength": 2.2}
        axes.quiver(x, y, east, north, edgecolor="white", linewidth=0.5, zorder=3, **sizes)
    axes.scatter(x, y, s=16 if few else 2, c="black", edgecolors="white", linewidths=0.6 * few, zorder=4)
    if named and len(x) <= MAX_NAMED_SECTORS:
        for index, name in enumerate(result.sector_names):
            axes.annotate(
                charts.literal(name if len(name) <= 16 else name[:15] + "…"),
                (x[index], y[index]),
                xytext=(15 * east[index], 19 * north[index]),
                textcoords="offset points",
                ha="left" if east[index] > 0.5 else "right" if east[index] < -0.5 else "center",
                va="center",
                fontsize=7.5,
                path_effects=[withStroke(linewidth=2, foreground="white")],
                zorder=5,
            ).set_in_layout(False)


def read_raster(result: Result, name: str) -> Raster:
    """A large raster is sampled, since sector numbers cannot be averaged."""
    x, y = result.read("map/x"), result.read("map/y")
    step = -(-max(len(x), len(y)) // MAX_PIXELS_A_SIDE)
    # A single row or column has no spacing, so assume square pixels.
    widths = [float(axis[1] - axis[0]) for axis in (x, y) if len(axis) > 1] or [1.0]
    half_x, half_y = widths[0] / 2, widths[-1] / 2
    extent = (x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y)
    return Raster(result.read(f"map/{name}", np.s_[::step, ::step]), extent, step)


def raster_chart(
    result: Result, raster: Raster, label: str, bar: dict[str, Any] | None, **colours: Any
) -> Figure:
    """With no `bar` there is no colour bar, and the sectors are named."""
    figure, axes = plan_chart()
    image = axes.imshow(
        raster.values, origin="lower", extent=raster.extent, interpolation="nearest", **colours
    )
    axes.set_autoscale_on(False)
    draw_sectors(axes, result, named=bar is None)
    if bar is None:
        axes.set_title(charts.literal(label))
    else:
        colour_bar(figure, axes, image, label, **bar)
    return figure


def colour_limits(values: Array) -> dict[str, Any]:
    """The 1st and 99th percentiles, so that a few extremes do not flatten the rest."""
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [1, 99]) if finite.size else (0, 1)
    return {"vmin": low, "vmax": high if high > low else low + 1}
