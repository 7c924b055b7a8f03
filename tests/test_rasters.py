"""Heights and clutter from rasters. Bilinear sampling gives back a plane, in any coordinate system."""

import socket

import numpy as np
import pytest
from harness import run, sampled, write_config
from long_jobs import OPEN_LOOP, kill_after
from raster_scenes import (
    BASE,
    ORIGIN,
    UTM,
    assert_ground,
    assert_same,
    centres,
    convert,
    hide_gdal,
    job,
    local,
    local_raster,
    plane,
    rasterio,
    refusal,
    save,
    square,
)

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
FOOT_M = 0.3048
SYSTEMS = {
    "degrees": ("EPSG:4326", 0.0004, {}),
    "utm_turned": (UTM, 40, {"turn_deg": 30}),
    "web_mercator_south_up": ("EPSG:3857", 40, {"south_up": True}),
    "albers": ("EPSG:5070", 40, {}),
    "fine": (UTM, 2, {"size": 1200}),
}


@pytest.mark.parametrize("name", sampled(SYSTEMS, lambda index, _: index < 3))
def test_a_plane_comes_back(tmp_path, name):
    crs, pixel, shape = SYSTEMS[name]
    transform = square(crs, pixel, **shape)
    save(tmp_path / "dem.tif", plane(*centres(crs, transform, shape.get("size", 100))), crs, transform)
    assert_ground(job(tmp_path, {"terrain.file": "dem.tif"})[0])


def test_a_map_has_a_saddle_whose_pixels_are_points_with_a_scale_and_offset(tmp_path):
    def saddle(x_m, y_m):
        return 400 + x_m * y_m / 6250

    properties = {"scales": [0.1], "offsets": [400], "tags": {"AREA_OR_POINT": "Point"}}
    local_raster(tmp_path / "dem.tif", lambda x, y: x * y / 625, dtype="int16", **properties)
    data, _ = job(tmp_path, {"terrain.file": "dem.tif"}, command="map")
    expected = saddle(*np.meshgrid(data["map/x"], data["map/y"]))
    np.testing.assert_allclose(data["map/ground_m"], expected, rtol=0, atol=0.001)


@pytest.mark.parametrize(("name", "driver"), [("tiles", "GTiff"), ("tiles/part*", "AAIGrid")])
def test_tiles_leave_no_seam(tmp_path, name, driver):
    transform = square(UTM, 40)
    values = plane(*centres(UTM, transform)).astype("float32")
    (tmp_path / "tiles").mkdir()
    for row, column in np.ndindex(2, 2):
        corner = transform @ rasterio.Affine.translation(50 * column, 50 * row)
        path = tmp_path / "tiles" / f"part{row}{column}.{'tif' if driver == 'GTiff' else 'asc'}"
        save(path, values[50 * row :, 50 * column :][:50, :50], UTM, corner, driver)
    assert_ground(job(tmp_path, {"terrain.file": name, "ue.per_sector": 2000})[0])
    tile = next((tmp_path / "tiles").glob("part11.[ta][is][fc]")).relative_to(tmp_path)
    assert "is the input" in job(tmp_path, {"terrain.file": name}, status=2, name=tile)[1]


@pytest.mark.sanitized
def test_srtm_tiles_meet_at_the_180th_meridian(tmp_path):
    origin = (-16.5, 179.998)
    row, column = np.mgrid[:1201, :1201]
    (row + 2 * column).astype(">i2").tofile(tmp_path / "S17E179.hgt")
    (row + 2 * (column + 1200)).astype(">i2").tofile(tmp_path / "S17W180.hgt")

    def ground_m(x_m, y_m):
        longitude, latitude = convert(local(origin), "EPSG:4326", x_m, y_m)
        return 1200 * (-16 - latitude) + 2400 * (longitude % 360 - 179)

    assert_ground(job(tmp_path, {"terrain.file": "*.hgt", "layout.origin_deg": origin})[0], ground_m)


@pytest.mark.parametrize(
    ("crs", "units", "key", "unit_m"),
    [
        (UTM, "ft", None, FOOT_M),
        (UTM + "+6360", None, None, 1200 / 3937),
        (UTM, None, "ft", FOOT_M),
        ("EPSG:2274", None, None, None),
        (UTM, "fathom", None, None),
    ],
)
def test_heights_in_feet(tmp_path, crs, units, key, unit_m):
    transform = square(crs, 100)
    values = plane(*centres(crs, transform)) / (unit_m or 1)
    save(tmp_path / "dem.tif", values, crs, transform, **({"units": [units]} if units else {}))
    config = {"terrain.file": "dem.tif", "terrain.height_unit": key}
    if unit_m:
        assert_ground(job(tmp_path, config)[0])
    else:
        assert "Set terrain.height_unit" in refusal(tmp_path, config)


def test_metres_are_the_rasters_own_without_an_origin(tmp_path):
    """A second raster, in degrees, then follows the first. Both rerun."""
    east_m, north_m = np.round(convert("EPSG:4326", UTM, *ORIGIN[::-1]))
    transform = square(UTM, 40)
    x_m, y_m = transform @ np.meshgrid(*[np.arange(100) + 0.5] * 2)
    save(tmp_path / "dem.tif", plane(x_m - east_m, y_m - north_m), UTM, transform)
    save(tmp_path / "trees.tif", np.full((100, 100), 9.0), "EPSG:4326", square("EPSG:4326", 0.0004))
    config = {
        "layout.origin_deg": None,
        "layout.sectors": [{"x_m": east_m, "y_m": north_m}],
        "ue.area_m": None,
        "map.area_m": None,
        "terrain.file": "dem.tif",
        "terrain.clutter_file": "trees.tif",
    }
    data, messages = job(tmp_path, config)
    assert_ground(data, lambda x, y: plane(x - east_m, y - north_m))
    assert "UTM zone 16N" in messages
    assert "Set layout.origin_deg" in refusal(tmp_path, {**config, "terrain.file": "trees.tif"})
    assert "too far from sector 0" in refusal(tmp_path, {**config, "layout.origin_deg": ORIGIN})
    (tmp_path / "dem.tif").unlink()
    (tmp_path / "trees.tif").unlink()
    assert_same(job(tmp_path, tmp_path / "out.h5", name="again.h5")[0], data)


def test_an_origin_places_a_grid_and_changes_no_link(tmp_path):
    config = {"layout.type": "hex", "layout.sectors": None, "ue.area_m": None, "ue.per_sector": 1}
    placed, messages = job(tmp_path, config)
    assert "the ground is flat" in messages
    expected = convert(local(), "EPSG:4326", placed["sector/x_m"], placed["sector/y_m"])
    np.testing.assert_allclose(placed["sector/longitude_deg"], expected[0], rtol=0, atol=1e-8)
    np.testing.assert_allclose(placed["sector/latitude_deg"], expected[1], rtol=0, atol=1e-8)
    unplaced, _ = job(tmp_path, {**config, "layout.origin_deg": None})
    np.testing.assert_array_equal(placed["ue/coupling_loss_db"], unplaced["ue/coupling_loss_db"])


def listed(*places):
    positions = [{"x_m": x_m, "y_m": y_m} for x_m, y_m in places]
    return {"ue.per_sector": None, "ue.area_m": None, "ue.positions": positions}


@pytest.mark.parametrize("no_data", [-9999, None])
def test_only_a_job_that_meets_a_void_is_refused(tmp_path, no_data):
    def holed(x_m, y_m):
        return np.where(np.hypot(x_m - 500, y_m - 300) < 120, -9999, plane(x_m, y_m))

    local_raster(tmp_path / "dem.tif", holed, nodata=no_data)
    config = {"terrain.file": "dem.tif"}
    message = refusal(tmp_path, {**config, **listed((870, 670))})
    assert "has a void at x = 4" in message
    assert ("has a height of -9999 m" in message) == (no_data is None)
    if no_data:
        assert_ground(job(tmp_path, {**config, **listed((1000, -70), (130, 1000), (1000, 50))})[0])
        data, _ = job(tmp_path, {**config, **listed((500, 300)), "terrain.missing_m": 7})
        assert data["ue/ground_m"].item() == 7


@pytest.mark.parametrize("seed", sampled(range(60), lambda index, _: index < 4))
def test_a_random_path_is_refused_by_its_distance_from_a_void(tmp_path, seed):
    """A path reads points up to 26 m away to the east and north, and those lie in pixels of 20 m."""
    random = np.random.default_rng(seed)
    site = complex(*random.uniform(-250, 250, 2))
    heading, miss_m = (
        np.exp(2j * np.pi * random.random()),
        (random.uniform(0, 60), random.uniform(160, 200))[seed % 2],
    )
    void, ue = site + heading * (400 + 1j * miss_m), site + 800 * heading
    local_raster(
        tmp_path / "dem.tif", lambda x, y: np.where(abs(x + 1j * y - void) < 100, np.nan, 9), 20, 120
    )
    config = {"terrain.file": "dem.tif", "layout.sectors": [{"x_m": site.real, "y_m": site.imag}]}
    _, messages = job(tmp_path, {**config, **listed((ue.real, ue.imag))}, status=0 if seed % 2 else 2)
    assert ("has a void" in messages) == (miss_m < 100)


@pytest.mark.sanitized
def test_a_job_may_reach_the_edge_and_no_further(tmp_path):
    local_raster(tmp_path / "dem.tif", pixel_m=49, size=60)  # to 1,470 m, which is no point of the grid
    config = {"terrain.file": "dem.tif", "map.area_m": [-3000, -3000, 3000, 3000]}
    corner = {"layout.sectors": [{"x_m": 1469, "y_m": 1469}], **listed((-1469, -1469))}
    assert_ground(job(tmp_path, {**config, **corner})[0], tolerance_m=0.17 * 24.5)
    message = refusal(tmp_path, config, command="map")
    south = convert(local(), "EPSG:4326", 1470, -1470)[1]
    assert f"It spans latitudes {south:.4f} to" in message
    assert "map.area_m" in message
    for change, cause in [
        ({"ue.area_m": [0, 0, 1600, 100]}, "ue.area_m"),
        ({"interferers": [{"x_m": 0, "y_m": 1600}]}, "where an aggressor stands"),
        ({"second_network": {"layout": "shifted", "shift_m": [600, 0]}}, "second network's UEs"),
    ]:
        assert cause in refusal(tmp_path, {**config, **change})


def test_files_that_are_no_heights(tmp_path):
    transform, values = square(UTM, 40), np.ones((100, 100), "uint8")
    save(tmp_path / "nowhere.tif", values, None, transform)
    save(tmp_path / "unplaced.tif", values, UTM, None)
    save(tmp_path / "photo.tif", np.stack([values] * 3), UTM, transform)
    save(tmp_path / "classes.tif", values, UTM, transform, colours={1: (0, 99, 0)})
    (tmp_path / "short.tif").write_bytes(local_raster(tmp_path / "dem.tif").read_bytes()[:7000])
    for key, value, cause in [
        ("file", "nowhere.tif", "has no coordinate system"),
        ("file", "unplaced.tif", "does not say where its pixels lie"),
        ("file", "photo.tif", "RGB picture"),
        ("clutter_file", "classes.tif", "its height in terrain.classes"),
        ("file", "short.tif", "cut short"),
        ("file", "*.hgt", "names no file"),
    ]:
        message = refusal(tmp_path, {f"terrain.{key}": value})
        assert cause in message
        assert "ERROR" not in message
    huge = {"terrain.file": "dem.tif", "ue.area_m": [0, 0, 3e5, 3e5]}
    assert "terrain.pixel_m = 25 makes a grid of" in refusal(tmp_path, huge)


def test_no_file_leads_to_a_server(tmp_path, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = f"/vsicurl/http://127.0.0.1:{server.getsockname()[1]}/"
        virtual = f"""<VRTDataset rasterXSize="60" rasterYSize="60"><VRTRasterBand dataType="Byte" band="1">
            <SimpleSource><SourceFilename>{remote}a.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""
        local_raster(tmp_path / "dem.tif")
        for name in ("virtual.tif", "dem.tif.ovr", "dem.tif.msk"):
            (tmp_path / name).write_text(virtual)
        (tmp_path / "dem.tif.aux.xml").write_text(
            f"""<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{remote}b.tif</MDI>
            </Metadata></PAMDataset>"""
        )
        assert_ground(job(tmp_path, {"terrain.file": "dem.tif"})[0])
        assert "VRT among them" in refusal(tmp_path, {"terrain.file": "virtual.tif"})
        assert "Only local files" in refusal(tmp_path, {"terrain.file": remote + "*.tif"})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def rough(x_m, y_m):
    return 300 + 80 * np.sin(x_m / 130) * np.cos(y_m / 170)


def stripes(x_m, _):
    return np.select([x_m < -300, x_m < 400], [80, 10], 0)


CLASSES = [{"value": 10, "loss_db": 3}, {"value": 0, "loss_db": -4}, {"value": 80, "loss_db": 11}]


@pytest.mark.sanitized
def test_an_output_reruns_without_the_files_and_without_gdal(tmp_path, monkeypatch):
    transform = square(UTM, 40)
    dem = save(tmp_path / "dem.tif", rough(*centres(UTM, transform)), UTM, transform)
    cover = local_raster(tmp_path / "cover.tif", stripes, dtype="uint8")
    config = {"terrain": {"file": "dem.tif", "clutter_file": "cover.tif", "classes": CLASSES}}
    output, wider = tmp_path / "out.h5", ("--set", "map.area_m=[-1234,-1400,1100,1300]")
    data, _ = job(tmp_path, config)
    widened, messages = job(tmp_path, output, *wider, name="wide.h5")
    assert "is read again" in messages
    assert_same(widened, data)
    taller = ("--set", 'terrain.classes=({value=10;height_m=20;},{value=0;},{value=80;zone="sea";})')
    changed, _ = job(tmp_path, config, *taller, name="taller.h5")
    assert (changed["ue/coupling_loss_db"] != data["ue/coupling_loss_db"]).all()

    hide_gdal(tmp_path, monkeypatch)
    assert "apt-get install gdal-bin" in refusal(tmp_path, config)
    dem.unlink()
    cover.unlink()
    assert_same(job(tmp_path, output, name="again.h5")[0], data)
    assert_same(job(tmp_path, output, *taller, name="again.h5")[0], changed)
    assert_same(
        job(tmp_path, tmp_path / "wide.h5", "--set", "map.area_m=[0,0,9,9]", name="again.h5")[0], data
    )
    assert "holds less ground" in job(tmp_path, output, *wider, status=2, name="again.h5")[1]
    finer = ("--set", "terrain.pixel_m=10")
    assert "another pixel size" in job(tmp_path, output, *finer, status=2, name="again.h5")[1]


def test_classes_give_their_loss_with_any_model(tmp_path):
    local_raster(tmp_path / "cover.tif", stripes, dtype="uint8", nodata=0)
    plain = {"propagation.model": "cost231_hata", "carrier.frequency_ghz": 1.8}
    config = {**plain, "terrain": {"clutter_file": "cover.tif", "classes": CLASSES}}
    data, _ = job(tmp_path, config)
    added_db = data["ue/coupling_loss_db"] - job(tmp_path, plain)[0]["ue/coupling_loss_db"]
    x_m = data["ue/x_m"]
    clear = np.minimum(abs(x_m + 300), abs(x_m - 400)) > 12.5
    expected_db = np.select([x_m < -300, x_m < 400], [11, 3], -4)
    np.testing.assert_allclose(added_db[clear], expected_db[clear], atol=1e-4)
    for classes, cause in [
        (CLASSES[1:2], "lacks: 80, 10."),
        (CLASSES[::2], "has no data at"),
        (CLASSES * 2, "the value 10 twice"),
    ]:
        assert cause in refusal(tmp_path, {**config, "terrain.classes": classes})


def test_heights_of_clutter_and_classes_agree_with_a_constant(tmp_path):
    local_raster(tmp_path / "cover.tif", lambda x, _: 0 * x + 17, dtype="uint8")
    expected_db = job(tmp_path, {"terrain.clutter_m": 17})[0]["ue/coupling_loss_db"]
    for classes in (None, [{"value": 17, "height_m": 17}]):
        data, messages = job(tmp_path, {"terrain": {"clutter_file": "cover.tif", "classes": classes}})
        np.testing.assert_allclose(data["ue/coupling_loss_db"], expected_db, atol=1e-3)
        assert ("holds bytes" in messages) == (classes is None)


@pytest.mark.usefixtures("in_empty_folder")
def test_resuming_sees_a_changed_raster(tmp_path):
    local_raster(tmp_path / "dem.tif", rough)
    config = write_config(
        tmp_path, {**BASE, **OPEN_LOOP, "layout.rings": None, "ue.per_sector": 600, "terrain.file": "dem.tif"}
    )
    kill_after(1, config)
    local_raster(tmp_path / "dem.tif", lambda x, y: rough(x, y) + (np.hypot(x - 25, y - 25) < 1))
    assert "dem.tif (terrain.file)" in run("run", config, "-o", "out.h5", "--resume", status=2).stderr
    local_raster(tmp_path / "dem.tif", rough)
    run("run", config, "-o", "out.h5", "--resume")
    run("run", config, "-o", "whole.h5")
    run("compare", "out.h5", "whole.h5")


def test_pixels_may_reach_past_the_stored_grid_and_the_raster(tmp_path):
    dem = local_raster(tmp_path / "dem.tif")
    config = {"terrain.file": "dem.tif", "map.area_m": [-1450, -1450, 1450, 1450], "map.pixel_m": 400}
    data, messages = job(tmp_path, {**config, "propagation.shadowing": True}, command="map")
    assert "own shadowing." in messages and "los =" not in messages
    # An eighth centre, at 1,550 m, would be off the raster.
    assert data["map/x"].tolist() == data["map/y"].tolist() == list(range(-1250, 1450, 400))
    job(tmp_path, {"terrain.file": "dem.tif"})
    dem.unlink()
    data, _ = job(tmp_path, tmp_path / "out.h5", "--set=map.pixel_m=300", command="map", name="map.h5")
    assert data["map/x"].tolist() == list(range(-850, 1000, 300))
