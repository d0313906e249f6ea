"""The one rule. A band |g| < ε closing on a curve m = φ(t) leaves the density

    q(t) ∝ p(φ(t)) / |det ∂g/∂(the dependent variables)|,

the prior times the band's width. Every prior in the product comes from `limit_weight`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .formula import parse_values
from .relation import Relation
from .tape import evaluate, play_all, record


def limit_weight(prior: ArrayLike, band_jacobian: Array) -> Array:
    """q, not normalised, from p on the curve and ∂g/∂(dependent) of shape (..., k, k)."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.asarray(prior) / np.abs(np.linalg.det(band_jacobian))


def recipe_weight(relation: Relation, coordinates: str, free: ArrayLike) -> Array:
    """q(t) for a uniform prior and the linear band in new coordinates n = T(m), at t of shape (..., free).

    This is the recipe of Zhao, Curtis & Mosegaard's equations 5 and 6, for any number of variables:

        q(t) ∝ |det ∂n_free/∂t| / |det ∂T/∂m|,

    where n_free are the new coordinates that stand in the free variables' places. `coordinates` has a
    formula for each variable, in their order, such as "1/vp, 1/vs, rho".
    """
    along, jacobian = jacobians(relation, coordinates, free)
    with np.errstate(invalid="ignore"):
        return limit_weight(np.abs(np.linalg.det(along)), jacobian)


def unconditioned_weight(relation: Relation, coordinates: str, free: ArrayLike) -> Array:
    """|det ∂n_free/∂t|: the prior of someone who samples n_free uniformly and computes the rest."""
    return np.abs(np.linalg.det(jacobians(relation, coordinates, free)[0]))


def jacobians(relation: Relation, coordinates: str, free: ArrayLike) -> tuple[Array, Array]:
    """∂n_free/∂t and ∂T/∂m, on the relation."""
    points, tangent = relation.at(free)
    names = relation.variables
    tape = record(parse_values(coordinates, names, "parametrisation", len(names)), names)
    values, jacobian = play_all(tape, len(names), points)
    jacobian[np.isnan(values)] = np.nan  # The slope of ln x is a number even where ln x is not.
    with np.errstate(invalid="ignore"):
        return jacobian[..., relation.free_places, :] @ tangent, jacobian


def volume_factor(coordinates: Sequence[str], values: Mapping[str, ArrayLike]) -> Array:
    """|det ∂n/∂m|: a prior uniform in the new coordinates, per unit of the physical ones."""
    nodes = parse_values(", ".join(coordinates), tuple(values), "formula", len(coordinates))
    return np.abs(np.linalg.det(evaluate(nodes, dict(values))[1]))
