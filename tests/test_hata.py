"""Okumura-Hata and COST-231 Hata against the published formulas in float64."""

import numpy as np
import pytest
from harness import run, simulate, write_config
from numpy import log10
from numpy.testing import assert_allclose
from scenes import LARGE_SCALE, listed, sector, ues_at

TOLERANCE_DB = 0.01
ENVIRONMENTS = ["medium_city", "large_city", "suburban", "open"]
BANDS = [("okumura_hata", mhz) for mhz in (150, 450, 1500)] + [("cost231_hata", mhz) for mhz in (1500, 2000)]


def mobile_correction_db(environment, mhz, ue_m):
    if environment != "large_city":
        return (1.1 * log10(mhz) - 0.7) * ue_m - (1.56 * log10(mhz) - 0.8)
    if mhz <= 200:
        return 8.29 * log10(1.54 * ue_m) ** 2 - 1.1
    return 3.2 * log10(11.75 * ue_m) ** 2 - 4.97


def hata_db(model, environment, mhz, mast_m, ue_m, km):
    if model == "okumura_hata":
        loss_db = 69.55 + 26.16 * log10(mhz)
        correction_db = {"suburban": -2 * log10(mhz / 28) ** 2 - 5.4}
    else:
        loss_db = 46.3 + 33.9 * log10(mhz)
        correction_db = {"large_city": 3}
    correction_db["open"] = -4.78 * log10(mhz) ** 2 + 18.33 * log10(mhz) - 40.94
    loss_db += correction_db.get(environment, 0) - mobile_correction_db(environment, mhz, ue_m)
    return loss_db - 13.82 * log10(mast_m) + (44.9 - 6.55 * log10(mast_m)) * log10(km)


def free_space_db(mhz, distance_m):
    return 20 * log10(4 * np.pi * distance_m * mhz * 1e6 / 299_792_458)


def scene(model, environment, mhz, masts_m, distance_m, ue_m=1.5):
    return {
        **LARGE_SCALE,
        **listed(*(sector(antenna="isotropic", height_m=height_m) for height_m in masts_m)),
        **ues_at(distance_m, 0, ue_m),
        "carrier.frequency_ghz": mhz / 1000,
        "propagation": {"model": model, "environment": environment, "shadowing": False},
    }


def path_loss_db(config):
    """By UE and sector."""
    return simulate(config)["link/path_loss_db"][0]


@pytest.mark.parametrize("environment", ENVIRONMENTS)
@pytest.mark.parametrize(("model", "mhz"), BANDS)
def test_loss_follows_the_formula(model, mhz, environment):
    masts_m = np.array([30, 75, 200])
    distance_m, ue_m = (grid.reshape(-1, 1) for grid in np.meshgrid([1000, 4500, 20000], [1, 1.5, 10]))
    found_db = path_loss_db(scene(model, environment, mhz, masts_m, distance_m.ravel(), ue_m.ravel()))
    expected_db = np.maximum(
        hata_db(model, environment, mhz, masts_m, ue_m, distance_m / 1000),
        free_space_db(mhz, np.hypot(distance_m, masts_m - ue_m)),
    )
    assert_allclose(found_db, expected_db, atol=TOLERANCE_DB)


@pytest.mark.parametrize(
    ("model", "mhz", "expected_db"),
    [
        ("okumura_hata", 1000, 69.55 + 78.48 - 27.64 - 0.02 + 31.8),
        ("cost231_hata", 1800, 46.3 + 110.354 - 27.64 - 0.043 + 31.8),
    ],
)
def test_loss_by_hand_at_10_km_from_a_100_m_mast(model, mhz, expected_db):
    found_db = path_loss_db(scene(model, "medium_city", mhz, [100], 10000))
    assert_allclose(found_db, expected_db, atol=TOLERANCE_DB)


@pytest.mark.parametrize(("model", "mhz"), [("okumura_hata", 900), ("cost231_hata", 1800)])
def test_loss_is_never_below_free_space(model, mhz):
    distance_m = np.array([0, 1, 10, 50])
    found_db = path_loss_db(scene(model, "open", mhz, [30], distance_m))
    assert_allclose(found_db[:, 0], free_space_db(mhz, np.hypot(distance_m, 28.5)), atol=TOLERANCE_DB)


def test_cost231_has_no_suburban_correction():
    suburb_db, city_db = (
        path_loss_db(scene("cost231_hata", environment, 1800, [30], [1000, 5000]))
        for environment in ("suburban", "medium_city")
    )
    assert (suburb_db == city_db).all()


@pytest.mark.parametrize(("model", "mhz"), [("okumura_hata", 900), ("cost231_hata", 1800)])
def test_no_link_has_line_of_sight(model, mhz):
    config = {**scene(model, "open", mhz, [30], [1, 10, 100, 1000]), "drops": 20}
    assert not simulate(config)["link/los"].any()


@pytest.mark.parametrize(("model", "mhz"), [("okumura_hata", 1800), ("cost231_hata", 900)])
def test_a_frequency_outside_the_models_band_is_reported(model, mhz, tmp_path):
    config = write_config(tmp_path, scene(model, "open", mhz, [30], 2000))
    assert "is made for" in run("check", config).stderr
