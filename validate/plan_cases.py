"""The networks on which the optimiser is checked, and how they are run."""

import csv
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from plan_model import PARAMETERS, Array, Links, Objective, Run, best_of_all, choices, plan_of
from program import ROOT, call, call_json, overrides

NOTHING_RANDOM = ("propagation.shadowing=false", "propagation.los=never")
SMALL_TILTS_DEG = np.arange(0.0, 17, 4)
PANELS = (
    *("sector.antenna=tr36814", "sector.tr36814_gain_dbi=17", "sector.tr36814_horizontal_beamwidth_deg=65"),
    *("sector.tr36814_vertical_beamwidth_deg=7", "link.max_sinr_db=22.25"),
    *("optimise.objective=fair_throughput", "optimise.load_sharing=false"),
    *("optimise.electrical_tilt_deg=[0,14]", "optimise.azimuth_change_deg=[-30,30]"),
    "optimise.azimuth_step_deg=10",
)
HILLS = (
    *PANELS,
    *("layout.site_distance_m=1500", "layout.wrap_around=false", "layout.origin_deg=[36.6,-84.17]"),
    *("carrier.frequency_ghz=1.8", "carrier.subcarrier_khz=15", "carrier.technology=lte"),
    *("sector.height_m=30", "sector.electrical_tilt_deg=6"),
    *("propagation.model=p1812", "propagation.shadowing=false", "terrain.clutter_m=10"),
    f"terrain.file={ROOT / 'configs' / 'hills' / 'jacksboro.tif'}",
)


def groups(**columns: Array) -> str:
    """A libconfig list, with a group for each row."""
    rows = zip(*columns.values(), strict=True)
    items = ("".join(f"{key}={value};" for key, value in zip(columns, row, strict=True)) for row in rows)
    return "({" + "},{".join(items) + "})"


@dataclass(frozen=True)
class Case:
    binary: Path
    settings: tuple[str, ...]
    points_m: Array | None = None  # listed UEs, as x + iy

    def plus(self, *settings: str) -> "Case":
        return replace(self, settings=self.settings + settings)

    def _words(self, folder: Path) -> list[object]:
        points_m, config = self.points_m, folder / "case.cfg"
        ues = "" if points_m is None else f"positions = {groups(x_m=points_m.real, y_m=points_m.imag)};"
        config.write_text(f"slots = 0; drops = 1; ue = {{ {ues} }};")
        return [config, "-o", folder / "out", "--quiet", *overrides(self.settings)]

    def run(self) -> Run:
        with tempfile.TemporaryDirectory() as name:
            call(self.binary, "run", *self.plus("output.links=true")._words(Path(name)))
            with h5py.File(Path(name) / "out") as file:
                return {f"{g}/{key}": file[g][key][()] for g in ("sector", "ue", "link") for key in file[g]}

    def optimise(self, start: Array) -> tuple[Array, dict[str, Any]]:
        """The plan, and what the command printed."""
        plan = start.copy()
        with tempfile.TemporaryDirectory() as name:
            words = self.plus("optimise.check_drops=0")._words(Path(name))
            report = call_json(self.binary, "optimise", *words)
            for row in csv.DictReader((Path(name) / "out" / "changes.csv").read_text().splitlines()):
                plan[int(row["sector"])] = [float(row[f"new_{key}"]) for key in PARAMETERS]
        return plan, report


def small_case(binary: Path, sectors: int, seed: int, listed: bool) -> Case:
    """Sectors at random on two or three masts, with five tilts each, and 200 listed UEs or dropped ones."""
    random = np.random.default_rng([sectors, seed])
    x_m, y_m = random.uniform(-300, 300, (2, 3)).round()[:, np.arange(sectors) % random.integers(2, 4)]
    azimuths_deg, tilts_deg = random.integers(360, size=sectors), random.choice(SMALL_TILTS_DEG, sectors)
    layout = groups(x_m=x_m, y_m=y_m, azimuth_deg=azimuths_deg, electrical_tilt_deg=tilts_deg)
    case = Case(binary, (f"seed={seed}", "layout.type=list", f"layout.sectors={layout}")).plus(
        "optimise.electrical_tilt_deg=[0,16]", "optimise.tilt_step_deg=4", "optimise.sinr_threshold_db=3"
    )
    if not listed:
        return case.plus("ue.area_m=[-400,-400,400,400]")
    return replace(case.plus(*NOTHING_RANDOM), points_m=random.uniform(-400, 400, (200, 2)).round() @ [1, 1j])


def small_gains(case: Case, run: Run, name: str) -> tuple[float, float]:
    """Of the program's plan and of the best of all plans, on the UEs of the run."""
    links, start, objective = Links(run), plan_of(run), Objective(name, sinr_threshold_db=3)
    plan, _ = case.plus(f"optimise.objective={name}").optimise(start)
    before, after = (objective.of(links.received_mw(each)) for each in (start, plan))
    best = best_of_all(links, objective, choices(start, SMALL_TILTS_DEG, np.zeros(1)))
    return objective.gain(before, after), objective.gain(before, best)
