"""What `optimise` reads: limits and weights from lists, the tilts of antenna files, and frozen sectors."""

import csv
import json
import random

import numpy as np
import pytest
from harness import read_datasets, run, write_config
from sectorsim.report.plan_tables import read_plan
from test_antenna_formats import WITH_PAFX, atoll, pafx, pattern

QUICK = {
    "drops": 1,
    "slots": 0,
    "carrier.frequency_ghz": 1.8,
    "layout": {"type": "file", "file": "sectors.csv"},
    "propagation": {"shadowing": False, "los": "never"},
    "optimise": {"objective": "mean_sinr", "sweeps": 1, "drops": 2, "check_drops": 0},
    "optimise.electrical_tilt_deg": [0, 15],
    "optimise.azimuth_change_deg": [-5, 5],
}
ROWS = ("A1,0,0,90", "A2,0,0,270", "B1,600,0,270")
pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", "false")


@pytest.fixture
def job(tmp_path):
    """Runs a command on three sectors with further columns."""

    def start(command, headers="", cells="", *settings, status=0, config=None):
        cells = [cells] * 3 if isinstance(cells, str) else cells
        lines = [f"name,x_m,y_m,azimuth_deg,{headers}", *map(",".join, zip(ROWS, cells, strict=True))]
        (tmp_path / "sectors.csv").write_text("\n".join(lines) + "\n")
        path = write_config(tmp_path, QUICK | (config or {}))
        output = ["--json"] if command == "check" else ["-o", command, "--force"]
        return run(command, path, *output, *(f"--set={each}" for each in settings), status=status)

    return start


def changes():
    with open("optimise/changes.csv", encoding="utf-8") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def uses(done):
    return {use["header"]: use["key"] for use in json.loads(done.stdout)["columns"] if "header" in use}


def assert_same_results(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], name)


def test_limits_are_known_by_their_headers(job):
    names = {
        "electrical_tilt_deg": ["E-Tilt", "Electrical Downtilt", "RET", "electrical_tilt_deg"],
        "mechanical_tilt_deg": ["M-Tilt", "Mechanical Downtilt", "MDT"],
        "azimuth_deg": ["Azimuth", "Antenna Bearing"],
        "power_dbm": ["Power", "Tx Power"],
    }
    forms = [
        "{end} {name}",
        "{name} {end}",
        "{name} ({end})",
        "{end}imum {name}",
        "{end}. {name}",
        "{name}_{end}",
    ]
    dice = random.Random(1)
    for _ in range(20):
        wanted = {
            dice.choice([str, str.upper, str.title])(
                dice.choice(forms).format(end=end, name=dice.choice(each))
            ): f"{end}_{key}"
            for key, each in names.items()
            for end in ("min", "max")
        }
        wanted["Power (dBm)"] = "power_dbm"
        headers = dice.sample(list(wanted), len(wanted))
        assert wanted.items() <= uses(job("check", ",".join(headers), ",".join("5" * len(headers)))).items()


def test_a_plan_keeps_each_rows_limits(job):
    headers = "E-Tilt,Min E-Tilt,Max Electrical Downtilt,Power (dBm),Max Power (W),Azimuth Min,Azimuth Max"
    cells = ["2,7,7,46,10,,", "9,,0,46,,,", "5,5,5,40,,280,280"]
    ranges = {"electrical_tilt_deg": [0, 15], "power_change_db": [-6, 0], "azimuth_change_deg": [-10, 10]}
    job("optimise", headers, cells, config={f"optimise.{key}": value for key, value in ranges.items()})
    found = changes()
    assert [float(found[name]["new_electrical_tilt_deg"]) for name in ("A1", "A2", "B1")] == [7, 0, 5]
    assert (float(found["A1"]["new_power_dbm"]), float(found["B1"]["new_azimuth_deg"])) == (40, 280)


def test_other_jobs_do_not_look_at_limits_or_weights(job, tmp_path):
    (tmp_path / "ues.csv").write_text("x_m,y_m\n100,20\n400,-50\n")
    job("run", "Max Power (dBm)", "41", "ue.file=ues.csv")
    plain = read_datasets(tmp_path / "run")
    assert plain["sector/power_dbm"].tolist() == [41] * 3
    (tmp_path / "ues.csv").write_text("x_m,y_m,Traffic,Users\n100,20,heavy,1\n400,-50,,2\n")
    headers = "Max Power (dBm),Min Power,Max Tilt,M-Tilt (max),Min Azimuth (mil)"
    said = job("run", headers, "41,n/a,3,4,5", "ue.file=ues.csv").stderr
    assert_same_results(plain, read_datasets(tmp_path / "run"))
    assert '("Traffic") is weight, which only `optimise` uses' in said
    assert "is read as the power itself" in said


def test_max_power_is_a_limit_once_it_is_named_as_one(job):
    assert (
        uses(job("check", "Max Power (W)", "20", "layout.columns.max_power_dbm=Max Power (W)"))[
            "Max Power (W)"
        ]
        == "max_power_dbm"
    )


@pytest.mark.parametrize(
    ("headers", "cells", "cause"),
    [
        (
            "Min E-Tilt,Max E-Tilt",
            "8,2",
            'sectors.csv:2: column 5 ("Min E-Tilt") is "8", but min_electrical_tilt_deg = 8',
        ),
        ("Max E-Tilt", "n/a", "must be a number"),
        ("Max E-Tilt,EDT max", "5,6", "could both be max_electrical_tilt_deg"),
        ("Min Azimuth (mil)", "5", "none of its units"),
    ],
)
def test_bad_limits_are_refused(job, headers, cells, cause):
    assert cause in job("optimise", headers, cells, status=2).stderr


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ("weight", []),
        ("Traffic (Mbit/s)", []),
        ("POPULATION \uff08k\uff09", []),
        ("Load", ["ue.columns.weight=Load"]),
    ],
)
def test_weights_weigh_the_objective(job, tmp_path, header, settings):
    (tmp_path / "ues.csv").write_text(f"x_m,y_m,{header}\n100,20,3\n300,-50,\n-200,0,0\n")
    settings = ["ue.file=ues.csv", *settings]
    job("run", "", "", *settings)
    geometry_db = read_datasets(tmp_path / "run")["ue/geometry_db"][0]
    assert "Such UEs have a weight of 1" in job("optimise", "", "", *settings).stderr
    with open("optimise/gains.csv", encoding="utf-8") as file:
        before_db = float(next(csv.DictReader(file))["before"])
    assert before_db == pytest.approx(np.average(geometry_db, weights=[3, 1, 0]), abs=0.01)


def tilted(name, tilt, **more):
    """Its beam is a degree below the tilt that it states."""
    return pattern(name, 17 - tilt / 4, tilt + 1, **more) | {"tilt": tilt}


PATTERNS = [tilted(f"T{tilt}", tilt) for tilt in (0, 4, 8)] + [tilted("high", 6, mhz=2600)]


@pytest.mark.parametrize("form", [atoll, pafx] if WITH_PAFX else [atoll])
@pytest.mark.parametrize("power", ["Power (dBm)", "EIRP (dBm)"])
def test_a_plan_picks_a_files_other_tilts(job, tmp_path, form, power):
    content = form(*PATTERNS)
    (tmp_path / "panel").write_bytes(content if form is pafx else content.encode())
    (tmp_path / "ues.csv").write_text("x_m,y_m\n100,20\n300,-50\n-200,0\n500,10\n")
    second = {"ue.file": "ues.csv", "second_network": {"layout": "shifted", "shift_m": [0, 300]}}
    arguments = (
        f"antenna,E-Tilt,{power},Min E-Tilt,Max E-Tilt",
        ["panel,0,50,5,", "panel,8,50,1,7", "panel,4,50,4,4"],
    )
    job("optimise", *arguments, config=second)
    moves = {
        name: (float(row["old_electrical_tilt_deg"]), float(row["new_electrical_tilt_deg"]))
        for name, row in changes().items()
    }
    assert {"B1": (4, 4)} | moves == {"A1": (0, 8), "A2": (8, 4), "B1": (4, 4)}
    job("run", *arguments, config=second)
    run("run", "optimise/plan.cfg", "-o", "after.h5")
    before, after = read_datasets(tmp_path / "run"), read_datasets(tmp_path / "after.h5")
    assert after["sector/electrical_tilt_deg"].tolist() == [9, 5, 5]
    assert after["sector/power_dbm"].tolist() == before["sector/power_dbm"].tolist()
    np.testing.assert_array_equal(before["ue/inr_db"], after["ue/inr_db"])  # the copy keeps its patterns


def test_a_pattern_name_leaves_the_tilts_of_that_name(job, tmp_path):
    (tmp_path / "panel").write_text(atoll(tilted("X", 0), tilted("X", 8), tilted("Y", 0), tilted("Y", 4)))
    job(
        "optimise",
        "antenna,E-Tilt,Model,Min E-Tilt",
        ["panel,0,X,1", "panel,0,Y,1", "panel,0,X,1"],
        "layout.columns.pattern_name=Model",
    )
    assert [float(changes()[name]["new_electrical_tilt_deg"]) for name in ("A1", "A2", "B1")] == [8, 4, 8]


def test_the_plan_finds_antennas_that_lie_beside_the_config(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/sectors.csv").write_text("x_m,y_m,antenna,E-Tilt,Min E-Tilt\n0,0,panel,0,5\n")
    (tmp_path / "panel").write_text(atoll(*PATTERNS))
    run("optimise", write_config(tmp_path, QUICK | {"layout.file": "lists/sectors.csv"}), "-o", "plan")
    run("run", "plan.cfg", "-o", "after.h5", cwd=tmp_path / "plan")
    assert read_datasets(tmp_path / "plan/after.h5")["sector/electrical_tilt_deg"].tolist() == [9]


@pytest.mark.parametrize(
    ("frozen", "left"),
    [
        ('["A*"]', {"B1"}),
        ("[0, 2]", {"A2"}),
        ('["B1", 1]', {"A1"}),
        ("[]", {"A1", "A2", "B1"}),
        ("A1, #2", {"A2"}),
    ],
)
def test_frozen_takes_a_list(job, frozen, left):
    job("optimise", "E-Tilt,Min E-Tilt", "0,5", f"optimise.frozen={frozen}")
    assert changes().keys() == left
    run("optimise", "optimise/plan.cfg", "-o", "again", "--set=optimise.electrical_tilt_deg=[20,21]")
    with open("again/changes.csv", encoding="utf-8") as file:
        assert {row["name"] for row in csv.DictReader(file)} == left


def test_a_listed_name_may_have_a_comma_or_look_like_an_index(job):
    names = ['sector[0].name="A, north"', 'sector[1].name="#2"']
    job("optimise", "E-Tilt,Min E-Tilt", "0,5", *names, 'optimise.frozen=["A, north", "#2"]')
    assert changes().keys() == {"B1"}


@pytest.mark.parametrize(
    ("frozen", "cause"),
    [
        ("[3]", "from 0 to 2"),
        ('["B2"]', "no sector's name"),
        ("[1.5]", "indices"),
        ("[-1]", "indices"),
        ('[""]', "indices"),
    ],
)
def test_bad_frozen_lists_are_refused(job, frozen, cause):
    assert cause in job("optimise", "", "", f"optimise.frozen={frozen}", status=2).stderr


def test_a_plan_keeps_its_sectors_when_the_list_is_sorted(job, tmp_path):
    job("optimise", "E-Tilt,Min E-Tilt,Max E-Tilt", ["0,3,3", "0,5,5", "0,7,7"])
    header, *rows = (tmp_path / "sectors.csv").read_text().splitlines()
    (tmp_path / "sectors.csv").write_text("\n".join([header, *reversed(rows)]))
    run("run", "optimise/plan.cfg", "-o", "sorted.h5")
    assert read_datasets(tmp_path / "sorted.h5")["sector/electrical_tilt_deg"].tolist() == [7, 5, 3]


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        (["007", "1-2", "12"], ["'007", "'1-2", "12"]),
        (["A", "A", "a"], ["A", "A", "a"]),
        (['Süd, "1" \\', "=A1].x=", '"' * 200], ['Süd, "1" \\', "'=A1].x=", '"' * 200]),
    ],
)
def test_a_plan_keeps_any_names_apart_and_as_text(job, tmp_path, names, cells):
    settings = [f"sector[{s}].name={json.dumps(name, ensure_ascii=False)}" for s, name in enumerate(names)]
    job("optimise", "E-Tilt,Min E-Tilt,Max E-Tilt", ["0,3,3", "0,5,5", "0,7,7"], *settings)
    run("run", "optimise/plan.cfg", "-o", "planned.h5")
    assert read_datasets(tmp_path / "planned.h5")["sector/electrical_tilt_deg"].tolist() == [3, 5, 7]
    text = (tmp_path / "optimise/changes.csv").read_text("utf-8")
    assert text.startswith("\ufeff") != "".join(names).isascii()
    assert sorted(row["name"] for row in csv.DictReader(text.splitlines())) == sorted(cells)
    assert sorted(change.name for change in read_plan(tmp_path / "optimise")[0]) == sorted(names)
