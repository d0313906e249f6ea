"""Any one-dimensional prior as a warped standard normal: v = F⁻¹(Φ(z)).

Chains that move in z meet no bounds and the same gentle prior, however steep it is in v.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from ..arrays import Array
from ..jit import kernel

REACH = 14.0  # of the table in z: Φ(−14) is 1e-44, beyond the tail of v⁴⁵ on the usual bounds
NODES = 1025


def warp_table(density: Callable[[Array], Array], lower: float, upper: float) -> Array:
    """v at `NODES` even values of z, for a density on [lower, upper] that need not be normalised."""
    edges = lower + (upper - lower) * 0.5 * (1.0 - np.cos(np.linspace(0.0, np.pi, 2049)))
    mass = density(0.5 * (edges[1:] + edges[:-1])) * np.diff(edges)
    mass /= mass.sum()
    # Each tail is summed from its own end, where rounding cannot swamp it.
    below, above = np.cumsum(mass)[:-1], np.cumsum(mass[::-1])[::-1][1:]
    normal = np.where(below < above, 1.0, -1.0) * ndtri(np.minimum(below, above))
    normal = np.concatenate([[-2 * REACH], normal.clip(-2 * REACH, 2 * REACH), [2 * REACH]])
    return np.interp(np.linspace(-REACH, REACH, NODES), normal, edges)


@kernel
def warp(tables: Array, position: Array, values: Array, slopes: Array, gradient: Array) -> float:
    """Fill `values` with v and `slopes` with dv/dz, from one row of `tables` for each coordinate.

    Returns the log prior of `position`, and writes its gradient to the first row of `gradient`.
    """
    nodes_per_unit = (NODES - 1) / (2.0 * REACH)
    log_prior = 0.0
    for index in range(position.size):
        normal = position[index]
        place = ((normal if abs(normal) < REACH else 0.0) + REACH) * nodes_per_unit
        node = min(int(place), NODES - 2)
        rise = tables[index, node + 1] - tables[index, node]
        values[index] = tables[index, node] + (place - node) * rise
        slopes[index] = rise * nodes_per_unit
        gradient[0, index] = -normal
        log_prior -= 0.5 * normal * normal if abs(normal) < REACH else np.inf
    return log_prior


@kernel
def warp_all(tables: Array, positions: Array) -> Array:
    """v for each row of `positions`; as ``partial(warp_all, tables)`` it is a target's `observe`."""
    count, size = positions.shape
    values, slopes, gradient = np.empty((count, size)), np.empty(size), np.empty((2, size))
    for row in range(count):
        warp(tables, positions[row], values[row], slopes, gradient)
    return values
