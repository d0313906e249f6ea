"""What Love and Rayleigh waves share: the table of layers, and a wave's passage through one."""

import numpy as np

from ..arrays import Array
from ..jit import PRIVATE, kernel
from .vectors import Lanes, maximum, some, where

# Columns of a table with one row a layer, the half-space last.
THICKNESS, S_SLOWNESS2, P_SLOWNESS2, DENSITY, VOLUME, RIGIDITY, COMPLIANCE = range(7)
COLUMNS = 7

# Options of the small kernels that make up an inner loop: inlined, and never called from Python.
INNER = PRIVATE | {"forceinline": True, "_nrt": False}
OUTER = INNER | {"forceinline": False}


@kernel(**INNER)
def gardner(vp: float) -> float:
    """Gardner's density in g/cm³, 0.31 (1000 vp)^¼, for vp in km/s."""
    return 0.31 * np.sqrt(np.sqrt(1000.0 * vp))


@kernel(**INNER)
def set_layer(layers: Array, row: int, thickness: float, vs: float, vp: float, density: float) -> None:
    """Fill one row of the table, with a single division."""
    inverse = 1.0 / (vs * vp * density)
    s_slowness, p_slowness, volume = inverse * vp * density, inverse * vs * density, inverse * vs * vp
    layers[row, THICKNESS] = thickness
    layers[row, S_SLOWNESS2] = s_slowness * s_slowness
    layers[row, P_SLOWNESS2] = p_slowness * p_slowness
    layers[row, DENSITY] = density
    layers[row, VOLUME] = volume
    layers[row, RIGIDITY] = density * vs * vs
    layers[row, COMPLIANCE] = volume * s_slowness * s_slowness


@kernel(**INNER)
def rescaling(size: Lanes) -> Lanes:
    """A factor, nearly always 1, that keeps a long product from overflowing."""
    return where(abs(size) > 1e60, 1e-60, 1.0)


@kernel(**INNER)
def passage(x: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return cos √x − 1, sin √x / √x and 1, each divided by max(1, cos √x).

    x = h²(ω²/v² − k²) is the squared phase that a wave gathers across a layer. It is negative where
    the wave decays, and the functions are then cosh and sinh. One rational function serves both
    signs: Lambert's continued fraction for the half angle's tangent, good to 10⁻¹² for |x| ≤ 10.
    """
    halvings = 0
    while some(abs(x) > 10.0) and halvings < 64:
        x *= 0.25
        halvings += 1
    x2 = x * x
    cosine = (1 - 2 / 17 * x) + x2 * ((7 / 4080 - 1 / 159120 * x) + x2 * (1 / 196035840))
    sine = (1 / 2 - 7 / 408 * x) + x2 * ((1 / 8160 - 1 / 4455360 * x) + x2 * (1 / 17643225600))
    while True:
        square = x * sine * sine
        cosine2 = cosine * cosine
        scale = 1.0 / (cosine2 + abs(square))
        sine = (cosine + cosine) * sine * scale
        if halvings == 0:
            return -2.0 * square * scale, sine, maximum((cosine2 + square) * scale, 0.0)
        cosine = (cosine2 - square) * scale
        sine *= 0.5
        x *= 4.0
        halvings -= 1
