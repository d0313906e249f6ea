"""The other reading of a block: average its cells in the new coordinate. No conditioning is involved."""

import numpy as np

from ..arrays import Array
from .density import Density
from .space import Space

_BINS = 1024


def coordinate_table(space: Space) -> tuple[Array, Array]:
    """A cell's new coordinate n, increasing, and the velocity at each."""
    velocity = np.linspace(*space.curve.box[:2], 8 * _BINS + 1)
    new = space.curve.evaluate(space.coordinates[:1], velocity, velocity)[0][:, 0]
    order = np.argsort(new)
    return new[order], velocity[order]


def average_density(space: Space) -> Density:
    """The density of T⁻¹(mean of T(vᵢ)) for independent uniform cells, by repeated convolution."""
    new, velocity = coordinate_table(space)
    edges = np.linspace(new[0], new[-1], _BINS + 1)
    mass, cells = np.abs(np.diff(np.interp(edges, new, velocity))), 1
    while cells < space.constraint.cells:
        # Summed directly: an FFT's rounding would swamp the tails, which the divergence depends on.
        mass, cells = np.convolve(mass, mass) / mass.sum() ** 2, 2 * cells
    means = new[0] + (np.arange(mass.size) / cells + 0.5) * (edges[1] - edges[0])
    means, mass = np.r_[new[0], means, new[-1]], np.r_[0.0, mass, 0.0]

    def weight(x: Array) -> Array:
        value, jacobian = space.curve.evaluate(space.coordinates[:1], x, x)
        return np.interp(value[:, 0], means, mass) * np.abs(jacobian[:, 0, 0])

    return Density(weight, *space.curve.box[:2], tolerance=1e-6)
