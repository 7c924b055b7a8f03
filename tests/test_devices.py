"""Several devices in one process. A CPU backend takes the path of GPUs, with a thread for each."""

import errno
import json
import random
import signal
from pathlib import Path

import pytest
import sectorsim
from harness import run, write_config
from long_jobs import (
    EAGER,
    JOBS,
    OPEN_LOOP,
    assert_same,
    checkpoint_stamp,
    count_calls,
    ended,
    faulty,
    kill_after,
    names,
    run_with,
    started,
    task_count,
    wait_until,
)
from mimo_scenes import LONG_JOB

pytestmark = pytest.mark.usefixtures("in_empty_folder")
HERE = Path()
TWO = ("--device", "0,0")


def shared_run(config, *options):
    """The report of a run into out.h5, which must give the result of one device."""
    report = json.loads(run("run", config, "-o", "out.h5", "--json", *options).stdout)
    run("run", config, "-o", "plain.h5", "--force", "--backend", "cpu", "--threads", 1)
    assert_same("plain.h5", "out.h5")
    return report


@pytest.mark.parametrize("job", [*JOBS, "clusters"])
def test_every_device_works_and_the_result_is_that_of_one(job):
    settings = JOBS.get(job, LONG_JOB)
    options = ("--device", "0, 0,0", "--backend", "cpu", "--threads", 4, "--checkpoint-seconds", 0)
    devices = shared_run(write_config(HERE, settings), *options)["ranks"]
    assert [int(device["device"].split()[1]) for device in devices] == [2, 1, 1]  # threads
    assert min(device["drops"] for device in devices) > 0
    assert sum(device["drops"] for device in devices) == task_count(settings)
    assert names() == ["out.h5", "plain.h5", "scenario.cfg"]


@pytest.mark.parametrize(("before", "after"), [(TWO, ()), ((), TWO)])
def test_the_devices_may_change_on_resuming(before, after):
    config = write_config(HERE, OPEN_LOOP | {"drops": 16})
    kill_after(2, config, "out.h5", *before)
    assert 0 < shared_run(config, *EAGER, *after, "--resume")["resumed_share"] < 1


def test_a_signal_stops_all_devices_and_saves():
    config = write_config(HERE, OPEN_LOOP | {"drops": 10_000, "slots": 50})
    with started("run", config, "-o", "out.h5", *EAGER, *TWO) as process:
        wait_until(checkpoint_stamp, process)
        process.send_signal(signal.SIGTERM)
        done = ended(process)
    assert done.returncode == 3
    assert "error: stopped at" in done.stderr
    assert "is saved" in done.stderr


def test_a_failure_in_mid_run_is_told_once_and_spoils_nothing():
    config = write_config(HERE, OPEN_LOOP | {"drops": 16})
    command = ("run", config, "-o", "out.h5", *EAGER, *TWO)
    calls = count_calls(*command)
    Path("out.h5").unlink()
    done = run_with(faulty(at=calls // 2, errno=errno.ENOSPC), *command)
    assert done.returncode == 3
    (line,) = done.stderr.splitlines()
    assert "No space left" in line
    shared_run(config, *EAGER, *TWO, "--resume")


@pytest.mark.parametrize("devices", ["0,999", "999,0"])
def test_a_device_that_cannot_start_ends_the_job_and_costs_no_checkpoint(devices):
    endless = write_config(HERE, OPEN_LOOP | {"slots": 10**9}, "endless.cfg")
    assert "device 999: " in run("run", endless, "--device", devices, status=3).stderr
    assert names() == ["endless.cfg"]
    assert "--device 999" in run("check", endless, "--device", devices, status=3).stderr
    config = write_config(HERE, OPEN_LOOP)
    kill_after(2, config)
    run("run", config, "-o", "out.h5", "--force", "--device", devices, status=3)
    assert shared_run(config, *EAGER, "--resume")["resumed_share"] > 0


def test_a_sweep_shares_each_combination():
    command = ("sweep", write_config(HERE, OPEN_LOOP), "--vary", "drops=1,5", "--backend", "cpu")
    run(*command, "-o", "one")
    assert run(*command, "-o", "two", *TWO).stderr.count("uses 1 of the 2 devices") == 1
    assert Path("one/summary.csv").read_text() == Path("two/summary.csv").read_text()
    assert_same("one/drops=5.h5", "two/drops=5.h5")


def test_the_memory_limit_is_for_each_device():
    command = ("check", "--backend", "cpu", "--memory-limit", "512K", "--json")
    one, two = run(*command, "--threads", 1), run(*command, "--threads", 2, *TWO)
    assert 2**18 < json.loads(two.stdout)["working_bytes"] == json.loads(one.stdout)["working_bytes"] <= 2**19


def test_work_for_one_device_says_so():
    config = write_config(HERE, OPEN_LOOP | {"map.width_pixels": 4})
    assert "a map is not shared" in run("map", config, "--backend", "cpu", *TWO).stderr
    for command in ("bench", config), ("backends",):
        assert "uses one device" in run(*command, "--device", "all", status=2).stderr


@pytest.mark.slow  # as are the others that load the library: a sanitized one needs a sanitized Python
def test_stepping_takes_one_device():
    with pytest.raises(sectorsim.InputError, match="uses one device"):
        sectorsim.Simulation(OPEN_LOOP, device=[0, 0])


@pytest.mark.slow
def test_the_optimiser_finds_the_same_plan(caplog):
    settings = {
        "drops": 2,
        "slots": 1,
        "layout.rings": 0,
        "optimise.drops": 2,
    }
    settings |= {
        "optimise.sweeps": 2,
        "optimise.check_drops": 2,
        "map.width_pixels": 4,
        "map.height_pixels": 4,
    }
    with caplog.at_level("INFO", "sectorsim"):
        one, two = (sectorsim.optimise(settings, backend="cpu", device=device) for device in (0, [0, 0]))
    assert caplog.text.count("the first device") == 1
    assert one.config == two.config
    assert one.gains.equals(two.gains)


@pytest.mark.slow
@pytest.mark.parametrize(("device", "threads"), [([0, 0], 1), (range(2), 1), ("0,0", 1), ("ALL", 2)])
def test_python_takes_a_list(device, threads):
    result = sectorsim.run(OPEN_LOOP, device=device, backend="cpu", threads=2)
    assert result["run"].attrs["device"].startswith(f"CPU, {threads} thread")


@pytest.mark.slow
def test_a_list_is_read_whole_or_refused():
    chance = random.Random(19)
    good, bad = ["0", "7", " 12 ", "1023"], ["", " ", "-1", "1024", "1.5", "0 1", "0;1", "0-3", "all", "x"]
    for _ in range(20):
        items = chance.choices(good, k=chance.randint(2, 6))
        assert sectorsim.check(OPEN_LOOP, device=",".join(items), backend="cpu")["backend"] == "cpu"
    for item in bad:
        items = chance.choices(good, k=2)
        items.insert(chance.randint(0, 2), item)
        with pytest.raises(sectorsim.InputError, match="such as 0,1, or all"):
            sectorsim.check(OPEN_LOOP, device=",".join(items), backend="cpu")
    sectorsim.check(OPEN_LOOP, device=[0] * 64, backend="cpu")
    with pytest.raises(sectorsim.InputError, match="up to 64"):
        sectorsim.check(OPEN_LOOP, device=[0] * 65, backend="cpu")
