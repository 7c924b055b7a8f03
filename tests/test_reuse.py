"""Frequency reuse: each plan's RBs, powers and SINR, and which UEs get which RBs."""

import numpy as np
import numpy_model as model
import pytest
from harness import simulate
from loop_scenes import PLAIN, RB_NOISE_DBM, SCHEDULERS, cell
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at

PLANS = {
    "reuse_3": {"reuse.scheme": "reuse_3"},
    "fractional": {"reuse.scheme": "fractional"},
    "fractional_narrow": {"reuse.scheme": "fractional", "reuse.centre_share": 0.3},
    "soft": {"reuse.scheme": "soft"},
    "soft_deep": {"reuse.scheme": "soft", "reuse.centre_power_db": -13},
}


def thirds(config, groups, rbs):
    """Whether each RB is in each sector's own third, and the count of RBs that all reuse."""
    fractional = config["reuse.scheme"] == "fractional"
    common = round(config.get("reuse.centre_share", 0.5) * rbs) if fractional else 0
    edges = common + (rbs - common) * np.arange(4) // 3
    return np.digitize(np.arange(rbs), edges) - 1 == np.asarray(groups)[:, None], common


def power_shares(config, groups, rbs):
    """The share of a sector's power on each RB."""
    own, common = thirds(config, groups, rbs)
    weights = (own | (np.arange(rbs) < common)).astype(float)
    if config["reuse.scheme"] == "soft":
        weights[~own] = model.from_db(config.get("reuse.centre_power_db", -6))
    return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("scheduler", ["equal_share", "round_robin"])
def test_reuse_3_by_hand(scheduler):
    """Four sectors in a row, of which the ends share RBs 0 to 3 at 23.979 dBm each.

    UE 0 receives -96.021 dBm over 100 m, and -108.062 dBm over 200 m. With -109.437 dBm of noise that
    is -105.685 dBm against it: 9.664 dB.
    """
    config = PLAIN | listed(*(sector(x_m) for x_m in (0, -150, 450, 300))) | ues_at([100, -160, 460, 310])
    config |= {"sector.power_dbm": 30, "carrier.resource_blocks": 12, "scheduler.type": scheduler}
    result = simulate(config | PLANS["reuse_3"] | {"output.samples": True})
    assert_array_equal(result["sector/reuse_group"], [0, 1, 2, 0])
    assert_allclose(model.to_db(result["samples/sinr"][0, :, 0, :4]), 9.664, rtol=0, atol=0.002)
    assert_array_equal(result["samples/sinr"][0, :, 0, 4:], 0)
    assert result["ue/effective_sinr_db"][0, 0] == pytest.approx(9.664, abs=0.002)
    assert result["ue/throughput_mbps"][0, 0] == pytest.approx(0.6 * 1.44 * np.log2(1 + 9.256), rel=1e-3)


@pytest.mark.parametrize(("scheduler", "rbs"), [("equal_share", 52), ("round_robin", 14)])
@pytest.mark.parametrize("plan", PLANS)
def test_sinr_on_every_rb_of_a_network(plan, rbs, scheduler, record_property):
    config = {"layout.rings": 1, "drops": 1, "slots": 2, "ue.per_sector": 20, "fading.profile": "none"}
    config |= {"carrier.resource_blocks": rbs, "scheduler.type": scheduler, "warmup_slots": 2}
    result = simulate(config | PLANS[plan] | {"output": {"samples": True, "links": True}})
    serving = result["ue/serving_sector"][0]

    assert set(serving[result["ue/geometry_db"][0] >= 3]) == set(range(21))

    shares = power_shares(PLANS[plan], np.arange(21) % 3, rbs)
    received_mw = model.from_db(46 - result["link/coupling_loss_db"][0].astype(float))[..., None] * shares
    signal_mw = received_mw[np.arange(serving.size), serving]
    expected = signal_mw / (received_mw.sum(axis=1) - signal_mw + model.from_db(RB_NOISE_DBM))
    sinr = result["samples/sinr"][0, 1]
    assert_array_equal(sinr > 0, expected > 0)
    error_db = np.abs(model.to_db(sinr[sinr > 0] / expected[sinr > 0])).max()
    record_property("error_db", error_db)
    assert error_db < 0.01


@pytest.mark.parametrize(("plan", "group"), [("reuse_3", 1), ("fractional", 2), ("soft", 0), ("soft", 2)])
def test_a_listed_sector_picks_its_third_and_keeps_its_total_power(plan, group):
    config = cell([10], rbs=14) | listed(sector(power_dbm=30, reuse_group=group)) | PLANS[plan]
    sinr = simulate(config | {"output.samples": True})["samples/sinr"][0, 0, 0]
    assert_allclose(sinr, 10 * 14 * power_shares(PLANS[plan], [group], 14)[0], rtol=1e-3)


@pytest.mark.parametrize("scheduler", ["equal_share", *SCHEDULERS])
@pytest.mark.parametrize(
    ("plan", "snr_db", "rbs_each"),
    [
        ("fractional", [0, 0, 10], [1, 1, 6]),
        ("fractional", [0, 0], [1, 1]),
        ("fractional", [10, 10], [4, 4]),
        ("soft", [0, 10, 10], [4, 4, 4]),
        ("soft", [0, 0], [2, 2]),
        ("soft", [10], [12]),
    ],
)
def test_edge_ues_get_the_own_third_and_centre_ues_the_rest(plan, snr_db, rbs_each, scheduler):
    config = cell(snr_db, rbs=12) | PLANS[plan] | {"scheduler.type": scheduler, "slots": 600}
    result = simulate(config)
    assert_array_equal(result["ue/cell_edge"][0], np.array(snr_db) < 3)
    assert_allclose(result["ue/rb_share"][0] * 12, rbs_each, rtol=0.02)


def test_soft_reuse_throughput_by_hand():
    """With the centre 6.02 dB down, the own third has twice the mean power and the rest have half."""
    config = cell([10, 20], rbs=12) | PLANS["soft"] | {"reuse.centre_power_db": -6.0206}
    result = simulate(config | {"reuse.edge_geometry_db": 15})
    expected_mbps = 0.6 * 0.36 * np.array([4 * np.log2(1 + 20), 8 * np.log2(1 + 50)])
    assert_allclose(result["ue/throughput_mbps"][0], expected_mbps, rtol=1e-3)


def test_neighbouring_omni_sites_never_share_a_third():
    result = simulate({"layout.sectors_per_site": 1, "drops": 1, "slots": 1} | PLANS["reuse_3"])
    sites, groups = result["sector/x_m"] + 1j * result["sector/y_m"], result["sector/reuse_group"]
    neighbours = np.isclose(np.abs(sites[:, None] - sites), 500, rtol=1e-3)
    assert neighbours.sum() == 84
    assert not (neighbours & (groups[:, None] == groups)).any()
