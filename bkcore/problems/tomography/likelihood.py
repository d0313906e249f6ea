"""The posterior density of block velocities, given travel times between all pairs of stations."""

from typing import NamedTuple

import numpy as np

from bkcore.arrays import Array
from bkcore.forward.first_arrivals import aligned_rows, all_pairs, lay_out
from bkcore.forward.rays import add_ray_lengths, trace_rays
from bkcore.jit import kernel
from bkcore.sampling.warp import warp


class Model(NamedTuple):
    tables: Array  # each block's prior; see `warp`
    across: int  # blocks along a side
    block_size: float  # km
    stations: Array  # (n, 2) km
    observed: Array  # (n, n) s
    sigma: float  # s


@kernel
def log_density(model: Model, scratch: Array, position: Array, gradient: Array) -> tuple[float, float]:
    """The log prior, and −½ Σ ((t − observed)/σ)² over pairs. `scratch` is (2, blocks)."""
    velocity, slopes = scratch[0], scratch[1]
    log_prior = warp(model.tables, position, velocity, slopes, gradient)
    count, across = len(model.stations), model.across
    survey = lay_out(across, across, model.stations, model.block_size)
    for block in range(len(velocity)):
        survey.slowness[block // across + 1, block % across + 1] = model.block_size / velocity[block]
        gradient[1, block] = 0.0
    times, weights = np.empty((count, count)), np.empty(count * (count - 1) // 2)
    all_pairs(survey, times)

    log_likelihood, pair = 0.0, 0
    for source in range(count):
        for receiver in range(source + 1, count):
            residual = (times[source, receiver] - model.observed[source, receiver]) / model.sigma
            log_likelihood -= 0.5 * residual * residual
            weights[pair] = residual / model.sigma
            pair += 1

    # Several times the room that rays need. Without it the gradient is zero, which is slow but valid.
    path = np.empty((len(weights) * 8 * across, 3), np.float32)
    vertices = trace_rays(survey, times, aligned_rows(len(survey.times)), path)
    if vertices < len(path):
        add_ray_lengths(path, vertices, weights, gradient[1])
    for block in range(len(velocity)):
        gradient[1, block] *= model.block_size / velocity[block] ** 2 * slopes[block]
    return log_prior, log_likelihood
