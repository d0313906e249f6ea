"""The control's prior: nothing is tied, and the sampler moves in a parametrisation's own variables."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..bands.algebra import solved_for, values_of
from ..bands.formula import Node, parse_values
from .lattice_prior import LatticePrior

_NEW = "new coordinate"  # No variable can have this name.


class OwnVariablesPrior(LatticePrior):
    """Uniform in the physical variables m, within their bounds, and laid out evenly in n = T(m).

    The cube places each new coordinate within its range, given the variables before it. Only the
    Jacobian |∂m/∂n| then makes two parametrisations agree: without it, each is uniform in its own variables.
    """

    def __init__(
        self, variables: tuple[str, ...], limits: Array, coordinates: str, floors: Mapping[str, str]
    ) -> None:
        """A coordinate uses its variable and earlier ones. A `floor`, of earlier ones, raises a bound."""
        self.variables = self.free = variables
        self.coordinates = parse_values(coordinates, variables, "parametrisation", len(variables))
        self.inverses = [
            solved_for(name, formula, Node("name", name=_NEW))
            for name, formula in zip(variables, self.coordinates, strict=True)
        ]
        self.floors = {name: parse_values(text, variables, "floor") for name, text in floors.items()}
        super().__init__(limits)

    def units(self, points: Array, limits: Array) -> tuple[Array, Array]:
        known: dict[str, Array] = {}
        density = np.ones_like(points[:, 0])
        for index, (name, (lower, upper)) in enumerate(zip(self.variables, limits, strict=True)):
            if name in self.floors:
                lower = np.clip(values_of(self.floors[name], known)[0], lower, upper)
            first, last = (
                values_of((self.coordinates[index],), known | {name: end})[0] for end in (lower, upper)
            )
            new = first + (last - first) * points[:, index]
            known[name] = values_of((self.inverses[index],), known | {_NEW: new})[0]
            density *= np.abs(last - first) * self.jacobian(
                self.inverses[index], known, new, 1e-5 * (last - first)
            )
        return np.stack(list(known.values()), axis=1), np.nan_to_num(density)

    def jacobian(self, inverse: Node, known: dict[str, Array], new: Array, step: Array) -> Array:
        """|∂m/∂n| of one variable. The map is triangular, so these multiply up to the determinant."""
        above, below = (values_of((inverse,), known | {_NEW: new + side})[0] for side in (step, -step))
        with np.errstate(invalid="ignore"):
            return np.abs((above - below) / (2.0 * step))

    def free_values(self, points: Array) -> Array:
        return self.units(points, self.limits)[0]

    def log_density(self, free: Array) -> Array:
        return np.full(len(free), -self.log_volume)
