"""What the closed loop's tests share: pieces of a config dict, and a check of summary figures."""

import numpy as np
import numpy_model as model
import pytest
from scenes import listed, sector, ues_at
from scipy import stats

SCHEDULERS = ["round_robin", "proportional_fair", "max_rate"]
SLOT_S = 0.5e-3
RB_HZ = 360e3
RB_NOISE_DBM = -109.437  # -174 dBm/Hz over 360 kHz, and a noise figure of 9 dB
PURE_SHANNON = {"link.efficiency": 1, "link.min_sinr_db": -100, "link.max_sinr_db": 100}
FAST_FADING = {"fading.profile": "tdl_c", "fading.delay_spread_ns": 1000, "ue.speed_kmh": 60}
SMALL_NETWORK = {"layout.rings": 1, "layout.sectors_per_site": 1, "carrier.resource_blocks": 12, "drops": 2}
# Level antennas of 0 dBi, a loss of 40 + 40 log10(d) dB, and nothing random.
PLAIN = {
    "drops": 1,
    "sector.antenna": "isotropic",
    "sector.height_m": 1.5,
    "propagation.model": "log_distance",
    "propagation.exponent": 4,
    "propagation.reference_loss_db": 40,
    "propagation.shadowing": False,
    "fading.profile": "none",
}


def cell(snr_db, rbs=10):
    """A lone sector under round robin, with one UE at each of the given mean SNRs."""
    loss_db = 30 - model.to_db(rbs) - RB_NOISE_DBM - np.asarray(snr_db, float)
    config = PLAIN | listed(sector(power_dbm=30)) | ues_at(10 ** ((loss_db - 40) / 40))
    return config | {"carrier.resource_blocks": rbs, "scheduler.type": "round_robin"}


def assert_mean_over_drops(result, name, by_drop):
    half_width = stats.t.ppf(0.975, by_drop.size - 1) * stats.sem(by_drop)
    assert result[f"summary/{name}"] == pytest.approx(by_drop.mean(), rel=1e-4), name
    assert result[f"summary/{name}_ci95"] == pytest.approx(half_width, rel=2e-3, abs=1e-7), name
