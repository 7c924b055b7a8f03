"""The uplink of a TDD run, laid out as a run of that direction alone."""

from typing import Any

from .errors import BadInput
from .result import Array, Result

SHARED = ("ue/x_m", "ue/y_m", "ue/serving_sector", "sector/ue_count", "sector/name")


def has_uplink(result: Result) -> bool:
    return "uplink/ue/throughput_mbps" in result


class Uplink(Result):
    """It has the results under /uplink, and of the rest only what places and names them."""

    def __init__(self, whole: Result) -> None:
        if not has_uplink(whole):
            raise BadInput(f"{whole.label} has no group /uplink, which a TDD run with slots has")
        self._whole = whole
        self.path, self.label = whole.path, whole.label
        self.config, self.version = whole.config, whole.version
        self.is_map, self.sector_count = False, whole.sector_count

    def _stored(self, name: str) -> str:
        return name if name in SHARED else f"uplink/{name}"

    def __contains__(self, name: str) -> bool:
        return self._stored(name) in self._whole

    def read(self, name: str, part: Any = ()) -> Array:
        return self._whole.read(self._stored(name), part)

    def shape(self, name: str) -> tuple[int, ...]:
        return self._whole.shape(self._stored(name))

    def rank(self, name: str) -> int:
        return self._whole.rank(self._stored(name))

    def members(self, group: str) -> list[str]:
        return self._whole.members(self._stored(group))

    def attribute(self, name: str, attribute: str) -> str:
        return self._whole.attribute(self._stored(name), attribute)

    def inputs(self) -> dict[str, str]:
        return self._whole.inputs()
