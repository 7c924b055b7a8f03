"""Sectors' names on a plan, as many as stay legible."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from . import charts
from .result import Array

MAX_CANDIDATES = 80
SQUARES_A_SIDE = 5  # with more sectors than that, one is named in each square
MAX_CHARACTERS = 20
ARROW_POINTS = 13
SHIFTS_POINTS = (0, 5, -5, 9, -9)  # up or down, where the place at the arrow's tip is taken


def candidates(x: Array, y: Array, view: Bbox) -> Array:
    """The sectors that get a name if there is room."""
    across, up = ((x - view.x0) / (view.width or 1), (y - view.y0) / (view.height or 1))
    seen = np.flatnonzero((across >= 0) & (across <= 1) & (up >= 0) & (up <= 1))
    if len(seen) <= MAX_CANDIDATES:
        return seen
    square, within = np.divmod(np.array([across[seen], up[seen]]) * (SQUARES_A_SIDE - 1e-6), 1)
    order = np.argsort(np.hypot(*(within - 0.5)), kind="stable")
    return np.asarray(seen[order[np.unique(square[:, order], axis=1, return_index=True)[1]]])


class Placer(Artist):
    """Moves or hides the names just before they are drawn, when the plan has its final size."""

    zorder = 4.5

    def __init__(self, plan: Axes, names: list[Annotation], directions: Array) -> None:
        super().__init__()
        self.plan, self.names, self.directions = plan, names, directions
        self.offsets = [name.xyann for name in names]
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        point = renderer.points_to_pixels(1)
        masts = self.plan.transData.transform([name.xy for name in self.names])
        spots = np.concatenate([masts + part * ARROW_POINTS * point * self.directions for part in (0, 0.7)])
        taken = [Bbox([spot - point, spot + point]) for spot in spots]
        frame = self.plan.bbox
        for name, (east, north) in zip(self.names, self.offsets, strict=True):
            name.set_visible(True)
            name.xyann = (east, north)
            box = name.get_window_extent(renderer).padded(0.5 * point)
            inward = max(frame.x0 - box.x0, 0) + min(frame.x1 - box.x1, 0)
            for shift in SHIFTS_POINTS:
                moved = box.translated(inward, shift * point)
                if frame.y0 <= moved.y0 and moved.y1 <= frame.y1 and not moved.count_overlaps(taken):
                    name.xyann = (east + inward / point, north + shift)
                    taken.append(moved)
                    break
            else:
                name.set_visible(False)


def add_names(axes: Axes, names: list[str], places: Array, directions: Array) -> None:
    """`places` and the boresights' `directions` have a row of east and north for each name."""
    drawn = [
        axes.annotate(
            charts.literal(_shortened(name)),
            (x, y),
            xytext=((ARROW_POINTS + 2) * east, (ARROW_POINTS + 6) * north),
            textcoords="offset points",
            ha="left" if east > 0.5 else "right" if east < -0.5 else "center",
            va="center",
            fontsize=7.5,
            path_effects=[withStroke(linewidth=2, foreground="white")],
            zorder=5,
            in_layout=False,
            annotation_clip=False,
        )
        for name, (x, y), (east, north) in zip(names, places, directions, strict=True)
    ]
    if drawn:
        axes.add_artist(Placer(axes, drawn, directions))


def _shortened(name: str) -> str:
    """Keeps the end, which tells a site's sectors apart."""
    return name if len(name) <= MAX_CHARACTERS else f"{name[: MAX_CHARACTERS - 7]}…{name[-6:]}"
