"""sectorsim compare: it misses no bit, ignores /run, and refuses what is not a whole output."""

import json
import shutil

import h5py
import numpy as np
import pytest
from harness import read_datasets, run, sample_and_whole, write_config
from spoiled_files import SPOILERS, replace

CONFIG = {"drops": 2, "slots": 3, "layout.rings": 0, "output": {"links": True, "samples": True}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    run("run", write_config(folder, CONFIG), "-o", folder / "a.h5")
    return folder / "a.h5"


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copy(original, tmp_path / "b.h5")


def compare(first, second, status):
    result = json.loads(run("compare", first, second, "--json", status=status).stdout)
    assert result["identical"] == (status == 0)
    return result


def differences(first, second):
    return {entry["dataset"]: entry["detail"] for entry in compare(first, second, 1)["differences"]}


def put(path, name, values):
    with h5py.File(path, "r+") as file:
        file.pop(name, None)
        file[name] = values


def flip_last_value(path, name):
    with h5py.File(path, "r+") as file:
        values = np.array(file[name][()])
        values.reshape(-1).view(np.uint8)[-values.itemsize] ^= 1
        file[name][()] = values


def test_a_copy_is_identical_in_every_dataset(original, copy):
    result = compare(original, copy, 0)
    assert (result["datasets"], result["notes"]) == (len(read_datasets(original)), [])
    assert "identical" in run("compare", original, copy).stdout


@pytest.mark.parametrize("stride", sample_and_whole(7, 1))
def test_one_flipped_bit_in_any_dataset_is_named(original, copy, stride):
    for name, values in list(read_datasets(original).items())[::stride]:
        flip_last_value(copy, name)
        found = differences(original, copy)
        assert list(found) == [f"/{name}"]
        last = [size - 1 for size in values.shape]
        assert found[f"/{name}"].startswith(f"1 of {values.size} values differ, first at {last}")
        flip_last_value(copy, name)


def test_text_names_the_difference_and_quiet_gives_only_the_status(original, copy):
    flip_last_value(copy, "ue/sir_db")
    assert "/ue/sir_db: 1 of 60" in run("compare", original, copy, status=1).stdout
    assert run("compare", original, copy, "--quiet", status=1).stdout == ""


@pytest.mark.parametrize("shape", [(2_500_000,), (3, 7, 120_001), (2, 1_100_000)])
def test_a_large_dataset_is_compared_to_its_end(copy, tmp_path, shape):
    put(copy, "large", np.zeros(shape, np.float32))
    other = shutil.copy(copy, tmp_path / "c.h5")
    flip_last_value(other, "large")
    assert f"first at {[size - 1 for size in shape]}" in differences(copy, other)["/large"]


def test_bits_count_and_not_values(copy, tmp_path):
    put(copy, "odd", [np.nan, 0.0])
    other = shutil.copy(copy, tmp_path / "c.h5")
    put(other, "odd", [np.nan, -0.0])
    assert differences(copy, other) == {"/odd": "1 of 2 values differ, first at [1]: 0 against -0"}


def test_run_alone_is_ignored(original, copy):
    put(copy, "run/extra", [1])
    with h5py.File(copy, "r+") as file:
        file["run"].attrs["backend"] = "another"
    assert compare(original, copy, 0)["notes"] == []
    put(copy, "running/extra", [1])
    assert list(differences(original, copy)) == ["/running/extra"]


@pytest.mark.parametrize("attribute", ["sectorsim_version", "config"])
def test_another_version_or_config_is_only_a_note(original, copy, attribute):
    with h5py.File(copy, "r+") as file:
        file.attrs[attribute] = "something else"
    (note,) = compare(original, copy, 0)["notes"]
    assert attribute in note
    assert "something else" in note
    assert note in run("compare", original, copy).stdout


def test_a_missing_dataset_or_group_differs_either_way_round(original, copy):
    with h5py.File(copy, "r+") as file:
        gone = ["/ue/sir_db", *(f"/samples/{name}" for name in file["samples"])]
        del file["ue/sir_db"], file["samples"]
    expected = dict.fromkeys(gone, f"only in {original}")
    assert differences(original, copy) == differences(copy, original) == expected


@pytest.mark.parametrize(
    ("change", "word"),
    [(np.ravel, "shapes"), (np.transpose, "shapes"), (lambda values: values.view(np.int32), "types")],
)
def test_the_same_bytes_in_another_form_differ(original, copy, change, word):
    put(copy, "ue/x_m", change(read_datasets(original)["ue/x_m"]))
    assert word in differences(original, copy)["/ue/x_m"]


def test_another_seed_differs_and_the_count_is_whole(original, tmp_path):
    run("run", write_config(tmp_path, CONFIG | {"seed": 2}), "-o", tmp_path / "b.h5")
    a, b = read_datasets(original), read_datasets(tmp_path / "b.h5")
    result = compare(original, tmp_path / "b.h5", 1)
    assert result["differing"] == sum(a[name].tobytes() != b[name].tobytes() for name in a)
    assert "seed = 2" in result["notes"][0]


@pytest.mark.parametrize("way", SPOILERS)
def test_what_is_not_a_whole_output_is_refused_in_one_line(original, copy, way):
    SPOILERS[way](copy)
    for pair in (original, copy), (copy, original), (copy, copy):
        done = run("compare", *pair, status=2)
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        assert str(copy) in line


def test_compression_and_a_link_within_the_file_change_nothing(original, copy):
    replace(lambda file, name, values: file.create_dataset(name, data=values, compression="gzip"))(copy)
    with h5py.File(copy, "r+") as file:
        file.move("ue/x_m", "run/moved")
        file["ue/x_m"] = h5py.SoftLink("/run/moved")
    assert compare(original, copy, 0)["datasets"] == len(read_datasets(original))


@pytest.mark.parametrize("at_least", sample_and_whole(10, 60))
def test_a_damaged_byte_is_refused_unless_the_datasets_can_be_told(original, copy, at_least):
    whole, statuses = original.read_bytes(), set()
    for tried, place in enumerate(np.random.default_rng(1).integers(len(whole), size=60)):
        if tried >= at_least and statuses == {0, 1, 2}:
            break
        copy.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        done = run("compare", original, copy, status=None)
        statuses.add(done.returncode)
        assert done.stderr.count("\n") == (done.returncode == 2)
    assert statuses == {0, 1, 2}
