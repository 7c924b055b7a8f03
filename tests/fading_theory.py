"""Closed forms for a tapped delay line with Jakes taps and an optional direct ray at zero delay.

The tap tables are entered here apart from the program's, so that a slip in either shows.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

# Rayleigh taps as delay:power in dB. TR 38.901 Tables 7.7.2-1 to 7.7.2-5; delays are in delay spreads.
SCALED_TAPS = {
    "tdl_a": """
        0:-13.4 0.3819:0 0.4025:-2.2 0.5868:-4 0.461:-6 0.5375:-8.2 0.6708:-9.9 0.575:-10.5 0.7618:-7.5
        1.5375:-15.9 1.8978:-6.6 2.2242:-16.7 2.1718:-12.4 2.4942:-15.2 2.5119:-10.8 3.0582:-11.3
        4.081:-12.7 4.4579:-16.2 4.5695:-18.3 4.7966:-18.9 5.0066:-16.6 5.3043:-19.9 9.6586:-29.7
    """,
    "tdl_b": """
        0:0 0.1072:-2.2 0.2155:-4 0.2095:-3.2 0.287:-9.8 0.2986:-1.2 0.3752:-3.4 0.5055:-5.2 0.3681:-7.6
        0.3697:-3 0.57:-8.9 0.5283:-9 1.1021:-4.8 1.2756:-5.7 1.5474:-7.5 1.7842:-1.9 2.0169:-7.6
        2.8294:-12.2 3.0219:-9.8 3.6187:-11.4 4.1067:-14.9 4.279:-9.2 4.7834:-11.3
    """,
    "tdl_c": """
        0:-4.4 0.2099:-1.2 0.2219:-3.5 0.2329:-5.2 0.2176:-2.5 0.6366:0 0.6448:-2.2 0.656:-3.9 0.6584:-7.4
        0.7935:-7.1 0.8213:-10.7 0.9336:-11.1 1.2285:-5.1 1.3083:-6.8 2.1704:-8.7 2.7105:-13.2 4.2589:-13.9
        4.6003:-13.9 5.4902:-15.8 5.6077:-17.1 6.3065:-16 6.6374:-15.7 7.0427:-21.6 8.6523:-22.8
    """,
    "tdl_d": """
        0:-13.5 0.035:-18.8 0.612:-21 1.363:-22.8 1.405:-17.9 1.804:-20.1 2.596:-21.9 1.775:-22.9
        4.042:-27.8 7.937:-23.6 9.424:-24.8 9.708:-30 12.525:-27.7
    """,
    "tdl_e": """
        0:-22.03 0.5133:-15.8 0.544:-18.1 0.563:-19.8 0.544:-22.9 0.7112:-22.4 1.9092:-18.6 1.9293:-20.8
        1.9589:-22.6 2.6426:-22.3 3.7136:-25.6 5.4524:-20.2 12.0034:-29.8 20.6519:-29.2
    """,
}
OWN_RAY_DB = {"tdl_d": -0.2, "tdl_e": -0.03}

# TS 36.104 Annex B.2 and ITU-R M.1225; delays are in ns.
FIXED_TAPS = {
    "flat": "0:0",
    "epa": "0:0 30:-1 70:-2 90:-3 110:-8 190:-17.2 410:-20.8",
    "eva": "0:0 30:-1.5 150:-1.4 310:-3.6 370:-0.6 710:-9.1 1090:-7 1730:-12 2510:-16.9",
    "etu": "0:-1 50:-1 120:-1 200:0 230:0 500:0 1600:-3 2300:-5 5000:-7",
    "ped_a": "0:0 110:-9.7 190:-19.2 410:-22.8",
    "ped_b": "0:0 200:-0.9 800:-4.9 1200:-8 2300:-7.8 3700:-23.9",
    "veh_a": "0:0 310:-1 710:-9 1090:-10 1730:-15 2510:-20",
    "veh_b": "0:-2.5 300:0 8900:-12.8 12900:-10 17100:-25.2 20000:-16",
}
PROFILES = [*FIXED_TAPS, *SCALED_TAPS]


@dataclass(frozen=True)
class Channel:
    """The taps' powers and the ray's add up to 1."""

    delays_s: np.ndarray
    powers: np.ndarray
    ray: float

    def power_cdf(self, power):
        """Exponential without a ray; noncentral chi-square, the square of a Rician, with one."""
        if self.ray == 0:
            return -np.expm1(-power)
        scale = 2 / (1 - self.ray)
        return stats.ncx2.cdf(scale * power, 2, scale * self.ray)

    def frequency_correlation(self, offsets_hz):
        """The correlation coefficient of the powers at two frequencies."""
        return self._power_correlation(
            np.exp(-2j * np.pi * offsets_hz[..., None] * self.delays_s) @ self.powers
        )

    def time_correlation(self, wavelengths, ray_cosine=0.0):
        """The same at two places on the UE's path. Without a ray it is J0 squared."""
        phase = 2 * np.pi * wavelengths
        return self._power_correlation((1 - self.ray) * special.j0(phase) * np.exp(1j * phase * ray_cosine))

    def _power_correlation(self, covariance):
        """From the scattered field's covariance, taken relative to the phase of the ray."""
        scattered = 1 - self.ray
        variance = scattered**2 + 2 * self.ray * scattered
        return (np.abs(covariance) ** 2 + 2 * self.ray * covariance.real) / variance


def channel(profile, k_factor_db=None, delay_spread_ns=300):
    """A profile; with a K-factor, as a line-of-sight link sees it."""
    taps = (SCALED_TAPS | FIXED_TAPS)[profile].split()
    delays, powers_db = np.array([tap.split(":") for tap in taps], float).T
    powers = 10 ** (powers_db / 10)
    if profile in OWN_RAY_DB:
        ray = 10 ** (OWN_RAY_DB[profile] / 10)
    else:
        ray = 0.0 if k_factor_db is None else 10 ** (k_factor_db / 10) * powers.sum()
    total = ray + powers.sum()
    unit_ns = delay_spread_ns if profile in SCALED_TAPS else 1
    return Channel(delays * unit_ns * 1e-9, powers / total, ray / total)


def rayleigh_outage(threshold, signal, interferers, noise):
    """P(SINR < threshold) when every link is Rayleigh, from the mean powers."""
    survival = np.exp(-threshold * noise / signal)
    for interferer in interferers:
        survival = survival / (1 + threshold * interferer / signal)
    return 1 - survival


def ks_distance(samples, cdf):
    """An upper bound on the Kolmogorov-Smirnov distance, loose by at most 1/10,000.

    It needs the CDF at 10,000 order statistics only, which matters for the slow Rician one.
    """
    ordered = np.sort(samples, axis=None)
    count = ordered.size
    ranks = np.unique(np.linspace(0, count - 1, 10_001).astype(int))
    theory = cdf(ordered[ranks].astype(float))
    above = (ranks[1:] + 1) / count - theory[:-1]
    below = theory[1:] - ranks[:-1] / count
    return np.max([above, below])
