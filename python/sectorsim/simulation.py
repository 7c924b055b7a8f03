"""A batch of drops that the caller advances slot by slot, with a scheduler of its own."""

import ctypes
import operator
from typing import TYPE_CHECKING, Any

from .device_arrays import POINTER, DeviceArray, SimulationHandle
from .dlpack import Borrowed, borrow
from .simulator import Config, Options, Settings, Simulator

if TYPE_CHECKING:
    import xarray as xr
    from typing_extensions import Unpack

BUILT_IN = Borrowed(0, None)
ONLY_WITH = {
    "reserved": "one antenna",
    "owners": "one antenna",
    "full_power": "the downlink",
    "relative_power": "the downlink",
}


class Simulation:
    """Holds all of the config's `drops` at once, and runs its warm-up and slots one `step` at a time."""

    # Before the next slot:
    reported_sinr: DeviceArray  # [drop, ue, rb]
    queued_bits: DeviceArray  # [drop, ue]
    average_rate_mbps: DeviceArray
    schedulable: DeviceArray
    reserved: DeviceArray  # [drop, sector, rb]
    full_power: DeviceArray
    # Of the last one:
    delivered_bits: DeviceArray  # [drop, ue]
    granted_rbs: DeviceArray
    owners: DeviceArray  # [drop, sector, rb]
    relative_power: DeviceArray

    def __init__(
        self, config: Config = None, settings: Settings = None, **options: "Unpack[Options]"
    ) -> None:
        with Simulator(config, settings, **options) as simulator:
            self._handle = SimulationHandle(simulator, "sectorsim_start")
        self._step = self._handle.bind("sectorsim_step", POINTER, POINTER, POINTER)
        self._actions: tuple[Borrowed, ...] = ()
        self._result: xr.DataTree | None = None
        self._arrays = self._handle.arrays()
        vars(self).update({name: array for name, array in self._arrays.items() if "/" not in name})
        state = self._handle.state()
        self.backend: str = state.backend.decode()
        self.gpu = self._handle.gpu
        self.slots: int = state.slots
        self.slot_s: float = state.slot_s
        self.rb_hz: float = state.rb_hz
        self.sectors: int = state.sectors
        self.drops, self.ues, self.rbs = self.reported_sinr.shape

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name):
            reason = f", which exists only with {ONLY_WITH[name]}" if name in ONLY_WITH else ""
            raise AttributeError(f"this Simulation has no attribute {name!r}{reason}")

    def __getitem__(self, name: str) -> DeviceArray:
        """A dataset that the drop gives before any slot, such as "ue/serving_sector"."""
        if name.removeprefix("/") not in self._arrays:
            raise KeyError(f"there is no array {name!r}. There are {', '.join(self._arrays)}.")
        return self._arrays[name.removeprefix("/")]

    @property
    def slot(self) -> int:
        """The next one. It is negative in the warm-up."""
        return int(self._handle.state().slot)

    @property
    def first_drop(self) -> int:
        return int(self._handle.state().first_drop)

    @property
    def done(self) -> bool:
        return self.slot == self.slots

    def step(self, *, weights: Any = None, owners: Any = None, relative_power: Any = None) -> None:
        """Runs one slot. The built-in scheduler decides whatever is not given.

        weights [drop, ue] multiply its metric. owners [drop, sector, rb] are UE indices, or -1 for none.
        relative_power [drop, sector, rb] is 1 for the sector's power spread evenly over the band.
        An illegal action raises InputError, and changes nothing.
        """
        by_ue, by_rb = (self.drops, self.ues), (self.drops, self.sectors, self.rbs)
        actions = (
            BUILT_IN if weights is None else borrow("weights", weights, by_ue, "float32", self.gpu),
            BUILT_IN if owners is None else borrow("owners", owners, by_rb, "int32", self.gpu),
            BUILT_IN
            if relative_power is None
            else borrow("relative_power", relative_power, by_rb, "float32", self.gpu),
        )
        self._step(*[action.address for action in actions])
        # A GPU may still be reading them. It is done with earlier ones, since it has checked these.
        if any(action is not BUILT_IN for action in actions):
            self._actions = actions

    def wait(self) -> None:
        """Until the last step is done. Only work on a CUDA stream other than the default one needs this."""
        self._handle.bind("sectorsim_wait")()

    def reset(self, first_drop: int | None = None) -> None:
        """Starts the next `drops` drops, or those from `first_drop` on. Views of the arrays stay valid."""
        self._handle.restart(
            self.first_drop + self.drops if first_drop is None else operator.index(first_drop)
        )
        self._result = None

    def result(self) -> "xr.DataTree":
        """Once all slots are done: what `run` gives, for these drops and actions."""
        from .results import take_tree  # noqa: PLC0415, so that stepping needs no xarray

        if self._result is None:
            result = POINTER()
            self._handle.bind("sectorsim_finish", POINTER)(ctypes.byref(result))
            self._result = take_tree(result)
            self._result.attrs["first_drop"] = self.first_drop
        return self._result
