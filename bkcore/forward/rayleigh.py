"""Rayleigh waves: the secular function, a count of the modes, and its response to each layer.

Two motions decay into the half-space. Their 2 × 2 minors are carried up in place of the motions
themselves, which would lose each other in a thick layer. With displacements u, w and stresses
t (shear), n (normal) in units of kc², the five independent minors are uw, ut, un, wt and tn.
``decay`` is the unknown, as for Love waves.
"""

import math

from ..arrays import Array
from ..jit import kernel
from .layers import (
    DENSITY,
    INNER,
    OUTER,
    P_SLOWNESS2,
    RIGIDITY,
    S_SLOWNESS2,
    THICKNESS,
    VOLUME,
    passage,
    rescaling,
)
from .vectors import Lanes, load, some, spread, sqrt, store, where

Minors = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]
Wave = tuple[Lanes, Lanes, Lanes]  # wavenumber, c² and 1/c²


@kernel(**INNER)
def _wave(layers: Array, omega: Lanes, decay: Lanes) -> Wave:
    slowness2 = decay * decay + layers[len(layers) - 1, S_SLOWNESS2]
    return omega * sqrt(slowness2), 1.0 / slowness2, slowness2


@kernel(**INNER)
def _half_space(layers: Array, wave: Wave, decay: Lanes) -> Minors:
    """The minors of a P and an S wave that both decay with depth."""
    last = len(layers) - 1
    density, shear = layers[last, DENSITY], 2.0 * layers[last, RIGIDITY] * wave[2]
    p_rate, s_rate = sqrt(1.0 - wave[1] * layers[last, P_SLOWNESS2]), decay * sqrt(wave[1])
    uw = 1.0 - p_rate * s_rate
    ut = density - shear * uw
    return uw, ut, -density * s_rate, density * p_rate, shear * (ut + density) - density * density


@kernel(**INNER)
def _climb(minors: Minors, layers: Array, row: int, wave: Wave, part: float) -> tuple[Minors, Lanes]:
    """Carry the minors across a part of one layer, and count the modes that it adds.

    In terms of the potentials φ and ψ, the P and S waves cross independently. Only changes are
    transformed back, which keeps the digits that a thin, stiff layer would otherwise cancel.
    """
    uw, ut, un, wt, tn = minors
    density, volume = layers[row, DENSITY], layers[row, VOLUME]
    depth = wave[0] * (part * layers[row, THICKNESS])
    p_vertical = depth * (wave[1] * layers[row, P_SLOWNESS2] - 1.0)
    s_vertical = depth * (wave[1] * layers[row, S_SLOWNESS2] - 1.0)
    p_excess, p_sinc, p_one = passage(p_vertical * depth)
    s_excess, s_sinc, s_one = passage(s_vertical * depth)
    p_cos, p_sin, p_slope = p_one + p_excess, p_sinc * depth, p_sinc * p_vertical
    s_cos, s_sin, s_slope = s_one + s_excess, s_sinc * depth, s_sinc * s_vertical
    one, excess = p_one * s_one, p_excess * s_cos + p_one * s_excess

    shear = (2.0 * layers[row, RIGIDITY]) * wave[2]
    reduced = shear - density
    values = (shear * (shear * uw + ut + ut) - tn) * volume  # the minor of φ and ψ
    slopes = (reduced * (reduced * uw + ut + ut) - tn) * volume  # of ψ′ and φ′
    mixed_un, mixed_wt = p_cos * un + p_sin * slopes, p_cos * wt - p_slope * values
    values_change = excess * values + s_cos * p_sin * wt - s_sin * mixed_un
    slopes_change = excess * slopes - s_cos * p_slope * un + s_slope * mixed_wt
    uw_change = (values_change + slopes_change) * volume
    ut_change = values_change - shear * uw_change
    above = (
        one * uw + uw_change,
        one * ut + ut_change,
        s_cos * mixed_un + s_slope * (p_cos * values + p_sin * wt),
        s_cos * mixed_wt - s_sin * (p_cos * slopes - p_slope * un),
        one * tn + shear * (ut_change + values_change) - density * values_change,
    )
    # The stiffness at the layer's foot: that of all below, plus the layer's own when clamped on top.
    clamped_uw = p_sin * s_sin + p_slope * s_slope - excess - excess
    clamped_wt = density * (s_sin * p_cos + s_cos * p_slope)
    return above, _negatives(uw, above[0], wt * clamped_uw + uw * clamped_wt)


@kernel(**INNER)
def _negatives(divisor: Lanes, determinant: Lanes, corner: Lanes) -> Lanes:
    """Count a symmetric 2 × 2 matrix's negative eigenvalues; both figures are over ``divisor``."""
    flipped = divisor < 0.0
    return where(flipped ^ (determinant < 0.0), 1.0, where(flipped ^ (corner < 0.0), 2.0, 0.0))


@kernel(**OUTER)
def _cross(minors: Minors, layers: Array, row: int, wave: Wave, part: float) -> tuple[Minors, Lanes]:
    """``_climb`` as a call, compiled once for all the places outside the innermost loop."""
    return _climb(minors, layers, row, wave, part)


@kernel(**OUTER)
def rayleigh_secular(layers: Array, omega: Lanes, decay: Lanes) -> tuple[Lanes, Lanes]:
    """Return the stresses' minor at the surface, zero for a mode, and the number of slower modes.

    The count is Wittrick and Williams's: the negative pivots of the dynamic stiffness matrix. It needs
    an S phase of at most 2π in each layer, so that half a layer, clamped, has no mode of its own.
    """
    wave = _wave(layers, omega, decay)
    minors = _half_space(layers, wave, decay)
    slower = spread(0.0)
    for row in range(len(layers) - 2, -1, -1):
        above, added = _climb(minors, layers, row, wave, 1.0)
        phase2 = omega * omega * (layers[row, S_SLOWNESS2] - wave[2]) * layers[row, THICKNESS] ** 2
        if some(phase2 > math.pi**2):
            middle, added = _cross(minors, layers, row, wave, 0.5)
            added += _cross(middle, layers, row, wave, 0.5)[1]
        minors = above
        slower += added
        if row % 8 == 7:
            scale = rescaling(above[0])
            minors = above[0] * scale, above[1] * scale, above[2] * scale, above[3] * scale, above[4] * scale
    return minors[4], slower + _negatives(minors[0], minors[4], minors[3])


@kernel(**INNER)
def _join(above: Minors, below: Minors) -> Lanes:
    """The secular function, from the minors of the motions above and below any one depth."""
    crossed = above[2] * below[3] + above[3] * below[2]
    return above[0] * below[4] + above[4] * below[0] + 2.0 * above[1] * below[1] - crossed


@kernel(**INNER)
def _stored(work: Array, at: int) -> Minors:
    return load(work, at), load(work, at + 1), load(work, at + 2), load(work, at + 3), load(work, at + 4)


@kernel(**OUTER)
def rayleigh_changes(
    layers: Array, nudged: Array, omega: Lanes, decay: Lanes, work: Array, out: Array
) -> Lanes:
    """Fill ``out[n, row]`` with the secular function's change when a row becomes ``nudged[n, row]``.

    One sweep each way serves every layer. The phase velocity is held fixed. Returns the function.
    """
    last = len(layers) - 1
    wave = _wave(layers, omega, decay)
    minors = _half_space(layers, wave, decay)
    for row in range(last - 1, -1, -1):
        for index in range(5):
            store(work, 5 * row + index, minors[index])
        minors = _cross(minors, layers, row, wave, 1.0)[0]
    secular, zero = minors[4], spread(0.0)
    for n in range(len(nudged)):
        table, minors, before = nudged[n], (spread(1.0), zero, zero, zero, zero), secular
        for row in range(last):
            minors = _cross(minors, table, row, wave, 1.0)[0]
            after = _join(minors, _stored(work, 5 * row))
            store(out, n * len(layers) + row, after - before)
            before = after
        below = _half_space(table, wave, sqrt(wave[2] - table[last, S_SLOWNESS2]))
        store(out, n * len(layers) + last, _join(minors, below) - before)
    return secular
