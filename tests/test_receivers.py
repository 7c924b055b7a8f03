"""Victim receivers and snapshots, against budgets by hand and values from other implementations."""

import re

import numpy as np
import pytest
from free_space import (
    CELL,
    RB_HZ,
    RBS,
    SECTOR,
    UE,
    array_gain_db,
    array_response,
    db,
    element_dbi,
    linear,
    loss_db,
    panel_angles_deg,
    receiver_noise_dbm,
    towards,
    ue_power_dbm,
)
from harness import run, sample_and_whole, simulate, write_config
from scenes import listed, sector, ues_at
from scipy import stats

VICTIM = (0, 2000, 25)
SNAPSHOTS = {key: value for key, value in CELL.items() if key not in ("drops", "slots", "fading.profile")}
SNAPSHOTS |= {"snapshots.count": 1}
# Antenna, GHz, diameter in m, peak gain, and the gain in dBi by the angle off the axis.
DISHES = {
    # From pycraf 2.1's fl_pattern.
    "f699_large": (
        "f699",
        10.7,
        3,
        49.8,
        {0: 49.8, 0.3: 47.22, 0.8: 32.445, 2: 24.474, 47: -9.802, 170: -10},
    ),
    "f699_below_1_ghz": ("f699", 0.8, 3, 26, {4: 23.436, 11: 15.551, 20: 10.44, 90: -5.89, 100: -6.517}),
    "f699_small": ("f699", 3.5, 2.4, 37.3, {1: 35.337, 2: 29.449, 5: 20.051, 20: 5.0, 47: -4.277}),
    # By the formulas of SHARC's antenna_f699.py and antenna_s465.py. pycraf has no S.465, and for a small
    # dish it ends the first side lobe early and is 20 dB lower behind.
    "f699_small_by_sharc": ("f699", 3.5, 2.4, 37.3, {3: 23.712, 60: -4.475, 180: -4.475}),
    "s465_large": ("s465", 12, 3, 50, {0: 50, 1.1: 30.965, 10: 7, 47: -9.802, 49: -10, 180: -10}),
    "s465_small": ("s465", 3.5, 2.4, 37.3, {0: 37.3, 3.1: 19.716, 20: -0.526, 90: -10}),
}
# Edition, GHz, km, percent of locations, loss in dB and its rounding. Edition 1's are test data of NTIA's
# p2108, a work of the US government; edition 0's are from pycraf 2.1's clutter_imt.
CLUTTER = [
    *(("p2108", *row, 0.06) for row in [(0.5, 0.25, 50, 17.4), (0.5, 0.25, 1, 3.9), (0.5, 0.25, 99, 30.9)]),
    *(("p2108", *row, 0.06) for row in [(26.6, 15.8, 45, 32.5), (67, 5.4, 30.5, 30.9)]),
    *(("p2108", *row, 0.06) for row in [(3.5, 1, 0.1, 16.8), (3.5, 1, 99.9, 42.8)]),
    *(
        ("p2108_0", *row, 0.01)
        for row in [(3.5, 0.25, 50, 20.18), (3.5, 1, 1, 14.623), (3.5, 10, 99, 42.684)]
    ),
    *(("p2108_0", *row, 0.01) for row in [(26, 0.5, 20, 24.899), (26, 5, 50, 37.083)]),
]
CLUTTER_AT_10_KM_DB = 42.684 - 6 * stats.norm.ppf(0.99)  # the median of edition 0, whose sigma is 6 dB


def receiver(place=VICTIM, **keys):
    return dict(zip(("x_m", "y_m", "height_m"), place, strict=True)) | keys


def bare_inr_db(place=VICTIM, frequency_ghz=3.5):
    return 46 - loss_db(SECTOR, place, frequency_ghz) - receiver_noise_dbm()


def mean_inr_db(config, receivers):
    return simulate(config | {"receivers": receivers})["receiver/mean_inr_db"]


def test_two_masts_in_free_space_by_hand(record_property):
    band_mhz = RBS * RB_HZ / 1e6
    changes_db = [
        ({}, 0),
        ({"noise_temperature_k": 100, "loss_db": 2}, db(2.9) - 2),
        ({"bandwidth_mhz": band_mhz / 4}, 0),
        ({"bandwidth_mhz": 4 * band_mhz}, -db(4)),
        ({"frequency_ghz": 3.5 + band_mhz / 2e3}, db(0.5)),
        ({"frequency_ghz": 3.52, "acir_db": 30}, -30),
    ]
    found_db = mean_inr_db(CELL, [receiver(**keys) for keys, _ in changes_db])
    errors_db = np.abs(found_db - [bare_inr_db() + change for _, change in changes_db])
    record_property("error_db", errors_db.max())
    assert errors_db.max() <= 0.01


def test_the_uplink_and_tdd_by_hand():
    from_ue_db = ue_power_dbm(loss_db(SECTOR, UE)) - loss_db(UE, VICTIM) - receiver_noise_dbm()
    assert mean_inr_db(CELL | {"direction": "uplink"}, [receiver()]) == pytest.approx(from_ue_db, abs=0.01)
    tdd = {"direction": "tdd", "slots": 5, "scheduler.type": "round_robin", "receivers": [receiver()]}
    down, up = linear(bare_inr_db()), linear(from_ue_db)
    expected_db = db(np.array([down, down, down, (10 * down + 2 * up) / 14, up]))
    np.testing.assert_allclose(simulate(CELL | tdd)["receiver/inr_db"].ravel(), expected_db, atol=0.01)


def test_sectors_add_up_and_have_their_shares():
    masts = [(0, 0, 25), (900, 1500, 25), (-4000, 0, 25)]
    data = simulate(CELL | listed(*(sector(x, y) for x, y, _ in masts)) | {"receivers": [receiver()]})
    each = linear(46 - loss_db(masts, VICTIM) - receiver_noise_dbm())
    np.testing.assert_allclose(data["receiver/inr_db"], db(each.sum()), atol=0.01)
    for name in ("sector_share", "exceedance_sector_share"):
        np.testing.assert_allclose(data[f"receiver/{name}"][0], each / each.sum(), atol=1e-4)


@pytest.mark.parametrize("config", [CELL, CELL | {"scheduler.type": "round_robin"}, SNAPSHOTS])
def test_a_sector_that_is_off_is_not_heard(config):
    sectors = listed(sector(feeder_loss_db=3), sector(0, 1900, state="off"))
    assert mean_inr_db(config | sectors, [receiver()]) == pytest.approx(bare_inr_db() - 3, abs=0.01)


@pytest.mark.parametrize("dish", DISHES)
def test_dish_patterns(dish, record_property):
    """The dish turns away from the mast in azimuth, and then in elevation."""
    antenna, frequency_ghz, diameter_m, peak_dbi, gains_dbi = DISHES[dish]
    pointings = [(180 + off, 0) for off in gains_dbi]
    pointings += [(180, off) if off <= 90 else (0, 180 - off) for off in gains_dbi]
    keys = {"antenna": antenna, "diameter_m": diameter_m, "gain_dbi": peak_dbi}
    receivers = [receiver(**keys, azimuth_deg=a, elevation_deg=e) for a, e in pointings]
    found_db = mean_inr_db(CELL | {"carrier.frequency_ghz": frequency_ghz}, receivers)
    errors_db = np.abs(found_db - bare_inr_db(VICTIM, frequency_ghz) - 2 * [*gains_dbi.values()])
    record_property("error_db", errors_db.max())
    assert errors_db.max() <= 0.02


def test_a_dish_that_looks_up_at_a_mast_has_the_gain_of_its_area():
    place = (0, 100, 5)
    dish = receiver(
        place, antenna="s465", diameter_m=3, azimuth_deg=180, elevation_deg=np.degrees(np.arctan(0.2))
    )
    gain_dbi = db(0.7 * (np.pi * 3 * 3.5e9 / 299792458) ** 2)
    assert mean_inr_db(CELL, [dish]) == pytest.approx(bare_inr_db(place) + gain_dbi, abs=0.02)


@pytest.mark.parametrize("frequency_ghz", sorted({row[1] for row in CLUTTER}))
def test_clutter_loss(frequency_ghz, record_property):
    rows = [row for row in CLUTTER if row[1] == frequency_ghz]
    places = [(0, 1000 * row[2], 25) for row in rows]
    receivers = [
        receiver(place, clutter=row[0], clutter_percent=row[3])
        for place, row in zip(places, rows, strict=True)
    ]
    found_db = bare_inr_db(places, frequency_ghz) - mean_inr_db(
        CELL | {"carrier.frequency_ghz": frequency_ghz}, receivers
    )
    for row, each_db in zip(rows, found_db, strict=True):
        record_property(f"{row[0]}_error_db", abs(each_db - row[4]))
    assert list(found_db) == [pytest.approx(loss, abs=rounding) for *_, loss, rounding in rows]


def test_the_composite_pattern_here_is_pycrafs():
    """From pycraf 2.1's imt2020_composite_pattern."""
    angles = np.array([[0, 20, -35, 50, 10, -80, 140], [0, -5, 2, 10, -30, -3, 1]])
    gain_dbi = element_dbi(*angles, 5) + array_gain_db(angles, (25, -8), 4, 8, 0.7)
    np.testing.assert_allclose(
        gain_dbi, [2.746, 17.15, -24.678, -17.027, -44.898, -15.67, -31.469], atol=0.002
    )


def around_the_mast(count=60):
    """Places 100 m from it, most of them in front of a panel that points at 40°."""
    rng = np.random.default_rng(1)
    return SECTOR + 100 * towards(rng.normal(40, 60, count), rng.uniform(-14, 50, count))


def gain_towards_dbi(config, places):
    data = simulate(config | {"receivers": [receiver(place) for place in places]})
    return data["receiver/inr_db"] - bare_inr_db(places), data


@pytest.mark.parametrize(
    ("ue", "downtilt_deg", "limits"),
    [
        ((150, 40, 1.5), 0, {}),
        ((-10, 60, 1.5), 10, {}),
        ((50, -5, 1.5), 6, {"azimuth_range_deg": [-30, 30], "tilt_range_deg": [0, 10]}),
    ],
)
def test_a_steered_panel_has_the_composite_pattern_of_m2101(ue, downtilt_deg, limits, record_property):
    panel = {"antenna": "3gpp", "element_spacing_wavelengths": 0.7, "panel": {"rows": 4, "columns": 8}}
    config = SNAPSHOTS | listed(sector(azimuth_deg=40, mechanical_tilt_deg=downtilt_deg)) | ues_at(*ue)
    places = around_the_mast()
    found_dbi, _ = gain_towards_dbi(config | {"sector": panel, "snapshots": limits}, places)
    angles = panel_angles_deg(places - SECTOR, 40, downtilt_deg)
    steered = panel_angles_deg(np.subtract(ue, SECTOR), 40, downtilt_deg)
    array_db = array_gain_db(angles, np.clip(steered, [-30, -10], [30, 0]) if limits else steered, 4, 8, 0.7)
    errors_db = np.abs(found_dbi[0] - element_dbi(*angles) - array_db)[array_db > -25]
    record_property("error_db", errors_db.max())
    assert len(errors_db) > 40 and errors_db.max() < 0.1


def test_subarrays_keep_their_tilt_and_two_beams_share_the_power():
    panel = {"antenna": "3gpp", "electrical_tilt_deg": 3, "panel": {"rows": 6, "columns": 4}}
    config = SNAPSHOTS | listed(sector(azimuth_deg=40)) | ues_at([150, -10], [40, 60]) | {"sector": panel}
    places = around_the_mast()
    found_dbi, _ = gain_towards_dbi(config | {"snapshots": {"subarray_rows": 3, "beams": 2}}, places)
    angles = panel_angles_deg(places - SECTOR, 40, 0)
    beams = [panel_angles_deg(np.subtract(ue, SECTOR), 40, 0) for ue in ((150, 40, 1.5), (-10, 60, 1.5))]
    array_db = db(np.mean([linear(array_gain_db(angles, beam, 2, 4, 1.5)) for beam in beams], axis=0))
    array_db += array_gain_db(angles, (0, -3), 3, 1, 0.5)
    clear = array_db > -25
    np.testing.assert_allclose(found_dbi[0, clear], (element_dbi(*angles) + array_db)[clear], atol=0.1)


@pytest.mark.parametrize("polarisations", [1, 2])
def test_with_clusters_the_gain_is_that_of_the_stored_precoders(polarisations, record_property):
    panel = {"rows": 4, "columns": 4, "port_rows": 4, "polarisations": polarisations}
    config = CELL | listed(sector(azimuth_deg=40, mechanical_tilt_deg=5)) | ues_at([150, -10], [40, 160])
    config |= {"sector": {"antenna": "3gpp", "panel": panel}, "propagation.model": "uma"}
    config |= {"fading.profile": "clusters", "slots": 2, "warmup_slots": 6, "output.channels": True}
    places = around_the_mast()
    found_dbi, data = gain_towards_dbi(config, places)
    # By slot, RB, polarisation, element and layer. Its power is over the UE's noise on one RB.
    precoders = data["samples/precoder"][0, :, 0].reshape(2, RBS, polarisations, 16, -1)
    angles = panel_angles_deg(places - SECTOR, 40, 5)
    fields = np.einsum("ve,srpel->svrpl", array_response(*angles, 4, 4, 0.5), precoders)
    array_db = db((np.abs(fields) ** 2).sum((2, 3, 4))) + (-174 + db(RB_HZ) + 9) - 46
    errors_db = np.abs(found_dbi[0] - element_dbi(*angles) - array_db)[array_db > -25]
    record_property("error_db", errors_db.max())
    assert np.ptp(array_db) > 15 and len(errors_db) > 80 and errors_db.max() < 0.1


@pytest.mark.parametrize("count", sample_and_whole(3000, 100_000))
def test_snapshots_of_a_network_have_the_distribution_of_a_numpy_model(count, record_property):
    """Each UE attaches by the fixed column, and a sector that is on steers at any one of its UEs."""
    masts, azimuths_deg, ues, load = (
        np.array([(0, 0, 25), (0, 0, 25), (400, 100, 25)]),
        (30, 150, 270),
        6,
        0.7,
    )
    config = SNAPSHOTS | listed(*(sector(x, y, a) for (x, y, _), a in zip(masts, azimuths_deg, strict=True)))
    config |= {
        "ue": {"per_sector": 2, "area_m": [-100, -200, 500, 300], "min_distance_m": 0},
        "ue.positions": None,
    }
    config |= {"sector": {"antenna": "3gpp", "electrical_tilt_deg": 8, "panel": {"rows": 4, "columns": 4}}}
    data = simulate(config | {"snapshots": {"count": count, "load": load}, "receivers": [receiver()]})

    rng = np.random.default_rng(2)
    places = rng.uniform((-100, -200, 1.5), (500, 300, 1.5), (count, ues, 3))
    angles = np.array([panel_angles_deg(places - m, a, 0) for m, a in zip(masts, azimuths_deg, strict=True)])
    heard_db = [
        element_dbi(*seen) + array_gain_db(seen, (0, -8), 4, 1, 0.5) - loss_db(mast, places)
        for mast, seen in zip(masts, angles, strict=True)
    ]
    total = np.zeros(count)
    for index, (mast, azimuth_deg) in enumerate(zip(masts, azimuths_deg, strict=True)):
        attached = np.argmax(heard_db, axis=0) == index
        steered = angles[index][:, np.arange(count), attached.argmax(1)]
        victim = panel_angles_deg(VICTIM - mast, azimuth_deg, 0)
        gain_dbi = element_dbi(*victim) + array_gain_db(
            steered, victim, 4, 4, 0.5
        )  # it is symmetric in the two
        level = linear(46 + gain_dbi - loss_db(mast, VICTIM) - receiver_noise_dbm())
        total += level * (attached.any(1) & (rng.random(count) < load))
    result = stats.ks_2samp(np.maximum(data["receiver/inr_db"][:, 0], -50), db(np.maximum(total, 1e-5)))
    record_property("ks_distance", result.statistic)
    assert result.pvalue > 1e-3


def lognormal(size, receivers=1, above_median_db=6):
    """One site behind random clutter, which each receiver draws anew.

    The I/N is normal, with a sigma of 6 dB. This also returns its median.
    """
    median_db = bare_inr_db((0, 10_000, 25)) - CLUTTER_AT_10_KM_DB
    victim = receiver((0, 10_000, 25), clutter="p2108_0", protection_inr_db=median_db + above_median_db)
    return simulate(size | {"receivers": [victim] * receivers}, "--threads=1"), median_db


@pytest.mark.parametrize("count", sample_and_whole(30_000, 2_000_000))
def test_the_tail_is_that_of_the_samples_and_of_the_closed_form(count):
    data, median_db = lognormal(SNAPSHOTS | {"snapshots.count": count}, above_median_db=15)
    found = {name.removeprefix("receiver/"): values for name, values in data.items()}
    samples_db, shares = found["inr_db"][:, 0].astype(float), found["tail_share"]
    assert stats.kstest(samples_db, stats.norm(median_db, 6).cdf).pvalue > 1e-3
    assert found["exceedance"][0] == pytest.approx(
        np.mean(samples_db > found["protection_inr_db"][0]), rel=1e-6
    )
    assert found["mean_inr_db"][0] == pytest.approx(db(linear(samples_db).mean()), abs=0.01)
    edges_db = [-np.inf, *found["inr_bin_db"][1:], np.inf]
    np.testing.assert_array_equal(found["inr_histogram"][0], np.histogram(samples_db, edges_db)[0])
    np.testing.assert_allclose(shares, [0.5, 0.2, 0.1, 1e-2, 1e-3, 1e-4, 1e-5], rtol=1e-6)
    level, low, high = (found[f"tail_inr_db{end}"][0] for end in ("", "_low", "_high"))
    assert np.isnan(level[shares * count < 1]).all()
    resolved = shares * count > 15
    np.testing.assert_allclose(level[resolved], np.quantile(samples_db, 1 - shares[resolved]), atol=0.1)
    assert (np.abs(level - median_db - 6 * stats.norm.isf(shares)) < high - low)[resolved].all()


@pytest.mark.parametrize(
    "size",
    [SNAPSHOTS | {"snapshots.count": 400}, CELL | {"drops": 400, "slots": 8}],
    ids=["snapshots", "slots"],
)
def test_intervals_hold_the_true_values(size, record_property):
    """A drop's slots have the same clutter, so they must not count as independent samples."""
    trials = 400
    data, median_db = lognormal(size, trials)
    assert len(np.unique(data["receiver/mean_inr_db"])) > 0.99 * trials
    truths = [stats.norm.sf(1), *(median_db + 6 * stats.norm.isf([0.5, 0.2, 0.1]))]
    low, high = (
        np.column_stack([data[f"receiver/exceedance_{end}"], data[f"receiver/tail_inr_db_{end}"][:, :3]])
        for end in ("low", "high")
    )
    held = (low <= truths) & (truths <= high)
    record_property("least_coverage", held.mean(0).min())
    assert held.sum(0).min() >= stats.binom.ppf(1e-3, trials, 0.95)
    width = 2 * 1.96 * np.sqrt(truths[0] * (1 - truths[0]) / 400)
    assert np.mean(high[:, 0] - low[:, 0]) == pytest.approx(width, rel=0.2)


def test_bench_times_snapshots(tmp_path):
    config = write_config(tmp_path, SNAPSHOTS | {"receivers": [receiver()]})
    printed = run("bench", config, "--backend", "cpu", "--threads", 1).stdout
    assert re.search(r"snapshots/s +device\ncpu +[1-9]\d* ", printed)


def test_the_load_of_snapshots_and_a_criterion_that_is_never_passed():
    receivers = [receiver(), receiver(protection_inr_db=bare_inr_db() + 1)]
    data = simulate(SNAPSHOTS | {"snapshots": {"count": 4000, "load": 0.2}, "receivers": receivers})
    assert not [name for name in data if name.startswith("ue/")]
    assert list(data["receiver/exceedance"]) == [pytest.approx(0.2, abs=0.025), 0]
    assert data["receiver/exceedance_low"][1] == 0
    assert 2.9 / 4000 < data["receiver/exceedance_high"][1] < 5 / 4000


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (CELL | {"receivers": [{"x_m": 5}]}, "y_m"),
        (CELL | {"receivers": [receiver(antenna="s456")]}, "s456"),
        (CELL | {"receivers": [receiver(noise_temperature_k=0)]}, "noise_temperature_k"),
        (CELL | {"receivers": [receiver(clutter="p2108", clutter_percent=100)]}, "clutter_percent"),
        (CELL | {"receivers": [receiver(antenna="f699", gain_dbi=10)]}, "gain_dbi"),
        (CELL | {"receivers": [{"latitude_deg": 50, "longitude_deg": 4}]}, "origin_deg"),
        (SNAPSHOTS, "receivers"),
        (SNAPSHOTS | {"receivers": [receiver()], "snapshots.tilt_range_deg": [10, 0]}, "tilt_range_deg"),
        (SNAPSHOTS | {"receivers": [receiver()], "snapshots.load": 1.5}, "load"),
    ],
)
def test_bad_input(config, words, tmp_path):
    assert words in run("check", write_config(tmp_path, config), status=2).stderr
