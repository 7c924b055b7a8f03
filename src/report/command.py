"""Chooses the kind of report from the inputs, and says what it wrote."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from . import charts
from .comparison import compare_maps, compare_runs
from .destination import Destination
from .errors import BadInput
from .maps import describe_map
from .page import Page
from .result import Result
from .runs import describe_run
from .sweep_table import read_sweep
from .sweeps import describe_sweep


def main(output: str, figure_format: str, force: str, printing: str, *operands: str) -> None:
    """The arguments are the words from src/cli/report.c, in which an option not given is empty."""
    paths = [Path(operand) for operand in operands]
    sweep = _sweep_summary(paths)
    first = paths[0].resolve() if paths[0].is_dir() else paths[0]
    default_name = (first.name if first.is_dir() else first.stem) + ".html"
    destination = Destination(output or default_name, figure_format)
    destination.check([sweep] if sweep else paths, replace=bool(force))
    charts.use_style()
    if sweep:
        page = Page(f"Sweep: {sweep.resolve().parent.name}", figure_format)
        describe_sweep(page, read_sweep(sweep))
    else:
        page = _describe_files(paths, figure_format)
    figures = destination.write(page.html(), page.exports)
    if printing == "json":
        print(json.dumps({"output": str(destination.page), "figures": list(map(str, figures))}))
    elif printing == "text":
        also = f", and {len(figures)} figures in {destination.folder}" if figures else ""
        print(f"Wrote {destination.page}{also}")


def _sweep_summary(paths: Sequence[Path]) -> Path | None:
    if not any(path.is_dir() or path.suffix.lower() == ".csv" for path in paths):
        return None
    if len(paths) > 1:
        raise BadInput("a sweep is reported alone: give one folder, or HDF5 files only")
    return paths[0] / "summary.csv" if paths[0].is_dir() else paths[0]


def _labels(paths: Sequence[Path]) -> list[str]:
    """The shortest names that tell the files apart."""
    for labels in (
        [path.stem for path in paths],
        [f"{path.resolve().parent.name}/{path.name}" for path in paths],
    ):
        if len(set(labels)) == len(paths):
            return labels
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, 1)]


def _describe_files(paths: Sequence[Path], figure_format: str) -> Page:
    if len(paths) > charts.MAX_LINES:
        raise BadInput(f"a report compares up to {charts.MAX_LINES} files; for a sweep, give its folder")
    with ExitStack() as stack:
        results = [Result(path, label, stack) for path, label in zip(paths, _labels(paths), strict=True)]
        first = results[0]
        for other in results:
            if other.is_map != first.is_map:
                raise BadInput(f"{first.path} and {other.path} are a run and a map: report them separately")
        if len(results) == 1:
            page = Page(f"{'Map' if first.is_map else 'Run'}: {first.label}", figure_format)
            (describe_map if first.is_map else describe_run)(page, first)
        else:
            page = Page("Comparison: " + ", ".join(result.label for result in results), figure_format)
            (compare_maps if first.is_map else compare_runs)(page, results)
    return page
