"""Dispersion curves of the fundamental Love and Rayleigh modes in a flat, layered Earth."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import InputError
from ..jit import kernel
from ..parametrisations import VP_OVER_VS
from .layers import COLUMNS, gardner, set_layer
from .modes import cold_start, frequency_blocks, velocity
from .vectors import load, store

WAVES = ("love", "rayleigh")
KINDS = ("phase", "group")
LEAST_VP_OVER_VS = math.sqrt(4 / 3)  # below it the bulk modulus is negative
PRECISION = 1e-9

_DEFAULT = np.empty((0, 0))


def dispersion(
    thickness: ArrayLike,
    vs: ArrayLike,
    periods: ArrayLike,
    *,
    vp: ArrayLike | None = None,
    density: ArrayLike | None = None,
    wave: str = "love",
    kind: str = "group",
) -> Array:
    """Return the fundamental mode's velocity in km/s at each period, or NaN where no mode is trapped.

    Args:
        thickness: Of each layer in km, from the top, leaving out the half-space.
        vs: Shear velocity in km/s, (layers,) or (models, layers). The last layer is the half-space.
        periods: In s, in any order.
        vp: In km/s, broadcast against ``vs``. The default is 1.73 vs.
        density: In g/cm³, broadcast against ``vs``. The default is Gardner's 0.31 (1000 vp)^¼.
        wave: ``"love"`` or ``"rayleigh"``.
        kind: ``"phase"`` or ``"group"``.

    The result is (periods,) or (models, periods). Pass many models in one call: each starts from the
    roots of the one before, which is much faster and gives the same answer.
    """
    if wave not in WAVES:
        raise InputError(f"wave must be 'love' or 'rayleigh', not {wave!r}.")
    if kind not in KINDS:
        raise InputError(f"kind must be 'phase' or 'group', not {kind!r}.")
    thickness, vs, periods = (
        _positive("thickness", thickness),
        _positive("vs", vs),
        _positive("periods", periods),
    )
    if thickness.ndim > 1 or periods.ndim > 1 or vs.ndim > 2:
        raise InputError("thickness and periods must be lists, and vs (layers,) or (models, layers).")
    if vs.shape[-1] != len(thickness) + 1:
        raise InputError(
            f"vs has {vs.shape[-1]} layers and thickness has {len(thickness)}: "
            "thickness must have one fewer, as it leaves out the half-space."
        )
    models = vs.reshape(-1, vs.shape[-1])
    vp, density = _like("vp", vp, models), _like("density", density, models)
    if wave == "rayleigh" and vp.size and (vp < LEAST_VP_OVER_VS * models).any():
        raise InputError("vp must be at least 1.155 times vs, or the layer is not a stable solid.")
    omega = frequency_blocks(periods)
    curves = np.empty((len(models), omega.size))
    layers = np.empty((vs.shape[-1], COLUMNS))
    switches = wave == "rayleigh", kind == "group"
    _fill(*switches, thickness, (models, vp, density), omega, layers, cold_start(omega), curves)
    return np.ascontiguousarray(curves[:, : len(periods)]).reshape(*vs.shape[:-1], len(periods))


def _positive(name: str, values: ArrayLike) -> Array:
    try:
        array = np.require(np.atleast_1d(values), float, ["C", "W"])
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers.") from None
    if array.size and not (array.min() > 0 and array.max() < math.inf):
        raise InputError(f"Every value of {name} must be positive and finite.")
    return array


def _like(name: str, values: ArrayLike | None, models: Array) -> Array:
    if values is None:
        return _DEFAULT
    array = _positive(name, values)
    try:
        return np.array(np.broadcast_to(array, models.shape), order="C")
    except ValueError:
        raise InputError(f"{name} has shape {array.shape}, which does not match that of vs.") from None


@kernel(_nrt=False)
def _fill(
    rayleigh: bool,
    group: bool,
    thickness: Array,
    models: tuple[Array, Array, Array],
    omega: Array,
    layers: Array,
    memory: Array,
    curves: Array,
) -> None:
    vs, vp, density = models
    for model in range(len(vs)):
        for row in range(len(layers)):
            p_velocity = vp[model, row] if vp.size else VP_OVER_VS * vs[model, row]
            rho = density[model, row] if density.size else gardner(p_velocity)
            height = thickness[row] if row < len(thickness) else math.inf
            set_layer(layers, row, height, vs[model, row], p_velocity, rho)
        for block in range(len(omega)):
            speed = velocity(rayleigh, group, layers, load(omega, block), memory, block, PRECISION)[0]
            store(curves, model * len(omega) + block, speed)
