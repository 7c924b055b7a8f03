"""Builds the real kernels with one register technique changed at a time, and tabulates what each costs.

The kernels are those of one antenna, and the multi-antenna receiver.
With a GPU, each build must first give the reference's bits; then it is timed on the benchmark, its computed
occupancy is held against CUDA's own, and speed is plotted against registers. Run it as `make register-study`.
"""

import argparse
import csv
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from occupancy import blocks_per_sm
from program import MIMO_BENCHMARK, ROOT, ProgramError, backends, bench, call
from study_builds import BUILDS, RECEIVER_BUILDS, Build

Row = dict[str, Any]


def compile_build(build: Build, folder: Path) -> Path:
    """Settings such as ARCH reach this make from the one that started the study."""
    binary = folder / build.variant / "sectorsim"
    call(
        *(
            "make",
            "-C",
            ROOT,
            binary,
            f"BUILD={folder}",
            f"STUDY_NAME={build.variant}",
            f"STUDY_KERNEL={build.kernel}",
        ),
        f"STUDY_SOURCE={build.source or f'cuda/{build.kernel}.cu'}",
        f"STUDY_FLAGS={build.flags}",
    )
    return ROOT / binary


def inspect_build(build: Build, folder: Path) -> tuple[Path, dict[str, Any]]:
    binary = compile_build(build, folder)
    return binary, backends(binary)[build.kernel]


def measure(build: Build, binary: Path, facts: dict[str, Any]) -> Row:
    blocks, limit = blocks_per_sm(
        facts["architecture"], facts["block_threads"], facts["registers"], facts["shared_bytes"]
    )
    row = {
        "variant": build.variant,
        "technique": build.technique,
        "threads": facts["block_threads"],
        **{name: facts[name] for name in ("registers", "spill_bytes", "local_bytes", "shared_bytes")},
        "blocks_per_sm": blocks,
        "limited_by": limit,
        "g_samples_per_s": "",
        "architecture": f"sm_{facts['architecture']}",
        "device": facts.get("device", ""),
    }
    if facts["usable"]:
        if facts["blocks_per_sm"] != blocks:
            raise ProgramError(
                f"{build.variant}: {blocks} blocks an SM computed, but CUDA says {facts['blocks_per_sm']}"
            )
        row["g_samples_per_s"] = round(bench(binary, build.kernel)["samples_per_s"] / 1e9)
    return row


def measure_receiver(memory: str, cap: int, binary: Path) -> Row:
    """The kernel is that for the benchmark's four UE ports, and the speed that of the whole loop."""
    log = (binary.parent / "cluster_heavy.cu.log").read_text()
    kernel = "SharedSums" if memory == "shared" else "RegisterSumsILj4E"
    pattern = rf"{kernel}\S*\s+(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers"
    if not (found := re.search(pattern, log, re.DOTALL)):
        raise ProgramError(f"ptxas did not report {kernel} for {binary.parent.name}")
    local_bytes, spill_bytes, registers = map(int, found.groups())
    facts = backends(binary)["heavy"]
    timed = bench(binary, "heavy", "drops=1", "slots=16", config=MIMO_BENCHMARK) if facts["usable"] else None
    return {
        "accumulators": memory,
        "cap": cap,
        "registers": registers,
        "spill_bytes": spill_bytes,
        "local_bytes": local_bytes,
        "slot_us": round(1e6 / timed["network_slots_per_s"]) if timed else "",
        "architecture": f"sm_{facts['architecture']}",
        "device": facts.get("device", ""),
    }


def print_table(rows: list[Row]) -> None:
    names = [name for name in rows[0] if name not in ("technique", "architecture", "device")]
    widths = {name: max(len(name), *(len(str(row[name])) for row in rows)) for name in names}
    for row in [{name: name for name in names}, *rows]:
        cells = (
            f"{row[name]:{'<' if name in ('variant', 'limited_by') else '>'}{widths[name]}}" for name in names
        )
        print("  ".join(cells).rstrip())


def write_table(rows: list[Row], path: Path) -> None:
    print_table(rows)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Wrote {path}\n")


def plot(rows: list[Row], receivers: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure  # noqa: PLC0415 (only a run with a GPU needs it)

    figure = Figure(figsize=(11, 4.6), layout="constrained")
    figure.suptitle(rows[0]["device"])
    axes = figure.add_subplot(
        1, 2, 1, xlabel="Registers a thread", ylabel="G samples/s", yscale="log", title="One antenna"
    )
    for kernel, colour in (("lean", "#0072B2"), ("heavy", "#D55E00"), ("tensor", "#009E73")):
        for row in (row for row in rows if row["variant"].startswith(kernel)):
            shipped = row["variant"] == kernel
            axes.scatter(
                row["registers"],
                row["g_samples_per_s"],
                s=220 if shipped else 40,
                marker="*" if shipped else "o",
                edgecolors=colour,
                facecolors="none" if row["local_bytes"] else colour,
                label=kernel if shipped else None,
            )
    axes.yaxis.set_major_formatter("{x:.0f}")
    axes.set_yticks([100, 200, 300, 500, 1000, 1500], minor=False)
    axes.tick_params(axis="y", which="minor", labelleft=False)
    axes.grid(alpha=0.3)
    axes.legend(title="Stars are shipped; hollow\nbuilds use local memory", loc="upper left")
    axes = figure.add_subplot(
        1,
        2,
        2,
        xlabel="Cap on the receiver's registers",
        ylabel="Network-slots/s",
        title="32 x 4 ports on heavy",
    )
    for memory in dict.fromkeys(row["accumulators"] for row in receivers):
        own = [row for row in receivers if row["accumulators"] == memory]
        axes.plot([row["cap"] for row in own], [1e6 / row["slot_us"] for row in own], "o-", label=memory)
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(title="Accumulators", loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder, as make names it")
    parser.add_argument("--csv", type=Path, required=True)
    arguments = parser.parse_args()
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            built = list(pool.map(lambda build: inspect_build(build, arguments.build), BUILDS))
            binaries = list(
                pool.map(lambda build: compile_build(build, arguments.build), RECEIVER_BUILDS.values())
            )
        receivers = [
            measure_receiver(*key, binary) for key, binary in zip(RECEIVER_BUILDS, binaries, strict=True)
        ]
        rows = [measure(build, *outcome) for build, outcome in zip(BUILDS, built, strict=True)]
    except ProgramError as error:
        print(f"The register study failed: {error}", file=sys.stderr)
        return 1

    write_table(rows, arguments.csv)
    write_table(receivers, arguments.csv.with_stem(f"{arguments.csv.stem}-receiver"))
    if timed := [row for row in rows if row["device"]]:
        plot(timed, receivers, arguments.csv.with_suffix(".png"))
        print(f"On {timed[0]['device']}, each passed its checks. Wrote {arguments.csv.with_suffix('.png')}")
    else:
        print(f"Compiled for {rows[0]['architecture']}. No GPU ran, so nothing was checked or timed.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
