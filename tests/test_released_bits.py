"""The shipped configs give the bits of 0.2.0, its outputs rerun, and its checkpoints resume."""

import hashlib
import json
import tarfile
from pathlib import Path

import pytest
from corrections import as_released, with_placeholders
from harness import ROOT, read_datasets, run, sampled

RELEASE = ROOT / "tests" / "compatibility" / "0.2.0"
SHIPPED = json.loads((RELEASE / "shipped.json").read_text())
CORRECTED = {"scheduled": "the outage under FTP"}  # the checkpoints whose jobs have other results now


def digest(datasets, names):
    whole = hashlib.sha256()
    for name in names:
        whole.update(
            f"{name} {datasets[name].shape} {datasets[name].dtype}".encode() + datasets[name].tobytes()
        )
    return whole.hexdigest()[:16]


def members(archive, ending):
    with tarfile.open(RELEASE / archive) as files:
        return [name for name in files.getnames() if name.endswith(ending)]


def unpack(archive, prefix):
    with tarfile.open(RELEASE / archive) as files:
        for member in files:
            if member.name.startswith(prefix):
                Path(member.name).write_bytes(files.extractfile(member).read())


def assert_holds_all_of(new, stored):
    expected = read_datasets(stored)
    actual = as_released(read_datasets(new), expected)
    assert expected
    assert [name for name in expected if digest(actual, [name]) != digest(expected, [name])] == []


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_config_gives_what_it_gave(name):
    stored = SHIPPED[name]
    run("run", ROOT / "configs" / f"{name}.cfg", *stored["options"].split(), "-o", "out.h5")
    datasets = with_placeholders(read_datasets(Path("out.h5")))
    assert {names: digest(datasets, names.split()) for names in stored["digests"]} == stored["digests"]


@pytest.mark.parametrize("name", sampled(members("outputs.tar.xz", ".h5"), lambda index, _: index % 2))
def test_an_output_reruns_without_its_input_files(name):
    unpack("outputs.tar.xz", name)
    run("map" if name.startswith("map") else "run", name, "-o", "again.h5")
    assert_holds_all_of(Path("again.h5"), Path(name))


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "name", sorted({Path(name).stem for name in members("checkpoints.tar.xz", ".cfg")} - CORRECTED.keys())
)
def test_a_checkpoint_resumes(name):
    unpack("checkpoints.tar.xz", name)
    done = run("run", f"{name}.cfg", "-o", f"{name}.h5", "--resume", "--json")
    assert 0 < json.loads(done.stdout)["resumed_share"] < 1
    assert_holds_all_of(Path(f"{name}.h5"), Path(f"{name}-whole.h5"))
    run("run", f"{name}.cfg", "-o", "plain.h5")
    run("compare", "plain.h5", f"{name}.h5")


@pytest.mark.sanitized
@pytest.mark.parametrize("name", CORRECTED)
def test_work_with_a_corrected_result_is_refused(name):
    unpack("checkpoints.tar.xz", name)
    for output in f"{name}.h5", f"{name}-whole.h5":
        message = run("run", f"{name}.cfg", "-o", output, "--resume", status=2).stderr
        assert "from sectorsim 0.2.0" in message
        assert CORRECTED[name] in message
    run("run", f"{name}.cfg", "-o", "plain.h5")
    assert_holds_all_of(Path("plain.h5"), Path(f"{name}-whole.h5"))
