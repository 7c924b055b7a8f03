"""Chooses the kind of report from its inputs, and draws it."""

from collections.abc import Sequence
from pathlib import Path

from . import charts
from .comparison import compare_maps, compare_runs
from .errors import BadInput
from .maps import describe_map
from .page import Page
from .result import Result
from .runs import describe_run
from .sweep_table import Sweep
from .sweeps import describe_sweep


@charts.styled()
def draw_sweep(summary: Path, table: Sweep, figure_format: str) -> Page:
    page = Page(f"Sweep: {summary.resolve().parent.name}", figure_format)
    describe_sweep(page, table)
    return page


@charts.styled()
def draw_files(results: Sequence[Result], figure_format: str) -> Page:
    if len(results) > charts.MAX_LINES:
        raise BadInput(f"a report compares up to {charts.MAX_LINES} files; for a sweep, give its folder")
    first = results[0]
    if len(results) == 1:
        page = Page(f"{'Map' if first.is_map else 'Run'}: {first.label}", figure_format)
        (describe_map if first.is_map else describe_run)(page, first)
    else:
        page = Page("Comparison: " + ", ".join(result.label for result in results), figure_format)
        (compare_maps if first.is_map else compare_runs)(page, results)
    return page
