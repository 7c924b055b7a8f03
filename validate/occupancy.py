"""How many blocks fit a multiprocessor, from the limits in the CUDA C++ Programming Guide."""

from dataclasses import dataclass

REGISTERS_PER_PARTITION = 16384  # an SM has four, and a warp lives in one
REGISTER_UNIT = 8  # a thread's registers come in eights


@dataclass(frozen=True)
class Multiprocessor:
    threads: int
    blocks: int
    shared_kib: int
    reserved_bytes: int = 1024  # of shared memory, for each block
    shared_unit_bytes: int = 128


ARCHITECTURES = {
    75: Multiprocessor(1024, 16, 64, 0, 256),
    80: Multiprocessor(2048, 32, 164),
    86: Multiprocessor(1536, 16, 100),
    89: Multiprocessor(1536, 24, 100),
    90: Multiprocessor(2048, 32, 228),
    100: Multiprocessor(2048, 32, 228),
    120: Multiprocessor(1536, 24, 100),
}


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def blocks_per_sm(architecture: int, threads: int, registers: int, shared_bytes: int) -> tuple[int, str]:
    """The count, and every resource that allows no more."""
    sm = ARCHITECTURES[architecture]
    warps = 4 * (REGISTERS_PER_PARTITION // (32 * round_up(registers, REGISTER_UNIT)))
    limits = {
        "registers": warps // (threads // 32),
        "shared memory": sm.shared_kib
        * 1024
        // round_up(shared_bytes + sm.reserved_bytes, sm.shared_unit_bytes),
        "threads": sm.threads // threads,
        "blocks": sm.blocks,
    }
    blocks = min(limits.values())
    return blocks, " + ".join(name for name, limit in limits.items() if limit == blocks)
