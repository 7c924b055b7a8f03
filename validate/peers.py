"""Times the benchmarks' workloads on sectorsim, in compiled PyTorch, in Sionna and in pycraf, in one run.

No peer is a dependency: one that is not installed is reported and left out. A sample is one link on
one resource block in one slot.
"""

import argparse
import importlib
import importlib.util
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from peer_clusters import cluster_model
from peer_terrain import compare_terrain
from program import BENCHMARK, DEFAULT_BINARY, GPU_BACKENDS, MIMO_BENCHMARK, ProgramError, backends, bench

# As configs/benchmark.cfg.
SECTORS, UES, RBS, TAPS = 57, 570, 52, 24
RB_HZ, SLOT_S, CARRIER_HZ, SPEED_M_S, DELAY_SPREAD_S = 180e3, 1e-3, 3.5e9, 30 / 3.6, 300e-9
PROCESS_POINTS, POINTS_PER_SLOT = 8192, 1.594

BENCHMARKS = ("tapped", "clusters", "terrain")
CHARTS = {"tapped": ("One antenna", "G samples/s"), "clusters": ("32 x 4 MIMO", "Slots/s")}

Work = tuple[Callable[[], Any], int]  # one call, and the network-slots that it covers


def rates(torch: Any, power: Any, gain: Any, serving: Any) -> Any:
    """Mean log2(1 + SINR) of each UE, from |H|^2 as [drop, slot, ue, sector, rb]."""
    received = power * gain
    signal, interference = (received * serving).sum(3), (received * (1 - serving)).sum(3)
    return torch.log2(1 + signal / (interference + 1)).mean((1, 3))


def random_links(torch: Any, drops: int) -> tuple[Any, Any]:
    gain = 10 ** (4 - 6 * torch.rand(drops, 1, UES, SECTORS, 1, device="cuda"))
    return gain, (gain == gain.amax(3, keepdim=True)).float()


def table_model(torch: Any, dtype: Any) -> Work:
    """Our model as a PyTorch user would write it: gather and interpolate taps, then one matrix product."""
    drops, slots = 8, 32
    process = torch.randn(PROCESS_POINTS + 1, 2, device="cuda")
    starts = torch.randint(PROCESS_POINTS, (drops, 1, UES, SECTORS, TAPS), device="cuda", dtype=torch.int32)
    travel = (POINTS_PER_SLOT * torch.arange(slots, device="cuda")).reshape(slots, 1, 1, 1)
    phasors = (torch.randn(2 * TAPS, 2 * RBS, device="cuda") / (2 * TAPS) ** 0.5).to(dtype)
    gain, serving = random_links(torch, drops)

    def step() -> Any:
        points = (starts + travel.int()) % PROCESS_POINTS
        taps = torch.lerp(process[points], process[points + 1], travel.frac().unsqueeze(-1))
        real, imaginary = (taps.flatten(-2).to(dtype) @ phasors).float().chunk(2, -1)
        return rates(torch, real * real + imaginary * imaginary, gain, serving)

    return torch.compile(step), drops * slots


def sionna_model(torch: Any) -> Work:
    """Sionna's TDL-C, which sums sinusoids for each tap, with a matrix product for the frequency response."""
    slots = 16
    tdl = importlib.import_module("sionna.phy.channel.tr38901").TDL(
        "C", DELAY_SPREAD_S, CARRIER_HZ, min_speed=SPEED_M_S, max_speed=SPEED_M_S
    )
    offsets_hz = RB_HZ * (torch.arange(RBS, device="cuda") - (RBS - 1) / 2)
    gain, serving = random_links(torch, 1)

    def step() -> Any:
        taps, delays_s = tdl(UES * SECTORS, slots, 1 / SLOT_S)
        phase = -2 * torch.pi * delays_s.reshape(-1, TAPS)[0].unsqueeze(-1) * offsets_hz
        taps = taps.reshape(1, UES, SECTORS, TAPS, slots).permute(0, 4, 1, 2, 3)
        response = torch.view_as_real(taps @ torch.polar(torch.ones_like(phase), phase))
        return rates(torch, response.square().sum(-1), gain, serving)

    return torch.compile(step), slots


def slots_per_s(torch: Any, work: Work) -> float:
    step, network_slots = work
    seconds = []
    for _ in range(15):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        result = step()
        end.record()
        end.synchronize()
        seconds.append(start.elapsed_time(end) / 1e3)
    if not result.isfinite().all():
        raise ProgramError("a peer's rates are not finite")
    return network_slots / float(statistics.median(seconds[4:]))


def time_peers(clusters: bool) -> dict[str, float]:
    """In network-slots a second."""
    if not importlib.util.find_spec("torch"):
        print("PyTorch is not installed, so no peer is timed.")
        return {}
    torch = importlib.import_module("torch")
    model = cluster_model if clusters else table_model
    speeds = {
        f"PyTorch {torch.__version__}, compiled, {name} product": slots_per_s(
            torch, model(torch, getattr(torch, name))
        )
        for name in ("float16", "float32")
    }
    if clusters:
        return speeds
    if importlib.util.find_spec("sionna"):
        speeds[f"Sionna {importlib.import_module('sionna').__version__} TDL-C, compiled"] = slots_per_s(
            torch, sionna_model(torch)
        )
    else:
        print("Sionna is not installed, so it is not timed.")
    return speeds


def compare(binary: Path, usable: list[str], clusters: bool) -> dict[str, float]:
    """Prints the speeds, and returns them in the benchmark's unit."""
    config, unit, scale = (
        (MIMO_BENCHMARK, "slots/s", 1.0)
        if clusters
        else (BENCHMARK, "G samples/s", UES * SECTORS * RBS / 1e9)
    )
    ours = {f"sectorsim {name}": bench(binary, name, config=config)["network_slots_per_s"] for name in usable}
    peers = time_peers(clusters)
    print(f"{config.name:52} {unit:>11}  of the fastest peer")
    for name, speed in {**ours, **peers}.items():
        print(
            f"{name:52} {speed * scale:11.1f}" + (f"  {speed / max(peers.values()):8.2f} x" if peers else "")
        )
    return {name: speed * scale for name, speed in {**ours, **peers}.items()}


def draw_chart(speeds: dict[str, dict[str, float]], device: str, path: Path) -> None:
    from matplotlib.figure import Figure  # noqa: PLC0415 (only --chart needs it)

    figure = Figure(figsize=(5.2 * len(speeds), 2.7), layout="constrained")
    for axes, (benchmark, bars) in zip(
        figure.subplots(1, len(speeds), squeeze=False)[0], speeds.items(), strict=True
    ):
        names = sorted(bars, key=bars.__getitem__)
        drawn = axes.barh(
            [re.sub(r"\+\w+|, compiled| product", "", name) for name in names],
            [bars[name] for name in names],
            color=["#0072B2" if name.startswith("sectorsim") else "#999999" for name in names],
        )
        axes.bar_label(drawn, fmt="{:,.0f}", padding=3)
        title, unit = CHARTS[benchmark]
        axes.set(title=title, xlabel=f"{unit} on one {device}", xticks=[], xmargin=0.15)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--only", choices=BENCHMARKS, help="one of the benchmarks")
    parser.add_argument(
        "--terrain", type=Path, metavar="OUT.h5", help="keeps the terrain, for a machine without GDAL"
    )
    parser.add_argument("--chart", type=Path, metavar="OUT.png", help="draws the fading benchmarks")
    args = parser.parse_args()
    try:
        listed = backends(args.binary)
        usable = [name for name in GPU_BACKENDS if listed[name]["usable"]]
        if not usable and args.only != "terrain":
            raise ProgramError(f"this needs a GPU: {listed['lean']['reason']}")
        print(listed[usable[0] if usable else "cpu"]["device"])
        speeds = {}
        for benchmark in [args.only] if args.only else BENCHMARKS:
            if benchmark == "terrain":
                compare_terrain(args.binary, bool(usable), args.terrain)
            else:
                speeds[benchmark] = compare(args.binary, usable, benchmark == "clusters")
        if args.chart and speeds:
            draw_chart(speeds, listed[usable[0]]["device"], args.chart)
    except ProgramError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
