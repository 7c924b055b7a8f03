"""Sector and UE lists: a file gives the values written in it, or a message with line, column and cause."""

import random

import numpy as np
import pytest
from harness import read_datasets, run, write_config

BRIEF = {"drops": 1, "slots": 0, "layout.type": "file", "layout.file": "sectors.csv"}
ONE_SECTOR = "x_m,y_m\n0,0\n"
ONE_SITE = "lat,lon\n0,30\n"
CARRIERS = "name,x,y,earfcn\nA,0,0,1300\nB,100,0,6300\nC,200,0,1300\n"
PLANNER = """Site ID,Sector,Cell Id,earfcnDl,earfcnUL,Lat,Long,E-TILT,M-TILT,Azimuth,Tower ht,Antenna ht
HIL01,1,21,1300,19300,0,30,4,1,320,27M,25M
HIL01,2,22,1300,19300,0,30,5,0,120,27M,25M
BAY02,1,21,1300,19300,0.01,30.01,3,2,0,30M,22 M
"""


class Folder:
    def __init__(self, path):
        self.path = path
        self.stderr = ""

    def run(self, text, config, status):
        (self.path / "sectors.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        ues = {} if "ue.file" in config else {"ue.positions": [{"x_m": 50, "y_m": 50}]}
        file = write_config(self.path, {**BRIEF, **ues, **config})
        done = run("run", file, "-o", self.path / "out.h5", "--force", "--threads", 1, status=status)
        self.stderr = done.stderr
        return done.returncode

    def read(self, text, config=None, group="sector/"):
        self.run(text, config or {}, 0)
        datasets = read_datasets(self.path / "out.h5")
        return {key.removeprefix(group): value for key, value in datasets.items() if key.startswith(group)}

    def names(self, text, config=None):
        return [name.decode() for name in self.read(text, config)["name"]]

    def refusal(self, text, config=None):
        self.run(text, config or {}, 2)
        return self.stderr


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_a_planners_export_loads_as_it_is(folder):
    sectors = folder.read(PLANNER, {"sector.power_dbm": 41})
    assert list(sectors["name"]) == [b"HIL01-1", b"HIL01-2", b"BAY02-1"]
    assert list(sectors["height_m"]) == [25, 25, 22]
    assert list(sectors["azimuth_deg"]) == [320, 120, 0]
    assert list(sectors["electrical_tilt_deg"]) == [4, 5, 3]
    assert list(sectors["mechanical_tilt_deg"]) == [1, 0, 2]
    assert list(sectors["power_dbm"]) == [41, 41, 41]
    # On the equator a degree is 111,319.5 m eastward and 110,574.3 m northward.
    assert sectors["x_m"] == pytest.approx([-556.597, -556.597, 556.597], abs=0.01)
    assert sectors["y_m"] == pytest.approx([-552.871, -552.871, 552.871], abs=0.01)
    assert '"Antenna ht" as height_m' in folder.stderr
    assert "defaults: power_dbm, feeder_loss_db, antenna" in folder.stderr
    assert 'Ignored: "Cell Id", "earfcnUL", "Tower ht"' in folder.stderr
    assert "carrier.frequency_ghz is 1.815," in folder.stderr
    assert "warning" not in folder.stderr


@pytest.mark.parametrize(
    ("header", "cells", "dataset", "expected"),
    [
        ("Height (ft)", ["100", "10 m"], "height_m", [30.48, 10]),
        ("Height AGL [m]", ["12,5", "12.5", "1.25E+01"], "height_m", [12.5, 12.5, 12.5]),
        ("height", ["1,234", "2,5"], "height_m", [1.234, 2.5]),
        ("Power [W]", ["1", "20", "500 mW"], "power_dbm", [30, 43.0103, 26.9897]),
        ("tx_power_dbw", ["13", "40dBm"], "power_dbm", [43, 40]),
        ("Mech. tilt", ["5°", "\u22122", "+1 deg"], "mechanical_tilt_deg", [5, -2, 1]),
        ("Bearing (°)", ["120,000", "7"], "azimuth_deg", [120, 7]),
        ("Cable loss", ["2.5 dB"], "feeder_loss_db", [2.5]),
    ],
)
def test_units_and_numerals(folder, header, cells, dataset, expected):
    text = f"x;y;{header}\n" + "".join(f"{100 * i};0;{cell}\n" for i, cell in enumerate(cells))
    assert folder.read(text)[dataset] == pytest.approx(expected, abs=1e-4)


def test_thousands_are_settled_by_the_column(folder):
    sectors = folder.read("x|y\n1,234|1.234\n2,345.5|2.345,5\n1 500|1'500,25\n")
    assert list(sectors["x_m"]) == [1234, 2345.5, 1500]
    assert list(sectors["y_m"]) == [1234, 2345.5, 1500.25]


def test_a_row_of_units_a_total_and_ids_with_decimals(folder):
    sectors = folder.read(
        "site,sector,x,y,height\n-,,km,km,[ft]\nA,1.0,1,0,50\nB,2,2,0,50\nTotal,3,3,0,100\n"
    )
    assert list(sectors["name"]) == [b"A-1", b"B-2"]
    assert list(sectors["x_m"]) == [1000, 2000]
    assert sectors["height_m"] == pytest.approx([15.24, 15.24])
    assert ":5: skipped the text or total" in folder.stderr


def test_degrees_minutes_and_seconds(folder):
    rows = ["33°52'30\"S;70°45'W", "S 33 52 30;W70.75", "-33:52:30;-70,750", "33d52m30s S;70° 45.0' w"]
    sectors = folder.read("lat;lon;az\n" + "".join(f"{row};{i}\n" for i, row in enumerate(rows)))
    assert list(sectors["latitude_deg"]) == [-33.875] * 4
    assert list(sectors["longitude_deg"]) == [-70.75] * 4


def test_the_config_maps_columns_and_units(folder):
    columns = {"x_m": "E", "y_m": "N", "height_m": "Mast_ft", "power_dbm": "PA", "antenna": "none"}
    config = {"layout.columns": columns, "layout.units": {"x_m": "km", "power_dbm": "W"}}
    sectors = folder.read("E,N,Height,Mast_ft,PA,Antenna\n1.5,20,9,50,10,K742\n", config)
    found = [sectors[name][0] for name in ("x_m", "y_m", "height_m", "power_dbm")]
    assert found == pytest.approx([1500, 20, 15.24, 40])


@pytest.mark.parametrize(
    ("text", "config", "message"),
    [
        ("", {}, "found no header row"),
        ("x,y\n", {}, "no sectors below its header"),
        ("1,2\n3,4\n", {}, "found no columns x_m and y_m"),
        ("Plan\n\nx,y,height\n0,0,#N/A\n", {}, ':4: column 3 ("height") is "#N/A", but must be a number'),
        ("x,y,name\n0,0,#N/A\n", {}, ':2: column 3 ("name") is "#N/A"'),
        ("x,y,height\n0,0,2000\n", {}, "height_m must be from 0 to 1000"),
        ("x,y,height\n0,0,20-25\n", {}, "must be one number"),
        ("x,y,height\n0,0,80ft\n9,0,75\n", {}, "line 2 has a unit and line 3 has none"),
        ("x,y,Height (yd)\n0,0,9\n", {}, "layout.units.height_m"),
        ("x,y,Height (in)\n0,0,9\n", {}, "layout.units.height_m"),
        ("x,y\n0,0\n#####,0\n", {}, ':3: column 1 ("x") is "#####"'),
        ("x,y,power_w\n0,0,0\n", {}, "power_dbm must be from"),
        ("x,y\n0,\n", {}, ':2: column 2 ("y") is empty'),
        ("x;y\n1,234;0\n", {}, "could be 1.234 or 1234"),
        ("x;y\n1.234;0\n2,5;0\n", {}, "could be 1.234 or 1234"),
        ("x,y,height\n0,0,12,5\n", {}, ":2: the row has 4 cells"),
        ("x,y,height,az\n0,0,12,\n0,0,12,5,\n", {}, ":3: the row has 5 cells"),
        ("x,y,height\n0,25\n", {}, ":2: the row has 2 cells"),
        ('name,x,y\n"A,0,0\nB,5,5\n', {}, ":2: column 1 opens a quote"),
        ("X,Y\n10.21,52.61\n10.25,52.63\n", {}, "look like degrees"),
        ("lat,lon\n91,0\n", {}, "latitude must be from -90 to 90"),
        ("lat,lon\n10E,20N\n", {}, "must be a latitude"),
        ("lat,lon\n-10S,20\n", {}, "must be a latitude"),
        ("lat,lon\n10°61',20\n", {}, "must be a latitude"),
        ("lat,lon\n52,10\n0,0\n", {}, "layout.area_deg"),
        (f"x,y,name\n0,0,{'n' * 256}\n", {}, "at most 255 bytes"),
        ("x,y,azimuth,Azi\n0,0,1,2\n", {}, "Choose one with layout.columns.azimuth_deg"),
        ("x,y,antenna\n0,0,absent\n", {}, ':2: column 3 ("antenna") is "absent", but no such file'),
        ("x,y,Mast\n0,0,1\n", {"layout.columns": {"height_m": "Masts"}}, 'Did you mean "Mast"'),
        ("x,y,height\n0,0,1\n", {"layout.units": {"height_m": "W"}}, "m, km, cm or ft"),
        (ONE_SECTOR, {"layout.area_m": [5, 5, 9, 9]}, "selects no row"),
        (ONE_SECTOR, {"layout.area_deg": [5, 5, 9, 9]}, "Use layout.area_m"),
        (ONE_SECTOR, {"layout.carrier_mhz": 800}, "no frequency or EARFCN column"),
        (CARRIERS, {}, "2 rows at 1815 MHz (EARFCN 1300), 1 row at 806 MHz (EARFCN 6300)"),
        (CARRIERS, {"layout.earfcn": 100}, "selects no row"),
        ("x,y,earfcn\n0,0,19300\n", {}, "not a downlink EARFCN"),
        ("x,y,earfcn,freq\n0,0,1300,800\n", {}, "EARFCN is at 1815 MHz"),
        ("x,y,freq\n0,0,1815\n", {"carrier.frequency_ghz": 1.84}, "clashes with"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals(folder, text, config, message):
    assert message in folder.refusal(text, config)


@pytest.mark.parametrize(
    ("text", "config", "message"),
    [
        (ONE_SECTOR, {}, "every azimuth is 0"),
        ("x,y,power\n0,0,40\n", {}, "gives no unit, and is read as dBm"),
        ("x,y,tilt\n0,0,4\n", {}, 'took column 3 ("tilt") for electrical_tilt_deg'),
        ("x,y,band\n0,0,3\n9,0,20\n", {}, "all sectors are simulated on one carrier"),
        ("x,y,name\n0,0,A\n9,0,A\n", {}, 'the name "A" is also on line 2'),
        ("x,y\n0,0\nEnd of report\n", {}, ":3: skipped the text"),
        ("name,x,y\n#A,0,0\n", {}, ":2: the row starts with #"),
        ("lat,lon\n0,0\n0,6\n", {}, "reaches 334 km"),
        (CARRIERS, {"layout.earfcn": 6300, "carrier.frequency_ghz": 2}, "at 806 MHz (EARFCN 6300) are simul"),
    ],
)
def test_what_is_assumed_is_said(folder, text, config, message):
    folder.read(text, config)
    assert message in folder.stderr


def test_empty_cells_take_the_default_and_duplicates_go(folder):
    sectors = folder.read("x,y,height\n0,0,\n100,0,10\n200,0,\n100,0,10.0\n", {"sector.height_m": 33})
    assert list(sectors["height_m"]) == [33, 10, 33]
    assert "2 empty cells, the first on line 2" in folder.stderr
    assert "1 duplicate row, the first on line 5, which repeats line 3" in folder.stderr


@pytest.mark.parametrize(
    ("earfcn", "ghz"),
    [
        *[(300, 2.14), (3100, 2.655), (6600, 3.51), (38950, 2.33), (68661, 0.6245)],
        *[(60280, 1.6725), (70651, 0.7575), (70681, 0.9375), (73436, 1.825)],  # bands 54, 103, 106 and 111
    ],
)
def test_the_lists_frequency_is_simulated(folder, earfcn, ghz):
    listed = folder.read(f"x,y,earfcn\n0,0,{earfcn}\n", group="ue/")
    carrier = {"frequency_ghz": ghz, "subcarrier_khz": 15, "resource_blocks": 100}
    np.testing.assert_equal(listed, folder.read(ONE_SECTOR, {"carrier": carrier}, "ue/"))


def test_rows_are_selected_before_they_are_judged(folder):
    assert folder.names(CARRIERS + "D,#N/A,0,100\n", {"layout.carrier_mhz": 1815}) == ["A", "C"]
    text = "name,lat,lon,height\nA,-17,179.99,9\nB,-17,0,#N/A\nC,-17,-179.99,9\nD,5,180,#N/A\n"
    assert folder.names(text, {"layout.area_deg": [179, -18, -179, -16]}) == ["A", "C"]


def test_an_area_applies_before_the_limit_on_sectors(folder):
    text = "x,y\n" + "".join(f"{i},0\n" for i in range(200_005))
    assert "has 200005 sectors, but a run may have 200000" in folder.refusal(text)
    assert list(folder.read(text, {"layout.area_m": [200_003, -1, 3e5, 1]})["x_m"]) == [200_003, 200_004]


def test_antenna_files_are_found_beside_the_list_or_the_config(folder):
    cut = "".join(f"{angle} {min(angle, 360 - angle) / 10}\n" for angle in range(360))
    for path in ("lists/panels/near.pln", "far.msi"):
        (folder.path / path).parent.mkdir(parents=True, exist_ok=True)
        (folder.path / path).write_text(f"GAIN 15 dBi\nHORIZONTAL 360\n{cut}VERTICAL 360\n{cut}")
    text = "x,y,antenna\n0,0,panels\\near\n100,0,far.msi\n200,0,3GPP\n300,0,Isotropic\n"
    (folder.path / "lists" / "a.csv").write_text(text)
    antennas = folder.read("", {"layout.file": "lists/a.csv"})["antenna"]
    assert [name.split(b"/")[-1] for name in antennas] == [b"near.pln", b"far.msi", b"3gpp", b"isotropic"]


def test_ue_lists(folder):
    config = {"ue.file": "ues.csv", "ue.height_m": 2}
    (folder.path / "ues.csv").write_text("Y;X;Height (ft)\n200;100,5;10\n-70;0;\n-70;0;\n")
    ues = folder.read(ONE_SECTOR, config, "ue/")
    assert list(ues["x_m"].ravel()) == [100.5, 0, 0]
    assert list(ues["y_m"].ravel()) == [200, -70, -70]
    assert ues["height_m"].ravel() == pytest.approx([3.048, 2, 2])
    (folder.path / "ues.csv").write_text("lat,lon\n0,30.01\n")
    assert folder.read(ONE_SITE, config, "ue/")["x_m"].ravel() == pytest.approx([1113.195], abs=0.01)
    assert "the network is in metres" in folder.refusal(ONE_SECTOR, config)
    (folder.path / "ues.csv").write_text("lat,lon\n30,0\n")
    assert "ues.csv:2: latitude 30, longitude 0 is over 1,500 km" in folder.refusal(ONE_SITE, config)


# The key, other headers, and what may follow a number.
SPELLINGS = {
    "name": (["Cell Name", "Sector_Name"], [""]),
    "latitude": (["Lat", "Latitude (WGS84)"], ["", "°"]),
    "longitude": (["Long", "lng", "Longitude [deg]"], ["", "°"]),
    "azimuth_deg": (["Azimuth", "Bearing (°)"], ["", "°", " deg"]),
    "height_m": (["Antenna ht", "Height (m)"], ["", "M", " m", "\u00a0m"]),
    "power_dbm": (["Tx Power (dBm)", "Power [dBm]"], ["", " dBm"]),
    "electrical_tilt_deg": (["E-TILT", "Electrical downtilt"], ["", "°"]),
    "mechanical_tilt_deg": (["M-TILT", "Mech tilt"], ["", "°"]),
}


def random_rows(rng):
    latitude, longitude = rng.uniform(-70, 70), rng.uniform(-179, 179)
    return [
        {
            "name": rng.choice(["Süd", "a,b", 'the "mast"', "x;y|z", "Gare d'Été"]) + str(i),
            "latitude": round(latitude + rng.uniform(0, 0.05), rng.randint(3, 6)),
            "longitude": round(longitude + rng.uniform(0, 0.05), rng.randint(3, 6)),
            "azimuth_deg": rng.randrange(360),
            "height_m": round(rng.uniform(10, 60), 1),
            "power_dbm": round(rng.uniform(30, 49), 2),
            "electrical_tilt_deg": rng.randrange(12),
            "mechanical_tilt_deg": rng.randrange(-4, 8) / 2,
        }
        for i in range(rng.randint(1, 6))
    ]


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


def respell_cell(rng, key, value):
    if key == "name":
        return value
    if key in ("latitude", "longitude") and rng.random() < 0.3:
        minutes, microseconds = divmod(round(abs(value) * 1e6) * 3600, 60_000_000)
        hemisphere = ("NS" if key == "latitude" else "EW")[value < 0]
        return f"{minutes // 60}°{minutes % 60:02}'{microseconds / 1e6:.4f}\"{hemisphere}"
    numeral = rng.choice([str(value), f"{value:+}", f"{value:.7f}", f"{value:.9E}"])
    return numeral.replace(".", rng.choice(".,")) + rng.choice(SPELLINGS[key][1])


def respell(rng, rows):
    keys = rng.sample([*SPELLINGS, "Owner"], len(SPELLINGS) + 1)
    headers = [rng.choice([key, *SPELLINGS.get(key, [[]])[0]]) for key in keys]
    table = [[rng.choice([str, str.upper, str.lower])(header) for header in headers]]
    for row in rows:
        table.append([respell_cell(rng, key, row[key]) if key in row else "two\nlines" for key in keys])
    separator, padding, ending = rng.choice(",;\t|"), rng.choice(["", " "]), rng.choice([0, 0, 1, 2])
    lines = rng.choice([[], ["Sectors, March", ""], [f"sep={separator}"], ['# "draft'], [separator * 8]])
    for cells in table:
        written = [quoted(c) if {separator, "\n"} & set(c) or rng.random() < 0.3 else c for c in cells]
        lines.append(separator.join(padding + cell + padding for cell in written) + separator * ending)
        lines += rng.choice([[], [], [""], [separator * 8]])
    text = ("\n".join(lines) + rng.choice(["", "\n"])).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(8))
def test_a_respelled_list_gives_the_clean_files_bits(folder, seed):
    rng = random.Random(seed)
    rows = random_rows(rng)
    lines = [SPELLINGS, *([quoted(str(value)) for value in row.values()] for row in rows)]
    clean = folder.read("".join(",".join(line) + "\n" for line in lines), group="")
    assert [name.decode() for name in clean["sector/name"]] == [row["name"] for row in rows]
    assert list(clean["sector/latitude_deg"]) == [row["latitude"] for row in rows]
    assert list(clean["sector/height_m"]) == [np.float32(row["height_m"]) for row in rows]
    for _ in range(5):
        text = respell(rng, rows)
        np.testing.assert_equal(folder.read(text, group=""), clean, err_msg=repr(text))


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_list_is_read_or_refused(folder, seed):
    rng = random.Random(seed)
    pieces = [b"", b'"', b",", b";", b"\n", b"\0", b"\xff", b"\xc2", b"-", b"e999", b"9" * 400, b"#N/A"]
    for _ in range(25):
        data = bytearray(rng.choice([PLANNER.encode(), respell(rng, random_rows(rng))]))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 5, 200])] = rng.choice(pieces)
        assert folder.run(bytes(data), {}, None) in (0, 2), data
