"""--resume finds damaged values in the partial file, and its result is still that of one plain run."""

import json
import os
import re
import shutil
from pathlib import Path

import h5py
import pytest
from harness import run, sample_and_whole, write_config
from long_jobs import EAGER, JOBS, OPEN_LOOP, assert_same, kill_after, task_count

pytestmark = pytest.mark.usefixtures("in_empty_folder")
PAGE = 4096
NAMED = {"layout.overrides": [{"index": 0, "name": "North"}]}


def killed(job, pieces):
    """Returns the config, and the warnings of its plain run."""
    config = write_config(Path(), job)
    warnings = re.findall("warning.*", run("run", config, "-o", "plain.h5").stderr)
    kill_after(pieces, config)
    return config, warnings


def overwrite(offset, content):
    with open("out.h5.partial", "r+b") as file:
        file.seek(offset)
        file.write(content)


def flip_a_bit(dataset, drop):
    with h5py.File("plain.h5") as file:
        row_bytes = file[dataset].nbytes // len(file[dataset])
        offset = file[dataset].id.get_offset() + (drop + 1) * row_bytes - 1
    overwrite(offset, bytes([Path("out.h5.partial").read_bytes()[offset] ^ 1]))


@pytest.mark.parametrize(
    ("job", "pieces", "dataset", "drop"),
    [
        ("open loop", 4, "samples/sinr", 0),
        ("open loop", 4, "link/los", 3),
        ("large scale", 4, "ue/coupling_loss_db", 3),
        ("closed loop", 4, "sector/mcs_histogram", 1),
        ("aggressors", 11, "ue/throughput_mbps", 7),
        ("aggressors", 11, "ue/baseline_throughput_mbps", 1),
        ("tdd", 4, "uplink/ue/throughput_mbps", 2),
        ("snapshots", 4, "receiver/inr_db", 1),
    ],
)
def test_one_wrong_bit_costs_one_drop(job, pieces, dataset, drop):
    """The sums over drops, the matrix and the count of links out of range, must not take it twice."""
    config, warnings = killed(JOBS[job], pieces)
    flip_a_bit(dataset, drop)
    done = run("run", config, "-o", "out.h5", "--resume", "--json")
    assert f"1 of its {pieces} finished drops" in done.stderr
    assert [line for line in re.findall("warning.*", done.stderr) if "damaged" not in line] == warnings
    assert json.loads(done.stdout)["ranks"][0]["drops"] == task_count(JOBS[job]) - pieces + 1
    assert_same("plain.h5", "out.h5")


@pytest.mark.parametrize("stride", sample_and_whole(3, 1))
def test_any_page_may_be_zeroed(stride):
    config, _ = killed(OPEN_LOOP | NAMED | {"slots": 0, "ue.per_sector": 40, "drops": 4}, 3)
    for ending in "partial", "checkpoint":
        shutil.copy(f"out.h5.{ending}", ending)
    size = os.path.getsize("partial")
    for offset in range(0, size, stride * PAGE):
        for ending in "partial", "checkpoint":
            shutil.copy(ending, f"out.h5.{ending}")
        overwrite(offset, bytes(min(PAGE, size - offset)))
        run("run", config, "-o", "out.h5", "--resume")
        assert_same("plain.h5", "out.h5")
        os.remove("out.h5")


def test_an_older_partial_file_costs_the_drops_that_it_lacks():
    config, _ = killed(OPEN_LOOP, 4)
    kill_after(1, config, "b.h5")
    os.rename("b.h5.partial", "out.h5.partial")
    assert "2 of its 4" in run("run", config, "-o", "out.h5", "--resume").stderr
    assert_same("plain.h5", "out.h5")


def test_a_kill_while_damage_is_mended_loses_nothing():
    config, _ = killed(OPEN_LOOP, 5)
    for drop in 0, 2, 4:
        flip_a_bit("ue/x_m", drop)
    kill_after(1, config, "out.h5", "--resume")
    assert "damaged" not in run("run", config, "-o", "out.h5", "--resume", *EAGER).stderr
    assert_same("plain.h5", "out.h5")
