"""The Metropolis–Hastings kernel: a mixture of symmetric proposals, and one acceptance test."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..jit import FAST_MATH, kernel
from .target import Moves

WALK, HAMILTONIAN, FIRST_COORDINATE = 0, 1, 2  # rows of Walker.log_scales
ANNEALED_SHARE = 0.25  # of the warm-up


class Walker(NamedTuple):
    """One chain's state, changed in place by `take_steps`."""

    position: Array  # (d,)
    terms: Array  # log prior, log likelihood
    gradient: Array  # (2, d), of those two
    log_scales: Array  # (2 + d,) step size of each move
    tries: Array  # (2 + d,) of each move since the covariance last changed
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
    first_heat: float
    most_leapfrogs: int


@kernel(fastmath=FAST_MATH)
def _add_product(out: Array, scale: float, factor: Array, vector: Array) -> None:
    """out += scale · factor @ vector."""
    for row in range(out.size):
        total = 0.0
        for column in range(out.size):
            total += factor[row, column] * vector[column]
        out[row] += scale * total


@kernel(fastmath=FAST_MATH)
def _kick(momentum: Array, scale: float, factor: Array, gradient: Array, heat: float) -> None:
    """momentum += scale · factorᵀ ∇(log prior + heat · log likelihood)."""
    for row in range(momentum.size):
        force = scale * (gradient[0, row] + heat * gradient[1, row])
        for column in range(momentum.size):
            momentum[column] += force * factor[row, column]


@kernel
def _kinetic_energy(momentum: Array) -> float:
    total = 0.0
    for value in momentum:
        total += value * value
    return 0.5 * total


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
    moves: Moves,
    schedule: Schedule,
    out: Array,
) -> None:
    """Advance one chain, writing the kept positions to `out`.

    `factor` is the Cholesky factor of the proposal covariance, and of the inverse mass matrix.
    Step sizes adapt during warm-up only, so the later chain is exactly Markov.
    """
    position, terms, gradient, log_scales, tries, moments, accepted = walker
    size = position.size
    proposal, momentum, slope = np.empty(size), np.empty(size), np.zeros((2, size))
    flat_slope, flat_gradient = slope.reshape(2 * size), gradient.reshape(2 * size)
    kept = 0
    for step in range(schedule.first + 1, schedule.last + 1):
        progress = step / (ANNEALED_SHARE * schedule.warmup)
        heat = schedule.first_heat ** (1.0 - progress) if progress < 1.0 else 1.0
        _copy(position, proposal)
        choice = generator.random()
        leapfrogs, log_ratio, wanted = 0, 0.0, 0.25
        if choice < moves.hamiltonian + moves.walk:
            for index in range(size):
                momentum[index] = generator.standard_normal()
            move = HAMILTONIAN if choice < moves.hamiltonian else WALK
            scale = math.exp(log_scales[move])
            if move == HAMILTONIAN:
                # About a quarter turn of a standard normal; the jitter prevents resonance.
                wanted = 0.7
                leapfrogs = int(min(schedule.most_leapfrogs, 2.0 / scale) * (0.5 + generator.random())) + 1
                scale *= 0.6 + 0.8 * generator.random()
                log_ratio = _kinetic_energy(momentum)
                _kick(momentum, 0.5 * scale, factor, gradient, heat)
            _add_product(proposal, scale, factor, momentum)
        else:
            index = int(generator.random() * size)
            move, wanted = FIRST_COORDINATE + index, 0.4
            scale = math.exp(log_scales[move])
            proposal[index] += scale * generator.standard_normal()

        while True:
            log_prior, log_likelihood = log_density(model, scratch, proposal, slope)
            leapfrogs -= 1
            if leapfrogs <= 0 or not math.isfinite(log_prior + log_likelihood):
                break
            _kick(momentum, scale, factor, slope, heat)
            _add_product(proposal, scale, factor, momentum)
        if move == HAMILTONIAN:
            _kick(momentum, 0.5 * scale, factor, slope, heat)
            log_ratio -= _kinetic_energy(momentum)

        log_ratio += log_prior - terms[0] + heat * (log_likelihood - terms[1])
        chance = math.exp(min(log_ratio, 0.0)) if math.isfinite(log_ratio) else 0.0
        if generator.random() < chance:
            _copy(proposal, position)
            _copy(flat_slope, flat_gradient)
            terms[0], terms[1] = log_prior, log_likelihood
            accepted[0] += 1

        if step <= schedule.warmup:
            tries[move] += 1
            log_scales[move] += 2.0 * (chance - wanted) / (tries[move] + 3.0) ** 0.6
            if step % schedule.thin == 0:
                _add_moments(moments, position)
        if (step - schedule.origin) % schedule.stride == 0:
            _copy(position, out[kept])
            kept += 1
