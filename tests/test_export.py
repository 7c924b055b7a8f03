"""sectorsim export: GDAL's own programs read each format, and pyproj says where things belong."""

import csv
import html
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pyproj
import pytest
import rasterio
import sectorsim
from harness import ROOT, read_datasets, run, sampled, write_config
from PIL import Image, ImageColor
from sectorsim.exports import gdal, geopackage, overlays
from sectorsim.exports.sector_table import as_text
from sectorsim.report.classes import CLASSES
from spoiled_files import SPOILERS, rewrite

# Slow, since a sanitized library needs a sanitized Python.
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_empty_folder", "this_python")]

GEOD = pyproj.Geod(ellps="WGS84")
KML = {"": "http://www.opengis.net/kml/2.2"}
NAMES = ["007", "1-2", "=1+1", "<b>&]]>$[id]", "x'); DROP TABLE sectors;--", 'Zürich, "Süd"']
# Far north and across the 180th meridian, where a grid is turned and bent the most.
PLACES = [(69.0, 179.2), (69.0, 179.2), (69.5, 179.9), (68.7, -179.5), (69.3, -179.0), (69.1, 179.7)]
AZIMUTHS = [0, 120, 45, 200, 270, 330]
TO_GRID = pyproj.Proj(proj="tmerc", lat_0=69.1, lon_0=-179.9, ellps="WGS84")  # the middle of their box
CONFIG = {
    "drops": 2,
    "slots": 1,
    "ue.per_sector": 3,
    "layout": {"type": "file", "file": "secret-list.csv"},
    "propagation": {"model": "free_space"},
    "map": {"width_pixels": 30, "height_pixels": 20},
}
SECRETS = ["secret", "confidential-owner", "Synthetic", "panel_65", "free_space", "per_sector"]
EXPORTS = ["map.tif", "map.kmz", "map.gpkg", "map.csv", "run.kmz", "run.gpkg", "run.csv"]


@pytest.fixture
def this_python(monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With map.h5, run.h5 and EXPORTS."""
    folder = tmp_path_factory.mktemp("secret-folder")
    shutil.copy(ROOT / "configs/town/panel_65deg_t6.msi", folder)
    with (folder / "secret-list.csv").open("w", encoding="utf-8", newline="") as file:
        rows = zip(NAMES, *zip(*PLACES, strict=True), AZIMUTHS, strict=True)
        csv.writer(file).writerow(["name", "latitude", "longitude", "azimuth_deg", "antenna", "owner"])
        csv.writer(file).writerows([*row, "panel_65deg_t6.msi", "confidential-owner"] for row in rows)
    for command in ("map", "run"):
        run(
            command,
            write_config(folder, CONFIG, "secret.cfg"),
            "-o",
            folder / f"{command}.h5",
            "--threads",
            1,
        )
    for name in EXPORTS:
        sectorsim.export(folder / f"{name[:3]}.h5", folder / name)
    return folder


def features(path, layer):
    """As the installed GDAL reads them."""
    options = ["-oo", "X_POSSIBLE_NAMES=lon*", "-oo", "Y_POSSIBLE_NAMES=lat*"] * (path.suffix == ".csv")
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path, path.stem if options else layer, *options]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["features"]


def points(found):
    return np.array([feature["geometry"]["coordinates"][:2] for feature in found]).T


def all_bytes(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return path.read_bytes() + b"".join(map(archive.read, archive.namelist()))


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", sampled(EXPORTS[1:], lambda index, _: index % 2 == 0))
def test_sectors_are_within_a_metre_and_keep_their_names(folder, name, record_property):
    found = features(folder / name, "Sectors")
    error_m = GEOD.inv(*points(found), *np.transpose(PLACES)[::-1])[2].max()
    record_property("error_m", error_m)
    assert error_m < 1
    names = [each["properties"].get("name") or each["properties"]["Name"] for each in found]
    assert names == ([f"'{n}" for n in NAMES[:3]] + NAMES[3:] if name.endswith("csv") else NAMES)


def test_a_geotiff_has_named_bands_on_the_maps_own_pixels(folder, record_property):
    data = read_datasets(folder / "map.h5")
    with rasterio.open(folder / "map.tif") as raster:
        assert raster.descriptions == ("rsrp_dbm", "sinr_db", "best_server", "servers")
        assert raster.units[:2] == ("dBm", "dB")
        for band, name in zip(raster.read(), raster.descriptions, strict=True):
            assert np.array_equal(band[::-1], data[f"map/{name}"])
        to_degrees = pyproj.Transformer.from_crs(raster.crs, "EPSG:4326", always_xy=True)
        rows, columns = np.indices(raster.shape).reshape(2, -1)
        centres = to_degrees.transform(*raster.xy(rows, columns))
    expected = TO_GRID(data["map/x"][columns], data["map/y"][::-1][rows], inverse=True)
    assert GEOD.inv(*centres, *expected)[2].max() < 0.01
    sectors = to_degrees.transform(data["sector/x_m"], data["sector/y_m"])
    error_m = GEOD.inv(*sectors, *np.transpose(PLACES)[::-1])[2].max()
    record_property("error_m", error_m)
    assert error_m < 1


def test_one_raster_keeps_its_type_and_replaces_stale_statistics(folder):
    for name in ("a.TIF", "a.TIF.aux.xml"):
        Path(name).write_text("earlier")
    assert "Give --force" in run("export", folder / "map.h5", "-o", "a.TIF", status=2).stderr
    done = run("export", folder / "map.h5", "-o", "a.TIF", "--raster", "best_server", "--force", "--json")
    assert json.loads(done.stdout) == {"output": "a.TIF", "georeferenced": True}
    assert list(Path().iterdir()) == [Path("a.TIF")]
    with rasterio.open("a.TIF") as raster:
        assert (raster.descriptions, raster.dtypes) == (("best_server",), ("int32",))


def test_a_kmz_has_each_class_in_its_place(folder, monkeypatch):
    """Google Earth stretches a picture evenly in latitude and longitude over its box."""
    monkeypatch.setattr(overlays, "TILE_PIXELS", 128)
    sectorsim.export(folder / "map.h5", "a.kmz", raster="sinr_db")
    data, classes = read_datasets(folder / "map.h5"), CLASSES["sinr_db"]
    palette = np.array([ImageColor.getrgb(colour) for colour in classes.colours])
    covered = np.zeros(data["map/sinr_db"].shape, bool)
    with zipfile.ZipFile("a.kmz") as archive:
        assert archive.namelist()[0] == "doc.kml"
        root = ElementTree.fromstring(archive.read("doc.kml"))
        files = {href.text: archive.read(href.text) for href in root.iterfind(".//href", KML)}
    assert files[root.find(".//ScreenOverlay//href", KML).text].startswith(b"\x89PNG")
    tiles = root.findall(".//GroundOverlay", KML)
    assert len(tiles) == 4
    for tile in tiles:
        north, south, east, west = (float(side.text) for side in tile.find("LatLonBox", KML))
        assert -180 <= west <= 180 and west < east
        picture = np.asarray(Image.open(io.BytesIO(files[tile.find(".//href", KML).text])))
        down, across = (np.indices(picture.shape[:2]) + 0.5) / np.reshape(picture.shape[:2], (2, 1, 1))
        x, y = TO_GRID(west + across * (east - west), north + down * (south - north))
        column, row = (
            np.rint((at - data[axis][0]) / np.diff(data[axis])[0]).astype(int)
            for at, axis in ((x, "map/x"), (y, "map/y"))
        )
        inside = (column >= 0) & (column < 30) & (row >= 0) & (row < 20)
        assert np.array_equal(picture[..., 3] > 0, inside)
        values = data["map/sinr_db"][row[inside], column[inside]]
        assert np.array_equal(picture[inside][:, :3], palette[np.digitize(values, [-5, 0, 5, 10, 15, 20])])
        covered[row[inside], column[inside]] = True
    assert covered.all()


def test_wedges_point_along_true_azimuths_and_balloons_show_names_as_text(folder):
    wedges = features(folder / "map.kmz", "Wedges")
    for wedge, name, place, azimuth in zip(wedges, NAMES, PLACES, AZIMUTHS, strict=True):
        ring = np.array(wedge["geometry"]["coordinates"][0])[:, :2]
        assert GEOD.inv(*ring[0], *place[::-1])[2] < 1
        assert (GEOD.inv(*ring[0], *ring[len(ring) // 2])[0] - azimuth + 180) % 360 == pytest.approx(
            180, abs=0.01
        )
        balloon = wedge["properties"]["description"]
        assert set(re.findall(r"</?(\w+)", balloon)) == {"table", "tr", "td"} and "$[" not in balloon
        assert f"<td>{name}</td>" in html.unescape(balloon)
    assert b"<BalloonStyle><text>$[description]<" in all_bytes(folder / "map.kmz")


@pytest.mark.parametrize("name", ["run.gpkg", "run.kmz"])
def test_ues_are_within_a_metre(folder, name, record_property):
    data, found = read_datasets(folder / "run.h5"), features(folder / name, "UEs")
    found = [each for each in found if each["geometry"]]
    expected = TO_GRID(data["ue/x_m"].ravel(), data["ue/y_m"].ravel(), inverse=True)
    error_m = GEOD.inv(*points(found), *expected)[2].max()
    record_property("error_m", error_m)
    assert error_m < 1 and np.abs(points(found)).max() <= 180
    if name == "run.gpkg":
        rows = [each["properties"] for each in found]
        assert [(row["drop"], row["ue"]) for row in rows] == list(np.ndindex(2, 18))
        assert [row["serving_name"] for row in rows] == [NAMES[s] for s in data["ue/serving_sector"].flat]
        assert [row["throughput_mbps"] for row in rows] == pytest.approx(data["ue/throughput_mbps"].ravel())


def test_a_run_is_placed_rightly_after_its_sectors_have_moved(folder):
    """The origin is then no longer the middle of the sectors."""
    moved = ["--set", "sector[2].y_m=300000", "--set", "sector[0].x_m=-200000"]
    run("run", folder / "run.h5", *moved, "-o", "a.h5", "--threads", 1)
    sectorsim.export("a.h5", "a.gpkg")
    data = read_datasets(Path("a.h5"))
    with closing(sqlite3.connect("a.gpkg")) as database:
        found = np.transpose(database.execute("SELECT longitude_deg, latitude_deg FROM ues").fetchall())
    assert (
        GEOD.inv(*found, *TO_GRID(data["ue/x_m"].ravel(), data["ue/y_m"].ravel(), inverse=True))[2].max() < 1
    )


def test_the_table_has_each_sectors_settings_and_results(folder):
    data, ues = read_datasets(folder / "map.h5"), read_datasets(folder / "run.h5")
    pixel_km2 = np.diff(data["map/x"])[0] * np.diff(data["map/y"])[0] / 1e6
    for s, (area, row) in enumerate(zip(table(folder / "map.csv"), table(folder / "run.csv"), strict=True)):
        own, served = data["map/best_server"] == s, ues["ue/serving_sector"] == s
        assert float(area["azimuth_deg"]) == float(row["azimuth_deg"]) == AZIMUTHS[s]
        assert float(area["area_km2"]) == pytest.approx(own.sum() * pixel_km2)
        assert float(area["mean_rsrp_dbm"]) == pytest.approx(data["map/rsrp_dbm"][own].mean())
        assert float(row["throughput_mbps"]) == pytest.approx(ues["sector/throughput_mbps"][:, s].mean())
        if served.any():
            assert float(row["mean_ue_geometry_db"]) == pytest.approx(
                ues["ue/geometry_db"][served].mean(), abs=1e-5
            )
    assert (folder / "map.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_no_data_is_an_empty_cell_or_null(folder):
    run("run", folder / "run.h5", "--set", "sector[1].state=off", "-o", "a.h5", "--threads", 1)
    for name in ("a.csv", "a.gpkg"):
        sectorsim.export("a.h5", name)
    assert table(Path("a.csv"))[1]["fairness"] == table(Path("a.csv"))[1]["mean_ue_geometry_db"] == ""
    with closing(sqlite3.connect("a.gpkg")) as database:
        query = "SELECT typeof(name), ue_count, fairness FROM sectors WHERE sector = 1"
        assert database.execute(query).fetchall() == [("text", 0, None)]


def test_what_a_spreadsheet_would_convert_gets_an_apostrophe():
    converted = [
        "007",
        "1-2",
        "3/4",
        "1E5",
        "1.e-3",
        "12:30",
        "9 PM",
        "5%",
        "(1)",
        "MAR1",
        "1-Sep",
        "TRUE",
        "#N/A",
    ]
    converted += ["=A1", "+x", "-x", "@x", "\t=A1", " =A1", "'quoted"]
    assert [name for name in converted if as_text(name) != f"'{name}"] == []
    assert [n for n in ("A1", "E1", "T1", "1A", "12E", "Market-1", "May", "Süd", "") if as_text(n) != n] == []


@pytest.mark.parametrize("name", EXPORTS)
def test_no_input_text_or_path_is_in_the_bytes(folder, name):
    data = all_bytes(folder / name)
    for secret in (*SECRETS, str(folder.parent), str(ROOT), "vsimem", ".h5"):
        assert secret.encode() not in data and secret.encode("utf-16-le") not in data
    assert not list(folder.glob(f"{name}?*"))


@pytest.mark.parametrize("name", ["map.tif", "run.kmz", "run.gpkg", "run.csv"])
def test_the_inputs_are_there_when_asked_for(folder, name):
    sectorsim.export(folder / f"{name[:3]}.h5", name, with_inputs=True)
    expected = ["panel_65deg_t6.msi"] if name.endswith("csv") else SECRETS
    assert [text for text in expected if text.encode() not in all_bytes(Path(name))] == []


def test_the_command_and_a_result_in_memory_give_the_same_file(folder):
    assert run("export", folder / "run.h5", "-o", "run.kmz", "--with-inputs", "--quiet").stdout == ""
    whole = Path("run.kmz").read_bytes()
    sectorsim.export(sectorsim.open(folder / "run.h5"), "run.kmz", with_inputs=True, force=True)
    assert Path("run.kmz").read_bytes() == whole and b"confidential-owner" in all_bytes(Path("run.kmz"))
    sectorsim.export(sectorsim.open(folder / "map.h5"), "map.tif")
    assert Path("map.tif").read_bytes() == (folder / "map.tif").read_bytes()


def test_plain_metres_stay_so_and_claim_no_place_on_earth():
    sectors = [{"x_m": 500_000.25, "y_m": 5_800_000.5}, {"x_m": 500_700.0, "y_m": 5_800_300.0}]
    config = {"layout": {"type": "list", "sectors": sectors}, "map.area_m": [5e5, 5.8e6, 500_800, 5_800_400]}
    run("map", write_config(Path(), config | {"map.pixel_m": 100}), "-o", "a.h5", "--threads", 1)
    assert "without a coordinate system" in run("export", "a.h5", "-o", "a.tif").stdout
    with rasterio.open("a.tif") as raster:
        assert (raster.crs, tuple(raster.bounds)) == (None, (5e5, 5.8e6, 500_800, 5_800_400))
    sectorsim.export("a.h5", "a.gpkg")
    assert points(features(Path("a.gpkg"), "sectors")).T.tolist() == [list(each.values()) for each in sectors]
    with closing(sqlite3.connect("a.gpkg")) as database:
        assert database.execute("SELECT srs_id FROM gpkg_contents").fetchall() == [(-1,)]
    with pytest.raises(sectorsim.InputError, match=r"plain metres.*layout\.origin_deg"):
        sectorsim.export("a.h5", "a.kmz")


def test_a_network_that_is_placed_by_its_origin():
    config = {"drops": 1, "slots": 0, "layout": {"rings": 1, "origin_deg": [-33.4567891, 151.2345678]}}
    run("run", write_config(Path(), config), "-o", "a.h5", "--threads", 1)
    sectorsim.export("a.h5", "a.gpkg")
    data = read_datasets(Path("a.h5"))
    grid = pyproj.Proj(proj="tmerc", lat_0=-33.4567891, lon_0=151.2345678, ellps="WGS84")
    expected = grid(data["ue/x_m"][0], data["ue/y_m"][0], inverse=True)
    assert GEOD.inv(*points(features(Path("a.gpkg"), "ues")), *expected)[2].max() < 1


def test_terrain_is_a_band_and_a_column_and_its_file_is_neither_named_nor_replaced():
    terrain = shutil.copy(ROOT / "configs/hills/jacksboro.tif", Path("secret.tif").resolve())
    settings = ["--set", f"terrain.file={terrain}", "--set", "map.pixel_m=3000", "--threads", 1]
    run("map", ROOT / "configs/hills.cfg", *settings, "-o", "a.h5")
    for name in ("a.tif", "a.kmz", "a.gpkg", "a.csv"):
        sectorsim.export("a.h5", name)
        assert b"secret" not in all_bytes(Path(name))
    with rasterio.open("a.tif") as raster:
        ground_m = raster.read(raster.descriptions.index("ground_m") + 1)
    assert np.array_equal(ground_m[::-1], read_datasets(Path("a.h5"))["map/ground_m"])
    assert float(table(Path("a.csv"))[0]["ground_m"]) == pytest.approx(
        956, abs=10
    )  # the raster's summit there
    sectorsim.export("a.h5", "b.kmz", with_inputs=True)
    assert len(all_bytes(Path("b.kmz"))) < len(all_bytes(Path("a.kmz"))) + 20_000
    with pytest.raises(sectorsim.InputError, match="is an input"):
        sectorsim.export("a.h5", "secret.tif", force=True)


OLD = ["map_deg", "aggressors", "list_deg", "map_m", "list_m", "office", "open_loop", "uplink"]


@pytest.mark.parametrize("release", ["format1", "0.2.0"])
@pytest.mark.parametrize("name", sampled(OLD, lambda index, _: index < 2))
def test_a_released_output_exports(release, name):
    with tarfile.open(ROOT / "tests/compatibility" / release / "outputs.tar.xz") as archive:
        Path("a.h5").write_bytes(archive.extractfile(f"{name}.h5").read())
    for ending in ["csv", "gpkg"] + ["kmz"] * name.endswith("deg") + ["tif"] * name.startswith("map"):
        sectorsim.export("a.h5", f"a.{ending}")
        assert b"sectorsim-example" not in all_bytes(Path(f"a.{ending}"))
    expected = read_datasets(Path("a.h5"))["sector/x_m"]
    assert [float(row["x_m"]) for row in table(Path("a.csv"))] == pytest.approx(expected)


def test_what_cannot_be_exported_is_refused_and_nothing_is_written(folder, monkeypatch):
    monkeypatch.setattr(geopackage, "MAX_UES", 35)
    run("map", folder / "map.h5", "--set", "map.height_pixels=1", "-o", "row.h5", "--threads", 1)
    shutil.copy(folder / "map.h5", "h5.csv")
    Path("open.gpkg-wal").touch()
    before = set(Path().iterdir())
    for source, output, options, message in [
        (folder / "map.h5", "a.shp", {}, "must end in .tif"),
        (folder / "run.h5", "a.tif", {}, "is a run"),
        (folder / "map.h5", "a.tif", {"raster": "ground_m"}, "choices are: rsrp_dbm, sinr_db"),
        (folder / "map.h5", "a.csv", {"raster": "sinr_db"}, "--raster is for a map"),
        (folder / "map.h5", "absent/a.csv", {}, "there is no folder"),
        (folder / "map.h5", folder / "secret-list.csv", {"force": True}, "is an input"),
        (folder / "map.h5", "open.gpkg", {"force": True}, "open in another program"),
        (folder / "run.h5", "a.gpkg", {}, "36 UEs in all drops"),
        ("h5.csv", "h5.csv", {"force": True}, "is an input"),
        ("row.h5", "a.kmz", {}, "one row or column"),
        ("absent.h5", "a.csv", {}, "No such file"),
    ]:
        with pytest.raises(sectorsim.InputError, match=message):
            sectorsim.export(source, output, **options)
    assert "export needs -o" in run("export", "row.h5", status=2).stderr
    assert set(Path().iterdir()) == before


DAMAGE = {
    "elsewhere": rewrite(lambda values: values[::-1], "sector/latitude_deg"),
    "no such server": rewrite(lambda values: values + 6, "ue/serving_sector"),
    "flat": rewrite(np.ravel, "ue/geometry_db"),
}


@pytest.mark.parametrize("way", sampled(DAMAGE | SPOILERS, lambda index, _: index in (0, 1, 3)))
def test_a_spoiled_file_is_refused_in_one_line(folder, way):
    (DAMAGE | SPOILERS)[way](Path(shutil.copy(folder / "run.h5", "a.h5")))
    (line,) = run("export", "a.h5", "-o", "a.gpkg", status=2).stderr.splitlines()
    assert "a.h5" in line and not list(Path().glob("a.gpkg*"))


def test_a_name_that_xml_cannot_hold_leaves_the_kmz_readable(folder):
    with h5py.File(shutil.copy(folder / "run.h5", "a.h5"), "r+") as file:
        file["sector/name"][0] = b"a\x01\xff"
    sectorsim.export("a.h5", "a.kmz")
    root = ElementTree.fromstring(zipfile.Path("a.kmz", "doc.kml").read_bytes())
    assert root.find(".//Placemark/name", KML).text == "a\ufffd\ufffd"


def test_without_gdal_it_says_what_to_install_and_writes_the_rest(folder, monkeypatch):
    monkeypatch.setattr(gdal, "SONAMES", [999])
    gdal.library.cache_clear()
    for name in ("a.tif", "a.gpkg"):
        with pytest.raises(sectorsim.InputError, match="apt-get install gdal-bin"):
            sectorsim.export(folder / "map.h5", name)
    for name in ("a.csv", "a.kmz"):
        sectorsim.export(folder / "run.h5", name)
    assert sorted(map(str, Path().iterdir())) == ["a.csv", "a.kmz"]
