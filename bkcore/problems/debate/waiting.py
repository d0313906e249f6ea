"""Waiting times (the note's section 2.4): θ ~ Gamma(2, rate 2), and Y ~ Exp(θ).

In the rule's formulas v1 is θ and v2 is Y.
"""

from ...arrays import Array
from ...bands.conditional import conditional
from ...bands.density import Density
from ...bands.formula import parse_values
from ...bands.tape import evaluate
from .cells import weight

JOINT = "4 v1 exp(-2 v1) * v1 exp(-v1 v2)"
BOX = (1e-9, 14.0, 0.0, 4.0)  # Every posterior here has under 1e-9 of its mass beyond θ = 14.
# Three random variables that vanish on the same line, Y = y.
VARIABLES = {"Y − y": "v2 - {!r}", "(Y − y) θ": "(v2 - {!r}) v1", "(Y − y) / θ": "(v2 - {!r}) / v1"}


def joint(rate: Array, wait: Array) -> Array:
    """The density of θ and Y together."""
    return evaluate(parse_values(JOINT, ("v1", "v2"), "prior"), {"v1": rate, "v2": wait})[0][..., 0]


def posterior(variable: str, wait: float) -> Density:
    """The density of θ, given that one of `VARIABLES` is zero."""
    found = conditional(f"v2 = {wait!r}", "velocity", VARIABLES[variable].format(wait), prior=JOINT, box=BOX)
    assert found.density is not None  # The limit is proper for every wait inside the box.
    return found.density


def band_width(variable: str, rate: Array, wait: float) -> Array:
    """The half-width in Y of the band |variable| < ε, over ε."""
    return weight(VARIABLES[variable].format(wait), 1.0, rate, wait)
