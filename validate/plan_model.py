"""The optimiser's objectives in float64, and three plain searches, sharing nothing with the program.

Only positions and losses come from a run with output.links. The antenna gains are computed here.
A plan has a row for each sector, with the columns of PARAMETERS.
"""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Run = Mapping[str, Array]
Pattern = Callable[[Array, Array, Array], Array]

PARAMETERS = ("electrical_tilt_deg", "mechanical_tilt_deg", "azimuth_deg", "power_dbm")
OBJECTIVES = ("edge_sinr", "mean_sinr", "fair_throughput", "coverage")
MIN_BPS_HZ = 1e-3  # the floor under the rate in fair_throughput


def from_db(level_db: Array | float) -> Array:
    return np.asarray(10 ** (np.asarray(level_db, float) / 10))


def column_dbi(off_axis_deg: Array, elevation_deg: Array, tilt_deg: Array) -> Array:
    """The default antenna: ten elements of TR 38.901 Table 7.3-1, half a wavelength apart."""
    element = 8 - np.minimum(12 * (elevation_deg / 65) ** 2 + 12 * (off_axis_deg / 65) ** 2, 30)
    x = (np.sin(np.radians(elevation_deg)) + np.sin(np.radians(tilt_deg))) / 2
    return np.asarray(element + 10 * np.log10(np.maximum(10 * (np.sinc(10 * x) / np.sinc(x)) ** 2, 1e-6)))


def panel_dbi(off_axis_deg: Array, elevation_deg: Array, tilt_deg: Array) -> Array:
    """TR 36.814's form, with 17 dBi and beamwidths of 65 and 7 degrees."""
    vertical = np.minimum(12 * ((elevation_deg + tilt_deg) / 7) ** 2, 20)
    return np.asarray(17 - np.minimum(12 * (off_axis_deg / 65) ** 2 + vertical, 25))


def plan_of(run: Run) -> Array:
    return np.stack([run[f"sector/{name}"] for name in PARAMETERS], axis=1).astype(float)


class Links:
    """From each sector to the UEs of all drops. `images_m` are the shifts of wrap-around, as x + iy."""

    def __init__(self, run: Run, pattern: Pattern = column_dbi, images_m: Array | None = None) -> None:
        def place(group: str) -> tuple[Array, Array]:
            x, y, up = (run[f"{group}/{name}_m"].astype(float).ravel() for name in ("x", "y", "height"))
            return x + 1j * y, up + np.ravel(run.get(f"{group}/ground_m", 0))

        (ues, ue_up_m), (sectors, sector_up_m) = place("ue"), place("sector")
        direct = self.offset_m = ues - sectors[:, None]
        for shift in () if images_m is None else images_m:
            self.offset_m = np.where(abs(direct - shift) < abs(self.offset_m), direct - shift, self.offset_m)
        self.up_m = ue_up_m - sector_up_m[:, None]
        loss_db = run["link/path_loss_db"].astype(float) + run["link/shadowing_db"]
        loss_db += run["ue/penetration_loss_db"][..., None] + run["sector/feeder_loss_db"]
        self.loss_db = loss_db.reshape(len(ues), -1).T.copy()
        self.pattern = pattern

    def sector_mw(self, sector: int, settings: Array) -> Array:
        """What the UEs receive from one sector, for each row of settings."""
        tilt_deg, mechanical_deg, azimuth_deg, power_dbm = settings.T[..., None]
        turned = self.offset_m[sector] * np.exp(1j * np.radians(azimuth_deg))
        tipped = (turned.imag + 1j * self.up_m[sector]) * np.exp(1j * np.radians(mechanical_deg))
        off_axis_deg = np.degrees(np.arctan2(turned.real, tipped.real))
        elevation_deg = np.degrees(np.arctan2(tipped.imag, np.hypot(tipped.real, turned.real)))
        return from_db(power_dbm + self.pattern(off_axis_deg, elevation_deg, tilt_deg) - self.loss_db[sector])

    def received_mw(self, plan: Array) -> Array:
        return np.array([self.sector_mw(sector, row) for sector, row in enumerate(plan)])


@dataclass(frozen=True)
class Objective:
    """Scores are in dB, or a share for coverage, or the mean natural logarithm of the rate."""

    name: str
    subcarriers: int = 51 * 12
    subcarrier_hz: float = 30e3
    rsrp_threshold_dbm: float = -110
    sinr_threshold_db: float = -3
    max_sinr_db: float = 30
    load_sharing: bool = True
    weight: Array | None = None
    scored: Array | bool = True  # the other UEs only load their cells
    bias_db: Array | float = 0
    aggressors_over_noise: Array | float = 0

    def score(self, signal_mw: Array, total_mw: Array, serving: Array) -> Array:
        """The last axis is the UEs'."""
        noise_mw = 10**-16.5 * self.subcarriers * self.subcarrier_hz  # a noise figure of 9 dB
        sinr = signal_mw / (total_mw - signal_mw + noise_mw * (1 + self.aggressors_over_noise))
        traffic = np.ones(sinr.shape[-1]) if self.weight is None else self.weight
        weight = traffic * self.scored
        if self.name == "edge_sinr":
            order = np.argsort(sinr, axis=-1)
            rank = np.argmax(20 * np.cumsum(weight[order], axis=-1) > weight.sum(), axis=-1, keepdims=True)
            edge = np.take_along_axis(sinr, np.take_along_axis(order, rank, -1), -1)
            return np.asarray(10 * np.log10(edge[..., 0]))
        if self.name == "mean_sinr":
            values = 10 * np.log10(sinr)
        elif self.name == "coverage":
            strong = signal_mw / self.subcarriers >= from_db(self.rsrp_threshold_dbm)
            values = strong & (sinr >= from_db(self.sinr_threshold_db))
        else:
            values = np.log(np.log2(1 + np.clip(sinr, 2**MIN_BPS_HZ - 1, 10 ** (self.max_sinr_db / 10))))
            for cell in np.unique(serving[..., weight > 0]) if self.load_sharing else ():
                load = (serving == cell) @ traffic
                values -= (serving == cell) * np.log(np.where(load > 0, load, 1))[..., None]
        return np.asarray(values @ weight / weight.sum())

    def of(self, received_mw: Array) -> float:
        serving = np.argmax(received_mw.T * from_db(self.bias_db), axis=1)
        signal_mw = received_mw[serving, np.arange(len(serving))]
        return float(self.score(signal_mw, received_mw.sum(axis=0), serving))

    def gain(self, before: float, after: float) -> float:
        """In dB, in points of coverage, or in per cent of the rate's geometric mean."""
        if self.name == "fair_throughput":
            return float(100 * np.expm1(after - before))
        return (100 if self.name == "coverage" else 1) * (after - before)


def choices(plan: Array, tilts_deg: Array, turns_deg: Array) -> Array:
    """Each sector's settings, by sector, tilt, turn and parameter."""
    settings = np.tile(plan[:, None, None], (1, len(tilts_deg), len(turns_deg), 1))
    settings[..., 0] = tilts_deg[:, None]
    settings[..., 2] += turns_deg
    return settings


def best_of_all(links: Links, objective: Objective, settings: Array) -> float:
    """The best score of every combination of `choices`. The last two sectors' are scored at once."""
    *others, row_mw, column_mw = (links.sector_mw(s, own.reshape(-1, 4)) for s, own in enumerate(settings))
    pair_mw = np.array(np.broadcast_arrays(row_mw[:, None], column_mw))
    pair_best, pair_total, pair_serving = pair_mw.max(0), pair_mw.sum(0), len(others) + pair_mw.argmax(0)
    best = -np.inf
    for rest_mw in map(np.array, itertools.product(*others)):
        serving = np.where(pair_best > rest_mw.max(0), pair_serving, rest_mw.argmax(0))
        scores = objective.score(np.maximum(pair_best, rest_mw.max(0)), pair_total + rest_mw.sum(0), serving)
        best = max(best, scores.max())
    return float(best)


class Search:
    """A plan that changes one sector at a time, among `choices` and without selection bias."""

    def __init__(self, links: Links, objective: Objective, plan: Array, settings: Array) -> None:
        self.objective, self.plan, self.shape = objective, plan.copy(), settings.shape[1:3]
        self.settings = settings.reshape(len(plan), -1, 4)
        self.options_mw = [links.sector_mw(sector, own) for sector, own in enumerate(self.settings)]
        self.mw = links.received_mw(plan)
        self.signal_mw, self.total_mw, self.serving = self.mw.max(0), self.mw.sum(0), self.mw.argmax(0)
        self.score = objective.of(self.mw)

    def _with(self, sector: int, new_mw: Array) -> tuple[Array, Array, Array]:
        signal_mw, serving = self.signal_mw.copy(), self.serving.copy()
        own = np.flatnonzero(serving == sector)
        others_mw = self.mw[:, own]
        others_mw[sector] = 0
        signal_mw[own], serving[own] = others_mw.max(0), others_mw.argmax(0)
        total_mw = self.total_mw - self.mw[sector] + new_mw
        return np.maximum(signal_mw, new_mw), total_mw, np.where(new_mw > signal_mw, sector, serving)

    def _take(self, sector: int, option: int, score: float) -> None:
        self.signal_mw, self.total_mw, self.serving = self._with(sector, self.options_mw[sector][option])
        self.mw[sector], self.plan[sector] = self.options_mw[sector][option], self.settings[sector, option]
        self.score = score

    def _best_option(self, sector: int) -> tuple[float, int, int]:
        scores = self.objective.score(*self._with(sector, self.options_mw[sector]))
        return float(scores.max()), sector, int(scores.argmax())

    def one_at_a_time(self) -> Array:
        """Each sector in turn takes its best setting, until none changes."""
        before = -np.inf
        while self.score > before:
            before = self.score
            for score, sector, option in map(self._best_option, range(len(self.plan))):
                if score > self.score + 1e-12:
                    self._take(sector, option, score)
        return self.plan.copy()

    def best_change_first(self, sectors: int) -> Array:
        """Makes the best single change, until no more is possible within this many changed sectors."""
        changed: set[int] = set()
        while True:
            allowed = range(len(self.plan)) if len(changed) < sectors else changed
            score, sector, option = max(map(self._best_option, allowed))
            if score <= self.score + 1e-12:
                return self.plan.copy()
            self._take(sector, option, score)
            changed.add(sector)

    def anneal(self, seed: int, evaluations: int = 100_000) -> Array:
        """Metropolis, cooling from 1e-3 to 1e-5. Half the moves are to any setting, and half a step away."""
        random = np.random.default_rng(seed)
        at = abs(self.settings - self.plan[:, None]).sum(axis=2).argmin(axis=1)
        best, (tilts, turns) = (self.score, self.plan.copy()), self.shape
        sectors = random.integers(len(self.plan), size=evaluations)
        slacks = np.geomspace(1e-3, 1e-5, evaluations) * random.exponential(size=evaluations)
        for sector, slack, draw in zip(sectors, slacks, random.random(evaluations), strict=True):
            option = int(2 * draw * tilts * turns)
            if draw >= 0.5:
                down, right = ((1, 0), (-1, 0), (0, 1), (0, -1))[int(8 * draw) - 4]
                tilt, turn = divmod(at[sector], turns)
                option = (tilt + down) % tilts * turns + (turn + right) % turns
            score = float(self.objective.score(*self._with(sector, self.options_mw[sector][option])))
            if score > self.score - slack:
                self._take(sector, option, score)
                at[sector] = option
                if score > best[0]:
                    best = score, self.plan.copy()
        return best[1]
