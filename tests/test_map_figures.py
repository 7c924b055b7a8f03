"""The figures of a map: classes and their shares, degrees, names and hills."""

import itertools
import re

import numpy as np
import pandas as pd
import pyproj
import pytest
import sectorsim
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from sectorsim import plot
from sectorsim.report import plan, result
from sectorsim.report.projection import Projection

# Slow, since a sanitized library needs a sanitized Python.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*outside the distance range")]

SMOOTH = {
    "layout.group_sites": "position",
    "propagation": {"shadowing": False, "los": "never"},
    "map.width_pixels": 40,
}
EDGES = {"rsrp_dbm": [-120, -110, -100, -90, -80, -70], "sinr_db": [-5, 0, 5, 10, 15, 20]}


def network(sites):
    places = np.random.default_rng(1).uniform((-33.95, -70.7), (-33.9, -70.64), (sites, 2)).round(5)
    rows = [(f"Site{s}-{a}", *place, 120 * a) for s, place in enumerate(places) for a in range(3)]
    return pd.DataFrame(rows, columns=["name", "latitude", "longitude", "azimuth_deg"])


@pytest.fixture(scope="module")
def town():
    return sectorsim.map(SMOOTH, sectors=network(3), threads=1)


def drawn(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return figure.axes[0], np.asarray(canvas.buffer_rgba())


@pytest.mark.parametrize("name", EDGES)
def test_the_legend_has_each_classes_colour_and_its_share_of_all_pixels(town, name, monkeypatch):
    monkeypatch.setattr(plan, "MAX_PIXELS_A_SIDE", 7)
    monkeypatch.setattr(result, "BLOCK_VALUES", 130)
    axes = plot.map(town, name).axes[0]
    values, legend = town["map"][name].values, axes.get_legend()
    expected = np.histogram(values, [-np.inf, *EDGES[name], np.inf])[0] / values.size * 100
    texts = [text.get_text().replace("\N{MINUS SIGN}", "-") for text in legend.get_texts()][::-1]
    assert [float(re.search(r": (.*)%", text)[1]) for text in texts] == pytest.approx(expected, abs=0.051)
    for edge, text, patch in zip(EDGES[name], texts[1:], legend.get_patches()[-2::-1], strict=True):
        assert text.startswith(f"{edge} ")
        assert tuple(axes.images[0].to_rgba(np.array([edge]))[0]) == to_rgba(patch.get_facecolor())


def test_a_difference_gives_the_shares_that_gain_lose_and_change_class(town):
    other = sectorsim.map(SMOOTH, {"sector[0].power_dbm": 30}, sectors=network(3), threads=1)
    before, after = (each["map/sinr_db"].values for each in (town, other))
    was, now = (np.digitize(each, EDGES["sinr_db"]) for each in (before, after))
    expected = [100 * each.mean() for each in (after - before > 1, after - before < -1, now > was, now < was)]
    (text,) = plot.map_change([town, other]).texts
    assert len(set(expected)) == 4
    assert list(map(float, re.findall(r"([\d.]+)%", text.get_text()))) == pytest.approx(expected, abs=0.051)


def test_ticks_stand_at_their_degrees(town):
    axes, _ = drawn(plot.map(town))
    grid = pyproj.Proj(town["map/crs"].attrs["crs_wkt"])
    west, south = axes.get_xlim()[0], axes.get_ylim()[0]
    assert min(len(axes.get_xticks()), len(axes.get_yticks())) >= 2
    for x, label in zip(axes.get_xticks(), axes.get_xticklabels(), strict=True):
        assert -float(label.get_text().removesuffix("°W")) == pytest.approx(
            grid(x, south, inverse=True)[0], abs=1e-6
        )
    for y, label in zip(axes.get_yticks(), axes.get_yticklabels(), strict=True):
        assert -float(label.get_text().removesuffix("°S")) == pytest.approx(
            grid(west, y, inverse=True)[1], abs=1e-6
        )


@pytest.mark.parametrize("origin", [(0, 0), (52.6, 10.2), (-70, 179.9)])
def test_the_projection_is_pyprojs_as_far_as_a_network_may_reach(origin, record_property):
    x, y = np.random.default_rng(1).uniform(-1.5e6, 1.5e6, (2, 1000))
    grid = pyproj.Proj(proj="tmerc", lat_0=origin[0], lon_0=origin[1], ellps="WGS84")
    longitude, latitude = grid(x, y, inverse=True)
    forward_m = np.hypot(*np.subtract(Projection(*origin).metres(latitude, longitude), (x, y))).max()
    back_m = np.hypot(*np.subtract(grid(*Projection(*origin).degrees(x, y)[::-1]), (x, y))).max()
    record_property("error_m", max(forward_m, back_m))
    assert max(forward_m, back_m) < 0.05


@pytest.mark.parametrize(("sites", "least"), [(3, 9), (25, 20), (700, 15)])
def test_names_never_overlap_or_leave_the_map(sites, least):
    axes, _ = drawn(
        plot.map(sectorsim.map(SMOOTH, {"map.width_pixels": 4}, sectors=network(sites), threads=1))
    )
    boxes = [text.get_window_extent() for text in axes.texts if text.get_visible()]
    assert len(boxes) >= least
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(axes.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_hills_are_lit_from_the_north_west_and_level_ground_keeps_its_colour(town):
    hilly = town.copy(deep=True)
    x, y = np.meshgrid(town["map/x"], town["map/y"])
    hilly["map/ground_m"] = xr.DataArray(dims=("y", "x"), data=np.maximum(0, 300 - 0.2 * np.hypot(x, y)))
    hilly["map/sinr_db"].values[:] = 7
    axes, picture = drawn(plot.map(hilly))
    spots = axes.transData.transform([(-500, 500), (x[0, 1], y[1, 0]), (500, -500)]).astype(int)
    lit, level, shaded = (np.median(picture[-v - 4 : -v + 4, u - 4 : u + 4], axis=(0, 1)) for u, v in spots)
    assert lit.sum() > level.sum() > shaded.sum()
    assert level / 255 == pytest.approx(axes.images[0].to_rgba(np.array([7]))[0], abs=0.005)
