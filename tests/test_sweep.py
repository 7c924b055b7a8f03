"""sectorsim sweep: its combinations, refusals, files and summary, and going on where it stopped."""

import csv
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BINARY, ROOT, read_datasets, run, write_config

SMALL = {"drops": 2, "slots": 1, "layout.rings": 0, "ue.per_sector": 3, "fading.profile": "flat"}
POWERS = ("--vary", "sector.power_dbm=40,43")


def sweep(folder: Path, *options: object, status: int = 0, **keys: object):
    config = write_config(folder, {**SMALL, **keys})
    return run("sweep", config, "-o", "out", "--threads", 1, *options, status=status, cwd=folder)


def rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "out" / "summary.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stamps(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_mtime_ns for path in (folder / "out").glob("*.h5")}


def test_each_combination_is_the_run_with_those_values(tmp_path):
    sweep(tmp_path, *POWERS, "--vary", "propagation.los=always,never", "--set", "seed=7")
    table = rows(tmp_path)
    assert list(table[0])[:4] == ["file", "sector.power_dbm", "propagation.los", "sectors"]
    assert [row["file"] for row in table] == [
        f"propagation.los={los}+sector.power_dbm={power}.h5"
        for power in (40, 43)
        for los in ("always", "never")
    ]
    keys = {**SMALL, "seed": 7, "sector.power_dbm": 43, "propagation.los": "always"}
    run("run", write_config(tmp_path, keys, "one.cfg"), "-o", tmp_path / "one.h5")
    run("compare", tmp_path / "one.h5", tmp_path / "out" / table[2]["file"])


def test_metrics_are_those_of_the_stored_ues(tmp_path):
    sweep(tmp_path, *POWERS)
    for row in rows(tmp_path):
        throughput = read_datasets(tmp_path / "out" / row["file"])["ue/throughput_mbps"].astype(float)
        half_width = 12.7062 * throughput.mean(axis=1).std(ddof=1) / np.sqrt(2)  # Student's t, two drops
        assert row["sectors"] == "3"
        assert float(row["throughput_mbps_mean"]) == pytest.approx(throughput.mean())
        assert float(row["throughput_mbps_mean_ci95"]) == pytest.approx(half_width, rel=1e-3)
        for percent in (5, 50, 95):
            assert float(row[f"throughput_mbps_p{percent}"]) == pytest.approx(
                np.percentile(throughput, percent)
            )


def test_columns_are_the_union_over_rows(tmp_path):
    sweep(tmp_path, "--vary", "slots=0,1", drops=1)
    without, with_slots = rows(tmp_path)
    metrics = list(without)[3:]
    assert metrics[1::2] == [f"{name}_ci95" for name in metrics[::2]]
    assert without["geometry_db_p50"] == with_slots["geometry_db_p50"] != ""
    assert without["throughput_mbps_p5"] == "" != with_slots["throughput_mbps_p5"]
    assert not any(with_slots[name] for name in metrics[1::2])


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("ue.indoor_fraction", "0.1:0.3:0.1", ["0.1", "0.2", "0.3"]),
        ("sector.mechanical_tilt_deg", "0.5:-0.7:-.5", ["0.5", "0", "-0.5"]),
        ("ue.speed_kmh", "3, 1e1:2e1:1e1", ["3", "10", "20"]),
        ("seed", f"{2**63 - 2}:{2**63 - 1}:1", [str(2**63 - 2), str(2**63 - 1)]),
        ("ue.positions", "({x_m=50,y_m=0}),({x_m=90,y_m=0})", ["({x_m=50,y_m=0})", "({x_m=90,y_m=0})"]),
    ],
)
def test_lists_and_ranges(tmp_path, key, values, expected):
    sweep(tmp_path, "--vary", f"{key}={values}")
    assert [row[key] for row in rows(tmp_path)] == expected


def test_awkward_text_gets_a_safe_name_and_stays_text(tmp_path):
    for name in ("=1+1", "@1+1", "a,b"):
        shutil.copy(next((ROOT / "configs" / "town").glob("*.msi")), tmp_path / name)
    sweep(tmp_path, "--vary", 'sector.antenna==1+1,@1+1,"a,b",./=1+1')
    table = rows(tmp_path)
    assert [row["sector.antenna"] for row in table] == ["'=1+1", "'@1+1", '"a,b"', "./=1+1"]
    assert len(stamps(tmp_path)) == 4
    assert {row["file"] for row in table} == set(stamps(tmp_path))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "needs a key to vary"),
        ("--vary seed", "expected KEY="),
        ("--vary seed=", "a value is missing"),
        ("--vary seed=1,,2", "a value is missing"),
        ("--vary seed=1:5", "FIRST:LAST:STEP"),
        ("--vary seed=1:5:0", "does not lead"),
        ("--vary seed=5:1:1", "does not lead"),
        ("--vary ue.speed_kmh=3,3.0", "given twice"),
        ("--vary seed=1 --vary seed=2", "varied twice"),
        ("--vary seed=1,2 --set seed=3", "--set"),
        ("--vary seed=0:10000:1", "10000 combinations"),
        ("--vary seed=0:100:1 --vary drops=1:100:1", "10000 combinations"),
        ("--vary seed=1,2 --vary ue.indoor_fraction=0.5,2", "with seed=1, ue.indoor_fraction=2:"),
        ("--vary layout.rings=0,30 --memory-limit 64K", "with layout.rings=30:"),
    ],
)
def test_refusals_come_before_any_run(tmp_path, options, words):
    assert words in sweep(tmp_path, *options.split(), status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_warning_shows_once(tmp_path):
    done = sweep(tmp_path, *POWERS, "--vary", "uplink.alpha=0.5,1", "--quiet")
    assert done.stderr.count("has no effect") == 1
    assert "note" not in done.stderr
    assert not done.stdout


def test_finished_files_are_skipped_in_any_order(tmp_path):
    sweep(tmp_path, *POWERS, "--vary", "seed=1")
    before, first_rows = stamps(tmp_path), rows(tmp_path)
    done = sweep(tmp_path, "--vary", "seed=1", "--vary", "sector.power_dbm=46:40:-3", "--json")
    result = json.loads(done.stdout)
    assert (result["simulated"], result["skipped"]) == (1, 2)
    assert [row["sector.power_dbm"] for row in result["rows"]] == [46, 43, 40]
    assert before.items() < stamps(tmp_path).items()
    assert rows(tmp_path)[:0:-1] == first_rows


@pytest.mark.parametrize("change", ["another config", "another version", "panel.msi changed", "not a whole"])
def test_a_file_that_differs_needs_force(tmp_path, change):
    antenna = shutil.copy(next((ROOT / "configs" / "town").glob("*.msi")), tmp_path / "panel.msi")
    options = [*POWERS, "--set", "sector.antenna=panel.msi"]
    sweep(tmp_path, *options)
    last = tmp_path / "out" / "sector.power_dbm=43.h5"
    if change == "another config":
        options += ["--set", "seed=2"]
    elif change == "another version":
        with h5py.File(last, "r+") as file:
            file.attrs.modify("sectorsim_version", "0")
    elif change == "panel.msi changed":
        antenna.write_text(antenna.read_text().replace("GAIN ", "GAIN -"))
    else:
        last.write_bytes(b"text")
    before = stamps(tmp_path)
    message = sweep(tmp_path, *options, status=2).stderr
    assert change in message
    assert "--force" in message
    assert stamps(tmp_path) == before
    sweep(tmp_path, *options, "--force")
    assert not before.items() & stamps(tmp_path).items()


def test_an_interrupt_keeps_what_is_finished(tmp_path):
    config = write_config(tmp_path, SMALL)
    command = [BINARY, "sweep", config, "--vary", "seed=1:500:1", "--threads", "1", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        next(line for line in process.stderr if "3 of 500" in line)
        process.send_signal(signal.SIGINT)
        assert "stopped" in process.stderr.read()
    assert process.returncode == 3
    files = {row["file"] for row in rows(tmp_path)}
    assert 2 <= len(files) < 500
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*files, "summary.csv"}
    assert json.loads(sweep(tmp_path, "--vary", "seed=1,2", "--json").stdout)["skipped"] == 2


def test_an_input_counts_as_changed_by_its_text_or_without_a_copy_by_its_date(tmp_path):
    antenna = shutil.copy(next((ROOT / "configs" / "town").glob("*.msi")), tmp_path / "panel.msi")
    interferers = [{"x_m": 200, "y_m": 0, "height_m": 10, "power_dbm": 30, "antenna": "panel.msi"}]
    sweep(tmp_path, *POWERS, interferers=interferers)
    os.utime(antenna)
    assert "skipped 2" in sweep(tmp_path, *POWERS, interferers=interferers).stdout
    with h5py.File(tmp_path / "out" / "sector.power_dbm=43.h5", "r+") as file:
        del file["inputs"], file["run/fingerprint"]
        file.attrs.modify("sectorsim_version", "0.1.0")
    os.utime(antenna, (0, 0))
    assert "skipped 2" in sweep(tmp_path, *POWERS, interferers=interferers).stdout
    os.utime(antenna)
    assert "older than its input" in sweep(tmp_path, *POWERS, status=2, interferers=interferers).stderr
