"""The commands path and tune as functions. The library does not export them, so these run the program."""

import json
import logging
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from .callbacks import warn_at_users_line
from .errors import InputError, SimulationError
from .library import encode, locations, raise_for
from .settings import flatten, spell
from .simulator import Config, FilePath, Plan, Settings


def ask_program(command: str, config: Config, settings: Settings, **options: Any) -> dict[str, Any]:
    """An option is left out if it is None or False."""
    if isinstance(config, Plan):
        raise InputError(
            f"{command} takes a plan as a file: give optimise an output=, and name its plan.cfg."
        )
    groups = [config, settings or {}] if isinstance(config, Mapping) else [settings or {}]
    words = [f"--set={key}={spell(key, value)}" for group in groups for key, value in flatten(group)]
    for name, value in options.items():
        if hasattr(value, "to_csv"):
            raise InputError(f"{name}= takes a file's path. Save the table with to_csv first.")
        if value is not None and value is not False:
            text = os.fspath(value) if isinstance(value, os.PathLike) else value
            words.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={text}"))
    operands = [] if config is None or isinstance(config, Mapping) else [config]
    line = [encode(word) for word in (locations()[1], command, "--json", *words, "--", *operands)]
    done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    messages, _, error = (b"\n" + done.stderr).partition(b"\nerror: ")
    for message in messages.decode(errors="replace").splitlines():
        if message.startswith("warning: "):
            warn_at_users_line(message.removeprefix("warning: "))
        elif message:
            logging.getLogger("sectorsim").info("%s", message.removeprefix("note: "))
    if done.returncode < 0:
        raise SimulationError(f"sectorsim {command} was ended by signal {-done.returncode}")
    raise_for(done.returncode, error.strip())
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def path(
    config: Config = None,
    settings: Settings = None,
    *,
    profile: FilePath | None = None,
    sector: str | int | None = None,
    to: tuple[float, float] | None = None,
    output: FilePath | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """One link's terms, as `sectorsim path --json`. `to` is (latitude, longitude), or (x, y) in metres."""
    point = None if to is None else ",".join(map(str, to))
    return ask_program(
        "path", config, settings, profile=profile, sector=sector, to=point, output=output, force=force
    )


def tune(
    config: Config = None,
    settings: Settings = None,
    *,
    measurements: FilePath,
    output: FilePath,
    bin_m: int | None = None,
    offset_per_cell: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Fits the model to a drive test, writes the config `output`, and returns what `tune --json` prints."""
    options = {"bin_m": bin_m, "offset_per_cell": offset_per_cell, "force": force}
    return ask_program("tune", config, settings, measurements=measurements, output=output, **options)
