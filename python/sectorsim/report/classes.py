"""The classes of a map's rasters and their colours, for figures and exports alike."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import Patch

from .result import Array

CELL_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#999999")
WEAK_TO_STRONG = ("#B9B9B9", "#D7453B", "#F8994F", "#FBE78A", "#A9DB8E", "#3FAE9A", "#3B78C3")


class Classes(NamedTuple):
    quantity: str
    unit: str  # empty for a count
    edges: tuple[int, ...]  # each is the least value of the class above it
    colours: tuple[str, ...]

    def of(self, values: Array) -> Array:
        """Each value's class, from 0. NaN is in the lowest."""
        found = np.zeros(values.shape, np.uint8)
        for edge in self.edges:
            found += values >= edge
        return found

    def shares_percent(self, blocks: Iterable[Array]) -> Array:
        counts = np.sum(
            [np.bincount(self.of(b).ravel(), minlength=len(self.colours)) for b in blocks], axis=0
        )
        return np.asarray(100 * counts / counts.sum())

    def title(self) -> str:
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity

    def labels(self) -> list[str]:
        if self.unit:
            lower = [f"below {self.edges[0]}", *(f"{low} to {high}" for low, high in pairwise(self.edges))]
        else:
            lower = [str(edge - 1) for edge in self.edges]
        return [label.replace("-", "\N{MINUS SIGN}") for label in (*lower, f"{self.edges[-1]} or more")]


CLASSES = {
    "rsrp_dbm": Classes("RSRP", "dBm", (-120, -110, -100, -90, -80, -70), WEAK_TO_STRONG),
    "sinr_db": Classes("SINR", "dB", (-5, 0, 5, 10, 15, 20), WEAK_TO_STRONG),
    "servers": Classes("Servers", "", (2, 3, 4, 5, 6), WEAK_TO_STRONG[:0:-1]),
}


def add_legend(owner: Any, classes: Classes, shares_percent: Array, of: str = "area", **place: Any) -> Any:
    """To a figure or its axes, with the highest class on top."""
    entries = zip(classes.colours, classes.labels(), shares_percent, strict=True)
    patches = [Patch(color=colour, label=f"{label}: {share:.1f}%") for colour, label, share in entries]
    title = f"{classes.title()},\nshare of the {of}"
    style = {"handlelength": 1.2, "handleheight": 1.2, "alignment": "left", "frameon": False}
    return owner.legend(handles=patches[::-1], title=title, fontsize=9, title_fontsize=9.5, **style, **place)


def cell_colours(servers: Array) -> Array:
    """Gives each cell in turn the one of CELL_COLOURS with which it shares the least border so far."""
    colours = len(CELL_COLOURS)
    one = np.concatenate([servers[1:].ravel(), servers[:, 1:].ravel()])
    other = np.concatenate([servers[:-1].ravel(), servers[:, :-1].ravel()])
    later, earlier = np.maximum(one, other)[one != other], np.minimum(one, other)[one != other]
    order = np.argsort(later)
    chosen = np.zeros(servers.max() + 1, dtype=np.uint8)
    starts = np.searchsorted(later[order], np.arange(chosen.size + 1))
    for sector in range(chosen.size):
        neighbours = earlier[order[starts[sector] : starts[sector + 1]]]
        border = np.bincount(chosen[neighbours], minlength=colours)
        chosen[sector] = (np.roll(border, -sector).argmin() + sector) % colours
    return np.asarray(chosen[servers])
