"""Steps simulations under random legal actions, and draws batches of channels, on every backend.

All that the caller sees must have the reference's bits: with NumPy's arrays, and on a GPU with PyTorch's too.
It fails where no GPU runs. Exit status: 0 all equal, 1 otherwise.
"""

import argparse
import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sectorsim
from numpy.typing import NDArray
from program import DEFAULT_BINARY, GPU_BACKENDS, backends

Array = NDArray[Any]
OBSERVED = tuple(sectorsim.Simulation.__annotations__)
SMALL = {"layout.rings": 1, "layout.sectors_per_site": 1, "ue.per_sector": 5, "drops": 3, "ue.speed_kmh": 60}
SLOTS = SMALL | {"slots": 19, "warmup_slots": 3, "carrier.resource_blocks": 13, "output.samples": True}
FILES = {"traffic.model": "ftp", "traffic.files_per_s": 300, "traffic.file_size_bytes": 150}
MCS = {"link.model": "mcs", "link.harq_delay_slots": 3}
PANELS = {
    "sector.panel": {"columns": 2, "polarisations": 2},
    "ue.panel.polarisations": 2,
    "fading.profile": "clusters",
}
CLUSTERS = SLOTS | PANELS | {"drops": 2, "slots": 10, "ue.per_sector": 3}
STEPPED: dict[str, dict[str, Any]] = {
    "shannon": SLOTS | {"scheduler.feedback_delay_slots": 0},
    "harq_in_groups": SLOTS | MCS | {"scheduler.rbs_per_group": 3, "scheduler.feedback_period_slots": 2},
    "files_with_reuse": SLOTS | MCS | FILES | {"reuse.scheme": "fractional"},
    "partial_load": SLOTS | MCS | {"traffic.model": "partial", "scheduler.type": "max_rate"},
    "uplink": SLOTS | MCS | FILES | {"direction": "uplink", "scheduler.type": "proportional_fair"},
    "clusters": CLUSTERS | MCS,
    "clusters_files": CLUSTERS | FILES | {"scheduler.feedback_delay_slots": 0, "reuse.scheme": "soft"},
    "clusters_uplink": CLUSTERS | {"direction": "uplink"},
}
CHANNELS: dict[str, dict[str, Any]] = {
    "all_links": SMALL | PANELS | {"drops": 2, "slots": 9, "carrier.resource_blocks": 7},
    "two_links": SMALL | PANELS | {"slots": 1, "mimo.links_per_ue": 2, "carrier.resource_blocks": 66},
    "odd_positions": SMALL | PANELS | {"slots": 3, "sector.panel": {"columns": 3}},
    "three_tiles": SMALL
    | PANELS
    | {
        "drops": 1,
        "slots": 5,
        "sector.panel": {"rows": 6, "port_rows": 6, "columns": 7},
        "ue.panel.columns": 4,
        "carrier.resource_blocks": 17,
    },
}


def random_owners(simulation: sectorsim.Simulation, group_rbs: int, random: np.random.Generator) -> Array:
    serves = np.asarray(simulation["ue/serving_sector"])[:, None] == np.c_[: simulation.sectors]
    candidates = serves & np.asarray(simulation.schedulable)[:, None]
    draws = candidates[..., None] * random.uniform(-2, 1, (*candidates.shape, simulation.rbs))
    owners = np.where(draws.max(axis=2) > 0, draws.argmax(axis=2), -1)
    reserved = np.asarray(simulation.reserved)
    first_rbs = np.arange(simulation.rbs) // group_rbs * group_rbs
    return np.where(reserved == -1, owners[..., first_rbs], np.maximum(reserved, -1)).astype(np.int32)


def random_actions(
    simulation: sectorsim.Simulation, settings: dict[str, Any], random: np.random.Generator
) -> dict[str, Array]:
    """With zeros and denormals among them."""

    def amounts(*shape: int) -> Array:
        scales = random.choice([1, 1e-4, 1e-40, 0], shape, p=[0.7, 0.1, 0.1, 0.1])
        return np.asarray(random.random(shape) * scales, np.float32)

    actions, has_owners = {}, hasattr(simulation, "owners")
    if has_owners and simulation.slot % 3 == 0:
        actions["owners"] = random_owners(simulation, settings.get("scheduler.rbs_per_group", 1), random)
    elif simulation.slot % 3 < 2:
        actions["weights"] = amounts(simulation.drops, simulation.ues) * np.float32(
            1e30 if simulation.slot % 2 else 1
        )
    if hasattr(simulation, "full_power") and simulation.slot % 4:
        shares = amounts(simulation.drops, simulation.sectors, simulation.rbs if has_owners else 1)
        actions["relative_power"] = shares * np.asarray(simulation.full_power)
    return actions


def stepped_digest(
    settings: dict[str, Any],
    give: Callable[[Array], Any] = np.asarray,
    take: Callable[[Any], Array] = np.asarray,
    **options: Any,
) -> str:
    """Of two episodes. Each slot first tries an illegal action, whose message counts too."""
    simulation = sectorsim.Simulation(settings, **options)
    digest, random = hashlib.sha256(), np.random.default_rng(1)
    for _ in range(2):
        while not simulation.done:
            illegal = np.where(random.random((simulation.drops, simulation.ues)) < 0.5, np.nan, 1)
            try:
                simulation.step(weights=give(illegal.astype(np.float32)))
            except sectorsim.InputError as error:
                digest.update(str(error).encode())
            actions = random_actions(simulation, settings, random)
            simulation.step(**{name: give(action) for name, action in actions.items()})
            for name in OBSERVED:
                digest.update(take(getattr(simulation, name)).tobytes() if hasattr(simulation, name) else b"")
        result = simulation.result()
        for group in ("ue", "sector", "samples", "summary"):
            for values in result[group].data_vars.values():
                digest.update(values.values.tobytes())
        simulation.reset()
    return digest.hexdigest()


def channels_digest(settings: dict[str, Any], **options: Any) -> str:
    digest = hashlib.sha256()
    for batch in sectorsim.channels(settings, batches=2, **options):
        for values in batch.values():
            digest.update((values if isinstance(values, np.ndarray) else values.cpu().numpy()).tobytes())
    return digest.hexdigest()


def torch_digests(name: str, backend: str) -> set[str]:
    """On the default stream, and on another."""
    torch = importlib.import_module("torch")

    def digest() -> str:
        if name in CHANNELS:
            return channels_digest(CHANNELS[name], backend=backend, arrays="torch")
        return stepped_digest(
            STEPPED[name],
            lambda action: torch.from_numpy(action).cuda(),
            lambda array: torch.from_dlpack(array).cpu().numpy(),
            backend=backend,
        )

    with torch.cuda.stream(torch.cuda.Stream()):
        on_another = digest()
    return {digest(), on_another}


def refuses_unfit_tensors(backend: str) -> bool:
    """Of another type, shape or order, or on another device than the simulation's."""
    fit = importlib.import_module("torch").ones(3, 35, device="cuda")
    refused = 0
    for own, weights in (
        (backend, fit.double()),
        (backend, fit[:2]),
        (backend, fit.T.contiguous().T),
        ("cpu", fit),
    ):
        try:
            sectorsim.Simulation(SLOTS, backend=own).step(weights=weights)
        except sectorsim.InputError:
            refused += 1
    return refused == 4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    binary = parser.parse_args().binary
    os.environ["SECTORSIM_LIBRARY"] = str(binary.with_name("libsectorsim.so.0"))
    on_gpu = [name for name, entry in backends(binary).items() if name in GPU_BACKENDS and entry["usable"]]
    has_torch = importlib.util.find_spec("torch") is not None
    outcomes: dict[str, bool] = {}
    for name, settings in (STEPPED | CHANNELS).items():
        digest = stepped_digest if name in STEPPED else channels_digest
        expected = digest(settings, backend="reference")
        for backend in ("cpu", *on_gpu):
            outcomes[f"{name} on {backend}"] = digest(settings, backend=backend) == expected
        for backend in on_gpu[-1:] if has_torch else ():
            outcomes[f"{name} on {backend} with PyTorch"] = torch_digests(name, backend) == {expected}
    if has_torch and on_gpu:
        outcomes["the refusal of PyTorch's unfit tensors"] = refuses_unfit_tensors(on_gpu[0])
    failed = [name for name, equal in outcomes.items() if not equal]
    print(*(f"Failed: {name}\n" for name in failed), sep="", end="")
    print(f"Stepping and channels on {', '.join(['cpu', *on_gpu])}, with{'' if has_torch else 'out'} PyTorch")
    print(f"{len(outcomes) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not on_gpu else 0


if __name__ == "__main__":
    sys.exit(main())
