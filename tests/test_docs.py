"""The manual names every key, dataset, command and option; its links resolve and its examples run."""

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
from harness import ROOT, read_datasets, run, sample_and_whole, sampled, simulate
from PIL import Image

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PICTURE = ROOT / "docs" / "hills-map.png"
EXAMPLES = ["uma", "umi", "rma", "indoor", "two_sites"]
MIMO_EXAMPLES = ["massive_mimo", "benchmark_mimo", "imt2020_dense_urban", "imt2020_indoor", "imt2020_rural"]
STUDIES = ["schedulers", "link_adaptation", "ftp_load", "frequency_reuse", "uplink", "correlated_shadowing"]
OPEN_LOOP = {"drops": 2, "slots": 1, "layout.rings": 0, "output": {"links": True, "samples": True}}
CLOSED_LOOP = {
    **OPEN_LOOP,
    "direction": "uplink",
    "link.model": "mcs",
    "traffic.model": "ftp",
    "output.histograms": True,
}
CLUSTERS = {
    **OPEN_LOOP,
    "warmup_slots": 0,
    "fading.profile": "clusters",
    "mimo.precoding": "beams",
    "ue.car_fraction": 0.5,
    "output.channels": True,
}
# Where config.md refers to another group instead of repeating its keys.
SAME_KEYS_AS = {
    "layout.sectors[]": "sector",
    "layout.overrides[]": "sector",
    "ue.columns": "layout.columns",
    "ue.units": "layout.units",
    "second_network.columns": "layout.columns",
    "second_network.units": "layout.units",
    "measurements.units": "layout.units",
}


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def code_spans(name: str) -> list[str]:
    return re.findall(r"`([^`]+)`", prose(ROOT / "docs" / name))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)$", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_documented(key: str) -> bool:
    """A group's own key needs a table row in the group's section. A nested one needs a mention there."""
    parts = re.split(r"^## (.+)$", prose(ROOT / "docs" / "config.md"), flags=re.MULTILINE)
    sections = {title.strip("`"): text for title, text in zip(parts[1::2], parts[2::2], strict=True)}
    parent, _, name = key.rpartition(".")
    text = sections.get(re.split(r"[.\[]", parent)[0] or "Top level", "")
    if parent in sections or not parent:
        text = "".join(re.findall(r"^\|[^|]*", text, flags=re.MULTILINE)) or text  # `map` has no table
    if not parent and name in sections:
        return True
    return f"`{name}`" in text or (parent in SAME_KEYS_AS and is_documented(f"{SAME_KEYS_AS[parent]}.{name}"))


def test_every_key_is_documented():
    keys = [key["name"] for key in json.loads(run("keys", "--json").stdout)]
    assert {"seed", "carrier", "ue.area_m", "ue.positions[].x_m", "layout.columns.latitude"} <= set(keys)
    namesakes = [re.sub(r"^uplink\.(?=(scheduler|link|traffic)\b)", "", key) for key in keys]
    assert not [key for key in namesakes if not is_documented(key)]


@pytest.mark.parametrize("key", ["ue.alpha", "alpha", "layout.height_m", "link.mcs", "ue.positions[].rings"])
def test_a_name_from_elsewhere_on_the_page_does_not_document_a_key(key):
    assert not is_documented(key)


@pytest.mark.parametrize(
    "config",
    [OPEN_LOOP, CLOSED_LOOP, CLUSTERS, CLUSTERS | {"direction": "uplink"}],
    ids=["open_loop", "closed_loop", "clusters", "clusters_uplink"],
)
def test_every_dataset_is_documented(config):
    datasets = simulate(config)
    spans = code_spans("output.md")
    names = [span for span in spans if re.fullmatch(r"\w+", span)]
    documented = {span.replace("NAME", name) for span in spans for name in names}
    documented |= {f"{path}_ci95" for path in documented if path.startswith("/summary/")}
    axes = "drop slot ue sector rb sinr_db mcs interferer pair index ue_port sector_port layer"
    indices = set(axes.split()) & set(names)
    assert not [path for path in datasets if f"/{path}" not in documented and Path(path).name not in indices]


def test_every_command_and_option_is_documented():
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, flags=re.MULTILINE)
    assert "run" in commands
    helps = "".join(run(command, "--help").stdout for command in commands)
    options = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", helps)
    assert not {*commands, *options} - {span.split()[0] for span in code_spans("commands.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs_without_a_warning(name, tmp_path):
    config = ROOT / "configs" / f"{name}.cfg"
    assert "warning" not in run("run", config, "--set", "slots=2", "-o", tmp_path / "out.h5").stderr


@pytest.mark.parametrize("name", MIMO_EXAMPLES)
def test_mimo_example_is_accepted_without_a_warning(name):
    assert "warning" not in run("check", ROOT / "configs" / f"{name}.cfg").stderr


@pytest.mark.parametrize("name", sampled(STUDIES, lambda index, _: index < 2))
def test_study_commands_run_without_a_warning(name, tmp_path):
    config = ROOT / "configs" / f"{name}.cfg"
    pattern = rf"^# +sectorsim run configs/{name}\.cfg -o (\S+)(.*)$"
    commands = re.findall(pattern, config.read_text(encoding="utf-8"), flags=re.MULTILINE)
    assert len(commands) > 1
    for output, options in commands:
        brief = ["--set", "drops=1", "--set", "slots=2", "--threads", "1"]
        result = run("run", config, *shlex.split(options), *brief, "-o", tmp_path / output)
        assert "warning" not in result.stderr


def commands_in(page: Path, start: str) -> list[list[str]]:
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in text.splitlines() if line.startswith(start)]


def test_the_readmes_maps_have_no_speckle(tmp_path):
    """Independent shadowing alone would make neighbouring pixels differ by several dB."""
    shutil.copytree(ROOT / "configs" / "town", tmp_path, dirs_exist_ok=True)
    commands = commands_in(ROOT / "README.md", "build/sectorsim map --set")
    assert commands
    for command in commands:
        run(*command[1:], "--set", "map.pixel_m=30", cwd=tmp_path)
        rsrp_dbm = read_datasets(tmp_path / command[command.index("-o") + 1])["map/rsrp_dbm"]
        assert np.median(np.abs(np.diff(rsrp_dbm))) < 1.5, command


def test_no_page_has_the_markers_of_a_merge():
    assert not [page for page in PAGES if re.search("^(<{7}|>{7}) ", page.read_text("utf-8"), re.MULTILINE)]


@pytest.mark.parametrize("coarse", sample_and_whole(True, False))
def test_the_readmes_three_commands_give_a_kmz_and_its_picture(tmp_path, monkeypatch, coarse):
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    commands = [words[1:] for words in commands_in(ROOT / "README.md", "build/") if "hills.h5" in words]
    assert [command[0] for command in commands] == ["map", "export", "report"]
    commands[0] += ["--set", "map.pixel_m=600"] * coarse
    for command in commands:
        run(*command, cwd=tmp_path)
    assert (tmp_path / "hills.kmz").exists() and "Ridge-1" in (tmp_path / "hills.html").read_text("utf-8")
    with Image.open(tmp_path / "hills-figures/map-rsrp_dbm.png") as made, Image.open(PICTURE) as shown:
        assert made.size == shown.size
        if not coarse:  # in blocks, since versions of matplotlib set text differently
            new, old = (np.asarray(each.convert("RGB").reduce(16), float) for each in (made, shown))
            assert np.abs(new - old).mean() < 1


def test_the_examples_terrain_is_what_its_script_makes(tmp_path):
    runpy.run_path(shutil.copy(ROOT / "configs/hills/make_terrain.py", tmp_path))
    with (
        rasterio.open(tmp_path / "jacksboro.tif") as made,
        rasterio.open(ROOT / "configs/hills/jacksboro.tif") as kept,
    ):
        assert np.array_equal(made.read(), kept.read()) and made.bounds == kept.bounds
        assert made.read(1)[made.index(-84.230833, 36.485)] == 1076  # the highest summit
