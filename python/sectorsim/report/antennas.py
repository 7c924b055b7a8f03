"""The cluster channel's spreads and singular values, and the layers sent over it.

/summary has no percentiles of these, so they come from /ue and /sector.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import FuncFormatter, NullFormatter

from . import charts
from .page import NO_DATA, Page, number, with_unit
from .result import Array, Result
from .tables import PERCENTILES

PERCENT = np.arange(1, 100)
MAX_VALUES = 1_000_000
SINGULAR_VALUES = "ue/singular_values_db"
ANGLE_SPREADS = ("ue/asd_deg", "ue/asa_deg", "ue/zsd_deg", "ue/zsa_deg")
LAYERS = {
    "ue/mean_rank": ("Rank", "Each UE's mean over the RBs that it was given."),
    "sector/mean_layers": ("Layers", "Each sector's mean in a drop, over the RBs that it used."),
}


class Curve(NamedTuple):
    name: str
    file: int  # its index among the results
    percentiles: Array  # NaN without data


class Chart(NamedTuple):
    key: str
    name: str
    unit: str
    caption: str
    curves: list[Curve]
    counted: str = "UEs"


def antenna_charts(results: Sequence[Result]) -> list[Chart]:
    having = {index: result for index, result in enumerate(results) if SINGULAR_VALUES in result}
    compared = len(results) > 1
    if not having:
        return []
    return [*_spread_charts(having, compared), *_singular_charts(having, compared), *_layer_charts(having)]


def _file_labels(results: Sequence[Result]) -> list[str]:
    return [result.label for result in results] if len(results) > 1 else []


def add_antennas(page: Page, results: Sequence[Result]) -> None:
    if not (found := antenna_charts(results)):
        return
    page.section("Channel and layers")
    labels = _file_labels(results)
    rows = [
        [
            with_unit(curve.name, chart.unit),
            *labels[curve.file : curve.file + 1],
            *(number(curve.percentiles[percent - 1]) for percent in PERCENTILES),
        ]
        for chart in found
        for curve in chart.curves
    ]
    page.table(["Quantity", *["File"] * bool(labels), "5th percentile", "Median", "95th percentile"], rows)
    for chart in found:
        if drawn := draw_chart(results, chart):
            page.figure(f"cdf-{chart.key}", *drawn)
        else:
            page.text(f"{chart.name} has {NO_DATA} to draw.")


def _read(result: Result, path: str) -> Array:
    """Drops are alike, so the first ones stand for a large run."""
    return result.read(path, np.s_[: max(1, MAX_VALUES // result.shape(path)[1])]).astype(float)


def _percentiles(values: Array) -> Array:
    finite = values[np.isfinite(values)]
    return np.asarray(np.percentile(finite, PERCENT)) if finite.size else np.full(PERCENT.shape, np.nan)


def _spread_charts(results: dict[int, Result], compared: bool) -> list[Chart]:
    """A single run's four angles share a figure."""
    caption, first = (
        "Of the serving link's rays, without the antennas' patterns.",
        next(iter(results.values())),
    )
    found = []
    for path in ("ue/delay_spread_ns", *ANGLE_SPREADS):
        name = first.long_name(path)
        curves = [Curve(name, index, _percentiles(_read(result, path))) for index, result in results.items()]
        found.append(Chart(path.removeprefix("ue/"), name, first.unit(path), caption, curves))
    if compared:
        return found
    return [
        found[0],
        Chart("angle_spreads_deg", "Angle spread", "°", caption, [chart.curves[0] for chart in found[1:]]),
    ]


def _singular_charts(results: dict[int, Result], compared: bool) -> list[Chart]:
    """Compared runs may differ in their ports, so they show only the largest and the smallest."""
    caption = "Of the serving link over one RB, with the antennas' gains and without the path's losses."
    by_file = {
        index: [_percentiles(values) for values in np.moveaxis(_read(result, SINGULAR_VALUES), -1, 0)]
        for index, result in results.items()
    }
    if not compared:
        curves = [Curve(f"Singular value {n}", 0, values) for n, values in enumerate(by_file[0], 1)]
        return [Chart("singular_values_db", "Singular value", "dB", caption, curves)]
    found = []
    for which, place in (("largest", 0), ("smallest", -1)):
        name = f"{which.capitalize()} singular value"
        curves = [Curve(name, index, values[place]) for index, values in by_file.items()]
        found.append(Chart(f"{which}_singular_value_db", name, "dB", caption, curves))
    return found


def _layer_charts(results: dict[int, Result]) -> list[Chart]:
    found = []
    for path, (name, caption) in LAYERS.items():
        read = {index: _read(result, path) for index, result in results.items() if path in result}
        # What was never scheduled has no layers to average.
        curves = [Curve(name, index, _percentiles(values[values > 0])) for index, values in read.items()]
        group, key = path.split("/")
        if curves:
            found.append(Chart(key, name, "count", caption, curves, "UEs" if group == "ue" else "Sectors"))
    return found


def draw_chart(results: Sequence[Result], chart: Chart) -> charts.Captioned | None:
    if not any(np.isfinite(curve.percentiles).any() for curve in chart.curves):
        return None
    labels = _file_labels(results)
    figure, axes = charts.chart(with_unit(chart.name, chart.unit), f"{chart.counted} at or below (%)")
    for place, curve in enumerate(chart.curves):
        label = labels[curve.file] if labels else curve.name if len(chart.curves) > 1 else ""
        style = charts.line_style(curve.file if labels else place)
        axes.plot(curve.percentiles, PERCENT, label=charts.literal(label) or None, **style)
    axes.set_ylim(0, 100)
    values = np.concatenate([curve.percentiles for curve in chart.curves])
    # Spreads are log-normal. A narrow range would leave a logarithmic axis without labels.
    if chart.unit in ("ns", "°") and np.nanmax(values) > 30 * np.nanmin(values) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    charts.legend(figure, axes)
    return figure, f"{chart.name}, percentiles 1 to 99. {chart.caption}"
