"""Tunes a model to two public drive tests, and prints its errors on held-out areas.

FOLDER holds recife_cells.csv, recife_drive.csv and powder_drive.csv. Each test is scored twice: by `tune`
itself, and by the file's own column `split`, for which `tune` sees the rows marked train and `run` predicts
the others. The targets were set on that column, and hold for each test's Hata model without offsets by cell.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from program import DEFAULT_BINARY, call, call_json, overrides, read_rows

# The real pattern is not in the data. This one is 65 by 7 degrees.
RECIFE = """
carrier = { frequency_ghz = 1.84; };
sector = { antenna = "tr36814"; tr36814_gain_dbi = 18; tr36814_horizontal_beamwidth_deg = 65;
           tr36814_vertical_beamwidth_deg = 7; };
layout = { type = "file"; file = "cells.csv";
           columns = { name = "cell"; eirp_dbm = "eirp_dbm"; electrical_tilt_deg = "tilt_deg"; }; };
"""
# The rooftops' heights are not in the data.
POWDER = """
carrier = { frequency_ghz = 0.4627; };
sector = { antenna = "isotropic"; height_m = 30; power_dbm = 30; };
layout = { type = "file"; file = "cells.csv"; };
measurements = { columns = { rx_dbm = "level_db"; }; };
"""
ROOFTOPS = "name,lat,lon\nhonors,40.7644,-111.83699\nbes,40.76134,-111.84629\nhospital,40.77105,-111.83712\n"


class Case(NamedTuple):
    test: str
    settings: tuple[str, ...]
    per_cell: bool


RECIFE_MODELS = (
    ("propagation.model=cost231_hata",),
    ("propagation.model=uma", "propagation.los=never"),
    ("propagation.model=p1812", "terrain.clutter_m=15"),
)
CASES = (
    *(Case("Recife", model, per_cell) for per_cell in (False, True) for model in RECIFE_MODELS),
    *(Case("POWDER", ("propagation.model=okumura_hata",), per_cell) for per_cell in (False, True)),
)
TARGETS_DB = {"Recife": 9.8, "POWDER": 7.7}


def write_rows(path: Path, rows: list[dict[str, str]]) -> None:
    path.write_text("\n".join(",".join(row) for row in [rows[0], *map(dict.values, rows)]), encoding="utf-8")


def rmse_by_run(binary: Path, config: Path, rows: list[dict[str, str]], level: str) -> tuple[float, float]:
    """Of the means in bins of 25 m, and of single rows."""
    ues, output = config.with_name("ues.csv"), config.with_name("links.h5")
    write_rows(ues, [{"lat": row["lat"], "lon": row["lon"]} for row in rows])
    settings = [f"ue.file={ues}", "drops=1", "slots=0", "propagation.shadowing=false", "output.links=true"]
    call(binary, "run", config, "-o", output, "--force", *overrides(settings))
    with h5py.File(output) as file:
        names = [name.decode() for name in file["sector/name"]]
        levels_dbm = file["sector/power_dbm"][()] - file["link/coupling_loss_db"][0]
        places = [
            file["ue/x_m"][0] // 25,
            file["ue/y_m"][0] // 25,
            [names.index(row["cell"]) for row in rows],
        ]
    errors_db = [float(row[level]) - levels_dbm[ue, names.index(row["cell"])] for ue, row in enumerate(rows)]
    index = np.unique(places, axis=1, return_inverse=True)[1].ravel()
    means_db = np.bincount(index, errors_db) / np.bincount(index)
    return float(np.sqrt(np.mean(means_db**2))), float(np.sqrt(np.mean(np.square(errors_db))))


def score(binary: Path, folder: Path, scratch: Path, case: Case) -> float:
    recife = case.test == "Recife"
    drive = folder / ("recife_drive.csv" if recife else "powder_drive.csv")
    cells = (folder / "recife_cells.csv").read_text(encoding="utf-8") if recife else ROOFTOPS
    (scratch / "cells.csv").write_text(cells, encoding="utf-8")
    (scratch / "plain.cfg").write_text(RECIFE if recife else POWDER, encoding="utf-8")
    tune = [
        binary,
        "tune",
        scratch / "plain.cfg",
        "-o",
        scratch / "tuned.cfg",
        "--force",
        *overrides(case.settings),
    ]
    tune += ["--offset-per-cell"] * case.per_cell
    fit = call_json(*tune, "--measurements", drive)
    rows = read_rows(drive)
    write_rows(scratch / "train.csv", [row for row in rows if row["split"] == "train"])
    call(*tune, "--measurements", scratch / "train.csv")
    tests = [row for row in rows if row["split"] == "test"]
    split_db = rmse_by_run(binary, scratch / "tuned.cfg", tests, "rx_dbm" if recife else "level_db")
    print(
        f"{case.test}, {' '.join(case.settings)}{', an offset per cell' * case.per_cell}\n"
        "  RMSE in dB of bins (and rows): "
        f"before {fit['rmse_before_db']:.2f} ({fit['unbinned_rmse_before_db']:.2f}), "
        f"after {fit['rmse_after_db']:.2f} ({fit['unbinned_rmse_after_db']:.2f}), "
        f"on the file's own split {split_db[0]:.2f} ({split_db[1]:.2f})\n"
        f"  {fit['bins']} bins; offset {fit['offset_db']} dB, {fit['total_slope_db']:.1f} dB a decade, "
        f"floor {fit['pattern_floor_db']}"
    )
    return split_db[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        scores_db = {case: score(arguments.binary, arguments.folder, Path(scratch), case) for case in CASES}
    missed = False
    for test, target_db in TARGETS_DB.items():
        rmse_db = next(rmse_db for case, rmse_db in scores_db.items() if case.test == test)
        missed |= rmse_db > target_db
        print(f"{test}: {rmse_db:.2f} dB; target {target_db}{'  MISSED' * (rmse_db > target_db)}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
