"""The report of a sweep: each metric against one key, with a line for each combination of the others."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from . import charts
from .naming import key_label, metric_label
from .page import NO_DATA, Page, estimate, number
from .sweep_table import Point, Sweep

LOSS_LIMIT_PERCENT = 5
MAX_FIGURES_A_METRIC = 3
MAX_ROWS = 2000

Lines = dict[str, list[Point]]  # by the settings of the other keys


def axis_key(sweep: Sweep) -> str:
    """A numeric key is preferred, then the one with most values, then the first."""
    return max(sweep.keys, key=lambda key: _axis_priority(sweep.points, key))


def lines_along(sweep: Sweep, key: str) -> Lines:
    lines: Lines = {}
    for point in sweep.points:
        label = ", ".join(f"{other} = {value}" for other, value in point.settings.items() if other != key)
        lines.setdefault(label, []).append(point)
    if _is_numeric(sweep.points, key):
        for points in lines.values():
            points.sort(key=lambda point: float(point.settings[key]))
    return lines


def describe_sweep(page: Page, sweep: Sweep) -> None:
    key = axis_key(sweep)
    lines = lines_along(sweep, key)
    page.text(f"{len(sweep.points):,} runs over {', '.join(sweep.keys)}. Bars and ± are 95% intervals.")
    losses = [metric for metric in sweep.metrics if _is_loss(metric)]
    if losses and _is_numeric(sweep.points, key):
        _add_crossings(page, key, lines, losses)
    _add_charts(page, sweep, key, lines)
    page.section("Runs")
    if len(sweep.points) > MAX_ROWS:
        page.text(f"These are the first {MAX_ROWS:,}; summary.csv has all.")
    rows = (
        [
            *point.settings.values(),
            *(estimate(point.values[m], point.half_width(m)) for m in sweep.metrics),
            point.file,
        ]
        for point in sweep.points[:MAX_ROWS]
    )
    page.table([*sweep.keys, *map(metric_label, sweep.metrics), "File"], rows)


def _is_loss(metric: str) -> bool:
    return metric.endswith("throughput_loss_percent")


def _is_constant(points: Sequence[Point], metric: str) -> bool:
    return all(point.values[metric] == points[0].values[metric] for point in points)


def _has_data(points: Sequence[Point], metric: str) -> bool:
    return not all(math.isnan(point.values[metric]) for point in points)


def _is_numeric(points: Sequence[Point], key: str) -> bool:
    try:
        return all(math.isfinite(float(point.settings[key])) for point in points)
    except ValueError:
        return False


def _axis_priority(points: Sequence[Point], key: str) -> tuple[bool, bool, int]:
    count = len({point.settings[key] for point in points})
    return count > 1, key != "seed" and _is_numeric(points, key), count


def _add_charts(page: Page, sweep: Sweep, key: str, lines: Lines) -> None:
    page.section("Metrics")
    labels = list(lines)[: charts.MAX_LINES * MAX_FIGURES_A_METRIC]
    if len(labels) < len(lines):
        page.text(
            f"The figures show the first {len(labels)} of {len(lines):,} combinations of the other keys."
        )
    groups = [labels[start : start + charts.MAX_LINES] for start in range(0, len(labels), charts.MAX_LINES)]
    constant = [
        metric for metric in sweep.metrics if _is_constant(sweep.points, metric) and not _is_loss(metric)
    ]
    if constant:
        page.text(f"The same in every run, and so only in the table below: {', '.join(constant)}.")
    if empty := [metric for metric in sweep.metrics if not _has_data(sweep.points, metric)]:
        page.text(f"No data in any run: {', '.join(empty)}.")
    drawn = [metric for metric in sweep.metrics if metric not in constant]
    for metric in sorted(drawn, key=lambda metric: (not _is_loss(metric), "throughput" not in metric)):
        for position, group in enumerate(groups, 1):
            if any(math.isfinite(point.values[metric]) for label in group for point in lines[label]):
                figure = metric_chart(sweep, key, metric, {label: lines[label] for label in group})
                page.figure(metric + (f"-{position}" if len(groups) > 1 else ""), figure, f"Column {metric}.")


def metric_chart(sweep: Sweep, key: str, metric: str, lines: Lines) -> Figure:
    figure, axes = charts.chart(key_label(key), metric_label(metric))
    numeric = _is_numeric(sweep.points, key)
    settings = dict.fromkeys(point.settings[key] for point in sweep.points)
    places = {setting: float(setting) if numeric else index for index, setting in enumerate(settings)}
    for index, (label, points) in enumerate(lines.items()):
        x = np.array([places[point.settings[key]] for point in points], dtype=float)
        y, half = np.array([(point.values[metric], point.half_width(metric)) for point in points]).T
        style = charts.line_style(index)
        style["marker"] = charts.MARKERS[index % len(charts.MARKERS)]
        if not numeric:  # categories are not joined by lines; offset them to avoid overlap
            style["linestyle"] = "none"
            x += 0.4 * ((index + 0.5) / len(lines) - 0.5)
        axes.plot(x, y, markersize=5, label=charts.literal(label) or None, **style)
        known = np.isfinite(y) & np.isfinite(half)
        if known.any():
            axes.errorbar(
                x[known], y[known], abs(half[known]), fmt="none", ecolor=style["color"], capsize=3, lw=1
            )
    if not numeric:
        axes.set_xticks(
            range(len(places)),
            [charts.literal(word.replace("_", " "), max(8, 60 // len(places))) for word in places],
        )
        axes.set_xlim(-0.5, len(places) - 0.5)
    if _is_loss(metric):
        axes.axhline(
            LOSS_LIMIT_PERCENT, color="#555555", lw=1, dashes=(6, 3), label=f"{LOSS_LIMIT_PERCENT}% loss"
        )
    charts.legend(figure, axes)
    return figure


def _add_crossings(page: Page, key: str, lines: Lines, losses: Sequence[str]) -> None:
    page.section(f"Where the loss is {LOSS_LIMIT_PERCENT}%")
    page.text("Interpolated linearly between the runs on either side.")
    rows = (
        [
            metric_label(metric).removesuffix(" (%)") + (label and f", {label}"),
            _crossings(points, key, metric),
        ]
        for metric in losses
        for label, points in itertools.islice(lines.items(), MAX_ROWS)
    )
    page.table(["Loss", key_label(key)], rows)


def _crossings(points: Sequence[Point], key: str, metric: str) -> str:
    curve = [(float(point.settings[key]), point.values[metric] - LOSS_LIMIT_PERCENT) for point in points]
    known = [excess for _, excess in curve if not math.isnan(excess)]
    if not known:
        return NO_DATA
    found = {x for x, excess in curve if excess == 0}
    found |= {
        x0 + (x1 - x0) * y0 / (y0 - y1) for (x0, y0), (x1, y1) in itertools.pairwise(curve) if y0 * y1 < 0
    }
    crossings, side = ", ".join(map(number, sorted(found))), "above" if known[0] > 0 else "below"
    if len(known) == len(curve):
        return crossings or f"{side} in every run"
    # A run without data meets no criterion, and nothing is interpolated across it.
    missing = f"{NO_DATA} in {len(curve) - len(known)} of {len(curve)} runs"
    return f"{crossings}; {missing}" if crossings else f"unknown: {missing}"
