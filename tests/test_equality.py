"""Every backend gives the reference's bits. The GPU half is what `make validate` runs."""

import os
import subprocess
import sys

import pytest
from cases import CASES
from equality import cpu_contenders, differences, gpu_contenders
from harness import BINARY, ROOT
from occupancy import blocks_per_sm
from program import ProgramError

# Heavy, of usual sizes, and with no branch that the other quick cases miss.
SLOW = (
    "default scenario",
    "clusters, downlink, crowded, Shannon",
    "clusters, uplink, reciprocity, irc",
    "clusters, uplink, type2, irc",
)


@pytest.fixture(scope="module")
def on_gpu():
    try:
        return gpu_contenders(BINARY)
    except ProgramError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def on_cpu():
    contenders = cpu_contenders(BINARY)
    assert contenders
    return contenders


def marked(index, case):
    if index % 4 and not case.sanitize:
        return pytest.param(case, marks=pytest.mark.exhaustive)
    return pytest.param(case, marks=[pytest.mark.slow] if case.name in SLOW else [])


@pytest.mark.parametrize("case", [marked(*each) for each in enumerate(CASES)], ids=lambda case: case.name)
def test_cpu_equals_reference(case, on_cpu):
    assert differences(BINARY, case, on_cpu) == []


@pytest.mark.parametrize("case", [case for case in CASES if case.sanitize], ids=lambda case: case.name)
def test_gpu_equals_reference(case, on_gpu):
    assert differences(BINARY, case, on_gpu) == []


def test_validation_fails_where_no_gpu_runs():
    command = [sys.executable, ROOT / "validate" / "equality.py", "--binary", BINARY]
    done = subprocess.run(
        command, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert "cannot run" in done.stderr


@pytest.mark.parametrize(
    ("threads", "registers", "shared_bytes", "expected"),
    [
        (512, 32, 1000, (4, "registers + threads")),  # 65,536 / (512 x 32)
        (512, 33, 1000, (3, "registers")),  # 33 registers cost 40
        (512, 128, 1000, (1, "registers")),
        (128, 32, 57344, (4, "shared memory")),  # 228 KiB / (56 + 1) KiB
        (128, 32, 57345, (3, "shared memory")),
    ],
)
def test_occupancy_on_hopper(threads, registers, shared_bytes, expected):
    assert blocks_per_sm(90, threads, registers, shared_bytes) == expected


@pytest.mark.parametrize(
    ("registers", "stack", "spills", "status"), [(32, 0, 0, 0), (33, 0, 0, 1), (32, 8, 0, 1), (32, 0, 4, 1)]
)
def test_register_budget(tmp_path, registers, stack, spills, status):
    log = tmp_path / "lean.cu.log"
    log.write_text(
        "ptxas info    : Compiling entry function 'lean' for 'sm_90'\n"
        f"    {stack} bytes stack frame, {spills} bytes spill stores, {spills} bytes spill loads\n"
        f"ptxas info    : Used {registers} registers, used 1 barriers\n"
    )
    command = ["awk", "-v", "enforce=1", "-f", ROOT / "cuda" / "resources.awk", log]
    assert subprocess.run(command, capture_output=True, check=False).returncode == status


@pytest.mark.parametrize(("second", "status"), [("kernel32", 0), ("kernel64", 1)])
def test_a_kernel_has_one_name_on_all_architectures(tmp_path, second, status):
    log = tmp_path / "support.cu.log"
    log.write_text(
        "ptxas info    : Compiling entry function 'kernel32' for 'sm_90'\n"
        f"ptxas info    : Compiling entry function '{second}' for 'sm_80'\n"
    )
    command = ["awk", "-v", "enforce=1", "-f", ROOT / "cuda" / "resources.awk", log]
    assert subprocess.run(command, capture_output=True, check=False).returncode == status
