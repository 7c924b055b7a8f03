"""Downlink power control as Gymnasium environments. Importing this registers "sectorsim/PowerControl-v0"."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .errors import InputError
from .simulation import Simulation
from .simulator import Config, Options, Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = NDArray[Any]
Info = dict[str, Any]
# What each sector observes of its UEs, with the bounds. A sector without UEs shows zeros.
FEATURES = {
    "ues": (0, 1e8),
    "highest_coupling_loss_db": (-300, 300),
    "lowest_geometry_db": (-100, 100),
    "lowest_reported_sinr_db": (-100, 100),
    "mean_reported_sinr_db": (-100, 100),
    "lowest_rate_mbps": (0, 1e6),
    "mean_rate_mbps": (0, 1e6),
}
LOW, HIGH = np.array(list(FEATURES.values()), np.float32).T
LEAST_MBPS = 0.01  # keeps the logarithm finite
SEEDED_DROPS = 2**31


def mean_log_throughput(throughput_mbps: Array) -> Array:
    return np.asarray(np.log(throughput_mbps + LEAST_MBPS).mean(axis=1))


class PowerControlVectorEnv(gymnasium.vector.VectorEnv):  # type: ignore[type-arg, unused-ignore]
    """Each environment is a drop, and an episode its measured slots. All end together.

    An action [sector, band] is the share of its full power that a sector sends on each of `bands` equal parts
    of the band, for `slots_per_step` slots. `reward` takes the UEs' throughput over those, [drop, ue].
    """

    def __init__(
        self,
        num_envs: int = 1,
        config: Config = None,
        settings: Settings = None,
        *,
        bands: int = 1,
        slots_per_step: int = 10,
        reward: Callable[[Array], Array] = mean_log_throughput,
        **options: "Unpack[Options]",
    ) -> None:
        if any(isinstance(keys, Mapping) and "drops" in keys for keys in (config, settings)):
            raise InputError("num_envs takes the place of the setting drops. Leave that out.")
        self.simulation = simulation = Simulation(config, {**(settings or {}), "drops": num_envs}, **options)
        if not hasattr(simulation, "full_power"):
            raise InputError('power control sets the sectors\' powers, so direction must be "downlink".')
        if not 1 <= bands <= simulation.rbs:
            raise InputError(f"bands is {bands}, but must be from 1 to the {simulation.rbs} RBs.")
        if slots_per_step < 1:
            raise InputError(f"slots_per_step is {slots_per_step}, but must be 1 or more.")
        self.num_envs, self.slots_per_step, self._reward = num_envs, slots_per_step, reward
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self._band_of_rb = np.arange(simulation.rbs) * bands // simulation.rbs
        self._full_power = np.asarray(simulation.full_power)
        self._first_drop = 0  # of the next episode
        self._serving: Array | None = None
        bounds = np.tile(LOW, (simulation.sectors, 1)), np.tile(HIGH, (simulation.sectors, 1))
        self.single_observation_space = gymnasium.spaces.Box(*bounds)
        self.single_action_space = gymnasium.spaces.Box(0, 1, (simulation.sectors, bands))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Goes on to the next drops. A seed picks others at random, and options={"first_drop": n} those."""
        super().reset(seed=seed)
        if unknown := (options or {}).keys() - {"first_drop"}:
            raise InputError(f"there is no option {min(unknown)!r}. The only one is first_drop.")
        drawn = self._first_drop if seed is None else int(self.np_random.integers(SEEDED_DROPS))
        simulation = self.simulation
        simulation.reset((options or {}).get("first_drop", drawn))
        self._first_drop = simulation.first_drop + self.num_envs
        while simulation.slot < 0:
            simulation.step()
        self._serving = (
            np.asarray(simulation["ue/serving_sector"]) + simulation.sectors * np.c_[: self.num_envs]
        )
        return self._observe(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        simulation, no = self.simulation, np.zeros(self.num_envs, bool)
        if self._serving is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if simulation.done:
            return self.reset()[0], np.zeros(self.num_envs), no, no.copy(), {}
        shares = np.asarray(actions, np.float32)
        if shares.shape != self.action_space.shape or not ((shares >= 0) & (shares <= 1)).all():
            raise InputError(
                f"the actions must have the shape {self.action_space.shape}, and lie from 0 to 1."
            )
        power = shares[..., self._band_of_rb] * self._full_power
        slots = min(self.slots_per_step, simulation.slots - simulation.slot)
        bits = np.zeros((self.num_envs, simulation.ues))
        for _ in range(slots):
            simulation.step(relative_power=power)
            bits += np.asarray(simulation.delivered_bits)
        throughput_mbps = bits / (slots * simulation.slot_s * 1e6)
        info = {"throughput_mbps": throughput_mbps, "_throughput_mbps": ~no}
        return self._observe(), self._reward(throughput_mbps), no, no | simulation.done, info

    def _by_sector(self, reduce: np.ufunc, start: float, values: Any) -> Array:
        reduced = np.full(self.num_envs * self.simulation.sectors, start, float)
        reduce.at(reduced, np.ravel(np.asarray(self._serving)), np.asarray(values, float).ravel())
        return reduced.reshape(self.num_envs, -1)

    def _observe(self) -> Array:
        simulation = self.simulation
        sinr_db = 10 * np.log10(np.asarray(simulation.reported_sinr).mean(axis=2) + 1e-10)
        rate_mbps = np.asarray(simulation.average_rate_mbps)
        ues = self._by_sector(np.add, 0, np.ones(sinr_db.shape))
        features = (
            ues,
            self._by_sector(np.maximum, -np.inf, simulation["ue/coupling_loss_db"]),
            self._by_sector(np.minimum, np.inf, simulation["ue/geometry_db"]),
            self._by_sector(np.minimum, np.inf, sinr_db),
            self._by_sector(np.add, 0, sinr_db) / np.maximum(ues, 1),
            self._by_sector(np.minimum, np.inf, rate_mbps),
            self._by_sector(np.add, 0, rate_mbps) / np.maximum(ues, 1),
        )
        return np.asarray(
            np.where(ues[..., None] > 0, np.stack(features, axis=-1), 0).clip(LOW, HIGH), np.float32
        )


class PowerControlEnv(gymnasium.Env[Array, Array]):
    """One drop at a time. It takes the arguments of PowerControlVectorEnv after the first."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        self.vector = PowerControlVectorEnv(1, *arguments, **named)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        return self.vector.reset(seed=seed, options=options)[0][0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        if self.vector.simulation.done:
            raise gymnasium.error.ResetNeeded("the episode has ended: call reset")
        observation, reward, _, truncated, info = self.vector.step(np.asarray(action)[None])
        return (
            observation[0],
            float(reward[0]),
            False,
            bool(truncated[0]),
            {"throughput_mbps": info["throughput_mbps"][0]},
        )


gymnasium.register(
    "sectorsim/PowerControl-v0",
    entry_point="sectorsim.gym:PowerControlEnv",
    vector_entry_point="sectorsim.gym:PowerControlVectorEnv",
)
