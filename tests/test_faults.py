"""A full disk, an unwritable folder, too little memory and a second run: status 3, a cause, and no damage."""

import ctypes
import errno
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, run, sample_and_whole, sampled, write_config
from long_jobs import (
    EAGER,
    OPEN_LOOP,
    Outcomes,
    assert_same,
    continued,
    count_calls,
    faulty,
    names,
    paused_run,
    run_with,
)

pytestmark = pytest.mark.usefixtures("in_empty_folder")
HERE = Path()
ENDLESS = OPEN_LOOP | {"drops": 1, "slots": 10**9}
SANITIZED = b"__asan_init" in BINARY.read_bytes()


def run_after(prepare, *args):
    """`prepare` runs in the new process."""
    command = [str(word) for word in (BINARY, *args)]
    return subprocess.run(
        command, preexec_fn=prepare, capture_output=True, text=True, timeout=120, check=False
    )


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.mark.parametrize(
    ("cause", "mode"), [(errno.ENOSPC, {}), (errno.EIO, {"once": 1})], ids=["full disk", "one failed write"]
)
@pytest.mark.parametrize("stride", sample_and_whole(31, 1))
def test_a_failure_at_any_write_damages_nothing_and_can_be_resumed(stride, cause, mode):
    config = write_config(HERE, OPEN_LOOP | {"drops": 2})
    command = ["run", config, "-o", "out.h5", "--force", *EAGER]
    calls = count_calls(*command)
    os.rename("out.h5", "plain.h5")
    failures, outcomes = 0, Outcomes()
    for call in sorted({*range(1, calls, stride), *range(calls - 5, calls)}):
        Path("out.h5").write_text("old")
        done = run_with(faulty(at=call, errno=cause, **mode), *command)
        if done.returncode:  # HDF5 and fallocate have calls whose failure does no harm
            failures += 1
            assert (done.returncode, done.stdout) == (3, ""), (call, done.stderr)
            assert re.fullmatch(rf"error: cannot .*out\.h5.*: {os.strerror(cause)}.*\n", done.stderr), call
            assert Path("out.h5").read_text() == "old"
            assert (
                ("is saved" in done.stderr)
                == Path("out.h5.checkpoint").exists()
                == Path("out.h5.partial").exists()
            )
            run(*command, "--resume")
        outcomes.assert_same("plain.h5", "out.h5")
        assert names() == ["out.h5", "plain.h5", "scenario.cfg"]
    assert failures > 0.9 * calls / stride


def test_an_output_larger_than_the_disk_is_refused_before_any_work():
    config = write_config(HERE, ENDLESS | {"drops": 10000, "output.samples": True})
    assert re.search(r"needs .* and the disk has .* free", run("run", config, status=3).stderr)
    assert names() == ["scenario.cfg"]


def test_the_space_for_all_results_is_taken_before_any_work():
    with open("probe", "w") as probe:
        if ctypes.CDLL(None).fallocate(probe.fileno(), 0, ctypes.c_long(0), ctypes.c_long(4096)):
            pytest.skip("this file system cannot reserve space")
    with paused_run(write_config(HERE, OPEN_LOOP | {"drops": 100, "output.samples": True})):
        status = os.stat("out.h5.partial")
        assert status.st_blocks * 512 >= status.st_size > 100 * 4 * 84 * 51 * 4


def without_privilege():
    """Root may write anywhere, unless it gives up CAP_DAC_OVERRIDE."""
    capbset_drop, dac_override = 24, 1
    ctypes.CDLL(None).prctl(capbset_drop, dac_override, 0, 0, 0)


@pytest.mark.parametrize("command", [["run"], ["map"], ["sweep", "--vary", "seed=1,2"]], ids=lambda c: c[0])
def test_an_unwritable_folder_fails_before_any_work(command):
    config = write_config(HERE, ENDLESS)
    os.mkdir("locked", 0o555)
    done = run_after(without_privilege, *command, config, "-o", "locked/out")
    assert done.returncode == 3
    assert "locked/out: Permission denied" in done.stderr
    assert names("locked") == []


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer needs a vast address space")
class TestHostMemory:
    @pytest.mark.parametrize(
        ("keys", "part"),
        [
            ({"drops": 10**7}, "the summary of this job needs"),
            ({"ue.per_sector": 10**6, "slots": 0}, "host memory"),
            ({"ue.per_sector": 30000, "scheduler.type": "round_robin"}, "host memory"),
        ],
    )
    def test_a_job_too_large_fails_before_any_work(self, keys, part):
        Path("out.h5").write_text("old")
        config = write_config(HERE, ENDLESS | {"slots": 10**5} | keys)
        options = ["-o", "out.h5", "--force", "--backend", "cpu", "--memory-limit", "8G"]
        done = run_after(limit(resource.RLIMIT_DATA, 400 << 20), "run", config, *options)
        assert done.returncode == 3
        assert part in done.stderr
        assert Path("out.h5").read_text() == "old"
        assert names() == ["out.h5", "scenario.cfg"]

    def test_any_shortage_gives_a_message_or_the_result(self):
        config = write_config(HERE, OPEN_LOOP | {"drops": 20, "slots": 50, "output.samples": True})
        command = ["run", config, "--force", "--backend", "cpu", "--threads", 2, "-o"]
        run(*command, "plain.h5")
        statuses = set()
        for mebibytes in range(6, 70, 3):
            Path("out.h5").write_text("old")
            done = run_after(limit(resource.RLIMIT_DATA, mebibytes << 20), *command, "out.h5")
            statuses.add(done.returncode)
            if done.returncode:
                assert re.search("error: .*memory", done.stderr), (mebibytes, done.stderr)
                assert Path("out.h5").read_text() == "old"
            else:
                assert_same("plain.h5", "out.h5")
        assert statuses == {0, 3}


@pytest.mark.parametrize(
    "options", sampled([["--force"], [], ["--resume"]], lambda index, _: index == 0), ids=str
)
def test_a_second_run_is_turned_away(options):
    config = write_config(HERE, OPEN_LOOP)
    with paused_run(config) as first:
        second = run("run", config, "-o", "out.h5", "--set", "seed=2", *options, status=3)
        assert continued(first).returncode == 0
    assert "another run is writing out.h5" in second.stderr
    run("run", config, "-o", "plain.h5")
    assert_same("plain.h5", "out.h5")


@pytest.mark.parametrize("options", [["--force", "--set", "seed=2"], ["--resume"]], ids=["force", "resume"])
def test_without_locks_the_second_run_wins_and_the_first_fails(options):
    config = write_config(HERE, OPEN_LOOP)
    with paused_run(config, "--force", plain=1) as first:
        assert run_with(faulty(plain=1), "run", config, "-o", "out.h5", *options).returncode == 0
        done = continued(first)
    assert done.returncode == 3
    assert "taken over by another run" in done.stderr
    run("run", config, "-o", "plain.h5", *options)
    assert_same("plain.h5", "out.h5")


@pytest.mark.parametrize("force", [[], ["--force"]], ids=str)
def test_of_runs_that_start_together_one_result_stands_whole(force):
    config = write_config(HERE, OPEN_LOOP)
    seeds = range(4)
    processes = [
        subprocess.Popen([BINARY, "run", config, "-q", "-o", "out.h5", "--set", f"seed={seed}", *force])
        for seed in seeds
    ]
    winners = [seed for seed, process in zip(seeds, processes, strict=True) if process.wait(120) == 0]
    assert winners if force else len(winners) == 1
    assert names() == ["out.h5", "scenario.cfg"]
    run("run", "out.h5", "-o", "again.h5")
    assert_same("again.h5", "out.h5")


def test_a_file_that_appears_meanwhile_is_not_replaced():
    config = write_config(HERE, OPEN_LOOP)
    with paused_run(config) as process:
        Path("out.h5").write_text("other")
        assert continued(process).returncode == 3
    assert Path("out.h5").read_text() == "other"
    assert "from 100.0%" in run("run", config, "-o", "out.h5", "--resume", "--force").stderr
