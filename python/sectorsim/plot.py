"""The report's plots, as functions that return a matplotlib Figure.

Those that compare take a list of results, or a dict of them by their labels. Of a TDD run they show the
downlink, unless `uplink` is set.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias, cast

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from .errors import InputError
from .report import (
    antennas,
    charts,
    comparison,
    distributions,
    maps,
    pairing,
    plan,
    plan_charts,
    receivers,
    runs,
    sweeps,
)
from .report.errors import BadInput
from .report.plan_tables import SectorChange, changes_from, gains_from
from .report.result import Result
from .report.sweep_table import sweep_from_rows
from .report.tree_result import TreeResult
from .report.uplink import Uplink
from .simulator import Plan

__all__ = [
    "cdf",
    "change",
    "contributors",
    "cumulative_gain",
    "exceedance",
    "gains",
    "histogram",
    "interference",
    "layout",
    "losers",
    "losses",
    "map",
    "map_change",
    "sector_changes",
    "sweep",
    "ues",
]

Results: TypeAlias = xr.DataTree | Sequence[xr.DataTree] | Mapping[str, xr.DataTree]


@contextlib.contextmanager
def _drawing() -> Iterator[None]:
    try:
        with charts.styled():
            yield
    except BadInput as error:
        raise InputError(str(error)) from None


def _one(tree: xr.DataTree) -> Result:
    return TreeResult(tree, "the result")


def _several(results: Results) -> list[Result]:
    if not isinstance(results, Mapping | list | tuple) or isinstance(results, xr.DataTree | xr.Dataset):
        return [_one(cast(xr.DataTree, results))]
    if not 0 < len(results) <= charts.MAX_LINES:
        raise InputError(f"a plot takes 1 to {charts.MAX_LINES} results, not {len(results)}")
    if isinstance(results, Mapping):
        return [TreeResult(cast(xr.DataTree, tree), str(label)) for label, tree in results.items()]
    return [TreeResult(tree, f"result {number}") for number, tree in enumerate(results, 1)]


def _directed(found: list[Result], uplink: bool) -> list[Result]:
    return [Uplink(result) for result in found] if uplink else found


def _receiver_index(result: Result, receiver: int | str) -> int:
    if "receiver/exceedance" not in result:
        raise InputError(f"{result.label} has no I/N of victim receivers. See the key `receivers`.")
    names = result.receiver_names
    if isinstance(receiver, str):
        _check_choice("receiver", receiver, names)
        return names.index(receiver)
    _check_choice("receiver", str(receiver), [str(index) for index in range(len(names))])
    return receiver


def _check_choice(what: str, name: str, choices: Iterable[str]) -> None:
    if name not in (known := list(choices)):
        raise InputError(f'there is no {what} "{name}". The choices are: {", ".join(known) or "none"}.')


@_drawing()
def layout(result: xr.DataTree) -> Figure:
    """The sectors. An arrow is a boresight."""
    return runs.layout_chart(_one(result))


@_drawing()
def ues(result: xr.DataTree) -> Figure:
    """Up to 6,000 of a run's UEs, coloured by their geometry."""
    return runs.ue_chart(_one(result))[0]


@_drawing()
def cdf(results: Results, quantity: str = "throughput_mbps", *, uplink: bool = False) -> Figure:
    """The distribution of a quantity that has percentiles in /summary, or of a spread, rank or the like."""
    found = _directed(_several(results), uplink)
    summarised = {each.key: each for each in distributions.quantities(found)}
    of_clusters = (
        {} if quantity in summarised else {each.key: each for each in antennas.antenna_charts(found)}
    )
    _check_choice("quantity", quantity, summarised | of_clusters)
    if quantity in summarised:
        drawn = distributions.distribution_chart(found, summarised[quantity])
    else:
        drawn = antennas.draw_chart(found, of_clusters[quantity])
    if not drawn:
        raise InputError(f"{quantity} has no finite percentiles to draw")
    return drawn[0]


@_drawing()
def histogram(result: xr.DataTree, quantity: str = "sinr", *, uplink: bool = False) -> Figure:
    """The share of RBs at each "sinr", or of blocks at each "mcs"."""
    _check_choice("histogram", quantity, runs.HISTOGRAMS)
    if not (drawn := runs.histogram_chart(_directed([_one(result)], uplink)[0], quantity)):
        raise InputError(f"the result has no counts in /summary/{quantity}_histogram. See output.histograms.")
    return drawn[0]


@_drawing()
def exceedance(results: Results, receiver: int | str = 0) -> Figure:
    """The share of the time that a victim receiver's I/N is above each level. It goes by index or name."""
    found = _several(results)
    return receivers.exceedance_chart(found, _receiver_index(found[0], receiver))


@_drawing()
def contributors(result: xr.DataTree, receiver: int | str = 0) -> Figure:
    """The ten sectors with the largest shares of a victim receiver's interference."""
    found = _one(result)
    return receivers.contributor_chart(found, _receiver_index(found, receiver))


@_drawing()
def interference(result: xr.DataTree) -> Figure:
    """Each sector's interference to the UEs of each other one."""
    return runs.interference_chart(_one(result))


@_drawing()
def change(results: Results, quantity: str = "throughput_mbps", *, uplink: bool = False) -> Figure:
    """How each percentile of a UE quantity differs from that of the first run, on the same drops."""
    first, *others = _directed(_several(results), uplink)
    if not others:
        raise InputError("a change needs two runs or more")
    known = {each.key: each for each in distributions.quantities([first]) if f"ue/{each.key}" in first}
    _check_choice("UE quantity", quantity, known)
    for other in others:
        lack = "" if f"ue/{quantity}" in other else f"it has no {quantity}"
        if reason := pairing.mismatch(first, other) or lack:
            raise InputError(f"{other.label} cannot be paired with {first.label}: {reason}.")
    changes = comparison.paired_changes(first, dict(enumerate(others, 1)), quantity)
    return comparison.change_chart(first, known[quantity], changes)


@_drawing()
def map(result: xr.DataTree, raster: str = "sinr_db", limits: tuple[float, float] | None = None) -> Figure:
    """A map's "sinr_db", "rsrp_dbm", "best_server", "servers" or "ground_m".

    With `limits`, the first two are drawn in continuous colours between those, and not in classes.
    """
    found = _one(result)
    if limits is None:
        _check_choice("raster", raster, maps.RASTERS)
        return maps.map_chart(found, raster)[0]
    _check_choice("raster with limits", raster, maps.LEVELS)
    low, high = limits
    return maps.level_chart(found, raster, plan.read_raster(found, raster), {"vmin": low, "vmax": high})


@_drawing()
def map_change(results: Results, raster: str = "sinr_db") -> Figure:
    """The second map's "sinr_db" or "rsrp_dbm" minus that of the first."""
    found = _several(results)
    if len(found) != 2:
        raise InputError(f"a difference map needs two maps, not {len(found)}")
    _check_choice("raster to subtract", raster, maps.LEVELS)
    first, other = found
    if reason := comparison.grid_mismatch(first, other):
        raise InputError(f"{other.label} has no difference map against {first.label}: {reason}.")
    return comparison.difference_map(first, other, raster)[0]


@_drawing()
def sweep(table: pd.DataFrame, metric: str = "throughput_mbps_mean", key: str | None = None) -> Figure:
    """A column of a sweep against a varied key, with a line for each combination of the other keys."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"this plot takes the DataFrame of a sweep, not this {type(table).__name__}")
    rows: list[Iterable[object]] = [table.columns, *table.itertuples(index=False)]
    found = sweep_from_rows(list(enumerate([str(cell) for cell in row] for row in rows)), "the table")
    key = key or sweeps.axis_key(found)
    _check_choice("metric", metric, found.metrics)
    _check_choice("varied key", key, found.keys)
    lines = sweeps.lines_along(found, key)
    if len(lines) > charts.MAX_LINES:
        raise InputError(f"a plot has up to {charts.MAX_LINES} lines, not {len(lines)}. Select some rows.")
    return sweeps.metric_chart(found, key, metric, lines)


def _checked(plan: Plan) -> Plan:
    if not isinstance(plan, Plan):
        raise InputError(f"this plot takes the plan that optimise returns, not this {type(plan).__name__}")
    return plan


def _changes(plan: Plan) -> list[SectorChange]:
    if _checked(plan).changes.empty:
        raise InputError("the plan has no changes to draw")
    return changes_from(plan.changes.to_dict("records"))


def _paired(results: Results) -> list[Result]:
    found = _several(results)
    if len(found) != 2 or any(result.is_map for result in found):
        raise InputError("this plot takes two runs: before and after")
    if reason := pairing.mismatch(*found):
        raise InputError(f"{found[1].label} cannot be paired with {found[0].label}: {reason}.")
    return found


@_drawing()
def gains(plan: Plan) -> Figure:
    """A plan's gain in each check, with its interval."""
    return plan_charts.gain_chart(gains_from(_checked(plan).gains.to_dict("records")))


@_drawing()
def cumulative_gain(plan: Plan) -> Figure:
    """A plan's gain on fresh drops against the number of changes."""
    return plan_charts.cumulative_chart(_changes(plan), gains_from(plan.gains.to_dict("records")))


@_drawing()
def sector_changes(plan: Plan, result: xr.DataTree, parameter: str | None = None) -> Figure:
    """Where a plan changes a parameter, such as "azimuth_deg". `result` is a run or map of the network."""
    changes = _changes(plan)
    moved = plan_charts.moved_parameters(changes)
    _check_choice("changed parameter", parameter or moved[0], moved)
    return plan_charts.change_map(changes, _one(result), parameter or moved[0])[0]


@_drawing()
def losses(results: Results) -> Figure:
    """The distribution of each UE's own change in geometry, from the first run to the second."""
    return plan_charts.loss_chart(*_paired(results))[0]


@_drawing()
def losers(results: Results) -> Figure:
    """Where the UEs are that lose over 1 dB of geometry from the first run to the second."""
    return plan_charts.loser_map(*_paired(results))[0]
