"""The report of a plan, and `optimise` from Python."""

import html
import json
import re
import shutil
import signal
import sys

import numpy as np
import pandas as pd
import pytest
import sectorsim
from harness import read_datasets, run, sampled
from test_antenna_formats import atoll, pattern

SMALL = {
    "layout.rings": 0,
    "layout.wrap_around": False,
    "sector.electrical_tilt_deg": 2,
    "sector[1].name": "=<b>$x$",
    "slots": 4,
    "map.pixel_m": 50,
    "optimise.sweeps": 1,
    "optimise.drops": 20,
    "optimise.check_drops": 4,
}
SETS = [f"--set={key}={json.dumps(value)}" for key, value in SMALL.items()]
SECTORS = pd.DataFrame(
    {
        "name": ["007", "NA"],
        "x_m": [0, 600],
        "y_m": 0,
        "azimuth_deg": [90, 270],
        "antenna": "panel",
        "E-Tilt": 0,
        "Min E-Tilt": 3,
    }
)
UES = pd.DataFrame({"x_m": [100, 250, 500], "y_m": [10, -30, 0], "traffic": [1, 2, 3]})
LISTED = {"carrier.frequency_ghz": 1.8, "slots": 0, "optimise": {"sweeps": 1, "drops": 2, "check_drops": 0}}
pytestmark = [
    pytest.mark.slow,  # Python cannot load a library that is built with the sanitizers
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore::sectorsim.SectorsimWarning"),
]


@pytest.fixture(autouse=True)
def this_python(monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("optimised") / "plan"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECTORSIM_PYTHON", sys.executable)
        assert json.loads(run("optimise", *SETS, "-o", path, "--json").stdout)["report"]
    return path


@pytest.fixture(scope="module")
def plan():
    return sectorsim.optimise(SMALL)


def table_rows(page):
    rows = [
        [html.unescape(cell) for cell in re.findall(r"<td>(.*?)</td>", row)] for row in page.split("<tr>")
    ]
    return [row for row in rows if row]


def test_the_page_has_the_folders_figures(folder):
    page = (folder / "report.html").read_text("utf-8")
    rows = table_rows(page)
    assert page.count("<img") == 11 and "<b>" not in page
    gains = pd.read_csv(folder / "gains.csv")
    assert set(gains["check"]) == {"search", "fresh_drops", "scheduled", "clusters"}
    for row, gain in zip(rows, gains.itertuples(), strict=False):
        assert row[1] == gain.check and f"<p>{gain.check}: " in page
        assert float(row[4].split()[0]) == pytest.approx(gain.gain, abs=0.006)
    assert "=<b>$x$" in [row[0] for row in rows if "→" in row[1]]
    before, after = (read_datasets(folder / f"{name}.h5") for name in ("before", "after"))
    loses = after["ue/geometry_db"] < before["ue/geometry_db"] - 1
    (row,) = (row for row in rows if row[0] == "Geometry, by over 1 dB")
    assert loses.any() and float(row[1]) == pytest.approx(100 * loses.mean(), abs=0.006)
    counts = np.bincount(before["ue/serving_sector"][loses])
    assert [int(row[2]) for row in rows[-np.count_nonzero(counts) :]] == sorted(counts[counts > 0])[::-1]


@pytest.mark.parametrize("case", sampled(["stopped", "unchecked", "no change"], lambda index, _: index < 2))
def test_a_folder_with_less_is_reported(folder, tmp_path, case):
    changes = pd.read_csv(folder / "changes.csv")
    if case == "stopped":
        changes[["cumulative_gain", "coverage_percent"]] = np.nan
    else:
        shutil.copy(folder / "gains.csv", tmp_path)
    changes[: 0 if case == "no change" else None].to_csv("changes.csv", index=False)
    run("report", ".")
    page = (tmp_path / "report.html").read_text("utf-8")
    said, figures = {
        "stopped": ("was stopped", 0),
        "unchecked": ("check_drops", 2),
        "no change": ("No change", 0),
    }[case]
    assert said in page and page.count("<img") == figures and "no data" not in page


def test_bad_folders_and_outputs_are_refused(folder, tmp_path):
    assert "--force" in run("report", folder, status=2).stderr
    assert "is an input" in run("report", folder, "-o", folder / "plan.cfg", "--force", status=2).stderr
    (tmp_path / "changes.csv").write_text("sector,cumulative_gain\n1,2\n")
    assert "has no column" in run("report", ".", status=2).stderr
    (tmp_path / "after.h5").write_bytes((folder / "after.h5").read_bytes()[:5000])
    assert "after.h5" in run("report", ".", status=2).stderr


def test_without_python_the_plan_stands(tmp_path, monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", str(tmp_path / "absent"))
    done = run("optimise", *SETS, "-o", "plan", "--json")
    assert json.loads(done.stdout)["report"] is False
    assert "pip install" in done.stderr and "sectorsim report plan" in done.stderr
    assert {path.name for path in (tmp_path / "plan").iterdir() if path.suffix != ".h5"} == {
        "plan.cfg",
        "changes.csv",
        "gains.csv",
    }


def test_python_gives_the_commands_plan(folder, plan):
    assert plan.config == (folder / "plan.cfg").read_text()
    pd.testing.assert_frame_equal(plan.gains, pd.read_csv(folder / "gains.csv"), check_dtype=False)
    assert plan.changes["cumulative_gain"].tolist() == pytest.approx(
        pd.read_csv(folder / "changes.csv")["cumulative_gain"].tolist()
    )
    assert "=<b>$x$" in plan.changes["name"].tolist()
    after = sectorsim.run(plan, {"drops": 4, "slots": 0})
    np.testing.assert_array_equal(
        after["ue/geometry_db"], read_datasets(folder / "after.h5")["ue/geometry_db"]
    )


def test_the_plots_show_the_plan(folder, plan):
    plot, runs = sectorsim.plot, [sectorsim.open(folder / f"{name}.h5") for name in ("before", "after")]
    change_db = (runs[1]["ue/geometry_db"] - runs[0]["ue/geometry_db"]).values
    assert list(plot.cumulative_gain(plan).axes[0].lines[0].get_ydata()) == [
        0,
        *plan.changes["cumulative_gain"],
    ]
    drawn = [bar.lines[0].get_xdata()[0] for axes in plot.gains(plan).axes for bar in axes.containers]
    assert sorted(drawn) == sorted(plan.gains["gain"])
    steps = plan.changes["new_electrical_tilt_deg"] - plan.changes["old_electrical_tilt_deg"]
    assert plot.sector_changes(plan, runs[1]).axes[0].collections[0].get_array().tolist() == steps.tolist()
    assert plot.losses(runs).axes[0].lines[0].get_xdata()[0] == pytest.approx(change_db.min(), abs=1e-3)
    assert len(plot.losers(runs).axes[0].collections[1].get_offsets()) == np.sum(change_db < -1)
    with pytest.raises(sectorsim.InputError, match="two runs"):
        plot.losers(runs[0])


def test_a_plan_from_dataframes_can_be_run(tmp_path, monkeypatch):
    (tmp_path / "panel").write_text(atoll(*(pattern(f"T{tilt}", tilt=tilt) for tilt in (0, 4, 8))))
    found = sectorsim.optimise(LISTED, {"optimise.frozen": [1]}, sectors=SECTORS, ues=UES)
    assert [path.name for path in tmp_path.iterdir()] == ["panel"]
    assert found.changes["name"].tolist() == ["007"]
    tilts = [found.changes["new_electrical_tilt_deg"][0], 0]
    written = sectorsim.optimise(found, {"optimise.max_changes": 0}, output="plan")
    assert written.changes.empty and "No change" in (tmp_path / "plan/report.html").read_text("utf-8")
    with pytest.raises(sectorsim.InputError, match="exists"):
        sectorsim.optimise(LISTED, sectors=SECTORS, output="plan")
    monkeypatch.chdir(tmp_path / "plan")
    for result in (
        sectorsim.run(found),
        sectorsim.map(found, {"map.pixel_m": 100}),
        sectorsim.run("plan.cfg"),
    ):
        assert result["sector/electrical_tilt_deg"].values.tolist() == tilts


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_leaves_the_plan_so_far_with_its_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "sectorsim.callbacks.Callbacks.on_progress", lambda *_: signal.raise_signal(signal.SIGINT)
    )
    sectors = SECTORS.drop(columns="antenna")
    with pytest.raises(KeyboardInterrupt, match="best plan so far"):
        sectorsim.optimise(LISTED, {"optimise.sweeps": 1000}, sectors=sectors, output="plan")
    run("check", "plan/plan.cfg")
    run("report", "plan")
    assert "was stopped" in (tmp_path / "plan/report.html").read_text("utf-8")
