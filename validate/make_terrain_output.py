"""Writes terrain.h5 beside this script: a small run that stores made-up hills, a coast, woods and a town.

The terrain cases of cases.py rerun it, so that they need no GDAL. This script needs GDAL and rasterio.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import rasterio  # type: ignore[import-untyped, import-not-found, unused-ignore]
from program import DEFAULT_BINARY

CONFIG = """
drops = 1; slots = 0;
layout = { rings = 1; site_distance_m = 1400; origin_deg = [54.2, -4.6]; };
ue = { per_sector = 2; density_file = "people.tif"; density_pixel_m = 200; };
propagation = { model = "p1812"; };
terrain = { file = "ground.tif"; pixel_m = 80; clutter_file = "cover.tif";
            classes = ( { value = 0; zone = "sea"; }, { value = 1; zone = "coastal"; },
                        { value = 2; height_m = 15; loss_db = 2.5; }, { value = 3; height_m = 8; } ); };
map = { area_m = [-3000, -3000, 3000, 3000]; };
"""

north, east = np.mgrid[1:-1:120j, -1:1:120j]
ground_m = np.maximum(0, 60 + 150 * east + 50 * np.sin(14 * east + 5 * north) * np.cos(11 * north))
rasters = {
    "ground": ground_m.astype("float32"),
    "cover": np.select([ground_m == 0, ground_m < 30, ground_m > 110], [0, 1, 2], 3).astype("uint8"),
    "people": ((ground_m > 0) * (0.1 + np.exp(-20 * (east**2 + north**2)))).astype("float32"),
}
folder = Path(tempfile.gettempdir(), "terrain")  # the output names its files
folder.mkdir()
place = rasterio.Affine(0.16 / 120, 0, -4.68, 0, -0.1 / 120, 54.25)
for name, values in rasters.items():
    with rasterio.open(
        folder / f"{name}.tif", "w", "GTiff", 120, 120, 1, "EPSG:4326", place, values.dtype
    ) as raster:
        raster.write(values, 1)
(folder / "terrain.cfg").write_text(CONFIG)
output = Path(__file__).with_name("terrain.h5")
subprocess.run([DEFAULT_BINARY, "run", folder / "terrain.cfg", "-o", output, "--force"], check=True)
shutil.rmtree(folder)
