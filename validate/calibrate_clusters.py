"""Compares the cluster channel with 3GPP's curves: TR 38.901 clause 7.8.2, and RP-180524 for IMT-2020.

A level must lie near the companies' mean at every tabulated percentile, and a spread inside their range
widened by 10%. The clause 7.8.2 curves were made with the constants of TR 38.900. A curve that today's
constants miss is run again with those, and counts as explained if it then passes.
Exit status: 0 all curves pass or are explained, 1 one misses, 2 the comparison could not be made.
"""

import argparse
import csv
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray
from program import DEFAULT_BINARY, ROOT, ProgramError, call, overrides

Array = NDArray[np.float64]
Curve = list[dict[str, str]]

FULL_LIMITS_DB = {"sir_db": 1.0, "coupling_loss_db": 2.5} | dict.fromkeys(
    ("largest_singular_db", "smallest_singular_db", "singular_ratio_db"), 2.5
)
IMT_LIMITS_DB = {"geometry_db": 1.0, "coupling_loss_db": 2.0}
RANGE_LIMIT_PERCENT = 10.0
OLD_CONSTANTS = "propagation.release=14"


@dataclass(frozen=True)
class Case:
    config: str
    settings: str = ""

    @property
    def is_full(self) -> bool:
        return self.config.startswith("clusters")


# Table 7.8-2: four upright elements, each a port.
# The smallest singular value has a long tail, which takes more UEs.
SECOND = "drops=80 " + " ".join(
    f"sector.panel.{setting}"
    for setting in ("rows=2", "columns=2", "polarisations=1", "port_rows=2", "port_columns=2")
)
URLLC = "ue.indoor_fraction=0.2"
CASES = {
    **{
        f"{place}_{ghz}ghz_config{number}": Case(f"clusters_{place}", f"carrier.frequency_ghz={ghz} {panel}")
        for place in ("uma", "umi", "indoor")
        for ghz in (6, 30)
        for number, panel in ((1, ""), (2, SECOND))
    },
    "mmtc_500m": Case("imt2020_urban"),
    "mmtc_1732m": Case("imt2020_urban", "layout.site_distance_m=1732 sector.electrical_tilt_deg=3"),
    "urllc_700mhz": Case("imt2020_urban", URLLC),
    "urllc_4ghz": Case("imt2020_urban", f"{URLLC} carrier.frequency_ghz=4"),
    "indoor_12trxp": Case("imt2020_indoor"),
    "indoor_36trxp": Case(
        "imt2020_indoor", "layout.sectors_per_site=3 sector.mechanical_tilt_deg=20 drops=30"
    ),
}


def read_curves(name: str) -> dict[str, Curve]:
    table = ROOT / "data" / "calibration" / ("clusters.csv" if CASES[name].is_full else "imt2020.csv")
    curves = defaultdict(list)
    for row in csv.DictReader(
        line for line in table.read_text(encoding="utf-8").splitlines() if line[0] != "#"
    ):
        if row["case"] == name:
            curves[row["metric"]].append(row)
    return curves


def simulate(binary: Path, case: Case, settings: list[str]) -> dict[str, Array]:
    config = ROOT / "configs" / f"calibration_{case.config}.cfg"
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "calibration.h5"
        call(binary, "run", config, "-o", output, "--quiet", *overrides([*case.settings.split(), *settings]))
        with h5py.File(output, "r") as file:
            values = {name: np.asarray(dataset, np.float64) for name, dataset in file["ue"].items()}
    largest, smallest = values["singular_values_db"][..., 0], values["singular_values_db"][..., -1]
    return values | {
        "largest_singular_db": largest,
        "smallest_singular_db": smallest,
        "singular_ratio_db": largest - smallest,
    }


def distance(values: Array, curve: Curve, in_db: bool) -> float:
    """The worst signed one: in dB from the mean, or in percent outside the range."""

    def column(name: str) -> Array:
        return np.array([float(row[name]) for row in curve])

    simulated = np.percentile(values, column("percentile"))
    misses = (
        simulated - column("mean")
        if in_db
        else 100 * (simulated / np.clip(simulated, column("lowest"), column("highest")) - 1)
    )
    return float(misses[np.abs(misses).argmax()])


def calibrate_case(binary: Path, name: str, settings: list[str]) -> list[str]:
    """Prints a row for each curve, and returns their verdicts."""
    case, verdicts = CASES[name], []
    limits_db = FULL_LIMITS_DB if case.is_full else IMT_LIMITS_DB
    today, earlier = simulate(binary, case, settings), None
    for metric, curve in read_curves(name).items():
        in_db, limit = metric in limits_db, limits_db.get(metric, RANGE_LIMIT_PERCENT)
        missed_by = distance(today[metric], curve, in_db)
        verdict, detail = "ok" if abs(missed_by) <= limit else "MISS", ""
        if verdict == "MISS" and case.is_full:
            earlier = earlier or simulate(binary, case, [*settings, OLD_CONSTANTS])
            then = distance(earlier[metric], curve, in_db)
            verdict, detail = (
                "explained" if abs(then) <= limit else "MISS",
                f": {then:+.2f} with TR 38.900's constants",
            )
        print(
            f"{name:<22}{metric:<22}{missed_by:+8.2f}{limit:6.1f} {'dB' if in_db else '%':<3}",
            verdict + detail,
            flush=True,
        )
        verdicts.append(verdict)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; default: all")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed to sectorsim")
    args = parser.parse_args()
    print(f"{'case':<22}{'metric':<22}   worst limit")
    try:
        verdicts = [
            verdict
            for name in args.case or CASES
            for verdict in calibrate_case(args.binary.resolve(), name, args.set)
        ]
    except (ProgramError, OSError) as error:
        print(f"calibrate: {error}", file=sys.stderr)
        return 2
    print("Curves:", ", ".join(f"{verdicts.count(kind)} {kind}" for kind in ("ok", "explained", "MISS")))
    return 1 if "MISS" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
