"""One path: its profile with the first Fresnel zone, and its terms."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from . import charts
from .page import Page
from .result import Array

LIGHT_M_GHZ = 0.299792458
SEA = 1


class Section(NamedTuple):
    """Heights in metres over the straight line between the two ends' points at sea level."""

    d_km: Array
    bulge: Array
    ground: Array
    clutter: Array
    antennas: Array
    wavelength: float

    def sight(self, d_km: Array) -> Array:
        return np.asarray(np.interp(d_km, self.d_km[[0, -1]], self.antennas))

    def fresnel_radius(self, d_km: Array) -> Array:
        length_km = self.d_km[-1]
        return np.asarray(np.sqrt(1000 * self.wavelength * d_km * (length_km - d_km) / length_km))


def section_of(path: dict[str, Any]) -> Section:
    d_km, h_m, clutter_m = (np.array(path["profile"][name], float) for name in ("d_km", "h_m", "clutter_m"))
    bulge = 500 * d_km * (d_km[-1] - d_km) / path.get("earth_radius_km", np.inf)
    clutter_m[[0, -1]] = 0  # the model has none at the ends
    antennas = h_m[[0, -1]] + [path["tx_height_m"], path["rx_height_m"]]
    wavelength = LIGHT_M_GHZ / path["frequency_ghz"]
    return Section(d_km, bulge, bulge + h_m, bulge + h_m + clutter_m, antennas, wavelength)


def profile_chart(section: Section, at_sea: Array) -> Figure:
    figure, axes = charts.chart("Distance (km)", "Height with the earth's bulge (m)", height=4.4)
    d_km, ends_km = section.d_km, section.d_km[[0, -1]]
    fine_km = np.linspace(0, d_km[-1], 400)
    sight, radius = section.sight(fine_km), section.fresnel_radius(fine_km)
    low = min(section.ground.min(), (sight - radius).min())
    high = max(section.clutter.max(), (sight + radius).max())
    low, high = low - 0.12 * (high - low) - 1, high + 0.05 * (high - low) + 1
    axes.fill_between(d_km, low, section.ground, color="#cdb892", linewidth=0, label="Ground")
    axes.plot(d_km, section.ground, color="#6b5636", linewidth=0.8)
    if at_sea.any():
        axes.plot(d_km, np.where(at_sea, section.ground, np.nan), color="#56B4E9", linewidth=3, label="Sea")
    if (section.clutter > section.ground).any():
        axes.fill_between(
            d_km, section.ground, section.clutter, color="#009E73", linewidth=0, label="Clutter"
        )
    if section.bulge.any():
        axes.plot(d_km, low + section.bulge, color="#6b5636", linestyle=":", label="Earth's bulge")
    zone: dict[str, Any] = {"color": charts.COLOURS[0], "alpha": 0.2, "linewidth": 0}
    axes.fill_between(fine_km, sight - radius, sight + radius, label="First Fresnel zone", **zone)
    axes.plot(ends_km, section.antennas, color=charts.COLOURS[1], marker="o", label="Line of sight")
    axes.vlines(ends_km, section.ground[[0, -1]], section.antennas, color="black")
    axes.set_ylim(low, high)
    charts.legend(figure, axes)
    return figure


def clearance_text(section: Section) -> str:
    inner_km = section.d_km[1:-1]
    if not inner_km.size or not section.d_km[-1]:
        return "The path has no point between its ends."
    clear_m = section.sight(inner_km) - section.clutter[1:-1]
    radii = clear_m / section.fresnel_radius(inner_km)
    at = np.argmin(radii)
    return (
        f"The least clearance is {radii[at]:.2f} of the first Fresnel zone's radius, or {clear_m[at]:.1f} m, "
        f"at {inner_km[at]:.3f} km."
    )


def describe_path(page: Page, path: dict[str, Any]) -> None:
    section = section_of(path)
    origin = f" from {path['sector']}" if "sector" in path else ""
    sight = "in line of sight" if path["los"] else "with no line of sight"
    page.section("Profile")
    page.text(f"Path loss {path['path_loss_db']:.2f} dB by {path['model']}{origin}, {sight}.")
    caption = (
        clearance_text(section) if path["model"] == "p1812" else "This model takes no account of the ground."
    )
    page.figure("profile", profile_chart(section, np.array(path["profile"]["zone"]) == SEA), caption)
    page.section("Terms")
    rows = []
    for group, terms in itertools.groupby(path["terms"], lambda term: term["group"]):
        for index, term in enumerate(terms):
            decimals = 2 if term["unit"].startswith("dB") else 3
            rows.append(
                ["" if index else group, term["label"], f"{path[term['name']]:.{decimals}f}", term["unit"]]
            )
    page.table(["", "Term", "Value", "Unit"], rows)
