"""Drives the sectorsim binary from tests: runs commands, writes configs and reads results.

The binary is $SECTORSIM, or build/sectorsim. A config is libconfig text, or a dict whose keys may be
dotted: {"drops": 1, "ue.per_sector": 5, "fading": {"profile": "flat"}}.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("SECTORSIM", ROOT / "build" / "sectorsim")).resolve()
os.environ["SECTORSIM_LIBRARY"] = str(BINARY.with_name("libsectorsim.so.0"))
TIMEOUT_S = 600

Config = str | Mapping[str, Any]
Datasets = dict[str, NDArray[Any]]


def run(*args: object, status: int | None = 0, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Runs sectorsim and requires the given exit status; None accepts any."""
    command = [str(BINARY), *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=TIMEOUT_S, check=False)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{' '.join(command)} exited {done.returncode}, not {status}:\n{done.stderr}")
    return done


def config_text(config: Config) -> str:
    """libconfig text. A dict becomes a group, a list of dicts a list, and a list of numbers an array."""
    if isinstance(config, str):
        return config
    return "".join(f"{key} = {_value_text(value)};\n" for key, value in _nest(config).items())


def write_config(directory: Path, config: Config, name: str = "scenario.cfg") -> Path:
    path = directory / name
    path.write_text(config_text(config), encoding="utf-8")
    return path


def read_datasets(path: Path) -> Datasets:
    """Every dataset outside /run, by its path without the leading slash: "ue/sir_db"."""
    datasets: Datasets = {}

    def collect(name: str, node: h5py.HLObject) -> None:
        if isinstance(node, h5py.Dataset) and not name.startswith("run/") and "_nc4_non_coord_" not in name:
            datasets[name] = np.asarray(node[()])

    with h5py.File(path, "r") as file:
        file.visititems(collect)
    return datasets


def simulate(config: Config, *options: object) -> Datasets:
    """Runs a config in a temporary directory and returns its datasets."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        run("run", write_config(directory, config), "-o", directory / "out.h5", "--quiet", *options)
        return read_datasets(directory / "out.h5")


def _nest(config: Mapping[str, Any]) -> dict[str, Any]:
    """Turns dotted keys into groups. A later key replaces an earlier one, and None removes it."""
    nested: dict[str, Any] = {}
    for key, value in config.items():
        group, _, member = key.partition(".")
        if member:
            nested[group] = {**nested.get(group, {}), member: value}
        elif isinstance(value, Mapping):
            nested[key] = {**nested.get(key, {}), **value}
        else:
            nested[key] = value
    return {key: value for key, value in nested.items() if value is not None}


def _value_text(value: Any) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{ " + config_text(value).replace("\n", " ") + "}"
    if isinstance(value, list | tuple):
        if all(isinstance(item, Mapping) for item in value):
            return "(" + ",\n".join(map(_value_text, value)) + ")"
        return "[" + ", ".join(repr(float(item)) for item in value) + "]"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def sampled(cases: Iterable[Any], quick: Callable[[int, Any], bool]) -> list[Any]:
    """Parameters for a test. `quick` gets each one's index and value, and picks those for `make test`."""
    return [
        pytest.param(case, marks=[] if quick(index, case) else [pytest.mark.exhaustive])
        for index, case in enumerate(cases)
    ]


def sample_and_whole(sample: Any, whole: Any) -> list[Any]:
    """Two values of a parameter: one for `make test`, and one that does all the same work and more."""
    return [pytest.param(sample, marks=pytest.mark.sample), pytest.param(whole, marks=pytest.mark.exhaustive)]
