"""Times ITU-R P.1812 over the hills of configs/hills, beside pycraf's P.452 on one core."""

import importlib
import importlib.util
import tempfile
import time
from pathlib import Path

import numpy as np
from program import ROOT, call, call_json, overrides

CENTRE_DEG, SITES, STEP_M = (36.59, -84.2458), 100, 50
MAP_SIDE_M = 29_600  # the raster's width, less a margin
RUN_SIDE_M = 19_200  # two points in such a square are 200 steps apart on average


def network(side_m: float, azimuths_deg: tuple[int, ...]) -> list[str]:
    places = np.random.default_rng(1).uniform(-side_m / 2, side_m / 2, (SITES, 2))
    sectors = (f"{{x_m={x:.0f};y_m={y:.0f};azimuth_deg={a};}}" for x, y in places for a in azimuths_deg)
    area = f"[{-side_m / 2}, {-side_m / 2}, {side_m / 2}, {side_m / 2}]"
    return overrides([f"layout.sectors=({','.join(sectors)})", f"ue.area_m={area}", f"map.area_m={area}"])


def store_terrain(binary: Path, output: Path) -> None:
    """As a small output, which reruns on a machine without GDAL."""
    settings = [
        *("layout.type=list", f"layout.origin_deg={list(CENTRE_DEG)}", "propagation.model=p1812"),
        *(f"terrain.file={ROOT / 'configs/hills/jacksboro.tif'}", "terrain.clutter_m=10"),
        *("carrier.frequency_ghz=1.8", "sector.height_m=30", "drops=1", "slots=0", "ue.per_sector=1"),
        *("output.interference_matrix=false", "propagation.shadowing=false"),
    ]
    call(binary, "run", *overrides(settings), *network(MAP_SIDE_M, (0,)), "-o", output)


def paths_per_s(binary: Path, stored: Path, *options: str) -> float:
    """Of the whole drop step, for UEs and sites at random."""
    settings = overrides(["ue.per_sector=1000", "drops=100"])
    report = call_json(binary, "bench", stored, *network(RUN_SIDE_M, (0,)), *settings, *options)
    return float(report["backends"][0]["drop_links_per_s"])


def map_seconds(binary: Path, stored: Path, output: Path) -> float:
    settings = overrides(["map.width_pixels=2000", "map.height_pixels=2000"])
    start = time.perf_counter()
    call(binary, "map", stored, *network(MAP_SIDE_M, (0, 120, 240)), *settings, "-o", output)
    return time.perf_counter() - start


def pycraf_paths_per_s(folder: Path) -> float:
    """Its fastest way: a map, whose pixels share radial profiles that are prepared before the timing."""
    pathprof, u = importlib.import_module("pycraf.pathprof"), importlib.import_module("astropy.units")
    sample = importlib.import_module("matplotlib.cbook").get_sample_data("jacksboro_fault_dem.npz", False)
    heights = np.load(sample)["elevation"]
    tile = np.pad(heights, [(321, 880 - heights.shape[0]), (704, 497 - heights.shape[1])], "edge")
    tile.astype(">i2").tofile(folder / "N36W085.hgt")
    pathprof.SrtmConf.set(srtm_dir=str(folder), download="never")
    pathprof.set_num_threads(1)
    place = [angle * u.deg for angle in (*reversed(CENTRE_DEG), 0.235, 0.235)]  # 10 km away on average
    profiles = pathprof.height_map_data(*place, map_resolution=STEP_M / 30.9 * 3 * u.arcsec)
    link = (1.8 * u.GHz, 290 * u.K, 1013 * u.hPa, 30 * u.m, 1.5 * u.m, 50 * u.percent)
    start = time.process_time()
    losses = pathprof.atten_map_fast(*link, profiles)["L_b"]
    return float(losses.size / (time.process_time() - start))


def compare_terrain(binary: Path, has_gpu: bool, stored: Path | None) -> None:
    """`stored` is written if it does not exist."""
    with tempfile.TemporaryDirectory() as name:
        stored = stored or Path(name, "terrain.h5")
        if not stored.exists():
            store_terrain(binary, stored)
        speeds = {
            "sectorsim cpu, one core": paths_per_s(binary, stored, "--backend", "cpu", "--threads", "1")
        }
        if has_gpu:
            speeds["sectorsim, GPU"] = paths_per_s(binary, stored, "--backend", "lean")
        if importlib.util.find_spec("pycraf"):
            speeds["pycraf, ITU-R P.452, one core"] = pycraf_paths_per_s(Path(name))
        else:
            print("pycraf is not installed, so it is not timed.")
        for who, speed in speeds.items():
            print(f"{who:52} {speed:15,.0f} paths of 200 points a second")
        if has_gpu:
            seconds = map_seconds(binary, stored, Path(name, "map.h5"))
            print(
                f"A map of 2,000 x 2,000 pixels, {SITES} sites of 3 sectors, as a whole process: "
                f"{seconds:.1f} s"
            )
