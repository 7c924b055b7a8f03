"""The sources keep the order that docs/architecture.md draws, and the library keeps to itself."""

import re
import subprocess

import pytest
from harness import BINARY, ROOT

SHARED = BINARY.with_name("libsectorsim.so.0")
# What would print, end or fork the caller's process, or change its state.
FORBIDDEN = {
    *("stdout", "stderr", "printf", "__printf_chk", "vprintf", "puts", "putchar", "perror"),
    *("exit", "_exit", "_Exit", "abort", "__assert_fail", "atexit", "fork", "vfork", "system", "popen"),
    *("signal", "__sysv_signal", "sigaction", "raise", "kill", "alarm"),
    *("setlocale", "setenv", "putenv", "unsetenv", "chdir", "umask", "setrlimit", "rand", "strtok"),
}


def drawn_order():
    (line,) = re.findall(r"^base < .*", (ROOT / "docs/architecture.md").read_text(), flags=re.MULTILINE)
    return line.split(" < ")


def backward_includes(folder, text):
    order = drawn_order()
    included = re.findall(r'^\s*#\s*include\s*["<]([^">]+)/[^/">]+[">]', text, flags=re.MULTILINE)
    return [name for name in included if name not in [*order[: order.index(folder) + 1], "data", "sys"]]


def test_the_page_draws_every_folder():
    folders = {path.name for path in (ROOT / "src").iterdir()}
    assert len(folders) <= 10
    assert set(drawn_order()) == folders | {"cuda", "cli"}


def test_includes_go_one_way():
    assert backward_includes("drop", '#include "store/output.h"\n#include "../cli/json.h"') == [
        "store",
        "../cli",
    ]
    for folder in drawn_order():
        (path,) = (path for path in (ROOT / "src" / folder, ROOT / folder) if path.exists())
        for source in path.rglob("*.[ch]*"):
            assert not backward_includes(folder, source.read_text()), source


def symbols(*arguments):
    """Each as its kind and its name."""
    listing = subprocess.run(["nm", "-P", *arguments], capture_output=True, text=True, check=True).stdout
    return [(kind, name) for name, kind in re.findall(r"^([^@\s]+)\S* (\w)", listing, flags=re.MULTILINE)]


def library_objects():
    """The C ones. nvcc adds code of its own to the others, which registers the kernels."""
    sources = [path.relative_to(ROOT) for folder in ("src", "cuda") for path in (ROOT / folder).rglob("*.c")]
    objects = [
        path for source in sources for path in (BINARY.parent / source.parent).glob(f"{source.stem}.*o")
    ]
    assert len(objects) > 50
    return objects


@pytest.mark.slow  # the sanitizers add symbols
def test_the_libraries_export_the_header_and_nothing_else():
    declared = set(
        re.findall(r"^(?!typedef).*?\b(sectorsim_\w+)\(", (ROOT / "include/sectorsim.h").read_text(), re.M)
    )
    linkers_own = {"__bss_start", "_edata", "_end"}
    assert {name for _, name in symbols("--dynamic", "--defined-only", SHARED)} - linkers_own == declared
    assert {
        name for _, name in symbols("-g", "--defined-only", SHARED.with_name("libsectorsim.a"))
    } == declared


@pytest.mark.slow
def test_the_library_neither_prints_nor_touches_the_process():
    assert FORBIDDEN & {name for _, name in symbols("--undefined-only", BINARY.parent / "cli/main.o")}
    assert not FORBIDDEN & {name for _, name in symbols("--undefined-only", *library_objects())}


@pytest.mark.slow
def test_the_only_static_variable_is_the_lock_around_hdf5():
    tables = subprocess.run(["objdump", "-t", *library_objects()], capture_output=True, text=True, check=True)
    rows = re.findall(r" O (\S+)\t\S+ +(?:\.hidden )?(\S+)", tables.stdout)
    writable = {name for section, name in rows if not re.match(r"\.(rodata|data\.rel\.ro)", section)}
    assert writable == {"hdf5_lock"}
