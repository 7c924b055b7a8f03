"""The builds of the register study: each shipped kernel, and each with one technique changed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Build:
    variant: str
    kernel: str
    technique: str
    flags: str = ""
    source: str = ""  # if not the kernel's own file


def choice(kernel: str, label: str, technique: str, setting: str) -> Build:
    """Changes one member of Techniques in cuda/techniques.cuh."""
    return Build(f"{kernel}-{label}", kernel, technique, f"-DSTUDY_CHOICE={setting}")


def capped(kernel: str, registers: int) -> Build:
    flags = f"-DSTUDY_NO_BOUNDS -maxrregcount={registers}"
    return Build(f"{kernel}-maxrregcount-{registers}", kernel, "register cap", flags)


BUILDS = [
    *(Build(kernel, kernel, "as shipped") for kernel in ("lean", "heavy", "tensor")),
    choice("heavy", "shared-accumulators", "accumulators", "accumulators=Memory::SHARED"),
    choice("lean", "volatile", "volatile indices", "volatile_indices=true"),
    choice("lean", "kernel-scope", "scope of pointers", "rebuild_in_scope=false"),
    *(
        choice(kernel, "thread-indices", "uniform indices", "uniform_indices=false")
        for kernel in ("lean", "heavy")
    ),
    *(capped("lean", registers) for registers in (24, 32, 40, 64, 128)),
    *(capped("heavy", registers) for registers in (64, 96, 128)),
    *(choice("lean", f"bounds-{blocks}", "launch bounds", f"launch_blocks={blocks}") for blocks in (3, 2, 1)),
    *(
        Build(f"{kernel}-O{level}", kernel, "ptxas level", f"-Xptxas -O{level}")
        for kernel in ("lean", "heavy")
        for level in (1, 2)
    ),
    *(choice("lean", f"unroll-{steps}", "unrolling", f"tap_unroll={steps}") for steps in (1, 8)),
    choice("lean", "outputs-4", "outputs a thread", "pairs_per_pass=2"),
    *(
        choice("heavy", f"outputs-{2 * pairs}", "outputs a thread", f"tile_pairs={pairs}")
        for pairs in (7, 26)
    ),
    choice("tensor", "outputs-14", "outputs a thread", "ues_per_pass=1"),
    choice("heavy", "run-time-index", "array indexing", "accumulators=Memory::LOCAL"),
    Build("lean-split", "lean", "two kernels", source="validate/split_kernel.cu"),
    *(
        choice(kernel, f"threads-{128 * modulo}", "block size", f"modulo={modulo}")
        for kernel in ("lean", "heavy")
        for modulo in (1, 2)
    ),
]

# The multi-antenna receiver of the heavy backend, by where its accumulators are and by its cap on registers.
RECEIVER_BUILDS = {
    (memory, cap): Build(
        f"receiver-{memory}-{cap}",
        "cluster_heavy",
        "accumulators",
        f"-DSTUDY_CHOICE=accumulators=Memory::{memory.upper()} -DSTUDY_REGISTERS={cap}",
    )
    for memory in ("registers", "shared", "local")
    for cap in (32, 48, 64, 128)
}
