"""Runs the sectorsim binary for the scripts in this folder."""

import csv
import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_BINARY = ROOT / "build" / "sectorsim"
BENCHMARK = ROOT / "configs" / "benchmark.cfg"
MIMO_BENCHMARK = ROOT / "configs" / "benchmark_mimo.cfg"
GPU_BACKENDS = ("lean", "heavy", "tensor")
# On one machine, through shared memory, also as root in a container.
MPIRUN = (
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *(
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,vader",
        "--mca",
        "btl_vader_single_copy_mechanism",
        "none",
    ),
)


class ProgramError(Exception):
    """A command ended with a status other than 0; the text is what it printed."""


def call(*words: object, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, env=env, check=False)
    if done.returncode != 0:
        raise ProgramError((done.stdout + done.stderr).strip() or f"{words[0]} ended with {done.returncode}")
    return done.stdout


def call_json(*words: object) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(call(*words, "--json"))
    return result


def overrides(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def read_rows(path: Path) -> list[dict[str, str]]:
    """A CSV file, without its lines of comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def backends(binary: Path) -> dict[str, dict[str, Any]]:
    return {entry["name"]: entry for entry in call_json(binary, "backends")["backends"]}


def bench(binary: Path, backend: str, *settings: str, config: Path = BENCHMARK) -> dict[str, Any]:
    """One backend's figures on the benchmark, which it has first passed bit for bit."""
    report = call_json(binary, "bench", config, "--backend", backend, *overrides(settings))
    figures: dict[str, Any] = report["backends"][0]
    return figures
