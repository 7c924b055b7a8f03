"""A tuned model: its terms, and its residuals on the map and against distance."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from . import charts
from .page import Page
from .result import Array

LABEL = "Measured less predicted (dB)"
STAGES = {"before": "With the config as given", "after": "Tuned to the other two thirds of the squares"}
MAX_NAMED_CELLS = 36
MIN_BINS_FOR_A_MEAN = 5


def map_chart(bins: dict[str, Array], residual_db: Array, fit: dict[str, Any], limit_db: float) -> Figure:
    """The cells that were heard in one place share a dot, or the last would hide the others."""
    cells, places = fit["cells"], np.floor(np.array([bins["x_m"], bins["y_m"]]) / fit["bin_m"])
    _, place, counts = np.unique(places, axis=1, return_inverse=True, return_counts=True)
    x_m, y_m, mean_db = (
        np.bincount(place.ravel(), values) / counts for values in (bins["x_m"], bins["y_m"], residual_db)
    )
    figure, axes = charts.chart("East (m)", "North (m)", height=5.0, grid=False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_facecolor("#c9ced4")  # a residual of 0 is white
    axes.locator_params(nbins=6)
    colours: dict[str, Any] = {"cmap": "RdBu", "vmin": -limit_db, "vmax": limit_db}
    dots = axes.scatter(x_m, y_m, c=mean_db, s=12, linewidths=0, rasterized=True, **colours)
    figure.colorbar(dots, ax=axes, label=LABEL, extend="both")
    axes.scatter([cell["x_m"] for cell in cells], [cell["y_m"] for cell in cells], s=18, c="black")
    for cell in cells if len(cells) <= MAX_NAMED_CELLS else []:
        azimuth = np.radians(cell["azimuth_deg"])
        axes.annotate(
            charts.literal(cell["name"][:16]),
            (cell["x_m"], cell["y_m"]),
            xytext=(32 * np.sin(azimuth), 26 * np.cos(azimuth)),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=7.5,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
            arrowprops={"arrowstyle": "<-", "shrinkA": 0, "shrinkB": 0},
        ).set_in_layout(False)
    return figure


def distance_chart(distance_m: Array, residual_db: Array, span_db: tuple[float, float]) -> Figure:
    figure, axes = charts.chart("Distance (m)", LABEL)
    dots: dict[str, Any] = {"s": 7, "alpha": 0.4, "linewidths": 0, "rasterized": True}
    axes.scatter(distance_m, residual_db, color=charts.COLOURS[0], label="Bins", **dots)
    _, band, counts = np.unique(np.floor(10 * np.log10(distance_m)), return_inverse=True, return_counts=True)
    means = [
        (np.bincount(band, values) / counts)[counts >= MIN_BINS_FOR_A_MEAN]
        for values in (distance_m, residual_db)
    ]
    axes.plot(*means, color=charts.COLOURS[1], marker="o", markersize=4, label="Mean")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xscale="log", ylim=span_db)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    charts.legend(figure, axes)
    return figure


def decibels(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"


def describe_fit(page: Page, fit: dict[str, Any]) -> None:
    page.section("Fit")
    page.text(
        f"{fit['rows']} measurements in {fit['bins']} bins of {fit['bin_m']} m; {fit['rows_left_out']} "
        f"rows were left out. Each bin is scored by a fit that saw nothing of its {fit['square_m']} m square."
    )
    scores = {
        "RMSE": "rmse",
        "RMSE of single rows": "unbinned_rmse",
        "Mean of measured less predicted": "mean",
    }
    page.table(
        ["On held-out areas", "Before (dB)", "After (dB)"],
        [
            [label, *(decibels(fit[f"{name}_{stage}_db"]) for stage in STAGES)]
            for label, name in scores.items()
        ],
    )
    terms = {
        "Offset": "offset_db",
        "Added slope, a decade": "slope_db",
        "Whole slope, a decade": "total_slope_db",
        "Floor of the antenna pattern, below its peak": "pattern_floor_db",
        "Shadowing": "shadowing_sigma_db",
    }
    rows = [[label, decibels(fit[name])] for label, name in terms.items()]
    for kind in fit["classes"]:
        label = f"Class {kind['name']}, {kind['bins']} bins{'' if kind['fitted'] else ', as given'}"
        rows.append([label, decibels(kind["loss_db"])])
    page.table(["Fitted to all bins", "dB"], rows)


def describe_tuning(page: Page, fit: dict[str, Any]) -> None:
    describe_fit(page, fit)
    bins = {name: np.array(values, float) for name, values in fit["residuals"].items()}
    both_db = np.concatenate([bins["before_db"], bins["after_db"]])
    page.section("Residuals on the map")
    limit_db = max(float(np.percentile(np.abs(both_db), 95)), 1)
    for stage, caption in STAGES.items():
        page.figure(
            f"map-{stage}",
            map_chart(bins, bins[f"{stage}_db"], fit, limit_db),
            caption + ". A dot is the mean over its cells.",
        )
    page.section("Residuals against distance")
    span_db = (min(both_db.min(), 0) - 1, max(both_db.max(), 0) + 1)
    for stage, caption in STAGES.items():
        page.figure(
            f"distance-{stage}",
            distance_chart(bins["distance_m"], bins[f"{stage}_db"], span_db),
            caption + ".",
        )
    page.section("Cells")
    names = ("mean_db", "rmse_db", "power_change_db")
    page.table(
        ["Cell", "Bins", "Mean residual (dB)", "RMSE (dB)", "Power change (dB)"],
        [
            [cell["name"], str(cell["bins"]), *(decibels(cell[name]) for name in names)]
            for cell in fit["cells"]
        ],
    )
