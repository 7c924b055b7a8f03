"""For scaling.py --growth: whole processes on one core, as a job grows along each axis."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from program import ProgramError

MAX_EXCESS = 1.2  # of the growth in cost over that in size
MAX_STOP_S = 3
REPEATS = 3  # of which the least counts


def points(count: int, side_m: float, keys: str = "") -> str:
    """A config's list of so many places, spread evenly over a square by the R2 sequence."""
    places = ((side_m * (i * 0.754877666 % 1), side_m * (i * 0.569840291 % 1)) for i in range(1, count + 1))
    return "(" + ",".join(f"{{x_m = {x:.1f}; y_m = {y:.1f}; {keys}}}" for x, y in places) + ")"


def interferers(direction: str, keys: str = "") -> Callable[[int], str]:
    return lambda count: (
        f'drops = 1; slots = 4; warmup_slots = 0; direction = "{direction}"; layout = {{rings = 1;}};'
        f"interferers = {points(count, 2000, keys)};"
    )


def uplink_sectors(count: int, slots: int = 2) -> str:
    side_m = 300 * count**0.5
    return (
        f'drops = 1; slots = {slots}; warmup_slots = 0; direction = "uplink";'
        f'layout = {{type = "list"; sectors = {points(count, side_m)};}};'
        f"ue = {{positions = {points(100, 0.97 * side_m)};}};"
    )


def plain(keys: str) -> Callable[[int], str]:
    """The size takes the place of N."""
    return lambda count: keys.replace("N", str(count))


def clusters(direction: str, sector_ports: int = 32, ue_ports: int = 2, layers: int = 4) -> str:
    """Enough UEs to fill the layers, and enough slots to outweigh the drop."""
    return (
        f'drops = 1; slots = 40; warmup_slots = 0; direction = "{direction}";'
        'fading = {profile = "clusters";}; layout = {rings = 0; site_distance_m = 200;};'
        f"sector = {{panel = {{columns = {sector_ports // 2}; polarisations = 2;}};}};"
        f"ue = {{per_sector = 32; panel = {{columns = {ue_ports // 2}; polarisations = 2;}};}};"
        f"mimo = {{max_layers = {layers}; max_ues = {layers};}};"
    )


def profile(points_per_km: int) -> str:
    return (
        "drops = 1; slots = 0; layout = {rings = 1; site_distance_m = 4000;}; ue = {per_sector = 50;};"
        f'propagation = {{model = "p1812";}}; terrain = {{clutter_m = 10; step_m = {1000 / points_per_km};}};'
    )


def receivers(direction: str) -> Callable[[int], str]:
    return lambda count: (
        f'drops = 2; slots = 100; warmup_slots = 0; direction = "{direction}"; layout = {{rings = 1;}};'
        f"ue = {{per_sector = 2;}}; receivers = {points(count, 2000)};"
    )


Axis = tuple[Callable[[int], str], tuple[int, ...]]
AXES: dict[str, Axis] = {
    "drops": (plain("drops = N; slots = 1; layout = {rings = 1;};"), (10, 100, 1000)),
    "slots": (plain("drops = 1; slots = N; layout = {rings = 1;};"), (40, 400, 4000)),
    "UEs a sector": (plain("drops = 1; slots = 2; ue = {per_sector = N;};"), (10, 100, 1000)),
    "UEs a sector, scheduled": (
        plain(
            "drops = 1; slots = 20; warmup_slots = 0; layout = {rings = 1;}; ue = {per_sector = N;};"
            'scheduler = {type = "proportional_fair";};'
        ),
        (10, 100, 1000),
    ),
    "RBs": (plain("drops = 1; slots = 100; carrier = {resource_blocks = N;};"), (27, 270)),
    "interferers, downlink": (interferers("downlink"), (100, 1000, 10_000)),
    "interferers with a duty cycle": (interferers("downlink", "duty_cycle = 0.5;"), (100, 1000, 10_000)),
    "interferers, uplink": (interferers("uplink"), (100, 1000, 10_000)),
    "sectors of an uplink with 100 UEs": (uplink_sectors, (300, 3000, 30_000)),
    "sectors, up to the largest interference matrix": (uplink_sectors, (800, 8000)),
    "sector ports, downlink": (lambda count: clusters("downlink", sector_ports=count), (4, 16, 64)),
    "sector ports, uplink": (lambda count: clusters("uplink", sector_ports=count), (4, 16, 64)),
    "UE ports, downlink": (lambda count: clusters("downlink", ue_ports=count), (2, 4, 8)),
    "UE ports, uplink": (lambda count: clusters("uplink", ue_ports=count), (2, 4, 8)),
    "layers, downlink": (lambda count: clusters("downlink", layers=count), (1, 4, 16)),
    "layers, uplink": (lambda count: clusters("uplink", layers=count), (1, 4, 16)),
    "profile points a km": (profile, (10, 100, 1000)),
    "receivers, downlink": (receivers("downlink"), (10, 100, 1000)),
    "receivers, uplink": (receivers("uplink"), (10, 100, 1000)),
}
# Their matrix algebra is known to outgrow the channel. That is shown, and passing its square still fails.
QUADRATIC_AXES = ("sector ports, uplink", "UE ports, uplink")
LARGE_JOBS = {
    "an uplink of 30,000 sectors": uplink_sectors(30_000, 1000),
    "an uplink of 3,081 UEs": 'direction = "uplink"; layout = {rings = 18;}; ue = {per_sector = 1;};',
    "a drop of 181,806 sectors": "layout = {rings = 100; sectors_per_site = 6;};",
}


def start_job(binary: Path, folder: Path, config: str) -> subprocess.Popen[bytes]:
    for path in folder.iterdir():  # removing an earlier output is no part of this job's cost
        path.unlink()
    (folder / "job.cfg").write_text(config)
    command = [str(binary.resolve()), "run", "job.cfg", "--backend", "cpu", "--threads", "1"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def cost(binary: Path, folder: Path, config: str) -> tuple[float, float]:
    """Seconds of processor time, and the peak memory in MiB."""
    process = start_job(binary, folder, config)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise ProgramError(f"a job ended with status {process.returncode}: {config[:100]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def check_growth(binary: Path, folder: Path, axes: dict[str, Axis]) -> bool:
    passed = True
    for name, (config, counts) in axes.items():
        print(name)
        costs = [min(cost(binary, folder, config(count)) for _ in range(REPEATS)) for count in counts]
        for index, (seconds, mib) in enumerate(costs):
            before = max(index - 1, 0)
            ratios = seconds / costs[before][0], mib / costs[before][1]
            growth, step = max(ratios) / MAX_EXCESS, counts[index] / counts[before]
            figures = f"{seconds:7.3f} s ({ratios[0]:4.1f} x) {mib:6.0f} MiB ({ratios[1]:4.1f} x)"
            print(
                f"  {counts[index]:6} {figures}{'  faster than the size' if growth > step else ''}",
                flush=True,
            )
            passed &= growth <= (step**2 if name in QUADRATIC_AXES else step)
    return passed


def check_stopping(binary: Path, folder: Path) -> bool:
    passed = True
    for name, text in LARGE_JOBS.items():
        process = start_job(binary, folder, text)
        time.sleep(MAX_STOP_S)
        process.terminate()
        start = time.perf_counter()
        status, seconds = process.wait(), time.perf_counter() - start
        print(f"{name} ends {seconds:.1f} s after SIGTERM, with status {status}")
        passed &= seconds <= MAX_STOP_S and status == 3
    return passed
