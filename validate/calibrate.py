"""Compares the calibration configs with the 3GPP curves of TR 38.901 clause 7.8.1.

At every tabulated percentile a result must lie near the companies' mean, and inside their range widened
by 0.5 dB. Exit status: 0 all curves pass, 1 one misses, 2 the comparison could not be made.
"""

import argparse
import csv
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray
from program import DEFAULT_BINARY, ROOT, ProgramError, call, overrides

SCENARIOS = ("uma_6ghz", "uma_30ghz", "umi_6ghz", "indoor_6ghz")
FROM_MEAN_LIMIT_DB = {"coupling_loss_db": 1.7, "geometry_db": 1.7, "sir_db": 0.5}
OUTSIDE_RANGE_LIMIT_DB = 0.5

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """What the companies reported for one metric."""

    percentiles: Array
    lowest_db: Array
    mean_db: Array
    highest_db: Array


@dataclass(frozen=True)
class Distance:
    """How far a simulated distribution is from a curve, at its worst percentiles."""

    from_mean_db: float
    at_percentile: float
    outside_range_db: float

    def passes(self, metric: str) -> bool:
        """False for NaN too."""
        near_mean = self.from_mean_db <= FROM_MEAN_LIMIT_DB[metric]
        return near_mean and self.outside_range_db <= OUTSIDE_RANGE_LIMIT_DB


def read_curve(scenario: str, metric: str) -> Curve:
    lines = (ROOT / "data" / "calibration" / f"{scenario}.csv").read_text(encoding="utf-8").splitlines()
    table = csv.DictReader(line for line in lines if not line.startswith("#"))
    rows = [row for row in table if row["metric"] == metric]
    columns = ("percentile", "lowest_db", "mean_db", "highest_db")
    return Curve(*(np.array([float(row[column]) for row in rows]) for column in columns))


def simulate(binary: Path, scenario: str, settings: list[str]) -> dict[str, Array]:
    config = ROOT / "configs" / f"calibration_{scenario}.cfg"
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "calibration.h5"
        call(binary, "run", config, "-o", output, "--quiet", *overrides(settings))
        with h5py.File(output, "r") as file:
            return {metric: np.asarray(file["ue"][metric], np.float64) for metric in FROM_MEAN_LIMIT_DB}


def measure(values_db: Array, curve: Curve) -> Distance:
    simulated_db = np.percentile(values_db, curve.percentiles)
    from_mean_db = np.abs(simulated_db - curve.mean_db)
    outside_db = np.abs(simulated_db - np.clip(simulated_db, curve.lowest_db, curve.highest_db))
    worst = from_mean_db.argmax()
    return Distance(float(from_mean_db[worst]), float(curve.percentiles[worst]), float(outside_db.max()))


def calibrate(binary: Path, scenarios: list[str], settings: list[str]) -> int:
    """Prints a row for each curve and returns the number of misses."""
    print("Largest distances in dB, from the 5th to the 95th percentile")
    print(f"{'scenario':<13}{'metric':<18}from mean  limit  percentile  outside range  limit")
    misses = 0
    for scenario in scenarios:
        for metric, values_db in simulate(binary, scenario, settings).items():
            distance = measure(values_db, read_curve(scenario, metric))
            passes = distance.passes(metric)
            misses += not passes
            print(
                f"{scenario:<13}{metric:<18}{distance.from_mean_db:9.2f}{FROM_MEAN_LIMIT_DB[metric]:7.1f}"
                f"{distance.at_percentile:12.0f}{distance.outside_range_db:15.2f}"
                f"{OUTSIDE_RANGE_LIMIT_DB:7.1f}  {'ok' if passes else 'MISS'}"
            )
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--scenario", action="append", choices=SCENARIOS, help="repeatable; default: all")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed to sectorsim")
    args = parser.parse_args()
    try:
        misses = calibrate(args.binary.resolve(), args.scenario or list(SCENARIOS), args.set)
    except (ProgramError, OSError) as error:
        print(f"calibrate: {error}", file=sys.stderr)
        return 2
    print(f"Curves missed: {misses}" if misses else "All curves pass")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
