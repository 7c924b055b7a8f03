"""sectorsim.plot draws a result's own numbers. tests/test_report.py covers the same figures on the page."""

import warnings

import matplotlib
import numpy as np
import pytest
import sectorsim
from matplotlib.figure import Figure
from sectorsim import plot

# Slow, since a sanitized library needs a sanitized Python.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*outside the distance range")]

SMALL = {"drops": 2, "slots": 2, "layout.rings": 0, "ue.per_sector": 4}
WEAK = {"sector[0].power_dbm": 20}


@pytest.fixture(scope="module")
def runs():
    settings = SMALL | {"scheduler.type": "round_robin", "link.model": "mcs", "output.histograms": True}
    return {"strong": sectorsim.run(settings), "weak": sectorsim.run(settings, WEAK)}


@pytest.fixture(scope="module")
def maps():
    return [sectorsim.map({"layout.rings": 0, "map.pixel_m": 50}, settings) for settings in (None, WEAK)]


def lines(figure):
    assert isinstance(figure, Figure)
    return {line.get_label(): line.get_xydata().T for line in figure.axes[0].lines}


def image(figure):
    return figure.axes[0].images[0].get_array()


def test_distributions_and_their_changes(runs):
    drawn = lines(plot.cdf(runs, "geometry_db"))
    percentiles = {label: run["summary/geometry_db_percentiles"].values for label, run in runs.items()}
    assert {label: list(x) for label, (x, _) in drawn.items()} == {k: list(v) for k, v in percentiles.items()}
    _, change = lines(plot.change(list(runs.values()), "geometry_db"))["result 2 minus result 1"]
    assert change.any() and change == pytest.approx(percentiles["weak"] - percentiles["strong"], abs=1e-5)
    assert plot.cdf(runs["weak"]).axes[0].get_xlabel() == "Throughput (Mbit/s)"


def test_the_distributions_of_the_cluster_channel():
    result = sectorsim.run(SMALL, {"fading.profile": "clusters", "slots": 0})
    ((spreads, percent),) = lines(plot.cdf(result, "delay_spread_ns")).values()
    assert spreads == pytest.approx(np.percentile(result["ue/delay_spread_ns"].astype(float), percent))


def test_the_plans_histograms_and_matrix_of_a_run(runs):
    result = runs["weak"]
    assert [text.get_text() for text in plot.layout(result).axes[0].texts] == ["0", "1", "2"]
    dots = plot.ues(result).axes[0].collections[0]
    assert np.array_equal(dots.get_offsets()[:, 1], result["ue/y_m"].values.ravel())
    assert np.array_equal(image(plot.interference(result)), result["sector/interference_db"])
    for name in ("sinr", "mcs"):
        counts = result[f"summary/{name}_histogram"].values
        heights = [bar.get_height() for bar in plot.histogram(result, name).axes[0].patches]
        assert heights == pytest.approx(100 * counts / counts.sum())


def test_maps_and_their_change(maps):
    for name in ("sinr_db", "rsrp_dbm", "servers"):
        assert np.array_equal(image(plot.map(maps[0], name)), maps[0]["map"][name])
    assert len(np.unique(image(plot.map(maps[0], "best_server")))) == 3
    assert plot.map(maps[0], limits=(-5, 25)).axes[0].images[0].get_clim() == (-5, 25)
    assert np.array_equal(image(plot.map_change(maps)), maps[1]["map/sinr_db"] - maps[0]["map/sinr_db"])


def test_a_sweep_has_a_line_for_each_other_setting():
    table = sectorsim.sweep(SMALL, vary={"sector.power_dbm": [20, 0, 40], "seed": [1, 2]})
    power, mean = lines(plot.sweep(table))["seed = 2"]
    rows = table[table["seed"] == 2].sort_values("sector.power_dbm")
    assert list(power) == [0, 20, 40] and list(mean) == list(rows["throughput_mbps_mean"])
    assert "sector.power_dbm = 40" in lines(plot.sweep(table, "geometry_db_p50", key="seed"))
    with pytest.raises(sectorsim.InputError, match=r"no metric .* throughput_mbps_p5"):
        plot.sweep(table, "speed")


def test_a_figure_shows_in_a_notebook_and_leaves_the_callers_settings(runs):
    with matplotlib.rc_context({"font.size": 7}):
        before = matplotlib.rcParams.copy(), warnings.filters.copy()
        assert plot.cdf(runs)._repr_png_().startswith(b"\x89PNG")
        assert (matplotlib.rcParams.copy(), warnings.filters) == before


def test_what_cannot_be_drawn_is_refused(runs, maps):
    result = runs["weak"]
    for draw, arguments, message in [
        (plot.cdf, (result, "speed"), "The choices are: .*geometry_db"),
        (plot.cdf, (result["ue"],), "the whole result"),
        (plot.cdf, ([],), "1 to 12 results"),
        (plot.map, (result,), "no dataset /map/x"),
        (plot.ues, (maps[0],), "no dataset /ue/x_m"),
        (plot.histogram, (maps[0],), "output.histograms"),
        (plot.change, (result,), "two runs"),
        (plot.change, ([result, sectorsim.run(SMALL, {"seed": 9})],), "seeds differ"),
        (plot.map_change, ([maps[0], sectorsim.map({"map.pixel_m": 400})],), "grids differ"),
        (plot.sweep, (result,), "DataFrame of a sweep"),
    ]:
        with pytest.raises(sectorsim.InputError, match=message):
            draw(*arguments)
