"""The stored channel, gains, spreads and singular values against a float64 model of the same rays."""

from types import SimpleNamespace

import cluster_model as model
import numpy as np
import numpy_model
import pytest
from harness import read_datasets, run, write_config
from numpy.testing import assert_allclose
from numpy_model import LIGHT_M_S, from_db, to_db

ERROR_LIMIT_DB = -35
LINKS_OF_A_STATE = 3
BASE = {
    "drops": 2,
    "slots": 4,
    "warmup_slots": 3,
    "layout.rings": 1,
    "ue.per_sector": 1,
    "ue.indoor_fraction": 0.3,
    "ue.speed_kmh": 60,
    "carrier.resource_blocks": 7,
    "fading.profile": "clusters",
    "scheduler.type": "round_robin",
    "output.links": True,
    "output.channels": True,
}
ONE_SITE = {"layout.rings": 0, "layout.wrap_around": False, "ue.per_sector": 5}


def panel(end, **keys):
    return {f"{end}.panel.{name}": value for name, value in keys.items()}


CASES = {
    "uma_tilted_subarrays": {
        **panel("sector", rows=6, columns=4, polarisations=2, port_rows=2, port_columns=2),
        **panel("ue", columns=2, polarisations=2, tilt_deg=35),
        "layout.site_distance_m": 200,
        "sector.mechanical_tilt_deg": 9,
        "sector.electrical_tilt_deg": 5,
        "sector.element_spacing_wavelengths": 0.8,
        "sector.feeder_loss_db": 2,
    },
    "umi_odd_ports_30ghz": {
        **panel("sector", rows=9, columns=5, port_rows=3, column_spacing_wavelengths=0.7),
        **panel("ue", rows=3, spacing_wavelengths=0.35, azimuth_deg=250, tilt_deg=90),
        "propagation.model": "umi",
        "propagation.release": 19,
        "carrier.frequency_ghz": 30,
        "carrier.bandwidth_mhz": 100,
        "carrier.subcarrier_khz": 120,
        "mimo.rbs_per_subband": 3,
    },
    "rma_cars": {
        **panel("sector", rows=8, columns=3, polarisations=2),
        **panel("ue", rows=2, columns=3),
        "propagation.model": "rma",
        "carrier.frequency_ghz": 0.7,
        "carrier.subcarrier_khz": 15,
        "sector.electrical_tilt_deg": 4,
        "ue.car_fraction": 0.5,
        "ue.car_speed_kmh": 250,
        "slots": 21,
    },
    "inh_facing_down": {
        **panel("sector", rows=2, columns=2, polarisations=2, port_rows=2),
        **panel("ue", polarisations=2),
        "layout.type": "indoor",
        "layout.rings": None,
        "layout.sectors_per_site": 1,
        "propagation.model": "inh",
        "propagation.office": "mixed",
        "ue.indoor_fraction": None,
        "sector.antenna": "3gpp",
        "sector.mechanical_tilt_deg": 90,
        "sector.electrical_tilt_deg": 0,
    },
    "64_by_8": {
        **ONE_SITE,
        **panel("sector", rows=4, columns=8, polarisations=2, port_rows=4),
        **panel("ue", rows=2, columns=2, polarisations=2),
        "layout.site_distance_m": 200,
    },
    "1_by_1_on_273_rbs": ONE_SITE
    | {"carrier.bandwidth_mhz": 100, "carrier.resource_blocks": 273, "layout.site_distance_m": 200},
    "uplink": {
        **ONE_SITE,
        **panel("sector", rows=4, columns=3, polarisations=2),
        **panel("ue", polarisations=2),
        "layout.site_distance_m": 200,
        "direction": "uplink",
    },
}


def traced_links(config, path, result, drop, ue, *options):
    """The links of the site whose rays `explain` shows; its sectors share them."""
    shown, clusters = model.explain(path, ue, "--drop", drop, *options)
    receiver = model.ue_panel(config, result["ue/panel_azimuth_deg"][drop, ue])
    for sector in np.flatnonzero(result["sector/site"] == result["sector/site"][shown["sector"]]):
        sender = model.sector_panel(config, result["sector/azimuth_deg"][sector])
        yield SimpleNamespace(
            at=(drop, ue, sector),
            serves=sector == result["ue/serving_sector"][drop, ue],
            state=clusters["state"],
            rays=clusters["rays"],
            coefficients=model.coefficients(clusters["rays"], sender, receiver),
        )


def is_wrapped(config, result):
    direct_m = result["ue/x_m"][..., None] - result["sector/x_m"]
    return np.abs(numpy_model.paths(config, result).east_m - direct_m) > 1


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    """A few serving links of each state, and some links from far or wrapped sites."""
    config = {key: value for key, value in (BASE | CASES[request.param]).items() if value is not None}
    path = write_config(tmp_path_factory.mktemp("channel"), config)
    run("run", path, "-o", path.with_suffix(".h5"), "--quiet")
    result = read_datasets(path.with_suffix(".h5"))
    behind_wall = result["ue/indoor"] * ("ue.indoor_fraction" in config)
    states = np.where(behind_wall[..., None], 2, result["link/los"])
    serving_states = numpy_model.of_serving(states, result["ue/serving_sector"])
    links = []
    for state in range(3):
        for drop, ue in np.argwhere(serving_states == state)[-LINKS_OF_A_STATE:]:
            links += traced_links(config, path, result, drop, ue)
    wrapped = is_wrapped(config, result)
    for state in range(3):
        # Power decides which link `explain` shows, and changes no ray.
        for drop, ue, sector in np.argwhere((states == state) & (wrapped == wrapped.any()))[:1]:
            strongest = f"layout.overrides=({{index={sector}; power_dbm=90;}})"
            options = "--set", "sector.power_dbm=-30", "--set", strongest
            links += traced_links(config, path, result, drop, ue, *options)
    return config, result, links


def test_each_case_covers_its_states(case):
    config, result, links = case
    indoors = {"o2i"} if "ue.indoor_fraction" in config else set()
    assert {link.state for link in links} == {"los", "nlos"} | indoors
    if config.get("layout.rings"):
        assert any(is_wrapped(config, result)[link.at] for link in links)
    if "ue.car_fraction" in config:
        assert {result["ue/in_car"][link.at[:2]] for link in links} == {0, 1}


def test_the_stored_channel_is_the_sum_of_the_rays(case, record_property):
    config, result, links = case
    errors_db = []
    for link in links:
        drop, ue, sector = link.at
        loss_db = result["link/path_loss_db"][link.at] + result["link/shadowing_db"][link.at]
        loss_db += result["ue/penetration_loss_db"][drop, ue] + config.get("sector.feeder_loss_db", 0)
        in_car = "ue/in_car" in result and result["ue/in_car"][drop, ue]
        moves = model.moves_wavelengths(config, result["ue/heading_deg"][drop, ue], in_car)
        frequencies_hz = model.rb_frequencies_hz(config, link.serves)
        expected = model.channel(link.rays, link.coefficients, frequencies_hz, moves)
        stored = result["samples/channel"][drop, :, ue, sector] * np.sqrt(from_db(loss_db))
        errors_db.append(to_db(np.sum(np.abs(stored - expected) ** 2) / np.sum(np.abs(expected) ** 2)))
    record_property("worst_error_db", np.max(errors_db))
    assert np.max(errors_db) < ERROR_LIMIT_DB


def test_the_antenna_gain_is_summed_over_the_rays(case, record_property):
    _, result, links = case
    errors_db = [result["link/antenna_gain_db"][link.at] - model.gain_db(link.coefficients) for link in links]
    record_property("worst_error_db", np.abs(errors_db).max())
    assert np.abs(errors_db).max() < 0.01


def test_attachment_and_geometry_go_by_that_gain(case):
    config, result, _ = case
    loss_db = result["link/path_loss_db"] + result["link/shadowing_db"] - result["link/antenna_gain_db"]
    loss_db += result["ue/penetration_loss_db"][..., None] + config.get("sector.feeder_loss_db", 0)
    serving, received_dbm = loss_db.argmin(axis=-1), result["sector/power_dbm"] - loss_db
    assert np.array_equal(result["ue/serving_sector"], serving)
    assert_allclose(result["ue/coupling_loss_db"], loss_db.min(axis=-1), atol=0.001)
    assert_allclose(result["ue/sir_db"], numpy_model.sinr_db(received_dbm, serving), atol=0.001)
    geometry_db = numpy_model.sinr_db(received_dbm, serving, numpy_model.noise_dbm(config))
    assert_allclose(result["ue/geometry_db"], geometry_db, atol=0.001)


def test_the_spreads_are_those_of_the_rays(case, record_property):
    _, result, links = case
    errors = []
    for link in (link for link in links if link.serves):
        expected = {"delay_spread_ns": model.delay_spread_ns(link.rays)}
        for spread, angle in {"asd": "aod", "asa": "aoa", "zsd": "zod", "zsa": "zoa"}.items():
            expected[f"{spread}_deg"] = model.angle_spread_deg(link.rays, f"{angle}_deg")
        errors += [result[f"ue/{name}"][link.at[:2]] / value - 1 for name, value in expected.items()]
    record_property("worst_share", np.abs(errors).max())
    assert np.abs(errors).max() < 0.01  # the shifts of the two searches differ


def test_the_singular_values_are_those_of_the_rays(case, record_property):
    config, result, links = case
    errors_db = []
    for link in (link for link in links if link.serves):
        stored_db = result["ue/singular_values_db"][link.at[:2]]
        expected = model.eigenvalues(config, link.rays, link.coefficients)[: len(stored_db)]
        assert len(stored_db) == min(link.coefficients.shape[1:])
        # Weyl's inequality: no singular value moves by more than the norm of the error in H.
        error = np.sum((np.sqrt(from_db(stored_db)) - np.sqrt(expected.clip(0))) ** 2)
        errors_db.append(to_db(error / np.sum(np.abs(link.coefficients) ** 2)))
    record_property("worst_error_db", np.max(errors_db))
    assert np.max(errors_db) < ERROR_LIMIT_DB


def test_only_line_of_sight_has_a_direct_ray_and_it_follows_the_straight_line(case):
    config, result, links = case
    paths = numpy_model.paths(config, result)
    for link in links:
        direct = link.rays["cross_polar_power"] == 0
        assert direct.sum() == (link.state == "los")
        if not direct.any():
            continue
        ray = {name: values[direct][0] for name, values in link.rays.items()}
        rise_m = (paths.ue_height_m - paths.sector_height_m)[link.at]
        distance_m = paths.distance_3d_m[link.at]
        towards_ue = np.array([paths.east_m[link.at], paths.north_m[link.at], rise_m]) / distance_m
        assert_allclose(model.unit_vectors(ray["aod_deg"], ray["zod_deg"]), towards_ue, atol=1e-4)
        assert_allclose(model.unit_vectors(ray["aoa_deg"], ray["zoa_deg"]), -towards_ue, atol=1e-4)
        assert ray["delay_ns"] == 0
        waves = distance_m * numpy_model.setting(config, "carrier.frequency_ghz") * 1e9 / LIGHT_M_S
        phase_errors_deg = model.wrapped_deg(ray["phases_deg"][[0, 3]] + 360 * waves - [0, 180])
        assert np.abs(phase_errors_deg).max() < 0.1 + 360 * waves * 2.0**-21  # positions are float32
