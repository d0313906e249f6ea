"""The prior of units that have one free variable each, as a table of its density."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ..arrays import Array
from ..bands.relation import Relation
from ..errors import InputError
from ..jit import kernel
from .prior import Placed, Prior, for_each_unit

# Nodes are even in the logit of the share of the range. A power law at either end is then a straight line.
REACH, NODES = 34.0, 1537
LOGITS = np.linspace(-REACH, REACH, NODES)
SHARES = expit(LOGITS)
NOTHING = -1e4  # the log density where there is none; finite, so that it can be interpolated


class CurvePrior(Prior):
    def __init__(self, relation: Relation, density: Callable[[Array], Array], ranges: Array) -> None:
        """`density` is of the free variable, and need not be normalised. `ranges` is (2, units)."""
        self.relation, self.variables, self.free = relation, relation.variables, relation.free
        self.lower, self.width, self.count = ranges[0], ranges[1] - ranges[0], ranges.shape[1]
        tables = for_each_unit(lambda own: self._tabulate(density, *own[0]), ranges[None])
        self.log_densities, self.cumulative = map(np.array, zip(*tables, strict=True))

    def _tabulate(self, density: Callable[[Array], Array], lower: float, upper: float) -> tuple[Array, Array]:
        values = np.nan_to_num(density(lower + (upper - lower) * SHARES), posinf=0.0)
        mass = values * SHARES * SHARES[::-1]  # per unit logit
        for end, bound in ((mass[:40], lower), (mass[-40:], upper)):
            if not end.max() < 1e-3 * mass.max():
                raise InputError(
                    f"The prior grows without limit towards {self.free[0]} = {bound:g}, where the "
                    "parametrisation is singular, and cannot be normalised. Move that bound."
                )
        cumulative = np.append(0.0, np.cumsum(0.5 * (mass[1:] + mass[:-1]))) * (LOGITS[1] - LOGITS[0])
        with np.errstate(divide="ignore"):
            return np.log(values / cumulative[-1]).clip(NOTHING), cumulative / cumulative[-1]

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        logits = [np.interp(generator.random(count), each, LOGITS) for each in self.cumulative]
        return expit(np.transpose(logits))[:, None]

    def place(self, points: Array, gradient: bool = False) -> Placed:
        free, (log_density, slopes) = self.free_values(points), self._looked_up(points[:, 0])
        if not gradient:
            return Placed(self.relation.values(free), log_density)
        values, tangent = self.relation.at(free[:, 0, :, None])
        tangent = np.moveaxis(tangent, 1, -1) * self.width
        return Placed(np.ascontiguousarray(values.swapaxes(1, 2)), log_density, tangent, slopes[:, None])

    def free_values(self, points: Array) -> Array:
        return self.lower + self.width * points

    def log_density(self, free: Array) -> Array:
        shares = ((free[:, 0] - self.lower) / self.width).clip(SHARES[0], SHARES[-1])
        return self._looked_up(shares)[0] - np.log(self.width).sum()

    def _looked_up(self, shares: Array) -> tuple[Array, Array]:
        """The log density of each row of `shares`, and its gradient."""
        rest, total, slopes = 1.0 - shares, np.empty(len(shares)), np.empty(shares.shape)
        _interpolate(self.log_densities, np.log(shares / rest, order="C"), total, slopes)
        return total, slopes / (shares * rest)


@kernel
def _interpolate(tables: Array, logits: Array, total: Array, slopes: Array) -> None:
    per_logit = (NODES - 1) / (2.0 * REACH)
    for point in range(len(logits)):
        found = 0.0
        for unit in range(len(tables)):
            place = min(max((logits[point, unit] + REACH) * per_logit, 0.0), NODES - 1.000001)
            node = int(place)
            rise = tables[unit, node + 1] - tables[unit, node]
            found += tables[unit, node] + (place - node) * rise
            slopes[point, unit] = rise * per_logit
        total[point] = found if found > 0.5 * NOTHING else -np.inf
