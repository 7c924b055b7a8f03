"""Config files and --set: what is read, what is refused and how, and what the resolved text reruns."""

import json
import re

import pytest
from harness import ROOT, run, simulate, write_config

SAVED = (
    "# café\nseed = 4294967297;\ndrops = 3;\n"
    'layout = {\n  rings = 1;\n  site_distance_m = 400.0;\n};\nfading = { profile = "flat"; };\n'
)
SECTORS = [{"x_m": 0, "y_m": 0}, {"x_m": 400, "y_m": 0, "azimuth_deg": 270}]
LISTED = {"layout": {"type": "list", "sectors": SECTORS}}
SMALL = {"drops": 2, "slots": 2, "ue.per_sector": 2, "carrier.resource_blocks": 3}


def check(*args, status=0):
    return run("check", "--backend", "cpu", "--json", *args, status=status)


def sets(*overrides):
    return [word for override in overrides for word in ("--set", override)]


def resolved(*args):
    """The resolved config's plain settings, as text by dotted key. There must be no warning."""
    done = check(*args)
    assert done.stderr == ""
    values, group = {}, ""
    for line in json.loads(done.stdout)["config"].splitlines():
        if opened := re.fullmatch(r"(\w+) = \{", line):
            group = opened[1] + "."
        elif setting := re.fullmatch(r"( *)(\w+) = (.*);", line):
            values[(group if setting[1] else "") + setting[2]] = setting[3].removesuffix("L").strip('"')
    return values


def assert_refused(args, *parts):
    done = check(*args, status=2)
    assert done.stdout == ""
    assert [part for part in parts if part not in done.stderr] == [], done.stderr


WAYS_TO_SAVE = {
    "plain": SAVED.encode(),
    "bom": SAVED.encode("utf-8-sig"),
    "utf-16": SAVED.encode("utf-16"),
    "windows-1252": SAVED.encode("cp1252"),
    "crlf": SAVED.replace("\n", "\r\n").encode(),
    "cr": SAVED.replace("\n", "\r").encode(),
    "no final newline": SAVED.rstrip().encode(),
    "final comment": (SAVED + "# the end").encode(),
    "tabs": SAVED.replace(" ", "\t").encode(),
    "no-break spaces": SAVED.replace(" ", "\u00a0").encode(),
    "no semicolons": SAVED.replace(";", "").encode(),
    "colons": SAVED.replace(" =", ":").encode(),
    "comments": SAVED.replace(";\n", "; /* \" { */ // it's 1,5 @ /*\n").encode(),
    "whole for real": SAVED.replace("400.0", "400").encode(),
    "real for whole": SAVED.replace("= 3", "= 3.0").encode(),
    "exponent": SAVED.replace("400.0", "4e2").encode(),
    "leading zero": SAVED.replace("400.0", "0400").encode(),
    "suffix": SAVED.replace("4294967297", "4294967297L").encode(),
    "hexadecimal": SAVED.replace("4294967297", "0x100000001").encode(),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_file_reads_alike_however_it_is_saved(tmp_path, way):
    path = tmp_path / "my café.cfg"
    path.write_bytes(WAYS_TO_SAVE[way])
    values = resolved(path)
    keys = ["seed", "drops", "layout.rings", "layout.site_distance_m", "fading.profile"]
    assert [values[key] for key in keys] == ["4294967297", "3", "1", "400", "flat"]


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert resolved(write_config(tmp_path, "")) == resolved()


def test_lists_may_mix_numbers_and_end_in_a_comma(tmp_path):
    text = 'layout = { type = "list"; sectors = ({ x_m = 0; y_m = 0; },); };\n'
    text += "ue = { area_m = [-90, -90.5, 90, 90,]; };"
    assert resolved(write_config(tmp_path, text))["ue.area_m"][1:-1].strip() == "-90, -90.5, 90, 90"


@pytest.mark.parametrize("seed", [0, 2**31, 2**53 + 1, 2**63 - 1])
def test_a_seed_keeps_every_digit(tmp_path, seed):
    assert resolved(write_config(tmp_path, {"seed": seed}))["seed"] == str(seed)
    assert resolved("--set", f"seed={seed}")["seed"] == str(seed)


REFUSALS = [
    ("dorps = 2;", ["unknown key dorps", "Did you mean drops?"]),
    ("Drops = 2;", ["Did you mean drops?"]),
    ("sector = { power = 40; };", ["sector.power", "Did you mean sector.power_dbm?"]),
    ("rings = 1;", ["Did you mean layout.rings?"]),
    ("layout = { zzzzzz = 1; };", ["layout.zzzzzz", "site_distance_m"]),
    ("ue = { positions = ({ x_m = 1; y_m = 1; hieght_m = 2; }); };", ["ue.positions[0].height_m?"]),
    ("ue = { positions = ({ x_m = 1; }); };", ["ue.positions[0] lacks y_m"]),
    ("ue = { positions = (1, 2); };", ["ue.positions[0]", "a group"]),
    ("ue = { positions = (); };", ["ue.positions", "a list of 1 to"]),
    ('drops = "2";', ["drops", "whole number from 1 to"]),
    ("drops = 2.5;", ["drops is 2.5", "whole number"]),
    ("drops = 0;", ["drops is 0", "from 1 to"]),
    ("drops = 4294967297;", ["drops is 4294967297"]),
    ("seed = -1;", ["seed", f"from 0 to {2**63 - 1}"]),
    (f"seed = {2**63};", ["seed", f"from 0 to {2**63 - 1}"]),
    ("seed = 9007199254740993.0;", ["seed", "whole number"]),
    ("layout = 2;", ["layout", "a group"]),
    ("output = { links = 1; };", ["output.links", "true or false"]),
    ("ue = { indoor_fraction = 80; };", ["ue.indoor_fraction is 80", "from 0 to 1"]),
    ("ue = { speed_kmh = 1e999; };", ["ue.speed_kmh", "a number from 0"]),
    ("carrier = { frequency_ghz = 3500000000; };", ["carrier.frequency_ghz is 3500000000"]),
    ("carrier = { resource_blocks = 276; };", ["carrier.resource_blocks", "from 1 to 275"]),
    ("carrier = { bandwidth_mhz = 17; };", ["carrier.bandwidth_mhz", "resource_blocks"]),
    ("layout = { sectors_per_site = 2; };", ["layout.sectors_per_site", "1, 3 or 6"]),
    ('fading = { profile = "TDL-C"; };', ["fading.profile", '"veh_b"', 'Did you mean "tdl_c"?']),
    ("fading = { profile = flat; };", ["profile", "double quotes"]),
    ("fading = { profile = 'flat'; };", ["profile", "double quotes"]),
    ("fading = { profile = \u201cflat\u201d; };", ["profile", "straight double quotes"]),
    ('fading = { profile = "flat; };', ["profile", "no closing"]),
    ("carrier = { frequency_ghz = 3,5; };", ["frequency_ghz", "decimal point"]),
    ("sector = { height_m = 25m; };", ["height_m", "25m is not a number"]),
    ("sector = { height_m = .; };", ["height_m", "not a number"]),
    ("layout.rings = 1;", ["dotted names"]),
    ("drops = 1; drops = 2;", ["drops", "only once"]),
    ("/* drops = 1;", ["never closed"]),
    ("layout = { rings = 1;", ["never closed"]),
    ("layout = { rings = 1; );", ["expected }"]),
    ("};", ["closes nothing"]),
    ("drops = " + "(" * 5000, ["nested"]),
    ('@include "."', ["@include"]),
    ("drops = 1;\0", ["NUL"]),
    # Settings that clash.
    ('layout = { type = "indoor"; rings = 1; };', ["layout.rings", "layout.type"]),
    ('layout = { type = "list"; };', ["layout.type", "layout.sectors"]),
    ("layout = { sectors = ({ x_m = 0; y_m = 0; }); };", ["layout.sectors", "layout.type"]),
    ("ue = { per_sector = 2; positions = ({ x_m = 1; y_m = 1; }); };", ["ue.per_sector", "ue.positions"]),
    ("ue = { min_distance_m = 300; };", ["ue.min_distance_m", "250", "layout.site_distance_m"]),
    ("slots = 0; output = { samples = true; };", ["output.samples", "slots"]),
    ("link = { min_sinr_db = 31; };", ["link.min_sinr_db", "link.max_sinr_db"]),
    ('propagation = { model = "free_space"; los = "never"; };', ["propagation.los", "free_space"]),
    ('propagation = { model = "log_distance"; los = "always"; };', ["propagation.los", "log_distance"]),
]


@pytest.mark.parametrize(("line", "parts"), REFUSALS, ids=[ascii(line[:50]) for line, _ in REFUSALS])
def test_a_refusal_names_the_place_and_the_cure(tmp_path, line, parts):
    path = write_config(tmp_path, f"/* two\r\n lines */\n{line}\n# more\n")
    assert_refused([path], f"{path}:3:", *parts)


def test_a_deep_path_keeps_its_line_number(tmp_path):
    folder = tmp_path.joinpath(*["a rather long name for a folder"] * 20)
    folder.mkdir(parents=True)
    assert_refused([write_config(folder, "\ndrops = 0;")], "scenario.cfg:2:", "drops is 0")


def test_what_is_not_a_config_file_is_refused(tmp_path):
    (tmp_path / "out.h5").write_bytes(b"\x89HDF\r\n\x1a\n\0\0\0")
    assert_refused([tmp_path / "absent.cfg"], "cannot read", "absent.cfg")
    assert_refused([tmp_path], "cannot read", str(tmp_path))
    assert_refused([tmp_path / "out.h5"], "out.h5", "not a whole HDF5 file")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    assert_refused([tmp_path / "plot.png"], "plot.png", "not a text file")


@pytest.mark.parametrize(
    ("config", "idle", "cause"),
    [
        ({"fading": {"profile": "flat", "delay_spread_ns": 9}}, "fading.delay_spread_ns", "fading.profile"),
        ({"fading": {"rician": False, "k_factor_db": 3}}, "fading.k_factor_db", "fading.rician"),
        ({"sector": {"antenna": "isotropic", "elements": 4}}, "sector.elements", "sector.antenna"),
        ({"propagation.exponent": 3}, "propagation.exponent", "propagation.model"),
        ({"uplink.alpha": 1}, "uplink.alpha", "direction"),
    ],
)
def test_a_key_without_effect_warns_even_when_quiet(tmp_path, config, idle, cause):
    path = write_config(tmp_path, config)
    assert f"{path}:1: {idle} has no effect when {cause}" in check(path, "--quiet").stderr


@pytest.mark.parametrize("override", ["fading.profile=epa", 'fading.profile="epa"', " fading.profile = epa "])
def test_set_overrides_one_key_and_the_last_wins(tmp_path, override):
    values = resolved(write_config(tmp_path, SAVED), *sets("layout.rings=5", override, "layout.rings=0"))
    keys = ["fading.profile", "layout.rings", "layout.site_distance_m"]
    assert [values[key] for key in keys] == ["epa", "0", "400"]


def test_set_reaches_list_items_and_their_defaults():
    overrides = sets("layout.sectors[1].power_dbm=40", "sector.power_dbm=30")
    assert simulate(SMALL | LISTED, *overrides)["sector/power_dbm"].tolist() == [30, 40]


def test_set_takes_a_whole_list():
    data = simulate({"drops": 1, "slots": 0}, "--set", "ue.positions=({x_m=-70; y_m=5}, {x_m=80.5; y_m=0})")
    assert data["ue/x_m"].tolist() == [[-70, 80.5]]


def test_set_may_switch_a_file_to_another_layout(tmp_path):
    done = check(write_config(tmp_path, {"layout.rings": 1}), "--set", "layout.type=indoor")
    assert "layout.rings has no effect" in done.stderr
    assert json.loads(done.stdout)["sectors"] == 12 * 3


@pytest.mark.parametrize(
    ("override", "part"),
    [
        ("drops", "KEY=VALUE"),
        ("=1", "KEY=VALUE"),
        ("drops=", "whole number"),
        ("drops=1;slots=2", "whole number"),
        ("drops=1#2", "whole number"),
        ("drops=1,5", "whole number"),
        ("dorps=1", "Did you mean drops?"),
        ("drops.x=1", "drops"),
        ("layout.=1", "not the name of a key"),
        ("ue.area_m=[1,2", "never closed"),
        ("layout.sectors[2].x_m=1", "has 2"),
        ("layout.sectors[-1].x_m=1", "has 2"),
        ("layout.sectors[1].power_dbm=400", "layout.sectors[1].power_dbm is 400"),
    ],
)
def test_a_bad_override_is_quoted_back(tmp_path, override, part):
    assert_refused([write_config(tmp_path, LISTED), "--set", override], f"--set {override}", part)


# TR 38.901 Tables 7.2-1 to 7.2-3 and 7.5-6.
@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("propagation.model=uma", "uma 500 25 1.5 35 0.8 9"),
        ("propagation.model=umi", "umi 200 10 1.5 10 0.8 9"),
        ("propagation.model=rma", "rma 1732 35 1.5 35 0.5 7"),
        ("layout.type=indoor", "inh 20 3 1 0 1 7"),
    ],
)
def test_defaults_follow_the_scenario_and_yield_to_the_user(override, expected):
    keys = ["propagation.model", "layout.site_distance_m", "sector.height_m", "ue.height_m"]
    keys += ["ue.min_distance_m", "ue.indoor_fraction", "fading.k_factor_db"]
    values = resolved("--set", override)
    assert [values[key] for key in keys] == expected.split()
    assert resolved(*sets("sector.height_m=25", override))["sector.height_m"] == "25"


@pytest.mark.parametrize(
    "config",
    [
        {"layout.rings": 1, "seed": 2**63 - 1, "carrier.frequency_ghz": 10 / 3, "ue.speed_kmh": 0.1 + 0.2},
        {"layout.type": "indoor", "output.links": True, "output.samples": True},
        {"layout.rings": 0, "propagation.model": "log_distance", "fading.profile": "none"},
        LISTED | {"propagation.model": "rma", "ue.area_m": [-500, -1e-7, 900, 300]},
        LISTED
        | {"sector": {"antenna": "isotropic", "elements": 4}}
        | {"layout.sectors": [SECTORS[0], SECTORS[1] | {"antenna": "3gpp"}]},
        LISTED | {"ue.per_sector": None, "ue.height_m": 4, "ue.positions": [{"x_m": 50, "y_m": 1e-5}]},
    ],
)
def test_the_resolved_text_reruns_the_job(tmp_path, config):
    first = write_config(tmp_path, SMALL | config)
    second = write_config(tmp_path, run("check", first, "--backend", "cpu").stdout, "resolved.cfg")
    again = check(second)
    assert again.stderr == ""
    assert json.loads(again.stdout) == json.loads(check(first).stdout)
    for path in first, second:
        run("run", path, "--backend", "cpu", cwd=tmp_path)
    comparison = json.loads(run("compare", "scenario.h5", "resolved.h5", "--json", cwd=tmp_path).stdout)
    assert comparison["identical"]
    assert comparison["notes"] == []


@pytest.mark.parametrize("path", sorted((ROOT / "configs").rglob("*.cfg")), ids=lambda path: path.name)
def test_every_shipped_config_is_clean(path):
    assert "warning" not in check(path).stderr
