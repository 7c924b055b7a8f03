"""Settings that would quietly do less than they seem to, and common slips, get a word of advice."""

from pathlib import Path

import pytest
from harness import ROOT, run, write_config

pytestmark = pytest.mark.usefixtures("in_empty_folder")
TOWN = ROOT / "configs" / "town.cfg"
FROM_LIST = ["--set", "layout.type=file", "--set", "layout.file=list.csv"]


def said(*args):
    return run("check", *args).stderr


@pytest.mark.parametrize("key", ["power_dbm", "height_m", "mechanical_tilt_deg"])
def test_a_default_that_a_column_hides_has_no_effect(key):
    setting = ["--set", f"sector.{key}=5"]
    assert f"sector.{key} has no effect, as column" in said(TOWN, *setting)
    assert "no effect" not in said(TOWN, *setting, "--set", f"layout.columns.{key}=none")


def test_a_default_that_the_antenna_files_ignore_has_no_effect():
    setting = ["--set", "layout.columns.electrical_tilt_deg=none", "--set", "sector.electrical_tilt_deg=5"]
    assert "sector.electrical_tilt_deg has no effect on the antennas" in said(TOWN, *setting)
    assert "no effect" not in said(TOWN, *setting, "--set", "sector[0].antenna=3gpp")
    assert "no effect" not in said(TOWN, "--set", "sector.feeder_loss_db=1", "--set", "sector[0].power_dbm=9")


@pytest.mark.parametrize(("second", "idle"), [({"power_dbm": 30}, True), ({}, False)])
def test_a_default_that_every_listed_sector_replaces_has_no_effect(second, idle):
    sectors = [{"x_m": 0, "y_m": 0, "power_dbm": 40}, {"x_m": 99, "y_m": 0, **second}]
    config = write_config(Path(), {"layout": {"type": "list", "sectors": sectors}})
    assert ("has no effect" in said(config, "--set", "sector.power_dbm=5")) == idle


def test_a_resolved_config_keeps_its_defaults_and_says_so():
    config = write_config(Path(), run("check").stdout)
    umi = ["--set", "propagation.model=umi"]
    assert 'site_distance_m stays 500, although the default for propagation.model = "umi" is 200' in said(
        config, *umi
    )
    assert "site_distance_m" not in said(config, *umi, "--set", "layout.site_distance_m=500")
    assert said(*umi) == ""


@pytest.mark.parametrize(
    ("header", "cells", "options", "advice"),
    [
        ("Frequency Band,Carrier", ("LTE,1", "LTE,2"), [], '"Carrier") changes here'),
        ("RS Power (dBm)", ("15", "15"), ["--set", "layout.columns.power_dbm=RS Power (dBm)"], "total power"),
        ("Frequency", ("806", "806"), [], "bandwidth and subcarrier spacing are the defaults"),
    ],
)
def test_a_doubtful_column(header, cells, options, advice):
    Path("list.csv").write_text(f"x_m,y_m,{header}\n0,0,{cells[0]}\n500,0,{cells[1]}\n")
    assert advice in said(*FROM_LIST, *options)


def test_a_list_given_as_the_config():
    Path("list.csv").write_text("x_m,y_m\n0,0\n500,0\n")
    assert " ".join(FROM_LIST) in run("map", "list.csv", status=2).stderr


def test_an_override_names_an_antenna_as_the_list_does():
    text = run("check", TOWN, "--set", "sector[Market-1].antenna=panel_90deg_t3").stdout
    assert f'antenna = "{ROOT}/configs/town/panel_90deg_t3.msi"' in text


def test_a_word_within_a_key_beats_a_lookalike():
    assert "Did you mean sector.electrical_tilt_deg?" in run("check", "--set", "tilt=6", status=2).stderr
