"""The report of one map."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap

from . import charts, plan, tables
from .distributions import add_distributions
from .page import Page
from .result import Array, Result

# Name, quantity and unit.
LEVELS = (("sinr_db", "SINR", "dB"), ("rsrp_dbm", "RSRP", "dBm"))
MAX_SERVERS = 6


def describe_map(page: Page, result: Result) -> None:
    tables.add_key_figures(page, [result])
    page.section("Maps")
    page.text(
        "The downlink at full load, outdoors and without fast fading. An arrow is a sector's boresight."
    )
    for name, quantity, unit in LEVELS:
        raster = plan.read_raster(result, name)
        limits = plan.colour_limits(raster.values)
        figure = plan.raster_chart(result, raster, f"{quantity} ({unit})", {"extend": "both"}, **limits)
        page.figure(f"map-{name}", figure, f"{quantity} of the best server.{raster.note()}")

    raster = plan.read_raster(result, "best_server")
    raster = raster._replace(values=_colour_regions(raster.values))
    palette = ListedColormap([*charts.COLOURS[:-1], "#F0E442", "#999999"])
    figure = plan.raster_chart(result, raster, "Best server", None, cmap=palette, vmin=-0.5, vmax=7.5)
    page.figure("map-best_server", figure, f"Colours only tell neighbouring cells apart.{raster.note()}")

    raster = plan.read_raster(result, "servers")
    bar = {"ticks": range(1, MAX_SERVERS + 1), "extend": "max"}
    steps = ListedColormap(colormaps["cividis"](np.linspace(0, 1, MAX_SERVERS)))
    label = "Sectors within the margin (count)"
    figure = plan.raster_chart(result, raster, label, bar, cmap=steps, vmin=0.5, vmax=MAX_SERVERS + 0.5)
    caption = "Sectors within map.server_margin_db of the best, itself included."
    page.figure("map-servers", figure, caption + raster.note())

    add_distributions(page, [result])
    tables.add_sectors(page, result)
    page.section("Config")
    tables.add_config(page, result, unfolded=True)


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
