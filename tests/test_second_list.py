"""A second network from its own sector list, against link budgets in free space and a copied one."""

import json
import re
import shutil
from pathlib import Path

import free_space
import h5py
import numpy as np
import pyproj
import pytest
from harness import ROOT, read_datasets, run, write_config
from raster_scenes import BASE, local_raster

pytestmark = pytest.mark.usefixtures("in_empty_folder")
RBS = 4
CELL = free_space.CELL | {
    "slots": 0,
    "carrier.resource_blocks": RBS,
    "second_network": {"file": "b.csv", "acir_db": 20},
}
GRID = {"drops": 2, "slots": 2, "warmup_slots": 1, "ue.per_sector": 2, "carrier.resource_blocks": RBS}
CROSSED = {"direction": "tdd", "tdd.pattern": "DU", "second_network.tdd_pattern": "UD", "slots": 2}
ROWS = np.array([(300, 400, 10, 30), (-900, 50, 40, 43), (4000, 0, 25, 49)])
LIST = "x_m,y_m,height_m,power_dbm\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
DEGREES = "name,lat,lon\nA,52.6,10.2\nB,52.61,10.23\n"
FIRST_FROM_FILE = {"layout": {"type": "file", "file": "a.csv"}}
PANEL = ROOT / "configs" / "town" / "panel_65deg_t6.msi"


def job(config, rows=LIST, *options, command="run", status=0, name="out.h5"):
    """The datasets, or None after a refusal, and the messages."""
    Path("b.csv").write_text(rows)
    done = run(
        command, write_config(Path(), config), "-o", name, "--force", "--threads", 1, *options, status=status
    )
    return None if status else read_datasets(Path(name)), done.stderr


def loss_db(a, b):
    return 20 * np.log10(4 * np.pi * np.linalg.norm(np.subtract(a, b), axis=-1) * 3.5e9 / 299792458)


def inr_db(levels_dbm, noise_figure_db=9):
    return 10 * np.log10(np.sum(10 ** (levels_dbm / 10)) / (RBS * free_space.RB_HZ)) + 174 - noise_figure_db


@pytest.mark.parametrize(
    ("keys", "shift_m", "power_dbm"),
    [
        ({}, 0, ROWS[:, 3]),
        ({"second_network.power_dbm": 35, "second_network.shift_m": [70, -20]}, (70, -20, 0), 35),
        ({"layout": {"rings": 1}}, 0, ROWS[:, 3]),  # the rows do not wrap around
    ],
)
def test_each_row_interferes_from_its_place_with_its_power(keys, shift_m, power_dbm):
    data, _ = job(CELL | keys)
    places = ROWS[:, :3] + shift_m
    assert data["ue/inr_db"].item() == pytest.approx(
        inr_db(power_dbm - 20 - loss_db(places, (300, 0, 1.5))), abs=0.01
    )
    np.testing.assert_array_equal(
        [data[f"aggressor/{name}"] for name in ("x_m", "y_m", "height_m")], places.T
    )
    assert "sector/name" not in data and "aggressor/latitude_deg" not in data


def test_its_cross_links_do_not_wrap_around():
    keys = {"layout": {"rings": 0, "sectors_per_site": 1}}
    data, _ = job(CELL | CROSSED | keys, "x_m,y_m,height_m\n3000,400,25\n")
    heard_dbm = 46 - 20 - loss_db([3000, 400], 0)
    assert data["uplink/sector/cross_link_inr_db"].item() == pytest.approx(inr_db(heard_dbm, 5), abs=0.01)


def test_it_has_antennas_of_its_own_and_reruns_without_its_files():
    Path("lib").mkdir()
    Path("lib/flat.msi").write_text(
        "GAIN 11 dBi\n"
        + "".join(
            f"{cut} 360\n" + "".join(f"{a} 0\n" for a in range(360)) for cut in ("HORIZONTAL", "VERTICAL")
        )
    )
    keys = {"second_network.antenna_folder": "lib", "sector.tr36814_gain_dbi": 17}
    rows = "x_m,y_m,height_m,azimuth_deg,electrical_tilt_deg,antenna\n"
    rows += "300,400,1.5,0,0,flat\n900,0,1.5,270,0,tr36814\n"
    data, messages = job(CELL | keys, rows)
    assert data["ue/inr_db"].item() == pytest.approx(
        inr_db(26 + np.array([11, 17]) - loss_db([[400], [600]], 0)), abs=0.01
    )
    assert "no effect" not in messages
    shutil.rmtree("lib")
    Path("b.csv").unlink()
    run("run", "out.h5", "-o", "again.h5")
    run("compare", "out.h5", "again.h5")


@pytest.mark.parametrize(
    "keys",
    [{}, {"direction": "uplink"}, {"fading.profile": "clusters", "slots": 1}, CROSSED],
    ids=["downlink", "uplink", "clusters", "tdd"],
)
def test_the_networks_own_list_gives_the_co_sited_copy(keys):
    rows = "x_m,y_m,azimuth_deg\n0,0,0\n0,0,120\n400,100,200\n-100,500,90\n"
    Path("a.csv").write_text(rows)
    config = (
        GRID
        | FIRST_FROM_FILE
        | keys
        | {"second_network.ues_per_sector": 2, "interferers": [{"x_m": 90, "y_m": 9}]}
    )
    data, _ = job(config | {"second_network.file": "b.csv"}, rows)
    job(config | {"second_network.layout": "co_sited"}, name="copy.h5")
    run("compare", "out.h5", "copy.h5")
    assert list(data["aggressor/network"]) == [1, 1, 1, 1, 2]


@pytest.mark.parametrize("area_m", [None, [4900, -100, 5100, 100]])
def test_its_ues_are_in_its_own_area_and_clear_of_its_own_sites(area_m):
    """Under full power control a UE's power tells its distance, and so does what the far victim hears."""
    keys = {
        "direction": "uplink",
        "drops": 150,
        "slots": 1,
        "warmup_slots": 0,
        "ue": {"min_distance_m": 80, "max_power_dbm": 60},
        "uplink": {"alpha": 1, "p0_dbm": -80},
        "second_network.ues_per_sector": 1,
        "second_network.shift_m": [45000, 0],
        "second_network.ue": area_m and {"area_m": area_m},
    }
    data, _ = job(CELL | keys, "x_m,y_m,height_m\n5000,0,1.5\n")
    at_1_m_db = inr_db(
        -80 + 10 * np.log10(RBS * free_space.RB_HZ / 180e3) + loss_db([1], 0) - loss_db([5e4], 0) - 20, 5
    )
    distances_m = 10 ** ((data["sector/inr_db"] - at_1_m_db) / 20)
    corner_m = np.sqrt(2) * (100 if area_m else 250)
    assert 0.99 * 80 < distances_m.min() < 100 and 0.85 * corner_m < distances_m.max() < 1.01 * corner_m


@pytest.mark.parametrize("first", [FIRST_FROM_FILE, {"layout.origin_deg": [52.605, 10.215]}])
def test_degrees_take_the_first_networks_projection(first):
    Path("a.csv").write_text(DEGREES)
    keys = {"second_network.ue": {"area_deg": [10.29, 52.6, 10.32, 52.7]}, "map.pixel_m": 500}
    data, _ = job(CELL | first | keys, "lat,lon\n52.65,10.3\n", command="map")
    x_m, y_m = pyproj.Proj("+proj=tmerc +lat_0=52.605 +lon_0=10.215 +datum=WGS84")(10.3, 52.65)
    found = [data[f"aggressor/{name}"].item() for name in ("x_m", "y_m", "latitude_deg", "longitude_deg")]
    assert found[:2] == pytest.approx([x_m, y_m], abs=0.01)
    assert found[2:] == pytest.approx([52.65, 10.3], abs=1e-7)


def test_one_register_gives_both_networks_and_the_first_sets_the_carrier():
    rows = "Owner;Ost;Nord;EARFCN\nA;500000;5800000;1300\n"
    rows += "B;500300,5;5800400;1500\nB;500900;5800400;6300\nC;0;0;1500\n"
    columns = {"status": "Owner", "x_m": "Ost", "y_m": "Nord"}
    config = {
        "drops": 1,
        "slots": 0,
        "layout": {"type": "file", "file": "b.csv", "columns": columns, "status": "A"},
    }
    data, messages = job(
        config | {"second_network": {"file": "b.csv", "columns": columns, "status": "B", "earfcn": 1500}},
        rows,
    )
    assert (list(data["aggressor/x_m"]), list(data["sector/x_m"])) == ([500300.5], [500000])
    assert "adjacent" not in messages
    with h5py.File("out.h5") as file:
        assert "frequency_ghz = 1.815;" in file.attrs["config"]


@pytest.mark.parametrize(
    ("keys", "rows", "status", "words"),
    [
        ({}, DEGREES, 2, "Give that its place with layout.origin_deg"),
        (FIRST_FROM_FILE, LIST, 2, "cannot be related"),
        ({}, "x_m,y_m\n500000,5800000\n", 2, "over 1,500 km from the middle of the first"),
        ({}, "x_m,y_m\n300000,0\n", 0, "is 300 km from the middle of the first"),
        ({}, "a,b\n1,2\n", 2, "second_network.columns"),
        ({}, "x_m,y_m,earfcn\n0,9,1300\n9,0,1500\n", 2, "Choose one with second_network.carrier_mhz"),
        ({}, "x_m,y_m,antenna\n0,9,lost\n", 2, "second_network.columns.antenna"),
        ({}, "x_m,y_m,power\n0,9,40\n", 0, "second_network.units.power_dbm"),
        ({}, "x_m,y_m\n0,9\n1,9\n900,0\n", 0, "Set second_network.group_sites"),
        ({"second_network.earfcn": 1300}, LIST, 2, "second_network.earfcn = 1300 selects rows"),
        ({"second_network.status": "on"}, LIST, 2, "second_network.columns.status"),
        ({"second_network.area_m": [7, 7, 8, 8]}, LIST, 2, "second_network.area_m = (7, 7, 8, 8) selects no"),
        ({"second_network.sheet": "B"}, LIST, 2, 'second_network.sheet = "B" needs a workbook'),
        ({"second_network.ue": {"area_m": [295, 395, 305, 405]}}, LIST, 2, "second network's area"),
        ({"second_network.ue": {"area_deg": [1, 2, 3, 4]}}, LIST, 2, "second_network.ue.area_m instead"),
        ({"second_network.layout": "shifted"}, LIST, 2, "second_network.file cannot be used"),
        (
            {"second_network.layout": "file", "second_network.file": None},
            LIST,
            2,
            "needs second_network.file",
        ),
        ({"ue.area_m": [0, 0, 900, 900]}, LIST, 2, "ue.area_m cannot be used"),
        (
            {"second_network.acir_db": None},
            "x_m,y_m,frequency_mhz\n0,9,3500\n",
            0,
            "to 0 for the same channel",
        ),
        ({"second_network.acir_db": None}, "x_m,y_m,frequency_mhz\n0,9,800\n", 0, "far from the first"),
    ],
)
def test_messages_name_the_cause_and_its_keys(keys, rows, status, words):
    Path("a.csv").write_text(DEGREES)
    messages = job(CELL | keys, rows, status=status)[1]
    assert words in messages
    assert not re.search(r"layout\.(?!origin_deg|type)", messages)


def test_terrain_must_cover_it_and_shields_from_it():
    config = BASE | {
        "ue": {"positions": [{"x_m": 0, "y_m": 0}]},
        "second_network.file": "b.csv",
        "terrain.file": "t.tif",
    }
    levels_db = []
    for ridge_m in 0, 200:
        local_raster(Path("t.tif"), lambda x_m, _, ridge_m=ridge_m: ridge_m * (abs(x_m - 600) < 100))
        levels_db.append(job(config, "x_m,y_m\n1000,0\n")[0]["ue/inr_db"].item())
    assert levels_db[1] < levels_db[0] - 20
    assert "Far of the second network stands" in job(config, "name,x_m,y_m\nFar,2000,0\n", status=2)[1]
    assert "second_network.ue.area_m" in job(config, "x_m,y_m\n1400,0\n", status=2)[1]


def test_a_changed_list_is_not_resumed():
    job(CELL)
    assert "finished already" in run("run", "scenario.cfg", "-o", "out.h5", "--resume").stdout
    Path("b.csv").write_text(LIST.replace("49", "48"))
    assert "b.csv" in run("run", "scenario.cfg", "-o", "out.h5", "--resume", status=2).stderr


def test_a_plan_and_a_tuned_config_keep_it_and_its_antennas():
    Path("lists").mkdir()
    shutil.copy(PANEL, "panel.msi")
    Path("lists/b.csv").write_text("x_m,y_m,antenna,max_power_dbm,power_dbm\n300,400,panel,?,40\n")
    keys = {"sector.antenna": "3gpp", "second_network.file": "lists/b.csv"}
    job(CELL | keys | {"optimise": {"sweeps": 1, "drops": 1, "check_drops": 0}})
    run("optimise", "scenario.cfg", "-o", "plan", "--threads", 1)
    distances_m = np.arange(100, 4000, 60)
    Path("drive.csv").write_text(
        "x_m,y_m,cell,rx_dbm\n" + "".join(f"0,{d},0,{-20 * np.log10(d):.2f}\n" for d in distances_m)
    )
    run("tune", "scenario.cfg", "--measurements", "drive.csv", "-o", "plan/tuned.cfg")
    for name in "plan", "tuned":
        run("run", f"plan/{name}.cfg", "-o", f"{name}.h5")
        assert list(read_datasets(Path(f"{name}.h5"))["aggressor/power_dbm"]) == [40]


def test_an_output_without_the_aggressors_places_compares_equal():
    job(CELL)
    with h5py.File(shutil.copy("out.h5", "old.h5"), "r+") as file:
        del file["aggressor"]
    assert json.loads(run("compare", "out.h5", "old.h5", "--json").stdout)["identical"]
    with h5py.File(shutil.copy("out.h5", "moved.h5"), "r+") as file:
        file["aggressor/x_m"][0] += 1
    assert "/aggressor/x_m" in run("compare", "out.h5", "moved.h5", status=1).stdout
