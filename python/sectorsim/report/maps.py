"""The report of one map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from . import charts, plan, tables
from .classes import CELL_COLOURS, CLASSES, add_legend, cell_colours
from .distributions import add_distributions
from .page import Page, number
from .result import Result

LEVELS = ("rsrp_dbm", "sinr_db")
RASTERS = (*LEVELS, "best_server", "servers", "ground_m")


def describe_map(page: Page, result: Result) -> None:
    tables.add_key_figures(page, [result])
    page.section("Maps")
    page.text(
        "The downlink at full load, outdoors and without fast fading. An arrow is a sector's boresight."
    )
    for name in RASTERS:
        if name != "ground_m" or "map/ground_m" in result:
            page.figure(f"map-{name}", *map_chart(result, name))
    add_coverage(page, [result])
    add_distributions(page, [result])
    tables.add_sectors(page, result)
    page.section("Config")
    tables.add_config(page, result, unfolded=True)


def map_chart(result: Result, name: str, title: str = "") -> charts.Captioned:
    raster = plan.read_raster(result, name)
    if name in CLASSES:
        classes = CLASSES[name]
        palette = ListedColormap(classes.colours)
        norm = BoundaryNorm(classes.edges, palette.N, extend="both")
        figure = plan.raster_chart(result, raster, title, None, cmap=palette, norm=norm)
        figure.set_size_inches(7.4, 5.4)
        shares = classes.shares_percent(result.blocks(f"map/{name}"))
        add_legend(figure.axes[0], classes, shares, loc="center left", bbox_to_anchor=(1.04, 0.5))
        caption = f"{classes.quantity} of the best server."
        if name == "servers":
            caption = "Sectors within map.server_margin_db of the best, itself included."
    elif name == "ground_m":
        palette = ListedColormap(colormaps["gist_earth"](np.linspace(0.4, 0.97, 64)))
        figure = plan.raster_chart(result, raster, "Ground above sea level (m)", {}, cmap=palette)
        caption = "The terrain, lit from the north-west."
    else:
        raster = raster._replace(values=cell_colours(raster.values))
        colours = {"cmap": ListedColormap(CELL_COLOURS), "vmin": -0.5, "vmax": len(CELL_COLOURS) - 0.5}
        figure = plan.raster_chart(result, raster, "Best server", None, True, **colours)
        caption = "Colours only tell neighbouring cells apart."
    return figure, caption + raster.note()


def level_chart(result: Result, name: str, raster: plan.Raster, limits: dict[str, Any]) -> Figure:
    """In continuous colours."""
    return plan.raster_chart(result, raster, CLASSES[name].title(), {"extend": "both"}, **limits)


def add_coverage(page: Page, results: Sequence[Result]) -> None:
    page.section("Coverage")
    page.text("The share of the map's area in each class. A class includes its lower edge.")
    for name in LEVELS:
        classes = CLASSES[name]
        header, columns = [classes.title()], [classes.labels()[::-1]]
        for result in results:
            shares = classes.shares_percent(result.blocks(f"map/{name}"))[::-1]
            west, east, south, north = plan.map_extent(result)
            whose = f"{result.label}: " * (len(results) > 1)
            header += [whose + title for title in ("Area (km²)", "Share (%)", "This or better (%)")]
            for values in (shares * (east - west) * (north - south) / 1e8, shares, shares.cumsum()):
                columns.append([number(value) for value in values])
        page.table(header, zip(*columns, strict=True))
