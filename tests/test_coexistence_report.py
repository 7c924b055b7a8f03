"""Reports, plots and exports of runs with victim receivers, aggressors, snapshots and TDD."""

import csv
import sqlite3
import sys
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
import sectorsim
from harness import read_datasets, run, write_config
from sectorsim import plot
from sectorsim.report import page as pages
from sectorsim.report.command import main as draw_report
from sectorsim.report.naming import metric_label
from test_report import Report

# Slow, since a sanitized library needs a sanitized Python.
pytestmark = pytest.mark.slow

NAMES = ["<script>$\\nope{$", "=1+1"]
NETWORK = {
    "layout": {"rings": 0, "wrap_around": False, "origin_deg": [50, 4]},
    "ue.per_sector": 3,
    "receivers": [
        {"name": NAMES[0], "x_m": 3000, "y_m": 500, "clutter": "p2108", "protection_inr_db": 5},
        {"name": NAMES[1], "x_m": -900, "y_m": 0},
    ],
}
TDD = {"direction": "tdd", "drops": 2, "slots": 5, "warmup_slots": 5, "scheduler.type": "round_robin"}
AGGRESSORS = {
    "second_network": {"layout": "shifted", "tdd_offset_slots": 2},
    "interferers": [{"x_m": 70, "y_m": 90}],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("outputs")
    for name, keys in {"snapshots": {"snapshots.count": 2000}, "tdd": TDD | AGGRESSORS}.items():
        run("run", write_config(made, NETWORK | keys), "-o", made / f"{name}.h5", "--quiet")
    return made


@pytest.fixture
def report(tmp_path, monkeypatch):
    """It leaves the pictures blank, as rendering would take most of the time."""

    def draw(*files):
        monkeypatch.setattr(pages, "_render", lambda *_: b"")
        draw_report(str(tmp_path / "out.html"), "", "", "", *map(str, files))
        found = Report(tmp_path / "out.html")
        assert "script" not in [tag for tag, _ in found.tags]
        return found

    return draw


def test_the_report_of_snapshots(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)
    assert run("report", folder / "snapshots.h5", "-o", tmp_path / "out.html").stderr == ""
    page, data = Report(tmp_path / "out.html"), read_datasets(folder / "snapshots.h5")
    assert "snapshots 2,000" in page.text and "script" not in [tag for tag, _ in page.tags]
    criterion, _, above = next(row[1:] for row in page.rows if row[0] == NAMES[0])
    expected = 100 * np.mean(data["receiver/inr_db"][:, 0] > 5)
    assert (criterion, float(above.split()[0])) == ("5.00", pytest.approx(expected, abs=0.01))
    assert float(page.row(NAMES[0])[0].split()[0]) == pytest.approx(
        np.median(data["receiver/inr_db"][:, 0]), abs=0.1
    )
    assert page.row(NAMES[0])[-1] == "no data"
    assert page.axes.count("Time above that level (%) against I/N (dB)") == 2


def test_the_report_of_tdd_has_both_directions(folder, report):
    page, data = report(folder / "tdd.h5"), read_datasets(folder / "tdd.h5")
    means = [float(row[1].split()[0]) for row in page.rows if row[0] == "Throughput (Mbit/s)"]
    assert means == pytest.approx(
        [data[f"{group}ue/throughput_mbps"].mean() for group in ("", "uplink/")], abs=0.01
    )
    (start,) = (index for index, row in enumerate(page.rows) if row[-1] == "Cross-link I/N (dB)")
    cross_link_db = float(page.rows[start + 1][-1])
    assert cross_link_db == pytest.approx(data["uplink/sector/cross_link_inr_db"][:, 0].mean(), abs=0.01)


def test_runs_of_different_kinds_are_compared(folder, report):
    page = report(folder / "tdd.h5", folder / "snapshots.h5", folder / "tdd.h5")
    assert "snapshots keep no UEs" in page.text and "Uplink differences" in page.text
    assert page.row(NAMES[1], "snapshots (2)")


def test_the_tail_and_the_contributors_are_the_samples(folder):
    result = sectorsim.open(folder / "snapshots.h5")
    axes = plot.exceedance(result, NAMES[0]).axes[0]
    level_db, percent = axes.lines[0].get_xydata().T
    samples_db = result["receiver/inr_db"].values[:, 0]
    np.testing.assert_allclose(percent, 100 * (samples_db >= level_db[:, None]).mean(1))
    assert axes.get_yscale() == "log" and percent.max() > 98 and level_db.max() > samples_db.max() - 0.5
    axes = plot.contributors(result, 1).axes[0]
    sectors = [int(label.get_text()) for label in axes.get_yticklabels()]
    widths = [bar.get_width() for bar in axes.containers[0]]
    np.testing.assert_allclose(widths, 100 * result["receiver/sector_share"].values[1, sectors], rtol=1e-6)
    assert widths[0] == max(widths)


def test_plots_of_what_a_result_lacks_are_refused(folder):
    result = sectorsim.open(folder / "snapshots.h5")
    for draw in (
        plot.ues,
        plot.cdf,
        plot.histogram,
        plot.interference,
        lambda each: plot.exceedance(each, 2),
    ):
        with pytest.raises(sectorsim.InputError):
            draw(result)
    with pytest.raises(sectorsim.InputError, match="TDD"):
        plot.cdf(result, uplink=True)


def test_plans_mark_the_neighbours_and_plots_take_a_direction(folder):
    result = sectorsim.open(folder / "tdd.h5")
    marks = {
        each.get_label(): each.get_offsets().tolist() for each in plot.layout(result).axes[0].collections
    }
    assert marks["Victim receiver"] == [[3000, 500], [-900, 0]]
    assert marks["Interferer"] == [[70, 90]] and len(marks["Second network"]) == 3
    drawn = plot.cdf(result, uplink=True).axes[0].lines[0].get_xdata()
    np.testing.assert_allclose(
        drawn, np.percentile(result["uplink/ue/throughput_mbps"], range(1, 100)), rtol=1e-5
    )


@pytest.mark.parametrize("name", ["snapshots", "tdd"])
def test_exports(folder, name, tmp_path):
    result = sectorsim.open(folder / f"{name}.h5")
    for ending in ("csv", "gpkg", "kmz"):
        sectorsim.export(result, tmp_path / f"out.{ending}")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [float(row["receiver_1_share"]) for row in rows] == pytest.approx(
        result["receiver/sector_share"].values[1]
    )
    with closing(sqlite3.connect(tmp_path / "out.gpkg")) as tables:
        stored = tables.execute("select name, exceedance from receivers").fetchall()
        assert stored == list(zip(NAMES, result["receiver/exceedance"].values, strict=True))
        if name == "tdd":
            rates = np.ravel(tables.execute("select uplink_throughput_mbps from ues").fetchall())
            np.testing.assert_array_equal(rates, result["uplink/ue/throughput_mbps"].values.ravel())
            assert tables.execute("select count(*) from aggressors").fetchone() == (4,)
    with zipfile.ZipFile(tmp_path / "out.kmz") as kmz:
        assert set(NAMES) <= {each.text for each in ElementTree.fromstring(kmz.read("doc.kml")).iter()}


def test_a_sweeps_labels():
    assert metric_label("receiver_0_inr_db_p99.9") == "Receiver 0 I/N, percentile 99.9 (dB)"
    assert metric_label("receiver_12_exceedance") == "Receiver 12 exceedance (share)"
