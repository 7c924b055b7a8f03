"""Sectors given by latitude and longitude, against PROJ's geodesics and its transverse Mercator."""

import numpy as np
import pyproj
import pytest
from harness import run, simulate, write_config
from numpy.testing import assert_allclose
from scenes import LARGE_SCALE, ues_at

WGS84 = pyproj.Geod(ellps="WGS84")
CENTRES = {  # latitude, longitude
    "equator_at_greenwich": (0, 0),
    "berlin": (52.5, 13.4),
    "santiago": (-33.4, -70.7),
    "fiji_over_the_180th_meridian": (-16.8, 179.95),
    "svalbard": (78.2, 15.6),
    "near_the_south_pole": (-86, -179.5),
}
everywhere = pytest.mark.parametrize("centre", CENTRES.values(), ids=CENTRES)


def rings_around(centre, radius_m):
    """Latitudes and longitudes: the centre, and twelve points each at the radius and at a tenth of it."""
    bearing_deg = np.arange(25) * 30.0
    distance_m = np.array([0] + [radius_m] * 12 + [radius_m / 10] * 12)
    longitude, latitude, _ = WGS84.fwd([centre[1]] * 25, [centre[0]] * 25, bearing_deg, distance_m)
    return np.array(latitude), np.array(longitude)


def network(folder, latitude, longitude, azimuth_deg=0):
    rows = [f"{lat:.10f},{lon:.10f},{azimuth_deg}\n" for lat, lon in zip(latitude, longitude, strict=True)]
    (folder / "sectors.csv").write_text("latitude,longitude,azimuth_deg\n" + "".join(rows))
    layout = {"type": "file", "file": folder / "sectors.csv"}
    return {**LARGE_SCALE, **ues_at(0), "layout": layout, "propagation.model": "free_space"}


def positions_m(config):
    result = simulate(config)
    return result["sector/x_m"].astype(float), result["sector/y_m"].astype(float)


def transverse_mercator(latitude, longitude):
    """With its origin in the middle of the bounding box."""
    unwrapped = np.unwrap(longitude, period=360)
    lat_0, lon_0 = ((angles.min() + angles.max()) / 2 for angles in (latitude, unwrapped))
    return pyproj.Proj(proj="tmerc", ellps="WGS84", k=1, lat_0=round(lat_0, 6), lon_0=round(lon_0, 6))


@everywhere
def test_distances_across_100_km_match_geodesics(centre, tmp_path):
    latitude, longitude = rings_around(centre, 50e3)
    x_m, y_m = positions_m(network(tmp_path, latitude, longitude))
    a, b = np.triu_indices(len(x_m), 1)
    geodesic_m = WGS84.inv(longitude[a], latitude[a], longitude[b], latitude[b])[2]
    assert geodesic_m.max() == pytest.approx(100e3)
    assert_allclose(np.hypot(x_m[a] - x_m[b], y_m[a] - y_m[b]), geodesic_m, rtol=0.001)


@everywhere
def test_positions_within_300_km_match_proj(centre, tmp_path):
    latitude, longitude = rings_around(centre, 300e3)
    expected_m = transverse_mercator(latitude, longitude)(longitude, latitude)
    # Stored positions are float32, which steps by 3 cm there.
    assert_allclose(positions_m(network(tmp_path, latitude, longitude)), expected_m, atol=0.02, rtol=0)


def test_azimuths_count_from_true_north(tmp_path):
    latitude, longitude = np.array([70.0, 70.0]), np.array([18.0, 24.0])  # grid north is 2.8 degrees off
    ahead = WGS84.fwd(longitude, latitude, [40, 40], [1000, 1000])[:2]
    config = {
        **network(tmp_path, latitude, longitude, azimuth_deg=40),
        **ues_at(*transverse_mercator(latitude, longitude)(*ahead), height_m=25),
        "sector": {"height_m": 25, "elements": 1, "element_gain_dbi": 8, "horizontal_beamwidth_deg": 10},
    }
    assert_allclose(simulate(config)["link/antenna_gain_db"][0].diagonal(), 8, atol=0.001)


def test_a_list_that_spans_the_globe_is_refused(tmp_path):
    config = network(tmp_path, [0, 0, 0], [-85, 0, 85])
    assert "sectors.csv" in run("check", write_config(tmp_path, config), status=2).stderr
