"""Times stepping under a PyTorch policy, or the channel generator beside Sionna 2.2.0's UMa, on a GPU."""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import sectorsim
from program import ROOT

torch: Any = importlib.import_module("torch")
FREQUENCY_HZ, RB_HZ, RBS, SECTORS = 3.5e9, 360e3, 51, 57
# 32 x 4 ports, each an element, as Sionna has no sub-arrays.
CHANNELS = {
    "carrier": {"frequency_ghz": FREQUENCY_HZ / 1e9, "resource_blocks": RBS},
    "sector.panel": {"rows": 2, "columns": 8, "polarisations": 2, "port_rows": 2},
    "ue.panel": {"columns": 2, "polarisations": 2},
    "fading.profile": "clusters",
    "drops": 1,
}


def median_seconds(work: Callable[[], object], calls: int) -> float:
    """Of one call, in five rounds after a first."""
    times = []
    for _ in range(6):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times[1:])


def time_steps(drops: int, steps: int) -> None:
    """The policy is one dense layer, from the sum of the rates that a sector's UEs report to its powers."""
    settings = {"drops": drops, "slots": 12 * steps, "warmup_slots": 0}
    simulation = sectorsim.Simulation(ROOT / "configs/benchmark_scheduler.cfg", settings)
    reports, serving = map(torch.from_dlpack, (simulation.reported_sinr, simulation["ue/serving_sector"]))
    members = torch.nn.functional.one_hot(serving.long(), simulation.sectors).mT.float()
    mixing = torch.randn(simulation.rbs, simulation.rbs, device="cuda") / simulation.rbs

    def policy() -> Any:
        return (members @ reports.log1p() @ mixing).sigmoid_()

    graph = torch.cuda.CUDAGraph()
    policy()  # cuBLAS cannot start during a capture
    with torch.cuda.graph(graph):
        power = policy()

    def replay() -> Any:
        graph.replay()
        return power

    print(f"{drops} drops of {simulation.sectors} sectors and {simulation.ues} UEs on {simulation.backend}")
    for name, act in (("eager", policy), ("as a CUDA graph", replay)):
        seconds = median_seconds(lambda act=act: simulation.step(relative_power=act()), steps)  # type: ignore[misc]
        print(f"  {name}: {1 / seconds:,.0f} steps/s, {drops / seconds:,.0f} network-slots/s")


def sionna_links_per_s(ues: int, slots: int) -> float:
    """Each call draws a topology and its rays, as each of our batches does."""
    channel, tr38901, system = map(
        importlib.import_module, ("sionna.phy.channel", "sionna.phy.channel.tr38901", "sionna.sys")
    )
    model = tr38901.UMa(
        FREQUENCY_HZ,
        "low",
        tr38901.PanelArray(1, 2, "dual", "VH", "omni", FREQUENCY_HZ),
        tr38901.PanelArray(2, 8, "dual", "cross", "38.901", FREQUENCY_HZ),
        "downlink",
    )
    frequencies = channel.subcarrier_frequencies(RBS, RB_HZ)

    def draw() -> None:
        model.set_topology(*system.gen_hexgrid_topology(1, 2, ues // SECTORS, "uma"))
        response = channel.cir_to_ofdm_channel(frequencies, *model(slots, 2000.0))
        assert response.numel() == ues * SECTORS * RBS * 32 * 4 * slots

    with torch.no_grad():
        return ues * SECTORS / median_seconds(draw, 1)


def time_channels(slots: int) -> None:
    torch.cuda.empty_cache()
    batches = sectorsim.channels(CHANNELS, {"slots": slots}, batches=None, arrays="torch")
    shape = next(batches)["channel"].shape
    own = shape[2] * shape[3] / median_seconds(lambda: next(batches), 20)
    print(f"sectorsim, batches of {tuple(shape)}: {own:,.0f} links/s", flush=True)
    for ues in (114, 171, 570, 1140):
        torch.cuda.empty_cache()
        try:
            peer = sionna_links_per_s(ues, slots)
        except torch.OutOfMemoryError:
            print(f"Sionna, {ues} UEs a batch: out of GPU memory")
            break
        print(
            f"Sionna, {ues} UEs a batch: {peer:,.0f} links/s; sectorsim is {own / peer:.0f} times as fast",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("steps", "channels"))
    print(torch.cuda.get_device_name())
    if parser.parse_args().what == "channels":
        for slots in (1, 8):
            time_channels(slots)
    else:
        for drops, steps in ((1, 2000), (64, 300), (512, 60)):
            time_steps(drops, steps)
