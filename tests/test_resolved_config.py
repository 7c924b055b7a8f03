"""The resolved config describes the whole job: a rerun from it gives the same datasets and the same text.

For a longer search: SECTORSIM_RANDOM_CASES=5000 pytest tests/test_resolved_config.py
"""

import os
import shutil

import h5py
import pytest
from harness import ROOT, config_text, read_datasets, run, sampled, write_config
from random_configs import random_case

CASES = int(os.environ.get("SECTORSIM_RANDOM_CASES", "30"))
CASES_PER_TEST = 10
TOWN = ROOT / "configs" / "town"
BRIEF = {"drops": 1, "slots": 0, "ue.per_sector": 4}
FROM_FILE = {**BRIEF, "layout.type": "file", "layout.file": "sectors.csv"}
OPTIONS = ["--force", "--threads", 1]


def stored_config(path):
    with h5py.File(path) as file:
        return file.attrs["config"]


def assert_reruns(folder, command="run"):
    run(command, "first.h5", "-o", "again.h5", *OPTIONS, cwd=folder)
    assert stored_config(folder / "again.h5") == stored_config(folder / "first.h5")
    done = run("compare", "first.h5", "again.h5", status=None, cwd=folder)
    assert done.returncode == 0, f"{folder}: {done.stdout}"


def run_twice(folder, config, *options):
    """Returns the first run's messages and datasets."""
    done = run("run", write_config(folder, config), "-o", "first.h5", *OPTIONS, *options, cwd=folder)
    assert_reruns(folder)
    return done.stderr, read_datasets(folder / "first.h5")


def listed(*sectors):
    return {**BRIEF, "layout.type": "list", "layout.sectors": [{"x_m": 0, "y_m": 0, **s} for s in sectors]}


@pytest.mark.parametrize("first_seed", sampled(range(0, CASES, CASES_PER_TEST), lambda index, _: index == 0))
@pytest.mark.parametrize(
    "features", ["", "clusters", "rasters", "sharing", "sharing clusters", "sharing rasters"]
)
def test_random_configs_rerun(tmp_path, first_seed, features):
    accepted = 0
    for seed in range(first_seed, first_seed + CASES_PER_TEST):
        folder = tmp_path / f"seed{seed}"
        folder.mkdir()
        words = random_case(seed, folder, **dict.fromkeys(features.split(), True)).write(folder)
        for command in "run", "map":
            done = run(command, *words, "-o", "first.h5", *OPTIONS, status=None, cwd=folder)
            assert done.returncode in (0, 2), f"{folder}: {done.stderr}"
            if done.returncode == 0:
                assert_reruns(folder, command)
                accepted += 1
        shutil.rmtree(folder)
    assert accepted


@pytest.mark.parametrize(
    ("own", "given", "key"),
    [
        ("isotropic", "3gpp", {"elements": 4}),
        ("isotropic", TOWN / "panel_65deg_t6.msi", {"mechanical_tilt_deg": 9}),
        (TOWN / "panel_65deg_t6.msi", "3gpp", {"electrical_tilt_deg": 2}),
        ("3gpp", TOWN / "panel_65deg_t6.msi", {"pattern_rotation": "anticlockwise"}),
    ],
)
def test_an_overrides_antenna_uses_the_listed_sectors_own_keys(tmp_path, own, given, key):
    messages, _ = run_twice(tmp_path, listed({"antenna": own, **key}), "--set", f"sector[0].antenna={given}")
    assert "no effect" not in messages
    assert config_text(key).strip() in stored_config(tmp_path / "first.h5")


def test_a_key_that_no_antenna_uses_is_still_left_out(tmp_path):
    config = listed({"antenna": "isotropic", "elements": 4})
    messages, _ = run_twice(tmp_path, config, "--set", f"sector[0].antenna={TOWN / 'panel_65deg_t6.msi'}")
    assert "elements has no effect" in messages
    assert "elements = 4" not in stored_config(tmp_path / "first.h5")


@pytest.mark.parametrize("key", [{"site_correlation": 0.5}, {"shadowing_correlation_m": 500}])
def test_correlations_move_the_clusters_even_without_shadowing(tmp_path, key):
    config = {**listed({}), "fading.profile": "clusters", "propagation.shadowing": False}
    messages, _ = run_twice(tmp_path, {**config, "propagation": {"spatial_correlation": True, **key}})
    assert "no effect" not in messages


def test_the_speed_of_cars_is_left_out_where_nobody_is_outdoors(tmp_path):
    run_twice(tmp_path, {**listed({}), "slots": 1, "ue.indoor_fraction": 1, "ue.car_fraction": 0.5})
    assert "car_speed_kmh" not in stored_config(tmp_path / "first.h5")


def test_an_overruled_list_leaves_no_trace(tmp_path):
    config = {**listed({"antenna": "3gpp"}), "sector.antenna": "isotropic"}
    run_twice(tmp_path, config, "--set", "layout.type=hex", "--set", "layout.rings=0")
    assert "elements" not in stored_config(tmp_path / "first.h5")


@pytest.mark.parametrize("tilt", ["electrical_tilt_deg", "mechanical_tilt_deg"])
def test_an_unused_default_still_makes_rows_duplicates(tmp_path, tilt):
    (tmp_path / "sectors.csv").write_text(f"x_m,y_m,{tilt}\n0,0,5\n0,0,\n")
    _, datasets = run_twice(tmp_path, {**FROM_FILE, "sector.antenna": "isotropic", f"sector.{tilt}": 5})
    assert len(datasets["sector/x_m"]) == 1


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("name,lat,lon\nA,52.6,10.2\nB,52.7,10.2\n", b"A"),
        ("name,lat,lon,x_m,y_m\nA,52.6,10.2,0,0\nB,52.7,10.2,0,11000\n", b"B"),
    ],
)
def test_of_two_areas_the_one_that_is_used_is_stored(tmp_path, rows, kept):
    (tmp_path / "sectors.csv").write_text(rows)
    config = {**FROM_FILE, "layout.area_deg": [10.1, 52.55, 10.3, 52.65]}
    _, datasets = run_twice(tmp_path, config, "--set", "layout.area_m=[-500, 10000, 500, 12000]")
    assert list(datasets["sector/name"]) == [kept]


def test_a_path_need_not_be_utf8(tmp_path):
    folder = tmp_path / os.fsdecode("Süd".encode("latin-1"))
    folder.mkdir()
    shutil.copy(TOWN / "panel_65deg_t6.msi", folder / "a.msi")
    config = listed({"name": "Süd", "antenna": "a.msi"})
    # At the antenna's own frequency, no warning names the path.
    _, datasets = run_twice(folder, {**config, "carrier.frequency_ghz": 1.8}, "--quiet")
    assert datasets["sector/name"][0].decode() == "Süd"


def test_long_paths_that_differ_at_the_end_are_told_apart(tmp_path):
    town = shutil.copytree(TOWN, tmp_path.joinpath(*["f" * 200] * 3))
    config = listed({}, {"antenna": town / "panel_90deg_t3.msi"})
    _, datasets = run_twice(tmp_path, {**config, "sector.antenna": town / "panel_65deg_t6.msi"})
    assert len(set(datasets["sector/antenna"])) == 2


@pytest.mark.parametrize("key", ["azimuth_deg", "mechanical_tilt_deg"])
def test_an_isotropic_interferers_polarisation_turns_with_clusters(tmp_path, key):
    config = listed({}) | {"fading.profile": "clusters", "slots": 0}
    messages, _ = run_twice(tmp_path, config | {"interferers": [{"x_m": 90, "y_m": 40, key: 70}]})
    assert "no effect" not in messages
    assert f"{key} = 70;" in stored_config(tmp_path / "first.h5")
