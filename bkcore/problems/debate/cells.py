"""What the demonstrations share: cells 1 km long, each crossed by one timed ray."""

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array
from ...bands.formula import parse_values
from ...bands.rule import limit_weight
from ...bands.tape import evaluate
from ..quadrature import gaussian, nodes

LENGTH = 1.0  # km
BOUNDS = (0.5, 2.5)  # km/s
VELOCITIES = nodes(*BOUNDS, 320)
TIMES = (0.60, 0.75)  # s
SIGMA = 0.1  # s


def travel_time(velocity: Array) -> Array:
    """The forward relation t = L / v, in s."""
    return LENGTH / velocity


def likelihood(velocity: Array, time: float, sigma: Array | float) -> Array:
    """The density of an observed time, per s, under Gaussian noise of ``sigma`` s."""
    return gaussian(time - travel_time(velocity), sigma)


def uniform(velocity: Array) -> Array:
    """The prior of one cell, per km/s."""
    return np.full_like(velocity, 1 / (BOUNDS[1] - BOUNDS[0]))


def weight(variable: str, prior: ArrayLike, v1: ArrayLike, v2: ArrayLike) -> Array:
    """The rule, per unit v1 and not normalised, on the level line of a formula through each point."""
    _, jacobian = evaluate(parse_values(variable, ("v1", "v2"), "variable"), {"v1": v1, "v2": v2})
    return limit_weight(prior, jacobian[..., 1:])
