"""The calibration and vector checks pass on what is right, and fail on what is wrong."""

import subprocess
import sys

import pytest
from harness import BINARY, ROOT

# One row for each file, worked out by hand: the header, the inputs, the right value and a wrong one.
VECTORS = {
    "pathloss_ns3.csv": (
        "scenario,los,fc_ghz,d2d_m,h_bs_m,h_ut_m,tolerance_db,pathloss_db",
        "UMi,1,10,100,10,10,0.05",
        94.4,
        94.5,
    ),
    "los_probability_ns3.csv": ("scenario,d2d_out_m,h_ut_m,p_los", "RMa,1010,1.5", 0.367879, 0.368),
    "array_gain_ns3.csv": (
        "rows,cols,dv,bearing_deg,mech_downtilt_deg,azimuth_deg,zenith_deg,gain_dbi",
        "4,2,0.5,40,20,40,110",
        17.031,
        17.05,
    ),
    "element_pattern_sharc.csv": (
        "gmax_dbi,phi_3db,theta_3db,a_max,sla_v,phi_deg,theta_deg,gain_dbi",
        "6,90,40,25,20,45,110",
        0,
        0.02,
    ),
}


def validate(script, *args):
    command = [sys.executable, ROOT / "validate" / script, "--binary", BINARY, *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def missed(done):
    return [line for line in done.stdout.splitlines() if "MISS" in line]


def write_vectors(directory, wrong=None):
    for name, (header, inputs, right_value, wrong_value) in VECTORS.items():
        value = wrong_value if name == wrong else right_value
        (directory / name).write_text(f"# a comment\n{header}\n{inputs},{value}\n")


@pytest.mark.slow
def test_calibration_passes():
    done = validate("calibrate.py")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("  ok\n") == 12


@pytest.mark.parametrize(
    ("setting", "metrics"),
    [
        ("sector.feeder_loss_db=2", {"coupling_loss_db"}),
        ("sector.power_dbm=-20", {"geometry_db"}),
        ("sector.front_to_back_db=20", {"geometry_db", "sir_db"}),
    ],
)
def test_calibration_fails_on_a_wrong_network(setting, metrics):
    done = validate("calibrate.py", "--scenario", "indoor_6ghz", "--set", "drops=60", "--set", setting)
    assert done.returncode == 1, done.stderr
    assert {line.split()[1] for line in missed(done)} == metrics


def test_calibration_fails_when_the_program_does():
    done = validate("calibrate.py", "--set", "drops=0")
    assert done.returncode == 2
    assert "drops" in done.stderr


def test_right_vectors_pass(tmp_path):
    write_vectors(tmp_path)
    done = validate("vectors.py", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", VECTORS)
def test_a_wrong_vector_fails(name, tmp_path):
    write_vectors(tmp_path, wrong=name)
    done = validate("vectors.py", tmp_path)
    assert done.returncode == 1, done.stderr
    (line,) = missed(done)
    assert name in line


def test_missing_or_empty_vectors_fail(tmp_path):
    assert validate("vectors.py", tmp_path).returncode == 2
    write_vectors(tmp_path)
    (tmp_path / "array_gain_ns3.csv").write_text(VECTORS["array_gain_ns3.csv"][0] + "\n")
    done = validate("vectors.py", tmp_path)
    assert done.returncode == 2
    assert "no rows" in done.stderr


@pytest.mark.slow
def test_the_cluster_calibration_passes_and_can_fail():
    """`make calibrate` runs all the cases."""
    done = validate(
        "calibrate_clusters.py", "--case", "umi_6ghz_config1", "--case", "mmtc_500m", "--set", "drops=6"
    )
    assert done.returncode == 0, done.stdout
    assert [line.split()[1] for line in done.stdout.splitlines() if "explained:" in line] == ["zsa_deg"]
    wrong = validate(
        "calibrate_clusters.py",
        "--case",
        "mmtc_500m",
        "--set",
        "drops=1",
        "--set",
        "sector.electrical_tilt_deg=0",
    )
    assert wrong.returncode == 1
    assert any("geometry_db" in line for line in missed(wrong))


@pytest.mark.slow
def test_the_throughput_comparison_can_fail():
    brief = ["drops=1", "slots=2", "warmup_slots=0", "ue.per_sector=1"]
    done = validate(
        "throughput.py", "--scenario", "indoor", *(word for setting in brief for word in ("--set", setting))
    )
    assert done.returncode == 1, done.stderr
    assert len(missed(done)) == 1
