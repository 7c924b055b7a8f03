"""Compares the ACIR for 5% throughput loss in configs/tr36942_*.cfg with that of a NumPy snapshot model.

The program runs 1 dB to either side of the model's ACIR, and its own is interpolated from those two runs.
Exit status: 0 all are within 1 dB, 1 one misses, 2 the comparison could not be made.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import tr36942_model as model
from program import DEFAULT_BINARY, ROOT, ProgramError, call, overrides

LIMIT_DB = 1
SECTIONS, STUDENT_T = 10, 2.262
CASES = {
    "downlink": ("tr36942_downlink.cfg", []),
    "uplink_set_1": ("tr36942_uplink.cfg", []),
    "uplink_set_2": ("tr36942_uplink.cfg", ["uplink.alpha=0.8", "uplink.p0_dbm=-91.24"]),
}


def throughputs(binary: Path, config: str, settings: list[str]) -> model.Array:
    """Without and with the aggressor, by drop and UE. It is NaN for the UEs that had no RBs."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "acir.h5"
        call(binary, "run", ROOT / "configs" / config, "-o", output, "--quiet", *overrides(settings))
        with h5py.File(output, "r") as file:
            ue = file["ue"]
            both = np.array([ue["baseline_throughput_mbps"], ue["throughput_mbps"]], float)
            return np.where(ue["rb_share"][()] > 0, both, np.nan) if "rb_share" in ue else both


def interpolated_db(figure: str, near_db: float, runs: model.Array) -> float:
    """The loss is nearly exponential in the ACIR."""
    below, above = (np.log(model.loss_percent(figure, *run[:, ~np.isnan(run[0])])) for run in runs)
    return float(near_db + LIMIT_DB * (2 * (below - np.log(model.LIMIT_PERCENT)) / (below - above) - 1))


def program_acir_db(binary: Path, case: str, figure: str, near_db: float, drops: int) -> tuple[float, float]:
    """And the half-width of its 95% interval. One slot of a drop is a snapshot."""
    config, settings = CASES[case]
    settings = [*settings, f"drops={drops}", "slots=1"]
    acirs = [f"second_network.acir_db={near_db + step}" for step in (-LIMIT_DB, LIMIT_DB)]
    runs = np.array([throughputs(binary, config, [*settings, acir]) for acir in acirs])
    losses = np.array(
        [
            [model.loss_percent(figure, *run[:, ~np.isnan(run[0])]) for run in section]
            for section in np.array_split(runs, SECTIONS, axis=2)
        ]
    )
    percent_per_db = (losses[:, 0] - losses[:, 1]).mean() / (2 * LIMIT_DB)
    half_width = STUDENT_T * losses.mean(1).std(ddof=1) / np.sqrt(SECTIONS) / percent_per_db
    return interpolated_db(figure, near_db, runs), float(half_width)


def model_acir_db(case: str, figure: str, levels: model.Levels) -> tuple[float, float]:
    sections = np.array_split(np.array(levels), SECTIONS, axis=1)
    each = [model.required_acir_db(case, figure, model.Levels(*section)) for section in sections]
    return model.required_acir_db(case, figure, levels), STUDENT_T * np.std(each, ddof=1) / np.sqrt(SECTIONS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; default: all")
    parser.add_argument("--snapshots", type=int, default=2000, help="of the model")
    parser.add_argument("--drops", type=int, default=400, help="of each run")
    parser.add_argument("--margin-db", type=float, help="also run the model with this handover margin")
    args = parser.parse_args()
    if min(args.snapshots, args.drops) < SECTIONS:
        parser.error(f"the intervals need {SECTIONS} snapshots and drops, or more")
    margins_db = {"NumPy": 0.0} | ({"with a margin": args.margin_db} if args.margin_db else {})
    models = [model.simulate(args.snapshots, margin_db) for margin_db in margins_db.values()]
    print(f"{'ACIR for 5% loss, dB':<20}" + "".join(f"{name:>16}" for name in ("sectorsim", *margins_db)))
    passes = True
    for case in args.case or CASES:
        for figure in ("mean", "edge"):
            expected, *others = (model_acir_db(case, figure, each[case]) for each in models)
            try:
                found = program_acir_db(args.binary.resolve(), case, figure, expected[0], args.drops)
            except (ProgramError, OSError) as error:
                print(f"tr36942: {error}", file=sys.stderr)
                return 2
            passes &= (near := abs(found[0] - expected[0]) <= LIMIT_DB)
            cells = "".join(f"{value:7.2f} +/- {half:4.2f}" for value, half in (found, expected, *others))
            print(f"{f'{case}, {figure}':<20}{cells}  {'ok' if near else 'MISS'}", flush=True)
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
