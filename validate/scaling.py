"""Measures how the fastest backend's speed holds up as the benchmark changes shape and size.

With --growth it checks instead, on one core, that ten times the interferers or sectors cost at most
twelve times the processor time and memory, and that large jobs obey SIGTERM.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from program import BENCHMARK, DEFAULT_BINARY, ProgramError, bench, call_json, overrides

RB_COUNTS = (25, 33, 57, 65, 106, 113, 273)
RINGS = {21: 1, 111: 3, 1191: 11}  # by sectors
WHOLE_RUN_S = 10
BASE_RUN_S = 0.25
MAX_GROWTH = 12
MAX_STOP_S = 3
REPEATS = 3  # of which the least counts


def timed_run(binary: Path, *settings: str) -> tuple[float, float]:
    """Seconds of simulation, and of the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        report = call_json(binary, "run", BENCHMARK, *overrides(settings), "-o", Path(folder) / "out.h5")
        return report["simulation_s"], time.perf_counter() - start


def report(binary: Path) -> None:
    backend, job = call_json(binary, "backends")["auto"], call_json(binary, "check", BENCHMARK)
    base = bench(binary, backend)
    rate = base["samples_per_s"]
    print(f"{backend} on {base['device']}: {rate / 1e9:.0f} G samples/s on the benchmark")

    shapes = {f"{count} RBs": f"carrier.resource_blocks={count}" for count in RB_COUNTS}
    shapes |= {f"{sectors} sectors": f"layout.rings={rings}" for sectors, rings in RINGS.items()}
    for name, setting in shapes.items():
        print(f"  {name:14} {bench(binary, backend, setting)['samples_per_s'] / rate:5.0%} of that")

    drop_s = job["samples"] / job["drops"] / rate
    drops = max(1, round(BASE_RUN_S / drop_s))
    base_s, _ = timed_run(binary, f"drops={drops}")
    for key, value in (
        ("drops", drops),
        ("slots", job["slots"]),
        ("ue.per_sector", job["ues"] // job["sectors"]),
    ):
        seconds, _ = timed_run(binary, f"drops={drops}", f"{key}={10 * value}")
        print(f"  10 x {key:14} takes {seconds / base_s:.1f} x the time")

    drops = max(1, round(WHOLE_RUN_S / drop_s))
    _, whole_s = timed_run(binary, f"drops={drops}")
    print(f"  a whole process of {whole_s:.1f} s keeps {drops * drop_s / whole_s:.0%} of the kernel's pace")


def points(count: int, side_m: float, keys: str = "") -> str:
    """A config's list of so many places, spread evenly over a square by the R2 sequence."""
    places = ((side_m * (i * 0.754877666 % 1), side_m * (i * 0.569840291 % 1)) for i in range(1, count + 1))
    return "(" + ",".join(f"{{x_m = {x:.1f}; y_m = {y:.1f}; {keys}}}" for x, y in places) + ")"


def interferers(direction: str, keys: str = "") -> Callable[[int], str]:
    return lambda count: (
        f'drops = 1; slots = 4; warmup_slots = 0; direction = "{direction}"; layout = {{rings = 1;}};'
        f"interferers = {points(count, 2000, keys)};"
    )


def uplink_sectors(count: int, slots: int = 2) -> str:
    side_m = 300 * count**0.5
    return (
        f'drops = 1; slots = {slots}; warmup_slots = 0; direction = "uplink";'
        f'layout = {{type = "list"; sectors = {points(count, side_m)};}};'
        f"ue = {{positions = {points(100, 0.97 * side_m)};}};"
    )


GROWTH: dict[str, tuple[Callable[[int], str], tuple[int, ...]]] = {
    "interferers, downlink": (interferers("downlink"), (100, 1000, 10_000)),
    "interferers with a duty cycle": (interferers("downlink", "duty_cycle = 0.5;"), (100, 1000, 10_000)),
    "interferers, uplink": (interferers("uplink"), (100, 1000, 10_000)),
    "sectors of an uplink with 100 UEs": (uplink_sectors, (300, 3000, 30_000)),
    "the same, up to the largest interference matrix": (uplink_sectors, (800, 8000)),
}
LARGE_JOBS = {
    "an uplink of 30,000 sectors": uplink_sectors(30_000, 1000),
    "an uplink of 3,081 UEs": 'direction = "uplink"; layout = {rings = 18;}; ue = {per_sector = 1;};',
    "a drop of 181,806 sectors": "layout = {rings = 100; sectors_per_site = 6;};",
}


def start_job(binary: Path, folder: Path, config: str) -> subprocess.Popen[bytes]:
    for path in folder.iterdir():  # removing an earlier output is no part of this job's cost
        path.unlink()
    (folder / "job.cfg").write_text(config)
    command = [str(binary.resolve()), "run", "job.cfg", "--backend", "cpu", "--threads", "1"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def cost(binary: Path, folder: Path, config: str) -> tuple[float, float]:
    """Seconds of processor time, and the peak memory in MiB."""
    process = start_job(binary, folder, config)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise ProgramError(f"a job ended with status {process.returncode}: {config[:100]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def check_growth(binary: Path, folder: Path) -> bool:
    passed = True
    for name, (config, counts) in GROWTH.items():
        print(name)
        costs = [min(cost(binary, folder, config(count)) for _ in range(REPEATS)) for count in counts]
        for count, (seconds, mib), before in zip(counts, costs, [costs[0], *costs], strict=False):
            ratios = seconds / before[0], mib / before[1]
            print(f"  {count:6} {seconds:7.3f} s ({ratios[0]:4.1f} x) {mib:6.0f} MiB ({ratios[1]:4.1f} x)")
            passed &= max(ratios) <= MAX_GROWTH
    for name, text in LARGE_JOBS.items():
        process = start_job(binary, folder, text)
        time.sleep(MAX_STOP_S)
        process.terminate()
        start = time.perf_counter()
        status, seconds = process.wait(), time.perf_counter() - start
        print(f"{name} ends {seconds:.1f} s after SIGTERM, with status {status}")
        passed &= seconds <= MAX_STOP_S and status == 3
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--growth", action="store_true")
    arguments = parser.parse_args()
    try:
        if arguments.growth:
            with tempfile.TemporaryDirectory() as folder:
                return 0 if check_growth(arguments.binary, Path(folder)) else 1
        report(arguments.binary)
    except ProgramError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
