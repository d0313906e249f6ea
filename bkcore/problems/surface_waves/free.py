"""The control: no constraint, so vs, vp and density are all free, and no parametrisation should matter.

Each chain works in its own variables (vsᵃ, vpᵃ, ρ·vpᵇ), under the uniform prior transformed to them.
Its position places each variable within its own range, and only the Jacobian |∂m/∂n| makes the three
agree: without it each would be uniform in its own variables.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ...arrays import Array
from ...files.curves import Curve
from ...forward.dispersion import LEAST_VP_OVER_VS
from ...forward.layers import INNER, gardner
from ...jit import kernel
from ...sampling.target import Moves, Target
from .earth import Earth
from .likelihood import (
    DENSITY,
    VP,
    VS,
    Observations,
    Workspace,
    fill_response,
    log_likelihood,
    observations,
    workspace,
)
from .starts import fitted_start

POWERS = {"velocity": (1.0, 0.0), "slowness": (-1.0, 0.0), "impedance": (1.0, 1.0)}  # a and b


class Free(NamedTuple):
    data: Observations
    thickness: Array
    bounds: Array  # (3, layers, 2): of vs, vp and density
    least_ratio: float  # of vp to vs in a solid
    a: float
    b: float
    jacobian: float  # 1, or 0 to leave it out
    directions: Array


@kernel(**INNER)
def _own(value: float, a: float) -> float:
    """From a velocity to the chain's variable, or back."""
    return value if a > 0 else 1.0 / value


@kernel(**INNER)
def _place(normal: float, low: float, high: float) -> tuple[float, float, float]:
    """A point in a range, its derivative by ``normal``, and its share of the way along."""
    share = 0.5 * math.erfc(-normal / math.sqrt(2.0))
    slope = math.exp(-0.5 * normal * normal) / math.sqrt(2.0 * math.pi)
    return low + (high - low) * share, (high - low) * slope, share


@kernel(_nrt=False)
def _log_density(
    model: Free, scratch: tuple[Workspace, Array], position: Array, gradient: Array
) -> tuple[float, float]:
    space, rates = scratch  # d ln(vs, vp, density) by their own coordinates, and d ln vp by that of vs
    a, b, bounds, layers = model.a, model.b, model.bounds, len(model.thickness)
    log_prior = 0.0
    for row in range(layers):
        s, p, d = row, layers + row, 2 * layers + row
        own_s, s_slope, _ = _place(position[s], _own(bounds[VS, row, 0], a), _own(bounds[VS, row, 1], a))
        vs = _own(own_s, a)
        pushed = model.least_ratio * vs > bounds[VP, row, 0]
        low, high = (
            _own(model.least_ratio * vs if pushed else bounds[VP, row, 0], a),
            _own(bounds[VP, row, 1], a),
        )
        own_p, p_slope, share = _place(position[p], low, high)
        vp = _own(own_p, a)
        scale = vp if b > 0 else 1.0
        third, d_slope, _ = _place(
            position[d], scale * bounds[DENSITY, row, 0], scale * bounds[DENSITY, row, 1]
        )
        space.material[VS, row], space.material[VP, row], space.material[DENSITY, row] = vs, vp, third / scale

        volume = abs(high - low) * scale  # of the ranges that vary
        jacobian = (vs / own_s) * (vp / own_p) / scale if model.jacobian > 0 else 1.0
        log_prior += math.log(volume * jacobian) - 0.5 * (
            position[s] ** 2 + position[p] ** 2 + position[d] ** 2
        )

        low_slope = low * s_slope / own_s if pushed else 0.0
        rates[VS, row], rates[VP, row] = a * s_slope / own_s, a * p_slope / own_p
        rates[DENSITY, row], rates[3, row] = d_slope / third, a * (1.0 - share) * low_slope / own_p
        by_vs, by_vp = model.jacobian * (1.0 - a), model.jacobian * (1.0 - a - b) + b
        gradient[0, s] = (
            by_vs * rates[VS, row] + by_vp * rates[3, row] - low_slope / (high - low) - position[s]
        )
        gradient[0, p] = by_vp * rates[VP, row] - position[p]
        gradient[0, d] = -position[d]

    fit = log_likelihood(model.data, model.thickness, space)
    if fit > -math.inf:
        fill_response(model.data, model.thickness, model.directions, space)
        for row in range(layers):
            by_vp = space.response[2, row] if model.data.rayleigh else 0.0
            gradient[1, row] = space.response[0, row] * rates[VS, row] + by_vp * rates[3, row]
            gradient[1, layers + row] = by_vp * rates[VP, row]
            gradient[1, 2 * layers + row] = space.response[1, row] * rates[DENSITY, row]
    return log_prior, fit


def _materials(model: Free, positions: Array) -> Array:
    """vs, then vp, then density in every layer, for each position."""
    shares = ndtr(positions).reshape(len(positions), 3, len(model.thickness))
    lower, upper = model.bounds.transpose(2, 0, 1)

    def place(index: int, low: Array, a: float) -> Array:
        return (low**a + (upper[index] ** a - low**a) * shares[:, index]) ** a

    vs = place(VS, lower[VS], model.a)
    vp = place(VP, np.maximum(lower[VP], model.least_ratio * vs), model.a)
    return np.hstack([vs, vp, place(DENSITY, lower[DENSITY], 1.0)])


def _position(model: Free, vs: Array, vp: Array) -> Array:
    """The inverse of ``_materials``, with Gardner's density."""
    lower, upper = model.bounds.transpose(2, 0, 1).copy()
    lower[VP] = np.maximum(lower[VP], model.least_ratio * vs)
    powers = np.array([[model.a], [model.a], [1.0]])
    shares = (np.array([vs, vp, gardner.py_func(vp)]) ** powers - lower**powers) / (
        upper**powers - lower**powers
    )
    return ndtri(shares.clip(1e-4, 1 - 1e-4)).ravel()


def free_target(curve: Curve, earth: Earth, parametrisation: str, jacobian: bool = True) -> Target:
    """The posterior of vs, vp and density in each layer. ``jacobian=False`` is the mistake to be caught."""
    data = observations(curve)
    bounds = np.array([earth.vs_bounds, earth.vp_bounds, np.tile(earth.density_bounds, (earth.layers, 1))])
    # Love waves do not feel vp, and the paper asks only vp > vs. Rayleigh waves need a stable solid.
    least_ratio = LEAST_VP_OVER_VS if data.rayleigh else 1.0
    directions = np.eye(3)[[VS, DENSITY, VP][: 2 + data.rayleigh]]
    thickness = np.append(earth.thickness, math.inf)
    model = Free(data, thickness, bounds, least_ratio, *POWERS[parametrisation], float(jacobian), directions)

    def start(generator: np.random.Generator) -> Array:
        vs = fitted_start(curve, earth, generator)
        return _position(model, vs, earth.vp_vs * vs)

    return Target(
        _log_density,
        model,
        (workspace(data, earth.layers, len(directions)), np.empty((4, earth.layers))),
        start,
        lambda positions: _materials(model, positions),
        tuple(name.replace("vs", quantity) for quantity in ("vs", "vp", "density") for name in earth.names),
        Moves(hamiltonian=1.0),
        watched=earth.layers,
    )
