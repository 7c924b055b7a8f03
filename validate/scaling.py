"""Measures how the fastest backend's speed holds up at every standard RB count from 24, and with 21 sectors.

With --sizes it times larger networks and longer jobs instead. With --growth it checks, on one core, that
processor time and memory grow no faster than a job along each axis, and that large jobs obey SIGTERM.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from growth import AXES, check_growth, check_stopping
from program import BENCHMARK, DEFAULT_BINARY, ROOT, ProgramError, bench, call, call_json, overrides

RBS = "carrier.resource_blocks"
RB_GROUPS = (range(24, 70), range(70, 150), range(150, 276))  # each is one sweep, and so one start of CUDA
SHAPE_S = 0.2
RINGS = {111: 3, 1191: 11}  # by sectors
WHOLE_RUN_S = 10
BASE_RUN_S = 0.25


def timed_run(binary: Path, *settings: str) -> tuple[float, float]:
    """Seconds of simulation, and of the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        report = call_json(binary, "run", BENCHMARK, *overrides(settings), "-o", Path(folder) / "out.h5")
        return report["simulation_s"], time.perf_counter() - start


def standard_rb_counts() -> list[int]:
    table = (ROOT / "data" / "resource_blocks.inc").read_text()
    return sorted({int(count) for count in re.findall(r"(\d+)\},", table)})


def swept_rates(
    binary: Path, backend: str, job: dict[str, Any], rate: float, counts: list[int]
) -> list[float]:
    """Samples/s of the simulation phase of runs that take SHAPE_S on average."""
    slots = SHAPE_S * rate / (job["ues"] * job["sectors"] * sum(counts) / len(counts))
    size = overrides(
        [f"drops={max(1, round(slots / job['slots']))}", f"slots={min(job['slots'], 1 + int(slots))}"]
    )
    with tempfile.TemporaryDirectory() as folder:
        values = ",".join(map(str, counts))
        call(
            binary, "sweep", BENCHMARK, *size, "--vary", f"{RBS}={values}", "--backend", backend, "-o", folder
        )
        # Resuming a finished output only reads it.
        read = (binary, "run", BENCHMARK, *size, "--resume", "--backend", "cpu")
        runs = [call_json(*read, "--set", f"{RBS}={n}", "-o", Path(folder) / f"{RBS}={n}.h5") for n in counts]
    return [run["samples"] / run["simulation_s"] for run in runs]


def report_shapes(binary: Path, backend: str, job: dict[str, Any], rate: float) -> None:
    rates: dict[int, float] = {}
    for group in RB_GROUPS:
        counts = [count for count in standard_rb_counts() if count in group]
        rates |= zip(counts, swept_rates(binary, backend, job, rate, counts), strict=True)
    print("Short runs, against that of the benchmark's RBs:")
    for count, swept in rates.items():
        print(f"  {count:3} RBs {swept / rates[job['resource_blocks']]:5.0%}")
    print("By bench, the slowest of those and the small network:")
    slowest = min(rates, key=rates.__getitem__)
    shapes = {f"{slowest} RBs": f"{RBS}={slowest}", "21 sectors": "layout.rings=1"}
    shares = {name: bench(binary, backend, shape)["samples_per_s"] / rate for name, shape in shapes.items()}
    for name, share in shares.items():
        print(f"  {name:14} {share:5.0%}")
    worst = min(shares, key=shares.__getitem__)
    print(f"The worst is {worst}, at {shares[worst]:.0%} of the benchmark's rate")


def report_sizes(binary: Path, backend: str, job: dict[str, Any], rate: float) -> None:
    for sectors, rings in RINGS.items():
        share = bench(binary, backend, f"layout.rings={rings}")["samples_per_s"] / rate
        print(f"  {sectors:6} sectors {share:5.0%} of that")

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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--sizes", action="store_true")
    parser.add_argument("--growth", nargs="?", const="", metavar="WORD", help="only the axes with this word")
    arguments = parser.parse_args()
    binary, word = arguments.binary, arguments.growth
    try:
        if word is not None:
            if not (axes := {name: axis for name, axis in AXES.items() if word in name}):
                parser.error(f"the axes are: {'; '.join(AXES)}")
            with tempfile.TemporaryDirectory() as folder:
                passed = check_growth(binary, Path(folder), axes)
                return 0 if (word or check_stopping(binary, Path(folder))) and passed else 1
        backend = call_json(binary, "backends")["auto"]
        job, base = call_json(binary, "check", BENCHMARK, "--backend", "cpu"), bench(binary, backend)
        rate = base["samples_per_s"]
        print(f"{backend} on {base['device']}: {rate / 1e9:.1f} G samples/s on the benchmark")
        (report_sizes if arguments.sizes else report_shapes)(binary, backend, job, rate)
    except ProgramError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
