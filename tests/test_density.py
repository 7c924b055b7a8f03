"""UEs dropped by a raster of people or traffic."""

import numpy as np
import pytest
from harness import run, write_config
from raster_scenes import BASE, assert_same, job, local_raster, refusal
from scipy.stats import chisquare

UES = 20000
BY_RASTER = {"propagation.model": "free_space", "ue.density_file": "people.tif", "ue.min_distance_m": 0}
HEXAGONS = {"layout.type": "hex", "layout.sectors": None, "ue.area_m": None, "layout.rings": 1}


def test_counts_follow_the_weights_within_the_area(tmp_path):
    weights = np.random.default_rng(1).integers(0, 9, (6, 6)).astype(float)
    weights[2, 3] = -1
    raster = local_raster(tmp_path / "people.tif", lambda *_: weights[::-1], pixel_m=100, size=6, nodata=-1)
    west, south, east, north = area = [-240, -300, 210, 135]  # through cells of the grid
    data, _ = job(tmp_path, {**BY_RASTER, "ue.per_sector": UES, "ue.area_m": area})
    edges = np.arange(-300, 301, 20)
    counts = np.histogram2d(data["ue/y_m"][0], data["ue/x_m"][0], [edges, edges])[0]
    areas = np.outer(np.diff(edges.clip(south, north)), np.diff(edges.clip(west, east)))
    expected = np.kron(weights.clip(0), np.ones((5, 5))) * areas
    used = expected > 0
    assert counts[used].sum() == UES
    assert chisquare(counts[used], expected[used] * UES / expected.sum()).pvalue > 0.001
    raster.unlink()
    assert_same(job(tmp_path, tmp_path / "out.h5", "--backend", "reference", name="again.h5")[0], data)


@pytest.mark.sanitized
def test_hexagons_are_filled_to_their_edges(tmp_path):
    """The east has three times the west's density, and the grid's middle column of sites lies between."""
    local_raster(tmp_path / "people.tif", lambda x, _: np.where(x > 0, 3, 1))
    config = {**BY_RASTER, **HEXAGONS, "layout.sectors_per_site": 1, "ue.per_sector": 3000}
    data, _ = job(tmp_path, {**config, "ue.density_pixel_m": 50, "ue.min_distance_m": 50})
    sites = data["sector/x_m"] + 1j * data["sector/y_m"]
    offsets = (data["ue/x_m"] + 1j * data["ue/y_m"]).reshape(-1, 1) - sites
    nearest = abs(offsets).argmin(axis=1)
    offset = offsets[np.arange(len(nearest)), nearest]
    reach = (offset[:, None] * np.exp(1j * np.pi / 3 * np.arange(6))).real.max(axis=1) / 250
    assert reach.max() <= 1 + 1e-5
    assert abs(offset).min() >= 50 - 1e-3
    hole = np.pi * 50**2 / (2 * np.sqrt(3) * 250**2)
    rim = (1 - 0.9**2) / (1 - hole)
    shares = np.outer(2 + np.sign(sites.real), [1 - rim, rim]).ravel()
    counts = np.bincount(2 * nearest + (reach > 0.9))
    assert chisquare(counts, shares * counts.sum() / shares.sum()).pvalue > 0.001


@pytest.mark.parametrize(
    ("formula", "change", "cause"),
    [
        (lambda x, _: 0 * x, {}, "nothing but zeros"),
        (lambda x, _: x, {}, "has the value -975"),
        (lambda x, _: 1 + 0 * x, {"ue.area_m": [0, 0, 1700, 100]}, "does not cover x = 15"),
        (lambda x, y: np.hypot(x - 130, y + 70) < 50, {"ue.min_distance_m": 100}, "where UEs may stand"),
    ],
)
def test_a_raster_that_cannot_place_ues(tmp_path, formula, change, cause):
    local_raster(tmp_path / "people.tif", formula)
    assert cause in refusal(tmp_path, {**BY_RASTER, **change})


def test_a_path_does_not_depend_on_the_density(tmp_path):
    local_raster(tmp_path / "people.tif")
    even, uneven = (
        run("path", write_config(tmp_path, BASE | more), "--sector=0", "--to=36.604,-84.245", "--json").stdout
        for more in ({}, {"ue.density_file": "people.tif"})
    )
    assert "path_loss_db" in even and even == uneven
