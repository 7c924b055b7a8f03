"""The tables and listings that the reports of runs and maps share."""

import math
from collections.abc import Sequence

import numpy as np

from .distributions import quantities
from .page import Page, estimate, number, with_unit
from .result import Result, capitalised
from .uplink import has_uplink

PERCENTILES = (5, 50, 95)
MAX_SECTOR_ROWS = 2000
MAX_CONFIG_CHARACTERS = 300_000
SECTOR_SETTINGS = {
    "site": "Site",
    "latitude_deg": "Latitude",
    "longitude_deg": "Longitude",
    "x_m": "East",
    "y_m": "North",
    "ground_m": "Ground",
    "height_m": "Height",
    "azimuth_deg": "Azimuth",
    "electrical_tilt_deg": "Electrical tilt",
    "mechanical_tilt_deg": "Mechanical tilt",
    "power_dbm": "Power",
}
SECTOR_OUTCOMES = {
    "ue_count": "UEs",
    "throughput_mbps": "Throughput",
    "fairness": "Fairness",
    "rb_use": "RB use",
    "mean_layers": "Layers",
    "bler": "BLER",
    "iot_db": "IoT",
    "inr_db": "I/N",
    "cross_link_inr_db": "Cross-link I/N",
}


def overview(result: Result) -> str:
    sectors = len(result.sector_names)
    if result.is_map:
        rows, columns = result.shape("map/sinr_db")[-2:]
        size = f"{columns:,} by {rows:,} pixels"
    elif result.is_snapshots:
        size = f"snapshots {result.read('receiver/inr_histogram', 0).sum():,}"
    else:
        shape = result.shape("ue/x_m")
        size = f"UEs in a drop {shape[-1]:,}, drops {shape[0]:,}, slots {result.setting('slots')}"
        size += f", {result.setting('direction')}"
    return (
        f"{result.path.name}: sectors {sectors:,}, {size}, seed {result.setting('seed')}. "
        f"From sectorsim {result.version}."
    )


def add_key_figures(page: Page, results: Sequence[Result]) -> None:
    page.section("Key figures")
    for result in results:
        page.text(overview(result))
    if any(map(has_uplink, results)):
        page.text("Results are the downlink's, except in the sections on the uplink.")
    if not all(result.is_snapshots for result in results):
        add_summary(page, results)


def add_summary(page: Page, results: Sequence[Result]) -> None:
    several, distributed = len(results) > 1, quantities(results)
    rows = []
    for key, name, unit in distributed:
        path = f"summary/{key}_percentiles"
        for result in results:
            if path in result:
                cells = [_cell(result, path, percentile - 1) for percentile in PERCENTILES]
                names = [with_unit(capitalised(name), unit), *[result.label] * several]
                rows.append([*names, _cell(result, f"summary/{key}_mean"), *cells])
    page.table(["Quantity", *["File"] * several, "Mean", "5th percentile", "Median", "95th percentile"], rows)

    shown = {f"{quantity.key}_mean" for quantity in distributed}
    scalars = {
        path: with_unit(result.long_name(path), result.unit(path))
        for result in results
        for member in result.members("summary")
        if result.is_scalar(path := f"summary/{member}") and member not in shown and "_ci95" not in member
    }
    if scalars:
        header = ["Network", *(result.label if several else "Value" for result in results)]
        page.table(header, ([name, *(_cell(r, path) for r in results)] for path, name in scalars.items()))
    if any(member.endswith("_ci95") for result in results for member in result.members("summary")):
        page.text("± is the 95% interval over drops. It covers sampling noise, not the error of the models.")
        page.text("A value without ± has too little data for an interval.")
    elif not results[0].is_map:
        page.text("Confidence intervals need two drops or more.")


def _cell(result: Result, path: str, index: int = 0) -> str:
    if path not in result:
        return "n/a"
    half_widths = result.read_if_there(path + "_ci95")
    half_width = math.nan if half_widths is None else float(half_widths.flat[index])
    return estimate(float(result.read(path).flat[index]), half_width)


def add_sectors(page: Page, result: Result, title: str = "Sectors") -> None:
    page.section(title)
    names = result.sector_names
    header, columns = ["Sector"], [names[:MAX_SECTOR_ROWS]]
    for key, heading in (SECTOR_SETTINGS | SECTOR_OUTCOMES).items():
        if (path := f"sector/{key}") not in result:
            continue
        values = result.read(path, np.s_[..., :MAX_SECTOR_ROWS])
        header.append(with_unit(heading, result.unit(path)))
        if values.ndim == 1:
            decimals = 6 if key in ("latitude_deg", "longitude_deg") else 1
            columns.append([f"{round(float(value), decimals) + 0:.10g}" for value in values])
        else:
            columns.append([number(value) for value in np.nanmean(values, axis=0, dtype=float)])
    if not (result.is_map or result.is_snapshots):
        page.text("Results are means over the drops that have data.")
    if len(names) > MAX_SECTOR_ROWS:
        page.text(f"These are the first {MAX_SECTOR_ROWS:,} of {len(names):,}; /sector in the file has all.")
    page.table(header, zip(*columns, strict=True))


def add_config(page: Page, result: Result, unfolded: bool) -> None:
    text = result.config
    if len(text) > MAX_CONFIG_CHARACTERS:
        text = text[:MAX_CONFIG_CHARACTERS] + "\n… The file's attribute `config` has the rest."
    page.listing(f"The resolved config of {result.label}", text, unfolded)
