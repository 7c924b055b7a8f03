"""Cumulative distributions, from the percentiles in /summary: their cost does not depend on the UEs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import charts
from .page import NO_DATA, Page, with_unit
from .result import Array, Result, capitalised

BASELINE = "ue/baseline_throughput_mbps"
LEADING = ("coupling_loss_db", "rsrp_dbm", "sinr_db", "geometry_db", "effective_sinr_db", "throughput_mbps")


class Quantity(NamedTuple):
    key: str
    name: str  # in lower case, except abbreviations
    unit: str


class Curve(NamedTuple):
    label: str
    percent: Array
    values: Array
    half_widths: Array | None
    style: int


def quantities(results: Sequence[Result]) -> list[Quantity]:
    """Everything that one of the files has percentiles of."""
    found: dict[str, Quantity] = {}
    for result in results:
        for member in result.members("summary"):
            key, path = member.removesuffix("_percentiles"), f"summary/{member}"
            if key != member:
                name = result.attribute(path, "long_name").removeprefix("percentiles of ")
                found.setdefault(key, Quantity(key, name, result.unit(path)))
    return [found.pop(key) for key in LEADING if key in found] + list(found.values())


def add_distributions(
    page: Page, results: Sequence[Result], title: str = "Distributions", prefix: str = ""
) -> None:
    """The prefix starts the figures' names."""
    if found := quantities(results):
        page.section(title)
    for quantity in found:
        if drawn := distribution_chart(results, quantity):
            page.figure(f"{prefix}cdf-{quantity.key}", *drawn)
        else:
            undefined = all(np.isnan(curve.values).all() for curve in _curves(results, quantity.key))
            lack = NO_DATA if undefined else "no finite percentiles"
            page.text(f"{capitalised(quantity.name)} has {lack} to draw.")


def distribution_chart(results: Sequence[Result], quantity: Quantity) -> charts.Captioned | None:
    name = capitalised(quantity.name)
    curves = [curve for curve in _curves(results, quantity.key) if np.isfinite(curve.values).any()]
    if not curves:
        return None
    counted = " or ".join(sorted({_population(result, quantity.key) for result in results} - {""}))
    figure, axes = charts.chart(with_unit(name, quantity.unit), f"{counted} at or below (%)")
    for label, percent, values, half_widths, index in curves:
        style = charts.line_style(index)
        axes.plot(values, percent, label=charts.literal(label) or None, **style)
        if half_widths is not None:
            low, high = values - half_widths, values + half_widths
            axes.fill_betweenx(percent, low, high, color=style["color"], alpha=0.16, linewidth=0)
    axes.set_ylim(0, 100)
    if quantity.unit == "Mbit/s":
        axes.set_xlim(left=0)
    charts.legend(figure, axes)
    caption = f"{name}, percentiles 1 to 99."
    if quantity.key == "effective_sinr_db" and any("ue/mean_rank" in result for result in results):
        caption += " With clusters, it is that of a layer."
    if any(curve.half_widths is not None for curve in curves):
        caption += " Shading is the 95% interval, where there are enough values for one."
    if not all(np.isfinite(curve.values).all() for curve in curves):
        caption += " Infinite values are left out."
    return figure, caption


def _population(result: Result, key: str) -> str:
    """What a distribution counts. In the uplink, I/N belongs to the sectors."""
    groups = {"map": "Pixels", "ue": "UEs", "sector": "Sectors"}
    return next((name for group, name in groups.items() if f"{group}/{key}" in result), "")


def _curves(results: Sequence[Result], key: str) -> list[Curve]:
    curves = []
    path = f"summary/{key}_percentiles"
    for index, result in enumerate(results):
        if path not in result:
            continue
        percent = result.read("summary/percentile")
        has_baseline = key == "throughput_mbps" and BASELINE in result
        label = result.label if len(results) > 1 else "With the aggressor" if has_baseline else ""
        curves.append(Curve(label, percent, result.read(path), result.read_if_there(path + "_ci95"), index))
        if has_baseline:
            label = f"{result.label} without the aggressor" if len(results) > 1 else "Without the aggressor"
            values = np.percentile(result.read(BASELINE), percent)
            curves.append(Curve(label, percent, values, None, len(results) + index))
    return curves
