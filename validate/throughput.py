"""Compares the IMT-2020 configs with the spectral efficiency that 3GPP reported to the ITU in TR 37.910.

It then changes one assumption at a time. On a GPU that takes about a minute, and on a CPU some hours.
Exit status: 0 the configs as shipped are within the limits, 1 one misses, 2 the comparison could not be made.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py  # type: ignore[import-untyped, unused-ignore]
from program import DEFAULT_BINARY, ROOT, ProgramError, call, overrides

FIGURES = ("channel_spectral_efficiency_bps_hz", "channel_edge_spectral_efficiency_bps_hz")
LIMITS_PERCENT = (15, 25)
# TR 37.910 Tables 5.4.1.2.1-1(a) and 5.4.1.1.1-1(a).
# FDD in 10 MHz, 32 x 4 MU-MIMO with Type II, mean of the companies.
PUBLISHED = {"dense_urban": (11.04, 0.37), "indoor": (10.95, 0.36), "rural": None}
VARIANTS = (
    "mimo.estimation=ideal",
    "link.thresholds=lena",
    "mimo.precoding=reciprocity",
    "mimo.precoding=type1",
    "mimo.max_ues=1",
    "mimo.links_per_ue=12",
)


def simulate(binary: Path, scenario: str, settings: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "throughput.h5"
        call(
            binary,
            "run",
            ROOT / "configs" / f"imt2020_{scenario}.cfg",
            "-o",
            output,
            "--quiet",
            *overrides(settings),
        )
        with h5py.File(output, "r") as file:
            return {name: float(value[()]) for name, value in file["summary"].items() if value.shape == ()}


def row(label: str, summary: dict[str, float]) -> str:
    figures = "".join(
        f"{summary[name]:9.3f} +/- {summary.get(name + '_ci95', float('nan')):5.3f}" for name in FIGURES
    )
    return f"  {label:<28}{figures}{summary['mean_layers']:8.1f}{summary['mean_rank']:6.2f}"


def compare(binary: Path, scenario: str, settings: list[str]) -> bool:
    """Prints the scenario's rows, and says whether it is within the limits."""
    print(f"{scenario + ', bit/s/Hz':<30}{'average':>19}{'5th percentile':>19}  layers  rank")
    shipped, published = simulate(binary, scenario, settings), PUBLISHED[scenario]
    print(row("as shipped", shipped), flush=True)
    if not published:
        return True
    misses = [100 * (shipped[name] / value - 1) for name, value in zip(FIGURES, published, strict=True)]
    passes = all(abs(miss) <= limit for miss, limit in zip(misses, LIMITS_PERCENT, strict=True))
    figures = "".join(f"{value:9.3f} ({miss:+6.1f}%)" for value, miss in zip(published, misses, strict=True))
    print(f"  {'TR 37.910 (ours against it)':<28}{figures}  {'ok' if passes else 'MISS'}")
    for variant in VARIANTS:
        print(row(variant, simulate(binary, scenario, [*settings, variant])), flush=True)
    return passes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--scenario", action="append", choices=PUBLISHED, help="repeatable; default: all")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed to sectorsim")
    args = parser.parse_args()
    try:
        passes = [
            compare(args.binary.resolve(), scenario, args.set) for scenario in args.scenario or PUBLISHED
        ]
    except (ProgramError, OSError) as error:
        print(f"throughput: {error}", file=sys.stderr)
        return 2
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
