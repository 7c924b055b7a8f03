"""The HDF5 file: its layout, how it comes to exist, and its summary against NumPy and SciPy."""

import os
import resource
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import BINARY, read_datasets, run, simulate, write_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

SIZES = {"drop": 5, "slot": 2, "ue": 12, "sector": 3, "rb": 7}
SMALL = {"drops": 5, "slots": 2, "layout.rings": 0, "ue.per_sector": 4, "carrier.resource_blocks": 7}
EVERYTHING = SMALL | {"output.links": True, "output.samples": True}
LAYOUT = {
    "sector": (("sector",), "x_m y_m height_m azimuth_deg power_dbm"),
    "ue": (
        ("drop", "ue"),
        "x_m y_m height_m indoor serving_sector coupling_loss_db geometry_db sir_db effective_sinr_db "
        "throughput_mbps",
    ),
    "link": (("drop", "ue", "sector"), "path_loss_db antenna_gain_db coupling_loss_db los"),
    "samples": (("drop", "slot", "ue", "rb"), "sinr"),
}
NAMES = ["A", "Süd-2", "a longer name"]
UNITS = {"m": "m", "db": "dB", "dbm": "dBm", "deg": "degree", "mbps": "Mbit/s"}
SUMMARISED = ["coupling_loss_db", "geometry_db", "sir_db", "effective_sinr_db", "throughput_mbps"]


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    run("run", write_config(folder, EVERYTHING), "-o", folder / "out.h5")
    return folder / "out.h5"


@pytest.fixture(scope="module")
def data(output):
    return read_datasets(output)


def half_width(values):
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values, axis=0)


def test_the_root_says_what_made_the_file(output, tmp_path):
    with h5py.File(output) as file:
        assert file.attrs["format_version"] == 1
        assert run("--version").stdout.split() == ["sectorsim", file.attrs["sectorsim_version"]]
        assert {"backend", "device", "simulation_s"} <= set(file["run"].attrs)
        run("run", write_config(tmp_path, file.attrs["config"]), "-o", tmp_path / "again.h5")
    assert "Note" not in run("compare", output, tmp_path / "again.h5").stdout


@pytest.mark.parametrize("group", LAYOUT)
def test_datasets_have_their_promised_shapes(data, group):
    axes, names = LAYOUT[group]
    for name in names.split():
        assert data[f"{group}/{name}"].shape == tuple(SIZES[axis] for axis in axes), name
    for axis in axes:
        assert_array_equal(data[f"{group}/{axis}"], np.arange(SIZES[axis]))
    assert data["samples/sinr"].dtype == np.float32


def test_every_dataset_describes_itself(output, data):
    with h5py.File(output) as file:
        for name in data:
            dataset = file[name]
            assert dataset.attrs["long_name"], name
            assert dataset.attrs["units"], name
            if unit := UNITS.get(name.rpartition("_")[2]):
                assert dataset.attrs["units"] == unit, name
            if not dataset.is_scale:
                assert tuple(len(axis[0]) for axis in dataset.dims) == dataset.shape, name
            assert name.endswith("_ci95") or not np.isnan(data[name]).any(), name


@pytest.mark.parametrize("engine", ["h5netcdf", "netCDF4"])
def test_xarray_sees_named_dimensions(output, data, engine):
    xarray = pytest.importorskip("xarray")
    pytest.importorskip(engine)
    for group in {name.partition("/")[0] for name in data}:
        with xarray.open_dataset(output, group=group, engine=engine.lower()) as opened:
            assert not any("phony" in axis for axis in opened.dims)
            for name, variable in opened.data_vars.items():
                assert_array_equal(variable, data[f"{group}/{name}"])
            axes, names = LAYOUT.get(group, ((), ""))
            assert all(opened[name].dims == axes for name in names.split())


def test_only_what_is_asked_for_is_stored(data):
    large_scale = simulate(SMALL | {"slots": 0})
    absent = {"ue/throughput_mbps", "ue/effective_sinr_db", "link/los", "samples/sinr"}
    assert not absent & set(large_scale)
    assert_array_equal(large_scale["ue/geometry_db"], data["ue/geometry_db"])


def test_the_default_name_is_the_configs_in_the_current_folder(tmp_path):
    (tmp_path / "configs").mkdir()
    run("run", write_config(tmp_path / "configs", SMALL, "town.v2.cfg"), cwd=tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["configs", "town.v2.h5"]


def test_only_force_replaces_a_file(tmp_path):
    config, out = write_config(tmp_path, SMALL), tmp_path / "out.h5"
    out.write_text("old")
    assert "--force" in run("run", config, "-o", out, status=2).stderr
    assert out.read_text() == "old"
    run("run", config, "-o", out, "--force")
    assert h5py.is_hdf5(out)
    assert out.stat().st_mode == config.stat().st_mode
    assert sorted(tmp_path.iterdir()) == [out, config]


@pytest.mark.parametrize(
    ("target", "status"), [("scenario.cfg", 2), (".", 2), ("new/", 2), ("pipe", 2), ("absent/out.h5", 3)]
)
def test_force_does_not_make_any_target_right(tmp_path, target, status):
    config = write_config(tmp_path, SMALL)
    text = config.read_text()
    os.mkfifo(tmp_path / "pipe")
    assert target in run("run", config, "-o", target, "--force", status=status, cwd=tmp_path).stderr
    assert config.read_text() == text
    assert sorted(os.listdir(tmp_path)) == ["pipe", "scenario.cfg"]


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_file_size_limit_spares_the_old_file(output, tmp_path, share):
    config, out = write_config(tmp_path, EVERYTHING), tmp_path / "out.h5"
    out.write_text("old")
    limit = int(share * output.stat().st_size)
    done = subprocess.run(
        [BINARY, "run", config, "-o", out, "--force", "--backend", "cpu"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (3, ""), done.stderr
    assert str(out) in done.stderr
    assert out.read_text() == "old"
    saved = [tmp_path / "out.h5.checkpoint", tmp_path / "out.h5.partial"] if "is saved" in done.stderr else []
    assert sorted(tmp_path.iterdir()) == [out, *saved, config]
    run("run", config, "-o", out, "--force", "--resume")
    run("compare", output, out)


def percentile_half_width(values, percent):
    """As docs/output.md has it, for at most 20 drops."""
    groups = min(values.size * min(percent, 100 - percent) // 500, len(values))
    if groups < 2:
        return np.nan
    parts, value = (
        np.split(values, np.arange(1, groups) * len(values) // groups),
        np.percentile(values, percent),
    )
    spread = half_width(np.array([np.percentile(part, percent) for part in parts]))
    t = round(
        stats.t.ppf(0.975, groups - 1), 4
    )  # as tabulated, since a steep distribution magnifies the rest
    margin = t * stats.sem([100 * np.mean(part <= value) for part in parts])
    low, high = np.percentile(values, np.clip([percent - margin, percent + margin], 0, 100))
    woodruff, at_an_end = max(value - low, high - value), low == values.min() or high == values.max()
    return woodruff if woodruff > (1 if at_an_end else 1.5) * spread else spread


@pytest.mark.parametrize("name", SUMMARISED)
def test_percentiles_and_means(data, name):
    values, percents, prefix = data[f"ue/{name}"].astype(float), np.arange(1, 100), f"summary/{name}"
    assert_array_equal(data["summary/percentile"], percents)
    assert_allclose(data[f"{prefix}_percentiles"], np.percentile(values, percents), atol=1e-9)
    assert_allclose(data[f"{prefix}_mean"], values.mean(), atol=1e-9)
    assert_allclose(data[f"{prefix}_mean_ci95"], half_width(values.mean(axis=1)), rtol=1e-4)
    for percent, actual in zip(percents, data[f"{prefix}_percentiles_ci95"], strict=True):
        assert_allclose(actual, percentile_half_width(values, percent), rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("name", SUMMARISED)
def test_histograms_count_every_ue(data, name):
    edges = np.r_[-np.inf, data[f"summary/{name}_bin"][1:], np.inf]
    assert_array_equal(data[f"summary/{name}_histogram"], np.histogram(data[f"ue/{name}"], edges)[0])


def test_network_figures(data):
    rates, megahertz = data["ue/throughput_mbps"].astype(float), SIZES["rb"] * 12 * 0.030
    per_sector = rates.sum(axis=1) / SIZES["sector"]
    for name, scale in ("sector_throughput_mbps", 1), ("spectral_efficiency_bps_hz", megahertz):
        assert_allclose(data[f"summary/{name}"], per_sector.mean() / scale, rtol=1e-6)
        assert_allclose(data[f"summary/{name}_ci95"], half_width(per_sector) / scale, rtol=1e-4)
    assert_allclose(data["summary/edge_spectral_efficiency_bps_hz"], np.percentile(rates, 5) / megahertz)


def test_many_drops_give_intervals_from_twenty_sections():
    data = simulate(SMALL | {"drops": 60, "slots": 0})
    values = data["ue/geometry_db"].astype(float)
    medians = np.median(values.reshape(20, -1), axis=1)
    assert_allclose(data["summary/geometry_db_percentiles_ci95"][49], half_width(medians), rtol=1e-4)
    assert_allclose(data["summary/geometry_db_mean_ci95"], half_width(values.mean(axis=1)), rtol=1e-4)


def test_one_drop_claims_no_interval():
    assert [name for name in simulate(SMALL | {"drops": 1}) if name.endswith("_ci95")] == []


def test_infinite_sir_summarises_without_nan():
    data = simulate(SMALL | {"layout.sectors_per_site": 1, "ue.per_sector": 200})
    assert np.isposinf(data["summary/sir_db_percentiles"]).all()
    assert data["summary/sir_db_histogram"][-1] == data["ue/sir_db"].size
    assert [name for name, values in data.items() if np.isnan(values).any()] == []


@pytest.mark.parametrize(("command", "name"), [("run", "x.csv"), ("map", "x.TIF"), ("run", "x.nc")])
def test_the_ending_of_another_format_brings_a_warning(tmp_path, command, name):
    config = write_config(tmp_path, SMALL | {"map.width_pixels": 2})
    assert ("will be an HDF5 file" in run(command, config, "-o", tmp_path / name).stderr) == (name != "x.nc")


@pytest.fixture
def named(tmp_path):
    sectors = [{"x_m": 500 * i, "y_m": 0, "name": name} for i, name in enumerate(NAMES)]
    config = write_config(tmp_path, {"slots": 0, "layout": {"type": "list", "sectors": sectors}})
    run("run", config, "-o", tmp_path / "named.h5")
    return tmp_path / "named.h5"


def test_names_keep_their_fixed_length_and_netcdf_gets_a_copy(named):
    """netCDF before 4.9.1 crashes on an array of fixed-length strings."""
    with h5py.File(named) as file:
        assert list(np.char.decode(file["sector/name"][:], "utf-8")) == NAMES
        assert h5py.check_string_dtype(file["sector/_nc4_non_coord_name"].dtype).length is None
    for engine in "h5netcdf", "netcdf4":
        with pytest.importorskip("xarray").open_dataset(named, group="sector", engine=engine) as sectors:
            assert sectors["name"].dims == ("sector",)
            assert list(sectors["name"].values) == NAMES


@pytest.mark.skipif(not shutil.which("ncdump"), reason="needs ncdump")
def test_ncdump_prints_the_names(named):
    text = subprocess.run(["ncdump", named], capture_output=True, text=True, check=True).stdout
    assert 'name = "A", "Süd-2", "a longer name"' in text
