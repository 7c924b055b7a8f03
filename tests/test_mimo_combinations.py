"""The multi-antenna loop with traffic, HARQ, reuse, aggressors, sweeps and resuming."""

from pathlib import Path

import numpy as np
import pytest
from harness import read_datasets, run, simulate, write_config
from long_jobs import assert_same, kill_after
from loop_scenes import SLOT_S
from mimo_scenes import CELL, KNOWN, LONG_JOB, SITE, STORED, layer_power, panels, samples, ue_rb_noise_mw
from numpy.testing import assert_allclose, assert_array_equal
from numpy_model import from_db
from scenes import listed, sector, ues_at

DIRECTIONS = ["downlink", "uplink"]
MCS = {"link.model": "mcs"}
TRAFFIC = {
    "full_buffer": {},
    "partial": {"load": 0.5},
    "ftp": {"files_per_s": 300, "file_size_bytes": 900, "queue_files": 2},
}
NEAR_UE = CELL | KNOWN | ues_at(0, 100) | {"ue.area_m": None, "ue.speed_kmh": 0, "propagation.los": "never"}


def traffic(name):
    return {"traffic": {"model": name, **TRAFFIC[name]}}


def layers_by_ue(layer_ue, ues=12):
    """[slot, rb, ue]"""
    return (layer_ue[..., None] == np.arange(ues)).sum(axis=(1, 3))


@pytest.mark.parametrize("link", ["shannon", "mcs"])
@pytest.mark.parametrize("name", TRAFFIC)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_every_offered_bit_is_delivered_queued_or_dropped(direction, name, link):
    config = SITE | STORED | traffic(name) | {"direction": direction, "slots": 60, "warmup_slots": 7}
    config |= {"link.efficiency": 0.6, "link.max_sinr_db": 30}
    result = simulate(config | {"link.model": link, "mimo.rbs_per_subband": 1, "link.harq_transmissions": 2})
    offered, delivered, queued, dropped = (
        result[f"ue/{part}_bits"][0] for part in ("offered", "delivered", "queued", "dropped")
    )
    assert_array_equal(offered, delivered + queued + dropped)
    assert delivered.sum() > 0
    assert (dropped.sum() > 0) == (name == "ftp" or link == "mcs")
    assert_allclose(result["ue/throughput_mbps"][0], delivered / (60 * SLOT_S) / 1e6, rtol=1e-5)

    _, _, layer_ue, sinr = samples(result)
    layers = layers_by_ue(layer_ue)
    with np.errstate(invalid="ignore"):
        assert_allclose(result["ue/mean_rank"][0], layers.sum((0, 1)) / (layers > 0).sum((0, 1)), rtol=1e-5)
    sent = (layer_ue >= 0).sum(axis=-1)
    assert_allclose(result["sector/mean_layers"][0], sent.sum((0, 2)) / (sent > 0).sum((0, 2)), rtol=1e-5)
    assert_allclose(result["sector/rb_use"][0], (sent > 0).mean((0, 2)), rtol=1e-5)
    if link == "shannon":
        bits = 0.6 * 180 * np.log2(1 + np.minimum(sinr, 1000)) * (sinr >= 0.1)
        carried = np.bincount(layer_ue[layer_ue >= 0], bits[layer_ue >= 0], 12)
        assert (delivered <= carried * (1 + 1e-5) + 1).all()
        assert name == "ftp" or delivered == pytest.approx(carried, rel=1e-5, abs=1.5)
        assert name != "partial" or (sent > 0).mean() == 0.5


@pytest.mark.slow
@pytest.mark.parametrize(("direction", "target"), [("downlink", 0.1), ("downlink", 0.3), ("uplink", 0.1)])
def test_the_outer_loop_meets_its_target(direction, target, record_property):
    config = SITE | MCS | {"direction": direction, "link.bler_target": target, "link.mcs_table": 2}
    result = simulate(config | {"slots": 600, "warmup_slots": 200, "ue.indoor_fraction": 0})
    # The offset stands still at either end of the table.
    inside = (result["ue/mean_mcs"] > 3) & (result["ue/mean_mcs"] < 23)
    assert inside.sum() >= 4
    bler = np.average(result["ue/bler"][inside], weights=result["ue/blocks"][inside])
    record_property("error", abs(bler - target))
    assert bler == pytest.approx(target, abs=0.015)


@pytest.mark.parametrize("name", ["full_buffer", "partial"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_resent_block_keeps_its_subbands(direction, name):
    """No block can be decoded, so all those of slots 0 to 2 are sent three times, and are then given up."""
    config = SITE | STORED | MCS | traffic(name) | {"direction": direction, "slots": 12, "ue.speed_kmh": 100}
    config["link"] = {
        "sinr_thresholds_db": np.linspace(70, 90, 29),
        "harq_transmissions": 3,
        "harq_delay_slots": 3,
    }
    config |= {"mimo.rbs_per_subband": 1, "scheduler.type": "max_rate", "scheduler.feedback_period_slots": 1}
    first, second, third, new = layers_by_ue(samples(simulate(config))[2]).reshape(4, 3, 6, 12)
    resent = np.broadcast_to(first.any(axis=1, keepdims=True), first.shape)
    for later in second, third:
        assert_array_equal(later[resent] > 0, first[resent] > 0)
        assert (later[resent] <= first[resent]).all()
    assert ((new > 0) != (first > 0))[resent].any()


def test_the_mcs_comes_from_the_report_and_not_from_what_came_about():
    fixed = MCS | {"link.outer_loop_step_db": 0, "link.harq_transmissions": 1, "slots": 200}
    fixed |= {"scheduler.type": "round_robin", "mimo.max_layers_per_ue": 1, "output.channels": False}
    lone = NEAR_UE | panels(1, 4, 2) | fixed | {"sector.power_dbm": 0, "ue.speed_kmh": 100}
    # An MCS is taken only where its BLER is at most 10%.
    assert simulate(lone)["summary/bler"] < 0.1
    assert simulate(lone | {"scheduler.feedback_delay_slots": 4})["summary/bler"] > 0.5
    # Nothing moves, but the neighbours turn their beams to other UEs.
    still = SITE | KNOWN | panels(1, 4, 2) | fixed | {"ue.speed_kmh": 0, "carrier.resource_blocks": 1}
    assert simulate(still)["summary/bler"] > 0.2


def test_spectral_efficiency_is_over_the_channel_and_after_the_overhead():
    config = NEAR_UE | panels(1, 4, 2, 1, 2) | MCS | {"link.overhead": 0.34, "sector.power_dbm": 70}
    result = simulate(config | {"carrier.resource_blocks": None, "carrier.bandwidth_mhz": 10})
    # Two layers of MCS 28, 64QAM at a rate of 948 / 1024, on the 24 RBs of a 10 MHz channel.
    expected = 2 * 24 * 168 * (1 - 0.34) * 6 * 948 / 1024 / SLOT_S / 10e6
    assert result["summary/channel_spectral_efficiency_bps_hz"] == pytest.approx(expected, rel=1e-4)


def test_the_channel_figures_count_the_guard_bands():
    result = simulate(
        SITE | {"carrier.resource_blocks": None, "carrier.bandwidth_mhz": 5, "slots": 20, "drops": 2}
    )
    rate = result["ue/throughput_mbps"] / 5
    assert result["summary/channel_spectral_efficiency_bps_hz"] == pytest.approx(rate.sum() / 6, rel=1e-5)
    edge = result["summary/channel_edge_spectral_efficiency_bps_hz"]
    assert edge == pytest.approx(np.percentile(rate, 5), rel=1e-4)
    assert 0 < edge == pytest.approx(result["summary/edge_spectral_efficiency_bps_hz"] * 11 * 0.36 / 5)


def test_the_lower_set_of_thresholds_gives_higher_mcss():
    config = SITE | MCS | {"link.mcs_table": 2, "slots": 100, "warmup_slots": 100}
    default, lena, aerial = (
        simulate(config | {"link.thresholds": name}) for name in (None, "lena", "aerial")
    )
    assert_array_equal(default["ue/delivered_bits"], lena["ue/delivered_bits"])
    assert aerial["ue/delivered_bits"].sum() > 1.05 * lena["ue/delivered_bits"].sum()


@pytest.mark.parametrize(
    ("scheme", "thirds", "own_share"), [("reuse_3", 0, 1 / 4), ("fractional", 6, 1 / 8), ("soft", 0, 1 / 6)]
)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_reuse_keeps_edge_ues_to_their_sectors_third(direction, scheme, thirds, own_share):
    """The thirds start at RB `thirds`, and each RB of a sector's own has `own_share` of its power."""
    config = (
        SITE | STORED | {"direction": direction, "carrier.resource_blocks": 12, "mimo.rbs_per_subband": 3}
    )
    config["reuse"] = {
        "scheme": scheme,
        "centre_share": 0.5,
        "centre_power_db": -6.0206,
        "edge_geometry_db": 8,
    }
    result = simulate(config)
    _, precoder, layer_ue, _ = samples(result)
    third = (np.arange(12) - thirds) // ((12 - thirds) // 3) == np.arange(3)[:, None]
    used = layers_by_ue(layer_ue).any(axis=0).T
    inside, edge = (
        third[result["ue/serving_sector"][0]],
        (result["ue/cell_edge"][0] > 0) | (scheme == "reuse_3"),
    )
    assert used[edge].any()
    assert not (used & ~inside)[edge].any()
    outside = {"reuse_3": 0, "fractional": np.arange(12) < thirds, "soft": 1 / 4}[scheme]
    assert not (layer_ue[..., 0] >= 0)[:, ~third & (outside == 0)].any()
    if direction == "downlink":
        share = layer_power(precoder).sum(axis=-1) * ue_rb_noise_mw() / from_db(46)
        assert_allclose(share, own_share * np.where(third, 1, outside) * (layer_ue[..., 0] >= 0), rtol=1e-4)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_all_links_give_the_bits_of_the_default(direction):
    config = SITE | MCS | {"direction": direction, "output.samples": True}
    default, every, few = (simulate(config | {"mimo.links_per_ue": links}) for links in (None, 3, 2))
    for name, values in default.items():
        assert values.tobytes() == every[name].tobytes(), name
    assert (few["samples/sinr"] != default["samples/sinr"]).any()


@pytest.mark.parametrize(
    "aggressors",
    [
        {"interferers": [{"x_m": 60, "y_m": 40, "power_dbm": 46, "height_m": 10, "duty_cycle": 0.5}]},
        {"second_network": {"layout": "shifted", "ues_per_sector": 2, "acir_db": 3}},
    ],
    ids=["interferer", "second network"],
)
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_baseline_is_the_run_without_aggressors(direction, aggressors):
    config = SITE | {"direction": direction, "slots": 20, "warmup_slots": 3, "drops": 2}
    alone, together = simulate(config), simulate(config | aggressors)
    assert_array_equal(together["ue/baseline_throughput_mbps"], alone["ue/throughput_mbps"])
    assert_array_equal(together["ue/baseline_effective_sinr_db"], alone["ue/effective_sinr_db"])
    assert together["ue/throughput_mbps"].sum() < 0.98 * alone["ue/throughput_mbps"].sum()


def test_listed_sectors_send_their_own_power_and_an_empty_one_nothing():
    config = NEAR_UE | panels(1, 2, 2, 1, 2) | ues_at([0, 30, 500], 100)
    config |= listed(sector(power_dbm=40), sector(500, power_dbm=33), sector(9000, 0, 90))
    power_mw = layer_power(samples(simulate(config))[1]).sum(axis=(2, 3)) * ue_rb_noise_mw()
    assert_allclose(power_mw, np.tile([from_db(40), from_db(33), 0], (6, 1)), rtol=1e-4)


@pytest.mark.parametrize("precoding", ["reciprocity", "type1", "type2", "beams", "none"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_extreme_powers_give_finite_results(direction, precoding):
    config = SITE | STORED | {"direction": direction, "mimo.precoding": precoding, "slots": 3}
    loud = {"sector.power_dbm": 90, "ue.max_power_dbm": 60, "uplink.p0_dbm": 24, "propagation.los": "always"}
    faint = {"sector.power_dbm": -100, "ue.max_power_dbm": -50, "layout.site_distance_m": 50_000}
    for extreme in (
        loud,
        loud | MCS | {"mimo.estimation": "ideal"},
        faint | MCS,
        faint | {"mimo.receiver": "mrc"},
    ):
        result = simulate(config | extreme)
        _, precoder, layer_ue, sinr = samples(result)
        assert all(np.isfinite(values).all() for values in (*samples(result), result["ue/throughput_mbps"]))
        assert (sinr >= 0).all()
        assert (layer_power(precoder)[layer_ue >= 0] > 0).all()
        assert np.isfinite(result["ue/effective_sinr_db"][result["ue/rb_share"] > 0]).all()


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_stronger_interferer_never_helps_a_large_array(direction):
    """Its covariance has rank 1, and is so far above the noise that rounding hides that."""
    config = NEAR_UE | (panels(4, 8, 2) if direction == "uplink" else panels(1, 1, 1, 4, 2))
    config |= {
        "direction": direction,
        "output.channels": False,
        "output.samples": True,
        "drops": 3,
        "slots": 2,
    }
    config |= {"scheduler.type": "round_robin", "mimo.precoding": "none", "uplink.p0_dbm": -70}
    alone = simulate(config)["samples/sinr"]
    for power_dbm in 46, 60, 90:
        interferer = {"x_m": 10, "y_m": 80, "height_m": 10, "antenna": "isotropic", "power_dbm": power_dbm}
        jammed = simulate(config | {"interferers": [interferer]})["samples/sinr"]
        assert_array_equal(jammed > 0, alone > 0)
        assert (jammed <= alone).all()


@pytest.mark.usefixtures("in_empty_folder")
def test_a_sweep_gives_the_single_runs():
    run("sweep", write_config(Path(), SITE), "--vary", "mimo.precoding=type1,beams", "-o", "sweep")
    for precoding in "type1", "beams":
        swept = read_datasets(Path(f"sweep/mimo.precoding={precoding}.h5"))
        for name, values in simulate(SITE | {"mimo.precoding": precoding}).items():
            assert_array_equal(swept[name], values, name)


@pytest.mark.usefixtures("in_empty_folder")
def test_a_killed_run_resumes_to_the_same_bits():
    config = write_config(Path(), LONG_JOB)
    run("run", config, "-o", "plain.h5")
    kill_after(2, config)
    assert "going on" in run("run", config, "-o", "out.h5", "--resume").stderr
    assert_same("plain.h5", "out.h5")
