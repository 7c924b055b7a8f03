"""A network's metres as WGS 84 degrees, and back: the transverse Mercator of src/network/projection.c.

Two terms of Krüger's series, which hold to a few centimetres within the 1,500 km that a network may reach.
"""

from typing import Any, NamedTuple

import numpy as np

from .errors import BadInput
from .result import Array, Result

FLATTENING = 1 / 298.257223563
ECCENTRICITY = (FLATTENING * (2 - FLATTENING)) ** 0.5
N = FLATTENING / (2 - FLATTENING)
MERIDIAN_M_PER_RADIAN = 6378137 / (1 + N) * (1 + N**2 / 4)
SPHERE_TO_ELLIPSOID = (N / 2 - 2 * N**2 / 3 + 5 * N**3 / 16, 13 * N**2 / 48 - 3 * N**3 / 5)
ELLIPSOID_TO_SPHERE = (-N / 2 + 2 * N**2 / 3 - 37 * N**3 / 96, -(N**2) / 48 - N**3 / 15)
CONFORMAL_TO_GEODETIC = (2 * N - 2 * N**2 / 3 - 2 * N**3, 7 * N**2 / 3 - 8 * N**3 / 5, 56 * N**3 / 15)


class Projection(NamedTuple):
    """Its origin. Arrays of origins broadcast against the points."""

    latitude_deg: Any
    longitude_deg: Any

    def metres(self, latitude_deg: Any, longitude_deg: Any) -> tuple[Array, Array]:
        """East and north."""
        place = _place(latitude_deg, longitude_deg - self.longitude_deg) - _place(self.latitude_deg, 0)
        return MERIDIAN_M_PER_RADIAN * place.imag, MERIDIAN_M_PER_RADIAN * place.real

    def degrees(self, x_m: Any, y_m: Any) -> tuple[Array, Array]:
        """Latitude and longitude. The longitude runs on past 180°, until `wrapped`."""
        place = (np.asarray(y_m, float) + 1j * np.asarray(x_m, float)) / MERIDIAN_M_PER_RADIAN
        place = _series(place + _place(self.latitude_deg, 0), ELLIPSOID_TO_SPHERE)
        latitude = _series(np.arcsin(np.sin(place.real) / np.cosh(place.imag)), CONFORMAL_TO_GEODETIC)
        longitude = np.arctan2(np.sinh(place.imag), np.cos(place.real))
        return np.degrees(latitude), self.longitude_deg + np.degrees(longitude)


def _series(angle: Any, coefficients: tuple[float, ...]) -> Any:
    return angle + sum(each * np.sin(2 * order * angle) for order, each in enumerate(coefficients, 1))


def _place(latitude_deg: Any, east_deg: Any) -> Any:
    """North + i east, in radians of the meridian."""
    latitude, east = np.radians(latitude_deg), np.radians(east_deg)
    rise = np.sinh(np.arcsinh(np.tan(latitude)) - ECCENTRICITY * np.arctanh(ECCENTRICITY * np.sin(latitude)))
    sphere = np.arctan2(rise, np.cos(east)) + 1j * np.arcsinh(np.sin(east) / np.hypot(rise, np.cos(east)))
    return _series(sphere, SPHERE_TO_ELLIPSOID)


def wrapped(longitude_deg: Any) -> Any:
    return longitude_deg - 360 * np.round(longitude_deg / 360)


def projection_of(result: Result) -> Projection | None:
    """None for a network in plain metres."""
    if "sector/latitude_deg" not in result:
        return None
    x, y, latitude, longitude = (
        result.read(f"sector/{name}").astype(float)
        for name in ("x_m", "y_m", "latitude_deg", "longitude_deg")
    )
    # A run does not store the origin, but each sector has its place both ways. The one nearest to the
    # central meridian gives that meridian by Newton's method.
    s = np.argmin(np.abs(x) / np.cos(np.radians(latitude)))
    meridian = longitude[s]
    for _ in range(8):
        east, north = Projection(0, meridian + np.array([0, 1e-4])).metres(latitude[s], longitude[s])
        meridian += 1e-4 * (east[0] - x[s]) / (east[0] - east[1] or 1)
    found = Projection(
        float(Projection(0, meridian).degrees(0, north[0] - y[s])[0]), float(wrapped(meridian))
    )
    if not np.hypot(*np.subtract(found.metres(latitude, longitude), (x, y))).max() < 1:
        raise BadInput(f"{result.path} is damaged, or surrounds a pole: its degrees and metres do not agree")
    return found
