"""What every prior of an inversion is: a product over units (layers or cells), laid on the unit cube."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError


class Placed(NamedTuple):
    """Models at n points of the cube. The last two are there only if a gradient was asked for."""

    values: Array  # (n, variables, units)
    log_density: Array  # (n,) per unit volume of the cube, normalised
    tangent: Array | None = None  # (n, variables, free, units): each value by its unit's coordinates
    gradient: Array | None = None  # (n, free, units), of the log density


class Prior:
    """A point of the cube is (free, units): it places each free variable within its range in each unit."""

    variables: tuple[str, ...]
    free: tuple[str, ...]
    count: int  # of units
    fills_cube = True
    notes: tuple[str, ...] = ()  # where the prior is not simply what was asked for

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Independent points, (count, free, units)."""
        raise NotImplementedError

    def place(self, points: Array, gradient: bool = False) -> Placed:
        raise NotImplementedError

    def free_values(self, points: Array) -> Array:
        """The free variables, (n, free, units)."""
        raise NotImplementedError

    def log_density(self, free: Array) -> Array:
        """The normalised log prior of free variables (n, free, units), per unit of those."""
        raise NotImplementedError


def read_bounds(bounds: Mapping[str, Any], count: int) -> Array:
    """(variables, 2, units), from a lower and an upper bound for each variable: numbers, or one a unit."""
    if not isinstance(bounds, Mapping) or not bounds:
        raise InputError('bounds must name each variable and its range, as in {"v": (1, 3), "rho": (1, 3)}.')
    limits = np.empty((len(bounds), 2, count))
    for row, (name, pair) in zip(limits, bounds.items(), strict=True):
        try:
            row[0], row[1] = pair
        except (TypeError, ValueError):
            raise InputError(
                f"The bounds of {name} must be (lower, upper), each a number or {count} numbers."
            ) from None
        if not (row[0] < row[1]).all():
            unit = int((row[0] < row[1]).argmin())
            raise InputError(
                f"The lower bound of {name}, {row[0, unit]:g}, must be below its upper, {row[1, unit]:g}."
            )
    return limits


def for_each_unit(build: Callable[[Array], Any], limits: Array) -> list[Any]:
    """`build` of each unit's bounds (variables, 2), called once for units that have the same."""
    built: dict[bytes, Any] = {}
    for own in np.moveaxis(limits, -1, 0):
        if own.tobytes() not in built:
            built[own.tobytes()] = build(own)
    return [built[own.tobytes()] for own in np.moveaxis(limits, -1, 0)]


def spread_points(count: int, size: int) -> Array:
    """Points that fill the unit cube evenly, (count, size): the lattice of the generalised golden ratio."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1.0 + ratio) ** (1.0 / (size + 1))
    return (0.5 + np.arange(1, count + 1)[:, None] * ratio ** -np.arange(1.0, size + 1)) % 1.0
