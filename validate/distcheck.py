"""Installs sectorsim as a user would, from the `make dist` archive: with clang, or with gcc if clang built
the binary at hand.

With the sources gone, the installation must simulate and report, and give that binary's bits in every case
of cases.py, on both CPU backends. Exit status: 0 if all of that holds, 1 otherwise.
"""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import CASES, Case
from equality import compare
from program import DEFAULT_BINARY, ROOT, ProgramError, call, overrides

CPU_BACKENDS = ("reference", "cpu")
# What a calling make or shell may have set, and a user's first build would not have.
INHERITED = (
    *("MAKEFLAGS", "MFLAGS", "BUILD", "DESTDIR", "SECTORSIM_PYTHON"),
    *("MPI", "NVCC", "ARCH", "SANITIZE", "STATIC_HDF5"),
)


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ProgramError(problem)


def make_archive(tree: Path, folder: Path) -> Path:
    call("make", "-C", tree, "dist", f"BUILD={folder}")
    (archive,) = folder.glob("*.tar.gz")
    return archive


def unpack(archive: Path, folder: Path) -> Path:
    folder.mkdir()
    call("tar", "-xf", archive, "-C", folder)
    return folder / archive.name.removesuffix(".tar.gz")


def install(tree: Path, compiler: str, prefix: Path, jobs: int) -> None:
    """The second make has none of the first one's settings, and must install its binary all the same."""
    call("make", "-C", tree, f"-j{jobs}", f"CC={compiler}", "NVCC=", "WERROR=1")
    built = (tree / "build" / "sectorsim").read_bytes()
    call("make", "-C", tree, "install", f"PREFIX={prefix}")
    require((prefix / "bin" / "sectorsim").read_bytes() == built, "make install built another binary")
    shutil.rmtree(tree)


def use(prefix: Path, folder: Path) -> None:
    folder.mkdir()
    path = os.pathsep.join([str(prefix / "bin"), str(Path(sys.executable).parent), os.defpath])
    sectorsim = ("env", "-C", folder, f"PATH={path}", "sectorsim")
    call(*sectorsim, "run", prefix / "share/sectorsim/configs/town.cfg", *overrides(["drops=2", "slots=2"]))
    call(*sectorsim, "report", "town.h5")
    require("Market-1" in (folder / "town.html").read_text(encoding="utf-8"), "the report lacks the sectors")


def uninstall(prefix: Path) -> None:
    call("make", "-C", ROOT, "uninstall", f"PREFIX={prefix}")
    left = [str(path) for path in prefix.rglob("*") if not path.is_dir() or path.name == "sectorsim"]
    require(not left, f"make uninstall left {', '.join(left)}")


def differences(case: Case, built: Path, installed: Path) -> list[str]:
    """Holds the installed backends to `built`, whose own backends tests/test_equality.py holds together."""
    runs = [(built, "cpu"), *((installed, backend) for backend in CPU_BACKENDS)]
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        for number, (binary, backend) in enumerate(runs):
            output = Path(folder, str(number))
            options = ("--backend", backend, "--threads", 1, "-o", output)
            try:
                call(binary, *case.command, *overrides(case.settings), *options)
                if number:
                    compare(binary, Path(folder, "0"), output)
            except ProgramError as error:
                problems.append(f"{case.name}, {binary}, {backend}:\n{error}")
    return problems


def check(built: Path, work: Path, jobs: int) -> None:
    archive = make_archive(ROOT, work / "dist")
    tree = unpack(archive, work / "unpacked")
    again = make_archive(tree, work / "dist-again")
    require(again.read_bytes() == archive.read_bytes(), "the unpacked archive makes another; see make/dist")
    print(f"{archive.name}, unpacked, makes the same archive", flush=True)

    compiler = "gcc" if "clang" in call("readelf", "-p", ".comment", built) else "clang"
    prefix = work / f"built with {compiler}"
    install(tree, compiler, prefix, jobs)
    use(prefix, work / "user")
    print(f"{tree.name}, {prefix.name} and installed, runs and reports", flush=True)

    with ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(lambda case: differences(case, built, prefix / "bin" / "sectorsim"), CASES)
        problems = [problem for outcome in outcomes for problem in outcome]
    require(not problems, "\n\n".join(problems))
    print(f"gcc and clang give the same bits in {len(CASES)} cases, on {' and '.join(CPU_BACKENDS)}")
    uninstall(prefix)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    arguments = parser.parse_args()
    for name in INHERITED:
        os.environ.pop(name, None)
    try:
        with tempfile.TemporaryDirectory() as work:
            check(arguments.binary.resolve(), Path(work), arguments.jobs)
    except ProgramError as error:
        print(f"distcheck failed: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
