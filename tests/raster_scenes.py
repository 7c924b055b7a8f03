"""Rasters whose values follow a formula of the network's own coordinates, and jobs that read them."""

import os

import numpy as np
import pytest
from harness import read_datasets, run, write_config

pyproj = pytest.importorskip("pyproj")
rasterio = pytest.importorskip("rasterio")

ORIGIN = (36.6, -84.25)
UTM = "EPSG:32616"
BASE = {
    "slots": 0,
    "drops": 1,
    "layout": {"type": "list", "sectors": [{"x_m": 130, "y_m": -70}], "origin_deg": ORIGIN},
    "ue": {"per_sector": 200, "area_m": [-1000, -1000, 1000, 1000]},
    "map": {"area_m": [-1000, -1000, 1000, 1000], "pixel_m": 80},
    "propagation": {"model": "p1812", "shadowing": False},
}


def local(origin=ORIGIN):
    return f"+proj=tmerc +lat_0={origin[0]} +lon_0={origin[1]} +datum=WGS84"


def convert(source, target, x, y):
    return pyproj.Transformer.from_crs(source, target, always_xy=True).transform(x, y)


def plane(x_m, y_m):
    return 500 + 0.1 * x_m - 0.07 * y_m


def save(path, values, crs, transform, driver="GTiff", **properties):
    """`properties` are those of rasterio's datasets, such as nodata, units and scales."""
    bands = values.reshape(-1, *values.shape[-2:])
    count, height, width = bands.shape
    shape = {"count": count, "height": height, "width": width, "dtype": values.dtype}
    with rasterio.open(path, "w", driver=driver, crs=crs, transform=transform, **shape) as file:
        for name, value in properties.items():
            if name == "tags":
                file.update_tags(**value)
            elif name == "colours":
                file.write_colormap(1, value)
            else:
                setattr(file, name, value)
        file.write(bands)
    return path


def square(crs, pixel, size=100, origin=ORIGIN, turn_deg=0, south_up=False):
    """The transform of a raster with the origin at its middle."""
    affine = rasterio.Affine
    middle = affine.translation(*convert("EPSG:4326", crs, origin[1], origin[0]))
    scale = affine.scale(pixel, pixel if south_up else -pixel)
    return middle @ affine.rotation(turn_deg) @ scale @ affine.translation(-size / 2, -size / 2)


def centres(crs, transform, size=100, origin=ORIGIN):
    """Of the pixels, in the network's coordinates."""
    return convert(crs, local(origin), *(transform @ np.meshgrid(*[np.arange(size) + 0.5] * 2)))


def local_raster(path, formula=plane, pixel_m=50, size=60, dtype="float32", **properties):
    """In the network's own coordinate system, and by default 1,500 m to each side."""
    transform = rasterio.Affine(pixel_m, 0, -pixel_m * size / 2, 0, -pixel_m, pixel_m * size / 2)
    x_m, y_m = transform @ np.meshgrid(*[np.arange(size) + 0.5] * 2)
    return save(path, formula(x_m, y_m).astype(dtype), local(), transform, **properties)


def job(folder, config, *options, command="run", status=0, name="out.h5"):
    """The datasets, or None after a refusal, and the messages."""
    source = write_config(folder, {**BASE, **config}) if isinstance(config, dict) else config
    done = run(command, source, "-o", folder / name, "--force", *options, status=status)
    return None if status else read_datasets(folder / name), done.stderr


def refusal(folder, config, *options, command="run"):
    return job(folder, config, *options, command=command, status=2)[1]


def assert_ground(data, formula=plane, tolerance_m=0.002):
    for group in ("sector", "ue"):
        expected = formula(data[f"{group}/x_m"].astype(float), data[f"{group}/y_m"].astype(float))
        np.testing.assert_allclose(data[f"{group}/ground_m"], expected, rtol=0, atol=tolerance_m)


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)


def hide_gdal(folder, monkeypatch):
    """The loader stops at the first file of a library's name, and an empty one does not load."""
    (folder / "lib").mkdir()
    for soname in range(30, 51):
        (folder / "lib" / f"libgdal.so.{soname}").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder / "lib"), prepend=os.pathsep)
