"""A network gives the same results wherever on the map it lies."""

import json

import numpy as np
import pytest
from harness import read_datasets, run, write_config
from scenes import listed, sector, ues_at

EAST_M, NORTH_M = 612_345, 9_876_543  # where single precision has steps of 1 m
PLACES = [(f"sector/{axis}_m", f"ue/{axis}_m", f"aggressor/{axis}_m", f"map/{axis}") for axis in "xy"]


def office(east_m, north_m, fixed):
    """In eighths of a metre and even about its middle, so that the shift is exact."""
    box = [east_m - 20, north_m - 9, east_m + 20, north_m + 9]
    spots = [(-10.375, -3.25), (0.125, 3.25), (10.375, 0.625)]
    return {
        **listed(*(sector(east_m + x, north_m + y) for x, y in spots)),
        **(ues_at(east_m + np.arange(9) / 8, north_m + 0.375) if fixed else {"ue.area_m": box}),
        "interferers": [{"x_m": east_m + 5.125, "y_m": north_m - 7.375, "height_m": 2, "power_dbm": 10}],
        "propagation.model": "inh",
        "map": {"area_m": box, "pixel_m": 2.25},
        "drops": 1,
        "slots": 2,
    }


@pytest.mark.parametrize(("command", "fixed"), [("run", False), ("run", True), ("map", False)])
def test_a_shift_changes_only_the_positions(tmp_path, command, fixed):
    for name, shift in ("near", (0, 0)), ("far", (EAST_M, NORTH_M)):
        run(command, write_config(tmp_path, office(*shift, fixed)), "-o", tmp_path / f"{name}.h5")
    near, far = (read_datasets(tmp_path / f"{name}.h5") for name in ("near", "far"))
    assert near["sector/x_m"].dtype == np.float32
    for names, shift_m in zip(PLACES, (EAST_M, NORTH_M), strict=True):
        for name in near.keys() & names:
            np.testing.assert_allclose(far.pop(name) - shift_m, near.pop(name), rtol=0, atol=1e-8)
    np.testing.assert_equal(far, near)


def test_explain_gives_the_users_coordinates(tmp_path):
    config = write_config(tmp_path, office(EAST_M, NORTH_M, fixed=True))
    ue = json.loads(run("explain", config, "--ue", 1, "--json").stdout)
    assert (ue["x_m"], ue["y_m"]) == (EAST_M + 0.125, NORTH_M + 0.375)
