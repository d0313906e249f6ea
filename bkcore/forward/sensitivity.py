"""How a dispersion curve responds to every layer, for about the cost of the curve itself."""

from ..arrays import Array
from ..jit import kernel
from .layers import INNER, OUTER, S_SLOWNESS2
from .love import love_changes
from .modes import DIFFERENCE, secular
from .rayleigh import rayleigh_changes
from .vectors import Lanes, load, sqrt, total, where

SHIFT = 1e-4  # the relative step in frequency that turns phase responses into group responses


@kernel(**INNER)
def _add_phase_response(
    rayleigh: bool, tables: Array, omega: Lanes, decay: Lanes, weight: Lanes, work: Array, out: Array
) -> None:
    layers, nudged, changes = tables[0], tables[1:], work[5:]
    if rayleigh:
        value = rayleigh_changes(layers, nudged, omega, decay, work, changes)
    else:
        value = love_changes(layers, nudged, omega, decay, work, changes)
    slowness = sqrt(decay * decay + layers[len(layers) - 1, S_SLOWNESS2])
    rise = secular(rayleigh, layers, omega, decay + DIFFERENCE * slowness)[0] - value
    # The root moves by −change/slope, and the slowness by decay/slowness times that.
    weight *= -DIFFERENCE * decay / rise
    for n in range(len(nudged)):
        for row in range(len(layers)):
            terms = weight * load(changes, n * len(layers) + row)
            out[n, row] += total(where(abs(terms) < 1e100, terms, 0.0))


@kernel(**OUTER)
def add_response(
    rayleigh: bool,
    group: bool,
    tables: Array,
    omega: Lanes,
    mode: tuple[Lanes, Lanes, Lanes],
    weight: Lanes,
    work: Array,
    out: Array,
) -> None:
    """Add to ``out[n, row]`` the change of Σ weight × velocity when a row becomes ``tables[1 + n, row]``.

    ``tables[0]`` is the model, and the others are copies with every layer nudged by about a millionth.
    ``mode`` is what ``velocity`` returned, and ``work`` is (4 + len(tables), layers, WIDTH). The result
    is good to about 10⁻³, which is ample for steering a sampler.

    The group slowness is d(ωp)/dω, so its response is the difference of two phase responses.
    """
    speed, decay, drift = mode
    weight *= -speed * speed
    for side in range(2 if group else 1):
        shift = side * SHIFT
        share = ((1.0 + SHIFT) / SHIFT if side else -1.0 / SHIFT) if group else 1.0
        at = omega * (1.0 + shift), decay + drift * shift
        _add_phase_response(rayleigh, tables, at[0], at[1], weight * share, work, out)
