"""MCS choice, block sizes, EESM, block errors, chase combining and the outer loop."""

import numpy as np
import numpy_model as model
import pytest
from harness import run, simulate, write_config
from loop_scenes import FAST_FADING, SLOT_S, SMALL_NETWORK, cell
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

# TS 38.214 Tables 5.1.3.1-1 and 5.1.3.1-2: for each modulation order, the code rates times 1024.
CODE_RATES = {
    1: {
        2: [120, 157, 193, 251, 308, 379, 449, 526, 602, 679],
        4: [340, 378, 434, 490, 553, 616, 658],
        6: [438, 466, 517, 567, 616, 666, 719, 772, 822, 873, 910, 948],
    },
    2: {
        2: [120, 193, 308, 449, 602],
        4: [378, 434, 490, 553, 616, 658],
        6: [466, 517, 567, 616, 666, 719, 772, 822, 873],
        8: [682.5, 711, 754, 797, 841, 885, 916.5, 948],
    },
}
# The EESM betas of Sionna 1.2.1 (Apache-2.0).
BETAS = {
    1: [1.6, 1.61, 1.63, 1.65, 1.67, 1.7, 1.73, 1.76, 1.79, 1.82, 3.97, 4.27, 4.71, 5.16, 5.66, 6.16, 6.5,
        9.95, 10.97, 12.92, 14.96, 17.06, 19.33, 21.85, 24.51, 27.14, 29.94, 32.05, 34.28],
    2: [1.6, 1.63, 1.67, 1.73, 1.79, 4.27, 4.71, 5.16, 5.66, 6.16, 6.5, 10.97, 12.92, 14.96, 17.06, 19.33,
        21.85, 24.51, 27.14, 29.94, 56.48, 65, 78.58, 92.48, 106.27, 118.74, 126.36, 132.54],
}  # fmt: skip
# No outer loop, and a curve so steep that a block's fate follows from its SINR.
SHARP = {"link.model": "mcs", "link.outer_loop_step_db": 0, "link.bler_slope_db": 0.01}


def ladder(table=1):
    """Gives MCS m a threshold of m dB."""
    return {"link.mcs_table": table, "link.sinr_thresholds_db": np.arange(len(BETAS[table]))}


def block_bits(table, rbs, overhead=0.14):
    efficiency = np.array([qm * rate / 1024 for qm, rates in CODE_RATES[table].items() for rate in rates])
    return np.floor(168 * rbs * (1 - overhead) * efficiency)


def eesm_margin_db(sinr, table=1):
    """The EESM SINR over the ladder's threshold. The last axis goes from RBs to MCSs."""
    beta = np.array(BETAS[table])
    log_mean = special.logsumexp(-sinr[..., None, :] / beta[:, None], axis=-1) - np.log(sinr.shape[-1])
    return model.to_db(-beta * log_mean) - np.arange(beta.size)


def highest_mcs(margin_db):
    return ((margin_db >= 0) * np.arange(margin_db.shape[-1])).max(axis=-1)


def error_probability(margin_db, slope_db):
    return special.expit(-np.log(9) - np.log(10) * margin_db / slope_db)


@pytest.mark.parametrize(("table", "overhead"), [(1, None), (2, None), (2, 0.3)])
def test_every_mcs_is_chosen_at_its_threshold_and_carries_its_block(table, overhead):
    """One UE for each MCS; they take the whole band in turn."""
    count = len(BETAS[table])
    config = cell(np.arange(count) + 0.1, rbs=11) | SHARP | ladder(table) | {"link.overhead": overhead}
    result = simulate(config | {"scheduler.rbs_per_group": 11, "slots": 2 * count})
    assert_array_equal(result["ue/mean_mcs"][0], np.arange(count))
    assert_array_equal(result["ue/blocks"], 2)
    assert_array_equal(result["sector/mcs_histogram"][0, 0, :count], 2)
    assert_array_equal(result["ue/delivered_bits"][0], 2 * block_bits(table, 11, overhead or 0.14))


@pytest.mark.parametrize(
    ("table", "mcs", "threshold_db"), [(1, 1, -0.61), (1, 10, 6.38), (1, 28, 22.64), (2, 27, 27.05)]
)
def test_default_thresholds(table, mcs, threshold_db):
    result = simulate(cell([threshold_db - 0.01, threshold_db + 0.01]) | SHARP | {"link.mcs_table": table})
    assert_array_equal(result["ue/mean_mcs"], [[mcs - 1, mcs]])


def test_the_uplink_has_less_overhead():
    """Full path-loss compensation puts P0 + 3.01 dB on each RB, against -113.44 dBm of noise: 8.43 dB."""
    uplink = {"direction": "uplink", "uplink.alpha": 1, "uplink.p0_dbm": -108.02, "slots": 10}
    result = simulate(cell([40]) | SHARP | ladder() | uplink)
    assert_array_equal(result["ue/mean_mcs"], 8)
    assert_array_equal(result["ue/delivered_bits"], 10 * 1817)  # 168 * 10 * 0.92 * 2 * 602 / 1024


@pytest.mark.parametrize(("margin_db", "slope_db"), [(0.001, None), (0.1, None), (0.25, None), (0.6, 2)])
def test_block_errors_follow_the_curve(margin_db, slope_db, record_property):
    config = cell([12 + margin_db], rbs=2) | SHARP | ladder() | {"link.bler_slope_db": slope_db}
    result = simulate(config | {"link.harq_transmissions": 1, "slots": 50_000})
    expected = error_probability(margin_db, slope_db or 0.25)
    bler = result["ue/bler"][0, 0]
    record_property("error", abs(bler - expected))
    assert bler == pytest.approx(expected, abs=4 * np.sqrt(expected * (1 - expected) / 50_000))
    assert_allclose(result["ue/dropped_bits"], bler * 50_000 * block_bits(1, 2)[12], rtol=1e-5)


@pytest.mark.parametrize("table", [1, 2])
@pytest.mark.parametrize("snr_db", [3, 22])
def test_eesm_picks_the_mcs_on_a_selective_channel(table, snr_db, record_property):
    config = cell([snr_db], rbs=12) | FAST_FADING | SHARP | ladder(table) | {"link.harq_transmissions": 1}
    result = simulate(config | {"scheduler.feedback_delay_slots": 0, "slots": 2000, "output.samples": True})
    margin_db = eesm_margin_db(result["samples/sinr"][0, :, 0].astype(float), table)
    outage = margin_db[:, 0] < 0
    assert result["ue/outage"][0, 0] == pytest.approx(outage.mean(), abs=1e-3)
    histogram = result["sector/mcs_histogram"][0, 0, : margin_db.shape[1]].astype(int)
    expected = np.bincount(highest_mcs(margin_db)[~outage], minlength=histogram.size)
    record_property("blocks_moved", np.abs(histogram - expected).sum() / 2)
    assert np.abs(histogram - expected).sum() <= 2


@pytest.mark.parametrize("delay", [1, 3])
def test_the_mcs_follows_the_report_and_the_errors_follow_the_channel(delay):
    config = cell([20]) | FAST_FADING | SHARP | ladder() | {"link.harq_transmissions": 1, "slots": 2000}
    result = simulate(config | {"scheduler.feedback_delay_slots": delay, "output.samples": True})
    margin_db = eesm_margin_db(result["samples/sinr"][0, :, 0].astype(float))
    mcs = highest_mcs(margin_db[:-delay])
    errors = error_probability(margin_db[np.arange(delay, 2000), mcs], 0.01)
    assert result["ue/bler"][0, 0] == pytest.approx(errors.mean(), abs=0.005)
    expected_mbps = (block_bits(1, 10)[mcs] * (1 - errors)).mean() / SLOT_S / 1e6
    assert result["ue/throughput_mbps"][0, 0] == pytest.approx(expected_mbps, rel=0.01)


@pytest.mark.parametrize(
    ("snr_db", "limit", "needed"), [(-2.9, 4, 2), (-3.1, 4, 3), (-4.6, 3, 3), (-4.9, 4, 4), (-6.2, 5, 5)]
)
def test_chase_combining_adds_the_sinr_of_each_transmission(snr_db, limit, needed):
    """n copies gain 3.01, 4.77, 6.02 and 6.99 dB, and MCS 0 needs 0 dB for its 338 bits."""
    config = cell([snr_db]) | SHARP | ladder() | {"slots": 240}
    result = simulate(config | {"link.harq_transmissions": limit})
    assert_array_equal(result["ue/delivered_bits"], 338 * 240 / needed)
    assert_array_equal(result["ue/dropped_bits"], 0)
    assert_array_equal(result["ue/outage"], 1)
    assert_array_equal(result["ue/bler"], np.nan)

    result = simulate(config | {"link.harq_transmissions": needed - 1})
    assert_array_equal(result["ue/delivered_bits"], 0)
    assert_array_equal(result["ue/dropped_bits"], 338 * 240 / (needed - 1))


@pytest.mark.parametrize("delay", [1, 4, 7])
def test_a_failed_block_is_resent_after_the_harq_delay(delay):
    config = cell([-2]) | SHARP | ladder() | {"link.harq_delay_slots": delay, "warmup_slots": 0}
    config |= {"scheduler.feedback_delay_slots": 0}
    for slots, decoded in [(delay, 0), (delay + 1, 1), (3 * delay, delay)]:
        assert_array_equal(simulate(config | {"slots": slots})["ue/delivered_bits"], 338 * decoded)


def test_chase_combining_adds_rb_by_rb_on_a_selective_channel(record_property):
    config = cell([-3]) | FAST_FADING | SHARP | ladder() | {"warmup_slots": 0, "slots": 1000}
    result = simulate(config | {"scheduler.feedback_delay_slots": 0, "output.samples": True})
    waiting, delivered, dropped = {}, 0, 0
    for slot, sinr in enumerate(result["samples/sinr"][0, :, 0].astype(float)):
        mcs, earlier, sent = waiting.pop(slot, (highest_mcs(eesm_margin_db(sinr)), 0, 0))
        if error_probability(eesm_margin_db(earlier + sinr)[mcs], 0.01) < 0.5:
            delivered += block_bits(1, 10)[mcs]
        elif sent < 3:
            waiting[slot + 4] = mcs, earlier + sinr, sent + 1
        else:
            dropped += block_bits(1, 10)[mcs]
    record_property("error", abs(result["ue/delivered_bits"][0, 0] / delivered - 1))
    assert result["ue/delivered_bits"][0, 0] == pytest.approx(delivered, rel=0.01)
    assert result["ue/dropped_bits"][0, 0] == pytest.approx(dropped, abs=0.01 * delivered)


@pytest.mark.parametrize("target", [0.02, 0.1, 0.3])
@pytest.mark.parametrize("channel", [{}, FAST_FADING], ids=["static", "fading"])
def test_each_ue_settles_at_the_bler_target(target, channel, record_property):
    config = cell([12, 15, 18], rbs=24) | channel | {"link.model": "mcs", "link.bler_target": target}
    result = simulate(config | {"warmup_slots": 500, "slots": 3000, "scheduler.rbs_per_group": 2})
    record_property("error", np.abs(result["ue/bler"] - target).max())
    assert_allclose(result["ue/bler"], target, rtol=0, atol=0.02)


@pytest.mark.parametrize("direction", ["downlink", "uplink"])
@pytest.mark.parametrize("scheduler", ["round_robin", "proportional_fair", "max_rate"])
@pytest.mark.slow
def test_a_network_settles_at_the_bler_target(scheduler, direction, record_property):
    """The low power keeps the UEs off the highest MCS, where the loop has nothing left to raise."""
    config = SMALL_NETWORK | {"direction": direction, "scheduler.type": scheduler, "link.model": "mcs"}
    result = simulate(
        config | {"sector.power_dbm": 10, "ue.per_sector": 5, "warmup_slots": 500, "slots": 1500}
    )
    record_property("error", abs(result["summary/bler"] - 0.1))
    assert result["summary/bler"] == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("scheduler", ["round_robin", "proportional_fair", "max_rate"])
@pytest.mark.slow
def test_only_ues_at_the_highest_mcs_stay_below_the_target(scheduler, record_property):
    config = SMALL_NETWORK | {"scheduler.type": scheduler, "link.model": "mcs", "output.histograms": True}
    result = simulate(config | {"ue.per_sector": 5, "warmup_slots": 500, "slots": 1500})
    blocks, at_highest = result["ue/blocks"], result["ue/mcs_histogram"][..., 28]
    free, pinned = at_highest < 0.5 * blocks, at_highest > 0.9 * blocks
    error = abs(np.average(result["ue/bler"][free], weights=blocks[free]) - 0.1)
    record_property("error", error)
    assert error < 0.02
    assert result["ue/bler"][pinned].max() < 0.1


def test_outage_is_reported_apart_from_bler():
    result = simulate(cell([-20, 12]) | {"link.model": "mcs", "slots": 3000})
    assert_array_equal(result["ue/outage"], [[1, 0]])
    assert result["ue/throughput_mbps"][0, 0] == 0
    assert result["sector/bler"][0, 0] == pytest.approx(0.1, abs=0.02)


@pytest.mark.sanitized
@pytest.mark.parametrize(("table", "count"), [(1, 28), (2, 29)])
def test_thresholds_must_match_the_table(table, count, tmp_path):
    config = cell([10]) | SHARP | {"link.mcs_table": table, "link.sinr_thresholds_db": np.arange(count)}
    assert "sinr_thresholds_db" in run("check", write_config(tmp_path, config), status=2).stderr
