"""The prior's effect fading as data accumulate (the note's section 5, and section 3.3 of the paper)."""

from functools import cache

import numpy as np

from ...arrays import Array
from ...bands.conditional import conditional
from ..quadrature import Tabulated, normalised
from .cells import SIGMA, TIMES, VELOCITIES, likelihood


@cache
def block_priors(block: int) -> dict[str, Tabulated]:
    """The prior of a square of tied cells, `block` on a side, under each parametrisation."""
    found = {name: conditional(f"block-{block}x{block}", name) for name in ("velocity", "slowness")}
    return {name: normalised(VELOCITIES, prior.pdf(VELOCITIES.x)) for name, prior in found.items()}


def after_rays(prior: Tabulated, rays: int) -> Tabulated:
    """The velocity of a cell after ``rays`` independent times, whose average is held at 0.6 s."""
    data = likelihood(VELOCITIES.x, TIMES[0], SIGMA / np.sqrt(rays)) if rays else 1.0
    return normalised(VELOCITIES, prior.pdf * data)


def gaps(first: Tabulated, second: Tabulated, rays: Array) -> Array:
    """How far the second prior's posterior mean lies above the first's, in km/s, for each count of rays."""
    return np.array([after_rays(second, count).mean - after_rays(first, count).mean for count in rays])
