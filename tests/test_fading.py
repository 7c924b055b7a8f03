"""Fast fading against closed forms, measured in the stored SINR samples.

Statistics are taken both over the UEs of one drop and for one UE index over many drops. With 400,000
links, chance accounts for about 0.0014 of a Kolmogorov-Smirnov distance and 0.16% of a mean.
"""

import numpy as np
import numpy_model as model
import pytest
from fading_theory import OWN_RAY_DB, PROFILES, channel, ks_distance, rayleigh_outage
from harness import sampled, simulate
from numpy.testing import assert_allclose, assert_array_equal
from scenes import fading_power, listed, lone_sector, sector, ues_at

MEAN_TOLERANCE = 0.01
KS_TOLERANCE = 0.005
CORRELATION_TOLERANCE = 0.03
LINKS = 400_000

ENSEMBLES = {
    "all_ues": lambda links: lone_sector(ues=links),
    "one_ue": lambda links: lone_sector(drops=links),
}
LINE_OF_SIGHT = {"propagation.model": "free_space", "propagation.exponent": None}
ONE_RB = {"carrier.resource_blocks": 1}


def by_link(result):
    """|h|^2 by (link, slot, rb)."""
    power = fading_power(result).transpose(0, 2, 1, 3)
    return power.reshape(-1, *power.shape[2:])


def wavelengths_a_slot(config):
    wavelength_m = model.LIGHT_M_S / (model.setting(config, "carrier.frequency_ghz") * 1e9)
    slot_s = 15e-3 / model.setting(config, "carrier.subcarrier_khz")
    return config["ue.speed_kmh"] / 3.6 * slot_s / wavelength_m


def correlation_by_lag(power, lags):
    """Of (link, slot) powers, averaged over the starting slots."""
    matrix = np.corrcoef(power.T)
    return np.array([np.diagonal(matrix, lag).mean() for lag in range(lags)])


@pytest.fixture
def check(record_property):
    """Asserts that a figure is within its limit, and records it for a JUnit report."""

    def within(name, errors, limit):
        worst = float(np.abs(errors).max())
        record_property(name, worst)
        assert worst <= limit, name

    return within


@pytest.fixture
def check_band(check):
    """Checks mean, distribution and frequency correlation of (link, rb) powers, for an odd RB count."""

    def matches(power, theory, rb_hz=360e3):
        rbs = np.arange(power.shape[1])
        check("mean_power_error", power.mean(axis=0, dtype=float) - 1, MEAN_TOLERANCE)
        distances = [ks_distance(power[:, rb], theory.power_cdf) for rb in (0, rbs.size // 2, -2)]
        check("ks_distance", distances, KS_TOLERANCE)
        expected = theory.frequency_correlation((rbs[:, None] - rbs) * rb_hz)
        check("frequency_correlation_error", np.corrcoef(power.T) - expected, CORRELATION_TOLERANCE)

    return matches


@pytest.mark.slow
@pytest.mark.parametrize("ensemble", sampled(ENSEMBLES, lambda _, name: name == "all_ues"))
@pytest.mark.parametrize("profile", sampled(PROFILES, lambda index, _: index % 2 == 0))
def test_power_across_the_band(profile, ensemble, check_band):
    config = ENSEMBLES[ensemble](LINKS) | {"fading.profile": profile, "carrier.resource_blocks": 15}
    check_band(by_link(simulate(config))[:, 0], channel(profile))


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    sampled(
        [*((profile, "all_ues") for profile in PROFILES), ("tdl_c", "one_ue")], lambda index, _: index % 2
    ),
    ids=str,
)
def test_line_of_sight_power_across_the_band(case, check_band):
    profile, ensemble = case
    config = ENSEMBLES[ensemble](LINKS) | {"fading.profile": profile, "carrier.resource_blocks": 7}
    check_band(by_link(simulate(config | LINE_OF_SIGHT))[:, 0], channel(profile, k_factor_db=9))


@pytest.mark.parametrize(("subcarrier_khz", "spread_ns"), [(15, 1000), (60, 30)])
def test_delay_spread_and_subcarrier_spacing_scale_the_band(subcarrier_khz, spread_ns, check_band):
    config = lone_sector(ues=LINKS) | {"fading.delay_spread_ns": spread_ns, "carrier.resource_blocks": 9}
    power = by_link(simulate(config | {"carrier.subcarrier_khz": subcarrier_khz}))[:, 0]
    check_band(power, channel("tdl_c", delay_spread_ns=spread_ns), 12e3 * subcarrier_khz)


@pytest.mark.slow
@pytest.mark.parametrize("rbs", [24, 273])
def test_frequency_correlation_over_a_whole_carrier(rbs, check):
    config = lone_sector(ues=120_000) | {"carrier.bandwidth_mhz": 10 if rbs == 24 else 100}
    power = by_link(simulate(config))[:, 0]
    assert power.shape[1] == rbs
    offsets_hz = (np.arange(rbs)[:, None] - np.arange(rbs)) * 360e3
    errors = np.corrcoef(power.T, dtype=np.float32) - channel("tdl_c").frequency_correlation(offsets_hz)
    check("frequency_correlation_error", errors, CORRELATION_TOLERANCE)


@pytest.mark.parametrize("ensemble", ENSEMBLES)
@pytest.mark.parametrize("profile", [profile for profile in PROFILES if profile not in OWN_RAY_DB])
def test_time_correlation_is_j0_squared(profile, ensemble, check):
    config = ENSEMBLES[ensemble](10_000) | ONE_RB | {"fading.profile": profile}
    config |= {"slots": 64, "ue.speed_kmh": 60}
    wavelengths = np.arange(33) * wavelengths_a_slot(config)
    assert wavelengths[-1] > 3
    measured = correlation_by_lag(by_link(simulate(config))[..., 0], wavelengths.size)
    errors = measured - channel(profile).time_correlation(wavelengths)
    check("time_correlation_error", errors, CORRELATION_TOLERANCE)


@pytest.mark.parametrize(("frequency_ghz", "subcarrier_khz", "speed_kmh"), [(0.8, 15, 130), (28, 120, 9)])
def test_doppler_follows_carrier_slot_length_and_speed(frequency_ghz, subcarrier_khz, speed_kmh, check):
    config = lone_sector(ues=10_000) | ONE_RB | {"slots": 128, "ue.speed_kmh": speed_kmh}
    config |= {"carrier.frequency_ghz": frequency_ghz, "carrier.subcarrier_khz": subcarrier_khz}
    wavelengths = np.arange(0, 3, wavelengths_a_slot(config))
    measured = correlation_by_lag(by_link(simulate(config))[..., 0], wavelengths.size)
    errors = measured - channel("tdl_c").time_correlation(wavelengths)
    check("time_correlation_error", errors, CORRELATION_TOLERANCE)


@pytest.mark.parametrize("profile", ["tdl_c", "tdl_d", "tdl_e"])
def test_the_direct_rays_doppler_follows_the_heading(profile, check):
    config = lone_sector(ues=24_000) | LINE_OF_SIGHT | ONE_RB | {"fading.profile": profile}
    config |= {"slots": 64, "ue.speed_kmh": 60, "ue.area_m": [1000, 300, 3000, 3000]}
    result = simulate(config)
    power = by_link(result)[..., 0]
    bearing = np.arctan2(result["ue/x_m"], result["ue/y_m"])
    cosine = np.abs(np.cos(np.radians(result["ue/heading_deg"]) - bearing)).ravel()
    wavelengths = np.arange(33) * wavelengths_a_slot(config)
    for group in np.array_split(np.argsort(cosine), 4):
        expected = channel(profile, 9).time_correlation(wavelengths, cosine[group, None]).mean(axis=0)
        errors = correlation_by_lag(power[group], wavelengths.size) - expected
        check("rician_time_correlation_error", errors, CORRELATION_TOLERANCE)


def test_a_ue_at_rest_keeps_its_channel():
    power = by_link(simulate(lone_sector(ues=50) | {"slots": 70, "ue.speed_kmh": 0}))
    assert_array_equal(power, np.broadcast_to(power[:, :1], power.shape))
    assert power.std() > 0.5


def test_no_profile_gives_the_geometry():
    result = simulate({"drops": 1, "slots": 2, "fading.profile": "none", "output.samples": True})
    assert_allclose(fading_power(result), 1, rtol=1e-4)


@pytest.mark.parametrize(
    ("config", "k_factor_db"),
    [
        ({"fading.k_factor_db": 0}, 0),
        ({"fading.k_factor_db": 25}, 25),
        ({"fading.rician": False}, None),
        ({"propagation.model": "rma", "propagation.los": "always", "ue.indoor_fraction": 0}, 7),
        ({"propagation.model": "inh", "propagation.los": "always"}, 7),
    ],
    ids=["0_db", "25_db", "off", "rma", "inh"],
)
def test_k_factor(config, k_factor_db, check):
    power = by_link(simulate(lone_sector(ues=LINKS) | LINE_OF_SIGHT | ONE_RB | config))
    check("mean_power_error", power.mean(dtype=float) - 1, MEAN_TOLERANCE)
    check("ks_distance", ks_distance(power, channel("tdl_c", k_factor_db).power_cdf), KS_TOLERANCE)


@pytest.mark.slow
def test_only_line_of_sight_links_without_a_wall_are_rician(check):
    config = lone_sector(drops=1200, ues=1000) | ONE_RB | {"output.links": True}
    config |= {"propagation.model": "uma", "propagation.exponent": None, "ue.indoor_fraction": 0.5}
    result = simulate(config | {"ue.area_m": [60, -20, 80, 20]})
    power = by_link(result)
    los, indoor = result["link/los"].ravel() == 1, result["ue/indoor"].ravel() == 1
    for links, k_factor_db in [(los & ~indoor, 9), (los & indoor, None), (~los, None)]:
        assert links.sum() > 250_000
        check("ks_distance", ks_distance(power[links], channel("tdl_c", k_factor_db).power_cdf), KS_TOLERANCE)


@pytest.mark.parametrize("profile", ["flat", "tdl_c"])
def test_links_are_uncorrelated(profile, check):
    """Far below the noise, the SINR shows the serving link alone; each sector serves in turn."""

    def links_of(serving, seed=1):
        places = [(0, 0), (0, 0), (0, 1), (1, 0), (1, 1)]
        sectors = [
            sector(*place, antenna="isotropic", power_dbm=10 * (index == serving))
            for index, place in enumerate(places)
        ]
        config = lone_sector(drops=200, ues=50) | listed(*sectors) | ONE_RB | {"fading.profile": profile}
        result = simulate(config | {"seed": seed, "propagation.exponent": 4, "propagation.shadowing": False})
        assert_array_equal(result["ue/serving_sector"], serving)
        assert result["ue/geometry_db"].max() < -40
        return fading_power(result)[:, 0, :, 0]

    power = np.array([*map(links_of, range(5)), links_of(0, seed=2), links_of(0, seed=2**32 + 1)])
    with_next_drop_and_ue = np.concatenate([power[:, :-1, :-1], power[:, 1:, :-1], power[:, :-1, 1:]])
    rows = with_next_drop_and_ue.reshape(3 * len(power), -1)
    check("link_correlation", np.corrcoef(rows) - np.eye(len(rows)), CORRELATION_TOLERANCE)


def surrounded_ue(distances_m):
    """A UE at the origin, level with isotropic sectors of 46 dBm at these distances."""
    places = distances_m * np.exp(1j * np.arange(len(distances_m)))
    config = listed(*(sector(place.real, place.imag, antenna="isotropic", height_m=10) for place in places))
    config |= ues_at(np.zeros(100), 0, 10) | ONE_RB
    return config | {"drops": LINKS // 100, "slots": 1, "output.samples": True}


@pytest.mark.parametrize("profile", ["flat", "tdl_c"])
@pytest.mark.parametrize("distances_m", [[900, 1000], [1500, 1900, 1000, 2300, 1600, 2800, 2000]], ids=len)
def test_outage_under_rayleigh_interferers(profile, distances_m, check):
    config = surrounded_ue(distances_m) | {"fading.profile": profile}
    config |= {"propagation.model": "log_distance", "propagation.shadowing": False}
    loss_db = model.free_space_db(1, 3.5) + 35 * np.log10(np.sort(distances_m))
    signal, *interferers = model.from_db(46 - loss_db)
    noise = model.from_db(model.noise_dbm(config))
    sinr = simulate(config)["samples/sinr"]
    distance = ks_distance(sinr, lambda threshold: rayleigh_outage(threshold, signal, interferers, noise))
    check("outage_error", distance, KS_TOLERANCE)


def test_outage_under_a_rician_interferer(check):
    config = surrounded_ue([1000, 2000]) | {"propagation.model": "free_space"}
    signal, interferer = model.from_db(46 - model.free_space_db(np.array([1000, 2000]), 3.5))
    noise = model.from_db(model.noise_dbm(config))
    cdf = channel("tdl_c", k_factor_db=9).power_cdf
    edges = np.linspace(0, 6, 601)
    unwanted = interferer * (edges[:-1] + edges[1:]) / 2 + noise
    thresholds = np.geomspace(0.3, 50, 40)
    expected = cdf(thresholds[:, None] * unwanted / signal) @ np.diff(cdf(edges))
    sinr = np.sort(simulate(config)["samples/sinr"], axis=None)
    check("outage_error", np.searchsorted(sinr, thresholds) / sinr.size - expected, KS_TOLERANCE)
