"""The cluster channel in float64, from given rays: TR 38.901 clause 7.1, and step 11 of clause 7.5.

It turns panels by rotation matrices and adds elements one by one, where the program has closed forms.
Axes are east, north and up. Rays have the standard's angles: azimuth anticlockwise from east, and zenith.
"""

import json
from dataclasses import dataclass

import numpy as np
from harness import run
from numpy import cos, sin
from numpy_model import DEFAULTS, LIGHT_M_S, from_db, to_db

PANEL_DEFAULTS = DEFAULTS | {
    "sector.panel.columns": 1,
    "sector.panel.polarisations": 1,
    "sector.panel.port_rows": 1,
    "sector.panel.column_spacing_wavelengths": 0.5,
    "ue.panel.rows": 1,
    "ue.panel.columns": 1,
    "ue.panel.polarisations": 1,
    "ue.panel.spacing_wavelengths": 0.5,
    "ue.panel.tilt_deg": 0,
    "ue.speed_kmh": 3,
    "ue.car_speed_kmh": 30,
    "mimo.rbs_per_subband": 4,
}


def explanation(config_path, ue, *options):
    return json.loads(run("explain", config_path, "--ue", ue, "--json", "--quiet", *options).stdout)


def explain(config_path, ue, *options):
    """The serving link's terms, and its drawn parameters with the rays as arrays by name."""
    found = explanation(config_path, ue, *options)
    rays = found["clusters"]["rays"]
    arrays = {name: np.array([ray[name] for ray in rays], float) for name in rays[0]}
    return found["serving"], found["clusters"] | {"rays": arrays}


def unit_vectors(azimuth_deg, zenith_deg):
    phi, theta = np.radians(azimuth_deg), np.radians(zenith_deg)
    return np.stack([sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)], axis=-1)


@dataclass(frozen=True)
class Panel:
    azimuth_deg: float  # clockwise from north
    tilt_deg: float
    slants_deg: tuple
    positions: np.ndarray  # (element, 3) in wavelengths, in the panel's own axes
    weights: np.ndarray  # (port of one polarisation, element)
    directional: bool

    def fields(self, azimuth_deg, zenith_deg):
        """By (ray, port, theta or phi)."""
        a, b = np.radians(90.0 - self.azimuth_deg), np.radians(self.tilt_deg)
        about_z = np.array([[cos(a), -sin(a), 0], [sin(a), cos(a), 0], [0, 0, 1]])
        about_y = np.array([[cos(b), 0, sin(b)], [0, 1, 0], [-sin(b), 0, cos(b)]])
        local = unit_vectors(azimuth_deg, zenith_deg) @ (about_z @ about_y)
        off_axis_deg = np.degrees(np.arctan2(local[:, 1], local[:, 0]))
        elevation_deg = np.degrees(np.arcsin(local[:, 2].clip(-1, 1)))
        element_db = 8 - np.minimum(12 * (elevation_deg**2 + off_axis_deg**2) / 65**2, 30)  # Table 7.3-1
        ports = np.exp(2j * np.pi * local @ self.positions.T) @ self.weights.T
        ports *= np.sqrt(from_db(element_db * self.directional))[:, None]

        theta, phi = np.radians(zenith_deg), np.radians(azimuth_deg) - a
        psi = np.angle(cos(b) * sin(theta) - sin(b) * cos(theta) * cos(phi) + 1j * sin(b) * sin(phi))
        turned = psi[:, None] + np.radians(self.slants_deg)  # polarisation model 2
        parts = np.stack([cos(turned), sin(turned)], axis=-1)
        return (parts[:, :, None] * ports[:, None, :, None]).reshape(len(local), -1, 2)


def _grid(rows, columns):
    """Each element's column and row; rows count first."""
    return np.divmod(np.arange(rows * columns), rows)


def sector_panel(config, azimuth_deg):
    keys = PANEL_DEFAULTS | config
    rows, columns = keys.get("sector.panel.rows", keys["sector.elements"]), keys["sector.panel.columns"]
    port_rows, port_columns = keys["sector.panel.port_rows"], keys.get("sector.panel.port_columns", columns)
    high, wide = rows // port_rows, columns // port_columns
    row_step = keys["sector.element_spacing_wavelengths"]
    column, row = _grid(rows, columns)
    left = (column - (wide - 1) / 2) * keys["sector.panel.column_spacing_wavelengths"]
    positions = np.stack([0 * left, left, (row - (high - 1) / 2) * row_step], axis=-1)
    beam_zenith = np.radians(90 + keys["sector.electrical_tilt_deg"])
    steering = np.exp(-2j * np.pi * (row % high - (high - 1) / 2) * row_step * cos(beam_zenith))
    driven = np.arange(port_rows * port_columns)[:, None] == column // wide * port_rows + row // high
    return Panel(
        float(azimuth_deg),
        keys["sector.mechanical_tilt_deg"],
        (45, -45) if keys["sector.panel.polarisations"] == 2 else (0,),
        positions,
        driven * steering / np.sqrt(high * wide),
        keys["sector.antenna"] == "3gpp",
    )


def ue_panel(config, azimuth_deg):
    keys = PANEL_DEFAULTS | config
    column, row = _grid(keys["ue.panel.rows"], keys["ue.panel.columns"])
    positions = np.stack([0 * row, column, row], axis=-1) * keys["ue.panel.spacing_wavelengths"]
    slants_deg = (0, 90)[: keys["ue.panel.polarisations"]]
    return Panel(
        float(azimuth_deg), keys["ue.panel.tilt_deg"], slants_deg, positions, np.eye(len(row)), False
    )


def coefficients(rays, sector, ue):
    """By (ray, UE port, sector port), without the path's losses."""
    coupling = np.exp(1j * np.radians(rays["phases_deg"]))
    coupling[:, 1:3] *= np.sqrt(rays["cross_polar_power"])[:, None]
    sent = sector.fields(rays["aod_deg"], rays["zod_deg"])
    received = ue.fields(rays["aoa_deg"], rays["zoa_deg"])
    return np.sqrt(rays["power"])[:, None, None] * (
        received @ coupling.reshape(-1, 2, 2) @ sent.swapaxes(1, 2)
    )


def channel(rays, ray_coefficients, frequencies_hz, moves=((0, 0, 0),)):
    """By (time, frequency, UE port, sector port). `moves` is how far the UE has gone, in wavelengths."""
    doppler = np.exp(2j * np.pi * np.asarray(moves) @ unit_vectors(rays["aoa_deg"], rays["zoa_deg"]).T)
    delay = np.exp(-2j * np.pi * np.outer(frequencies_hz, 1e-9 * rays["delay_ns"]))
    return np.tensordot(doppler[:, None] * delay, ray_coefficients, 1)


def moves_wavelengths(config, heading_deg, in_car):
    """By (slot, axis)."""
    keys = PANEL_DEFAULTS | config
    speed_m_s = keys["ue.car_speed_kmh" if in_car else "ue.speed_kmh"] / 3.6
    times_s = np.arange(keys["slots"]) * 15e-3 / keys["carrier.subcarrier_khz"]
    waves = times_s * speed_m_s * keys["carrier.frequency_ghz"] * 1e9 / LIGHT_M_S
    return np.outer(waves, unit_vectors(90.0 - float(heading_deg), 90.0))


def rb_frequencies_hz(config, serving=True):
    """The middle of each RB, or of its subband for a link that only interferes."""
    keys = PANEL_DEFAULTS | config
    rbs, width = keys["carrier.resource_blocks"], 1 if serving else keys["mimo.rbs_per_subband"]
    first = np.arange(rbs) // width * width
    return (first + np.minimum(first + width, rbs) - rbs) * 6e3 * keys["carrier.subcarrier_khz"]


def gain_db(ray_coefficients):
    """TR 36.873 equation 8.1-1: port 0's power, added over the rays and averaged over the UE's elements."""
    return to_db((np.abs(ray_coefficients[..., 0]) ** 2).sum(axis=0).mean())


def eigenvalues(config, rays, ray_coefficients):
    """The "singular values" of clause 7.8.2: those of the mean of H H^H over an RB at the carrier."""
    subcarriers_hz = (np.arange(12) - 5.5) * 1e3 * (PANEL_DEFAULTS | config)["carrier.subcarrier_khz"]
    h = channel(rays, ray_coefficients, subcarriers_hz)[0]
    return np.linalg.eigvalsh((h @ h.conj().swapaxes(1, 2)).mean(axis=0))[::-1]


def wrapped_deg(angles_deg):
    return (angles_deg + 180) % 360 - 180


def delay_spread_ns(rays):
    return np.sqrt(np.cov(rays["delay_ns"], aweights=rays["power"], ddof=0))


def angle_spread_deg(rays, angle):
    """TR 25.996 Annex A: the least over all shifts, here in steps of a degree."""
    power = rays["power"] / rays["power"].sum()
    shifted = wrapped_deg(rays[angle] + np.arange(360)[:, None])
    return np.sqrt(wrapped_deg(shifted - (shifted @ power)[:, None]) ** 2 @ power).min()
