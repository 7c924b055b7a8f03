"""What an export holds, whatever its format."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..report.errors import BadInput
from ..report.projection import projection_of, wrapped
from ..report.result import Array, Result
from ..report.uplink import Uplink, has_uplink

Columns = dict[str, Array]  # texts have the type object
SETTINGS = (
    *("site", "latitude_deg", "longitude_deg", "x_m", "y_m", "ground_m", "height_m", "azimuth_deg"),
    *("electrical_tilt_deg", "mechanical_tilt_deg", "power_dbm", "feeder_loss_db", "reuse_group"),
)
PLACE = ("x_m", "y_m", "height_m", "azimuth_deg")
NEIGHBOURS = {
    "aggressor": (*PLACE, "network"),
    "receiver": (
        *(*PLACE, "elevation_deg", "protection_inr_db"),
        *("mean_inr_db", "exceedance", "exceedance_low", "exceedance_high"),
    ),
}
MAP_MEANS = ("rsrp_dbm", "sinr_db")
UE_MEANS = ("coupling_loss_db", "geometry_db", "effective_sinr_db", "throughput_mbps")


class Request(NamedTuple):
    result: Result
    title: str
    raster: str  # empty for all
    inputs: dict[str, str]  # texts by their paths; empty unless they were asked for


def chosen_rasters(request: Request, known: Sequence[str]) -> list[str]:
    if 1 in request.result.shape("map/sinr_db"):
        raise BadInput(
            f"{request.result.path} has one row or column of pixels, and so does not give their size"
        )
    if request.raster and request.raster not in known:
        raise BadInput(
            f'there is no raster "{request.raster}" for this file. The choices are: {", ".join(known)}.'
        )
    return [request.raster] if request.raster else list(known)


def with_two_axes(result: Result, group: str) -> list[str]:
    """A group's values for each pixel, or for each sector or UE in each drop."""
    return [
        name
        for name in result.members(group)
        if result.rank(f"{group}/{name}") == 2 and not name.endswith(("_histogram", "interference_db"))
    ]


def sector_columns(request: Request) -> Columns:
    result = request.result
    columns: Columns = {"sector": np.arange(result.sector_count)}
    # An antenna's name is that of its file.
    for name in ("name", "antenna") if request.inputs else ("name",):
        if f"sector/{name}" in result:
            columns[name] = np.array(result.texts(f"sector/{name}"), object)
    columns |= {name: result.read(f"sector/{name}") for name in SETTINGS if f"sector/{name}" in result}
    if result.is_map:
        return columns | _areas(result) | _served_means(result, "map", "best_server", MAP_MEANS, "mean_")
    for prefix, direction in _directions(result).items():
        for name in with_two_axes(direction, "sector"):
            values = direction.read(f"sector/{name}")
            sums, counts = np.nansum(values, axis=0, dtype=float), np.sum(~np.isnan(values), axis=0)
            columns[prefix + name] = _mean(sums, counts)
        columns |= _served_means(direction, "ue", "serving_sector", UE_MEANS, f"{prefix}mean_ue_")
    if "receiver/sector_share" in result:
        shares = result.read("receiver/sector_share")
        columns |= {f"receiver_{index}_share": share for index, share in enumerate(shares)}
    return columns


def _directions(result: Result) -> dict[str, Result]:
    """By the prefix of their columns."""
    return {"": result, "uplink_": Uplink(result)} if has_uplink(result) else {"": result}


def neighbour_layers(result: Result) -> dict[str, Columns]:
    """The aggressors and the victim receivers, where there are any."""
    layers = {}
    for group, names in NEIGHBOURS.items():
        if f"{group}/x_m" in result:
            columns = {group: np.arange(result.shape(f"{group}/x_m")[0])}
            if group == "receiver":
                columns["name"] = np.array(result.receiver_names, object)
            values = {name: result.read(f"{group}/{name}") for name in names if f"{group}/{name}" in result}
            layers[f"{group}s"] = columns | _degrees(result, values) | values
    return layers


def _degrees(result: Result, places: Columns) -> Columns:
    if not (projection := projection_of(result)):
        return {}
    latitude, longitude = projection.degrees(places["x_m"], places["y_m"])
    return {"latitude_deg": latitude, "longitude_deg": wrapped(longitude)}


def _mean(sums: Array, counts: Array) -> Array:
    return np.asarray(sums / np.where(counts, counts, np.nan), np.float32)


def _areas(result: Result) -> Columns:
    blocks = result.blocks("map/best_server")
    pixels = np.sum([np.bincount(block.ravel(), minlength=result.sector_count) for block in blocks], axis=0)
    sides_m = [np.diff(result.read(f"map/{axis}", np.s_[:2])) for axis in "xy"]
    pixel_km2 = sides_m[0] * sides_m[1] / 1e6 if all(map(len, sides_m)) else np.nan
    areas = {"area_km2": pixels * pixel_km2, "area_percent": 100 * pixels / pixels.sum()}
    return {name: values.astype(np.float32) for name, values in areas.items()}


def _served_means(result: Result, group: str, server: str, names: Sequence[str], prefix: str) -> Columns:
    """Over each sector's own pixels or UEs."""
    columns = {}
    for name in (name for name in names if f"{group}/{name}" in result):
        sums, counts = np.zeros((2, result.sector_count))
        blocks = zip(result.blocks(f"{group}/{server}"), result.blocks(f"{group}/{name}"), strict=True)
        for servers, values in blocks:
            known = ~np.isnan(values)
            sums += np.bincount(servers[known], values[known], result.sector_count)
            counts += np.bincount(servers[known], minlength=result.sector_count)
        columns[prefix + name] = _mean(sums, counts)
    return columns


def ue_columns(result: Result, limit: int) -> Columns:
    """The first `limit` UEs, drop after drop."""
    drops, ues = result.shape("ue/x_m")
    part = np.s_[: -(-limit // ues), :limit]
    values = {
        prefix + name: direction.read(f"ue/{name}", part).ravel()[:limit]
        for prefix, direction in _directions(result).items()
        for name in with_two_axes(direction, "ue")
    }
    drop, ue = np.divmod(np.arange(min(limit, drops * ues)), ues)
    columns = {"drop": drop, "ue": ue}
    if "sector/name" in result:
        servers = result.read("ue/serving_sector", part).ravel()[:limit]
        columns["serving_name"] = np.array(result.sector_names, object)[servers]
    return columns | _degrees(result, values) | values


def cell_text(value: object) -> str:
    """A number in its fewest digits, and nothing for no data."""
    return "" if value != value else str(value)
