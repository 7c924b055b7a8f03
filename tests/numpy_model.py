"""The downlink budget in float64, written from TR 38.901 and sharing nothing with the program.

It takes from a result only the positions and the random draws. Everything else comes from the config,
a dict with dotted keys. Link arrays have the shape (drop, ue, sector).
"""

from dataclasses import dataclass

import numpy as np
from numpy import log10

LIGHT_M_S = 299_792_458.0
BREAKPOINT_LIGHT_M_S = 3.0e8
ARRAY_FACTOR_FLOOR_DB = -60
COUPLING_LOSS_CAP_DB = 250

DEFAULTS = {
    "carrier.frequency_ghz": 3.5,
    "carrier.subcarrier_khz": 30,
    "carrier.resource_blocks": 51,
    "layout.type": "hex",
    "layout.rings": 2,
    "layout.wrap_around": True,
    "sector.power_dbm": 46,
    "sector.feeder_loss_db": 0,
    "sector.antenna": "3gpp",
    "sector.elements": 10,
    "sector.element_spacing_wavelengths": 0.5,
    "sector.element_gain_dbi": 8,
    "sector.horizontal_beamwidth_deg": 65,
    "sector.vertical_beamwidth_deg": 65,
    "sector.front_to_back_db": 30,
    "sector.side_lobe_db": 30,
    "sector.electrical_tilt_deg": 12,
    "sector.mechanical_tilt_deg": 0,
    "ue.noise_figure_db": 9,
    "propagation.model": "uma",
    "propagation.office": "open",
    "propagation.building_height_m": 5,
    "propagation.street_width_m": 20,
    "propagation.exponent": 3.5,
    "propagation.reference_distance_m": 1,
}
SITE_DISTANCE_M = {"uma": 500, "umi": 200, "rma": 1732}


@dataclass(frozen=True)
class Paths:
    """From each sector, or its nearest wrap-around image, to each UE."""

    east_m: np.ndarray
    north_m: np.ndarray
    sector_height_m: np.ndarray
    ue_height_m: np.ndarray

    @property
    def distance_2d_m(self):
        return np.hypot(self.east_m, self.north_m)

    @property
    def distance_3d_m(self):
        return np.hypot(self.distance_2d_m, self.ue_height_m - self.sector_height_m)


@dataclass(frozen=True)
class Budget:
    path_loss_db: np.ndarray
    array_factor_db: np.ndarray
    antenna_gain_db: np.ndarray
    coupling_loss_db: np.ndarray
    received_dbm: np.ndarray
    noise_dbm: float


def to_db(ratio):
    with np.errstate(divide="ignore"):
        return 10 * log10(ratio)


def from_db(level_db):
    return 10 ** (np.asarray(level_db, float) / 10)


def setting(config, key):
    return config[key] if key in config else DEFAULTS[key]


def sector_setting(config, name):
    """One value for each listed sector, or one for all."""
    shared = setting(config, f"sector.{name}")
    return np.array([sector.get(name, shared) for sector in config.get("layout.sectors", [{}])])


def image_shifts_m(config):
    """As complex numbers: no shift, and with wrap-around the six that tile the plane with the grid."""
    if setting(config, "layout.type") != "hex" or not setting(config, "layout.wrap_around"):
        return np.zeros(1, complex)
    spacing_m = config.get("layout.site_distance_m") or SITE_DISTANCE_M[setting(config, "propagation.model")]
    rings = setting(config, "layout.rings")
    turn = np.exp(1j * np.pi / 3)
    return np.append(0, spacing_m * (rings + 1 + rings * turn) * turn ** np.arange(6))


def paths(config, result):
    ues = result["ue/x_m"].astype(float) + 1j * result["ue/y_m"].astype(float)
    sectors = result["sector/x_m"].astype(float) + 1j * result["sector/y_m"].astype(float)
    direct = nearest = ues[..., None] - sectors
    for shift in image_shifts_m(config):
        nearest = np.where(np.abs(direct - shift) < np.abs(nearest), direct - shift, nearest)
    heights_m = result["sector/height_m"].astype(float), result["ue/height_m"].astype(float)[..., None]
    return Paths(nearest.real, nearest.imag, *heights_m)


def free_space_db(distance_m, frequency_ghz):
    return 20 * log10(4 * np.pi * distance_m * frequency_ghz * 1e9 / LIGHT_M_S)


def breakpoint_m(config, sector_height_m, ue_height_m, environment_height_m=1.0):
    """Table 7.4.1-1, notes 1 and 5."""
    per_wavelength = setting(config, "carrier.frequency_ghz") * 1e9 / BREAKPOINT_LIGHT_M_S
    if setting(config, "propagation.model") == "rma":
        return 2 * np.pi * sector_height_m * ue_height_m * per_wavelength
    sector_m = np.maximum(sector_height_m - environment_height_m, 0.1)
    ue_m = np.maximum(ue_height_m - environment_height_m, 0.1)
    return 4 * sector_m * ue_m * per_wavelength


def path_loss_db(config, path, los, environment_height_m):
    """Table 7.4.1-1, free space and log-distance."""
    model = setting(config, "propagation.model")
    fc = setting(config, "carrier.frequency_ghz")
    d = np.maximum(path.distance_3d_m, 1)
    if model == "free_space":
        return free_space_db(d, fc)
    if model == "log_distance":
        d0 = setting(config, "propagation.reference_distance_m")
        loss_at_d0 = config.get("propagation.reference_loss_db", free_space_db(d0, fc))
        return loss_at_d0 + 10 * setting(config, "propagation.exponent") * log10(d / d0)
    if model == "inh":
        clear = 32.4 + 17.3 * log10(d) + 20 * log10(fc)
        blocked = 17.3 + 38.3 * log10(d) + 24.9 * log10(fc)
    elif model == "rma":
        clear, blocked = _rural_db(config, path, d, fc)
    else:
        clear, blocked = _urban_db(config, path, d, fc, environment_height_m)
    return np.where(los, clear, np.maximum(clear, blocked))


def _urban_db(config, path, d, fc, environment_height_m):
    h_bs, h_ut = path.sector_height_m, path.ue_height_m
    d_bp = breakpoint_m(config, h_bs, h_ut, environment_height_m)
    x = log10(d_bp**2 + (h_bs - h_ut) ** 2)
    if setting(config, "propagation.model") == "uma":
        near, far = 28 + 22 * log10(d), 28 + 40 * log10(d) - 9 * x
        blocked = 13.54 + 39.08 * log10(d) + 20 * log10(fc) - 0.6 * (h_ut - 1.5)
    else:
        near, far = 32.4 + 21 * log10(d), 32.4 + 40 * log10(d) - 9.5 * x
        blocked = 22.4 + 35.3 * log10(d) + 21.3 * log10(fc) - 0.3 * (h_ut - 1.5)
    return np.where(path.distance_2d_m <= d_bp, near, far) + 20 * log10(fc), blocked


def _rural_db(config, path, d, fc):
    h_bs, h_ut = path.sector_height_m, path.ue_height_m
    h = setting(config, "propagation.building_height_m")
    d_bp = breakpoint_m(config, h_bs, h_ut)

    def near(distance_m):
        slope, offset = min(0.03 * h**1.72, 10), min(0.044 * h**1.72, 14.77)
        spreading = 20 * log10(40 * np.pi * distance_m * fc / 3)
        return spreading + slope * log10(distance_m) - offset + 0.002 * distance_m * log10(h)

    clear = np.where(path.distance_2d_m <= d_bp, near(d), near(d_bp) + 40 * log10(d / d_bp))
    blocked = (
        161.04
        - 7.1 * log10(setting(config, "propagation.street_width_m"))
        + 7.5 * log10(h)
        - (24.37 - 3.7 * (h / h_bs) ** 2) * log10(h_bs)
        + (43.42 - 3.1 * log10(h_bs)) * (log10(d) - 3)
        + 20 * log10(fc)
        - (3.2 * log10(11.75 * h_ut) ** 2 - 4.97)
    )
    return clear, blocked


def high_ue_term(distance_m, ue_height_m):
    """C(d, hUT) of UMa, in both the line-of-sight probability and the environment height."""
    height_term = (np.maximum(ue_height_m - 13, 0) / 10) ** 1.5
    return (distance_m > 18) * height_term * 1.25 * (distance_m / 100) ** 3 * np.exp(-distance_m / 150)


def los_probability(config, outdoor_distance_m, ue_height_m):
    """Table 7.4.2-1."""
    model = setting(config, "propagation.model")
    d = outdoor_distance_m
    if model in ("uma", "umi"):
        near = 18 / np.maximum(d, 18)
        probability = near + np.exp(-d / (63 if model == "uma" else 36)) * (1 - near)
        if model == "uma":
            probability = probability * (1 + high_ue_term(d, ue_height_m))
    elif model == "rma":
        probability = np.exp(-(d - 10) / 1000)
    elif setting(config, "propagation.office") == "open":
        probability = np.where(d <= 49, np.exp(-(d - 5) / 70.8), 0.54 * np.exp(-(d - 49) / 211.7))
    else:
        probability = np.where(d < 6.5, np.exp(-(d - 1.2) / 4.7), 0.32 * np.exp(-(d - 6.5) / 32.6))
    return np.minimum(probability, 1)


def wall_loss_db(frequency_ghz, high_loss):
    """Tables 7.4.3-1 and 7.4.3-2."""
    glass, coated_glass = from_db(-2 - 0.2 * frequency_ghz), from_db(-23 - 0.3 * frequency_ghz)
    concrete = from_db(-5 - 4 * frequency_ghz)
    return 5 - to_db(np.where(high_loss, 0.7 * coated_glass + 0.3 * concrete, 0.3 * glass + 0.7 * concrete))


def antenna_db(config, path, azimuth_deg):
    """The element's gain (Table 7.3-1) and the array factor, in the antenna's own axes (clause 7.1)."""
    bearing = np.radians(azimuth_deg.astype(float))
    tilt = np.radians(sector_setting(config, "mechanical_tilt_deg"))
    rise_m = path.ue_height_m - path.sector_height_m
    ahead_m = path.east_m * np.sin(bearing) + path.north_m * np.cos(bearing)
    right_m = path.east_m * np.cos(bearing) - path.north_m * np.sin(bearing)
    forward_m = ahead_m * np.cos(tilt) - rise_m * np.sin(tilt)
    up_m = ahead_m * np.sin(tilt) + rise_m * np.cos(tilt)
    elevation = np.arctan2(up_m, np.hypot(forward_m, right_m))
    off_axis = np.arctan2(right_m, forward_m)

    vertical_db = 12 * (np.degrees(elevation) / sector_setting(config, "vertical_beamwidth_deg")) ** 2
    horizontal_db = 12 * (np.degrees(off_axis) / sector_setting(config, "horizontal_beamwidth_deg")) ** 2
    both_db = np.minimum(vertical_db, sector_setting(config, "side_lobe_db")) + horizontal_db
    attenuation_db = np.minimum(both_db, sector_setting(config, "front_to_back_db"))
    element_db = sector_setting(config, "element_gain_dbi") - attenuation_db

    directional = sector_setting(config, "antenna") == "3gpp"
    return directional * element_db, directional * _array_factor_db(config, elevation)


def _array_factor_db(config, elevation):
    """Adds the elements' fields one by one, so that it also checks the closed form."""
    elements = sector_setting(config, "elements")
    steering = np.radians(sector_setting(config, "electrical_tilt_deg"))
    spacing = sector_setting(config, "element_spacing_wavelengths")
    step = 2 * np.pi * spacing * (np.sin(elevation) + np.sin(steering))
    field = sum((m < elements) * np.exp(1j * m * step) for m in range(elements.max()))
    return np.maximum(to_db(np.abs(field) ** 2 / elements), ARRAY_FACTOR_FLOOR_DB)


def bandwidth_hz(config):
    return setting(config, "carrier.resource_blocks") * 12e3 * setting(config, "carrier.subcarrier_khz")


def noise_dbm(config):
    return -174 + to_db(bandwidth_hz(config)) + setting(config, "ue.noise_figure_db")


def budget(config, result):
    path = paths(config, result)
    loss_db = path_loss_db(
        config, path, result["link/los"], result["link/environment_height_m"].astype(float)
    )
    element_db, array_db = antenna_db(config, path, result["sector/azimuth_deg"])
    drawn_db = result["link/shadowing_db"].astype(float) + result["ue/penetration_loss_db"][..., None]
    coupling_db = loss_db + drawn_db + sector_setting(config, "feeder_loss_db") - element_db - array_db
    coupling_db = np.minimum(coupling_db, COUPLING_LOSS_CAP_DB)
    received_dbm = sector_setting(config, "power_dbm") - coupling_db
    return Budget(loss_db, array_db, element_db + array_db, coupling_db, received_dbm, noise_dbm(config))


def of_serving(link_values, serving):
    return np.take_along_axis(link_values, serving[..., None].astype(int), axis=-1)[..., 0]


def sinr_db(received_dbm, serving, noise_level_dbm=-np.inf):
    others = np.arange(received_dbm.shape[-1]) != serving[..., None]
    interference_mw = (from_db(received_dbm) * others).sum(axis=-1)
    return of_serving(received_dbm, serving) - to_db(interference_mw + from_db(noise_level_dbm))
