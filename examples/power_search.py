"""Searches a power policy by the cross-entropy method, and tries it on drops that the search has not seen.

A sector's power, in dB, is linear in its number of UEs and its worst UE's coupling loss and geometry.
The search simulates about 3 million network-slots, and so wants a GPU.
"""

import numpy as np
from sectorsim.gym import PowerControlVectorEnv

SETTINGS = {"layout.site_distance_m": 200, "slots": 60, "warmup_slots": 20, "carrier.resource_blocks": 25}
UNSEEN_DROPS = 1_000_000


def edge_throughput_mbps(env, parameters, first_drop):
    """The 5th percentile of each drop's UEs, over an episode."""
    observation, _ = env.reset(options={"first_drop": first_drop})
    ues, loss_db, geometry_db = np.moveaxis(observation[..., :3], -1, 0)
    power_db = np.stack([np.ones_like(ues), ues - 10, (loss_db - 135) / 5, geometry_db / 2], -1) @ parameters
    *_, info = env.step(10 ** (power_db.clip(-20, 0) / 10)[..., None])
    return np.percentile(info["throughput_mbps"], 5, axis=1)


def search(env, generations=10, population=48):
    random = np.random.default_rng(1)
    mean, spread = np.array([-3.0, 0, 0, 0]), np.array([3.0, 1, 1, 1])
    for generation in range(generations):
        candidates = random.normal(mean, spread, (population, 4))
        scores = [edge_throughput_mbps(env, each, generation * env.num_envs).mean() for each in candidates]
        best = candidates[np.argsort(scores)[-population // 4 :]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.05
    return mean


if __name__ == "__main__":
    env = PowerControlVectorEnv(64, SETTINGS, slots_per_step=SETTINGS["slots"])
    found = search(env)
    full, own = (edge_throughput_mbps(env, policy, UNSEEN_DROPS) for policy in (np.zeros(4), found))
    half_width = 2 * np.std(own - full, ddof=1) / np.sqrt(env.num_envs)
    print("Parameters:", found.round(2))
    print(f"5th percentile: {full.mean():.4f} Mbit/s at full power, and {own.mean():.4f} with the policy")
    print(f"Gain: {100 * (own - full).mean() / full.mean():.1f}% +/- {100 * half_width / full.mean():.1f}%")
