"""ITU-R P.1812 for the median location, in double precision, equation by equation.

It shares nothing with the C code, which the tests hold to it. Distances are km, heights m, frequencies GHz
and angles mrad; the symbols and the numbers in brackets are those of P.1812-6.
"""

from dataclasses import dataclass
from math import acos, atan, cos, exp, log, log10, pi, sqrt, tanh

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
SEA, COASTAL_LAND, INLAND = 1, 3, 4


@dataclass
class Link:
    d_km: Array
    h_m: Array
    clutter_m: Array
    zone: NDArray[np.int64]
    frequency_ghz: float
    tx_height_m: float
    rx_height_m: float
    time_percent: float = 50
    vertical: bool = True
    latitude_deg: float = 45
    delta_n: float = 45
    n0: float = 325
    tx_coast_km: float = 500
    rx_coast_km: float = 500


def inverse_normal(x: float) -> float:
    x = min(max(x, 1e-6), 0.999999)
    if x > 0.5:
        return -inverse_normal(1 - x)
    t = sqrt(-2 * log(x))
    return t - (2.515516698 + 0.802853 * t + 0.010328 * t**2) / (
        1 + 1.432788 * t + 0.189269 * t**2 + 0.001308 * t**3
    )


def knife_edge_db(nu: float) -> float:  # (12)
    return 6.9 + 20 * log10(sqrt((nu - 0.1) ** 2 + 1) + nu - 0.1) if nu > -0.78 else 0


def longest_run_km(owned_km: Array, member: NDArray[np.bool_]) -> float:
    run = np.cumsum(~member)
    return float(np.bincount(run, owned_km * member).max())


def clearances(di: Array, d: float, y: Array, ta: float, ra: float, ap: float, lam: float) -> Array:  # (15)
    z = y + 500 * di * (d - di) / ap
    nu: Array = (z - (ta * (d - di) + ra * di) / d) * np.sqrt(0.002 * d / (lam * di * (d - di)))
    return nu


def bullington_db(di: Array, d: float, y: Array, ta: float, ra: float, ap: float, lam: float) -> float:
    z = y + 500 * di * (d - di) / ap
    stim = float(np.max((z - ta) / di))  # (13)
    if stim < (ra - ta) / d:  # (14)
        nu = float(np.max(clearances(di, d, y, ta, ra, ap, lam)))
    else:
        srim = float(np.max((z - ra) / (d - di)))  # (17)
        dbp = (ra - ta + srim * d) / (stim + srim)  # (18)
        nu = (ta + stim * dbp - (ta * (d - dbp) + ra * dbp) / d) * sqrt(
            0.002 * d / (lam * dbp * (d - dbp))
        )  # (19)
    luc = knife_edge_db(nu)
    return luc + (1 - exp(-luc / 6)) * (10 + 0.02 * d)  # (21)


def first_term_db(link: Link, d: float, omega: float, a: float, b: float, r: float) -> float:
    f = link.frequency_ghz

    def over(eps: float, sigma: float) -> float:
        k: float = 0.036 * (r * f) ** (-1 / 3) * ((eps - 1) ** 2 + (18 * sigma / f) ** 2) ** -0.25  # (29)
        if link.vertical:
            k *= sqrt(eps**2 + (18 * sigma / f) ** 2)
        beta = (1 + 1.6 * k**2 + 0.67 * k**4) / (1 + 4.5 * k**2 + 1.53 * k**4)  # (30)
        x = 21.88 * beta * (f / r**2) ** (1 / 3) * d  # (31)
        fx: float = 11 + 10 * log10(x) - 17.6 * x if x >= 1.6 else -20 * log10(x) - 5.6488 * x**1.425  # (33)

        def height_gain(h: float) -> float:
            y = beta * 0.9575 * beta * (f**2 / r) ** (1 / 3) * h  # (32), (35)
            g = 17.6 * sqrt(y - 1.1) - 5 * log10(y - 1.1) - 8 if y > 2 else 20 * log10(y + 0.1 * y**3)
            return max(g, 2 + 20 * log10(k))  # (34)

        return -fx - height_gain(a) - height_gain(b)  # (36)

    return omega * over(80, 5) + (1 - omega) * over(22, 0.003)  # (28)


def sphere_db(link: Link, d: float, omega: float, a: float, b: float, ap: float) -> float:
    if d >= sqrt(2 * ap) * (sqrt(0.001 * a) + sqrt(0.001 * b)):  # (22)
        return first_term_db(link, d, omega, a, b, ap)
    c, q = (a - b) / (a + b), 250 * d**2 / (ap * (a + b))
    s = 2 * sqrt((q + 1) / (3 * q)) * cos(pi / 3 + acos(1.5 * c * sqrt(3 * q / (q + 1) ** 3)) / 3)  # (24)
    dse1 = d * (1 + s) / 2
    dse2 = d - dse1
    hse = ((a - 500 * dse1**2 / ap) * dse2 + (b - 500 * dse2**2 / ap) * dse1) / d  # (23)
    hreq = 17.456 * sqrt(dse1 * dse2 * 0.2998 / link.frequency_ghz / d)  # (25)
    if hse > hreq:
        return 0
    aem = 500 * (d / (sqrt(a) + sqrt(b))) ** 2  # (26)
    return (1 - hse / hreq) * max(0, first_term_db(link, d, omega, a, b, aem))  # (27)


def terms(link: Link) -> dict[str, float]:
    """Every term, under the names that `sectorsim path --json` gives them."""
    x, h, f, p = link.d_km, link.h_m, link.frequency_ghz, link.time_percent
    d, di, hi, lam = float(x[-1]), x[1:-1], h[1:-1], 0.2998 / f
    hts, hrs = h[0] + link.tx_height_m, h[-1] + link.rx_height_m

    # Climate
    owned_km = np.diff(np.concatenate([[0], (x[1:] + x[:-1]) / 2, [d]]))
    omega = float(owned_km[link.zone == SEA].sum()) / d
    dtm, dlm = longest_run_km(owned_km, link.zone != SEA), longest_run_km(owned_km, link.zone == INLAND)
    tau = 1 - exp(-4.12e-4 * dlm**2.41)  # (3)
    mu1 = min(1, (10 ** (-dtm / (16 - 6.6 * tau)) + 10 ** (-5 * (0.496 + 0.354 * tau))) ** 0.2)  # (2)
    phi = abs(link.latitude_deg)
    beta0 = (
        10 ** (1.67 - 0.015 * phi) * mu1 * mu1 ** (-0.935 + 0.0176 * phi)
        if phi <= 70
        else 4.17 * mu1 * mu1**0.3
    )
    ae, ab = 6371 * 157 / (157 - link.delta_n), 6371 * 3  # (6), (7)

    # Horizons
    th_i = 1000 * np.arctan((hi - hts) / (1000 * di) - di / (2 * ae))  # (75)
    th_t = 1000 * atan((hrs - hts) / (1000 * d) - d / (2 * ae))  # (76)
    if th_i.max() > th_t:
        th_j = 1000 * np.arctan((hi - hrs) / (1000 * (d - di)) - (d - di) / (2 * ae))  # (80)
        it, ir = int(np.argmax(th_i)), len(di) - 1 - int(np.argmax(th_j[::-1]))
        th_t, th_r = th_i[it], th_j[ir]
    else:
        th_r = 1000 * atan((hts - hrs) / (1000 * d) - d / (2 * ae))  # (79)
        it = ir = len(di) - 1 - int(np.argmax(clearances(di, d, hi, hts, hrs, ae, lam)[::-1]))
    dlt, dlr = di[it], d - di[ir]
    theta = 1000 * d / ae + th_t + th_r  # (82)

    # The smooth earth
    v1 = np.sum(np.diff(x) * (h[1:] + h[:-1]))  # (83)
    v2 = np.sum(np.diff(x) * (h[1:] * (2 * x[1:] + x[:-1]) + h[:-1] * (x[1:] + 2 * x[:-1])))  # (84)
    hst, hsr = (2 * v1 * d - v2) / d**2, (v2 - v1 * d) / d**2  # (85), (86)
    above = hi - (hts * (d - di) + hrs * di) / d
    hobs, at, ar = above.max(), np.max(above / di), np.max(above / (d - di))  # (87)
    hstp, hsrp = (
        (hst - hobs * at / (at + ar), hsr - hobs * ar / (at + ar)) if hobs > 0 else (hst, hsr)
    )  # (88)
    hstd, hsrd = min(hstp, h[0]), min(hsrp, h[-1])  # (89)
    hst, hsr = min(hst, h[0]), min(hsr, h[-1])  # (90)
    hte, hre = hts - hst, hrs - hsr  # (92)
    hm = np.max((hi - hst - (hsr - hst) / d * di)[min(it, ir) : max(it, ir) + 1])  # (91), (93)

    # Line of sight
    lbfs = 92.4 + 20 * log10(f) + 10 * log10(d**2 + ((hts - hrs) / 1000) ** 2)  # (8)
    lb0p, lb0b = (
        lbfs + 2.6 * (1 - exp(-0.1 * (dlt + dlr))) * log10(t / 50) for t in (p, beta0)
    )  # (9) to (11)

    # Diffraction
    def diffraction(ap: float) -> tuple[float, float, float, float]:
        a, b = hts - hstd, hrs - hsrd  # (37), (38)
        actual = bullington_db(di, d, hi + link.clutter_m[1:-1], hts, hrs, ap, lam)
        smooth, sphere = bullington_db(di, d, 0 * hi, a, b, ap, lam), sphere_db(link, d, omega, a, b, ap)
        return actual, smooth, sphere, actual + max(sphere - smooth, 0)  # (39)

    lbulla, lbulls, ldsph, ld50 = diffraction(ae)
    fi = inverse_normal(p / 100) / inverse_normal(beta0 / 100) if p > beta0 else 1  # (40)
    ldp = ld50 if p == 50 else ld50 + fi * (diffraction(ab)[3] - ld50)  # (41)
    lbd50, lbd = lbfs + ld50, lb0p + ldp  # (42), (43)

    # Troposcatter
    lf = 25 * log10(f) - 2.5 * log10(f / 2) ** 2  # (45)
    lbs = 190.1 + lf + 20 * log10(d) + 0.573 * theta - 0.15 * link.n0 - 10.125 * log10(50 / p) ** 0.7  # (44)

    # Ducting
    af = (
        102.45 + 20 * log10(f) + 20 * log10(dlt + dlr) + (45.375 - 137 * f + 92.5 * f**2 if f < 0.5 else 0)
    )  # (47)
    dct = 0 if link.zone[0] == SEA else link.tx_coast_km
    dcr = 0 if link.zone[-1] == SEA else link.rx_coast_km
    for th, dl, dc, hs in ((th_t, dlt, dct, hts), (th_r, dlr, dcr, hrs)):
        if (u := th - 0.1 * dl) > 0:
            af += 20 * log10(1 + 0.361 * u * sqrt(f * dl)) + 0.264 * u * f ** (1 / 3)  # (48)
        if omega >= 0.75 and dc <= dl and dc <= 5:
            af -= 3 * exp(-0.25 * dc**2) * (1 + tanh(0.07 * (50 - hs)))  # (49)
    duct_angle = 1000 * d / ae + min(th_t, 0.1 * dlt) + min(th_r, 0.1 * dlr)  # (52)
    alpha = max(-3.4, -0.6 - 3.5e-9 * d**3.1 * tau)
    mu2 = min(1, (500 * d**2 / (ae * (sqrt(hte) + sqrt(hre)) ** 2)) ** alpha)  # (55)
    mu3 = exp(-4.6e-5 * (hm - 10) * (43 + 6 * min(d - dlt - dlr, 40))) if hm > 10 else 1  # (56)
    beta = beta0 * mu2 * mu3  # (54)
    gamma = 1.076 * (2.0058 - log10(beta)) ** -1.012
    gamma *= exp(-(9.51 - 4.8 * log10(beta) + 0.198 * log10(beta) ** 2) * 1e-6 * d**1.13)
    time_db = -12 + (1.2 + 3.7e-3 * d) * log10(p / beta) + 12 * (p / beta) ** gamma  # (53)
    lba = af + 5e-5 * ae * f ** (1 / 3) * duct_angle + time_db  # (46), (50), (51)

    # Blending
    fj = 1 - 0.5 * (1 + tanh(2.4 * (theta - 0.3) / 0.3))  # (57)
    fk = 1 - 0.5 * (1 + tanh(1.5 * (d - 20) / 20))  # (58)
    lminb0p = (
        lb0p + (1 - omega) * ldp if p < beta0 else lbd50 + (lb0b + (1 - omega) * ldp - lbd50) * fi
    )  # (59)
    lminbap = 2.5 * np.logaddexp(lba / 2.5, lb0p / 2.5)  # (60)
    lbda = lbd if lminbap > lbd else lminbap + (lbd - lminbap) * fk  # (61)
    lbam = lbda + (lminb0p - lbda) * fj  # (62)
    lbc = -5 * log10(10 ** (-0.2 * lbs) + 10 ** (-0.2 * lbam))  # (63)

    return {
        "distance_km": d,
        "sea_fraction": omega,
        "longest_land_km": dtm,
        "longest_inland_km": dlm,
        "beta0_percent": beta0,
        "earth_radius_km": ae,
        "tx_horizon_km": dlt,
        "rx_horizon_km": dlr,
        "tx_horizon_mrad": th_t,
        "rx_horizon_mrad": th_r,
        "angular_distance_mrad": theta,
        "tx_smooth_earth_m": hstd,
        "rx_smooth_earth_m": hsrd,
        "tx_effective_height_m": hte,
        "rx_effective_height_m": hre,
        "roughness_m": hm,
        "free_space_db": lbfs,
        "line_of_sight_db": lb0p,
        "bullington_db": lbulla,
        "bullington_smooth_db": lbulls,
        "spherical_earth_db": ldsph,
        "median_diffraction_db": ld50,
        "diffraction_db": ldp,
        "troposcatter_db": lbs,
        "ducting_db": lba,
        "blended_db": lbam,
        "path_loss_db": max(lb0p, lbc),  # (69)
    }
