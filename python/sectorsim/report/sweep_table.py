"""Reads a sweep's summary.csv: `file`, the varied keys, `sectors`, and then the metrics."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from .errors import BadInput


class Point(NamedTuple):
    file: str
    settings: dict[str, str]
    values: dict[str, float]  # NaN where the cell is empty

    def half_width(self, metric: str) -> float:
        return self.values.get(metric + "_ci95", math.nan)


class Sweep(NamedTuple):
    keys: list[str]
    metrics: list[str]
    points: list[Point]


def read_sweep(path: Path) -> Sweep:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True)
            rows = [(reader.line_num, list(map(unescape, row))) for row in reader if row]
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except (UnicodeError, csv.Error) as error:
        raise BadInput(f"{path} is not a sweep's summary: {error}") from error
    return sweep_from_rows(rows, str(path))


def sweep_from_rows(rows: list[tuple[int, list[str]]], path: str) -> Sweep:
    """Each row comes with its line number, for messages."""
    header = rows[0][1] if rows else []
    if header[:1] != ["file"] or "sectors" not in header[2:]:
        raise BadInput(
            f"{path} is not a sweep's summary, whose columns start: file, the varied keys, sectors"
        )
    if len(rows) == 1:
        raise BadInput(f"{path} has no runs")
    split = header.index("sectors", 2)
    keys, columns, points = header[1:split], header[split + 1 :], []
    for line, row in rows[1:]:
        if len(row) != len(header):
            raise BadInput(f"{path}:{line}: {len(row)} cells, but the header has {len(header)}")
        values = {}
        for column, cell in zip(columns, row[split + 1 :], strict=True):
            try:
                values[column] = float(cell or "nan")
            except ValueError:
                raise BadInput(f'{path}:{line}: {column} is "{cell}", not a number') from None
        points.append(Point(row[0], dict(zip(keys, row[1:split], strict=True)), values))
    return Sweep(keys, [column for column in columns if not column.endswith("_ci95")], points)


def unescape(cell: str) -> str:
    """Drops the apostrophe that keeps a spreadsheet from taking text for a formula, number or date."""
    return cell[1:] if cell.startswith(tuple(f"'{first}" for first in "=+-@0123456789")) else cell
