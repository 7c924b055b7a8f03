"""Power and noise for each RB, and the step from SINR samples to effective SINR and throughput."""

import numpy as np
import numpy_model as model
import pytest
from harness import simulate
from numpy.testing import assert_allclose
from scenes import listed, sector, ues_at

# Free space loses 103.329 dB over 1 km at 3.5 GHz. An RB of 360 kHz holds -109.437 dBm of noise.
WHOLE_POWER_ON_ONE_RB_DB = 20 - 103.329 + 109.437


def unfaded_link(rbs, ues=1):
    config = listed(sector(antenna="isotropic", height_m=10, power_dbm=20)) | ues_at([1000] * ues, 0, 10)
    config |= {"drops": 1, "slots": 2, "propagation.model": "free_space", "fading.profile": "none"}
    return config | {"carrier.bandwidth_mhz": 100, "carrier.resource_blocks": rbs, "output.samples": True}


@pytest.mark.parametrize("rbs", [1, 25, 50, 273, 275])
def test_the_rbs_share_the_total_power(rbs):
    sinr = simulate(unfaded_link(rbs))["samples/sinr"].astype(float)
    assert sinr.shape == (1, 2, 1, rbs)
    assert_allclose(model.to_db(sinr), WHOLE_POWER_ON_ONE_RB_DB - model.to_db(rbs), rtol=0, atol=0.002)


@pytest.mark.parametrize("ues", [1, 7, 200])
def test_the_ue_count_divides_the_rate_and_leaves_the_sinr_alone(ues):
    result = simulate(unfaded_link(50, ues))
    snr_db = WHOLE_POWER_ON_ONE_RB_DB - model.to_db(50)
    assert_allclose(model.to_db(result["samples/sinr"]), snr_db, rtol=0, atol=0.002)
    assert_allclose(result["ue/geometry_db"], snr_db, rtol=0, atol=0.002)
    assert_allclose(result["ue/effective_sinr_db"], snr_db, rtol=0, atol=0.002)
    assert_allclose(
        result["ue/throughput_mbps"], 0.6 * 18 * np.log2(1 + model.from_db(snr_db)) / ues, rtol=1e-3
    )


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"link.efficiency": 0.75, "link.min_sinr_db": 2, "link.max_sinr_db": 14},
        {"carrier.bandwidth_mhz": 100, "carrier.resource_blocks": 273},
        {"carrier.subcarrier_khz": 15, "carrier.resource_blocks": 106, "sector.power_dbm": 10},
    ],
    ids=["defaults", "narrow_limits", "273_rbs", "weak"],
)
def test_throughput_and_effective_sinr_follow_from_the_samples(config):
    result = simulate({"layout.rings": 1, "drops": 2, "slots": 11, "output.samples": True} | config)
    sinr = result["samples/sinr"].astype(float)
    effective_db = model.to_db(np.expm1(np.log1p(sinr).mean(axis=(1, 3))))
    assert_allclose(result["ue/effective_sinr_db"], effective_db, rtol=0, atol=0.01)

    lowest, highest = model.from_db([config.get("link.min_sinr_db", -10), config.get("link.max_sinr_db", 30)])
    bits = np.where(sinr < lowest, 0, np.log2(1 + np.minimum(sinr, highest))).mean(axis=(1, 3))
    serving = result["ue/serving_sector"]
    sharers = (serving[:, :, None] == serving[:, None, :]).sum(axis=-1)
    expected_mbps = config.get("link.efficiency", 0.6) * model.bandwidth_hz(config) * bits / sharers / 1e6
    assert_allclose(result["ue/throughput_mbps"], expected_mbps, rtol=1e-4, atol=1e-6)
