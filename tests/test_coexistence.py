"""External interferers and a second network, against link budgets worked out here in free space."""

import itertools

import numpy as np
import pytest
from free_space import CELL, DROPPED_CELL, RB_HZ, RBS, SECTOR, UE, db, linear, loss_db, ue_power_dbm
from harness import read_datasets, run, simulate, write_config
from scipy import stats

SOURCE = (300, 400, 10)
INTERFERER = {"x_m": 300, "y_m": 400, "height_m": 10, "power_dbm": 30}
NETWORK = {"drops": 4, "slots": 2, "layout.rings": 1, "ue.per_sector": 3, "carrier.resource_blocks": 6}
DIRECTIONS = ["downlink", "uplink"]


def budget(direction):
    """Signal and noise over the band in dBm, and where the receiver is."""
    coupling_db, uplink = loss_db(SECTOR, UE), direction == "uplink"
    power_dbm = ue_power_dbm(coupling_db) if uplink else 46
    return power_dbm - coupling_db, -174 + db(RBS * RB_HZ) + (5 if uplink else 9), SECTOR if uplink else UE


def acs_33(direction):
    return {"direction": direction, "uplink.acs_db" if direction == "uplink" else "ue.acs_db": 33}


def inr_db(data):
    return data["ue/inr_db" if "ue/inr_db" in data else "sector/inr_db"].item()


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize(("channel", "acir_db"), [("same", 0), ("adjacent", 32.734)])
def test_one_interferer_by_hand(direction, channel, acir_db):
    data = simulate(CELL | acs_33(direction) | {"interferers": [INTERFERER | {"channel": channel}]})
    signal_dbm, noise_dbm, receiver = budget(direction)
    interference_dbm = 30 - loss_db(SOURCE, receiver) - acir_db
    expected_db = signal_dbm - db(linear(interference_dbm) + linear(noise_dbm))
    assert data["ue/effective_sinr_db"].item() == pytest.approx(expected_db, abs=0.01)
    assert data["ue/baseline_effective_sinr_db"].item() == pytest.approx(signal_dbm - noise_dbm, abs=0.01)
    assert inr_db(data) == pytest.approx(interference_dbm - noise_dbm, abs=0.01)
    if direction == "downlink":
        assert data["ue/geometry_db"].item() == pytest.approx(expected_db, abs=0.01)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_an_interferers_antenna_counts_towards_the_receiver(direction):
    _, noise_dbm, receiver = budget(direction)
    east, north, up = np.subtract(receiver, SOURCE)
    off_deg, elevation_deg = (
        np.degrees(np.arctan2(east, north)) % 360 - 160,
        np.degrees(np.arctan2(up, np.hypot(east, north))),
    )
    gain_db = 8 - 12 * (off_deg / 65) ** 2 - 12 * (elevation_deg / 65) ** 2
    aimed = INTERFERER | {"antenna": "3gpp", "elements": 1, "azimuth_deg": 160}
    data = simulate(CELL | {"direction": direction, "interferers": [aimed]})
    assert inr_db(data) == pytest.approx(30 + gain_db - loss_db(SOURCE, receiver) - noise_dbm, abs=0.01)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_duty_cycle_and_part_of_the_band(direction):
    pulsed = INTERFERER | {"duty_cycle": 0.3, "band_start": 0.25, "band_end": 0.5}
    data = simulate(
        CELL | {"direction": direction, "interferers": [pulsed], "slots": 2000, "output.samples": True}
    )
    signal_dbm, noise_dbm, receiver = budget(direction)
    sinr_db = db(data["samples/sinr"][0, :, 0])
    hit = sinr_db[:, 5] < signal_dbm - noise_dbm - 1
    assert hit.mean() == pytest.approx(0.3, abs=0.035)
    expected_db = np.full_like(sinr_db, signal_dbm - noise_dbm)
    expected_db[hit, 5:10] = signal_dbm - db(4 * linear(30 - loss_db(SOURCE, receiver)) + linear(noise_dbm))
    np.testing.assert_allclose(sinr_db, expected_db, atol=0.01)


def test_a_co_sited_network_by_hand():
    second = {"layout": "co_sited", "power_dbm": 43, "ues_per_sector": 2}
    data = simulate(CELL | {"second_network": second})
    signal_dbm, noise_dbm, _ = budget("downlink")
    expected_db = signal_dbm - db(linear(signal_dbm - 3 - 32.734) + linear(noise_dbm))
    assert data["ue/effective_sinr_db"].item() == pytest.approx(expected_db, abs=0.01)
    assert data["sector/x_m"].shape == (1,)


def test_a_second_networks_uplink_by_hand():
    """Its one UE is confined to a centimetre at (300, 0) from its own sector."""
    config = DROPPED_CELL | {"direction": "uplink"}
    second = {"layout": "shifted", "shift_m": [-320, 10], "ues_per_sector": 1, "acir_db": 12, "p0_dbm": -87}
    data = simulate(config | {"second_network": second})
    signal_dbm, noise_dbm, _ = budget("uplink")
    interference_dbm = ue_power_dbm(loss_db(SECTOR, UE)) + 3 - loss_db((-20, 10, 1.5), SECTOR) - 12
    expected_db = signal_dbm - db(linear(interference_dbm) + linear(noise_dbm))
    assert data["ue/effective_sinr_db"].item() == pytest.approx(expected_db, abs=0.01)
    assert inr_db(data) == pytest.approx(interference_dbm - noise_dbm, abs=0.01)


def test_half_the_load_halves_the_interference():
    def mean_interference(load):
        second = {"layout": "co_sited", "acir_db": 20, "load": load}
        data = simulate(CELL | {"second_network": second, "output.samples": True})
        signal_dbm, noise_dbm, _ = budget("downlink")
        return np.mean(linear(signal_dbm - noise_dbm) / data["samples/sinr"] - 1)

    assert mean_interference(0.5) / mean_interference(1) == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_loss_falls_as_acir_grows_and_200_db_is_the_single_network(direction):
    config = NETWORK | {"direction": direction} | ({"warmup_slots": 0} if direction == "uplink" else {})
    runs = [
        simulate(config | {"second_network": {"layout": "shifted", "acir_db": acir}})
        for acir in (0, 10, 20, 30, 40, 200)
    ]
    losses = [data["summary/mean_throughput_loss_percent"].item() for data in runs]
    assert all(a > b for a, b in itertools.pairwise(losses))
    assert losses[-1] == pytest.approx(0, abs=1e-6)
    alone = simulate(config)
    for name in (name for name in alone if name.startswith(("ue/", "sector/"))):
        np.testing.assert_allclose(runs[-1][name], alone[name], rtol=1e-6, err_msg=name)
    assert np.array_equal(runs[0]["ue/baseline_throughput_mbps"], alone["ue/throughput_mbps"])


def test_loss_figures_against_numpy():
    data = simulate(
        NETWORK
        | {
            "second_network": {"layout": "shifted", "acir_db": 35},
            "ue.indoor_fraction": 0,
            "ue.per_sector": 5,
        }
    )
    mbps, baseline = (
        data["ue/throughput_mbps"].astype(float),
        data["ue/baseline_throughput_mbps"].astype(float),
    )
    for name, statistic in (
        ("mean", np.mean),
        ("edge", lambda values, **axis: np.percentile(values, 5, **axis)),
    ):
        of_drops = 100 * (1 - statistic(mbps, axis=1) / statistic(baseline, axis=1))
        path = f"summary/{name}_throughput_loss_percent"
        assert data[path] == pytest.approx(100 * (1 - statistic(mbps) / statistic(baseline)))
        assert data[f"{path}_ci95"] == pytest.approx(stats.t.ppf(0.975, 3) * stats.sem(of_drops), rel=1e-3)


def test_a_map_shows_the_interferer_but_is_never_served_by_it(tmp_path):
    config = CELL | {
        "interferers": [INTERFERER | {"power_dbm": 60}],
        "map": {"area_m": [250, -50, 350, 50], "pixel_m": 100},
    }
    run("map", write_config(tmp_path, config), "-o", tmp_path / "map.h5")
    pixel = read_datasets(tmp_path / "map.h5")
    assert (pixel["map/best_server"].item(), pixel["map/servers"].item()) == (0, 1)
    assert pixel["map/sinr_db"].item() == pytest.approx(
        46 - loss_db(SECTOR, UE) - 60 + loss_db(SOURCE, UE), abs=0.01
    )


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"interferers": [INTERFERER | {"aclr_db": 40}]}, "channel"),
        ({"interferers": [INTERFERER | {"band_start": 0.6, "band_end": 0.4}]}, "band_end"),
        ({"second_network": {"layout": "shifted"}}, "shift_m"),
        ({"second_network": {"acir_db": 30}}, "second_network.layout"),
        ({"second_network": {"layout": "co_sited", "acir_db": 30, "aclr_db": 40}}, "acir_db"),
    ],
)
def test_clashes_are_refused_by_name(tmp_path, settings, words):
    assert words in run("check", write_config(tmp_path, CELL | settings), status=2).stderr


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_wrap_around_leaves_an_interferer_where_it_is(direction):
    far = {"layout.rings": 1, "direction": direction, "interferers": [INTERFERER | {"x_m": 5000}]}
    config = {key: value for key, value in (CELL | far).items() if key != "layout"}
    name = "ue/inr_db" if direction == "downlink" else "sector/inr_db"
    _, noise_dbm, receiver = budget(direction)
    expected_db = 30 - loss_db((5000, 400, 10), receiver) - noise_dbm
    assert simulate(config)[name][0, 0] == pytest.approx(expected_db, abs=0.01)


@pytest.mark.sanitized
def test_the_keys_of_dropped_ues_hold_for_the_second_network_beside_listed_ones(tmp_path):
    config = CELL | {
        "direction": "uplink",
        "second_network": {"layout": "co_sited"},
        "ue.min_distance_m": 200,
    }
    resolved = run("check", write_config(tmp_path, config))
    assert "warning" not in resolved.stderr
    assert inr_db(simulate(resolved.stdout)) == inr_db(simulate(config))
    assert (
        "free for UEs"
        in run("check", write_config(tmp_path, config | {"ue.min_distance_m": 5000}), status=2).stderr
    )


@pytest.mark.sanitized
@pytest.mark.parametrize(("direction", "share"), [("downlink", " 100.0%"), ("uplink", " 0.0%")])
def test_explain_gives_an_interferer_its_share(tmp_path, direction, share):
    config = CELL | {"direction": direction, "interferers": [INTERFERER | {"duty_cycle": 0.5}]}
    assert share in run("explain", write_config(tmp_path, config), "--ue", 0).stdout


@pytest.mark.sanitized
def test_an_interferer_on_the_last_mast_does_not_wrap_around():
    """Six sites surround the first at 500 m, and the last is to its south-east."""
    mast = (250, float(np.float32(-250 * np.sqrt(3))), 25)
    config = {key: value for key, value in CELL.items() if key != "layout"} | {"layout.rings": 1}
    config |= {"ue.positions": [{"x_m": -300, "y_m": 500}]}
    on_it, beside_it = (
        simulate(config | {"interferers": [{"x_m": mast[0] + east_m, "y_m": mast[1], "height_m": mast[2]}]})
        for east_m in (0, 0.01)
    )
    assert (on_it["sector/x_m"][-1], on_it["sector/y_m"][-1], on_it["sector/height_m"][-1]) == mast
    assert on_it["ue/inr_db"] == pytest.approx(beside_it["ue/inr_db"], abs=0.001)


@pytest.mark.sanitized
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_most_interferers_fit_in_memory_and_add_up(direction):
    """10,000 at one spot, each 40 dB weaker, are as one."""
    config = CELL | {"direction": direction, "slots": 1, "warmup_slots": 0, "output.links": True}
    config |= {"scheduler.type": "round_robin"}
    one = simulate(config | {"interferers": [INTERFERER]})
    many = simulate(
        config | {"interferers": [INTERFERER | {"power_dbm": -10}] * 10_000}, "--memory-limit", "100M"
    )
    for name in ("ue/effective_sinr_db", "ue/inr_db" if direction == "downlink" else "sector/inr_db"):
        assert many[name] == pytest.approx(one[name], abs=0.01)
