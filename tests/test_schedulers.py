"""The schedulers against closed forms and float64 replays of the samples, and the figures of a run."""

import numpy as np
import numpy_model as model
import pytest
from corrections import not_finite
from harness import run, simulate, write_config
from loop_scenes import (
    FAST_FADING,
    PLAIN,
    PURE_SHANNON,
    RB_HZ,
    SCHEDULERS,
    SLOT_S,
    SMALL_NETWORK,
    assert_mean_over_drops,
    cell,
)
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at
from scipy import special


def by_sector(result, name):
    """Sums a UE dataset over each sector's UEs."""
    attached = result["ue/serving_sector"][..., None] == np.arange(result["sector/x_m"].size)
    return (result[name].astype(float)[..., None] * attached).sum(axis=1)


def best_of_n_bps_hz(ues, snr, correlation=1.0):
    """Mean capacity of the Rayleigh user whose report, of the given amplitude correlation, was the best.

    Its power is a signed mixture of exponentials, and each has the capacity exp(x) E1(x) / ln 2.
    """
    k = np.arange(ues)
    x = (k + 1) / (snr * (1 + k * (1 - correlation**2)))
    return ((-1.0) ** k * special.comb(ues, k + 1) * np.exp(x) * special.exp1(x)).sum() / np.log(2)


@pytest.mark.parametrize("rbs_per_group", [1, 4])
def test_round_robin_on_a_static_channel_equals_equal_share(rbs_per_group, record_property):
    config = SMALL_NETWORK | {"fading.profile": "none", "slots": 3000}
    shared = simulate(config)
    turns = simulate(config | {"scheduler.type": "round_robin", "scheduler.rbs_per_group": rbs_per_group})
    assert shared["sector/ue_count"].min() > 0
    assert_allclose(turns["ue/throughput_mbps"], shared["ue/throughput_mbps"], rtol=0.003)
    assert_allclose(turns["ue/effective_sinr_db"], shared["ue/geometry_db"], rtol=0, atol=0.01)
    served = shared["ue/throughput_mbps"] > 0
    ratio = turns["ue/throughput_mbps"][served] / shared["ue/throughput_mbps"][served]
    record_property("error", np.abs(ratio - 1).max())


@pytest.mark.parametrize("scheduler", SCHEDULERS)
@pytest.mark.parametrize("rbs_per_group", [1, 4])
def test_equal_ues_take_turns_and_every_rb_is_used(scheduler, rbs_per_group):
    config = cell([10] * 6) | {"slots": 1200, "scheduler.type": scheduler}
    result = simulate(config | {"scheduler.rbs_per_group": rbs_per_group})
    assert_allclose(result["ue/rb_share"], 1 / 6, rtol=0.02)
    assert_allclose(result["sector/rb_use"], 1, rtol=1e-6)
    assert_allclose(result["sector/throughput_mbps"], 0.6 * 3.6 * np.log2(11), rtol=1e-4)


@pytest.mark.parametrize(("ues", "snr_db"), [(1, 10), (2, 0), (4, 10), (16, 0), (16, 20)])
def test_max_rate_gives_the_best_of_n_rate(ues, snr_db, record_property):
    config = cell([snr_db] * ues) | FAST_FADING | PURE_SHANNON | {"drops": 10, "slots": 300}
    result = simulate(config | {"scheduler.type": "max_rate", "scheduler.feedback_delay_slots": 0})
    expected = best_of_n_bps_hz(ues, model.from_db(snr_db))
    error = abs(result["sector/spectral_efficiency_bps_hz"].mean() / expected - 1)
    record_property("error", error)
    assert error < 0.02


@pytest.mark.parametrize(("delay", "period"), [(1, 1), (2, 1), (4, 1), (0, 4), (1, 3)])
def test_old_reports_cost_what_the_jakes_correlation_predicts(delay, period, record_property):
    config = cell([5] * 8) | FAST_FADING | PURE_SHANNON | {"drops": 10, "slots": 300}
    feedback = {"feedback_delay_slots": delay, "feedback_period_slots": period}
    result = simulate(config | {"scheduler": {"type": "max_rate", **feedback}})
    doppler_hz = 60 / 3.6 * 3.5e9 / model.LIGHT_M_S
    correlations = special.j0(2 * np.pi * doppler_hz * SLOT_S * (delay + np.arange(period)))
    expected = np.mean([best_of_n_bps_hz(8, model.from_db(5), value) for value in correlations])
    error = abs(result["sector/spectral_efficiency_bps_hz"].mean() / expected - 1)
    record_property("error", error)
    assert error < 0.02


@pytest.mark.parametrize(
    ("delay", "period", "group"), [(0, 1, 1), (1, 1, 1), (4, 1, 4), (9, 1, 10), (0, 5, 1), (3, 5, 3)]
)
def test_max_rate_replayed_from_the_samples(delay, period, group):
    """The first slots rest on reports from the warm-up, so a shorter run's totals are taken off."""
    start, slots = 20, 80
    keys = {"feedback_delay_slots": delay, "feedback_period_slots": period, "rbs_per_group": group}
    config = cell([3, 5, 6, 8]) | FAST_FADING | PURE_SHANNON | {"output.samples": True}
    config |= {"scheduler": {"type": "max_rate", **keys}}
    head, whole = simulate(config | {"slots": start}), simulate(config | {"slots": slots})

    capacity = np.log2(1 + whole["samples/sinr"][0].astype(float))
    group_capacity = np.add.reduceat(capacity, np.arange(0, 10, group), axis=-1)
    reported = group_capacity[(np.arange(start, slots) - delay) // period * period]
    given = reported.argmax(axis=1)[:, None, np.arange(10) // group] == np.arange(4)[:, None]

    def after_start(name):
        return whole[name][0].astype(float) * slots - head[name][0].astype(float) * start

    assert_allclose(after_start("ue/rb_share") * 10, given.sum(axis=(0, 2)), rtol=0, atol=0.01)
    expected_mbps = RB_HZ / 1e6 * (capacity[start:] * given).sum(axis=(0, 2))
    assert_allclose(after_start("ue/throughput_mbps"), expected_mbps, rtol=1e-4)


def test_effective_sinr_outage_and_histogram_cover_the_rbs_given():
    config = cell([-8, -7, -5]) | FAST_FADING | {"slots": 200, "link.min_sinr_db": -4}
    config |= {"scheduler.type": "max_rate", "scheduler.feedback_delay_slots": 0}
    result = simulate(config | {"output.samples": True, "output.histograms": True})
    sinr = result["samples/sinr"][0].astype(float)
    for ue in range(3):
        given = sinr[:, ue][sinr.argmax(axis=1) == ue]
        effective_db = model.to_db(np.expm1(np.log1p(given).mean()))
        assert result["ue/effective_sinr_db"][0, ue] == pytest.approx(effective_db, abs=0.01)
        assert result["ue/outage"][0, ue] == pytest.approx(np.mean(model.to_db(given) < -4), abs=1e-5)
        counts, _ = np.histogram(model.to_db(given).clip(-20, 50), np.arange(-20, 51))
        assert_array_equal(result["ue/sinr_histogram"][0, ue], counts)


def test_max_rate_shares_a_tie_evenly_beside_a_weaker_ue():
    result = simulate(cell([12, 12, 3]) | {"scheduler.type": "max_rate", "slots": 600})
    assert_allclose(result["ue/rb_share"], [[0.5, 0.5, 0]], rtol=0.02)


def test_max_rate_starves_the_weaker_ue_of_a_static_channel():
    result = simulate(cell([12, 11]) | {"scheduler.type": "max_rate"})
    assert_array_equal(result["ue/rb_share"], [[1, 0]])
    assert result["ue/throughput_mbps"][0, 1] == 0
    assert np.isnan(result["ue/effective_sinr_db"][0, 1])
    assert result["summary/effective_sinr_db_mean"] == pytest.approx(12, abs=0.01)
    assert result["sector/fairness"][0, 0] == pytest.approx(0.5)


def test_proportional_fair_shares_a_static_channel_equally(record_property):
    result = simulate(cell([-5, 0, 10, 20, 40]) | {"scheduler.type": "proportional_fair", "slots": 2000})
    record_property("error", np.abs(result["ue/rb_share"] * 5 - 1).max())
    assert_allclose(result["ue/rb_share"], 0.2, rtol=0.02)


@pytest.mark.slow
def test_proportional_fair_gives_unequal_ues_equal_shares_and_the_best_of_n_rate(record_property):
    """At low SNR the rate is linear in the fading, so each UE wins when its own fading is the best."""
    snr_db = np.array([-40, -34, -28, -22])
    config = cell(snr_db) | FAST_FADING | PURE_SHANNON | {"drops": 10, "slots": 3000, "warmup_slots": 1000}
    config |= {"scheduler.feedback_delay_slots": 0, "scheduler.averaging_slots": 300}
    result = simulate(config | {"scheduler.type": "proportional_fair"})
    shares = result["ue/rb_share"].mean(axis=0)
    record_property("error", np.abs(shares * 4 - 1).max())
    assert_allclose(shares, 0.25, rtol=0.02)
    mean_of_best = 1 + 1 / 2 + 1 / 3 + 1 / 4
    expected = np.log2(1 + mean_of_best * model.from_db(snr_db)) / 4
    assert_allclose(result["ue/spectral_efficiency_bps_hz"].mean(axis=0), expected, rtol=0.03)


@pytest.mark.parametrize("averaging_slots", [5, 100])
def test_proportional_fair_follows_a_float64_model_and_beats_round_robin(averaging_slots, record_property):
    config = cell([0, 5, 10, 15]) | FAST_FADING | {"slots": 4000, "output.samples": True}
    keys = {"type": "proportional_fair", "feedback_delay_slots": 0, "averaging_slots": averaging_slots}
    fair, turns = simulate(config | {"scheduler": keys}), simulate(config)

    sinr = fair["samples/sinr"][0].astype(float)
    rates = np.where(sinr < 0.1, 0, np.log2(1 + np.minimum(sinr, 1000)))
    average, total, rbs = rates.mean(axis=(0, 2)) * 10 / 4, np.zeros(4), np.zeros(4)
    for rate in rates:
        given = (rate / average[:, None]).argmax(axis=0) == np.arange(4)[:, None]
        scheduled = (rate * given).sum(axis=1)
        rbs += given.sum(axis=1)
        average += (scheduled - average) / averaging_slots
        total += scheduled
    error = np.abs(fair["ue/throughput_mbps"][0] / (0.6 * 0.36 * total / 4000) - 1).max()
    record_property("error", error)
    assert error < 0.01
    assert_allclose(fair["ue/rb_share"][0], rbs / rbs.sum(), rtol=0.01)
    assert (fair["ue/throughput_mbps"] > 1.15 * turns["ue/throughput_mbps"]).all()


@pytest.mark.parametrize(
    "change",
    [
        *({"scheduler.type": name} for name in SCHEDULERS),
        {"scheduler.type": "round_robin", "warmup_slots": 0},
        {"scheduler.type": "proportional_fair", "warmup_slots": 37, "link.model": "mcs"},
    ],
    ids=str,
)
def test_schedulers_with_one_seed_see_the_same_channels(change):
    config = SMALL_NETWORK | {"slots": 20, "ue.speed_kmh": 30, "output": {"samples": True, "links": True}}
    before, after = simulate(config), simulate(config | change)
    assert before["sector/ue_count"].min() > 0
    assert not np.array_equal(before["ue/throughput_mbps"], after["ue/throughput_mbps"])
    for name in ("ue/x_m", "ue/y_m", "ue/serving_sector", "link/los", "link/coupling_loss_db"):
        assert_array_equal(after[name], before[name], err_msg=name)
    assert_allclose(after["samples/sinr"], before["samples/sinr"], rtol=1e-5)


@pytest.mark.sanitized
@pytest.mark.parametrize("direction", ["downlink", "uplink"])
@pytest.mark.parametrize("link", ["shannon", "mcs"])
@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_empty_sectors_and_ues_out_of_range_give_finite_results(scheduler, link, direction):
    config = PLAIN | listed(sector(0), sector(500), sector(-900)) | ues_at([0, 50, 1e6])
    config |= {"direction": direction, "link.model": link, "scheduler.type": scheduler, "drops": 2}
    result = simulate(config | {"fading.profile": "tdl_c", "carrier.resource_blocks": 6})
    assert not not_finite(result)
    assert_array_equal(result["ue/throughput_mbps"][:, 2], 0)
    assert_array_equal(result["sector/rb_use"][:, 2], 0)
    assert (result["sector/throughput_mbps"][:, 0] > 0).all()


@pytest.fixture(scope="module")
def network():
    config = SMALL_NETWORK | {"drops": 5, "scheduler.type": "proportional_fair", "link.model": "mcs"}
    return simulate(config | {"output.histograms": True})


def jain(values):
    return values.sum() ** 2 / (values.size * (values**2).sum())


def test_sector_figures_follow_from_the_ues(network):
    throughput = network["ue/throughput_mbps"].astype(float)
    assert_allclose(throughput, network["ue/delivered_bits"] / (100 * SLOT_S) / 1e6, rtol=1e-5)
    assert_allclose(network["ue/spectral_efficiency_bps_hz"], throughput / 4.32, rtol=1e-5)
    for name in ("throughput_mbps", "spectral_efficiency_bps_hz"):
        assert_allclose(network[f"sector/{name}"], by_sector(network, f"ue/{name}"), rtol=1e-5)
    assert_allclose(network["sector/rb_use"], by_sector(network, "ue/rb_share"), rtol=1e-5)
    assert_allclose(network["sector/sinr_histogram"].sum(axis=-1), network["sector/rb_use"] * 1200, rtol=1e-5)
    for drop, index in np.ndindex(5, 7):
        ues = network["ue/serving_sector"][drop] == index
        assert network["sector/fairness"][drop, index] == pytest.approx(jain(throughput[drop, ues]), rel=1e-5)
        bler = np.average(
            np.nan_to_num(network["ue/bler"][drop, ues]), weights=network["ue/blocks"][drop, ues]
        )
        assert network["sector/bler"][drop, index] == pytest.approx(bler, rel=1e-5)
        for name in ("sinr_histogram", "mcs_histogram"):
            expected = network[f"ue/{name}"][drop, ues].sum(axis=0)
            assert_array_equal(network[f"sector/{name}"][drop, index], expected)


def test_the_summary_follows_from_the_ues_and_sectors(network):
    throughput = network["ue/throughput_mbps"].astype(float)
    assert_mean_over_drops(network, "fairness", np.array([jain(drop) for drop in throughput]))
    assert_mean_over_drops(network, "spectral_efficiency_bps_hz", throughput.sum(axis=1) / 7 / 4.32)
    assert_mean_over_drops(network, "rb_use", network["sector/rb_use"].mean(axis=1, dtype=float))
    assert_mean_over_drops(
        network, "bler", np.average(np.nan_to_num(network["ue/bler"]), 1, network["ue/blocks"])
    )
    assert_mean_over_drops(
        network, "outage", np.average(np.nan_to_num(network["ue/outage"]), 1, network["ue/rb_share"])
    )
    edge = np.percentile(throughput, 5) / 4.32
    assert network["summary/edge_spectral_efficiency_bps_hz"] == pytest.approx(edge, rel=1e-5)
    for name in ("sinr_histogram", "mcs_histogram"):
        assert_array_equal(network[f"summary/{name}"], network[f"sector/{name}"].sum(axis=(0, 1)))


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("key", "value"), [("link.model", "mcs"), ("traffic.model", "ftp"), ("direction", "uplink")]
)
def test_equal_share_is_refused_by_name_where_it_has_no_meaning(key, value, tmp_path):
    config = write_config(tmp_path, {"scheduler.type": "equal_share", key: value})
    message = run("check", config, status=2).stderr
    assert "equal_share" in message
    assert value in message


@pytest.mark.parametrize(("delay", "age"), [(0, 1), (1, 1), (3, 3)])
def test_a_report_holds_the_transmit_powers_of_an_earlier_slot(delay, age):
    """The near UE is the better one, unless the pulsed interferer beside it is on."""
    config = PLAIN | listed(sector(power_dbm=30)) | ues_at([100, -150]) | {"slots": 400, "warmup_slots": 0}
    config |= {"scheduler.type": "max_rate", "scheduler.feedback_delay_slots": delay, "output.samples": True}
    config |= {"interferers": [{"x_m": 120, "y_m": 0, "height_m": 1.5, "power_dbm": 0, "duty_cycle": 0.5}]}
    result = simulate(config | PURE_SHANNON | {"carrier.resource_blocks": 1})
    sinr = result["samples/sinr"][0, :, :, 0].astype(float)
    chosen = np.roll(sinr.argmax(axis=1), age)
    assert 0.4 < chosen.mean() < 0.6
    bits = 180 * np.log2(1 + sinr) * (chosen[:, None] == [0, 1])
    assert_allclose(
        result["ue/delivered_bits"][0], bits.sum(axis=0), rtol=0, atol=age * 180 * np.log2(1 + sinr.max())
    )
