"""The command line: usage, exit statuses, streams, the choice of backend, progress and signals."""

import contextlib
import json
import os
import pty
import re
import select
import signal
import subprocess

import h5py
import numpy as np
import pytest
from harness import BINARY, read_datasets, run

COMMANDS = ["run", "check", "explain", "compare", "backends", "bench"]
SMALL = ["--set", "layout.rings=0", "--set", "drops=2", "--set", "slots=2"]
ENDLESS = [*SMALL, "--set", "slots=100000000", "--backend", "cpu", "--threads", "1"]
PATIENCE_S = 120
pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")


def as_json(*args):
    """Strictly: Python would otherwise take NaN and Infinity."""
    return json.loads(run(*args, "--json").stdout, parse_constant=pytest.fail)


def test_help_lists_the_commands():
    assert all(re.search(rf"^  {command} ", run("--help").stdout, re.MULTILINE) for command in COMMANDS)
    bare = run(status=2)
    assert (bare.stdout, bare.stderr) == ("", run("--help").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_a_version(command):
    text = run(command, "--help").stdout
    assert text.startswith(f"Usage: sectorsim {command}")
    assert text == run("help", command).stdout
    assert re.fullmatch(r"sectorsim \d+\.\d+\.\d+\n", run(command, "--version").stdout)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("chek", "Did you mean check?"),
        ("run --froce", "Did you mean --force?"),
        ("run a.cfg b.cfg", 'unexpected argument "b.cfg"'),
        ("run -o", "needs a value"),
        ("run -o --force", "needs a value"),
        ("run -o -q", "needs a value"),
        ("run --output=", "file name"),
        ("run --force=no", "takes no value"),
        ("run --backend gpu", "reference, cpu, lean"),
        ("run --threads 0", "from 1 to"),
        ("run --threads 2x", "whole number"),
        ("run --threads 4294967297", "whole number"),
        ("run --device -1", "from 0 to"),
        ("run --memory-limit lots", "2G"),
        ("run --memory-limit 0", "2G"),
        ("run --memory-limit 2X", "2G"),
        ("run --memory-limit 1K", "--memory-limit"),
        ("run -- --quiet", "cannot read --quiet"),
        ("compare a.h5", "too few"),
        ("compare a.h5 b.h5 --set drops=1", "no option --set"),
        ("explain", "--ue"),
        ("explain --ue 570", "569"),
        ("explain --ue 0 --drop 4", "--drop"),
    ],
)
def test_bad_usage_is_status_2_and_writes_nothing(words, part):
    done = run(*words.split(), status=2)
    assert part in done.stderr
    assert done.stdout == ""
    assert os.listdir() == []


@pytest.mark.parametrize("size", ["1M", "1m", "1MiB", "1 MB", "1024K", "1048576", "0.0009765625G"])
def test_a_size_may_be_spelled_many_ways(size):
    working = as_json("check", "--backend=cpu", f"--memory-limit={size}")["working_bytes"]
    assert 2**19 < working <= 2**20


def test_the_memory_limit_that_a_refusal_suggests_is_enough():
    refusal = run("check", "--memory-limit", "1K", status=2).stderr
    kibibytes = int(re.search(r"--memory-limit (\d+)K", refusal)[1])
    assert as_json("check", "--memory-limit", f"{kibibytes}K")["working_bytes"] <= kibibytes * 1024


def test_check_counts_the_default_job():
    job = as_json("check")
    # 19 sites of 3 sectors; 51 RBs from TS 38.101-1 Table 5.3.2-1.
    assert (job["sectors"], job["ues"], job["resource_blocks"]) == (57, 570, 51)
    assert job["samples"] == 57 * 570 * 51 * 4 * 100


def test_the_summary_names_the_backend_and_gives_percentiles():
    done = run("run", *SMALL, "--backend", "reference", "-o", "out.h5")
    assert "Backend reference" in done.stdout
    for name in "effective_sinr_db", "throughput_mbps":
        expected = np.percentile(read_datasets("out.h5")[f"ue/{name}"].astype(float), [5, 50, 95])
        assert " ".join(f"{value:9.2f}" for value in expected) in done.stdout
    assert "\r" not in done.stderr


def test_json_is_all_of_stdout_and_escapes_names():
    name = 'a "b"\\\t\né€📡.h5'
    result = as_json("run", *SMALL, "-o", name)
    assert result["output"] == name
    assert result["sir_db"]["p50"] == pytest.approx(np.median(read_datasets(name)["ue/sir_db"]), abs=1e-5)


def test_json_is_utf_8_even_if_a_file_name_is_not():
    assert (
        as_json("run", *SMALL, "-o", os.fsdecode(b"\xe9 \xed\xa0\x80"))["output"] == "\ufffd " + 3 * "\ufffd"
    )


def test_json_has_null_for_infinity():
    assert as_json("run", *SMALL, "--set", "layout.sectors_per_site=1")["sir_db"]["p50"] is None


def test_explain_gives_the_stored_values():
    run("run", *SMALL, "-o", "out.h5")
    stored = read_datasets("out.h5")["ue/coupling_loss_db"][1, 7]
    assert f"{stored:.2f}" in run("explain", *SMALL, "--ue", 7, "--drop", 1).stdout
    assert as_json("explain", *SMALL, "--ue", 7, "--drop", 1)["ue"] == 7


@pytest.mark.parametrize("command", ["run", "check"])
def test_quiet_prints_nothing(command):
    done = run(command, *SMALL, "--quiet")
    assert (done.stdout, done.stderr) == ("", "")


def test_a_full_stdout_is_status_3():
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, "check"], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 3
    assert "standard output" in done.stderr


def test_auto_uses_the_backend_that_backends_names():
    listing = as_json("backends")
    usable = {entry["name"] for entry in listing["backends"] if entry["usable"]}
    assert {"reference", "cpu", listing["auto"]} <= usable
    assert as_json("run", *SMALL, "--device", 0, "-o", "out.h5")["backend"] == listing["auto"]
    with h5py.File("out.h5") as file:
        assert file["run"].attrs["backend"] == listing["auto"]


@pytest.mark.usefixtures("no_gpu")
@pytest.mark.parametrize("backend", ["lean", "heavy", "tensor"])
def test_a_named_backend_never_falls_back(backend):
    (entry,) = as_json("backends", "--backend", backend)["backends"]
    done = run("run", *SMALL, "--backend", backend, status=3)
    assert entry["reason"]
    assert f"{backend} backend cannot run here: {entry['reason']}" in done.stderr
    assert os.listdir() == []


def test_a_named_device_never_falls_back():
    assert "--device 999" in run("run", *SMALL, "--device", 999, status=3).stderr


@pytest.mark.usefixtures("no_gpu")
def test_auto_says_why_it_uses_the_cpu():
    reasons = [entry["reason"] for entry in as_json("backends")["backends"] if not entry["usable"]]
    done = run("run", *SMALL, "--device", 0)
    assert "Backend cpu" in done.stdout
    assert any(f"no GPU is used: {reason}" in done.stderr for reason in reasons)


def test_auto_takes_the_cpu_for_a_short_job():
    (lean,) = as_json("backends", "--backend", "lean")["backends"]
    done = run("run", *SMALL)
    assert "Backend cpu" in done.stdout
    assert ("before CUDA would have started" in done.stderr) == bool(lean.get("registers"))


@contextlib.contextmanager
def endless_run(*args):
    """Yields the process and its terminal's text, once it has shown progress there."""
    reader, terminal = pty.openpty()
    try:
        with subprocess.Popen([BINARY, "run", *ENDLESS, *args], stderr=terminal) as process:
            try:
                shown = b""
                while b"left" not in shown:
                    assert select.select([reader], [], [], PATIENCE_S)[0], shown
                    shown += os.read(reader, 4096)
                yield process, shown.decode()
            finally:
                process.kill()
    finally:
        os.close(reader)
        os.close(terminal)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_a_signal_leaves_nothing(stop):
    with endless_run("-o", "out.h5") as (process, shown):
        assert re.search(r"\r *\d+\.\d% done, [\d.]+ (s|min|h) left", shown)
        assert not os.path.exists("out.h5")
        process.send_signal(stop)
        assert process.wait(PATIENCE_S) == 3
    assert os.listdir() == []


def test_an_interrupted_forced_run_keeps_the_old_file(tmp_path):
    (tmp_path / "out.h5").write_text("old")
    with endless_run("-o", "out.h5", "--force") as (process, _):
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 3
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
