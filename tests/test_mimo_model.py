"""The multi-antenna loop against NumPy, which works from the stored channels and precoders."""

from functools import partial

import mimo_model as mimo
import numpy as np
import pytest
from harness import simulate
from mimo_scenes import KNOWN, SECTOR_RB_NOISE_MW, SITE, STORED, panels, samples, ue_rb_noise_mw
from numpy_model import from_db, to_db
from scenes import listed, sector

# Two sectors back to back and one that faces them, with UEs from beside a mast to the edge of coverage.
SPREAD = SITE | listed(sector(0, 0, 90), sector(0, 0, 270), sector(3000, 0, 270))
SPREAD |= {
    "layout.rings": None,
    "layout.site_distance_m": None,
    "ue.per_sector": None,
    "link.min_sinr_db": -30,
}
SPREAD |= {"ue.positions": [{"x_m": x_m, "y_m": 20} for x_m in (-900, -60, 50, 300, 1400, 1700, 2700, 2950)]}
SPREAD |= {"link.max_sinr_db": 60, "uplink.p0_dbm": -50, "uplink.alpha": 0.5, "scheduler.averaging_slots": 2}


def layer_sinrs_db(config):
    """Of the layers that were sent: NumPy's, and the stored ones."""
    channel, precoder, layer_ue, stored = samples(simulate(config | STORED | {"mimo.estimation": "ideal"}))
    receiver = config["mimo.receiver"]
    expected = [
        mimo.uplink_sinr(*slot, SECTOR_RB_NOISE_MW, receiver)
        if config["direction"] == "uplink"
        else mimo.downlink_sinr(*slot, receiver)
        for slot in zip(channel, precoder, layer_ue, strict=True)
    ]
    assert not stored[layer_ue < 0].any()
    return to_db(np.array(expected)[layer_ue >= 0]), to_db(stored[layer_ue >= 0])


@pytest.mark.parametrize("receiver", ["irc", "mrc"])
@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_numpy_reproduces_each_layers_sinr(direction, receiver, record_property):
    scenes = [
        *(SPREAD | {"mimo.precoding": name} for name in ("reciprocity", "type1", "type2", "beams", "none")),
        SPREAD | {"scheduler.type": "round_robin", "mimo.max_layers_per_ue": 1, "ue.speed_kmh": 100},
        SITE | panels(2, 8, 2, 2, 2) | {"slots": 2, "mimo.max_layers_per_ue": 4, "mimo.max_layers": 16},
        SITE
        | panels(1, 3, 1, 3, 1)
        | {"reuse.scheme": "soft", "traffic.model": "partial", "traffic.load": 0.7},
    ]
    link = {"direction": direction, "mimo.receiver": receiver}
    expected_db, stored_db = np.concatenate([layer_sinrs_db(scene | link) for scene in scenes], axis=1)
    assert np.histogram(expected_db, range(-10, 41, 5))[0].all()
    error_db = abs(stored_db - expected_db)[(expected_db > -10) & (expected_db < 40)].max()
    record_property("error", error_db)
    assert error_db < 0.05


@pytest.mark.parametrize(
    ("max_ues", "max_rank", "delay", "period"), [(1, 2, 2, 4), (12, 2, 2, 4), (12, 1, 5, 1), (2, 2, 1, 3)]
)
def test_a_numpy_scheduler_gives_the_same_throughput(max_ues, max_rank, delay, period, record_property):
    rbs, power_dbm, max_layers = 3, 30, 6
    config = SITE | KNOWN | {"slots": 40, "carrier.resource_blocks": rbs, "sector.power_dbm": power_dbm}
    config |= {"ue.speed_kmh": 10, "link.max_sinr_db": 50, "output.links": True}
    config |= {"mimo.max_ues": max_ues, "mimo.max_layers_per_ue": max_rank, "mimo.max_layers": max_layers}
    config["scheduler"] = {
        "feedback_delay_slots": delay,
        "feedback_period_slots": period,
        "averaging_slots": 10,
    }
    result = simulate(config)
    channel, _, layer_ue, _ = samples(result)
    serving = result["ue/serving_sector"][0]
    power = from_db(power_dbm) / rbs / ue_rb_noise_mw()
    inr = power * from_db(-result["link/coupling_loss_db"][0].astype(float))
    schedule = partial(
        mimo.schedule,
        channel.astype(complex) * np.sqrt(power),
        serving,
        (inr * (serving[:, None] != np.arange(3))).sum(axis=1),
        mimo.Shannon(max_sinr=1e5),
        max_rank=max_rank,
        max_layers=max_layers,
        max_ues=max_ues,
        delay=delay,
        period=period,
        averaging_slots=10,
    )
    rate, _, _ = schedule(loading=mimo.exact_loading)
    _, granted, margins = schedule(loading=mimo.documented_loading)
    stored = result["ue/spectral_efficiency_bps_hz"][0]
    same = (np.sort(granted) == np.sort(layer_ue)).all(axis=-1)
    record_property("error", abs(stored.sum() / rate.sum() - 1))
    record_property("worst_ue_error", abs(stored / rate - 1).max())
    record_property("same_grants", same.mean())
    assert stored.sum() == pytest.approx(rate.sum(), rel=0.03)
    # The two may part only at a tie, as near as the rounding of a precoder lets them tell.
    first = np.argmin(same.all(axis=(1, 2)))
    assert (margins[first][~same[first]] < 1e-4).all()
