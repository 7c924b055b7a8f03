"""The report of one run."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from . import charts, plan, tables
from .antennas import add_antennas
from .charts import Captioned
from .distributions import add_distributions
from .page import Page, number
from .receivers import add_receivers
from .result import Result
from .uplink import Uplink, has_uplink

MAX_DRAWN_UES = 6000
MAX_MATRIX_SECTORS = 600
MAX_NAMED_SECTORS = 30
FLOOR_DB = -80  # of /sector/interference_db
FIRST_SINR_DB = -19.5  # the centre of the first bin
HISTOGRAMS = ("sinr", "mcs")
INTERFERENCE_LABEL = "Interference over signal (dB)"


def describe_run(page: Page, result: Result) -> None:
    tables.add_key_figures(page, [result])
    _add_layout(page, result)
    add_receivers(page, [result])
    add_distributions(page, [result])
    _add_histograms(page, result)
    add_antennas(page, [result])
    tables.add_sectors(page, result)
    if has_uplink(result):
        add_uplink(page, [result])
        _add_histograms(page, Uplink(result), "uplink-")
        tables.add_sectors(page, Uplink(result), "Uplink sectors")
    if not result.is_snapshots:
        _add_interferers(page, result)
    page.section("Config")
    tables.add_config(page, result, unfolded=True)


def add_uplink(page: Page, results: Sequence[Result]) -> None:
    """Of those that are TDD runs."""
    if uplinks := [Uplink(result) for result in results if has_uplink(result)]:
        page.section("Uplink")
        tables.add_summary(page, uplinks)
        add_distributions(page, uplinks, "Uplink distributions", "uplink-")


def _add_histograms(page: Page, result: Result, prefix: str = "") -> None:
    for name in HISTOGRAMS:
        if drawn := histogram_chart(result, name):
            page.figure(f"{prefix}{name}_histogram", *drawn)


def _add_layout(page: Page, result: Result) -> None:
    page.section("Layout")
    page.figure("layout", layout_chart(result), "The sectors. An arrow is a boresight.")
    if not result.is_snapshots:
        page.figure("ues", *ue_chart(result))


def layout_chart(result: Result) -> Figure:
    figure, axes = plan.plan_chart()
    axes.margins(0.18)
    plan.draw_sectors(axes, result, named=True)
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(color="#e2e5e9")
    return figure


def ue_chart(result: Result) -> Captioned:
    drops, ues = result.shape("ue/x_m")
    part = np.s_[: max(1, MAX_DRAWN_UES // ues), :: -(-ues // MAX_DRAWN_UES)]
    x, y, geometry = (result.read(f"ue/{name}", part).ravel() for name in ("x_m", "y_m", "geometry_db"))
    figure, axes = plan.plan_chart()
    size = np.clip(15000 / x.size, 5, 30)
    dots = axes.scatter(
        x, y, s=size, c=geometry, linewidths=0, rasterized=True, **plan.colour_limits(geometry)
    )
    plan.draw_sectors(axes, result)
    axes.set_aspect("equal", adjustable="datalim")
    plan.colour_bar(figure, axes, dots, "Geometry (dB)", extend="both")
    caption = f"{x.size:,} of {drops * ues:,} UEs, by downlink SINR at full load without fast fading."
    return figure, caption


def histogram_chart(result: Result, name: str) -> Captioned | None:
    counts = result.read_if_there(f"summary/{name}_histogram")
    if counts is None or not counts.any():
        return None
    each, counted_by_sinr = (
        ("a layer on an RB", "Layers") if "sector/mean_layers" in result else ("an RB", "RBs")
    )
    label, counted, first = {
        "sinr": (f"SINR of {each} (dB)", counted_by_sinr, FIRST_SINR_DB),
        "mcs": ("MCS (index)", "Blocks", 0),
    }[name]
    figure, axes = charts.chart(label, f"{counted} (%)")
    axes.bar(first + np.arange(counts.size), 100 * (counts / counts.sum()), color=charts.COLOURS[0])
    return figure, f"{counted} of all sectors and drops, after the warm-up."


def _add_interferers(page: Page, result: Result) -> None:
    page.section("Worst interferers")
    if "summary/worst_victim" not in result:
        page.text("This run has no interference matrix.")
        return
    names = result.sector_names
    worst = (result.read(f"summary/worst_{name}") for name in ("victim", "interferer", "interference_db"))
    rows = [
        [names[victim], names[interferer], number(level)]
        for victim, interferer, level in zip(*worst, strict=True)
        if level > FLOOR_DB
    ]
    if not rows:
        page.text(f"No sector interferes with another above {FLOOR_DB} dB.")
        return
    page.text("Means over the victim's UEs, in the downlink at full load without fast fading.")
    page.table(["Victim", "Interferer", INTERFERENCE_LABEL], rows)
    if len(names) <= MAX_MATRIX_SECTORS:
        page.figure(
            "interference", interference_chart(result), "All pairs, in the order of the sector table."
        )


def interference_chart(result: Result) -> Figure:
    names = result.sector_names
    named = "sector/name" in result and len(names) <= MAX_NAMED_SECTORS
    unit = " (sector name)" if named else " (sector index)"
    figure, axes = charts.chart(f"Interferer{unit}", f"Victim{unit}", 5.0, grid=False)
    matrix = result.read("sector/interference_db")
    top = float(matrix.max())
    image = axes.imshow(matrix, cmap="Blues", vmin=top - 30, vmax=top, interpolation="nearest")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    if named:
        labels = [charts.literal(name[:24]) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=90, fontsize=7)
        axes.set_yticks(range(len(names)), labels, fontsize=7)
    plan.colour_bar(figure, axes, image, INTERFERENCE_LABEL, extend="min")
    return figure
