"""Runs under mpirun, which `make test-mpi` builds for."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from harness import BINARY, ROOT, run, write_config
from long_jobs import (
    EAGER,
    JOBS,
    OPEN_LOOP,
    assert_same,
    checkpoint_stamp,
    ended,
    faulty,
    is_paused,
    kill_after,
    names,
    run_with,
    started,
    task_count,
    wait_until,
)
from mimo_scenes import LONG_JOB
from program import MPIRUN

pytestmark = [pytest.mark.mpi, pytest.mark.usefixtures("in_empty_folder")]
HERE = Path()


def ranks(count):
    return [*MPIRUN, "-n", count]


def mpirun(count, *args, status=0):
    done = run_with({}, *args, launcher=ranks(count))
    assert done.returncode == status, done.stderr
    return done


def rank_processes(launcher):
    """Process ids by rank."""
    found = {}
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"PPid:\t{launcher.pid}\n" in status.read_text():
                rank = re.search(rb"OMPI_COMM_WORLD_RANK=(\d+)", status.with_name("environ").read_bytes())
                found[int(rank[1])] = int(status.parent.name)
        except (FileNotFoundError, ProcessLookupError):
            continue
    return found


@contextlib.contextmanager
def paused_ranks(config):
    """Yields mpirun with three ranks, of which the first stands still after a checkpoint."""
    variables = [f"{name}={value}" for name, value in faulty(pause=1).items()]
    with started("run", config, "-o", "out.h5", *EAGER, launcher=[*ranks(3), "env", *variables]) as process:
        wait_until(lambda: checkpoint_stamp() and is_paused(rank_processes(process)[0]), process)
        yield process


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("job", JOBS)
def test_any_number_of_ranks_gives_the_plain_result(job, count):
    config = write_config(HERE, JOBS[job])
    plain = run("run", config, "-o", "plain.h5")
    done = mpirun(count, "run", config, "-o", "out.h5", "--json")
    assert_same("plain.h5", "out.h5")
    drops = [rank["drops"] for rank in json.loads(done.stdout)["ranks"]]
    assert len(drops) == count
    assert min(drops) > 0
    assert sum(drops) == task_count(JOBS[job])
    assert re.findall("warning.*", done.stderr) == re.findall("warning.*", plain.stderr)
    assert names() == ["out.h5", "plain.h5", "scenario.cfg"]
    with h5py.File("out.h5") as file:
        assert file["run"].attrs["ranks"] == count


def test_ranks_take_listed_devices_and_leave_none_idle():
    config = write_config(HERE, OPEN_LOOP)
    run("run", config, "-o", "plain.h5")
    done = mpirun(2, "run", config, "-o", "out.h5", "--device", "0,0,0", status=2)
    assert "3 devices, but this node has 2 ranks" in done.stderr
    done = mpirun(2, "run", config, "-o", "out.h5", "--device", "0,999", status=3)
    assert re.search("rank 1 on .*--device 999 cannot be used", done.stderr)
    done = mpirun(2, "run", config, "-o", "out.h5", "--device", "0,0", "--resume", "--json")
    assert len(json.loads(done.stdout)["ranks"]) == 2
    assert_same("plain.h5", "out.h5")


def test_ranks_share_a_job_with_several_antennas():
    config = write_config(HERE, LONG_JOB)
    run("run", config, "-o", "plain.h5")
    done = mpirun(2, "run", config, "-o", "out.h5", "--json")
    assert_same("plain.h5", "out.h5")
    assert min(rank["drops"] for rank in json.loads(done.stdout)["ranks"]) > 0


def test_more_ranks_than_drops_and_results_larger_than_a_letter():
    config = write_config(HERE, OPEN_LOOP | {"drops": 2, "slots": 1200, "output.samples": True})
    run("run", config, "-o", "plain.h5")
    mpirun(4, "run", config, "-o", "out.h5")
    assert_same("plain.h5", "out.h5")


def test_only_rank_0_needs_the_input_files():
    shutil.copytree(ROOT / "configs" / "town", "town")
    config = write_config(
        HERE, (ROOT / "configs" / "town.cfg").read_text().replace("slots = 100", "slots = 1")
    )
    run("run", config, "-o", "plain.h5")
    shutil.rmtree("town")
    mpirun(3, "run", "plain.h5", "-o", "out.h5")
    assert_same("plain.h5", "out.h5")


def test_a_sweep_shares_each_combination():
    command = ["sweep", write_config(HERE, OPEN_LOOP), "--vary", "sector.power_dbm=40,43,46", "-o"]
    run(*command, "plain")
    mpirun(2, *command, "out")
    assert Path("out/summary.csv").read_text() == Path("plain/summary.csv").read_text()
    assert_same("plain/sector.power_dbm=46.h5", "out/sector.power_dbm=46.h5")
    with h5py.File("out/sector.power_dbm=46.h5") as file:
        assert file["run"].attrs["ranks"] == 2


def test_a_sweep_finds_the_same_isolation_from_a_listed_network():
    config = {
        "drops": 4,
        "slots": 0,
        "layout.rings": 0,
        "second_network.file": ROOT / "validate/second_sectors.csv",
    }
    command = [
        "sweep",
        write_config(HERE, config),
        "--vary",
        "second_network.acir_db=0,99",
        "--until",
        "inr_db_mean=-6",
        "-o",
    ]
    run(*command, "plain")
    mpirun(2, *command, "out")
    assert Path("out/until.csv").read_text() == Path("plain/until.csv").read_text()


@pytest.mark.parametrize("command", ["check", "--version", "map --set map.pixel_m=200 --force -q"])
def test_other_commands_run_once(command):
    assert mpirun(2, *command.split()).stdout == run(*command.split()).stdout


def test_bad_input_is_reported_once():
    assert mpirun(3, "run", "--set", "drops=0", status=2).stderr.count("error:") == 1
    assert names() == []


def test_ranks_with_different_command_lines_are_refused():
    done = run_with({}, "run", "-o", "b.h5", launcher=[*ranks(1), BINARY, "run", "-o", "a.h5", ":", "-n", 1])
    assert (done.returncode, done.stderr.count("the same command line"), names()) == (2, 1, [])


@pytest.mark.parametrize("failing", [0, 1])
def test_a_rank_that_cannot_start_ends_the_job(failing):
    command = ["run", write_config(HERE, OPEN_LOOP | {"slots": 10**9}), "--backend", "cpu"]
    sets = ["portable", "portable"]
    sets[failing] = "none"
    first = [*ranks(1), "env", f"SECTORSIM_CPU={sets[0]}", BINARY, *command]
    done = run_with({}, *command, launcher=[*first, ":", "-n", 1, "env", f"SECTORSIM_CPU={sets[1]}"])
    assert done.returncode == 3
    (error,) = re.findall("error: .*", done.stderr)
    assert "the cpu backend cannot run here" in error
    assert error.startswith("error: rank 1 on ") == (failing == 1)
    assert names() == ["scenario.cfg"]


def test_a_failed_write_ends_the_job():
    config = write_config(HERE, OPEN_LOOP | {"drops": 100})
    with paused_ranks(config) as process:
        os.remove("out.h5.partial")
        os.kill(rank_processes(process)[0], signal.SIGCONT)
        done = ended(process)
    assert done.returncode == 3
    assert "cannot write out.h5" in done.stderr


@pytest.mark.parametrize(
    ("target", "stop"),
    [
        (0, signal.SIGKILL),
        (2, signal.SIGKILL),
        (0, signal.SIGTERM),
        (1, signal.SIGTERM),
    ],
)
def test_a_rank_that_dies_ends_the_job_and_fewer_ranks_go_on(target, stop):
    config = write_config(HERE, OPEN_LOOP | {"drops": 100})
    with paused_ranks(config) as process:
        pids = rank_processes(process)
        os.kill(pids[target], stop)
        with contextlib.suppress(ProcessLookupError):
            os.kill(pids[0], signal.SIGCONT)
        assert ended(process).returncode != 0
    assert not Path("out.h5").exists()
    assert (
        json.loads(mpirun(2, "run", config, "-o", "out.h5", "--resume", "--json").stdout)["resumed_share"] > 0
    )
    run("run", config, "-o", "plain.h5")
    assert_same("plain.h5", "out.h5")


def test_ctrl_c_on_mpirun_leaves_a_checkpoint():
    """mpirun lets its ranks run on for a second, so this job is too long to finish here."""
    command = ["run", write_config(HERE, OPEN_LOOP | {"drops": 10**4, "slots": 100}), "-o", "out.h5", *EAGER]
    with started(*command, launcher=ranks(2)) as process:
        wait_until(checkpoint_stamp, process)
        process.send_signal(signal.SIGINT)
        assert ended(process).returncode != 0
    with started(*command, "--resume") as process:
        assert "going on from" in process.stderr.readline()


def test_ranks_go_on_from_a_plain_run():
    config = write_config(HERE, JOBS["aggressors"])
    run("run", config, "-o", "plain.h5")
    kill_after(5, config)
    assert "going on" in mpirun(3, "run", config, "-o", "out.h5", "--resume").stderr
    assert_same("plain.h5", "out.h5")


def test_twenty_kills_at_random_moments_with_changing_ranks():
    kills = 20
    config = write_config(HERE, JOBS["aggressors"] | {"drops": 50 * kills})
    chance = random.Random(kills)
    for _ in range(kills):
        before = checkpoint_stamp()
        with started(
            "run", config, "-o", "out.h5", "--resume", *EAGER, launcher=ranks(chance.randint(1, 3))
        ) as process:
            wait_until(lambda: checkpoint_stamp() != before, process)  # noqa: B023
            time.sleep(chance.uniform(0, 0.05))
            for pid in rank_processes(process).values():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            assert ended(process).returncode != 0
    assert "going on" in run("run", config, "-o", "out.h5", "--resume").stderr
    run("run", config, "-o", "plain.h5")
    assert_same("plain.h5", "out.h5")


def test_the_slurm_example_runs_and_can_be_run_again():
    script = ["bash", ROOT / "configs" / "slurm_job.sh", write_config(HERE, OPEN_LOOP), "out.h5"]
    environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "SLURM_NTASKS": "2"}
    environment |= {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    environment |= {
        f"OMPI_MCA_{MPIRUN[i + 1]}": MPIRUN[i + 2] for i, word in enumerate(MPIRUN) if word == "--mca"
    }
    outputs = [
        subprocess.run(script, env=environment, capture_output=True, text=True, check=True).stdout
        for _ in range(2)
    ]
    assert "2 ranks" in outputs[0]
    assert "finished already" in outputs[1]
