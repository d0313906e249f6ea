"""Layers and bounds for a user's curve, from its own wavelengths and velocities."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.curves import Curve
from .earth import Earth
from .starts import fitted_start

# Bounds on vs: at the top, in units of the slowest datum, and the lower one at the bottom, of the fastest.
NARROW, MIDDLING, WIDE = (0.7, 1.3, 0.95), (0.6, 1.6, 0.7), (0.4, 5.0, 0.4)
THICKENINGS = (1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0)


def scaled_to(curve: Curve, given: Mapping[str, Any]) -> Earth:
    """The narrowest bounds that fit about as well as any; the fields in ``given`` are kept as they are.

    Wide bounds admit buried slow channels that capture the short periods. Those split the posterior
    into many peaks, so they are let in only when the data ask for them.
    """
    fits, faults = {}, []
    for factors in (NARROW, MIDDLING, WIDE):
        try:
            earth = replace(_candidate(curve, *factors), **given)
            best = fitted_start(curve, earth, np.random.default_rng(0), scatter=0)
        except InputError as fault:
            faults.append(fault)
        else:
            fits[earth] = np.sum(((earth.predict(curve, best) - curve.velocity) / curve.sigma) ** 2)
    if not fits:
        raise faults[-1]
    return next(earth for earth, misfit in fits.items() if misfit <= 1.1 * min(fits.values()) + 4)


def _candidate(curve: Curve, lower_top: float, upper_top: float, lower_bottom: float) -> Earth:
    """A surface wave feels about a third of its wavelength, so those set the depth and the top layer."""
    wavelengths = curve.periods * curve.velocity
    slowest, fastest = float(curve.velocity.min()), float(curve.velocity.max())
    # Soil can lie on far faster rock, but little in the crust or upper mantle passes 5 km/s.
    ceiling = min(2.5 * fastest, max(5.0, 1.3 * fastest))
    depth = float(wavelengths.max()) / (2.5 if curve.wave == "rayleigh" else 3.0)
    tops = [Earth(depth=depth, thickening=ratio).thickness[0] for ratio in THICKENINGS]
    return Earth(
        depth=_rounded(depth),
        thickening=THICKENINGS[np.abs(np.log(tops) - np.log(wavelengths.min() / 12)).argmin()],
        lower_top=_rounded(lower_top * slowest),
        lower_bottom=_rounded(lower_bottom * fastest),
        upper_top=_rounded(min(upper_top * slowest, ceiling)),
        upper_bottom=_rounded(ceiling),
    )


def _rounded(value: float) -> float:
    """To two significant figures."""
    return round(value, 1 - math.floor(math.log10(value)))
