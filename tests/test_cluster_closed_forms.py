"""The cluster channel's closed forms: power, steering, Doppler, polarisation, correlation and losses."""

import cluster_model as model
import numpy as np
import numpy_model
import pytest
from harness import read_datasets, run, simulate, write_config
from numpy.testing import assert_allclose, assert_array_equal
from numpy_model import LIGHT_M_S, from_db, to_db
from scenes import LARGE_SCALE, listed, sector, ues_at
from scipy import special, stats

CLUSTERS = {"fading.profile": "clusters"}
STORED = LARGE_SCALE | {
    **CLUSTERS,
    "slots": 1,
    "warmup_slots": 0,
    "carrier.resource_blocks": 1,
    "scheduler.type": "round_robin",
    "mimo.precoding": "none",
    "output.channels": True,
}
# Each UE is an independent link to one isotropic sector.
LONE = {
    **listed(sector()),
    "sector.antenna": "isotropic",
    "ue.area_m": [-300, -300, 300, 300],
    "ue.indoor_fraction": 0,
    "ue.per_sector": 100,
    "drops": 10,
}
# TR 38.901 Table 7.5-6: the mean and sigma of the cross-polar ratio in dB, in UMa.
UMA_STATES = {
    "nlos": ({"propagation.los": "never"}, 7, 3),
    "o2i": ({"propagation.los": "always", "ue.indoor_fraction": 1}, 9, 5),
}
MOST_POWER_CUT = 19 * from_db(-25)  # of the strongest cluster's


def faded(result):
    """The first sector's channel without the path's losses, by (link, slot, rb, UE port, sector port)."""
    loss_db = result["link/path_loss_db"] + result["link/shadowing_db"]
    loss_db = loss_db[..., 0] + result["ue/penetration_loss_db"]
    h = result["samples/channel"][:, :, :, 0].swapaxes(1, 2)
    return h.reshape(-1, *h.shape[2:]) * np.sqrt(from_db(loss_db)).reshape(-1, 1, 1, 1, 1)


def assert_mean(samples, expected):
    """Within 4.5 standard errors; the first axis counts independent samples."""
    assert np.all(np.abs(samples.mean(axis=0) - expected) <= 4.5 * stats.sem(samples, axis=0))


@pytest.mark.parametrize("los", ["always", "never"])
def test_one_port_has_the_mean_power_of_the_single_antenna_link(los):
    config = LONE | {"propagation.los": los}
    single, result = simulate(LARGE_SCALE | config), simulate(STORED | config)
    for name in ("link/path_loss_db", "link/shadowing_db", "ue/x_m"):
        assert_array_equal(result[name], single[name])
    # Counting the direct ray twice would give a gain, and rescaling after the cut no loss at all.
    lost = 1 - from_db(single["ue/coupling_loss_db"] - result["ue/coupling_loss_db"])
    assert -1e-4 < lost.min() < 1e-4 < lost.max() < MOST_POWER_CUT
    assert_mean(np.abs(faded(result).ravel()) ** 2, 1 - lost.mean())


def test_every_port_has_the_mean_power_of_the_coupling_loss():
    panel = {"rows": 8, "columns": 4, "port_rows": 2, "port_columns": 2}
    config = STORED | LONE | {"sector.antenna": "3gpp", "sector.panel": panel, "ue.panel.polarisations": 2}
    result = simulate(config | {"ue.indoor_fraction": 0.5})
    power = (np.abs(result["samples/channel"][:, 0, :, 0, 0]) ** 2).mean(axis=-2)
    assert_mean((power * from_db(result["ue/coupling_loss_db"])[..., None]).reshape(-1, 4), 1)


def test_without_line_of_sight_the_power_is_exponential():
    power = np.abs(faded(simulate(STORED | LONE | {"propagation.los": "never"})).ravel()) ** 2
    assert stats.kstest(power, "expon").pvalue > 1e-4


@pytest.mark.parametrize("state", UMA_STATES)
def test_the_cross_polar_power_is_the_mean_of_a_log_normal_ratio(state):
    keys, mean_db, sigma_db = UMA_STATES[state]
    power = np.abs(faded(simulate(STORED | LONE | keys | {"ue.panel.polarisations": 2}))[:, 0, 0, :, 0]) ** 2
    ratio = from_db(-mean_db) * np.exp((sigma_db * np.log(10) / 10) ** 2 / 2)
    assert_mean(power[:, 1] - ratio * power[:, 0], 0)


def test_correlation_in_time_is_bessels_for_a_random_heading():
    """A ray at zenith z has J0(k v t sin z). Through a wall in RMa, sin z is within 5% of 1 on average."""
    keys = {"propagation.model": "rma", "ue.indoor_fraction": 1, "ue.speed_kmh": 100, "slots": 8}
    h = faded(simulate(STORED | LONE | keys))[:, :, 0, 0, 0]
    phases = 2 * np.pi * np.arange(8) * 0.5e-3 * 100 / 3.6 * 3.5e9 / LIGHT_M_S
    assert_mean((h[:, 1:] * h[:, :1].conj()).real - special.j0(phases[1:]) * np.abs(h[:, :1]) ** 2, 0)


def test_correlation_in_frequency_is_that_of_the_exponential_delay_profile():
    """Steps 5 and 6 alone, drawn here for UMa without line of sight. Sub-clusters add 10 ns at most."""
    h = faded(simulate(STORED | LONE | {"propagation.los": "never", "carrier.resource_blocks": 9}))
    random, scaling = np.random.default_rng(1), 2.3
    spreads_s = 10 ** random.normal(-6.28 - 0.204 * np.log10(6), 0.39, (20_000, 1))
    delays = random.exponential(scaling, (20_000, 20))
    delays -= delays.min(axis=1, keepdims=True)
    powers = np.exp(-delays * (scaling - 1) / scaling) * from_db(random.normal(0, 3, delays.shape))
    powers /= powers.sum(axis=1, keepdims=True)
    for lag in (1, 2, 4, 8):
        expected = (powers * np.exp(-2j * np.pi * lag * 360e3 * delays * spreads_s)).sum(axis=1).mean()
        errors = h[:, 0, lag, 0, 0] * h[:, 0, 0, 0, 0].conj() - expected * np.abs(h[:, 0, 0, 0, 0]) ** 2
        assert_mean(np.stack([errors.real, errors.imag], axis=1), 0)


def test_a_line_of_sight_link_has_its_steering_vectors_doppler_and_array_gain():
    """Only the direct ray keeps its phase from drop to drop, so the mean over drops is that ray alone."""
    east_m, north_m, drops = np.array([60, 90, 25]), np.array([70, -10, 100]), 300
    config = STORED | {
        **listed(sector(azimuth_deg=50)),
        **ues_at(east_m, north_m),
        "drops": drops,
        "slots": 2,
        "propagation.los": "always",
        "sector.mechanical_tilt_deg": 25,
        "sector.panel": {"rows": 2, "port_rows": 2, "columns": 3, "polarisations": 2},
        "ue.panel": {"columns": 2, "azimuth_deg": 200},
        "ue.speed_kmh": 120,
    }
    result = simulate(config)
    h = faded(result).reshape(drops, 3, 2, 2, 2, 3, 2)  # drop, UE, slot, UE column, slant, column, row
    distance_m = np.sqrt(east_m**2 + north_m**2 + 23.5**2)
    bearing, level, up = (
        np.arctan2(east_m, north_m),
        np.hypot(east_m, north_m) / distance_m,
        -23.5 / distance_m,
    )

    # Each UE's motion towards the mast advances the phase.
    closing = -level * np.cos(np.radians(result["ue/heading_deg"]) - bearing)
    h[:, :, 1] *= np.exp(-2j * np.pi * closing * 120 / 3.6 * 0.5e-3 * 3.5e9 / LIGHT_M_S)[(..., *[None] * 4)]

    off_axis, tilt = bearing - np.radians(50), np.radians(25)
    along_rows = level * np.cos(off_axis) * np.sin(tilt) + up * np.cos(tilt)
    along_columns, along_ue = -level * np.sin(off_axis), level * np.sin(bearing - np.radians(200))
    psi = np.arctan2(
        -np.sin(tilt) * np.sin(off_axis), np.cos(tilt) * level - np.sin(tilt) * up * np.cos(off_axis)
    )
    ue, _, ue_column, slant, column, row = np.indices(h.shape[1:])
    half_waves = along_ue[ue] * ue_column + along_columns[ue] * column + along_rows[ue] * row
    steering = np.exp(1j * np.pi * half_waves - 2j * np.pi * distance_m[ue] * 3.5e9 / LIGHT_M_S)
    k = from_db(stats.norm.ppf((np.arange(1000) + 0.5) / 1000, 9, 3.5))
    element_db, _ = numpy_model.antenna_db(config, numpy_model.paths(config, result), np.array([50]))
    amplitude = np.sqrt(k / (k + 1)).mean() * np.sqrt(from_db(element_db[0, :, 0]))
    direct = amplitude[ue] * np.cos(psi[ue] + np.radians(45 - 90 * slant))
    assert_mean((h / steering).real, direct)
    assert_mean((h / steering).imag, 0)

    # Six ports in phase, with the power of one between them.
    beam = (h / steering).sum(axis=(-1, -2)).mean(axis=0) / np.sqrt(6)
    assert_allclose(to_db(np.abs(beam / direct[..., 0, 0]) ** 2), to_db(6), atol=0.5)


def test_a_subarray_gives_its_gain_once():
    """At 4 km RMa's rays leave within a degree of the horizon, so N rows in phase give 10 log10 N."""
    config = STORED | {
        **listed(sector()),
        **ues_at(0, np.full(200, 4000)),
        "propagation": {"model": "rma", "los": "always"},
        "sector.electrical_tilt_deg": 0.5,
    }
    one, four = (simulate(config | {"sector.panel.rows": rows}) for rows in (1, 4))
    assert np.median(one["ue/coupling_loss_db"] - four["ue/coupling_loss_db"]) == pytest.approx(
        to_db(4), abs=0.05
    )
    assert np.median(to_db(np.abs(faded(four) / faded(one)) ** 2)) == pytest.approx(to_db(4), abs=0.05)


def test_the_best_beam_points_at_a_line_of_sight_ue(tmp_path):
    east_m, north_m = np.array([-60, 40, 90]), np.array([90, 60, 20])
    config = LARGE_SCALE | {
        **CLUSTERS,
        **listed(sector(azimuth_deg=20)),
        **ues_at(east_m, north_m),
        "propagation.los": "always",
        "sector.mechanical_tilt_deg": 30,
        "sector.panel": {"rows": 8, "port_rows": 8, "columns": 8},
    }
    path, tilt = write_config(tmp_path, config), np.radians(30)
    for ue, (east, north) in enumerate(zip(east_m, north_m, strict=True)):
        beam = model.explanation(path, ue)["beam"]
        ahead, right = np.hypot(east, north) * np.array(
            [f(np.arctan2(east, north) - np.radians(20)) for f in (np.cos, np.sin)]
        )
        expected = np.array([right, ahead * np.sin(tilt) - 23.5 * np.cos(tilt)]) / np.sqrt(
            east**2 + north**2 + 23.5**2
        )
        azimuth, elevation = np.radians([beam["azimuth_deg"], beam["elevation_deg"]])
        # Sixteen beams each way are an eighth apart in the sine.
        assert_allclose([np.sin(azimuth) * np.cos(elevation), np.sin(elevation)], expected, atol=1 / 8)


def test_ues_turn_at_random_unless_told():
    config = LARGE_SCALE | CLUSTERS | LONE | {"ue.panel.columns": 2, "drops": 3}
    result = simulate(config)
    for turns in (result["ue/panel_azimuth_deg"], result["ue/panel_azimuth_deg"] - result["ue/heading_deg"]):
        assert stats.kstest(turns.ravel() % 360 / 360, "uniform").pvalue > 1e-4
    assert (simulate(config | {"ue.panel.azimuth_deg": 0})["ue/panel_azimuth_deg"] == 0).all()


def test_strong_links_have_short_delay_spreads():
    """Shadowing is stored as a loss, where the standard's SF is a gain with a correlation of -0.7."""
    result = simulate(LARGE_SCALE | CLUSTERS | LONE | {"propagation": {"model": "umi", "los": "never"}})
    pair = result["link/shadowing_db"].ravel(), np.log10(result["ue/delay_spread_ns"]).ravel()
    assert 0.6 < np.corrcoef(pair)[0, 1] < 0.75  # drawing the clusters adds a little scatter


@pytest.mark.parametrize(("release", "glass_db"), [(16, 23 + 0.3 * 28), (19, 25.4 + 0.11 * 28)])
def test_the_high_loss_wall_is_its_releases(release, glass_db):
    keys = {
        "ue.indoor_fraction": 1,
        "carrier.frequency_ghz": 28,
        "propagation.release": release,
        "drops": 100,
    }
    result = simulate(LARGE_SCALE | LONE | keys)
    wall_db = result["ue/penetration_loss_db"] - 0.5 * result["ue/indoor_distance_m"]
    high = result["ue/high_loss"] == 1
    assert_mean(wall_db[high], 5 - to_db(0.7 * from_db(-glass_db) + 0.3 * from_db(-5 - 4 * 28)))
    assert_mean(wall_db[~high], numpy_model.wall_loss_db(28, False))
    assert wall_db[high].std() == pytest.approx(6.5, rel=0.05)


def test_cars_are_outdoors_and_lose_9_db_with_a_sigma_of_5():
    result = simulate(LARGE_SCALE | LONE | {"ue.indoor_fraction": 0.4, "ue.car_fraction": 0.7, "drops": 100})
    outdoors, in_car = result["ue/indoor"] == 0, result["ue/in_car"] == 1
    loss_db = result["ue/penetration_loss_db"]
    assert not (in_car & ~outdoors).any() and not loss_db[outdoors & ~in_car].any()
    assert_mean(in_car[outdoors].astype(float), 0.7)
    assert stats.kstest(loss_db[in_car], "norm", (9, 5)).pvalue > 1e-4


def test_only_cars_move_when_the_others_stand():
    keys = {"ue.car_fraction": 0.5, "ue.speed_kmh": 0, "ue.car_speed_kmh": 90, "slots": 2, "drops": 1}
    result = simulate(STORED | LONE | keys)
    h = faded(result)[:, :, 0, 0, 0]
    assert_array_equal(h[:, 0] != h[:, 1], result["ue/in_car"].ravel() == 1)


def test_scattering_fills_a_maps_nulls(tmp_path):
    """Ten rows tilted by 12 degrees have a null where the sine of the depression is 0.2 more."""
    null_m = 23.5 / np.tan(np.arcsin(np.sin(np.radians(12)) + 0.2))
    config = listed(sector()) | {
        "map.area_m": [-1, null_m - 0.05, 1, null_m + 0.05],
        "map.pixel_m": 0.1,
        "propagation": {"los": "never", "shadowing": False},
    }
    levels_dbm = []
    for name, keys in {
        "straight": {},
        "rays": CLUSTERS,
        "isotropic": {"sector.antenna": "isotropic"},
    }.items():
        run("map", write_config(tmp_path, config | keys), "-o", tmp_path / f"{name}.h5", "--quiet")
        levels_dbm.append(read_datasets(tmp_path / f"{name}.h5")["map/rsrp_dbm"].ravel())
    straight, rays, isotropic = levels_dbm
    assert (straight - isotropic).max() < -30
    assert (rays - isotropic).min() > -20 and (rays - isotropic).max() < 8 + to_db(10)
    pixels = ues_at(read_datasets(tmp_path / "rays.h5")["map/x"], null_m)
    loss_db = simulate(config | CLUSTERS | LARGE_SCALE | pixels)["ue/coupling_loss_db"][0]
    assert_allclose(rays, 46 - to_db(12 * 51) - loss_db, atol=0.01)


def test_an_antenna_file_is_the_pattern_of_each_port(tmp_path):
    """The file's cuts are lopsided, and linear in dB between these points."""
    horizontal = [(0, 0), (90, 6), (180, 12), (270, 10)]
    vertical = [(0, 0), (90, 5), (180, 30), (270, 9)]
    lines = ["NAME port", "GAIN 15 dBi"]
    for heading, rows in (("HORIZONTAL", horizontal), ("VERTICAL", vertical)):
        lines += [f"{heading} 4", *(f"{angle} {loss_db}" for angle, loss_db in rows)]
    (tmp_path / "port.msi").write_text("\n".join(lines) + "\n")
    config = STORED | {**listed(sector(azimuth_deg=30)), **ues_at([-70, 120], 90), "propagation.los": "never"}
    config |= {"sector.antenna": "port.msi", "sector.panel": {"columns": 3, "polarisations": 2}}
    path = write_config(tmp_path, config)
    run("run", path, "-o", tmp_path / "out.h5", "--quiet")
    stored = faded(read_datasets(tmp_path / "out.h5"))
    bare = model.sector_panel(
        {
            "sector.antenna": "isotropic",
            "sector.elements": 1,
            "sector.panel.columns": 3,
            "sector.panel.polarisations": 2,
        },
        30,
    )
    for ue in range(2):
        _, clusters = model.explain(path, ue)
        rays = clusters["rays"]
        loss_db = np.interp(60 - rays["aod_deg"], *np.transpose(horizontal), period=360)
        loss_db += np.interp(rays["zod_deg"] - 90, *np.transpose(vertical), period=360)
        coefficients = model.coefficients(rays, bare, model.ue_panel({}, clusters["panel_azimuth_deg"]))
        expected = model.channel(rays, coefficients * np.sqrt(from_db(15 - loss_db))[:, None, None], [0])
        assert to_db(np.sum(np.abs(stored[ue] - expected) ** 2) / np.sum(np.abs(expected) ** 2)) < -35


REFUSALS = [
    ({"sector.panel": {"rows": 5, "port_rows": 5, "columns": 13}}, "has 65 ports"),
    ({"sector.panel": {"rows": 3, "port_rows": 3, "columns": 11, "polarisations": 2}}, "at most 64"),
    ({"ue.panel": {"rows": 3, "columns": 3}}, "has 9 ports"),
    ({"ue.panel": {"columns": 5, "polarisations": 2}}, "at most 8"),
    ({"sector.panel.polarisations": 3}, "sector.panel.polarisations"),
    ({"ue.panel.rows": 0}, "ue.panel.rows"),
    ({"sector.panel": {"columns": 4, "port_columns": 3}}, "must divide sector.panel.columns"),
    ({"sector.panel": {"columns": 4, "port_columns": 8}}, "must divide sector.panel.columns"),
    ({"sector.panel": {"rows": 8, "port_rows": 3}}, "must divide the 8 rows"),
    ({"sector.panel.port_rows": 4}, "must divide the 10 rows"),
    ({"sector.panel.rows": 8, "sector.elements": 6}, "clashes with the 6 elements"),
    ({"sector.panel.rows": 4, "sector.antenna": "tr36814"}, "cannot form sub-arrays"),
    (
        {"sector.panel": {"columns": 2, "port_columns": 1}, "sector.antenna": "isotropic"},
        "cannot form sub-arrays",
    ),
    ({"propagation.model": "free_space"}, "has no clusters"),
    ({"propagation.release": 17}, "propagation.release"),
    ({"scheduler.type": "equal_share"}, "a precoder is made for one UE"),
    ({"mimo.precoding": "type1"}, "needs sector.panel.polarisations = 2"),
    ({"mimo.links_per_ue": 3}, "lack part of the interference"),
    ({"ue.car_fraction": 1.5}, "ue.car_fraction"),
]


@pytest.mark.parametrize(("keys", "reason"), REFUSALS, ids=range(len(REFUSALS)))
def test_refusals_give_their_reason(tmp_path, keys, reason):
    done = run("run", write_config(tmp_path, STORED | keys), "-o", tmp_path / "out.h5", status=2)
    assert reason in done.stderr and not (tmp_path / "out.h5").exists()


def test_cars_have_no_speed_of_their_own_on_a_tapped_delay_line(tmp_path):
    path = write_config(tmp_path, {"ue.car_fraction": 0.5, "fading.profile": "flat"})
    assert "speed of their own" in run("check", path, status=2).stderr
