"""Aggressors and victim receivers on a plan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from . import charts
from .result import Result

MAX_NAMED_RECEIVERS = 20
MAX_CHARACTERS = 24
MANY = 200  # more marks than this are drawn smaller
AGGRESSOR_COLOUR, VICTIM_COLOUR = "#4B0082", "#C2007A"  # unlike those of a map's classes


def draw_neighbours(axes: Axes, result: Result) -> None:
    """Their legend belongs to the figure, since a map's classes take that of the axes."""
    marks = []
    if "aggressor/x_m" in result:
        x, y, network = (result.read(f"aggressor/{name}") for name in ("x_m", "y_m", "network"))
        marks += [
            (x[network == 1], y[network == 1], "Second network", "^", AGGRESSOR_COLOUR, 55),
            (x[network == 2], y[network == 2], "Interferer", "X", AGGRESSOR_COLOUR, 55),
        ]
    if "receiver/x_m" in result:
        x, y = result.read("receiver/x_m"), result.read("receiver/y_m")
        marks.append((x, y, "Victim receiver", "*", VICTIM_COLOUR, 170))
        for name, east, north in zip(result.receiver_names[:MAX_NAMED_RECEIVERS], x, y, strict=False):
            axes.annotate(
                charts.literal(name[:MAX_CHARACTERS]),
                (east, north),
                xytext=(0, 8),
                textcoords="offset points",
                ha="center",
                fontsize=8,
                path_effects=[withStroke(linewidth=2, foreground="white")],
                zorder=5,
                in_layout=False,
            )
    handles = [
        axes.scatter(
            east,
            north,
            s=size * np.clip(MANY / len(east), 0.1, 1),
            marker=marker,
            color=colour,
            edgecolors="white",
            linewidths=0.6,
            zorder=2.5 if marker == "^" else 4.2,  # a shared mast shows both networks
            label=label,
        )
        for east, north, label, marker, colour, size in marks
        if len(east)
    ]
    if handles:
        axes.figure.legend(handles=handles, loc="outside upper center", ncol=len(handles), handlelength=1)
