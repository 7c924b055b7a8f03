"""Builds the HTML. Callers give plain text, and all of it is escaped here."""

import base64
import io
import math
import re
from collections.abc import Iterable, Sequence
from html import escape

from matplotlib.figure import Figure

DOTS_PER_INCH = 130
NO_DATA = "no data"
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1180px;
       margin: 2em auto; padding: 0 1.2em; overflow-wrap: break-word }
h1 { margin-bottom: .2em } h2 { margin-top: 1.8em; border-bottom: 1px solid #d5dae0 }
nav a { color: #005a8e; margin-right: 1.2em; display: inline-block }
figure { display: inline-block; vertical-align: top; box-sizing: border-box; width: 50%; margin: .6em 0;
         padding-right: 1em; break-inside: avoid }
img { width: 100% } figcaption { color: #4a5563; font-size: 13px }
.table { overflow: auto; max-height: 46em; margin: 1em 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: right } td { white-space: nowrap }
th { position: sticky; top: 0; background: #e6ebf0; vertical-align: bottom }
th:first-child, td:first-child { text-align: left } tr:nth-child(even) { background: #f5f7f9 }
pre { background: #f5f7f9; padding: 1em; overflow: auto; max-height: 36em } summary { cursor: pointer }
@media (max-width: 760px) { figure { width: 100% } }
@media print { .table, pre { max-height: none } nav { display: none } }
"""


class Page:
    def __init__(self, title: str, figure_format: str) -> None:
        self.title, self.figure_format = title, figure_format
        self.exports: dict[str, bytes] = {}  # the figures in that format, by name
        self._links: list[str] = []
        self._parts: list[str] = []

    def section(self, title: str) -> None:
        anchor = f"section-{len(self._links) + 1}"
        self._links.append(f'<a href="#{anchor}">{escape(title)}</a>')
        self._parts.append(f'\n<h2 id="{anchor}">{escape(title)}</h2>\n')

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>\n")

    def listing(self, title: str, text: str, unfolded: bool = False) -> None:
        tag = "<details open>" if unfolded else "<details>"
        self._parts.append(f"{tag}<summary>{escape(title)}</summary><pre>{escape(text)}</pre></details>\n")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = _row("th", header) + "".join(_row("td", row) for row in rows)
        self._parts.append(f'<div class="table"><table>\n{lines}</table></div>\n')

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Embeds a PNG, whose size does not grow with the data as an SVG's would."""
        picture = _render(figure, "png")
        if self.figure_format:
            exported = picture if self.figure_format == "png" else _render(figure, self.figure_format)
            self.exports[re.sub(r"[^\w-]", "_", name)] = exported
        source = "data:image/png;base64," + base64.b64encode(picture).decode()
        alternative = f"{figure.axes[0].get_ylabel()} against {figure.axes[0].get_xlabel()}"
        self._parts.append(
            f'<figure><img alt="{escape(alternative)}" src="{source}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def html(self) -> str:
        return (
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(self.title)}</title><style>{STYLE}</style></head>\n"
            f"<body><h1>{escape(self.title)}</h1>\n<nav>{''.join(self._links)}</nav>\n"
            f"{''.join(self._parts)}</body></html>\n"
        )


def number(value: float, sign: str = "") -> str:
    """Two decimals, or three significant digits below 1."""
    if math.isnan(value):
        return NO_DATA
    return format(value, sign + ("#.3g" if 0 < abs(value) < 1 else ".2f"))


def estimate(value: float, half_width: float, sign: str = "") -> str:
    """Both to the same decimals: two, or as many as give the larger three significant digits."""
    if not (math.isfinite(value) and math.isfinite(half_width)):
        return number(value, sign)
    larger = max(abs(value), half_width)
    decimals = min(2 - math.floor(math.log10(larger)), 8) if 0 < larger < 1 else 2
    return f"{value:{sign}.{decimals}f} ± {half_width:.{decimals}f}"


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"


def _render(figure: Figure, file_format: str) -> bytes:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # for reproducible files
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=DOTS_PER_INCH, metadata=undated.get(file_format))
    return buffer.getvalue()
