"""Victim receivers: how often their I/N is exceeded, and by which sectors."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import charts
from .page import NO_DATA, Page, number
from .result import Array, Result

MAX_DRAWN_RECEIVERS = 12
LEADING_SECTORS = 10
GREY = "#555555"


def add_receivers(page: Page, results: Sequence[Result]) -> None:
    """The files' receivers are matched by their order."""
    having = [result for result in results if "receiver/exceedance" in result]
    if not having:
        return
    page.section("Victim receivers")
    page.text(
        "Aggregate I/N from the network. Brackets hold 95% intervals, which cover sampling noise alone."
    )
    several = len(results) > 1
    _add_tables(page, having, several)
    names = max((result.receiver_names for result in having), key=len)
    if len(names) > MAX_DRAWN_RECEIVERS:
        page.text(f"The figures show the first {MAX_DRAWN_RECEIVERS} of {len(names):,} receivers.")
    for index, name in enumerate(names[:MAX_DRAWN_RECEIVERS]):
        caption = (
            f"Receiver {name}. Dots are the tail's levels and the share above the criterion, with intervals."
        )
        page.figure(f"exceedance-{index}", exceedance_chart(results, index), caption)
        if not several and having[0].read("receiver/sector_share", index).max() > 0:
            caption = f"The sectors that contribute most at receiver {name}."
            page.figure(f"contributors-{index}", contributor_chart(having[0], index), caption)


def _add_tables(page: Page, results: Sequence[Result], several: bool) -> None:
    shares, tails = [], []
    for result in results:
        criterion, mean = result.read("receiver/protection_inr_db"), result.read("receiver/mean_inr_db")
        above = 100 * _with_bounds(result, "exceedance")
        levels = _with_bounds(result, "tail_inr_db")
        for index, name in enumerate(result.receiver_names):
            whose = [name, *[result.label] * several]
            shares.append([*whose, number(criterion[index]), number(mean[index]), _bounded(*above[index])])
            tails.append([*whose, *(_bounded(*level) for level in levels[index])])
    first = ["Receiver", *["File"] * several]
    page.table([*first, "Criterion (dB)", "Mean I/N (dB)", "Time above the criterion (%)"], shares)
    page.text(
        f"The I/N in dB that is exceeded for a share of the time. With too few samples it has {NO_DATA}."
    )
    page.table([*first, *(f"{100 * share:.3g}%" for share in results[0].read("receiver/tail_share"))], tails)


def _with_bounds(result: Result, name: str) -> Array:
    """The last axis has the value and the two ends of its interval."""
    return np.stack([result.read(f"receiver/{name}{end}") for end in ("", "_low", "_high")], axis=-1)


def _bounded(value: float, low: float, high: float) -> str:
    if math.isnan(value) or (math.isnan(low) and math.isnan(high)):
        return number(value)
    return f"{number(value)} [{number(low)}, {number(high)}]"


def exceedance_chart(results: Sequence[Result], receiver: int) -> Figure:
    figure, axes = charts.chart("I/N (dB)", "Time above that level (%)")
    axes.set_yscale("log")
    criteria, least_percent = set(), 1.0
    for index, result in enumerate(results):
        if "receiver/exceedance" in result and receiver < len(result.receiver_names):
            label = result.label if len(results) > 1 else result.receiver_names[receiver]
            least_percent = min(least_percent, _draw_tail(axes, result, receiver, label, index))
            criteria.add(float(result.read("receiver/protection_inr_db", receiver)))
    for level in sorted(criteria):
        axes.axvline(level, color=GREY, lw=1, dashes=(6, 3), label=f"Criterion, {level:g} dB")
    axes.set_ylim(least_percent / 2, 150)
    axes.yaxis.set_major_formatter("{x:g}")
    charts.legend(figure, axes)
    return figure


def _draw_tail(axes: Axes, result: Result, receiver: int, label: str, index: int) -> float:
    """From the histogram, whose size does not depend on the samples. It returns one sample's percentage."""
    counts, starts_db = result.read("receiver/inr_histogram", receiver), result.read("receiver/inr_bin_db")
    total = max(int(counts.sum()), 1)
    percent = 100 * counts[::-1].cumsum()[::-1] / total
    # The first bin has no lower end. The curve starts with the lowest 1% of the samples in the others.
    shown = (percent > 0) & (np.append(percent[1:], 0) < 0.99 * percent[1])
    shown[0] = False
    style = charts.line_style(index)
    axes.plot(starts_db[shown], percent[shown], label=charts.literal(label), **style)
    tail_percent = 100 * result.read("receiver/tail_share")
    level, low, high = _with_bounds(result, "tail_inr_db")[receiver].T
    heard = level > starts_db[0]
    axes.plot(level[heard], tail_percent[heard], "o", color=style["color"], markersize=4)
    axes.hlines(tail_percent[heard], low[heard], high[heard], color=style["color"], lw=1)
    criterion = result.read("receiver/protection_inr_db", receiver)
    share, least, most = 100 * _with_bounds(result, "exceedance")[receiver]
    axes.plot(criterion, share or np.nan, "D", color=style["color"], markersize=5)
    axes.vlines(criterion, max(least, 1 / total), most, color=style["color"], lw=2.5)
    return 100 / total


def contributor_chart(result: Result, receiver: int) -> Figure:
    shares = {
        label: 100 * values
        for label, name in (
            ("All the time", "sector_share"),
            ("Above the criterion", "exceedance_sector_share"),
        )
        if (values := np.nan_to_num(result.read(f"receiver/{name}", receiver))).any()
    }
    largest = np.max([np.zeros(result.sector_count), *shares.values()], axis=0)
    leading = np.argsort(-largest, kind="stable")[:LEADING_SECTORS]
    named = "name" if "sector/name" in result else "index"
    figure, axes = charts.chart("Share of the interference (%)", f"Sector ({named})")
    for index, (label, values) in enumerate(shares.items()):
        places = np.arange(len(leading)) + 0.8 * ((index + 0.5) / len(shares) - 0.5)
        axes.barh(places, values[leading], 0.8 / len(shares), color=charts.COLOURS[index], label=label)
    axes.set_yticks(range(len(leading)), [charts.literal(result.sector_names[s], 24) for s in leading])
    axes.invert_yaxis()
    charts.legend(figure, axes)
    return figure
