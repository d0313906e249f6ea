"""The parametrisations, and the prior on vs that the rule gives each along the constraint."""

from collections.abc import Callable
from functools import partial

from ...arrays import Array
from ...bands.catalogue import power_of
from ...bands.rule import recipe_weight

PARAMETRISATIONS: dict[str, tuple[str, ...]] = {
    "velocity": ("vp", "vs", "rho"),
    "slowness": ("1/vp", "1/vs", "rho"),
    "impedance": ("vp", "vs", "rho*vp"),
}
PAPER_POWERS = (2.0, 1.0, 0.5, -0.5, -1.0, -2.0)  # Figure 22


def with_power(power: float) -> tuple[str, ...]:
    return power_of("vp", power), power_of("vs", power), "rho"


def power_name(power: float) -> str:
    return {1.0: "velocity", -1.0: "slowness"}.get(power, f"power {power:g}")


def prior(coordinates: tuple[str, ...], vp_vs: float) -> Callable[[Array], Array]:
    """The unnormalised density of vs, once vp = (vp/vs) × vs and Gardner's relation are imposed."""
    constraint = {"vs": "vs", "vp": f"{vp_vs!r}*vs", "rho": f"0.31*(1000*{vp_vs!r}*vs)^0.25"}
    return partial(recipe_weight, coordinates, constraint)
