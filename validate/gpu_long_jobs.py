"""On a GPU: faults give status 3 and damage nothing, and a job cut up gives the result of a plain run.

Exit status: 0 if every check holds, 1 otherwise.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from program import DEFAULT_BINARY, GPU_BACKENDS, MPIRUN, ProgramError, backends, call, call_json, overrides

# About half a second each on an H200.
JOBS = {
    "open loop": "drops=2000 slots=100",
    "closed loop": "drops=2000 slots=20 warmup_slots=5 scheduler.type=proportional_fair link.model=mcs",
    "uplink": "drops=1000 slots=20 warmup_slots=5 direction=uplink",
    "aggressors": "drops=2000 slots=30 second_network.layout=shifted",
}
CLUSTERS = (
    "drops=16 slots=16 warmup_slots=8 layout.rings=1 fading.profile=clusters "
    "sector.panel.columns=4 sector.panel.polarisations=2 ue.panel.polarisations=2"
)
TDD = "drops=50 slots=10 warmup_slots=5 direction=tdd receivers=({x_m=3000;y_m=40;})"
BRIEF = "drops=200 slots=100"
LONGER = (
    "drops=2000 slots=500"  # so that each of two devices starts several batches after the first checkpoint
)
TWO_DEVICES = ("--device", "0,0")
OUT, PLAIN, CHECKPOINT = Path("out.h5"), Path("plain.h5"), Path("out.h5.checkpoint")


@dataclass(frozen=True)
class Setup:
    binary: Path
    kernels: list[str]

    def command(self, settings: str, *options: object, binary: Path | None = None) -> list[str]:
        words = [binary or self.binary, "run", *overrides(settings.split()), "-o", OUT, *options]
        return [str(word) for word in words]

    def require_plain_result(self, settings: str) -> None:
        call(*self.command(settings, "-o", PLAIN))
        call(self.binary, "compare", PLAIN, OUT)


def require(holds: object, what: str) -> None:
    if not holds:
        raise ProgramError(what)


def require_failure(command: list[str], message: str, env: Mapping[str, str] | None = None) -> None:
    OUT.write_text("old")
    done = subprocess.run(
        [*command, "--force"], capture_output=True, text=True, env=env, timeout=120, check=False
    )
    require(done.returncode == 3 and message in done.stderr, f"status {done.returncode}: {done.stderr}")
    require(OUT.read_text() == "old", "the earlier result was damaged")


def exhausted_memory(setup: Setup) -> None:
    """The links of one drop take 590 GB."""
    settings = "layout.rings=20 ue.per_sector=2600 drops=1 scheduler.type=round_robin"
    require_failure(setup.command(settings, "--memory-limit", "4T"), "out of GPU memory")
    require_failure(setup.command(settings), "the smallest batch of this job needs")
    require(os.listdir() == [OUT.name], f"it left {os.listdir()}")


def cuda_error(
    setup: Setup, settings: str, launcher: tuple[str, ...] = (), devices: tuple[str, ...] = ()
) -> None:
    faulty = setup.command(
        settings, "--checkpoint-seconds", 0, *devices, binary=Path(f"{setup.binary}-faulty")
    )
    environment = {**os.environ, "FAULT_AFTER_FILE": CHECKPOINT.name}
    require_failure([*launcher, *faulty], "the GPU failed while", environment)
    require(
        0 < call_json(*setup.command(settings, "--resume", "--force", *devices))["resumed_share"] < 1,
        "nothing was saved",
    )
    setup.require_plain_result(settings)


def kill_after_checkpoint(command: list[str], delay_s: float) -> None:
    before = CHECKPOINT.stat().st_mtime_ns if CHECKPOINT.exists() else None
    with subprocess.Popen([*command, "--quiet"]) as process:
        while process.poll() is None and (not CHECKPOINT.exists() or CHECKPOINT.stat().st_mtime_ns == before):
            time.sleep(0.001)
        time.sleep(delay_s)
        process.kill()
    require(process.returncode == -signal.SIGKILL, "the run ended before the kill")


def killed_and_resumed(setup: Setup, settings: str) -> None:
    chance = random.Random(settings)
    for backend in ["cpu", *setup.kernels]:
        command = setup.command(settings, "--resume", "--checkpoint-seconds", 0, "--backend", backend)
        kill_after_checkpoint(command, chance.uniform(0, 0.02))
    require(call_json(*setup.command(settings, "--resume"))["resumed_share"] > 0, "nothing was saved")
    setup.require_plain_result(settings)


def two_ranks(setup: Setup, settings: str) -> None:
    ranks = json.loads(call(*MPIRUN, "-n", 2, *setup.command(settings, "--json")))["ranks"]
    require(
        all(rank["drops"] and rank["gpu"] is not None for rank in ranks) and len(ranks) == 2,
        f"the ranks: {ranks}",
    )
    setup.require_plain_result(settings)


def two_devices(setup: Setup, settings: str, backend: str = "auto") -> None:
    """Two logical devices on one GPU, each with its own thread, streams and memory."""
    devices = call_json(*setup.command(settings, *TWO_DEVICES, "--backend", backend))["ranks"]
    require(
        [(device["gpu"], device["drops"] > 0) for device in devices] == [(0, True)] * 2,
        f"the devices: {devices}",
    )
    setup.require_plain_result(settings)


def all_devices(setup: Setup, settings: str) -> None:
    devices = call_json(*setup.command(settings, "--device", "all"))["ranks"]
    require([device["gpu"] for device in devices] == list(range(len(devices))), f"the devices: {devices}")
    print(f"        --device all used {len(devices)} GPU(s)")
    setup.require_plain_result(settings)


def absent_device(setup: Setup, settings: str) -> None:
    done = subprocess.run(
        setup.command(settings, "--device", "0,999"), capture_output=True, text=True, timeout=120, check=False
    )
    require(done.returncode == 3 and "no GPU 999" in done.stderr, f"status {done.returncode}: {done.stderr}")
    require(not OUT.exists(), "it left an output")


def device_checks(setup: Setup) -> Iterator[tuple[str, Callable[[], None]]]:
    for name, settings in (JOBS | {"clusters": CLUSTERS, "TDD with a receiver": TDD}).items():
        yield f"two devices: {name}", partial(two_devices, setup, settings)
    for kernel in setup.kernels[:-1]:  # the last is auto's
        yield f"two devices: {kernel}", partial(two_devices, setup, BRIEF, kernel)
    yield "all devices", partial(all_devices, setup, BRIEF)
    yield "one of two devices is absent", partial(absent_device, setup, BRIEF)
    yield "a CUDA error with two devices", partial(cuda_error, setup, LONGER, devices=TWO_DEVICES)


def checks(setup: Setup, mpi: bool) -> Iterator[tuple[str, Callable[[], None]]]:
    yield "exhausted GPU memory", partial(exhausted_memory, setup)
    yield from device_checks(setup)
    for name, settings in JOBS.items():
        yield f"a CUDA error, then --resume: {name}", partial(cuda_error, setup, settings)
        yield f"kill -9 on each backend, then --resume: {name}", partial(killed_and_resumed, setup, settings)
        if mpi:
            yield f"two ranks: {name}", partial(two_ranks, setup, settings)
    if mpi:
        yield (
            "a CUDA error with two ranks",
            partial(cuda_error, setup, JOBS["open loop"], (*MPIRUN, "-n", "2")),
        )


@contextmanager
def in_empty_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        yield


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--mpi", action="store_true", help="the binary is from make MPI=1")
    parser.add_argument("--devices", action="store_true", help="only the checks of several devices")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    listed = backends(binary)
    setup = Setup(binary, [name for name in GPU_BACKENDS if listed[name]["usable"]])
    if not setup.kernels:
        print(f"Validation failed: {listed['lean']['reason']}", file=sys.stderr)
        return 1
    failed = 0
    for name, check in device_checks(setup) if arguments.devices else checks(setup, arguments.mpi):
        try:
            with in_empty_folder():
                check()
            print(f"passed  {name}", flush=True)
        except ProgramError as error:
            print(f"FAILED  {name}: {error}", flush=True)
            failed += 1
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
