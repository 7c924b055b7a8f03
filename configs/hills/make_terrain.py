"""Writes jacksboro.tif beside this script, from Matplotlib's sample data. Needs matplotlib and rasterio.

The Cumberland Mountains in Tennessee and Kentucky, 30 by 32 km at 3 arc-seconds. The heights are the US
Geological Survey's, and Matplotlib distributes them as jacksboro_fault_dem.npz under its BSD-style licence.
"""

from pathlib import Path

import numpy as np
import rasterio
from matplotlib import cbook

sample = np.load(cbook.get_sample_data("jacksboro_fault_dem.npz", asfileobj=False))
rows, columns = sample["elevation"].shape
# Its first row is the northern one, and `ymin` is that row's outer edge.
transform = rasterio.Affine(sample["dx"], 0, sample["xmin"], 0, -sample["dy"], sample["ymin"])
path = Path(__file__).with_name("jacksboro.tif")
packing = {"compress": "deflate", "predictor": 2, "blockysize": rows}
with rasterio.open(
    path, "w", "GTiff", columns, rows, 1, "EPSG:4326", transform, "int16", **packing
) as raster:
    raster.write(sample["elevation"], 1)
    raster.units = ["m"]
    raster.update_tags(TIFFTAG_COPYRIGHT="US Geological Survey, from Matplotlib's sample data")
