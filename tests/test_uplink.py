"""Uplink power control, allocations under the power limit, SINR, interference over thermal and explain."""

import json

import numpy as np
import numpy_model as model
import pytest
from harness import run, simulate, write_config
from loop_scenes import PLAIN, SCHEDULERS, SMALL_NETWORK, assert_mean_over_drops
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at
from scipy import stats

UPLINK = {"direction": "uplink", "output.samples": True, "output.links": True}
LONE = PLAIN | UPLINK | listed(sector()) | {"carrier.resource_blocks": 10, "slots": 20}
NETWORK = SMALL_NETWORK | UPLINK | {"fading.profile": "none", "slots": 30}


def rb_khz(config):
    return 12 * config.get("carrier.subcarrier_khz", 30)


def rb_noise_dbm(config):
    return -174 + model.to_db(1e3 * rb_khz(config)) + config.get("sector.noise_figure_db", 5)


def open_loop_dbm(config, loss_db, rbs):
    """TS 38.213 clause 7.1.1, before the limit."""
    p0_dbm, alpha = config.get("uplink.p0_dbm", -90), config.get("uplink.alpha", 0.8)
    return p0_dbm + model.to_db(rbs * rb_khz(config) / 180) + alpha * np.asarray(loss_db, float)


def rbs_at_full_power(config, loss_db):
    return np.ceil(model.from_db(config.get("ue.max_power_dbm", 23) - open_loop_dbm(config, loss_db, 1)))


@pytest.mark.parametrize(
    ("distance_m", "rbs", "power_dbm", "snr_db"),
    [(10, 10, -12.990, 10.447), (100, 10, 19.010, 2.447), (200, 3, 23, -0.375), (1000, 1, 23, -23.563)],
)
def test_power_and_snr_by_hand(distance_m, rbs, power_dbm, snr_db):
    """Losses of 80, 120, 132.04 and 160 dB. At 200 m one RB asks for 18.64 dBm, so three pass 23 dBm."""
    result = simulate(LONE | ues_at([distance_m]))
    sinr = result["samples/sinr"][0, :, 0]
    assert_array_equal((sinr > 0).sum(axis=-1), rbs)
    assert result["ue/tx_power_dbm"][0, 0] == pytest.approx(power_dbm, abs=0.002)
    assert_allclose(model.to_db(sinr[sinr > 0]), snr_db, rtol=0, atol=0.002)
    expected_mbps = (snr_db > -10) * 0.4 * 0.36 * rbs * np.log2(1 + model.from_db(snr_db))
    assert result["ue/throughput_mbps"][0, 0] == pytest.approx(expected_mbps, rel=1e-3)


def test_the_rate_is_capped_at_22_db():
    result = simulate(LONE | ues_at([10]) | {"uplink.p0_dbm": -60})
    assert_allclose(result["ue/throughput_mbps"], 0.4 * 3.6 * np.log2(1 + model.from_db(22)), rtol=1e-4)


@pytest.mark.parametrize(("ues", "rbs"), [(1, 1), (1, 50), (7, 50), (200, 50), (3, 273)])
def test_signal_and_noise_cover_the_same_rbs(ues, rbs):
    config = LONE | ues_at([10] * ues) | {"carrier.resource_blocks": rbs, "ue.noise_figure_db": 20}
    sinr = simulate(config)["samples/sinr"]
    assert_array_equal((sinr > 0).sum(axis=2), 1)
    assert_allclose(model.to_db(sinr[sinr > 0]), 10.447, rtol=0, atol=0.002)


def test_two_cells_by_hand():
    """With P0 = -80 dBm, the UEs 50 m and 100 m from their sectors put 9.377 and 19.010 dBm on an RB.

    Sector 0 receives -98.582 dBm, -113.031 dBm from 200 m away, and -113.437 dBm of noise. Sector 1
    receives -100.990 dBm, -126.541 dBm from 250 m away, and -111.437 dBm of noise.
    """
    config = LONE | listed(sector(0), sector(300, noise_figure_db=7)) | ues_at([50, 200])
    result = simulate(config | {"uplink.p0_dbm": -80, "carrier.resource_blocks": 2})
    assert_allclose(result["ue/tx_power_dbm"], [[12.388, 22.021]], rtol=0, atol=0.002)
    for ue, sinr_db in enumerate([11.637, 10.315]):
        assert_allclose(model.to_db(result["samples/sinr"][0, :, ue]), sinr_db, rtol=0, atol=0.002)
    assert_allclose(result["sector/iot_db"], [[3.218, 0.132]], rtol=0, atol=0.002)


@pytest.mark.parametrize("scheduler", SCHEDULERS)
@pytest.mark.parametrize(
    "change",
    [
        {},
        {"uplink.p0_dbm": -104, "uplink.alpha": 1, "carrier.subcarrier_khz": 15, "ue.max_power_dbm": 14},
        {
            "uplink.p0_dbm": -60,
            "uplink.alpha": 0.6,
            "scheduler.rbs_per_group": 3,
            "sector.noise_figure_db": 2,
        },
        {"link.model": "mcs", "layout.sectors_per_site": 3, "ue.per_sector": 2},
        {"traffic.model": "partial", "reuse.scheme": "fractional"},
        {"traffic": {"model": "ftp", "files_per_s": 30, "file_size_bytes": 500}},
    ],
    ids=["defaults", "full_compensation", "groups", "mcs", "partial_fractional", "ftp"],
)
def test_power_sinr_and_iot_follow_from_the_allocations(change, scheduler, record_property):
    config = NETWORK | change | {"scheduler.type": scheduler}
    result = simulate(config)
    sinr, loss_db = result["samples/sinr"].astype(float), result["ue/coupling_loss_db"][:, None]
    given = sinr > 0
    rbs = given.sum(axis=-1)
    group = config.get("scheduler.rbs_per_group", 1)
    assert (rbs <= group * np.ceil(rbs_at_full_power(config, loss_db) / group)).all()
    attached = result["ue/serving_sector"][..., None] == np.arange(result["sector/x_m"].size)
    assert np.einsum("dtur,dus->dtsr", given.astype(int), attached).max() == 1

    power_dbm = np.minimum(
        open_loop_dbm(config, loss_db, np.maximum(rbs, 1)), config.get("ue.max_power_dbm", 23)
    )
    power_mw = model.from_db(power_dbm) * (rbs > 0)
    mean_mw = power_mw.sum(axis=1) / np.maximum((rbs > 0).sum(axis=1), 1)
    assert (np.isnan(result["ue/tx_power_dbm"]) == (mean_mw == 0)).all()
    power_error_db = np.abs(result["ue/tx_power_dbm"][mean_mw > 0] - model.to_db(mean_mw[mean_mw > 0])).max()

    sent_mw = given * (power_mw / np.maximum(rbs, 1))[..., None]
    gain = model.from_db(-result["link/coupling_loss_db"] - rb_noise_dbm(config))
    rise = 1 + np.einsum("dtur,dus->dtsr", sent_mw, gain * ~attached)
    expected = sent_mw * np.einsum("dus,dtsr->dtur", gain * attached, 1 / rise)
    sinr_error_db = np.abs(model.to_db(sinr[given] / expected[given])).max()
    iot_error_db = np.abs(result["sector/iot_db"] - model.to_db(rise.mean(axis=(1, 3)))).max()
    for name, error_db in [("power", power_error_db), ("sinr", sinr_error_db), ("iot", iot_error_db)]:
        record_property(f"{name}_error_db", error_db)
        assert error_db < 0.01, name


@pytest.mark.sanitized
def test_both_the_wanted_and_the_interfering_link_fade():
    """Far above the noise, the ratio of two Rayleigh powers has the distribution x / (1 + x)."""
    config = LONE | listed(sector(0), sector(30)) | ues_at([10, 20]) | {"fading.profile": "flat"}
    config |= {"uplink.p0_dbm": -50, "carrier.resource_blocks": 1, "drops": 4000, "slots": 1}
    sinr = simulate(config | {"warmup_slots": 1})["samples/sinr"].ravel() / 16
    assert stats.kstest(sinr, lambda x: x / (1 + x)).pvalue > 1e-4


def test_schedulers_with_one_seed_see_the_same_channels():
    config = LONE | ues_at([10, 12, 15]) | {"fading.profile": "tdl_c", "ue.speed_kmh": 60, "slots": 100}
    turns, fair = (simulate(config | {"scheduler.type": name})["samples/sinr"] for name in SCHEDULERS[:2])
    both = (turns > 0) & (fair > 0)
    assert 100 < both.sum() < 900
    assert_allclose(fair[both], turns[both], rtol=1e-5)


def test_the_summary_averages_iot_over_sectors_and_drops():
    result = simulate(NETWORK | {"drops": 4})
    assert_mean_over_drops(result, "iot_db", result["sector/iot_db"].mean(axis=1, dtype=float))


@pytest.mark.parametrize("distance_m", [10, 150, 200, 1000])
def test_explain_adds_up_to_the_stored_result(distance_m, tmp_path):
    config = LONE | ues_at([distance_m]) | {"uplink.p0_dbm": -84, "uplink.alpha": 0.75}
    config |= {"sector.feeder_loss_db": 2, "sector.noise_figure_db": 3, "ue.max_power_dbm": 24}
    result = simulate(config)
    told = json.loads(run("explain", write_config(tmp_path, config), "--ue", 0, "--json").stdout)
    loss_db, uplink = told["serving"]["coupling_loss_db"], told["uplink"]
    rb_power_dbm = min(open_loop_dbm(config, loss_db, 1), 24)
    rbs = min(rbs_at_full_power(config, loss_db), 10)
    expected = {
        "p0_dbm": -84,
        "p0_offset_db": 0,
        "alpha": 0.75,
        "max_power_dbm": 24,
        "rb_power_dbm": rb_power_dbm,
        "max_rbs": rbs,
        "power_dbm": min(open_loop_dbm(config, loss_db, rbs), 24),
        "noise_dbm": rb_noise_dbm(config),
        "snr_db": rb_power_dbm - loss_db - rb_noise_dbm(config),
    }
    assert uplink == pytest.approx(expected, abs=1e-3)
    assert uplink["power_dbm"] == pytest.approx(result["ue/tx_power_dbm"][0, 0], abs=1e-3)
    sinr_db = uplink["power_dbm"] - model.to_db(uplink["max_rbs"]) - loss_db - uplink["noise_dbm"]
    assert sinr_db == pytest.approx(result["ue/effective_sinr_db"][0, 0], abs=0.01)
