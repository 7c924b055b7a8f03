"""The Gymnasium environments for power control."""

import runpy

import numpy as np
import pytest
import sectorsim
from harness import ROOT, simulate

pytestmark = pytest.mark.slow  # Python cannot load a library that is built with the sanitizers
gymnasium = pytest.importorskip("gymnasium")
checker = pytest.importorskip("gymnasium.utils.env_checker")
NAME = "sectorsim.gym:sectorsim/PowerControl-v0"
SETTINGS = {
    "layout.rings": 1,
    "ue.per_sector": 2,
    "carrier.resource_blocks": 9,
    "warmup_slots": 4,
    "slots": 25,
}


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    checker.check_env(gymnasium.make(NAME, settings=SETTINGS, bands=3).unwrapped)


@pytest.mark.parametrize("reuse", ["reuse_1", "soft"])
def test_episodes_at_full_power_are_the_drops_of_a_run(reuse):
    settings = SETTINGS | {"reuse.scheme": reuse}
    expected = simulate(settings | {"drops": 6, "scheduler.type": "proportional_fair"})
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(
        gymnasium.make_vec(NAME, 3, settings=settings, bands=2)
    )
    observation, _ = envs.reset()
    for drops in (np.s_[:3], np.s_[3:]):
        assert np.array_equal(observation[..., 0], expected["sector/ue_count"][drops])
        serves = expected["ue/serving_sector"][drops][:, None] == np.c_[:21]
        lowest_db = np.where(serves, expected["ue/geometry_db"][drops][:, None], np.inf).min(axis=2)
        assert np.array_equal(observation[..., 2], np.nan_to_num(lowest_db, posinf=0))
        mbps = 0
        for slots in (10, 10, 5):
            observation, reward, terminated, truncated, info = envs.step(np.ones((3, 21, 2)))
            assert observation in envs.observation_space and not terminated.any()
            assert (truncated == (slots == 5)).all()
            assert reward == pytest.approx(np.log(info["throughput_mbps"] + 0.01).mean(axis=1))
            mbps += info["throughput_mbps"] * slots / 25
        assert mbps == pytest.approx(expected["ue/throughput_mbps"][drops], rel=1e-6)
        observation, reward, _, truncated, _ = envs.step(envs.action_space.sample())
        assert not reward.any() and not truncated.any()


def test_an_action_sets_each_bands_power():
    env = gymnasium.make(NAME, settings=SETTINGS | {"ue.per_sector": 10}, bands=3).unwrapped
    env.reset(seed=1)
    env.step(np.tile([0.25, 0, 1], (21, 1)))
    assert (np.asarray(env.vector.simulation.relative_power) == np.repeat([0.25, 0, 1], 3)).all()
    for action in (np.full((21, 3), 1.5), np.full((21, 3), np.nan), np.ones(21)):
        with pytest.raises(sectorsim.InputError, match="lie from 0 to 1"):
            env.step(action)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"settings": {"direction": "uplink"}}, "downlink"),
        ({"settings": {"drops": 3}}, "num_envs"),
        ({"bands": 52}, "from 1 to the 51 RBs"),
        ({"slots_per_step": 0}, "1 or more"),
    ],
)
def test_bad_input_is_refused(arguments, reason):
    with pytest.raises(sectorsim.InputError, match=reason):
        gymnasium.make_vec(NAME, 1, **arguments)


def test_the_examples_policy_of_zeros_is_full_power_and_its_search_is_seeded():
    """The whole search needs a GPU; docs/python.md has its outcome."""
    example = runpy.run_path(ROOT / "examples/power_search.py")
    env = gymnasium.make_vec(NAME, 2, settings=SETTINGS, slots_per_step=25)
    expected = simulate(SETTINGS | {"drops": 2, "scheduler.type": "proportional_fair"})["ue/throughput_mbps"]
    assert example["edge_throughput_mbps"](env, np.zeros(4), 0) == pytest.approx(
        np.percentile(expected, 5, axis=1)
    )
    assert np.array_equal(*(example["search"](env, generations=1, population=4) for _ in range(2)))
