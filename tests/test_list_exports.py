"""Lists as planners export them: each gives its right values, or names what is in doubt."""

import io
import json
import random
import re
import zipfile

import h5py
import numpy as np
import pytest
from harness import read_datasets, run, write_config
from test_sector_lists import BRIEF, Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def rows(header, *cells):
    return f"x_m,y_m,{header}\n" + "".join(f"{500 * i},0,{cell}\n" for i, cell in enumerate(cells))


def warnings(folder):
    return "\n".join(
        line for line in folder.stderr.splitlines() if "warning" in line and "propagation" not in line
    )


def checked(folder, text, config=None):
    (folder.path / "sectors.csv").write_text(text)
    done = run("check", write_config(folder.path, {**BRIEF, **(config or {})}), "--json", "--threads", 1)
    folder.stderr = done.stderr
    return json.loads(done.stdout)


def frequency_ghz(result):
    return float(re.search(r"frequency_ghz = ([\d.]+)", result["config"])[1])


# ---- Headers


@pytest.mark.parametrize(
    ("header", "cell", "dataset", "expected"),
    [
        ("NR E-Tilt", 5, "electrical_tilt_deg", 5),
        ("Height\uff08ft\uff09", 100, "height_m", 30.48),
        ("tiltMec", 2, "mechanical_tilt_deg", 2),
        ("TX_ANT_AZIM", 70, "azimuth_deg", 70),
        ("ft Tx Ant Height", 100, "height_m", 30.48),
        ("PotenciaTransmissorWatts", 100, "power_dbm", 50),
        ("dBW Tx power", 13, "power_dbm", 43),
        ("Transmission Loss (dB)", 1.5, "feeder_loss_db", 1.5),
        ("tower_height,tx_ant_height", "70,31", "height_m", 31),
        ("Tx Elevation Angle", -7, "electrical_tilt_deg", 7),
        ("Tx Elevation Angle,M-Tilt", "-7,2", "electrical_tilt_deg", 5),
    ],
)
def test_a_name_among_further_words(folder, header, cell, dataset, expected):
    assert folder.read(rows(header, cell))[dataset] == pytest.approx([expected], abs=1e-4)
    assert not warnings(folder)


@pytest.mark.parametrize(
    ("header", "expected"), [("SaidaWatts", 50), ("mW at PA", 20), ("OutW", 50), ("Out (mW) max", 20)]
)
def test_a_unit_anywhere_in_a_mapped_header(folder, header, expected):
    sectors = folder.read(rows(header, 100), {"layout.columns": {"power_dbm": header}})
    assert sectors["power_dbm"] == pytest.approx([expected], abs=1e-4)


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("azimuth_deg", (40, 220)),
        ("height_m", (27.5, 33)),
        ("power_dbm", (40, 43)),
        ("electrical_tilt_deg", (3, 5)),
        ("mechanical_tilt_deg", (1, -2)),
        ("frequency_mhz", (1815, 1815)),
    ],
)
def test_an_unknown_header_is_named_with_a_line_that_reads_it(folder, key, cells):
    text = rows('"Q ""7"""', *cells)
    folder.read(text)
    (line,) = re.findall(rf"layout\.columns = (\{{ {key} = .*?; \}});", warnings(folder))
    done = run("check", folder.path / "scenario.cfg", "--set", f"layout.columns={line}", "--json")
    assert [use["key"] for use in json.loads(done.stdout)["columns"] if use.get("header") == 'Q "7"'] == [key]
    folder.read(text, {"layout.columns": {key: "none"}})
    assert f"{{ {key} =" not in folder.stderr


def test_columns_that_cannot_hold_a_quantity_bring_no_warning(folder):
    folder.read(rows("PCI,Cell ID,Owner,Serial", "7,21,North,90000001", "8,22,South,90000002"))
    assert not warnings(folder)


def test_of_two_doubtful_columns_neither_is_taken(folder):
    assert list(folder.read(rows("LTE azimuth,NR azimuth", "10,20"))["azimuth_deg"]) == [0]
    assert '("LTE azimuth") with 10; column 4 ("NR azimuth") with 20' in warnings(folder)


def test_rows_that_differ_in_unread_columns_are_not_called_duplicates(folder):
    folder.read("x_m,y_m,Owner,Suunta\n0,0,A,0\n0,0,A,120\n0,0,A,240\n")
    (line,) = (line for line in warnings(folder).splitlines() if "dropped" in line)
    assert "2 rows that differ" in line and '{ azimuth_deg = "Suunta"; }' in line
    assert "duplicate" not in line and "Owner" not in line


def test_a_ue_lists_unread_column_is_named(folder):
    (folder.path / "ues.csv").write_text("x_m,y_m,Korkeus\n90,0,12\n")
    folder.read("x_m,y_m\n0,0\n", {"ue.file": "ues.csv"})
    assert 'ue.columns = { height_m = "Korkeus"; }' in warnings(folder)


def test_check_shows_the_mapping_and_is_still_a_config(folder):
    checked(folder, rows("Height (ft),Owner", "80,\x1b[2J", "80,B", "95,B"))
    shown = run("check", folder.path / "scenario.cfg").stdout
    assert re.search(r'# +"Height \(ft\)" +height_m, from ft +80 \| 95\n', shown)
    assert re.search(r'# +"Owner" +\(not read\) ', shown)
    assert re.search(r"# +\(the default\) +power_dbm +46\n", shown)
    assert "\x1b" not in shown
    run("check", write_config(folder.path, shown, "again.cfg"))


# ---- Positions


@pytest.mark.parametrize(
    ("text", "latitude", "longitude"),
    [
        ("Lat Deg,Lat Min,Lat Sec,Lon Deg,Lon Min,Lon Sec\n12,30,36,-7,45,18", 12.51, -7.755),
        ("lat_d,lat_m,lat_s,lon_d,lon_m,lon_s\n-0,30,0,0,-15,0", -0.5, -0.25),
        ("Latitude,Min,Sec,Longitude,Min,Sec\n12,30,36,7,45,18", 12.51, 7.755),
        (
            "lat_degrees,lat_minutes,lat_direction,long_degrees,long_minutes,long_direction\n12,7.5,S,7,3,W",
            -12.125,
            -7.05,
        ),
        ("Lat,Lon,Ref\n12.5,7.25,W", 12.5, 7.25),
        ("Lat,Lat Dir,Lon,Lon Dir\n12.5,S,7.25,E", -12.5, 7.25),
        ("Latitude,Latitude Minutes,Longitude,Longitude Minutes\n12.5,30,7.25,15", 12.5, 7.25),
        ("lat;lon\n12S30'36\";7W45'18\"", -12.51, -7.755),
        ("id;lat_lon\n1;12,5 -7,25", 12.5, -7.25),
        ('id,LonLat\n1,"[-7.25, 12.5]"', 12.5, -7.25),
        ("id,coordinates\n1,POINT (-7.25 12.5)", 12.5, -7.25),
        ("id;position\n1;7°15'W 12°30'N", 12.5, -7.25),
        ("UMTS,2,3,40,5000,0,-7.25,12.5,900,4,1,1500000000,1600000000,0", 12.5, -7.25),
        ('"GSM";2;3;40;5000;;-7,25;12,5;900;4;1;1500000000;1600000000;0', 12.5, -7.25),
    ],
)
def test_forms_of_a_position(folder, text, latitude, longitude):
    sectors = folder.read(text + "\n")
    assert (sectors["latitude_deg"][0], sectors["longitude_deg"][0]) == (latitude, longitude)
    assert not warnings(folder)


@pytest.mark.parametrize("seed", range(3))
def test_any_form_of_a_position_gives_the_bits_of_decimal_degrees(folder, seed):
    rng = random.Random(seed)
    middle = rng.randint(-70, 70) * 10_000, rng.choice([0, rng.randint(-170, 170)]) * 10_000
    points = [[(part + rng.randint(-2000, 2000)) / 10_000 for part in middle] for _ in range(12)]

    def parts(value, letters):
        minutes, hundredths = divmod(round(abs(value) * 360_000), 6000)
        return minutes // 60, minutes % 60, hundredths / 100, letters[value < 0], "-" * (value < 0)

    forms = {
        "lat;lon": ("{0}{3}{1:02}'{2}\"", ";"),
        "latlon": ("{0}°{1}'{2}\"{3}", rng.choice([" ", "/"])),
        "lat deg;lat min;lat sec;lon deg;lon min;lon sec": ("{4}{0};{1};{2}", ";"),
        "lat deg;lat min;lat sec;lat ref;lon deg;lon min;lon sec;lon ref": ("{0};{1};{2};{3}", ";"),
    }
    clean = folder.read("lat,lon\n" + "".join(f"{a},{b}\n" for a, b in points), group="")
    for header, (form, joint) in forms.items():
        lines = [form.format(*parts(a, "NS")) + joint + form.format(*parts(b, "EW")) for a, b in points]
        np.testing.assert_equal(folder.read("\n".join([header, *lines]), group=""), clean, err_msg=header)


# ---- Power and status


@pytest.mark.parametrize(
    ("header", "config", "expected_dbm"),
    [
        ("EIRP (dBm)", {}, 60 - 18 + 2),  # ten elements of 8 dBi
        ("EIRP (dBm)", {"sector.antenna": "tr36814"}, 60 - 14 + 2),
        ("ERP (dBm)", {"sector.antenna": "isotropic"}, 60 + 2.15 + 2),
        ("Max EIRP dBm", {"layout.columns": {"power_dbm": "Max EIRP dBm"}}, 60 - 18 + 2),
        ("Q", {"layout.columns": {"eirp_dbm": "Q"}, "layout.units": {"eirp_dbm": "dBW"}}, 90 - 18 + 2),
        ("EIRP (dBm)", {"layout.overrides": [{"index": 0, "power_dbm": 33}]}, 33),
    ],
)
def test_an_eirp_loses_the_antennas_gain(folder, header, config, expected_dbm):
    sectors = folder.read(rows(f"{header},Cable loss", "60,2"), config)
    assert sectors["power_dbm"] == pytest.approx([expected_dbm], abs=1e-4)
    assert "includes the antenna's gain" in folder.stderr


@pytest.mark.parametrize(
    ("header", "cells", "config", "kept", "said"),
    [
        ("Status", ["On air", "Planned", "ACTIVE"], {}, "AC", "left out"),
        ("Active", ["0", "1", "True"], {}, "BC", "left out"),
        ("Status", ["0", "1", "7"], {}, "ABC", "meaning is not known"),
        ("Status", ["planned"] * 3, {}, "ABC", "no other is in service"),
        ("Status", ["Aus", "In Betrieb", "Bau"], {"layout.status": "in betrieb, Bau"}, "BC", "left out"),
        ("Status", ["off", "on", "on"], {"layout.columns": {"status": "none"}}, "ABC", 'Ignored: "Status"'),
    ],
)
def test_a_status_column(folder, header, cells, config, kept, said):
    text = rows(f"name,{header}", *(f"{name},{cell}" for name, cell in zip("ABC", cells, strict=True)))
    assert "".join(folder.names(text, config)) == kept
    assert said in folder.stderr


# ---- Carriers, by TS 38.104 clauses 5.3.2 and 5.4.2.1, and TS 36.101 clauses 5.6 and 5.7


@pytest.mark.parametrize(
    ("header", "cell", "config", "ghz", "rbs"),
    [
        ("NR-ARFCN", 156_000, {}, 0.78, 51),
        ("nrarfcnDl", 632_628, {}, 3.48942, 51),
        ("NR-ARFCN", 2_079_167, {}, 28.00008, 51),
        ("earfcn", 640_000, {}, 3.6, 51),
        ("earfcn", 1300, {}, 1.815, 100),
        ("earfcn", 1300, {"carrier": {"bandwidth_mhz": 10, "subcarrier_khz": 15}}, 1.815, 50),
        ("earfcn", 1300, {"carrier": {"technology": "nr", "subcarrier_khz": 15}}, 1.815, 106),
        ("freq,Technology", "1815,LTE", {"carrier.bandwidth_mhz": 15}, 1.815, 75),
        ("Technology", "LTE\n900,0,lte", {}, 3.5, 100),
        ("Owner", "A", {"carrier.technology": "lte"}, 3.5, 100),
        ("Band", "B20", {}, 0.806, 100),
        ("earfcn", 1300, {"direction": "uplink"}, 1.72, 100),
        ("earfcn", 6300, {"direction": "uplink"}, 0.847, 100),  # band 20 receives above its downlink
        ("earfcn", 38950, {"direction": "uplink"}, 2.33, 100),  # TDD
        ("NR-ARFCN,Band", "428000,n66", {"direction": "uplink"}, 1.74, 51),
        ("NR-ARFCN,Band", "428000,n1", {"direction": "uplink"}, 1.95, 51),
    ],
)
def test_the_carrier_follows_the_list(folder, header, cell, config, ghz, rbs):
    result = checked(folder, rows(header, cell), config)
    assert (frequency_ghz(result), result["resource_blocks"]) == (ghz, rbs)
    again = run("check", write_config(folder.path, result["config"]), "--json", "--threads", 1)
    assert json.loads(again.stdout) == result


def test_a_map_of_an_uplink_config_shows_the_downlink(folder):
    (folder.path / "sectors.csv").write_text(rows("earfcn", 1300))
    for direction in "downlink", "uplink":
        config = write_config(folder.path, {**BRIEF, "direction": direction, "map.width_pixels": 3})
        run("map", config, "-o", folder.path / f"{direction}.h5")
    maps = [read_datasets(folder.path / f"{name}link.h5")["map/rsrp_dbm"] for name in ("down", "up")]
    np.testing.assert_equal(*maps)


def test_nrarfcn_selects_rows(folder):
    text = rows("name,NR-ARFCN", "A,428000", "B,640000", "C,428000")
    assert "2 rows at 2140 MHz (NR-ARFCN 428000)" in folder.refusal(text)
    assert folder.names(text, {"layout.nrarfcn": 640_000}) == ["B"]


# ---- Sites


@pytest.mark.parametrize(("rule", "gap_m"), [("distance", 0.01), ("id", 40)])
def test_sectors_of_one_site_are_grouped(folder, rule, gap_m):
    def text(gap_m):
        return (
            f"name,Site ID,x_m,y_m,azimuth\na,P,0,0,0\nb,Q,300,0,0\nc,P,{-gap_m},0,120\nd,Q,300,{gap_m},240\n"
        )

    joined = folder.read(text(gap_m), {"layout.group_sites": rule}, group="")
    assert list(joined["sector/site"]) == [0, 1, 0, 1]
    np.testing.assert_equal(joined, folder.read(text(0), group=""))
    assert not warnings(folder)
    assert list(folder.read(text(0.01))["site"]) == [0, 1, 2, 3]
    assert "2 sectors stand within 10 m" in warnings(folder)
    folder.read(text(0.01), {"layout.group_sites": "position"})
    assert not warnings(folder)


# ---- Encodings


@pytest.mark.parametrize(
    ("name", "encoding"), [("北山-2", "GBK"), ("Берёза", "WINDOWS-1251"), ("Łódź", "UTF-16LE")]
)
def test_the_encoding_key_is_obeyed_and_survives_a_rerun(folder, name, encoding):
    assert folder.names(rows("name", name).encode(encoding), {"layout.encoding": encoding}) == [name]
    assert not warnings(folder)
    (folder.path / "sectors.csv").unlink()
    run("run", "out.h5", "-o", "again.h5", cwd=folder.path)
    with h5py.File(folder.path / "again.h5") as file:
        assert file["sector/name"][0].decode() == name


def test_a_ue_list_has_its_own_encoding(folder):
    (folder.path / "ues.csv").write_bytes("x_m,y_m,Высота\n90,0,7\n".encode("koi8-r"))
    config = {"ue.file": "ues.csv", "ue.encoding": "KOI8-R", "ue.columns": {"height_m": "Высота"}}
    assert folder.read("x_m,y_m\n0,0\n", config, "ue/")["height_m"].ravel() == [7]


# ---- Messages


@pytest.mark.parametrize(
    ("text", "config", "message"),
    [
        (rows("name", "Süd").encode("cp1252"), {}, r"assumed to be Windows-1252.*layout\.encoding"),
        ("x_m;y_m\n0;0\n3.750;900\n", {}, r":3: .*decimal point.*thousands"),
        ("id,coordinates\n1,12.5 7.25\n", {}, "latitude, then longitude"),
        ("lat,Q,lon,R\n12,30,7,15\n", {}, r'whole degrees.*"Q"'),
        (rows("Elev", -4), {"layout.columns": {"mechanical_tilt_deg": "Elev"}}, "opposite sign"),
        (rows("freq", 1815), {"direction": "uplink"}, "In band 3 it would be at 1720 MHz"),
        (rows("earfcn", 1300), {"direction": "uplink", "carrier.frequency_ghz": 1.815}, "1720 MHz"),
        (rows("earfcn", 9700), {"direction": "uplink"}, "band 29 has no uplink"),
        (rows("earfcn", 1300), {"carrier.subcarrier_khz": 30}, "NR's count of RBs"),
        (rows("Bandwidth", "10 MHz"), {}, r"carrier\.bandwidth_mhz is 20"),
        (rows("radio", "LTE", "GSM"), {}, r'"radio"\) changes here'),
    ],
)
def test_a_doubt_is_a_warning(folder, text, config, message):
    folder.read(text, config)
    assert re.search(message, warnings(folder)), folder.stderr


def workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return content.getvalue()


REFUSALS = {
    "workbook": (workbook(), {}, "cannot be read as a workbook.*Save the sheet as CSV"),
    "kml": ('<?xml version="1.0"?>\n<kml/>\n', {}, "KML"),
    "channels": (rows("Channel No", 100, 3100), {}, r'"Channel No"\) changes here'),
    "frequencies": (rows("DL Centre Frequency", 796, 2655), {}, "796 MHz.*2655 MHz"),
    "first of OpenCelliD": (
        "LTE,2,3,4,5,0,?,1,9,4,1,0,0,0\nLTE,2,3,4,6,0,7,1,9,4,1,0,0,0\n",
        {},
        ':1: .*"lon"',
    ),
    "minutes": ("lat,lat min,lon\n12,75,7\n", {}, r'"lat min"\) is "75"'),
    "two signs": ("lat,lat dir,lon\n-12,N,7\n", {}, r'"lat dir"\) is "N"'),
    "half a position": ("id;latlon\n1;12,5\n", {}, "a latitude and then a longitude"),
    "unknown encoding": (rows("name", "A"), {"layout.encoding": "nonesuch"}, "no encoding that iconv knows"),
    "wrong encoding": (rows("name", "Süd"), {"layout.encoding": "ASCII"}, ":2: .*not ASCII"),
    "no site column": (rows("name", "A"), {"layout.group_sites": "id"}, r"layout\.columns\.site"),
    "no such status": (rows("status", "on"), {"layout.status": "live"}, "selects no row"),
    "LTE at 30 kHz": (rows("name", "A"), {"carrier": {"technology": "lte", "subcarrier_khz": 30}}, "15 kHz"),
    "LTE in 40 MHz": (
        rows("name", "A"),
        {"carrier": {"technology": "lte", "bandwidth_mhz": 40}},
        "no LTE channel",
    ),
    "wide": (rows("c," * 16_384, "1," * 16_384), {}, ":1: .*more than 16384 cells"),
    "late header": ("A title\n" * 200 + rows("name", "A"), {}, "within the first 200 lines"),
    "late header, blank": ("\n" * 200 + rows("name", "A"), {}, "within the first 200 lines"),
}


@pytest.mark.parametrize(("text", "config", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause(folder, text, config, message):
    assert re.search(message, folder.refusal(text, config)), folder.stderr


@pytest.mark.parametrize("name", ["a\\x1b[2Jb", "a\\nb", "a\\xc2\\x9bb", "n" * 256, "#REF!"])
@pytest.mark.parametrize(
    "where", ['type = "list"; sectors = ({ x_m = 0; y_m = 0;', "overrides = ({ index = 0;"]
)
def test_a_name_in_a_config_is_checked_as_in_a_list(tmp_path, where, name):
    said = run(
        "check", write_config(tmp_path, f'layout = {{ {where} name = "{name}"; }}); }};'), status=2
    ).stderr
    assert "].name is" in said and said.rstrip("\n").isprintable()


def test_an_empty_output_is_no_config(tmp_path):
    (tmp_path / "lost.h5").touch()
    assert "lost.h5 is empty" in run("check", tmp_path / "lost.h5", status=2).stderr
