"""What a release accepted and wrote still works. compatibility/README.md describes the fixtures."""

import csv
import io
import json
import re
import shlex
import shutil
import sys
import tarfile
from functools import cache
from pathlib import Path

import h5py
import pytest
from corrections import as_released
from harness import ROOT, read_datasets, run, write_config

FORMATS = sorted((ROOT / "tests" / "compatibility").glob("format*"))
MADE_IN = "/srv/sectorsim-example"
# Configs whose results were corrected, with the options that ask for what the release computed.
CORRECTED = {"map_deg": ["--set", "carrier.technology=nr"]}  # its list of EARFCNs got NR's RB count


@cache
def stored_files(release: Path) -> dict[str, bytes]:
    with tarfile.open(release / "outputs.tar.xz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def each(items_of, quick=lambda item: "report" not in item):
    """A case for each item of each release."""
    return [
        pytest.param(
            release, item, id=f"{release.name} {item}", marks=[] if quick(item) else [pytest.mark.exhaustive]
        )
        for release in FORMATS
        for item in items_of(release)
    ]


def outputs(release):
    return [name for name in stored_files(release) if name.endswith(".h5")]


def lines(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


@pytest.fixture
def folder(release, tmp_path, monkeypatch):
    """A copy of the release's folder, with the outputs unpacked."""
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)
    copy = shutil.copytree(release, tmp_path / "release")
    for name, content in stored_files(release).items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_bytes(content)
    return copy


def command_for(output):
    with h5py.File(output) as file:
        return "map" if "map" in file else "run"


def assert_holds_all_of(new, stored):
    """Later versions may add datasets."""
    expected, actual = read_datasets(stored), as_released(read_datasets(new), read_datasets(stored))
    assert expected
    assert not expected.keys() - actual.keys()
    with h5py.File(stored) as old_file, h5py.File(new) as new_file:
        for name, values in expected.items():
            assert (actual[name].shape, actual[name].dtype) == (values.shape, values.dtype), name
            assert new_file[name].attrs.get("units") == old_file[name].attrs.get("units"), name
            assert actual[name].tobytes() == values.tobytes(), name


def keys_in(config):
    """Dotted names; the items of a list count as members of it."""
    keys, groups, name = set(), [], ""
    for token in re.findall(r'"[^"]*"|\w+(?= =)|[{}()]', config.read_text()):
        if token in "{(":
            groups.append(name)
        elif token in "})":
            groups.pop()
        elif not token.startswith('"'):
            name = token
            keys.add(".".join(filter(None, [*groups, name])))
            continue
        name = ""
    return keys


@pytest.mark.parametrize("release", FORMATS, ids=lambda release: release.name)
def test_the_configs_use_every_released_key(release):
    used = {key for config in release.glob("*.cfg") for key in keys_in(config)}
    assert not set(lines(release / "keys.txt")) - used


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("release", "name"), each(lambda release: sorted({c.stem for c in release.glob("*.cfg")} - {"sweep"}))
)
def test_a_config_gives_what_it_gave(folder, name, backend):
    stored = folder / f"{name}.h5"
    options = ["--backend", backend, *CORRECTED.get(name, [])]
    run(command_for(stored), f"{name}.cfg", "-o", "new.h5", *options, cwd=folder)
    assert_holds_all_of(folder / "new.h5", stored)


@pytest.mark.parametrize("release", FORMATS, ids=lambda release: release.name)
def test_a_sweep_gives_the_files_and_table_that_it_gave(folder):
    run("sweep", "sweep.cfg", "--vary", "sector.power_dbm=40,46", "-o", "new", cwd=folder)
    stored, new = (
        list(csv.DictReader(io.StringIO((folder / name / "summary.csv").read_text())))
        for name in ("sweep", "new")
    )
    assert len(stored) == 2
    for old_row, new_row in zip(stored, new, strict=True):
        assert {
            item for item in old_row.items() if not re.search(r"(_p\d+|^edge.*)_ci95", item[0])
        } <= new_row.items()
        assert_holds_all_of(folder / "new" / old_row["file"], folder / "sweep" / old_row["file"])


@pytest.mark.parametrize(("release", "name"), each(outputs))
def test_the_config_in_an_output_gives_that_output(folder, name):
    with h5py.File(folder / name) as file:
        config = write_config(folder, file.attrs["config"].replace(MADE_IN, str(folder)))
    run(command_for(folder / name), config, "-o", folder / "new.h5")
    assert_holds_all_of(folder / "new.h5", folder / name)


@pytest.mark.parametrize(("release", "name"), each(outputs))
def test_compare_reads_every_dataset(folder, name):
    copy = shutil.copy(folder / name, folder / "copy.h5")
    result = json.loads(run("compare", folder / name, copy, "--json").stdout)
    assert result["identical"]
    assert result["datasets"] == len(read_datasets(copy))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "name"),
    each(
        lambda release: sorted({name.split("/")[0] for name in stored_files(release)}),
        quick=lambda name: name in ("open_loop.h5", "map_m.h5"),
    ),
)
def test_report_draws_an_output(folder, name):
    run("report", name, "-o", "page.html", cwd=folder)
    assert "<img" in (folder / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("release", "line"), each(lambda release: lines(release / "commands.txt")))
def test_a_command_keeps_its_exit_status(folder, line):
    status, *arguments = shlex.split(line)
    done = run(*arguments, status=None, cwd=folder)
    assert done.returncode == int(status), done.stderr


@pytest.mark.parametrize(
    "archive", sorted((ROOT / "tests" / "compatibility" / "resumable").iterdir()), ids=lambda path: path.name
)
def test_a_releases_work_is_resumed_and_rerun(archive, tmp_path):
    with tarfile.open(archive) as members:
        for member in members:
            (tmp_path / member.name).write_bytes(members.extractfile(member).read())
    assert "going on from 37.5%" in run("run", "job.cfg", "-o", "out.h5", "--resume", cwd=tmp_path).stderr
    assert_holds_all_of(tmp_path / "out.h5", tmp_path / "whole.h5")
    assert "finished already" in run("run", "job.cfg", "-o", "whole.h5", "--resume", cwd=tmp_path).stdout
    run("run", "whole.h5", "-o", "again.h5", cwd=tmp_path)
    assert_holds_all_of(tmp_path / "again.h5", tmp_path / "whole.h5")
