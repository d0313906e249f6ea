"""What the demonstrations share: cells 1 km long, each crossed by one timed ray."""

from ...arrays import Array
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
    return 0 * velocity + 1 / (BOUNDS[1] - BOUNDS[0])
