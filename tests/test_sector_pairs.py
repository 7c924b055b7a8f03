"""The sector-to-sector interference matrix, and overrides of single sectors."""

import json

import numpy as np
import pytest
import xarray
from harness import read_datasets, run, simulate, write_config

NAMED = {
    "slots": 0,
    "layout.type": "list",
    "layout.sectors": [
        {"name": name, "x_m": 400 * i, "y_m": 0, "azimuth_deg": 90}
        for i, name in enumerate(["Nörd", 'a "b".1', "7"])
    ],
}


@pytest.mark.parametrize("options", [(), ("--memory-limit", "36K")])
def test_the_matrix_is_the_mean_interference_over_signal(options):
    config = {"layout.rings": 1, "ue.per_sector": 2, "drops": 2, "slots": 0, "output.links": True}
    data = simulate(config | {"layout.overrides": [{"index": 4, "power_dbm": 20}]}, *options)
    received = 10 ** (
        (data["sector/power_dbm"] - data["link/coupling_loss_db"].reshape(-1, 21).astype(float)) / 10
    )
    ratios = received / received.max(axis=1, keepdims=True)
    serving = data["ue/serving_sector"].ravel()
    expected = np.array(
        [ratios[serving == s].mean(axis=0) if s in serving else np.zeros(21) for s in range(21)]
    )
    np.fill_diagonal(expected, 0)
    assert 4 not in serving
    np.testing.assert_allclose(10 ** (data["sector/interference_db"] / 10), expected, rtol=1e-4, atol=1.1e-8)

    worst = np.argsort(-data["sector/interference_db"].ravel(), kind="stable")[:10]
    assert np.array_equal(data["summary/worst_victim"], worst // 21)
    assert np.array_equal(data["summary/worst_interferer"], worst % 21)


def test_the_matrix_can_be_left_out():
    assert "sector/interference_db" not in simulate({"slots": 0, "output.interference_matrix": False})


def test_names_reach_the_output_and_the_summary(tmp_path):
    report = json.loads(run("run", write_config(tmp_path, NAMED), "-o", tmp_path / "out.h5", "--json").stdout)
    names = [sector["name"] for sector in NAMED["layout.sectors"]]
    assert [name.decode() for name in read_datasets(tmp_path / "out.h5")["sector/name"]] == names
    assert all(pair["victim_name"] == names[pair["victim"]] for pair in report["worst_pairs"])
    assert report["worst_pairs"]
    with xarray.open_dataset(tmp_path / "out.h5", group="sector") as sectors:
        assert sectors["name"].dims == ("sector",)


@pytest.mark.parametrize(("which", "index"), [("1", 1), ("Nörd", 0), ('"7"', 2), (r'"a \"b\".1"', 1)])
def test_one_sector_is_overridden_from_the_command_line(which, index):
    data = simulate(
        NAMED, "--set", f"sector[{which}].electrical_tilt_deg=5", "--set", f"sector[{which}].power_dbm=40"
    )
    assert data["sector/electrical_tilt_deg"].tolist() == [5 if s == index else 12 for s in range(3)]
    assert data["sector/power_dbm"].tolist() == [40 if s == index else 46 for s in range(3)]
    assert data["sector/azimuth_deg"].tolist() == [90] * 3


def test_an_override_equals_the_edited_list_and_survives_the_resolved_config(tmp_path):
    overridden = NAMED | {
        "sector.antenna": "isotropic",
        "sector.elements": 4,
        "layout.overrides": [{"name": "7", "antenna": "3gpp"}],
    }
    sectors = [*NAMED["layout.sectors"][:2], NAMED["layout.sectors"][2] | {"antenna": "3gpp", "elements": 4}]
    expected = simulate(NAMED | {"sector.antenna": "isotropic", "layout.sectors": sectors})["ue/geometry_db"]
    assert np.array_equal(simulate(overridden)["ue/geometry_db"], expected)
    resolved = run("check", write_config(tmp_path, overridden)).stdout
    assert np.array_equal(simulate(resolved)["ue/geometry_db"], expected)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("sector[3].power_dbm=40", "from 0 to 2"),
        ("sector[Nord].power_dbm=40", "Did you mean Nörd?"),
        ("sector[0].power=40", "power_dbm"),
        ("layout.overrides=({power_dbm=40;})", "needs the name or the index"),
    ],
)
def test_a_bad_override_is_refused(tmp_path, setting, words):
    assert words in run("check", write_config(tmp_path, NAMED), "--set", setting, status=2).stderr


def test_moving_a_sector_of_a_grid_moves_no_ue():
    config = {"layout.rings": 1, "slots": 0}
    assert np.array_equal(simulate(config, "--set", "sector[0].x_m=1")["ue/x_m"], simulate(config)["ue/x_m"])


@pytest.mark.parametrize("key", ["horizontal_beamwidth_deg", "noise_figure_db", "mechanical_tilt_deg"])
def test_an_override_without_effect_warns(key):
    done = run("check", "--set", "sector.antenna=isotropic", "--set", f"sector[0].{key}=20")
    assert f"{key} given for sector 0 has no effect" in done.stderr
