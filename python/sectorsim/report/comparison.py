"""The reports of several runs or several maps. Each file is compared with the first."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from . import charts, pairing, plan, tables
from .antennas import add_antennas
from .classes import CLASSES
from .distributions import Quantity, add_distributions, quantities
from .maps import LEVELS, add_coverage, map_chart
from .page import Page, estimate, number, with_unit
from .receivers import add_receivers
from .result import Array, Result, capitalised
from .runs import add_uplink
from .uplink import Uplink, has_uplink

PERCENT = np.arange(1, 100)
CHANGE_OF = {"dBm": "dB"}  # the unit of a difference, where it is not the quantity's own
OUTCOMES = ("Gains over 1 dB", "Loses over 1 dB", "To a better class", "To a worse class")
MOST_CHANGED_SECTORS = 10
MAX_DIFFERENCE_LINES = 400
MAX_COMPARED_LINES = 5000


class Change(NamedTuple):
    label: str
    style: int
    mean: tuple[float, float]  # and the half-width of its interval
    values: Array  # at PERCENT
    half: Array


def compare_runs(page: Page, results: Sequence[Result]) -> None:
    tables.add_key_figures(page, results)
    add_receivers(page, results)
    add_distributions(page, results)
    add_antennas(page, results)
    add_uplink(page, results)
    page.section("Paired differences")
    first, paired = results[0], {}
    for index, other in enumerate(results[1:], 1):
        if reason := pairing.mismatch(first, other):
            page.text(f"{other.label} cannot be paired with {first.label}: {reason}.")
        else:
            paired[index] = other
    if paired:
        _add_paired_differences(page, first, paired)
    for other in paired.values():
        _add_changed_sectors(page, first, other)
    uplinks: dict[int, Result] = {
        index: Uplink(other) for index, other in paired.items() if has_uplink(other)
    }
    if uplinks and has_uplink(first):
        page.section("Uplink differences")
        _add_paired_differences(page, Uplink(first), uplinks, "uplink-")
    _add_configs(page, results)


def _add_paired_differences(page: Page, first: Result, others: dict[int, Result], prefix: str = "") -> None:
    """The keys of `others` are the files' indices, which set their line styles."""
    page.text(
        f"Each file minus {first.label}, on the same drops, with 95% intervals over the drops if there are "
        "two or more. An interval that holds 0 does not show a change."
    )
    rows, figures = [], []
    for quantity in quantities([first]):
        found = paired_changes(first, others, quantity.key)
        for change in found:
            cells = [estimate(*change.mean, "+")]
            cells += [estimate(change.values[p - 1], change.half[p - 1], "+") for p in tables.PERCENTILES]
            rows.append([with_unit(capitalised(quantity.name), _change_unit(quantity)), change.label, *cells])
        if any(change.values[np.isfinite(change.values)].any() for change in found):
            caption = f"How each percentile of {quantity.name} moves."
            figures.append((f"{prefix}change-{quantity.key}", change_chart(first, quantity, found), caption))
    page.table(["Change in", "File", "Mean", "5th percentile", "Median", "95th percentile"], rows)
    for entry in figures:
        page.figure(*entry)


def _change_unit(quantity: Quantity) -> str:
    return CHANGE_OF.get(quantity.unit, quantity.unit)


def paired_changes(first: Result, others: dict[int, Result], key: str) -> list[Change]:
    """Of those that have the UE dataset `key`, if the first has it."""
    if (path := f"ue/{key}") not in first:
        return []
    ours, found = pairing.counted_values(first, path), []
    for index, other in others.items():
        if path in other:
            theirs = pairing.counted_values(other, path)
            values, half = pairing.percentile_differences(ours, theirs, PERCENT)
            found.append(Change(other.label, index, pairing.mean_difference(ours, theirs), values, half))
    return found


def change_chart(first: Result, quantity: Quantity, changes: Sequence[Change]) -> Figure:
    y_label = with_unit(f"Change in {quantity.name}", _change_unit(quantity))
    figure, axes = charts.chart("Percentile of UEs (%)", y_label)
    axes.axhline(0, color="#555555", linewidth=0.8)
    for label, index, _, values, half in changes:
        style = charts.line_style(index)
        axes.plot(PERCENT, values, label=charts.literal(f"{label} minus {first.label}"), **style)
        axes.fill_between(PERCENT, values - half, values + half, color=style["color"], alpha=0.16, lw=0)
    charts.legend(figure, axes)
    return figure


def _add_changed_sectors(page: Page, first: Result, other: Result) -> None:
    """Groups UEs by their sector in the first file, so that changes of server do not bias the means."""
    path = (
        "ue/throughput_mbps" if all("ue/throughput_mbps" in r for r in (first, other)) else "ue/geometry_db"
    )
    serving, count = first.read("ue/serving_sector"), first.sector_count
    change = other.read(path).astype(float) - first.read(path)
    ues = np.bincount(serving.ravel(), minlength=count)
    means = np.bincount(serving.ravel(), change.ravel(), count) / np.maximum(ues, 1)
    same_sectors = first.sector_names == other.sector_names
    moved = np.bincount(serving[serving != other.read("ue/serving_sector")], minlength=count)
    rows = [
        [
            first.sector_names[s],
            f"{ues[s]:,}",
            estimate(means[s], np.nan, "+"),
            f"{moved[s]:,}" if same_sectors else "n/a",
        ]
        for s in np.argsort(-np.abs(means), kind="stable")[:MOST_CHANGED_SECTORS]
        if means[s]
    ]
    if rows:
        page.text(f"The sectors of {first.label} whose UEs change most in {other.label}, over all drops:")
        quantity = with_unit(f"Mean change in {first.attribute(path, 'long_name')}", first.unit(path))
        page.table(["Sector", "UEs", quantity, "Now served by another"], rows)


def compare_maps(page: Page, results: Sequence[Result]) -> None:
    tables.add_key_figures(page, results)
    page.section("Differences")
    first, rows = results[0], []
    for position, other in enumerate(results[1:], 2):
        if reason := grid_mismatch(first, other):
            page.text(f"{other.label} has no difference map against {first.label}: {reason}.")
        else:
            for name in LEVELS:
                page.figure(f"change-{name}-{position}", *difference_map(first, other, name))
                shares = outcome_shares_percent(first, other, name)
                rows.append([CLASSES[name].quantity, other.label, *map(number, shares)])
    if rows:
        page.table(["Share of the area (%)", "File", *OUTCOMES], rows)
    add_coverage(page, results)
    page.section("Maps")
    for name in LEVELS:
        for position, result in enumerate(results, 1):
            figure, caption = map_chart(result, name, result.label)
            page.figure(f"map-{name}-{position}", figure, f"{result.label}: {caption}")
    add_distributions(page, results)
    _add_configs(page, results)


def grid_mismatch(first: Result, other: Result) -> str:
    if not all(np.array_equal(first.read(axis), other.read(axis)) for axis in ("map/x", "map/y")):
        return "their grids differ. Give both the same map.area_m and map.pixel_m"
    projections = [r.attribute("map/crs", "crs_wkt") if "map/crs" in r else "" for r in (first, other)]
    return "their coordinate systems differ" if projections[0] != projections[1] else ""


def outcome_shares_percent(first: Result, other: Result, name: str) -> Array:
    """Of all pixels, for each of OUTCOMES."""
    counts = np.zeros(len(OUTCOMES))
    for before, after in zip(first.blocks(f"map/{name}"), other.blocks(f"map/{name}"), strict=True):
        change = np.round(after - before, 3)  # or rounding would decide a change of exactly 1 dB
        was, now = CLASSES[name].of(before), CLASSES[name].of(after)
        counts += [np.count_nonzero(each) for each in (change > 1, change < -1, now > was, now < was)]
    return np.asarray(100 * counts / np.prod(first.shape(f"map/{name}")))


def difference_map(first: Result, other: Result, name: str) -> charts.Captioned:
    quantity = CLASSES[name].quantity
    raster = plan.read_raster(first, name)
    change = plan.read_raster(other, name).values - raster.values
    sizes = np.abs(change[np.isfinite(change) & (change != 0)])
    limit = max(float(np.percentile(sizes, 99)), 0.1) if sizes.size else 1.0
    label, bar = f"Change in {quantity} (dB)", {"extend": "both"}
    raster = raster._replace(values=change)
    figure = plan.raster_chart(other, raster, label, bar, cmap="RdBu", vmin=-limit, vmax=limit)
    figure.set_size_inches(7.4, 6)
    figure.axes[0].set_title(charts.literal(f"{other.label} minus {first.label}"))
    gains, loses, better, worse = outcome_shares_percent(first, other, name)
    figure.supxlabel(
        f"Of the area, {gains:.1f}% gains and {loses:.1f}% loses over 1 dB;\n"
        f"{better:.1f}% moves to a better class and {worse:.1f}% to a worse one.",
        fontsize=9.5,
    )
    caption = (
        f"{quantity} rises by over 1 dB in {number(gains)}% of the pixels, "
        f"and falls by over 1 dB in {number(loses)}%.{raster.note()}"
    )
    return figure, caption


def _add_configs(page: Page, results: Sequence[Result]) -> None:
    page.section("Configs")
    first = results[0]
    for other in results[1:]:
        ours, theirs = first.config.splitlines(), other.config.splitlines()
        cut = max(len(ours), len(theirs)) > MAX_COMPARED_LINES
        ours, theirs = ours[:MAX_COMPARED_LINES], theirs[:MAX_COMPARED_LINES]
        lines = list(difflib.unified_diff(ours, theirs, first.label, other.label, lineterm=""))
        if cut or len(lines) > MAX_DIFFERENCE_LINES:
            lines = [*lines[:MAX_DIFFERENCE_LINES], "… The configs are too long to compare in full."]
        page.listing(f"What {other.label} changes", "\n".join(lines) or "Nothing.", unfolded=True)
    for result in results:
        tables.add_config(page, result, unfolded=False)
