"""Love waves: the secular function, a count of the modes, and its response to each layer.

The motion is (displacement, −stress), carried up from the half-space. The unknown is
``decay`` = √(1/c² − 1/β²) in s/km, with β the half-space's velocity: it is positive for a trapped
mode, largest for the fundamental, and the secular function is smooth in it down to zero.
"""

from ..arrays import Array
from ..jit import kernel
from .layers import COMPLIANCE, INNER, OUTER, RIGIDITY, S_SLOWNESS2, THICKNESS, passage, rescaling
from .vectors import Lanes, load, spread, sqrt, store, where

Motion = tuple[Lanes, Lanes]


@kernel(**INNER)
def _climb(motion: Motion, layers: Array, row: int, omega2: Lanes, slowness2: Lanes) -> Motion:
    """Carry the motion across one layer."""
    displacement, stress = motion
    thickness = layers[row, THICKNESS]
    vertical = (layers[row, S_SLOWNESS2] - slowness2) * omega2 * thickness
    excess, sine, one = passage(vertical * thickness)
    cosine = one + excess
    return (
        cosine * displacement + sine * (thickness * layers[row, COMPLIANCE]) * stress,
        cosine * stress - sine * (vertical * layers[row, RIGIDITY]) * displacement,
    )


@kernel(**OUTER)
def love_secular(layers: Array, omega: Lanes, decay: Lanes) -> tuple[Lanes, Lanes]:
    """Return the stress at the surface, zero for a mode, and the number of slower modes.

    By Sturm's theorem each slower mode adds a zero to the displacement. The count needs a
    phase of at most π in each layer, so that no layer hides two.
    """
    last = len(layers) - 1
    omega2, slowness2 = omega * omega, decay * decay + layers[last, S_SLOWNESS2]
    motion = spread(1.0), layers[last, RIGIDITY] * omega * decay
    slower = spread(0.0)
    for row in range(last - 1, -1, -1):
        below = motion[0] < 0.0
        motion = _climb(motion, layers, row, omega2, slowness2)
        slower = where(below ^ (motion[0] < 0.0), slower + 1.0, slower)
        if row % 16 == 15:
            scale = rescaling(motion[0])
            motion = motion[0] * scale, motion[1] * scale
    return motion[1], where(motion[0] * motion[1] < 0.0, slower + 1.0, slower)


@kernel(**OUTER)
def love_changes(layers: Array, nudged: Array, omega: Lanes, decay: Lanes, work: Array, out: Array) -> Lanes:
    """Fill ``out[n, row]`` with the secular function's change when a row becomes ``nudged[n, row]``.

    The function is the Wronskian of the motions from above and from below, at any depth. So one sweep
    down, nudging layer after layer, serves them all. The phase velocity is held fixed. Returns the function.
    """
    last = len(layers) - 1
    omega2, slowness2 = omega * omega, decay * decay + layers[last, S_SLOWNESS2]
    motion = spread(1.0), layers[last, RIGIDITY] * omega * decay
    for row in range(last - 1, -1, -1):
        store(work, 2 * row, motion[0])
        store(work, 2 * row + 1, motion[1])
        motion = _climb(motion, layers, row, omega2, slowness2)
    secular = motion[1]
    for n in range(len(nudged)):
        table, motion, before = nudged[n], (spread(1.0), spread(0.0)), secular
        for row in range(last):
            motion = _climb(motion, table, row, omega2, slowness2)
            after = motion[0] * load(work, 2 * row + 1) + motion[1] * load(work, 2 * row)
            store(out, n * len(layers) + row, after - before)
            before = after
        stress = table[last, RIGIDITY] * omega * sqrt(slowness2 - table[last, S_SLOWNESS2])
        store(out, n * len(layers) + last, motion[0] * stress + motion[1] - before)
    return secular
