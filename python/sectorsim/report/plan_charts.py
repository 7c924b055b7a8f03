"""The figures of a plan of changes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from . import charts, plan
from .errors import BadInput
from .naming import metric_label
from .page import estimate, with_unit
from .plan_tables import PARAMETERS, Gain, SectorChange
from .result import Array, Result
from .runs import MAX_DRAWN_UES

LOSS_DB = 1  # a smaller change counts as none
CHANGE_LABEL = "Change in geometry (dB)"
MOVES = dict(
    zip(
        PARAMETERS,
        (("Electrical tilt", "°"), ("Mechanical tilt", "°"), ("Azimuth", "°"), ("Power", "dB")),
        strict=True,
    )
)


def gain_chart(gains: Sequence[Gain]) -> Figure:
    """A panel for each unit of gain."""
    units = list(dict.fromkeys(gain.gain_unit for gain in gains))
    groups = [[gain for gain in gains if gain.gain_unit == unit] for unit in units]
    figure = charts.NotebookFigure(
        figsize=(6.4, 0.4 + 0.42 * len(gains) + 0.6 * len(units)), layout="constrained"
    )
    panels = figure.subplots(len(units), squeeze=False, height_ratios=list(map(len, groups)))[:, 0]
    for axes, unit, group in zip(panels, units, groups, strict=True):
        for place, gain in enumerate(group):
            colour = "#8a939e" if gain.check == "search" else charts.COLOURS[0]
            axes.errorbar(
                gain.gain, place, xerr=np.nan_to_num(gain.gain_ci95), fmt="o", color=colour, capsize=3
            )
        names = [f"{metric_label(gain.quantity)}, {gain.check}" for gain in group]
        axes.set_yticks(range(len(group)), map(charts.literal, names))
        axes.set_ylim(len(group) - 0.5, -0.5)
        axes.axvline(0, color="#555555", linewidth=0.8)
        axes.grid(axis="x", color="#e2e5e9")
        axes.set_xlabel(charts.literal(with_unit("Gain", unit)))
    return figure


def cumulative_chart(changes: Sequence[SectorChange], gains: Sequence[Gain]) -> Figure:
    fresh = next((gain for gain in gains if gain.check == "fresh_drops"), None)
    name = f"{metric_label(fresh.quantity)} gained" if fresh else "Gain"
    figure, axes = charts.chart("Sectors changed", with_unit(name, changes[0].gain_unit))
    values = [0, *(change.cumulative_gain for change in changes)]
    axes.plot(values, marker="o" if len(changes) <= 60 else "", markersize=4, **charts.line_style(0))
    if fresh and np.isfinite(fresh.gain_ci95):
        label = f"The whole plan: {estimate(fresh.gain, fresh.gain_ci95, '+')} {fresh.gain_unit}"
        if fresh.gain == values[-1]:  # unless the caller has cut the table
            axes.errorbar(
                len(changes),
                fresh.gain,
                fresh.gain_ci95,
                fmt="o",
                color=charts.COLOURS[1],
                capsize=3,
                label=charts.literal(label),
            )
    axes.axhline(0, color="#555555", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    charts.legend(figure, axes)
    return figure


def moved_parameters(changes: Sequence[SectorChange]) -> list[str]:
    return [key for key in PARAMETERS if any(key in change.moves for change in changes)]


def change_map(changes: Sequence[SectorChange], result: Result, parameter: str) -> charts.Captioned:
    """`result` is a run or map of the network, for its sectors."""
    if not all(0 <= change.sector < result.sector_count for change in changes):
        raise BadInput(f"the plan changes sectors that {result.label} does not have")
    moved = [change for change in changes if parameter in change.moves]
    steps = np.array([change.moves[parameter][1] - change.moves[parameter][0] for change in moved])
    steps = (steps + 180) % 360 - 180 if parameter == "azimuth_deg" else steps
    x, y, azimuth = (result.read(f"sector/{name}") for name in ("x_m", "y_m", "azimuth_deg"))
    figure, axes = plan.plan_chart()
    reach_m = 0.62 * max(np.ptp(x), np.ptp(y), 100)
    for set_limits, values in ((axes.set_xlim, x), (axes.set_ylim, y)):
        middle = (values.min() + values.max()) / 2
        set_limits(middle - reach_m, middle + reach_m)
    chosen, limit = [change.sector for change in moved], float(np.abs(steps).max())
    size = float(np.clip(6e4 / result.sector_count, 30, 2200))
    dots = axes.scatter(
        x[chosen],
        y[chosen],
        size,
        steps,
        cmap="PuOr",
        vmin=-1.3 * limit,
        vmax=1.3 * limit,
        edgecolors="#555555",
        linewidths=0.4,
    )
    dots.set_paths([_wedge(float(azimuth[sector])) for sector in chosen])
    plan.draw_sectors(axes, result, named=True)
    name, unit = MOVES[parameter]
    plan.colour_bar(figure, axes, dots, with_unit(f"Change in {name.lower()}", unit))
    sense = {"azimuth_deg": " Positive is clockwise.", "power_dbm": ""}.get(
        parameter, " Positive is further down."
    )
    return figure, f"{name} changes in {len(moved)} of {result.sector_count} sectors.{sense}"


def _wedge(azimuth_deg: float) -> Path:
    """As a marker, whose radius is a half."""
    return Path.wedge(50 - azimuth_deg, 130 - azimuth_deg).transformed(Affine2D().scale(0.5))


def geometry_change(before: Result, after: Result) -> Array:
    """By drop and UE. Rounding must not decide a change of exactly LOSS_DB."""
    return np.asarray(after.read("ue/geometry_db").astype(float) - before.read("ue/geometry_db")).round(3)


def loss_chart(before: Result, after: Result) -> charts.Captioned:
    change = geometry_change(before, after)
    percent = np.linspace(0, 100, 501)
    figure, axes = charts.chart(CHANGE_LABEL, "UEs at or below (%)")
    values = np.nanpercentile(change, percent)
    axes.plot(values, percent, **charts.line_style(0))
    axes.fill_betweenx(percent, np.minimum(values, 0), 0, color=charts.COLOURS[1], alpha=0.3, linewidth=0)
    axes.axvline(0, color="#555555", linewidth=0.8)
    axes.set_ylim(0, 100)
    gains, loses = 100 * np.mean(change > LOSS_DB), 100 * np.mean(change < -LOSS_DB)
    return (
        figure,
        f"Each UE against itself: {gains:.1f}% gain and {loses:.1f}% lose over {LOSS_DB} dB.",
    )


def loser_map(before: Result, after: Result) -> charts.Captioned:
    change = geometry_change(before, after).ravel()
    step = -(-change.size // MAX_DRAWN_UES)
    x, y = (before.read(f"ue/{axis}_m").ravel()[::step] for axis in "xy")
    change = change[::step]
    losers = np.flatnonzero(change < -LOSS_DB)
    losers = losers[np.argsort(-change[losers], kind="stable")]  # the worst on top
    figure, axes = plan.plan_chart()
    axes.scatter(x, y, s=4, c="#d5dae0", linewidths=0)
    worst = max(float(np.percentile(-change[losers], 98)) if losers.size else 0, 2 * LOSS_DB)
    dots = axes.scatter(
        x[losers], y[losers], 9, -change[losers], cmap="YlOrRd", vmin=0, vmax=worst, linewidths=0
    )
    plan.draw_sectors(axes, after, named=True)
    plan.colour_bar(figure, axes, dots, "Loss of geometry (dB)", extend="max")
    sample = f" One UE in {step} is drawn." if step > 1 else ""
    return figure, f"The UEs that lose over {LOSS_DB} dB, among the others in grey.{sample}"
