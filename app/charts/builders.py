"""Layers that many charts need."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bkcore.arrays import Array

from .model import Area, Axis, Line


def joined(pieces: Iterable[ArrayLike]) -> Array:
    """One array with NaN between the pieces, for a layer of several lines or polygons."""
    return np.concatenate([np.append(piece, np.nan) for piece in pieces] or [np.empty(0)])


def under(x: ArrayLike, y: ArrayLike, colour: str, label: str = "", alpha: float = 0.2) -> Area:
    """The area between a curve and zero."""
    x = np.asarray(x)
    return Area(np.r_[x[0], x, x[-1]], np.r_[0.0, y, 0.0], colour, label, alpha=alpha)


def histogram(
    values: Array, lower: float, upper: float, colour: str, label: str = "", bins: int = 40
) -> Area:
    """The draws' density, as a filled staircase."""
    counts, edges = np.histogram(values, bins, (lower, upper))
    density = counts / (max(1, values.size) * (edges[1] - edges[0]))
    return under(np.repeat(edges, 2)[1:-1], np.repeat(density, 2), colour, label, alpha=0.28)


def vertical(x: float, y: Axis, colour: str = "ink", label: str = "", **style: Any) -> Line:
    return Line([x, x], [y.lower, y.upper], colour, label, **{"width": 1.2, **style})


def horizontal(y: float, x: Axis, colour: str = "ink", label: str = "", **style: Any) -> Line:
    return Line([x.lower, x.upper], [y, y], colour, label, **{"width": 1.2, **style})


def round_up(value: float) -> float:
    """The next round number above `value`: an axis's top that seldom moves."""
    decade = 10.0 ** np.floor(np.log10(value))
    return float(decade * next(step for step in (1.2, 1.5, 2, 3, 4, 6, 8, 10, 12) if step * decade > value))
