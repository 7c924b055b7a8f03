"""sectorsim report: what its pages say, and how it refuses."""

import base64
import importlib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BINARY, ROOT, run, sampled, write_config
from scipy import stats
from spoiled_files import SPOILERS, edit, replace, rewrite

SMALL = {"drops": 4, "slots": 2, "layout.rings": 0, "layout.wrap_around": False, "ue.per_sector": 8}
NAMES = ["<script>", "=1+1", r"$\nope{$"]
SWEEP_HEADER = "file,scheduler.type,acir_db,sectors,mean_throughput_loss_percent"
SWEEP_HEADER += ",mean_throughput_loss_percent_ci95,iot_db\n"


class Report(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.rows: list[list[str]] = []
        self.text = ""
        self.in_cell = False
        self.feed(path.read_text(encoding="utf-8"))
        # Each figure's axis labels, as "Y against X".
        self.axes = [" ".join(str(found["alt"]).split()) for tag, found in self.tags if tag == "img"]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))
        self.in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag: str) -> None:
        self.in_cell = False

    def handle_data(self, data: str) -> None:
        self.text += data
        if self.in_cell:
            self.rows[-1].append(data)

    def row(self, *start: str) -> list[str]:
        """The rest of the last row that starts so."""
        return [row[len(start) :] for row in self.rows if tuple(row[: len(start)]) == start][-1]


@pytest.fixture(autouse=True)
def this_python(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)


def make(folder: Path, name: str, changes: dict[str, object], command: str = "run") -> Path:
    run(command, write_config(folder, SMALL | changes), "-o", folder / name, "--quiet", "--threads", 1)
    return folder / name


def report(folder: Path, *arguments: object) -> Report:
    """Also checks what holds for every page: no script, nothing to fetch, and a unit on each axis."""
    assert run("report", *arguments, "-o", folder / "out.html").stderr == ""
    page = Report(folder / "out.html")
    for tag, attributes in page.tags:
        assert tag not in ("script", "link", "iframe", "object")
        assert str(attributes.get("href", "#")).startswith("#")
        if tag == "img":
            kind, data = str(attributes["src"]).split(",")
            assert kind == "data:image/png;base64" and base64.b64decode(data).startswith(b"\x89PNG")
    assert all(re.fullmatch(r".+ \(.+\) against .+ \(.+\)", labels) for labels in page.axes)
    assert not list(folder.rglob("*.partial*"))
    return page


def numbers(cell: str) -> list[float]:
    return [float(part) for part in cell.split(" ± ")]


def test_a_run_shows_its_figures_and_keeps_names_as_text(tmp_path: Path) -> None:
    path = make(tmp_path, "<b>.h5", {})
    with h5py.File(path, "r+") as file:
        file["sector/name"] = np.array(NAMES, dtype="S")
        throughput = file["ue/throughput_mbps"][:].astype(float)
        file["ue/baseline_throughput_mbps"] = 2 * throughput
        by_sector = file["sector/throughput_mbps"][:].mean(axis=0)
        matrix = file["sector/interference_db"][:]
    page = report(tmp_path, path, "--figures", "svg")
    assert "b" not in dict(page.tags)
    mean, _, median, _ = map(numbers, page.row("Throughput (Mbit/s)"))
    interval = stats.t.ppf(0.975, 3) * stats.sem(throughput.mean(axis=1))
    assert mean == pytest.approx([throughput.mean(), interval], abs=0.006)
    assert median[0] == pytest.approx(np.median(throughput), abs=0.006)
    column = page.row("Sector").index("Throughput (Mbit/s)")
    for site_row, expected in zip(([name, "0"] for name in NAMES), by_sector, strict=True):
        assert float(page.row(*site_row)[column - 1]) == pytest.approx(expected, abs=0.006)
    victim, interferer = np.unravel_index(matrix.argmax(), matrix.shape)
    assert float(page.row(NAMES[victim], NAMES[interferer])[0]) == pytest.approx(matrix.max(), abs=0.006)
    for quantity in ("Coupling loss (dB)", "Effective SINR (dB)", "Throughput (Mbit/s)"):
        assert f"UEs at or below (%) against {quantity}" in page.axes
    assert "per_sector = 8;" in page.text
    figures = tmp_path / "out-figures"
    assert len(list(figures.glob("*.svg"))) == len(page.axes)
    assert "Without the aggressor" in (figures / "cdf-throughput_mbps.svg").read_text()


PANELS = {
    "fading.profile": "clusters",
    "sector.panel": {"columns": 2, "polarisations": 2},
    "ue.panel": {"columns": 3},
    "scheduler.type": "round_robin",
    "carrier.resource_blocks": 4,
    "warmup_slots": 0,
}


def assert_percentiles(cells: list[str], values: np.ndarray) -> None:
    assert list(map(float, cells)) == pytest.approx(np.percentile(values, [5, 50, 95]), rel=0.005, abs=0.006)


def test_a_run_with_clusters_shows_its_channel_and_layers(tmp_path: Path) -> None:
    path = make(
        tmp_path, "a.h5", PANELS | {"output.channels": True, "output.histograms": True, "mimo.max_ues": 1}
    )
    page = report(tmp_path, path)
    with h5py.File(path) as file:
        assert file["samples/channel"].ndim == 7
        assert_percentiles(page.row("Delay spread (ns)"), file["ue/delay_spread_ns"][:])
        assert_percentiles(page.row("Azimuth spread of arrival (°)"), file["ue/asa_deg"][:])
        assert_percentiles(page.row("Zenith spread of departure (°)"), file["ue/zsd_deg"][:])
        for index in range(3):
            assert_percentiles(
                page.row(f"Singular value {index + 1} (dB)"), file["ue/singular_values_db"][..., index]
            )
        scheduled = file["ue/rb_share"][:] > 0
        assert not scheduled.all()
        assert_percentiles(page.row("Rank (count)"), file["ue/mean_rank"][:][scheduled])
        layers = file["sector/mean_layers"][:]
    assert_percentiles(page.row("Layers (count)"), layers)
    assert float(page.row("2", "0", "0")[page.row("Sector").index("Layers") - 2]) == pytest.approx(
        layers[:, 2].mean(), abs=0.006
    )
    for quantity in ("Delay spread (ns)", "Angle spread (°)", "Singular value (dB)", "Rank (count)"):
        assert f"UEs at or below (%) against {quantity}" in page.axes
    assert "Sectors at or below (%) against Layers (count)" in page.axes
    assert "Layers (%) against SINR of a layer on an RB (dB)" in page.axes


def test_runs_with_other_panels_or_none_are_compared(tmp_path: Path) -> None:
    changes = {"a": {}, "b": PANELS, "c": PANELS | {"ue.panel": {"columns": 2}}}
    paths = [make(tmp_path, f"{name}.h5", keys | {"slots": 0, "drops": 1}) for name, keys in changes.items()]
    page = report(tmp_path, *paths)
    for path in paths[1:]:
        with h5py.File(path) as file:
            values_db = file["ue/singular_values_db"][:]
            assert_percentiles(page.row("Azimuth spread of departure (°)", path.stem), file["ue/asd_deg"][:])
        assert_percentiles(page.row("Largest singular value (dB)", path.stem), values_db.max(axis=-1))
        assert_percentiles(page.row("Smallest singular value (dB)", path.stem), values_db.min(axis=-1))
    assert "UEs at or below (%) against Smallest singular value (dB)" in page.axes
    assert "Rank" not in page.text and ["Delay spread (ns)", "a"] not in [row[:2] for row in page.rows]


def test_runs_are_paired_where_they_share_their_drops(tmp_path: Path) -> None:
    changes: list[dict[str, object]] = [{}, {"sector.electrical_tilt_deg": 4}, {"seed": 9}, {"drops": 3}]
    paths = [make(tmp_path, f"{n}.h5", {"slots": 0} | c) for n, c in zip("abcd", changes, strict=True)]
    page = report(tmp_path, *paths)
    with h5py.File(paths[0]) as first, h5py.File(paths[1]) as second:
        a, b = (file["ue/coupling_loss_db"][:].astype(float) for file in (first, second))
    mean, _, median, _ = map(numbers, page.row("Coupling loss (dB)", "b"))
    low, high = stats.ttest_rel(b.mean(axis=1), a.mean(axis=1)).confidence_interval()
    assert mean == pytest.approx([(low + high) / 2, (high - low) / 2], abs=0.006)
    low, high = stats.ttest_rel(np.median(b, axis=1), np.median(a, axis=1)).confidence_interval()
    assert median == pytest.approx([np.median(b) - np.median(a), (high - low) / 2], abs=0.006)
    assert "c cannot be paired with a: their seeds differ (1 and 9)" in page.text
    assert "d cannot be paired with a: their numbers of drops differ (4 and 3)" in page.text
    assert "+  electrical_tilt_deg = 4;" in page.text
    with h5py.File(paths[0]) as first, h5py.File(paths[1]) as second:
        before, after = (file["ue/serving_sector"][:] for file in (first, second))
        change = second["ue/geometry_db"][:].astype(float) - first["ue/geometry_db"][:]
    sector = max(set(before.flat), key=lambda s: abs(change[before == s].mean()))
    own = before == sector
    mean, moved = page.row(str(sector), str(own.sum()))
    assert numbers(mean) == pytest.approx([change[own].mean()], abs=0.006)
    assert int(moved) == np.sum(after[own] != sector)


@pytest.mark.slow
def test_a_map_shows_its_four_rasters(tmp_path: Path) -> None:
    page = report(tmp_path, make(tmp_path, "a.h5", {"map.width_pixels": 20}, "map"), "--figures", "pdf")
    assert page.axes.count("North (m) against East (m)") == 4
    with h5py.File(tmp_path / "a.h5") as file:
        sinr_db, pixel_km2 = file["map/sinr_db"][:], np.diff(file["map/x"])[0] ** 2 / 1e6
    within = (sinr_db >= 5) & (sinr_db < 10)
    expected = [within.sum() * pixel_km2, 100 * within.mean(), 100 * np.mean(sinr_db >= 5)]
    assert list(map(float, page.row("5 to 10"))) == pytest.approx(expected, rel=0.005)
    for name in ("sinr_db", "rsrp_dbm", "best_server", "servers"):
        assert (tmp_path / f"out-figures/map-{name}.pdf").read_bytes().startswith(b"%PDF")


def test_maps_are_subtracted_where_their_grids_agree(tmp_path: Path) -> None:
    changes = [{}, {"sector.power_dbm": 49}, {"map.width_pixels": 1}]
    base = {"map.width_pixels": 20, "sector.power_dbm": 46}
    paths = [make(tmp_path, f"{n}.h5", base | c, "map") for n, c in zip("abc", changes, strict=True)]
    page = report(tmp_path, *paths)
    assert "RSRP rises by over 1 dB in 100.00% of the pixels, and falls by over 1 dB in 0.00%" in page.text
    assert page.row("RSRP", "b")[:2] == ["100.00", "0.00"]
    assert "c has no difference map against a: their grids differ" in page.text


def test_a_sweep_finds_where_the_loss_is_five_percent(tmp_path: Path) -> None:
    rows = [
        "c.h5,'=1+1,30,3,2,0.5,",
        "a.h5,'=1+1,10,3,20,inf,",
        "b.h5,'=1+1,20,3,6,,",
        "d.h5,$^$<script>,10,3,inf,,",
        "e.h5,$^$<script>,20,3,7,1,",
    ]
    (tmp_path / "summary.csv").write_text(SWEEP_HEADER + "\n".join(rows))
    page = report(tmp_path, tmp_path, "--figures", "svg")
    assert page.axes == ["Mean throughput loss (%) against acir_db (dB)"]
    assert page.row("Mean throughput loss, scheduler.type = =1+1") == ["22.50"]  # a quarter from 6 to 2
    assert page.row("Mean throughput loss, scheduler.type = $^$<script>") == ["above in every run"]
    assert page.row("=1+1", "30") == ["2.00 ± 0.50", "no data", "c.h5"]
    assert "5% loss" in (tmp_path / "out-figures/mean_throughput_loss_percent.svg").read_text()


@pytest.mark.exhaustive
def test_an_uplink_sweep_with_aggressors_and_one_of_its_runs(tmp_path: Path) -> None:
    folder = tmp_path / "sweep"
    small = ["drops=2", "slots=2", "layout.rings=1", "ue.per_sector=2", "direction=uplink", "warmup_slots=0"]
    options = [word for setting in small for word in ("--set", setting)]
    options += ["--vary", "second_network.acir_db=10,40", "--threads", "1"]
    run("sweep", ROOT / "configs/coexistence.cfg", "-o", folder, *options)
    axes = report(folder, folder).axes
    assert "Edge throughput loss (%) against second_network.acir_db (dB)" in axes
    assert not any("Coupling loss" in labels for labels in axes)  # ACIR cannot change it
    page = report(tmp_path, min(folder.glob("*.h5")))
    assert any(labels.startswith("Sectors at or below (%)") for labels in page.axes)
    assert page.row("Loss of mean throughput (%)")


def test_a_link_works_from_any_folder_and_replaces_only_when_forced(tmp_path: Path) -> None:
    link = tmp_path / "link"
    link.symlink_to(BINARY)
    (tmp_path / "sectorsim").mkdir()
    for name in ("html.py", "runpy.py", "sectorsim/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit(9)")
    (tmp_path / "study.csv").write_text(SWEEP_HEADER + "a.h5,x,1,3,,,\nb.h5,y,1,3,1,,\n")
    page = tmp_path / "study.html"
    page.write_text("mine")
    assert "Give --force" in run("report", "study.csv", status=2, cwd=tmp_path).stderr
    assert page.read_text() == "mine"
    printed = subprocess.check_output([link, "report", "study.csv", "--force", "--json"], cwd=tmp_path)
    assert json.loads(printed) == {"output": "study.html", "figures": []}
    assert Report(page).axes == ["Mean throughput loss (%) against scheduler.type"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.h5", "cannot read absent.h5: No such file"),
        ("stopped.h5", "stopped.h5 is not finished. If its run has stopped, go on with --resume"),
        ("a.h5 foreign.h5", "foreign.h5 is an HDF5 file, but not"),
        ("a.h5 .", "a sweep is reported alone"),
        ("cut.h5", "truncated"),
        ("foreign.h5", "not a finished sectorsim output"),
        ("gutted.h5", "/summary/percentile is missing"),
        ("a.h5 -o a.h5 --force", "is an input"),
        ("a.h5 --figures gif", "png, svg or pdf"),
        ("short.csv", "short.csv:2: 2 cells"),
        ("sectors.csv", "not a sweep's summary"),
    ],
)
def test_bad_input_is_refused_in_one_line(tmp_path: Path, arguments: str, message: str) -> None:
    whole = make(tmp_path, "a.h5", {"slots": 0}).read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "stopped.h5.checkpoint").touch()
    h5py.File(tmp_path / "foreign.h5", "w").close()
    with h5py.File(shutil.copy(tmp_path / "a.h5", tmp_path / "gutted.h5"), "r+") as file:
        del file["summary/percentile"]
    (tmp_path / "short.csv").write_text(SWEEP_HEADER + "a.h5,1\n")
    shutil.copy(ROOT / "configs/town/sectors.csv", tmp_path)
    before = set(tmp_path.iterdir())
    stderr = run("report", *arguments.split(), status=2, cwd=tmp_path).stderr
    assert message in stderr and stderr.count("\n") == 1
    assert set(tmp_path.iterdir()) == before


MISSHAPEN = {
    "a group": replace(lambda file, name, _: file.create_group(name)),
    "no sectors": rewrite(lambda values: values[:0]),
    "a sector short": rewrite(lambda values: values[1:], "sector/y_m"),
    "flat": rewrite(np.ravel, "ue/x_m"),
    "words": rewrite(lambda values: values.astype("S"), "summary/sir_db_mean"),
    "few percentiles": rewrite(lambda values: values[:9], "summary/sir_db_percentiles"),
    "nowhere": rewrite(lambda values: values * np.nan),
    "no such victim": rewrite(lambda values: values + 3, "summary/worst_victim"),
    "no summary": edit(lambda file, _: file.pop("summary")),
}


@pytest.mark.parametrize("way", sampled(SPOILERS | MISSHAPEN, lambda index, _: index % 3 == 0))
def test_a_spoiled_file_is_refused_in_one_line(tmp_path: Path, way: str) -> None:
    path = make(tmp_path, "a.h5", {"slots": 0})
    (SPOILERS | MISSHAPEN)[way](path)
    (line,) = run("report", path.name, status=2, cwd=tmp_path).stderr.splitlines()
    assert path.name in line
    assert not list(tmp_path.glob("*.html*"))


def limited(folder: Path, kind: int, limit: int, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [BINARY, "report", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        check=False,
    )


def contents(folder: Path) -> dict[Path, bytes | bool]:
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("earlier", [False, True])
def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path: Path, earlier: bool) -> None:
    """The limit admits each figure, but not the page that holds them all."""
    make(tmp_path, "a.h5", {"slots": 0})
    if earlier:
        (tmp_path / "a-figures").mkdir()
        for name in ("a.html", "a-figures/layout.png"):
            (tmp_path / name).write_text("earlier")
    before = contents(tmp_path)
    done = limited(tmp_path, resource.RLIMIT_FSIZE, 150_000, "a.h5", "--figures", "png", "--force")
    assert (done.returncode, done.stderr) == (3, "error: cannot write a.html: File too large\n")
    assert contents(tmp_path) == before


def test_an_unwritable_folder_is_a_failure_and_a_missing_one_bad_usage(tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text(SWEEP_HEADER + "a.h5,x,1,3,,,\n")
    assert (
        "there is no folder" in run("report", "a.csv", "-o", "absent/a.html", status=2, cwd=tmp_path).stderr
    )
    (tmp_path / "locked").mkdir(0o555)
    page = "locked/a.html" if os.geteuid() else "/proc/a.html"  # permissions do not stop root
    assert f"cannot write {page}" in run("report", "a.csv", "-o", page, status=3, cwd=tmp_path).stderr


@pytest.mark.slow
@pytest.mark.parametrize("mebibytes", [48, 100, 1500])
def test_exhausted_memory_is_named(tmp_path: Path, mebibytes: int) -> None:
    """The first limits stop Python's imports, and the last the reading of a sparse 2 GiB."""
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    with h5py.File(make(tmp_path, "a.h5", {"slots": 0}), "r+") as file:
        file.create_dataset("summary/mcs_histogram", (2**29,), "f4", dcpl=early, fill_time="never")
    # Beside the program itself, whose size goes by the GPU families; the loader must be able to map it.
    done = limited(tmp_path, resource.RLIMIT_AS, (mebibytes << 20) + BINARY.stat().st_size, "a.h5")
    assert done.returncode == 3 and "host memory" in done.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("*.html*"))


def test_it_says_what_to_install(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    make(tmp_path, "a.h5", {"slots": 0})
    (tmp_path / "h5py.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    stderr = run("report", "a.h5", status=3, cwd=tmp_path).stderr
    assert "cannot import h5py" in stderr and "pip install" in stderr
    monkeypatch.setenv("SECTORSIM_PYTHON", str(tmp_path / "absent"))
    assert "pip install" in run("report", "a.h5", status=3, cwd=tmp_path).stderr


def test_an_old_python_is_named(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info, sys.version = (3, 8), '3.8.1'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert (
        "is version 3.8.1. Reports and exports need Python 3.10" in run("report", tmp_path, status=3).stderr
    )


def test_a_copy_without_the_package_says_so(tmp_path: Path) -> None:
    (tmp_path / "bin").mkdir()
    copy = shutil.copy(BINARY, tmp_path / "bin")
    done = subprocess.run([copy, "report", tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == 3 and "cannot find the report's Python package" in done.stderr


@pytest.mark.slow
def test_a_million_ues_take_under_10_mb(tmp_path: Path) -> None:
    path = make(tmp_path, "a.h5", {"slots": 0, "drops": 10, "ue.per_sector": 33334})
    page = report(tmp_path, path)
    assert "of 1,000,020 UEs" in page.text
    assert (tmp_path / "out.html").stat().st_size < 10e6


def test_a_run_without_data_meets_no_criterion(tmp_path):
    losses = {"none": ["", "", ""], "some": [1, "", 2], "gap": [9, "", 1], "late": ["", 6, 2]}
    rows = [
        f"{line}{i}.h5,{line},{10 * i},3,{loss},,"
        for line, values in losses.items()
        for i, loss in enumerate(values)
    ]
    (tmp_path / "summary.csv").write_text(SWEEP_HEADER + "\n".join(rows))
    page = report(tmp_path, tmp_path)
    assert {line: page.row(f"Mean throughput loss, scheduler.type = {line}")[0] for line in losses} == {
        "none": "no data",
        "some": "unknown: no data in 1 of 3 runs",
        "gap": "unknown: no data in 1 of 3 runs",
        "late": "12.50; no data in 1 of 3 runs",
    }


def test_paired_percentiles_with_few_ues_beyond_them_have_no_interval(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python")
    pairing = importlib.import_module("sectorsim.report.pairing")
    first, other = np.random.default_rng(1).normal(size=(2, 4, 50))
    _, half_widths = pairing.percentile_differences(first, other, np.array([4, 5, 50, 96]))
    halves = np.percentile(other.reshape(2, -1), 5, axis=1) - np.percentile(first.reshape(2, -1), 5, axis=1)
    assert np.isnan(half_widths).tolist() == [True, False, False, True]
    assert half_widths[1] == pytest.approx(stats.t.ppf(0.975, 1) * stats.sem(halves), rel=1e-3)
