"""Runs every case of cases.py on every backend, and compares each output with the reference's, bit for bit.

It fails where no GPU runs. With compute-sanitizer on the PATH, some cases also run under memcheck and
racecheck. Exit status: 0 all equal and clean, 1 otherwise.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cases import CASES, Case
from program import DEFAULT_BINARY, GPU_BACKENDS, ProgramError, backends, call, call_json, overrides

INSTRUCTION_SETS = ("portable", "avx2", "avx512", "avx512vnni")
SANITIZER_TOOLS = ("memcheck", "racecheck")


@dataclass(frozen=True)
class Contender:
    backend: str
    instruction_set: str = ""
    sanitizer_tool: str = ""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.backend, self.instruction_set, self.sanitizer_tool)))

    def environment(self) -> dict[str, str]:
        return {**os.environ, "SECTORSIM_CPU": self.instruction_set}

    def launcher(self) -> list[str]:
        sanitizer = ["compute-sanitizer", "--error-exitcode", "1", "--tool", self.sanitizer_tool]
        return sanitizer if self.sanitizer_tool else []


def cpu_contenders(binary: Path) -> list[Contender]:
    """The cpu backend with each instruction set that this processor has."""
    found = []
    for contender in (Contender("cpu", name) for name in INSTRUCTION_SETS):
        try:
            call(binary, "check", "--backend", "cpu", env=contender.environment())
        except ProgramError:
            continue
        found.append(contender)
    return found


def compare(binary: Path, expected: Path, actual: Path) -> None:
    """An optimiser's folder has the same plan, and the same gains of every row."""
    if not expected.is_dir():
        call(binary, "compare", expected, actual)
    for path in expected.glob("*.csv"):
        if path.read_text() != (actual / path.name).read_text():
            raise ProgramError(f"{path.name} differs")


def differences(binary: Path, case: Case, contenders: Sequence[Contender]) -> list[str]:
    """What went wrong in one case; nothing if every contender gave the reference's bits."""
    problems = []
    with tempfile.TemporaryDirectory() as name:
        expected, actual = Path(name, "reference"), Path(name, "contender")
        command = [binary, *case.command, *overrides(case.settings), "--force"]
        call_json(*command, "--backend", "reference", "-o", expected)
        for contender in contenders:
            try:
                call(
                    *contender.launcher(),
                    *command,
                    *case.options,
                    "--backend",
                    contender.backend,
                    "-o",
                    actual,
                    env=contender.environment(),
                )
                compare(binary, expected, actual)
            except ProgramError as error:
                problems.append(f"{case.name} on {contender}:\n{error}")
    return problems


def gpu_contenders(binary: Path) -> list[Contender]:
    """Every kernel must run, except tensor on a GPU that is too old for it."""
    listed = backends(binary)
    for name in GPU_BACKENDS:
        reason = listed[name].get("reason", "")
        if reason and not (name == "tensor" and reason.startswith("it needs sm_")):
            raise ProgramError(f"the {name} backend cannot run: {reason}")
    print(f"GPU: {listed['lean']['device']}")
    return [Contender(name) for name in GPU_BACKENDS if listed[name]["usable"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    arguments = parser.parse_args()
    cases = [case for case in CASES if arguments.only in case.name]
    try:
        on_gpu = gpu_contenders(arguments.binary)
        contenders = cpu_contenders(arguments.binary) + on_gpu
        work = [(case, contenders) for case in cases]
        if shutil.which("compute-sanitizer"):
            watched = [Contender(each.backend, "", tool) for each in on_gpu for tool in SANITIZER_TOOLS]
            work = [(case, [each]) for case in cases if case.sanitize for each in watched] + work
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            outcomes = list(pool.map(lambda item: differences(arguments.binary, *item), work))
    except ProgramError as error:
        print(f"Validation failed: {error}", file=sys.stderr)
        return 1

    problems = [problem for outcome in outcomes for problem in outcome]
    runs = sum(len(each) for _, each in work)
    print(*problems, sep="\n\n")
    print(f"{len(cases)} cases on {', '.join(map(str, contenders))}, against the reference")
    print(f"{len(work) - len(cases)} runs under compute-sanitizer's {' and '.join(SANITIZER_TOOLS)}")
    print(f"{runs - len(problems)} passed, {len(problems)} failed")
    return 1 if problems or not runs else 0


if __name__ == "__main__":
    sys.exit(main())
