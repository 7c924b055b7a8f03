"""Reads the tables of a plan of changes: changes.csv and gains.csv."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .errors import BadInput
from .sweep_table import unescape

PARAMETERS = ("electrical_tilt_deg", "mechanical_tilt_deg", "azimuth_deg", "power_dbm")
CHANGES_FILE, GAINS_FILE = "changes.csv", "gains.csv"
Row = Mapping[Any, Any]


class SectorChange(NamedTuple):
    sector: int
    name: str
    moves: dict[str, tuple[float, float]]  # the old and new value of each parameter that changes
    cumulative_gain: float  # NaN if the search was stopped
    gain_unit: str
    coverage_percent: float
    required: bool


class Gain(NamedTuple):
    check: str
    quantity: str
    unit: str
    gain_unit: str
    before: float
    after: float
    gain: float
    gain_ci95: float
    drops: float
    ues: float


def is_plan_folder(path: Path) -> bool:
    return (path / CHANGES_FILE).is_file()


def rows_of(text: str) -> tuple[list[str], list[dict[str, str]]]:
    """The header, and the rows by it."""
    header, *rows = [row for row in csv.reader(io.StringIO(text), strict=True) if row] or [[]]
    return header, [dict(zip(header, map(unescape, row), strict=True)) for row in rows]


def _number(cell: Any) -> float:
    return float("nan" if cell == "" else cell)


def changes_from(rows: Iterable[Row]) -> list[SectorChange]:
    changes = []
    for row in rows:
        pairs = {key: (float(row[f"old_{key}"]), float(row[f"new_{key}"])) for key in PARAMETERS}
        changes.append(
            SectorChange(
                int(row["sector"]),
                row["name"],
                {key: (old, new) for key, (old, new) in pairs.items() if old != new},
                _number(row["cumulative_gain"]),
                row["gain_unit"],
                _number(row["coverage_percent"]),
                row["required"] in ("yes", True),
            )
        )
    return changes


def gains_from(rows: Iterable[Row]) -> list[Gain]:
    texts, numbers = Gain._fields[:4], Gain._fields[4:]
    return [
        Gain._make([*(row[key] for key in texts), *(_number(row[key]) for key in numbers)]) for row in rows
    ]


def read_plan(folder: Path) -> tuple[list[SectorChange], list[Gain]]:
    """A search that was stopped has no gains."""
    path = folder / CHANGES_FILE
    try:
        header, rows = rows_of(path.read_text("utf-8-sig", "replace"))
        if "cumulative_gain" not in header:
            raise KeyError("cumulative_gain")
        changes, path = changes_from(rows), folder / GAINS_FILE
        return changes, gains_from(rows_of(path.read_text("utf-8-sig"))[1]) if path.exists() else []
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise BadInput(f"{path} is not as `optimise` writes it: it has no column {error}") from error
    except (ValueError, csv.Error) as error:
        raise BadInput(f"{path} is not as `optimise` writes it: {error}") from error
