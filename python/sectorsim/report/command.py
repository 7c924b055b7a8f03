"""Opens the inputs, draws the report, writes it and prints its path."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from .destination import Destination
from .errors import BadInput
from .plan_tables import is_plan_folder
from .result import FileResult
from .sweep_table import read_sweep


def main(output: str, force: str, printing: str, figure_format: str, *operands: str) -> None:
    """The arguments come from cli/report.c. An option that was not given is empty."""
    paths = [Path(operand) for operand in operands]
    if len(paths) == 1 and is_plan_folder(paths[0]):
        _report_plan(
            paths[0], Destination(output or str(paths[0] / "report.html"), figure_format), force, printing
        )
        return
    sweep = _sweep_summary(paths)
    is_json = not sweep and any(path.suffix.lower() == ".json" for path in paths)
    if is_json and len(paths) > 1:
        raise BadInput("a path or a tuning is reported alone: give one JSON file, or HDF5 files only")
    first = paths[0].resolve() if paths[0].is_dir() else paths[0]
    default_name = (first.name if first.is_dir() else first.stem) + ".html"
    destination = Destination(output or default_name, figure_format)
    destination.check([sweep] if sweep else paths, replace=bool(force))
    with ExitStack() as stack:
        table, results = (
            (read_sweep(sweep), []) if sweep else (None, [] if is_json else _open_files(paths, stack))
        )
        # Here, so that bad input is refused before these slow imports.
        import matplotlib  # noqa: PLC0415

        from . import json_files, kinds  # noqa: PLC0415

        matplotlib.rcdefaults()  # not the user's matplotlibrc
        page = (
            kinds.draw_sweep(sweep, table, figure_format)
            if sweep and table
            else json_files.draw_json(paths[0], figure_format)
            if is_json
            else kinds.draw_files(results, figure_format)
        )
    _print_paths(destination, destination.write(page.html(), page.exports), printing)


def _report_plan(folder: Path, destination: Destination, force: str, printing: str) -> None:
    inputs = [path for ending in ("cfg", "csv", "h5") for path in folder.glob(f"*.{ending}")]
    destination.check(inputs, replace=bool(force))
    import matplotlib  # noqa: PLC0415

    from .plan_page import draw_plan  # noqa: PLC0415

    matplotlib.rcdefaults()
    page = draw_plan(folder, destination.figure_format)
    _print_paths(destination, destination.write(page.html(), page.exports), printing)


def _print_paths(destination: Destination, figures: Sequence[Path], printing: str) -> None:
    if printing == "json":
        print(json.dumps({"output": str(destination.page), "figures": list(map(str, figures))}))
    elif printing == "text":
        also = f", and {len(figures)} figures in {destination.folder}" if figures else ""
        print(f"Wrote {destination.page}{also}")


def _sweep_summary(paths: Sequence[Path]) -> Path | None:
    if not any(path.is_dir() or path.name.lower().endswith(".csv") for path in paths):
        return None
    if len(paths) > 1:
        raise BadInput("a sweep is reported alone, and so is a plan: give one folder, or HDF5 files only")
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


def _open_files(paths: Sequence[Path], stack: ExitStack) -> list[FileResult]:
    results = [FileResult(path, label, stack) for path, label in zip(paths, _labels(paths), strict=True)]
    for other in results:
        if other.is_map != results[0].is_map:
            raise BadInput(f"{results[0].path} and {other.path} are a run and a map: report them separately")
    return results
