"""TR 36.942's macro snapshots in float64. It shares no code, config or random draw with the program.

In a snapshot, each of a network's 57 sectors serves three UEs. Places are complex numbers, in metres.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SITE_DISTANCE_M = 750
SIXTH = np.exp(1j * np.pi / 3)
SITES = SITE_DISTANCE_M * np.array(
    [a + b * SIXTH for a in range(-2, 3) for b in range(-2, 3) if abs(a + b) <= 2]
)
PERIODS = SITE_DISTANCE_M * (3 + 2 * SIXTH) * np.array([1, SIXTH])  # the 19 sites tile the plane with these
BORESIGHTS_DEG = np.array([0, 120, 240])  # at neighbouring sites
SHIFT = SITE_DISTANCE_M * (1 + SIXTH) / 3
SECTORS, SERVED, CANDIDATES = 57, 3, 800
OWN = np.arange(SECTORS)
MIN_COUPLING_LOSS_DB = 70
# From the aggressor's block (column) into the victim's (row): only the two that touch have the nominal ACIR.
LEAKAGE = 10 ** (-np.array([[13, 13, 13], [13, 13, 13], [0, 13, 13]]) / 10)
POWER_SETS = {"uplink_set_1": (1.0, 112), "uplink_set_2": (0.8, 129)}  # gamma, and CLx in dB
LIMIT_PERCENT = 5


class Levels(NamedTuple):
    """Powers at each served UE's receiver, in mW."""

    signal: Array
    own: Array  # the network's own interference, and the noise
    aggressor: Array  # before the ACIR


def linear(level_db: Any) -> Any:
    return 10 ** (level_db / 10)


def wrapped(offsets: Array) -> Array:
    """The shortest of the offsets that differ by whole periods."""
    in_periods = offsets / PERIODS[0]
    second = in_periods.imag / SIXTH.imag
    first = in_periods.real - second * SIXTH.real
    inside = first % 1 * PERIODS[0] + second % 1 * PERIODS[1]
    images = inside[..., None] - np.array([0, *PERIODS, PERIODS.sum()])
    return np.take_along_axis(images, np.abs(images).argmin(-1)[..., None], -1)[..., 0]


def coupling_loss_db(rng: np.random.Generator, ues: Array, common: Array, sites: Array) -> Array:
    """By UE and sector. `common` is the normal draw that a UE has towards all sites."""
    offsets = wrapped(ues[:, None] - sites)
    shadowing_db = 10 * np.sqrt(0.5) * (common[:, None] + rng.standard_normal(offsets.shape))
    loss_db = 128.1 + 37.6 * np.log10(np.abs(offsets) / 1000) + shadowing_db
    off_deg = (np.angle(offsets, deg=True)[..., None] - BORESIGHTS_DEG + 180) % 360 - 180
    gain_dbi = 15 - np.minimum(12 * (off_deg / 65) ** 2, 20)
    return np.asarray(np.maximum(loss_db[..., None] - gain_dbi, MIN_COUPLING_LOSS_DB)).reshape(-1, SECTORS)


def served_ues(rng: np.random.Generator, sites: Array, others: Array, margin_db: float) -> list[Array]:
    """Their losses to their own network and to the other one, by serving sector, UE and sector.

    A UE attaches to any of the sectors within the handover margin of its best.
    """
    while True:
        ues, common = rng.random((CANDIDATES, 2)) @ PERIODS, rng.standard_normal(CANDIDATES)
        own_db = coupling_loss_db(rng, ues, common, sites)
        near = own_db <= own_db.min(1, keepdims=True) + margin_db
        serving = (near * rng.random(near.shape)).argmax(1)
        counts = np.bincount(serving, minlength=SECTORS)
        if counts.min() >= SERVED:
            break
    starts = counts.cumsum() - counts
    chosen = np.argsort(serving, kind="stable")[(starts[:, None] + np.arange(SERVED)).ravel()]
    other_db = coupling_loss_db(rng, ues[chosen], common[chosen], others)
    return [each.reshape(SECTORS, SERVED, SECTORS) for each in (own_db[chosen], other_db)]


def snapshot(rng: np.random.Generator, margin_db: float) -> dict[str, Levels]:
    victim_db, victim_across_db = served_ues(rng, SITES, SITES + SHIFT, margin_db)
    aggressor_db, aggressor_across_db = served_ues(rng, SITES + SHIFT, SITES, margin_db)
    heard = linear(46 - victim_db)
    signal, noise = heard[OWN, :, OWN], linear(-174 + 9) * 50 * 180e3
    levels = {"downlink": Levels(signal, heard.sum(2) - signal + noise, linear(46 - victim_across_db).sum(2))}
    for name, (gamma, full_power_loss_db) in POWER_SETS.items():
        victim_dbm, aggressor_dbm = (
            24 + np.clip(gamma * (each[OWN, :, OWN] - full_power_loss_db), -54, 0)[..., None]
            for each in (victim_db, aggressor_db)
        )
        heard = linear(victim_dbm - victim_db)
        signal, noise = heard[OWN, :, OWN], linear(-174 + 5) * 16 * 180e3
        leaked = LEAKAGE @ linear(aggressor_dbm - aggressor_across_db).sum(0)
        levels[name] = Levels(signal, heard.sum(0).T - signal + noise, leaked.T)
    return levels


def simulate(snapshots: int, margin_db: float, seed: int = 1) -> dict[str, Levels]:
    rng = np.random.default_rng(seed)
    drawn = [snapshot(rng, margin_db) for _ in range(snapshots)]
    return {case: Levels(*np.stack([each[case] for each in drawn], axis=1)) for case in drawn[0]}


def rate_bps_hz(case: str, sinr: Array) -> Array:
    efficiency, cap = (0.6, 4.4) if case == "downlink" else (0.4, 2.0)
    return np.where(sinr < 0.1, 0, np.minimum(efficiency * np.log2(1 + sinr), cap))


def loss_percent(figure: str, baseline: Array, disturbed: Array) -> float:
    """Of the "mean", or at the "edge", which is the 5th percentile."""
    before, after = (
        each.mean() if figure == "mean" else np.percentile(each, 5) for each in (baseline, disturbed)
    )
    return float(100 * (1 - after / before))


def loss_at(case: str, figure: str, levels: Levels, acir_db: float) -> float:
    signal, own, aggressor = levels
    disturbed = rate_bps_hz(case, signal / (own + aggressor / linear(acir_db)))
    return loss_percent(figure, rate_bps_hz(case, signal / own), disturbed)


def required_acir_db(case: str, figure: str, levels: Levels) -> float:
    low, high = 0.0, 64.0
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (middle, high) if loss_at(case, figure, levels, middle) > LIMIT_PERCENT else (low, middle)
    return (low + high) / 2
