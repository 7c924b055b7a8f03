"""What make asks of nvcc: its version, and the architectures of each target. nvcc is a stand-in here."""

import os
import re
import subprocess

import pytest
from harness import ROOT

ALL = [75, 80, 86, 90, 100]


@pytest.fixture
def make(tmp_path):
    """Runs make on a machine with that CUDA and those GPUs, without the settings of the make outside."""

    def stand_in(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def call(*arguments, cuda="12.8", gpus=""):
        stand_in("nvidia-smi", f"printf '%s\\n' {gpus or 'No devices were found'}")
        stand_in(
            "nvcc",
            f"""case $1 in
            --version) echo 'Cuda compilation tools, release {cuda}, V{cuda}.89' ;;
            --list-gpu-code) printf 'sm_%s\\n' 70 75 80 86 87 89 90 100 ;;
            esac""",
        )
        command = ["make", "-C", ROOT, f"BUILD={tmp_path}/build", *arguments]
        environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)

    return call


def targets(dry_run):
    """For each kernel, the PTX that each of its architectures is made from. The last must come with it."""
    assert dry_run.returncode == 0, dry_run.stderr
    found = {}
    for flags, kernel in re.findall(r"nvcc (.*) -c cuda/(\w+)\.cu ", dry_run.stdout):
        *pairs, embedded = re.findall(r"arch=(\w+),code=(\w+)", flags)
        assert embedded == (pairs[-1][0],) * 2
        found[kernel] = {
            int(code.removeprefix("sm_")): int(ptx.removeprefix("compute_")) for ptx, code in pairs
        }
    return found


def architectures(dry_run):
    """Those that all kernels would be compiled for."""
    (codes,) = {tuple(each) for each in targets(dry_run).values()}
    return list(codes)


@pytest.mark.parametrize("cuda", ["9.2", "11.5", "11.7", ""])
def test_an_old_cuda_is_refused_before_anything_is_compiled(make, tmp_path, cuda):
    done = make("-j2", cuda=cuda)
    assert done.returncode != 0
    assert f"need CUDA 11.8 or newer, but {tmp_path}/nvcc is from CUDA {cuda}" in done.stderr
    assert "NVCC= to build for the CPU alone" in done.stderr
    assert not list(tmp_path.rglob("*.o"))


@pytest.mark.parametrize(
    ("cuda", "settings"), [("11.8", []), ("12.0", []), ("11.10", []), ("11.5", ["NVCC="])]
)
def test_a_newer_cuda_or_none_is_accepted(make, tmp_path, cuda, settings):
    done = make(f"{tmp_path}/build/settings/nvcc", *settings, cuda=cuda)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("words", "gpus", "expected"),
    [
        ("all", "9.0", ALL),
        ("install", "9.0", ALL),
        ("run", "", [75]),
        ("run", "9.0", [90]),
        ("run", "8.9", [86]),
        ("run", "12.0", [100]),  # newer than this nvcc
        ("run", "10.0 8.0 8.0", [80, 100]),
        ("run ARCH=sm_80", "9.0", [80]),
        ("test", "9.0", [90]),
        ("test ARCH=all", "9.0", ALL),
    ],
)
def test_the_architectures_of_a_first_build(make, words, gpus, expected):
    assert architectures(make("-n", *words.split(), gpus=gpus)) == expected


@pytest.mark.parametrize(
    ("last", "gpus", "expected"),
    [
        ("NVCC=nvcc\nARCH=", "9.0", ALL),
        ("NVCC=nvcc\nARCH=all", "9.0", ALL),
        ("NVCC=nvcc\nARCH=80", "", [80]),
        ("NVCC=nvcc\nARCH=75", "9.0", [90]),
        ("NVCC=\nARCH=", "", [75]),
    ],
)
def test_the_architectures_after_another_build(make, tmp_path, last, gpus, expected):
    (tmp_path / "build/settings").mkdir(parents=True)
    (tmp_path / "build/settings/all").write_text(last + "\n")
    assert architectures(make("-n", "run", gpus=gpus)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [("80 86 90 100 120", [80, 80, 90, 100, 100]), ("75 86 120", [75, 86, 120])],
)
def test_only_kernels_that_are_not_tuned_to_a_family_share_ptx(make, words, expected):
    for kernel, ptx in targets(make("-n", f"ARCH={words}")).items():
        tuned = kernel in ("lean", "heavy", "tensor")
        assert list(ptx.values()) == (list(ptx) if tuned else expected), kernel
        assert tuned or "ARCHITECTURE" not in (ROOT / "cuda" / f"{kernel}.cu").read_text()
