"""Jobs that can be stopped halfway, and the means to stop them."""

import contextlib
import io
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
from harness import BINARY, TIMEOUT_S, run

# A drop of these is enough work to be a piece of its own, with --checkpoint-seconds 0.
OPEN_LOOP = {"drops": 8, "slots": 4, "layout.rings": 1, "ue.per_sector": 4, "ue.speed_kmh": 60}
RECEIVERS = [{"x_m": 1900, "y_m": 40, "clutter": "p2108", "protection_inr_db": 10}, {"x_m": 0, "y_m": 3000}]
JOBS = {
    "open loop": OPEN_LOOP | {"output.links": True, "output.samples": True},
    "large scale": {"drops": 8, "slots": 0, "propagation.model": "umi", "layout.site_distance_m": 4000},
    "closed loop": OPEN_LOOP
    | {"ue.per_sector": 14, "slots": 3, "warmup_slots": 1, "scheduler.type": "proportional_fair"}
    | {"link.model": "mcs", "traffic.model": "ftp", "traffic.files_per_s": 200, "output.histograms": True},
    "uplink": OPEN_LOOP | {"ue.per_sector": 14, "slots": 2, "warmup_slots": 1, "direction": "uplink"},
    "aggressors": OPEN_LOOP
    | {"slots": 2, "warmup_slots": 1, "second_network.layout": "shifted", "second_network.ues_per_sector": 3}
    | {"interferers": [{"x_m": 90, "y_m": 40, "duty_cycle": 0.5}]},
    "tdd": OPEN_LOOP
    | {"direction": "tdd", "tdd.pattern": "DU", "slots": 2, "warmup_slots": 2, "receivers": RECEIVERS}
    | {"second_network": {"layout": "shifted", "ues_per_sector": 2, "tdd_offset_slots": 1}},
    "snapshots": {"snapshots.count": 8, "sector.panel.columns": 4, "receivers": RECEIVERS},
}
EAGER = ("--checkpoint-seconds", 0, "--backend", "cpu", "--threads", 1)


def task_count(settings):
    """With aggressors, each drop also runs without them."""
    has_aggressors = any(key.startswith(("second_network", "interferers")) for key in settings)
    return settings.get("snapshots.count") or settings["drops"] * (1 + has_aggressors)


def assert_same(expected, actual):
    assert run("compare", expected, actual).stdout.startswith("All ")


class Outcomes:
    """For a loop that ends in the same few files hundreds of times, and need compare each only once."""

    def __init__(self):
        self.compared = set()

    def assert_same(self, expected, actual):
        pair = without_times(expected), without_times(actual)
        if pair not in self.compared:
            assert_same(expected, actual)
            self.compared.add(pair)


def without_times(path):
    """The bytes of an output, with zeros for the two figures that differ between equal runs."""
    content = io.BytesIO(Path(path).read_bytes())
    with h5py.File(content, "r+") as file:
        for name in "simulation_s", "total_s":
            file["run"].attrs.modify(name, 0.0)
    return content.getvalue()


def names(folder="."):
    return sorted(os.listdir(folder))


@contextlib.contextmanager
def started(*args, launcher=(), env=None):
    """Yields the running process, and leaves none behind."""
    command = [str(word) for word in (*launcher, BINARY, *args)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | (env or {}), **pipes) as process:
        try:
            yield process
        finally:
            if launcher and process.poll() is None:
                process.terminate()
                process.communicate(timeout=TIMEOUT_S)
            process.kill()


def ended(process):
    stdout, stderr = process.communicate(timeout=TIMEOUT_S)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run_with(env, *args, launcher=()):
    with started(*args, env=env, launcher=launcher) as process:
        return ended(process)


def wait_until(condition, process):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert process.poll() is None, ended(process).stderr
        assert time.monotonic() < deadline
        time.sleep(0.002)


def checkpoint_stamp():
    with contextlib.suppress(FileNotFoundError):
        return os.stat("out.h5.checkpoint").st_mtime_ns


def is_paused(pid):
    return "State:\tT" in Path(f"/proc/{pid}/status").read_text()


@contextlib.contextmanager
def paused_run(config, *options, **faults):
    """Yields a run into out.h5 that stands still after its first checkpoint."""
    with started("run", config, "-o", "out.h5", *EAGER, *options, env=faulty(pause=1, **faults)) as process:
        wait_until(lambda: is_paused(process.pid), process)
        yield process


def continued(process):
    process.send_signal(signal.SIGCONT)
    return ended(process)


def faulty(**settings):
    """An environment in which the calls that change files go wrong, as faults/disk.c describes."""
    library = BINARY.parent / "tests" / "faults" / "disk.so"
    assert library.exists(), f"make test builds {library}"
    variables = {f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}
    return variables | {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def count_calls(*args):
    """How many calls that change files a command makes, when it runs to its end."""
    done = run_with(faulty(count="calls"), *args)
    assert done.returncode == 0, done.stderr
    count = int(Path("calls").read_text())
    os.remove("calls")
    return count


def kill_after(pieces, config, output="out.h5", *options):
    """Leaves what kill -9 leaves when so many pieces are saved, and one more is in the partial file."""
    done = run_with(faulty(rename=pieces + 1), "run", config, "-o", output, *EAGER, *options)
    assert done.returncode == -signal.SIGKILL
    assert Path(f"{output}.checkpoint").exists()
