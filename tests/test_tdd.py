"""TDD against runs of one direction, and cross-link interference against budgets worked out by hand."""

import numpy as np
import pytest
from free_space import (
    CELL,
    DROPPED_CELL,
    SECTOR,
    UE,
    db,
    element_dbi,
    linear,
    loss_db,
    panel_angles_deg,
    thermal_dbm,
    towards,
    ue_power_dbm,
)
from harness import run, simulate, write_config
from scenes import listed, sector

FLOOR_DB = -200
LOOP = {"slots": 10, "warmup_slots": 10, "scheduler.type": "round_robin"}
TDD = LOOP | {"direction": "tdd"}
NETWORK = {"drops": 2, "layout.rings": 0, "ue.per_sector": 3, "carrier.resource_blocks": 8}
CLUSTERS = {
    "fading.profile": "clusters",
    "sector.panel": {"columns": 2},
    "scheduler.type": "proportional_fair",
}
CHANNELS = {"one_antenna": {"link.model": "mcs"}, "clusters": CLUSTERS}
SECOND = {"layout": "shifted", "shift_m": [100, 400], "ues_per_sector": 1}
OTHER_SECTOR, OTHER_UE = (100, 400, 25), (400, 400, 1.5)
CROSS_LINKS = ("ue/cross_link_inr_db", "uplink/sector/cross_link_inr_db")
UE_DBM = ue_power_dbm(loss_db(SECTOR, UE))


def acir_db(aclr_db, acs_db):
    return -db(linear(-aclr_db) + linear(-acs_db))


def cross_link_db(data):
    return [data[name].item() for name in CROSS_LINKS]


def full_overlap_db(between_ues_db, between_sectors_db):
    """I/N at the UE and at the sector, for those two ACIRs."""
    at_ue = UE_DBM - loss_db(UE, OTHER_UE) - between_ues_db - thermal_dbm(9)
    return np.array([at_ue, 46 - loss_db(SECTOR, OTHER_SECTOR) - between_sectors_db - thermal_dbm(5)])


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    ("pattern", "direction", "group"), [("D", "downlink", ""), ("UU", "uplink", "uplink/")]
)
def test_a_pattern_of_one_direction_gives_that_directions_results(channel, pattern, direction, group):
    config = NETWORK | LOOP | CHANNELS[channel] | {"second_network.layout": "shifted"}
    alone = simulate(config | {"direction": direction})
    both = simulate(config | {"direction": "tdd", "tdd.pattern": pattern})
    for name in ("throughput_mbps", "effective_sinr_db", "rb_share", "baseline_throughput_mbps"):
        np.testing.assert_array_equal(both[f"{group}ue/{name}"], alone[f"ue/{name}"], name)
    assert alone["ue/throughput_mbps"].any()
    assert not both.get(f"{'' if group else 'uplink/'}ue/throughput_mbps", np.zeros(1)).any()


@pytest.mark.parametrize(
    ("pattern", "special", "shares"),
    [("DDDSU", None, (52 / 70, 16 / 70)), ("DSUUU", [3, 8, 3], (17 / 70, 45 / 70)), ("DU", None, (0.5, 0.5))],
)
def test_throughput_follows_the_symbols(pattern, special, shares):
    data = simulate(CELL | TDD | {"tdd": {"pattern": pattern, "special_symbols": special}})
    snr_db = np.array([46 - thermal_dbm(9), UE_DBM - thermal_dbm(5)]) - loss_db(SECTOR, UE)
    whole_mbps = 7.2 * np.array([0.6, 0.4]) * np.log2(1 + linear(np.minimum(snr_db, [30, 22])))
    found_mbps = [data[f"{group}ue/throughput_mbps"].item() for group in ("", "uplink/")]
    np.testing.assert_allclose(found_mbps, whole_mbps * shares, rtol=2e-3)


@pytest.mark.parametrize("channel", CHANNELS)
def test_equal_patterns_have_no_cross_link(channel):
    def simulated(**keys):
        second = {"layout": "shifted", "ues_per_sector": 3} | keys
        return simulate(NETWORK | TDD | CHANNELS[channel] | {"second_network": second})

    equal, whole_period = simulated(), simulated(tdd_pattern="DDDSUDDDSU", tdd_offset_slots=5, ue_aclr_db=30)
    late = simulated(tdd_offset_slots=2)
    for name in CROSS_LINKS:
        assert (equal[name] == FLOOR_DB).all() and (whole_period[name] == FLOOR_DB).all()
        assert (late[name] > FLOOR_DB).all()
    for name in ("ue/throughput_mbps", "uplink/ue/throughput_mbps"):
        np.testing.assert_array_equal(equal[name], whole_period[name])


@pytest.mark.parametrize(
    ("keys", "acirs_db"),
    [
        ({"tdd_pattern": "UD"}, (acir_db(30, 33), acir_db(45, 45))),
        ({"tdd_offset_slots": 1, "acir_db": 10}, (10, 10)),
        ({"tdd_pattern": "UD", "aclr_db": 50, "ue_aclr_db": 20}, (acir_db(20, 33), acir_db(50, 45))),
    ],
)
def test_opposite_patterns_in_free_space_by_hand(keys, acirs_db, record_property):
    data = simulate(DROPPED_CELL | TDD | {"tdd.pattern": "DU", "second_network": SECOND | keys})
    inr_db = full_overlap_db(*acirs_db)
    record_property("error_db", np.abs(cross_link_db(data) - inr_db).max())
    np.testing.assert_allclose(cross_link_db(data), inr_db, atol=0.01)
    snr_db = np.array([46 - thermal_dbm(9), UE_DBM - thermal_dbm(5)]) - loss_db(SECTOR, UE)
    sinr_db = [data[f"{group}ue/effective_sinr_db"].item() for group in ("", "uplink/")]
    np.testing.assert_allclose(sinr_db, snr_db - db(1 + linear(inr_db)), atol=0.01)
    assert data["ue/inr_db"].item() == data["uplink/sector/inr_db"].item() == FLOOR_DB


def test_with_clusters_the_cross_link_raises_the_noise():
    """The SINR is high enough for the effective one to move with it."""
    urban = {"propagation": {"model": "uma", "los": "always", "shadowing": False}, "ue.indoor_fraction": 0}
    urban |= {"fading.profile": "clusters", "mimo.estimation": "ideal", "uplink": {"alpha": 1, "p0_dbm": -90}}
    urban |= {"sector.power_dbm": 25}
    second = SECOND | {"shift_m": [10, 60], "tdd_pattern": "UD", "acir_db": 10}
    data = simulate(DROPPED_CELL | TDD | urban | {"tdd.pattern": "DU", "second_network": second})
    for group, inr_db in zip(("", "uplink/"), cross_link_db(data), strict=True):
        lost_db = data[f"{group}ue/baseline_effective_sinr_db"] - data[f"{group}ue/effective_sinr_db"]
        assert inr_db > 3 and lost_db.item() == pytest.approx(db(1 + linear(inr_db)), abs=0.1)


@pytest.mark.parametrize("offset", [1, 2, 4])
def test_the_cross_link_counts_the_symbols_that_overlap(offset):
    """It is a mean over the direction's slots, of the share of each slot's own symbols."""
    own = np.array([list("D" * 14)] * 3 + [list("D" * 10 + "GGUU"), list("U" * 14)])
    other = np.roll(own, offset, axis=0)
    shares = [
        np.mean(
            [(theirs[ours == a] == b).mean() for ours, theirs in zip(own, other, strict=True) if a in ours]
        )
        for a, b in ("DU", "UD")
    ]
    data = simulate(
        DROPPED_CELL | TDD | {"second_network": SECOND | {"tdd_offset_slots": offset, "acir_db": 0}}
    )
    np.testing.assert_allclose(cross_link_db(data), full_overlap_db(0, 0) + db(np.array(shares)), atol=0.01)


def test_both_masts_antennas_count():
    antenna = {"sector.antenna": None, "sector": {"elements": 1, "mechanical_tilt_deg": 10}}
    second = SECOND | {"tdd_pattern": "D", "acir_db": 0}
    data = simulate(DROPPED_CELL | TDD | antenna | {"tdd.pattern": "U", "second_network": second})
    offset = np.subtract(OTHER_SECTOR, SECTOR)
    gains_db = sum(element_dbi(*panel_angles_deg(each, 0, 10)) for each in (offset, -offset))
    assert data[CROSS_LINKS[1]].item() == pytest.approx(full_overlap_db(0, 0)[1] + gains_db, abs=0.01)


def test_a_panels_beam_reaches_a_mast_behind_its_ue():
    """Eight columns serve a UE to the east, in plain sight. 30° off that line they have a null."""
    panels = listed(sector(azimuth_deg=90)) | {
        "sector.panel.columns": 8,
        "fading.profile": "clusters",
        "drops": 8,
    }
    panels |= {
        "propagation": {"model": "rma", "los": "always"},
        "ue.indoor_fraction": 0,
        "mimo.precoding": "beams",
    }
    tdd = {"sector.height_m": 25, "tdd": {"pattern": "U", "mast_paths": "free_space"}}

    def gain_db(bearing_deg):
        shift_m = -np.hypot(100, 400) * towards(bearing_deg, 0)[:2]
        second = SECOND | {"shift_m": shift_m, "tdd_pattern": "D", "acir_db": 0}
        data = simulate(DROPPED_CELL | TDD | panels | tdd | {"second_network": second})
        return np.median(data[CROSS_LINKS[1]]) - full_overlap_db(0, 0)[1]

    assert gain_db(90) == pytest.approx(db(8), abs=0.1)
    assert gain_db(60) < -20


def test_wrap_around_gives_every_sector_the_same_cross_link():
    grid = {"drops": 1, "layout.rings": 1, "propagation.model": "free_space", "sector.antenna": "isotropic"}
    second = {"layout": "shifted", "tdd_pattern": "D", "acir_db": 0}
    data = simulate(
        TDD | grid | {"carrier.resource_blocks": 20, "tdd.pattern": "U", "second_network": second}
    )
    # A site's isotropic sectors tie, so the first takes all its UEs and the others send nothing.
    assert (data["sector/ue_count"].reshape(7, 3) > 0).tolist() == [[True, False, False]] * 7
    # A corner has three sites at its distance, three at twice that, and one of the seven at √7 times.
    nearest_db = 46 - loss_db(0, [500 / np.sqrt(3)]) - thermal_dbm(5)
    np.testing.assert_allclose(data[CROSS_LINKS[1]], nearest_db + db(3 + 3 / 4 + 1 / 7), atol=0.01)


def test_a_shared_site_has_its_own_coupling_loss():
    second = {"layout": "co_sited", "ues_per_sector": 1, "tdd_pattern": "D", "acir_db": 45}
    tdd = {"pattern": "U", "site_coupling_loss_db": 50}
    data = simulate(DROPPED_CELL | TDD | {"tdd": tdd, "second_network": second})
    assert data[CROSS_LINKS[1]].item() == pytest.approx(46 - 50 - 45 - thermal_dbm(5), abs=0.01)


def test_urban_paths_take_the_heights_of_their_ends():
    """TR 38.901 Table 7.4.1-1 without line of sight: UMa between the masts, and UMi between the UEs."""
    urban = {"propagation": {"model": "uma", "los": "never", "shadowing": False}, "ue.indoor_fraction": 0}
    second = SECOND | {"tdd_pattern": "UD", "acir_db": 0}
    config = DROPPED_CELL | TDD | urban | {"tdd.pattern": "DU", "second_network": second}
    data = simulate(config)
    distance_m = np.hypot(100, 400)
    masts_db = 13.54 + 39.08 * np.log10(distance_m) + 20 * np.log10(3.5) - 0.6 * (25 - 1.5)
    breakpoint_m = 4 * 0.5 * 0.5 * 3.5e9 / 3e8
    sight_db = 32.4 + 40 * np.log10(distance_m) + 20 * np.log10(3.5) - 19 * np.log10(breakpoint_m)
    ues_db = max(sight_db, 22.4 + 35.3 * np.log10(distance_m) + 21.3 * np.log10(3.5))
    sent_dbm = data["uplink/ue/tx_power_dbm"].item()
    expected_db = [sent_dbm - ues_db - thermal_dbm(9), 46 - masts_db - thermal_dbm(5)]
    np.testing.assert_allclose(cross_link_db(data), expected_db, atol=0.01)
    open_air = simulate(config | {"tdd.mast_paths": "free_space"})
    assert open_air[CROSS_LINKS[1]].item() == pytest.approx(full_overlap_db(0, 0)[1], abs=0.01)


def test_each_direction_has_its_own_traffic():
    """Both loads are far below capacity, so each direction delivers what it is offered."""
    files = {"model": "ftp", "file_size_bytes": 100, "files_per_s": 400}
    config = CELL | TDD | {"slots": 4000, "traffic": files, "uplink.traffic.files_per_s": 100}
    data = simulate(config)
    for group, files_per_s in (("", 400), ("uplink/", 100)):
        expected = 2 * files_per_s
        assert data[f"{group}ue/offered_bits"].item() / 800 == pytest.approx(expected, abs=4 * expected**0.5)
        assert data[f"{group}ue/delivered_bits"].item() > 0.98 * data[f"{group}ue/offered_bits"].item()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"tdd.pattern": "DDXU"}, "tdd.pattern"),
        ({"tdd.pattern": ""}, "tdd.pattern"),
        ({"tdd.special_symbols": [10, 2, 3]}, "14"),
        ({"tdd.special_symbols": [12, 2]}, "special_symbols"),
        ({"tdd.special_symbols": [10.5, 1.5, 2]}, "special_symbols"),
        ({"second_network": SECOND | {"tdd_pattern": "D?"}}, "tdd_pattern"),
        ({"scheduler.type": "equal_share"}, "equal_share"),
    ],
)
def test_bad_input(keys, words, tmp_path):
    assert words in run("check", write_config(tmp_path, DROPPED_CELL | TDD | keys), status=2).stderr


@pytest.mark.parametrize("keys", [{"tdd.pattern": "DU"}, {"uplink.link.efficiency": 0.5}])
def test_a_key_of_tdd_in_a_downlink_run_is_named(keys, tmp_path):
    assert (
        next(iter(keys)).rpartition(".")[0]
        in run("check", write_config(tmp_path, CELL | keys), status=None).stderr
    )
