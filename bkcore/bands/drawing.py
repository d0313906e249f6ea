"""Coordinates made to order: any density drawn along the curve is the answer of some change of variables.

With n₁ = x and n₂ = (y − a straight line)/h(x), a band of even width in n₂ is h(x) wide in y. Under a
uniform prior the rule then gives q ∝ h. As h > 0, the map is one-to-one.
"""

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .curve import Curve

LOWEST, MOST_HEIGHTS = 0.03, 9


def read_heights(shape: str) -> Array:
    try:
        heights = np.array(shape.split(","), dtype=float)
    except ValueError:
        heights = np.empty(0)
    if not (2 <= heights.size <= MOST_HEIGHTS and ((heights >= LOWEST) & (heights <= 1.0)).all()):
        raise InputError(
            f"The shape must be 2 to {MOST_HEIGHTS} numbers from {LOWEST} to 1, with commas between."
        )
    return heights


def knots(curve: Curve, count: int) -> Array:
    return np.linspace(curve.ends[0], curve.ends[-1], count)


def coordinates_for(curve: Curve, heights: Array) -> str:
    """The parametrisation, as formulas, whose h is the monotone cubic through the heights."""
    from scipy.interpolate import PchipInterpolator  # slow to import, and only this needs it

    (free, dependent), ends = curve.variables, curve.ends[[0, -1]]
    slopes = PchipInterpolator(np.arange(heights.size), heights)(np.arange(heights.size), nu=1)
    slopes[[0, -1]] = 0.0  # h carries on level beyond the ends, smoothly
    rises, step = np.diff(heights), (ends[1] - ends[0]) / (heights.size - 1)
    terms = [f"{heights[0]:.6g}"]
    for knot, rise, first, last in zip(knots(curve, heights.size), rises, slopes, slopes[1:], strict=False):
        t = f"ramp({1 / step:.7g}{free}{-knot / step:+.7g})"
        terms.append(
            f"{t}({first:.5g}+{t}({3 * rise - 2 * first - last:.5g}{first + last - 2 * rise:+.5g}{t}))"
        )
    slope, intercept = np.polyfit(ends, curve.height(ends), 1)
    return f"{free}, ({dependent}{-slope:+.7g}{free}{-intercept:+.7g})/({'+'.join(terms)})"
