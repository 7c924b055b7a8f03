"""A run warns of the distances and heights that its propagation model is not made for."""

import pytest
from harness import run, write_config
from scenes import listed, sector, ues_at

BASE = listed(sector()) | ues_at([100, 200]) | {"drops": 3, "slots": 0}
FAR = {"interferers": [{"x_m": 9000, "y_m": 0}, {"x_m": 500, "y_m": 0}]}


def warnings(tmp_path, config, command="run"):
    return run(command, write_config(tmp_path, BASE | config), "-o", tmp_path / "out.h5", "--quiet").stderr


@pytest.mark.parametrize(
    ("config", "counted"),
    [
        (FAR, "6 of 18 links"),
        (FAR | {"direction": "uplink"}, "3 of 12 links"),
        ({"second_network": {"layout": "shifted", "shift_m": [9000, 0]}}, "6 of 12 links"),
        (
            {"second_network": {"layout": "shifted", "shift_m": [9000, 0], "ues_per_sector": 5}}
            | {"direction": "uplink"},
            "15 of 21 links",
        ),
    ],
)
def test_links_from_aggressors_are_counted(tmp_path, config, counted):
    assert counted in warnings(tmp_path, config)


@pytest.mark.parametrize(
    ("config", "command", "expected"),
    [
        (ues_at([100, 200], height_m=[1.5, 300]), "run", "UEs are 1.5 to 300 m high"),
        ({"ue.positions": None, "ue.height_m": 3}, "run", "UEs are 3 to 24 m high"),
        ({"ue.height_m": 40, "map.width_pixels": 4}, "map", "UEs are 40 m high"),
        ({"sector.height_m": 20, "propagation.model": "okumura_hata"}, "run", "station at 30 to 200 m"),
        ({"interferers": [{"x_m": 500, "y_m": 0, "height_m": 2}]}, "run", "interferers are 2 m high"),
        ({"interferers": [{"x_m": 500, "y_m": 0, "height_m": 30}], "direction": "uplink"}, "run", "a UE at"),
    ],
)
def test_heights_out_of_range_are_named(tmp_path, config, command, expected):
    assert expected in warnings(tmp_path, config, command)


@pytest.mark.parametrize(
    "config",
    [
        ues_at([100, 200], height_m=[1.5, 22.5]),
        ues_at(100, height_m=300) | {"propagation.model": "free_space"},
    ],
)
def test_heights_in_range_are_not(tmp_path, config):
    assert warnings(tmp_path, config) == ""
