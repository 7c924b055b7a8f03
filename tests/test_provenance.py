"""An output holds what is needed to run its job again."""

import re
import shutil

import h5py
import pytest
from harness import ROOT, read_datasets, run, write_config
from spoiled_files import SPOILERS

BRIEF = ["--set", "drops=2", "--set", "slots=2", "--set", "ue.per_sector=2"]
PANEL = ROOT / "configs" / "town" / "panel_65deg_t6.msi"
pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def town(tmp_path, in_empty_folder):
    """A folder with the town's config, list and antennas, and beside it their output, town.h5."""
    folder = tmp_path / "inputs"
    shutil.copytree(ROOT / "configs" / "town", folder / "town")
    shutil.copy(ROOT / "configs" / "town.cfg", folder)
    run("run", "inputs/town.cfg", *BRIEF)
    return folder


def test_an_output_reruns_after_its_inputs_are_gone_and_so_does_the_rerun(town):
    shutil.rmtree(town)
    run("run", "town.h5", "-o", "again.h5")
    run("run", "again.h5", "-o", "third.h5")
    assert run("compare", "town.h5", "third.h5").stdout.startswith("All ")


def test_the_copies_win_over_files_that_have_changed(town):
    sectors = town / "town" / "sectors.csv"
    sectors.write_text(sectors.read_text().replace(",28,43,", ",28,40,"))
    run("run", "town.h5", "-o", "again.h5")
    run("compare", "town.h5", "again.h5")
    run("run", town / "town.cfg", *BRIEF, "-o", "changed.h5")
    assert "sectors.csv differs" in run("compare", "town.h5", "changed.h5", status=1).stdout


def test_every_command_takes_an_output_with_overrides(town):
    tilt = ["--set", "sector[Market-1].mechanical_tilt_deg=7", "--set", "map.pixel_m=200"]
    run("run", town / "town.cfg", *BRIEF, *tilt, "-o", "expected.h5")
    run("map", town / "town.cfg", *BRIEF, *tilt, "-o", "expected-map.h5")
    explained = run("explain", town / "town.cfg", *BRIEF, "--ue", 3).stdout
    shutil.rmtree(town)
    run("run", "town.h5", *tilt, "-o", "tilted.h5")
    run("map", "town.h5", *tilt)
    run("sweep", "town.h5", "--vary", "seed=1,2")
    run("compare", "expected.h5", "tilted.h5")
    run("compare", "expected-map.h5", "town-map.h5")
    run("compare", "town.h5", "town-sweep/seed=1.h5")
    assert run("explain", "town.h5", "--ue", 3).stdout == explained
    with h5py.File("town.h5") as file:
        assert run("check", "town.h5").stdout.startswith(file.attrs["config"])


def test_an_output_is_not_replaced_by_its_own_rerun(town):
    shutil.rmtree(town)
    assert "the input town.h5 itself" in run("run", "town.h5", "--force", status=2).stderr


def test_every_kind_of_input_is_kept(tmp_path):
    folder = tmp_path / "inputs"
    (folder / "lists").mkdir(parents=True)
    for name in "lists/near.msi", "far.pln", "unused.msi", "jammer.msi", "changed.msi", "replaced.msi":
        shutil.copy(PANEL, folder / name)
    rows = "x_m,y_m,azimuth_deg,antenna\n0,0,0,near\n300,0,90,far\n0,300,180,replaced\n"
    (folder / "lists" / "sectors.csv").write_text(rows, encoding="utf-16")
    (folder / "ues.csv").write_text("x_m,y_m\n50,70\n200,-40\n")
    config = {
        "slots": 2,
        "layout.type": "file",
        "layout.file": "lists/sectors.csv",
        "layout.overrides": [{"index": 2, "antenna": "changed.msi"}],
        "sector.antenna": "unused.msi",
        "ue.file": "ues.csv",
        "interferers": [{"x_m": 90, "y_m": 0, "height_m": 9, "power_dbm": 20, "antenna": "jammer.msi"}],
    }
    run("run", write_config(folder, config), "-o", "first.h5")
    shutil.rmtree(folder)
    run("run", "first.h5", "-o", "again.h5")
    run("compare", "first.h5", "again.h5")


def test_the_manuals_script_unpacks_the_inputs(town, tmp_path):
    manual = (ROOT / "docs" / "output.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"## Rerunning\n.*?```python\n(.*?)```", manual, flags=re.DOTALL)
    exec(script, {})
    run("run", "town.h5", "--set", "layout.file=unpacked/sectors.csv", "-o", "again.h5")
    run("compare", "town.h5", "again.h5")
    originals = {path.name: path.read_text() for path in (town / "town").iterdir()}
    assert {path.name: path.read_text() for path in (tmp_path / "unpacked").iterdir()} == originals


@pytest.mark.usefixtures("town")
def test_inputs_add_no_dataset():
    assert not [name for name in read_datasets("town.h5") if name.startswith("inputs")]


def test_a_foreign_hdf5_file_is_no_config():
    h5py.File("other.h5", "w").close()
    assert "not a finished sectorsim output" in run("check", "other.h5", status=2).stderr


@pytest.mark.parametrize("way", ["half", "newer", "link to a pipe", "config longer", "config far longer"])
def test_a_damaged_output_is_neither_rerun_nor_taken_for_finished(way, tmp_path):
    run("run", *BRIEF, "-o", "out.h5")
    SPOILERS[way](tmp_path / "out.h5")
    for words in ["check", "out.h5"], ["run", *BRIEF, "-o", "out.h5", "--resume"]:
        (line,) = run(*words, status=2).stderr.splitlines()
        assert "out.h5" in line
