"""The report of a folder that `optimise` has written. It shows what the folder has."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from . import charts, comparison, distributions, maps, pairing, plan_charts
from .naming import metric_label
from .page import Page, estimate, number, with_unit
from .plan_charts import LOSS_DB, MOVES
from .plan_tables import Gain, SectorChange, read_plan
from .result import FileResult, Result
from .tables import MAX_SECTOR_ROWS

CHECKS = {
    "search": "on the search's own drops. This flatters, as the plan also fits their chance details.",
    "fresh_drops": "the same objective on drops that the search has not seen. This is the gain to expect.",
    "scheduled": "throughput with fading and the scheduler, on the same drops before and after.",
    "clusters": "the objective under the cluster channel, where scattering fills a pattern's nulls.",
}
LOSSES_DB = (LOSS_DB, 3, 6, 10)
LOSSES_PERCENT = (10, 25, 50, 75)
WORST_SECTORS = 10


@charts.styled()
def draw_plan(folder: Path, figure_format: str) -> Page:
    changes, gains = read_plan(folder)
    page = Page(f"Plan: {folder.resolve().name}", figure_format)
    with ExitStack() as stack:
        runs, rasters = (_open_pair(folder, ending, stack) for ending in (".h5", "-map.h5"))
        _add_gains(page, changes, gains)
        if not changes:
            return page
        _add_changes(page, changes, [*runs[1:], *rasters[1:]])
        if rasters:
            _add_maps(page, *rasters)
        if runs:
            _add_distributions(page, runs)
            _add_losers(page, *runs)
        if not (runs and rasters):
            page.text(
                "What needs the runs or maps before and after is left out, as the folder does not have them. "
                "`optimise` writes them unless optimise.check_drops is 0, or it is stopped."
            )
    return page


def _open_pair(folder: Path, ending: str, stack: ExitStack) -> list[Result]:
    paths = {label: folder / f"{label}{ending}" for label in ("before", "after")}
    if not all(path.exists() for path in paths.values()):
        return []
    return [FileResult(path, label, stack) for label, path in paths.items()]


def _add_gains(page: Page, changes: Sequence[SectorChange], gains: Sequence[Gain]) -> None:
    page.section("Gains")
    count = len(changes)
    page.text(f"The plan changes {count:,} sector{'s' * (count > 1)}." if count else "No change is proposed.")
    if not gains:
        page.text("The search was stopped. This is its best plan so far, and no gain has been checked.")
        return
    header = ["Quantity", "Check", "Before", "After", "Gain", "Drops", "UEs in a drop"]
    rows = (
        [
            with_unit(metric_label(gain.quantity), gain.unit),
            gain.check,
            number(gain.before),
            number(gain.after),
            f"{estimate(gain.gain, gain.gain_ci95, '+')} {gain.gain_unit}",
            f"{gain.drops:,.0f}",
            f"{gain.ues:,.0f}",
        ]
        for gain in gains
    )
    page.table(header, rows)
    for check, meaning in CHECKS.items():
        if any(gain.check == check for gain in gains):
            page.text(f"{check}: {meaning}")
    page.text(
        "± is the 95% interval of the paired difference. It covers sampling noise, "
        "not the error of the models. The edge is the 5th percentile."
    )
    if changes:
        page.figure("gains", plan_charts.gain_chart(gains), "An interval that holds 0 does not show a gain.")
        caption = "On fresh drops, with the changes made in the order of the table below."
        page.figure("cumulative_gain", plan_charts.cumulative_chart(changes, gains), caption)


def _add_changes(page: Page, changes: Sequence[SectorChange], planned: Sequence[Result]) -> None:
    page.section("Changes")
    parameters = plan_charts.moved_parameters(changes)
    for key in parameters if planned else ():
        page.figure(f"changes-{key}", *plan_charts.change_map(changes, planned[0], key))
    header = ["Sector", *(with_unit(MOVES[key][0], MOVES[key][1].replace("dB", "dBm")) for key in parameters)]
    rows = [
        [
            change.name,
            *(
                "{:.5g} → {:.5g}".format(*change.moves[key]) if key in change.moves else ""
                for key in parameters
            ),
        ]
        for change in changes[:MAX_SECTOR_ROWS]
    ]
    if not all(math.isnan(change.cumulative_gain) for change in changes):
        header += [with_unit("Gain so far", changes[0].gain_unit), "Coverage (%)"]
        for row, change in zip(rows, changes, strict=False):
            row += [number(change.cumulative_gain, "+"), number(change.coverage_percent)]
    if any(change.required for change in changes):
        header.append("Required by a constraint")
        for row, change in zip(rows, changes, strict=False):
            row.append("yes" * change.required)
    page.table(header, rows)
    if len(changes) > MAX_SECTOR_ROWS:
        page.text(f"These are the first {MAX_SECTOR_ROWS:,}; changes.csv has all.")


def _add_maps(page: Page, before: Result, after: Result) -> None:
    page.section("Maps")
    if reason := comparison.grid_mismatch(before, after):
        page.text(f"The maps cannot be compared: {reason}.")
        return
    page.text("Outdoors and at full load. A plan that helps indoor UEs can still lower the SINR here.")
    for result in (before, after):
        figure, caption = maps.map_chart(result, "sinr_db", result.label)
        page.figure(f"map-sinr_db-{result.label}", figure, f"{result.label}: {caption}")
    for name in reversed(maps.LEVELS):
        page.figure(f"change-{name}", *comparison.difference_map(before, after, name))


def _add_distributions(page: Page, runs: Sequence[Result]) -> None:
    page.section("Distributions")
    page.text(
        "From here on the figures are of before.h5 and after.h5. Every UE counts once, "
        "whatever its weight, and also outside the scored area."
    )
    for quantity in distributions.quantities(runs):
        if quantity.key in ("geometry_db", "throughput_mbps") and (
            drawn := distributions.distribution_chart(runs, quantity)
        ):
            page.figure(f"cdf-{quantity.key}", *drawn)


def _add_losers(page: Page, before: Result, after: Result) -> None:
    page.section("Who loses")
    if reason := pairing.mismatch(before, after):
        page.text(f"The runs cannot be paired: {reason}.")
        return
    page.figure("losses", *plan_charts.loss_chart(before, after))
    page.figure("losers", *plan_charts.loser_map(before, after))
    change = plan_charts.geometry_change(before, after).ravel()
    rows = [(f"Geometry, by over {limit} dB", change < -limit, change > limit) for limit in LOSSES_DB]
    if all("ue/throughput_mbps" in run for run in (before, after)):
        old, new = before.read("ue/throughput_mbps"), after.read("ue/throughput_mbps")
        rows += [
            (f"Throughput, by over {limit}%", new < old * (1 - limit / 100), new > old * (1 + limit / 100))
            for limit in LOSSES_PERCENT
        ]
    page.table(
        ["Share of the UEs (%)", "Lose", "Gain"],
        ([name, number(100 * lose.mean()), number(100 * gain.mean())] for name, lose, gain in rows),
    )
    serving, loses = before.read("ue/serving_sector").ravel(), change < -LOSS_DB
    ues, losers, loss_db = (
        np.bincount(serving, each, before.sector_count) for each in (None, loses, np.where(loses, -change, 0))
    )
    if worst := [s for s in np.argsort(-losers, kind="stable")[:WORST_SECTORS] if losers[s]]:
        page.text(f"The sectors with the most UEs that lose over {LOSS_DB} dB, by who served them before:")
        page.table(
            ["Sector", "UEs", "That lose", "Share (%)", "Their mean loss (dB)"],
            (
                [
                    before.sector_names[s],
                    f"{ues[s]:,}",
                    f"{losers[s]:,.0f}",
                    number(100 * losers[s] / ues[s]),
                    number(loss_db[s] / losers[s]),
                ]
                for s in worst
            ),
        )
