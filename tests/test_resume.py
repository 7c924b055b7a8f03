"""Checkpoints and --resume: however a job is cut, its result is that of one plain run."""

import json
import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

import h5py
import pytest
from harness import ROOT, run, sample_and_whole, write_config
from long_jobs import (
    EAGER,
    JOBS,
    OPEN_LOOP,
    Outcomes,
    assert_same,
    checkpoint_stamp,
    count_calls,
    ended,
    faulty,
    kill_after,
    names,
    run_with,
    started,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("in_empty_folder")
HERE = Path()
LEFT_BEHIND = ["out.h5.checkpoint", "out.h5.partial"]


def resume(config, *options):
    return json.loads(run("run", config, "-o", "out.h5", "--resume", "--json", *options).stdout)


def contents(paths):
    return [Path(path).read_bytes() for path in paths]


@pytest.fixture
def config():
    """Of a run that was killed halfway."""
    path = write_config(HERE, OPEN_LOOP)
    kill_after(4, path)
    return path


@pytest.mark.parametrize(
    ("job", "pieces"), [*((job, 2) for job in JOBS), ("aggressors", 8), ("aggressors", 11), ("tdd", 11)]
)
def test_a_killed_job_goes_on_with_another_backend(job, pieces):
    config = write_config(HERE, JOBS[job])
    plain = run("run", config, "-o", "plain.h5")
    kill_after(pieces, config)
    assert "not a" in run("compare", "plain.h5", "out.h5.partial", status=2).stderr
    done = run("run", config, "-o", "out.h5", "--resume", "--backend", "reference", "--threads", 2)
    assert 0 < float(re.search(r"going on from ([\d.]+)%", done.stderr)[1]) < 100
    assert_same("plain.h5", "out.h5")
    assert re.findall("warning.*", done.stderr) == re.findall("warning.*", plain.stderr)
    assert names() == ["out.h5", "plain.h5", "scenario.cfg"]


def test_finished_drops_are_not_simulated_again(config):
    result = resume(config)
    assert 0 < result["resumed_share"] < 1
    assert result["ranks"][0]["drops"] == OPEN_LOOP["drops"] * (1 - result["resumed_share"])


@pytest.mark.slow
def test_twenty_kills_at_random_moments(record_property):
    """Each run has got past its start, so the kills fall among drops and checkpoints."""
    config = write_config(HERE, JOBS["aggressors"] | {"drops": 200})
    moments, shares = random.Random(7), []
    for _ in range(20):
        before = checkpoint_stamp()
        with started("run", config, "-o", "out.h5", "--resume", *EAGER) as process:
            wait_until(lambda: checkpoint_stamp() != before, process)  # noqa: B023
            time.sleep(moments.uniform(0, 0.02))
            process.kill()
            done = ended(process)
        assert done.returncode == -signal.SIGKILL
        shares.append(float(found[1]) if (found := re.search(r"from ([\d.]+)%", done.stderr)) else 0)
    assert shares == sorted(set(shares))
    record_property("percent_done_at_last_kill", shares[-1])
    resume(config)
    run("run", config, "-o", "plain.h5")
    assert_same("plain.h5", "out.h5")


@pytest.mark.slow
@pytest.mark.parametrize(
    "force", [pytest.param((), marks=pytest.mark.exhaustive), ("--force",)], ids=["new", "replacing"]
)
@pytest.mark.parametrize("stride", sample_and_whole(17, 1))
def test_a_kill_at_any_write_loses_nothing(stride, force):
    """The last calls, which give the file its name, are all tried."""
    config = write_config(HERE, OPEN_LOOP | {"drops": 2})
    command = ["run", config, "-o", "out.h5", *EAGER, *force]
    calls = count_calls(*command)
    os.rename("out.h5", "plain.h5")
    shares, outcomes = [], Outcomes()
    for call in sorted({*range(1, calls, stride), *range(calls - 5, calls + 1)}):
        if force:
            Path("out.h5").write_text("old")
        assert run_with(faulty(at=call), *command).returncode == -signal.SIGKILL
        named = Path("out.h5").exists() and Path("out.h5").read_bytes() != b"old"
        if named:
            assert_same("plain.h5", "out.h5")
        shares.append(max(resume(config, *force)["resumed_share"], named))
        outcomes.assert_same("plain.h5", "out.h5")
        assert names() == ["out.h5", "plain.h5", "scenario.cfg"], call
        os.remove("out.h5")
    assert shares == sorted(shares)
    assert set(shares) == {0, 0.5, 1}


def test_a_kill_while_resuming_loses_nothing(config):
    run("run", config, "-o", "plain.h5")
    for call in range(1, 200, 9):
        run_with(faulty(at=call), "run", config, "-o", "out.h5", "--resume", *EAGER)
    assert resume(config)["resumed_share"] > 0
    assert_same("plain.h5", "out.h5")


@pytest.mark.parametrize(
    "stop",
    [
        signal.SIGINT,
        *(pytest.param(stop, marks=pytest.mark.slow) for stop in (signal.SIGTERM, signal.SIGHUP)),
    ],
)
def test_a_signal_saves_what_is_finished_without_waiting_for_the_interval(stop):
    config = write_config(HERE, OPEN_LOOP | {"drops": 50000, "slots": 40, "layout.rings": 0})
    command = [
        "run",
        config,
        "-o",
        "out.h5",
        "--checkpoint-seconds",
        "inf",
        "--backend",
        "cpu",
        "--threads",
        1,
    ]
    with started(*command, "--resume") as process:
        # The first piece is planned for a quarter of a second, which is far fewer drops than this.
        wait_until(lambda: has_drop("out.h5.partial", 1500), process)
        assert not Path("out.h5.checkpoint").exists()
        process.send_signal(stop)
        done = ended(process)
    assert done.returncode == 3
    saved = re.search(r"([\d.]+)% is saved, and the same command with --resume", done.stderr)[1]
    with started(*command, "--resume") as process:
        assert f"going on from {saved}%" in process.stderr.readline()


def has_drop(partial, drop):
    try:
        with h5py.File(partial, locking=False) as file:
            return file["ue/coupling_loss_db"][drop, 0] > 0
    except (OSError, KeyError):
        return False


def test_a_checkpoint_is_not_overwritten_by_accident(config):
    before = contents(LEFT_BEHIND)
    message = run("run", config, "-o", "out.h5", status=2).stderr
    assert "--resume" in message
    assert "--force" in message
    assert contents(LEFT_BEHIND) == before
    run("run", config, "-o", "out.h5", "--force", "--set", "seed=2")
    run("run", config, "-o", "plain.h5", "--set", "seed=2")
    assert_same("plain.h5", "out.h5")
    assert names() == ["out.h5", "plain.h5", "scenario.cfg"]


@pytest.mark.parametrize("change", ["seed=2", "drops=9", "sector.power_dbm=46.001", "output.links=true"])
@pytest.mark.parametrize("force", [(), ("--force",)])
def test_another_config_is_refused(config, change, force):
    before = contents(LEFT_BEHIND)
    message = run("run", config, "-o", "out.h5", "--resume", "--set", change, *force, status=2).stderr
    assert change.rpartition("=")[0].rpartition(".")[2] + " = " + change.rpartition("=")[2] in message
    assert contents(LEFT_BEHIND) == before


@pytest.fixture
def town():
    """A folder with a killed run of the town, and its input files."""
    shutil.copytree(ROOT / "configs" / "town", "job/town")
    text = (ROOT / "configs" / "town.cfg").read_text()
    config = write_config(HERE / "job", text.replace("slots = 100", "slots = 1"))
    run("run", config, "-o", "plain.h5")
    kill_after(4, config, "job/out.h5")
    return config


@pytest.mark.parametrize(
    ("name", "old", "new"), [("sectors.csv", ",43,", ",44,"), ("panel_90deg_t3.msi", "GAIN 1", "GAIN 2")]
)
def test_a_changed_input_file_is_refused_whatever_its_date(town, name, old, new):
    path = Path("job/town") / name
    text, stamp = path.read_text(), path.stat()
    path.write_text(text.replace(old, new, 1))
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert name in run("run", town, "-o", "job/out.h5", "--resume", status=2).stderr
    path.write_text(text)
    run("run", town, "-o", "job/out.h5", "--resume")


def test_a_job_may_move_to_another_folder(town):
    shutil.copytree("job", "moved")
    shutil.rmtree("job")
    assert "going on" in run("run", town.name, "-o", "out.h5", "--resume", cwd=Path("moved")).stderr
    run("compare", "plain.h5", "moved/out.h5")


@pytest.mark.parametrize("damage", ["empty", "text", "cut", "flipped"])
def test_a_damaged_checkpoint_is_refused(config, damage):
    path = Path("out.h5.checkpoint")
    whole = path.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    path.write_bytes({"empty": b"", "text": b"no\n" * 99, "cut": whole[:middle], "flipped": flipped}[damage])
    assert "damaged" in run("run", config, "-o", "out.h5", "--resume", status=2).stderr
    assert set(LEFT_BEHIND) < set(names())


@pytest.mark.parametrize("damage", ["missing", "cut short", "another job's"])
def test_the_wrong_partial_file_is_refused(config, damage):
    if damage == "missing":
        os.remove("out.h5.partial")
    elif damage == "cut short":
        os.truncate("out.h5.partial", os.path.getsize("out.h5.partial") - 1)
    else:
        kill_after(4, config, "b.h5", "--set", "sector.power_dbm=10")
        os.rename("b.h5.partial", "out.h5.partial")
    assert damage in run("run", config, "-o", "out.h5", "--resume", status=2).stderr
    assert not Path("out.h5").exists()


def test_resume_starts_a_new_job_and_accepts_a_finished_one():
    config = write_config(HERE, OPEN_LOOP)
    first = resume(config)
    before = contents(["out.h5"])
    again = resume(config)
    assert (first["resumed_share"], again["resumed_share"], again["ranks"]) == (0, 1, [])
    assert again == first | {"resumed_share": 1, "ranks": []}
    assert (
        "another config" in run("run", config, "-o", "out.h5", "--resume", "--set", "seed=2", status=2).stderr
    )
    assert contents(["out.h5"]) == before


def test_a_sweep_goes_on_within_a_combination():
    config = write_config(HERE, OPEN_LOOP)
    command = ["sweep", config, "--vary", "seed=1,2", *EAGER, "-o"]
    run(*command, "plain")
    assert run_with(faulty(rename=12), *command, "out").returncode == -signal.SIGKILL
    assert "seed=2.h5: going on" in run(*command, "out").stderr
    assert_same("plain/seed=2.h5", "out/seed=2.h5")
    assert names("out") == names("plain")
    assert contents(["out/summary.csv"]) == contents(["plain/summary.csv"])


@pytest.mark.parametrize("value", ["-1", "soon", "nan", "1m"])
def test_a_bad_interval_is_refused(value):
    assert "number of seconds" in run("run", f"--checkpoint-seconds={value}", status=2).stderr


def test_the_order_of_a_configs_keys_does_not_matter():
    panels = sorted((ROOT / "configs" / "town").glob("*.msi"))
    Path("ues.csv").write_text("x_m,y_m\n" + "".join(f"{7 * ue},{50 + ue}\n" for ue in range(90)))
    keys = {
        "sector.antenna": panels[0],
        "ue.file": "ues.csv",
        "interferers": [{"x_m": 0, "y_m": 9, "antenna": panels[1]}],
    }
    base = {key: value for key, value in OPEN_LOOP.items() if not key.startswith("ue.")}
    kill_after(2, write_config(HERE, base | keys))
    assert resume(write_config(HERE, dict(reversed(keys.items())) | base))["resumed_share"] > 0


@pytest.mark.slow
def test_a_long_run_is_saved_before_its_summary():
    """The run is held up in its first piece, so its work has taken long enough to be worth a checkpoint."""
    config = write_config(HERE, OPEN_LOOP | {"slots": 800})
    command = ["run", config, "-o", "out.h5", "--backend", "cpu", "--threads", 1]
    with started(*command, env=faulty(pause=1)) as process:
        wait_until(lambda: has_drop("out.h5.partial", 0), process)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.1)
        process.send_signal(signal.SIGCONT)
        wait_until(checkpoint_stamp, process)
    assert resume(config)["resumed_share"] == 1


def test_a_checkpoint_beside_an_older_result_is_pointed_out():
    config = write_config(HERE, OPEN_LOOP)
    run("run", config, "-o", "out.h5", "--set", "seed=2")
    kill_after(4, config, "out.h5", "--force")
    for options in [], ["--resume"]:
        assert "Give --force --resume" in run("run", config, "-o", "out.h5", *options, status=2).stderr
    run("run", config, "-o", "out.h5", "--force", "--device", 999, status=3)
    assert resume(config, "--force")["resumed_share"] == 0.5


def test_a_finished_output_is_known_wherever_its_inputs_lie(town):
    run("run", town, "-o", "job/out.h5", "--resume")
    os.rename("job", "moved")
    assert "finished already" in run("run", f"./moved/{town.name}", "-o", "moved/out.h5", "--resume").stdout


def test_a_forced_sweep_goes_on_without_redoing_what_it_has_replaced():
    command = ["sweep", write_config(HERE, OPEN_LOOP), "--vary", "seed=1,2,3", *EAGER, "-o"]
    run(*command, "plain")
    run(*command, "out", "--set", "slots=1")
    assert run_with(faulty(rename=13), *command, "out", "--force").returncode == -signal.SIGKILL
    refusal = run(*command, "out", "--force", "--resume", "--set", "slots=3", status=2).stderr
    assert "seed=2.h5.checkpoint was made with another config" in refusal
    assert "1 of 3" not in refusal
    done = run(*command, "out", "--force", "--resume")
    assert "seed=2.h5: going on" in done.stderr
    assert "Simulated 2, and skipped 1" in done.stdout
    assert contents(["out/summary.csv"]) == contents(["plain/summary.csv"])


def test_a_name_too_long_for_its_checkpoint_fails_at_once():
    longest = os.pathconf(".", "PC_NAME_MAX") - len(".checkpoint.new")
    run("run", write_config(HERE, OPEN_LOOP), "-o", "a" * longest, *EAGER)
    assert "too long" in run("run", "--set", "slots=1000000000", "-o", "b" * (longest + 1), status=3).stderr
    assert names() == ["a" * longest, "scenario.cfg"]


@pytest.mark.parametrize("ending", [".partial", ".checkpoint"])
def test_an_input_is_not_taken_for_a_working_file(ending):
    config = write_config(HERE, OPEN_LOOP, f"out{ending}")
    assert "is the input" in run("run", config, "-o", "out", "--force", status=2).stderr
    assert names() == [config.name]


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_signal_stops_a_job_within_its_smallest_batch(backend):
    """The job is one long batch, so a run that looked only between batches would finish."""
    job = {"drops": 1, "slots": 1, "warmup_slots": 0, "direction": "uplink", "layout.rings": 18}
    config = write_config(HERE, job | {"ue.per_sector": 1, "carrier.resource_blocks": 273})
    with started("run", config, "-o", "out.h5", "--backend", backend, "--threads", 2) as process:
        wait_until(lambda: processor_s(process.pid) > 0.3, process)
        process.terminate()
        done = ended(process)
    assert done.returncode == 3
    assert "stopped at 0.0%" in done.stderr
    assert names() == ["scenario.cfg"]


def processor_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def test_a_large_matrix_starts_each_piece_empty():
    """Its 21 MB are cleared by pages, and most of its rows have no UEs."""
    ues = [{"x_m": 900 * ue, "y_m": -700 * ue} for ue in range(-6, 7)]
    config = write_config(HERE, {"drops": 40, "slots": 0, "layout.rings": 13, "ue.positions": ues})
    run("run", config, "-o", "plain.h5")
    kill_after(2, config)
    resume(config)
    assert_same("plain.h5", "out.h5")


@pytest.mark.parametrize(("x_m", "status"), [(0, 2), (1, 0)])
def test_an_old_output_is_refused_only_where_its_interferer_wrapped_around(x_m, status):
    interferer = {"x_m": x_m, "y_m": 0, "height_m": 25}
    config = write_config(HERE, {"slots": 0, "layout.rings": 0, "interferers": [interferer]})
    run("run", config, "-o", "out.h5")
    with h5py.File("out.h5", "r+") as file:
        file.attrs["sectorsim_version"] = "0.2.0"
    message = run("run", config, "-o", "out.h5", "--resume", status=status).stderr
    assert ("an interferer at the last sector's position" in message) == bool(status)
