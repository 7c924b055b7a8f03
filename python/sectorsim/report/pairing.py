"""Differences between two runs, drop by drop. Runs of one seed share their draws, so most noise cancels."""

import math

import numpy as np

from .result import Array, Result

# As for the intervals in /summary:
MAX_SECTIONS = 20
MIN_VALUES_BEYOND = 5


def mismatch(first: Result, other: Result) -> str:
    """Why two runs cannot be paired, or nothing if they can."""
    if first.is_snapshots or other.is_snapshots:
        return "snapshots keep no UEs"
    if first.setting("seed") != other.setting("seed"):
        return f"their seeds differ ({first.setting('seed')} and {other.setting('seed')})"
    for what, ours, theirs in zip(
        ("drops", "UEs"), first.shape("ue/x_m"), other.shape("ue/x_m"), strict=True
    ):
        if ours != theirs:
            return f"their numbers of {what} differ ({ours} and {theirs})"
    return ""


def student_t(freedom: int) -> float:
    """The 97.5% point. With t = sqrt(freedom) tan(a), the density of a goes as cos(a)^(freedom - 1)."""
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20001)
    density = np.cos(angles) ** (freedom - 1)
    area = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * area[-1], area, angles))


def half_width(samples: Array) -> Array:
    """Of the 95% interval of the mean along the first axis; NaN from a single sample."""
    count = len(samples)
    if count < 2:
        return np.full(samples.shape[1:], np.nan)
    return np.asarray(student_t(count - 1) * samples.std(axis=0, ddof=1) / math.sqrt(count))


def counted_values(result: Result, path: str) -> Array:
    """By drop and UE, with NaN for the UEs that /summary leaves out."""
    values = result.read(path).astype(float)
    activity = {
        "ue/effective_sinr_db": "ue/rb_share",
        "ue/tx_power_dbm": "ue/rb_share",
        "ue/perceived_throughput_mbps": "ue/files",
    }.get(path)
    if activity and activity in result:
        values[result.read(activity) == 0] = np.nan
    return values


def mean_difference(first: Array, other: Array) -> tuple[float, float]:
    """The change in the mean of the drops' means, and the half-width of its interval."""
    changes = np.nanmean(other, axis=1) - np.nanmean(first, axis=1)
    changes = changes[~np.isnan(changes)]
    return float(changes.mean()), float(half_width(changes))


def percentile_differences(first: Array, other: Array, percent: Array) -> tuple[Array, Array]:
    """The changes in the pooled percentiles, and half-widths from their spread among sections of drops."""

    def change(ours: Array, theirs: Array, at: Array) -> Array:
        return np.asarray(np.nanpercentile(theirs, at) - np.nanpercentile(ours, at))

    values = min(np.count_nonzero(~np.isnan(run)) for run in (first, other))
    beyond = values * np.minimum(percent, 100 - percent) / 100
    counts = np.minimum(beyond // MIN_VALUES_BEYOND, min(len(first), MAX_SECTIONS)).astype(int)
    half_widths = np.full(len(percent), np.nan)
    for count in set(counts[counts > 1].tolist()):
        sections = zip(np.array_split(first, count), np.array_split(other, count), strict=True)
        chosen = counts == count
        half_widths[chosen] = half_width(np.array([change(*pair, percent[chosen]) for pair in sections]))
    return change(first, other, percent), half_widths
