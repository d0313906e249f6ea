"""The prior that the rule gives a relation in one parametrisation, from a uniform prior within the bounds."""

from functools import partial

import numpy as np

from ..arrays import Array
from ..bands.relation import Relation
from ..bands.rule import recipe_weight
from ..errors import InputError
from .curve_prior import CurvePrior
from .faults import check_map, kept_range, within
from .lattice_prior import LatticePrior
from .prior import Prior, for_each_unit


class SurfacePrior(LatticePrior):
    """For any number of free variables, and for a relation that leaves its bounds and comes back."""

    fills_cube = False

    def __init__(self, relation: Relation, coordinates: str, limits: Array) -> None:
        self.relation, self.coordinates = relation, coordinates
        self.variables, self.free = relation.variables, relation.free
        super().__init__(limits)

    def units(self, points: Array, limits: Array) -> tuple[Array, Array]:
        lower, upper = limits[self.relation.free_places].swapaxes(0, 1)
        free = lower + (upper - lower) * points
        values = self.relation.values(free)
        weight = np.nan_to_num(
            recipe_weight(self.relation, self.coordinates, free.swapaxes(1, 2)), posinf=0.0
        )
        return values, np.where(within(values, limits), weight * (upper - lower).prod(axis=0), 0.0)

    def free_values(self, points: Array) -> Array:
        lower, upper = self.limits[self.relation.free_places].swapaxes(0, 1)
        return lower + (upper - lower) * points

    def log_density(self, free: Array) -> Array:
        return (
            np.log(recipe_weight(self.relation, self.coordinates, free.swapaxes(1, 2))).sum(axis=1)
            - self.log_volume
        )


def tied_priors(relation: Relation, parametrisations: dict[str, str], limits: Array) -> dict[str, Prior]:
    """The prior of each parametrisation's formulas. `limits` is (variables, 2, units)."""
    places = relation.free_places
    if not np.isfinite(limits[places]).all():
        raise InputError(
            f"The bounds of {', '.join(relation.free)} must be finite: the prior is uniform within them."
        )
    kept = for_each_unit(partial(kept_range, relation), limits)
    limits = limits.copy()
    limits[places] = np.stack([each.ranges for each in kept], axis=-1)
    priors: dict[str, Prior] = {}
    for name, coordinates in parametrisations.items():
        try:
            check_map(relation, coordinates, limits)
            if len(places) == 1 and all(each.whole for each in kept):
                density = partial(_along_curve, relation, coordinates)
                priors[name] = CurvePrior(relation, density, limits[places[0]])
            else:
                priors[name] = SurfacePrior(relation, coordinates, limits)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        priors[name].notes = tuple(dict.fromkeys(each.note for each in kept if each.note))
    return priors


def _along_curve(relation: Relation, coordinates: str, free: Array) -> Array:
    return recipe_weight(relation, coordinates, free[:, None])
