"""Stored link budgets against the float64 model and against values worked out by hand."""

import json

import numpy as np
import numpy_model as model
import pytest
from harness import run, simulate, write_config
from numpy.testing import assert_allclose, assert_array_equal
from scenes import LARGE_SCALE, listed, sector, ues_at

TOLERANCE_DB = 0.01
NULL_TOLERANCE_DB = 0.1
NULL_BELOW_DB = -20  # the array factor inside a null

MIXED_SECTORS = listed(
    sector(0, 0, 17, mechanical_tilt_deg=8, electrical_tilt_deg=3, feeder_loss_db=2.5),
    sector(0, 0, 200, mechanical_tilt_deg=-25, elements=4, power_dbm=40),
    sector(310, -120, 275, height_m=42, elements=32, element_spacing_wavelengths=0.8),
    sector(-220, 260, antenna="isotropic", height_m=12, power_dbm=33),
    sector(150, 400, 140, elements=1, mechanical_tilt_deg=70, element_gain_dbi=5, side_lobe_db=14),
    sector(-300, -90, 80, horizontal_beamwidth_deg=90, vertical_beamwidth_deg=30, front_to_back_db=22),
    sector(90, -350, 359, electrical_tilt_deg=-6, elements=7),
)
SCENARIOS = {
    "uma": {"drops": 3},
    "uma_700mhz": {"carrier.frequency_ghz": 0.7, "propagation.los": "always", "sector.feeder_loss_db": 3},
    "uma_30ghz": {
        "carrier.frequency_ghz": 30,
        "carrier.bandwidth_mhz": 100,
        "carrier.subcarrier_khz": 120,
        "carrier.resource_blocks": 66,
    },
    "umi": {"propagation.model": "umi", "sector.mechanical_tilt_deg": 6, "ue.noise_figure_db": 7},
    "rma": {"propagation.model": "rma", "carrier.frequency_ghz": 0.8, "sector.electrical_tilt_deg": 3},
    "rma_town": {
        "propagation.model": "rma",
        "propagation.building_height_m": 35,
        "propagation.street_width_m": 8,
    },
    "office": {"layout.type": "indoor", "propagation.model": "inh", "sector.power_dbm": 24, "drops": 3},
    "free_space": {"propagation.model": "free_space", "layout.site_distance_m": 900},
    "log_distance": {"propagation.model": "log_distance", "layout.site_distance_m": 300},
    "log_distance_custom": {
        **MIXED_SECTORS,
        "propagation.model": "log_distance",
        "propagation.exponent": 2.7,
        "propagation.reference_distance_m": 10,
        "propagation.reference_loss_db": 71,
    },
    "one_site": {"layout.rings": 0, "drops": 30},
    "one_ring_six_sectors": {"layout.rings": 1, "layout.sectors_per_site": 6},
    "three_rings_one_sector": {"layout.rings": 3, "layout.sectors_per_site": 1},
    "no_wrap_around": {"layout.wrap_around": False},
    "listed": {**MIXED_SECTORS, "ue.per_sector": 500},
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_budget_equals_the_float64_model(name, record_property):
    config = LARGE_SCALE | SCENARIOS[name]
    result = simulate(config)
    expected = model.budget(config, result)
    in_null = expected.array_factor_db < NULL_BELOW_DB

    assert_allclose(result["link/path_loss_db"], expected.path_loss_db, rtol=0, atol=TOLERANCE_DB)
    gain_error_db = np.abs(result["link/antenna_gain_db"] - expected.antenna_gain_db)
    coupling_error_db = np.abs(result["link/coupling_loss_db"] - expected.coupling_loss_db)
    error_db = np.maximum(gain_error_db, coupling_error_db)
    record_property("link_error_db", float(error_db[~in_null].max()))
    record_property("null_error_db", float(error_db[in_null].max(initial=0)))
    assert error_db[~in_null].max() <= TOLERANCE_DB
    assert error_db.max() <= NULL_TOLERANCE_DB

    # Sectors of one site can tie, so the serving sector is checked by its power and not its index.
    serving = result["ue/serving_sector"]
    serving_dbm = model.of_serving(expected.received_dbm, serving)
    assert_allclose(serving_dbm, expected.received_dbm.max(axis=-1), rtol=0, atol=TOLERANCE_DB)
    for dataset, values_db in {
        "ue/coupling_loss_db": model.of_serving(expected.coupling_loss_db, serving),
        "ue/geometry_db": model.sinr_db(expected.received_dbm, serving, expected.noise_dbm),
        "ue/sir_db": model.sinr_db(expected.received_dbm, serving),
    }.items():
        record_property("ue_error_db", float(np.abs(result[dataset] - values_db).max()))
        assert_allclose(result[dataset], values_db, rtol=0, atol=TOLERANCE_DB, err_msg=dataset)


def path_loss_db(name, los, distances_m, sector_height_m, ue_height_m=1.5, frequency_ghz=2):
    config = LARGE_SCALE | listed(sector(height_m=sector_height_m)) | ues_at(distances_m, 0, ue_height_m)
    config |= {"propagation.model": name, "propagation.los": los, "carrier.frequency_ghz": frequency_ghz}
    return simulate(config)["link/path_loss_db"].ravel()


# At 10 GHz and 100 m on the level, log fc is 1 and log d is 2.
@pytest.mark.parametrize(
    ("name", "los", "expected_db"),
    [
        ("uma", "always", 28 + 44 + 20),
        ("uma", "never", 13.54 + 78.16 + 20 - 5.1),
        ("umi", "always", 32.4 + 42 + 20),
        ("umi", "never", 22.4 + 70.6 + 21.3 - 2.55),
        ("inh", "always", 32.4 + 34.6 + 20),
        ("inh", "never", 17.3 + 76.6 + 24.9),
        ("rma", "always", 92.442 + 0.956 - 0.701 + 0.140),
        ("rma", "never", 161.04 - 9.237 + 5.242 - 23.445 - 40.32 + 20 - 8.742),
        ("free_space", None, 92.448),
        ("log_distance", None, 52.448 + 70),
    ],
)
def test_path_loss_by_hand(name, los, expected_db):
    loss_db = path_loss_db(name, los, 100, sector_height_m=10, ue_height_m=10, frequency_ghz=10)
    assert loss_db == pytest.approx([expected_db], abs=TOLERANCE_DB)


@pytest.mark.parametrize(
    ("name", "height_m", "breakpoint_m"), [("uma", 25, 320), ("umi", 10, 120), ("rma", 35, 700 * np.pi)]
)
def test_path_loss_bends_at_the_breakpoint_without_a_step(name, height_m, breakpoint_m):
    distances_m = breakpoint_m * np.array([0.9, 0.9999, 1.0001, 1.1])
    loss_db = path_loss_db(name, "always", distances_m, height_m)
    db_per_decade = np.diff(loss_db) / np.diff(np.log10(distances_m))
    assert abs(loss_db[2] - loss_db[1]) < TOLERANCE_DB
    assert db_per_decade[0] < 28
    assert db_per_decade[2] == pytest.approx(40, abs=0.3)


@pytest.mark.parametrize(("name", "height_m"), [("uma", 25), ("umi", 10), ("rma", 35), ("inh", 3)])
def test_nlos_loss_is_never_below_los_loss(name, height_m):
    distances_m = np.tile(np.geomspace(0.5, 10_000, 100), 2)
    ue_heights_m = np.repeat([1.5, 12], 100)
    blocked_db, clear_db = (
        path_loss_db(name, los, distances_m, height_m, ue_heights_m) for los in ("never", "always")
    )
    assert (blocked_db - clear_db).min() == 0
    assert (blocked_db - clear_db).max() > 10


@pytest.mark.parametrize("name", ["uma", "umi", "rma", "inh", "free_space", "log_distance"])
def test_a_ue_at_the_mast_is_one_metre_away(name):
    config = LARGE_SCALE | listed(sector(height_m=10), sector(200)) | ues_at(0, 0, [10, 10.5, 1.5])
    config |= {"slots": 3, "propagation.model": name, "output.samples": True}
    result = simulate(config)
    for dataset, values in result.items():
        if dataset.startswith(("ue/", "link/", "samples/")):
            assert np.isfinite(values).all(), dataset
    expected_db = model.budget(config, result).path_loss_db
    assert_allclose(result["link/path_loss_db"], expected_db, rtol=0, atol=TOLERANCE_DB)


def test_links_beyond_the_range_run_and_are_counted_in_one_warning(tmp_path):
    config = LARGE_SCALE | ues_at(np.linspace(100, 400, 37)) | {"drops": 3}
    near, far = (config | listed(sector(), sector(x_m, 0, 270)) for x_m in (2_000, 20_000))
    options = "-o", tmp_path / "out.h5", "--force", "--backend", "cpu"
    assert run("run", write_config(tmp_path, near), *options).stderr == ""
    (warning,) = run("run", write_config(tmp_path, far), *options).stderr.splitlines()
    assert "warning" in warning
    assert str(3 * 37) in warning.split()

    result = simulate(far)
    expected_db = model.budget(far, result).coupling_loss_db
    assert_allclose(result["link/coupling_loss_db"], expected_db, rtol=0, atol=TOLERANCE_DB)


def test_array_nulls_and_coupling_loss_stop_at_their_limits():
    # Ten elements half a wavelength apart have their first null where sin(elevation) is 0.2.
    config = LARGE_SCALE | listed(sector(0, 0, 90, height_m=21.5, electrical_tilt_deg=0))
    config |= ues_at([np.sqrt(100**2 - 20**2), 90_000]) | {"propagation.model": "log_distance"}
    result = simulate(config | {"propagation.exponent": 6})
    element_db = 8 - 12 * (np.degrees(np.arcsin(0.2)) / 65) ** 2
    assert result["link/antenna_gain_db"][0, 0, 0] == pytest.approx(element_db - 60, abs=TOLERANCE_DB)
    assert result["link/coupling_loss_db"][0, 1, 0] == 250
    assert np.isposinf(result["ue/sir_db"]).all()


@pytest.mark.parametrize(("tilt", "back_deg"), [("mechanical_tilt_deg", 10), ("electrical_tilt_deg", -10)])
def test_mechanical_tilt_raises_the_back_lobe_and_electrical_tilt_lowers_it(tilt, back_deg):
    elevations_deg = np.arange(-30, 31)
    heights_m = 80 + 100 * np.tan(np.radians(elevations_deg))
    config = LARGE_SCALE | listed(sector(0, 0, 90, height_m=80, **{"electrical_tilt_deg": 0, tilt: 10}))
    config |= ues_at(np.repeat([100, -100], heights_m.size), 0, np.tile(heights_m, 2))
    front_db, back_db = simulate(config)["link/antenna_gain_db"].reshape(2, -1)
    assert elevations_deg[front_db.argmax()] == -10
    assert elevations_deg[back_db.argmax()] == back_deg


@pytest.mark.parametrize("name", ["uma", "office", "listed"])
def test_explain_adds_up_to_the_stored_result(name, tmp_path):
    config = LARGE_SCALE | SCENARIOS[name] | {"drops": 3}
    result = simulate(config)
    path = model.paths(config, result)
    outdoor_m = path.distance_2d_m - result["ue/indoor_distance_m"][..., None]
    probability = model.los_probability(config, outdoor_m, path.ue_height_m)
    received_dbm = result["sector/power_dbm"] - result["link/coupling_loss_db"]

    for drop, ue in [(0, 0), (1, 101), (2, 7), (2, 359)]:
        done = run("explain", write_config(tmp_path, config), "--ue", ue, "--drop", drop, "--json")
        told = json.loads(done.stdout)
        links = [told["serving"], *told["interferers"]]
        assert told["serving"]["sector"] == result["ue/serving_sector"][drop, ue]
        assert len({link["sector"] for link in links}) == len(links) > 1
        strongest_dbm = np.sort(received_dbm[drop, ue])[::-1][: len(links)]
        assert_allclose([link["received_dbm"] for link in links], strongest_dbm, rtol=0, atol=1e-3)

        for link in links:
            index = drop, ue, link["sector"]
            losses = "path_loss_db", "penetration_loss_db", "shadowing_db", "feeder_loss_db"
            total_db = sum(link[term] for term in losses) - link["antenna_gain_db"]
            assert total_db == pytest.approx(link["coupling_loss_db"], abs=1e-3)
            assert link["power_dbm"] - total_db == pytest.approx(link["received_dbm"], abs=1e-3)
            for term in ("path_loss_db", "shadowing_db", "antenna_gain_db", "coupling_loss_db"):
                assert link[term] == pytest.approx(result[f"link/{term}"][index], abs=1e-3)
            assert_array_equal(link["los"], result["link/los"][index])
            assert link["los_probability"] == pytest.approx(probability[index], abs=1e-5)
            assert link["distance_2d_m"] == pytest.approx(path.distance_2d_m[index], abs=0.01)
            assert link["distance_3d_m"] == pytest.approx(path.distance_3d_m[index], abs=0.01)

        signal_dbm = told["serving"]["received_dbm"]
        unwanted_dbm = model.to_db(model.from_db([told["interference_dbm"], told["noise_dbm"]]).sum())
        assert told["noise_dbm"] == pytest.approx(model.noise_dbm(config), abs=1e-3)
        for term, level_dbm in [("geometry_db", unwanted_dbm), ("sir_db", told["interference_dbm"])]:
            assert told[term] == pytest.approx(signal_dbm - level_dbm, abs=1e-3)
            assert told[term] == pytest.approx(result[f"ue/{term}"][drop, ue], abs=1e-3)
