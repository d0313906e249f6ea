"""How well the chains mixed, and Monte Carlo errors. Both come from sums over stretches of chain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from arviz_stats.base import array_stats
from scipy import sparse

from ...arrays import Array
from .readings import Reading

_CHUNK = 500_000  # Values centred at a time, so that no copy of all the draws is made.
_SLICES = 64


class Mixing(NamedTuple):
    """The worst of any column under any reading, and where it was found."""

    rhat: float = 1.0
    rhat_at: str = ""
    efficiency: float = 1.0  # Effective draws for each independent one of the same weights.
    efficiency_at: str = ""
    warming_at: str = ""  # Empty unless the chains start far from where they settle.


def sums(values: Array, centre: Array, weights: Array, groups: Array | None = None, power: int = 1) -> Array:
    """Σ weight × (value − centre)^power in each group of rows: (groups, columns)."""
    groups = np.zeros(len(values), np.int64) if groups is None else groups
    total = np.zeros((groups.max() + 1, values.shape[1]))
    size = max(_CHUNK // values.shape[1], len(total))
    for rows in (slice(start, start + size) for start in range(0, len(values), size)):
        count = len(weights[rows])
        picks = sparse.csc_array((weights[rows], groups[rows], np.arange(count + 1)), (len(total), count))
        total += picks @ (values[rows] - centre) ** power
    return total


def block_sums(values: Array, centre: Array, weights: Array, reading: Reading) -> Array:
    """`sums` over each stretch of each chain: (chains, stretches, columns)."""
    found = sums(values, centre, weights, reading.block)
    return np.pad(found, [(0, math.prod(reading.shape) - len(found)), (0, 0)]).reshape(*reading.shape, -1)


def total_error(blocks: Array) -> Array:
    """The standard error of the total of `block_sums`, whose expectation is zero.

    It allows for autocorrelation and for chains that disagree (Vehtari et al., 2021).
    """
    chains, stretches = blocks.shape[:2]
    spread = blocks.std(axis=(0, 1), ddof=1)
    effective = np.full(len(spread), float(chains * stretches))
    if stretches > 1 and (moving := spread > 0).any():
        series = (blocks[..., moving] / spread[moving]).transpose(2, 0, 1)
        method = (
            "mean" if chains > 1 else "identity"
        )  # The two halves of a lone chain give too noisy a figure.
        effective[moving] = np.fmin(array_stats.ess(series, method=method), chains * stretches)
    return chains * stretches * spread / np.sqrt(effective)


def diagnose(
    values: Array, names: Sequence[str], weights: Array, readings: list[Reading], worst: Mixing
) -> Mixing:
    """Split R-hat and effective draws of every column that varies. The weights sum to one.

    `worst` is what has been found in other columns.
    """
    mean = values[0] + sums(values, values[0], weights)[0]
    variance = sums(values, mean, weights, power=2)[0]
    independent = sums(values, mean, weights**2, power=2)[0]  # The mean's variance, were there no chains.
    moving = np.flatnonzero(variance > 0)
    for reading in readings if len(moving) else ():
        blocks = block_sums(values, mean, weights, reading)[..., moving]
        places = [f"{names[place]}, read as {reading.name}" for place in moving.tolist()]
        efficiency = independent[moving] / np.maximum(total_error(blocks) ** 2, independent[moving])
        if efficiency.min() < worst.efficiency:
            worst = worst._replace(efficiency=efficiency.min(), efficiency_at=places[efficiency.argmin()])
        if not reading.is_markov:
            continue
        rhat = _rhat(blocks, variance[moving], weights, reading)
        if rhat.max() > worst.rhat:
            worst = worst._replace(rhat=rhat.max(), rhat_at=places[rhat.argmax()])
        if (
            reading is readings[0]
            and not worst.warming_at
            and (far := _starts_far(values, mean, weights, reading)[moving]).any()
        ):
            worst = worst._replace(warming_at=places[far.argmax()])
    return worst


def _rhat(blocks: Array, variance: Array, weights: Array, reading: Reading) -> Array:
    """Split R-hat (Gelman et al., 2013), written for weighted draws and chains of any lengths."""
    parts = min(2, reading.shape[1])
    halves = blocks.reshape(len(blocks) * parts, -1, blocks.shape[2]).sum(axis=1)
    shares = np.bincount(reading.block * parts // reading.shape[1], weights, len(halves))
    held = shares > 0
    count = held.sum()
    between = (halves[held] ** 2 / shares[held, None]).sum(
        axis=0
    ) / variance  # as a share of all the variance
    length = max(1 / (weights @ weights) / count, 2)
    ratio = between / np.maximum(1 - between, 1e-12) * count / max(count - 1, 1)
    return np.sqrt((length - 1) / length * (1 + ratio))


def _starts_far(values: Array, mean: Array, weights: Array, reading: Reading) -> Array:
    """Which columns start far further out than they go in the second half. R-hat misses a short warm-up."""
    slices = reading.slices(_SLICES)
    shares = np.bincount(slices, weights)
    squares = sums(values, mean, weights, slices, power=2)[shares > 0] / shares[shares > 0, None]
    if len(squares) < _SLICES / 2:
        return np.zeros(len(mean), bool)
    return squares[0] > 3 * squares[len(squares) // 2 :].max(axis=0)
