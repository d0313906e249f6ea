"""The Metropolis kernel of a Markov chain: a mixture of symmetric proposals, and one acceptance test."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..jit import FAST_MATH, kernel

WALK, FIRST_COORDINATE = 0, 1  # rows of Walker.log_scales


class Walker(NamedTuple):
    """One chain's state, changed in place by `take_steps`."""

    position: Array  # (d,)
    log_density: Array  # (1,)
    log_scales: Array  # (1 + d,) step size of each move
    tries: Array  # (1 + d,) of each move since the covariance last changed
    moments: Array  # (d + 1, d + 1) sums of (position, 1) ⊗ (position, 1) over that time
    accepted: Array  # (1,)


class Schedule(NamedTuple):
    """What one call is to do. Steps count from the chain's start."""

    first: int
    last: int
    warmup: int
    thin: int
    origin: int  # draws are kept at origin + stride, origin + 2 stride, ...
    stride: int


@kernel(fastmath=FAST_MATH)
def _add_product(out: Array, scale: float, factor: Array, vector: Array) -> None:
    """out += scale · factor @ vector."""
    for row in range(out.size):
        total = 0.0
        for column in range(out.size):
            total += factor[row, column] * vector[column]
        out[row] += scale * total


@kernel
def _copy(source: Array, out: Array) -> None:
    for index in range(source.size):
        out[index] = source[index]


@kernel
def _add_moments(moments: Array, position: Array) -> None:
    size = position.size
    for row in range(size):
        for column in range(size):
            moments[row, column] += position[row] * position[column]
        moments[size, row] += position[row]
    moments[size, size] += 1.0


@kernel
def take_steps(
    log_density: Any,
    model: Any,
    scratch: Any,
    generator: np.random.Generator,
    walker: Walker,
    factor: Array,
    walk_share: float,
    schedule: Schedule,
    out: Array,
) -> None:
    """Advance one chain, writing the kept positions to `out`.

    `factor` is the Cholesky factor of the proposal covariance.
    Step sizes adapt during warm-up only, so the later chain is exactly Markov.
    """
    position, held, log_scales, tries, moments, accepted = walker
    size = position.size
    proposal, normal = np.empty(size), np.empty(size)
    kept = 0
    for step in range(schedule.first + 1, schedule.last + 1):
        _copy(position, proposal)
        if generator.random() < walk_share:
            for index in range(size):
                normal[index] = generator.standard_normal()
            move, wanted = WALK, 0.25
            _add_product(proposal, math.exp(log_scales[move]), factor, normal)
        else:
            index = int(generator.random() * size)
            move, wanted = FIRST_COORDINATE + index, 0.4
            proposal[index] += math.exp(log_scales[move]) * generator.standard_normal()

        proposed = log_density(model, scratch, proposal)
        log_ratio = proposed - held[0]
        chance = math.exp(min(log_ratio, 0.0)) if math.isfinite(log_ratio) else 0.0
        if generator.random() < chance:
            _copy(proposal, position)
            held[0] = proposed
            accepted[0] += 1

        if step <= schedule.warmup:
            tries[move] += 1
            log_scales[move] += 2.0 * (chance - wanted) / (tries[move] + 3.0) ** 0.6
            if step % schedule.thin == 0:
                _add_moments(moments, position)
        if (step - schedule.origin) % schedule.stride == 0:
            _copy(position, out[kept])
            kept += 1
