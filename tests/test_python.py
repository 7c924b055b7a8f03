"""The Python package gives what the command gives: its bits, its messages and its files."""

import json
import os
import random
import re
import runpy
import shutil
import signal
import struct
import subprocess
import sys
import tarfile
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sectorsim
import xarray as xr
from harness import ROOT, read_datasets, run, simulate, write_config
from sectorsim import callbacks, results
from spoiled_files import SPOILERS

# Slow, since a sanitized library needs a sanitized Python.
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_empty_folder")]
pytestmark += [pytest.mark.filterwarnings("ignore::sectorsim.SectorsimWarning")]

SMALL = {"drops": 2, "slots": 2, "layout.rings": 0, "ue.per_sector": 3}
ENDLESS = {**SMALL, "drops": 1, "slots": 10**9}
TOWN = ROOT / "configs" / "town.cfg"


def as_options(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def assert_same_bits(tree, expected):
    found = {f"{node.name}/{name}" for node in tree.subtree for name in node.variables if node.name != "run"}
    assert found == set(expected)
    for name, values in expected.items():
        if values.dtype.kind in "SO":
            assert tree[name].values.tolist() == [text.decode() for text in values]
        else:
            assert (tree[name].dtype, tree[name].shape) == (values.dtype, values.shape), name
            assert tree[name].values.tobytes() == values.tobytes(), name


def python(script):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, "-Wignore", "-c", script], env=environment, check=True, timeout=120)


# ---- Results


@pytest.mark.parametrize(
    "settings",
    [
        {"output": {"links": True, "samples": True}},
        {"direction": "uplink", "link.model": "mcs", "traffic.model": "ftp", "output.histograms": True},
        {"fading.profile": "clusters", "warmup_slots": 0, "output.channels": True},
    ],
    ids=["open_loop", "closed_loop", "clusters"],
)
def test_a_run_has_the_commands_bits(settings):
    assert_same_bits(sectorsim.run(SMALL, settings), simulate(SMALL | settings))


@pytest.mark.parametrize("command", ["run", "map"])
def test_a_result_is_what_xarray_reads_from_the_commands_file(command):
    settings = {"drops": 1, "slots": 1, "map.pixel_m": 300}
    run(command, TOWN, *as_options(settings), "-o", "command.h5")
    result = getattr(sectorsim, command)(TOWN, settings)
    assert_same_bits(result, read_datasets(Path("command.h5")))
    assert result["sector/name"].values[0] == "Market-1"
    with xr.open_datatree("command.h5", engine="h5netcdf") as expected:
        for tree in (result, sectorsim.open("command.h5")):
            assert tree.attrs == expected.attrs and tree["inputs/0"].attrs == expected["inputs/0"].attrs
            for group in ("summary", "ue" if command == "run" else "map"):
                for variable in expected[group].variables.values():
                    variable.attrs.pop("DIMENSION_LABELS", None)
                xr.testing.assert_identical(tree[group].to_dataset(), expected[group].to_dataset())


def test_an_output_is_written_kept_resumed_and_rerun_as_by_the_command():
    run("run", *as_options(SMALL), "-o", "command.h5")
    written = sectorsim.run(None, SMALL, output=Path("python.h5"))
    run("compare", "command.h5", "python.h5")
    with pytest.raises(sectorsim.InputError, match=r"python\.h5 exists"):
        sectorsim.run(SMALL, output="python.h5")
    assert sectorsim.run(settings=SMALL, output="python.h5", resume=True).identical(written)
    sectorsim.run(SMALL, {"seed": 2}, output="python.h5", force=True)
    run("compare", "command.h5", "python.h5", status=1)
    for tree in (written, sectorsim.run("command.h5")):
        assert_same_bits(tree, read_datasets(Path("command.h5")))


def test_large_datasets_are_mapped_and_a_change_does_not_reach_the_file(monkeypatch):
    monkeypatch.setattr(results, "MAPPED_BYTES", 0)
    tree = sectorsim.run(SMALL, output="a.h5")
    assert isinstance(tree["ue/x_m"].values.base, np.memmap)
    expected = read_datasets(Path("a.h5"))
    tree["ue/x_m"].values[:] = 0
    assert_same_bits(sectorsim.open("a.h5"), expected)


def test_check_has_the_commands_figures():
    expected = json.loads(run("check", TOWN, "--json", "--backend", "reference").stdout)
    del expected["columns"]
    assert sectorsim.check(TOWN, backend="reference", threads=None) == expected
    assert sectorsim.__version__ == run("--version").stdout.split()[1]


def test_a_sweep_is_the_commands_summary():
    vary = ["--vary", "propagation.model=uma,umi", "--vary", "sector.power_dbm=30,40.5,43"]
    run("sweep", *as_options(SMALL), *vary, "-o", "command")
    expected = pd.read_csv("command/summary.csv", dtype=str)
    expected = expected.astype(dict.fromkeys(expected.columns[2:], float) | {"sectors": int})
    values = {"propagation.model": ("uma", "umi"), "sector": {"power_dbm": [30, np.float32(40.5), 43]}}
    for output in (None, "python", "python"):
        table = sectorsim.sweep(SMALL, vary=values, output=output)
        pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert Path("python/summary.csv").read_text() == Path("command/summary.csv").read_text()


def test_no_file_is_written_without_an_output(tmp_path):
    """With a size limit of 0, any write fails, wherever the file is."""
    python(f"""
import resource, sys, pandas, sectorsim
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
sectorsim.run({{"drops": 1, "slots": 1}}, ues=pandas.DataFrame({{"x_m": [50], "y_m": [60]}}))
sectorsim.map({{"map.pixel_m": 500}})
sectorsim.sweep({SMALL}, vary={{"seed": [1, 2]}})
""")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("first", [True, False])
def test_it_shares_a_process_with_other_copies_of_hdf5(first):
    others = "import h5py, netCDF4"
    python(f"""
{others if first else ""}
import sys, sectorsim
assert sectorsim.__version__ and ("numpy" in sys.modules) == {first}
{others}
result = sectorsim.run({SMALL}, output="a.h5")
with netCDF4.Dataset("a.h5") as file:
    assert (file["ue/sir_db"][:] == sectorsim.run({SMALL})["ue/sir_db"].values).all()
""")


# ---- Settings and lists


def test_any_number_keeps_its_bits_and_any_text_stays_one_text():
    rng = random.Random(1)
    pieces = [*"\"\\;,#/=(){}[]@' é天", "//", "/*", "\\n", "\\x41", "true", "12", "1e3", "a", "drops=3;"]
    names = {"true", "FALSE", "12", "0x1F", "1e3", "nan", "a/b"}
    names |= {"".join(rng.choices(pieces, k=rng.randint(1, 6))).strip() or "b" for _ in range(150)}
    sectors = [
        {"name": name, "x_m": rng.uniform(-1, 1) * 10 ** rng.randint(-20, 4), "y_m": np.float32(rng.random())}
        for name in sorted(names)
    ]
    seed = np.int64(2**62 + 1)
    settings = {"seed": seed, "drops": 1, "slots": 0, "layout": {"type": "list", "sectors": sectors}}
    result = sectorsim.run(settings, {"ue.positions": [{"x_m": 90, "y_m": 0}], "output.links": np.True_})
    config = result.attrs["config"]
    assert result["sector/name"].values.tolist() == sorted(names)
    assert f"seed = {seed}" in config and "link" in result.children
    for key in ("x_m", "y_m"):
        found = re.findall(rf"\b{key} = ([^;]+);", config)[: len(sectors)]
        assert [struct.pack("d", float(text)) for text in found] == [
            struct.pack("d", s[key]) for s in sectors
        ]
    for name in rng.sample(sorted(names), 20) + ["true", "12"]:  # noqa: RUF005
        one = {"layout.type": "list", "layout.sectors": [{"x_m": 0, "y_m": 0}]}
        spelled_alone = sectorsim.check(one, {"layout.sectors[0].name": name})["config"]
        one["layout.sectors"][0]["name"] = name
        assert spelled_alone == sectorsim.check(one)["config"]


def test_dataframes_are_lists_and_their_output_reruns():
    shutil.copytree(TOWN.parent / "town", ".", dirs_exist_ok=True)
    sectors = pd.read_csv("sectors.csv", index_col="name")
    sectors["latitude"] += np.random.default_rng(1).uniform(0, 1e-4, len(sectors))
    ues = pd.DataFrame({"latitude": [52.6 + 1 / 300, 52.601], "longitude": [10.2, 10.2 + 1 / 700]})
    sectors.to_csv("sectors.csv")
    ues.to_csv("ues.csv", index=False)
    settings = {"drops": 1, "slots": 1, "sector[Market-2].power_dbm": 30}
    files = {"layout.file": "sectors.csv", "ue.file": "ues.csv"}
    run("run", TOWN, *as_options(settings | files), "-o", "command.h5")
    sectorsim.run(TOWN, settings, sectors=sectors, ues=ues, output="python.h5")
    for path in Path().glob("*.msi"):
        path.unlink()
    run("run", "python.h5", "-o", "again.h5")
    expected = read_datasets(Path("command.h5"))
    for name in ("python.h5", "again.h5"):
        assert_same_bits(sectorsim.open(name), expected)
    assert sectorsim.check("python.h5", sectors=sectors[:4])["sectors"] == 4


def test_a_dataframes_numbers_are_read_as_they_are():
    sectors = pd.DataFrame({"x_m": [1.234, 1e-7, 1234.567], "y_m": np.float32([0.1, 100.125, 1 / 3])})
    sectors["azimuth_deg"], sectors["power_dbm"] = 0, [40, np.nan, 30]
    result = sectorsim.run({"drops": 1, "slots": 0}, sectors=sectors)["sector"]
    assert (result["x_m"] == np.float32(sectors["x_m"])).all() and (
        result["y_m"] == sectors["y_m"].values
    ).all()
    assert result["power_dbm"].values.tolist() == [40, 46, 30]


# ---- Refusals and warnings


@pytest.mark.parametrize("settings", [{"dorps": 1}, {"drops": -1}, {"propagation.model": "umx"}])
def test_bad_input_has_the_commands_message(settings):
    with pytest.raises(sectorsim.InputError) as raised:
        sectorsim.run(settings)
    assert f"error: {raised.value}\n" == run("run", *as_options(settings), status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": 3}, "must be a file's path or a dict"),
        ({"config": "absent.cfg"}, "cannot read absent.cfg"),
        ({"settings": "drops=1"}, "must be a dict"),
        ({"settings": {"drops": None}}, "drops is None"),
        ({"settings": {"drops": "10"}}, 'drops is "10"'),
        ({"settings": {"sector.power_dbm": float("nan")}}, "power_dbm is"),
        ({"settings": {"layout.file": "a\0b"}}, "zero byte"),
        ({"settings": {"ue.positions": [{"x_m = 1; y_m": 2}]}}, "not the name of a key"),
        ({"sectors": "sectors.csv"}, "must be a pandas DataFrame"),
        ({"ues": pd.DataFrame({"x_m": [1]}), "settings": {"ue.file": "a.csv"}}, "Drop one"),
        ({"ues": pd.DataFrame({"x_m": [1, "far"], "y_m": 0})}, "ues-dataframe.csv:3"),
        ({"backend": "fast"}, '--backend is "fast"'),
        ({"resume": True}, "no effect without output="),
    ],
)
def test_what_cannot_be_used_is_refused(arguments, message):
    with pytest.raises(sectorsim.InputError, match=message):
        sectorsim.run(**arguments)


def test_other_mistakes_and_failures_have_their_own_types():
    with pytest.raises(TypeError, match="no option 'drops'"):
        sectorsim.run(drops=1)
    with pytest.raises(sectorsim.InputError, match="must be a list of values"):
        sectorsim.sweep(vary={"seed": "12"})
    with pytest.raises(sectorsim.SimulationError, match="cannot write"):
        sectorsim.run(SMALL, output="absent/a.h5")


def test_a_warning_comes_once_from_the_callers_line_and_stops_the_run_as_an_error():
    with pytest.warns(sectorsim.SectorsimWarning, match="exponent has no effect") as caught:
        sectorsim.sweep(SMALL, {"propagation.exponent": 3}, vary={"seed": [1, 2]})
    assert [each.filename for each in caught if "exponent" in str(each.message)] == [__file__]
    with warnings.catch_warnings(), pytest.raises(sectorsim.SectorsimWarning):
        warnings.simplefilter("error")
        sectorsim.run(ENDLESS, {"propagation.exponent": 3})


@pytest.mark.parametrize("way", ["absent", "text", "half", "foreign", "link to a pipe", "config far longer"])
def test_a_spoiled_file_is_refused_in_the_commands_words(way):
    run("run", write_config(Path(), SMALL), "-o", "a.h5")
    SPOILERS[way](Path("a.h5").resolve())
    with pytest.raises(sectorsim.InputError) as raised:
        sectorsim.open("a.h5")
    assert f"error: {raised.value}\n" == run("compare", "a.h5", "a.h5", status=2).stderr
    if way not in ("absent", "text"):
        for arguments in ({"config": "a.h5"}, {"config": SMALL, "output": "a.h5", "resume": True}):
            with pytest.raises(sectorsim.InputError, match=re.escape(str(raised.value))):
                sectorsim.run(**arguments)


@pytest.mark.parametrize("release", ["format1", "0.2.0"])
def test_released_outputs_open_whole(release):
    with tarfile.open(ROOT / "tests/compatibility" / release / "outputs.tar.xz") as archive:
        for name in [name for name in archive.getnames() if re.fullmatch(r"\w+\.h5", name)]:
            Path(name).write_bytes(archive.extractfile(name).read())
    paths = list(Path().iterdir())
    assert len(paths) == 8
    for path in paths:
        assert_same_bits(sectorsim.open(path), read_datasets(path))


# ---- Long runs


def signal_when(ready, number=signal.SIGINT):
    """From a thread, which can run only if the simulation has released the GIL."""

    def wait_and_send():
        deadline = time.monotonic() + 20
        while not ready() and time.monotonic() < deadline:
            time.sleep(0.01)
        os.kill(os.getpid(), number)

    threading.Thread(target=wait_and_send, daemon=True).start()


@pytest.mark.parametrize("progress", [True, False])
def test_ctrl_c_stops_a_run_that_shows_its_progress(ctrl_c, monkeypatch, capsys, progress):
    monkeypatch.setattr(callbacks, "BAR_DELAY_S", 0)
    shares, on_progress = [], callbacks.Callbacks.on_progress
    monkeypatch.setattr(callbacks.Callbacks, "on_progress", lambda *given: shares.append(on_progress(*given)))
    signal_when(lambda: shares)
    with pytest.raises(KeyboardInterrupt):
        sectorsim.run(ENDLESS, progress=progress)
    assert ("0%|" in capsys.readouterr().err) == progress


def test_ctrl_c_saves_a_checkpoint_that_resumes_to_the_commands_bits(ctrl_c, monkeypatch):
    settings, options = {**SMALL, "drops": 200, "slots": 100}, {"output": "a.h5", "checkpoint_seconds": 0}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="is saved"):
        patch.setattr(
            callbacks.Callbacks,
            "on_progress",
            lambda *given: given[-1] > 0.5 and signal.raise_signal(signal.SIGINT),
        )
        sectorsim.run(settings, **options)
    with pytest.raises(sectorsim.InputError, match="is not finished"):
        sectorsim.open("a.h5")
    assert_same_bits(sectorsim.run(settings, resume=True, **options), simulate(settings))


def test_another_signals_exception_is_not_lost():
    before, start = signal.signal(signal.SIGUSR1, lambda *_: sys.exit(7)), time.monotonic()
    signal_when(lambda: time.monotonic() > start + 0.2, signal.SIGUSR1)
    with pytest.raises(SystemExit, match="7"):
        sectorsim.run(ENDLESS)
    signal.signal(signal.SIGUSR1, before)


def test_threads_run_at_once():
    with ThreadPoolExecutor(3) as pool:
        trees = list(pool.map(lambda seed: sectorsim.run(SMALL, {"seed": seed}), range(3)))
    for seed, tree in enumerate(trees):
        assert_same_bits(tree, simulate(SMALL | {"seed": seed}))


def test_the_first_study_runs(capsys):
    example = ROOT / "examples" / "first_study.py"
    runpy.run_path(str(example))
    untilted, best = map(float, re.findall(r"gets (\S+) Mbit/s", capsys.readouterr().out))
    assert best > untilted and len(example.read_text().splitlines()) < 30
    assert {path.name for path in Path().iterdir()} == {"tilt.png", "throughput.png"}


def test_path_and_tune_follow_the_commands(tmp_path):
    settings = {
        "propagation.model": "free_space",
        "carrier.frequency_ghz": 1,
        "ue.height_m": 25,
        "layout.rings": 0,
    }
    settings |= {"layout.wrap_around": False, "sector.antenna": "isotropic"}
    link = sectorsim.path(settings, sector=0, to=(-600, 800))
    assert link["path_loss_db"] == pytest.approx(92.448, abs=0.001)
    with pytest.raises(sectorsim.InputError, match=r"^--sector is"):
        sectorsim.path(settings, sector="none", to=(0, 0))
    with pytest.raises(sectorsim.InputError, match="takes a file's path"):
        sectorsim.path(profile=pd.DataFrame({"d_km": [0, 1, 2], "h_m": 0}))
    rows = [f"0,{x},0,{46 - 95.448 - 20 * np.log10(x / 1000)}\n" for x in range(30, 2000, 30)]
    (tmp_path / "drive.csv").write_text("cell,x_m,y_m,rx_dbm\n" + "".join(rows) + "9,1,1,-80\n")
    with pytest.warns(sectorsim.SectorsimWarning, match="left out 1 row"):
        fit = sectorsim.tune(None, settings, measurements=tmp_path / "drive.csv", output=tmp_path / "out.cfg")
    assert (fit["offset_db"], fit["slope_db"]) == (3, 0)
