"""`path`: P.1812 against closed forms and an independent model, its bits against a run's, and its input."""

import json
import sys

import numpy as np
import pytest
import rasterio
from harness import ROOT, run, sampled, simulate, write_config

sys.path.insert(0, str(ROOT / "validate"))
import p1812_model

pytestmark = pytest.mark.usefixtures("in_empty_folder")
HILL = "d_km,h_m,clutter_m,zone\n0,100,0,4\n1.5,180.5,10,4\n2.25,120,15,3\n4,0,0,1\n"
# Rounding decides these, where the method itself jumps: a sea fraction of 0.75, and two equal horizons.
SEEDS_ON_A_JUMP = {184, 1196, 764}
RADIUS_KM = 6371 * 157 / (157 - 45)


def options(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def over_text(text, *more, status=0):
    with open("p.csv", "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return run("path", "--profile", "p.csv", "--json", *more, status=status)


def over(d_km, h_m, ghz=1.0, tx_m=30, rx_m=10, columns=None, **propagation):
    columns = {"d_km": d_km, "h_m": h_m} | (columns or {})
    rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    settings = {"carrier.frequency_ghz": ghz, "sector.height_m": tx_m, "ue.height_m": rx_m}
    settings |= {f"propagation.{key}": value for key, value in propagation.items()}
    return json.loads(over_text("\n".join([",".join(columns), *rows]), *options(settings)).stdout)


def flat(length_km, points=201):
    return np.linspace(0, length_km, points), np.zeros(points)


def friis_db(distance_km, ghz):
    return 20 * np.log10(4 * np.pi * distance_km * 1e12 * ghz / 299792458)


@pytest.mark.parametrize("ghz", [0.03, 0.9, 6])
def test_a_clear_path_has_the_loss_of_free_space(ghz):
    found = over(*flat(2), ghz, tx_m=900, rx_m=300)
    # The Recommendation rounds 92.448 to 92.4.
    assert found["path_loss_db"] == pytest.approx(friis_db(np.hypot(2, 0.6), ghz) - 0.048, abs=0.002)
    assert found["los"]


# The loss of a knife edge by Fresnel's integrals, which (12) follows to about 0.1 dB.
@pytest.mark.parametrize(("nu", "edge_db"), [(0, 6.02), (1, 13.86), (2.4, 20.62)])
def test_a_knife_edge(nu, edge_db):
    d_km, h_m = flat(10)
    h_m[60] = 500 + nu * np.sqrt(0.2998 * 3000 * 7000 / 10000 / 2) - 500 * 3 * 7 / RADIUS_KM
    found = over(d_km, h_m, tx_m=500, rx_m=500)
    expected_db = edge_db + (1 - np.exp(-edge_db / 6)) * (10 + 0.02 * 10)
    assert found["diffraction_db"] == pytest.approx(expected_db, abs=0.15)
    assert found["path_loss_db"] == pytest.approx(friis_db(10, 1) + expected_db, abs=0.2)
    assert found["tx_horizon_km"] == pytest.approx(3)


def test_beyond_the_horizon_a_smooth_earth_attenuates_as_the_first_mode():
    near, far = (over(*flat(km), polarisation="horizontal")["diffraction_db"] for km in (70, 100))
    wavenumber = 2 * np.pi / 0.2998
    nepers_per_m = (
        2.33811 * np.sin(np.pi / 3) * (wavenumber / 2 / (1000 * RADIUS_KM) ** 2) ** (1 / 3)
    )  # Airy's zero
    assert far - near == pytest.approx(
        20 / np.log(10) * nepers_per_m * 30e3 - 10 * np.log10(100 / 70), abs=0.1
    )


def test_far_beyond_the_horizon_troposcatter_is_all_that_is_left():
    found = over(*flat(600, 1201), ghz=2, tx_m=50, rx_m=50, n0=300)
    theta_mrad = 1000 * (600 - 2 * np.sqrt(2 * RADIUS_KM * 0.05)) / RADIUS_KM
    expected_db = 190.1 + 25 * np.log10(2) + 20 * np.log10(600) + 0.573 * theta_mrad - 0.15 * 300
    assert found["path_loss_db"] == pytest.approx(expected_db, abs=0.01)


def random_link(seed):
    random = np.random.default_rng(seed)
    points = int(10 ** random.uniform(0.5, 3.3))
    steps = random.uniform(0.2, 1, points - 1) if seed % 2 else np.ones(points - 1)
    d_km = np.round(np.r_[0, np.cumsum(steps)] / steps.sum() * 10 ** random.uniform(-0.6, 3.47), 6)
    h_m = np.cumsum(random.normal(size=points))
    h_m = np.round((h_m - h_m.min()) / np.ptp(h_m) * 10 ** random.uniform(0, 3.3), 2)
    zone, coasts_km = np.full(points, 4), [500, 500]
    if seed % 3:  # a sea, which for every third link leaves only a shore at each end
        first, last = random.integers(0, 3, 2) if seed % 3 == 2 else random.integers(0, points // 2 + 1, 2)
        first, last = min(first, points - 1), max(points - 1 - last, min(first, points - 1))
        zone[max(first - 3, 0) : last + 4] = 3
        zone[first : last + 1], h_m[first : last + 1] = 1, 0
        h_m[zone == 3] %= 20
        edges_km = np.r_[0, (d_km[1:] + d_km[:-1]) / 2, d_km[-1]]
        coasts_km = [edges_km[first], d_km[-1] - edges_km[last + 1]]
    return p1812_model.Link(
        d_km,
        h_m,
        random.choice([0.0, 10, 15, 20], points) * (zone != 1) * random.integers(2),
        zone,
        round(10 ** random.uniform(-1.52, 0.77), 4),
        *np.round(10 ** random.uniform(0, 2.7, 2), 1),
        random.choice([1, 2.5, 10, 30, 50]),
        bool(random.integers(2)),
        random.choice([-78, -30, 0, 45, 69, 75]),
        random.integers(25, 80),
        random.integers(290, 390),
        *coasts_km,
    )


def over_link(link):
    return over(
        link.d_km,
        link.h_m,
        link.frequency_ghz,
        link.tx_height_m,
        link.rx_height_m,
        {"clutter_m": link.clutter_m, "zone": link.zone},
        time_percent=link.time_percent,
        polarisation="vertical" if link.vertical else "horizontal",
        latitude_deg=link.latitude_deg,
        delta_n=link.delta_n,
        n0=link.n0,
    )


@pytest.mark.parametrize("first", sampled(range(0, 1500, 50), lambda index, _: index < 2))
def test_random_profiles_match_the_independent_model(first):
    for seed in sorted(set(range(first, first + 50)) - SEEDS_ON_A_JUMP):
        link = random_link(seed)
        expected, found = p1812_model.terms(link), over_link(link)
        # Single precision holds a loss of thousands of dB, which only a negligible mechanism has, less well.
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.01, rel=1e-5), seed


def test_the_random_profiles_reach_the_coupling_to_ducts_over_the_sea():
    coupled = 0
    for link in map(random_link, range(2, 100, 3)):
        at_shore_db = p1812_model.terms(link)["ducting_db"]
        link.tx_coast_km = link.rx_coast_km = 500
        coupled += p1812_model.terms(link)["ducting_db"] - at_shore_db > 1
    assert coupled >= 3


@pytest.mark.parametrize("summit_m", [500.3, 754.4, 801.7, 900.1])
def test_thousands_of_equal_steps_keep_the_smooth_earth_to_a_centimetre(summit_m):
    d_km, h_m = flat(235.1, 2001)
    h_m[:100] = np.linspace(summit_m, 0, 100)
    link = p1812_model.Link(d_km, h_m, 0 * h_m, np.full(2001, 4), 0.1, 60, 7)
    expected_m = p1812_model.terms(link)["tx_effective_height_m"]
    assert over_link(link)["tx_effective_height_m"] == pytest.approx(expected_m, abs=0.01)


@pytest.mark.parametrize("seed", range(1, 12, 2))
def test_the_loss_is_the_same_from_either_end(seed):
    link = random_link(seed)
    forward_db = over_link(link)["path_loss_db"]
    link.d_km = link.d_km[-1] - link.d_km[::-1]
    link.h_m, link.clutter_m, link.zone = link.h_m[::-1], link.clutter_m[::-1], link.zone[::-1]
    link.tx_height_m, link.rx_height_m = link.rx_height_m, link.tx_height_m
    assert over_link(link)["path_loss_db"] == pytest.approx(forward_db, abs=0.005)


@pytest.mark.parametrize("zone", [1, 4])
def test_the_loss_grows_with_the_time_percentage(zone):
    columns = {"zone": [zone] * 201}
    losses_db = [
        over(*flat(120), columns=columns, time_percent=p)["path_loss_db"] for p in (1, 3, 10, 30, 50)
    ]
    assert np.all(np.diff(losses_db) > 0.5)


@pytest.mark.parametrize("model", ["p1812", "uma", "rma", "cost231_hata", "log_distance"])
def test_a_link_to_a_point_has_the_bits_of_a_run(model, tmp_path):
    sectors = [
        {"name": "A", "x_m": 500000.5, "y_m": 5e6},
        {"name": "B", "x_m": 500900, "y_m": 5000300, "azimuth_deg": 200},
    ]
    config = {
        "drops": 1,
        "slots": 0,
        "carrier.frequency_ghz": 1.8,
        "layout": {"type": "list", "sectors": sectors},
        "ue.positions": [{"x_m": 500123.4, "y_m": 4999321.7}],
        "propagation": {"model": model, "shadowing": False},
        "tuning": {"offset_db": 3.3, "slope_db": -4.1, "pattern_floor_db": 14},
        "output.links": True,
    } | ({"terrain.clutter_m": 12} if model == "p1812" else {})
    links = simulate(config)
    for index, name in enumerate(["a", "1"]):
        ends = ["--sector", name, "--to", "500123.4, 4999321.7"]
        found = json.loads(run("path", write_config(tmp_path, config), *ends, "--json").stdout)
        assert found["path_loss_db"] == links["link/path_loss_db"][0, 0, index]
        assert found["antenna_gain_db"] == links["link/antenna_gain_db"][0, 0, index]
        assert found["received_dbm"] == np.float32(46) - links["link/coupling_loss_db"][0, 0, index]


def test_a_point_in_degrees_has_the_bits_of_a_listed_ue(tmp_path):
    (tmp_path / "sites.csv").write_text("name,lat,lon\nA,-33.9,-70.7\nB,-33.8,-70.6\n")
    (tmp_path / "ues.csv").write_text("lat,lon\n-33.75,-70.125\n")
    config = {
        "slots": 0,
        "layout": {"type": "file", "file": tmp_path / "sites.csv"},
        "ue.file": tmp_path / "ues.csv",
    }
    config |= {"propagation": {"model": "p1812", "time_percent": 5}, "output.links": True}
    expected_db = simulate(config)["link/path_loss_db"][0, 0, 1]
    for point in ("-33.75,-70.125", "33°45'S, 70°07'30\"W"):
        done = run("path", write_config(tmp_path, config), "--sector", "B", "--to", point, "--json")
        assert json.loads(done.stdout)["path_loss_db"] == expected_db
        assert "warning" not in done.stderr


def test_a_tuned_model_adds_its_terms_to_a_profile():
    plain = json.loads(over_text(HILL).stdout)
    tuned = json.loads(over_text(HILL, *options({"tuning.offset_db": 2, "tuning.slope_db": 10})).stdout)
    added_db = 2 + 10 * np.log10(np.hypot(4, 0.1235))
    assert tuned["path_loss_db"] - plain["path_loss_db"] == pytest.approx(added_db, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "Link A to B\n\n" + HILL.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        ("# a comment\n" + HILL.upper().replace(",", "\t")).encode("utf-16"),
        "Zone,Clutter (m),Distance (m),Elevation\n"
        "inland,0,0,100\nA2,10,1500,180.5\n\ncoastal,15,2250,120\nSea,0,4000,0",
        HILL.replace(",4\n", ",4.0\n"),
    ],
    ids=["semicolons", "utf16", "words", "floats"],
)
def test_a_profile_as_users_save_it(text):
    done = over_text(text)
    assert (done.stdout, done.stderr) == (over_text(HILL).stdout, "")


def test_without_its_column_the_clutter_is_the_configs():
    given = over_text("d_km,h_m,clutter_m\n0,0,12\n1,0,12\n1.05,0,12").stdout
    assert over_text("d_km,h_m\n0,0\n1,0\n1.05,0", "--set", "terrain.clutter_m=12").stdout == given
    assert over_text("d_km,h_m\n0,0\n1,0\n1.05,0").stdout != given


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HILL + "0,5,0,4\n", "several profiles"),
        ("profile,d_km,h_m\na,0,1\na,1,1\nb,2,1\n", "several profiles"),
        ("d_km,h_m\n2,0\n1,0\n0,0\n", "starts at the transmitter"),
        ("d_km,h_m\n0,0\n2,0\n2,0\n", ':4: column 1 ("d_km") is "2", but distances must ascend'),
        ("distance,h_m\n0,0\n1,0\n2,0\n", "gives no unit"),
        ("d_km,level\n0,0\n1,0\n2,0\n", "no column h_m"),
        ("d_km,h_m,elevation\n0,0,0\n", "could both be h_m"),
        ("d_km,h_m\n0,0\n1,0\n", "has 2 points"),
        (HILL.replace("180.5", "-32768"), "from -500 to 9000"),
        (HILL.replace("180.5", ""), "is empty"),
        (HILL.replace(",3\n", ",2\n"), "1 or sea"),
        (HILL.replace(",3\n", ",30\n"), "1 or sea"),
        (HILL + "30000,0,0,1\n", "20000 km"),
    ],
)
def test_a_bad_profile_is_refused_by_name(text, message):
    assert message in over_text(text, status=2).stderr


def test_a_damaged_profile_gives_a_loss_or_a_refusal():
    random = np.random.default_rng(1)
    for _ in range(40):
        text = list(HILL)
        for at in random.integers(len(text), size=2):
            text[at] = random.choice(["", ",", "\n", "e9", "-", '"', "0", "000", ".", "\0", " ft"])
        done = over_text("".join(text), status=None)
        assert done.returncode == 2 or json.loads(done.stdout)["path_loss_db"] > 0, text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "either --profile"),
        ("--to 1,2", "either --profile"),
        ("--sector 57 --to 1,2", "from 0 to 56"),
        ("--sector 0 --to 12", "X,Y in metres"),
        ("--sector 0 --to nan,1", "X,Y in metres"),
        ("--sector 0 --to 1,2 -o a.h5", "must end in .json"),
        ("--profile p.csv --set propagation.model=uma", "takes no profile"),
    ],
)
def test_bad_options(words, message):
    assert message in run("path", *words.split(), status=2).stderr


@pytest.mark.parametrize(("length_km", "warnings"), [(0.2, 1), (0.25, 0), (3000, 0), (3100, 1)])
def test_a_path_outside_the_recommendation_gives_one_warning(length_km, warnings):
    done = over_text(f"d_km,h_m\n0,0\n0.1,0\n{length_km},0")
    assert done.stderr.count("warning") == done.stderr.count("outside the distance range") == warnings


def test_an_assumed_latitude_and_an_unread_column_are_warned_of():
    rare = ["--set", "propagation.time_percent=10"]
    assert "latitude_deg" in over_text(HILL, *rare).stderr
    assert not over_text(HILL, *rare, "--set", "propagation.latitude_deg=10").stderr
    assert '"trees"' in over_text(HILL.replace("clutter_m", "trees")).stderr


@pytest.mark.slow
def test_the_report_draws_the_profile(tmp_path):
    config = write_config(
        tmp_path, {"layout": {"type": "list", "sectors": [{"name": "<b>", "x_m": 0, "y_m": 0}]}}
    )
    loss_db = json.loads(over_text(HILL, config, "--sector", "<b>", "-o", "link.json").stdout)["path_loss_db"]
    assert "--force" in over_text(HILL, "-o", "link.json", status=2).stderr
    run("report", "link.json")
    page = (tmp_path / "link.html").read_text()
    assert f"{loss_db:.2f} dB by p1812 from &lt;b&gt;" in page
    above_m = 190.5 + 500 * 1.5 * 2.5 / RADIUS_KM - (125 - 123.5 * 1.5 / 4)
    radii = above_m / np.sqrt(0.299792458 / 3.5 * 1500 * 2500 / 4000)
    assert f"{-radii:.2f} of the first Fresnel zone&#x27;s radius, or {-above_m:.1f} m, at 1.500 km" in page


def test_a_point_beyond_the_networks_area_gets_its_terrain(tmp_path):
    """A ramp that rises to the east, at the equator, where a degree has a known length."""
    (tmp_path / "site.csv").write_text("name,lat,lon\nA,0,30\n")
    shape = {"width": 200, "height": 40, "count": 1, "dtype": "float32", "crs": "EPSG:4326"}
    with rasterio.open(
        "dem.tif", "w", transform=rasterio.Affine(1e-3, 0, 29.98, 0, -1e-3, 0.02), **shape
    ) as raster:
        raster.write(np.tile(np.arange(200) + 0.5, (40, 1)), 1)
    config = {
        "layout": {"type": "file", "file": "site.csv"},
        "propagation.model": "p1812",
        "map.pixel_m": 100,
    }
    start = ["path", write_config(tmp_path, config | {"terrain.file": "dem.tif"}), "--sector", "A", "--to"]
    run(*start, "0,30.1", "-o", "link.json")
    link = json.loads((tmp_path / "link.json").read_text())
    assert link["profile"]["h_m"] == pytest.approx(np.linspace(20, 120, 224), abs=0.01)
    d_km, h_m = np.linspace(0, 11.131949, 224), np.linspace(20, 120, 224)
    expected = p1812_model.terms(
        p1812_model.Link(d_km, h_m, 0 * h_m, np.full(224, 4), 3.5, 25, 1.5, latitude_deg=0)
    )
    assert link["path_loss_db"] == pytest.approx(expected["path_loss_db"], abs=0.01)
    assert "does not cover" in run(*start, "0,30.3", status=2).stderr
