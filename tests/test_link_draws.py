"""What each UE draws for each site: line of sight, environment height and shadowing."""

import numpy as np
import numpy_model as model
import pytest
from harness import simulate
from numpy.testing import assert_array_equal
from scenes import LARGE_SCALE, fading_power, listed, lone_sector, sector
from scipy import stats

UNLIKELY = 1e-4
ONE_RING = LARGE_SCALE | {"layout.rings": 1, "layout.sectors_per_site": 1, "drops": 1000}
OFFICE = LARGE_SCALE | {"layout.type": "indoor", "propagation.model": "inh", "drops": 40}
SCENARIOS = {
    "uma": ONE_RING | {"propagation.model": "uma"},
    "umi": ONE_RING | {"propagation.model": "umi"},
    "rma": ONE_RING | {"propagation.model": "rma", "carrier.frequency_ghz": 0.8},
    "open_office": OFFICE,
    "mixed_office": OFFICE | {"propagation.office": "mixed"},
}
SIGMAS_DB = {  # line of sight, none, through a wall: TR 38.901 Tables 7.4.1-1 and 7.5-6
    "uma": (4, 6, 7),
    "umi": (4, 7.82, 7),
    "rma": (4, 8, 8),
    "inh": (3, 8.03, None),
}


@pytest.fixture(scope="module", params=SCENARIOS)
def scenario(request):
    """A config, its result with one link for each site, and those links' paths."""
    config = SCENARIOS[request.param]
    result = simulate(config)
    _, first = np.unique(result["sector/site"], return_index=True)
    for name, values in result.items():
        if name.startswith(("sector/", "link/")):
            result[name] = values[..., first]
    return config, result, model.paths(config, result)


def assert_frequency(events, probabilities):
    """The count of independent events is within 4.5 standard deviations of its mean."""
    deviation = np.sqrt((probabilities * (1 - probabilities)).sum())
    assert abs(events.sum() - probabilities.sum()) <= 4.5 * deviation


def assert_uncorrelated(columns):
    limit = 5 / np.sqrt(len(columns))
    assert np.abs(np.corrcoef(columns.T) - np.eye(columns.shape[1])).max() < limit


def los_probability(config, result, path):
    outdoor_m = path.distance_2d_m - result["ue/indoor_distance_m"][..., None]
    return model.los_probability(config, outdoor_m, path.ue_height_m)


@pytest.mark.sanitized
def test_line_of_sight_share_follows_the_formula_indoors_and_out(scenario):
    config, result, path = scenario
    probability = los_probability(config, result, path)
    edges_m = np.quantile(path.distance_2d_m, [0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7])
    band = np.digitize(path.distance_2d_m, edges_m)
    kind = result["ue/indoor"].astype(int) + (result["ue/height_m"] > 13)
    group = 3 * band + kind[..., None]
    for index in np.unique(group):
        assert_frequency(result["link/los"][group == index], probability[group == index])
    assert result["link/los"][result["ue/indoor"] == 1].any()


def test_shadowing_is_normal_with_the_sigma_of_each_state(scenario):
    config, result, path = scenario
    name = config["propagation.model"]
    los_db, nlos_db, wall_db = SIGMAS_DB[name]
    los = result["link/los"] == 1
    wall = np.broadcast_to(result["ue/indoor"][..., None] == 1, los.shape) & (name != "inh")
    far = (name == "rma") & (path.distance_2d_m > model.breakpoint_m(config, 35, 1.5))
    states = [(los & ~wall & ~far, los_db), (~los & ~wall, nlos_db)]
    if wall_db:
        states += [(los & wall, wall_db), (~los & wall, wall_db)]
    if name == "rma":
        states += [(los & ~wall & far, 6)]
    for state, sigma_db in states:
        values = result["link/shadowing_db"][state].astype(float) / sigma_db
        assert values.size > 3000
        assert values.std() == pytest.approx(1, abs=4.5 / np.sqrt(2 * values.size))
        assert stats.kstest(values, "norm").pvalue > UNLIKELY


def test_sites_ues_and_drops_draw_independently(scenario):
    config, result, path = scenario
    surprise = result["link/los"] - los_probability(config, result, path)
    draws = np.concatenate([surprise, result["link/shadowing_db"]], axis=-1)
    with_next_drop_and_ue = np.concatenate([draws[:-1, :-1], draws[1:, :-1], draws[:-1, 1:]], axis=-1)
    assert_uncorrelated(with_next_drop_and_ue.reshape(-1, 3 * draws.shape[-1]))


def test_environment_height(scenario):
    config, result, path = scenario
    drawn_m = result["link/environment_height_m"]
    if config["propagation.model"] != "uma":
        assert_array_equal(drawn_m, 1)
        return
    raised_probability = 1 - 1 / (1 + model.high_ue_term(path.distance_2d_m, path.ue_height_m))
    for height_m in np.unique(result["ue/height_m"]):
        floor = result["ue/height_m"] == height_m
        choices_m = np.arange(12, height_m - 1, 3)
        assert set(np.unique(drawn_m[floor])) == {1, *choices_m}
        for choice_m in choices_m:
            assert_frequency(drawn_m[floor] == choice_m, raised_probability[floor] / choices_m.size)


@pytest.mark.parametrize(
    ("layout", "together", "apart"),
    [({}, [3, 4, 5], 6), (listed(sector(50, 9), sector(300), sector(50, 9, 180)), [0, 2], 1)],
    ids=["hex", "list"],
)
def test_sectors_at_one_position_share_their_draws(layout, together, apart):
    result = simulate(LARGE_SCALE | layout | {"drops": 20})
    for name in ("los", "shadowing_db", "environment_height_m", "path_loss_db"):
        values = result[f"link/{name}"]
        assert (values[..., together] == values[..., together[:1]]).all(), name
        assert (values[..., apart] != values[..., together[0]]).any(), name


@pytest.mark.parametrize(
    ("config", "los"),
    [
        ({"propagation.los": "always", "propagation.shadowing": False}, 1),
        ({"propagation.los": "never", "propagation.shadowing": False}, 0),
        ({"propagation.model": "free_space"}, 1),
        ({"propagation.model": "log_distance", "propagation.shadowing": False}, 0),
    ],
)
def test_draws_can_be_turned_off(config, los):
    result = simulate(LARGE_SCALE | config)
    assert_array_equal(result["link/los"], los)
    assert_array_equal(result["link/shadowing_db"], 0)


@pytest.mark.parametrize(("setting", "sigma_db"), [(None, 8), (3.3, 3.3)])
def test_log_distance_shadowing(setting, sigma_db):
    config = {"propagation.model": "log_distance", "propagation.shadowing_sigma_db": setting, "drops": 200}
    shadowing_db = simulate(ONE_RING | config)["link/shadowing_db"]
    assert stats.kstest(shadowing_db.ravel() / sigma_db, "norm").pvalue > UNLIKELY


CHANGES = [
    {"sector.electrical_tilt_deg": 4},
    {"sector.mechanical_tilt_deg": 7},
    {"sector.power_dbm": 30},
    {"link.efficiency": 0.9},
]


@pytest.mark.parametrize("change", [*CHANGES, {"drops": 5}, {"slots": 9}], ids=str)
def test_a_change_leaves_the_drop_alone(change):
    config = LARGE_SCALE | {"layout.rings": 1, "drops": 2, "slots": 2}
    before, after = simulate(config), simulate(config | change)
    assert not np.array_equal(before["ue/throughput_mbps"], after["ue/throughput_mbps"])
    ue_draws = "x_m", "y_m", "height_m", "indoor", "penetration_loss_db", "heading_deg"
    for name in [f"ue/{name}" for name in ue_draws] + ["link/los", "link/shadowing_db", "link/path_loss_db"]:
        assert_array_equal(after[name][:2], before[name], err_msg=name)


@pytest.mark.parametrize("change", [*CHANGES, {"drops": 5}, {"slots": 40}, {"ue.per_sector": 77}], ids=str)
def test_a_change_leaves_the_fading_alone(change):
    config = lone_sector(drops=2, ues=30) | listed(sector(0, 0, 90)) | {"slots": 7, "ue.speed_kmh": 60}
    before, after = fading_power(simulate(config)), fading_power(simulate(config | change))
    np.testing.assert_allclose(after[:2, :7, :30], before, rtol=1e-4)
