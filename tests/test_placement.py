"""Where sectors and UEs are, and what each UE draws: floor, building and heading.

Seeds are fixed, so the tests are repeatable. A correct program fails a statistical check for about one seed
in 10,000.
"""

import numpy as np
import numpy_model as model
import pytest
from harness import run, simulate, write_config
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at
from scipy import stats

UNLIKELY = 1e-4
PLACEMENT = {"drops": 1, "slots": 0}
CROWD = PLACEMENT | {"layout.rings": 0, "ue.per_sector": 100, "drops": 400}


def positions(result, group):
    return (result[f"{group}/x_m"].astype(float) + 1j * result[f"{group}/y_m"].astype(float)).ravel()


def assert_follows(values, distribution):
    assert stats.kstest(values.ravel(), distribution.cdf).pvalue > UNLIKELY


def assert_share(flags, share):
    assert stats.binomtest(np.count_nonzero(flags), flags.size, share).pvalue > UNLIKELY


def assert_uniform_in_box(result, x_min, y_min, x_max, y_max):
    ues = positions(result, "ue")
    counts, _, _ = np.histogram2d(ues.real, ues.imag, 12, [(x_min, x_max), (y_min, y_max)])
    assert counts.sum() == ues.size
    assert stats.chisquare(counts.ravel()).pvalue > UNLIKELY


def assert_uniform_in_cells(result, spacing_m, min_distance_m):
    """Compares counts by site, wedge and radius, jointly and singly, with the areas of holed hexagons."""
    ues, sites = positions(result, "ue"), np.unique(positions(result, "sector"))
    site = np.array([np.abs(ues - position).astype(np.float32) for position in sites]).argmin(axis=0)
    offset = ues - sites[site]
    wedge = np.floor(np.angle(offset) / (np.pi / 6)).astype(int) % 12
    towards_neighbour = np.exp(1j * np.pi / 3 * ((wedge + 1) // 2))
    assert (offset / towards_neighbour).real.max() <= spacing_m / 2 + 1e-3
    assert np.abs(offset).min() >= min_distance_m - 1e-3

    def area_within(radius_m):
        half_m = spacing_m / 2
        segment = radius_m**2 * np.arccos(np.minimum(half_m / radius_m, 1))
        segment -= half_m * np.sqrt(np.maximum(radius_m**2 - half_m**2, 0))
        return np.pi * radius_m**2 - 6 * segment

    edges_m = np.linspace(min_distance_m, spacing_m / np.sqrt(3), 9)
    band = np.digitize(np.abs(offset), edges_m[1:-1])
    shares = np.tile(np.diff(area_within(edges_m)), 12 * sites.size)
    counts = np.bincount((site * 12 + wedge) * 8 + band, minlength=shares.size)
    table = np.reshape([counts, shares * ues.size / shares.sum()], (2, sites.size, 12, 8))
    for summed in [(), (1, 2), (1, 3)] + [(2, 3)] * (sites.size > 1):
        assert stats.chisquare(*table.sum(axis=summed).reshape(2, -1)).pvalue > UNLIKELY, summed


@pytest.mark.parametrize("rings", [0, 1, 2, 4])
def test_hexagonal_sites_come_ring_by_ring(rings):
    result = simulate(PLACEMENT | {"layout.rings": rings, "layout.site_distance_m": 400})
    sites = positions(result, "sector").reshape(-1, 3)
    assert (sites == sites[:, :1]).all()
    assert_array_equal(result["sector/site"], np.arange(sites.size) // 3)
    assert_array_equal(result["sector/azimuth_deg"], [30, 150, 270] * len(sites))

    j = sites[:, 0].imag / (200 * np.sqrt(3))
    i = sites[:, 0].real / 400 - j / 2
    lattice = np.round([i, j, i + j])
    assert_allclose([i, j, i + j], lattice, atol=1e-5)
    assert np.unique(lattice, axis=1).shape[1] == len(sites)
    expected_rings = [0] + [ring for ring in range(1, rings + 1) for _ in range(6 * ring)]
    assert_array_equal(np.abs(lattice).max(axis=0), expected_rings)


def test_six_sectors_are_evenly_spread():
    result = simulate(PLACEMENT | {"layout.rings": 0, "layout.sectors_per_site": 6})
    assert_array_equal(np.diff(np.sort(result["sector/azimuth_deg"])), [60] * 5)


@pytest.mark.parametrize(
    ("name", "spacing_m", "height_m", "min_distance_m"),
    [("uma", 500, 25, 35), ("umi", 200, 10, 10), ("rma", 1732, 35, 35)],
)
def test_scenarios_bring_their_geometry(name, spacing_m, height_m, min_distance_m):
    result = simulate(PLACEMENT | {"propagation.model": name, "layout.rings": 1, "drops": 200})
    assert result["ue/x_m"].shape == (200, 210)
    assert_array_equal(result["sector/height_m"], height_m)
    assert_allclose(np.abs(positions(result, "sector")[3:]), spacing_m, rtol=1e-6)
    assert_uniform_in_cells(result, spacing_m, min_distance_m)


@pytest.mark.slow
def test_a_million_ues_are_uniform():
    config = {"layout.rings": 1, "layout.sectors_per_site": 1, "ue.per_sector": 143_000}
    result = simulate(PLACEMENT | config)
    assert result["ue/x_m"].size > 1_000_000
    assert_uniform_in_cells(result, 500, 35)


def test_the_largest_minimum_distance_is_uniform_too():
    assert_uniform_in_cells(simulate(CROWD | {"ue.min_distance_m": 250}), 500, 250)


@pytest.mark.parametrize(
    "config",
    [
        {"ue.min_distance_m": 251},
        {"ue.min_distance_m": 100, "layout.type": "indoor"},
        {"ue.min_distance_m": 100, "ue.area_m": [-50, -50, 50, 50], **listed(sector())},
    ],
    ids=["hex", "indoor", "list"],
)
def test_an_impossible_minimum_distance_is_refused(config, tmp_path):
    done = run("run", write_config(tmp_path, PLACEMENT | config), "-o", tmp_path / "out.h5", status=2)
    assert "min_distance_m" in done.stderr


def test_the_office():
    result = simulate(PLACEMENT | {"layout.type": "indoor", "drops": 100})
    sites = {complex(x, y) for x in range(-50, 51, 20) for y in (-10, 10)}
    assert set(positions(result, "sector")) == sites
    assert_array_equal(result["sector/azimuth_deg"], [60, 180, 300] * 12)
    assert_array_equal(result["sector/height_m"], 3)
    assert_array_equal(result["ue/height_m"], 1)
    assert_array_equal(result["ue/indoor"], 1)
    assert_array_equal(result["ue/penetration_loss_db"], 0)
    assert_uniform_in_box(result, -60, -25, 60, 25)


def test_listed_sectors_and_their_drop_area():
    sectors = listed(sector(-40, 7, 123, height_m=31, power_dbm=40), sector(900, -300, 5))
    config = {"ue.area_m": [100, -200, 700, 50], "ue.per_sector": 100, "drops": 200}
    result = simulate(PLACEMENT | sectors | config)
    assert_array_equal(positions(result, "sector"), [-40 + 7j, 900 - 300j])
    assert_array_equal(result["sector/azimuth_deg"], [123, 5])
    assert_array_equal(result["sector/height_m"], [31, 25])
    assert_array_equal(result["sector/power_dbm"], [40, 46])
    assert_uniform_in_box(result, 100, -200, 700, 50)


def test_dropped_ues_keep_away_from_listed_sectors():
    config = {"ue.area_m": [-100, -100, 200, 100], "ue.per_sector": 5000, "ue.min_distance_m": 60}
    result = simulate(PLACEMENT | listed(sector(), sector(90, 20)) | config)
    distances_m = np.abs(positions(result, "ue")[:, None] - positions(result, "sector"))
    assert_allclose(distances_m.min(axis=0), 60.5, atol=0.501)


def test_fixed_ues_stay_outdoors_where_they_are_put():
    result = simulate(PLACEMENT | ues_at([3, -120], [4, 80.5], [1.5, 17]) | {"drops": 20})
    assert_array_equal(positions(result, "ue"), [3 + 4j, -120 + 80.5j] * 20)
    assert_array_equal(result["ue/height_m"], [[1.5, 17]] * 20)
    assert_array_equal(result["ue/indoor"], 0)
    assert_array_equal(result["ue/penetration_loss_db"], 0)


@pytest.mark.parametrize("name", ["uma", "umi"])
def test_indoor_ues_are_spread_over_the_floors(name):
    result = simulate(CROWD | {"propagation.model": name})
    indoor = result["ue/indoor"] == 1
    assert_array_equal(result["ue/height_m"][~indoor], 1.5)
    heights_m, counts = np.unique(result["ue/height_m"][indoor], return_counts=True)
    assert_array_equal(heights_m, 1.5 + 3 * np.arange(8))
    shares = [np.mean([(floor < floors) / floors for floors in range(4, 9)]) for floor in range(8)]
    assert stats.chisquare(counts, np.multiply(shares, counts.sum())).pvalue > UNLIKELY


def test_rural_ues_are_on_the_ground_floor():
    assert_array_equal(simulate(CROWD | {"propagation.model": "rma"})["ue/height_m"], 1.5)


@pytest.mark.parametrize(
    ("config", "indoor_share", "high_loss_share", "depth_m"),
    [
        ({"propagation.model": "uma"}, 0.8, 0.5, 25),
        ({"propagation.model": "umi", "carrier.frequency_ghz": 0.9}, 0.8, 0.5, 25),
        ({"propagation.model": "rma"}, 0.5, 0, 10),
        ({"ue.indoor_fraction": 0.4, "ue.high_loss_fraction": 0.2, "carrier.frequency_ghz": 7}, 0.4, 0.2, 25),
    ],
    ids=["uma", "umi", "rma", "custom"],
)
def test_outdoor_to_indoor_loss(config, indoor_share, high_loss_share, depth_m):
    result = simulate(CROWD | config)
    indoor = result["ue/indoor"] == 1
    high_loss = result["ue/high_loss"][indoor] == 1
    assert_share(indoor, indoor_share)
    assert_share(high_loss, high_loss_share)
    assert_array_equal(result["ue/penetration_loss_db"][~indoor], 0)
    assert_array_equal(result["ue/indoor_distance_m"][~indoor], 0)

    # The smaller of two uniform draws is triangular: a mean of 8.33 m in a depth of 25 m, not 12.5 m.
    inside_m = result["ue/indoor_distance_m"][indoor].astype(float)
    assert inside_m.mean() == pytest.approx(depth_m / 3, rel=0.015)
    assert_follows(inside_m, stats.triang(0, scale=depth_m))

    wall_db = model.wall_loss_db(model.setting(config, "carrier.frequency_ghz"), high_loss)
    random_db = result["ue/penetration_loss_db"][indoor] - wall_db - 0.5 * inside_m
    assert_follows(random_db[~high_loss], stats.norm(scale=4.4))
    if high_loss_share:
        assert_follows(random_db[high_loss], stats.norm(scale=6.5))


def test_headings_are_uniform():
    assert_follows(simulate(CROWD)["ue/heading_deg"], stats.uniform(0, 360))


def test_a_ues_draws_are_uncorrelated():
    result = simulate(CROWD | {"ue.indoor_fraction": 1})
    names = "x_m", "y_m", "height_m", "heading_deg", "indoor_distance_m", "high_loss"
    draws = np.array([result[f"ue/{name}"] for name in names], float)
    with_next_drop_and_ue = np.concatenate([draws[:, :-1, :-1], draws[:, 1:, :-1], draws[:, :-1, 1:]])
    rows = with_next_drop_and_ue.reshape(3 * len(names), -1)
    assert np.abs(np.corrcoef(rows) - np.eye(len(rows))).max() < 5 / np.sqrt(rows.shape[1])


@pytest.mark.parametrize("wrap_around", [True, False])
def test_only_wrap_around_makes_all_57_sectors_alike(wrap_around):
    result = simulate(PLACEMENT | {"drops": 100, "layout.wrap_around": wrap_around})
    serving = result["ue/serving_sector"].ravel()
    chances = [stats.chisquare(np.bincount(serving, minlength=57)).pvalue]
    for name in ("coupling_loss_db", "geometry_db", "sir_db"):
        values = result[f"ue/{name}"].ravel().astype(float)
        chances.append(stats.kruskal(*(values[serving == index] for index in range(57))).pvalue)
    assert (min(chances) > UNLIKELY) == wrap_around, chances
