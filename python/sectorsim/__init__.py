"""sectorsim, a simulator of interference in cellular networks.

result = sectorsim.run("uma.cfg", {"drops": 10})
result["ue/throughput_mbps"]
"""

# `sectorsim report` imports this file on any Python, to say what that one lacks. So it keeps to old syntax,
# and loads each name at its first use.
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import plot as plot
    from .channel_batches import channels as channels
    from .commands import check as check
    from .commands import map as map
    from .commands import open as open
    from .commands import run as run
    from .commands import sweep as sweep
    from .errors import InputError as InputError
    from .errors import SectorsimWarning as SectorsimWarning
    from .errors import SimulationError as SimulationError
    from .exporting import export as export
    from .optimising import optimise as optimise
    from .planning import path as path
    from .planning import tune as tune
    from .simulation import Simulation as Simulation
    from .simulator import Plan as Plan
    from .version import __version__ as __version__

# Each public name's module. One that is its module's name stands for the module.
_MODULES = {
    "run": "commands",
    "map": "commands",
    "sweep": "commands",
    "optimise": "optimising",
    "Plan": "simulator",
    "check": "commands",
    "open": "commands",
    "export": "exporting",
    "path": "planning",
    "tune": "planning",
    "Simulation": "simulation",
    "channels": "channel_batches",
    "plot": "plot",
    "InputError": "errors",
    "SimulationError": "errors",
    "SectorsimWarning": "errors",
    "__version__": "version",
}


def __dir__() -> "list[str]":
    return sorted(_MODULES)


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError("module 'sectorsim' has no attribute " + repr(name))
        module = importlib.import_module("." + _MODULES[name], __name__)
        return module if name == _MODULES[name] else getattr(module, name)
