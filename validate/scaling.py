"""Measures how the fastest backend's speed holds up as the benchmark changes shape and size."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from program import BENCHMARK, DEFAULT_BINARY, ProgramError, bench, call_json, overrides

RB_COUNTS = (25, 33, 57, 65, 106, 113, 273)
RINGS = {21: 1, 111: 3, 1191: 11}  # by sectors
WHOLE_RUN_S = 10
BASE_RUN_S = 0.25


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    try:
        report(parser.parse_args().binary)
    except ProgramError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
