"""`tune` on drive tests that a NumPy model makes with known terms."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
from harness import ROOT, read_datasets, run, write_config

pytestmark = pytest.mark.usefixtures("in_empty_folder")
SECTORS = {"North": (0, 0, 0), "East": (0, 0, 120), "Far": (900, -400, 250)}
CONFIG = {
    "carrier": {"frequency_ghz": 2, "resource_blocks": 50},
    "sector": {"antenna": "tr36814", "electrical_tilt_deg": 4, "feeder_loss_db": 2},
    "layout.type": "list",
    "layout.sectors": [
        {"name": name, "x_m": x, "y_m": y, "azimuth_deg": az} for name, (x, y, az) in SECTORS.items()
    ],
    "propagation": {"model": "log_distance", "exponent": 3, "reference_loss_db": 40},
}
TRUTH = {"offset_db": 7.5, "slope_db": 6.25, "pattern_floor_db": 13.4}


def log_distance_db(ground_m):
    return 40 + 30 * np.log10(np.hypot(ground_m, 23.5))


def mean_umi_db(ground_m):
    """TR 38.901 Tables 7.4.1-1 and 7.4.2-1 at 2 GHz."""
    log_d, log_f, breakpoint_m = np.log10(np.hypot(ground_m, 23.5)), np.log10(2), 4 * 24 * 0.5 * 2 / 0.3
    far_db = 40 * log_d - 9.5 * np.log10(breakpoint_m**2 + 23.5**2)
    los_db = 32.4 + 20 * log_f + np.where(ground_m < breakpoint_m, 21 * log_d, far_db)
    near = np.minimum(18 / ground_m, 1)
    chance = near + np.exp(-ground_m / 36) * (1 - near)
    return chance * los_db + (1 - chance) * np.maximum(los_db, 22.4 + 35.3 * log_d + 21.3 * log_f)


def levels_dbm(cell, x, y, terms, model=log_distance_db):
    site_x, site_y, azimuth_deg = np.array(list(SECTORS.values()))[cell].T
    ground_m = np.hypot(x - site_x, y - site_y)
    off_deg = (np.degrees(np.arctan2(x - site_x, y - site_y)) - azimuth_deg + 180) % 360 - 180
    vertical_db = np.minimum(12 * ((np.degrees(np.arctan2(23.5, ground_m)) - 4) / 10) ** 2, 20)
    pattern_db = np.minimum(12 * (off_deg / 70) ** 2 + vertical_db, min(25, terms["pattern_floor_db"] or 25))
    tuning_db = terms["offset_db"] + terms["slope_db"] * np.log10(np.hypot(ground_m, 23.5) / 1000)
    return 46 - 2 + 14 - pattern_db - model(ground_m) - tuning_db


def places(count=600, reach_m=1500):
    random = np.random.default_rng(7)
    return random.integers(3, size=count), *random.uniform(-reach_m, reach_m, (2, count)).round(2)


def as_csv(cell, x, y, level, header="cell,x_m,y_m,rx_dbm"):
    rows = zip(np.array(list(SECTORS))[cell], x, y, level, strict=True)
    return header + "\n" + "".join(f"{name},{east},{north},{dbm:.4f}\n" for name, east, north, dbm in rows)


def exact(terms=TRUTH, **options):
    return as_csv(*places(), levels_dbm(*places(), terms), **options)


def tune(text, *more, config=CONFIG, status=0):
    Path("drive.csv").write_text(text, encoding="utf-8")
    path = config if isinstance(config, Path) else write_config(Path(), config)
    done = run(
        "tune",
        path,
        "--measurements",
        "drive.csv",
        "-o",
        "out.cfg",
        "--force",
        "--json",
        *more,
        status=status,
    )
    return json.loads(done.stdout or "{}"), done.stderr


def terms_of(fit):
    return {name: fit[name] for name in TRUTH}


@pytest.mark.parametrize("floor_db", [13.4, 7, None])
def test_known_terms_are_recovered(floor_db):
    truth = TRUTH | {"pattern_floor_db": floor_db}
    fit, messages = tune(exact(truth))
    assert terms_of(fit) == pytest.approx(truth, abs=0.005)
    assert fit["total_slope_db"] == pytest.approx(36.25, abs=0.005)
    assert fit["rmse_after_db"] < 0.001 < 5 < fit["rmse_before_db"]
    assert "warning" not in messages


def test_known_terms_are_recovered_from_shadowed_levels():
    at = places(6000)
    noise_db = np.random.default_rng(1).normal(0, 6, 6000)
    fit, _ = tune(as_csv(*at, levels_dbm(*at, TRUTH) + noise_db))
    # About three standard errors.
    assert terms_of(fit) == pytest.approx(TRUTH, abs=1)
    assert fit["unbinned_rmse_after_db"] == pytest.approx(noise_db.std(), abs=0.03)
    assert f"shadowing_sigma_db = {round(fit['rmse_after_db'], 2)};" in Path("out.cfg").read_text()


def test_an_rsrp_is_one_subcarriers_power():
    text = as_csv(*places(), levels_dbm(*places(), TRUTH) - 10 * np.log10(600), "cell,x_m,y_m,rsrp_dbm")
    assert terms_of(tune(text)[0]) == pytest.approx(TRUTH, abs=0.005)


def test_a_random_line_of_sight_counts_by_its_probability():
    at = places(reach_m=400)
    config = CONFIG | {"propagation": {"model": "umi"}, "sector.height_m": 25}
    fit, _ = tune(as_csv(*at, levels_dbm(*at, TRUTH, mean_umi_db)), config=config)
    assert terms_of(fit) == pytest.approx(TRUTH, abs=0.005)
    assert fit["shadowing_sigma_db"] is None


@pytest.mark.parametrize("floor_db", [13.4, None])
def test_a_tuned_config_is_fitted_anew(floor_db):
    given, truth = (
        {"offset_db": -3, "slope_db": 2, "pattern_floor_db": 9},
        TRUTH | {"pattern_floor_db": floor_db},
    )
    fit, _ = tune(exact(truth), config=CONFIG | {"tuning": given})
    assert terms_of(fit) == pytest.approx(truth, abs=0.005)
    before_db = levels_dbm(*places(), truth) - levels_dbm(*places(), given)
    assert fit["unbinned_rmse_before_db"] == pytest.approx(np.sqrt(np.mean(before_db**2)), abs=0.001)


def test_the_scores_are_of_bins_in_held_out_squares():
    cell, x, y = (np.repeat(values, 3) for values in places(200))
    x += np.tile([0, 4, 9], 200)
    third = (x // 250 + y // 250) % 3
    decades = np.log10(np.hypot(np.hypot(x - 900 * (cell == 2), y + 400 * (cell == 2)), 23.5)) - 3
    residual_db = 4 * third + np.random.default_rng(2).normal(0, 3, 600)
    config = CONFIG | {"sector": {"antenna": "isotropic"}}
    fit, _ = tune(as_csv(cell, x, y, 46 - 130 - 30 * decades + residual_db), config=config)

    index = np.unique([cell, x // 25, y // 25], axis=1, return_inverse=True)[1].ravel()

    def binned(values):
        return np.bincount(index, values) / np.bincount(index)

    left_db = np.zeros(600)
    for held_out in range(3):
        seen = binned(third) != held_out
        line = np.polyfit(binned(decades)[seen], binned(residual_db)[seen], 1)
        left_db += (third == held_out) * (residual_db - np.polyval(line, decades))
    assert fit["bins"] == index.max() + 1 < 400
    for name, values in {"before": residual_db, "after": left_db}.items():
        assert fit[f"rmse_{name}_db"] == pytest.approx(np.sqrt(np.mean(binned(values) ** 2)), abs=0.001)
        assert fit[f"unbinned_rmse_{name}_db"] == pytest.approx(np.sqrt(np.mean(values**2)), abs=0.001)
        assert fit[f"mean_{name}_db"] == pytest.approx(binned(values).mean(), abs=0.001)


def test_a_run_of_the_tuned_config_gives_the_measured_levels_with_each_cells_offset(tmp_path):
    cell, x, y = places()
    measured_dbm = levels_dbm(cell, x, y, TRUTH) + np.array([5, 0, -4])[cell]
    assert "--offset-per-cell" in tune(as_csv(cell, x, y, measured_dbm))[1]
    tune(as_csv(cell, x, y, measured_dbm), "--offset-per-cell")
    assert "index =" not in Path("out.cfg").read_text()  # the list's rows may be sorted later
    Path("out.cfg").rename("first.cfg")
    fit, _ = tune(as_csv(cell, x, y, measured_dbm), "--offset-per-cell", config=Path("first.cfg"))
    assert fit["rmse_before_db"] < 0.01
    (tmp_path / "other").mkdir()
    settings = [
        "ue.file=../drive.csv",
        "slots=0",
        "drops=1",
        "output.links=true",
        "propagation.shadowing=false",
    ]
    run("run", "../out.cfg", "-o", "a.h5", *(f"--set={item}" for item in settings), cwd=tmp_path / "other")
    found = read_datasets(tmp_path / "other" / "a.h5")
    predicted_dbm = (found["sector/power_dbm"] - found["link/coupling_loss_db"][0])[np.arange(600), cell]
    assert predicted_dbm == pytest.approx(measured_dbm, abs=0.02)
    assert (
        "warning" not in run("map", "../out.cfg", "--set", "map.pixel_m=200", cwd=tmp_path / "other").stderr
    )


def test_each_class_of_clutter_gets_its_loss():
    """Stripes from west to east, at the equator, where a degree has a known length."""
    Path("site.csv").write_text("name,lat,lon\nNorth,0,30\n")
    stripes = np.repeat([10, 20, 30, 10], 100).astype("uint8")
    shape = {"width": 400, "height": 400, "count": 1, "dtype": "uint8", "crs": "EPSG:4326"}
    with rasterio.open(
        "cover.tif", "w", transform=rasterio.Affine(1e-4, 0, 29.98, 0, -1e-4, 0.02), **shape
    ) as raster:
        raster.write(np.tile(stripes, (400, 1)), 1)
    random = np.random.default_rng(3)
    stripe = random.integers(4, size=500)
    lon, lat = 29.98 + 0.01 * (stripe + random.uniform(0.2, 0.8, 500)), random.uniform(-0.018, 0.018, 500)
    level = levels_dbm(0, (lon - 30) * 111319.49, lat * 110574.28, TRUTH) - np.array([0, 8, -5, 0])[stripe]
    classes = [
        {"value": 30, "loss_db": 2},
        {"value": 10},
        {"value": 20},
        {"value": 40, "name": "marsh", "loss_db": 3},
    ]
    config = CONFIG | {"layout.type": "file", "layout.sectors": None, "layout.file": "site.csv"}
    config |= {"terrain": {"clutter_file": "cover.tif", "classes": classes}}
    fit, messages = tune(as_csv(0 * stripe, lon, lat, level, "cell,lon,lat,rx_dbm"), config=config)
    assert terms_of(fit) == pytest.approx(TRUTH, abs=0.005)
    assert [kind["loss_db"] for kind in fit["classes"]] == pytest.approx([-5, 0, 8, 3], abs=0.005)
    assert "marsh (0 bins)" in messages
    assert "loss_db = -5;" in Path("out.cfg").read_text()
    assert "map = {\n  area_m" not in Path("out.cfg").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"slope_db": -15}, "slope of 15.0 dB a decade, which is below free space"),
        ({"slope_db": 32}, "slope of 62.0 dB"),
        ({"offset_db": 28}, "not its RSRP"),
        ({"offset_db": -40, "slope_db": 0}, "below free space in"),
        ({"pattern_floor_db": 2}, "patterns hardly count"),
    ],
)
def test_an_unphysical_fit_is_warned_of(change, message):
    assert message in tune(exact(TRUTH | change))[1]


def test_one_distance_tells_no_slope():
    angle = np.linspace(0, 2 * np.pi, 200)
    at = np.zeros(200, int), 800 * np.sin(angle), 800 * np.cos(angle)
    fit, messages = tune(as_csv(*at, levels_dbm(*at, TRUTH)))
    assert (fit["slope_db"], fit["total_slope_db"]) == (0, None)
    assert "tell no slope" in messages


def test_clusters_get_no_floor():
    config = CONFIG | {"sector": {}, "propagation": {"model": "uma"}, "fading.profile": "clusters"}
    fit, messages = tune(exact(), config=config)
    assert fit["pattern_floor_db"] is None
    assert "with clusters" in messages
    run("check", "out.cfg")


@pytest.mark.parametrize(
    ("respell", "settings"),
    [
        (lambda text: "Route 7\n\n" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), []),
        (lambda text: text.upper(), []),
        (
            lambda text: text.replace(
                "cell,x_m,y_m,rx_dbm", "Serving Cell,Easting (m),Northing (m),RxLev (dBm)"
            ),
            [],
        ),
        (lambda text: text.replace("cell,x_m,y_m,rx_dbm", "a,b,y_m,c"), ["cell=a", "x_m=b", "rx_dbm=c"]),
    ],
    ids=["semicolons", "capitals", "tool", "mapped"],
)
def test_a_drive_test_as_users_save_it(respell, settings):
    fit, messages = tune(respell(exact()), *(f"--set=measurements.columns.{item}" for item in settings))
    assert fit == tune(exact())[0]
    assert "warning" not in messages


def test_rows_that_cannot_be_used_are_counted_and_named():
    spoiled = "Nort,1,1,-80\nWest,1,1,-80\nNorth,,,-80\nFar,5,NaN,-80\n" + "".join(
        f"Far,1,1,{text}\n" for text in ("", "N/A", -999, 0)
    )
    fit, messages = tune(exact() + spoiled)
    assert fit == tune(exact())[0] | {"rows_left_out": 8}
    assert (
        '2 rows, the first on line 602, whose cell is no sector of the network: "Nort", "West". Did'
        in messages
    )
    assert (
        '4 rows, the first on line 606, with no level from -170 to -5 dBm: "", "N/A", "-999", "0"' in messages
    )
    assert '2 rows, the first on line 604, with no position: "", "NaN"' in messages


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell,x_m,y_m,sinr\nFar,1,1,-9\n", "no column rsrp_dbm or rx_dbm"),
        ("x_m,y_m,rsrp\n1,1,-90\n", "no column cell"),
        ("cell,x_m,y_m,RSRP Rx0,RSRP Rx1\nFar,1,1,-90,-90\n", "could both be rsrp_dbm"),
        ("cell,lat,lon,rsrp\nFar,1,1,-90\n", "the network is in metres"),
        ("cell,x_m,y_m,rsrp\n7,1,1,-90\n", "has no row with"),
        ("cell,x_m,y_m,rsrp\nFar,here,1,-90\n", ':2: column 2 ("x_m") is "here"'),
        (
            "cell,x_m,y_m,rsrp\n" + "".join(f"Far,{x},{y},-90\n" for x in range(5, 250, 25) for y in (5, 55)),
            "--bin-m",
        ),
    ],
    ids=["level", "cell", "two_levels", "degrees", "no_rows", "text", "one_square"],
)
def test_a_bad_drive_test_is_refused_and_nothing_is_written(text, message):
    assert message in tune(text, status=2)[1]
    assert not list(Path().glob("out*"))


def test_a_damaged_drive_test_gives_a_fit_or_a_refusal():
    random = np.random.default_rng(4)
    for _ in range(30):
        text = list(exact()[:2000].rpartition("\n")[0])
        for at in (random.integers(60), random.integers(len(text))):
            text[at] = random.choice(["", ",", "\n", "e9", "-", '"', "0", "000", ".", " W"])
        fit, messages = tune("".join(text), status=None)
        assert "error: " in messages or fit["rmse_after_db"] >= 0, text


def test_nothing_is_overwritten():
    tune(exact())
    Path("out.cfg").unlink()
    start = ["tune", "scenario.cfg", "--measurements", "drive.csv", "-o"]
    assert "out-residuals.json exists" in run(*start, "out.cfg", status=2).stderr
    for name in ("scenario.cfg", "drive.csv"):
        assert "is the input" in run(*start, name, "--force", status=2).stderr
    assert {path.name for path in Path().iterdir()} == {"scenario.cfg", "drive.csv", "out-residuals.json"}


def test_a_list_with_several_carriers_says_how_to_tune_them_together():
    rows = [f"{name},{x},{y},{az},{1990 + az / 10}\n" for name, (x, y, az) in SECTORS.items()]
    Path("cells.csv").write_text("name,x_m,y_m,azimuth,frequency_mhz\n" + "".join(rows))
    config = CONFIG | {"layout.type": "file", "layout.sectors": None, "layout.file": "cells.csv"}
    assert 'layout.columns.frequency_mhz = "none"' in tune(exact(), config=config, status=2)[1]
    fit, _ = tune(exact(), "--set", "layout.columns.frequency_mhz=none", config=config)
    assert terms_of(fit) == pytest.approx(TRUTH, abs=0.005)


@pytest.mark.slow
def test_the_report_shows_the_residuals():
    config = json.loads(json.dumps(CONFIG).replace("Far", "<i>$"))
    fit, _ = tune(exact().replace("Far", "<i>$"), config=config)
    bins = json.loads(Path(fit["residuals"]).read_text())["residuals"]
    assert np.mean(bins["before_db"]) == pytest.approx(fit["mean_before_db"], abs=0.005)
    run("report", fit["residuals"])
    page = Path("out-residuals.html").read_text()
    assert page.count("<img") == 4
    assert f"<td>{fit['rmse_before_db']:.2f}</td>" in page
    assert "<td>&lt;i&gt;$</td>" in page
    Path("cut.json").write_text('{"sectorsim": "tune"}')
    assert "is damaged" in run("report", "cut.json", status=2).stderr


def test_a_config_that_would_lose_its_antennas_is_not_written(tmp_path):
    (tmp_path / "lists").mkdir()
    rows = [f"{name},{x},{y},{az},panel.msi\n" for name, (x, y, az) in SECTORS.items()]
    Path("lists/cells.csv").write_text("name,x_m,y_m,azimuth,antenna_file\n" + "".join(rows))
    Path("panel.msi").write_bytes((ROOT / "configs/town/panel_65deg_t6.msi").read_bytes())
    config = CONFIG | {"layout.type": "file", "layout.sectors": None, "layout.file": "lists/cells.csv"}
    tune(exact(), config=config)
    tune(exact(), "-o", "lists/elsewhere.cfg", config=config)
    run("check", "lists/elsewhere.cfg")
    config["layout.antenna_folder"] = "lists"  # so the key cannot name the config's folder
    assert "panel.msi" in tune(exact(), "-o", "lists/out.cfg", config=config, status=2)[1]
    assert not Path("lists/out.cfg").exists()
