"""The command optimise as a function."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from .commands import destination, result_of
from .errors import InputError, SimulationError
from .report.destination import Destination
from .report.errors import BadInput, Failure
from .report.plan_tables import rows_of
from .results import result_text
from .simulator import Config, FilePath, Options, Plan, Settings, Simulator

if TYPE_CHECKING:
    from typing_extensions import Unpack

TEXT_COLUMNS = ("name", "check", "quantity", "unit", "gain_unit")
WHOLE_COLUMNS = ("rank", "sector", "drops", "ues")


def table_of(text: str) -> pd.DataFrame:
    """read_csv would take a sector named 007 or NA for a number."""
    header, rows = rows_of(text)
    columns: dict[str, Any] = {}
    for name in header:
        cells = [row[name] for row in rows]
        if name in TEXT_COLUMNS:
            columns[name] = pd.Series(cells, dtype=str)
        elif name == "required":
            columns[name] = pd.Series([cell == "yes" for cell in cells], dtype=bool)
        else:
            numbers = pd.Series([float(cell or "nan") for cell in cells], dtype=float)
            columns[name] = numbers.astype(int) if name in WHOLE_COLUMNS else numbers
    return pd.DataFrame(columns)


@contextlib.contextmanager
def lists_saved(folder: Path, lists: Mapping[str, str], force: bool) -> Iterator[None]:
    """Once there is a new plan.cfg, also after Ctrl-C, the lists that it names must be files."""

    def identity() -> int | None:
        return (folder / "plan.cfg").stat().st_ino if (folder / "plan.cfg").exists() else None

    for path in lists:
        if Path(path).exists() and not force:
            raise InputError(f"{path} exists. Give force=True to replace it, or another output.")
    earlier = identity()
    try:
        yield
    finally:
        for path, text in lists.items() if identity() != earlier else ():
            Destination(path, "").write(text, {})


def draw_report(folder: Path) -> None:
    from .report.plan_page import draw_plan  # noqa: PLC0415, as matplotlib is slow to import

    Destination(str(folder / "report.html"), "").write(draw_plan(folder, "").html(), {})


def optimise(
    config: Config = None,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    force: bool = False,
    **options: "Unpack[Options]",
) -> Plan:
    """Searches tilts, azimuths and powers by the keys of `optimise`. The plan serves as a config.

    Only with `output` is a folder written, with the command's files. The other arguments are those of `run`.
    """
    folder = None if output is None else Path(output).absolute()
    with Simulator(config, settings, folder, **options) as simulator:
        path = destination(simulator, output, force=force)
        try:
            with (
                lists_saved(folder, simulator.frames, force) if folder else contextlib.nullcontext(),
                result_of(simulator, "sectorsim_optimise", path) as result,
            ):
                texts = [result_text(result, f"sectorsim_{name}") for name in ("table", "gains", "config")]
            if folder:
                draw_report(folder)
        except (BadInput, Failure) as error:
            raise SimulationError(str(error)) from None
    return Plan(table_of(texts[0]), table_of(texts[1]), texts[2], simulator.lists)
