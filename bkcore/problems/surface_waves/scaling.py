"""Layers and bounds for a user's curve, from its own wavelengths and velocities."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.curves import Curve
from .best_fit import best_fit
from .earth import Earth, FollowingEarth

# Bounds on vs: lower and upper at the top, in units of the slowest datum, and the lower one at the bottom, of
# the fastest; and whether they follow the curve in between, as thick soft soil over rock needs.
CANDIDATES = ((0.7, 1.3, 0.95, False), (0.6, 1.6, 0.7, False), (0.8, 1.3, 0.75, True), (0.4, 5.0, 0.4, False))
BOUNDS = {"lower_top", "upper_top", "lower_bottom", "upper_bottom"}
THICKENINGS = (1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0)


def scaled_to(curve: Curve, given: Mapping[str, Any]) -> tuple[Earth, float]:
    """The narrowest bounds that fit about as well as any, and that fit's χ². Fields in ``given`` are kept.

    Wide bounds admit a fast lid over a buried slow channel, whose mode fits the short periods but could
    hardly be seen at the surface. So they are let in only when the data ask for them.
    """
    fits, faults = {}, []
    for factors in CANDIDATES:
        if factors[-1] and BOUNDS & given.keys():  # A user's own bounds always run straight.
            continue
        try:
            earth = replace(_candidate(curve, *factors), **given)
            best = best_fit(curve, earth)
        except InputError as fault:
            faults.append(fault)
        else:
            fits[earth] = np.sum(((earth.predict(curve, best) - curve.velocity) / curve.sigma) ** 2)
    if not fits:
        raise faults[-1]
    return next((earth, misfit) for earth, misfit in fits.items() if misfit <= 1.1 * min(fits.values()) + 4)


def _candidate(
    curve: Curve, lower_top: float, upper_top: float, lower_bottom: float, following: bool
) -> Earth:
    """A surface wave feels about a third of its wavelength, so those set the depth and the top layer."""
    wavelengths = curve.periods * curve.velocity
    slowest, fastest = float(curve.velocity.min()), float(curve.velocity.max())
    # Soil can lie on far faster rock, but little in the crust or upper mantle passes 5 km/s.
    ceiling = min(2.5 * fastest, max(5.0, 1.3 * fastest))
    depth = float(wavelengths.max()) / (2.5 if curve.wave == "rayleigh" else 3.0)
    tops = [Earth(depth=depth, thickening=ratio).thickness[0] for ratio in THICKENINGS]
    earth = Earth(
        depth=_rounded(depth),
        thickening=THICKENINGS[np.abs(np.log(tops) - np.log(wavelengths.min() / 12)).argmin()],
        lower_top=_rounded(lower_top * slowest),
        lower_bottom=_rounded(lower_bottom * fastest),
        upper_top=_rounded(min(upper_top * slowest, ceiling)),
        upper_bottom=_rounded(ceiling),
    )
    if not following:
        return earth
    order = np.argsort(wavelengths)
    shares = (curve.velocity[order] - slowest) / max(fastest - slowest, 1e-9)
    rising = np.minimum.accumulate(shares[::-1])[::-1]
    return FollowingEarth(**vars(earth), wavelengths=tuple(wavelengths[order]), shares=tuple(rising))


def _rounded(value: float) -> float:
    """To two significant figures."""
    return round(value, 1 - math.floor(math.log10(value)))
