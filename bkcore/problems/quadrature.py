"""Exact answers to problems of one or two unknowns, by Gauss–Legendre quadrature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array

Function = Callable[[Array], Array]
Interval = tuple[float, float]

ZOOM_POINTS = 41
ZOOM_ROUNDS = 6  # Each round is 20 times finer, so the last resolves 1e-8 of the interval.


@dataclass(frozen=True)
class Nodes:
    """Points ``x`` and the ``weights`` that integrate over their interval.

    They crowd towards both ends, which is where data that fit no model pile the posterior.
    """

    x: Array
    weights: Array


@cache
def nodes(low: float, high: float, count: int = 240) -> Nodes:
    """Gauss–Legendre nodes on [low, high]."""
    x, weights = _standard_nodes(count)
    half = (high - low) / 2
    return Nodes(low + half * (x + 1), half * weights)


@cache
def _standard_nodes(count: int) -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(count)


@dataclass(frozen=True)
class Tabulated:
    """A normalised density ``pdf`` at the points ``x``. ``mass`` is its integral before normalising."""

    x: Array
    pdf: Array
    mass: float
    mean: float
    sd: float


def normalised(grid: Nodes, values: Array) -> Tabulated:
    """The density that is proportional to ``values`` at the nodes."""
    mass = float(grid.weights @ values)
    pdf = values / mass
    mean = float(grid.weights @ (pdf * grid.x))
    return Tabulated(grid.x, pdf, mass, mean, float(np.sqrt(grid.weights @ (pdf * (grid.x - mean) ** 2))))


def marginals(grid: Nodes, joint: Array) -> tuple[Tabulated, Tabulated]:
    """The densities of the first and second unknown, from ``joint[first, second]`` at the nodes."""
    return normalised(grid, joint @ grid.weights), normalised(grid, grid.weights @ joint)


def gaussian(residual: Array | float, sigma: Array | float) -> Array:
    """The normal density exp(−residual² / 2σ²) / (σ√2π)."""
    return np.exp(-0.5 * (residual / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))


def minimum(function: Callable[..., Array], box: Sequence[Interval]) -> tuple[float, ...]:
    """Where a function with one valley is least, the box's edges included, by ever finer grids.

    ``function`` takes one broadcastable array for each interval of ``box``.
    """
    for _ in range(ZOOM_ROUNDS):
        axes = [np.linspace(low, high, ZOOM_POINTS) for low, high in box]
        values = function(*np.ix_(*axes))
        indices = map(int, np.unravel_index(np.argmin(values), values.shape))
        best = list(zip(axes, indices, strict=True))
        box = [(axis[max(index - 1, 0)], axis[min(index + 1, ZOOM_POINTS - 1)]) for axis, index in best]
    return tuple(float(axis[index]) for axis, index in best)
