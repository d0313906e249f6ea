"""The prior's effect fading as data accumulate (the note's section 5, and section 3.3 of the paper)."""

import numpy as np

from ...arrays import Array
from ..quadrature import Density, Function, normalised
from .cells import SIGMA, TIMES, VELOCITIES, likelihood

MOST_RAYS = 256  # Beyond this the posterior is too narrow for the nodes.


def after_rays(prior: Function, rays: int) -> Density:
    """The velocity of a cell after ``rays`` independent times, whose average is held at 0.6 s."""
    data = likelihood(VELOCITIES.x, TIMES[0], SIGMA / np.sqrt(rays)) if rays else 1.0
    return normalised(VELOCITIES, prior(VELOCITIES.x) * data)


def gaps(first: Function, second: Function, rays: Array) -> Array:
    """How far the second prior's posterior mean lies above the first's, in km/s, for each count of rays."""
    return np.array([after_rays(second, count).mean - after_rays(first, count).mean for count in rays])
