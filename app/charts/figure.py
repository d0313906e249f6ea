"""Charts as a publication figure, drawn by Matplotlib."""

import io
import math
import textwrap
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from .model import Area, Axis, Chart, Image, Labels, Line, Mark, Points
from .palette import COLOURS, colour_map
from .wire import dash_of

_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "star": "*", "x": "x"}
# Users' column names appear in labels, so dollar signs must not start mathematics.
_STYLE: Any = {"font.size": 8.5, "text.parse_math": False, "svg.fonttype": "none", "legend.frameon": False}
_drawing = threading.Lock()  # the style is global to the process


def draw_figure(charts: Sequence[Chart], kind: str, description: str = "", columns: int = 3) -> bytes:
    """The charts in a grid, as "svg" or "png" (300 dpi). `description` goes in the file's metadata."""
    columns = min(columns, len(charts))
    rows = math.ceil(len(charts) / columns)
    with _drawing, rc_context(_STYLE):
        figure = Figure(figsize=(4.0 * columns + (columns == 1), 3.9 * rows), layout="constrained")
        for index, chart in enumerate(charts):
            letter = f"({chr(ord('a') + index)}) " if len(charts) > 1 else ""
            _draw_chart(figure.add_subplot(rows, columns, index + 1), chart, letter)
        out = io.BytesIO()
        figure.savefig(out, format=kind, dpi=300, metadata={"Description": description})
    return out.getvalue()


def _draw_chart(axes: Axes, chart: Chart, letter: str) -> None:
    for layer in chart.layers:
        if isinstance(layer, Image):
            _draw_image(axes, layer)
        else:
            _draw_mark(axes, layer)
    if chart.handles:
        axes.plot(chart.handles.x, chart.handles.y, "o", color="white", mec="black", zorder=6, clip_on=False)
    _set_axis(axes, "x", chart.x)
    _set_axis(axes, "y", chart.y)
    axes.set_title(textwrap.fill(letter + chart.title, 52), loc="left", fontsize=9.5)
    axes.spines[["top", "right"]].set_visible(False)
    if chart.square:
        axes.set_box_aspect(1)
    handles, names = axes.get_legend_handles_labels()
    if labels := dict(zip(names, handles, strict=True)):
        columns = 1 if max(map(len, labels)) > 26 else 2
        axes.legend(
            labels.values(), labels, loc="upper left", bbox_to_anchor=(0, -0.17), ncols=columns, fontsize=7.5
        )


def _set_axis(axes: Axes, name: str, axis: Axis) -> None:
    scale = "log" if axis.log else "linear"
    axes.set(**{f"{name}scale": scale, f"{name}label": axis.label})
    line = getattr(axes, f"{name}axis")
    if axis.log:
        line.set_major_formatter("{x:g}")
        line.set_minor_formatter("{x:g}" if abs(math.log10(axis.upper / axis.lower)) < 1 else "")
    if axis.ticks is not None:
        line.set_ticks(list(axis.ticks), list(axis.ticks.values()))
        line.set_ticks([], minor=True)
    axes.set(**{f"{name}lim": (axis.lower, axis.upper)})


def _draw_image(axes: Axes, image: Image) -> None:
    colours = ListedColormap(colour_map(image.colours))
    drawn = axes.imshow(image.values, colours, origin="lower", extent=(*image.x, *image.y), aspect="auto")
    drawn.set(clim=image.limits, interpolation="none")
    if image.label:
        axes.figure.colorbar(drawn, ax=axes, label=image.label, shrink=0.75)


def _draw_mark(axes: Axes, mark: Mark) -> None:
    x, y = (np.asarray(values, dtype=float).ravel() for values in (mark.x, mark.y))
    style: dict[str, Any] = {"color": COLOURS[mark.colour][0], "alpha": mark.alpha, "label": mark.label}
    if isinstance(mark, Area):
        parts = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x + y)))
        polygons = [part[np.isfinite(part).all(axis=1)] for part in parts if len(part) > 2]
        axes.add_collection(PolyCollection(polygons, linewidths=0, zorder=2, **style))
    elif isinstance(mark, Line):
        width = 0.7 * mark.width
        dashes = [0.7 * length / width for length in dash_of(mark)]
        axes.plot(x, y, linewidth=width, linestyle=(0, dashes) if dashes else "-", zorder=3, **style)
    elif isinstance(mark, Points):
        axes.plot(
            x, y, _MARKERS[mark.marker], markersize=0.7 * mark.size, mew=mark.marker == "x", zorder=4, **style
        )
    elif isinstance(mark, Labels):
        for place_x, place_y, text in zip(x, y, mark.texts, strict=True):
            axes.text(
                place_x, place_y, text, ha=mark.align, va="center", fontsize=7, zorder=5, color=style["color"]
            )
