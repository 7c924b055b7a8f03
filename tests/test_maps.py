"""Coverage maps: each pixel is a fixed UE, and GDAL finds it on the globe."""

import json

import numpy as np
import pytest
from harness import read_datasets, run, simulate, write_config

SMALL = {"layout.rings": 1, "map.area_m": [-700, -300, 600, 400], "map.pixel_m": 100}
PLAIN = {"propagation.shadowing": False, "propagation.los": "never"}


def make_map(folder, config, *options, name="map.h5"):
    run("map", write_config(folder, config), "-o", folder / name, "--quiet", "--force", *options)
    return read_datasets(folder / name)


def fixed_ues(config, points):
    positions = [{"x_m": x, "y_m": y} for x, y in points]
    return simulate(config | {"ue.positions": positions, "drops": 1, "slots": 0, "output.links": True})


def test_pixels_are_centred_in_the_area(tmp_path):
    rasters = make_map(tmp_path, SMALL)
    assert rasters["map/x"].tolist() == list(range(-650, 600, 100))
    assert rasters["map/y"].tolist() == list(range(-250, 400, 100))
    assert rasters["map/sinr_db"].shape == (7, 13)
    assert not any(name.startswith("ue/") for name in rasters)


@pytest.mark.parametrize("extra", [{}, {"map.server_margin_db": 12, "sector.mechanical_tilt_deg": 4}])
def test_every_pixel_equals_the_fixed_ue_of_its_number(tmp_path, extra):
    rasters = make_map(tmp_path, SMALL | extra)
    ues = fixed_ues(SMALL | extra, [(x, y) for y in rasters["map/y"] for x in rasters["map/x"]])
    assert np.array_equal(rasters["map/best_server"].ravel(), ues["ue/serving_sector"][0])
    assert np.array_equal(rasters["map/sinr_db"].ravel(), ues["ue/geometry_db"][0])
    received_dbm = 46 - ues["link/coupling_loss_db"][0].astype(float)
    best_dbm = received_dbm.max(axis=1)
    np.testing.assert_allclose(rasters["map/rsrp_dbm"].ravel(), best_dbm - 10 * np.log10(12 * 51), atol=1e-4)
    rivals = received_dbm >= best_dbm[:, None] - extra.get("map.server_margin_db", 6)
    assert np.array_equal(rasters["map/servers"].ravel(), rivals.sum(axis=1))
    assert rasters["map/servers"].max() > 1


@pytest.mark.parametrize("extra", [PLAIN, {"propagation.spatial_correlation": True}])
def test_a_smooth_map_equals_any_fixed_ue_at_the_spot(tmp_path, extra):
    rasters = make_map(tmp_path, SMALL | extra)
    ue = fixed_ues(SMALL | extra, [(250, -150)])
    assert rasters["map/sinr_db"][1, 9] == ue["ue/geometry_db"][0, 0]


def test_a_speckled_map_says_so(tmp_path):
    for extra, speckled in (({}, True), (PLAIN, False)):
        done = run("map", write_config(tmp_path, SMALL | extra), "-o", tmp_path / "map.h5", "--force")
        assert ("spatial_correlation" in done.stderr) == speckled


@pytest.mark.parametrize(
    ("settings", "shape"),
    [
        ({"map.width_pixels": 26}, (14, 26)),
        ({"map.height_pixels": 14}, (14, 26)),
        ({"map.width_pixels": 3, "map.height_pixels": 5}, (5, 3)),
    ],
)
def test_pixel_counts(tmp_path, settings, shape):
    assert make_map(tmp_path, SMALL | {"map.pixel_m": None} | settings)["map/rsrp_dbm"].shape == shape


def test_batches_do_not_show(tmp_path):
    make_map(tmp_path, SMALL, name="whole.h5")
    make_map(tmp_path, SMALL, "--memory-limit", "2K", name="cut.h5")
    run("compare", tmp_path / "whole.h5", tmp_path / "cut.h5")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"map.pixel_m": 0.01}, "the limit is"),
        ({"map.width_pixels": 9}, "map.pixel_m"),
        ({"map.area_m": [5, 0, 5, 1]}, "is empty"),
    ],
)
def test_impossible_maps_are_refused(tmp_path, settings, words):
    assert (
        words
        in run("map", write_config(tmp_path, SMALL | settings), "-o", tmp_path / "map.h5", status=2).stderr
    )


def test_the_summary_covers_the_pixels(tmp_path):
    report = json.loads(run("map", write_config(tmp_path, SMALL), "-o", tmp_path / "map.h5", "--json").stdout)
    assert report["sinr_db"]["p50"] == pytest.approx(
        np.median(read_datasets(tmp_path / "map.h5")["map/sinr_db"])
    )


@pytest.mark.parametrize(
    "sites",
    [
        [(52.50, 13.30), (52.56, 13.47), (52.45, 13.44)],
        [(-16.80, 179.93), (-16.74, -179.95), (-16.87, -179.98)],
    ],
)
def test_gdal_finds_each_sector_at_its_coordinates(tmp_path, sites):
    rasterio = pytest.importorskip("rasterio")
    warp = pytest.importorskip("rasterio.warp")
    (tmp_path / "sites.csv").write_text("latitude,longitude\n" + "".join(f"{a},{b}\n" for a, b in sites))
    config = {
        "layout": {"type": "file", "file": "sites.csv"},
        "sector.antenna": "isotropic",
        "map.pixel_m": 50,
    }
    make_map(tmp_path, config | {"propagation.model": "free_space"})
    with rasterio.open(f'NETCDF:"{tmp_path / "map.h5"}":/map/rsrp_dbm') as rsrp:
        power_dbm = rsrp.read(1)
        with rasterio.open(f'NETCDF:"{tmp_path / "map.h5"}":/map/best_server') as servers:
            best = servers.read(1)
        for sector, (latitude, longitude) in enumerate(sites):
            (x,), (y,) = warp.transform("EPSG:4326", rsrp.crs, [longitude], [latitude])
            peak = np.unravel_index(np.where(best == sector, power_dbm, -np.inf).argmax(), best.shape)
            assert np.abs(np.subtract(rsrp.xy(*peak), (x, y))).max() <= 25.1
