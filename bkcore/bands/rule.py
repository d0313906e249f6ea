"""The one rule. A band |g| < ε closing on a curve m = φ(t) leaves the density

    q(t) ∝ p(φ(t)) / |det ∂g/∂(the dependent variables)|,

the prior times the band's width. Every prior in the product comes from `limit_weight`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .formula import parse_values
from .tape import evaluate


def limit_weight(prior: ArrayLike, band_jacobian: Array) -> Array:
    """q, not normalised, from p on the curve and ∂g/∂(dependent) of shape (..., k, k)."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.asarray(prior) / np.abs(np.linalg.det(band_jacobian))


def recipe_weight(coordinates: Sequence[str], curve: Mapping[str, str], t: ArrayLike) -> Array:
    """q(t) for a uniform prior and the linear band in new coordinates, in up to four dimensions.

    `curve` gives each physical variable as a formula of the first, whose values are `t`. The band
    is gₖ = nₖ − fₖ(n₁), which is the recipe of Zhao, Curtis & Mosegaard's equations 5 and 6.
    """
    free = next(iter(curve))
    points, velocity = _on_arrays(list(curve.values()), {free: t})
    _, jacobian = _on_arrays(coordinates, dict(zip(curve, np.moveaxis(points, -1, 0), strict=True)))
    tangent = jacobian @ velocity
    band_jacobian = jacobian[..., 1:, :] - tangent[..., 1:, :] / tangent[..., :1, :] * jacobian[..., :1, :]
    return limit_weight(1.0, band_jacobian[..., 1:])


def volume_factor(coordinates: Sequence[str], values: Mapping[str, ArrayLike]) -> Array:
    """|det ∂n/∂m|: a prior uniform in the new coordinates, per unit of the physical ones."""
    return np.abs(np.linalg.det(_on_arrays(coordinates, values)[1]))


def _on_arrays(formulas: Sequence[str], values: Mapping[str, ArrayLike]) -> tuple[Array, Array]:
    return evaluate(parse_values(", ".join(formulas), tuple(values), "formula", len(formulas)), dict(values))
