"""Small networks for the physics tests, as pieces of a config dict."""

import numpy as np

LARGE_SCALE = {"drops": 1, "slots": 0, "output.links": True}


def sector(x_m=0, y_m=0, azimuth_deg=0, **keys):
    return {"x_m": x_m, "y_m": y_m, "azimuth_deg": azimuth_deg, **keys}


def listed(*sectors):
    return {"layout.type": "list", "layout.sectors": list(sectors)}


def ues_at(x_m, y_m=0, height_m=1.5):
    """Fixed UEs; the arguments broadcast against each other."""
    points = zip(*np.broadcast_arrays(np.atleast_1d(x_m), y_m, height_m), strict=True)
    return {"ue.positions": [{"x_m": x, "y_m": y, "height_m": height} for x, y, height in points]}


def lone_sector(drops=1, ues=1):
    """One sector without interferers, and UEs 1 to 3 km away without line of sight."""
    return {
        **listed(sector(antenna="isotropic")),
        "drops": drops,
        "slots": 1,
        "ue.per_sector": ues,
        "ue.area_m": [1000, -1000, 3000, 1000],
        "propagation.model": "log_distance",
        "propagation.exponent": 2,
        "output.samples": True,
    }


def fading_power(result):
    """|h|^2 of the serving link by (drop, slot, ue, rb), where interference is negligible."""
    mean_sinr = 10 ** (result["ue/geometry_db"].astype(float) / 10)
    return result["samples/sinr"] / mean_sinr.astype(np.float32)[:, None, :, None]
