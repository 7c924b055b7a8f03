"""Checks path loss, line-of-sight probability and antenna gain against other simulators' test vectors.

Each row becomes a config of one sector and one UE, and the value is read from `sectorsim explain`.
docs/validation.md gives the files' sources and columns.
Exit status: 0 all rows match, 1 one misses, 2 the comparison could not be made.
"""

import argparse
import csv
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from program import DEFAULT_BINARY, ProgramError, call_json

GAIN_TOLERANCE_DB = 0.01
PROBABILITY_TOLERANCE = 1e-5
RADIUS_M = 100  # gains are probed on a sphere of this radius around the antenna
POLE_MARGIN_DEG = 0.001

Row = dict[str, str]


@dataclass(frozen=True)
class Case:
    config: str
    term: str  # a member of the serving link in `explain --json`
    expected: float
    tolerance: float


def one_link(sector: str, ue: str, propagation: str) -> str:
    return (
        f'layout = {{ type = "list"; sectors = ( {{ x_m = 0; y_m = 0; {sector} }} ); }};\n'
        f"ue = {{ positions = ( {{ {ue} }} ); }};\n"
        f"propagation = {{ {propagation} }};\n"
    )


def path_loss_case(row: Row) -> Case:
    los = "always" if int(row["los"]) else "never"
    config = one_link(
        f"azimuth_deg = 90; height_m = {row['h_bs_m']};",
        f"x_m = {row['d2d_m']}; y_m = 0; height_m = {row['h_ut_m']};",
        f'model = "{row["scenario"].lower()}"; los = "{los}";',
    )
    config += f"carrier = {{ frequency_ghz = {row['fc_ghz']}; }};\n"
    return Case(config, "path_loss_db", float(row["pathloss_db"]), float(row["tolerance_db"]))


def los_probability_case(row: Row) -> Case:
    model, _, office = row["scenario"].lower().partition("-")
    config = one_link(
        "azimuth_deg = 90;",
        f"x_m = {row['d2d_out_m']}; y_m = 0; height_m = {row['h_ut_m']};",
        f'model = "{model}";' + (f' office = "{office}";' if office else ""),
    )
    return Case(config, "los_probability", float(row["p_los"]), PROBABILITY_TOLERANCE)


def gain_case(
    antenna: str, bearing_deg: float, azimuth_deg: float, zenith_deg: float, gain_dbi: float
) -> Case:
    """The vectors count azimuth and bearing anticlockwise from east.

    A pole has no azimuth, so the UE stays just off it. A zenith angle above 180 degrees is no direction
    at all, and is probed at the nadir.
    """
    zenith = math.radians(min(max(zenith_deg, POLE_MARGIN_DEG), 180 - POLE_MARGIN_DEG))
    azimuth = math.radians(azimuth_deg)
    ground_m = RADIUS_M * math.sin(zenith)
    config = one_link(
        f"azimuth_deg = {(90 - bearing_deg) % 360}; height_m = {RADIUS_M}; "
        f"electrical_tilt_deg = 0; {antenna}",
        f"x_m = {ground_m * math.cos(azimuth):.9f}; y_m = {ground_m * math.sin(azimuth):.9f}; "
        f"height_m = {RADIUS_M * (1 + math.cos(zenith)):.9f};",
        'model = "free_space";',
    )
    return Case(config, "antenna_gain_db", gain_dbi, GAIN_TOLERANCE_DB)


def array_gain_case(row: Row) -> Case:
    """These are peak gains, where a panel equals one column of as many elements."""
    antenna = (
        f"elements = {int(row['rows']) * int(row['cols'])}; element_spacing_wavelengths = {row['dv']}; "
        f"mechanical_tilt_deg = {row['mech_downtilt_deg']};"
    )
    columns = ("bearing_deg", "azimuth_deg", "zenith_deg", "gain_dbi")
    return gain_case(antenna, *(float(row[column]) for column in columns))


def element_pattern_case(row: Row) -> Case:
    antenna = (
        f"elements = 1; element_gain_dbi = {row['gmax_dbi']}; "
        f"horizontal_beamwidth_deg = {row['phi_3db']}; vertical_beamwidth_deg = {row['theta_3db']}; "
        f"front_to_back_db = {row['a_max']}; side_lobe_db = {row['sla_v']};"
    )
    return gain_case(antenna, 0, float(row["phi_deg"]), float(row["theta_deg"]), float(row["gain_dbi"]))


FILES: dict[str, Callable[[Row], Case]] = {
    "pathloss_ns3.csv": path_loss_case,
    "los_probability_ns3.csv": los_probability_case,
    "array_gain_ns3.csv": array_gain_case,
    "element_pattern_sharc.csv": element_pattern_case,
}


def read_rows(path: Path) -> list[Row]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = list(csv.DictReader((line for line in lines if not line.startswith("#")), restval=""))
    if not rows:
        raise ValueError("no rows")
    return rows


def evaluate(binary: Path, case: Case) -> float:
    with tempfile.TemporaryDirectory() as directory:
        config = Path(directory) / "vector.cfg"
        config.write_text(case.config, encoding="utf-8")
        value = call_json(binary, "explain", config, "--ue", 0)["serving"][case.term]
    return math.nan if value is None else float(value)


def check_file(binary: Path, path: Path) -> int:
    """Prints each miss and a line for the file, and returns the number of misses."""
    rows = read_rows(path)
    misses = 0
    largest = 0.0
    for row in rows:
        case = FILES[path.name](row)
        value = evaluate(binary, case)
        error = abs(value - case.expected)
        largest = max(largest, error)
        if math.isnan(error) or error > case.tolerance:
            misses += 1
            print(f"MISS {path.name}: {case.term} is {value:g} for the row {','.join(row.values())}")
    print(f"{path.name:<27}{len(rows) - misses:3} of {len(rows):2} rows match, largest error {largest:.1e}")
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help=f"holds {', '.join(FILES)}")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    args = parser.parse_args()
    misses = 0
    for name in FILES:
        try:
            misses += check_file(args.binary.resolve(), args.directory / name)
        except KeyError as error:
            print(f"vectors: {name}: no column {error}", file=sys.stderr)
            return 2
        except (ProgramError, OSError, ValueError) as error:
            print(f"vectors: {name}: {error}", file=sys.stderr)
            return 2
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
