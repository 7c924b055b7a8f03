"""Compares the spreads and singular values of the cluster channel with those of Sionna 2.2.0's UMa and UMi.

Both draw links from one sector to the same UEs, so attachment plays no part. Each state is compared alone,
with the antennas of configuration 2 in TR 38.901 Table 7.8-2. The limit on the Kolmogorov-Smirnov distance
is such that equal models would fail at most one run of this script in a hundred.
Needs `pip install sionna==2.2.0`, and no GPU.
Exit status: 0 all distributions agree, 1 one differs, 2 the comparison could not be made.
"""

import argparse
import importlib
import itertools
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray
from program import DEFAULT_BINARY, ProgramError, call

Array = NDArray[np.float64]

FREQUENCY_GHZ = 6
SUBCARRIER_KHZ = 15
FALSE_ALARM = 0.01
LINKS_AT_ONCE = 500
MASTS_M = {"uma": 25, "umi": 10}
REACH_M = {"uma": 250, "umi": 100}
VERSIONS = {16: "16.1", 19: "19.2"}
STATES = ("los", "nlos", "o2i")
ANGLES = {"asd_deg": "aod", "asa_deg": "aoa", "zsd_deg": "zod", "zsa_deg": "zoa"}
METRICS = ("delay_spread_ns", *ANGLES, "largest_db", "smallest_db", "ratio_db")


@dataclass(frozen=True)
class Case:
    model: str
    release: int
    state: str

    def config(self, links: int, seed: int) -> str:
        """The sector faces east, which is Sionna's bearing 0."""
        reach_m, los = REACH_M[self.model], {"los": "always", "nlos": "never", "o2i": "random"}[self.state]
        return f"""
            seed = {seed}; drops = 1; slots = 0; output = {{ links = true; }};
            carrier = {{ frequency_ghz = {FREQUENCY_GHZ}; subcarrier_khz = {SUBCARRIER_KHZ}; }};
            layout = {{ type = "list"; sectors = ({{ x_m = 0; y_m = 0; azimuth_deg = 90; }}); }};
            sector = {{
              height_m = {MASTS_M[self.model]}; panel = {{ rows = 2; columns = 2; port_rows = 2; }};
            }};
            ue = {{
              per_sector = {links}; area_m = [0, {-reach_m}, {reach_m}, {reach_m}];
              indoor_fraction = {int(self.state == "o2i")}; panel = {{ polarisations = 2; tilt_deg = 90; }};
            }};
            propagation = {{ model = "{self.model}"; release = {self.release}; los = "{los}"; }};
            fading = {{ profile = "clusters"; }};
        """


def singular_metrics(values_db: Array) -> dict[str, Array]:
    largest, smallest = values_db[:, 0], values_db[:, -1]
    return {"largest_db": largest, "smallest_db": smallest, "ratio_db": largest - smallest}


def simulate(binary: Path, config: str) -> dict[str, Array]:
    """By UE: the metrics, and the places, turns and states that Sionna is then given."""
    with tempfile.TemporaryDirectory() as directory:
        path, output = Path(directory) / "links.cfg", Path(directory) / "links.h5"
        path.write_text(config, encoding="utf-8")
        call(binary, "run", path, "-o", output, "--quiet")
        with h5py.File(output, "r") as file:
            values = {name: np.asarray(dataset[0], np.float64) for name, dataset in file["ue"].items()}
            values["los"] = np.asarray(file["link/los"][0, :, 0], np.float64)
    return values | singular_metrics(values["singular_values_db"])


def circular_spread_deg(angles_deg: Array, powers: Array) -> Array:
    """TR 25.996 Annex A, by (link, ray). Sionna's own measure, of TR 38.901 Annex A, reads higher."""
    shares, least = powers / powers.sum(axis=1, keepdims=True), np.full(len(powers), np.inf)
    for shift_deg in range(0, 360, 10):
        shifted = (angles_deg + shift_deg) % 360
        offsets = (shifted - (shares * shifted).sum(axis=1, keepdims=True) + 180) % 360 - 180
        least = np.minimum(least, np.sqrt((shares * offsets**2).sum(axis=1)))
    return least


def sionna_channel(case: Case, ues: dict[str, Array]) -> Any:
    """Each link is a batch of its own, so that Sionna does not correlate them in space."""
    torch, tr38901 = map(importlib.import_module, ("torch", "sionna.phy.channel.tr38901"))
    hz, zeros = FREQUENCY_GHZ * 1e9, np.zeros_like(ues["x_m"])

    def vectors(*parts: Array) -> Any:
        return torch.tensor(np.stack(parts, axis=-1)[:, None], dtype=torch.float32)

    channel = {"uma": tr38901.UMa, "umi": tr38901.UMi}[case.model](
        hz,
        "low",
        tr38901.PanelArray(1, 1, "dual", "VH", "omni", hz),
        tr38901.PanelArray(2, 2, "single", "V", "38.901", hz),
        "downlink",
        enable_pathloss=False,
        enable_shadow_fading=False,
        spec_version=VERSIONS[case.release],
    )
    channel.return_rays = True
    channel.set_topology(
        ut_loc=vectors(ues["x_m"], ues["y_m"], ues["height_m"]),
        bs_loc=vectors(zeros, zeros, zeros + MASTS_M[case.model]),
        ut_orientations=vectors(np.radians(90 - ues["panel_azimuth_deg"]), zeros + np.pi / 2, zeros),
        bs_orientations=vectors(zeros, zeros, zeros),
        ut_velocities=vectors(zeros, zeros, zeros),
        in_state=torch.tensor(ues["indoor"][:, None] > 0),
        los=torch.tensor(ues["los"][:, None, None] > 0),
    )
    return channel


def sionna_metrics(case: Case, ues: dict[str, Array]) -> dict[str, Array]:
    metrics = importlib.import_module("sionna.phy.channel.tr38901.metrics")
    channel, links = sionna_channel(case, ues), len(ues["x_m"])
    taps, delays, rays = channel(1, 1.0)
    drawn, scenario = channel._lsp, channel._scenario

    def by_link(tensor: Any) -> Array:
        return np.asarray(tensor.numpy(), np.float64).reshape(links, -1)

    values_db = metrics.prb_singular_values(
        taps[:, 0, :, 0, :, :, 0], delays[:, 0, 0], FREQUENCY_GHZ * 1e9, SUBCARRIER_KHZ * 1e3
    )
    found = singular_metrics(by_link(values_db))
    found["delay_spread_ns"] = 1e9 * by_link(metrics.delay_spread_from_rays(rays, drawn, scenario))[:, 0]
    k = by_link(drawn.k_factor) * by_link(scenario.los)
    powers = np.hstack([np.repeat(by_link(rays.powers), 20, axis=1) / 20, k])
    for spread, angle in ANGLES.items():
        direct_deg = by_link(getattr(scenario, f"los_{angle}"))
        angles_deg = np.hstack([np.degrees(by_link(getattr(rays, angle))), direct_deg])
        if angle.startswith("z"):
            angles_deg = np.abs((angles_deg + 180) % 360 - 180)
        found[spread] = circular_spread_deg(angles_deg, powers)
    return found


def ks_distance(first: Array, second: Array) -> float:
    both = np.concatenate([first, second])
    shares = [
        np.searchsorted(np.sort(sample), both, side="right") / len(sample) for sample in (first, second)
    ]
    return float(np.abs(shares[0] - shares[1]).max())


def compare(binary: Path, case: Case, links: int, seed: int, limit: float) -> list[bool]:
    """Prints a row for each metric, and returns whether each agrees."""
    ours = simulate(binary, case.config(links, seed))
    parts = [
        sionna_metrics(
            case,
            {name: values[first : first + LINKS_AT_ONCE] for name, values in ours.items() if values.ndim},
        )
        for first in range(0, links, LINKS_AT_ONCE)
    ]
    verdicts = []
    for metric in METRICS:
        theirs = np.concatenate([part[metric] for part in parts])
        distance = ks_distance(ours[metric], theirs)
        verdicts.append(distance <= limit and bool(np.isfinite([ours[metric], theirs]).all()))
        cells = "".join(
            f"{np.percentile(sample, percent):9.2f}"
            for percent in (10, 50, 90)
            for sample in (ours[metric], theirs)
        )
        label = f"{case.model} {case.release} {case.state}"
        print(
            f"{label:<13}{metric:<16}{cells}{distance:9.3f} {'ok' if verdicts[-1] else 'DIFFERS'}", flush=True
        )
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--links", type=int, default=5000, help="of each model, release and state")
    args = parser.parse_args()
    if args.links < 1:
        parser.error("--links must be at least 1")
    cases = list(itertools.starmap(Case, itertools.product(MASTS_M, VERSIONS, STATES)))
    limit = math.sqrt(math.log(2 * len(cases) * len(METRICS) / FALSE_ALARM) / args.links)
    try:
        importlib.import_module("sionna.phy").config.seed = 1
        print(f"Percentiles 10, 50 and 90, each ours and then Sionna's; the distance, at most {limit:.3f}")
        verdicts = [
            verdict
            for seed, case in enumerate(cases, 1)
            for verdict in compare(args.binary.resolve(), case, args.links, seed, limit)
        ]
    except (ImportError, ProgramError, OSError) as error:
        print(f"sionna_clusters: {error}", file=sys.stderr)
        return 2
    print(f"{sum(verdicts)} of {len(verdicts)} distributions agree")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
