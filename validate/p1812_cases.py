"""Runs the ITU's validation cases of P.1812 through `sectorsim path`, and then links over a raster.

FOLDER holds p1812_itu_cases.csv and p1812_itu_profiles.csv, from the reference software's validation set,
and p1812_jacksboro_links.csv with jacksboro_3s.tif, whose losses Py1812 computed.
"""

import argparse
import math
import statistics
import sys
import tempfile
from pathlib import Path

from program import DEFAULT_BINARY, call_json, overrides, read_rows

LIMIT = 0.01  # in each term's own unit
MEDIAN_LIMIT_DB = 0.3
# The cases' column for each term.
COLUMNS = {
    "distance_km": "d_km",
    "sea_fraction": "omega",
    "longest_land_km": "dtm_km",
    "longest_inland_km": "dlm_km",
    "beta0_percent": "beta0_pct",
    "earth_radius_km": "ae_km",
    "tx_horizon_km": "dlt_km",
    "rx_horizon_km": "dlr_km",
    "tx_horizon_mrad": "th_t_mrad",
    "rx_horizon_mrad": "th_r_mrad",
    "angular_distance_mrad": "theta_mrad",
    "tx_smooth_earth_m": "hstd_m",
    "rx_smooth_earth_m": "hsrd_m",
    "tx_effective_height_m": "hte_m",
    "rx_effective_height_m": "hre_m",
    "roughness_m": "hm_m",
    "free_space_db": "lbfs_db",
    "line_of_sight_db": "lb0p_db",
    "bullington_db": "lbulla_db",
    "bullington_smooth_db": "lbulls_db",
    "spherical_earth_db": "ldsph_db",
    "median_diffraction_db": "ld50_db",
    "diffraction_db": "ldp_db",
    "troposcatter_db": "lbs_db",
    "ducting_db": "lba_db",
    "blended_db": "lbam_db",
    "path_loss_db": "lb_db",
}


def link_settings(row: dict[str, str]) -> list[str]:
    return [
        f"carrier.frequency_ghz={row['f_ghz']}",
        f"propagation.time_percent={row['p_pct']}",
        f"sector.height_m={row['htg_m']}",
        f"ue.height_m={row['hrg_m']}",
    ]


def check_cases(binary: Path, folder: Path, scratch: Path) -> bool:
    points, cases = read_rows(folder / "p1812_itu_profiles.csv"), read_rows(folder / "p1812_itu_cases.csv")
    errors: dict[str, list[tuple[float, str]]] = {name: [] for name in COLUMNS}
    for case in cases:
        rows = [",".join(point.values()) for point in points if point["profile"] == case["profile"]]
        (scratch / "profile.csv").write_text("\n".join([",".join(points[0]), *rows]), encoding="utf-8")
        settings = [
            *link_settings(case),
            f"propagation.polarisation={'horizontal' if case['pol'] == 'H' else 'vertical'}",
            f"propagation.delta_n={case['dn']}",
            f"propagation.n0={case['n0']}",
            f"propagation.latitude_deg={case['phi_centre_deg']}",
        ]
        found = call_json(binary, "path", "--profile", scratch / "profile.csv", *overrides(settings))
        for name, column in COLUMNS.items():
            error = math.inf if found[name] is None else abs(found[name] - float(case[column]))
            errors[name].append((error, case["case"]))
    print(f"The largest error of each term in {len(cases)} ITU cases; the limit is {LIMIT}")
    worst = {name: max(values) for name, values in errors.items()}
    for name, (error, label) in worst.items():
        print(f"  {name:24} {error:9.6f}  {label}{'' if error <= LIMIT else '  FAILED'}")
    return all(error <= LIMIT for error, _ in worst.values())


def check_links(binary: Path, folder: Path, scratch: Path) -> bool:
    errors_db: list[float] = []
    for link in read_rows(folder / "p1812_jacksboro_links.csv"):
        site = f"name,lat,lon\nmast,{link['tx_lat']},{link['tx_lon']}\n"
        (scratch / "site.csv").write_text(site, encoding="utf-8")
        settings = [
            *link_settings(link),
            "layout.type=file",
            f"layout.file={scratch / 'site.csv'}",
            "propagation.model=p1812",
            f"terrain.file={folder / 'jacksboro_3s.tif'}",
            f"terrain.clutter_m={link['clutter_m']}",
        ]
        ends = ["--sector", "mast", "--to", f"{link['rx_lat']},{link['rx_lon']}"]
        found = call_json(binary, "path", *ends, *overrides(settings))
        errors_db.append(abs(found["path_loss_db"] - float(link["lb_db"])))
    median_db, passed = statistics.median(errors_db), statistics.median(errors_db) < MEDIAN_LIMIT_DB
    print(
        f"{len(errors_db)} links over the raster: median error {median_db:.3f} dB (limit {MEDIAN_LIMIT_DB}), "
        f"90th percentile {statistics.quantiles(errors_db, n=10)[-1]:.2f} dB, largest {max(errors_db):.2f} dB"
        f"{'' if passed else '  FAILED'}"
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        passed = [
            check(arguments.binary, arguments.folder, Path(scratch)) for check in (check_cases, check_links)
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
