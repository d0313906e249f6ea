"""The prior of units that have several free variables each. A lattice normalises it, and gives its draws."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .prior import Placed, Prior, for_each_unit, spread_points

LATTICE_SIZES = (2**12, 2**16, 2**20)
EFFECTIVE_POINTS = 1000  # that a lattice must have, once weighted
NUDGE = 1e-6


class _Lattice(NamedTuple):
    points: Array
    cumulative: Array
    log_volume: float


class LatticePrior(Prior):
    """A subclass gives `units`, and calls this constructor last."""

    def __init__(self, limits: Array) -> None:
        """`limits` is (variables, 2, units)."""
        self.limits, self.count = limits, limits.shape[-1]
        self.lattices: list[_Lattice] = for_each_unit(self._lattice, limits)
        self.log_volume = sum(each.log_volume for each in self.lattices)

    def units(self, points: Array, limits: Array) -> tuple[Array, Array]:
        """At points (n, free, units): values (n, variables, units), and each unit's unscaled density."""
        raise NotImplementedError

    def _lattice(self, own: Array) -> _Lattice:
        for size in LATTICE_SIZES:
            points = spread_points(size, len(self.free))
            weights = self.units(points[..., None], own[..., None])[1][:, 0]
            effective = weights.sum() ** 2 / (weights @ weights) if weights.any() else 0.0
            if effective > EFFECTIVE_POINTS:
                return _Lattice(points, np.cumsum(weights) / weights.sum(), float(np.log(weights.mean())))
        raise InputError(
            f"Nearly all of the prior lies in a sliver of the bounds of {', '.join(self.free)}: the relation "
            "keeps to little of them, or the new coordinates are singular at a bound. Narrow the bounds."
        )

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        picks = [
            each.points[np.searchsorted(each.cumulative[:-1], generator.random(count))]
            for each in self.lattices
        ]
        return np.stack(picks, axis=-1)

    def place(self, points: Array, gradient: bool = False) -> Placed:
        # Units are independent, so one nudged copy for each free variable gives every derivative.
        size = len(self.free) if gradient else 0
        nudges = np.where(points < 0.5, NUDGE, -NUDGE)
        copies = points + np.eye(size + 1, len(self.free), -1)[:, None, :, None] * nudges
        values, density = self.units(copies.reshape(-1, *points.shape[1:]), self.limits)
        with np.errstate(divide="ignore"):
            logs = np.log(density).reshape(size + 1, len(points), -1)
        values, log_density = (
            values.reshape(size + 1, len(points), *values.shape[1:]),
            logs[0].sum(axis=1) - self.log_volume,
        )
        if not gradient:
            return Placed(values[0], log_density)
        tangent = np.moveaxis(values[1:] - values[0], 0, 2) / nudges[:, None]
        return Placed(values[0], log_density, tangent, np.moveaxis(logs[1:] - logs[0], 0, 1) / nudges)
