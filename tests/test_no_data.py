"""A figure without data is NaN, null or "no data", and never a number; FTP counts weak UEs as in outage."""

import csv
import json
import re

import numpy as np
import pytest
from harness import read_datasets, run, simulate, write_config
from loop_scenes import cell
from numpy.testing import assert_array_equal

FTP = {"traffic.model": "ftp", "traffic.file_size_bytes": 100, "traffic.files_per_s": 1000, "drops": 2}
OUT_OF_REACH = cell([-40, -45]) | {"drops": 2}
JAMMER = {"interferers": [{"x_m": 10, "y_m": 10}]}
CASES = {
    "total outage": (
        OUT_OF_REACH | {"link.model": "mcs"},
        "bler fairness",
        "ue/bler ue/mean_mcs sector/bler",
    ),
    "no files": (
        cell([10]) | FTP | {"traffic.files_per_s": 0.001},
        "file_delay_ms perceived_throughput_mbps dropped_share outage fairness",
        "ue/file_delay_ms ue/perceived_throughput_mbps ue/outage ue/effective_sinr_db sector/fairness "
        "summary/perceived_throughput_mbps_percentiles summary/effective_sinr_db_mean",
    ),
    "no baseline": (OUT_OF_REACH | JAMMER, "mean_throughput_loss_percent edge_throughput_loss_percent", ""),
}


@pytest.mark.parametrize("case", CASES)
def test_an_undefined_figure_is_no_number(tmp_path, case):
    config, figures, datasets = CASES[case]
    command = ["run", write_config(tmp_path, config), "-o", tmp_path / "out.h5", "--resume"]
    printed, summary = run(*command).stdout, json.loads(run(*command, "--json").stdout)
    data = read_datasets(tmp_path / "out.h5")
    for name in figures.split():
        assert np.isnan([data[f"summary/{name}"], data[f"summary/{name}_ci95"]]).all(), name
        assert summary[name] is None or summary[name]["mean"] is None
    for name in datasets.split():
        assert np.isnan(data[name]).all(), name
    assert len(re.findall(r"^  .* no data$", printed.partition("Network")[2], re.M)) >= len(figures.split())
    assert "nan" not in printed.partition("Wrote")[0]


def test_a_sweep_shows_no_loss_where_the_baseline_is_zero(tmp_path):
    config = write_config(tmp_path, cell([20, 20, -40, -40]) | JAMMER | {"drops": 2, "slots": 4})
    command = ["sweep", config, "--vary", "seed=1,2", "-o", tmp_path / "out"]
    assert run(*command).stdout.count("no data") == 2
    rows = list(csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines()))
    assert [row["edge_throughput_loss_percent"] for row in rows] == ["", ""]
    assert all(float(row["mean_throughput_loss_percent"]) > 0 for row in rows)
    assert json.loads(run(*command, "--json").stdout)["rows"][0]["edge_throughput_loss_percent"] is None


@pytest.mark.parametrize("scheduler", ["round_robin", "proportional_fair", "max_rate"])
@pytest.mark.parametrize("link", ["shannon", "mcs"])
def test_a_ue_too_weak_for_ftp_is_in_outage(scheduler, link):
    result = simulate(cell([20, 15, 10, -30]) | FTP | {"scheduler.type": scheduler, "link.model": link})
    assert_array_equal(result["ue/outage"], [[0, 0, 0, 1]] * 2)
    assert result["summary/outage"] == 0.25


def test_a_ue_that_waits_behind_a_better_one_is_not_in_outage():
    result = simulate(cell([20, 10]) | FTP | {"traffic.file_size_bytes": 10**6, "scheduler.type": "max_rate"})
    assert_array_equal(result["ue/rb_share"][:, 1], 0)
    assert result["summary/outage"] == 0


def test_ftp_outage_is_the_share_of_the_time_below_the_threshold():
    """Under Rayleigh fading, a mean SNR at the threshold is below it for 1 - 1/e of the time."""
    config = cell([-10], rbs=1) | FTP | {"traffic.file_size_bytes": 10**6, "drops": 40, "slots": 200}
    config |= {"fading.profile": "flat", "ue.speed_kmh": 120, "scheduler.feedback_delay_slots": 0}
    result = simulate(config | {"scheduler.feedback_period_slots": 1})
    assert result["summary/outage"] == pytest.approx(1 - np.exp(-1), abs=0.03)
