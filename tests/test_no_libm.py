"""No result depends on the C library's maths, whose last bits differ between versions and processors.

Device code has no symbols to inspect, but shares its formulas with the objects inspected here.
"""

import re
import subprocess

import pytest
from harness import BINARY, ROOT

# IEEE 754 leaves these one possible result, in each precision.
EXACT = {
    name + precision
    for names in (
        ("sqrt", "fma", "fmod", "remainder", "fmin", "fmax", "fabs", "copysign", "nextafter"),
        ("floor", "ceil", "trunc", "round", "lround", "llround", "rint", "lrint", "llrint", "nearbyint"),
        ("ldexp", "scalbn", "frexp", "modf"),
    )
    for name in names
    for precision in ("", "f")
}


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(*arguments):
    """Each as its file and its name."""
    return re.findall(r"^(.+): ([^@ ]+)", output("nm", "-AP", *arguments), flags=re.MULTILINE)


@pytest.fixture(scope="module")
def inexact():
    libm = output("cc", "-print-file-name=libm.so.6").strip()
    return {name for _, name in symbols("--dynamic", "--defined-only", libm)} - EXACT


def inexact_calls(objects, inexact):
    return [(path, name) for path, name in symbols("--undefined-only", *objects) if name in inexact]


@pytest.mark.parametrize("folder", ["src", "cuda"])
def test_only_exact_functions_of_libm_are_called(folder, inexact):
    # By way of the sources, since the build folder may hold the objects of deleted ones.
    sources = [path.relative_to(ROOT) for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".cu")]
    objects = [
        path
        for source in sources
        for path in (BINARY.parent / source.parent).glob("*.o")
        if path.name.startswith(f"{source.stem}.")
    ]
    assert objects, f"there are no objects of {folder}/ beside {BINARY}"
    assert inexact_calls(objects, inexact) == []


@pytest.mark.parametrize(("call", "name"), [("pow(x, 1.7)", "pow"), ("sinf(x)", "sinf")])
def test_a_planted_call_is_found(tmp_path, inexact, call, name):
    source, planted = tmp_path / "planted.c", tmp_path / "planted.o"
    source.write_text(f"#include <math.h>\ndouble planted(double x) {{ return fmod(x, 3) + {call}; }}\n")
    output("cc", "-O2", "-c", source, "-o", planted)
    assert inexact_calls([planted], inexact) == [(str(planted), name)]
