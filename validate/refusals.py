"""Goes past each limit in docs/limits.md, and prints the processor time of the refusal, the least of three.

Exits with status 1 if an input is not refused. It writes files of up to 256 MiB.
"""

import argparse
import itertools
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from program import DEFAULT_BINARY

FILE_BYTES = 256 << 20
SECTORS = 200_000
GIVE_UP_S = 10
TRIES = 3

SECTOR = '{ name = "s#"; x_m = #; y_m = #; azimuth_deg = 120; },\n'
POINT = "{ x_m = #; y_m = 0; },\n"
LISTED = 'layout = { type = "list"; sectors = (\n'
OVERRIDES = "overrides = (\n"
CSV = "check --set layout.type=file --set layout.file=input"
HEADER, ROW = "name,x_m,y_m,azimuth_deg\n", "s#,12.125,#e-1,120\n"
TOO_LONG = "--set drops=1e9 --set slots=1e9"
LARGEST_HEX = "--set layout.rings=100 --set layout.sectors_per_site=6"


class Lines(NamedTuple):
    """`line` again and again, with its number in place of each #. With no count it fills a file."""

    line: str
    times: int | None = None


class Case(NamedTuple):
    name: str
    command: str
    message: str
    parts: tuple[str | Lines, ...] = ()  # of the file "input"


def listed(count: int | None) -> tuple[str | Lines, ...]:
    return LISTED, Lines(SECTOR, count), ");};"


CASES = [
    Case("config, endless", "check /dev/zero", "256 MiB"),
    Case("config, endless pipe", "check /dev/stdin", "256 MiB"),
    Case("sector list, endless", "check --set layout.type=file --set layout.file=/dev/zero", "256 MiB"),
    Case("UE list, endless", "check --set ue.file=/dev/zero", "256 MiB"),
    Case("antenna file, endless", "check --set sector.antenna=/dev/zero", "256 MiB"),
    Case("nesting, full file", "check input", "nested", ("drops = ", Lines("(" * 4096))),
    Case("nesting, after 200,000 sectors", "check input", "nested", (*listed(SECTORS), "a = " + "(" * 17)),
    Case("nesting, --set", "check --set drops=" + "(" * 100_000, "nested"),
    Case("keys, full file", "check input", "keys", (Lines("k# = 1;\n"),)),
    Case("keys, --set", "check" + "".join(f" --set k{n}=1" for n in range(40_000)), "keys"),
    Case("listed sectors, one over", "check input", "200000", listed(SECTORS + 1)),
    Case("listed sectors, full file", "check input", "200000", listed(None)),
    Case("overrides, full file", "check input", "200000", ("layout = {", OVERRIDES, Lines(POINT), ");};")),
    Case("interferers, full file", "check input", "10000", ("interferers = (", Lines(POINT), ");")),
    Case("numbers, full file", "check input", "200000", ("ue = { area_m = [", Lines("#," * 99), "]; };")),
    Case("sector list, one over", CSV, "200000", (HEADER, Lines(ROW, SECTORS + 1))),
    Case("sector list, full file", CSV, "200000", (HEADER, Lines(ROW))),
    Case("sector list, full file with accents", CSV, "200000", (HEADER, Lines("é" + ROW))),
    Case("sector list, full file in Windows-1252", CSV, "200000", (HEADER, Lines("\udce9" + ROW))),
    Case(
        "sector list, full file of 60 columns",
        CSV,
        "200000",
        ("remark," * 56 + HEADER, Lines("some text," * 56 + ROW)),
    ),
    Case("columns, full file", CSV, "16384", (HEADER, Lines("1," * 4096))),
    Case("rings", "check --set layout.rings=101", "to 100"),
    Case("UEs", f"check {LARGEST_HEX} --set ue.per_sector=1e8", "100000000"),
    Case(
        "second network's UEs, 200,000 listed sectors",
        "check input --set second_network.layout=co_sited --set second_network.ues_per_sector=501",
        "100000000",
        listed(SECTORS),
    ),
    Case("work, largest hexagon", f"check {LARGEST_HEX} {TOO_LONG}", "over all drops"),
    Case("work, 200,000 listed sectors", f"check input {TOO_LONG}", "over all drops", listed(SECTORS)),
    Case("work, 200,000 rows", f"{CSV} {TOO_LONG}", "over all drops", (HEADER, Lines(ROW, SECTORS))),
    Case(
        "work, 50,000 sectors overridden by name",
        f"check input {TOO_LONG}",
        "over all drops",
        (LISTED, Lines(SECTOR, 50_000), ");", OVERRIDES, Lines('{ name = "s#"; },', 50_000), ");};"),
    ),
    Case(
        "work, 100,000 sectors with a warning",
        f"check input --set sector.antenna=isotropic {TOO_LONG}",
        "over all drops",
        (LISTED, Lines("{ x_m = #; y_m = 0; elements = 2; },\n", 100_000), ");};"),
    ),
    Case(
        "work, a million UEs in a list",
        f"check --set ue.file=input {TOO_LONG}",
        "over all drops",
        ("x_m,y_m\n", Lines("#,0.5\n", 1_000_000)),
    ),
    Case(
        "work, second network",
        "check --set second_network.layout=co_sited --set second_network.ues_per_sector=1e6 --set slots=1e9",
        "samples",
    ),
    Case("pixels", f"map {LARGEST_HEX} --set map.pixel_m=0.01", "pixels"),
    Case("pixels, 200,000 listed sectors", "map input --set map.pixel_m=0.01", "pixels", listed(SECTORS)),
    Case("combinations, one range", "sweep --vary seed=0:9e18:1", "combinations"),
    Case("combinations, two ranges", "sweep --vary seed=1:10000:1 --vary drops=1:10000:1", "combinations"),
    Case("the last of 10,000 combinations", "sweep --vary seed=1:100:1 --vary drops=1:99:1,2e9", "drops"),
    Case("the last 100 of 10,000 combinations", "sweep --vary drops=1:99:1,2e9 --vary seed=1:100:1", "drops"),
]


def expand(parts: Iterable[str | Lines]) -> Iterator[bytes]:
    for part in parts:
        if isinstance(part, str):
            yield part.encode()
            continue
        room, line = FILE_BYTES - 4096, part.line.encode(errors="surrogateescape")
        for number in itertools.islice(itertools.count(), part.times):
            text = line.replace(b"#", b"%d" % number)
            room -= len(text)
            if room < 0:
                break
            yield text


def children_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(binary: Path, case: Case, folder: Path) -> tuple[float, bool]:
    """The seconds, and whether the refusal was the right one."""
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        start_s = children_s()
        done = subprocess.run(
            [binary, *shlex.split(case.command)],
            cwd=folder,
            stdin=endless.stdout,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (GIVE_UP_S, GIVE_UP_S)),
            check=False,
        )
        seconds = children_s() - start_s
    return seconds, done.returncode == 2 and case.message.encode() in done.stderr.rpartition(b"error: ")[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--only", default="", help="the cases whose names hold this text")
    arguments = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            if arguments.only in case.name:
                with Path(folder, "input").open("wb") as file:
                    file.writelines(expand(case.parts))
                tries = [measure(arguments.binary.resolve(), case, Path(folder)) for _ in range(TRIES)]
                seconds, refused = min(time for time, _ in tries), all(right for _, right in tries)
                remark = ": NOT REFUSED" if not refused else ": over a second" if seconds > 1 else ""
                print(f"{seconds:6.2f} s  {case.name}{remark}", flush=True)
                passed &= refused
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
