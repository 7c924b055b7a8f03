"""Alpha-fair scheduling, cell selection bias, a sector's own P0 and switching a sector off."""

import json

import numpy as np
import numpy_model as model
import pytest
from harness import read_datasets, run, simulate, write_config
from loop_scenes import PLAIN, PURE_SHANNON, SMALL_NETWORK, cell
from mimo_scenes import SITE
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at

ROW_M = np.arange(55, 1000, 50)
UPLINK = {"direction": "uplink", "scheduler.type": "round_robin"}


def two_sites(**second):
    return PLAIN | listed(sector(), sector(1000, **second)) | ues_at(ROW_M)


def explain(tmp_path, config, ue):
    return json.loads(run("explain", write_config(tmp_path, config), "--ue", ue, "--json").stdout)


@pytest.mark.parametrize("alpha", [0.5, 1, 2, 5])
def test_alpha_fair_shares_maximise_the_utility(alpha):
    """The sum of x^(1 - alpha) / (1 - alpha) peaks where shares go as rate^(1 / alpha - 1)."""
    snr_db = np.array([0, 8, 16, 24])
    config = cell(snr_db) | PURE_SHANNON | {"slots": 4000, "warmup_slots": 2000}
    config |= {"scheduler.type": "proportional_fair", "scheduler.averaging_slots": 500}
    shares = np.log2(1 + model.from_db(snr_db)) ** (1 / alpha - 1)
    result = simulate(config | {"scheduler.fairness_exponent": alpha})
    assert_allclose(result["ue/rb_share"][0], shares / shares.sum(), rtol=0.02)


def test_an_exponent_of_0_is_max_rate():
    config = SMALL_NETWORK | PURE_SHANNON | {"slots": 40}
    fair = simulate(config | {"scheduler.type": "proportional_fair", "scheduler.fairness_exponent": 0})
    greedy = simulate(config | {"scheduler.type": "max_rate"})
    assert_array_equal(fair["ue/throughput_mbps"], greedy["ue/throughput_mbps"])


def test_the_exponent_steers_the_pairing_towards_equal_rates():
    config = SITE | PURE_SHANNON | {"slots": 150, "warmup_slots": 50, "ue.per_sector": 8}
    config |= {"scheduler.type": "proportional_fair", "scheduler.averaging_slots": 20}
    rates = np.array(
        [simulate(config | {"scheduler.fairness_exponent": a})["ue/throughput_mbps"][0] for a in (0, 1, 5)]
    )
    assert (np.diff(rates.sum(axis=1)) < 0).all()
    assert (np.diff(rates.std(axis=1) / rates.mean(axis=1)) < 0).all()


@pytest.mark.parametrize("bias_db", [-12, 0, 6, 20])
def test_a_bias_moves_the_cell_border_and_no_power(bias_db):
    result = simulate(two_sites(selection_bias_db=bias_db) | {"slots": 0})
    first_over_second_db = 40 * np.log10((1000 - ROW_M) / ROW_M)
    second_serves = bias_db > first_over_second_db
    assert_array_equal(result["ue/serving_sector"][0], second_serves)
    assert_allclose(result["ue/sir_db"][0], np.where(second_serves, -1, 1) * first_over_second_db, atol=0.001)


@pytest.mark.parametrize("profile", ["tdl_c", "clusters"])
def test_ues_attach_by_coupling_loss_and_bias(profile):
    config = {"drops": 1, "slots": 0, "layout.rings": 0, "fading.profile": profile, "output.links": True}
    result = simulate(config | {"layout.overrides": [{"index": 1, "selection_bias_db": 15}]})
    loss_db = result["link/coupling_loss_db"][0]
    assert_array_equal(result["ue/serving_sector"][0], (loss_db - [0, 15, 0]).argmin(axis=1))
    assert (result["ue/serving_sector"][0] != loss_db.argmin(axis=1)).any()


def test_a_map_follows_the_bias_and_leaves_out_a_sector_that_is_off(tmp_path):
    def best_server(**second):
        config = two_sites(**second) | {"map.pixel_m": 50}
        run("map", write_config(tmp_path, config), "-o", tmp_path / "map.h5", "--force")
        return read_datasets(tmp_path / "map.h5")["map/best_server"]

    assert 0 < best_server().sum() < best_server(selection_bias_db=10).sum()
    assert not best_server(state="off", selection_bias_db=50).any()


def test_a_p0_offset_reaches_its_own_sectors_ues_alone(tmp_path):
    config = two_sites(p0_offset_db=-7) | ues_at([100, 900]) | UPLINK
    config |= {"slots": 10, "carrier.resource_blocks": 1, "uplink.p0_dbm": -100}
    expected_dbm = -100 + model.to_db(2) + 0.8 * 120 + np.array([0, -7])
    assert_allclose(simulate(config)["ue/tx_power_dbm"][0], expected_dbm, atol=0.001)
    explained = explain(tmp_path, config, 1)["uplink"]
    assert explained["p0_offset_db"] == -7
    assert explained["rb_power_dbm"] == pytest.approx(expected_dbm[1], abs=0.001)


@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_an_offset_in_all_sectors_is_another_p0_for_data_and_sounding(direction):
    config = SITE | {"direction": direction, "scheduler.type": "proportional_fair"}
    plain, offset, moved = (
        simulate(config | change)["ue/effective_sinr_db"]
        for change in ({}, {"sector.p0_offset_db": -25}, {"uplink.p0_dbm": -115})
    )
    assert_allclose(offset, moved, atol=0.01)
    assert not np.allclose(offset, plain, atol=0.1, equal_nan=True)


@pytest.mark.parametrize("profile", ["tdl_c", "clusters"])
@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_a_sector_that_is_off_is_as_if_absent(direction, profile):
    config = {"drops": 2, "slots": 8, "fading.profile": profile, "carrier.resource_blocks": 4}
    config |= {"direction": direction, "scheduler.type": "proportional_fair"}
    config |= ues_at(ROW_M, 60)
    on = [sector(azimuth_deg=90), sector(1000, azimuth_deg=270)]
    absent = simulate(config | listed(*on))
    off = simulate(config | listed(*on, sector(500, state="off", power_dbm=90)))
    for name in ("serving_sector", "geometry_db", "effective_sinr_db", "throughput_mbps"):
        assert_allclose(off[f"ue/{name}"], absent[f"ue/{name}"], rtol=1e-5, err_msg=name)
    assert not off["sector/throughput_mbps"][:, 2].any()


def test_switching_off_keeps_the_ues_and_the_second_networks_copy():
    config = {"drops": 1, "slots": 0, "layout.rings": 0, "second_network.layout": "shifted"}
    on, off = simulate(config), simulate(config, "--set", "sector[0].state=off")
    assert (on["ue/serving_sector"] == 0).any()
    assert not (off["ue/serving_sector"] == 0).any()
    assert_array_equal(off["ue/x_m"], on["ue/x_m"])
    assert_array_equal(off["ue/inr_db"], on["ue/inr_db"])


def test_another_override_leaves_a_sector_off():
    config = two_sites(state="off") | {"slots": 0, "layout.overrides": [{"index": 1, "power_dbm": 60}]}
    assert not simulate(config)["ue/serving_sector"].any()


def test_explain_lists_no_sector_that_is_off(tmp_path):
    assert len(explain(tmp_path, two_sites(), 0)["interferers"]) == 1
    assert explain(tmp_path, two_sites(state="off"), 0)["interferers"] == []


def test_one_sector_must_be_on():
    assert 'is "off" in every sector' in run("check", "--set", "sector.state=off", status=2).stderr
