"""TR 36.942's minimum coupling loss and stepped uplink leakage, by hand and against its NumPy snapshots."""

import subprocess
import sys

import numpy as np
import pytest
from free_space import CELL, DROPPED_CELL, RB_HZ, SECTOR, UE, db, linear, loss_db
from harness import BINARY, ROOT, run, simulate, write_config
from scenes import ues_at

SHIFT_M, SECOND_UE = [-320, 10], (-20, 10, 1.5)
SECOND = {"layout": "shifted", "shift_m": SHIFT_M, "acir_db": 20, "leakage": "stepped"}
UPLINK = DROPPED_CELL | {
    "direction": "uplink",
    "uplink": {"alpha": 1, "p0_dbm": -100},
    "output.samples": True,
}


def test_the_minimum_coupling_loss_counts_after_the_antenna_gain():
    north_m = np.array([5, 40, 100, 150, 400])
    antenna = {"antenna": "tr36814", "tr36814_gain_dbi": 15, "tr36814_side_lobe_db": 0}
    config = CELL | ues_at(0, north_m) | {"sector.antenna": None, "sector": antenna}
    data = simulate(config | {"propagation.min_coupling_loss_db": 70})
    expected_db = np.maximum([loss_db(SECTOR, (0, y, 1.5)) - 15 for y in north_m], 70)
    assert (expected_db == 70).sum() == 3
    np.testing.assert_allclose(data["ue/coupling_loss_db"][0], expected_db, atol=0.01)
    snr_db = 46 - expected_db + 174 - db(20 * RB_HZ) - 9
    np.testing.assert_allclose(data["ue/effective_sinr_db"][0], snr_db, atol=0.01)


def test_the_minimum_coupling_loss_holds_for_every_link_with_its_shadowing():
    config = {"drops": 1, "slots": 0, "layout.rings": 1, "output.links": True}
    free = simulate(config)["link/coupling_loss_db"]
    floored = simulate(config | {"propagation.min_coupling_loss_db": 120})["link/coupling_loss_db"]
    assert 0.02 < (free < 120).mean() < 0.9
    np.testing.assert_allclose(floored, np.maximum(free, 120), atol=1e-4)


def test_the_minimum_coupling_loss_holds_for_an_aggressors_ue():
    second = SECOND | {"ues_per_sector": 1, "leakage": None}
    data = simulate(UPLINK | {"second_network": second, "propagation.min_coupling_loss_db": 85})
    assert loss_db(SECOND_UE, SECTOR) < 85 < loss_db(UE, SECTOR)
    expected_db = -100 + loss_db(UE, SECTOR) - 85 - 20 + 174 - db(180e3) - 5
    assert data["sector/inr_db"].item() == pytest.approx(expected_db, abs=0.01)


@pytest.mark.parametrize(("ues", "far_db"), [(1, 13), (2, 13), (3, 13), (3, 6), (4, 20)])
def test_stepped_leakage_by_hand(ues, far_db):
    """The second network's UEs stand together, and each has one block. Only the lowest is near enough."""
    width = 12 // ues
    second = SECOND | {"ues_per_sector": ues, "far_leakage_db": far_db}
    blocks = {"carrier.resource_blocks": 12, "scheduler.rbs_per_group": width}
    data = simulate(UPLINK | blocks | {"second_network": second})
    near = np.arange(12) >= 12 - width
    leaked = linear(loss_db(UE, SECTOR) - loss_db(SECOND_UE, SECTOR) - 20) * (
        near + (ues - near) * linear(-far_db)
    )
    noise = linear(-174 + db(180e3) + 5 + 100)  # both over the signal
    for sinr in data["samples/sinr"][0, :, 0]:
        np.testing.assert_allclose(db(sinr), -db(leaked + noise), atol=0.01)
    assert data["sector/inr_db"].item() == pytest.approx(db(leaked.mean() / noise), abs=0.01)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (CELL | {"propagation.min_coupling_loss_db": -1}, "min_coupling_loss_db"),
        (UPLINK | {"second_network": SECOND | {"leakage": "sloped"}}, "stepped"),
        (UPLINK | {"second_network": SECOND | {"far_leakage_db": -3}}, "far_leakage_db"),
    ],
)
def test_bad_input(config, words, tmp_path):
    assert words in run("check", write_config(tmp_path, config), status=2).stderr


@pytest.mark.parametrize(
    ("config", "key"),
    [
        (DROPPED_CELL | {"second_network": SECOND}, "leakage"),
        (UPLINK | {"second_network": SECOND | {"leakage": None, "far_leakage_db": 10}}, "far_leakage_db"),
    ],
)
def test_a_key_without_effect_is_named(config, key, tmp_path):
    assert f"second_network.{key}" in run("check", write_config(tmp_path, config), status=None).stderr


@pytest.mark.exhaustive
@pytest.mark.slow
def test_the_acir_for_five_percent_is_that_of_the_numpy_model():
    command = [sys.executable, ROOT / "validate/tr36942.py", "--binary", BINARY, "--case", "downlink"]
    done = subprocess.run(
        [*command, "--snapshots=300", "--drops=60"], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout.count(" ok\n")) == (0, 2), done.stdout + done.stderr
