"""Link budgets by hand, for the tests of coexistence. A place is (east, north, height) in metres."""

import numpy as np

RBS, RB_HZ = 20, 360e3
SECTOR, UE = (0, 0, 25), (300, 0, 1.5)
CELL = {
    "drops": 1,
    "slots": 4,
    "carrier.resource_blocks": RBS,
    "layout": {"type": "list", "sectors": [{"x_m": 0, "y_m": 0}]},
    "sector.antenna": "isotropic",
    "ue.positions": [{"x_m": 300, "y_m": 0}],
    "propagation.model": "free_space",
    "fading.profile": "none",
}
# A second network's UE then has the same place beside its own sector.
DROPPED_CELL = CELL | {"ue.positions": None, "ue.per_sector": 1, "ue.area_m": [300, 0, 300.01, 0.01]}


def db(ratio):
    return 10 * np.log10(ratio)


def linear(level_db):
    return 10 ** (level_db / 10)


def loss_db(a, b, frequency_ghz=3.5):
    distance_m = np.linalg.norm(np.subtract(a, b), axis=-1)
    return 20 * np.log10(4 * np.pi * distance_m * frequency_ghz * 1e9 / 299792458)


def ue_power_dbm(coupling_db):
    return min(23, -90 + db(RBS * RB_HZ / 180e3) + 0.8 * coupling_db)


def thermal_dbm(noise_figure_db):
    return -174 + db(RBS * RB_HZ) + noise_figure_db


def receiver_noise_dbm(temperature_k=290, bandwidth_hz=RBS * RB_HZ):
    return db(1.380649e-20 * temperature_k * bandwidth_hz)


def towards(azimuth_deg, elevation_deg):
    """Unit vectors, along the last axis."""
    azimuth, elevation = np.radians(np.broadcast_arrays(azimuth_deg, elevation_deg))
    return np.stack(
        [np.sin(azimuth) * np.cos(elevation), np.cos(azimuth) * np.cos(elevation), np.sin(elevation)], -1
    )


def panel_angles_deg(offsets, azimuth_deg, downtilt_deg):
    """The azimuth, positive to the left, and the elevation of directions in a panel's own frame."""
    axes = towards([azimuth_deg, azimuth_deg - 90, azimuth_deg], [-downtilt_deg, 0, 90 - downtilt_deg])
    ahead, left, up = np.moveaxis(np.asarray(offsets) @ axes.T, -1, 0)
    return np.degrees(np.arctan2(left, ahead)), np.degrees(np.arctan2(up, np.hypot(ahead, left)))


def element_dbi(azimuth_deg, elevation_deg, peak_dbi=8):
    """ITU-R M.2101, Table 3."""
    return peak_dbi - np.minimum(
        12 * (azimuth_deg / 65) ** 2 + np.minimum(12 * (elevation_deg / 65) ** 2, 30), 30
    )


def array_response(azimuth_deg, elevation_deg, rows, columns, row_spacing, column_spacing=0.5):
    """Table 4's superposition vector, by direction and then column * rows + row."""
    column, row = np.divmod(np.arange(rows * columns), rows)
    azimuth, elevation = (np.radians(angle)[..., None] for angle in (azimuth_deg, elevation_deg))
    across = column * column_spacing * np.cos(elevation) * np.sin(azimuth)
    return np.exp(2j * np.pi * (row * row_spacing * np.sin(elevation) + across))


def array_gain_db(angles_deg, steered_deg, *array):
    weights = array_response(*steered_deg, *array).conj()
    return db(np.abs(array_response(*angles_deg, *array) @ weights) ** 2 / len(weights))
