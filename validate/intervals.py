"""Measures how often the percentiles' 95% intervals hold the value of a far longer run."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray
from program import DEFAULT_BINARY, ProgramError, call, overrides

SCENARIO = ("layout.rings=0", "slots=1", "carrier.resource_blocks=6")  # three sectors
WEAK = ("carrier.frequency_ghz=6", "sector.power_dbm=20")  # three UEs in ten have no throughput
# Drops, UEs a sector, and further settings.
SHAPES = ((20, 1, ()), (4, 10, ()), (100, 10, ()), (4, 190, ()), (100, 10, WEAK), (4, 190, WEAK))
QUANTITIES = ("coupling_loss_db", "geometry_db", "effective_sinr_db", "throughput_mbps")
REFERENCE_UES = 1_000_000
LEAST_COVERAGE = 0.9


def percentiles(
    binary: Path, output: Path, seed: int, drops: int, ues: int, more: tuple[str, ...]
) -> NDArray[Any]:
    """By value or half-width, quantity and percentile."""
    settings = overrides([*SCENARIO, *more, f"seed={seed}", f"drops={drops}", f"ue.per_sector={ues}"])
    call(binary, "run", *settings, "-o", output, "--force", "--backend", "cpu", "--threads", 1)
    with h5py.File(output) as file:
        return np.array(
            [[file[f"summary/{name}_percentiles{end}"][:] for name in QUANTITIES] for end in ("", "_ci95")]
        )


def check(binary: Path, output: Path, seeds: int) -> bool:
    """A percentile fails if it is three standard errors short of the least coverage."""
    passed = True
    for drops, ues, more in SHAPES:
        truth = percentiles(binary, output, 0, REFERENCE_UES // (3 * ues), ues, more)[0]
        runs = np.array([percentiles(binary, output, seed, drops, ues, more) for seed in range(1, seeds + 1)])
        given = np.isfinite(runs[:, 1]).sum(axis=0)
        covering = (np.abs(runs[:, 0] - truth) <= runs[:, 1]).sum(axis=0)
        print(f"{drops} drops of {3 * ues} UEs", *more)
        for name, intervals, hits in zip(QUANTITIES, given, covering, strict=True):
            percents = np.flatnonzero(intervals) + 1
            counts = intervals[percents - 1]
            shares = hits[percents - 1] / counts
            print(
                f"  {name:18} intervals from {percents[0]} to {percents[-1]}: {shares.mean():.1%} "
                f"on average, and at least {shares.min():.1%}, at {percents[shares.argmin()]}"
            )
            margin = 3 * np.sqrt(LEAST_COVERAGE * (1 - LEAST_COVERAGE) / counts)
            passed &= bool((shares >= LEAST_COVERAGE - margin).all())
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--seeds", type=int, default=1000)
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 0 if check(arguments.binary, Path(folder) / "out.h5", arguments.seeds) else 1
    except ProgramError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
