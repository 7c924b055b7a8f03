"""The commands of docs/studies.md run, at a small size, and make the figures that the page shows."""

import csv
import re
import shlex
import sys
from pathlib import Path

import pytest
from harness import ROOT, run, sampled

PAGE = ROOT / "docs" / "studies.md"
STUDIES = re.split(r"^## ", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
SMALL = {
    "run": ["drops=1"],
    "map": ["map.pixel_m=100"],
    "optimise": ["optimise.sweeps=1", "optimise.drops=20", "optimise.check_drops=0"],
    "sweep": ["drops=1", "slots=20", "layout.rings=0"],
}
SMALL_SNAPSHOTS = ["snapshots.count=30", "ue.per_sector=1"]


def commands(study: str) -> list[list[str]]:
    blocks = "".join(re.findall(r"```\n(.*?)```", study, flags=re.DOTALL))
    return [shlex.split(line) for line in blocks.replace("\\\n", " ").splitlines()]


def pictures(study: str) -> list[str]:
    """A picture named NAME-FIGURE.png is NAME-figures/FIGURE.png."""
    return re.findall(r"!\[[^]]*\]\(studies/([^)]+)\)", study)


def keep_one_metric(summary: Path, metric: str) -> None:
    """A report draws every metric of a sweep, which would take most of this test's time."""
    header, *rows = csv.reader(summary.read_text(encoding="utf-8").splitlines())
    kept = [*range(header.index("sectors") + 1), header.index(metric), header.index(f"{metric}_ci95")]
    with summary.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([row[column] for column in kept] for row in [header, *rows])


def test_every_picture_is_shown_and_small():
    files = list((ROOT / "docs" / "studies").iterdir())
    assert len(STUDIES) == 8
    assert sorted(name for study in STUDIES for name in pictures(study)) == sorted(
        file.name for file in files
    )
    assert max(file.stat().st_size for file in files) < 70_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "study", sampled(STUDIES, lambda index, _: index == 2), ids=lambda study: study.splitlines()[0]
)
def test_study_makes_its_picture(study, tmp_path, monkeypatch):
    monkeypatch.setenv("SECTORSIM_PYTHON", sys.executable)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    (picture,) = pictures(study)
    name, figure = picture.split("-", 1)
    for program, command, *options in commands(study):
        assert program == "sectorsim"
        if command in SMALL:
            settings = SMALL_SNAPSHOTS if "configs/dish.cfg" in options else SMALL[command]
            options += ["--threads=1", *(f"--set={setting}" for setting in settings)]
        assert "has no effect" not in run(command, *options, cwd=tmp_path).stderr
        if command == "sweep":
            keep_one_metric(tmp_path / name / "summary.csv", Path(figure).stem)
    assert (tmp_path / f"{name}-figures" / figure).read_bytes().startswith(b"\x89PNG")
