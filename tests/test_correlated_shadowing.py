"""Shadowing and line of sight that are correlated in space and between sites."""

import numpy as np
import numpy_model as model
import pytest
from harness import simulate
from numpy.testing import assert_allclose, assert_array_equal
from scenes import LARGE_SCALE, listed, sector, ues_at
from scipy import stats

SPATIAL = LARGE_SCALE | listed(sector()) | {"propagation.spatial_correlation": True, "drops": 12_000}
THREE_SITES = listed(sector(0), sector(400), sector(0, 700))
LOG_DISTANCE = {"propagation.model": "log_distance"}
# Model, line of sight, sigma in dB and correlation distance in m: TR 38.901 Tables 7.4.1-1 and 7.5-6.
STATES = [
    ("uma", "always", 4, 37),
    ("uma", "never", 6, 50),
    ("umi", "always", 4, 10),
    ("umi", "never", 7.82, 13),
    ("rma", "always", 4, 37),
    ("rma", "never", 8, 120),
    ("inh", "always", 3, 10),
    ("inh", "never", 8.03, 6),
    ("log_distance", "never", 8, 50),
]


def star(correlation_m):
    """UEs along three rays from one point, and the distance between each pair."""
    steps = np.array([0.1, 0.4, 1, 3])[:, None] * np.exp(1j * np.radians([0, 45, 200]))
    points = 313 + 171j + correlation_m * np.append(0, steps)
    return ues_at(points.real, points.imag), np.abs(points[:, None] - points)


@pytest.mark.parametrize(
    ("name", "los", "sigma_db", "correlation_m", "setting_m"),
    [*((*state, None) for state in STATES), ("uma", "never", 6, 200, 200), ("umi", "always", 4, 3, 3)],
)
@pytest.mark.slow
def test_correlation_falls_exponentially(name, los, sigma_db, correlation_m, setting_m, record_property):
    ues, distance_m = star(correlation_m)
    keys = {"model": name, "los": los, "shadowing_correlation_m": setting_m}
    shadowing = simulate(SPATIAL | ues | {"propagation": keys})["link/shadowing_db"][..., 0] / sigma_db
    error = np.abs(np.corrcoef(shadowing.T) - np.exp(-distance_m / correlation_m)).max()
    record_property("error", error)
    assert error < 0.05
    assert_allclose(shadowing.std(axis=0), 1, rtol=0.025)
    assert stats.kstest(shadowing[:, 0], "norm").statistic < 0.02


@pytest.mark.parametrize(
    ("keys", "side_m", "sigma_db", "correlation_m"),
    [(LOG_DISTANCE, 600, 8, 50), ({"ue.indoor_fraction": 1}, 84, 7, 7)],
    ids=["log_distance", "behind_a_wall"],
)
@pytest.mark.slow
def test_correlation_between_dropped_ues(keys, side_m, sigma_db, correlation_m, record_property):
    area = {"ue.area_m": [1000, 0, 1000 + side_m, side_m], "ue.per_sector": 150, "drops": 400}
    result = simulate(SPATIAL | keys | area)
    first, second = np.triu_indices(150, 1)
    points, shadowing = (
        result["ue/x_m"] + 1j * result["ue/y_m"],
        result["link/shadowing_db"][..., 0] / sigma_db,
    )
    apart = np.abs(points[:, first] - points[:, second]).ravel() / correlation_m
    excess = (shadowing[:, first] * shadowing[:, second]).ravel() - np.exp(-apart)
    band = np.digitize(apart, [0.3, 0.6, 1, 1.5, 2, 3, 5])
    error = np.abs(np.bincount(band, excess) / np.bincount(band)).max()
    record_property("error", error)
    assert error < 0.05


@pytest.mark.parametrize("spatial", [False, True])
@pytest.mark.parametrize("between_sites", [0, 0.5, 1])
def test_correlation_between_sites(between_sites, spatial, record_property):
    keys = {"propagation.site_correlation": between_sites, "propagation.spatial_correlation": spatial}
    result = simulate(SPATIAL | THREE_SITES | LOG_DISTANCE | ues_at([100, 130], 50) | keys)
    shadowing_db = result["link/shadowing_db"].reshape(-1, 6)
    of_ues = np.where(np.eye(2), 1, spatial * np.exp(-30 / 50))
    error = np.abs(np.corrcoef(shadowing_db.T) - np.kron(of_ues, np.where(np.eye(3), 1, between_sites))).max()
    record_property("error", error)
    assert error < 0.05
    assert_allclose(shadowing_db.std(axis=0), 8, rtol=0.025)


def test_ues_at_one_spot_share_shadowing_and_line_of_sight():
    result = simulate(SPATIAL | THREE_SITES | ues_at([90, 90, 250], 40) | {"drops": 200})
    for name in ("link/los", "link/shadowing_db"):
        assert_array_equal(result[name][:, 0], result[name][:, 1])
        assert (result[name][:, 0] != result[name][:, 2]).any()


def test_the_line_of_sight_share_still_follows_the_formula():
    distance_m = np.array([15, 30, 60, 61, 120, 400, 1500])
    los = simulate(SPATIAL | ues_at(distance_m))["link/los"][..., 0]
    assert_allclose(los.mean(axis=0), model.los_probability({}, distance_m, 1.5), rtol=0, atol=0.015)
    assert np.mean(los[:, 2] == los[:, 3]) > 0.85


def test_the_field_depends_on_the_place_and_not_on_the_other_ues():
    config = SPATIAL | THREE_SITES | {"drops": 20}
    alone, among = simulate(config | ues_at([90])), simulate(config | ues_at([500, 80, 90]))
    assert_array_equal(among["link/shadowing_db"][:, 2], alone["link/shadowing_db"][:, 0])
