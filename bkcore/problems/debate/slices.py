"""Two families of slices that share one line (the note's sections 2.4.1 and 2.4.2).

A random variable g gives a conditional for each of its values. Weighted by the chance of that value, they mix
back to the joint density. Here the mixing is a midpoint sum over finitely many slices.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from .cells import BOUNDS, uniform, weight

STEPS = 48  # along each slice
DOTS = 500
GOLDEN = (5**0.5 - 1) / 2  # Staggers the dots of neighbouring slices, so that they form no stripes.


@dataclass(frozen=True)
class Family:
    """The level lines of ``variable``, v2 = intercept + gradient × v1.

    ``level`` spaces them: it maps [−1, 1] over all the variable's values, and 0 to the shared line v1 = 2 v2.
    """

    variable: str
    level: Callable[[Array], Array]
    line: Callable[[Array], tuple[Array, Array]]


DIFFERENCE = Family("v1 - 2*v2", lambda x: 4.5 * x, lambda level: (-level / 2, np.full_like(level, 0.5)))
RATIO = Family("v1 / v2", lambda x: 2 * 10.0**x, lambda level: (np.zeros_like(level), 1 / level))


@dataclass(frozen=True)
class Slices:
    """Row k is one slice: points along it, the conditional's cumulative probability there, and its chance."""

    v1: Array
    v2: Array
    cumulative: Array
    chance: Array
    shared: int  # the row of v1 = 2 v2

    def edited(self) -> "Slices":
        """The same family, but that the shared slice has all its probability at its fast end."""
        cumulative = self.cumulative.copy()
        cumulative[self.shared, :-1] = 0
        return replace(self, cumulative=cumulative)

    def below(self, v1: Array) -> Array:
        """P(V1 < v1), mixed from the slices."""
        return self.chance @ np.array(
            [np.interp(v1, *row) for row in zip(self.v1, self.cumulative, strict=True)]
        )

    def above(self, v1: float) -> float:
        """P(V1 > v1), mixed from the slices."""
        return float(self.chance.sum() - self.below(np.array([v1]))[0])

    def shared_density(self) -> tuple[Array, Array]:
        """v1, and the conditional density per km/s, along the shared line."""
        v1, cumulative = self.v1[self.shared], self.cumulative[self.shared]
        return v1, np.gradient(cumulative, v1, edge_order=2)

    def dots(self, row: int) -> tuple[Array, Array]:
        """(v1, v2) of dots on one slice, each standing for 1/DOTS of the joint probability."""
        count = self.chance[row] * DOTS
        shares = np.arange(row * GOLDEN % 1, count) / count
        v1 = np.interp(shares, self.cumulative[row], self.v1[row])
        return v1, np.interp(v1, self.v1[row], self.v2[row])


def slices(family: Family, count: int) -> Slices:
    """Cut the uniform prior along about ``count`` of a family's lines."""
    spacing = 4 / (3 * count)  # Both families cross the square on about two thirds of [−1, 1].
    places = spacing * np.arange(-count, count + 1)
    intercept, gradient = family.line(family.level(places))
    start, end = (np.clip((bound - intercept) / gradient, *BOUNDS) for bound in BOUNDS)
    inside = end - start > 1e-9
    places, intercept, gradient = places[inside], intercept[inside, None], gradient[inside, None]

    v1 = np.linspace(start[inside], end[inside], STEPS + 1, axis=1)
    middle = (v1[:, 1:] + v1[:, :-1]) / 2
    v2 = intercept + gradient * middle
    pieces = weight(family.variable, uniform(middle) * uniform(v2), middle, v2) * np.diff(v1)
    cumulative = np.pad(np.cumsum(pieces, axis=1), ((0, 0), (1, 0)))
    marginal = cumulative[:, -1]  # the density of the variable at each level
    chance = marginal * (family.level(places + spacing / 2) - family.level(places - spacing / 2))
    shared = int(np.argmin(np.abs(places)))
    return Slices(v1, intercept + gradient * v1, cumulative / marginal[:, None], chance, shared)
