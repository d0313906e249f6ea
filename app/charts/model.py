"""A chart as plain data, defined once and drawn on a page, in a file or in the report.

Colours are the names in `palette.COLOURS`, so that each has a light and a dark form. A layer with a
label appears in the legend and names its rows in the CSV. All text here is plain, never HTML.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from numpy.typing import ArrayLike

from bkcore.arrays import Array


@dataclass(frozen=True)
class Axis:
    label: str  # with its unit
    lower: float
    upper: float  # less than `lower` reverses the axis, as for depth
    log: bool = False
    ticks: Mapping[float, str] | None = None  # fixed places and their labels; {} for none


@dataclass(frozen=True, eq=False)
class Mark:
    x: ArrayLike
    y: ArrayLike
    colour: str = "ink"
    label: str = ""
    _: KW_ONLY
    alpha: float = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """NaN breaks the line, so one layer can hold many: see `builders.joined`."""

    width: float = 2.0
    dash: str | None = None  # a key of `palette.DASHES`; by default the colour's own


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Mark):
    """A filled polygon; NaN separates several."""

    alpha: float = 0.25


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    size: float = 8.0  # pixels
    marker: Literal["circle", "square", "triangle", "diamond", "star", "x"] = "circle"
    trail: bool = False  # on a page, add to the points of this run's earlier frames


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Mark):
    texts: Sequence[str]
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True, eq=False)
class Image:
    """Even cells; row 0 is at `y[0]`. NaN is left blank. A chart has at most one, under the rest."""

    values: Array
    x: tuple[float, float]
    y: tuple[float, float]
    limits: tuple[float, float]
    colours: str = "viridis"  # a key of `palette.MAPS`
    label: str = ""  # of the colour bar, with its unit; none without it


@dataclass(frozen=True, eq=False)
class Handles:
    """Points that the visitor drags or moves by key. They set a text setting to "x,y;x,y;…"."""

    setting: str
    x: ArrayLike
    y: ArrayLike
    label: str  # what one is, such as "station"
    vertical: bool = False  # they move up and down only
    editable: bool = False  # a click on the chart adds one; a double click or Delete removes one


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: Sequence[Mark | Image]  # drawn as image, areas, lines, points, labels; each kind in order
    summary: str  # what it shows, in a sentence with live numbers, for those who cannot see it
    handles: Handles | None = None
    pick: str = ""  # a click sends "x,y" to `Page.settle` under this name
    square: bool = False  # a map: the frame is as tall as it is wide
