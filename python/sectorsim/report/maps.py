"""The report of one map."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from . import charts, plan, tables
from .distributions import add_distributions
from .page import Page, with_unit
from .result import Array, Result

LEVELS = {"sinr_db": ("SINR", "dB"), "rsrp_dbm": ("RSRP", "dBm")}  # each one's quantity and unit
RASTERS = (*LEVELS, "best_server", "servers")
MAX_SERVERS = 6


def describe_map(page: Page, result: Result) -> None:
    tables.add_key_figures(page, [result])
    page.section("Maps")
    page.text(
        "The downlink at full load, outdoors and without fast fading. An arrow is a sector's boresight."
    )
    for name in RASTERS:
        page.figure(f"map-{name}", *map_chart(result, name))
    add_distributions(page, [result])
    tables.add_sectors(page, result)
    page.section("Config")
    tables.add_config(page, result, unfolded=True)


def map_chart(result: Result, name: str) -> charts.Captioned:
    raster = plan.read_raster(result, name)
    if name in LEVELS:
        figure = level_chart(result, name, raster, plan.colour_limits(raster.values))
        caption = f"{LEVELS[name][0]} of the best server."
    elif name == "best_server":
        raster = raster._replace(values=_colour_regions(raster.values))
        palette = ListedColormap([*charts.COLOURS[:-1], "#F0E442", "#999999"])
        figure = plan.raster_chart(result, raster, "Best server", None, cmap=palette, vmin=-0.5, vmax=7.5)
        caption = "Colours only tell neighbouring cells apart."
    else:
        bar = {"ticks": range(1, MAX_SERVERS + 1), "extend": "max"}
        steps = ListedColormap(colormaps["cividis"](np.linspace(0, 1, MAX_SERVERS)))
        label = "Sectors within the margin (count)"
        figure = plan.raster_chart(result, raster, label, bar, cmap=steps, vmin=0.5, vmax=MAX_SERVERS + 0.5)
        caption = "Sectors within map.server_margin_db of the best, itself included."
    return figure, caption + raster.note()


def level_chart(result: Result, name: str, raster: plan.Raster, limits: dict[str, Any]) -> Figure:
    return plan.raster_chart(result, raster, with_unit(*LEVELS[name]), {"extend": "both"}, **limits)


def _colour_regions(servers: Array, colours: int = 8) -> Array:
    """Gives each cell in turn the colour with which it shares the least border so far."""
    one = np.concatenate([servers[1:].ravel(), servers[:, 1:].ravel()])
    other = np.concatenate([servers[:-1].ravel(), servers[:, :-1].ravel()])
    later, earlier = np.maximum(one, other)[one != other], np.minimum(one, other)[one != other]
    order = np.argsort(later)
    chosen = np.zeros(servers.max() + 1, dtype=int)
    starts = np.searchsorted(later[order], np.arange(chosen.size + 1))
    for sector in range(chosen.size):
        neighbours = earlier[order[starts[sector] : starts[sector + 1]]]
        border = np.bincount(chosen[neighbours], minlength=colours)
        chosen[sector] = (np.roll(border, -sector).argmin() + sector) % colours
    return np.asarray(chosen[servers])
