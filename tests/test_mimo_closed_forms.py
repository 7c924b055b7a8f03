"""Array gain, diversity, nulls, interference rejection, power and estimation errors, against closed forms."""

import numpy as np
import pytest
from harness import simulate
from mimo_scenes import (
    CELL,
    KNOWN,
    SECTOR_RB_NOISE_MW,
    SITE,
    STORED,
    layer_power,
    panels,
    samples,
    ue_rb_noise_mw,
)
from numpy.testing import assert_allclose, assert_array_equal
from numpy_model import from_db, to_db
from scenes import ues_at
from scipy import stats

DIRECTIONS = ["downlink", "uplink"]
# Each slot and RB is close to a new draw of a Rayleigh channel, which one UE has to itself.
RAYLEIGH = CELL | KNOWN | {"output.channels": False, "output.samples": True, "scheduler.type": "round_robin"}
RAYLEIGH |= {"drops": 12, "slots": 100, "ue.per_sector": 1, "ue.speed_kmh": 300, "propagation.los": "never"}
RAYLEIGH |= {"propagation.shadowing": False}
AT_100_M = {"ue.per_sector": None, "ue.area_m": None} | ues_at(0, 100)
# Four UEs of one port, each far above the noise.
PAIRED = CELL | KNOWN | panels(1, 8, 2) | {"ue.per_sector": 4, "propagation.los": "never", "drops": 3}
PAIRED |= {"sector.power_dbm": 70, "link.max_sinr_db": 100, "scheduler.type": "max_rate"}


def receiving(direction, ports):
    """One port sends, and so many receive."""
    array = panels(1, ports, 1) if direction == "uplink" else panels(1, 1, 1, ports)
    return array | {"direction": direction, "mimo.precoding": "none"}


def sinrs(config):
    return simulate(config)["samples/sinr"].astype(float)


def over_geometry(config):
    result = simulate(config)
    return result["samples/sinr"] / from_db(result["ue/geometry_db"].astype(float))[:, None, :, None]


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 4), (4, 4)])
def test_n_ports_in_phase_give_n_times_the_links_mean_power(rows, columns, record_property):
    error_db = to_db(over_geometry(RAYLEIGH | panels(rows, columns, 1)).mean() / (rows * columns))
    record_property("error", abs(error_db))
    assert abs(error_db) < 0.3


@pytest.mark.parametrize("ports", [1, 2, 4])
def test_mrc_of_independent_ports_is_gamma_distributed(ports, record_property):
    config = (
        RAYLEIGH | receiving("downlink", ports) | {"mimo.receiver": "mrc", "ue.panel.spacing_wavelengths": 4}
    )
    shares = [0.05, 0.5, 0.9]
    error_db = to_db(np.quantile(over_geometry(config), shares) / stats.gamma.ppf(shares, ports))
    record_property("error", abs(error_db).max())
    assert abs(error_db).max() < 0.6


def leakage(config):
    """What a UE hears of the other layers over its own, in each drop's last slot: [rb, layer of any drop]."""
    result, ratios = simulate(config), []
    for drop in range(config["drops"]):
        channel, precoder, layer_ue, _ = (each[-1, ...] for each in samples(result, drop))
        assert (layer_ue[0, :, :4] >= 0).all()
        links = channel[layer_ue[0, :, :4], 0, np.arange(6)[:, None], 0]
        heard = abs(links @ precoder[0, ..., :4]) ** 2
        ratios.append((heard * (1 - np.eye(4))).sum(axis=-1) / np.einsum("rkk->rk", heard))
    return np.concatenate(ratios, axis=1)


def aged_db(speed_kmh, delay_slots):
    """The last slot's precoders come from slot 0, whose channel is the same at any speed."""
    config = {
        "ue.speed_kmh": speed_kmh,
        "scheduler.feedback_delay_slots": delay_slots,
        "slots": delay_slots + 1,
    }
    return to_db(leakage(PAIRED | config)).mean()


def test_zero_forcing_nulls_decay_with_the_square_of_the_distance_moved(record_property):
    """For a short move d, 1 - |correlation|^2 grows as d^2, whatever the angles of arrival."""
    fresh_db, near_db = aged_db(6, 0), aged_db(6, 2)
    record_property("fresh_db", fresh_db)
    record_property("near_db", near_db)
    assert fresh_db < -50
    assert near_db > fresh_db + 15
    assert aged_db(3, 4) == pytest.approx(near_db, abs=0.5)
    assert aged_db(12, 2) == pytest.approx(near_db + 6.02, abs=0.5)
    assert aged_db(6, 4) == pytest.approx(near_db + 6.02, abs=0.5)


def test_a_precoder_covers_a_subband_and_nulls_only_its_middle():
    config = PAIRED | {"mimo.rbs_per_subband": 3, "slots": 1}
    leakage_db = to_db(leakage(config)).mean(axis=1)
    assert leakage_db[[1, 4]].max() < -50
    assert leakage_db[[0, 2, 3, 5]].min() > -35
    channel, precoder, _, _ = samples(simulate(SITE | STORED | {"mimo.rbs_per_subband": 3}))
    assert_array_equal(precoder[:, :, [0, 1, 3, 4]], precoder[:, :, [1, 2, 4, 5]])
    varies = (channel[:, :, :, 0] != channel[:, :, :, 1]).any(axis=(0, 3, 4))
    assert_array_equal(varies.sum(axis=1), 1)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_irc_spends_one_port_on_a_strong_interferer(direction, record_property):
    config = RAYLEIGH | AT_100_M | receiving(direction, 4) | {"slots": 40}
    config |= {"ue.panel.spacing_wavelengths": 4, "sector.panel.column_spacing_wavelengths": 4}
    config |= {"sector.power_dbm": 10}

    def jammed(power_dbm, receiver):
        interferer = {"x_m": 60, "y_m": 100, "height_m": 1.5 if direction == "uplink" else 25}
        interferer |= {"antenna": "isotropic", "power_dbm": power_dbm}
        return sinrs(config | {"interferers": [interferer], "mimo.receiver": receiver})

    alone, strong, stronger = sinrs(config), jammed(30, "irc"), jammed(40, "irc")
    record_property("error", abs((stronger / alone).mean() - 3 / 4))
    assert (stronger / alone).mean() == pytest.approx(3 / 4, abs=0.03)
    assert np.median(to_db(strong / stronger)) == pytest.approx(0, abs=0.05)
    assert np.median(to_db(jammed(30, "mrc") / jammed(40, "mrc"))) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize("precoding", ["reciprocity", "type1", "type2", "beams", "none"])
def test_a_sectors_layers_and_rbs_share_its_power(precoding):
    config = (
        SITE | STORED | {"mimo.precoding": precoding, "sector.power_dbm": 41, "carrier.resource_blocks": 7}
    )
    _, precoder, layer_ue, _ = samples(simulate(config))
    layers = (layer_ue >= 0).sum(axis=-1, keepdims=True)
    assert layers.max() > 1
    assert_allclose(
        layer_power(precoder) * ue_rb_noise_mw(), (layer_ue >= 0) * from_db(41) / 7 / layers, rtol=1e-4
    )


@pytest.mark.parametrize("precoding", ["reciprocity", "type1", "none"])
def test_a_ues_layers_and_rbs_share_the_power_of_the_power_control(precoding):
    config = SITE | STORED | {"direction": "uplink", "mimo.precoding": precoding, "mimo.rbs_per_subband": 2}
    result = simulate(config | {"uplink": {"p0_dbm": -85, "alpha": 0.9}, "ue.max_power_dbm": 20})
    _, precoder, layer_ue, _ = samples(result)
    own = layer_ue[..., None] == np.arange(12)
    rbs = own.any(axis=3).sum(axis=(1, 2))
    asked_mw = from_db(-85 + 0.9 * result["ue/coupling_loss_db"][0].astype(float)) * 2 * rbs
    assert (asked_mw > 100).any()
    assert ((asked_mw > 0) & (asked_mw < 100)).any()
    assert own.sum(axis=3).max() == 2
    assert_allclose(
        np.einsum("tsrl,tsrlu->tu", layer_power(precoder), own), np.minimum(asked_mw, 100), rtol=1e-4
    )


@pytest.mark.parametrize(
    ("direction", "ports", "count"),
    [("downlink", 4, 16), ("downlink", 2, 2), ("uplink", 8, 12), ("uplink", 4, 4)],
)
def test_a_sampled_covariance_loses_what_reed_mallett_and_brennan_found(
    direction, ports, count, record_property
):
    config = RAYLEIGH | receiving(direction, ports) | {"drops": 4}
    sampled = {
        "mimo.estimation": "realistic",
        "mimo.estimation_gain_db": 100,
        "mimo.covariance_samples": count,
    }
    ratio = (sinrs(config | sampled) / sinrs(config)).ravel()
    loss = stats.beta(count - ports + 2, ports - 1)
    assert loss.mean() == pytest.approx((count - ports + 2) / (count + 1))
    record_property("error", abs(to_db(ratio.mean() / loss.mean())))
    assert ratio.mean() == pytest.approx(loss.mean(), abs=4 * loss.std() / np.sqrt(ratio.size))
    assert ratio.std() == pytest.approx(loss.std(), rel=0.07)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_noisy_channel_estimate_costs_its_error_outside_the_channel(direction):
    """Well above the noise, a matched filter's SINR falls by (ports - 1) / gain."""
    config = RAYLEIGH | AT_100_M | receiving(direction, 4) | {"drops": 4, "mimo.receiver": "mrc"}
    config |= {"sector.power_dbm": 20, "uplink": {"p0_dbm": -95, "alpha": 1}}
    ideal = sinrs(config)
    assert np.median(ideal) > 100
    noisy = sinrs(config | {"mimo.estimation": "realistic", "mimo.estimation_gain_db": 6})
    assert (ideal - noisy).mean() == pytest.approx(3 / from_db(6), rel=0.06)


def test_noisy_sounding_sends_power_outside_the_channel():
    """The error on each port is the link's mean power over the sounding's SNR and gain (TR 36.897)."""
    config = RAYLEIGH | AT_100_M | STORED | panels(1, 8, 1) | {"drops": 1, "mimo.estimation": "realistic"}
    result = simulate(config | {"uplink": {"p0_dbm": -110, "alpha": 1}, "mimo.sounding_gain_db": 12})
    channel, precoder, _, _ = samples(result)
    channel, precoder = channel[:, 0, 0, :, 0].astype(complex), precoder[:, 0, :, :, 0]
    missed = (abs(channel) ** 2).sum(-1) - abs((channel * precoder).sum(-1)) ** 2 / (abs(precoder) ** 2).sum(
        -1
    )
    error = (
        from_db(-float(result["ue/coupling_loss_db"][0, 0]) - 12) * SECTOR_RB_NOISE_MW / (2 * from_db(-110))
    )
    assert missed.mean() == pytest.approx(7 * error, rel=0.08)


def test_links_that_are_not_faded_count_at_their_mean_power():
    config = SITE | panels(1, 1, 1) | {"mimo.estimation": "ideal", "scheduler.type": "round_robin"}
    result = simulate(config | {"mimo.links_per_ue": 1, "output.samples": True})
    full = simulate(config | STORED)
    serving = full["ue/serving_sector"][0]
    assert np.unique(serving).size == 3
    power = abs(full["samples/channel"][0, :, np.arange(12), serving, :, 0, 0].swapaxes(0, 1)) ** 2
    expected = power * from_db(full["ue/coupling_loss_db"] + full["ue/geometry_db"])[0, :, None]
    sinr = result["samples/sinr"][0]
    assert (sinr > 0).sum() == 6 * 3 * 6
    assert_allclose(sinr[sinr > 0], expected[sinr > 0], rtol=1e-3)
