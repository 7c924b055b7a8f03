"""sweep --until, against the I/N of one interferer in free space."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import sectorsim
from harness import read_datasets, run, write_config

pytestmark = pytest.mark.usefixtures("in_empty_folder")
CELL = {
    "drops": 2,
    "slots": 0,
    "carrier.resource_blocks": 4,
    "layout": {"type": "list", "sectors": [{"x_m": 0, "y_m": 0}]},
    "sector.antenna": "isotropic",
    "ue.positions": [{"x_m": 0, "y_m": 300}],
    "propagation.model": "free_space",
    "fading.profile": "none",
    "interferers": [{"x_m": 1000, "y_m": 300, "height_m": 1.5, "power_dbm": 0}],
}
SHADOWED = {"drops": 8, "propagation": {"model": "log_distance", "shadowing_sigma_db": 6}}
INR_DB = -20 * np.log10(4 * np.pi * 1000 * 3.5e9 / 299792458) + 174 - 10 * np.log10(4 * 360e3) - 9
POWER, EAST = "interferers[0].power_dbm", "interferers.[0].x_m"


def sweep(vary, until, *options, status=0, keys=None):
    config = write_config(Path(), CELL | (keys or {}))
    return run(
        "sweep",
        config,
        *options,
        "--vary",
        vary,
        "--until",
        until,
        "-o",
        "out",
        "--threads",
        1,
        status=status,
    )


def solve(vary, until, *options, keys=None):
    return json.loads(sweep(vary, until, "--json", *options, keys=keys).stdout)["until"]


def test_the_power_for_an_inr_for_each_distance():
    found = solve(f"{POWER}=20,-20,0", "inr_db_mean=-6", "--vary", f"{EAST}=1000,2000")
    for row, distance_m in zip(found, (1000, 2000), strict=True):
        expected_dbm = -6 - INR_DB + 20 * np.log10(distance_m / 1000)
        assert [row["low"], row["value"], row["high"]] == pytest.approx([expected_dbm] * 3, abs=0.005)
        assert (row[EAST], row["key"], row["tolerance"]) == (distance_m, POWER, 0.1)
        assert row["runs"] <= 2  # on a straight line
        assert row["met_metric"] <= -6 < row["missed_metric"]
    with Path("out/until.csv").open(newline="") as file:
        stored = list(csv.DictReader(file))
    assert [list(row) for row in stored] == [list(row) for row in found]
    assert [float(row["value"]) for row in stored] == [row["value"] for row in found]
    assert len(Path("out/summary.csv").read_text().splitlines()) == 1 + 6


@pytest.mark.parametrize("target_db", [-25, -13.3, -6, 4, 20])
def test_the_distance_for_an_inr_takes_few_runs(target_db):
    (row,) = solve(f"{EAST}=50,30000", f"inr_db_mean={target_db}")
    assert row["tolerance"] == 100
    assert (
        row["missed_at"] < 1000 * 10 ** ((INR_DB - target_db) / 20) < row["met_at"] <= row["missed_at"] + 100
    )
    assert row["runs"] <= 9  # as bisection would


def test_the_interval_is_that_of_the_shadowing():
    (row,) = solve(f"{POWER}=-60:60:40", "inr_db_mean=-30", keys=SHADOWED)
    run("run", "scenario.cfg", "-o", "at_0_dbm.h5")
    levels_db = read_datasets(Path("at_0_dbm.h5"))["ue/inr_db"].astype(float)
    half_db = 2.364624 * levels_db.std(ddof=1) / np.sqrt(8)  # Student's t
    assert half_db > 1
    expected = -30 - levels_db.mean() + np.array([-half_db, 0, half_db])
    assert [row["low"], row["value"], row["high"]] == pytest.approx(expected, abs=0.01)

    near = f"{POWER}={expected[1] - 0.5:.1f},60"
    printed = sweep(near, "inr_db_mean=-30", keys=SHADOWED)
    assert "The interval reaches below" in printed.stderr
    assert (
        f"{POWER} = {expected[1]:.1f}, 95% interval" in printed.stdout
        and f"to {expected[2]:.1f} (" in printed.stdout
    )


@pytest.mark.parametrize(("relation", "rounded"), [("=", np.ceil), ("<=", np.ceil), (">=", np.floor)])
def test_a_whole_key_gives_the_last_value_that_meets_the_criterion(relation, rounded):
    (row,) = solve("carrier.resource_blocks=1,200", f"inr_db_mean{relation}-8")
    assert row["value"] == rounded(4 * 10 ** ((INR_DB + 8) / 10))
    assert abs(row["missed_at"] - row["value"]) == row["tolerance"] == 1


def test_a_metric_that_stays_at_the_target_gives_the_edge_of_that_stretch():
    """The coupling loss stops at 250 dB."""
    (row,) = solve("tuning.offset_db=0,90", "coupling_loss_db_mean=250", keys={"sector.feeder_loss_db": 100})
    edge_db = 150 - 20 * np.log10(4 * np.pi * np.hypot(300, 23.5) * 3.5e9 / 299792458)
    assert edge_db <= row["value"] <= edge_db + row["tolerance"] == edge_db + 0.1
    assert row["runs"] <= 11


@pytest.mark.parametrize("until", ["receiver_0_inr_db_p99=-10", "receiver_0_exceedance=0"])
def test_the_distance_that_protects_a_receiver(until):
    receiver = {"x_m": 1, "y_m": 0, "height_m": 25, "noise_temperature_k": 290, "protection_inr_db": -10}
    keys = {"interferers": None, "slots": 1000, "sector.power_dbm": 0, "receivers": [receiver]}
    (row,) = solve("receivers.[0].x_m=1000,50000", until, keys=keys)
    at_1_km_db = INR_DB + 9 - 174 - 10 * np.log10(1.380649e-20 * 290)
    assert row["missed_at"] < 1000 * 10 ** ((at_1_km_db + 10) / 20) < row["met_at"] == row["missed_at"] + 100


def test_it_goes_on_from_finished_runs():
    words = (f"{EAST}=100,9000", "inr_db_mean=-6", "--json")
    first = json.loads(sweep(*words).stdout)
    min(Path("out").glob("*=2*.h5")).unlink()
    again = json.loads(sweep(*words).stdout)
    assert (again["simulated"], again["skipped"]) == (1, first["simulated"] - 1)
    assert again["until"] == first["until"]


@pytest.mark.parametrize(
    ("vary", "until", "keys", "status", "words"),
    [
        (f"{POWER}=0,10", "inr_db_mean=-50", {}, 2, "does not cross -50"),
        (f"{EAST}=-5000,100,5000", "inr_db_mean=0", {}, 2, "not monotonic: it crosses 0"),
        (f"{EAST}=-500,100,5000", "inr_db_mean=0", {}, 0, "not monotonic: it turns back"),
        (f"{POWER}=-20,20", "inr_db_mean=0", {"drops": 1}, 0, "There is no interval"),
        (f"{POWER}=0,9", "inr_db_men=0", {}, 2, "Did you mean inr_db_mean? It has: coupling_loss_db_p5|p50"),
        (
            f"{POWER}=0,9",
            "edge_throughput_loss_percent=5",
            {"slots": 1, "sector.power_dbm": -90},
            2,
            "no value in 2",
        ),
        (f"{POWER}=0", "inr_db_mean=0", {}, 2, "needs two values"),
        ("propagation.los=always,never", "inr_db_mean=0", {}, 2, "does not take a range of numbers"),
        ("carrier.subcarrier_khz=15,60", "inr_db_mean=0", {}, 2, "does not take a range of numbers"),
        *[
            (f"{POWER}=0,9", text, {}, 2, "expected METRIC=NUMBER")
            for text in ("", "a", "=5", "a=", "a<5", "a=5%", "a=1e999")
        ],
    ],
)
def test_messages(vary, until, keys, status, words):
    assert words in sweep(vary, until, status=status, keys=keys).stderr


def test_a_combination_without_an_answer_leaves_the_others():
    found = solve(f"{POWER}=-20,20", "inr_db_mean=0", "--vary", f"{EAST}=1000,900000")
    assert [row["value"] is None for row in found] == [False, True]
    assert "does not cross" in found[1]["remark"]


@pytest.mark.slow  # a sanitized library needs a sanitized Python
def test_python():
    table = sectorsim.sweep(
        write_config(Path(), CELL), vary={"seed": [7], POWER: [-20, 20]}, until="inr_db_mean = -6", threads=1
    )
    (row,) = table.attrs["until"]
    assert (len(table), row["seed"], row["remark"]) == (2, 7, "")
    assert row["value"] == pytest.approx(-6 - INR_DB, abs=0.005)
