"""Latitude and longitude on the axes of a plan, whose data stay in metres."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator

from .projection import Projection, projection_of, wrapped
from .result import Array, Result

MAX_LATITUDE_DEG = 85  # nearer to a pole, degrees do not run along the axes


class DegreeLocator(Locator):
    """Ticks where round meridians cross the plan's lower edge, or round parallels its left one."""

    def __init__(self, axes: Axes, projection: Projection, eastward: bool) -> None:
        self.axes, self.projection, self.eastward = axes, projection, eastward
        self.decimals = 5  # until there are ticks

    def degrees(self, along_m: Any) -> Array:
        if self.eastward:
            return self.projection.degrees(along_m, self.axes.get_ylim()[0])[1]
        return self.projection.degrees(self.axes.get_xlim()[0], along_m)[0]

    def __call__(self) -> Sequence[float]:
        view_m = self.axes.get_xlim() if self.eastward else self.axes.get_ylim()
        along_m = np.linspace(min(view_m), max(view_m), 200)
        along_deg = self.degrees(along_m)
        inches = self.axes.bbox.size[0 if self.eastward else 1] / self.axes.figure.dpi
        ticks = MaxNLocator(max(2, int(inches / 0.75)), steps=[1, 2, 5, 10]).tick_values(*along_deg[[0, -1]])
        self.decimals = max(0, int(np.ceil(-np.log10(ticks[1] - ticks[0]) - 0.01)))
        return list(np.interp([t for t in ticks if along_deg[0] <= t <= along_deg[-1]], along_deg, along_m))

    def label(self, along_m: float, _: object) -> str:
        value = round(float(wrapped(self.degrees(along_m))), self.decimals)
        return f"{abs(value):.{self.decimals}f}°{('EW' if self.eastward else 'NS')[value < 0]}"


def add_degrees(axes: Axes, result: Result) -> None:
    """If the network has them. The metres move to the top and the right, where they serve as the scale."""
    latitudes = result.read_if_there("sector/latitude_deg")
    if (
        latitudes is None
        or np.abs(latitudes).max() > MAX_LATITUDE_DEG
        or not (projection := projection_of(result))
    ):
        return
    for axis, title in ((axes.xaxis, "Longitude (°)"), (axes.yaxis, "Latitude (°)")):
        locator = DegreeLocator(axes, projection, axis is axes.xaxis)
        axis.set_major_locator(locator)
        axis.set_major_formatter(FuncFormatter(locator.label))
        axis.set_label_text(title)
    axes.tick_params(labelsize=9)
    top, right = axes.secondary_xaxis("top"), axes.secondary_yaxis("right")
    for side, axis in ((top, top.xaxis), (right, right.yaxis)):
        side.tick_params(labelsize=7.5, colors="#667080", length=2, pad=1.5)
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(
            FuncFormatter(lambda m, _: f"{m / 1000:g} km".replace("-", "\N{MINUS SIGN}"))
        )
    right.tick_params(labelrotation=90)
    for label in right.get_yticklabels():
        label.set_verticalalignment("center")
