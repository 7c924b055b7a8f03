"""The style that all figures share."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which are colour-blind safe, without the yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv"
MAX_LINES = 12  # in one figure
Captioned = tuple[Figure, str]
STYLE: dict[Any, Any] = {
    "font.size": 10.5,
    "axes.axisbelow": True,
    "axes.titlesize": 11.5,
    "axes.formatter.useoffset": False,
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.06,
    "svg.hashsalt": "sectorsim",
}


class NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables still show such a name
        warnings.filterwarnings("ignore", category=RuntimeWarning)  # infinite values are shown as such
        yield


def literal(text: str, width: int = 56) -> str:
    """Wraps and escapes text: matplotlib reads $...$ as a formula, and hides labels that start with _."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in text)
    lines = textwrap.fill(printable, width, max_lines=3, placeholder="…").replace("$", r"\$")
    return " " + lines if lines.startswith("_") else lines


def line_style(index: int) -> dict[str, Any]:
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": DASHES[index % len(DASHES)],
        "linewidth": 1.8,
    }


def chart(x_label: str, y_label: str, height: float = 4.0, grid: bool = True) -> tuple[Figure, Axes]:
    figure = NotebookFigure(figsize=(6.4, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(literal(x_label))
    axes.set_ylabel(literal(y_label, 42))
    if grid:
        axes.grid(color="#e2e5e9")
    return figure, axes


def legend(figure: Figure, axes: Axes) -> None:
    """Puts the legend above the axes, clear of the data, and makes the figure taller for it."""
    handles, labels = axes.get_legend_handles_labels()
    if not labels:
        return
    columns = max(1, min(len(labels), 72 // (max(map(len, labels)) + 10)))
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.21 * -(-lines // columns))
    axes.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=columns)
